//! A git repository, read in process.
//!
//! It comes from the party under audit, so only objects and refs are read. Replace refs, grafts,
//! the list of shallow commits, commit-graphs, attributes and the environment play no part. The one
//! setting that is read names the hash function, and with the wrong one no object matches its id.

mod ancestry;
mod change;
mod commit;
mod delta;
mod layout;
mod objects;
mod pack;
mod refs;
mod revision;
#[cfg(test)]
mod tests;
mod tree;

use std::path::Path;
use std::sync::Arc;

use gix_object::Kind;
use quick_cache::sync::Cache;

use self::ancestry::Ancestry;
use self::layout::Layout;
use self::objects::{Objects, Unread};
use self::refs::Refs;
use self::tree::Tree;
use crate::encoding::shown;
use crate::history::repository::{Changed, CommitFacts, Repository, Version};
use crate::object_id::{Commit, ObjectId};
use crate::verdict::{Code, Finding};

/// About 30 MiB.
const CACHED_COMMITS: usize = 100_000;

pub struct Git {
    layout: Layout,
    refs: Refs,
    objects: Objects,
    commits: Cache<Commit, Arc<CommitFacts>>,
    trees: SizedCache<ObjectId, Tree>,
}

/// The repository at this folder, or at the nearest one above it.
pub fn open(path: &Path) -> Result<Git, Finding> {
    let layout = Layout::find(path)?;
    Ok(Git {
        refs: Refs::new(&layout),
        objects: Objects::open(&layout.common.join("objects"), layout.hash)?,
        commits: Cache::new(CACHED_COMMITS),
        trees: sized_cache(Tree::size),
        layout,
    })
}

impl Git {
    /// The top folder of the work tree. Nothing for a bare repository.
    pub fn top_folder(&self) -> Option<&Path> {
        self.layout.top.as_deref()
    }

    /// The branch that is checked out, without `refs/heads/`. Nothing if HEAD is detached.
    pub fn branch(&self) -> Result<Option<String>, Finding> {
        self.refs.branch()
    }

    fn read(&self, id: ObjectId, kind: Kind) -> Result<Vec<u8>, Finding> {
        self.objects.read_as(id, kind).map_err(|why| self.explain(id, kind, why))
    }

    /// Nothing if the repository lacks it.
    fn find_commit(&self, id: Commit) -> Result<Option<Arc<CommitFacts>>, Finding> {
        if let Some(facts) = self.commits.get(&id) {
            return Ok(Some(facts));
        }
        let bytes = match self.objects.read_as(id.0, Kind::Commit) {
            Err(Unread::Absent | Unread::OtherKind) => return Ok(None),
            read => read.map_err(|why| self.explain(id.0, Kind::Commit, why))?,
        };
        let facts = commit::parse(&bytes, id.0.as_bytes().len())
            .map(Arc::new)
            .ok_or_else(|| damaged(format_args!("the commit {id} is malformed")))?;
        self.commits.insert(id, facts.clone());
        Ok(Some(facts))
    }

    fn tree(&self, id: ObjectId) -> Result<Arc<Tree>, Finding> {
        if let Some(tree) = self.trees.get(&id) {
            return Ok(tree);
        }
        let tree = Tree::parse(self.read(id, Kind::Tree)?, id.as_bytes().len())
            .map(Arc::new)
            .map_err(|fault| damaged(format_args!("the tree {id} {fault}")))?;
        self.trees.insert(id, tree.clone());
        Ok(tree)
    }

    fn explain(&self, id: ObjectId, kind: Kind, why: Unread) -> Finding {
        match why {
            Unread::Absent => self.lacks(id, kind),
            Unread::OtherKind => damaged(format_args!("the object {id} is not a {kind}")),
            Unread::Damaged(fault) => damaged(format_args!("the {kind} {id} {fault}")),
            Unread::TooLarge(size) => {
                past_limit(format_args!("the {kind} {id} is too large to read ({size} bytes)"))
            }
        }
    }

