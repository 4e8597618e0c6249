//! The landed changes of an audit, and `commit-coverage`, which fails for each that is not covered.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::{Report, Section};
use crate::history::Binding;
use crate::history::audit::{CoverStatus, Gap};
use crate::json::Position;
use crate::object_id::Commit;
use crate::verdict::wording::{clip, counted, grouped, listed};
use crate::verdict::{Check, CheckId, Code, Finding, Findings, Outcome};

/// One commit against its first parent, and how its receipts stand.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LandedChange {
    /// The commit that landed.
    pub commit: Commit,
    /// The first line of its message or, without a repository, the rest of its line in the list.
    pub subject: String,
    /// The committer's word. Nothing without a repository.
    pub time: Option<Timestamp>,
    /// The paths of the receipts concerned.
    pub items: Vec<String>,
    /// Any but [`CoverStatus::Covered`] fails the run.
    pub status: CoverStatus,
    /// What ties them to it, if it is covered and was compared with a repository.
    pub binding: Option<Binding>,
    /// Whether some path of it is tied by name alone.
    pub by_name: bool,
    #[serde(skip)]
    pub(crate) gap: Gap,
    /// Its line in the list.
    #[serde(skip)]
    pub(crate) line: Option<u64>,
}

impl LandedChange {
    pub(super) fn outcome(&self) -> Outcome {
        if self.status == CoverStatus::Covered { Outcome::Pass } else { Outcome::Fail }
    }

    /// Its binding, for people.
    pub(super) fn tie(&self) -> &'static str {
        match self.binding {
            Some(Binding::Paths) => "by file names alone",
            Some(Binding::Content) if self.by_name => "by content, in part by names",
            Some(Binding::Content) => "by content",
            Some(Binding::Commit) => "by commit",
            None if self.status == CoverStatus::Covered => "by the receipt's word",
            None => "",
        }
    }

    pub(super) fn line(&self) -> String {
        let receipts = if self.items.is_empty() {
            String::new()
        } else {
            format!(" [{}]", listed(&self.items, 2))
        };
        let status = format!("{} {}", self.status, self.tie());
        format!("{}  {status:28}{}{receipts}", self.commit.short(), clip(&self.subject, 60))
    }

    pub(super) fn finding(&self, compared: bool) -> Option<Finding> {
        let (why, next) = match (self.status, self.gap) {
            (CoverStatus::Covered, _) => return None,
            (CoverStatus::FailedWork, _) => (
                "its receipt records FAILED work, or lacks a required check",
                "Ask the issuer why the change was kept, or for a receipt of passing work.",
            ),
            (CoverStatus::Invalid, _) => (
                "its receipt does not verify",
                "See that receipt's own failure. If the key is right, ask the issuer for the original.",
            ),
            (CoverStatus::Mismatch, Gap::MergeDiffers) => (
                "the merge brings something else than its branch's receipts",
                "Review what the merge itself changed: `git show --remerge-diff COMMIT`.",
            ),
            (CoverStatus::Mismatch, _) => (
                "git contradicts its receipt",
                "Review the change by hand, and ask the issuer why the receipt describes another.",
            ),
            (CoverStatus::Missing, Gap::ContentRequired) => (
                "its receipt ties only file names, and the policy requires content",
                "Review the change by hand, and have receipts issued with `agent-receipt record`.",
            ),
            (CoverStatus::Missing, Gap::PartOfBranch) => (
                "its branch's receipts would not have passed the gate",
                "See which paths lack one: `agent-receipt gate` with --base COMMIT^ and --commit \
                 the branch's last commit. Then ask the issuer for their receipts.",
            ),
            (CoverStatus::Missing, Gap::Octopus) => (
                "it merges several branches at once, and has no receipt of its own",
                "Ask the issuer to record the merge itself, from its first parent.",
            ),
            (CoverStatus::Missing, Gap::OnlyNamed) => (
                "a receipt names it, but measured nothing or what came after it",
                "Give --repo, which ties a working tree's receipt to the commit that followed.",
            ),
            (CoverStatus::Missing, _) if compared => (
                "no unused receipt is true to all of it",
                "If it was squashed or rebased, fetch the change heads: `git fetch origin \
                 '+refs/pull/*/head:refs/heads-of-changes/*'`, or refs/merge-requests on GitLab. \
                 Otherwise ask the issuer for its receipt.",
            ),
            (CoverStatus::Missing, _) => (
                "no receipt names it",
                "If it is a merge or a squash, give --repo. Otherwise ask the issuer for its receipt.",
            ),
        };
        let subject = if self.subject.is_empty() {
            String::new()
        } else {
            format!(" ({})", clip(&self.subject, 100))
        };
        let receipts = if self.items.is_empty() {
            String::new()
        } else {
            format!(": {}", listed(&self.items, 3))
        };
        let message = format!("{}: {}{subject}: {why}{receipts}", self.status, self.commit);
        Some(Finding::new(Code::CommitUncovered, message).next(next))
    }
}

impl Report {
    /// `list` is the file that they are listed in.
    pub(crate) fn set_commits(
        &mut self,
        commits: Vec<LandedChange>,
        compared: bool,
        list: Option<&str>,
    ) {
        let findings = commits.iter().filter_map(|change| {
            let finding = change.finding(compared)?;
            Some(Finding {
                file: list.map(Into::into),
                at: change.line.map(Position::Line),
                ..finding
            })
        });
        let findings = Findings::uncapped(findings.collect());
        let all =
            counted(commits.len(), if list.is_some() { "listed commit" } else { "landed change" });
        let how = match commits.iter().filter(|change| change.by_name).count() {
            _ if !compared => {
                " by the receipts' word: nothing was compared with a repository".to_owned()
            }
            0 => String::new(),
            by_name => format!(", {} by file names alone", grouped(by_name)),
        };
        let message =
            format!("{} of {all} covered{how}", grouped(commits.len() - findings.count()));
        self.checks.push(Check::summed_up(CheckId::CommitCoverage, findings, message));
        self.commits = commits;
    }

    pub(super) fn uncovered_first(&self) -> Vec<&LandedChange> {
        let mut commits = Vec::from_iter(&self.commits);
        commits.sort_by_key(|change| (change.status, !change.by_name));
        commits
    }

    pub(super) fn commits_section(&self) -> Option<Section> {
        let mut counts = BTreeMap::<_, BTreeMap<_, usize>>::new();
        for change in &self.commits {
            *counts.entry(change.status).or_default().entry(change.tie()).or_default() += 1;
        }
        let row = |(status, ties): (CoverStatus, BTreeMap<&str, usize>)| {
            let each = ties
                .into_iter()
                .map(|(tie, count)| format!("{} {tie}", grouped(count)).trim_end().to_owned());
            (status.name(), listed(each, usize::MAX))
        };
        let rows = Vec::from_iter(counts.into_iter().rev().map(row));
        (!rows.is_empty()).then_some(Section { title: "Landed changes, by status", rows })
    }
}
