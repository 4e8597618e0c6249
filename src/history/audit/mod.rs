//! Which receipts cover each change that landed (SPEC.md section 6, "An audit").
//!
//! A change is looked for in four ways, from the most direct: in a span that a receipt is true to,
//! as the merge of a branch, as what followed a working tree, and as a squash or rebased run.

mod branch;
mod coverage;
mod hashed;
mod moved;
mod population;

use std::collections::HashMap;

pub use coverage::{Cover, CoverStatus, Coverage, Gap};
pub use population::Population;

use self::branch::Branch;
use super::fit::{Binding, Fit, OwnCommit, Span, is_same_change};
use super::listing::{Receipt, find};
use super::repository::Repository;
use crate::object_id::Commit;
use crate::parallel;
use crate::policy::WorkRules;
use crate::verdict::Finding;
use crate::work::{Claimed, Measured, WorkFacts};

/// A work receipt of the input, whether or not it verified.
pub enum Claim<'a> {
    Passing(&'a WorkFacts),
    /// It is authentic, but records failed work or lacks a check that the policy requires.
    FailedWork(&'a WorkFacts),
    Invalid(Claimed),
}

impl<'a> Claim<'a> {
    pub fn facts(&self) -> Option<&'a WorkFacts> {
        if let Self::Passing(facts) | Self::FailedWork(facts) = self { Some(facts) } else { None }
    }

    fn head(&self) -> Option<Commit> {
        match self {
            Self::Passing(facts) | Self::FailedWork(facts) => facts.commit(),
            Self::Invalid(claimed) => Some(claimed.commit),
        }
    }

    /// That of a change which it is true to.
    fn status(&self) -> CoverStatus {
        match self {
            Self::Passing(_) => CoverStatus::Covered,
            Self::FailedWork(_) => CoverStatus::FailedWork,
            Self::Invalid(_) => CoverStatus::Invalid,
        }
    }
}

/// Without a repository, a receipt can only name a commit.
pub fn by_name(commits: &[Commit], claims: &[Claim]) -> Coverage {
    let mut coverage = Coverage::new(commits, claims.len(), false);
    for (index, claim) in claims.iter().enumerate() {
        let is_for_next = claim
            .facts()
            .is_some_and(|facts| facts.touched.is_empty() || !facts.uncommitted.is_empty());
        let cover = match is_for_next {
            true => Cover::missing(Gap::OnlyNamed, vec![index]),
            false => Cover::new(claim.status(), vec![index]),
        };
        coverage.record(claim.head(), &cover);
    }
    coverage
}

/// The receipts, each held against the commit that it names.
pub struct Audit<'a> {
    repo: &'a dyn Repository,
    rules: &'a WorkRules,
    claims: &'a [Claim<'a>],
    /// By claim.
    pub own: Vec<OwnCommit>,
    by_head: HashMap<Commit, Vec<usize>>,
    /// Called once for each receipt, and once for each change.
    tick: &'a (dyn Fn() + Sync),
}

