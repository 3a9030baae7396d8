//! Limits on how much of a data file is held in memory.

use crate::failure::{Result, bail_usage};
use crate::util::text::format_count;

/// The maximum size of a line in a text file, or of one value in any file.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// The maximum size of an id, or of a Parquet number that is stored as text. Each is copied for
/// every row that repeats it.
pub const MAX_ID_BYTES: usize = 4096;
/// The maximum number of rows that medians, joins and figures may keep in memory.
const MAX_BUFFERED_ROWS: usize = 100_000_000;

pub fn check_buffered_row_count(row_count: usize) -> Result<()> {
    if row_count > MAX_BUFFERED_ROWS {
        bail_usage!(
            "the data has at least {} rows, which exceeds the limit of 100 million rows for \
             medians, joins and figures. Use a subset.",
            format_count(row_count as u64)
        );
    }
    Ok(())
}

pub fn check_id_length(id: &[u8]) -> Result<()> {
    if id.len() > MAX_ID_BYTES {
        bail_usage!("an id or a number exceeds the limit of 4,096 bytes. Choose another column.");
    }
    Ok(())
}
