//! Readers that unpack, check and count.

use std::cell::RefCell;
use std::io::{self, BufRead, Read};

use flate2::CrcReader;
use flate2::bufread::{DeflateDecoder, GzDecoder};

use super::archive::damaged;

/// Tells its function how many bytes each read gave.
pub struct Counted<R, F>(pub R, pub F);

impl<R: Read, F: FnMut(usize) -> io::Result<()>> Read for Counted<R, F> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(out)?;
        (self.1)(length).map(|()| length)
    }
}

/// Words a decoder's errors, which are about the data rather than the disk.
pub struct Unpacking<D>(pub D);

impl<D: Read> Read for Unpacking<D> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        self.0.read(out).map_err(|error| match error.kind() {
            InvalidData | InvalidInput | UnexpectedEof => {
                io::Error::other(damaged("packed data", error))
            }
            _ => error,
        })
    }
}

type Packed = Box<dyn BufRead + Send>;

thread_local! {
    /// glibc before 2.38 seldom reuses a decoder's aligned memory, and so loses 20 KB an archive.
    static SPARE: RefCell<Vec<DeflateDecoder<Packed>>> = RefCell::default();
}

/// A deflated zip entry.
pub struct Inflate(Option<DeflateDecoder<Packed>>);

impl Inflate {
    pub fn new(packed: impl BufRead + Send + 'static) -> Self {
        let spare = SPARE.with_borrow_mut(Vec::pop);
        let mut decoder = spare.unwrap_or_else(|| DeflateDecoder::new(Box::new(io::empty())));
        decoder.reset(Box::new(packed));
        Self(Some(decoder))
    }
}

impl Read for Inflate {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.as_mut().map_or(Ok(0), |decoder| decoder.read(out))
    }
}

impl Drop for Inflate {
    fn drop(&mut self) {
        if let Some(mut decoder) = self.0.take() {
            *decoder.get_mut() = Box::new(io::empty());
            SPARE.with_borrow_mut(|spare| spare.push(decoder));
        }
    }
}

/// Every member of a gzip file. Unlike `MultiGzDecoder`, it accepts the zeros with which some tar
/// programs pad their output.
pub struct Gunzip(GzDecoder<Packed>);

impl Gunzip {
    pub fn new(packed: impl BufRead + Send + 'static) -> Self {
        Self(GzDecoder::new(Box::new(packed)))
    }
}

impl Read for Gunzip {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.0.read(out)?;
            if length > 0 || out.is_empty() || !skip_zeros(self.0.get_mut())? {
                return Ok(length);
            }
            // A new decoder for each member would cost far more than a small member does.
            let rest = std::mem::replace(self.0.get_mut(), Box::new(io::empty()));
            self.0.reset(rest);
        }
    }
}

/// Says whether anything follows them.
fn skip_zeros(bytes: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffer = bytes.fill_buf()?;
        match buffer.iter().take_while(|byte| **byte == 0).count() {
            0 => return Ok(!buffer.is_empty()),
            zeros => bytes.consume(zeros),
        }
    }
}

/// Holds a zip entry to the size and CRC that the zip states.
pub struct Checked<R> {
    bytes: CrcReader<R>,
    left: u64,
    crc: u32,
}

impl<R: Read> Checked<R> {
    pub fn new(bytes: R, size: u64, crc: u32) -> Self {
        Self { bytes: CrcReader::new(bytes), left: size, crc }
    }
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let damaged =
            || io::Error::other(damaged("zip", "an entry has not its stated size and CRC"));
        let length = self.bytes.read(out)?;
        self.left = self.left.checked_sub(length as u64).ok_or_else(damaged)?;
        let at_end = length == 0 && !out.is_empty();
        if at_end && (self.left, self.bytes.crc().sum()) != (0, self.crc) {
            return Err(damaged());
        }
        Ok(length)
    }
}
