//! A subset of one model's rows, for searches that evaluate the score many times.

use itertools::Itertools;

use super::link_function::LinkFunction;
use crate::analysis::score::accumulator::metric::MetricAccumulator;
use crate::data::Predictions;
use crate::error::{Metric, MetricInputs, NamedColumn};
use crate::numeric::quantile::{QuantileMethod, select_quantile};

/// Rows with positive weights.
#[derive(Clone, Debug)]
pub struct PredictionSample {
    /// Each row's index in the `Predictions` that it was copied from.
    pub row_indices: Vec<usize>,
    pub actual: Vec<f64>,
    pub predicted: Vec<f64>,
    pub weights: Option<Vec<f64>>,
    /// The name and the values of each other variable.
    variables: Vec<(String, Vec<f64>)>,
}

impl PredictionSample {
    /// Copies the first model's rows at `indices`, omitting those whose weight is zero.
    pub fn from_rows(rows: &Predictions, indices: impl Iterator<Item = usize>) -> Self {
        let indices = indices.filter(|index| rows.weight(*index) > 0.0).collect_vec();
        Self::from_columns(&rows.select_inputs(0, 0..rows.len()), rows.weights(), indices)
    }

    /// Copies the rows at `indices`, which are positions in this sample.
    pub fn take_rows(&self, indices: &[usize]) -> Self {
        let inputs = self.to_inputs(&self.predicted);
        Self {
            row_indices: indices.iter().map(|index| self.row_indices[*index]).collect(),
            ..Self::from_columns(&inputs, self.weights.as_deref(), indices.to_vec())
        }
    }

    fn from_columns(inputs: &MetricInputs, weights: Option<&[f64]>, indices: Vec<usize>) -> Self {
        let gather = |column: &[f64]| gather_values(column, &indices);
        let variables = inputs.variables.iter();
        Self {
            actual: gather(inputs.actual),
            predicted: gather(inputs.predicted),
            weights: weights.map(gather),
            variables: variables
                .map(|column| (column.name.to_owned(), gather(column.values)))
                .collect(),
            row_indices: indices,
        }
    }

    pub fn len(&self) -> usize {
        self.actual.len()
    }

    pub fn weight(&self, row_index: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row_index])
    }

    /// Returns the rows with `predicted`, which replaces `self.predicted`.
    pub fn to_inputs<'a>(&'a self, predicted: &'a [f64]) -> MetricInputs<'a> {
        let variables = self.variables.iter().map(|(name, values)| NamedColumn { name, values });
        MetricInputs { actual: &self.actual, predicted, variables: variables.collect() }
    }

    /// Returns the unweighted loss of each of `predicted`.
    pub fn compute_losses(&self, metric: &Metric, predicted: &[f64]) -> Vec<f64> {
        let mut losses = vec![0.0; self.len()];
        metric.compute_losses(&self.to_inputs(predicted), &mut losses);
        losses
    }

    /// Accumulates the losses of `predicted`.
    pub fn accumulate_losses(&self, metric: &Metric, predicted: &[f64]) -> MetricAccumulator {
        MetricAccumulator::from_rows(metric, &self.to_inputs(predicted), self.weights.as_deref())
    }

    /// Returns the score of `predicted` as a cost: lower is better, and undefined is infinite.
    pub fn compute_cost(&self, metric: &Metric, predicted: &[f64]) -> f64 {
        let score = self.accumulate_losses(metric, predicted).into_score(metric);
        if score.is_finite() { metric.best().cost(score) } else { f64::INFINITY }
    }

    /// Returns the median absolute nonzero residual on the scale of `link`. It is never zero.
    pub fn estimate_residual_scale(&self, link: LinkFunction) -> f64 {
        let pairs = self.actual.iter().zip(&self.predicted);
        median_abs_nonzero(
            pairs.map(|(actual, predicted)| link.apply(*actual) - link.apply(*predicted)),
        )
    }
}

/// Returns the elements of `column` at `indices`.
pub fn gather_values(column: &[f64], indices: &[usize]) -> Vec<f64> {
    indices.iter().map(|index| column[*index]).collect()
}

/// Returns the median magnitude of the finite, nonzero `values`, or 1 if there are none.
pub fn median_abs_nonzero(values: impl Iterator<Item = f64>) -> f64 {
    let mut magnitudes = values.map(f64::abs).filter(|value| value.is_normal()).collect_vec();
    select_quantile(&mut magnitudes, 0.5, QuantileMethod::StrictInverseCdf).unwrap_or(1.0)
}
