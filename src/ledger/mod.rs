//! The reference issuer's ledger: an unsigned hash chain that lists the seals of work receipts.

pub mod line;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

use self::line::Line;
use crate::chain::{Cuts, Log, Pass, Worded};
use crate::digest::Digest;
use crate::examination::Examination;
use crate::file::parse_utf8;
use crate::json::{Field, Piece};
use crate::verdict::CheckId::{self, ChainEnd, ChainLink, ChainParse, LedgerReceipts};
use crate::verdict::wording::counted;
use crate::verdict::{Check, Code, Finding, Findings};

pub const MANDATORY: &[CheckId] = &[ChainParse];

/// What an intact ledger holds. Nothing signs it, so only [`Self::end_proven`] makes it evidence.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LedgerFacts {
    /// Its lines.
    pub count: u64,
    /// Its first lines, which have no `entryHash` and so are in no chain.
    pub unchained: u64,
    /// The lines that say `ok: false`.
    pub failed: u64,
    /// The last `entryHash`.
    #[serde(serialize_with = "prefixed")]
    pub head: Option<Digest>,
    /// Whether its chain ends at a hash that the user gave.
    pub end_proven: bool,
}

fn prefixed<S: serde::Serializer>(hash: &Option<Digest>, to: S) -> Result<S::Ok, S::Error> {
    hash.as_ref().map(Digest::prefixed).serialize(to)
}

/// What one pass over a ledger found, apart from how its links fit.
#[derive(Default)]
pub struct Read {
    facts: LedgerFacts,
    parse: Findings,
    link: Findings,
    /// Nothing if no work receipt was given.
    withheld: Option<Findings>,
    unhashed: BTreeSet<String>,
}

/// By the seal of each work receipt of the run: its `ok` and `headHash`, if it verified.
pub type Given<'a> = HashMap<Digest, Option<(bool, &'a str)>>;

/// Nothing is `given` if the run has no work receipt.
pub fn read(
    pieces: impl Iterator<Item = Result<Piece, Finding>>,
    given: Option<&Given>,
    cuts: &Cuts,
) -> (Log, Read) {
    let mut read = Read { withheld: given.map(|_| Findings::default()), ..Read::default() };
    let (mut pass, mut pieces) = (Pass::new(cuts), pieces.peekable());
    while let Some(piece) = pieces.next() {
        let piece = pass.check_limit().and(piece);
        let Ok(piece) = piece.map_err(|why| read.parse.push(why)) else { break };
        let Err(finding) = read.take(&piece, given, &mut pass) else { continue };
        let is_cut = pieces.peek().is_none() && !piece.bytes.trim_ascii_end().ends_with(b"}");
        let (findings, finding) = match finding.code {
            Code::NotJson | Code::NotText if is_cut => {
                (&mut read.parse, Finding::new(Code::TornTail, "the last line is cut short"))
            }
            Code::Edited | Code::Inserted => (&mut read.link, finding),
            _ => (&mut read.parse, finding),
        };
        if finding.code != Code::TornTail {
            pass.refuse(piece.at);
        }
        findings.push(finding.at(piece.at));
    }
    (pass.finish(), read)
}

impl Read {
    const MOST_UNHASHED_NAMES: usize = 100;

    fn take(
        &mut self,
        piece: &Piece,
        given: Option<&Given>,
        pass: &mut Pass,
    ) -> Result<(), Finding> {
        let json = parse_utf8(&piece.bytes)?;
        let Line { seal, ok, entry } = Line::read(&json, piece.at)?;
        match entry {
            Some(entry) => {
                self.facts.head = Some(entry.hash);
                self.link.extend(pass.push(Arc::new(entry)).err());
            }
            None if self.facts.head.is_none() => self.facts.unchained += 1,
            None => {
                let message = "inserted: a line without `entryHash`, after the chain has started";
                return Err(Finding::new(Code::Inserted, message));
            }
        }
        self.facts.count += 1;
        self.facts.failed += u64::from(!ok);
        let room = Self::MOST_UNHASHED_NAMES.saturating_sub(self.unhashed.len());
        self.unhashed.extend(line::unhashed_members(&json).into_iter().take(room));

        let said = |name| Field::root(&json).get(name).or_null().plain();
        if let Some((withheld, Some((is_ok, head)))) =
            self.withheld.as_mut().zip(given.and_then(|given| given.get(&seal)))
        {
            let [sealed, listed] = [(*is_ok, (*head).to_owned()), (ok, said("headHash"))]
                .map(|(ok, head)| format!("ok: {ok}, at {head}"));
            let message = "the line contradicts the receipt that it lists";
            let agrees = Finding::unless_equal(Code::ClaimMismatch, message, sealed, listed);
            let advice = "Rely on the receipt, and not on this ledger. Ask who rebuilt it.";
            withheld.extend(agrees.err().map(|finding| finding.at(piece.at).next(advice)));
        }
        if let Some(withheld) = &mut self.withheld
            && given.is_some_and(|given| !given.contains_key(&seal))
        {
            let (path, contract) = (said("receiptPath"), said("contractId"));
            let message = format_args!(
                "withheld: it lists {path} (contract {contract}, ok: {ok}), which was not given"
            );
            let finding = Finding::new(Code::ReceiptWithheld, message).at(piece.at);
            withheld.push(finding.values(seal.prefixed(), "no receipt with this seal"));
        }
        Ok(())
    }

    /// `faults` and `end_proven` are the chain engine's verdict on this ledger.
    pub fn conclude(self, faults: Vec<Worded>, end_proven: bool) -> Examination<LedgerFacts> {
        let Self { mut facts, parse, mut link, withheld, unhashed } = self;
        let mut end = Findings::default();
        let fails_anyway = parse.any_failure()
            || link.any_failure()
            || faults.iter().any(|one| !one.is_consequence && one.finding.code.is_failure());
        for Worded { finding, is_consequence } in faults {
            match finding.code {
                _ if is_consequence && fails_anyway => {}
                Code::HeadMismatch => end.push(finding),
                _ => link.push(finding),
            }
        }
        let sound = parse.is_empty() && link.is_empty();
        facts.end_proven = sound && end_proven;

        let mut exam = Examination::new();
        exam.checks = vec![
            Check::unless(ChainParse, parse, counted(facts.count, "well-formed line")),
            match (link.is_empty(), sound, facts.head) {
                (true, false, _) => Check::skip(ChainLink, "a line at fault has no links"),
                (true, _, None) => Check::skip(ChainLink, "no line has an `entryHash`"),
                _ => Check::unless(ChainLink, link, "each hashed line links to the one before"),
            },
            match facts.end_proven || !end.is_empty() {
                true => Check::unless(ChainEnd, end, "it ends at a line that --head names"),
                false => {
                    Check::skip(ChainEnd, "anyone can rebuild a ledger: only --head proves it")
                }
            },
            match withheld.filter(|withheld| sound || !withheld.is_empty()) {
                Some(all) => Check::unless(LedgerReceipts, all, "each receipt it lists was given"),
                None if sound => Check::skip(LedgerReceipts, "no work receipt was given with it"),
                None => Check::skip(LedgerReceipts, "a ledger at fault may list others"),
            },
        ];
        exam.not_covered = Vec::from_iter(unhashed);
        if facts.unchained > 0 {
            exam.not_covered.push(format!("the first {}", counted(facts.unchained, "line")));
        }
        exam.facts = sound.then_some(facts);
        exam
    }
}
