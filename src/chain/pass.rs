//! One pass over one file. It keeps the open tips, so chains may interleave, and nothing of what
//! lies between a piece's two ends.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::Timestamp;

use super::entry::{Entry, Link};
use crate::digest::Digest;
use crate::json::Position;
use crate::limits;
use crate::verdict::wording::grouped;
use crate::verdict::{Code, Finding};

/// Entries of one file, each linking to the one before.
pub struct Piece {
    pub first: Arc<Entry>,
    pub last: Arc<Entry>,
    pub length: u64,
    /// Whether the entry before it stands earlier in the file, and only a cut parts the two.
    pub resumes: bool,
    pub latest_time: Option<Timestamp>,
    /// The entry whose key was revoked first.
    pub first_revoked: Option<Arc<Entry>>,
    /// For the diagnosis: the last entry before it that was refused.
    pub refusal_before: Option<Position>,
}

/// What is left of a file after the pass.
#[derive(Default)]
pub struct Log {
    /// In the order in which they open.
    pub pieces: Vec<Piece>,
    /// The signature ids of entries that are chains by themselves. Some producers link nothing, so
    /// past the first few, only this is kept of each.
    pub unlinked: Vec<u64>,
    /// Entries that were no sound receipt, and so take no part in any chain.
    pub refused: u64,
    /// The first entry that is dated before the one that it follows.
    pub time_runs_back: Option<Position>,
}

/// The entries after which a piece ends, in every file alike. A cut changes no verdict on a chain:
/// it only makes an entry visible to the join. So one too many does no harm.
#[derive(Default)]
pub struct Cuts(HashSet<u64>);

impl Cuts {
    /// Both say whether the cut is new.
    pub(super) fn add_hash(&mut self, hash: Digest) -> bool {
        self.0.insert(hash.short())
    }

    pub(super) fn add_signature(&mut self, id: u64) -> bool {
        self.0.insert(id)
    }

    fn after(&self, entry: &Entry) -> bool {
        let mut names = entry.hashes().map(Digest::short).chain([entry.signature_id]);
        names.any(|name| self.0.contains(&name))
    }
}

pub struct Pass<'a> {
    cuts: &'a Cuts,
    log: Log,
    /// Each piece that nothing follows yet, by the hashes of its last entry.
    tips: HashMap<Digest, usize>,
    last_refusal: Option<Position>,
    /// Entries that have the hash of an open tip. The join finds all repeats; this only counts some.
    repeats: u64,
}

impl<'a> Pass<'a> {
    const PIECES_BEFORE_SAVING_MEMORY: usize = 1000;

    pub fn new(cuts: &'a Cuts) -> Self {
        Self { cuts, log: Log::default(), tips: HashMap::new(), last_refusal: None, repeats: 0 }
    }

    pub fn refuse(&mut self, at: Position) {
        (self.log.refused, self.last_refusal) = (self.log.refused + 1, Some(at));
    }

    /// An error once the file has too many faults to be worth reading on.
    pub fn check_limit(&self) -> Result<(), Finding> {
        if self.log.refused + self.repeats <= limits::LOG_FAULTS {
            return Ok(());
        }
        let most = grouped(limits::LOG_FAULTS);
        let message = format!("the rest is not read: over {most} entries are refused or repeated");
        Err(Finding::new(Code::PastLimit, message)
            .next("Resolve the other findings, and verify again."))
    }

    /// Takes the next entry. An error is a rule that it breaks by following its predecessor.
    pub fn push(&mut self, entry: Arc<Entry>) -> Result<(), Finding> {
        self.repeats += u64::from(self.tips.contains_key(&entry.hash));
        let tip =
            if let Link::To(hash) = entry.link { self.tips.get(&hash).copied() } else { None };
        let Some((index, piece)) = tip.and_then(|tip| Some((tip, self.log.pieces.get_mut(tip)?)))
        else {
            self.set_aside_unlinked();
            self.open(entry, false);
            return Ok(());
        };
        piece.last.hashes().for_each(|hash| _ = self.tips.remove(&hash));
        if entry.time.is_some() && entry.time < piece.last.time {
            self.log.time_runs_back.get_or_insert(entry.at);
        }
        if self.cuts.after(&piece.last) {
            self.open(entry, true);
            return Ok(());
        }
        let step = entry.check_follows(&piece.last).and(entry.check_not_revoked(piece.latest_time));
        self.tips.extend(entry.hashes().map(|hash| (hash, index)));
        piece.extend(entry);
        step
    }

    fn open(&mut self, entry: Arc<Entry>, resumes: bool) {
        self.tips.extend(entry.hashes().map(|hash| (hash, self.log.pieces.len())));
        let mut piece = Piece {
            first: entry.clone(),
            last: entry.clone(),
            length: 0,
            resumes,
            latest_time: None,
            first_revoked: None,
            refusal_before: self.last_refusal,
        };
        piece.extend(entry);
        self.log.pieces.push(piece);
    }

    /// If anything turns out to link to it or repeat it, the join asks for a cut there.
    fn set_aside_unlinked(&mut self) {
        let many = self.log.pieces.len() > Self::PIECES_BEFORE_SAVING_MEMORY;
        let alone = |piece: &mut Piece| {
            let entry = &piece.first;
            let bare =
                entry.link == Link::Start && entry.identity.is_none() && entry.sequence.is_none();
            many && bare && piece.length == 1 && !self.cuts.after(entry)
        };
        if let Some(piece) = self.log.pieces.pop_if(alone) {
            piece.last.hashes().for_each(|hash| _ = self.tips.remove(&hash));
            self.log.unlinked.push(piece.last.signature_id);
        }
    }

    pub fn finish(mut self) -> Log {
        self.log.pieces.shrink_to_fit();
        self.log
    }
}

impl Piece {
    fn extend(&mut self, entry: Arc<Entry>) {
        let sooner = |than: &Arc<Entry>| entry.revoked_at < than.revoked_at;
        if entry.revoked_at.is_some() && self.first_revoked.as_ref().is_none_or(sooner) {
            self.first_revoked = Some(entry.clone());
        }
        self.latest_time = self.latest_time.max(entry.time);
        (self.last, self.length) = (entry, self.length + 1);
    }
}