impl<'a> Audit<'a> {
    pub fn new(
        repo: &'a dyn Repository,
        rules: &'a WorkRules,
        claims: &'a [Claim<'a>],
        tick: &'a (dyn Fn() + Sync),
    ) -> Result<Self, Finding> {
        let own = parallel::try_map(claims, |claim| {
            tick();
            claim
                .facts()
                .map_or(Ok(OwnCommit::Other), |facts| Receipt::new(facts).own_commit(repo, None))
        })?;
        let mut by_head = HashMap::<_, Vec<_>>::new();
        for (index, head) in
            claims.iter().enumerate().filter_map(|(index, claim)| Some((index, claim.head()?)))
        {
            by_head.entry(head).or_default().push(index);
        }
        Ok(Self { repo, rules, claims, own, by_head, tick })
    }

    pub fn cover(&self, population: &Population) -> Result<Coverage, Finding> {
        let mut coverage =
            Coverage::new(&population.commits, self.claims.len(), self.rules.require_content);
        self.cover_own_spans(population, &mut coverage)?;
        let open = parallel::try_map(&coverage.unsettled(), |commit| Span::of(self.repo, *commit))?;
        (open.len()..population.commits.len()).for_each(|_| (self.tick)());

        let merges = parallel::try_map(&open, |landed| self.cover_of_merge(landed))?;
        for (landed, cover) in open.iter().zip(merges) {
            cover.inspect(|cover| coverage.record([landed.to], cover));
        }
        let after_working_trees =
            parallel::try_map(&open, |landed| self.fits_of_working_trees(landed))?;
        for (claim, fit) in after_working_trees.into_iter().flatten() {
            if !coverage.is_spent(claim) {
                coverage.record(self.commits_in(&fit.span)?, &self.cover_by(claim, &fit));
            }
        }
        moved::cover(self, open, &mut coverage)?;
        coverage.forget_earlier(population.commits.len());
        self.blame_faulty_receipts(&population.commits, &mut coverage)?;
        Ok(coverage)
    }

    fn cover_own_spans(
        &self,
        population: &Population,
        coverage: &mut Coverage,
    ) -> Result<(), Finding> {
        let commits_in =
            |own: &OwnCommit| own.fit().map_or(Ok(Vec::new()), |fit| self.commits_in(&fit.span));
        for (claim, commits) in parallel::try_map(&self.own, commits_in)?.into_iter().enumerate() {
            let Some(fit) = self.own[claim].fit() else { continue };
            let runs_past_the_audit = || {
                commits.iter().any(|commit| coverage.holds(*commit))
                    && population.end.is_none_or(|end| commits.contains(&end))
            };
            // A span that never landed may still reach over commits that did, and vouches for none.
            if coverage.holds(fit.span.to) {
                coverage.record(commits, &self.cover_by(claim, fit));
            } else if runs_past_the_audit() && self.head_reaches(fit.span.to)? {
                let by_names = self.cover_by(claim, &Fit::new(&fit.span, Binding::Paths));
                coverage.record(self.within_paths_of(&fit.span, commits)?, &by_names);
            }
        }
        Ok(())
    }

    /// A receipt saw only the end of its span. Of a state halfway, it knows at most the file names.
    fn within_paths_of(&self, span: &Span, commits: Vec<Commit>) -> Result<Vec<Commit>, Finding> {
        let mut within = Vec::new();
        for commit in commits {
            let own = Span::of(self.repo, commit)?.change;
            if own.iter().all(|one| find(&span.change, &one.path).is_some()) {
                within.push(commit);
            }
        }
        Ok(within)
    }

    /// Only the repository's HEAD tells what landed after the audited changes.
    fn head_reaches(&self, commit: Commit) -> Result<bool, Finding> {
        let Ok(head) = self.repo.resolve("HEAD") else { return Ok(false) };
        Ok(self.repo.merge_base(commit, head)? == Some(commit))
    }

    /// The commits that a span vouches for. Measuring from nothing, or from another line of history,
    /// takes in no earlier commit.
    fn commits_in(&self, Span { from, to, .. }: &Span) -> Result<Vec<Commit>, Finding> {
        let repo = self.repo;
        let reaches = |commit, from| Ok::<_, Finding>(repo.merge_base(from, commit)? == Some(from));
        let from = match *from {
            Some(from)
                if repo.commit(*to)?.parents.first() != Some(&from) && reaches(*to, from)? =>
            {
                from
            }
            _ => return Ok(vec![*to]),
        };
        let mut commits = Vec::new();
        for commit in repo.between(from, *to)? {
            // A merge of the target into the branch brings changes from before the span.
            match repo.commit(commit)?.parents[..] {
                [first, _, ..] if !reaches(first, from)? => {}
                _ => commits.push(commit),
            }
        }
        Ok(commits)
    }

    fn cover_of_merge(&self, landed: &Span) -> Result<Option<Cover>, Finding> {
        let if_empty = landed.change.is_empty().then(|| Cover::missing(Gap::Empty, Vec::new()));
        let (target, tip) = match self.repo.commit(landed.to)?.parents[..] {
            [_, _, _, ..] => return Ok(Some(Cover::missing(Gap::Octopus, Vec::new()))),
            [target, tip] => (target, tip),
            _ => return Ok(if_empty),
        };
        let Some(branch) = Branch::judge(self, target, tip)? else { return Ok(if_empty) };
        Ok(Some(match branch.cover.status {
            CoverStatus::Covered if !is_same_change(self.repo, &branch.whole, landed)? => Cover {
                gap: Gap::MergeDiffers,
                ..Cover::new(CoverStatus::Mismatch, branch.cover.claims)
            },
            _ => branch.cover,
        }))
    }

    /// The receipts that were measured on the working tree of the change's parent.
    fn fits_of_working_trees(&self, landed: &Span) -> Result<Vec<(usize, Fit)>, Finding> {
        let mut fits = Vec::new();
        for claim in landed.from.into_iter().flat_map(|parent| self.claims_on(parent)) {
            let Some(receipt) = self.unplaced(claim) else { continue };
            let session = match receipt.facts.measured {
                Measured::InSession(base)
                    if Some(base) != landed.from && self.repo.has(base)? =>
                {
                    receipt.fit(self.repo, &Span::new(self.repo, Some(base), landed.to)?)?
                }
                _ => None,
            };
            let fit = if session.is_some() { session } else { receipt.fit(self.repo, landed)? };
            fits.extend(fit.map(|fit| (claim, fit)));
        }
        Ok(fits)
    }

    /// Says why a change is not covered, where a receipt for it is at fault. Nothing that such a
    /// receipt claims can cover anything.
    fn blame_faulty_receipts(
        &self,
        commits: &[Commit],
        coverage: &mut Coverage,
    ) -> Result<(), Finding> {
        let mut child_of = HashMap::new();
        for commit in commits.iter().filter(|commit| !coverage.is_covered(**commit)) {
            child_of.extend(
                self.repo.commit(*commit)?.parents.first().map(|parent| (*parent, *commit)),
            );
        }
        for (index, claim) in self.claims.iter().enumerate() {
            let commit = match (claim, &self.own[index]) {
                (_, OwnCommit::Contradicted(_)) => claim.head(),
                (Claim::Invalid(Claimed { commit, measured }), _) if !coverage.is_spent(index) => {
                    let child = child_of
                        .get(commit)
                        .filter(|_| !matches!(measured, Measured::Committed(_)));
                    Some(*child.unwrap_or(commit)).filter(|blamed| !coverage.is_covered(*blamed))
                }
                _ => continue,
            };
            coverage.record(commit, &self.fault_of(index));
        }
        Ok(())
    }

    /// For a change that a receipt names without being true to it.
    fn fault_of(&self, claim: usize) -> Cover {
        match (&self.claims[claim], &self.own[claim]) {
            (Claim::Invalid(_), _) => Cover::new(CoverStatus::Invalid, vec![claim]),
            (_, OwnCommit::Contradicted(_)) => Cover::new(CoverStatus::Mismatch, vec![claim]),
            _ => Cover::missing(Gap::Plain, Vec::new()),
        }
    }

    fn claims_on(&self, head: Commit) -> impl Iterator<Item = usize> {
        self.by_head.get(&head).into_iter().flatten().copied()
    }

    /// An authentic receipt that its own commit neither confirms nor contradicts.
    fn unplaced(&self, claim: usize) -> Option<Receipt<'a>> {
        self.claims[claim]
            .facts()
            .filter(|_| matches!(self.own[claim], OwnCommit::Other))
            .map(Receipt::new)
    }

    fn cover_by(&self, claim: usize, fit: &Fit) -> Cover {
        let by_name = fit.binding == Binding::Paths || !fit.by_name.is_empty();
        Cover {
            binding: Some(fit.binding),
            by_name,
            ..Cover::new(self.claims[claim].status(), vec![claim])
        }
    }
}
