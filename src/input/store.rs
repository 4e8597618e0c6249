//! Bytes that can be read from any offset, and a stretch of them.

use std::fs::{self, TryLockError};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rawzip::{FileReader, ReaderAt};
use sha2::{Digest as _, Sha256};

use super::spool::Spool;
use crate::digest::Digest;
use crate::file::File;

pub struct Store {
    place: Place,
    /// Of the very bytes that were verified, once they have been read to their end.
    digest: OnceLock<Box<Digest>>,
}

enum Place {
    /// With its length when it was first opened. A log that grows is read only that far.
    Disk(DiskPath, OnceLock<u64>),
    Memory(Arc<Vec<u8>>),
    Spool(Box<Spool>),
}

/// A path is nearly always the very text that reports show, and is then kept once.
enum DiskPath {
    Label(Arc<str>),
    Other(Box<Path>),
}

impl AsRef<Path> for DiskPath {
    fn as_ref(&self) -> &Path {
        match self {
            Self::Label(label) => Path::new(&**label),
            Self::Other(path) => path,
        }
    }
}

/// How the length of a file on disk is taken.
#[derive(Clone, Copy)]
pub enum Length {
    /// For what may be a log: between two appends.
    Settled,
    /// For a document, to which nothing appends.
    AsItIs,
}

impl Store {
    pub fn disk(path: &Path, label: &Arc<str>) -> Arc<Self> {
        let path = match path.as_os_str() == &**label {
            true => DiskPath::Label(label.clone()),
            false => DiskPath::Other(path.into()),
        };
        Self::new(Place::Disk(path, OnceLock::new()))
    }

    pub fn memory(file: &File) -> Arc<Self> {
        Self::new(Place::Memory(file.shared_bytes()))
    }

    pub fn spooled(spool: Spool) -> Arc<Self> {
        Self::new(Place::Spool(spool.into()))
    }

    fn new(place: Place) -> Arc<Self> {
        Arc::new(Self { place, digest: OnceLock::new() })
    }

    pub fn digest(&self) -> Option<Digest> {
        self.digest.get().map(|digest| **digest)
    }

    pub fn spool(&self) -> Option<&Spool> {
        if let Place::Spool(spool) = &self.place { Some(spool) } else { None }
    }

    /// Opens a stretch of it, or all of it.
    pub fn open(self: &Arc<Self>, part: Option<Range<u64>>, take: Length) -> io::Result<Reader> {
        let (bytes, length): (Box<dyn ReaderAt + Send>, _) = match &self.place {
            Place::Disk(path, length) => {
                let file = fs::File::open(path)?;
                let known = match (length.get(), take) {
                    (Some(known), _) => *known,
                    (None, Length::Settled) => settled_length(&file)?,
                    (None, Length::AsItIs) => file.metadata()?.len(),
                };
                (Box::new(FileReader::from(file)), *length.get_or_init(|| known))
            }
            Place::Memory(bytes) => (Box::new(self.clone()), bytes.len() as u64),
            Place::Spool(_) => (Box::new(self.clone()), UNKNOWN),
        };
        Ok(Reader { bytes, part: part.unwrap_or(0..length), offset: 0 })
    }

    /// All of it, to be read from start to end, which gives the store its digest.
    pub fn hashed<R: Read>(self: &Arc<Self>, whole: R) -> impl Read + use<R> {
        Hashed { whole, hasher: Sha256::new(), store: self.clone() }
    }
}

const UNKNOWN: u64 = u64::MAX;

/// `sign` locks a log while it appends. Another program may hold its lock for good, so the wait is
/// short.
fn once_unlocked<T>(mut attempt: impl FnMut() -> T, is_locked: impl Fn(&T) -> bool) -> T {
    for _ in 0..200 {
        match attempt() {
            locked if is_locked(&locked) => std::thread::sleep(Duration::from_millis(10)),
            result => return result,
        }
    }
    attempt()
}

/// A length that is taken under the lock ends between two lines.
fn settled_length(file: &fs::File) -> io::Result<u64> {
    // Where nothing can be locked, the length is taken as it is, and there is nothing to unlock.
    let _ = once_unlocked(
        || file.try_lock_shared(),
        |got| matches!(got, Err(TryLockError::WouldBlock)),
    );
    let length = file.metadata()?.len();
    let _ = file.unlock();
    Ok(length)
}

/// On Windows, another program's lock also stops a read.
fn is_lock_violation(read: &io::Result<usize>) -> bool {
    const ERROR_LOCK_VIOLATION: i32 = 33;
    cfg!(windows)
        && read.as_ref().is_err_and(|why| why.raw_os_error() == Some(ERROR_LOCK_VIOLATION))
}

impl ReaderAt for Store {
    fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        match &self.place {
            Place::Disk(path, _) => FileReader::from(fs::File::open(path)?).read_at(out, offset),
            Place::Memory(bytes) => bytes.as_slice().read_at(out, offset),
            Place::Spool(spool) => spool.read_at(out, offset),
        }
    }
}

/// An open stretch of a [`Store`].
pub struct Reader {
    bytes: Box<dyn ReaderAt + Send>,
    part: Range<u64>,
    offset: u64,
}

impl Reader {
    /// Nothing for a stream whose end has not been looked for.
    pub fn length(&self) -> Option<u64> {
        (self.part.end != UNKNOWN).then(|| self.part.end - self.part.start)
    }
}

impl ReaderAt for Reader {
    fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        let start = self.part.start.saturating_add(offset);
        match self.part.end.saturating_sub(start).min(out.len() as u64) {
            0 => Ok(0),
            wanted => once_unlocked(
                || self.bytes.read_at(&mut out[..wanted as usize], start),
                is_lock_violation,
            ),
        }
    }
}

impl Read for Reader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.read_at(out, self.offset)?;
        self.offset += length as u64;
        Ok(length)
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.offset.checked_add_signed(step),
            SeekFrom::End(step) => self.length().and_then(|end| end.checked_add_signed(step)),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}

struct Hashed<R> {
    whole: R,
    hasher: Sha256,
    store: Arc<Store>,
}

impl<R: Read> Read for Hashed<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.whole.read(out)?;
        self.hasher.update(&out[..length]);
        if length == 0 && !out.is_empty() {
            self.store.digest.get_or_init(|| Box::new(self.hasher.clone().into()));
        }
        Ok(length)
    }
}
