//! How far a run has come, for a progress bar. It has no effect on the verdict.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Counters that a run updates and another thread may watch.
#[derive(Debug, Default)]
pub struct Progress {
    planned: AtomicU64,
    done: AtomicU64,
    watcher: Option<fn(f64)>,
}

impl Progress {
    /// Work is counted in bytes of a log. Any other item takes about as long as this many.
    pub(crate) const PER_DOCUMENT: u64 = 4000;

    /// For a program without threads: the run calls `watcher` with each new [`Self::fraction`].
    pub fn watched_by(watcher: fn(f64)) -> Self {
        Self { watcher: Some(watcher), ..Self::default() }
    }

    /// From 0 to 1. It can fall back, since more work may be found on the way.
    pub fn fraction(&self) -> f64 {
        let done = self.done.load(Relaxed);
        done as f64 / self.planned.load(Relaxed).max(done).max(1) as f64
    }

    pub(crate) fn plan(&self, work: u64) {
        self.planned.fetch_add(work, Relaxed);
    }

    pub(crate) fn advance(&self, work: u64) {
        self.done.fetch_add(work, Relaxed);
        self.watcher.iter().for_each(|watcher| watcher(self.fraction()));
    }
}
