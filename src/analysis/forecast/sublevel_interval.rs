//! The forecasts that are tied with the best one: a plateau, or the rounding error of a minimum.

use crate::numeric::bisect::BisectionBracket;
use crate::numeric::decimal::find_shortest_decimal_between;

/// Relative tolerances within which a score is tied with the best. A plateau has the same width
/// under both, and a quadratic minimum is ten times as wide under the loose one.
pub const STRICT_TOLERANCE: f64 = 1e-12;
pub const LOOSE_TOLERANCE: f64 = 1e-10;
/// A plateau narrower than this fraction of the outcomes' scale is reported as one forecast.
const MIN_RELATIVE_PLATEAU_WIDTH: f64 = 1e-6;
/// A plateau that extends this many times the outcomes' scale is treated as unbounded.
const MAX_RELATIVE_DISTANCE: f64 = 1e9;

/// The forecasts whose cost is within a tolerance of the minimum. A bound may be infinite.
#[derive(Clone, Copy)]
pub struct SublevelInterval {
    pub lower: f64,
    pub upper: f64,
}

impl SublevelInterval {
    pub fn width(self) -> f64 {
        self.upper - self.lower
    }

    pub fn contains(self, forecast: f64) -> bool {
        (self.lower..=self.upper).contains(&forecast)
    }
}

/// Returns the interval around `minimizer` in which `cost` is within the relative `tolerance` of
/// its minimum. `scale` is that of the outcomes.
pub fn find_sublevel_interval(
    cost: &dyn Fn(f64) -> f64,
    minimizer: f64,
    scale: f64,
    tolerance: f64,
) -> SublevelInterval {
    let min_cost = cost(minimizer);
    let is_outside = |forecast: f64| cost(forecast) > min_cost + tolerance * min_cost.abs();
    let find_bound = |direction: f64| {
        let distances = std::iter::successors(Some(1e-12 * scale), |distance| Some(4.0 * distance))
            .take_while(|distance| *distance < MAX_RELATIVE_DISTANCE * scale);
        let mut last_inside = minimizer;
        for distance in distances {
            let forecast = minimizer + direction * distance;
            if is_outside(forecast) {
                let bracket = BisectionBracket { false_end: last_inside, true_end: forecast };
                return bracket.bisect(is_outside).false_end;
            }
            last_inside = forecast;
        }
        direction * f64::INFINITY
    };
    SublevelInterval { lower: find_bound(-1.0), upper: find_bound(1.0) }
}

/// Returns the rounded bounds of the minimum if it is a plateau, which is when its width hardly
/// depends on the tolerance.
pub fn detect_plateau(
    strict: SublevelInterval,
    loose: SublevelInterval,
    scale: f64,
) -> Option<[f64; 2]> {
    let is_plateau = strict.width() >= 0.9 * loose.width()
        && strict.width() > MIN_RELATIVE_PLATEAU_WIDTH * scale;
    let round_bound = |strict_bound: f64, loose_bound: f64| {
        if !strict_bound.is_finite() {
            return strict_bound;
        }
        let uncertainty = (loose_bound - strict_bound).abs() + 1e-12 * scale;
        find_shortest_decimal_between(strict_bound - uncertainty, strict_bound + uncertainty)
    };
    is_plateau
        .then(|| [round_bound(strict.lower, loose.lower), round_bound(strict.upper, loose.upper)])
}

/// Returns a short decimal at the centre of `loose`. Comparing scores locates a smooth minimum to
/// few digits, but the minimum is locally symmetric, so the centre is more accurate. If the centre
/// is outside `strict`, the minimum is not symmetric, and the shortest decimal in `strict` is used.
pub fn round_minimizer(
    minimizer: f64,
    strict: SublevelInterval,
    loose: SublevelInterval,
    scale: f64,
) -> f64 {
    let width = loose.width();
    let center = if width.is_finite() { loose.lower.midpoint(loose.upper) } else { minimizer };
    if !strict.contains(center) {
        return find_shortest_decimal_between(strict.lower, strict.upper);
    }
    let uncertainty = (0.002 * width).clamp(1e-12 * center.abs(), 1e-5 * scale.max(center.abs()));
    find_shortest_decimal_between(center - uncertainty, center + uncertainty)
}
