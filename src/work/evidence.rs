//! Evidence receipts: inside a bundle's `evidence/`, or loose with an envelope of their own.

use serde::Serialize;

use super::attestation::{self, Signing, Subject};
use super::predicate::{Repeat, compare_repeats};
use crate::digest::{Digest, without_prefix};
use crate::examination::Examination;
use crate::file::File;
use crate::json::{self, Field, Json};
use crate::trust::Trust;
use crate::verdict::{CheckId, Code, Finding};

const KIND: &str = "verification-receipt";
const PREDICATE_TYPE: &str = "https://promptia-labs.dev/agent-receipt/claim-verification/v1";

pub const MANDATORY: &[CheckId] = &[CheckId::EvidenceReplay];

/// Whether the JSON is meant to be an evidence receipt, even a damaged one.
pub fn is_evidence(json: &Json) -> bool {
    json.get("kind").and_then(Json::as_str) == Some(KIND)
        || json.has("receiptId") && json.has("contentHash")
}

/// What an evidence receipt says. There is one only if both of its hashes matched.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evidence {
    /// The file's name, without its folder. It is signed only where
    /// [`WorkFacts::evidence_signed`](super::WorkFacts::evidence_signed) says so.
    pub name: String,
    /// Its `contentHash`.
    pub seal: Digest,
    /// `pass`, or the issuer's word for another result.
    pub verdict: String,
    /// What was verified.
    pub subject: Option<String>,
    /// When, as the receipt spells it.
    pub verified_at: Option<String>,
    #[serde(skip)]
    pub(crate) whole_digest: Digest,
    #[serde(skip)]
    pub(crate) unsealed: Box<[&'static str]>,
    #[serde(skip)]
    pub(crate) rounded: Box<[String]>,
    /// Whether it lies beside its work receipt.
    #[serde(skip)]
    is_completion: bool,
}

/// The members that the issuer appends to a completion receipt after sealing it.
pub fn unsealed_members(json: &Json) -> Vec<&'static str> {
    let completion = json.get("surface").and_then(Json::as_str) == Some("completion");
    ["extractionStatus", "completionMeta"]
        .into_iter()
        .filter(|name| completion && json.has(name))
        .collect()
}

/// The exact text whose SHA-256 is `contentHash`.
pub fn preimage(json: &Json) -> String {
    json::stringify(&json.without(&[&unsealed_members(json)[..], &["contentHash"]].concat()))
}

/// The exact text whose SHA-256 is `receiptId`.
pub fn id_preimage(json: &Json) -> Result<String, Finding> {
    let root = Field::root(json);
    let (input, tool) = (root.get("input").get("sha256"), root.get("tool").get("version"));
    let parts = [root.get("schemaVersion"), input, tool, root.get("verdict")];
    Ok(parts.into_iter().map(Field::str).collect::<Result<_, _>>()?)
}

impl Evidence {
    pub(crate) fn read(file: &File) -> Result<Self, Finding> {
        Self::replay(file.name(), &file.json()?).map_err(|finding| file.blame(finding))
    }

    /// Reads a completion receipt, which must be about the work receipt with this seal.
    pub(super) fn read_completion(file: &File, seal: &str) -> Result<Self, Finding> {
        let evidence = Self::read(file)?;
        let subject = evidence.subject.as_deref().unwrap_or("nothing");
        if subject.strip_prefix("work-receipt:").map(without_prefix) != Some(without_prefix(seal)) {
            let message = "the completion receipt is about another work receipt";
            let finding = Finding::new(Code::SubjectMismatch, message)
                .values(format_args!("work-receipt:{seal}"), subject)
                .next("Ask the issuer for this receipt's own completion receipt.");
            return Err(file.blame(finding));
        }
        Ok(Self { is_completion: true, ..evidence })
    }

    /// The way to it from its work receipt's folder.
    pub(super) fn way(&self) -> String {
        match self.is_completion {
            true => self.name.clone(),
            false => format!("{}/{}", super::names::EVIDENCE, self.name),
        }
    }

    fn replay(path: &str, json: &Json) -> Result<Self, Finding> {
        let root = Field::root(json);
        root.get("kind").parse("\"verification-receipt\"", |kind| (kind == KIND).then_some(()))?;
        let (stated_seal, stated_id) =
            (root.get("contentHash").str()?, root.get("receiptId").str()?);
        let (seal, id) = (Digest::of(preimage(json)), Digest::of(id_preimage(json)?));
        Finding::unless_equal(
            Code::SealMismatch,
            "the evidence does not match its seal: it was changed, or its members were reordered",
            stated_seal,
            &seal.to_string(),
        )?;
        Finding::unless_equal(
            Code::ReceiptId,
            "`receiptId` does not follow from the evidence's input, tool and verdict",
            stated_id,
            &id.to_string(),
        )?;
        let shown = |name| root.get(name).present().map(|field| field.or_null().plain());
        Ok(Self {
            name: path.rsplit('/').next().unwrap_or(path).to_owned(),
            seal,
            verdict: root.get("verdict").str()?.to_owned(),
            subject: shown("subject"),
            verified_at: shown("verifiedAt"),
            whole_digest: json::stable_digest(json),
            unsealed: unsealed_members(json).into(),
            rounded: json.rounded_members().into(),
            is_completion: false,
        })
    }

    /// Whether its verdict is `pass`.
    pub fn passed(&self) -> bool {
        self.verdict == "pass"
    }
}

/// Examines a loose evidence receipt.
pub fn examine(
    path: &str,
    json: Result<&Json, Finding>,
    signing: &Signing,
    trust: &Trust,
) -> Examination<Evidence> {
    let mut exam = Examination::new();
    let root = Field::root(json.clone().unwrap_or(&Json::Null));
    let replayed = json.and_then(|json| Evidence::replay(path, json));
    let evidence =
        exam.stage(CheckId::EvidenceReplay, replayed, |_| "the content matches its seal and id");

    let subject = root.get("contentHash").as_str().map(|seal| Subject {
        predicate_type: PREDICATE_TYPE,
        seal,
        commit: None,
        sealed_time: root.get("verifiedAt").as_time(),
    });
    let attestation = attestation::examine(&mut exam, signing, subject, trust, |predicate| {
        let same =
            ["surface", "receiptId", "verdict", "summary", "provenance"].map(|name| (name, name));
        let names = same.into_iter().chain([("toolVersion", "tool.version")]);
        let repeats: Vec<_> =
            names.map(|(name, source)| Repeat::copied(name, source, root)).collect();
        compare_repeats(predicate, &repeats)
    });
    if let Some(evidence) = evidence.filter(|_| !attestation.is_refused()) {
        attestation.credit(&mut exam, None, trust);
        exam.not_covered = evidence.unsealed.iter().map(|name| name.to_string()).collect();
        exam.not_covered.extend_from_slice(&evidence.rounded);
        exam.facts = Some(evidence);
    }
    exam.in_file(path)
}
