//! Minimizes a cost over a variable whose magnitude and domain are unknown.

use itertools::{Itertools, chain};

use super::sublevel_interval::{
    LOOSE_TOLERANCE, STRICT_TOLERANCE, detect_plateau, find_sublevel_interval, round_minimizer,
};
use crate::numeric::decimal::find_shortest_decimal_between;
use crate::numeric::minimize::minimize_scalar;
use crate::numeric::singularity::UnivariateFn;

/// Values of which at least one is likely to be in the variable's domain, the likeliest first.
pub const TRIAL_VALUES: [f64; 6] = [0.5, 1.5, 1e-3, 1e3, 1e6, -0.5];
/// The scan covers these powers of ten, with both signs.
const SCAN_EXPONENTS: (i32, i32) = (-9, 9);
const SCAN_POINTS_PER_DECADE: i32 = 4;
/// A minimum is at the boundary of the domain if it is within this fraction of its magnitude, or
/// within `MIN_BOUNDARY_DISTANCE`.
const BOUNDARY_TOLERANCE: f64 = 1e-9;
const MIN_BOUNDARY_DISTANCE: f64 = 1e-15;
/// The end of an unbounded plateau is tested at these fractions of its magnitude beyond it.
const ASYMPTOTE_PROBE_FRACTIONS: [f64; 2] = [0.01, 0.5];
/// A cost approaches an asymptote if its excess at the near probe is below this fraction of its
/// excess at the far probe.
const MAX_ASYMPTOTE_EXCESS_RATIO: f64 = 1e-6;

pub struct VariableMinimum {
    pub value: f64,
    /// The bounds of an interval of equally good values. A bound may be infinite.
    pub plateau: Option<[f64; 2]>,
    /// Whether it is the minimum over the positive values only.
    pub excludes_negative_values: bool,
}

/// Returns the minimum of `cost`, which is infinite where it is undefined, or `None` if no value
/// attains one. The scan includes `candidates`. `outcome_scale` is the magnitude of the outcomes.
///
/// The formula of a score, such as the CRPS, may decrease without bound as its scale parameter
/// becomes negative. A positive minimum is then returned, if `can_exclude_negative_values`.
pub fn minimize_over_variable(
    cost: UnivariateFn,
    candidates: Vec<f64>,
    outcome_scale: f64,
    can_exclude_negative_values: bool,
) -> Option<VariableMinimum> {
    let scan_points = generate_scan_points(candidates);
    if let Some(minimum) = find_attained_minimum(cost, &scan_points, outcome_scale) {
        return Some(minimum);
    }
    if !can_exclude_negative_values {
        return None;
    }
    let positive_cost = |value: f64| if value > 0.0 { cost(value) } else { f64::INFINITY };
    let minimum = find_attained_minimum(&positive_cost, &scan_points, outcome_scale)?;
    Some(VariableMinimum { excludes_negative_values: true, ..minimum })
}

/// Returns zero, a geometric series of each sign, and `candidates`, in ascending order.
fn generate_scan_points(candidates: Vec<f64>) -> Vec<f64> {
    let (min_exponent, max_exponent) = SCAN_EXPONENTS;
    let series = (min_exponent * SCAN_POINTS_PER_DECADE..=max_exponent * SCAN_POINTS_PER_DECADE)
        .map(|step| 10f64.powf(f64::from(step) / f64::from(SCAN_POINTS_PER_DECADE)))
        .flat_map(|magnitude| [magnitude, -magnitude]);
    chain!([0.0], series, candidates).sorted_unstable_by(f64::total_cmp).dedup().collect()
}

fn find_attained_minimum(
    cost: UnivariateFn,
    scan_points: &[f64],
    outcome_scale: f64,
) -> Option<VariableMinimum> {
    let minimizer = minimize_scalar(cost, scan_points.to_vec(), outcome_scale)?.x;
    let minimizer = snap_to_domain_boundary(cost, minimizer)?;
    let minimizer = choose_simplest_tie(cost, minimizer, scan_points);
    let scale = if minimizer == 0.0 { outcome_scale } else { minimizer.abs() };
    let strict = find_sublevel_interval(cost, minimizer, scale, STRICT_TOLERANCE);
    let loose = find_sublevel_interval(cost, minimizer, scale, LOOSE_TOLERANCE);
    let min_cost = cost(minimizer);
    let is_asymptotic = match [strict.lower, strict.upper].map(f64::is_finite) {
        [true, false] => is_asymptote(cost, min_cost, strict.lower, -1.0),
        [false, true] => is_asymptote(cost, min_cost, strict.upper, 1.0),
        _ => false,
    };
    let rounded = round_minimizer(minimizer, strict, loose, scale);
    (!is_asymptotic).then(|| VariableMinimum {
        value: if strict.contains(rounded) { rounded } else { minimizer },
        plateau: detect_plateau(strict, loose, scale),
        excludes_negative_values: false,
    })
}

/// Returns `minimizer`, or the boundary of the domain if it is next to that. Returns `None` if the
/// domain excludes its boundary, as δ > 0 does.
fn snap_to_domain_boundary(cost: UnivariateFn, minimizer: f64) -> Option<f64> {
    let distance = (BOUNDARY_TOLERANCE * minimizer.abs()).max(MIN_BOUNDARY_DISTANCE);
    let neighbors = [minimizer - distance, minimizer + distance];
    if neighbors.iter().all(|neighbor| cost(*neighbor).is_finite()) {
        return Some(minimizer);
    }
    let boundary = find_shortest_decimal_between(neighbors[0], neighbors[1]);
    cost(boundary).is_finite().then_some(boundary)
}

/// Returns the scan point nearest to zero whose cost is tied with that of `minimizer`, or else
/// `minimizer`. If the cost is symmetric about zero, the result is not negative.
fn choose_simplest_tie(cost: UnivariateFn, minimizer: f64, scan_points: &[f64]) -> f64 {
    let min_cost = cost(minimizer);
    let is_tied = |value: &f64| cost(*value) <= min_cost + STRICT_TOLERANCE * min_cost.abs();
    let candidates = chain!(scan_points.iter().copied(), [minimizer, minimizer.abs()])
        .filter(|value| value.abs() <= minimizer.abs());
    let mut candidates =
        candidates.sorted_by(|a, b| a.abs().total_cmp(&b.abs()).then(b.total_cmp(a)));
    candidates.find(is_tied).unwrap_or(minimizer)
}

/// Whether an unbounded plateau is only the part of an asymptote that rounding makes constant. The
/// plateau ends at `bound`, and `direction` is the sign of the side that is outside it.
fn is_asymptote(cost: UnivariateFn, min_cost: f64, bound: f64, direction: f64) -> bool {
    let magnitude = if bound.abs() > BOUNDARY_TOLERANCE { bound.abs() } else { 1.0 };
    let [near_excess, far_excess] = ASYMPTOTE_PROBE_FRACTIONS
        .map(|fraction| cost(bound + direction * fraction * magnitude) - min_cost);
    near_excess < LOOSE_TOLERANCE * min_cost.abs()
        || (far_excess.is_finite() && near_excess < MAX_ASYMPTOTE_EXCESS_RATIO * far_excess)
}
