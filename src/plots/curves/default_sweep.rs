//! The defaults of a sweep: its range, and the value that it holds constant. They show each
//! metric's kinks, tolerance and minimum.

use itertools::Itertools;

use super::options::{Curves, has_sign_domain};
use crate::analysis::{
    Against, CurveSweep, FeatureExtent, HeldForecast, Shortfall, find_feature_offsets_along,
    find_max_feature_distance, fit_variable_range, is_translation_invariant,
};
use crate::error::{ACTUAL, Metric};
use crate::grid::{Range, Scale, ScaledAxis};
use crate::numeric::decimal::{
    compute_nice_range, find_round_value_near, find_shortest_decimal_between, snap_rounding_error,
};

const DEFAULT_ACTUAL: f64 = 10.0;
const DEFAULT_SHORTFALL: f64 = 1.0;
/// Replaces `DEFAULT_SHORTFALL` if that is inside a tolerance.
const DEFAULT_RELATIVE_SHORTFALL: f64 = 0.1;
/// The default half-width of the axis, as in textbooks. It is scaled by a loss's threshold.
const DEFAULT_MAX_RESIDUAL: f64 = 3.0;
/// A feature is visible between these fractions of the axis's extent.
const MIN_FEATURE_FRACTION: f64 = 0.05;
const MAX_FEATURE_FRACTION: f64 = 0.75;
/// An axis that is extended at one end reaches this multiple of the distance to a feature.
const EXTENSION_FACTOR: f64 = 2.0;
/// If a loss has a pole where the actual value is zero, an axis of actual values spans these
/// multiples of the prediction.
const POLE_FREE_RANGE_FACTORS: [f64; 2] = [0.2, 3.0];
/// The range of a forecast is rounded outwards to one of at most this many steps.
const FORECAST_RANGE_STEP_COUNT: usize = 20;

/// Returns an actual value that lies on an explicit axis of predictions, or that keeps the
/// predictions on the axis from being negative.
pub fn choose_default_actual(
    metrics: &[Metric],
    against: &Against,
    explicit_axis: Option<ScaledAxis>,
) -> f64 {
    match (against, explicit_axis) {
        (Against::Predicted, Some(axis))
            if !(0.2..=0.8).contains(&axis.normalize(DEFAULT_ACTUAL)) =>
        {
            axis.find_shortest_decimal_between(0.35, 0.65)
        }
        (Against::Residual, Some(axis)) if axis.hi > DEFAULT_ACTUAL => {
            find_shortest_decimal_between(axis.hi, 2.0 * axis.hi)
        }
        (Against::Variable(_), _) | (_, Some(_)) => DEFAULT_ACTUAL,
        (_, None) => {
            let residual = FeatureExtent::from_metrics(metrics).max_residual;
            let is_visible = residual <= MAX_FEATURE_FRACTION * DEFAULT_ACTUAL
                || (metrics.iter().all(is_translation_invariant)
                    && residual <= compute_residual_scale(metrics));
            if is_visible {
                DEFAULT_ACTUAL
            } else {
                find_round_value_near(DEFAULT_MAX_RESIDUAL * residual)
            }
        }
    }
}

/// Returns a constant residual, unless it is inside a tolerance. A curve of that would be zero
/// throughout, whereas a relative residual leaves the tolerance as the actual value grows.
pub fn choose_default_shortfall(metrics: &[Metric]) -> Shortfall {
    let is_inside_tolerance = |metric: &Metric| {
        let [perfect_error, error] = [0.0, DEFAULT_SHORTFALL]
            .map(|residual| metric.at(DEFAULT_ACTUAL, DEFAULT_ACTUAL - residual));
        error == perfect_error
            && FeatureExtent::from_metrics(std::slice::from_ref(metric)).max_residual
                >= DEFAULT_SHORTFALL
    };
    if metrics.iter().any(is_inside_tolerance) {
        Shortfall::Share(DEFAULT_RELATIVE_SHORTFALL)
    } else {
        Shortfall::Amount(DEFAULT_SHORTFALL)
    }
}

