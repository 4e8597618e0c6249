//! Verifies all tool-call logs of a run together.

use std::cell::Cell;
use std::mem::take;
use std::sync::{Arc, PoisonError};

use super::call_spool::CallSpool;
use super::calls::{Kept, Round, Totals, Watch};
use super::settings::{Settings, usage};
use super::{calls, stream};
use crate::chain::{self, Cuts, Diagnosis, Expected, Fault, Verdict};
use crate::classify::LogFile;
use crate::file::parse_utf8;
use crate::json::Position;
use crate::parallel;
use crate::report::{Item, Report};
use crate::tool_call::dialect::Receipt;
use crate::tool_call::{self, ChainTotals, Examiner, Read, Reading, Run};
use crate::verdict::{Check, Finding, Signer};

/// One item for each file, in order. The totals and any usage error go into the report.
pub fn examine(
    files: Vec<LogFile>,
    only_item: bool,
    settings: &Settings,
    report: &mut Report,
) -> Vec<Item> {
    if files.is_empty() {
        return Vec::new();
    }
    let options = settings.options;
    let expected = Expected {
        after: options.after.clone(),
        heads: options.head.clone(),
        count: options.count,
        only_item,
    };
    let Judged { verdict, reads, mut kept, round } = judge(&files, &expected, settings);
    let has_copies = has_copies(&reads, &verdict);
    let spool = round.spool.map(|spool| {
        let chunks = kept.iter_mut().map(|kept| kept.as_mut().map(|kept| take(&mut kept.chunks)));
        let paths = files.iter().map(|file| file.entry.shared_path());
        let is_pinned = !settings.trust.keys.is_empty();
        let signer = if is_pinned { Signer::Pinned } else { Signer::SelfAttested };
        CallSpool {
            spool,
            logs: paths.zip(chunks.map(Option::unwrap_or_default)).collect(),
            has_copies,
            signer,
        }
    });
    let mut totals = round.totals.into_inner().unwrap_or_else(PoisonError::into_inner);
    report.errors.extend(totals.error.take());
    if let Some(spool) = spool.as_ref().filter(|_| has_copies) {
        totals = Totals::default();
        let counted = spool.replay(&|_, _| true, &mut |_, record| {
            totals.add(record);
            Ok(())
        });
        report.errors.extend(counted.err().map(Finding::from));
    }
    report.kept_calls = spool.filter(|_| options.keep_calls).map(|spool| Arc::new(spool) as _);
    report.checks.extend(settings.values.iter().map(|values| values.check(totals.without_value)));
    let broken = verdict
        .joined
        .pieces
        .iter()
        .filter(|placed| placed.fault.is_some() && reads[placed.log].any_verified());
    totals.activity.gaps = broken.filter_map(|placed| placed.piece.first.time).collect();
    totals.activity.gaps.sort_unstable();
    totals.activity.gaps.dedup();

    let value_checks = check_stored_values(&reads, verdict.joined.receipts(), settings);
    let name = |log: usize| files[log].entry.path();
    let reread = |log: usize, take: &mut dyn FnMut(&chain::Entry)| {
        unchecked_receipts(&files[log]).for_each(|(at, receipt)| take(&receipt.entry(at)))
    };
    let diagnosis = Diagnosis::new(&verdict, &name, &reread);
    let run = Run { verdict: &verdict, diagnosis, expected: &expected, trust: &settings.trust };
    let item = |(log, read): (usize, Read)| {
        let mut item =
            Item::tool_call(files[log].entry.shared_path(), tool_call::conclude(log, read, &run));
        item.add_not_covered(files[log].wrapper.iter().flat_map(|wrapper| wrapper.others.clone()));
        item
    };
    let mut items = Vec::from_iter(reads.into_iter().enumerate().map(item));
    match (value_checks, items.first_mut()) {
        (Some(checks), Some(item)) => checks.into_iter().for_each(|check| item.add_check(check)),
        _ => report.errors.push(
            usage("--args and --result need exactly one receipt, with a hash of those values").next(
                "Give that one receipt, such as with `sed -n 3p log.jsonl | agent-receipt verify - --args FILE`.",
            ),
        ),
    }
    let all_proven = items.iter().all(|item| item.chain_facts().is_some_and(|log| log.end_proven));
    let approvals = calls::check(&mut items, kept, settings);
    report.tool_calls = Some(ChainTotals {
        approvals,
        activity: totals.activity,
        calls_without_value: settings.values.as_ref().map(|_| totals.without_value),
        ..run.totals(all_proven)
    });
    items
}

