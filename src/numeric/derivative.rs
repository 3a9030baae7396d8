//! Finite-difference derivatives on a five-point stencil.

use itertools::{Itertools, iproduct};

use super::decimal::round_to_significant_digits;

/// The step sizes that `estimate_derivative` tries, relative to each of its `scales`.
const RELATIVE_STEPS: [f64; 5] = [1e-3, 1e-4, 1e-5, 1e-6, 1e-7];
/// A difference below this fraction of the function's variation over the stencil is negligible.
const RELATIVE_TOLERANCE: f64 = 1e-3;

/// With a step below this fraction of `x`, rounding can pass for a slope, a kink or a plateau.
const MIN_RELIABLE_RELATIVE_STEP: f64 = 1e-12;
/// The largest slope that rounding may hide in a function that is reported as flat.
const MAX_HIDDEN_SLOPE: f64 = 1e-3;
/// A result is confirmed with a step this many times as long.
const CONFIRMATION_STEP_RATIO: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DerivativeEstimate {
    Value(f64),
    /// At a kink, a jump or the boundary of the domain.
    Nondifferentiable,
    /// Floating-point precision is too low to tell.
    Unresolved,
}

/// A function's values at `x - 2 * step`, `x - step`, `x`, `x + step` and `x + 2 * step`.
/// Each difference estimates the derivative times `step`.
struct Stencil {
    step: f64,
    far_left: f64,
    left: f64,
    center: f64,
    right: f64,
    far_right: f64,
}

impl Stencil {
    fn new(evaluate: impl FnOnce([f64; 5]) -> [f64; 5], x: f64, step: f64) -> Self {
        // Makes the step exactly representable as a difference from `x`.
        let step = (x + step) - x;
        let [far_left, left, center, right, far_right] =
            evaluate([-2.0, -1.0, 0.0, 1.0, 2.0].map(|offset| x + offset * step));
        Self { step, far_left, left, center, right, far_right }
    }

    /// Second-order accurate.
    fn compute_backward_difference(&self) -> f64 {
        (3.0 * self.center - 4.0 * self.left + self.far_left) / 2.0
    }

    /// Second-order accurate.
    fn compute_forward_difference(&self) -> f64 {
        (4.0 * self.right - 3.0 * self.center - self.far_right) / 2.0
    }

    /// Fourth-order accurate.
    fn compute_central_difference(&self) -> f64 {
        (8.0 * (self.right - self.left) - (self.far_right - self.far_left)) / 12.0
    }

    /// Returns the largest change from the centre to an end.
    fn compute_variation(&self) -> f64 {
        (self.far_right - self.center).abs().max((self.far_left - self.center).abs())
    }

    /// Returns the magnitude of the forward difference minus the backward difference.
    fn compute_mismatch(&self) -> f64 {
        (self.compute_forward_difference() - self.compute_backward_difference()).abs()
    }

    fn is_constant(&self) -> bool {
        [self.far_left, self.left, self.right, self.far_right] == [self.center; 4]
    }

    fn compute_rounding_error(&self) -> f64 {
        8.0 * f64::EPSILON * self.center.abs()
    }

    /// Returns `(relative_error, slope)`, if the forward and backward differences agree.
    fn estimate_slope(&self) -> Option<(f64, f64)> {
        let variation = self.compute_variation();
        let central = self.compute_central_difference();
        let slope =
            if central.abs() < RELATIVE_TOLERANCE * variation { 0.0 } else { central / self.step };
        // This term is large where the second derivative jumps, which biases `central`.
        let bias = (central - self.compute_forward_difference()).abs();
        let relative_error =
            (2.0 * self.compute_mismatch() + self.compute_rounding_error()) / variation;
        (slope.is_finite() && relative_error < RELATIVE_TOLERANCE)
            .then_some((relative_error + bias / variation, slope))
    }

    /// Returns the magnitude of one side's second difference, or infinity if it is undefined.
    fn compute_curvature(&self, near: f64, far: f64) -> f64 {
        let curvature = (self.center - 2.0 * near + far).abs();
        if curvature.is_nan() { f64::INFINITY } else { curvature }
    }
}

