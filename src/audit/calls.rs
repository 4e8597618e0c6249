//! What becomes of each call once its receipt has verified.

use std::collections::BTreeSet;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use super::call_spool::{CHUNK, Record};
use super::settings::Settings;
use crate::input::Spool;
use crate::parallel::lock;
use crate::report::Item;
use crate::tool_call::activity::{Activity, CallKind};
use crate::tool_call::approval::{Approved, Pairs};
use crate::tool_call::{Call, VerifiedCall};
use crate::verdict::CheckId::{CallApproval, PolicyTools};
use crate::verdict::wording::listed;
use crate::verdict::{Check, Finding, Findings};

#[derive(Default)]
pub struct Totals {
    pub activity: Activity,
    pub without_value: u64,
    /// Why some calls could not be spooled.
    pub error: Option<Finding>,
}

impl Totals {
    pub fn add(&mut self, Record { time, agent, tool, decision, has_value, .. }: Record) {
        self.activity.add(CallKind { tool, agent, decision }, time);
        self.without_value += u64::from(!has_value);
    }
}

/// What all files share during one reading of them.
pub struct Round {
    pub totals: Mutex<Totals>,
    pub spool: Option<Spool>,
}

impl Round {
    pub fn new(spools: bool) -> Self {
        Self { totals: Mutex::default(), spool: spools.then(|| Spool::of(io::empty())) }
    }
}

/// What is kept of one file's calls. Most files have nothing.
#[derive(Default)]
pub struct Kept {
    /// Approvals and actions, which wait for their other halves.
    halves: Vec<VerifiedCall>,
    breaches: Findings,
    /// Where its records lie in the spool.
    pub chunks: Vec<Range<u64>>,
}

/// Takes one file's calls.
pub struct Watch<'a> {
    round: &'a Round,
    settings: &'a Settings<'a>,
    kept: Option<Box<Kept>>,
    totals: Totals,
    chunk: Vec<u8>,
}

impl<'a> Watch<'a> {
    pub fn new(round: &'a Round, settings: &'a Settings) -> Self {
        Self { round, settings, kept: None, totals: Totals::default(), chunk: Vec::new() }
    }

    pub fn take(&mut self, one: VerifiedCall) {
        if one.call.half.is_some() {
            self.kept.get_or_insert_default().halves.push(one.clone());
        }
        if one.call.is_approval() {
            return;
        }
        if let Err(breach) = self.settings.call_rules.check(&one.call) {
            self.kept.get_or_insert_default().breaches.push(breach.at(one.at));
        }
        let has_value = self.settings.values.as_ref().is_some_and(|values| values.tie(&one.call));
        let VerifiedCall { at, hash, call: Call { time, agent, tool, decision, .. }, .. } = one;
        let record = Record { at, hash, time, agent, tool, decision, has_value };
        if self.round.spool.is_some() {
            // A record has only names and numbers, and a Vec takes every write.
            let _ = serde_json::to_writer(&mut self.chunk, &record);
            if self.chunk.len() >= CHUNK {
                self.spool_chunk();
            }
        }
        self.totals.add(record);
    }

    fn spool_chunk(&mut self) {
        if let Some(spool) = self.round.spool.as_ref().filter(|_| !self.chunk.is_empty()) {
            match spool.append(&self.chunk[..]) {
                Ok(range) => self.kept.get_or_insert_default().chunks.push(range),
                Err(error) => self.totals.error = Some(error.into()),
            }
            self.chunk.clear();
        }
    }

    pub fn finish(mut self) -> Option<Box<Kept>> {
        self.spool_chunk();
        let mut all = lock(&self.round.totals);
        all.activity.merge(self.totals.activity);
        all.without_value += self.totals.without_value;
        all.error = all.error.take().or(self.totals.error);
        self.kept
    }
}

/// Adds `call-approval` and `policy-tools`. Gives each approved action once, in the order of time.
pub fn check(
    items: &mut [Item],
    kept: Vec<Option<Box<Kept>>>,
    settings: &Settings,
) -> Vec<Approved> {
    let pairs = Pairs::new(kept.iter().flatten().flat_map(|kept| &kept.halves));
    let mut approved = Vec::new();
    for (item, kept) in items.iter_mut().zip(&kept) {
        let halves = kept.iter().flat_map(|kept| &kept.halves);
        let (mut faults, mut approvers) = (Findings::default(), BTreeSet::new());
        for action in halves.filter(|one| !one.call.is_approval()) {
            match pairs.check(action) {
                Ok(pair) => {
                    let key = &pair.approver_key;
                    approvers.insert(match settings.trust.keys.holder_of(key) {
                        Some(holder) => {
                            format!("{} (with the key `{}`)", pair.approved_by, holder.name)
                        }
                        None => format!(
                            "{} (with the key {key}, whose role no policy states)",
                            pair.approved_by
                        ),
                    });
                    approved.push(pair);
                }
                Err(fault) => faults.push(fault.at(action.at)),
            }
        }
        if !faults.is_empty() || !approvers.is_empty() {
            let message =
                format!("each action has an approval in the name of {}", listed(approvers, 5));
            item.add_check(Check::unless(CallApproval, faults, message).in_file(item.path()));
        }
    }
    for (item, kept) in items.iter_mut().zip(kept).filter(|_| !settings.call_rules.is_empty()) {
        let breaches = kept.map(|kept| kept.breaches).unwrap_or_default();
        let check = Check::unless(PolicyTools, breaches, "each verified call keeps to the policy");
        item.add_check(check.in_file(item.path()));
    }
    approved.sort_by_key(|pair| (pair.time, pair.hash));
    approved.dedup_by_key(|pair| pair.hash);
    approved
}
