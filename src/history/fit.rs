//! What ties a receipt to a change: its commit, the bytes, or only the file names.

use std::collections::HashMap;
use std::sync::Arc;

use super::content;
use super::listing::{Receipt, find, is_issuers_own};
use super::repository::{Changed, Mode, Repository, Version};
use crate::object_id::Commit;
use crate::verdict::wording::listed;
use crate::verdict::{Code, Finding, named_enum};
use crate::work::Measured;

named_enum! {
    /// What ties a receipt to a change, from the weakest to the strongest.
    pub enum Binding {
        /// File names alone. It was measured on the working tree of the change's parent.
        Paths = "paths",
        /// The bytes: by its content hashes, or by the same result or patch as its own commit's.
        Content = "content",
        /// Its `headHash`.
        Commit = "commit",
    }
}

/// The change from one commit, or from nothing, to another.
#[derive(Clone)]
pub struct Span {
    pub from: Option<Commit>,
    pub to: Commit,
    pub change: Arc<[Changed]>,
}

impl Span {
    pub fn new(repo: &dyn Repository, from: Option<Commit>, to: Commit) -> Result<Self, Finding> {
        Ok(Self { from, to, change: repo.change(from, to)?.into() })
    }

    /// A commit against its first parent.
    pub fn of(repo: &dyn Repository, commit: Commit) -> Result<Self, Finding> {
        Self::new(repo, repo.commit(commit)?.parents.first().copied(), commit)
    }
}

/// A span that a receipt is true to.
#[derive(Clone)]
pub struct Fit {
    pub span: Span,
    pub binding: Binding,
    /// Under `content`, the paths that no hash can speak for: links, submodules and changes of mode.
    pub by_name: Vec<String>,
}

impl Fit {
    pub fn new(span: &Span, binding: Binding) -> Self {
        Self { span: span.clone(), binding, by_name: Vec::new() }
    }
}

/// How a receipt stands to the commit that it names.
pub enum OwnCommit {
    /// It is exactly that commit's change.
    True(Fit),
    /// It says that it was measured there, and git contradicts it.
    Contradicted(Finding),
    /// It may have been measured on a working tree, or the repository lacks that commit.
    Other,
}

impl OwnCommit {
    pub fn fit(&self) -> Option<&Fit> {
        if let Self::True(fit) = self { Some(fit) } else { None }
    }
}

