//! Where another program's bytes first differ from ours, and every mistake that they show.
//!
//! Only `comparison` names a mistake, and only one that it sees in their bytes. Given a hash,
//! `search` first has to find those bytes, by writing the value with other programs' `habits`.

mod comparison;
mod habits;
mod lists;
mod order;
mod search;
mod spelled;

use std::fmt;

use serde::Serialize;

use self::comparison::Sighting;
use self::spelled::Preimage;
pub use self::spelled::{BESIDE_PROOFS, PROOFS};
use super::mistake::Mistake;
use crate::digest::Digest;
use crate::report::Page;
use crate::verdict::Family;
use crate::verdict::wording::clip;

/// Bytes shown on each side of the difference.
const CONTEXT: usize = 30;

#[derive(Debug, Serialize)]
pub struct Difference {
    /// Of the first byte that differs, from 0.
    pub offset: usize,
    /// The text around it, with `▶` before it.
    expected: String,
    found: String,
    /// The first of `sightings`.
    mistake: Mistake,
    advice: &'static str,
    #[serde(skip)]
    sightings: Vec<Sighting>,
    #[serde(skip)]
    family: Option<Family>,
}

impl Difference {
    /// For a work seal. Nothing if the two are the same, apart from a final newline in `found`.
    pub fn between(expected: &str, found: &[u8]) -> Option<Self> {
        Self::in_bytes(expected, None, Some(Family::Work), found)
    }

    /// The same for any `family`, or for a plain value. `file` is the JSON that `expected` is made from.
    pub fn in_bytes(
        expected: &str,
        file: Option<&str>,
        family: Option<Family>,
        found: &[u8],
    ) -> Option<Self> {
        let found = without_newline(found);
        let sightings =
            || Preimage::with(expected, file, family, |preimage| comparison::of(preimage, found));
        (expected.as_bytes() != found).then(|| Self::new(expected, found, family, sightings()))
    }

    /// The difference in the bytes that have this wrong `hash`, if the usual mistakes lead to them.
    pub fn behind_hash(
        expected: &str,
        file: &str,
        family: Option<Family>,
        hash: Digest,
    ) -> Option<Self> {
        let (found, sightings) = Preimage::with(expected, Some(file), family, |preimage| {
            comparison::behind_hash(preimage, hash)
        })??;
        Some(Self::new(expected, found.as_bytes(), family, Some(sightings)))
    }

    fn new(
        expected: &str,
        found: &[u8],
        family: Option<Family>,
        sightings: Option<Vec<Sighting>>,
    ) -> Self {
        let offset =
            expected.bytes().zip(found).take_while(|(ours, theirs)| ours == *theirs).count();
        let boundary =
            |index| (0..=index).rfind(|index| expected.is_char_boundary(*index)).unwrap_or(0);
        let (start, mark) = (boundary(offset.saturating_sub(CONTEXT)), boundary(offset));
        let around = |bytes: &[u8]| {
            let after: String =
                String::from_utf8_lossy(&bytes[mark..bytes.len().min(mark + 4 * CONTEXT)])
                    .chars()
                    .take(CONTEXT)
                    .collect();
            format!("{}▶{after}", &expected[start..mark])
        };
        let mut sightings = sightings.unwrap_or_default();
        if found.get(offset).is_some_and(u8::is_ascii_whitespace) {
            sightings.sort_by_key(|sighting| sighting.mistake != Mistake::Spaces);
        }
        if sightings.is_empty() {
            sightings.push(Mistake::Value.into());
        }
        let mistake = sightings[0].mistake;
        Self {
            offset,
            expected: around(expected.as_bytes()),
            found: around(found),
            mistake,
            advice: mistake.advice(family),
            sightings,
            family,
        }
    }

    pub fn show(&self, page: &mut Page, indent: usize) {
        page.detail(indent, "expected", &self.expected);
        page.detail(indent, "found", &self.found);
        for (index, Sighting { mistake, path }) in self.sightings.iter().enumerate() {
            let label = if index == 0 { "likely" } else { "and" };
            let place = match path.is_empty() {
                true => String::new(),
                false => format!(" at {}", clip(path, 100)),
            };
            page.detail(
                indent,
                label,
                format_args!("{} [{mistake}]{place}", mistake.advice(self.family)),
            );
        }
    }

    pub fn is_hash_for_bytes(&self) -> bool {
        self.mistake == Mistake::HashNotPreimage
    }
}

fn without_newline(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(bytes)
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the bytes differ from offset {}", self.offset)
    }
}
