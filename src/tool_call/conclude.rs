//! Turns a log's own faults and the chain engine's into its four checks.

use std::collections::HashSet;

use super::facts::{ChainFacts, ChainTotals};
use super::faults::Faults;
use super::reading::Read;
use crate::chain::{Beginning, Chain, Diagnosis, Expected, Joined, Log, Verdict, Worded};
use crate::examination::Examination;
use crate::trust::{Trust, WINDOW_CAVEAT};
use crate::verdict::CheckId::{ChainEnd, ChainLink, ChainParse, ChainSignature};
use crate::verdict::wording::counted;
use crate::verdict::{Check, Code, Finding, Signer};

/// What all logs of a run share.
pub struct Run<'a> {
    pub verdict: &'a Verdict,
    pub diagnosis: Diagnosis<'a>,
    pub expected: &'a Expected,
    pub trust: &'a Trust,
}

impl Run<'_> {
    /// `all_proven` is whether every log's own `chain-end` passed.
    pub fn totals(&self, all_proven: bool) -> ChainTotals {
        let joined = &self.verdict.joined;
        let heads = joined.chains.iter().map(|chain| joined.pieces[chain.end].piece.last.hash);
        let (receipts, chains) = (joined.receipts(), chain_count(&joined.chains, &joined.logs));
        ChainTotals {
            receipts,
            chains,
            heads: heads.collect(),
            end_proven: all_proven,
            approvals: Vec::new(),
            calls_without_value: None,
            activity: Default::default(),
        }
    }
}

pub fn conclude(log: usize, read: Read, run: &Run) -> Examination<Box<ChainFacts>> {
    let (joined, name) = (&run.verdict.joined, run.diagnosis.name(log));
    let Read { mut facts, not_covered, any_link, names_keys, reused_id, faults, .. } = read;
    let mut faults = faults.map(|faults| *faults).unwrap_or_default();
    let links_hold = joined.logs[log].refused == 0
        && joined.pieces_of(log).all(|(_, placed)| placed.fault.is_none());
    add_chain_faults(&mut faults, run.diagnosis.of(log));
    if let Some(at) = reused_id.filter(|_| !faults.any_failure()) {
        let message = "repeated: an earlier receipt of the file has the same `receipt_id`";
        faults.push(Finding::new(Code::Repeated, message).at(at));
    }
    let Faults { parse, signature, link, end } = faults;

    let chains: HashSet<usize> = joined.pieces_of(log).map(|(_, placed)| placed.chain).collect();
    let sound = parse.is_empty() && signature.is_empty() && link.is_empty() && links_hold;
    let chains = Vec::from_iter(chains.into_iter().filter_map(|chain| joined.chains.get(chain)));
    facts.chains = chain_count(chains.iter().copied(), [&joined.logs[log]]);
    facts.end_proven = sound && run.verdict.end_proven[log];
    facts.lone = facts.count == 1 && joined.logs.len() == 1;
    facts.unlinked = !any_link && !facts.lone && chains.iter().all(|chain| chain.length == 1);

    let mut exam = Examination::new();
    let (signer, by) = match run.trust.keys.is_empty() {
        true => (Signer::SelfAttested, "the key that it carries"),
        false if facts.signers.iter().all(|(key, _)| run.trust.keys.contains(*key)) => {
            (Signer::Pinned, "a pinned key")
        }
        false => (Signer::Pinned, "a pinned key, or one that it handed its chain to"),
    };
    if parse.is_empty() && signature.is_empty() {
        (exam.signer, exam.keys) = (signer, facts.signers.iter().map(|(key, _)| *key).collect());
        exam.revoked_at = exam.keys.iter().filter_map(|key| run.trust.keys.revoked_at(*key)).min();
    }
    let which = if parse.is_empty() { "every receipt" } else { "every well-formed receipt" };
    exam.checks = vec![
        Check::unless(ChainParse, parse, counted(facts.count, "well-formed receipt")),
        match signature.is_empty() && facts.signers.is_empty() {
            true => Check::skip(ChainSignature, "no well-formed receipt"),
            false => Check::unless(ChainSignature, signature, format!("{which} is signed by {by}")),
        },
        match links_hold || !link.is_empty() {
            true => Check::unless(ChainLink, link, link_message(log, &facts, run)),
            false => {
                Check::skip(ChainLink, "the links to and from a receipt at fault cannot be judged")
            }
        },
        match facts.end_proven || !end.is_empty() {
            true => Check::unless(ChainEnd, end, proof_of_end(run)),
            false => Check::skip(ChainEnd, why_unproven(sound, run)),
        },
    ];
    exam.not_covered = not_covered;
    if names_keys && exam.signer == Signer::Pinned && !run.trust.keys.has_windows() {
        exam.notes.push("No pinned key has a validity window, so whether it was valid at the time is not established.".to_owned());
    }
    exam.notes.extend(shared_receipts(log, joined, run).filter(|_| links_hold));
    exam.notes.extend(joined.time_runs_back(log).map(|at| {
        format!("Time runs backwards: the receipt at {at} is dated before the one that it follows.")
    }));
    exam.notes.extend(run.trust.keys.has_windows().then(|| WINDOW_CAVEAT.to_owned()));
    exam.facts = Some(facts);
    exam.in_file(name)
}

