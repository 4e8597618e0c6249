//! What the rules need to know of a repository. `git/` reads it.
//!
//! Every answer rests only on objects that were checked against their ids. An error says why the
//! repository cannot answer, and is never a failure of a receipt.

use std::path::Path;
use std::sync::Arc;

use crate::object_id::{Commit, ObjectId};
use crate::verdict::Finding;

pub trait Repository: Sync {
    /// The path by which git knows a file, if that lies in the work tree.
    fn path_in_work_tree(&self, file: &Path) -> Option<String>;

    /// The commit that a hash, a branch, a tag or an expression such as `HEAD~2` names.
    fn resolve(&self, revision: &str) -> Result<Commit, Finding>;

    /// Whether the repository has such a commit. A receipt may name one that was never fetched.
    fn has(&self, commit: Commit) -> Result<bool, Finding>;

    fn commit(&self, commit: Commit) -> Result<Arc<CommitFacts>, Finding>;

    /// The best common ancestor, as `git merge-base` picks it. Nothing for unrelated histories.
    fn merge_base(&self, one: Commit, other: Commit) -> Result<Option<Commit>, Finding>;

    /// The commits that `tip` reaches and `base` does not, as `git rev-list base..tip` lists them.
    fn between(&self, base: Commit, tip: Commit) -> Result<Vec<Commit>, Finding>;

    /// The paths whose content or mode differs, sorted, with no rename detection. Without `from`,
    /// every path of `to`.
    fn change(&self, from: Option<Commit>, to: Commit) -> Result<Vec<Changed>, Finding>;

    /// Nothing if the commit has no file, link or submodule at that path.
    fn version(&self, commit: Commit, path: &str) -> Result<Option<Version>, Finding>;

    /// An error for one that is past [`crate::limits::BLOB_BYTES`].
    fn blob(&self, blob: ObjectId) -> Result<Vec<u8>, Finding>;
}

pub struct CommitFacts {
    pub tree: ObjectId,
    pub parents: Vec<Commit>,
    /// The first line of its message.
    pub subject: String,
    /// The committer's word.
    pub time: Option<jiff::Timestamp>,
}

/// One path of a change. It is absent on the side that has no version.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Changed {
    /// With `/` between folders. A byte that is not UTF-8 is spelled as in reports.
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    pub mode: Mode,
    /// A blob, or for a submodule its commit.
    pub id: ObjectId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Executable,
    Link,
    Submodule,
}
