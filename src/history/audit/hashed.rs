//! Receipts whose own commit is gone, or never was: only their content hashes can find a change.

use std::borrow::Cow;
use std::collections::HashSet;

use super::moved::{Index, KEY_PATHS};
use super::{Audit, Cover, Coverage};
use crate::digest::Digest;
use crate::history::content;
use crate::history::fit::{Binding, Fit, Span};
use crate::history::listing::Receipt;
use crate::history::repository::{Changed, Mode, Repository, Version};
use crate::object_id::Commit;
use crate::verdict::Finding;
use crate::work::{Measured, WorkFacts};

/// The longest rebased run that is looked for without its branch.
const LONGEST_RUN: usize = 250;

pub struct Hashed<'a> {
    audit: &'a Audit<'a>,
    /// By path and hash. A deleted file has none.
    index: Index<(&'a str, Option<Digest>)>,
    is_empty: bool,
}

impl<'a> Hashed<'a> {
    pub fn new(audit: &'a Audit, coverage: &Coverage) -> Self {
        let keys = |claim: usize| {
            let hashes = &audit.unplaced(claim)?.facts.file_hashes;
            let keys = Vec::from_iter(hashes.iter().map(|file| (&*file.path, file.sha256)));
            (!keys.is_empty()).then_some((claim, keys))
        };
        let unspent = Vec::from_iter(
            (0..audit.claims.len()).filter(|claim| !coverage.is_spent(*claim)).filter_map(keys),
        );
        Self { audit, is_empty: unspent.is_empty(), index: Index::new(unspent) }
    }

    pub fn cover(&self, landed: &Span, coverage: &mut Coverage) -> Result<(), Finding> {
        let (audit, mut keys) = (self.audit, Vec::new());
        for Changed { path, after, .. } in
            landed.change.iter().take(if self.is_empty { 0 } else { KEY_PATHS })
        {
            match after {
                Some(Version { mode: Mode::File | Mode::Executable, id }) => {
                    keys.extend(
                        content::checkout_hashes(audit.repo, *id)?
                            .map(|hash| (path.as_str(), Some(hash))),
                    );
                }
                Some(_) => {}
                None => keys.push((path.as_str(), None)),
            }
        }
        for claim in self.index.candidates(&keys, |claim| !coverage.is_spent(claim)) {
            let Some(last) = audit.claims[claim].facts() else { continue };
            let (mut series, mut whole) = (vec![claim], Cow::Borrowed(last));
            while !coverage.is_settled(landed.to) {
                if let Some(fit) = self.fit(&Receipt::new(&whole), landed, coverage)? {
                    let status = series.iter().map(|claim| audit.claims[*claim].status()).min();
                    let own = audit.cover_by(claim, &fit);
                    let cover =
                        Cover { status: status.unwrap_or(own.status), claims: series, ..own };
                    coverage.record(audit.commits_in(&fit.span)?, &cover);
                    break;
                }
                // A branch may have had a receipt for each commit, each measured from the one before.
                let Measured::Committed(Some(base)) = whole.measured else { break };
                let is_free = |claim: &usize| !coverage.is_spent(*claim) && !series.contains(claim);
                let earlier = audit
                    .claims_on(base)
                    .filter(is_free)
                    .filter_map(|claim| Some((claim, audit.unplaced(claim)?.facts)));
                let best = earlier.max_by_key(|(claim, _)| audit.claims[*claim].status());
                let Some((earlier, facts)) = best.filter(|_| series.len() < LONGEST_RUN) else {
                    break;
                };
                series.push(earlier);
                join(audit.repo, facts, whole.to_mut(), landed)?;
            }
        }
        Ok(())
    }

    fn fit(
        &self,
        receipt: &Receipt,
        landed: &Span,
        coverage: &Coverage,
    ) -> Result<Option<Fit>, Finding> {
        let repo = self.audit.repo;
        let Some(fit) = receipt.fit(repo, landed)?.filter(|fit| fit.binding == Binding::Content)
        else {
            return Ok(None);
        };
        Ok(match self.run_before(receipt, landed, coverage)? {
            Some(run) => Some(receipt.fit(repo, &run)?.unwrap_or(fit)),
            // Hashes give the result alone, which may also undo what landed since the base.
            None if matches!(receipt.facts.measured, Measured::Committed(Some(_))) => None,
            None => Some(fit),
        })
    }

