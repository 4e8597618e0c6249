//! Which members of a work receipt the seal covers, and which it leaves out.

use std::collections::BTreeSet;

use serde::ser::{Error as _, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::json::{self, Json};

/// The top-level members that the seal reads, in whole or in part.
pub const SEALED_MEMBERS: [&str; 18] = [
    "headHash",
    "contractId",
    "ok",
    "branch",
    "magnitude",
    "touched",
    "staged",
    "untracked",
    "outOfScope",
    "deniedHits",
    "violations",
    "criticalPaths",
    "checks",
    "contentHashes",
    "verdict",
    "contractSnapshot",
    "actions",
    "reconciliation",
];

/// Arrays of objects, and the members of each object that the seal reads.
const PARTLY_SEALED: [(&str, &[&str]); 3] = [
    ("criticalPaths", &["touched"]),
    ("checks", &["name", "exitCode", "requiredExit", "ok"]),
    ("contentHashes", &["path", "sha256"]),
];

/// The receipt's members that are neither sealed nor among `signed`, which holds dotted paths.
pub fn unsealed_members(receipt: &Json, signed: &[&str]) -> Vec<String> {
    let mut members = Vec::new();
    for (name, value) in receipt.other_members(&SEALED_MEMBERS) {
        let name = name.to_string();
        if name == "contentHash" || !name.contains('.') && signed.contains(&name.as_str()) {
            continue;
        }
        let below = signed.iter().filter_map(|path| path.strip_prefix(&name)?.strip_prefix('.'));
        let signed_inside: Vec<&str> = below.collect();
        if signed_inside.is_empty() || !matches!(value, Json::Object(_)) {
            members.push(name);
        } else {
            members.extend(
                value.other_members(&signed_inside).map(|(inner, _)| format!("{name}.{inner}")),
            );
        }
    }
    for (array, sealed) in PARTLY_SEALED {
        let items = receipt.get(array).map(Json::items).unwrap_or_default();
        let mut extra = BTreeSet::new();
        extra
            .extend(items.iter().flat_map(|item| item.other_members(sealed)).map(|(name, _)| name));
        members.extend(extra.into_iter().map(|name| format!("{array}[].{name}")));
    }
    members
}

/// The receipt's members that are sealed or among `signed`, which holds dotted paths.
pub fn covered_members<'a>(receipt: &'a Json<'a>, signed: &[&str]) -> Json<'a> {
    let only = |object: &'a Json<'a>, names: &[&str]| {
        let named =
            object.members().iter().filter_map(|(name, value)| Some((name.as_str()?, value)));
        Json::object(
            named
                .filter(|(name, _)| names.contains(name))
                .map(|(name, value)| (name, value.clone())),
        )
    };
    let covered_part = |name: &str, value: &'a Json<'a>| {
        // The seal covers these paths, which are facts already, but not how they are grouped.
        if name == "criticalPaths" {
            return None;
        }
        if let Some((_, sealed)) = PARTLY_SEALED.iter().find(|(array, _)| *array == name) {
            return Some(Json::array(value.items().iter().map(|item| only(item, sealed))));
        }
        let is_signed = !name.contains('.') && signed.contains(&name);
        if SEALED_MEMBERS.contains(&name) || is_signed {
            return Some(value.clone());
        }
        let inside = signed.iter().filter_map(|path| path.strip_prefix(name)?.strip_prefix('.'));
        Some(only(value, &Vec::from_iter(inside))).filter(|part| !part.members().is_empty())
    };
    Json::object(
        receipt.members().iter().filter_map(|(name, value)| {
            Some((name.as_str()?, covered_part(name.as_str()?, value)?))
        }),
    )
}

/// Serializes a value with each lone surrogate replaced, since many readers refuse those.
pub struct WellFormed<'a>(pub &'a Json<'a>);

impl Serialize for WellFormed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Json::String(text) => serializer.collect_str(text),
            Json::Array(_) => serializer.collect_seq(self.0.items().iter().map(WellFormed)),
            Json::Object(_) => serializer.collect_map(
                self.0.members().iter().map(|(name, value)| (name.to_string(), WellFormed(value))),
            ),
            scalar => RawValue::from_string(json::stringify(scalar))
                .map_err(S::Error::custom)?
                .serialize(serializer),
        }
    }
}
