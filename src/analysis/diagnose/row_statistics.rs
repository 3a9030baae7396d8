//! Statistics of in-memory rows that figures need: the worst rows, and the extent without outliers.

use std::cmp::Ordering;
use std::ops::{Range, RangeInclusive};

use itertools::Itertools;

use super::extent::Extent;
use crate::analysis::chunks::par_map_chunks;
use crate::data::Predictions;
use crate::error::{Best, Metric, Reduction};
use crate::numeric::sampling::stratified_sample_indices;

/// A value is an outlier if it lies beyond a central range by this multiple of the range's width.
const OUTLIER_FENCE_FACTOR: f64 = 1.5;
/// The approximate number of values per column from which the fences are computed.
const FENCE_SAMPLE_SIZE: usize = 50_000;
/// The number of errors that are sampled over all models, and the minimum for each model.
const ERROR_SAMPLE_SIZE: usize = 4096;
const MIN_ERRORS_PER_MODEL: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct RowLoss {
    pub model_index: usize,
    pub row_index: usize,
    /// Multiplied by the row's weight, unless the reduction is an order statistic. For a metric
    /// to maximize, it is the row's unweighted score.
    pub loss: f64,
}

/// Returns the `count` rows with the largest absolute losses, or with the lowest scores under a
/// metric to maximize, worst first. A row appears once, with the model in `model_indices` that is
/// worst on it.
pub fn find_worst_rows(
    metric: &Metric,
    rows: &Predictions,
    model_indices: Range<usize>,
    count: usize,
) -> Vec<RowLoss> {
    model_indices
        .flat_map(|model_index| {
            par_map_chunks(rows.len(), move |chunk| {
                find_worst_rows_in_chunk(metric, rows, model_index, chunk, count)
            })
        })
        .flatten()
        .sorted_by(|a, b| compare_severity(metric.best(), a, b))
        .unique_by(|row| row.row_index)
        .take(count)
        .collect()
}

fn find_worst_rows_in_chunk(
    metric: &Metric,
    rows: &Predictions,
    model_index: usize,
    chunk: Range<usize>,
    count: usize,
) -> Vec<RowLoss> {
    let best = metric.best();
    let inputs = rows.select_inputs(model_index, chunk.clone());
    let mut losses = vec![0.0; chunk.len()];
    if best == Best::Highest || metric.reduction() == Reduction::Combined {
        metric.evaluate_surface_rows(&inputs, &mut losses);
    } else {
        metric.compute_losses(&inputs, &mut losses);
    }
    // A row of any positive weight can set a maximum or move a median, so those are not weighted.
    let is_weighted = best != Best::Highest && !metric.reduction().is_order_statistic();
    let keep_worst = |rows: &mut Vec<RowLoss>| {
        rows.sort_by(|a, b| compare_severity(best, a, b));
        rows.truncate(count);
    };
    let mut worst_rows = Vec::new();
    let mut threshold = if best == Best::Highest { f64::NEG_INFINITY } else { 0.0 };
    for (row_index, loss) in chunk.zip(losses) {
        let weight = rows.weight(row_index);
        let loss = if is_weighted { loss * weight } else { loss };
        if compute_severity(best, loss) > threshold && weight > 0.0 {
            worst_rows.push(RowLoss { model_index, row_index, loss });
            if worst_rows.len() == 2 * count {
                keep_worst(&mut worst_rows);
                threshold = compute_severity(best, worst_rows[count - 1].loss);
            }
        }
    }
    keep_worst(&mut worst_rows);
    worst_rows
}

/// Returns a number that is higher for a worse row.
fn compute_severity(best: Best, loss: f64) -> f64 {
    if best == Best::Highest { -loss } else { loss.abs() }
}

/// Orders the worse row first.
fn compare_severity(best: Best, a: &RowLoss, b: &RowLoss) -> Ordering {
    compute_severity(best, b.loss).total_cmp(&compute_severity(best, a.loss))
}

/// Returns the value of the metric's surface in each of one model's rows at `row_indices`.
pub fn evaluate_row_errors(
    metric: &Metric,
    rows: &Predictions,
    model_index: usize,
    row_indices: &[usize],
) -> Vec<f64> {
    let mut errors = vec![0.0; row_indices.len()];
    rows.select_inputs(model_index, 0..rows.len())
        .gather_rows(row_indices, |inputs| metric.evaluate_surface_rows(inputs, &mut errors));
    errors
}

