//! The rows that a function which returns one score must be given all at once.

use itertools::Itertools;

use crate::error::{Direction, Metric, MetricInputs, NamedColumn};

/// Fractional weights become this many rows, for a function that takes no weights.
const RESAMPLED_ROW_COUNT: f64 = 16_384.0;
/// Trial predictions are these multiples of the actual values.
const PROBE_MULTIPLIERS: [f64; 2] = [0.5, 2.0];
/// A nearly perfect prediction keeps this fraction of its residual.
const NEARLY_PERFECT_FRACTION: f64 = 1e-9;
/// Rounding error may put a score below a perfect prediction's by this fraction of its magnitude.
const RELATIVE_TOLERANCE: f64 = 1e-9;

/// One model's rows, in the order in which they were added.
#[derive(Clone, Debug)]
pub struct RowBuffer {
    metric: Metric,
    actual: Vec<f64>,
    predicted: Vec<f64>,
    variables: Vec<(String, Vec<f64>)>,
    /// Empty if the rows are not weighted.
    weights: Vec<f64>,
}

impl RowBuffer {
    pub fn new(metric: &Metric) -> Self {
        let [actual, predicted, weights] = Default::default();
        Self { metric: metric.clone(), actual, predicted, variables: Vec::new(), weights }
    }

    pub fn row_count(&self) -> usize {
        self.actual.len()
    }

    pub fn add_rows(&mut self, inputs: &MetricInputs, weights: Option<&[f64]>) {
        self.actual.extend_from_slice(inputs.actual);
        self.predicted.extend_from_slice(inputs.predicted);
        self.weights.extend_from_slice(weights.unwrap_or_default());
        for column in &inputs.variables {
            match self.variables.iter_mut().find(|(name, _)| name == column.name) {
                Some((_, values)) => values.extend_from_slice(column.values),
                None => self.variables.push((column.name.to_owned(), column.values.to_vec())),
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.add_rows(&other.to_inputs(), other.weights());
    }

    fn to_inputs(&self) -> MetricInputs<'_> {
        let variables = self.variables.iter().map(|(name, values)| NamedColumn { name, values });
        let variables = variables.collect();
        MetricInputs { actual: &self.actual, predicted: &self.predicted, variables }
    }

    fn weights(&self) -> Option<&[f64]> {
        Some(&self.weights[..]).filter(|weights| !weights.is_empty())
    }

    /// Returns NaN if there are no rows.
    pub fn compute_score(&self) -> f64 {
        let score_rows = |inputs: &MetricInputs, weights| {
            (self.metric)
                .call_score_function(inputs, |function, rows| function.compute_score(rows, weights))
        };
        match self.weights() {
            _ if self.actual.is_empty() => f64::NAN,
            // A caller's weights have been rejected, so these stand for merged or binned rows.
            Some(weights) if !self.metric.accepts_weights() => {
                self.to_inputs().gather_rows(&resample_rows(weights), |rows| score_rows(rows, None))
            }
            weights => score_rows(&self.to_inputs(), weights),
        }
    }

    /// Whether the function's direction is declared, or else no trial prediction scores below a
    /// perfect one.
    pub fn has_verified_direction(&self) -> bool {
        if self.metric.properties().direction == Direction::Known {
            return true;
        }
        let inputs = self.to_inputs();
        let probe_score = |predicted: &[f64]| {
            self.metric.call_score_function(&inputs.with_predicted(predicted), |function, rows| {
                function.probe_score(rows, self.weights())
            })
        };
        let mut perfect_score = probe_score(&self.actual);
        // A perfect prediction may be outside the domain, as zero is for a Poisson deviance.
        if perfect_score.is_nan() {
            let nearly_perfect = std::iter::zip(&self.actual, &self.predicted)
                .map(|(actual, predicted)| actual + NEARLY_PERFECT_FRACTION * (predicted - actual));
            perfect_score = probe_score(&nearly_perfect.collect_vec());
        }
        let trial_scores = PROBE_MULTIPLIERS.into_iter().map(|multiplier| {
            probe_score(&self.actual.iter().map(|value| value * multiplier).collect_vec())
        });
        let threshold = perfect_score - RELATIVE_TOLERANCE * perfect_score.abs();
        !perfect_score.is_nan()
            && !std::iter::once(probe_score(&self.predicted))
                .chain(trial_scores)
                .any(|score| score < threshold)
    }
}

/// Returns row indices, each repeated in proportion to its weight, by systematic resampling. It is
/// exact for integer weights.
fn resample_rows(weights: &[f64]) -> Vec<usize> {
    let are_counts = weights.iter().all(|weight| weight.fract() == 0.0);
    let rows_per_weight =
        if are_counts { 1.0 } else { RESAMPLED_ROW_COUNT / weights.iter().sum::<f64>() };
    let mut row_indices = Vec::new();
    let mut cumulative_weight = 0.0;
    for (row_index, weight) in weights.iter().enumerate() {
        cumulative_weight += weight;
        row_indices.resize((cumulative_weight * rows_per_weight).round() as usize, row_index);
    }
    row_indices
}
