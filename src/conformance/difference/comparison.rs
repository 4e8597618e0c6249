//! Walks their JSON beside ours, and names each kind of difference where it is first seen.

use std::collections::HashSet;

use super::lists::{in_sorted_list, rearranged};
use super::order::KeyOrder;
use super::spelled::{Preimage, Spelled, inside};
use super::{search, without_newline};
use crate::conformance::mistake::Mistake;
use crate::digest::Digest;
use crate::json::{self, Json, Text};
use crate::verdict::Family;

#[derive(Debug)]
pub struct Sighting {
    pub mistake: Mistake,
    /// Such as `.items[2].price`. Empty for the whole value.
    pub path: String,
}

impl From<Mistake> for Sighting {
    fn from(mistake: Mistake) -> Self {
        Self { mistake, path: String::new() }
    }
}

/// The text that has this hash, and its mistakes.
pub fn behind_hash(preimage: Preimage, hash: Digest) -> Option<(String, Vec<Sighting>)> {
    let found = search::text_with_hash(preimage, hash)?;
    let is_bare = preimage.right.json.as_str() == Some(&found);
    let line = if is_bare { found.as_bytes() } else { without_newline(found.as_bytes()) };
    let mut sightings = of(preimage, line);
    sightings.extend((line.len() < found.len()).then(|| Mistake::TrailingNewline.into()));
    Some((found, sightings))
}

pub fn of(preimage: Preimage, found: &[u8]) -> Vec<Sighting> {
    let text = String::from_utf8_lossy(found);
    let json = json::parse(&text).ok();
    match (as_a_whole(preimage, found, json.as_ref()), &json) {
        (None, Some(json)) => in_json(preimage, json, &text),
        (mistake, _) => vec![mistake.unwrap_or(Mistake::NotJson).into()],
    }
}

/// A mistake that leaves nothing to compare member by member.
fn as_a_whole(preimage: Preimage, found: &[u8], json: Option<&Json>) -> Option<Mistake> {
    let right = preimage.right.json;
    let Ok(text) = str::from_utf8(found) else {
        let is_digest = found == without_newline(&Digest::of(preimage.text).0)
            || found.len() == size_of::<Digest>() && json.is_none();
        return Some(if is_digest { Mistake::HashNotPreimage } else { Mistake::NotUtf8 });
    };
    let is_python = || ["{'", "['", "True", "False", "None"].iter().any(|it| text.contains(it));
    Some(match json {
        Some(json @ (Json::Object(_) | Json::Array(_))) if inside(right).as_ref() == Some(json) => {
            Mistake::JsonInString
        }
        _ if right.as_str() == Some(text) => Mistake::UnquotedString,
        Some(json) if inside(json).as_ref() == Some(right) => Mistake::EncodedTwice,
        None if text.is_empty() => Mistake::NoOutput,
        None if Digest::from_typed(text).is_some() => Mistake::HashNotPreimage,
        None if !text.starts_with("{\"") && is_python() => Mistake::PythonRepr,
        _ => return None,
    })
}

fn in_json(preimage: Preimage, json: &Json, text: &str) -> Vec<Sighting> {
    let right_order = KeyOrder::right_for(preimage.family);
    let mut comparison = Comparison {
        preimage,
        is_ascii: text.is_ascii(),
        unsigned: preimage.unsigned_members(),
        path: String::new(),
        sightings: Vec::new(),
        orders: right_order.others().collect(),
    };
    let theirs = Spelled::new(json, text);
    match comparison.is_whole_receipt(&theirs) {
        true => comparison.see(Mistake::WholeReceipt),
        false => comparison.value(preimage.right, &theirs, preimage.origin),
    }
    let Comparison { mut sightings, orders, .. } = comparison;
    let misordered = sightings.iter().position(|seen| seen.mistake == Mistake::KeyOrder);
    if let (Some(index), Some(order)) = (misordered, orders.first()) {
        let path = sightings.remove(index).path;
        let named = order.mistakes(right_order).filter(|mistake| !has(&sightings, *mistake));
        let named = Vec::from_iter(named.map(|mistake| Sighting { mistake, path: path.clone() }));
        sightings.splice(index..index, named);
    }
    if Json::has_spaces(text) && !has(&sightings, Mistake::Spaces) {
        sightings.push(Mistake::Spaces.into());
    }
    let is_content = |seen: &Sighting| matches!(seen.mistake, Mistake::Value | Mistake::MemberSet);
    if let Some(seen) = sightings.iter().position(is_content)
        && differ_in_composition(preimage.text, &json::stringify(json))
    {
        let path = sightings[seen].path.clone();
        sightings.insert(seen, Sighting { mistake: Mistake::UnicodeForm, path });
    }
    sightings
}

