//! Shows the exact bytes that are hashed or signed, for an issuer who is looking for a wrong one.
//!
//! It verifies nothing, and needs no seal or signature, so it works on a draft too.

mod against;
mod value;

use std::collections::HashSet;
use std::io;

use crate::classify::MainFile;
use crate::conformance::{BESIDE_PROOFS, PROOFS};
use crate::digest::Digest;
use crate::dsse::Envelope;
use crate::file::parse_utf8;
use crate::input::{Entry, Input};
use crate::json::{self, Field, Json, Position};
use crate::report::{Format, Page};
use crate::shape::{Draft, family_of};
use crate::tool_call::dialect::{self, Dialect, LinkOver, Rule};
use crate::trade::proof::Step;
use crate::verdict::wording::{counted, listed};
use crate::verdict::{Code, Family, Finding};
use crate::work::{self, Receipt, evidence, names};
use crate::{ledger, trade, trade::Trade};

/// The bytes behind one receipt or JSON value, and which of its members they cover.
#[derive(Debug)]
pub struct Explanation {
    title: String,
    /// The first is the receipt's own preimage.
    parts: Vec<Part>,
    covered: Vec<String>,
    not_covered: Vec<String>,
    /// Nothing for a plain value.
    family: Option<Family>,
    /// The JSON as the file spells it, which is what the issuer's own code starts from.
    source: String,
    /// What else there is to know.
    notes: Vec<&'static str>,
    /// Whether the file has more receipts after this one.
    more: bool,
}

#[derive(Debug)]
struct Part {
    purpose: String,
    text: String,
    /// Whether the next receipt links to its hash.
    is_link: bool,
}

fn part(purpose: impl Into<String>, text: String) -> Part {
    Part { purpose: purpose.into(), text, is_link: false }
}

/// Explains a bundle or a file. Of a log it explains the first receipt.
///
/// JSON that has nothing of a receipt is explained as by [`Explanation::of_value`].
pub fn explain(input: &Input) -> Result<Explanation, Finding> {
    let explain = || {
        let main = MainFile::of(input)?;
        if let Some(explanation) = of_receipt(&main)? {
            return Ok(explanation);
        }
        // A bundle's main file is meant to be a receipt, whatever is left of it.
        let is_found = !matches!(input, Input::Files(_)) && main.entry.path() != input.label();
        value::unless_damaged(&main.entry.read()?, is_found || main.entry.name() == names::RECEIPT)
    };
    explain().map_err(|finding: Finding| finding.or_in_file(&input.label()))
}

/// Nothing if the file does not start with a receipt, a draft or a companion.
fn of_receipt(main: &MainFile) -> Result<Option<Explanation>, Finding> {
    let MainFile { entry, envelope, is_signed_whole } = main;
    let (first, more) = match entry.first_piece() {
        // `[]` has no first item, and is a value all the same.
        Err(finding) if finding.code == Code::NothingToVerify => return Ok(None),
        first => first?,
    };
    let json = parse_utf8(&first.bytes).map_err(|finding| value::advised(finding, &first.bytes))?;
    let is_item = matches!(first.at, Position::Index(_));
    let family = match (family_of(&json), Draft::of(&json)) {
        (Some(family), _) => Some(family),
        // A draft has few marks: many a tool's result is an array of objects with a `type`.
        (None, _) if is_item => return Ok(None),
        (None, Some(Draft::TradeStep)) => Some(Family::Trade),
        (None, Some(Draft::ToolCall)) if more => Some(Family::ToolCall),
        (None, _) if companion_title(&json).is_some() => None,
        (None, _) if more => {
            return Err(
                Finding::new(Code::Usage, "the file holds several JSON values").next(ONE_RECEIPT)
            );
        }
        (None, _) => return Ok(None),
    };
    let envelope = envelope.as_ref().map(Entry::read).transpose()?;
    let envelope = envelope.as_ref().map(Envelope::read).transpose()?;
    let mut explanation = Explanation::of(&json, family, envelope.as_ref())
        .map_err(|finding| finding.next(value::REPAIR_OR_VALUE))?;
    if *is_signed_whole && family == Some(Family::Work) {
        let Explanation { title, mut parts, .. } = explanation;
        let purpose = "Signed in the detached signature (the file, with LF line ends)";
        parts.push(part(purpose, work::detached::as_written(&entry.read()?)?));
        explanation = Explanation::new(&title, parts, &json, json.rounded_members());
    }
    let title = format!("{}: {}", entry.path(), explanation.title);
    let source = String::from_utf8_lossy(&first.bytes).into_owned();
    let notes = Vec::from_iter(is_item.then_some(
        "It is an item of an array. To hash the whole array as one JSON value, add --value.",
    ));
    Ok(Some(Explanation { title, family, source, notes, more, ..explanation }))
}

