//! Splitting rows into fixed-size chunks, for threads, and blocks, for the CPU cache.

use std::ops::Range;

use crate::util::cancellation::check_cancelled;
use crate::util::parallel;

/// The number of rows evaluated at a time, small enough to stay in the L1 cache.
pub const ROWS_PER_BLOCK: usize = 1024;
/// The number of rows in one parallel task. It is fixed, so that sums do not depend on the number
/// of threads.
pub const ROWS_PER_CHUNK: usize = 64 * ROWS_PER_BLOCK;

/// Splits `rows` into consecutive ranges of `length` rows. The last range may be shorter.
pub fn split_range(
    rows: Range<usize>,
    length: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
    rows.clone().step_by(length).map(move |start| start..rows.end.min(start + length))
}

pub fn split_into_blocks(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    split_range(rows, ROWS_PER_BLOCK)
}

/// Calls `map_chunk` on each chunk of `0..row_count` in parallel, and returns the results in order.
pub fn par_map_chunks<T: Send>(
    row_count: usize,
    map_chunk: impl Fn(Range<usize>) -> T + Sync,
) -> Vec<T> {
    parallel::map(split_range(0..row_count, ROWS_PER_CHUNK), |chunk| {
        check_cancelled();
        map_chunk(chunk)
    })
}
