//! The hidden file beside a log in which a batch is signed.
//!
//! Its name follows from the log's, and a run keeps it locked. So runs take turns, even before the
//! log exists, and a staging file that nobody has locked is what a killed run left.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek as _};
use std::path::{Path, PathBuf};

use sha2::{Digest as _, Sha256};
use tempfile::TempPath;

use super::journal::Journal;
use super::likeness::{self, open};
use crate::cli::{output, save};

pub struct Stage {
    file: File,
    path: PathBuf,
    log: PathBuf,
    keep: bool,
}

impl Stage {
    /// Waits for this run's turn, and finishes or clears what a killed run left.
    pub fn claim(log: &Path) -> io::Result<Self> {
        let log = if log.is_symlink() { log.canonicalize()? } else { log.to_owned() };
        let path = hidden(&log, "batch");
        loop {
            let model = fs::metadata(&log).ok();
            match likeness::create(&path, model.as_ref()) {
                Ok(file) => {
                    // So that whoever may append to the log can wait here too, where that can be had.
                    let _ = model.map(|model| likeness::share_access(&file, &model));
                    file.lock()?;
                    // A rival may have cleared it away before it was locked.
                    if likeness::is_at(&file, &path) {
                        let _ = fs::remove_file(hidden(&log, "whole"));
                        return Ok(Self { file, path, log, keep: false });
                    }
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    wait_or_recover(&path, &log).map_err(|error| {
                        io::Error::other(format!(
                            "its staging file {path:?} is in the way: {error}"
                        ))
                    })?;
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// The log's own path, past any symbolic link.
    pub fn log(&self) -> &Path {
        &self.log
    }

    /// Leaves the file for the next run.
    pub fn keep(&mut self) {
        self.keep = true;
    }

    /// Renames the batch to the log. False if there is a log by now, or the batch was deleted.
    pub fn become_log(self) -> io::Result<bool> {
        self.file.sync_data()?;
        if !likeness::is_at(&self.file, &self.path) {
            return Ok(false);
        }
        let mut staged = TempPath::try_from_path(&self.path)?;
        staged.disable_cleanup(true);
        match staged.persist_noclobber(&self.log) {
            Ok(()) => save::sync_name(&self.log),
            Err(lost) if lost.error.kind() == ErrorKind::AlreadyExists => return Ok(false),
            Err(lost) => return Err(lost.error),
        }
        Ok(true)
    }

    /// Renames a copy of the locked log, with the batch added, over it. An error changes nothing.
    pub fn replace_log(&self, log: &File) -> io::Result<()> {
        let model = log.metadata()?;
        if !likeness::is_replaceable(&model) {
            return Err(ErrorKind::Unsupported.into());
        }
        let path = hidden(&self.log, "whole");
        let mut whole = likeness::create(&path, Some(&model))?;
        let path = TempPath::try_from_path(path)?;
        likeness::share_access(&whole, &model)?;
        for mut source in [log, &self.file] {
            source.rewind()?;
            io::copy(&mut source, &mut whole)?;
        }
        whole.sync_all()?;
        path.persist(&self.log)?;
        save::sync_name(&self.log);
        Ok(())
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if !self.keep && likeness::is_at(&self.file, &self.path) {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Returns once the staging file that is at `path` now has gone.
fn wait_or_recover(path: &Path, log_path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    // NFS locks only a file that is open for writing.
    let Some(left) = if_found(open(path).or_else(|_| File::open(path)))? else { return Ok(()) };
    left.lock()?;
    if !likeness::is_at(&left, path) {
        return Ok(());
    }
    if let Some(journal) = Journal::read(&left)?
        && let Some(log) = if_found(open(log_path))?
        && likeness::owner_may_write(&left.metadata()?, &log.metadata()?)
    {
        log.lock()?;
        if journal.complete(&log)? {
            output::note("An earlier sign was stopped as it appended. Its batch is now complete.");
        }
    }
    fs::remove_file(path)
}

fn if_found(opened: io::Result<File>) -> io::Result<Option<File>> {
    match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// Named by a hash, since the log's own name may leave no room for more.
fn hidden(log: &Path, role: &str) -> PathBuf {
    let name = Sha256::digest(log.file_name().unwrap_or_default().as_encoded_bytes());
    let (prefix, name, suffix) =
        (save::STAGING_PREFIX, faster_hex::hex_string(&name[..8]), save::STAGING_SUFFIX);
    save::parent(log).join(format!("{prefix}{name}-{role}{suffix}"))
}
