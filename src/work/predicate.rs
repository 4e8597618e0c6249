//! `dsse-predicate`: the signed copy of a receipt's values, including some that the seal omits.

use std::collections::HashMap;
use std::fmt;

use serde_json::value::{RawValue, to_raw_value};

use super::attestation::STATEMENT_TYPE;
use super::coverage::{WellFormed, covered_members, unsealed_members};
use super::evidence::Evidence;
use super::evidence_list;
use super::receipt::Receipt;
use crate::digest::without_prefix;
use crate::json::{self, Field, Json, Text};
use crate::verdict::wording::counted;
use crate::verdict::{Code, Finding, Findings};

pub const PREDICATE_TYPE: &str = "https://promptia-labs.dev/agent-receipt/ai-work/v0.1";

/// A receipt's value that a predicate may repeat.
pub struct Repeat<'a> {
    /// Its dotted path in the predicate.
    name: &'static str,
    /// Its dotted path in the receipt.
    source: &'static str,
    value: Json<'a>,
    agrees: fn(&Json, &Json) -> bool,
}

impl<'a> Repeat<'a> {
    /// A value that is copied as it stands, or as null when the receipt lacks it.
    pub fn copied(name: &'static str, source: &'static str, receipt: Field<'a>) -> Self {
        Self::new(name, source, source.split('.').fold(receipt, Field::get).or_null().clone())
    }

    fn new(name: &'static str, source: &'static str, value: Json<'a>) -> Self {
        Self { name, source, value, agrees: |signed, ours| signed == ours }
    }
}

/// What the signature covers beyond the seal.
#[derive(Clone, Default)]
pub struct Covered {
    /// Dotted paths in the receipt.
    pub members: Vec<&'static str>,
    pub whole_receipt: bool,
    pub evidence: bool,
    /// The signed name of each evidence file that goes by a respelling of it.
    pub signed_names: HashMap<String, String>,
}

impl Covered {
    /// The receipt's members that neither the seal nor the signature covers.
    pub fn members_left_out(&self, receipt: &Json) -> Vec<String> {
        let mut members = receipt.rounded_members();
        if !self.whole_receipt {
            members.extend(unsealed_members(receipt, &self.members));
        }
        members
    }

    /// The covered members, as compact JSON. Those that name the receipt are facts already, and
    /// with them a saved report would be taken for a receipt.
    pub fn members_of(&self, receipt: &Json) -> Option<Box<RawValue>> {
        let rest = receipt.without(&["contentHash", "headHash", "contractId", "touched"]);
        match self.whole_receipt {
            true => to_raw_value(&WellFormed(&rest)).ok(),
            false => to_raw_value(&WellFormed(&covered_members(&rest, &self.members))).ok(),
        }
    }

    /// Whether the signature covers this member of the receipt.
    pub fn holds(&self, member: &str) -> bool {
        self.whole_receipt || self.members.contains(&member)
    }

    /// Calls each evidence file by its signed name.
    pub fn restore_names(&self, evidence: &mut [Evidence]) {
        for file in evidence {
            if let Some(signed) = self.signed_names.get(&file.name) {
                file.name.clone_from(signed);
            }
        }
    }
}

impl fmt::Display for Covered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.whole_receipt, self.evidence) {
            (true, true) => f.write_str("the whole receipt and its evidence are as signed"),
            (true, false) => f.write_str("the whole receipt is as signed"),
            _ if self.members.is_empty() => f.write_str("the signed statement repeats no values"),
            _ => {
                write!(f, "the receipt agrees with {}", counted(self.members.len(), "signed value"))
            }
        }
    }
}

/// Compares every value that the predicate repeats.
pub fn compare_repeats(predicate: Field, repeats: &[Repeat]) -> (Covered, Findings) {
    let (mut covered, mut findings) = (Covered::default(), Findings::default());
    for holder in [predicate, predicate.get("changes")] {
        findings.extend(holder.optional(Field::object).err().map(Finding::from));
    }
    for repeat in repeats {
        let Some(signed) = repeat.name.split('.').fold(predicate, Field::get).value() else {
            continue;
        };
        covered.members.push(repeat.source);
        if !(repeat.agrees)(signed, &repeat.value) {
            let message = format_args!(
                "`{}` differs from the signed statement's `{}`",
                repeat.source, repeat.name
            );
            let (signed, ours) = (json::stringify(signed), json::stringify(&repeat.value));
            findings.push(Finding::new(Code::PredicateMismatch, message).values(signed, ours));
        }
    }
    (covered, findings)
}

