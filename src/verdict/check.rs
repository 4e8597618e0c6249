//! The result of one stage.

use std::borrow::Cow;

use serde::Serialize;

use super::{Finding, Findings, Outcome, named_enum};

named_enum! {
    /// The stable id of a check. `SPEC.md` defines each one.
    #[non_exhaustive]
    pub enum CheckId {
        ReceiptParse = "receipt-parse",
        ReceiptHash = "receipt-hash",
        DsseSignature = "dsse-signature",
        DsseSubject = "dsse-subject",
        DssePredicate = "dsse-predicate",
        RekorSidecar = "rekor-sidecar",
        RekorEntry = "rekor-entry",
        EvidenceReplay = "evidence-replay",
        DetachedSignature = "detached-signature",
        PackManifest = "pack-manifest",
        LedgerReceipts = "ledger-receipts",
        GitMatch = "git-match",
        GateBundle = "gate-bundle",
        GateSigner = "gate-signer",
        GateCommit = "gate-commit",
        GateChange = "gate-change",
        GateMeasured = "gate-measured",
        GateResult = "gate-result",
        GateChecks = "gate-checks",
        GateVerdict = "gate-verdict",
        GateEvidence = "gate-evidence",
        GateLogged = "gate-logged",
        GateReview = "gate-review",
        ChainParse = "chain-parse",
        ChainSignature = "chain-signature",
        ChainLink = "chain-link",
        ChainEnd = "chain-end",
        CallArgs = "call-args",
        CallResult = "call-result",
        CallApproval = "call-approval",
 CallValues = "call-values",
        TradeParse = "trade-parse",
        TradeHash = "trade-hash",
        TradeSignature = "trade-signature",
        TradeService = "trade-service",
        TradeBinding = "trade-binding",
        TradeParties = "trade-parties",
        TradeSettlement = "trade-settlement",
        TradeClaims = "trade-claims",
        TradeBatch = "trade-batch",
        TradeChain = "trade-chain",
        KeyRole = "key-role",
        PolicyChecks = "policy-checks",
        PolicyPaths = "policy-paths",
        PolicyContent = "policy-content",
 PolicyTools = "policy-tools",
        CommitCoverage = "commit-coverage",
    }
}

impl CheckId {
    /// What the check is about, for a reader who does not know the formats.
    pub(crate) fn topic(self) -> &'static str {
        use CheckId::*;
        match self {
            ReceiptParse | ChainParse | TradeParse => "Malformed receipt",
            ReceiptHash | TradeHash | CallArgs | CallResult => "Changed content",
            DsseSignature | ChainSignature | TradeSignature | KeyRole | DetachedSignature => {
                "Signature"
            }
            DsseSubject | DssePredicate => "Not as signed",
            RekorSidecar | RekorEntry => "Transparency log",
            EvidenceReplay => "Evidence",
            GateBundle | GateSigner | GateCommit | GateResult | GateChecks | GateVerdict
            | GateEvidence | GateLogged | GateChange | GateMeasured | GateReview => "Merge gate",
            GitMatch => "Contradicted by git",
            PolicyChecks | PolicyPaths | PolicyContent | PolicyTools => "Policy",
            ChainLink | ChainEnd => "Broken chain",
            TradeService | TradeBinding | TradeParties => "Signed steps of a trade",
            TradeSettlement | TradeClaims => "The server's account of a trade",
            TradeBatch | TradeChain => "Record of a trade",
            CommitCoverage | LedgerReceipts => "Completeness",
            PackManifest => "Audit pack",
            CallApproval => "Approval",
            CallValues => "Stored values",
        }
    }
}

named_enum! {
    /// How a check ended.
    pub enum Status {
        /// It was made, and holds.
        Pass = "pass",
        /// It was made, and does not hold.
        Fail = "fail",
        /// It was not made. With findings, it was needed but could not be judged.
        Skip = "skip",
    }
}

/// One check of one item.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Check {
    /// Which check this is.
    pub id: CheckId,
    /// How it ended.
    pub status: Status,
    /// One line for people. Its wording may change between releases.
    pub message: Cow<'static, str>,
    /// What is wrong, in file order. A very long list is cut; see `finding_count`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// How many findings there were in all.
    #[serde(skip_serializing_if = "is_zero")]
    pub finding_count: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Check {
    pub(crate) fn pass(id: CheckId, message: impl Into<Cow<'static, str>>) -> Self {
        let message = message.into();
        Self { id, status: Status::Pass, message, findings: Vec::new(), finding_count: 0 }
    }

    pub(crate) fn skip(id: CheckId, message: impl Into<Cow<'static, str>>) -> Self {
        Self { status: Status::Skip, ..Self::pass(id, message) }
    }

    pub(crate) fn from_findings(id: CheckId, findings: Findings) -> Self {
        let status = if findings.any_failure() { Status::Fail } else { Status::Skip };
        let finding_count = findings.count();
        let findings = findings.into_sorted();
        let message = findings.first().map(|first| first.message.to_string()).unwrap_or_default();
        Self { id, status, message: message.into(), findings, finding_count }
    }

    /// A pass if there are no findings.
    pub(crate) fn unless(
        id: CheckId,
        findings: Findings,
        passed: impl Into<Cow<'static, str>>,
    ) -> Self {
        if findings.is_empty() { Self::pass(id, passed) } else { Self::from_findings(id, findings) }
    }

    /// As [`Self::unless`], with a message that stands whatever is found.
    pub(crate) fn summed_up(id: CheckId, findings: Findings, message: String) -> Self {
        Self { message: message.into(), ..Self::unless(id, findings, "") }
    }

    pub(crate) fn name_file(&mut self, file: &str) {
        for finding in &mut self.findings {
            finding.file.get_or_insert_with(|| file.into());
        }
    }

    /// Names `file` in every finding that names none yet.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        self.name_file(file);
        self
    }

    /// What this check does to the outcome. A plain skip does nothing.
    pub(crate) fn outcome(&self) -> Outcome {
        match self.status {
            Status::Fail => Outcome::Fail,
            Status::Skip if !self.findings.is_empty() => Outcome::Error,
            Status::Pass | Status::Skip => Outcome::Pass,
        }
    }
}
