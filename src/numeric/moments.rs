//! The weighted means, variances and covariance of two columns.

use super::sum::{CompensatedSum, VarianceAccumulator};

/// The moments of columns `x` and `y`. Each is divided by `weight`, with no Bessel's correction.
#[derive(Clone, Copy, Debug)]
pub struct JointMoments {
    pub weight: f64,
    pub mean_x: f64,
    pub mean_y: f64,
    pub variance_x: f64,
    pub variance_y: f64,
    pub covariance: f64,
}

/// Mergeable state for [`JointMoments`]. Values far from zero lose no precision.
#[derive(Clone, Copy, Debug, Default)]
pub struct JointMomentAccumulator {
    x: VarianceAccumulator,
    y: VarianceAccumulator,
    sum_of_products: CompensatedSum,
}

impl JointMomentAccumulator {
    pub fn from_columns(x_values: &[f64], y_values: &[f64], weights: Option<&[f64]>) -> Self {
        let [x, y] =
            [x_values, y_values].map(|values| VarianceAccumulator::from_values(values, weights));
        let products = std::iter::zip(x_values, y_values)
            .map(|(x_value, y_value)| x.center_value(*x_value) * y.center_value(*y_value));
        let products = Vec::from_iter(products);
        let sum_of_products = CompensatedSum::from_terms(&products, weights, |product| product);
        Self { x, y, sum_of_products }
    }

    /// Rounds as [`VarianceAccumulator::merge`] does, so that equal columns have a covariance that
    /// is exactly their variance.
    pub fn merge(&mut self, other: Self) {
        let (weight, other_weight) = (self.x.weight(), other.x.weight());
        if weight == 0.0 {
            *self = other;
        } else if other_weight > 0.0 {
            let mean_product = other.x.subtract_mean(&self.x) * other.y.subtract_mean(&self.y);
            let weight_fraction = other_weight / (weight + other_weight);
            self.sum_of_products.merge(other.sum_of_products);
            self.sum_of_products.add(mean_product * weight * weight_fraction);
            self.x.merge(other.x);
            self.y.merge(other.y);
        }
    }

    pub fn to_moments(self) -> JointMoments {
        let weight = self.x.weight();
        JointMoments {
            weight,
            mean_x: self.x.mean(),
            mean_y: self.y.mean(),
            variance_x: self.x.sum_of_squares.value() / weight,
            variance_y: self.y.sum_of_squares.value() / weight,
            covariance: self.sum_of_products.value() / weight,
        }
    }
}