/// Returns the union of the default ranges of the distinct sweeps. `swept_metrics` are `metrics` as
/// functions of the arguments of their sweeps.
pub fn compute_default_range(
    plot: &Curves,
    metrics: &[Metric],
    swept_metrics: &[(Metric, CurveSweep)],
) -> (f64, f64) {
    let scale = plot.scale.unwrap_or_default();
    let is_named = matches!(plot.against, Some(Against::Variable(_)));
    let are_probabilities =
        !is_named && metrics.iter().any(|metric| metric.properties().has_probability_domain);
    let are_signs = metrics.iter().any(has_sign_domain);
    let ranges = swept_metrics.iter().enumerate().filter_map(|(index, &(_, sweep))| {
        let has_same_sweep = |(_, other): &&(Metric, CurveSweep)| *other == sweep;
        if swept_metrics[..index].iter().any(|other| has_same_sweep(&other)) {
            return None;
        }
        let group = swept_metrics.iter().filter(has_same_sweep).map(|(metric, _)| metric.clone());
        Some(match sweep {
            _ if are_probabilities => compute_probability_range(sweep, scale),
            CurveSweep::Residual { actual } if are_signs => {
                (actual - DEFAULT_MAX_RESIDUAL, actual + DEFAULT_MAX_RESIDUAL)
            }
            CurveSweep::Predicted { .. } if are_signs => {
                (-DEFAULT_MAX_RESIDUAL, DEFAULT_MAX_RESIDUAL)
            }
            _ => compute_sweep_range(plot, &group.collect_vec(), sweep, scale),
        })
    });
    ranges.fold((f64::INFINITY, f64::NEG_INFINITY), |(lo, hi), (start, end)| {
        (lo.min(start), hi.max(end))
    })
}

fn compute_sweep_range(
    plot: &Curves,
    metrics: &[Metric],
    sweep: CurveSweep,
    scale: Scale,
) -> (f64, f64) {
    let is_linear = scale == Scale::Linear;
    if is_linear && let Some(range) = fit_range_to_forecasts(metrics, sweep) {
        return range;
    }
    match sweep {
        CurveSweep::Residual { actual } => {
            let [below, above] = compute_extents(plot, metrics, CurveSweep::Predicted { actual });
            (-above, below)
        }
        CurveSweep::Predicted { actual } if is_linear => {
            let [below, above] = compute_extents(plot, metrics, sweep);
            (actual - below, actual + above)
        }
        CurveSweep::ActualAtPrediction { predicted } if is_linear => {
            let [below, above] = compute_extents(plot, metrics, sweep);
            let (lo, hi) = (predicted - below, predicted + above);
            if lo != 0.0 || is_finite_at_zero(metrics, sweep) {
                return (lo, hi);
            }
            let [start, end] = POLE_FREE_RANGE_FACTORS
                .map(|factor| snap_rounding_error(factor * predicted, predicted));
            (start, end.max(hi))
        }
        CurveSweep::Predicted { actual: center }
        | CurveSweep::ActualAtPrediction { predicted: center } => {
            extend_to_features(metrics, sweep, (center / 10.0, center * 10.0))
        }
        CurveSweep::Variable { .. } => compute_variable_range(plot, metrics, sweep, scale),
        CurveSweep::Actual { shortfall } => {
            let lo = if let Shortfall::Amount(amount) = shortfall { amount.abs() } else { 1.0 };
            let hi = snap_rounding_error(lo * if is_linear { 15.0 } else { 1000.0 }, lo);
            extend_to_features(metrics, sweep, (lo, hi))
        }
    }
}

/// Returns a range that shows each forecast with a spread, and each kink of its metric. Returns
/// `None` if `sweep` holds no such forecast.
fn fit_range_to_forecasts(metrics: &[Metric], sweep: CurveSweep) -> Option<(f64, f64)> {
    let extents = metrics.iter().filter_map(|metric| {
        let [lo, hi] = HeldForecast::from_sweep(metric, sweep)?.compute_extent();
        let center = lo.midpoint(hi);
        let offsets =
            find_feature_offsets_along(metric, &|offset| sweep.to_arguments(center + offset));
        let half_widths = offsets.into_iter().map(|offset| offset.abs() / MAX_FEATURE_FRACTION);
        let half_width = half_widths.fold(hi - center, f64::max);
        Some([center - half_width, center + half_width])
    });
    let (lo, hi) = extents.flatten().minmax().into_option()?;
    // An invalid range is reported when the axis is built.
    let is_valid = Range::new(lo, hi, None).is_ok();
    Some(if is_valid { compute_nice_range(lo, hi, FORECAST_RANGE_STEP_COUNT) } else { (lo, hi) })
}

fn is_finite_at_zero(metrics: &[Metric], sweep: CurveSweep) -> bool {
    metrics.iter().all(|metric| sweep.evaluate_error(metric, 0.0).is_finite())
}

