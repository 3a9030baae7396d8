//! The constant prediction with the best score on an empirical distribution.

use itertools::Itertools;
use serde::Serialize;

use super::empirical_distribution::EmpiricalDistribution;
use crate::contour::sampled_curve::{MIN_JUMP_FRACTION, SampledCurve};
use crate::error::{Metric, Reduction, Reward};
use crate::numeric::decimal::{find_shortest_decimal_between, round_to_significant_digits};
use crate::numeric::minimize::{ScalarMinimum, golden_section_search, minimize_scalar};

/// The approximate number of bins to which a distribution is compressed for a search.
pub const SEARCH_BIN_COUNT: usize = 4096;
/// A scan has this many evenly spaced points, and up to twice as many of the values themselves.
const SCAN_POINT_COUNT: usize = 128;
/// The scan is this many times finer for a metric that may have narrow minima.
const NARROW_MINIMA_OVERSAMPLING_FACTOR: usize = 4;
/// The approximate limit on the discontinuities of per-row losses that a scan includes.
const MAX_DISCONTINUITIES: usize = 2048;
const CONTINUITY_TRIAL_ROW_COUNT: usize = 5;
/// The span of nearly equal values, as a fraction of their magnitude.
const MIN_RELATIVE_SPAN: f64 = 1e-6;
/// Costs within this relative difference are tied, and the simpler constant is kept.
const TIE_TOLERANCE: f64 = 2e-15;

/// One prediction for every row, and its score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Constant {
    /// The prediction.
    pub value: f64,
    /// Its score.
    pub score: f64,
}

/// Returns the best constant with its exact score, or `None` if the score has no finite optimum.
///
/// A scan of a compressed distribution brackets the minimum, and golden-section search refines it.
pub fn find_best_constant(actuals: &EmpiricalDistribution, metric: &Metric) -> Option<Constant> {
    let coarse = actuals.compress(SEARCH_BIN_COUNT, 0.0);
    let coarse_cost = |value| score_to_cost(metric, coarse.score_constant(metric, value));
    let scan_points = generate_scan_points(&coarse, metric);
    let ScalarMinimum { x: coarse_optimum, bracket_half_width } =
        minimize_scalar(&coarse_cost, scan_points, compute_span(actuals))?;

    let fine = actuals.compress(SEARCH_BIN_COUNT, coarse_optimum);
    let fine_cost = |value| score_to_cost(metric, fine.score_constant(metric, value));
    let fine_optimum = golden_section_search(
        &fine_cost,
        coarse_optimum - bracket_half_width,
        coarse_optimum + bracket_half_width,
    );
    let newton_optimum = refine_with_newton_step(&fine_cost, fine_optimum, bracket_half_width);

    // Many metrics are minimized exactly by a summary statistic or by one of the values. The
    // candidates are ordered simplest first.
    let next_index = actuals.values.partition_point(|value| *value < fine_optimum);
    let neighbors = actuals.values[next_index.saturating_sub(1)..].iter().take(2).copied();
    let shortest_half_center = (metric.reduction() == Reduction::Median)
        .then(|| find_shortest_half_center(actuals, metric));
    let mean = actuals.mean();
    let candidates = [mean, actuals.median(), actuals.midrange()]
        .into_iter()
        .chain(shortest_half_center)
        .chain(neighbors)
        .chain(generate_rounded_candidates(metric, coarse_optimum))
        .chain([newton_optimum, fine_optimum, coarse_optimum])
        .map(|value| (value, fine_cost(value)))
        .collect_vec();
    let min_cost = candidates.iter().map(|(_, cost)| *cost).fold(f64::INFINITY, f64::min);
    let cost_scale = if metric.is_signed() { mean.abs().max(min_cost) } else { min_cost.abs() };
    let tolerance = TIE_TOLERANCE * cost_scale;
    let simplest_optimum = candidates
        .into_iter()
        .find(|(_, cost)| *cost <= min_cost + tolerance)
        .map(|(value, _)| value);

    // Compression preserves the optimum of a sum, but only approximately that of a median or a
    // maximum. Their closed-form optima are therefore scored on all the values too.
    let midrange = (metric.reduction() == Reduction::Max).then(|| actuals.midrange());
    let cost = |constant: Constant| score_to_cost(metric, constant.score);
    let best = [shortest_half_center, midrange, simplest_optimum]
        .into_iter()
        .flatten()
        .unique_by(|value| value.to_bits())
        .map(|value| Constant { value, score: actuals.score_constant(metric, value) })
        .reduce(|best, next| if cost(next) < cost(best) - tolerance { next } else { best })?;
    best.score.is_finite().then_some(best)
}

/// Converts `score` to a value to minimize, which is infinite if `score` is not finite.
pub fn score_to_cost(metric: &Metric, score: f64) -> f64 {
    if score.is_finite() { metric.best().cost(score) } else { f64::INFINITY }
}

/// Returns the constant that minimizes the median absolute error, or the median relative error.
fn find_shortest_half_center(actuals: &EmpiricalDistribution, metric: &Metric) -> f64 {
    if metric.rewards() == Some(Reward::DensestHalfByRatio) {
        let (start, end) =
            actuals.find_shortest_half(|start, end| (end - start) / (start.abs() + end.abs()));
        return 2.0 / (start.recip() + end.recip());
    }
    let (start, end) = actuals.find_shortest_half(|start, end| end - start);
    start.midpoint(end)
}

