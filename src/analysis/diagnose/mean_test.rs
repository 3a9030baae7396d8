//! A one-sided test of a mean over rows, which allows for clustering and for skewness.

use crate::analysis::compare::clustering::RowClustering;
use crate::numeric::quantile::{QuantileMethod, select_quantile};
use crate::numeric::student_t::compute_t_critical;

/// The weighted mean of a value in each row, with its sampling distribution.
#[derive(Clone, Copy, Debug)]
pub struct MeanEstimate {
    pub mean: f64,
    pub total_weight: f64,
    /// The weighted variance of the rows' values.
    pub row_variance: f64,
    /// Kish's effective sample size.
    pub effective_row_count: f64,
    /// The variance of `mean` if the rows are independent.
    pub independent_variance: f64,
    /// The factor, at least 1, by which clustering inflates that variance. It is infinite if there
    /// are too few independent units to estimate it.
    pub design_effect: f64,
    pub degrees_of_freedom: f64,
    /// The skewness of the sampling distribution of `mean`.
    pub skewness: f64,
}

impl MeanEstimate {
    /// `values`, `weights` and `clustering` cover the same rows.
    pub fn new(values: &[f64], weights: Option<&[f64]>, clustering: &RowClustering) -> Self {
        let sum_terms = |compute_term: &dyn Fn(f64, f64) -> f64| -> f64 {
            let get_weight = |index: usize| weights.map_or(1.0, |weights| weights[index]);
            (0..values.len()).map(|index| compute_term(values[index], get_weight(index))).sum()
        };
        let total_weight = sum_terms(&|_, weight| weight);
        let mean = sum_terms(&|value, weight| value * weight) / total_weight;
        let [second_moment, third_moment] = [2, 3].map(|power| {
            sum_terms(&|value, weight| ((value - mean) * (weight / total_weight)).powi(power))
        });
        let effective_row_count = sum_terms(&|_, weight| (weight / total_weight).powi(2)).recip();
        let independent_variance = second_moment / (1.0 - effective_row_count.recip());
        // Equal values differ from their mean by rounding error, which has no design effect.
        let is_constant = second_moment.sqrt() <= 1e-9 * mean.abs();
        let (design_effect, degrees_of_freedom) = match clustering.estimate_mean_error(values) {
            _ if is_constant => (1.0, effective_row_count - 1.0),
            Some(error) => (error.value.powi(2) / independent_variance, error.degrees_of_freedom),
            None => (f64::INFINITY, 1.0),
        };
        Self {
            mean,
            total_weight,
            row_variance: sum_terms(&|value, weight| (value - mean).powi(2) * weight)
                / total_weight,
            effective_row_count,
            independent_variance,
            design_effect: design_effect.max(1.0),
            degrees_of_freedom: degrees_of_freedom.max(1.0),
            skewness: if is_constant { 0.0 } else { third_moment / second_moment.powf(1.5) },
        }
    }

    pub fn variance(&self) -> f64 {
        self.design_effect * self.independent_variance
    }

    /// Returns the t statistic that chance exceeds with probability `significance_level`.
    pub fn compute_critical_value(&self, significance_level: f64) -> f64 {
        compute_t_critical(2.0 * significance_level, self.degrees_of_freedom)
    }

    /// Whether `t_statistic` is significantly far from zero on its own side, both as it is and
    /// after Hall's transformation. A sample that misses a rare, large value has both an extreme
    /// mean and a small variance, and the transformation corrects for that.
    pub fn is_significant(&self, t_statistic: f64, significance_level: f64) -> bool {
        let magnitude = t_statistic.abs().min(1e6);
        let skewness = self.skewness * t_statistic.signum();
        let product = skewness * magnitude;
        let transformed =
            magnitude * (1.0 + product / 3.0 + product.powi(2) / 27.0) + skewness / 6.0;
        transformed.min(magnitude) > self.compute_critical_value(significance_level)
            && !t_statistic.is_nan()
    }

    /// Whether the mean differs significantly from zero, on the side of `sign`.
    pub fn has_significant_sign(&self, sign: f64, significance_level: f64) -> bool {
        sign * self.mean > 0.0
            && self.is_significant(self.mean / self.variance().sqrt(), significance_level)
    }
}

/// Raises each design effect to at least their median, which it returns. The estimate from one
/// group or bin may be low by chance.
pub fn pool_design_effects(estimates: Vec<&mut MeanEstimate>) -> f64 {
    let mut design_effects =
        Vec::from_iter(estimates.iter().map(|estimate| estimate.design_effect));
    let median = select_quantile(&mut design_effects, 0.5, QuantileMethod::Lower).unwrap_or(1.0);
    for estimate in estimates {
        estimate.design_effect = estimate.design_effect.max(median);
    }
    median
}
