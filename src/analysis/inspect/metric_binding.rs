//! Binds a metric to the values on which it is shown: its divisors, and zero-snapping.

use crate::data::Predictions;
use crate::error::{ACTUAL, DivisorKind, Metric};
use crate::grid::{Grid2d, SampleLattice, ScaledAxis};
use crate::numeric::decimal::{round_to_significant_digits, snap_rounding_error};
use crate::numeric::sum::CompensatedSum;

/// Zero-snapping is enabled if it changes more than this fraction of the sampled values.
const ZERO_SNAPPING_THRESHOLD: f64 = 0.03;
const ZERO_SNAPPING_LATTICE: SampleLattice =
    SampleLattice { column_count: 19, row_count: 16, cell_offset: 0.5 };

/// Returns the metric as a figure draws it on `grid`. Its divisors come from `rows`, or without
/// rows from the axis or the constant that gives `a`.
pub fn bind_metric_to_grid(metric: Metric, grid: &Grid2d, rows: Option<&Predictions>) -> Metric {
    let metric = match rows {
        Some(rows) => bind_divisors(metric, rows.actual(), rows.weights()),
        None => bind_divisors_to_grid(metric, grid),
    };
    enable_zero_snapping_if_needed(metric, grid)
}

/// Binds the metric's divisors to means over whichever axis of `grid` or constant is `a`.
pub fn bind_divisors_to_grid(metric: Metric, grid: &Grid2d) -> Metric {
    match metric.bindings().get_constant(ACTUAL) {
        Some(actual) => bind_divisors(metric, &[actual], None),
        None if metric.arguments()[1] == ACTUAL => bind_divisors_to_axis(metric, &grid.y),
        None => bind_divisors_to_axis(metric, &grid.x),
    }
}

/// Binds the metric's divisors to means over an axis of actual values: over its samples if their
/// number is fixed, and otherwise over the whole axis, rounded to three significant digits.
pub fn bind_divisors_to_axis(metric: Metric, actual_axis: &ScaledAxis) -> Metric {
    const SAMPLE_COUNT: usize = 1000;
    metric.with_divisors(&|kind| {
        if actual_axis.sample_count.is_some() {
            return compute_mean_divisor(kind, &actual_axis.generate_samples(), None);
        }
        let mean = compute_mean_divisor(kind, &actual_axis.compute_midpoints(SAMPLE_COUNT), None);
        round_to_significant_digits(mean, 3)
    })
}

/// Binds the metric's divisors to weighted means over `actual`.
pub fn bind_divisors(metric: Metric, actual: &[f64], weights: Option<&[f64]>) -> Metric {
    metric.with_divisors(&|kind| compute_mean_divisor(kind, actual, weights))
}

fn compute_mean_divisor(kind: DivisorKind, actual: &[f64], weights: Option<&[f64]>) -> f64 {
    let total_weight = CompensatedSum::from_weights(actual.len(), weights).value();
    let compute_mean = |kind: DivisorKind| {
        let sum = CompensatedSum::from_terms(actual, weights, |value| kind.transform_actual(value));
        sum.value() / total_weight
    };
    snap_rounding_error(compute_mean(kind), compute_mean(DivisorKind::MeanAbsActual))
}

/// Enables zero-snapping for a formula if more than `ZERO_SNAPPING_THRESHOLD` of a sample of `grid`
/// is nonzero only through floating-point rounding, which would be drawn as a spurious pattern.
fn enable_zero_snapping_if_needed(metric: Metric, grid: &Grid2d) -> Metric {
    let Some(snapped_metric) = metric.to_zero_snapped() else { return metric };
    let values = grid.sample_field(&metric, ZERO_SNAPPING_LATTICE);
    let snapped_values = grid.sample_field(&snapped_metric, ZERO_SNAPPING_LATTICE);
    let snapped_count = std::iter::zip(&values, &snapped_values)
        .filter(|(value, snapped_value)| **value != 0.0 && **snapped_value == 0.0)
        .count();
    let is_needed = snapped_count as f64 > ZERO_SNAPPING_THRESHOLD * values.len() as f64;
    if is_needed { snapped_metric } else { metric }
}
