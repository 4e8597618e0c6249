//! The stages of a proof bundle, in order. A loose work receipt is a bundle of one file.

use super::attestation::{self, Attestation, Signing, Subject};
use super::detached::{self, Detached};
use super::evidence::Evidence;
use super::facts::WorkFacts;
use super::pack::{self, Pack};
use super::predicate::{self, Covered, PREDICATE_TYPE};
use super::receipt::Receipt;
use super::review::Review;
use super::{anchor, seal};
use crate::digest::without_prefix;
use crate::examination::Examination;
use crate::file::File;
use crate::json::Json;
use crate::trust::Trust;
use crate::verdict::CheckId::{
    self, EvidenceReplay, GateReview, PackManifest, ReceiptHash, ReceiptParse,
};
use crate::verdict::wording::counted;
use crate::verdict::{Anchor, Check, Code, Finding, Findings};

pub const MANDATORY: &[CheckId] = &[ReceiptParse, ReceiptHash];

/// What lies beside a receipt.
#[derive(Default)]
pub struct Bundle {
    pub signing: Signing,
    pub sidecar: Option<File>,
    pub entry: Option<File>,
    /// Each is replayed as it is read, so that only one is in memory at a time.
    pub evidence: Vec<Result<Evidence, Finding>>,
    pub completion: Option<File>,
    pub approval: Option<File>,
    pub pack: Option<Pack>,
    /// Whether the facts keep every covered member, which only the JSON report shows.
    pub keep_members: bool,
}

