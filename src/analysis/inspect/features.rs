//! Locates a metric's features (its kinks, jumps and minima), so that a default range can show
//! them.

use itertools::{Itertools, iproduct};

use crate::error::{BranchEvaluation, Metric};
use crate::grid::ScalarField;
use crate::numeric::bisect::BisectionBracket;
use crate::numeric::decimal::round_to_significant_digits;
use crate::numeric::minimize::golden_section_search;

/// The scan covers these powers of ten. A nearer kink is taken to be a guard against zero.
const SCAN_EXPONENTS: (i32, i32) = (-4, 9);
const SCAN_POINTS_PER_DECADE: i32 = 4;
const MAX_SWITCHING_FUNCTIONS: usize = 64;
const MAX_ROOTS_PER_FUNCTION: usize = 2;
/// A minimum must be below both ends of the scan by this fraction, which rounding error is not.
const MIN_RELATIVE_DEPTH: f64 = 1e-3;
const DISTANCE_DIGITS: usize = 6;

/// Maps a distance along a ray to an actual value and a prediction.
type Ray<'a> = &'a dyn Fn(f64) -> (f64, f64);

/// A kink, a jump or an optimum on a ray.
struct Feature {
    distance: f64,
    /// Whether its position depends on both variables, as the edge of a tolerance does.
    is_oblique: bool,
}

/// How far from the origin the features of some metrics' surfaces meet the axes. Zero for none.
#[derive(Clone, Copy, Debug, Default)]
pub struct FeatureExtent {
    /// For features at some residual, such as the edge of a tolerance.
    pub max_residual: f64,
    /// For features at a fixed actual value or a fixed prediction.
    pub max_value: f64,
}

impl FeatureExtent {
    pub fn from_metrics(metrics: &[Metric]) -> Self {
        let axes: [Ray; 2] = [&|distance| (distance, 0.0), &|distance| (0.0, distance)];
        let mut extent = Self::default();
        for feature in iproduct!(metrics, axes).flat_map(|(metric, ray)| find_features(metric, ray))
        {
            let max_distance =
                if feature.is_oblique { &mut extent.max_residual } else { &mut extent.max_value };
            *max_distance = max_distance.max(feature.distance);
        }
        extent
    }
}

/// Whether the error depends on the residual alone.
pub fn is_translation_invariant(metric: &Metric) -> bool {
    const REFERENCE_ACTUAL: f64 = 10.0;
    // The large residuals are beyond any tolerance, inside which every error is zero.
    let residuals = [-1048576.0, -9.5, -1.5, -0.25, 0.25, 1.5, 9.5, 1048576.0];
    metric.properties().divisors.is_empty()
        && iproduct!([-7.0, 0.0, 0.5, 1024.0], residuals).all(|(actual, residual)| {
            let [error, reference_error] =
                [actual, REFERENCE_ACTUAL].map(|actual| metric.at(actual, actual - residual));
            error == reference_error
                || (error - reference_error).abs() <= 1e-9 * reference_error.abs()
        })
}

/// Returns the distance to the farthest feature of `metric` along `ray`, or zero if it has none.
pub fn find_max_feature_distance(metric: &Metric, ray: Ray) -> f64 {
    find_features(metric, ray).iter().map(|feature| feature.distance).fold(0.0, f64::max)
}

/// Returns predicted − actual at each feature of the loss for `actual`, apart from one at `actual`.
pub fn find_feature_offsets(metric: &Metric, actual: f64) -> Vec<f64> {
    find_feature_offsets_along(metric, &|offset| (actual, actual + offset))
}

/// Returns the signed distance to each feature on `line`, apart from one at its origin.
pub fn find_feature_offsets_along(metric: &Metric, line: Ray) -> Vec<f64> {
    let offsets = [-1.0, 1.0].into_iter().flat_map(|sign| {
        let features = find_features(metric, &|distance| line(sign * distance));
        features.into_iter().map(move |feature| sign * feature.distance)
    });
    offsets.collect()
}

