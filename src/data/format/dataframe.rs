//! An in-memory table that belongs to another library, such as pandas or Polars.

use std::ops::Range;

use super::column_values::ColumnValues;
use crate::data::metadata::RowNames;
use crate::failure::Result;

/// The uses of a column that need its text, even if it holds numbers.
#[derive(Clone, Copy)]
pub struct TextUsage {
    pub is_key: bool,
    pub has_condition: bool,
}

/// A table whose columns are converted only if they are needed. `column` is an index into the
/// result of [`Self::sample_columns`].
pub trait DataFrame: Send + Sync {
    /// Returns each column's name and its first `row_count` values.
    fn sample_columns(&self, row_count: usize) -> Result<Vec<(String, ColumnValues)>>;

    /// Converts `column` to cells if it does not hold numbers, or if `usage` needs its text.
    fn convert_column(&self, column: usize, usage: TextUsage) -> Result<Box<dyn DataFrameColumn>>;

    /// Whether `column` has a string that satisfies `predicate`.
    fn contains_text(&self, column: usize, predicate: &dyn Fn(&[u8]) -> bool) -> Result<bool>;

    fn row_names(&self) -> Option<RowNames>;
}

/// A converted column. All those of one table have the same length.
pub trait DataFrameColumn: Send + Sync {
    fn count_rows(&self) -> usize;

    /// Whether it yields [`ColumnValues::Cells`].
    fn has_text(&self) -> bool;

    fn read_rows(&self, row_range: Range<usize>) -> Result<ColumnValues>;
}
