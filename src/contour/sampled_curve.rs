//! Adaptive sampling of a function of one variable, so that its graph reaches its extrema and
//! breaks at its jumps and poles.

use itertools::Itertools;
use kurbo::Point;

use crate::grid::ScaledAxis;
use crate::numeric::bisect::BisectionBracket;
use crate::numeric::decimal::{find_shortest_decimal_between, round_to_significant_digits};
use crate::numeric::minimize::golden_section_search;
use crate::numeric::singularity::{UnivariateFn, find_discontinuity, is_pole};

/// A jump below this fraction of a curve's y range is too small to see.
pub const MIN_JUMP_FRACTION: f64 = 2e-3;
/// A segment is smooth if the slope of each neighbour exceeds this fraction of its slope.
const MIN_SMOOTH_SLOPE_RATIO: f64 = 0.67;
/// Points within this fraction of the x axis belong to the same jump.
const MAX_JUMP_WIDTH: f64 = 1e-5;

/// A one-sided limit at a jump, or the function's value there.
#[derive(Clone, Copy, Debug)]
pub struct JumpEndpoint {
    pub point: Point,
    /// Whether the function has this value at the jump.
    pub is_attained: bool,
}

#[derive(Clone, Debug, Default)]
pub struct SampledCurve {
    /// In ascending order of x. A point whose y is NaN is a break in the curve.
    pub points: Vec<Point>,
    /// The x values at which the function diverges.
    pub poles: Vec<f64>,
}

impl SampledCurve {
    /// Evaluates `function` at `samples`, in any order, and adds its extrema and the boundaries of
    /// its domain. Breaks the curve at jumps over `min_jump_fraction` of its y range.
    pub fn from_function(
        function: UnivariateFn,
        samples: impl IntoIterator<Item = f64>,
        min_jump_fraction: f64,
    ) -> Self {
        let points = samples.into_iter().map(|x| Point::new(x, function(x))).collect();
        Self::from_evaluated_points(function, points, min_jump_fraction)
    }

    /// Like [`Self::from_function`], for a caller that has evaluated the samples as one block.
    pub fn from_evaluated_points(
        function: UnivariateFn,
        mut points: Vec<Point>,
        min_jump_fraction: f64,
    ) -> Self {
        let make_point = |x: f64| Point::new(x, function(x));
        sort_and_dedup_by_x(&mut points);
        let min_jump = min_jump_fraction * compute_trimmed_y_range(&points);
        let mean_spacing = (points[points.len() - 1].x - points[0].x) / points.len() as f64;
        let extrema = points.array_windows().filter_map(|triple| find_extremum(function, triple));
        let boundaries =
            points.array_windows().filter_map(|pair| find_domain_boundary(function, pair));
        let mut pole_candidates = extrema.chain(boundaries).collect_vec();
        points.extend(pole_candidates.iter().copied().map(make_point));
        sort_and_dedup_by_x(&mut points);

        let mut points_with_breaks = vec![points[0]];
        for (index, [start, end]) in points.array_windows().enumerate() {
            if has_abrupt_slope_change(&points, index)
                && let Some(bracket) = find_discontinuity(function, *start, *end)
                && (bracket.true_end.y - bracket.false_end.y).abs() > min_jump
            {
                pole_candidates.push(bracket.true_end.x);
                let gap = Point::new(bracket.false_end.x, f64::NAN);
                points_with_breaks.extend([bracket.false_end, gap, bracket.true_end]);
            }
            points_with_breaks.push(*end);
        }
        points_with_breaks.dedup();
        pole_candidates.retain(|x| is_pole(function, *x, mean_spacing));
        Self { points: points_with_breaks, poles: pole_candidates }
    }

