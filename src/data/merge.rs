//! A parallel map-reduce whose result does not depend on the number of threads.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::failure::Result;
use crate::util::cancellation::check_cancelled;
use crate::util::parallel;

/// A result that is computed over a range of rows.
pub trait Merge: Send + Sized {
    /// Combines `self` with `other`, the result over the rows that follow.
    fn merge(&mut self, other: Self) -> Result<()>;
}

/// A reorder buffer: results arrive in any order, and are merged in the order of their indices.
struct OrderedMerger<T> {
    total: Result<T>,
    next_index: usize,
    pending_results: BTreeMap<usize, Result<T>>,
}

/// Applies `summarise` to `chunks` in parallel, and merges the results into `initial` in the order
/// of `chunks`. Neither the total nor the first error depends on the number of threads.
pub fn merge_in_order<Chunk: Send, T: Merge>(
    initial: T,
    chunks: impl Iterator<Item = Chunk> + Send,
    summarise: impl Fn(Chunk) -> Result<T> + Sync,
) -> Result<T> {
    let has_failed = AtomicBool::new(false);
    let merger = Mutex::new(OrderedMerger {
        total: Ok(initial),
        next_index: 0,
        pending_results: BTreeMap::new(),
    });
    let chunks = chunks.take_while(|_| !has_failed.load(Relaxed)).enumerate();
    parallel::for_each(chunks, |(index, chunk)| {
        check_cancelled();
        let result = summarise(chunk);
        let OrderedMerger { total, next_index, pending_results } =
            &mut *merger.lock().expect("no worker panics");
        pending_results.insert(index, result);
        while let Some(result) = pending_results.remove(next_index) {
            *next_index += 1;
            if let Ok(merged) = total
                && let Err(failure) = result.and_then(|summary| merged.merge(summary))
            {
                *total = Err(failure);
                has_failed.store(true, Relaxed);
            }
        }
    });
    merger.into_inner().expect("no worker panics").total
}
