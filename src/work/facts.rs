//! What a work receipt says, limited to what its seal and signature cover.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::value::RawValue;

use super::action::Action;
use super::anchor::AnchorFacts;
use super::contradictions;
use super::evidence::Evidence;
use super::predicate::Covered;
use super::review::Review;
use super::seal::Sealed;
use crate::digest::{Digest, without_prefix};
use crate::encoding::hex_array;
use crate::json::{Field, Json, Text};
use crate::object_id::Commit;

/// What a work receipt says. There is one only if its seal matched, and no signature check failed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct WorkFacts {
    /// Its `contentHash`.
    #[serde(serialize_with = "Digest::serialize_prefixed")]
    pub seal: Digest,
    /// Its `headHash` as it stands, which need not be a full hash. See [`Self::commit`].
    #[serde(rename = "commit")]
    pub head_hash: Box<str>,
    /// The current branch. Empty for a detached HEAD.
    pub branch: Option<Box<str>>,
    /// Its `contractId`.
    pub contract: Box<str>,
    /// The issuer's own result. See [`Self::records_passing_work`].
    pub ok: bool,
    /// The issuer's verdict, such as `PASS`.
    pub verdict: Option<Box<str>>,
    /// Its `timestamp` as it stands, if a signature covers that. See [`Self::signed_time`].
    pub time: Option<Box<str>>,
    /// Its title, if a signature covers that.
    pub title: Option<Box<str>>,
    /// The paths that the work changed. The seal does not cover their order.
    pub touched: Box<[Box<str>]>,
    /// The changed paths that the contract calls critical.
    pub critical_touched: Box<[Box<str>]>,
    /// The changed paths that the contract does not allow.
    pub out_of_scope: Box<[Box<str>]>,
    /// The changed paths that the contract forbids.
    pub denied: Box<[Box<str>]>,
    /// Its `contentHashes`. Empty if it ties only file names to the commit.
    #[serde(skip)]
    pub file_hashes: Box<[FileHash]>,
    /// The paths that it lists as staged or untracked.
    #[serde(skip)]
    pub uncommitted: Box<[Box<str>]>,
    /// The lines added and deleted, by its `magnitude`.
    #[serde(skip)]
    pub lines: Option<(u32, u32)>,
    /// What the issuer saw the agent do, in order.
    #[serde(skip)]
    pub actions: Box<[Action]>,
    /// How many changed files no captured action explains, by its `reconciliation`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unexplained: Option<u64>,
    /// A hint, which may be unsigned. It only chooses what to compare.
    #[serde(skip)]
    pub(crate) measured: Measured,
    #[serde(skip)]
    pub(crate) hint_is_signed: bool,
    /// What it records that speaks against `ok`, such as a denied path, each in a few words.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub contradictions: Box<[String]>,
    /// The checks that the issuer ran.
    pub checks: Box<[CheckFacts]>,
    /// The breaches of the contract that the issuer found.
    pub violations: Box<[Box<str>]>,
    /// The intact evidence receipts of its bundle.
    pub evidence: Box<[Evidence]>,
    /// Whether the signature covers which evidence there is, and its names.
    pub evidence_signed: bool,
    /// What ties it to a transparency log.
    pub log: Option<Box<AnchorFacts>>,
    /// What an approval file says of this seal. Anyone could have written it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsigned_review: Option<Box<Review>>,
    /// Every further covered member, under the receipt's own names. Kept only for a report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) covered: Option<Box<RawValue>>,
}

/// How a receipt says that it was measured.
#[derive(Clone, Copy, Debug)]
pub enum Measured {
    /// From this commit to its head. Nothing stands for the empty tree.
    Committed(Option<Commit>),
    /// On a working tree, with the commits since this one.
    InSession(Commit),
    Unstated,
}

/// What a receipt says of its commit, whether or not it verifies. It only helps to find the receipt.
#[derive(Clone, Copy, Debug)]
pub struct Claimed {
    pub commit: Commit,
    pub measured: Measured,
}

impl Claimed {
    pub fn of(receipt: &Json) -> Option<Self> {
        let root = Field::root(receipt);
        Some(Self {
            commit: Commit::parse(root.get("headHash").as_str()?)?,
            measured: Measured::of(root),
        })
    }
}

impl Measured {
    fn of(receipt: Field) -> Self {
        // Git's name for a tree with no entries, in its two object formats.
        const EMPTY_TREES: [&str; 2] = [
            "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
            "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
        ];
        let committed =
            receipt.get("measuredFrom").as_str().and_then(|from| from.strip_prefix("committed:"));
        let baseline = receipt.get("session").get("baselineHead").as_str().and_then(Commit::parse);
        match committed {
            Some(base) if EMPTY_TREES.contains(&base) => Self::Committed(None),
            Some(base) => {
                Commit::parse(base).map_or(Self::Unstated, |base| Self::Committed(Some(base)))
            }
            None => baseline.map_or(Self::Unstated, Self::InSession),
        }
    }
}