    /// Returns the endpoints of each finite jump on `axis`. `compute_value` returns the function's
    /// value at a jump, or NaN if it has none.
    pub fn find_jump_endpoints(
        &self,
        axis: &ScaledAxis,
        compute_value: impl Fn(f64) -> f64,
    ) -> Vec<JumpEndpoint> {
        let is_near =
            |a: f64, b: f64| (axis.normalize(a) - axis.normalize(b)).abs() < MAX_JUMP_WIDTH;
        let runs = self.points.split(|point| !point.y.is_finite()).filter(|run| !run.is_empty());
        let gaps = runs.tuple_windows().map(|(left, right)| [left[left.len() - 1], right[0]]);
        // An isolated point has a gap on each side.
        let gaps = gaps
            .filter(|[left, right]| is_near(left.x, right.x))
            .coalesce(|a, b| if is_near(a[0].x, b[1].x) { Ok([a[0], b[1]]) } else { Err((a, b)) });
        let min_jump = MIN_JUMP_FRACTION * compute_trimmed_y_range(&self.points);
        let is_same_y = |a: f64, b: f64| (a - b).abs() <= min_jump.max(1e-6 * a.abs());
        let mut endpoints = Vec::new();
        for [left, right] in gaps {
            let x = find_shortest_decimal_between(left.x, right.x);
            let value = compute_value(x);
            // At an end of the axis, one of the limits belongs to a part that is not drawn.
            if value.is_nan() && (is_near(x, axis.lo) || is_near(x, axis.hi)) {
                continue;
            }
            let y_values = [value, left.y, right.y].into_iter().filter(|y| y.is_finite());
            let y_values = y_values.fold(Vec::new(), |mut distinct, y| {
                if !distinct.iter().any(|other| is_same_y(*other, y)) {
                    distinct.push(y);
                }
                distinct
            });
            if y_values.len() > 1 && !self.poles.iter().any(|pole| is_near(*pole, x)) {
                endpoints.extend(
                    y_values
                        .into_iter()
                        .map(|y| JumpEndpoint { point: Point::new(x, y), is_attained: y == value }),
                );
            }
        }
        endpoints
    }

    /// Yields the x values on the left and right of each jump.
    pub fn iter_discontinuities(&self) -> impl Iterator<Item = (f64, f64)> {
        let triples = self.points.array_windows();
        let jumps = triples.filter(|[left, gap, _]| gap.y.is_nan() && gap.x == left.x);
        jumps.map(|[left, _, right]| (left.x, right.x))
    }
}

fn sort_and_dedup_by_x(points: &mut Vec<Point>) {
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    points.dedup_by_key(|point| point.x);
}

/// Returns the range of the finite y values, excluding the lowest and highest 5%.
fn compute_trimmed_y_range(points: &[Point]) -> f64 {
    let mut values = points.iter().map(|point| point.y).filter(|y| y.is_finite()).collect_vec();
    values.sort_unstable_by(f64::total_cmp);
    let trim_count = values.len() / 20;
    values.get(trim_count).map_or(0.0, |min| values[values.len() - 1 - trim_count] - min)
}

/// Returns the x of a local extremum, if `middle` is above or below both of its neighbours.
fn find_extremum(function: UnivariateFn, [left, middle, right]: &[Point; 3]) -> Option<f64> {
    let rounding_error = 1e-12 * middle.y.abs();
    let sign = [1.0, -1.0].into_iter().find(|sign| {
        let [left_change, right_change] = [left, right].map(|side| sign * (side.y - middle.y));
        left_change >= 0.0 && right_change >= 0.0 && left_change.max(right_change) > rounding_error
    })?;
    let cost = |x: f64| sign * function(x);
    let unrounded_x = golden_section_search(&cost, left.x, right.x);
    let rounded_x = round_to_significant_digits(unrounded_x, 12);
    let x = if cost(rounded_x) <= cost(unrounded_x) { rounded_x } else { unrounded_x };
    (cost(x) < sign * middle.y && x > left.x && x < right.x).then_some(x)
}

/// Returns the last x at which `function` is defined, if it is defined at only one of the points.
fn find_domain_boundary(function: UnivariateFn, [left, right]: &[Point; 2]) -> Option<f64> {
    let bracket = match (left.y.is_nan(), right.y.is_nan()) {
        (false, true) => BisectionBracket { false_end: left.x, true_end: right.x },
        (true, false) => BisectionBracket { false_end: right.x, true_end: left.x },
        _ => return None,
    };
    Some(bracket.bisect(|x| function(x).is_nan()).false_end)
}

/// Whether the segment that starts at `index` is much steeper than a neighbour, or opposite to it.
fn has_abrupt_slope_change(points: &[Point], index: usize) -> bool {
    let compute_slope = |start_index: usize| {
        let [start, end] = points.get(start_index..)?.first_chunk()?;
        Some((end.y - start.y) / (end.x - start.x))
    };
    let slope = compute_slope(index).unwrap_or_default();
    let is_similar = |neighbor: f64| neighbor / slope > MIN_SMOOTH_SLOPE_RATIO;
    !(index.checked_sub(1).and_then(compute_slope).is_some_and(is_similar)
        && compute_slope(index + 1).is_some_and(is_similar))
}