/// Examines the receipt that was read from `file`, with the rest of its bundle.
pub fn examine(
    file: &File,
    json: Result<&Json, Finding>,
    bundle: Bundle,
    trust: &Trust,
) -> Examination<WorkFacts> {
    let mut exam = Examination::new();
    let read =
        json.and_then(Receipt::read).and_then(|receipt| Ok((receipt.stated_seal()?, receipt)));
    let read = exam.stage(ReceiptParse, read, |_| "a well-formed work receipt");
    let receipt = read.as_ref().map(|(_, receipt)| receipt);
    let sealed = match receipt {
        Some(receipt) => {
            exam.stage(ReceiptHash, seal::verify(receipt), |_| "the content matches its seal")
        }
        None => {
            exam.skip(&[ReceiptHash], "no receipt to hash");
            None
        }
    };

    let completion = (bundle.completion.as_ref().zip(read.as_ref()))
        .map(|(file, (seal, _))| Evidence::read_completion(file, seal));
    let evidence = replayed(bundle.evidence.into_iter().chain(completion));
    let subject = read.as_ref().map(|(seal, receipt)| Subject {
        predicate_type: PREDICATE_TYPE,
        seal: without_prefix(seal),
        commit: receipt.json.get("headHash"),
        sealed_time: None,
    });
    let mut attestation =
        attestation::examine(&mut exam, &bundle.signing, subject, trust, |predicate| {
            let compare =
                |receipt| predicate::compare(predicate, receipt, evidence.as_deref().ok());
            receipt.map(compare).unwrap_or_default()
        });
    let time = receipt.and_then(|receipt| receipt.root().get("timestamp").as_time());
    let detached = detached::examine(&mut exam, file, &bundle.signing, time, trust);
    let (sidecar, entry) = (bundle.sidecar.as_ref(), bundle.entry.as_ref());
    let signed_time = time.filter(|_| attestation.covered().is_some_and(|c| c.holds("timestamp")));
    let log = anchor::examine(&mut exam, sidecar, entry, &mut attestation, signed_time, trust);
    if sidecar.or(entry).is_some() {
        exam.anchor = Anchor::Unmatched;
    }
    let evidence = match evidence {
        Ok(none) if none.is_empty() => {
            exam.skip(&[EvidenceReplay], "no evidence receipts");
            Some(none)
        }
        evidence => exam.stage(EvidenceReplay, evidence, |all| {
            format!("{} intact", counted(all.len(), "evidence receipt"))
        }),
    };

    if bundle.pack.is_some() {
        let findings = exam.checks.iter_mut().flat_map(|check| &mut check.findings);
        findings.filter(|one| one.code == Code::SignatureMissing).for_each(|one| {
            one.next = "No audit pack is signed. Verify it without --key, and leave it out here with `verify --exclude audit-packs`.";
        });
    }
    if let Some((pack, receipt)) = bundle.pack.as_ref().zip(receipt) {
        exam.stage(PackManifest, pack::check(pack, receipt), |passed| *passed);
    }

    let refused = attestation.is_refused() || matches!(detached, Detached::Refused);
    if let Some(sealed) = sealed.filter(|_| !refused) {
        let whole_file_key = if let Detached::SignedBy(key) = detached { Some(key) } else { None };
        attestation.credit(&mut exam, whole_file_key, trust);
        exam.anchor = log.as_ref().map_or(exam.anchor, anchor::AnchorFacts::level);
        let mut evidence = evidence.unwrap_or_default();
        let mut covered = attestation.covered().cloned().unwrap_or_default();
        if whole_file_key.is_some() && !covered.whole_receipt && exam.anchor == Anchor::Logged {
            let note = "The log holds the envelope, and dates nothing that only the detached signature covers.";
            exam.notes.push(note.into());
        }
        covered.whole_receipt |= whole_file_key.is_some();
        if !covered.evidence && !evidence.is_empty() {
            exam.notes.push(
                "Nothing ties evidence to this receipt: evidence files \
                can be added or removed unseen."
                    .into(),
            );
        }
        let in_evidence = unsealed_in_evidence(&covered, &evidence);
        exam.not_covered = covered.members_left_out(sealed.receipt().json);
        covered.restore_names(&mut evidence);
        let mut facts = WorkFacts::new(&sealed, &covered, evidence, log);
        if bundle.keep_members {
            facts.covered = covered.members_of(sealed.receipt().json);
        }
        match bundle.approval.as_ref().map(|file| Review::read(file, facts.seal)).transpose() {
            Ok(review) => facts.unsigned_review = review.flatten().map(Box::new),
            Err(why) => exam.checks.push(Check::from_findings(GateReview, why.into())),
        }
        exam.facts = Some(facts);
        exam.not_covered.extend(in_evidence);
        let unchecked = [
            bundle
                .signing
                .envelope
                .as_ref()
                .filter(|_| matches!(attestation, Attestation::Unchecked(_))),
            bundle.signing.detached.as_ref().filter(|_| matches!(detached, Detached::Unchecked)),
            bundle.approval.as_ref(),
        ];
        let last_name = |file: &File| file.name().rsplit('/').take(1).collect::<String>();
        exam.not_covered.extend(unchecked.into_iter().flatten().map(last_name));
    }
    exam.in_file(file.name())
}

fn replayed(
    all: impl Iterator<Item = Result<Evidence, Finding>>,
) -> Result<Vec<Evidence>, Findings> {
    let mut findings = Findings::default();
    let intact = all.filter_map(|one| one.map_err(|finding| findings.push(finding)).ok());
    let intact = intact.collect();
    findings.or(intact)
}

fn unsealed_in_evidence(covered: &Covered, evidence: &[Evidence]) -> Vec<String> {
    let mut members = Vec::new();
    for file in evidence {
        let unsealed = file.unsealed.iter().filter(|_| !covered.evidence);
        let respelled = covered.signed_names.contains_key(&file.name).then_some("the file name");
        let all = unsealed.copied().chain(file.rounded.iter().map(String::as_str)).chain(respelled);
        members.extend(all.map(|member| format!("{member} in {}", file.way())));
    }
    if !covered.evidence {
        // The folder as a whole, or a completion receipt's name.
        let top = |file: &Evidence| file.way().split_inclusive('/').take(1).collect();
        members.extend(evidence.iter().map(top));
    }
    members
}
