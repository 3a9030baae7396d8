//! The operators and functions of a formula, with R's treatment of missing values.

use super::branch_rule::BranchRule::{Equality, HalfIntegers, Integers, Multiples, Zero};
use super::stack_op::StackOp::{self, Binary, Unary};
use crate::numeric::normal::{compute_normal_cdf, compute_normal_density};

/// A piecewise operation gives its `BranchRule` as a second argument.
macro_rules! unary_op {
    (|$x:ident| $value:expr $(, $rule:expr)?) => {
        Unary(
            |values| {
                for element in values {
                    let $x = *element;
                    *element = $value;
                }
            },
            to_option!($($rule)?),
        )
    };
}

macro_rules! binary_op {
    (|$x:ident, $y:ident| $value:expr $(, $rule:expr)?) => {
        Binary(
            |left, right| {
                for (element, &$y) in left.iter_mut().zip(right) {
                    let $x = *element;
                    *element = $value;
                }
            },
            to_option!($($rule)?),
        )
    };
}

macro_rules! to_option {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

/// Returns `value`, or NaN if `x` or `y` is NaN.
fn propagate_nan(x: f64, y: f64, value: impl Into<f64>) -> f64 {
    if x.is_nan() || y.is_nan() { f64::NAN } else { value.into() }
}

fn is_true(x: f64) -> bool {
    x.abs() > 0.0
}

/// R rounds to whichever neighbour is nearer as a double, and a tie to the even one.
fn round_to_decimals(x: f64, digits: f64) -> f64 {
    let scale = 10f64.powf((digits + 0.5).floor());
    let (below, above) = ((x * scale).floor(), (x * scale).ceil());
    let distance_below = x - below / scale;
    let distance_above = above / scale - x;
    match distance_below.partial_cmp(&distance_above) {
        None => propagate_nan(x, digits, x),
        Some(order) if order.is_lt() || (order.is_eq() && below % 2.0 == 0.0) => below / scale,
        Some(_) => above / scale,
    }
}

/// Like R, uses `log10` and `log2` for those bases, since they are exact at the base's powers.
fn log_with_base(x: f64, base: f64) -> f64 {
    match base {
        10.0 => x.log10(),
        2.0 => x.log2(),
        _ => x.ln() / base.ln(),
    }
}

/// R's `%%`, which has the sign of the divisor.
fn modulo(x: f64, y: f64) -> f64 {
    let remainder = x % y;
    if remainder != 0.0 && (remainder < 0.0) != (y < 0.0) { remainder + y } else { remainder + 0.0 }
}

/// R's `%/%`, which agrees with `%%`.
fn floor_divide(x: f64, y: f64) -> f64 {
    if (x / y).is_finite() { ((x - modulo(x, y)) / y).round() } else { x / y }
}

/// Returns (x − mean) / sd, or NaN if `sd` is negative.
fn standardize(x: f64, mean: f64, sd: f64) -> f64 {
    if sd < 0.0 { f64::NAN } else { (x - mean) / sd }
}

pub const NEGATE: StackOp = unary_op!(|x| -x);
pub const NOT: StackOp = unary_op!(|x| propagate_nan(x, x, x == 0.0));
pub const SQUARE: StackOp = unary_op!(|x| x * x);
/// The loss of a reduction of two operands, which is undefined unless both are finite.
pub const SELECT_SECOND: StackOp = binary_op!(|x, y| if x.is_finite() { y } else { f64::NAN });

const OR_PRECEDENCE: u8 = 1;
const AND_PRECEDENCE: u8 = 2;
pub const NOT_PRECEDENCE: u8 = 3;
pub const COMPARISON_PRECEDENCE: u8 = 4;
const SUM_PRECEDENCE: u8 = 5;
const PRODUCT_PRECEDENCE: u8 = 6;
const MODULO_PRECEDENCE: u8 = 7;
pub const SIGN_PRECEDENCE: u8 = 8;
pub const POWER_PRECEDENCE: u8 = 9;

/// Returns the precedence and the operation of an infix `symbol`.
pub fn find_infix_operator(symbol: &str) -> Option<(u8, StackOp)> {
    Some(match symbol {
        "|" | "||" => (
            OR_PRECEDENCE,
            binary_op!(|x, y| if is_true(x) || is_true(y) { 1.0 } else { propagate_nan(x, y, 0) }),
        ),
        "&" | "&&" => (
            AND_PRECEDENCE,
            binary_op!(|x, y| if x == 0.0 || y == 0.0 { 0.0 } else { propagate_nan(x, y, 1) }),
        ),
        "<" => (COMPARISON_PRECEDENCE, binary_op!(|x, y| propagate_nan(x, y, x < y), Equality)),
        ">" => (COMPARISON_PRECEDENCE, binary_op!(|x, y| propagate_nan(x, y, x > y), Equality)),
        "<=" => (COMPARISON_PRECEDENCE, binary_op!(|x, y| propagate_nan(x, y, x <= y), Equality)),
        ">=" => (COMPARISON_PRECEDENCE, binary_op!(|x, y| propagate_nan(x, y, x >= y), Equality)),
        "==" => (COMPARISON_PRECEDENCE, binary_op!(|x, y| propagate_nan(x, y, x == y), Equality)),
        "!=" => (COMPARISON_PRECEDENCE, binary_op!(|x, y| propagate_nan(x, y, x != y), Equality)),
        "+" => (SUM_PRECEDENCE, binary_op!(|x, y| x + y)),
        "-" => (SUM_PRECEDENCE, binary_op!(|x, y| x - y)),
        "*" => (PRODUCT_PRECEDENCE, binary_op!(|x, y| x * y)),
        "/" => (PRODUCT_PRECEDENCE, binary_op!(|x, y| x / y)),
        "%%" => (MODULO_PRECEDENCE, binary_op!(|x, y| modulo(x, y), Multiples)),
        "%/%" => (MODULO_PRECEDENCE, binary_op!(|x, y| floor_divide(x, y), Multiples)),
        "^" | "**" => (POWER_PRECEDENCE, binary_op!(|x, y| x.powf(y))),
        _ => return None,
    })
}

const MIN: StackOp = binary_op!(|x, y| propagate_nan(x, y, x.min(y)), Equality);
const MAX: StackOp = binary_op!(|x, y| propagate_nan(x, y, x.max(y)), Equality);

/// A name appears once for each number of arguments it takes.
pub const FUNCTIONS: &[(&str, StackOp)] = &[
    ("abs", unary_op!(|x| x.abs(), Zero)),
    ("sqrt", StackOp::Sqrt),
    ("exp", unary_op!(|x| x.exp())),
    ("expm1", unary_op!(|x| x.exp_m1())),
    ("log", unary_op!(|x| x.ln())),
    ("log", binary_op!(|x, base| log_with_base(x, base))),
    ("log1p", unary_op!(|x| x.ln_1p())),
    ("log2", unary_op!(|x| x.log2())),
    ("log10", unary_op!(|x| x.log10())),
    ("sign", unary_op!(|x| if x == 0.0 { 0.0 } else { x.signum() }, Zero)),
    ("floor", unary_op!(|x| x.floor(), Integers)),
    ("ceiling", unary_op!(|x| x.ceil(), Integers)),
    ("round", unary_op!(|x| x.round_ties_even(), HalfIntegers)),
    ("round", binary_op!(|x, digits| round_to_decimals(x, digits))),
    ("trunc", unary_op!(|x| x.trunc(), Integers)),
    ("asinh", unary_op!(|x| libm::asinh(x))),
    ("lgamma", unary_op!(|x| libm::lgamma(x))),
    ("pnorm", unary_op!(|z| compute_normal_cdf(z))),
    ("pnorm", binary_op!(|x, mean| compute_normal_cdf(x - mean))),
    ("pnorm", StackOp::Ternary(|x, mean, sd| compute_normal_cdf(standardize(x, mean, sd)))),
    ("dnorm", unary_op!(|z| compute_normal_density(z))),
    ("dnorm", binary_op!(|x, mean| compute_normal_density(x - mean))),
    (
        "dnorm",
        StackOp::Ternary(|x, mean, sd| compute_normal_density(standardize(x, mean, sd)) / sd),
    ),
    ("atan", unary_op!(|x| x.atan())),
    ("tanh", unary_op!(|x| x.tanh())),
    ("cosh", unary_op!(|x| x.cosh())),
    ("pmin", MIN),
    ("pmax", MAX),
    ("min", MIN),
    ("max", MAX),
    ("ifelse", StackOp::IfElse),
];

/// The operators and functions that have jump discontinuities.
pub const DISCONTINUOUS_OPERATIONS: [&str; 19] = [
    "<", ">", "<=", ">=", "==", "!=", "!", "&", "|", "&&", "||", "trunc", "%%", "%/%", "sign",
    "floor", "ceiling", "round", "ifelse",
];

/// R's names for a function's arguments, in order.
pub fn get_argument_names(function: &str) -> &'static [&'static str] {
    match function {
        "log" => &["x", "base"],
        "round" => &["x", "digits"],
        "pnorm" => &["q", "mean", "sd"],
        "dnorm" => &["x", "mean", "sd"],
        "cor" => &["x", "y"],
        "ifelse" => &["test", "yes", "no"],
        _ => &["x"],
    }
}