/// Returns a range for the metrics' second argument. That of a margin or a residual is symmetric.
fn compute_variable_range(
    plot: &Curves,
    metrics: &[Metric],
    sweep: CurveSweep,
    scale: Scale,
) -> (f64, f64) {
    let name = &metrics[0].arguments()[1];
    let find_features = |metric| find_feature_offsets_along(metric, &|x| sweep.to_arguments(x));
    let mut points = metrics.iter().flat_map(find_features).collect_vec();
    if name.determines_prediction() && scale == Scale::Linear {
        let max_distance = points.iter().map(|point| point.abs()).fold(0.0, f64::max);
        let half_width = if max_distance > MAX_FEATURE_FRACTION * DEFAULT_MAX_RESIDUAL {
            find_round_value_near(DEFAULT_MAX_RESIDUAL * max_distance)
        } else {
            DEFAULT_MAX_RESIDUAL
        };
        return (-half_width, half_width);
    }
    // Most variables are widths, scales or weights, whose negative values have no meaning.
    if points.iter().any(|point| *point > 0.0) {
        points.retain(|point| *point > 0.0);
    }
    points.extend(plot.mark.iter().chain(&plot.normalize));
    fit_variable_range(metrics, name, &points, !is_finite_at_zero(metrics, sweep), scale)
}

/// Returns the widest range in which the actual value and the prediction are both from 0 to 1.
fn compute_probability_range(sweep: CurveSweep, scale: Scale) -> (f64, f64) {
    let (lo, hi) = match sweep {
        CurveSweep::Residual { actual } => (snap_rounding_error(actual - 1.0, 1.0), actual),
        CurveSweep::Actual { shortfall: Shortfall::Amount(amount) } => {
            (amount.max(0.0), 1.0 + amount.min(0.0))
        }
        _ => (0.0, 1.0),
    };
    (if scale == Scale::Log && lo == 0.0 { 0.001 } else { lo }, hi)
}

fn compute_residual_scale(metrics: &[Metric]) -> f64 {
    metrics.iter().map(|metric| metric.properties().residual_scale).fold(1.0, f64::max)
}

/// Raises `hi` past the last feature along `sweep`.
fn extend_to_features(metrics: &[Metric], sweep: CurveSweep, (lo, hi): (f64, f64)) -> (f64, f64) {
    let ray = |distance: f64| sweep.to_arguments(lo + distance);
    let distances = metrics.iter().map(|metric| find_max_feature_distance(metric, &ray));
    let max_x = lo + distances.fold(0.0, f64::max);
    let is_hidden = lo < hi && max_x - lo > MAX_FEATURE_FRACTION * (hi - lo);
    (lo, if is_hidden { find_round_value_near(EXTENSION_FACTOR * max_x) } else { hi })
}

/// Returns how far the axis of `sweep`, which is of predictions or of actual values, extends below
/// and above the value that is held.
fn compute_extents(plot: &Curves, metrics: &[Metric], sweep: CurveSweep) -> [f64; 2] {
    let center = sweep.fixed_actual().unwrap_or(sweep.to_arguments(0.0).1);
    let is_center_explicit =
        plot.at.is_some() || plot.variables.is_set(ACTUAL) || sweep.fixed_actual().is_none();
    let is_invariant = metrics.iter().all(is_translation_invariant);
    let half_width = if center != 0.0 && (is_center_explicit || !is_invariant) {
        center.abs()
    } else {
        snap_rounding_error(DEFAULT_MAX_RESIDUAL * compute_residual_scale(metrics), 1.0)
    };
    // A narrower axis could exclude a requested point, or hide how a smooth metric curves.
    let mut can_shrink = plot.mark.is_empty() && plot.normalize.is_none();
    let mut offsets = Vec::new();
    for metric in metrics {
        let mut metric_offsets =
            find_feature_offsets_along(metric, &|offset| sweep.to_arguments(center + offset));
        if !is_translation_invariant(metric) {
            // Values of the opposite sign are usually outside such a metric's domain.
            metric_offsets.retain(|offset| center == 0.0 || (center + offset) * center > 0.0);
            can_shrink &= !metric_offsets.is_empty();
        }
        offsets.append(&mut metric_offsets);
    }
    let distances =
        [-1.0, 1.0].map(|sign| offsets.iter().map(|offset| sign * offset).fold(0.0, f64::max));
    let max_distance = distances[0].max(distances[1]);
    let is_too_wide = max_distance > 0.0 && max_distance < MIN_FEATURE_FRACTION * half_width;
    let is_too_narrow = max_distance > MAX_FEATURE_FRACTION * half_width;
    if (is_too_wide && can_shrink) || (is_too_narrow && is_invariant) {
        return [find_round_value_near(DEFAULT_MAX_RESIDUAL * max_distance); 2];
    }
    distances.map(|distance| {
        if distance < half_width {
            half_width
        } else {
            find_round_value_near(EXTENSION_FACTOR * distance)
        }
    })
}