/// One check that a work receipt records.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CheckFacts {
    /// Its name in the contract.
    pub name: Box<str>,
    /// Whether it passed.
    pub ok: bool,
    /// What was run, if the seal covers that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<Box<str>>,
}

/// One entry of a work receipt's `contentHashes`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileHash {
    /// The file's path in the repository.
    pub path: Box<str>,
    /// The hash of its content. Nothing if the receipt gives none, or something that is no SHA-256.
    pub sha256: Option<Digest>,
}

impl WorkFacts {
    pub(super) fn new(
        sealed: &Sealed,
        covered: &Covered,
        evidence: Vec<Evidence>,
        log: Option<AnchorFacts>,
    ) -> Self {
        let receipt = sealed.receipt();
        let shown = |field: Field| field.present().map(|field| field.or_null().plain().into());
        let if_signed = |name| shown(receipt.root().get(name)).filter(|_| covered.holds(name));
        let list = |texts: &[&Text]| texts.iter().copied().map(owned).collect();
        let lines =
            |name| Field::root(receipt.magnitude).get(name).as_whole_number()?.try_into().ok();
        let file_hashes = receipt.content_hashes.iter().map(|file| FileHash {
            path: owned(file.path),
            sha256: file.sha256.map(without_prefix).and_then(hex_array).map(Digest),
        });
        let commands = receipt.root().get("contractSnapshot").get("checkCommands").or_null();
        let commands: HashMap<_, _> =
            commands.members().iter().map(|(name, command)| (owned(name), command)).collect();
        let checks = receipt.checks.iter().map(|check| CheckFacts {
            name: owned(check.name),
            ok: check.ok,
            command: commands.get(&owned(check.name)).map(|command| command.plain().into()),
        });
        Self {
            seal: sealed.seal(),
            head_hash: owned(receipt.head_hash),
            branch: shown(Field::root(receipt.branch).get("current")),
            contract: owned(receipt.contract_id),
            ok: receipt.ok,
            verdict: receipt
                .verdict
                .map(|all| Field::root(all).get("verdict").or_null().plain().into()),
            time: if_signed("timestamp"),
            title: if_signed("title"),
            touched: list(&receipt.touched),
            critical_touched: list(&receipt.critical_touched),
            out_of_scope: list(&receipt.out_of_scope),
            denied: list(&receipt.denied_hits),
            file_hashes: file_hashes.collect(),
            uncommitted: list(&[&receipt.staged[..], &receipt.untracked].concat()),
            lines: lines("added").zip(lines("deleted")),
            actions: receipt
                .actions
                .map_or(&[][..], Json::items)
                .iter()
                .map(Action::read)
                .collect(),
            unexplained: receipt.root().get("reconciliation").get("unexplained").as_whole_number(),
            measured: Measured::of(receipt.root()),
            hint_is_signed: covered.holds("measuredFrom"),
            contradictions: if receipt.ok {
                contradictions::of(receipt).into()
            } else {
                Box::default()
            },
            checks: checks.collect(),
            violations: list(&receipt.violations),
            evidence: evidence.into(),
            evidence_signed: covered.evidence,
            log: log.map(Box::new),
            unsigned_review: None,
            covered: None,
        }
    }

    /// The commit that it is for. Nothing unless `headHash` is a full hash.
    pub fn commit(&self) -> Option<Commit> {
        Commit::parse(&self.head_hash)
    }

    /// When the signer says that it was made.
    pub fn signed_time(&self) -> Option<Timestamp> {
        self.time.as_ref()?.parse().ok()
    }

    /// When a transparency log took it, by the log's own signature.
    pub fn log_time(&self) -> Option<Timestamp> {
        match self.log.as_deref()? {
            AnchorFacts::Logged { time, .. } => Some(*time),
            AnchorFacts::Matched { .. } => None,
        }
    }

    /// Whether it records `ok: true`, and nothing against that: no failed check, verdict or
    /// evidence, and no contradiction.
    pub fn records_passing_work(&self) -> bool {
        self.ok
            && self.contradictions.is_empty()
            && self.failed_checks().is_empty()
            && self.bad_verdict().is_none()
            && self.failed_evidence().is_empty()
    }

    pub(crate) fn failed_checks(&self) -> Vec<&str> {
        self.checks.iter().filter(|check| !check.ok).map(|check| &*check.name).collect()
    }

    /// The verdict, if there is one and it is not a pass.
    pub(crate) fn bad_verdict(&self) -> Option<&str> {
        self.verdict.as_deref().filter(|verdict| !matches!(*verdict, "PASS" | "PASS_WITH_WARNINGS"))
    }

    pub(crate) fn failed_evidence(&self) -> Vec<&str> {
        self.evidence.iter().filter(|file| !file.passed()).map(|file| file.name.as_str()).collect()
    }
}

fn owned(text: &Text) -> Box<str> {
    text.as_str().map_or_else(|| text.to_string().into(), Box::from)
}