impl Receipt<'_> {
    /// `proposed_base` is the gate's.
    pub fn own_commit(
        &self,
        repo: &dyn Repository,
        proposed_base: Option<Commit>,
    ) -> Result<OwnCommit, Finding> {
        let facts = self.facts;
        let Some(head) = facts.commit() else { return Ok(OwnCommit::Other) };
        if !repo.has(head)? {
            return Ok(OwnCommit::Other);
        }
        let hinted = match facts.measured {
            Measured::Committed(Some(base)) | Measured::InSession(base) if repo.has(base)? => {
                Some(Some(base))
            }
            Measured::Committed(None) => Some(None),
            _ => None,
        };
        let first_parent = repo.commit(head)?.parents.first().copied();
        let mut bases =
            Vec::from_iter(hinted.into_iter().chain(proposed_base.map(Some)).chain([first_parent]));
        bases.dedup();

        let mut first_objection = None;
        for base in bases {
            let span = Span::new(repo, base, head)?;
            match self.objection(repo, &span)? {
                None if self.was_committed(repo, &span)? => {
                    return Ok(OwnCommit::True(Fit::new(&span, Binding::Commit)));
                }
                None if matches!(facts.measured, Measured::Committed(_)) => {
                    first_objection.get_or_insert_with(lines_differ);
                }
                objection => first_objection = first_objection.or(objection),
            }
        }
        Ok(match (first_objection, facts.measured, hinted) {
            (Some(objection), Measured::Committed(_), Some(_)) => {
                OwnCommit::Contradicted(objection)
            }
            _ => OwnCommit::Other,
        })
    }

    /// Why the receipt is not exactly this change, if it is not.
    pub fn objection(
        &self,
        repo: &dyn Repository,
        span: &Span,
    ) -> Result<Option<Finding>, Finding> {
        let object = |message: &str, paths: &[&str]| {
            let message = format!("{message}: {}", listed(paths, 10));
            let from = span.from.map_or("nothing".to_owned(), Commit::short);
            let compared = format!("the change from {from} to {}", span.to.short());
            Ok(Some(
                Finding::new(Code::GitMismatch, message)
                    .values(compared, "a receipt of another change"),
            ))
        };
        let (unlisted, unchanged) =
            (self.unlisted(repo, &span.change)?, self.unchanged(&span.change));
        if !unlisted.is_empty() {
            return object("git shows changed paths that it does not list", &unlisted);
        } else if !unchanged.is_empty() {
            return object("it lists paths that git shows unchanged", &unchanged);
        } else if !self.facts.uncommitted.is_empty() {
            return object(
                "it had uncommitted files",
                &Vec::from_iter(self.facts.uncommitted.iter().map(AsRef::as_ref)),
            );
        }
        let wrong = self.wrong_hashes(repo, span)?;
        if wrong.is_empty() {
            Ok(None)
        } else {
            object("its content hashes are not those of git's files", &wrong)
        }
    }

    /// Unstaged edits to the very files that the last commit changed look like that commit. Their
    /// lines tell them apart, and no diff setting changes lines added less lines deleted.
    fn was_committed(&self, repo: &dyn Repository, span: &Span) -> Result<bool, Finding> {
        let facts = self.facts;
        // Anyone can add the hint, unless it is signed. Hashes show the same without it.
        let is_shown = facts.hint_is_signed || self.paths_without_hash(span).is_some();
        match (facts.measured, facts.lines) {
            (Measured::Committed(_), lines) if is_shown || lines.is_none() => Ok(true),
            // In a session, only what is not yet committed counts as lines.
            (Measured::InSession(base), Some((0, 0))) if span.from == Some(base) => Ok(true),
            (_, Some((added, deleted))) => {
                let counted = span
                    .change
                    .iter()
                    .filter(|one| self.touches(&one.path) || !is_issuers_own(&one.path));
                let net: Result<i64, _> = counted.map(|one| content::net_lines(repo, one)).sum();
                Ok(i128::from(added) - i128::from(deleted) == net?.into())
            }
            (_, None) => Ok(false),
        }
    }

    /// The paths whose stated hash is not that of the file at the span's end.
    fn wrong_hashes(&self, repo: &dyn Repository, span: &Span) -> Result<Vec<&str>, Finding> {
        let mut wrong = Vec::new();
        for file in &self.facts.file_hashes {
            let Some(hash) = file.sha256 else { continue };
            let holds = match version_at(repo, span, &file.path)? {
                // The issuer hashes what a link points to.
                Some(Version { mode: Mode::Link, .. }) => true,
                Some(Version { mode: Mode::File | Mode::Executable, id }) => {
                    content::has_hash(repo, id, hash)?
                }
                Some(Version { mode: Mode::Submodule, .. }) | None => false,
            };
            wrong.extend((!holds).then_some(&*file.path));
        }
        Ok(wrong)
    }

    /// Ties a receipt whose own commit is of no help to a span: by its hashes, or else by names.
    pub fn fit(&self, repo: &dyn Repository, span: &Span) -> Result<Option<Fit>, Finding> {
        if !self.lists(repo, &span.change)? || !self.wrong_hashes(repo, span)?.is_empty() {
            return Ok(None);
        }
        if let Some(by_name) = self.paths_without_hash(span) {
            return Ok(Some(Fit { by_name, ..Fit::new(span, Binding::Content) }));
        }
        let on_working_tree = !matches!(self.facts.measured, Measured::Committed(_));
        let on_parent = repo.commit(span.to)?.parents.first().copied() == self.facts.commit();
        let names_fit =
            on_working_tree && on_parent && span.from.is_some() && !span.change.is_empty();
        Ok(names_fit.then(|| Fit::new(span, Binding::Paths)))
    }

    /// Nothing unless the receipt's hashes speak for every listed file that a hash could speak for.
    fn paths_without_hash(&self, span: &Span) -> Option<Vec<String>> {
        let hashes = HashMap::<&str, _>::from_iter(
            self.facts.file_hashes.iter().map(|file| (&*file.path, file.sha256)),
        );
        let (mut by_name, mut by_content) = (Vec::new(), 0);
        for Changed { path, before, after } in
            span.change.iter().filter(|one| self.touches(&one.path))
        {
            let old_mode = before.map_or(Mode::File, |old| old.mode);
            let changes_mode = after.is_some_and(|new| new.mode != old_mode);
            match (after, hashes.get(path.as_str())?) {
                (Some(Version { mode: Mode::Link | Mode::Submodule, .. }), _) => {
                    by_name.push(path.clone())
                }
                (_, Some(_)) if changes_mode => {
                    by_content += 1;
                    by_name.push(path.clone());
                }
                (None, _) | (_, Some(_)) => by_content += 1,
                (Some(_), None) => return None,
            }
        }
        (by_content > 0).then_some(by_name)
    }
}

