//! `verify` with `--repo`, `--range` or `--commits`: the run's work receipts against a history.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::commit_list::CommitList;
use super::settings::{Settings, usage};
use crate::history::audit::{self, Audit, Claim, CoverStatus, Coverage, Gap, Population};
use crate::history::repository::Repository;
use crate::history::{OwnCommit, Span, path_rules};
use crate::object_id::Commit;
use crate::options::{Options, Progress};
use crate::parallel;
use crate::policy::WorkRules;
use crate::report::{Item, LandedChange, Report};
use crate::verdict::wording::{counted, listed};
use crate::verdict::{Check, CheckId, Finding, Outcome};
use crate::work::Measured;

pub struct History {
    repo: Option<Box<dyn Repository>>,
    list: Option<CommitList>,
    population: Option<Population>,
}

/// What the history says, by claim and by change.
#[derive(Default)]
struct Compared {
    git_match: Vec<Option<Check>>,
    coverage: Option<Coverage>,
    policy_paths: Option<Check>,
}

impl History {
    /// Nothing if none of the three flags is given.
    pub fn read(options: &Options) -> Result<Option<Self>, Finding> {
        let list = options.commits.as_ref().map(CommitList::read).transpose()?;
        let repo = options.repo.as_deref().map(super::repo::open).transpose()?;
        let population = match (&options.range, repo.as_deref(), &list) {
            (None, None, None) => return Ok(None),
            (None, _, list) => {
                list.as_ref().map(|list| Population::of_list(list.commits().collect()))
            }
            (Some(range), Some(repo), None) => Some(Population::of_range(repo, range)?),
            (Some(_), None, _) => {
                return Err(
                    usage("--range needs --repo").next("Give the clone's folder with --repo.")
                );
            }
            (Some(_), _, Some(_)) => {
                return Err(
                    usage("--range and --commits each say what to audit").next("Give one of them.")
                );
            }
        };
        Ok(Some(Self { repo, list, population }))
    }

    pub fn has_population(&self) -> bool {
        self.population.is_some()
    }

    /// An error means that the repository could not answer.
    pub fn check(&self, settings: &Settings, report: &mut Report) -> Result<(), Finding> {
        let rules = &settings.work_rules;
        let claim = |(index, item)| Some((index, claim_of(item, rules)?));
        let (items, claims): (Vec<usize>, Vec<Claim>) =
            report.items.iter().enumerate().filter_map(claim).unzip();
        let found = match self.repo.as_deref() {
            Some(repo) => self.compare(repo, &claims, rules, &settings.options.progress)?,
            None => Compared {
                coverage: self.population.as_ref().map(|all| audit::by_name(&all.commits, &claims)),
                ..Compared::default()
            },
        };
        report.notes.extend(note_rivals(&claims));

        for (item, check) in
            items.iter().zip(found.git_match).filter_map(|(item, check)| Some((item, check?)))
        {
            let item = &mut report.items[*item];
            item.add_check(check.in_file(item.path()));
        }
        if let Some(coverage) = &found.coverage {
            hold_recorded_checks(coverage, &items, rules, report);
            note_idle_receipts(coverage, &items, report);
            let mut changes =
                self.landed_changes(coverage, |claim| report.items[items[claim]].path())?;
            report.notes.extend(take_empty_commits(&mut changes));
            report.set_commits(
                changes,
                self.repo.is_some(),
                self.list.as_ref().map(CommitList::file),
            );
        }
        report.checks.extend(found.policy_paths);
        Ok(())
    }

    fn compare(
        &self,
        repo: &dyn Repository,
        claims: &[Claim],
        rules: &WorkRules,
        progress: &Progress,
    ) -> Result<Compared, Finding> {
        let commits = self.population.as_ref().map_or(&[][..], |all| &all.commits);
        progress.plan((claims.len() + commits.len()) as u64 * Progress::PER_DOCUMENT);
        let tick = || progress.advance(Progress::PER_DOCUMENT);
        let audit = Audit::new(repo, rules, claims, &tick)?;
        let coverage = self.population.as_ref().map(|all| audit.cover(all)).transpose()?;

        let mut policy_paths = None;
        if rules.has_path_rules() {
            let spans = match self.population {
                Some(_) => parallel::try_map(commits, |commit| Span::of(repo, *commit))?,
                None => audit.own.iter().filter_map(|own| Some(own.fit()?.span.clone())).collect(),
            };
            let brought = parallel::try_map(&spans, |span| brought_by(repo, span))?.concat();
            let mut seen = HashSet::new();
            let brought = Vec::from_iter(brought.into_iter().filter(|commit| seen.insert(*commit)));
            policy_paths = path_rules::check(repo, rules, &brought, &spans)?;
        }
        let git_match = |(index, (own, claim)): (usize, (&OwnCommit, &Claim))| {
            claim.facts()?;
            Some(match own {
                OwnCommit::True(_) => Check::pass(
                    CheckId::GitMatch,
                    "it is exactly the change of the commit that it names",
                ),
                OwnCommit::Contradicted(why) => {
                    Check::from_findings(CheckId::GitMatch, why.clone().into())
                }
                OwnCommit::Other if coverage.as_ref().is_some_and(|all| all.is_spent(index)) => {
                    Check::pass(CheckId::GitMatch, "it is true to a change that landed")
                }
                OwnCommit::Other => Check::skip(CheckId::GitMatch, NOT_COMPARED),
            })
        };
        let git_match = audit.own.iter().zip(claims).enumerate().map(git_match).collect();
        Ok(Compared { git_match, coverage, policy_paths })
    }

