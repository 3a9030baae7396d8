//! Checks whether a wrong prediction can score below a perfect one. If it can, the lowest score
//! does not identify the best model.

use itertools::Itertools;

use super::accumulator::metric::MetricAccumulator;
use crate::error::{Direction, Metric, MetricInputs};

/// Trial predictions are these multiples of the actual values.
const PROBE_MULTIPLIERS: [f64; 6] = [0.1, 0.5, 0.9, 1.1, 2.0, 10.0];
/// Rounding error may put a value below a perfect prediction's by this fraction of its magnitude.
const RELATIVE_TOLERANCE: f64 = 1e-9;

/// Whether any row has a lower loss than a perfect prediction would.
pub fn has_loss_below_perfect(metric: &Metric, inputs: &MetricInputs) -> bool {
    if metric.reduction().needs_variance() {
        return false;
    }
    let evaluate_surface = |predicted: &[f64]| {
        let mut values = vec![0.0; predicted.len()];
        metric.evaluate_surface_rows(&inputs.with_predicted(predicted), &mut values);
        values
    };
    let (losses, perfect_losses) =
        (evaluate_surface(inputs.predicted), evaluate_surface(inputs.actual));
    let shortfalls = itertools::izip!(0.., losses, perfect_losses)
        .filter(|(_, loss, perfect)| is_below_perfect(*loss, *perfect))
        .map(|(row, loss, perfect)| (row, perfect - loss));
    // The largest shortfall is evaluated again without its rounding error, which is slow.
    shortfalls.max_by(|(_, a), (_, b)| a.total_cmp(b)).is_some_and(|(row, _)| {
        inputs.gather_rows(&[row], |row| {
            let perfect_loss = metric.evaluate_row_branches(&row.with_predicted(row.actual)).value;
            is_below_perfect(metric.evaluate_row_branches(row).value, perfect_loss)
        })
    })
}

/// Whether the predictions in `rows`, or multiples of their actual values, score below a perfect
/// prediction.
pub fn can_score_below_perfect(metric: &Metric, rows: &MetricInputs) -> bool {
    // `RowBuffer::has_verified_direction` checks a score function, on all the rows.
    if metric.properties().direction != Direction::Assumed || metric.is_score_function() {
        return false;
    }
    let probes = PROBE_MULTIPLIERS
        .map(|multiplier| rows.actual.iter().map(|value| value * multiplier).collect_vec());
    let perfect_score = MetricAccumulator::compute_score(metric, &rows.with_predicted(rows.actual));
    probes.iter().map(Vec::as_slice).chain([rows.predicted]).any(|predicted| {
        let inputs = rows.with_predicted(predicted);
        if metric.has_score_combiner() || metric.reduction().needs_variance() {
            is_below_perfect(MetricAccumulator::compute_score(metric, &inputs), perfect_score)
        } else {
            has_loss_below_perfect(metric, &inputs)
        }
    })
}

fn is_below_perfect(value: f64, perfect: f64) -> bool {
    value < perfect - RELATIVE_TOLERANCE * perfect.abs()
}