fn lines_differ() -> Finding {
    let message = "its count of lines is not git's, and only an unsigned `measuredFrom` says that it was measured on that commit";
    Finding::new(Code::GitMismatch, message).next(
        "It may be the receipt of later, uncommitted edits. If .gitattributes hides lines from \
        the count, ask for a receipt with content hashes.",
    )
}

fn version_at(repo: &dyn Repository, span: &Span, path: &str) -> Result<Option<Version>, Finding> {
    find(&span.change, path)
        .map_or_else(|| repo.version(span.to, path), |changed| Ok(changed.after))
}

/// Whether `landed` brings what `made` does, and nothing else: each path has the same result or,
/// where the target had moved on, the same patch.
pub fn is_same_change(repo: &dyn Repository, made: &Span, landed: &Span) -> Result<bool, Finding> {
    if landed.change.is_empty()
        || !landed.change.iter().all(|one| find(&made.change, &one.path).is_some())
    {
        return Ok(false);
    }
    // The same result from another start also vouches for the way to that start, unless the
    // target has been there.
    let starts_upstream = || match made.from.zip(landed.from) {
        Some((ours, theirs)) => Ok::<_, Finding>(repo.merge_base(ours, theirs)? == Some(ours)),
        None => Ok(made.from.is_none()),
    };
    let mut needs_upstream_start = false;
    for ours in made.change.iter() {
        let result = match find(&landed.change, &ours.path) {
            Some(theirs)
                if ours == theirs
                    || content::patch_id(repo, ours)? == content::patch_id(repo, theirs)? =>
            {
                continue;
            }
            Some(theirs) if !passes_through(repo, made, theirs)? => return Ok(false),
            Some(theirs) => {
                needs_upstream_start = true;
                theirs.after
            }
            None => repo.version(landed.to, &ours.path)?,
        };
        if result != ours.after {
            return Ok(false);
        }
    }
    Ok(!needs_upstream_start || starts_upstream()?)
}

/// Whether one of the span's commits has the version that `landed` replaces. Otherwise the same
/// result undoes what others did to the file meanwhile.
fn passes_through(repo: &dyn Repository, made: &Span, landed: &Changed) -> Result<bool, Finding> {
    let Some(from) = made.from else { return Ok(false) };
    for commit in repo.between(from, made.to)? {
        if repo.version(commit, &landed.path)? == landed.before {
            return Ok(true);
        }
    }
    Ok(false)
}