/// Returns the derivative of `function` at `x` to 9 significant digits, from the step at which the
/// forward and backward differences agree best. Steps are fractions of each of `scales`, and no
/// sample is farther than `max_distance` from `x`.
pub fn estimate_derivative(
    function: impl Fn(f64) -> f64,
    x: f64,
    scales: &[f64],
    max_distance: f64,
) -> DerivativeEstimate {
    let build_stencil = |step: f64| Stencil::new(|points| points.map(&function), x, step);
    let min_step = x.abs().next_up() - x.abs();
    let stencils = iproduct!(RELATIVE_STEPS, scales.iter().filter(|scale| **scale != 0.0))
        .map(|(fraction, scale)| (fraction * scale.abs()).max(min_step))
        .filter(|step| 2.0 * CONFIRMATION_STEP_RATIO * step <= max_distance)
        .map(build_stencil)
        .collect_vec();
    let is_reliable = |stencil: &&Stencil| stencil.step >= MIN_RELIABLE_RELATIVE_STEP * x.abs();
    let widen = |stencil: &Stencil| build_stencil(CONFIRMATION_STEP_RATIO * stencil.step);

    let estimates = stencils.iter().filter_map(|stencil| {
        let (relative_error, slope) = stencil.estimate_slope()?;
        let is_confirmed = is_reliable(&stencil)
            || (widen(stencil).estimate_slope()?.1 - slope).abs() <= 1e-9 * slope.abs();
        is_confirmed.then_some((relative_error, slope))
    });
    if let Some((_, slope)) = estimates.min_by(|a, b| a.0.total_cmp(&b.0)) {
        return DerivativeEstimate::Value(round_to_significant_digits(slope, 9));
    }

    let by_step = |a: &&Stencil, b: &&Stencil| a.step.total_cmp(&b.step);
    let Some(finest_reliable) = stencils.iter().filter(is_reliable).min_by(by_step) else {
        return DerivativeEstimate::Unresolved;
    };
    // A constant stencil shows a plateau only if rounding could not have hidden a slope.
    let is_plateau = |stencil: &Stencil| {
        stencil.is_constant() && stencil.compute_rounding_error() <= MAX_HIDDEN_SLOPE * stencil.step
    };
    if stencils.iter().filter(is_reliable).any(is_plateau) {
        return DerivativeEstimate::Value(0.0);
    }
    // The gap between the one-sided slopes shrinks with the step only where the function is smooth.
    let is_singular = |stencil: &Stencil| {
        let (mismatch, wide_mismatch) =
            (stencil.compute_mismatch(), widen(stencil).compute_mismatch());
        !mismatch.is_finite()
            || (mismatch > 4.0 * stencil.compute_rounding_error()
                && CONFIRMATION_STEP_RATIO * mismatch > 0.9 * wide_mismatch)
    };
    let finest_varying = stencils.iter().filter(|stencil| !stencil.is_constant()).min_by(by_step);
    if is_singular(finest_reliable) && finest_varying.is_none_or(is_singular) {
        DerivativeEstimate::Nondifferentiable
    } else {
        DerivativeEstimate::Unresolved
    }
}

/// Returns the derivative at `x` from samples `step` apart, for plotting. `evaluate` maps the five
/// points of the stencil to their values in one call. Next to a kink the result is the one-sided
/// derivative on the smooth side, and at a kink it is NaN.
pub fn estimate_derivative_with_step(
    evaluate: impl FnOnce([f64; 5]) -> [f64; 5],
    x: f64,
    step: f64,
) -> f64 {
    let stencil = Stencil::new(evaluate, x, step);
    let backward = stencil.compute_backward_difference();
    let forward = stencil.compute_forward_difference();
    let left_curvature = stencil.compute_curvature(stencil.left, stencil.far_left);
    let right_curvature = stencil.compute_curvature(stencil.right, stencil.far_right);
    let rounding_error = 16.0 * f64::EPSILON * stencil.center.abs();
    let tolerance = rounding_error + 1e-7 * forward.abs().min(backward.abs());
    let is_smooth =
        (forward - backward).abs() <= tolerance + 0.01 * left_curvature.min(right_curvature);
    let difference = if is_smooth {
        forward.midpoint(backward)
    } else if right_curvature > 4.0 * left_curvature + tolerance {
        backward
    } else if left_curvature > 4.0 * right_curvature + tolerance {
        forward
    } else {
        f64::NAN
    };
    if difference.abs() <= rounding_error { 0.0 } else { difference / stencil.step }
}

#[cfg(test)]
mod tests {
    use super::DerivativeEstimate::{Nondifferentiable, Value};
    use super::{estimate_derivative, estimate_derivative_with_step};

    #[test]
    fn adaptive_derivative_is_exact_where_smooth_and_undefined_at_a_kink() {
        assert_eq!(estimate_derivative(|x| x.powi(3), 2.0, &[2.0], f64::INFINITY), Value(12.0));
        assert_eq!(estimate_derivative(|_| 5.0, 2.0, &[2.0], f64::INFINITY), Value(0.0));
        assert_eq!(
            estimate_derivative(f64::abs, 0.0, &[0.0, 1.0], f64::INFINITY),
            Nondifferentiable
        );
    }

    #[test]
    fn fixed_step_derivative_is_one_sided_next_to_a_kink_and_nan_at_it() {
        let estimate = |x| estimate_derivative_with_step(|points| points.map(f64::abs), x, 0.25);
        assert_eq!([-2.0, -0.125, 0.125, 2.0].map(estimate), [-1.0, -1.0, 1.0, 1.0]);
        assert!(estimate(0.0).is_nan());
    }
}
