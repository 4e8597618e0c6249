//! Where a file's bytes come from: as they are stored, or through the layers that pack them.

use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use super::intake::Intake;
use super::store::{Length, Reader, Store};
use super::unpack::{Checked, Counted, Gunzip, Inflate, Unpacking};

pub type Bytes = Box<dyn Read + Send>;

#[derive(Clone)]
pub enum Source {
    /// All of a file that was given, or that lies in a folder that was.
    Whole(Arc<Store>),
    Part(Arc<Part>),
    Zipped(Arc<Zipped>),
    Gzipped(Arc<Source>),
}

/// A stretch of a store: an archive, or a member of one.
#[derive(Clone)]
pub struct Part {
    store: Arc<Store>,
    range: Range<u64>,
}

pub struct Zipped {
    pub data: Part,
    pub deflated: bool,
    pub size: u64,
    pub crc: u32,
}

impl Part {
    pub fn length(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Nothing unless it lies wholly inside.
    pub fn part(&self, start: u64, length: u64) -> Option<Self> {
        let start = self.range.start.checked_add(start)?;
        let end = start.checked_add(length).filter(|end| *end <= self.range.end)?;
        Some(Self { store: self.store.clone(), range: start..end })
    }

    pub fn open(&self) -> io::Result<Reader> {
        self.store.open(Some(self.range.clone()), Length::Settled)
    }
}

impl Source {
    /// The file, as it was given, that this is or is unpacked from. Nothing inside an archive.
    pub fn outermost(&self) -> Option<&Arc<Store>> {
        match self {
            Self::Whole(store) => Some(store),
            Self::Gzipped(packed) => packed.outermost(),
            Self::Part(_) | Self::Zipped(_) => None,
        }
    }

    /// The bytes from their start, and how many there are if that is known.
    pub fn open(&self, intake: &Arc<Intake>) -> io::Result<(Bytes, Option<u64>)> {
        self.open_with(Length::Settled, intake)
    }

    pub fn open_with(
        &self,
        length: Length,
        intake: &Arc<Intake>,
    ) -> io::Result<(Bytes, Option<u64>)> {
        Ok(match self {
            Self::Whole(store) => {
                let reader = store.open(None, length)?;
                let length = reader.length();
                match intake.wants_digest() {
                    true => (Box::new(store.hashed(reader)), length),
                    false => (Box::new(reader), length),
                }
            }
            Self::Part(part) => (Box::new(part.open()?), Some(part.length())),
            Self::Zipped(entry) => {
                let data = Self::Part(entry.data.clone().into());
                let bytes = match entry.deflated {
                    true => data.unpacked(intake, Inflate::new)?,
                    false => data.open(intake)?.0,
                };
                (Box::new(Checked::new(bytes, entry.size, entry.crc)), Some(entry.size))
            }
            Self::Gzipped(packed) => (packed.unpacked(intake, Gunzip::new)?, None),
        })
    }

    /// Only bytes that were really given earn the right to unpack more, so that layers of packing
    /// do not multiply it.
    fn unpacked<D: Read + Send + 'static>(
        &self,
        intake: &Arc<Intake>,
        decoder: impl FnOnce(BufReader<Bytes>) -> D,
    ) -> io::Result<Bytes> {
        let (mut packed, _) = self.open(intake)?;
        if self.is_as_given(intake) {
            let intake = intake.clone();
            packed = Box::new(Counted(packed, move |bytes| {
                intake.count_packed(bytes);
                Ok(())
            }));
        }
        let intake = intake.clone();
        let unpacked = decoder(BufReader::new(packed));
        Ok(Box::new(Counted(Unpacking(unpacked), move |bytes| intake.count_unpacked(bytes))))
    }

    fn is_as_given(&self, intake: &Intake) -> bool {
        let outside_spool = |part: &Part| !Arc::ptr_eq(&part.store, &intake.spool);
        match self {
            Self::Whole(_) => true,
            Self::Part(part) => outside_spool(part),
            Self::Zipped(entry) => !entry.deflated && outside_spool(&entry.data),
            Self::Gzipped(_) => false,
        }
    }

    /// The bytes where they can be read from any offset, as an archive must be.
    pub fn stored(&self, intake: &Arc<Intake>) -> io::Result<Part> {
        let (store, range) = match self {
            Self::Part(part) => return Ok(Part::clone(part)),
            Self::Zipped(entry) if !entry.deflated => return Ok(entry.data.clone()),
            Self::Whole(store) => match store.spool() {
                Some(stream) => (store, 0..stream.length()?),
                None => (store, 0..store.open(None, Length::Settled)?.length().unwrap_or_default()),
            },
            Self::Zipped(_) | Self::Gzipped(_) => {
                let spool = intake.spool.spool().ok_or(io::ErrorKind::Unsupported)?;
                (&intake.spool, spool.append(self.open(intake)?.0)?)
            }
        };
        Ok(Part { store: store.clone(), range })
    }
}
