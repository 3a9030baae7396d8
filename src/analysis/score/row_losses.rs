//! The loss of each row, before any reduction.

use crate::data::Predictions;
use crate::error::{Metric, Reduction};
use crate::failure::{Result, bail_usage};

/// Returns the unweighted losses, indexed by model and then by row.
pub fn compute_row_losses(rows: &Predictions, metric: &Metric) -> Result<Vec<Vec<f64>>> {
    metric.validate_scorable()?;
    rows.validate_has_variables(metric)?;
    if metric.properties().reads_history {
        bail_usage!(
            "`{}` is a mean over series that are each scaled by their own history, so it has no \
             per-row loss. Use mae or mse.",
            metric.key()
        );
    }
    if metric.is_score_function() {
        bail_usage!(
            "`{}` returns one score for all the rows, so it has no per-row loss. Use a function \
             that returns a loss for each row, and reads no other row.",
            metric.key()
        );
    }
    if metric.reduction() == Reduction::Combined {
        bail_usage!(
            "metric `{}` combines {} reductions, so it has no per-row loss. \
             Use a metric with one reduction.",
            metric.key(),
            metric.reductions().len()
        );
    }
    if let Some(statistic) = metric.reduction().as_moment_statistic() {
        bail_usage!(
            "`{}` is a {} of all the rows, so it has no per-row loss.",
            metric.key(),
            statistic.name()
        );
    }
    let mut losses = vec![Vec::new(); rows.predicted.len()];
    rows.compute_losses(metric, 0..rows.len(), &mut losses);
    Ok(losses)
}
