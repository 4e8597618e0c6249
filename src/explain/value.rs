//! A plain JSON value, as a tool-call receipt hashes its arguments and its result.

use super::{Explanation, part};
use crate::file::{File, empty_input};
use crate::json::{self, Json};
use crate::shape::{family_of, names_a_receipt, receipt_inside};
use crate::tool_call::dialect;
use crate::verdict::{Code, Finding};

pub const REPAIR_OR_VALUE: &str = "If it is a receipt, repair it. If it is a tool's arguments or \
    result, add --value to hash it as a plain JSON value.";

/// Members that hold a proof, in the formats that are read here and in those that are not.
const PROOFS: [&str; 8] = [
    "contentHash",
    "entryHash",
    "payload_hash",
    "proof",
    "receipt_hash",
    "sig",
    "signature",
    "signatures",
];

impl Explanation {
    /// Explains a file as one JSON value, even if it looks like a receipt. Its bytes are those of
    /// RFC 8785, and their hash is what a tool-call receipt states for arguments or a result.
    pub fn of_value(file: &File) -> Result<Self, Finding> {
        Self::value(file, &json_of(file)?)
    }

    fn value(file: &File, json: &Json) -> Result<Self, Finding> {
        let text = json::canonical(json).map_err(|error| file.blame(error))?;
        let parts = vec![part("Hashed as a tool's arguments or result (RFC 8785)", text)];
        let rounded = json.rounded_members();
        let notes = Vec::from_iter((!rounded.is_empty()).then_some(
            "An integer past 2^53 is rounded before it is hashed. To keep its digits, make it a string.",
        ));
        Ok(Self {
            title: format!("{}: a JSON value, not read as a receipt", file.name()),
            parts,
            covered: Vec::new(),
            not_covered: rounded.into_iter().filter(|path| !path.is_empty()).collect(),
            family: None,
            source: file.text()?.to_owned(),
            notes,
            more: false,
        })
    }
}

/// The hash of what is left of a receipt is of no use, and could be taken for the receipt's own.
pub fn unless_damaged(file: &File, must_be_receipt: bool) -> Result<Explanation, Finding> {
    let json = json_of(file)?;
    let has_marks =
        |json: &Json| family_of(json).is_some() || PROOFS.iter().any(|name| json.has(name));
    if must_be_receipt
        || has_marks(&json)
        || json.items().iter().any(has_marks)
        || receipt_inside(&json).is_some()
        || names_a_receipt(json::stringify(&json).as_bytes())
    {
        let message =
            "not a receipt of any family known here, though it may hold one or be a damaged one";
        return Err(file.blame(Finding::new(Code::UnknownShape, message).next(REPAIR_OR_VALUE)));
    }
    let mut explanation = Explanation::value(file, &json)?;
    explanation.notes.extend(dialect::is_payload(&json).then_some(
        "If it is a tool-call payload, the same bytes are signed once it has its `sequence` and link.",
    ));
    Ok(explanation)
}

fn json_of(file: &File) -> Result<Json<'_>, Finding> {
    if file.text()?.trim_ascii().is_empty() {
        return Err(file.blame(empty_input()));
    }
    let text = file.text()?;
    file.json().map_err(|finding| advised(finding, text.as_bytes()))
}

/// Quoting is right for plain text only. It would make another value of broken JSON.
pub fn advised(finding: Finding, text: &[u8]) -> Finding {
    let text = String::from_utf8_lossy(text);
    let first_line = text.trim().lines().next().unwrap_or_default();
    let is_meant_as_json = first_line.starts_with(['{', '[', '"'])
        || first_line.parse::<f64>().is_ok()
        || json::parse(first_line).is_ok();
    finding.next(match is_meant_as_json {
        true => {
            "Give one JSON value, with no member twice and no NaN or Infinity. \
            Of JSON Lines, pick one line, such as with `sed -n 3p`."
        }
        false => {
            "Give a receipt or one JSON value. \
            Plain text needs its quotes and escapes, which `jq -Rs .` adds."
        }
    })
}
