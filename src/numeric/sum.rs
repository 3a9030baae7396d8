//! Compensated summation, and a mergeable variance that is built on it.

use std::ops::{Add, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};

/// A sum with its accumulated rounding error, so that accuracy does not fall with the term count.
#[derive(Clone, Copy, Debug, Default)]
pub struct CompensatedSum {
    sum: f64,
    compensation: f64,
}

impl CompensatedSum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        (self.sum, self.compensation) = two_sum(self.sum, self.compensation, term);
    }

    pub fn merge(&mut self, other: Self) {
        self.add(other.sum);
        self.compensation += other.compensation;
    }

    pub fn value(self) -> f64 {
        if self.sum.is_finite() { self.sum + self.compensation } else { self.sum }
    }

    /// Sums `term(value) * weight` over `values`. Each weight is 1 if `weights` is `None`.
    pub fn from_terms(values: &[f64], weights: Option<&[f64]>, term: impl Fn(f64) -> f64) -> Self {
        dispatch!(Level::new(), simd => sum_simd(simd, values, weights, &term))
    }

    /// Sums the weights of `count` rows. Each is 1 if `weights` is `None`.
    pub fn from_weights(count: usize, weights: Option<&[f64]>) -> Self {
        weights.map_or(Self { sum: count as f64, compensation: 0.0 }, |weights| {
            Self::from_terms(weights, None, |weight| weight)
        })
    }
}

/// Accumulates in four lanes, which have no data dependency on each other.
#[inline(always)]
fn sum_simd<S: Simd>(
    simd: S,
    values: &[f64],
    weights: Option<&[f64]>,
    term: impl Fn(f64) -> f64,
) -> CompensatedSum {
    let [mut sums, mut compensations] = [f64x4::splat(simd, 0.0); 2];
    let (chunks, remainder) = values.as_chunks::<4>();
    let weight_chunks = weights.map(|weights| &weights.as_chunks::<4>().0[..chunks.len()]);
    for (index, chunk) in chunks.iter().enumerate() {
        let terms = f64x4::load_array(simd, chunk.map(&term));
        let terms = match weight_chunks {
            Some(weights) => terms * f64x4::load_array(simd, weights[index]),
            None => terms,
        };
        (sums, compensations) = two_sum(sums, compensations, terms);
    }
    let mut sum = CompensatedSum::default();
    for lane in 0..4 {
        sum.merge(CompensatedSum { sum: sums[lane], compensation: compensations[lane] });
    }
    for row in values.len() - remainder.len()..values.len() {
        sum.add(term(values[row]) * weights.map_or(1.0, |weights| weights[row]));
    }
    sum
}

/// Knuth's branch-free TwoSum. Returns the new sum and the new compensation.
#[inline(always)]
fn two_sum<T>(sum: T, compensation: T, term: T) -> (T, T)
where
    T: Copy + Add<Output = T> + Sub<Output = T>,
{
    let new_sum = sum + term;
    let rounded_term = new_sum - sum;
    (new_sum, compensation + ((sum - (new_sum - rounded_term)) + (term - rounded_term)))
}

/// A weighted mean and the sum of squares about it. Values are shifted by the first of them,
/// `pivot`, to avoid cancellation between large and nearly equal values.
#[derive(Clone, Copy, Debug, Default)]
pub struct VarianceAccumulator {
    weight: f64,
    pivot: f64,
    mean_offset: f64,
    pub sum_of_squares: CompensatedSum,
}

impl VarianceAccumulator {
    pub fn from_values(values: &[f64], weights: Option<&[f64]>) -> Self {
        let Some(&pivot) = values.first() else { return Self::default() };
        let weight = CompensatedSum::from_weights(values.len(), weights).value();
        let mean_offset =
            CompensatedSum::from_terms(values, weights, |value| value - pivot).value() / weight;
        let sum_of_squares = CompensatedSum::from_terms(values, weights, |value| {
            (value - pivot - mean_offset).powi(2)
        });
        Self { weight, pivot, mean_offset, sum_of_squares }
    }

    /// Uses the pairwise update of Chan, Golub and LeVeque.
    pub fn merge(&mut self, other: Self) {
        if self.weight == 0.0 {
            *self = other;
        } else if other.weight > 0.0 {
            let mean_difference = other.subtract_mean(self);
            let weight_fraction = other.weight / (self.weight + other.weight);
            self.sum_of_squares.merge(other.sum_of_squares);
            self.sum_of_squares
                .add(mean_difference * mean_difference * self.weight * weight_fraction);
            self.mean_offset += mean_difference * weight_fraction;
            self.weight += other.weight;
        }
    }

    /// Returns this mean minus that of `other`, without rounding either.
    pub fn subtract_mean(&self, other: &Self) -> f64 {
        (self.pivot - other.pivot) + (self.mean_offset - other.mean_offset)
    }

    /// Returns `value` minus the mean, without rounding the mean.
    #[inline]
    pub fn center_value(&self, value: f64) -> f64 {
        value - self.pivot - self.mean_offset
    }

    pub fn weight(&self) -> f64 {
        self.weight
    }

    pub fn mean(&self) -> f64 {
        self.pivot + self.mean_offset
    }
}
