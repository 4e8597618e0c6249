//! Opens `--repo`, which takes the `git` feature.

use std::path::Path;

use crate::history::repository::Repository;
use crate::verdict::Finding;

#[cfg(feature = "git")]
pub fn open(path: &Path) -> Result<Box<dyn Repository>, Finding> {
    Ok(Box::new(crate::git::open(path)?))
}

#[cfg(not(feature = "git"))]
pub fn open(_: &Path) -> Result<Box<dyn Repository>, Finding> {
    Err(super::settings::usage("this build cannot read a repository")
        .next("Use the command line, or turn on the library's `git` feature."))
}