/// Returns the range of the values, which is positive even if they are all equal.
fn compute_span(actuals: &EmpiricalDistribution) -> f64 {
    let (min, max) = (actuals.min_value(), actuals.max_value());
    (max - min).max(max.abs() * MIN_RELATIVE_SPAN).max(f64::MIN_POSITIVE.sqrt())
}

/// Returns ascending constants to evaluate, from the smallest value to the largest.
fn generate_scan_points(actuals: &EmpiricalDistribution, metric: &Metric) -> Vec<f64> {
    let properties = metric.properties();
    let (min, max) = (actuals.min_value(), actuals.max_value());
    let span = compute_span(actuals);
    let count = if properties.may_have_narrow_minima {
        SCAN_POINT_COUNT * NARROW_MINIMA_OVERSAMPLING_FACTOR
    } else {
        SCAN_POINT_COUNT
    };
    let evenly_spaced = (0..count).map(|index| min + (max - min) * index as f64 / count as f64);
    let stride = actuals.values.len().div_ceil(2 * count);
    let sampled_values = actuals.values.iter().copied().step_by(stride);
    // A pole is detectable only very close to it.
    let near_breakpoints = properties
        .list_candidate_breakpoints(0.0)
        .into_iter()
        .flat_map(|breakpoint| [-1e-9, 0.0, 1e-9].map(|offset| breakpoint + offset * span));
    let near_discontinuities = if properties.may_be_discontinuous {
        generate_discontinuity_candidates(actuals, metric)
    } else {
        Vec::new()
    };
    itertools::chain!(evenly_spaced, [max], sampled_values, near_breakpoints, near_discontinuities)
        .filter(|point| (min..=max).contains(point))
        .sorted_unstable_by(f64::total_cmp)
        .dedup()
        .collect()
}

/// Returns the constants on both sides of each discontinuity of a row's loss, and one in each
/// interval between discontinuities.
fn generate_discontinuity_candidates(actuals: &EmpiricalDistribution, metric: &Metric) -> Vec<f64> {
    let min = actuals.min_value();
    let span = compute_span(actuals);
    let find_discontinuity_sides = |actual: &f64| {
        let samples = (0..=SCAN_POINT_COUNT)
            .map(|index| min + span * index as f64 / SCAN_POINT_COUNT as f64)
            .chain(metric.properties().list_candidate_breakpoints(*actual))
            .filter(|point| (min..=min + span).contains(point));
        let samples = samples.collect_vec();
        let mut losses = vec![0.0; samples.len()];
        metric.evaluate_surface(&vec![*actual; samples.len()], &samples, &mut losses);
        let points = samples.into_iter().zip(losses).map(kurbo::Point::from).collect();
        let loss = |predicted| metric.at(*actual, predicted);
        let curve = SampledCurve::from_evaluated_points(&loss, points, MIN_JUMP_FRACTION / 1e3);
        let gaps = curve.points.array_windows().filter(|[_, middle, _]| middle.y.is_nan());
        gaps.flat_map(|[left, _, right]| [left.x, right.x]).collect_vec()
    };
    let distinct = actuals.values.iter().copied().dedup().collect_vec();
    // A search of every row would take seconds for a Python function, and most have no jumps.
    let mut trial_rows =
        distinct.iter().step_by(distinct.len().div_ceil(CONTINUITY_TRIAL_ROW_COUNT));
    if metric.has_call_overhead() && trial_rows.all(|row| find_discontinuity_sides(row).is_empty())
    {
        return Vec::new();
    }
    let count_per_row = find_discontinuity_sides(&distinct[distinct.len() / 2]).len().max(4) / 2;
    let stride = (distinct.len() * count_per_row).div_ceil(MAX_DISCONTINUITIES);
    let sides = distinct
        .iter()
        .step_by(stride)
        .flat_map(find_discontinuity_sides)
        .sorted_unstable_by(f64::total_cmp)
        .dedup()
        .collect_vec();
    let intervals = sides.array_windows().filter(|[start, end]| end - start > 1e-9 * span);
    let interior_points = intervals.map(|[start, end]| {
        let margin = (end - start) / 4.0;
        find_shortest_decimal_between(start + margin, end - margin)
    });
    interior_points.chain(sides.iter().copied()).collect()
}

/// Returns the roundings of `value`, shortest first, if the score may be a step function.
fn generate_rounded_candidates(metric: &Metric, value: f64) -> Vec<f64> {
    if metric.properties().may_be_discontinuous {
        (1..16).map(|digits| round_to_significant_digits(value, digits)).collect()
    } else {
        Vec::new()
    }
}

/// Applies one step of Newton's method at `x`, with finite differences. Comparing costs locates a
/// smooth minimum to only half the significant digits, and this step recovers the rest.
fn refine_with_newton_step(cost: &dyn Fn(f64) -> f64, x: f64, bracket_half_width: f64) -> f64 {
    let step = bracket_half_width / 100.0;
    let [far_left, left, center, right, far_right] =
        [-2.0, -1.0, 0.0, 1.0, 2.0].map(|offset| cost(x + offset * step));
    let first_difference = (8.0 * (right - left) - (far_right - far_left)) / 12.0;
    let second_difference = left - 2.0 * center + right;
    let refined = x - step * first_difference / second_difference;
    if refined.is_finite() { refined } else { x }
}
