//! The mistakes that show in two arrays taken as wholes.

use super::order::code_points;
use super::spelled::Spelled;
use crate::conformance::mistake::Mistake;
use crate::json::{self, Json, Text};

/// Whether their items are ours, in another order or without repeats.
pub fn rearranged(ours: &Spelled, theirs: &Spelled) -> Option<Mistake> {
    let [mut ours, mut theirs] = [ours, theirs]
        .map(|array| Vec::from_iter(array.json.items().iter().map(json::stable_digest)));
    if ours == theirs {
        return None;
    }
    ours.sort_unstable();
    theirs.sort_unstable();
    if ours == theirs {
        return Some(Mistake::ArrayOrder);
    }
    ours.dedup();
    (ours == theirs).then_some(Mistake::DuplicatesDropped)
}

/// For one of the lists that the work seal sorts.
pub fn in_sorted_list(name: &Text, ours: &Spelled, theirs: &Spelled) -> Vec<Mistake> {
    fn strings<'a>(list: &Spelled<'a>) -> Vec<&'a Text<'a>> {
        let text = |item: &'a Json| if let Json::String(text) = item { Some(text) } else { None };
        list.json.items().iter().filter_map(text).collect()
    }
    let (our_lines, their_lines) = (strings(ours), strings(theirs));
    if rearranged(ours, theirs) == Some(Mistake::ArrayOrder) {
        let by_code_point = their_lines.is_sorted_by_key(|line| code_points(line));
        return vec![if by_code_point { Mistake::CodePointOrder } else { Mistake::ArrayOrder }];
    }
    let is_joined = *name == "checks" || *name == "contentHashes";
    if !is_joined || our_lines.len() != their_lines.len() {
        return Vec::new();
    }
    let lines = our_lines.into_iter().zip(their_lines).filter(|(ours, theirs)| ours != theirs);
    lines.flat_map(|(ours, theirs)| in_line(&ours.to_string(), &theirs.to_string())).collect()
}

/// In a line such as `test:0:0:true`.
fn in_line(ours: &str, theirs: &str) -> Vec<Mistake> {
    if ours.split(':').count() != theirs.split(':').count() {
        return vec![Mistake::Value];
    }
    let parts = ours.split(':').zip(theirs.split(':')).filter(|(ours, theirs)| ours != theirs);
    let is_same_number = |a: &str, b: &str| a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a));
    let mistake = |parts| match parts {
        ("true", "True") | ("false", "False") => Mistake::CheckSpelling,
        ("null", "None" | "nil" | "<nil>" | "undefined") => Mistake::CheckSpelling,
        (ours, theirs) if is_same_number(ours, theirs) => Mistake::NumberSpelling,
        _ => Mistake::Value,
    };
    parts.map(mistake).collect()
}