/// For a companion of which nothing is hashed or signed.
fn companion_title(json: &Json) -> Option<&'static str> {
    if work::pack::is_manifest(json) {
        Some("an audit pack's manifest, which is only compared with the pack's receipt")
    } else if work::review::is_review(json) {
        Some("an approval file, which nothing signs")
    } else if work::detached::is_signature(json) {
        Some("a detached signature, over the bytes of a receipt's file that is not beside it")
    } else {
        None
    }
}

impl Explanation {
    fn of(
        json: &Json,
        family: Option<Family>,
        envelope: Option<&Envelope>,
    ) -> Result<Self, Finding> {
        let mut explanation = match family {
            Some(Family::Work) => Self::work(json, envelope)?,
            Some(Family::Evidence) => Self::evidence(json)?,
            Some(Family::ToolCall) => Self::tool_call(json)?,
            Some(Family::Trade) if family_of(json).is_some() => Self::trade(json)?,
            Some(Family::Trade) => {
                let signed = part("Signed", Step::read(Field::root(json))?.message);
                Self::new("a trade request envelope", vec![signed], json, Vec::new())
            }
            Some(Family::Ledger) => {
                let hashed = part("Hashed for `entryHash`", ledger::line::preimage(json));
                Self::new(
                    "a ledger's line",
                    vec![Part { is_link: true, ..hashed }],
                    json,
                    ledger::line::unhashed_members(json),
                )
            }
            None => Self::companion(json)?,
        };
        let message =
            envelope.map(|envelope| String::from_utf8_lossy(&envelope.message()).into_owned());
        explanation.parts.extend(
            message.map(|message| part("Signed in the envelope (DSSE's encoding)", message)),
        );
        Ok(explanation)
    }

    /// Every top-level member that is not in `not_covered`, and carries no proof, is covered.
    fn new(title: &str, parts: Vec<Part>, json: &Json, not_covered: Vec<String>) -> Self {
        // A ledger's line hashes the seal that it lists.
        let is_sealed = |name: &&str| *name == "contentHash" && ledger::line::is_line(json);
        let mut proofs = [&PROOFS[..], &BESIDE_PROOFS, &["public_key"]].concat();
        proofs.retain(|name| !is_sealed(name));
        let left_out: HashSet<&str> = not_covered.iter().map(String::as_str).collect();
        let partly: HashSet<&str> =
            left_out.iter().filter_map(|path| path.split(['.', '[']).next()).collect();
        let names = json
            .other_members(&proofs)
            .map(|(name, _)| name.to_string())
            .filter(|name| !left_out.contains(name.as_str()));
        let covered = names
            .map(|name| if partly.contains(name.as_str()) { name + " (in part)" } else { name })
            .collect();
        Self {
            title: title.to_owned(),
            parts,
            covered,
            not_covered,
            family: None,
            source: String::new(),
            notes: Vec::new(),
            more: false,
        }
    }

    fn work(json: &Json, envelope: Option<&Envelope>) -> Result<Self, Finding> {
        let receipt = Receipt::read(json)?;
        let mut parts = vec![part("Hashed for `contentHash`", work::preimage(&receipt))];
        parts.extend(
            work::digested_members(&receipt)
                .map(|(name, text)| part(format!("Hashed for `{name}`"), text)),
        );
        let statement =
            envelope.and_then(|envelope| parse_utf8(&envelope.payload).ok()).unwrap_or(Json::Null);
        let (signed, _) =
            work::compare_predicate(Field::root(&statement).get("predicate"), &receipt, None);
        Ok(Self::new("a work receipt", parts, json, signed.members_left_out(json)))
    }

    fn companion(json: &Json) -> Result<Self, Finding> {
        let title = companion_title(json).ok_or_else(crate::shape::unknown)?;
        let names = json.members().iter().map(|(name, _)| name.to_string());
        Ok(Self::new(title, Vec::new(), json, names.collect()))
    }

