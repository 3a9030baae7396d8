//! The findings of a diagnosis, and the rule for miscalibration.

use serde::Serialize;

use super::calibration::Calibration;
use super::correction::{Correction, MIN_RELATIVE_GAIN};
use super::sample::PredictionSample;
use crate::analysis::score::accumulator::metric::MetricAccumulator;
use crate::error::Metric;

/// A pattern in the loss that is unlikely to be due to sampling error.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Finding {
    /// A few rows dominate the loss.
    Outliers {
        /// Their ids, worst first.
        ids: Vec<String>,
        /// Their fraction of the total loss.
        share: f64,
    },
    /// A function of the model's predictions would have scored better than the predictions.
    Miscalibrated,
    /// Some of the forecast's intervals hold too many or too few of the actual values.
    Coverage {
        /// Their levels.
        levels: Vec<f64>,
    },
    /// Some groups score far worse than the rest.
    Group {
        /// Their indices among the groups, worst first.
        groups: Vec<usize>,
    },
    /// Some groups, apart from those in [`Finding::Group`], are predicted too low or too high.
    Biased {
        /// Their indices among the groups, most biased first.
        groups: Vec<usize>,
        /// The direction of each group's bias.
        directions: Vec<BiasDirection>,
    },
}

/// Where predictions are, relative to those that the metric would have preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BiasDirection {
    /// Higher predictions would have scored better.
    Low,
    /// Lower predictions would have scored better.
    High,
}

/// Returns true if `correction` improves the score, or if a calibration bin is significantly off
/// and recalibrating per bin lowers the cost by more than `MIN_RELATIVE_GAIN`. The second test
/// detects nonlinear miscalibration.
pub fn is_miscalibrated(
    metric: &Metric,
    sample: &PredictionSample,
    bins: &[Calibration],
    correction: Option<Correction>,
) -> bool {
    let recalibration_helps = || {
        let accumulators = bins.iter().map(|bin| &bin.recalibrated_accumulator);
        let recalibrated_score =
            MetricAccumulator::merge_all(metric, accumulators).into_score(metric);
        let cost = sample.compute_cost(metric, &sample.predicted);
        cost - metric.best().cost(recalibrated_score) > MIN_RELATIVE_GAIN * cost.abs()
    };
    correction.is_some_and(|correction| correction.helps)
        || (bins.iter().any(|bin| bin.off) && recalibration_helps())
}
