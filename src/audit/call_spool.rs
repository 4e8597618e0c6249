//! Keeps verified calls out of memory, until the run's verdict says which of them are rows.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::input::Spool;
use crate::json::Position;
use crate::report::rows::{CallRow, KeptCalls, Take};
use crate::verdict::Signer;

/// A log's records are written in chunks of about this size.
pub const CHUNK: usize = 64 << 10;

/// One call.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub at: Position,
    pub hash: Digest,
    pub time: Option<Timestamp>,
    pub agent: Option<String>,
    pub tool: Option<String>,
    pub decision: Option<String>,
    pub has_value: bool,
}

pub struct CallSpool {
    pub spool: Spool,
    /// Each log, and where its records lie.
    pub logs: Vec<(Arc<str>, Vec<Range<u64>>)>,
    /// Whether some receipt was given twice. Only then is each hash remembered.
    pub has_copies: bool,
    pub signer: Signer,
}

impl CallSpool {
    /// Each call once, in the order of the logs.
    pub fn replay(
        &self,
        is_sound: &dyn Fn(&str, Position) -> bool,
        take: &mut dyn FnMut(&str, Record) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut seen = HashSet::new();
        for (path, chunks) in &self.logs {
            for chunk in chunks {
                let bytes = self.spool.read_range(chunk)?;
                for record in serde_json::Deserializer::from_slice(&bytes).into_iter() {
                    let record: Record = record?;
                    if is_sound(path, record.at) && (!self.has_copies || seen.insert(record.hash)) {
                        take(path, record)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl KeptCalls for CallSpool {
    fn each(
        &self,
        is_sound: &dyn Fn(&str, Position) -> bool,
        take: Take<CallRow>,
    ) -> io::Result<()> {
        self.replay(is_sound, &mut |path, Record { at, hash, time, agent, tool, decision, .. }| {
            let (signer, path) = (self.signer, path.to_owned());
            take(CallRow { time, agent, tool, decision, approved_by: None, signer, hash, path, at })
        })
    }
}

impl fmt::Debug for CallSpool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallSpool").finish_non_exhaustive()
    }
}
