//! The error of one prediction, and the other predictions with the same error. They are found
//! numerically, so any formula can be explained.

use itertools::Itertools;
use serde::Serialize;

use crate::analysis::forecast::elicited_functional::infer_reward;
use crate::error::{Metric, Reward, ToMetrics, resolve_single_metric};
use crate::failure::Result;
use crate::numeric::bisect::BisectionBracket;
use crate::numeric::decimal::{
    find_shortest_decimal_between, round_to_significant_digits, snap_rounding_error,
};
use crate::numeric::derivative::{DerivativeEstimate, estimate_derivative};
use crate::option::OptionValue;

/// The error of one prediction, and the predictions with the same error. It displays as sentences.
///
/// ```
/// let explanation = errsurf::explain("rmsle", 2.0, 1.0, &[15.0])?;
/// assert_eq!(explanation.equal[0].over, Some(3.5));
/// assert!(explanation.to_string().contains("0.405"));
/// # Ok::<(), errsurf::Failure>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The metric.
    pub metric: Metric,
    /// The actual value.
    pub actual: f64,
    /// The prediction.
    pub predicted: f64,
    /// Its error: infinite at a pole, and NaN where undefined.
    pub error: f64,
    /// The error's derivative with respect to the prediction. `None` at a kink or a discontinuity,
    /// and where floating-point precision is too low to compute it.
    pub slope: Option<f64>,
    /// Whether `slope` is `None` because the derivative does not exist.
    #[serde(skip)]
    pub(crate) is_nondifferentiable: bool,
    /// The predictions with the same error: for `actual`, then for each other actual value.
    pub equal: Vec<EqualMisses>,
    /// The forecast that the metric rewards when the outcome is uncertain. `None` if no named
    /// functional matches for every distribution that is tried.
    pub rewards: Option<Reward>,
}

/// The predictions of one actual value that have the same error as the explained prediction.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EqualMisses {
    /// The actual value.
    pub actual: f64,
    /// The nearest such prediction below the actual value.
    pub under: Option<f64>,
    /// The nearest such prediction above the actual value.
    pub over: Option<f64>,
    /// The prediction with the same residual as the explained one, and its error.
    pub same_miss: Miss,
}

/// A prediction and its error.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Miss {
    /// The prediction.
    pub predicted: f64,
    /// Its error.
    pub error: f64,
}

/// Explains predicting `predicted` for `actual`, and finds the predictions with the same error for
/// each actual value in `at`.
///
/// WAPE and percent bias take `actual` as the data's mean, or 1 if it is zero.
///
/// # Errors
///
/// [`Failure::Request`](crate::Failure::Request) if a value is not finite, if `metric` is not
/// exactly one valid metric, if it has no per-row error, as for R², or if one of its variables
/// has no [value](Metric::with_value).
pub fn explain(
    metric: impl ToMetrics,
    actual: f64,
    predicted: f64,
    at: &[f64],
) -> Result<Explanation> {
    [actual, predicted].iter().chain(at).try_for_each(f64::validate)?;
    let metric = resolve_single_metric(metric)?;
    metric.validate_has_surface()?;
    metric.validate_needs_no_columns()?;
    let metric = metric.with_mean_actual(if actual == 0.0 { 1.0 } else { actual });

    let equal = [actual]
        .iter()
        .chain(at)
        .map(|new_actual| find_equal_misses(&metric, actual, predicted, *new_actual))
        .collect();
    let step_scales = [predicted - actual, predicted, predicted + 1.0, 1.0];
    // Samples past the actual value would measure the other side of the loss.
    let max_distance = if predicted == actual { f64::INFINITY } else { (predicted - actual).abs() };
    let derivative = estimate_derivative(
        |value| metric.at(actual, value),
        predicted,
        &step_scales,
        max_distance,
    );
    let slope = if let DerivativeEstimate::Value(slope) = derivative { Some(slope) } else { None };
    let is_nondifferentiable = derivative == DerivativeEstimate::Nondifferentiable;
    let outcome_scale =
        [actual.abs(), predicted.abs()].into_iter().find(|scale| *scale > 0.0).unwrap_or(1.0);
    let rewards = infer_reward(&metric, outcome_scale);
    let error = metric.at(actual, predicted);
    Ok(Explanation {
        metric,
        actual,
        predicted,
        error,
        slope,
        is_nondifferentiable,
        equal,
        rewards,
    })
}

