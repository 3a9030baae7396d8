//! What is known about a column before it is read in full.

use itertools::Itertools;

/// In a table of at most this many rows, any column of text may name them.
const MAX_TEXT_KEY_ROWS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct ColumnInfo {
    pub name: String,
    /// False only if the column's type or its sampled values show that it is not numeric.
    pub is_numeric: bool,
    /// The first values, if they were sampled. NaN represents any cell that is not a number.
    pub sample_values: Vec<f64>,
    /// Whether a label in this column can mark its row as a total. False if every sampled row has
    /// such a label.
    pub may_have_total_labels: bool,
}

impl ColumnInfo {
    /// Whether the sampled values increase in steps of 1.
    pub(crate) fn is_row_counter(&self) -> bool {
        self.sample_values.len() > 2
            && self.sample_values.array_windows().all(|[value, next]| next - value == 1.0)
    }

    /// Whether the column numbers the rows, or is text in a small table.
    pub(crate) fn may_be_key(&self) -> bool {
        let values = &self.sample_values;
        let is_small_table = (1..=MAX_TEXT_KEY_ROWS).contains(&values.len());
        self.is_row_counter()
            || (is_small_table && (!self.is_numeric || [1.0, 2.0].starts_with(values)))
    }

    /// Whether the column is text, or integers that repeat. Any other column with a name such as
    /// `model` holds a model's predictions.
    pub(crate) fn may_hold_model_names(&self) -> bool {
        let numbers = || self.sample_values.iter().filter(|value| !value.is_nan());
        !self.is_numeric
            || 2 * numbers().count() < self.sample_values.len()
            || (numbers().all(|number| number.fract() == 0.0)
                && !numbers().map(|number| number.to_bits()).all_unique())
    }
}
