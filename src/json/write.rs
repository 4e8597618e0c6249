//! Tree to compact text, byte for byte as `JSON.stringify` writes it, in three key orders.

use std::fmt::Write as _;

use super::{Json, Member, Text};
use crate::digest::Digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a string holds a lone surrogate, which RFC 8785 forbids")]
pub struct LoneSurrogate;

/// `JSON.stringify`: integer keys numerically, then the rest in file order.
pub fn stringify(json: &Json) -> String {
    Writer::new(KeyOrder::Insertion).value(json).take()
}

/// The work seal's `stableStringify`: integer keys numerically, then the rest by UTF-16.
pub fn stable(json: &Json) -> String {
    Writer::new(KeyOrder::Stable).value(json).take()
}

/// The hash of [`stable`], which line ends and indentation do not change.
pub fn stable_digest(json: &Json) -> Digest {
    Digest::of(stable(json))
}

/// RFC 8785: all keys by UTF-16.
pub fn canonical(json: &Json) -> Result<String, LoneSurrogate> {
    Writer::new(KeyOrder::Canonical).value(json).take_well_formed()
}

/// RFC 8785 of an object without one of its members.
pub fn canonical_without(object: &Json, name: &str) -> Result<String, LoneSurrogate> {
    let mut members = Vec::with_capacity(object.members().len());
    members.extend(object.other_members(&[name]));
    Writer::new(KeyOrder::Canonical).object(members).take_well_formed()
}

/// The same, also without null members at any depth, apart from the one that is `kept`.
pub fn canonical_without_nulls(
    object: &Json,
    name: &str,
    kept: &Json,
) -> Result<String, LoneSurrogate> {
    let mut writer = Writer { only_null: Some(kept), ..Writer::new(KeyOrder::Canonical) };
    writer.object(object.other_members(&[name]).collect()).take_well_formed()
}

#[derive(Clone, Copy, PartialEq)]
enum KeyOrder {
    Insertion,
    Stable,
    Canonical,
}

struct Writer<'a> {
    /// If set, every other member that is null is left out.
    only_null: Option<&'a Json<'a>>,
    order: KeyOrder,
    out: String,
    met_lone_surrogate: bool,
}

impl Writer<'_> {
    fn new(order: KeyOrder) -> Self {
        // Room for a typical receipt, so that most are written without growing.
        Self { only_null: None, order, out: String::with_capacity(1000), met_lone_surrogate: false }
    }

    fn take(&mut self) -> String {
        std::mem::take(&mut self.out)
    }

    fn take_well_formed(&mut self) -> Result<String, LoneSurrogate> {
        if self.met_lone_surrogate { Err(LoneSurrogate) } else { Ok(self.take()) }
    }

    fn value(&mut self, json: &Json) -> &mut Self {
        match json {
            Json::Null => self.out.push_str("null"),
            Json::Bool(value) => self.out.push_str(if *value { "true" } else { "false" }),
            Json::Number(number) | Json::Rounded(number) => {
                self.out.push_str(ryu_js::Buffer::new().format(*number))
            }
            Json::String(text) => self.string(text),
            Json::Array(items) => self.list(['[', ']'], items, |writer, item| {
                writer.value(item);
            }),
            Json::Object(members) => return self.object(members.iter().collect()),
        }
        self
    }

    fn object(&mut self, mut members: Vec<&Member>) -> &mut Self {
        if let Some(kept) = self.only_null {
            members.retain(|(_, value)| !matches!(value, Json::Null) || std::ptr::eq(value, kept));
        }
        let integer_keys_first = self.order != KeyOrder::Canonical
            && members.iter().any(|(name, _)| is_array_index(name));
        if self.order != KeyOrder::Insertion {
            members.sort_unstable_by_key(|(name, _)| name);
        }
        if integer_keys_first {
            members.sort_by_cached_key(|(name, _)| array_index(name).unwrap_or(u32::MAX));
        }
        self.list(['{', '}'], &members, |writer, (name, value)| {
            writer.string(name);
            writer.out.push(':');
            writer.value(value);
        });
        self
    }

    fn list<T>(&mut self, [open, close]: [char; 2], items: &[T], write: impl Fn(&mut Self, &T)) {
        self.out.push(open);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            write(self, item);
        }
        self.out.push(close);
    }

    fn string(&mut self, text: &Text) {
        self.out.push('"');
        match text {
            Text::Unicode(text) => self.characters(text),
            Text::Torn(units) => {
                self.met_lone_surrogate = true;
                for unit in char::decode_utf16(units.iter().copied()) {
                    match unit {
                        Ok(character) => self.character(character),
                        Err(lone) => self.unit_escape(lone.unpaired_surrogate().into()),
                    }
                }
            }
        }
        self.out.push('"');
    }

    fn characters(&mut self, text: &str) {
        match is_literal(text) {
            true => self.out.push_str(text),
            false => text.chars().for_each(|character| self.character(character)),
        }
    }

    fn character(&mut self, character: char) {
        match character {
            '"' => self.out.push_str("\\\""),
            '\\' => self.out.push_str("\\\\"),
            '\u{8}' => self.out.push_str("\\b"),
            '\u{c}' => self.out.push_str("\\f"),
            '\n' => self.out.push_str("\\n"),
            '\r' => self.out.push_str("\\r"),
            '\t' => self.out.push_str("\\t"),
            ..' ' => self.unit_escape(character.into()),
            _ => self.out.push(character),
        }
    }

    fn unit_escape(&mut self, unit: u32) {
        // Writing to a String cannot fail.
        let _ = write!(self.out, "\\u{unit:04x}");
    }
}

/// Whether nothing in the text needs an escape. It goes by whole blocks, so that it vectorises.
fn is_literal(text: &str) -> bool {
    let clean = |bytes: &[u8]| {
        bytes.iter().fold(0, |found, &b| found | u8::from((b < b' ') | (b == b'"') | (b == b'\\')))
            == 0
    };
    match text.as_bytes().last_chunk::<16>() {
        Some(last) => clean(last) && text.as_bytes().as_chunks::<16>().0.iter().all(|b| clean(b)),
        None => clean(text.as_bytes()),
    }
}

pub fn is_array_index(name: &Text) -> bool {
    array_index(name).is_some_and(|index| index < u32::MAX)
}

/// JavaScript lists keys that are canonical integers below 2^32 - 1 before all others.
fn array_index(name: &Text) -> Option<u32> {
    let name = name.as_str()?;
    let canonical = name == "0" || name.starts_with(|first| matches!(first, '1'..='9'));
    canonical.then(|| name.parse().ok()).flatten()
}
