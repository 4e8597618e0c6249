//! A file that is held in memory, and its reading as text and as JSON.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8};

use crate::json::{self, Field, Json};
use crate::limits;
use crate::verdict::{Code, Finding};

/// A file's name and bytes. A clone shares the bytes.
#[derive(Clone, Debug)]
pub struct File {
    name: String,
    bytes: Arc<Vec<u8>>,
    transcoded: OnceLock<String>,
}

impl File {
    /// A file from memory. Reports call it `name`.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), bytes: Arc::new(bytes.into()), transcoded: OnceLock::new() }
    }

    /// The same bytes under another name.
    pub fn renamed(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    /// The name that reports use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content, as it was given.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn shared_bytes(&self) -> Arc<Vec<u8>> {
        self.bytes.clone()
    }

    /// UTF-8 with or without a byte-order mark, or UTF-16 with one.
    pub(crate) fn text(&self) -> Result<&str, Finding> {
        if self.bytes.len() > limits::DOCUMENT_BYTES {
            return Err(too_large().in_file(&self.name));
        }
        let (encoding, mark) = Encoding::for_bom(&self.bytes).unwrap_or((UTF_8, 0));
        match encoding.decode_without_bom_handling_and_without_replacement(&self.bytes[mark..]) {
            Some(Cow::Borrowed(text)) => Ok(text),
            Some(Cow::Owned(text)) => Ok(self.transcoded.get_or_init(|| text)),
            None => Err(not_text().in_file(&self.name)),
        }
    }

    pub(crate) fn json(&self) -> Result<Json<'_>, Finding> {
        json::parse(self.text()?).map_err(|error| self.blame(error))
    }

    /// Reads the file's JSON into a value that owns its data.
    pub(crate) fn read_json<T, E: Into<Finding>>(
        &self,
        read: impl FnOnce(Field) -> Result<T, E>,
    ) -> Result<T, Finding> {
        read(Field::root(&self.json()?)).map_err(|error| self.blame(error))
    }

    /// The error as a finding about this file.
    pub(crate) fn blame(&self, error: impl Into<Finding>) -> Finding {
        error.into().in_file(&self.name)
    }
}

/// Parses a piece of a stream, which is UTF-8 unless the stream was not text.
pub(crate) fn parse_utf8(bytes: &[u8]) -> Result<Json<'_>, Finding> {
    Ok(json::parse(str::from_utf8(bytes).map_err(|_| not_text())?)?)
}

fn not_text() -> Finding {
    Finding::new(Code::NotText, "not text: neither UTF-8, nor UTF-16 with a byte-order mark")
}

pub(crate) fn empty_input() -> Finding {
    Finding::new(Code::NothingToVerify, "the input is empty")
}

pub(crate) fn too_large() -> Finding {
    let limit = limits::DOCUMENT_BYTES >> 20;
    Finding::new(Code::PastLimit, format_args!("larger than the limit of {limit} MiB"))
}
