//! `dsse-signature` and `dsse-subject`: a signed in-toto Statement about one receipt.

use jiff::Timestamp;

use crate::dsse::{Envelope, GoodSignature};
use crate::examination::Examination;
use crate::file::{File, parse_utf8};
use crate::json::{Field, Json};
use crate::key::{PublicKey, Role};
use crate::trust::{Trust, WINDOW_CAVEAT};
use crate::verdict::CheckId::{DssePredicate, DsseSignature, DsseSubject};
use crate::verdict::wording::listed;
use crate::verdict::{Check, Code, Finding, Findings, Signer};

pub const NO_KEY: &str = "an envelope, but no key: give the issuer's with --key";

pub const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
pub const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const OLDER_STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v0.1";

/// The files that may sign a receipt.
#[derive(Default)]
pub struct Signing {
    pub envelope: Option<File>,
    pub public_key: Option<File>,
    /// Only a work receipt has one.
    pub detached: Option<File>,
}

/// The receipt that the Statement must be about.
pub struct Subject<'a> {
    pub predicate_type: &'static str,
    /// The seal that the receipt states, without a prefix.
    pub seal: &'a str,
    pub commit: Option<&'a Json<'a>>,
    /// A time under the seal. Otherwise the signed time is the predicate's `generatedAt`.
    pub sealed_time: Option<Timestamp>,
}

/// How far the envelope got.
pub enum Attestation<'a, Covered> {
    /// There is no envelope, and none is demanded.
    Absent,
    /// There is no key to check the envelope with.
    Unchecked(Envelope<'a>),
    /// A check failed or could not be judged.
    Refused(Option<Envelope<'a>>, Vec<GoodSignature>),
    /// The signatures are good, and the Statement agrees with the receipt.
    Agrees(Envelope<'a>, Vec<GoodSignature>, Covered),
}

impl<'a, Covered> Attestation<'a, Covered> {
    pub fn envelope(&self) -> Option<&Envelope<'a>> {
        match self {
            Self::Absent | Self::Refused(None, _) => None,
            Self::Unchecked(e) | Self::Refused(Some(e), _) | Self::Agrees(e, ..) => Some(e),
        }
    }

    /// The signatures that verified, if any did.
    pub fn signatures(&self) -> Option<&[GoodSignature]> {
        match self {
            Self::Refused(_, good) | Self::Agrees(_, good, _) if !good.is_empty() => Some(good),
            _ => None,
        }
    }

    pub fn covered(&self) -> Option<&Covered> {
        if let Self::Agrees(.., covered) = self { Some(covered) } else { None }
    }

    pub fn is_refused(&self) -> bool {
        matches!(self, Self::Refused(..))
    }

    /// Drops the signatures that `judge` refuses. With none left, the envelope counts for nothing.
    pub fn keep_signatures(
        &mut self,
        judge: impl Fn(PublicKey) -> Result<(), Finding>,
    ) -> Result<(), Finding> {
        let Self::Agrees(_, signatures, _) = self else { return Ok(()) };
        let kept = keep(signatures, judge);
        if kept.is_err() {
            *self = Self::Refused(None, Vec::new());
        }
        kept
    }

    /// Gives the item its signer. Call it only once the receipt's own seal has matched.
    /// `detached` is the key of a detached signature that held.
    pub fn credit<F>(&self, exam: &mut Examination<F>, detached: Option<PublicKey>, trust: &Trust) {
        let signatures = if let Self::Agrees(_, good, _) = self { &good[..] } else { &[] };
        exam.keys = signatures.iter().map(|signature| signature.key).chain(detached).collect();
        if !exam.keys.is_empty() {
            exam.signer = if trust.keys.is_empty() { Signer::SelfAttested } else { Signer::Pinned };
            exam.keys.sort_unstable();
            exam.keys.dedup();
            exam.revoked_at = trust.keys.all_revoked_at(&exam.keys);
            exam.notes.extend(trust.keys.has_windows().then(|| WINDOW_CAVEAT.to_owned()));
        }
    }
}

/// Runs the three envelope checks. `compare` is `dsse-predicate`, which differs by kind of receipt.
pub fn examine<'a, F, Covered: std::fmt::Display>(
    exam: &mut Examination<F>,
    signing: &'a Signing,
    subject: Option<Subject>,
    trust: &Trust,
    compare: impl FnOnce(Field) -> (Covered, Findings),
) -> Attestation<'a, Covered> {
    let refuse = |exam: &mut Examination<F>, finding: Finding, envelope| {
        exam.checks.push(Check::from_findings(DsseSignature, finding.into()));
        exam.skip(&[DsseSubject, DssePredicate], "no good signature");
        Attestation::Refused(envelope, Vec::new())
    };
    let envelope = match signing.envelope.as_ref().map(Envelope::read).transpose() {
        Ok(envelope) => envelope,
        Err(finding) => return refuse(exam, finding, None),
    };
    let carried = carried_key(signing, trust);
    let (envelope, carried) = match (envelope, carried) {
        (envelope, Err(finding)) => return refuse(exam, finding, envelope),
        (None, _) if !trust.keys.is_empty() && signing.detached.is_none() => {
            let message = "a key is pinned, but the receipt has no signature envelope";
            return refuse(exam, Finding::new(Code::SignatureMissing, message), None);
        }
        (None, _) => {
            exam.skip(&[DsseSignature, DsseSubject, DssePredicate], "no signature envelope");
            return Attestation::Absent;
        }
        (Some(envelope), Ok(None)) if trust.keys.is_empty() => {
            exam.skip(&[DsseSignature], NO_KEY);
            exam.skip(&[DsseSubject, DssePredicate], "the signature was not checked");
            return Attestation::Unchecked(envelope);
        }
        (Some(envelope), Ok(carried)) => (envelope, carried),
    };

    let (mut signatures, unpinned): (Vec<_>, Vec<_>) =
        (envelope.good_signatures(carried, &trust.keys, &trust.verifier))
            .into_iter()
            .partition(|good| trust.keys.is_empty() || trust.keys.contains(good.key));
    if signatures.is_empty() {
        let finding = envelope.file.blame(no_good_signature(carried, unpinned.first(), trust));
        return refuse(exam, finding, Some(envelope));
    }
    let statement = parse_utf8(&envelope.payload);
    let predicate = Field::root(statement.as_ref().unwrap_or(&Json::Null)).get("predicate");
    let sealed_time = subject.as_ref().and_then(|subject| subject.sealed_time);
    let signed_time = sealed_time.or_else(|| predicate.get("generatedAt").as_time());
    if trust.keys.is_empty() {
        exam.checks
            .push(Check::pass(DsseSignature, "the envelope is signed by the key in public.pem"));
    } else if let Err(finding) =
        keep(&mut signatures, |key| trust.keys.admit(key, Role::Work, signed_time))
    {
        return refuse(exam, envelope.file.blame(finding), Some(envelope));
    } else {
        exam.checks.push(Check::pass(DsseSignature, "the envelope is signed by a pinned key"));
    }

    let Some(subject) = subject else {
        exam.skip(&[DsseSubject, DssePredicate], "no receipt to compare with");
        return Attestation::Refused(Some(envelope), signatures);
    };
    let about = statement.as_ref().map_err(Finding::clone);
    let about = about.and_then(|json| check_subject(&envelope, Field::root(json), &subject));
    let about = about.map_err(|finding| envelope.file.blame(finding));
    let covered =
        match exam.stage(DsseSubject, about, |()| "the signature is for this receipt's seal") {
            Some(()) => {
                let (covered, findings) = compare(predicate);
                exam.stage(DssePredicate, findings.or(covered), Covered::to_string)
            }
            None => {
                exam.skip(&[DssePredicate], "the signed statement is not about this receipt");
                None
            }
        };
    match covered {
        Some(covered) => Attestation::Agrees(envelope, signatures, covered),
        None => Attestation::Refused(Some(envelope), signatures),
    }
}

