//! Appends a batch of receipts, all or none, to a log that others may be reading or appending to.
//!
//! The batch is signed into the log's [`Stage`] first, so a bad payload leaves the log as it was.
//! The log itself is locked only while its end is read or written, so `verify` seldom has to wait.

mod journal;
mod likeness;
mod stage;

use std::fs;
use std::io::{self, BufWriter, ErrorKind, Read as _, Seek as _, SeekFrom, Write as _};
use std::path::Path;

use agent_receipt::issue::{Appended, Payloads, PrivateKey};
use agent_receipt::{File, Finding};

use super::save;
use stage::Stage;

/// One byte more than the longest line that could be a receipt.
const MOST_TAIL: u64 = (64 << 20) + 1;
/// A batch up to this size takes one short write. The log stays the same file, as `tail -f` needs.
const SMALL_BATCH: u64 = 64 << 10;
/// Copying a log this many times a batch's size costs about as much as signing the batch.
const MOST_COPIED: u64 = 32;

pub fn to_log(path: &Path, payloads: &Payloads, key: &PrivateKey) -> Result<Appended, Finding> {
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        let mut finding = save::unwritable(path, "it is not a regular file");
        finding.next = "For tool-call payloads, --out is the log: a file such as calls.jsonl.";
        return Err(finding);
    }
    let batch = Batch { path, payloads, key };
    let mut overtaken = false;
    loop {
        let stage = Stage::claim(path).map_err(|error| batch.failed(error))?;
        let appended = match likeness::open(path) {
            Ok(log) => batch.extend(log, stage, overtaken)?,
            Err(error) if error.kind() == ErrorKind::NotFound => batch.start(stage)?,
            Err(error) => return Err(batch.failed(error)),
        };
        match appended {
            Some(appended) => return Ok(appended),
            None => overtaken = true,
        }
    }
}

struct Batch<'a> {
    /// The log, as the user named it.
    path: &'a Path,
    payloads: &'a Payloads,
    key: &'a PrivateKey,
}

impl Batch<'_> {
    /// Makes the batch a new log. `None` if a log has appeared meanwhile.
    fn start(&self, stage: Stage) -> Result<Option<Appended>, Finding> {
        let appended = self.sign(&stage, None, false)?;
        let started = stage.become_log().map_err(|error| self.failed(error))?;
        Ok(started.then_some(appended))
    }

    /// `None` if the log has changed meanwhile, as when it is rotated, or appended to by way of a
    /// hard link. After that it stays locked throughout, so that this run gets its turn.
    fn extend(
        &self,
        mut log: fs::File,
        mut stage: Stage,
        stay_locked: bool,
    ) -> Result<Option<Appended>, Finding> {
        let failed = |error| self.failed(error);
        log.lock().map_err(failed)?;
        let size = log.metadata().map_err(failed)?.len();
        let (last, line_is_open) = last_line(&mut log).map_err(failed)?;
        let sign = || self.sign(&stage, last, line_is_open);
        let appended = if stay_locked {
            sign()?
        } else {
            log.unlock().map_err(failed)?;
            let appended = sign()?;
            log.lock().map_err(failed)?;
            appended
        };
        if !likeness::is_at(&log, stage.log()) || log.metadata().map_err(failed)?.len() != size {
            return Ok(None);
        }

        let added = stage.file().metadata().map_err(failed)?.len();
        let worth_a_copy = added > SMALL_BATCH && size / MOST_COPIED <= added;
        // A log that cannot be replaced, such as one mounted by itself, can still be appended to.
        if !(worth_a_copy && stage.replace_log(&log).is_ok()) {
            self.in_place(&log, size, &mut stage)?;
        }
        Ok(Some(appended))
    }

    /// All of the batch or, if the disk fills up, none of it.
    fn in_place(&self, log: &fs::File, size: u64, stage: &mut Stage) -> Result<(), Finding> {
        let batch = journal::seal(stage.file(), log).map_err(|error| self.failed(error))?;
        let Err(error) = journal::append(batch, log) else { return Ok(()) };
        let mut finding = self.failed(error);
        if log.set_len(size).is_err() {
            stage.keep();
            finding.next = "Some or all of these receipts may be in the log, and the next sign \
                then adds the rest. Look at the log's end before you sign them again.";
        }
        Err(finding)
    }

    fn sign(
        &self,
        stage: &Stage,
        last: Option<Vec<u8>>,
        line_is_open: bool,
    ) -> Result<Appended, Finding> {
        let last = last.map(|line| File::new(self.path.to_string_lossy(), line));
        let mut out = BufWriter::with_capacity(1 << 16, stage.file());
        out.write_all(if line_is_open { b"\n" } else { b"" })
            .map_err(|error| self.failed(error))?;
        let appended = self.payloads.sign(last.as_ref(), self.key, &mut out)?;
        out.flush().map_err(|error| self.failed(error))?;
        Ok(appended)
    }

    fn failed(&self, error: io::Error) -> Finding {
        save::unwritable(self.path, error)
    }
}

/// The last line that is not blank, and whether the file ends without a line break after it.
fn last_line(log: &mut fs::File) -> io::Result<(Option<Vec<u8>>, bool)> {
    let size = log.seek(SeekFrom::End(0))?;
    let mut window = 4096;
    loop {
        let mut tail = Vec::new();
        log.seek(SeekFrom::Start(size.saturating_sub(window)))?;
        log.read_to_end(&mut tail)?;
        let content = tail.trim_ascii_end();
        let line_break = content.iter().rposition(|byte| *byte == b'\n');
        if line_break.is_some() || window >= size.min(MOST_TAIL) {
            let line = &content[line_break.map_or(0, |index| index + 1)..];
            // Editors on Windows save an empty file as a byte-order mark.
            let blank =
                window >= size && line_break.is_none() && matches!(line, b"" | b"\xEF\xBB\xBF");
            return Ok(((!blank).then(|| line.to_vec()), !blank && !tail.ends_with(b"\n")));
        }
        window *= 4;
    }
}
