//! Words for a gate: what it compared, and the few lines of one that passed.

use std::collections::BTreeSet;

use super::summary::Summary;
use super::{Item, Page, Report, Section};
use crate::history::Binding;
use crate::history::gate::ChangeFacts;
use crate::verdict::wording::{counted, listed};
use crate::verdict::{CheckId, Outcome, Status};

const SHOWN: usize = 10;

impl Report {
    pub(super) fn is_gate(&self) -> bool {
        self.method.command == "gate"
    }

    /// What a gate's headline must say in every format.
    pub(super) fn gate_remarks(&self) -> Vec<String> {
        let receipts = || self.items.iter().filter_map(Item::work_facts);
        let mut remarks = Vec::new();
        if !self.is_gate() || receipts().next().is_none() {
            return remarks;
        }
        match &self.change {
            None => remarks.push("nothing was compared with a repository".to_owned()),
            Some(ChangeFacts { by_name, .. }) if !by_name.is_empty() => {
                remarks.push(format!("{} tied by name alone", counted(by_name.len(), "path")));
            }
            Some(_) => {}
        }
        if self.change.as_ref().is_some_and(|change| change.binding == Some(Binding::Content)) {
            remarks.push("matched by content: no check ran on this very commit".to_owned());
        }
        remarks.extend(
            receipts().all(|work| work.checks.is_empty()).then(|| "no checks were run".to_owned()),
        );
        remarks
    }
}

impl ChangeFacts {
    pub(super) fn section(&self) -> Section {
        let (base, commit) = (self.base.short(), self.commit);
        let lists = [
            ("Files", &self.paths),
            ("By name alone", &self.by_name),
            ("Issuer's own, unlisted", &self.issuer_files),
        ];
        let mut rows =
            vec![("Commit", format!("{commit}, {} after {base}", counted(self.commits, "commit")))];
        rows.extend(
            lists
                .iter()
                .filter(|(_, paths)| !paths.is_empty())
                .map(|(label, paths)| (*label, listed(*paths, SHOWN))),
        );
        Section { title: "The change, as git has it", rows }
    }
}

pub(super) fn passed(page: &mut Page, report: &Report) {
    let receipts = || report.items.iter().filter_map(Item::work_facts);
    let signed = {
        let is_idle = |item: &&Item| {
            item.check(CheckId::GitMatch).is_some_and(|check| check.status == Status::Skip)
        };
        counted(report.items.iter().filter(|item| !is_idle(item)).count(), "signed receipt")
    };
    let (what, mut rows) = match &report.change {
        Some(change) => (
            format!("{} matched by {signed}", counted(change.paths.len(), "changed file")),
            change.section().rows,
        ),
        None => {
            let files = BTreeSet::from_iter(receipts().flat_map(|work| &work.touched));
            let commit = receipts().take(1).map(|work| ("Commit", work.head_hash.to_string()));
            (
                format!("{signed} of passing work"),
                commit.chain([("Files, by its word", listed(files, SHOWN))]).collect(),
            )
        }
    };
    page.headline_with(Outcome::Pass, &what, &report.gate_remarks());

    let by_contract = receipts().flat_map(|work| &work.critical_touched).map(AsRef::as_ref);
    let by_policy = report
        .items
        .iter()
        .flat_map(Item::critical_paths)
        .chain(report.change.iter().flat_map(|change| &change.critical));
    let critical = BTreeSet::<&str>::from_iter(by_contract.chain(by_policy.map(AsRef::as_ref)));
    rows.extend((!critical.is_empty()).then(|| ("Critical", listed(critical, SHOWN))));
    rows.extend(super::work::notable_rows(&Vec::from_iter(receipts())));
    let checks = BTreeSet::from_iter(
        receipts().flat_map(|work| &work.checks).map(|check| format!("{} (ok)", check.name)),
    );
    rows.push((
        "Checks",
        if checks.is_empty() { "none were run".to_owned() } else { listed(checks, SHOWN) },
    ));
    let signers = Summary::of(report).signers;
    rows.push(("Signed by", listed(signers.iter().map(|group| &group.keys), 3)));
    let not_covered = BTreeSet::from_iter(report.items.iter().flat_map(Item::not_covered));
    rows.extend((!not_covered.is_empty()).then(|| ("Not covered", listed(not_covered, SHOWN))));
    let notes = report
        .items
        .iter()
        .flat_map(|item| item.notes.iter().map(move |note| format!("{}: {note}", item.path())));
    rows.extend(notes.take(SHOWN).map(|note| ("Note", note)));
    let all = report.items.iter().flat_map(Item::checks).chain(&report.checks);
    let passed =
        BTreeSet::from_iter(all.filter(|check| check.status == Status::Pass).map(|check| check.id));
    rows.push(("Verified", listed(passed, usize::MAX)));
    page.rows(&rows);
}