    fn landed_changes<'a>(
        &self,
        coverage: &Coverage,
        path_of: impl Fn(usize) -> &'a str,
    ) -> Result<Vec<LandedChange>, Finding> {
        let landed = |(place, (commit, cover)): (usize, &(Commit, audit::Cover))| {
            let line = self.list.as_ref().and_then(|list| list.line(place));
            let facts = self.repo.as_ref().map(|repo| repo.commit(*commit)).transpose()?;
            let subject =
                facts.as_ref().map(|facts| facts.subject.as_str()).or(line.map(|(_, rest)| rest));
            Ok(LandedChange {
                commit: *commit,
                subject: subject.unwrap_or_default().to_owned(),
                time: facts.as_ref().and_then(|facts| facts.time),
                items: cover.claims.iter().map(|claim| path_of(*claim).to_owned()).collect(),
                status: cover.status,
                binding: cover.binding,
                by_name: cover.by_name,
                gap: cover.gap,
                line: line.map(|(number, _)| number),
            })
        };
        coverage.changes.iter().enumerate().map(landed).collect()
    }
}

const NOT_COMPARED: &str = "the repository lacks its commit, or it was measured on a working tree, and no change was found for it";

fn claim_of<'a>(item: &'a Item, rules: &WorkRules) -> Option<Claim<'a>> {
    let Some(facts) = item.work_facts().filter(|_| item.outcome() == Outcome::Pass) else {
        return item.claimed().map(Claim::Invalid);
    };
    let lacks_a_check =
        rules.check_recorded_checks(facts).is_some_and(|check| check.outcome() != Outcome::Pass);
    Some(if facts.records_passing_work() && !lacks_a_check {
        Claim::Passing(facts)
    } else {
        Claim::FailedWork(facts)
    })
}

/// A span's commits, those of a merged branch too.
fn brought_by(repo: &dyn Repository, span: &Span) -> Result<Vec<Commit>, Finding> {
    match span.from {
        Some(from) if repo.commit(span.to)?.parents != [from] => repo.between(from, span.to),
        _ => Ok(vec![span.to]),
    }
}

/// A commit that changes no file is no change. Gives the note that names them.
fn take_empty_commits(changes: &mut Vec<LandedChange>) -> Option<String> {
    let empty = changes.extract_if(.., |change| change.gap == Gap::Empty);
    let commits = Vec::from_iter(empty.map(|change| change.commit.short()));
    let count = counted(commits.len(), "commit");
    (!commits.is_empty()).then(|| {
        format!("Changing no file, and so needing no receipt, {count}: {}.", listed(commits, 10))
    })
}

/// A receipt of an attempt that was abandoned or done again need not have passed the checks.
fn hold_recorded_checks(
    coverage: &Coverage,
    items: &[usize],
    rules: &WorkRules,
    report: &mut Report,
) {
    let decide = |cover: &&audit::Cover| cover.status >= CoverStatus::FailedWork;
    let deciding = coverage
        .changes
        .iter()
        .map(|(_, cover)| cover)
        .filter(decide)
        .flat_map(|cover| &cover.claims);
    for claim in HashSet::<&usize>::from_iter(deciding) {
        let item = &mut report.items[items[*claim]];
        if let Some(check) = item.work_facts().and_then(|facts| rules.check_recorded_checks(facts))
        {
            item.add_check(check.in_file(item.path()));
        }
    }
}

fn note_idle_receipts(coverage: &Coverage, items: &[usize], report: &mut Report) {
    let mut paths = Vec::new();
    for (_, item) in items.iter().enumerate().filter(|(claim, _)| !coverage.is_spent(*claim)) {
        let item = &mut report.items[*item];
        if item.outcome() == Outcome::Pass && !item.is_copy {
            item.add_note("It covers nothing among the audited changes.".to_owned());
            paths.push(item.path().to_owned());
        }
    }
    if !paths.is_empty() {
        let receipts = counted(paths.len(), "receipt");
        report.notes.push(format!(
            "Covering nothing among the audited changes, {receipts}: {}.",
            listed(paths, 3)
        ));
    }
}

/// Two different receipts for one commit may be a retry, or two stories.
fn note_rivals(claims: &[Claim]) -> Option<String> {
    let mut seals = BTreeMap::<_, HashSet<_>>::new();
    for facts in claims.iter().filter_map(Claim::facts) {
        // A working tree's receipt names the commit before its own, and lists other files.
        let files = BTreeSet::from_iter(&facts.touched);
        let is_committed = matches!(facts.measured, Measured::Committed(_));
        seals
            .entry((facts.commit(), (!is_committed).then_some(files)))
            .or_default()
            .insert(facts.seal);
    }
    let rivals = seals
        .into_iter()
        .filter(|(_, seals)| seals.len() > 1)
        .filter_map(|((commit, _), _)| commit);
    let commits = Vec::from_iter(rivals.map(Commit::short));
    let count = counted(commits.len(), "commit");
    (!commits.is_empty())
        .then(|| format!("Two or more different receipts name {count}: {}.", listed(commits, 3)))
}
