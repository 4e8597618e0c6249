//! `chain-parse` and `chain-signature`: one file's receipts in order. The sound ones go on to the
//! chain engine.

use std::collections::HashMap;

use super::call::{Call, VerifiedCall};
use super::dialect::{Dialect, Proof, Receipt};
use super::examiner::{Attempt, Examined, Examiner, Line};
use super::facts::{ChainFacts, Tally};
use super::faults::Faults;
use super::key_search::KeySearch;
use crate::chain::{self, Cuts, Link, Pass};
use crate::digest::Digest;
use crate::json::Position;
use crate::key::PublicKey;
use crate::verdict::wording::counted;
use crate::verdict::{Code, Finding};

/// What one file's own receipts show.
pub struct Read {
    pub(super) facts: Box<ChainFacts>,
    pub(super) not_covered: Vec<String>,
    pub(super) any_link: bool,
    /// Whether its receipts name their keys by `kid`.
    pub(super) names_keys: bool,
    pub(super) reused_id: Option<Position>,
    /// Nothing if there are none.
    pub(super) faults: Option<Box<Faults>>,
    /// The call of its only receipt, if that verified.
    pub only_call: Option<Box<Call>>,
}

impl Read {
    /// The file's entries, whether or not they verified.
    pub fn count(&self) -> u64 {
        self.facts.count
    }

    pub fn any_verified(&self) -> bool {
        !self.facts.signers.is_empty()
    }
}

/// Entries in a row with the same fault, which are one finding.
struct Streak {
    finding: Finding,
    length: u64,
    through: Position,
}

pub struct Reading<'a> {
    examiner: &'a Examiner<'a>,
    pass: Pass<'a>,
    key_search: KeySearch,
    tally: Tally,
    /// For each id that must be unique, the short hash of its receipt.
    ids: HashMap<u64, u64>,
    /// The first receipt that has the id of another.
    reused_id: Option<Position>,
    any_link: bool,
    only_call: Option<Box<Call>>,
    last_good_kid: Option<Option<String>>,
    /// The line before, if it stops short. That is `torn-tail` only if nothing follows.
    cut_short: Option<(Position, Finding)>,
    streak: Option<Streak>,
    faults: Option<Box<Faults>>,
}

impl<'a> Reading<'a> {
    pub fn new(examiner: &'a Examiner, cuts: &'a Cuts) -> Self {
        Self {
            examiner,
            pass: Pass::new(cuts),
            key_search: KeySearch::default(),
            tally: Tally::default(),
            ids: HashMap::new(),
            reused_id: None,
            any_link: false,
            only_call: None,
            last_good_kid: None,
            cut_short: None,
            streak: None,
            faults: None,
        }
    }

    pub fn check_limit(&self) -> Result<(), Finding> {
        self.pass.check_limit()
    }

    /// Gives the line's call, if it verified.
    pub fn push(&mut self, line: Line) -> Option<VerifiedCall> {
        if let Some((at, finding)) = self.cut_short.take() {
            self.push(Line::Unreadable(at, finding));
        }
        match line {
            Line::Receipt(at, examined) => return self.push_receipt(at, *examined),
            Line::CutShort(at @ Position::Line(_), finding) => self.cut_short = Some((at, finding)),
            Line::CutShort(at, finding) | Line::Unreadable(at, finding) => {
                self.tally.count(None);
                self.pass.refuse(at);
                self.report(finding, at);
            }
        }
        None
    }

    fn push_receipt(&mut self, at: Position, one: Examined) -> Option<VerifiedCall> {
        let signed = self.check_dialect(one.receipt.dialect).and_then(|()| self.check_signer(&one));
        let receipt = one.receipt;
        self.tally.count(Some(&receipt));
        self.any_link |= receipt.stated.link != Link::Start;
        // The links of a receipt whose signature cannot be judged are judged all the same.
        let step = match &signed {
            Err(finding) if finding.code.is_failure() => {
                self.pass.refuse(at);
                Ok(())
            }
            _ => self
                .pass
                .push(self.entry(at, &receipt, signed.as_ref().ok().map(|(_, by)| *by)).into()),
        };
        self.only_call = None;
        match (signed, step) {
            (Ok((attempt, _)), Ok(())) => return Some(self.accept(at, receipt, attempt)),
            (Ok(_), Err(finding)) | (Err(finding), Ok(())) => self.report(finding, at),
            (Err(unjudged), Err(broken_step)) => {
                self.report(unjudged, at);
                self.faults.get_or_insert_default().push(broken_step);
            }
        }
        None
    }

