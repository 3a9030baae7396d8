//! Critical values and variances for confidence intervals.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

/// With fewer rows than this, the variance of a mean is too uncertain to give an interval.
pub const MIN_SAMPLE_SIZE: usize = 30;
/// The significance level of a 95% confidence interval.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// Returns the 0.975 quantile of Student's t distribution.
pub fn t_critical_95(degrees_of_freedom: f64) -> f64 {
    compute_t_critical(SIGNIFICANCE_LEVEL, degrees_of_freedom)
}

/// Returns the value that the magnitude of Student's t exceeds with probability
/// `significance_level`, by Hill's approximation (Algorithm 396). Fewer than one degree of freedom
/// counts as one.
pub fn compute_t_critical(significance_level: f64, degrees_of_freedom: f64) -> f64 {
    let n = degrees_of_freedom.max(1.0);
    let a = 1.0 / (n - 0.5);
    let b = 48.0 / (a * a);
    let c = ((20_700.0 * a / b - 98.0) * a - 16.0) * a + 96.36;
    let d = ((94.5 / (b + c) - 3.0) / b + 1.0) * (a * FRAC_PI_2).sqrt() * n;
    let y = (d * significance_level).powf(2.0 / n);
    if y <= 0.05 + a {
        // The expansion for the far tail.
        let divisor = ((n + 6.0) / (n * y) - 0.089 * d - 0.822) * (n + 2.0) * 3.0;
        let series = (1.0 / divisor + 0.5 / (n + 4.0)) * y - 1.0;
        let critical_value = (n * (series * (n + 1.0) / (n + 2.0) + 1.0 / y)).sqrt();
        // It overshoots near one degree of freedom, where the exact value is the Cauchy quantile.
        return critical_value.min((FRAC_PI_2 * significance_level).tan().recip());
    }
    // The expansion about the normal distribution.
    let x = -compute_z_critical(significance_level);
    let c = if n < 5.0 { c + 0.3 * (n - 4.5) * (x + 0.6) } else { c };
    let c = (((0.05 * d * x - 5.0) * x - 7.0) * x - 2.0) * x + b + c;
    let y = x * x;
    let y = (((((0.4 * y + 6.3) * y + 36.0) * y + 94.5) / c - y - 3.0) / b + 1.0) * x;
    (n * (a * y * y).exp_m1()).sqrt()
}

/// Returns the two-sided critical value of the standard normal distribution, by Newton's method on
/// the logarithm of the tail probability.
fn compute_z_critical(significance_level: f64) -> f64 {
    const ITERATION_COUNT: usize = 6;
    (0..ITERATION_COUNT).fold((-2.0 * significance_level.ln()).sqrt(), |z, _| {
        let tail_probability = libm::erfc(z / SQRT_2);
        let density = (-0.5 * z * z).exp() / FRAC_PI_2.sqrt();
        z + (tail_probability / significance_level).ln() * tail_probability / density
    })
}

/// Returns the unbiased estimate of the variance of the sum of independent `terms`.
pub fn estimate_variance_of_sum(terms: &[f64]) -> f64 {
    let count = terms.len() as f64;
    let mean = terms.iter().sum::<f64>() / count;
    terms.iter().map(|term| (term - mean).powi(2)).sum::<f64>() * count / (count - 1.0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn critical_values_match_scipy() {
        for (significance_level, degrees_of_freedom, expected) in [
            (0.05, 1.0, 12.7062),
            (0.05, 1.5, 6.0167),
            (0.05, 2.0, 4.3027),
            (0.05, 4.0, 2.7764),
            (0.05, 15.0, 2.1314),
            (0.05, 585.0, 1.9640),
            (0.001, 1.0, 636.6192),
            (0.001, 3.0, 12.9240),
            (0.001, 49.0, 3.5004),
            (1e-07, 20.0, 8.0796),
            (1e-07, 10000000.0, 5.3267),
            (0.1, 2.5, 2.5582),
        ] {
            let actual = super::compute_t_critical(significance_level, degrees_of_freedom);
            let tolerance = if degrees_of_freedom < 3.0 { 2e-2 } else { 1e-4 };
            assert!((actual / expected - 1.0).abs() < tolerance, "{actual} is not {expected}");
        }
    }
}
