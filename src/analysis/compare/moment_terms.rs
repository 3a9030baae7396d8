//! The per-row terms whose sums give the moments of two columns.
//!
//! The columns are measured from an origin near their means. Measured from zero, values far from
//! zero would lose their fourth moments to cancellation.

use itertools::Itertools;

use super::clustering::WEIGHT_TERM;
use crate::error::MomentStatistic;
use crate::numeric::moments::JointMoments;
use crate::numeric::sum::VarianceAccumulator;

/// The terms are x, y, x², y² and xy.
pub const MOMENT_TERM_COUNT: usize = 5;

/// The addition of `factor` times the term at index `source` to the term at index `target`.
#[derive(Clone, Copy)]
pub struct TermAddition {
    pub target: usize,
    pub source: usize,
    pub factor: f64,
}

/// The terms of one model's component.
#[derive(Clone, Copy, Debug)]
pub struct MomentTerms {
    pub first_term: usize,
    pub origin: [f64; 2],
}

impl MomentTerms {
    /// Sets the origin to the means of the rows of `columns` whose weight is not zero.
    pub fn new(first_term: usize, columns: [&[f64]; 2], weights: Option<&[f64]>) -> Self {
        let origin = columns.map(|column| {
            let rows = (0..column.len()).filter(|row| weights.is_none_or(|all| all[*row] > 0.0));
            VarianceAccumulator::from_values(&rows.map(|row| column[row]).collect_vec(), None)
                .mean()
        });
        Self { first_term, origin }
    }

    pub fn build_columns(&self, columns: [&[f64]; 2]) -> [Vec<f64>; MOMENT_TERM_COUNT] {
        let [x, y] = [0, 1].map(|index| {
            let origin = self.origin[index];
            columns[index].iter().map(|value| value - origin).collect_vec()
        });
        let [x_squares, y_squares, products] = [(&x, &x), (&y, &y), (&x, &y)]
            .map(|(left, right)| left.iter().zip(right).map(|(a, b)| a * b).collect_vec());
        [x, y, x_squares, y_squares, products]
    }

    /// Returns the additions that, applied in order, measure these terms from `origin`.
    pub fn list_origin_shifts(&self, origin: [f64; 2]) -> [TermAddition; 9] {
        let [x_shift, y_shift] = [0, 1].map(|index| self.origin[index] - origin[index]);
        let [x, y, x_square, y_square, product] = self.list_term_indices();
        [
            (x_square, x, 2.0 * x_shift),
            (x_square, WEIGHT_TERM, x_shift * x_shift),
            (y_square, y, 2.0 * y_shift),
            (y_square, WEIGHT_TERM, y_shift * y_shift),
            (product, x, y_shift),
            (product, y, x_shift),
            (product, WEIGHT_TERM, x_shift * y_shift),
            (x, WEIGHT_TERM, x_shift),
            (y, WEIGHT_TERM, y_shift),
        ]
        .map(|(target, source, factor)| TermAddition { target, source, factor })
    }

    /// Returns each term's index, with the derivative of `statistic` with respect to its mean.
    /// `compute_mean` maps a term's index to its mean over rows of total `weight`.
    pub fn compute_mean_gradient(
        &self,
        statistic: MomentStatistic,
        weight: f64,
        compute_mean: impl Fn(usize) -> f64,
    ) -> Vec<(usize, f64)> {
        let [x, y, x_square, y_square, product] = self.list_term_indices().map(compute_mean);
        let moments = JointMoments {
            weight,
            mean_x: self.origin[0] + x,
            mean_y: self.origin[1] + y,
            variance_x: (x_square - x * x).max(0.0),
            variance_y: (y_square - y * y).max(0.0),
            covariance: product - x * y,
        };
        let [by_mean_x, by_mean_y, by_variance_x, by_variance_y, by_covariance] =
            statistic.compute_gradient(&moments);
        let slopes = [
            by_mean_x - 2.0 * x * by_variance_x - y * by_covariance,
            by_mean_y - 2.0 * y * by_variance_y - x * by_covariance,
            by_variance_x,
            by_variance_y,
            by_covariance,
        ];
        self.list_term_indices().into_iter().zip(slopes).collect()
    }

    fn list_term_indices(&self) -> [usize; MOMENT_TERM_COUNT] {
        std::array::from_fn(|offset| self.first_term + offset)
    }
}
