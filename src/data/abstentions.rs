//! Counts of the rows that some models predict and others do not.

use std::ops::AddAssign;

/// Such a row is skipped for every model, so a model that abstains chooses the rows that are scored.
#[derive(Clone, Debug, Default)]
pub struct Abstentions {
    /// The number of rows that have an actual value, and a prediction from only some models.
    pub row_count: u64,
    /// The number of those rows that each model does not predict. Empty if there are none.
    pub row_counts_by_model: Vec<u64>,
}

impl Abstentions {
    /// Counts the abstentions at `row_indices`. NaN represents a missing value.
    pub fn add_rows(
        &mut self,
        actual: &[f64],
        predicted: &[impl AsRef<[f64]>],
        row_indices: impl IntoIterator<Item = usize>,
    ) {
        for row in row_indices {
            let missing_flags = predicted.iter().map(|values| values.as_ref()[row].is_nan());
            let missing_count = missing_flags.clone().filter(|is_missing| *is_missing).count();
            if (1..predicted.len()).contains(&missing_count) && !actual[row].is_nan() {
                self.add_counts(1, missing_flags.map(u64::from));
            }
        }
    }

    fn add_counts(&mut self, row_count: u64, by_model: impl ExactSizeIterator<Item = u64>) {
        self.row_count += row_count;
        let totals = &mut self.row_counts_by_model;
        totals.resize(totals.len().max(by_model.len()), 0);
        totals.iter_mut().zip(by_model).for_each(|(total, count)| *total += count);
    }
}

impl AddAssign for Abstentions {
    fn add_assign(&mut self, other: Self) {
        self.add_counts(other.row_count, other.row_counts_by_model.into_iter());
    }
}
