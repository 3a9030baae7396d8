//! Scores that are functions of the means, variances and covariance of two columns.

use crate::numeric::moments::JointMoments;

/// A mean is zero if it is below this fraction of the standard deviation, and a total weight is 1
/// if it is within this distance of 1.
const ROUNDING_TOLERANCE: f64 = 1e-13;

/// A statistic of a component's loss `y`, and of the column `x` that the loss is paired with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MomentStatistic {
    /// R's `sd` of `y`, where a weight is a count of rows.
    StandardDeviation,
    /// Pearson's correlation.
    Correlation,
    /// Lin's concordance correlation, which on whole numbers is quadratic weighted kappa.
    Concordance,
    /// The Kling–Gupta efficiency of `y` as a prediction of `x`, in its form of 2009.
    KlingGupta,
}

impl MomentStatistic {
    pub fn name(self) -> &'static str {
        match self {
            Self::StandardDeviation => "standard deviation",
            Self::Correlation => "correlation",
            Self::Concordance => "concordance correlation",
            Self::KlingGupta => "Kling–Gupta efficiency",
        }
    }

    /// Returns NaN where the statistic is undefined.
    pub fn evaluate(self, moments: &JointMoments) -> f64 {
        let JointMoments { weight, variance_x, variance_y, covariance, .. } = *moments;
        match self {
            Self::StandardDeviation if weight <= 1.0 + ROUNDING_TOLERANCE => f64::NAN,
            Self::StandardDeviation => (variance_y * (weight / (weight - 1.0))).sqrt(),
            Self::Correlation => {
                (covariance / variance_x * (variance_x / variance_y).sqrt()).clamp(-1.0, 1.0)
            }
            Self::Concordance => 2.0 * covariance / compute_chance_disagreement(moments),
            Self::KlingGupta => {
                let squares = list_kling_gupta_ratios(moments).map(|ratio| (ratio - 1.0).powi(2));
                1.0 - squares.iter().sum::<f64>().sqrt()
            }
        }
    }

    /// Returns the partial derivatives with respect to `mean_x`, `mean_y`, `variance_x`,
    /// `variance_y` and `covariance`. They are zero at a cusp, where no sample changes the score.
    pub fn compute_gradient(self, moments: &JointMoments) -> [f64; 5] {
        let JointMoments { mean_x, mean_y, variance_x, variance_y, .. } = *moments;
        let value = self.evaluate(moments);
        match self {
            Self::StandardDeviation if variance_y == 0.0 => [0.0; 5],
            Self::StandardDeviation => [0.0, 0.0, 0.0, 0.5 * value / variance_y, 0.0],
            Self::Correlation => {
                let scale = variance_x.sqrt() * variance_y.sqrt();
                [0.0, 0.0, -0.5 * value / variance_x, -0.5 * value / variance_y, scale.recip()]
            }
            Self::Concordance => {
                let mean_slope = 2.0 * value * (mean_y - mean_x);
                [mean_slope, -mean_slope, -value, -value, 2.0]
                    .map(|slope| slope / compute_chance_disagreement(moments))
            }
            Self::KlingGupta if value == 1.0 => [0.0; 5],
            Self::KlingGupta => {
                let ratios @ [_, sd_ratio, mean_ratio] = list_kling_gupta_ratios(moments);
                let ratio_gradients = [
                    Self::Correlation.compute_gradient(moments),
                    [0.0, 0.0, -0.5 * sd_ratio / variance_x, 0.5 * sd_ratio / variance_y, 0.0],
                    [-mean_ratio / mean_x, mean_x.recip(), 0.0, 0.0, 0.0],
                ];
                std::array::from_fn(|index| {
                    let slopes = std::iter::zip(ratios, ratio_gradients)
                        .map(|(ratio, gradient)| (1.0 - ratio) * gradient[index]);
                    slopes.sum::<f64>() / (1.0 - value)
                })
            }
        }
    }
}

/// Returns the mean of (x − y)² over every pairing of a value of `x` with a value of `y`.
fn compute_chance_disagreement(moments: &JointMoments) -> f64 {
    moments.variance_x + moments.variance_y + (moments.mean_y - moments.mean_x).powi(2)
}

/// Returns the correlation, the ratio of the standard deviations and the ratio of the means.
fn list_kling_gupta_ratios(moments: &JointMoments) -> [f64; 3] {
    let JointMoments { mean_x, mean_y, variance_x, variance_y, .. } = *moments;
    let has_zero_mean = mean_x.abs() <= ROUNDING_TOLERANCE * variance_x.sqrt();
    [
        MomentStatistic::Correlation.evaluate(moments),
        (variance_y / variance_x).sqrt(),
        if has_zero_mean { f64::NAN } else { mean_y / mean_x },
    ]
}
