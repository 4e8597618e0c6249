//! The names of git objects.

use std::fmt;

/// A SHA-1 or SHA-256 name. It displays as lower-case hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    bytes: [u8; 32],
    length: u8,
}

impl ObjectId {
    /// Nothing unless there are 20 or 32 bytes.
    pub fn from_bytes(name: &[u8]) -> Option<Self> {
        let mut id = Self {
            bytes: [0; 32],
            length: [20, 32].into_iter().find(|n| usize::from(*n) == name.len())?,
        };
        id.bytes[..name.len()].copy_from_slice(name);
        Some(id)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&faster_hex::hex_string(self.as_bytes()))
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A full git commit hash. It displays as lower-case hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Commit(pub(crate) ObjectId);

impl Commit {
    /// 40 hex digits (SHA-1) or 64 (SHA-256), in either letter case.
    pub fn parse(text: &str) -> Option<Self> {
        ObjectId::from_bytes(&faster_hex::hex_decode_vec(text.as_bytes()).ok()?).map(Self)
    }

    /// Its first digits, for people.
    pub(crate) fn short(self) -> String {
        format!("{self:.10}")
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl serde::Serialize for Commit {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