/// Whether one has more combining accents, Hangul letters or kana marks than the other.
fn differ_in_composition(ours: &str, theirs: &str) -> bool {
    let combines = |c| matches!(u32::from(c), 0x300..=0x36f | 0x1160..=0x11ff | 0x3099 | 0x309a);
    !ours.is_ascii()
        && !theirs.is_ascii()
        && ours.matches(combines).count() != theirs.matches(combines).count()
}

fn has(sightings: &[Sighting], mistake: Mistake) -> bool {
    sightings.iter().any(|seen| seen.mistake == mistake)
}

struct Comparison<'a> {
    preimage: Preimage<'a>,
    /// Whether all of their text is.
    is_ascii: bool,
    unsigned: HashSet<String>,
    path: String,
    sightings: Vec<Sighting>,
    /// The wrong orders that would have written every object so far as they did.
    orders: Vec<KeyOrder>,
}

impl Comparison<'_> {
    fn see(&mut self, mistake: Mistake) {
        if !has(&self.sightings, mistake) {
            self.sightings.push(Sighting { mistake, path: self.path.clone() });
        }
    }

    fn at(&mut self, step: String, look: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.push_str(&step);
        look(self);
        self.path.truncate(length);
    }

    /// Whether they wrote the file, where more than its proof and its nulls must stay out.
    fn is_whole_receipt(&self, theirs: &Spelled) -> bool {
        let Preimage { right, file: Some((file, _)), .. } = self.preimage else { return false };
        let mut content = file
            .members()
            .iter()
            .filter(|member| !self.preimage.is_proof(member.name) && !member.value.is_null());
        content.clone().all(|member| theirs.get(member.name).is_some())
            && content.any(|member| right.get(member.name).is_none())
    }

    fn value(&mut self, ours: &Spelled, theirs: &Spelled, origin: Option<&Spelled>) {
        use Json::*;
        match (ours.json, theirs.json) {
            (Object(_), Object(_)) => self.object(ours, theirs, origin),
            (Array(_), Array(_)) => self.array(ours, theirs, origin),
            (String(a), String(b)) if a == b => self.escapes(ours.literal, theirs.literal),
            (Number(_) | Rounded(_), _) if ours.literal == theirs.literal => {}
            (Number(a) | Rounded(a), Rounded(b)) if a == b => self.see(Mistake::LargeInteger),
            (Number(a) | Rounded(a), Number(b)) if a == b => {
                // One dialect's time is the only number that is not spelled as in JavaScript.
                let is_time = ours.literal != json::stringify(ours.json);
                self.see(if is_time { Mistake::TimeSpelling } else { Mistake::NumberSpelling })
            }
            (Null, Null) => {}
            (Bool(a), Bool(b)) if a == b => {}
            _ => self.see(Mistake::Value),
        }
    }

    fn object(&mut self, ours: &Spelled, theirs: &Spelled, origin: Option<&Spelled>) {
        let is_top = self.path.is_empty();
        self.key_order(ours, theirs, origin);
        for member in ours.members() {
            let (name, ours) = (member.name, &member.value);
            self.at(format!(".{name}"), |this| {
                let Some(their) = theirs.member(name) else {
                    return this.see(if ours.is_null() {
                        Mistake::NullsDropped
                    } else {
                        Mistake::MemberSet
                    });
                };
                this.escapes(member.name_literal, their.name_literal);
                if !(is_top && this.preimage.is_seal() && this.sealed(name, ours, &their.value)) {
                    this.value(ours, &their.value, origin.and_then(|origin| origin.get(name)));
                }
            });
        }
        for extra in theirs.members().iter().filter(|member| ours.get(member.name).is_none()) {
            let mistake = match is_top {
                true if self.unsigned.contains(&extra.name.to_string()) => Mistake::UnsignedMember,
                true if self.preimage.is_proof(extra.name) => Mistake::SignatureIncluded,
                true if self.preimage.is_seal() && is_empty(extra.value.json) => {
                    Mistake::EmptyMemberIncluded
                }
                _ if extra.value.is_null() => Mistake::NullsKept,
                _ => Mistake::MemberSet,
            };
            self.at(format!(".{}", extra.name), |this| this.see(mistake));
        }
    }

    /// Goes by the members that both have.
    fn key_order(&mut self, ours: &Spelled, theirs: &Spelled, origin: Option<&Spelled>) {
        fn shared<'a>(one: &Spelled<'a>, other: &Spelled) -> Vec<&'a Text<'a>> {
            let names = one.members().iter().map(|member| member.name);
            names.filter(|name| other.get(name).is_some()).collect()
        }
        let (wanted, written, is_top) =
            (shared(ours, theirs), shared(theirs, ours), self.path.is_empty());
        if wanted != written {
            self.see(Mistake::KeyOrder);
        } else if is_top && self.preimage.family == Some(Family::Ledger) {
            // A ledger lists these members itself, so having them right rules no order out.
            return;
        }
        self.orders.retain(|order| {
            let mut arranged = wanted.clone();
            order.arrange(&mut arranged, origin, is_top);
            arranged == written
        });
    }

    fn array(&mut self, ours: &Spelled, theirs: &Spelled, origin: Option<&Spelled>) {
        if let Some(mistake) = rearranged(ours, theirs) {
            return self.see(mistake);
        }
        for (index, (ours, theirs)) in ours.items().iter().zip(theirs.items()).enumerate() {
            let origin = origin.and_then(|origin| origin.items().get(index));
            self.at(format!("[{index}]"), |this| this.value(ours, theirs, origin));
        }
        if ours.items().len() != theirs.items().len() {
            self.see(Mistake::Value);
        }
    }

    /// What only the work seal's own members can get wrong. False if this is nothing of the kind.
    fn sealed(&mut self, name: &Text, ours: &Spelled, theirs: &Spelled) -> bool {
        if self.preimage.is_sorted_list(name) {
            let mistakes = in_sorted_list(name, ours, theirs);
            mistakes.iter().for_each(|mistake| self.see(*mistake));
            return !mistakes.is_empty();
        }
        let [right, stated] =
            [ours, theirs].map(|it| it.json.as_str().and_then(Digest::from_typed));
        if !name.to_string().ends_with("Digest") || right.is_none() || right == stated {
            return false;
        }
        let behind = |inner: Preimage| Some(behind_hash(inner, stated?)?.1);
        match self.preimage.with_inner(name, behind).flatten() {
            Some(inside) => inside.iter().for_each(|seen| self.see(seen.mistake)),
            None => self.see(Mistake::InnerDigest),
        }
        true
    }

    /// Two spellings of one string.
    fn escapes(&mut self, ours: &str, theirs: &str) {
        if ours == theirs {
            return;
        }
        for (ours, theirs) in escapes_of(ours).zip(escapes_of(theirs)).filter(|(a, b)| a != b) {
            let unit = theirs.strip_prefix("\\u").and_then(|hex| u16::from_str_radix(hex, 16).ok());
            self.see(match unit.filter(|_| ours.is_empty()) {
                Some(0x26 | 0x3c | 0x3e) => Mistake::EscapedHtml,
                // Go escapes the line and paragraph separators, and no other non-ASCII character.
                Some(0x2028 | 0x2029) if !self.is_ascii => Mistake::EscapeSpelling,
                Some(0x7f..) => Mistake::EscapedNonAscii,
                _ => Mistake::EscapeSpelling,
            });
        }
    }
}

/// For each UTF-16 code unit of a string literal: its escape, or nothing if it is written raw.
fn escapes_of(mut literal: &str) -> impl Iterator<Item = &str> {
    let next = move || {
        let first = literal.chars().next()?;
        let (length, is_escape) = match literal.as_bytes() {
            [b'\\', b'u', ..] => (6, true),
            [b'\\', ..] => (2, true),
            _ => (first.len_utf8(), false),
        };
        let piece;
        (piece, literal) = literal.split_at_checked(length)?;
        Some(std::iter::repeat_n(if is_escape { piece } else { "" }, first.len_utf16()))
    };
    std::iter::from_fn(next).flatten()
}

/// Null, `[]`, `{}` or the digest of one.
fn is_empty(json: &Json) -> bool {
    let (text, digest) = (json::stringify(json), json.as_str().and_then(Digest::from_typed));
    ["null", "[]", "{}"].into_iter().any(|empty| text == empty || digest == Some(Digest::of(empty)))
}
