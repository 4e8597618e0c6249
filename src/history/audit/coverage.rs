//! The best that the receipts do for each change.

use std::collections::HashMap;

use crate::history::Binding;
use crate::object_id::Commit;
use crate::verdict::named_enum;

named_enum! {
    /// How a landed change stands. Where several apply, the last of these counts.
    pub enum CoverStatus {
        /// No receipt is true to it.
        Missing = "missing",
        /// Its receipt does not verify.
        Invalid = "invalid",
        /// Git contradicts its receipt.
        Mismatch = "mismatch",
        /// Its receipt is authentic, and records failed work.
        FailedWork = "failed-work",
        /// Receipts of passing work are true to it.
        Covered = "covered",
    }
}

/// What more is known of why a change is not covered. Apart from `Empty`, it only chooses the words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Plain,
    /// The commit changes nothing, and so needs no receipt.
    Empty,
    /// It merges several branches at once.
    Octopus,
    /// A receipt has its hash, but was measured on the working tree after it.
    OnlyNamed,
    /// Its branch has receipts, which would not pass the gate.
    PartOfBranch,
    ContentRequired,
    /// The merge brings something else than its branch does.
    MergeDiffers,
}

#[derive(Clone)]
pub struct Cover {
    pub status: CoverStatus,
    pub binding: Option<Binding>,
    /// Whether some path is tied by its name alone.
    pub by_name: bool,
    pub gap: Gap,
    /// The indexes of the receipts concerned.
    pub claims: Vec<usize>,
}

impl Cover {
    pub fn new(status: CoverStatus, claims: Vec<usize>) -> Self {
        Self { status, binding: None, by_name: false, gap: Gap::Plain, claims }
    }

    pub fn missing(gap: Gap, claims: Vec<usize>) -> Self {
        Self { gap, ..Self::new(CoverStatus::Missing, claims) }
    }

    fn rank(&self) -> impl Ord + use<> {
        (self.status, !self.by_name, self.binding, self.gap)
    }
}

pub struct Coverage {
    /// In the order of the population.
    pub changes: Vec<(Commit, Cover)>,
    places: HashMap<Commit, usize>,
    /// By claim: whether it is the receipt of some change. A receipt serves one change, once.
    spent: Vec<bool>,
    require_content: bool,
}

impl Coverage {
    pub(super) fn new(commits: &[Commit], claims: usize, require_content: bool) -> Self {
        Self {
            changes: commits
                .iter()
                .map(|commit| (*commit, Cover::missing(Gap::Plain, Vec::new())))
                .collect(),
            places: commits.iter().copied().zip(0..).collect(),
            spent: vec![false; claims],
            require_content,
        }
    }

    /// Commits outside the population are passed over.
    pub(super) fn record(&mut self, commits: impl IntoIterator<Item = Commit>, found: &Cover) {
        let cover = match found.status {
            CoverStatus::Covered if found.by_name && self.require_content => {
                Cover::missing(Gap::ContentRequired, found.claims.clone())
            }
            CoverStatus::Covered => found.clone(),
            _ => Cover { binding: None, by_name: false, ..found.clone() },
        };
        for place in commits.into_iter().filter_map(|commit| self.places.get(&commit)) {
            let (_, best) = &mut self.changes[*place];
            if cover.rank() > best.rank() {
                *best = cover.clone();
            } else if cover.status == best.status {
                let new = Vec::from_iter(
                    cover.claims.iter().filter(|claim| !best.claims.contains(claim)),
                );
                best.claims.extend(new);
            }
            if found.status != CoverStatus::Missing {
                cover.claims.iter().for_each(|claim| self.spent[*claim] = true);
            }
        }
    }

    /// Adds an unaudited change, so that it can use up a receipt.
    pub(super) fn add_earlier(&mut self, commit: Commit) {
        self.places.insert(commit, self.changes.len());
        self.changes.push((commit, Cover::missing(Gap::Plain, Vec::new())));
    }

    pub(super) fn forget_earlier(&mut self, audited: usize) {
        for (commit, cover) in self.changes.drain(audited..) {
            self.places.remove(&commit);
            cover.claims.iter().for_each(|claim| self.spent[*claim] = false);
        }
        let served = self.changes.iter().filter(|(_, cover)| cover.status != CoverStatus::Missing);
        served.flat_map(|(_, cover)| &cover.claims).for_each(|claim| self.spent[*claim] = true);
    }

    pub fn is_spent(&self, claim: usize) -> bool {
        self.spent[claim]
    }

    pub(super) fn holds(&self, commit: Commit) -> bool {
        self.places.contains_key(&commit)
    }

    pub(super) fn of(&self, commit: Commit) -> Option<&Cover> {
        Some(&self.changes[*self.places.get(&commit)?].1)
    }

    pub(super) fn is_covered(&self, commit: Commit) -> bool {
        self.of(commit).is_some_and(|cover| cover.status == CoverStatus::Covered)
    }

    /// Whether no other receipt could do better for it.
    pub(super) fn is_settled(&self, commit: Commit) -> bool {
        self.of(commit).is_some_and(|cover| cover.status == CoverStatus::Covered && !cover.by_name)
    }

    pub(super) fn unsettled(&self) -> Vec<Commit> {
        self.changes
            .iter()
            .map(|(commit, _)| *commit)
            .filter(|commit| !self.is_settled(*commit))
            .collect()
    }
}