/// Pinned keys alone decide, so with them the carried key is a hint that may be damaged.
pub(super) fn carried_key(signing: &Signing, trust: &Trust) -> Result<Option<PublicKey>, Finding> {
    let read = |file: &File| match PublicKey::all_in_pem(file.text()?).map_err(|f| file.blame(f))?[..]
    {
        [key] => Ok(key),
        _ => Err(file.blame(Finding::new(Code::BadKey, "holds more than one key"))),
    };
    let carried = signing.public_key.as_ref().map(read).transpose();
    carried.or_else(|finding| if trust.keys.is_empty() { Err(finding) } else { Ok(None) })
}

fn no_good_signature(
    carried: Option<PublicKey>,
    unpinned: Option<&GoodSignature>,
    trust: &Trust,
) -> Finding {
    if trust.keys.is_empty() || carried.is_some_and(|key| trust.keys.contains(key)) {
        let message = "the envelope was changed, or the key in public.pem did not sign it";
        return Finding::new(Code::BadSignature, message);
    }
    let (message, found) = match unpinned {
        Some(good) => (
            "other signer: the key in public.pem signed this, and no pinned key did",
            good.key.fingerprint(),
        ),
        None => (
            "no pinned key signed this envelope, or it was changed afterwards",
            "no signature that verifies".to_owned(),
        ),
    };
    Finding::new(Code::OtherSigner, message).values(trust.keys.description(), found)
}

/// Keeps the signatures whose keys `judge` accepts. An error if that leaves none.
fn keep(
    signatures: &mut Vec<GoodSignature>,
    judge: impl Fn(PublicKey) -> Result<(), Finding>,
) -> Result<(), Finding> {
    let mut refusal = None;
    signatures.retain(|good| judge(good.key).map_err(|finding| refusal = Some(finding)).is_ok());
    refusal.filter(|_| signatures.is_empty()).map_or(Ok(()), Err)
}

fn check_subject(envelope: &Envelope, statement: Field, subject: &Subject) -> Result<(), Finding> {
    let typed = |name, expected, found| {
        let message = format_args!("the signed {name} is not the one for this kind of receipt");
        Finding::unless_equal(Code::StatementType, message, expected, found)
    };
    typed("payloadType", PAYLOAD_TYPE, envelope.payload_type.as_str())?;
    let statement_type = statement.get("_type").as_str().unwrap_or("nothing");
    if statement_type != OLDER_STATEMENT_TYPE {
        typed("_type", STATEMENT_TYPE, statement_type)?;
    }
    let predicate_type = statement.get("predicateType").as_str().unwrap_or("nothing");
    typed("predicateType", subject.predicate_type, predicate_type)?;

    let digests = statement.get("subject").each(|subject| Ok(subject.get("digest")))?;
    let signed_seal = digests.first().and_then(|digest| digest.get("sha256").as_str());
    if signed_seal != Some(subject.seal) {
        let message = "the signature is for another seal than this receipt's";
        let signed = listed(signed_seal, 1);
        return Err(Finding::new(Code::SubjectMismatch, message).values(signed, subject.seal));
    }
    let mut commits = digests.iter().filter_map(|digest| digest.get("gitCommit").value());
    match subject.commit.and_then(|ours| Some((commits.find(|signed| *signed != ours)?, ours))) {
        None => Ok(()),
        Some((signed, ours)) => {
            let message = "the signature names another commit than the receipt's headHash";
            Err(Finding::new(Code::CommitMismatch, message).values(signed.plain(), ours.plain()))
        }
    }
}
