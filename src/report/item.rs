//! One verified thing: a bundle, a loose receipt, a chain file or a trade.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::Facts;
use super::shared::{Recent, Shared};
use crate::digest::Digest;
use crate::examination::Examination;
use crate::key::PublicKey;
use crate::ledger::LedgerFacts;
use crate::tool_call::ChainFacts;
use crate::trade::TradeFacts;
use crate::verdict::wording::listed;
use crate::verdict::{Anchor, Check, CheckId, Family, Finding, Outcome, Signer, Status};
use crate::work::evidence::Evidence;
use crate::work::{Claimed, WorkFacts};
use crate::{ledger, tool_call, trade, work};

/// One bundle, loose receipt, chain file or trade, and the verdict on it.
#[derive(Clone, Debug, Serialize)]
pub struct Item {
    #[serde(serialize_with = "as_text")]
    path: Arc<str>,
    family: Option<Family>,
    outcome: Outcome,
    signer: Signer,
    anchor: Anchor,
    checks: Shared<Check>,
    /// Why it could not be examined at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<Box<Finding>>,
    keys: Shared<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    key_names: Shared<Option<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    critical_paths: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    revoked_at: Option<Timestamp>,
    /// Whether another item stands for the same job, so that totals count it once.
    #[serde(skip)]
    pub(crate) is_copy: bool,
    /// Only where there are no facts.
    #[serde(
        rename = "claimed_commit",
        skip_serializing_if = "Option::is_none",
        serialize_with = "commit_of"
    )]
    claimed: Option<Box<Claimed>>,
    #[serde(skip)]
    claimed_seal: Option<Box<Digest>>,
    #[serde(flatten)]
    pub(crate) facts: Option<Facts>,
    pub(crate) not_covered: Shared<String>,
    pub(crate) notes: Shared<String>,
}

fn as_text<S: Serializer>(text: &Arc<str>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(text)
}

fn commit_of<S: Serializer>(
    claimed: &Option<Box<Claimed>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    claimed.as_ref().map(|claimed| claimed.commit).serialize(serializer)
}

static CHECKS: Recent<Check> = Recent::new();
static KEYS: Recent<String> = Recent::new();
static KEY_NAMES: Recent<Option<String>> = Recent::new();
static REMARKS: Recent<String> = Recent::new();

impl Item {
    pub(crate) fn work(path: String, exam: Examination<WorkFacts>) -> Self {
        Self::new(path.into(), Family::Work, exam, |facts| Facts::Work(facts.into()))
    }

    pub(crate) fn evidence(path: String, exam: Examination<Evidence>) -> Self {
        Self::new(path.into(), Family::Evidence, exam, |facts| Facts::Evidence(facts.into()))
    }

    pub(crate) fn tool_call(path: Arc<str>, exam: Examination<Box<ChainFacts>>) -> Self {
        Self::new(path, Family::ToolCall, exam, Facts::ToolCall)
    }

    pub(crate) fn trade(path: String, exam: Examination<TradeFacts>) -> Self {
        Self::new(path.into(), Family::Trade, exam, |facts| Facts::Trade(facts.into()))
    }

    pub(crate) fn ledger(path: Arc<str>, exam: Examination<LedgerFacts>) -> Self {
        Self::new(path, Family::Ledger, exam, |facts| Facts::Ledger(facts.into()))
    }

    /// Something that should be a receipt, but could not be examined.
    pub(crate) fn unjudged(path: String, error: Finding) -> Self {
        let error = error.or_in_file(&path);
        Self {
            path: path.into(),
            family: None,
            outcome: Outcome::Error,
            signer: Signer::Unsigned,
            anchor: Anchor::None,
            checks: Vec::new().into(),
            error: Some(Box::new(error)),
            revoked_at: None,
            is_copy: false,
            keys: Vec::new().into(),
            key_names: KEY_NAMES.share(Vec::new()),
            critical_paths: Vec::new(),
            claimed: None,
            claimed_seal: None,
            facts: None,
            not_covered: Vec::new().into(),
            notes: Vec::new().into(),
        }
    }

    fn new<F>(
        path: Arc<str>,
        family: Family,
        mut exam: Examination<F>,
        wrap: impl FnOnce(F) -> Facts,
    ) -> Self {
        exam.notes.extend(exam.revoked_at.map(|at| {
            format!("The key was revoked at {at}. This passes only as signed before that, and opens no gate.")
        }));
        // Findings make a list of checks large, and its own.
        let plain = exam.checks.iter().all(|check| check.findings.is_empty());
        let mut item = Self {
            path,
            family: Some(family),
            outcome: exam.checks.iter().map(Check::outcome).fold(Outcome::Pass, Outcome::max),
            signer: exam.signer,
            anchor: exam.anchor,
            checks: if plain { CHECKS.share(exam.checks) } else { exam.checks.into() },
            revoked_at: exam.revoked_at,
            is_copy: false,
            error: None,
            keys: KEYS.share(exam.keys.into_iter().map(PublicKey::fingerprint).collect()),
            key_names: KEY_NAMES.share(Vec::new()),
            critical_paths: Vec::new(),
            claimed: None,
            claimed_seal: None,
            facts: exam.facts.map(wrap),
            not_covered: Vec::new().into(),
            notes: REMARKS.share(exam.notes),
        };
        exam.not_covered.sort_unstable();
        exam.not_covered.dedup();
        item.add_not_covered(exam.not_covered);
        item.require(match family {
            Family::Work => work::MANDATORY,
            Family::Evidence => work::evidence::MANDATORY,
            Family::ToolCall => tool_call::MANDATORY,
            Family::Ledger => ledger::MANDATORY,
            Family::Trade => trade::MANDATORY,
        });
        item
    }