    fn accept(&mut self, at: Position, receipt: Receipt, attempt: Attempt) -> VerifiedCall {
        self.end_streak();
        self.note_id(at, &receipt);
        self.only_call = (self.tally.entries() == 1).then(|| receipt.stated.call.clone().into());
        let (hash, key) = (receipt.hash, attempt.key);
        VerifiedCall { at, hash, key, call: self.tally.add_verified(receipt, attempt) }
    }

    /// The same receipt twice is left to the chain engine.
    fn note_id(&mut self, at: Position, receipt: &Receipt) {
        let hash = receipt.hash.short();
        if receipt.stated.unique_id.is_some_and(|id| *self.ids.entry(id).or_insert(hash) != hash) {
            self.reused_id.get_or_insert(at);
        }
    }

    /// `key` is the one that vouches for the receipt.
    fn entry(&self, at: Position, receipt: &Receipt, key: Option<PublicKey>) -> chain::Entry {
        let keys = &self.examiner.trust.keys;
        chain::Entry {
            unpinned_key: key.filter(|_| keys.is_empty()),
            revoked_at: key.and_then(|key| keys.revoked_at(key)).map(Box::new),
            ..receipt.entry(at)
        }
    }

    fn check_dialect(&self, now: &Dialect) -> Result<(), Finding> {
        match self.tally.dialect().filter(|first| first.format != now.format) {
            None => Ok(()),
            Some(first) => {
                Err(Finding::new(Code::DialectChange, "the log changes to another dialect")
                    .values(first.name, now.name))
            }
        }
    }

    /// How the receipt is signed, and the key that vouches for it.
    fn check_signer(&mut self, one: &Examined) -> Result<(Attempt, PublicKey), Finding> {
        let stated = &one.receipt.stated;
        let Some(good) = self.key_search.signer(one, self.examiner) else {
            return Err(self.why_unverified(one));
        };
        if self.last_good_kid.as_ref().is_none_or(|kid| kid.as_deref() != one.kid()) {
            self.last_good_kid = Some(one.kid().map(str::to_owned));
        }
        let signer = self.examiner.admit(one, good.key).map_err(|finding| {
            let names_its_key = matches!(stated.proof, Proof::Named(..));
            if finding.code == Code::KeyWindow && names_its_key && stated.call.time.is_none() {
                let message =
                    "the key has a validity window, and the receipt's time cannot be read";
                return Finding::new(Code::Undecidable, message);
            }
            finding
        })?;
        match stated.departure {
            None => Ok((good, signer.by)),
            Some(how) => {
                let message =
                    format_args!("the signature holds, but the receipt does not conform: {how}");
                Err(Finding::new(Code::Nonconforming, message))
            }
        }
    }

    fn why_unverified(&mut self, one: &Examined) -> Finding {
        let stated = &one.receipt.stated;
        if let Some(finding) = &one.misspelling {
            return Finding::clone(finding);
        }
        let pinned = !self.examiner.trust.keys.is_empty();
        match &stated.proof {
            Proof::Unsupported(algorithm) => {
                let message = format_args!(
                    "the receipt names the algorithm {algorithm}, which is not checked"
                );
                Finding::new(Code::UnsupportedAlgorithm, message)
            }
            Proof::Named(kid, _) if pinned && one.guess.is_none() => {
                let kid = kid.as_deref().unwrap_or_default();
                let message = format_args!("other signer: no pinned key has the kid \"{kid}\"");
                Finding::new(Code::OtherSigner, message)
            }
            Proof::Named(kid, _) if pinned => self.edited_or_other_signer(kid, stated.link),
            // Its key may be one that a receipt which was not given handed the chain to.
            Proof::Unnamed(..) if one.guess.is_some() => {
                self.edited_or_other_signer(&None, stated.link)
            }
            _ if one.guess.is_none() => Finding::new(
                Code::KeyNeeded,
                "the receipt carries no key to trust, and no --key was given",
            ),
            _ => Finding::new(Code::Edited, "edited: the receipt does not match its signature"),
        }
    }