    fn lacks(&self, id: ObjectId, kind: Kind) -> Finding {
        let (what, next) = match kind {
            Kind::Commit if self.layout.is_shallow() => ("shallow clone", UNSHALLOW),
            Kind::Blob | Kind::Tree if self.objects.is_partial() => ("partial clone", REFETCH),
            _ => ("repository", "Fetch it with `git fetch origin`, or clone the repository again."),
        };
        Finding::new(Code::Unreadable, format_args!("the {what} lacks the {kind} {id}")).next(next)
    }
}

const UNSHALLOW: &str = "Run `git fetch --unshallow`. In CI, set `fetch-depth: 0` on GitHub or \
    `GIT_DEPTH: 0` on GitLab.";
const REFETCH: &str = "Run `git fetch --refetch --no-filter`, or clone without `--filter`.";

impl Repository for Git {
    fn path_in_work_tree(&self, file: &Path) -> Option<String> {
        let (top, file) = (self.top_folder()?.canonicalize().ok()?, file.canonicalize().ok()?);
        let names = file.strip_prefix(top).ok()?.iter().map(|name| shown(name.as_encoded_bytes()));
        Some(Vec::from_iter(names).join("/"))
    }

    fn resolve(&self, revision: &str) -> Result<Commit, Finding> {
        revision::resolve(self, revision)
    }

    fn has(&self, commit: Commit) -> Result<bool, Finding> {
        Ok(self.find_commit(commit)?.is_some())
    }

    fn commit(&self, commit: Commit) -> Result<Arc<CommitFacts>, Finding> {
        self.find_commit(commit)?.ok_or_else(|| self.lacks(commit.0, Kind::Commit))
    }

    fn merge_base(&self, one: Commit, other: Commit) -> Result<Option<Commit>, Finding> {
        Ancestry::new(self).merge_base(one, other)
    }

    fn between(&self, base: Commit, tip: Commit) -> Result<Vec<Commit>, Finding> {
        Ancestry::new(self).between(base, tip)
    }

    fn change(&self, from: Option<Commit>, to: Commit) -> Result<Vec<Changed>, Finding> {
        let from = from.map(|from| self.commit(from)).transpose()?;
        change::between_trees(self, from.map(|from| from.tree), self.commit(to)?.tree)
    }

    fn version(&self, commit: Commit, path: &str) -> Result<Option<Version>, Finding> {
        let mut folder = self.tree(self.commit(commit)?.tree)?;
        let mut names = path.split('/');
        let file = names.next_back().unwrap_or_default();
        for name in names {
            let Some(inner) = folder.folder(name) else { return Ok(None) };
            folder = self.tree(inner)?;
        }
        Ok(folder.file(file))
    }

    fn blob(&self, blob: ObjectId) -> Result<Vec<u8>, Finding> {
        self.read(blob, Kind::Blob)
    }
}

fn damaged(what: impl std::fmt::Display) -> Finding {
    Finding::new(Code::Unreadable, format_args!("the repository is damaged: {what}"))
        .next("Run `git fsck` to see the damage, and clone the repository again.")
}

fn past_limit(what: impl std::fmt::Display) -> Finding {
    Finding::new(Code::PastLimit, what)
        .next("Compare a smaller change, and keep very large files in Git LFS.")
}

/// A cache that is bounded in bytes. It has shards, so that threads seldom wait for one another.
type SizedCache<K, V> = Cache<K, Arc<V>, BySize<V>>;

struct BySize<V>(fn(&V) -> usize);

impl<V> Clone for BySize<V> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<K, V> quick_cache::Weighter<K, Arc<V>> for BySize<V> {
    fn weight(&self, _: &K, value: &Arc<V>) -> u64 {
        const BOOKKEEPING: u64 = 128;
        self.0(value) as u64 + BOOKKEEPING
    }
}

fn sized_cache<K: Eq + std::hash::Hash, V>(size: fn(&V) -> usize) -> SizedCache<K, V> {
    // Few expected items mean few shards, and so room in each for the tree of a very large folder.
    const ITEMS: usize = 256;
    Cache::with_weighter(ITEMS, 32 << 20, BySize(size))
}
