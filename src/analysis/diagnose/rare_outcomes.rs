//! Actual values that are mostly one value, as the zeros of insurance claims are.

use itertools::Itertools;

use super::sample::PredictionSample;
use crate::numeric::quantile::{QuantileMethod, select_quantile};

/// A test needs this many rare outcomes, observed or predicted.
const MIN_OUTCOME_COUNT: f64 = 10.0;

/// The actual values that differ from one that at least half the rows have.
#[derive(Clone, Copy, Debug)]
pub struct RareOutcomes {
    common_value: f64,
    /// The median of the other actual values.
    pub median: f64,
    /// Their fraction of the rows.
    pub row_fraction: f64,
}

impl RareOutcomes {
    /// Returns `None` if no value is that common, or if all the values are equal.
    pub fn detect(actual: &[f64]) -> Option<Self> {
        let common_value = select_quantile(&mut actual.to_vec(), 0.5, QuantileMethod::Lower)?;
        let mut others =
            actual.iter().copied().filter(|value| *value != common_value).collect_vec();
        let row_fraction = others.len() as f64 / actual.len() as f64;
        let median = select_quantile(&mut others, 0.5, QuantileMethod::Lower)?;
        (row_fraction <= 0.5).then_some(Self { common_value, median, row_fraction })
    }

    /// Whether `sample` has enough of them for a test, or its predictions imply that it should.
    pub fn has_enough_in(&self, sample: &PredictionSample) -> bool {
        let observed_count =
            sample.actual.iter().filter(|value| **value != self.common_value).count();
        let predicted_excess: f64 =
            sample.predicted.iter().map(|value| value - self.common_value).sum();
        let predicted_count = (predicted_excess / (self.median - self.common_value)).abs();
        predicted_count.max(observed_count as f64) >= MIN_OUTCOME_COUNT
    }
}
