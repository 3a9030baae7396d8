//! The order in which a diagnosis samples the rows and splits them into folds.

use std::ops::Range;

use super::sample::PredictionSample;
use crate::analysis::compare::clustering::sort_rows_by_panel;
use crate::data::Predictions;
use crate::numeric::sampling::stratified_sample_indices;

/// Rows in the order of their times and series, so that no result depends on their order in the
/// file. Rows that have neither keep that order.
pub struct OrderedRows<'a> {
    pub rows: &'a Predictions<'a>,
    /// The index of the row at each position. `None` if they are equal.
    sorted_indices: Option<Vec<usize>>,
}

impl<'a> OrderedRows<'a> {
    pub fn new(rows: &'a Predictions<'a>) -> Self {
        Self { rows, sorted_indices: sort_rows_by_panel(rows) }
    }

    pub fn is_reordered(&self) -> bool {
        self.sorted_indices.is_some()
    }

    /// Copies a stratified sample of at most `max_count` of the rows at `positions`.
    pub fn sample_rows(&self, positions: &[Range<usize>], max_count: usize) -> PredictionSample {
        let positions = positions.iter().flat_map(|range| {
            stratified_sample_indices(range.len(), max_count / positions.len())
                .map(|offset| range.start + offset)
        });
        let to_row_index =
            |position| self.sorted_indices.as_ref().map_or(position, |indices| indices[position]);
        PredictionSample::from_rows(self.rows, positions.map(to_row_index))
    }

    /// Copies a stratified sample of at most `max_count` of the rows in the range `positions`.
    pub fn sample_range(&self, positions: Range<usize>, max_count: usize) -> PredictionSample {
        self.sample_rows(&[positions], max_count)
    }
}
