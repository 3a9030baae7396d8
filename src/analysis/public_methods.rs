//! The public methods of [`Predictions`] that run an analysis.
//!
//! `data` cannot import `analysis`, so these thin wrappers are defined here, apart from their type.

use super::score::config::ScoringConfig;
use super::score::row_losses::compute_row_losses;
use super::score::scores::Scores;
use crate::data::Predictions;
use crate::error::{ToMetrics, resolve_score_metrics, resolve_single_metric};
use crate::failure::Result;

impl Predictions<'_> {
    /// Scores every model. If `metrics` is empty, it defaults to mae, rmse, rmsle, mape and r2.
    ///
    /// A row outside a metric's domain makes that score undefined, which is not an error. If
    /// `skip_undefined` is true, the row is excluded from that metric's scores instead.
    ///
    /// # Errors
    ///
    /// - [`Failure::Request`](crate::Failure::Request) if a metric is invalid or cannot be scored.
    /// - [`Failure::Data`](crate::Failure::Data) if every weight is zero, or if the number of
    ///   groups, or of rows that a median keeps in memory, exceeds its limit.
    pub fn score(&self, metrics: &[impl ToMetrics], skip_undefined: bool) -> Result<Scores> {
        let config = ScoringConfig::new(resolve_score_metrics(metrics)?, skip_undefined);
        Scores::from_rows(self, &config)
    }

    /// Returns the loss of each row, indexed by model and then by row.
    ///
    /// The loss is the value that the metric averages, so it is squared for RMSE. It is not
    /// weighted, and it is not finite outside the metric's domain.
    ///
    /// # Errors
    ///
    /// [`Failure::Request`](crate::Failure::Request) if `metric` is not exactly one valid metric,
    /// cannot be scored, or combines several reductions.
    pub fn row_losses(&self, metric: impl ToMetrics) -> Result<Vec<Vec<f64>>> {
        compute_row_losses(self, &resolve_single_metric(metric)?)
    }
}
