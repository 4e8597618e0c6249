//! SHA-256 values and their hex spellings.

use std::fmt;

use faster_hex::{CheckCase, hex_decode_array_with_case};
use sha2::{Digest as _, Sha256};

const PREFIX: &str = "sha256:";

/// A SHA-256 value. It displays as bare lower-case hex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(
    /// Its bytes.
    pub [u8; 32],
);

impl Digest {
    /// The digest of these bytes.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The digest of the parts joined with nothing between them.
    pub(crate) fn of_parts(parts: &[&[u8]]) -> Self {
        parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part)).into()
    }

    /// Exactly 64 lower-case hex digits, as signed data spells a digest.
    pub fn from_hex(text: &str) -> Option<Self> {
        hex_decode_array_with_case(text.as_bytes(), CheckCase::Lower).ok().map(Self)
    }

    /// `sha256:` and 64 lower-case hex digits.
    pub fn from_prefixed(text: &str) -> Option<Self> {
        Self::from_hex(text.strip_prefix(PREFIX)?)
    }

    /// A digest as a person types it: either letter case, with or without `sha256:`.
    pub fn from_typed(text: &str) -> Option<Self> {
        Self::from_hex(without_prefix(&text.trim().to_ascii_lowercase()))
    }

    /// Its first 64 bits, for where a rare collision can only raise a false alarm.
    pub(crate) fn short(self) -> u64 {
        self.0.first_chunk().copied().map_or(0, u64::from_le_bytes)
    }

    /// `sha256:` and its hex digits.
    pub fn prefixed(&self) -> String {
        format!("{PREFIX}{self}")
    }

    pub(crate) fn serialize_prefixed<S: serde::Serializer>(
        &self,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.prefixed())
    }
}

/// The text without a leading `sha256:`.
pub fn without_prefix(text: &str) -> &str {
    text.strip_prefix(PREFIX).unwrap_or(text)
}

impl From<Sha256> for Digest {
    fn from(hasher: Sha256) -> Self {
        Self(hasher.finalize().into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [0; 64];
        f.write_str(faster_hex::hex_encode(&self.0, &mut digits).map_err(|_| fmt::Error)?)
    }
}

impl serde::Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Digest {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::from_hex(&text)
            .ok_or_else(|| serde::de::Error::custom("not 64 lower-case hex digits"))
    }
}
