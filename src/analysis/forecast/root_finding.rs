//! Bracketed root finding.

use kurbo::Point;

use crate::numeric::bisect::BisectionBracket;

const MAX_ITERATIONS: usize = 120;
/// A value is taken as zero below this fraction of the function's change over the first bracket.
const RELATIVE_TOLERANCE: f64 = 1e-14;

/// Returns a root of `function` between two points on its graph, whose values differ in sign.
///
/// It uses regula falsi, with a bisection as every fourth step. That is fast on a smooth function,
/// and converges on any.
pub fn find_root(function: &dyn Fn(f64) -> f64, start: Point, end: Point) -> f64 {
    let scale = (end.y - start.y).abs();
    let mut bracket = BisectionBracket { false_end: start, true_end: end };
    for iteration in 0..MAX_ITERATIONS {
        let BisectionBracket { false_end: a, true_end: b } = bracket;
        let secant_root = a.x + (b.x - a.x) * a.y / (a.y - b.y);
        let should_bisect = iteration % 4 == 3 || !secant_root.is_finite();
        let x = if should_bisect { a.x.midpoint(b.x) } else { secant_root };
        let y = function(x);
        if y == 0.0 || (y.abs() <= RELATIVE_TOLERANCE * scale && scale.is_finite()) {
            return x;
        }
        bracket.replace_endpoint(Point::new(x, y), (y > 0.0) == (b.y > 0.0));
    }
    bracket.true_end.x
}