    /// A pass needs these checks to have passed, not merely an absence of failures.
    pub(crate) fn require(&mut self, mandatory: &[CheckId]) {
        let passed =
            |id: &CheckId| self.check(*id).is_some_and(|check| check.status == Status::Pass);
        if !mandatory.iter().all(passed) {
            self.outcome = self.outcome.max(Outcome::Error);
        }
    }

    /// Adds a check, in the place of one with the same id that found nothing wrong.
    pub(crate) fn add_check(&mut self, check: Check) {
        self.outcome = self.outcome.max(check.outcome());
        match self.checks.iter_mut().find(|made| made.id == check.id && made.findings.is_empty()) {
            Some(made) => *made = check,
            None => self.checks.push(check),
        }
    }

    pub(crate) fn add_not_covered(&mut self, names: impl IntoIterator<Item = String>) {
        REMARKS.extend(&mut self.not_covered, names);
    }

    pub(crate) fn add_note(&mut self, note: String) {
        REMARKS.extend(&mut self.notes, [note]);
    }

    /// Fails the item because its signature turns out not to count, and drops what rested on that.
    pub(crate) fn discredit(&mut self, check: Check) {
        self.add_check(check);
        (self.signer, self.keys, self.revoked_at) = (Signer::Unsigned, Vec::new().into(), None);
        self.anchor = self.anchor.min(Anchor::Unmatched);
        self.claimed = self.claimed().map(Box::new);
        match &mut self.facts {
            Some(Facts::ToolCall(log)) => log.forget_verified(),
            facts => *facts = None,
        }
    }

    /// What it says, if the stages that cover that passed. A later check may still have failed,
    /// so look at [`Self::outcome`] and [`Self::signer`] before relying on it.
    pub fn facts(&self) -> Option<&Facts> {
        self.facts.as_ref()
    }

    /// The members and files that no seal or signature covers.
    pub fn not_covered(&self) -> &[String] {
        &self.not_covered
    }

    /// When its key was revoked, if its signature counts as made before that.
    pub fn revoked_at(&self) -> Option<Timestamp> {
        self.revoked_at
    }

    /// Where it was found: the path given, and the way from there with `/` between the names.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Nothing if it could not be read or recognised.
    pub fn family(&self) -> Option<Family> {
        self.family
    }

    /// The verdict on this item.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Whose verified signature covers it.
    pub fn signer(&self) -> Signer {
        self.signer
    }

    /// What a transparency log is known to hold of it.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The fingerprints of the keys that signed it.
    pub fn keys(&self) -> &[String] {
        &self.keys
    }

    /// The policy's name for each of [`Self::keys`]. Empty if it names none of them.
    pub fn key_names(&self) -> &[Option<String>] {
        &self.key_names
    }

    pub(crate) fn name_keys(&mut self, names: Vec<Option<String>>) {
        if names.iter().any(Option::is_some) {
            self.key_names = KEY_NAMES.share(names);
        }
    }

    /// The paths of a work receipt that the policy calls critical.
    pub fn critical_paths(&self) -> &[String] {
        &self.critical_paths
    }

    pub(crate) fn mark_critical(&mut self, paths: Vec<String>) {
        if !paths.is_empty() {
            self.add_note(format!("Critical, by the policy: {}.", listed(&paths, 10)));
        }
        self.critical_paths = paths;
    }

    /// Its checks, in the order in which they were made.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    /// The check with this id, if the item has one.
    pub fn check(&self, id: CheckId) -> Option<&Check> {
        self.checks.iter().find(|check| check.id == id)
    }

    /// Everything that is wrong with it, or kept it from being judged.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.error
            .as_deref()
            .into_iter()
            .chain(self.checks.iter().flat_map(|check| &check.findings))
    }

    pub(crate) fn set_claimed(&mut self, claimed: Option<Claimed>, seal: Option<Digest>) {
        self.claimed_seal = seal.filter(|_| self.facts.is_none()).map(Box::new);
        self.claimed = claimed.filter(|_| self.facts.is_none()).map(Box::new);
    }

    /// What a work receipt says of its commit, even if it did not verify.
    pub(crate) fn claimed(&self) -> Option<Claimed> {
        let by_facts = self
            .work_facts()
            .and_then(|facts| Some(Claimed { commit: facts.commit()?, measured: facts.measured }));
        by_facts.or(self.claimed.as_deref().copied())
    }

    /// The seal that a work receipt states, even if it did not verify.
    pub(crate) fn stated_seal(&self) -> Option<Digest> {
        self.work_facts().map(|facts| facts.seal).or(self.claimed_seal.as_deref().copied())
    }
}