/// What the predicate would cover, and where it disagrees.
///
/// `evidence` is nothing when some evidence file is already at fault.
pub fn compare(
    predicate: Field,
    receipt: &Receipt,
    evidence: Option<&[Evidence]>,
) -> (Covered, Findings) {
    let mut repeats = repeats(receipt);
    // The format's text can be read as repeating the whole object.
    if matches!(predicate.get("branch").value(), Some(Json::Object(_))) {
        repeats.retain(|repeat| repeat.name != "branch");
        repeats.push(Repeat::copied("branch", "branch", receipt.root()));
    }
    let (mut covered, mut findings) = compare_repeats(predicate, &repeats);

    if let Some(signed) = predicate.get("receiptDigest").value() {
        covered.whole_receipt = true;
        let message = "the receipt was changed after it was signed";
        let changed = Finding::unless_equal(
            Code::ReceiptDigest,
            message,
            signed.plain(),
            json::stable_digest(receipt.json).prefixed(),
        );
        // A mismatch above is the same fault, and better named.
        findings.extend(changed.err().filter(|_| findings.is_empty()));
    }
    let listed = predicate.get("evidenceFiles");
    if let (Some(_), Some(evidence)) = (listed.value(), evidence) {
        covered.evidence = true;
        match evidence_list::compare(listed, evidence) {
            Ok(signed_names) => covered.signed_names = signed_names,
            Err(faults) => findings.extend(faults),
        }
    }
    (covered, findings)
}

fn repeats<'a>(receipt: &Receipt<'a>) -> Vec<Repeat<'a>> {
    let copied = |name, source| Repeat::copied(name, source, receipt.root());
    let count =
        |name, source, paths: &[&Text]| Repeat::new(name, source, (paths.len() as u64).into());
    let in_any_order = |name, source| Repeat { agrees: same_items, ..copied(name, source) };
    let checks =
        receipt.checks.iter().map(|c| Json::object([("name", c.name.into()), ("ok", c.ok.into())]));
    vec![
        copied("generatedAt", "timestamp"),
        copied("toolVersion", "environment.agentReceiptVersion"),
        copied("contractHash", "environment.contractHash"),
        copied("policyHash", "environment.policyHash"),
        copied("contractId", "contractId"),
        copied("headHash", "headHash"),
        copied("ok", "ok"),
        copied("branch", "branch.current"),
        copied("actions", "actions"),
        copied("actionsSummary", "actionsSummary"),
        Repeat { name: "checks", source: "checks", value: Json::array(checks), agrees: same_items },
        count("changes.touched", "touched", &receipt.touched),
        count("changes.criticalTouched", "criticalPaths", &receipt.critical_touched),
        in_any_order("changes.outOfScope", "outOfScope"),
        in_any_order("changes.deniedHits", "deniedHits"),
        copied("changes.magnitude", "magnitude"),
    ]
}

fn same_items(signed: &Json, ours: &Json) -> bool {
    let sorted = |array: &Json| {
        let mut items: Vec<_> = array.items().iter().map(json::stable).collect();
        items.sort_unstable();
        items
    };
    matches!(signed, Json::Array(_)) && sorted(signed) == sorted(ours)
}

/// The Statement that `sign` puts in a bundle: the format's own, plus the two whole digests.
pub fn statement(receipt: &Receipt, evidence: &[Evidence]) -> Result<String, Finding> {
    let (mut predicate, mut changes) = (vec![("tool", "agent-receipt".into())], Vec::new());
    for Repeat { name, value, .. } in repeats(receipt) {
        match name.strip_prefix("changes.") {
            Some(name) => changes.push((name, value)),
            None => predicate.push((name, value)),
        }
    }
    let files = evidence.iter().map(|file| {
        Json::object([
            ("name", file.name.as_str().into()),
            ("digest", file.whole_digest.prefixed().into()),
        ])
    });
    predicate.extend([
        ("changes", Json::object(changes)),
        ("receiptDigest", json::stable_digest(receipt.json).prefixed().into()),
        ("evidenceFiles", Json::array(files)),
    ]);
    let subject = |name: &'static str, digest| {
        Json::object([("name", name.into()), ("digest", Json::object([digest]))])
    };
    let subjects = [
        subject("ai-work-receipt", ("sha256", without_prefix(receipt.stated_seal()?).into())),
        subject("git-commit", ("gitCommit", receipt.head_hash.into())),
    ];
    Ok(json::stringify(&Json::object([
        ("_type", STATEMENT_TYPE.into()),
        ("subject", Json::array(subjects)),
        ("predicateType", PREDICATE_TYPE.into()),
        ("predicate", Json::object(predicate)),
    ])))
}
