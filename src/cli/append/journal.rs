//! A staged batch, followed by a line that says where in the log it goes.
//!
//! A batch that a kill interrupted is completed, not undone. So no journal, however stale or
//! foreign, can take a receipt out of a log.

use std::fs::File;
use std::io::{self, Read as _, Seek as _, SeekFrom, Take, Write as _};

use sha2::{Digest as _, Sha256};

/// How much of the log's end a journal is tied to.
const TIED_BYTES: u64 = 4096;
/// The log's length in 20 digits, a space, a SHA-256 in hex and a line break.
const PLACE_BYTES: u64 = 20 + 1 + 64 + 1;

/// Makes a staged batch the journal for the log as it is now, and gives the batch.
pub fn seal<'a>(mut staged: &'a File, log: &File) -> io::Result<Take<&'a File>> {
    let length = staged.seek(SeekFrom::End(0))?;
    staged.write_all(place(log, log.metadata()?.len())?.as_bytes())?;
    part(staged, 0, length)
}

pub fn append(mut bytes: Take<&File>, mut log: &File) -> io::Result<()> {
    log.seek(SeekFrom::End(0))?;
    io::copy(&mut bytes, &mut log)?;
    log.sync_data()
}

/// A journal that a killed run left.
pub struct Journal<'a> {
    file: &'a File,
    batch_length: u64,
    /// The log's length before the batch.
    start: u64,
    place: String,
}

impl<'a> Journal<'a> {
    /// `None` if the run was killed before it sealed the file, and so before it touched the log.
    pub fn read(file: &'a File) -> io::Result<Option<Self>> {
        let Some(batch_length) = file.metadata()?.len().checked_sub(PLACE_BYTES) else {
            return Ok(None);
        };
        let mut place = Vec::new();
        part(file, batch_length, PLACE_BYTES)?.read_to_end(&mut place)?;
        Ok(String::from_utf8(place).ok().and_then(|place| {
            Some(Self { file, batch_length, start: place.get(..20)?.parse().ok()?, place })
        }))
    }

    /// Appends the rest of the batch if the log ends with just its beginning, and says if it did.
    pub fn complete(&self, log: &File) -> io::Result<bool> {
        let written = log.metadata()?.len().saturating_sub(self.start);
        let interrupted = (1..self.batch_length).contains(&written)
            && place(log, self.start)? == self.place
            && digest(part(log, self.start, written)?)? == digest(part(self.file, 0, written)?)?;
        if interrupted {
            append(part(self.file, written, self.batch_length - written)?, log)?;
        }
        Ok(interrupted)
    }
}

fn place(log: &File, start: u64) -> io::Result<String> {
    let tied = start.min(TIED_BYTES);
    Ok(format!("{start:020} {}\n", digest(part(log, start - tied, tied)?)?))
}

fn part(mut file: &File, start: u64, length: u64) -> io::Result<Take<&File>> {
    file.seek(SeekFrom::Start(start))?;
    Ok(file.take(length))
}

fn digest(mut bytes: Take<&File>) -> io::Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), [0; 8192]);
    loop {
        match bytes.read(&mut buffer)? {
            0 => return Ok(faster_hex::hex_string(&hash.finalize())),
            count => hash.update(&buffer[..count]),
        }
    }
}