    /// A receipt that no pinned key verifies was edited, unless it names a new `kid`, or links to
    /// the receipt before and that one did not verify either. Then the key is another.
    fn edited_or_other_signer(&mut self, kid: &Option<String>, link: Link) -> Finding {
        let other_signer = Finding::new(
            Code::OtherSigner,
            "other signer: no pinned key was found to have signed this receipt",
        );
        let linked = self.tally.last_hashes().any(|hash: Digest| link == Link::To(hash));
        let unverified =
            |streak: &&mut Streak| matches!(streak.finding.code, Code::Edited | Code::OtherSigner);
        match self.streak.as_mut().filter(unverified) {
            Some(streak) if linked => {
                streak.finding = Finding { at: streak.finding.at, ..other_signer.clone() };
                other_signer
            }
            _ if self.last_good_kid.as_ref().is_some_and(|last| last != kid) => other_signer,
            _ => Finding::new(
                Code::Edited,
                "edited, or signed by another key: the signature verifies under no key that was given",
            ),
        }
    }

    fn report(&mut self, finding: Finding, at: Position) {
        use Code::*;
        let one_cause = !matches!(finding.code, Edited | NotJson | NotText | DuplicateKey);
        // After a rotation at fault, the new key verifies nothing.
        let follows = |streak: &Streak| {
            streak.finding.code == BadRotation && matches!(finding.code, Edited | OtherSigner)
        };
        match &mut self.streak {
            Some(streak) if one_cause && streak.finding.code == finding.code || follows(streak) => {
                (streak.length, streak.through) = (streak.length + 1, at);
            }
            _ => {
                self.end_streak();
                self.streak = Some(Streak { finding: finding.at(at), length: 1, through: at });
            }
        }
    }

    fn end_streak(&mut self) {
        let Some(Streak { mut finding, length, through }) = self.streak.take() else { return };
        if length > 1 {
            let length = counted(length, "receipt");
            finding.message =
                format!("{} ({length} in a row, through {through})", finding.message).into();
        }
        self.faults.get_or_insert_default().push(finding);
    }

    /// Closes the log. `interruption` is why it could not be read to its end.
    pub fn finish(mut self, interruption: Option<Finding>) -> (chain::Log, Read) {
        // An array that is cut inside an item is one fault.
        let cut_item =
            self.streak.as_ref().is_some_and(|streak| streak.finding.code == Code::NotJson);
        let interruption = interruption.filter(|why| !(cut_item && why.code == Code::NotJson));
        self.end_streak();
        let (facts, not_covered) = self.tally.finish();
        let torn = self.cut_short.map(|(at, _)| {
            let head = facts.head.map(|head| format!(", with the head {}", head.prefixed()));
            let whole = counted(facts.count, "whole line");
            let message =
                format!("the last line is cut short, after {whole}{}", head.unwrap_or_default());
            Finding::new(Code::TornTail, message).at(at)
        });
        for finding in interruption.into_iter().chain(torn) {
            let Faults { parse, end, .. } = &mut **self.faults.get_or_insert_default();
            // Behind so many faults of single lines, it would not be shown.
            let findings = if self.pass.check_limit().is_err() { end } else { parse };
            findings.push(finding);
        }
        let names_keys = self.last_good_kid.flatten().is_some();
        let Self { any_link, faults, only_call, reused_id, .. } = self;
        (
            self.pass.finish(),
            Read {
                facts: facts.into(),
                not_covered,
                any_link,
                names_keys,
                reused_id,
                faults,
                only_call,
            },
        )
    }
}