/// The last reading of the logs.
struct Judged {
    verdict: Verdict,
    reads: Vec<Read>,
    kept: Vec<Option<Box<Kept>>>,
    round: Round,
}

fn judge(files: &[LogFile], expected: &Expected, settings: &Settings) -> Judged {
    let read = |file: &LogFile, examiner: &Examiner, cuts: &Cuts, round: &Round| {
        let own = stream::listed_keys(file).map(|keys| examiner.with_listed_keys(keys));
        let examiner = own.as_ref().unwrap_or(examiner);
        let (mut reading, mut watch) = (Reading::new(examiner, cuts), Watch::new(round, settings));
        let examine = |pieces: &[_]| examiner.examine(pieces);
        let interruption = stream::each(file, &settings.options.progress, examine, |line| {
            if let Some(call) = reading.push(line) {
                watch.take(call);
            }
            reading.check_limit()
        });
        let (log, mut read) = reading.finish(interruption.err());
        read.only_call = read.only_call.filter(|_| files.len() == 1);
        (log, (read, watch.finish()))
    };
    // To count a copy once takes a spool, and files that need a second reading likely overlap.
    let spools = Cell::new(settings.options.keep_calls);
    let judge = |examiner: &Examiner| {
        let (verdict, (reads, round)) = chain::judge(expected, |cuts| {
            let round = Round::new(spools.replace(spools.get() || files.len() > 1));
            let (logs, reads): (_, Vec<_>) =
                parallel::map_to_pairs(files, |file| read(file, examiner, cuts, &round));
            (logs, (reads, round))
        });
        let (reads, kept) = reads.into_iter().unzip();
        Judged { verdict, reads, kept, round }
    };
    let mut examiner = Examiner::new(&settings.trust);
    let mut judged = judge(&examiner);
    // A file may have been read before the one that hands its chain to its key.
    if files.len() > 1 && examiner.met_a_rotation() {
        let rotations = |file: &LogFile| {
            let receipts = unchecked_receipts(file).map(|(_, receipt)| receipt);
            Vec::from_iter(receipts.filter(|receipt| receipt.stated.rotation.is_some()))
        };
        examiner = Examiner::new(&settings.trust);
        examiner.learn_rotations(parallel::map(files, rotations).into_iter().flatten().collect());
        judged = judge(&examiner);
    }
    if judged.round.spool.is_none() && has_copies(&judged.reads, &judged.verdict) {
        spools.set(true);
        judged = judge(&examiner);
    }
    judged
}

fn has_copies(reads: &[Read], verdict: &Verdict) -> bool {
    // The two sides of a fork may share their beginning.
    verdict.joined.pieces.iter().any(|placed| matches!(placed.fault, Some(Fault::Rival(_))))
        || reads.iter().map(Read::count).sum::<u64>() > verdict.joined.receipts()
}

/// Nothing if a value was given that there is no one receipt to hold against.
fn check_stored_values(reads: &[Read], receipts: u64, settings: &Settings) -> Option<Vec<Check>> {
    let only = if let ([only], 1) = (reads, receipts) { Some(only) } else { None };
    settings.stored_values.iter().map(|value| value.check(only?.only_call.as_deref())).collect()
}

/// No signature is checked, and what cannot be read is left out.
fn unchecked_receipts(file: &LogFile) -> impl Iterator<Item = (Position, Receipt)> {
    let pieces = stream::pieces(file).into_iter().flat_map(|(pieces, _)| pieces.flatten());
    pieces.filter_map(|piece| {
        let receipt = Receipt::read(&parse_utf8(&piece.bytes).ok()?).ok()?;
        Some((piece.at, receipt))
    })
}
