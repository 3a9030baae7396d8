//! Detection of jump discontinuities and poles in a function of one variable.

use kurbo::Point;

use super::bisect::BisectionBracket;

/// A function is continuous on an interval if bisection shrinks its change to this fraction.
const CONTINUITY_RATIO: f64 = 0.02;
const MAX_BISECTIONS: usize = 64;

pub type UnivariateFn<'a> = &'a (dyn Fn(f64) -> f64 + Sync);

/// Brackets a jump or a pole between `start` and `end`, if there is one, by bisecting towards the
/// larger change in value. The bracket's `false_end` is on the side of `start`.
pub fn find_discontinuity(
    function: UnivariateFn,
    start: Point,
    end: Point,
) -> Option<BisectionBracket<Point>> {
    let compute_change = |a: Point, b: Point| (b.y - a.y).abs();
    let initial_change = compute_change(start, end);
    if initial_change == 0.0 || initial_change.is_nan() {
        return None;
    }
    let mut bracket = BisectionBracket { false_end: start, true_end: end };
    for _ in 0..MAX_BISECTIONS {
        let BisectionBracket { false_end, true_end } = bracket;
        let x = false_end.x.midpoint(true_end.x);
        let middle = Point::new(x, function(x));
        if x == false_end.x || x == true_end.x || middle.y.is_nan() {
            break;
        }
        let is_past_jump = compute_change(false_end, middle) > compute_change(middle, true_end)
            || middle.y == true_end.y;
        bracket.replace_endpoint(middle, is_past_jump);
        if compute_change(bracket.false_end, bracket.true_end) < CONTINUITY_RATIO * initial_change {
            return None;
        }
    }
    Some(bracket)
}

/// Whether `function` diverges towards `x` from either side, judged within `radius` of `x`.
pub fn is_pole(function: UnivariateFn, x: f64, radius: f64) -> bool {
    [radius, -radius].into_iter().any(|offset| {
        let [far, near, nearest] =
            [1e-3, 1e-6, 1e-9].map(|fraction| function(x + fraction * offset));
        // Even a logarithmic pole changes as much in the second step as in the first.
        let first_change = near - far;
        let second_change = nearest - near;
        first_change.abs() > 1e-9 * far.abs() && second_change / first_change > 0.8
    })
}
