//! The note on metrics that have the same surface.

use crate::analysis::group_equivalent_metrics;
use crate::error::{Metric, VariableName};
use crate::grid::Grid2d;
use crate::report::metric_properties::describe_equivalent_metrics;

/// Returns sentences to append to others. On axes other than `a` and `p` there are none, since
/// metrics that agree there may still differ on a row.
pub fn describe_equivalence(metrics: &[Metric], grid: &Grid2d) -> String {
    if !metrics[0].arguments().iter().all(VariableName::is_predefined) {
        return String::new();
    }
    describe_equivalent_metrics(&group_equivalent_metrics(metrics, grid))
}