/// Finds the predictions of `new_actual` with the same error as `predicted` has for `actual`.
fn find_equal_misses(metric: &Metric, actual: f64, predicted: f64, new_actual: f64) -> EqualMisses {
    let error = metric.at(actual, predicted);
    let offset = predicted - actual;
    let scale = new_actual.abs().max(offset.abs());
    let is_same_actual = new_actual == actual;
    let solve_on_side = |side: f64| {
        if is_same_actual && offset * side >= 0.0 && error.is_finite() {
            return Some(predicted);
        }
        find_equal_error_prediction(metric, new_actual, side * offset.abs(), error, scale)
    };
    let shifted = if is_same_actual {
        predicted
    } else {
        snap_rounding_error(new_actual + offset, scale.max(actual.abs()))
    };
    EqualMisses {
        actual: new_actual,
        under: solve_on_side(-1.0),
        over: solve_on_side(1.0),
        same_miss: Miss { predicted: shifted, error: metric.at(new_actual, shifted) },
    }
}

/// Returns the prediction on the other side of `actual` that has the same error as `predicted`.
pub fn find_opposite_equal_error_prediction(
    metric: &Metric,
    actual: f64,
    predicted: f64,
) -> Option<f64> {
    let offset = actual - predicted;
    let scale = actual.abs().max(offset.abs());
    find_equal_error_prediction(metric, actual, offset, metric.at(actual, predicted), scale)
}

/// Returns a prediction with `target_error`, on the side of `actual` that the sign of `offset`
/// gives. It is `actual + offset` if that has the error, and otherwise the nearest to `actual`.
///
/// A geometric scan outwards brackets each sign change, which is then bisected. `scale` is the
/// magnitude of the values, for tolerances.
fn find_equal_error_prediction(
    metric: &Metric,
    actual: f64,
    offset: f64,
    target_error: f64,
    scale: f64,
) -> Option<f64> {
    if !target_error.is_finite() {
        return None;
    }
    let excess_error = |predicted: f64| metric.at(actual, predicted) - target_error;
    let is_close = |predicted: f64| excess_error(predicted).abs() <= 1e-9 * target_error.abs();
    for candidate in [snap_rounding_error(actual + offset, scale), actual] {
        if excess_error(candidate) == 0.0 {
            return Some(candidate);
        }
    }
    let min_distance = (scale * 1e-15).max(1e-300);
    let distances = std::iter::successors(Some(min_distance), |distance| {
        Some(distance * 1.05).filter(|next| *next < 1e300)
    });
    let scan_points = distances.map(|distance| actual + offset.signum() * distance);
    for (inner, outer) in [actual].into_iter().chain(scan_points).tuple_windows() {
        // Leaving the domain counts as a sign change, since the root may be just inside it.
        let inner_sign = excess_error(inner).partial_cmp(&0.0);
        let has_crossed = |predicted: f64| excess_error(predicted).partial_cmp(&0.0) != inner_sign;
        if !has_crossed(outer) {
            continue;
        }
        let BisectionBracket { false_end: before_root, true_end: root } =
            BisectionBracket { false_end: inner, true_end: outer }.bisect(has_crossed);
        if let Some(value) = find_round_value_on_plateau(&excess_error, root, root - actual, scale)
        {
            return Some(value);
        }
        let snapped_root = snap_rounding_error(root, scale);
        let tolerance = excess_error(root).abs().max(1e-14 * target_error.abs());
        let solution =
            [round_to_significant_digits(snapped_root, 12), snapped_root, root, before_root]
                .into_iter()
                .find(|&candidate| {
                    is_close(candidate)
                        && (excess_error(candidate).abs() <= tolerance || candidate == before_root)
                });
        if solution.is_some() {
            // An error that approaches the target asymptotically reaches it only by rounding.
            let outer_offset = outer - actual;
            let is_asymptote =
                outer_offset.abs() > 1e9 * scale && is_close(actual + outer_offset / 10.0);
            return solution.filter(|_| !is_asymptote);
        }
    }
    None
}

/// If `excess_error` is zero over an interval beginning at `start`, returns a short decimal in it.
/// `offset` is `start` minus the actual value.
///
/// `start` itself differs from the previous step only in its last digit, so it cannot be displayed.
fn find_round_value_on_plateau(
    excess_error: &dyn Fn(f64) -> f64,
    start: f64,
    offset: f64,
    scale: f64,
) -> Option<f64> {
    let search_length = offset.signum() * offset.abs().max(1e-3 * scale);
    let is_plateau =
        excess_error(start) == 0.0 && excess_error(start + 1e-6 * search_length) == 0.0;
    if !is_plateau || offset.abs() > 1e9 * scale {
        return None;
    }
    let end = BisectionBracket { false_end: start, true_end: start + search_length }
        .bisect(|predicted| excess_error(predicted) != 0.0)
        .false_end;
    let value = find_shortest_decimal_between(start.min(end), start.max(end));
    (excess_error(value) == 0.0).then_some(value)
}