    fn evidence(json: &Json) -> Result<Self, Finding> {
        let parts = vec![
            part("Hashed for `contentHash`", evidence::preimage(json)),
            part("Hashed for `receiptId`", evidence::id_preimage(json)?),
        ];
        let unsealed = evidence::unsealed_members(json).into_iter().map(str::to_owned);
        let unsealed = unsealed.chain(json.rounded_members()).collect();
        Ok(Self::new("an evidence receipt", parts, json, unsealed))
    }

    fn tool_call(json: &Json) -> Result<Self, Finding> {
        let dialect = Dialect::of(json).unwrap_or(dialect::WRITTEN);
        let purpose = match (dialect.link_over, dialect.rules) {
            (LinkOver::SignedBytes, _) => "Signed, and hashed for the next receipt's link",
            (_, [Rule::Direct]) => "Signed",
            _ => "Signed, either as it stands or as its 32-byte SHA-256",
        };
        let is_link = dialect.link_over == LinkOver::SignedBytes;
        let mut parts = vec![Part { is_link, ..part(purpose, (dialect.message)(json)?) }];
        if dialect.link_over == LinkOver::WholeReceipt && json.has("signature") {
            let whole = part("Hashed for the next receipt's link", json::canonical(json)?);
            parts.push(Part { is_link: true, ..whole });
        }
        let title = format!("a tool-call receipt, dialect {}", dialect.name);
        Ok(Self::new(&title, parts, json, (dialect.unsigned_members)(json)))
    }

    fn trade(json: &Json) -> Result<Self, Finding> {
        let trade = Trade::read(json)?;
        let whole = trade::is_trade(json).then(|| trade::preimage(json)).transpose()?;
        let mut parts =
            Vec::from_iter(whole.map(|text| {
                part("Hashed for `receipt_hash`, which anyone can compute again", text)
            }));
        let steps = trade.proofs.iter().map(|proof| &proof.step);
        parts.extend(
            steps.map(|step| part(format!("Signed for `{}`", step.action), step.message.clone())),
        );
        let title = if trade::is_trade(json) { "a trade receipt" } else { "a trade proof" };
        Ok(Self::new(title, parts, json, trade.unsigned_members(json)))
    }

    /// The receipt's own preimage. An error for a log of several, which has no single one.
    pub fn bytes(&self) -> Result<&[u8], Finding> {
        self.preimage().map(str::as_bytes)
    }

    fn preimage(&self) -> Result<&str, Finding> {
        match self.parts.first().filter(|_| !self.more) {
            Some(part) => Ok(&part.text),
            None if !self.more => Err(Finding::new(Code::Usage, "nothing in this file is hashed")
                .next("Give the receipt that it belongs to. To hash it as a JSON value, add --value.")),
            None => {
                Err(Finding::new(Code::Usage, "the file holds several receipts").next(
                    "Pick one, such as with `sed -n 3p log.jsonl | agent-receipt explain -`. To hash an array as one JSON value, add --value.",
                ))
            }
        }
    }

    /// Writes it as text for people.
    pub fn write(&self, format: Format, out: &mut dyn io::Write) -> io::Result<()> {
        let mut page = Page::new(format == Format::Terminal);
        page.line(0, &self.title);
        page.line(
            0,
            "Nothing is verified here. Characters that a terminal would \
            act on are escaped; --raw gives the bytes.",
        );
        if self.more {
            page.line(0, format_args!("This is the first of several receipts. {ONE_RECEIPT}"));
        }
        self.notes.iter().for_each(|note| page.line(0, note));
        for Part { purpose, text, .. } in &self.parts {
            page.heading(purpose);
            page.line(
                2,
                format_args!("{}, {}", counted(text.len(), "byte"), Digest::of(text).prefixed()),
            );
            page.line(2, text);
        }
        for (title, members) in [("Covered", &self.covered), ("Not covered", &self.not_covered)] {
            // All of a plain value is covered, but for digits that a double loses.
            if self.family.is_some() || self.parts.is_empty() || !members.is_empty() {
                page.heading(title);
                page.line(2, listed(members, 200));
            }
        }
        out.write_all(page.into_text().as_bytes())
    }
}

const ONE_RECEIPT: &str = "Pick one, such as with `sed -n 3p log.jsonl | agent-receipt explain -`.";
