//! The settings of one scoring pass.

use std::sync::Arc;

use crate::data::History;
use crate::error::Metric;
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;

/// Which scores to compute, and how.
#[derive(Clone, Debug)]
pub struct ScoringConfig {
    pub metrics: Vec<Metric>,
    /// The metrics that are computed for each group: `metrics`, followed by `bias`.
    pub group_metrics: Vec<Metric>,
    /// Whether a row whose loss is not finite for any model is excluded from that metric's scores.
    pub skip_undefined: bool,
    /// Whether sampling errors are estimated within each group, as well as over all the rows.
    pub has_group_intervals: bool,
    pub history: Option<Arc<History>>,
    /// Whether the rows are one of several targets. They then become a group, which needs a bias,
    /// and their own groups are completed once the best model over all the targets is known.
    pub is_one_of_targets: bool,
}

impl ScoringConfig {
    pub fn new(metrics: Vec<Metric>, skip_undefined: bool) -> Self {
        let group_metrics = metrics.iter().cloned().chain("bias".parse().ok()).collect();
        Self {
            metrics,
            group_metrics,
            skip_undefined,
            has_group_intervals: false,
            history: None,
            is_one_of_targets: false,
        }
    }

    pub fn with_group_intervals(self) -> Self {
        Self { has_group_intervals: true, ..self }
    }

    /// The metrics that are computed on all the rows. They start with `metrics`.
    pub fn overall_metrics(&self) -> &[Metric] {
        if self.is_one_of_targets { &self.group_metrics } else { &self.metrics }
    }

    /// Returns the history, which `metric` reads.
    pub fn require_history(&self, metric: &Metric) -> Result<&History> {
        let Some(history) = &self.history else {
            bail_usage!(
                "`{key}` is scaled by each series' past values, and there are none. Give them \
                 with {history}.",
                key = metric.key().to_owned(),
                history = OptionRef::with_value("history", "FILE")
            );
        };
        Ok(history)
    }
}
