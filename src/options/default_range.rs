//! Default axis ranges: round bounds that contain a set of values.

use crate::analysis::{FeatureExtent, compute_inlier_extent, is_translation_invariant};
use crate::error::{ACTUAL, Metric, RESIDUAL, VariableName};
use crate::failure::{Result, bail_usage};
use crate::grid::{Range, Scale};
use crate::numeric::decimal::{
    compute_nice_range, find_round_value_near, find_shortest_decimal_between, generate_log_ticks,
};

/// A feature at some residual is visible between these fractions of the range's end.
const MIN_RESIDUAL_FRACTION: f64 = 0.02;
const MAX_RESIDUAL_FRACTION: f64 = 0.5;
/// A feature at a fixed actual value or prediction is visible up to this fraction of it.
const MAX_VALUE_FRACTION: f64 = 0.8;
/// A range that is fitted to a feature ends near these multiples of its residual or its value.
const END_TO_RESIDUAL_RATIO: f64 = 4.0;
const END_TO_VALUE_RATIO: f64 = 2.0;
/// The half-width of an axis of residuals or margins, as in textbooks.
pub(super) const DEFAULT_HALF_WIDTH: f64 = 3.0;

/// Returns `standard_end`, or another end if that would hide a kink, a jump or a minimum of one of
/// `metrics`. It is lower only if `can_shrink`.
fn fit_end_to_features(metrics: &[Metric], standard_end: f64, can_shrink: bool) -> f64 {
    let FeatureExtent { max_residual, max_value } = FeatureExtent::from_metrics(metrics);
    let is_too_wide = can_shrink
        && max_residual > 0.0
        && max_residual < MIN_RESIDUAL_FRACTION * standard_end
        && metrics.iter().all(is_translation_invariant);
    let is_too_narrow = max_residual > MAX_RESIDUAL_FRACTION * standard_end
        || max_value > MAX_VALUE_FRACTION * standard_end;
    if !is_too_wide && !is_too_narrow {
        return standard_end;
    }
    find_round_value_near(
        (END_TO_RESIDUAL_RATIO * max_residual).max(END_TO_VALUE_RATIO * max_value),
    )
}

/// Returns the standard range (0 to 15, or 1 to 1000 on a log scale), fitted to the features of
/// `metrics` and extended to contain `values`.
pub(super) fn fit_range_to_values(
    metrics: &[Metric],
    values: &[f64],
    scale: Scale,
) -> Result<Range> {
    let (from, standard_end) = if scale == Scale::Log { (1.0, 1000.0) } else { (0.0, 15.0) };
    let to = fit_end_to_features(metrics, standard_end, values.is_empty() && scale != Scale::Log);
    let (lo, hi) = extend_bounds((from, to), values.iter().copied());
    if (lo, hi) == (from, to) {
        return Range::new(from, to, None);
    }
    let (nice_lo, nice_hi) = compute_padded_nice_range(lo, hi, 0.15, scale)?;
    Range::new(if lo < from { nice_lo } else { from }, if hi > to { nice_hi } else { to }, None)
}

/// Returns the default range of `name`, which is `residual` or `margin`. It contains `values`.
pub(super) fn choose_difference_range(
    metrics: &[Metric],
    name: &VariableName,
    values: &[f64],
) -> Result<Range> {
    let probability_metric =
        metrics.iter().find(|metric| metric.properties().has_probability_domain);
    if let Some(metric) = probability_metric.filter(|_| *name == RESIDUAL) {
        let actual = metric.bindings().get_constant(ACTUAL).unwrap_or(1.0);
        return Range::new(actual - 1.0, actual, None);
    }
    let scales = metrics.iter().map(|metric| metric.properties().residual_scale);
    let half_width = DEFAULT_HALF_WIDTH * scales.fold(1.0, f64::max);
    let max_magnitude = values.iter().map(|value| value.abs()).fold(0.0, f64::max);
    let half_width = if max_magnitude < half_width {
        half_width
    } else {
        find_round_value_near(END_TO_VALUE_RATIO * max_magnitude)
    };
    Range::new(-half_width, half_width, None)
}

/// Returns a range that contains the inliers of the columns, and all of `required_values`.
pub(super) fn fit_range_to_columns(
    actual: &[f64],
    predicted: &[&[f64]],
    required_values: impl Iterator<Item = f64>,
    scale: Scale,
) -> Result<Range> {
    let Some((lo, hi)) = compute_inlier_extent(actual, predicted, |value| scale.transform(value))
    else {
        bail_usage!(
            "no row is in the domain of a {} scale; expected values > {}.",
            scale.name(),
            scale.exclusive_lower_bound()
        );
    };
    let inlier_bounds = (scale.inverse_transform(lo), scale.inverse_transform(hi));
    let (lo, hi) = extend_bounds(inlier_bounds, required_values);
    let (from, to) = compute_padded_nice_range(lo, hi, 0.02, scale)?;
    Range::new(from, to, None)
}

/// Raises the start of `range` above zero if all of `values` are positive. A scale parameter, such
/// as a standard deviation, usually has a pole at zero.
pub(super) fn exclude_zero(range: Range, values: impl Iterator<Item = f64>) -> Range {
    match values.reduce(f64::min) {
        Some(min) if range.from == 0.0 && min > 0.0 => {
            Range { from: find_shortest_decimal_between(0.4 * min, 0.8 * min), ..range }
        }
        _ => range,
    }
}

fn extend_bounds(bounds: (f64, f64), values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold(bounds, |(lo, hi), value| (value.min(lo), value.max(hi)))
}

/// Pads `lo` and `hi` by `padding_fraction` of their span on `scale`, then rounds them outwards.
/// If `lo` is not negative, neither is the lower bound.
pub(crate) fn compute_padded_nice_range(
    lo: f64,
    hi: f64,
    padding_fraction: f64,
    scale: Scale,
) -> Result<(f64, f64)> {
    let [start, end] = [lo, hi].map(|value| scale.transform(value));
    let span = (end - start).max(1e-8 * end.abs()).max(1e-90);
    let padding = if start < end { padding_fraction * span } else { 0.5 * end.abs().max(1.0) };
    let padded_lo = scale.inverse_transform(start - padding);
    let padded_lo = if lo >= 0.0 { padded_lo.max(0.0) } else { padded_lo };
    let padded_hi = scale.inverse_transform(start + span + padding);
    Range::new(padded_lo, padded_hi, None)?;

    // Linear rounding also suits a log scale that spans less than a factor of 4.
    let (nice_lo, nice_hi) = compute_nice_range(padded_lo, padded_hi, 26);
    if scale == Scale::Linear || nice_lo > 0.25 * nice_hi {
        let is_near_zero = nice_lo > 0.0 && nice_lo < 0.1 * nice_hi;
        return Ok((if is_near_zero { 0.0 } else { nice_lo }, nice_hi));
    }

    let generate_ticks_near =
        |value: f64| generate_log_ticks(value, value, &[1.0, 2.0, 3.0, 5.0, 7.0], 1).into_iter();
    let from = if padded_lo < 0.0 {
        padded_lo
    } else if scale == Scale::Log1p && padded_lo < 1.0 {
        0.0
    } else {
        generate_ticks_near(padded_lo).rfind(|tick| *tick <= padded_lo).unwrap_or(padded_lo)
    };
    let to = if padded_hi > 0.0 {
        generate_ticks_near(padded_hi).find(|tick| *tick >= padded_hi).unwrap_or(padded_hi)
    } else {
        nice_hi
    };
    Ok((from, to))
}