/// Scans `ray` at geometrically growing distances, and bisects each sign change of a switching
/// function.
fn find_features(metric: &Metric, ray: Ray) -> Vec<Feature> {
    // Such a function may raise outside its domain, which the scan would leave.
    if metric.is_score_function() {
        return Vec::new();
    }
    let evaluate = |distance: f64| {
        let (actual, predicted) = ray(distance);
        metric.evaluate_branches(actual, predicted)
    };
    let function_count = evaluate(1.0).switching_values.len().min(MAX_SWITCHING_FUNCTIONS);
    let is_best_at_actual = metric.properties().is_best_at_actual;
    if function_count == 0 && is_best_at_actual {
        return Vec::new();
    }
    let (min_exponent, max_exponent) = SCAN_EXPONENTS;
    let distances = (min_exponent * SCAN_POINTS_PER_DECADE..=max_exponent * SCAN_POINTS_PER_DECADE)
        .map(|step| 10f64.powf(f64::from(step) / f64::from(SCAN_POINTS_PER_DECADE)))
        .collect_vec();
    let scan = if metric.has_call_overhead() {
        // A function has no switching values, so one call evaluates the whole scan.
        let field: &dyn ScalarField = metric;
        let values = field.evaluate_points(distances.iter().map(|distance| ray(*distance)));
        let to_evaluation = |value| BranchEvaluation { value, switching_values: Vec::new() };
        distances.into_iter().zip(values.into_iter().map(to_evaluation)).collect_vec()
    } else {
        distances.into_iter().map(|distance| (distance, evaluate(distance))).collect_vec()
    };

    let mut features = Vec::new();
    for index in 0..function_count {
        // Zero has no sign, since a value may reach it by underflow.
        let signs = scan.iter().filter_map(|(distance, evaluation)| {
            let value = evaluation.switching_values[index];
            (value.abs() > 0.0).then_some((*distance, value > 0.0))
        });
        let sign_changes = signs.tuple_windows().filter(|((_, near), (_, far))| near != far);
        for ((near, _), (far, is_positive)) in sign_changes.take(MAX_ROOTS_PER_FUNCTION) {
            let bracket = BisectionBracket { false_end: near, true_end: far }.bisect(|distance| {
                (evaluate(distance).switching_values[index] > 0.0) == is_positive
            });
            let distance = bracket.true_end;
            let (actual, predicted) = ray(distance);
            let shift = distance / 3.0;
            let [value, shifted_values @ ..] =
                [(actual, predicted), (actual + shift, predicted), (actual, predicted + shift)]
                    .map(|(a, p)| metric.evaluate_branches(a, p).switching_values[index]);
            features.push(Feature { distance, is_oblique: !shifted_values.contains(&value) });
        }
    }
    if !is_best_at_actual {
        let best = metric.best();
        let costs = scan.iter().map(|(distance, point)| (*distance, best.cost(point.value)));
        let minimum = find_interior_minimum(&|distance| best.cost(evaluate(distance).value), costs);
        features.extend(
            minimum
                .map(|distance| Feature { distance, is_oblique: is_translation_invariant(metric) }),
        );
    }
    for feature in &mut features {
        feature.distance = round_to_significant_digits(feature.distance, DISTANCE_DIGITS);
    }
    features
}

/// Refines the lowest of the `(x, loss)` samples, unless an end of the scan is about as low.
fn find_interior_minimum(
    compute_loss: &dyn Fn(f64) -> f64,
    samples: impl Iterator<Item = (f64, f64)>,
) -> Option<f64> {
    let samples = samples.filter(|(_, loss)| !loss.is_nan()).collect_vec();
    let index = samples.iter().position_min_by(|(_, a), (_, b)| a.total_cmp(b))?;
    let min_loss = samples[index].1;
    let threshold = min_loss + MIN_RELATIVE_DEPTH * min_loss.abs();
    (samples[0].1 > threshold && samples[samples.len() - 1].1 > threshold)
        .then(|| golden_section_search(compute_loss, samples[index - 1].0, samples[index + 1].0))
}
