//! The standard normal distribution.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

pub fn compute_normal_density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// Uses the complementary error function, which keeps its precision in the lower tail.
pub fn compute_normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * FRAC_1_SQRT_2)
}
