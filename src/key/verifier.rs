//! Judges Ed25519 signatures exactly as `verify_strict` does, and faster for a busy key.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use curve25519_dalek::EdwardsPoint;
use ed25519_dalek::VerifyingKey;

use super::tables::KeyTable;
use super::{Keyring, PublicKey, Signature};

use crate::parallel::lock;

/// A table costs about as much to build as it saves on this many signatures.
const USES_BEFORE_TABLE: usize = 100;
/// These two bound the memory of a run, however many keys it meets.
const MOST_TABLES: usize = 16;
const MOST_KEYS: usize = 1024;

/// That `key` signed `message`.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub key: PublicKey,
    pub message: &'a [u8],
    pub signature: &'a Signature,
}

/// Remembers the keys that it has met. That changes its speed, never its answers.
#[derive(Default)]
pub struct Verifier {
    keys: Mutex<HashMap<PublicKey, Arc<KnownKey>>>,
    last_found: Mutex<Option<PublicKey>>,
}

struct KnownKey {
    key: VerifyingKey,
    uses: AtomicUsize,
    table: OnceLock<KeyTable>,
}

impl Verifier {
    pub fn holds(&self, claim: Claim) -> bool {
        self.each_holds(&[claim]) == [true]
    }

    /// The key that made a signature: one of `hints`, pinned or not, or else one of `pinned`.
    ///
    /// Only when the hints and the key found last are all wrong is every pinned key tried.
    pub fn find_signer(
        &self,
        message: &[u8],
        signature: &Signature,
        hints: [Option<PublicKey>; 2],
        pinned: &Keyring,
    ) -> Option<PublicKey> {
        let last_found = || lock(&self.last_found);
        let signed = |key: &PublicKey| self.holds(Claim { key: *key, message, signature });
        let last = last_found().filter(|key| pinned.contains(*key));
        let mut likely = Vec::from_iter(hints.into_iter().chain([last]).flatten());
        likely.dedup();
        likely.iter().copied().find(signed).or_else(|| {
            let others = pinned.keys().iter().filter(|key| !likely.contains(key));
            let found = others.copied().find(signed)?;
            *last_found() = Some(found);
            Some(found)
        })
    }

    /// Judges each claim by itself. Giving many at once only shares a field inversion.
    pub fn each_holds(&self, claims: &[Claim]) -> Vec<bool> {
        let mut keys = Vec::with_capacity(claims.len());
        for same_key in claims.chunk_by(|a, b| a.key == b.key) {
            keys.resize(keys.len() + same_key.len(), self.meet(same_key[0].key, same_key.len()));
        }
        let (mut verdicts, mut by_table) = (vec![false; claims.len()], Vec::new());
        for (index, (claim, known)) in claims.iter().zip(&keys).enumerate() {
            let Some(KnownKey { key, table, .. }) = known.as_deref() else { continue };
            match table.get() {
                Some(table) => by_table.extend(table.recompute_r(claim).map(|r| (index, r))),
                None => {
                    verdicts[index] =
                        key.verify_strict(claim.message, &claim.signature.into()).is_ok()
                }
            }
        }
        if !by_table.is_empty() {
            let (indexes, points): (Vec<usize>, Vec<EdwardsPoint>) = by_table.into_iter().unzip();
            for (index, r) in indexes.into_iter().zip(EdwardsPoint::compress_batch_alloc(&points)) {
                verdicts[index] = claims[index].signature.starts_with(r.as_bytes());
            }
        }
        verdicts
    }

    /// The parsed key, or nothing if its bytes are no curve point.
    fn meet(&self, key: PublicKey, uses: usize) -> Option<Arc<KnownKey>> {
        let keys = || lock(&self.keys);
        let met_before = keys().get(&key).cloned();
        let known = match met_before {
            Some(known) => known,
            None => {
                let parsed = VerifyingKey::from_bytes(&key.0).ok()?;
                let new = KnownKey { key: parsed, uses: 0.into(), table: OnceLock::new() };
                let mut keys = keys();
                if keys.len() >= MOST_KEYS {
                    keys.clear();
                }
                keys.entry(key).or_insert(Arc::new(new)).clone()
            }
        };
        // One caller crosses the mark and builds the table; the others go on without waiting.
        let before = known.uses.fetch_add(uses, Relaxed);
        if (before..before + uses).contains(&USES_BEFORE_TABLE)
            && let Some(table) = KeyTable::new(&known.key)
        {
            let mut keys = keys();
            if keys.values().filter(|other| other.table.get().is_some()).count() >= MOST_TABLES {
                keys.retain(|other, _| *other == key);
            }
            known.table.get_or_init(|| table);
        }
        Some(known)
    }
}

#[cfg(test)]
#[path = "verifier_tests.rs"]
mod tests;
