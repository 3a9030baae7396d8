//! The rows whose loss under a metric is not finite.

use crate::analysis::chunks::{par_map_chunks, split_into_blocks};
use crate::data::{Predictions, SkipReason};
use crate::error::{Domain, Metric, MetricInputs};

const MAX_REPORTED_LINES: usize = 5;

#[derive(Clone, Copy, Debug)]
struct ValuePair {
    actual: f64,
    predicted: f64,
}

/// A summary of the rows where one model's loss under one metric is undefined.
#[derive(Clone, Debug, Default)]
pub struct UndefinedRows {
    /// With `skip_undefined`, this counts the excluded rows: those undefined for any model.
    pub row_count: u64,
    /// The line numbers of the first `MAX_REPORTED_LINES` rows.
    pub line_numbers: Vec<u64>,
    /// The number of rows where a different prediction by this model would have a finite loss.
    pub caused_by_prediction_count: u64,
    /// The minimum actual value and the minimum prediction, which may be from different rows.
    minima: Option<ValuePair>,
}

impl UndefinedRows {
    /// Records one `row`. `loss` is finite if the row was excluded because of another model.
    pub fn add_row(&mut self, metric: &Metric, line_number: u64, row: &MetricInputs, loss: f64) {
        self.row_count += 1;
        let is_caused_by_prediction = !loss.is_finite() && has_finite_loss(metric, row);
        self.caused_by_prediction_count += u64::from(is_caused_by_prediction);
        self.record_line_numbers([line_number]);
        self.update_minima(ValuePair { actual: row.actual[0], predicted: row.predicted[0] });
    }

    /// Merges `other`, whose rows come after these.
    pub fn merge(&mut self, other: Self) {
        self.row_count += other.row_count;
        self.caused_by_prediction_count += other.caused_by_prediction_count;
        self.record_line_numbers(other.line_numbers);
        if let Some(minima) = other.minima {
            self.update_minima(minima);
        }
    }

    fn record_line_numbers(&mut self, line_numbers: impl IntoIterator<Item = u64>) {
        let remaining_capacity = MAX_REPORTED_LINES - self.line_numbers.len();
        self.line_numbers.extend(line_numbers.into_iter().take(remaining_capacity));
    }

    fn update_minima(&mut self, values: ValuePair) {
        let minima = self.minima.get_or_insert(values);
        minima.actual = minima.actual.min(values.actual);
        minima.predicted = minima.predicted.min(values.predicted);
    }

    /// Returns the name of a metric that is similar to `metric` and is defined on these rows.
    pub fn suggest_substitute_metric(&self, metric: &Metric) -> Option<&'static str> {
        let ValuePair { actual, predicted } = self.minima?;
        let names = metric.domain().map_or(&["rmse"][..], Domain::fallback_metric_names);
        names.iter().copied().find(|name| {
            name.parse::<Metric>().is_ok_and(|fallback| fallback.at(actual, predicted).is_finite())
        })
    }
}

/// Whether any of three trial predictions has a finite loss for `row`: its actual value, a
/// positive value and a probability.
fn has_finite_loss(metric: &Metric, row: &MetricInputs) -> bool {
    [row.actual[0], row.actual[0].abs() + 1.0, 0.5].iter().any(|predicted| {
        let mut loss = [0.0];
        metric.compute_losses(&row.with_predicted(&[*predicted]), &mut loss);
        loss[0].is_finite()
    })
}

/// Returns the ascending indices of the rows that have a positive weight and a non-finite loss for
/// at least one model. `losses` has a vector for each model.
pub fn find_undefined_rows<'a>(
    losses: &'a [Vec<f64>],
    weights: Option<&'a [f64]>,
) -> impl Iterator<Item = usize> + 'a {
    (0..losses[0].len())
        .filter(move |row| weights.is_none_or(|weights| weights[*row] > 0.0))
        .filter(|row| losses.iter().any(|model_losses| !model_losses[*row].is_finite()))
}

/// Returns the rows where `metric` is defined for every model, or `None` if that is every row.
pub fn filter_defined_rows(metric: &Metric, rows: &Predictions) -> Option<Predictions<'static>> {
    let indices_by_chunk = par_map_chunks(rows.len(), |chunk| {
        let mut indices = Vec::new();
        let mut losses = vec![Vec::new(); rows.predicted.len()];
        for block in split_into_blocks(chunk) {
            rows.compute_losses(metric, block.clone(), &mut losses);
            let weights = rows.weights().map(|weights| &weights[block.clone()]);
            indices.extend(find_undefined_rows(&losses, weights).map(|row| block.start + row));
        }
        indices
    });
    let undefined_indices = indices_by_chunk.concat();
    if undefined_indices.is_empty() {
        return None;
    }
    let is_defined = |row: usize| undefined_indices.binary_search(&row).is_err();
    Some(rows.filter_rows(SkipReason::UndefinedLoss, is_defined))
}
