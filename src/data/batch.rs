//! Consecutive rows of the selected columns of a table.

use super::forecast::plan::ForecastPlan;
use super::key_columns::KeyColumns;
use super::keys::key_column::KeyColumn;
use super::limits::check_buffered_row_count;
use super::line_numbers::LineNumberMap;
use super::merge::Merge;
use super::parse::skipped_rows::SkippedRowCounts;
use super::value_columns::ValueColumns;
use crate::failure::Result;

/// Reduces one batch to a summary. It is called from several threads.
pub type SummariseFn<'a, T> = &'a (dyn Fn(RowBatch) -> Result<T> + Sync);

/// The indices of the table columns to read. Several key columns form one composite key.
#[derive(Default)]
pub struct ColumnSelection {
    /// At least one is selected. A column may have several roles.
    pub value_columns: ValueColumns<usize>,
    pub key_columns: KeyColumns<Vec<usize>>,
    pub forecasts: ForecastPlan,
}

/// Consecutive rows of the columns in a [`ColumnSelection`].
#[derive(Clone, Debug, Default)]
pub struct RowBatch {
    /// NaN represents a missing value.
    pub values: ValueColumns<Vec<f64>>,
    pub line_numbers: LineNumberMap,
    /// The line at which reading started, for a source in which blank lines may precede the first
    /// row.
    pub start_line: Option<u64>,
    pub keys: KeyColumns<KeyColumn>,
    pub skipped: SkippedRowCounts,
}

impl RowBatch {
    pub fn empty(selection: &ColumnSelection) -> Self {
        Self { values: selection.value_columns.map(|_| Vec::new()), ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.leading_column().len()
    }

    /// The actual values or, if the batch has none, the first model's predictions.
    pub fn leading_column(&self) -> &[f64] {
        self.values.iter().next().map_or_default(Vec::as_slice)
    }

    /// Returns the rows at `row_indices`, with all skipped-row counts at zero.
    pub fn take_rows(&self, row_indices: &[usize]) -> Self {
        Self {
            values: self.values.map(|column| row_indices.iter().map(|row| column[*row]).collect()),
            line_numbers: self.line_numbers.take_rows(row_indices),
            start_line: self.start_line,
            keys: self.keys.map(|keys| keys.take_rows(row_indices)),
            skipped: SkippedRowCounts::default(),
        }
    }
}

impl Merge for RowBatch {
    fn merge(&mut self, other: Self) -> Result<()> {
        let row_count = self.len();
        check_buffered_row_count(row_count + other.len())?;
        self.start_line = self.start_line.or(other.start_line);
        self.line_numbers.append(row_count, other.line_numbers);
        for (keys, other_keys) in self.keys.iter_mut().zip(other.keys.into_columns()) {
            keys.append(other_keys);
        }
        for (column, other_column) in self.values.iter_mut().zip(other.values.into_columns()) {
            column.extend(other_column);
        }
        self.skipped += other.skipped;
        Ok(())
    }
}