/// Returns the finite errors of every model on a stratified sample of `rows`, in ascending order.
pub fn sample_sorted_errors(metric: &Metric, rows: &Predictions) -> Vec<f64> {
    let max_count = (ERROR_SAMPLE_SIZE / rows.predicted.len()).max(MIN_ERRORS_PER_MODEL);
    let indices = stratified_sample_indices(rows.len(), max_count).collect_vec();
    (0..rows.predicted.len())
        .flat_map(|model_index| evaluate_row_errors(metric, rows, model_index, &indices))
        .filter(|error| error.is_finite())
        .sorted_unstable_by(f64::total_cmp)
        .collect()
}

/// Returns the minimum and maximum of all the columns after `transform`, ignoring outliers and
/// values that are not finite. `predicted` has one column per model, and may be empty.
pub fn compute_inlier_extent(
    actual: &[f64],
    predicted: &[&[f64]],
    transform: impl Fn(f64) -> f64 + Sync,
) -> Option<(f64, f64)> {
    let sample_sorted = |columns: &[&[f64]]| {
        columns
            .iter()
            .flat_map(|column| column.iter().step_by((column.len() / FENCE_SAMPLE_SIZE) | 1))
            .map(|value| transform(*value))
            .filter(|value| value.is_finite())
            .sorted_unstable_by(f64::total_cmp)
            .collect_vec()
    };
    let actual_sample = sample_sorted(&[actual]);
    let predicted_sample = sample_sorted(predicted);
    let prediction_fences = compute_prediction_fences(&actual_sample, &predicted_sample)?;
    let predicted_inliers =
        predicted_sample.into_iter().filter(|value| prediction_fences.contains(value));
    let sample = itertools::merge(actual_sample, predicted_inliers).collect_vec();
    let fences = compute_trimmed_fences(&sample);

    let chunk_extents = [&actual].into_iter().chain(predicted).flat_map(|column| {
        par_map_chunks(column.len(), |chunk| {
            column[chunk]
                .iter()
                .map(|value| transform(*value))
                .filter(|value| fences.contains(value))
                .fold(Extent::EMPTY, Extent::expand_to)
        })
    });
    let Extent { min, max } = chunk_extents.fold(Extent::EMPTY, Extent::union);
    (min <= max).then_some((min, max))
}

/// Returns fences around the actual values and the interquartile range of the predictions.
/// Predictions outside them are outliers, however many there are. Both samples are ascending.
fn compute_prediction_fences(actual: &[f64], predicted: &[f64]) -> Option<RangeInclusive<f64>> {
    let quarter = predicted.len() / 4;
    let interquartile = &predicted[quarter..predicted.len() - quarter];
    let extremes = [actual.first(), actual.last(), interquartile.first(), interquartile.last()];
    let (min, max) = extremes.into_iter().flatten().copied().minmax().into_option()?;
    let margin = if min < max && predicted.len() >= 20 {
        OUTLIER_FENCE_FACTOR * (max - min)
    } else {
        f64::INFINITY
    };
    Some(min - margin..=max + margin)
}

/// Returns fences around the range of `sorted_sample` with 1% trimmed from each end, and at least
/// one value. If that range has no width, 0.05% is trimmed, and then the fences are unbounded.
fn compute_trimmed_fences(sorted_sample: &[f64]) -> RangeInclusive<f64> {
    let count = sorted_sample.len();
    let trimmed_range = [count.div_ceil(100), count.div_ceil(2000)]
        .into_iter()
        .filter(|trim_count| count > 4 * trim_count)
        .map(|trim_count| (sorted_sample[trim_count], sorted_sample[count - 1 - trim_count]))
        .find(|(min, max)| min < max);
    let Some((min, max)) = trimmed_range else { return f64::MIN..=f64::MAX };
    let factor = if count < 50 { 3.0 * OUTLIER_FENCE_FACTOR } else { OUTLIER_FENCE_FACTOR };
    let margin = (max - min) * factor;
    min - margin..=max + margin
}
