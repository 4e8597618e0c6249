//! JSON together with its spelling, and a preimage beside the file that it is made from.

use std::collections::{HashMap, HashSet};

use crate::json::{self, Json, Text};
use crate::tool_call::dialect::Dialect;
use crate::verdict::Family;

/// Top-level members that hold a receipt's own seal or signature.
pub const PROOFS: [&str; 6] =
    ["contentHash", "entryHash", "envelope_hash", "proof", "receipt_hash", "signature"];

/// Those that stand beside a signature, and are neither signed nor a signature.
pub const BESIDE_PROOFS: [&str; 2] = ["payload_hash", "signer_public_key"];

/// The lists that the work seal sorts.
const SORTED_LISTS: [&str; 9] = [
    "checks",
    "contentHashes",
    "criticalTouched",
    "deniedHits",
    "outOfScope",
    "staged",
    "touched",
    "untracked",
    "violations",
];

pub struct Spelled<'a> {
    pub json: &'a Json<'a>,
    /// A string or number as it is written. Empty for any other value.
    pub literal: &'a str,
    inside: Option<Box<Inside<'a>>>,
}

#[derive(Default)]
struct Inside<'a> {
    items: Vec<Spelled<'a>>,
    members: Vec<Member<'a>>,
    places: HashMap<&'a Text<'a>, usize>,
}

pub struct Member<'a> {
    pub name: &'a Text<'a>,
    pub name_literal: &'a str,
    pub value: Spelled<'a>,
}

impl<'a> Spelled<'a> {
    /// `json` is what `text` parses to.
    pub fn new(json: &'a Json<'a>, text: &'a str) -> Self {
        Self::read(json, &mut Json::literals_in(text))
    }

    fn read(json: &'a Json<'a>, literals: &mut impl Iterator<Item = &'a str>) -> Self {
        if matches!(json, Json::String(_) | Json::Number(_) | Json::Rounded(_)) {
            return Self { json, literal: literals.next().unwrap_or_default(), inside: None };
        }
        let mut inside = Inside::default();
        inside.items.extend(json.items().iter().map(|item| Self::read(item, literals)));
        for (place, (name, value)) in json.members().iter().enumerate() {
            let name_literal = literals.next().unwrap_or_default();
            inside.members.push(Member { name, name_literal, value: Self::read(value, literals) });
            inside.places.insert(name, place);
        }
        let is_empty = inside.items.is_empty() && inside.members.is_empty();
        Self { json, literal: "", inside: (!is_empty).then(|| inside.into()) }
    }

    pub fn items(&self) -> &[Self] {
        self.inside.as_ref().map_or(&[], |inside| &inside.items)
    }

    pub fn members(&self) -> &[Member<'a>] {
        self.inside.as_ref().map_or(&[], |inside| &inside.members)
    }

    /// Where a member stands among the others.
    pub fn place(&self, name: &Text) -> Option<usize> {
        let places: &HashMap<&Text, usize> = &self.inside.as_ref()?.places;
        places.get(&name).copied()
    }

    pub fn member(&self, name: &Text) -> Option<&Member<'a>> {
        self.members().get(self.place(name)?)
    }

    pub fn get(&self, name: &Text) -> Option<&Self> {
        self.member(name).map(|member| &member.value)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.json, Json::Null)
    }
}

/// The JSON that a string holds.
pub fn inside<'a>(json: &'a Json) -> Option<Json<'a>> {
    json::parse(json.as_str()?).ok()
}

/// The right bytes, and what a program that gets them wrong has started from.
#[derive(Clone, Copy)]
pub struct Preimage<'a> {
    pub text: &'a str,
    pub right: &'a Spelled<'a>,
    /// The value in the file that `right` is made from.
    pub origin: Option<&'a Spelled<'a>>,
    /// The whole file, and its text.
    pub file: Option<(&'a Spelled<'a>, &'a str)>,
    /// Nothing for a plain value.
    pub family: Option<Family>,
    /// Whether it stands behind a digest in the work seal, and so shares only its key order.
    is_inner: bool,
}

impl<'a> Preimage<'a> {
    /// Nothing if `text` is not JSON.
    pub fn with<T>(
        text: &str,
        file_text: Option<&str>,
        family: Option<Family>,
        look: impl FnOnce(Preimage) -> T,
    ) -> Option<T> {
        let json = json::parse(text).ok()?;
        let parsed = file_text.and_then(|text| json::parse(text).ok());
        let file = parsed.as_ref().zip(file_text).map(|(json, text)| Spelled::new(json, text));
        // Some formats hash one member, such as `payload`, and the others most of the file.
        let origin = file.as_ref().map(|file| {
            let values = file.members().iter().map(|member| &member.value);
            let mut alike = values.filter(|value| value.members().len() == json.members().len());
            alike.find(|value| value.inside.is_some() && *value.json == json).unwrap_or(file)
        });
        let (right, file) = (&Spelled::new(&json, text), file.as_ref().zip(file_text));
        Some(look(Preimage { text, right, origin, file, family, is_inner: false }))
    }

    pub fn is_seal(&self) -> bool {
        self.family == Some(Family::Work) && !self.is_inner
    }

    /// `name` is a top-level member's, here and below.
    pub fn is_proof(&self, name: &Text) -> bool {
        self.family.is_some()
            && !self.is_inner
            && PROOFS.iter().chain(&BESIDE_PROOFS).any(|proof| name == proof)
    }

    /// The members of a tool-call receipt that its dialect does not sign, whatever they hold.
    pub fn unsigned_members(&self) -> HashSet<String> {
        let file = self.file.filter(|_| self.family == Some(Family::ToolCall));
        let unsigned = file.and_then(|(file, _)| {
            let named = (Dialect::of(file.json)?.unsigned_members)(file.json);
            Some(named.into_iter().chain(BESIDE_PROOFS.map(String::from)).collect())
        });
        unsigned.unwrap_or_default()
    }

    pub fn is_sorted_list(&self, name: &Text) -> bool {
        self.is_seal() && SORTED_LISTS.iter().any(|list| name == list)
    }

    /// Looks at the preimage behind a digest in the work seal, such as `actionsDigest`.
    pub fn with_inner<T>(&self, name: &Text, look: impl FnOnce(Preimage) -> T) -> Option<T> {
        let digested = name.as_str()?.strip_suffix("Digest").filter(|_| self.is_seal())?;
        let origin = self.origin?.get(&digested.into())?;
        let text = &json::stable(origin.json);
        let json = json::parse(text).ok()?;
        let (right, origin) = (&Spelled::new(&json, text), Some(origin));
        Some(look(Preimage {
            text,
            right,
            origin,
            file: None,
            family: self.family,
            is_inner: true,
        }))
    }
}