fn chain_count<'a>(
    chains: impl IntoIterator<Item = &'a Chain>,
    logs: impl IntoIterator<Item = &'a Log>,
) -> u64 {
    let whole = chains.into_iter().filter(|chain| !chain.is_fragment).count();
    (whole + logs.into_iter().map(|log| log.unlinked.len()).sum::<usize>()).max(1) as u64
}

/// One fault should be one finding. But its consequences are left out only where the log fails
/// anyway, so that the diagnosis cannot change an outcome.
fn add_chain_faults(faults: &mut Faults, worded: Vec<Worded>) {
    let fails_anyway = faults.any_failure()
        || worded.iter().any(|one| !one.is_consequence && one.finding.code.is_failure());
    for Worded { finding, is_consequence } in worded {
        match finding.code {
            _ if is_consequence && fails_anyway => {}
            Code::HeadMismatch | Code::CountMismatch => faults.end.push(finding),
            Code::OtherSigner | Code::KeyRevoked | Code::DialectChange => faults.push(finding),
            _ => faults.link.push(finding),
        }
    }
}

fn link_message(log: usize, facts: &ChainFacts, run: &Run) -> String {
    let start = match run.diagnosis.beginning(log) {
        _ if facts.unlinked => return "unlinked: any receipt could be removed unseen".to_owned(),
        _ if facts.chains > 1 => {
            return format!(
                "{} in one log, each unbroken; a whole one could be removed unseen",
                counted(facts.chains, "chain")
            );
        }
        // Where each receipt has a file, a name in each message would double the report's memory.
        Some(Beginning::Follows(_)) if facts.count == 1 => {
            "follows a receipt in another file".to_owned()
        }
        Some(Beginning::Follows(before)) => format!("follows {}", run.diagnosis.name(before)),
        Some(Beginning::After(hash)) if run.expected.after.contains(&hash) => {
            "follows the receipt that --after names".to_owned()
        }
        Some(Beginning::After(_)) => "a lone receipt: what it links to was not given".to_owned(),
        Some(Beginning::Start) | None => "starts a chain".to_owned(),
    };
    if facts.count > 1 { start + "; each receipt links to the one before" } else { start }
}

fn proof_of_end(run: &Run) -> &'static str {
    let expected = run.expected;
    match expected.heads.is_empty() {
        true if expected.count.is_some() && run.verdict.joined.chains.len() == 1 => {
            "its one chain has as many receipts as --count says"
        }
        true => "its signer closed each of its chains with a terminal receipt",
        false => "each of its chains ends at a receipt that --head names",
    }
}

fn why_unproven(sound: bool, run: &Run) -> &'static str {
    let Expected { heads, count, .. } = run.expected;
    match (heads.is_empty(), count) {
        _ if !sound => "the end of a log at fault is unproven",
        (true, None) => {
            "the end is unproven: receipts cut from it leave no trace. Give --head or --count"
        }
        (true, Some(_)) if run.verdict.joined.chains.len() > 1 => {
            "--count is a total over several chains, so it proves no end. Give a --head for each"
        }
        _ => "the end is unproven, since another log is at fault",
    }
}

fn shared_receipts(log: usize, joined: &Joined, run: &Run) -> Option<String> {
    let copies = joined.pieces_of(log).filter(|(index, placed)| placed.original != *index);
    let other = joined.pieces[copies.clone().next()?.1.original].log;
    let shared = counted(copies.map(|(_, placed)| placed.piece.length).sum::<u64>(), "receipt");
    Some(format!(
        "It shares {shared} with earlier files, such as {}. Each counts once.",
        run.diagnosis.name(other)
    ))
}
