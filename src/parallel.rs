//! Work on every core, with the results in their order. Where no thread can start, it is done on
//! the caller's.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

/// Nothing here panics, so no lock is ever poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One item starts no threads, which take longer than verifying one bundle.
fn pool_for(items: usize) -> Option<&'static ThreadPool> {
    if items > 1 { POOL.as_ref() } else { None }
}

pub fn map<'a, T: Sync, R: Send>(items: &'a [T], map: impl Fn(&'a T) -> R + Sync + Send) -> Vec<R> {
    map_owned(items.iter().collect(), map)
}

/// As [`map`], with the first error in the items' order.
pub fn try_map<'a, T: Sync, R: Send, E: Send>(
    items: &'a [T],
    map: impl Fn(&'a T) -> Result<R, E> + Sync + Send,
) -> Result<Vec<R>, E> {
    self::map(items, map).into_iter().collect()
}

/// As [`map`], but each item is freed as soon as it is done.
pub fn map_owned<T: Send, R: Send>(items: Vec<T>, map: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    match pool_for(items.len()) {
        Some(pool) => pool.install(|| items.into_par_iter().map(map).collect()),
        None => items.into_iter().map(map).collect(),
    }
}

/// As [`map`], with the halves of the results in a list each.
pub fn map_to_pairs<T: Sync, A: Send, B: Send>(
    items: &[T],
    map: impl Fn(&T) -> (A, B) + Sync + Send,
) -> (Vec<A>, Vec<B>) {
    match pool_for(items.len()) {
        Some(pool) => pool.install(|| items.par_iter().map(map).unzip()),
        None => items.iter().map(map).unzip(),
    }
}

/// Maps batches of one to a few dozen items while `meanwhile` runs.
pub fn map_batches_during<T: Sync, R: Send, M: Send>(
    items: &[T],
    map: impl Fn(&[T]) -> R + Sync + Send,
    meanwhile: impl FnOnce() -> M + Send,
) -> (M, Vec<R>) {
    const BATCH: usize = 32;
    match pool_for(items.len().div_ceil(BATCH)) {
        Some(pool) => {
            pool.join(meanwhile, || items.par_chunks(BATCH).with_max_len(1).map(map).collect())
        }
        None => (meanwhile(), items.chunks(BATCH).map(map).collect()),
    }
}

/// Equal items may change places.
pub fn sort<T: Ord + Send>(items: &mut [T]) {
    const WORTH_A_THREAD: usize = 10_000;
    match pool_for(items.len() / WORTH_A_THREAD) {
        Some(pool) => pool.install(|| items.par_sort_unstable()),
        None => items.sort_unstable(),
    }
}
