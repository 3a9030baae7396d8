//! Detection of predictions that are on a different scale from the actual values.

use itertools::Itertools;

use crate::error::MetricInputs;

/// Values are on different scales if nine rows in ten differ by more than this factor.
const MIN_MISMATCH_RATIO: f64 = 20.0;
/// A logarithm fits if its absolute error is below this fraction of the logged values' magnitude.
const MAX_ERROR_TO_MAGNITUDE: f64 = 0.25;
/// The error must also be below this fraction of the absolute error with no transform.
const MAX_ERROR_TO_UNTRANSFORMED: f64 = 0.1;
/// A covariance below this fraction of the values' magnitude is treated as rounding error.
const COVARIANCE_TOLERANCE: f64 = 1e-9;

/// How the scale of the predictions differs from that of the actual values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScaleMismatch {
    LogScalePredictions,
    LogScaleActuals,
    /// The median of |predicted / actual|.
    Ratio(f64),
}

impl ScaleMismatch {
    /// Looks for a mismatch in `rows`, which are the first rows of a dataset.
    pub fn detect(rows: &MetricInputs) -> Option<Self> {
        if is_logarithm_of(rows.predicted, rows.actual) {
            Some(Self::LogScalePredictions)
        } else if is_logarithm_of(rows.actual, rows.predicted) {
            Some(Self::LogScaleActuals)
        } else {
            find_mismatched_ratio(rows).map(Self::Ratio)
        }
    }
}

/// Whether `candidates` approximate ln(1 + x) or log10(1 + x) for each x in `values`.
fn is_logarithm_of(candidates: &[f64], values: &[f64]) -> bool {
    let pairs = candidates.iter().zip(values);
    let sum_absolute_errors = |transform: fn(f64) -> f64| -> f64 {
        pairs.clone().map(|(candidate, value)| (candidate - transform(*value)).abs()).sum()
    };
    let magnitude = sum_absolute_errors(|_| 0.0);
    let untransformed_error = sum_absolute_errors(|value| value);
    let log_error =
        sum_absolute_errors(f64::ln_1p).min(sum_absolute_errors(|value| (1.0 + value).log10()));
    // A logarithm increases with its argument, so the covariance must be positive.
    let mean = candidates.iter().sum::<f64>() / candidates.len() as f64;
    let covariance_sum: f64 =
        pairs.map(|(candidate, value)| value.ln_1p() * (candidate - mean)).sum();
    covariance_sum > COVARIANCE_TOLERANCE * magnitude
        && log_error < MAX_ERROR_TO_MAGNITUDE * magnitude
        && log_error < MAX_ERROR_TO_UNTRANSFORMED * untransformed_error
}

/// Returns the median of |predicted / actual|, if most rows have a finite, nonzero ratio and nine
/// in ten of those are beyond `MIN_MISMATCH_RATIO` in the same direction.
fn find_mismatched_ratio(rows: &MetricInputs) -> Option<f64> {
    let mut ratios = std::iter::zip(rows.predicted, rows.actual)
        .map(|(predicted, actual)| (predicted / actual).abs())
        .filter(|ratio| ratio.is_normal())
        .collect_vec();
    if ratios.len() <= 2 || 2 * ratios.len() <= rows.actual.len() {
        return None;
    }
    ratios.sort_unstable_by(f64::total_cmp);
    let quantile = |level: f64| ratios[(level * (ratios.len() - 1) as f64).round() as usize];
    let is_mismatched =
        quantile(0.1) > MIN_MISMATCH_RATIO || quantile(0.9) < 1.0 / MIN_MISMATCH_RATIO;
    is_mismatched.then(|| quantile(0.5))
}
