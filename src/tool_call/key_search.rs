//! Finds the signer of a receipt that many pinned keys could have signed.
//!
//! Only trying every key shows that none did. A search that finds nothing fails the log, so
//! rationing the searches after that saves time and changes no log's outcome.

use super::examiner::{Attempt, Examined, Examiner, FEW_KEYS};
use crate::key::PublicKey;
use crate::parallel;

#[derive(Default)]
pub struct KeySearch {
    /// The keys that signed this log's latest receipts, the latest last.
    recent: Vec<PublicKey>,
    receipts: usize,
    fruitless_searches: usize,
}

impl KeySearch {
    /// The answer does not depend on what the examiner happened to guess.
    pub fn signer(&mut self, one: &Examined, examiner: &Examiner) -> Option<Attempt> {
        // The receipt may have been examined before the rotation ahead of it was known.
        if let Some(handed) = examiner.rotations.key_for(&one.receipt.stated) {
            return one.signed.or_else(|| examiner.try_key(one, handed.key));
        }
        if examiner.candidates(one).nth(FEW_KEYS).is_none() {
            return one.signed;
        }
        self.receipts += 1;
        // After the first two, searches may add a quarter to the work. A key that is seldom used
        // has no table, and costs about four times as much.
        let key_count = examiner.named_keys().keys().len();
        let may_search = self.fruitless_searches < 2 + self.receipts / (16 * key_count.max(1));
        let found = match one.signed {
            Some(good) => Some(good).filter(|good| may_search || self.recent.contains(&good.key)),
            None => {
                let mut recent =
                    self.recent.iter().rev().filter(|key| examiner.may_sign(one, **key));
                let found = recent.find_map(|key| examiner.try_key(one, *key));
                found.or_else(|| may_search.then(|| self.search(one, examiner)).flatten())
            }
        }?;
        self.recent.retain(|key| *key != found.key);
        self.recent.push(found.key);
        self.recent.drain(..self.recent.len().saturating_sub(FEW_KEYS));
        Some(found)
    }

    fn search(&mut self, one: &Examined, examiner: &Examiner) -> Option<Attempt> {
        let keys = Vec::from_iter(examiner.candidates(one));
        let found =
            parallel::map(&keys, |key| examiner.try_key(one, *key)).into_iter().flatten().next();
        self.fruitless_searches += usize::from(found.is_none());
        found
    }
}