    /// The parent of `landed`, if a receipt of the commit that is gone covers it.
    fn landed_as(&self, gone: Commit, landed: &Span, coverage: &Coverage) -> Option<Commit> {
        let claims = &coverage.of(landed.from?)?.claims;
        landed.from.filter(|_| self.audit.claims_on(gone).any(|claim| claims.contains(&claim)))
    }

    /// Whether the run starts as the receipt's base does, and changes all that it lists. A series
    /// may list a file that it put back, or added and deleted again.
    fn is_whole(
        &self,
        receipt: &Receipt,
        base: Option<Commit>,
        run: &Span,
    ) -> Result<bool, Finding> {
        let (repo, unchanged) = (self.audit.repo, receipt.unchanged(&run.change));
        let Some(base) = base else { return Ok(unchanged.is_empty()) };
        for one in run.change.iter() {
            if repo.version(base, &one.path)? != one.before {
                return Ok(false);
            }
        }
        for path in unchanged {
            let mut hashes = receipt.facts.file_hashes.iter();
            let is_kept = hashes.any(|file| *file.path == *path && file.sha256.is_some());
            let version = repo.version(run.to, path)?;
            if version != repo.version(base, path)? || version.is_some() != is_kept {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The shortest stretch of uncovered commits up to `landed` that is all that the receipt measured.
    fn run_before(
        &self,
        receipt: &Receipt,
        landed: &Span,
        coverage: &Coverage,
    ) -> Result<Option<Span>, Finding> {
        let repo = self.audit.repo;
        let base = match receipt.facts.measured {
            Measured::Committed(Some(base)) if repo.has(base)? => Some(base),
            Measured::Committed(Some(gone)) => match self.landed_as(gone, landed, coverage) {
                None => return Ok(None),
                parent => parent,
            },
            _ => None,
        };
        let mut run = landed.clone();
        for _ in 0..LONGEST_RUN {
            if self.is_whole(receipt, base, &run)? {
                return Ok(Some(run));
            }
            let Some(earlier) = run.from.filter(|earlier| !coverage.is_covered(*earlier)) else {
                break;
            };
            let earlier = Span::of(repo, earlier)?;
            if !receipt.lists(repo, &earlier.change)? {
                break;
            }
            run = Span::new(repo, earlier.from, landed.to)?;
        }
        Ok(None)
    }
}

/// Extends `later` back over the receipt of its base. A later hash replaces an earlier one.
fn join(
    repo: &dyn Repository,
    earlier: &WorkFacts,
    later: &mut WorkFacts,
    landed: &Span,
) -> Result<(), Finding> {
    let mut replaced = HashSet::<&str>::from_iter(later.touched.iter().map(AsRef::as_ref));
    // No receipt lists the old name of a renamed file. Left unlisted, it must pair with a new one.
    // If the series itself made that file, only its hash under a new name tells it from a dropped one.
    let later_hashes = HashSet::<_>::from_iter(later.file_hashes.iter().map(|file| file.sha256));
    let base = match earlier.measured {
        Measured::Committed(Some(base)) if repo.has(base)? => Some(base),
        _ => landed.from,
    };
    for file in earlier.file_hashes.iter().filter(|file| file.sha256.is_some()) {
        let before = base.map(|base| repo.version(base, &file.path)).transpose()?.flatten();
        let may_have_moved = before.is_some() || later_hashes.contains(&file.sha256);
        if may_have_moved && repo.version(landed.to, &file.path)?.is_none() {
            replaced.insert(&file.path);
        }
    }
    let hashes = earlier.file_hashes.iter().filter(|file| !replaced.contains(&*file.path));
    let touched = earlier.touched.iter().filter(|path| !replaced.contains(&***path));
    later.file_hashes = later.file_hashes.iter().chain(hashes).cloned().collect();
    later.touched = later.touched.iter().chain(touched).cloned().collect();
    later.measured = earlier.measured;
    Ok(())
}
