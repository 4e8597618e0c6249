//! Keeps a stream so that it can be read again: in memory while it is short, and then in an
//! anonymous temporary file.

use std::io::{self, Read, Seek as _, SeekFrom, Write as _};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::SpooledTempFile;

use crate::verdict::{Code, Finding};

/// A browser has no temporary files.
const IN_MEMORY: usize = if cfg!(target_family = "wasm") { usize::MAX } else { 4 << 20 };
const CHUNK: usize = 64 << 10;

pub struct Spool {
    kept: Mutex<Kept>,
    /// Held through a whole append, whose source may itself lie in this spool.
    appending: Mutex<()>,
}

struct Kept {
    bytes: SpooledTempFile,
    length: u64,
    /// Read only when it is asked for, so that an endless stream can still be refused.
    unread: Option<Box<dyn Read + Send>>,
}

impl Spool {
    pub fn of(stream: impl Read + Send + 'static) -> Self {
        let (bytes, unread) = (SpooledTempFile::new(IN_MEMORY), Some(Box::new(stream) as _));
        Self { kept: Mutex::new(Kept { bytes, length: 0, unread }), appending: Mutex::new(()) }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the stream to its end.
    pub fn length(&self) -> io::Result<u64> {
        let mut kept = self.kept();
        kept.read_past(u64::MAX).map(|()| kept.length)
    }

    pub fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut kept = self.kept();
        kept.read_past(offset)?;
        kept.bytes.seek(SeekFrom::Start(offset))?;
        kept.bytes.read(out)
    }

    /// What one append added.
    pub fn read_range(&self, range: &Range<u64>) -> io::Result<Vec<u8>> {
        let (mut kept, mut bytes) = (self.kept(), vec![0; (range.end - range.start) as usize]);
        kept.bytes.seek(SeekFrom::Start(range.start))?;
        kept.bytes.read_exact(&mut bytes).map(|()| bytes)
    }

    /// Adds all of `source` at the end, and says where it lies.
    pub fn append(&self, mut source: impl Read) -> io::Result<Range<u64>> {
        let _alone = self.appending.lock().unwrap_or_else(PoisonError::into_inner);
        let (start, mut chunk) = (self.length()?, vec![0; CHUNK]);
        loop {
            match source.read(&mut chunk)? {
                0 => return Ok(start..self.length()?),
                length => self.kept().push(&chunk[..length])?,
            }
        }
    }
}

impl Kept {
    fn read_past(&mut self, offset: u64) -> io::Result<()> {
        while let Some(stream) = self.unread.as_mut().filter(|_| self.length <= offset) {
            let mut chunk = vec![0; CHUNK];
            match stream.read(&mut chunk)? {
                0 => self.unread = None,
                length => self.push(&chunk[..length])?,
            }
        }
        Ok(())
    }

    fn push(&mut self, chunk: &[u8]) -> io::Result<()> {
        self.bytes.seek(SeekFrom::Start(self.length))?;
        self.bytes.write_all(chunk).map_err(|error| {
            let message = format!("it cannot be kept in a temporary file: {error}");
            let advice = "Make room in the temporary folder, or choose another with TMPDIR.";
            io::Error::other(Finding::new(Code::Unwritable, message).next(advice))
        })?;
        self.length += chunk.len() as u64;
        Ok(())
    }
}
