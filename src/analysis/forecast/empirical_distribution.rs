//! A weighted sample in ascending order, and the score of a constant prediction on it.

use std::ops::Range;

use itertools::Itertools;

use crate::analysis::chunks::{ROWS_PER_BLOCK, par_map_chunks, split_into_blocks};
use crate::analysis::score::accumulator::metric::{LossColumns, MetricAccumulator};
use crate::error::{Metric, MetricInputs};
use crate::numeric::quantile::{compute_sorted_weighted_median, compute_sorted_weighted_quantile};
use crate::numeric::sum::{CompensatedSum, VarianceAccumulator};
use crate::util::parallel;

/// The approximate number of bins from which a curve of scores is computed.
const SCORE_CURVE_BIN_COUNT: usize = 512;

/// Actual values in ascending order, each with a positive weight.
#[derive(Clone, Debug, Default)]
pub struct EmpiricalDistribution {
    pub values: Vec<f64>,
    /// `None` if every weight is 1.
    weights: Option<Vec<f64>>,
}

impl EmpiricalDistribution {
    /// Sorts `values`, and omits those whose weight is zero.
    pub fn new(values: &[f64], weights: Option<&[f64]>) -> Self {
        let Some(weights) = weights else {
            let mut keys =
                parallel::collect_indexed(values.len(), |index| to_ordered_bits(values[index]));
            par_sort_halves_by_key(&mut keys, |key| *key);
            let values = keys.into_iter().map(from_ordered_bits).collect();
            return Self { values, weights: None };
        };
        let mut rows = parallel::collect_indexed(values.len(), |index| {
            (to_ordered_bits(values[index]), weights[index])
        });
        rows.retain(|(_, weight)| *weight > 0.0);
        par_sort_halves_by_key(&mut rows, |(key, _)| *key);
        rows.into_iter().map(|(key, weight)| (from_ordered_bits(key), weight)).collect()
    }

    /// Iterates over `(value, weight)` pairs.
    pub fn iter_weighted(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        (0..self.values.len()).map(|index| {
            (self.values[index], self.weights.as_ref().map_or(1.0, |weights| weights[index]))
        })
    }

    fn weights_in(&self, range: Range<usize>) -> Option<&[f64]> {
        self.weights.as_ref().map(|weights| &weights[range])
    }

    pub fn min_value(&self) -> f64 {
        self.values[0]
    }

    pub fn max_value(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    pub fn total_weight(&self) -> f64 {
        CompensatedSum::from_weights(self.values.len(), self.weights.as_deref()).value()
    }

    pub fn mean(&self) -> f64 {
        CompensatedSum::from_terms(&self.values, self.weights.as_deref(), |value| value).value()
            / self.total_weight()
    }

    pub fn median(&self) -> f64 {
        compute_sorted_weighted_median(self.iter_weighted(), self.total_weight())
    }

    pub fn midrange(&self) -> f64 {
        self.min_value().midpoint(self.max_value())
    }

    /// Returns the smallest value whose cumulative fraction of the weight reaches `probability`.
    pub fn quantile(&self, probability: f64) -> f64 {
        compute_sorted_weighted_quantile(&self.values, self.weights.as_deref(), probability)
            .expect("a distribution has at least one value")
    }

    /// Merges equal values into weighted ones, if that at least halves the number of values.
    pub fn merge_duplicates(self) -> Self {
        if 2 * self.values.iter().dedup().count() > self.values.len() {
            return self;
        }
        self.iter_distinct().collect()
    }

    /// Iterates over the distinct values, each with its total weight.
    pub fn iter_distinct(&self) -> impl Iterator<Item = (f64, f64)> {
        self.iter_weighted().coalesce(|(value, weight), (next_value, next_weight)| {
            if value == next_value {
                Ok((value, weight + next_weight))
            } else {
                Err(((value, weight), (next_value, next_weight)))
            }
        })
    }

    /// Returns the bounds of the narrowest interval that contains more than half the weight.
    pub fn find_shortest_half(&self, compute_width: fn(f64, f64) -> f64) -> (f64, f64) {
        let half_weight = self.total_weight() / 2.0;
        let mut min_width = f64::INFINITY;
        let mut shortest = (f64::NAN, f64::NAN);
        // A sliding window from `start` to `end`.
        let mut unvisited = self.iter_weighted();
        let mut window_weight = 0.0;
        let mut end = f64::NAN;
        for (start, start_weight) in self.iter_weighted() {
            while window_weight <= half_weight {
                let Some((value, weight)) = unvisited.next() else { return shortest };
                end = value;
                window_weight += weight;
            }
            let width = compute_width(start, end);
            if width < min_width {
                min_width = width;
                shortest = (start, end);
            }
            window_weight -= start_weight;
        }
        shortest
    }

    /// Returns the score of predicting `constant` for every value.
    pub fn score_constant(&self, metric: &Metric, constant: f64) -> f64 {
        let constants = [constant; ROWS_PER_BLOCK];
        let accumulators = par_map_chunks(self.values.len(), |chunk| {
            let mut accumulator = MetricAccumulator::new(metric);
            let mut loss_buffer = [0.0; ROWS_PER_BLOCK];
            for block in split_into_blocks(chunk) {
                let actual = &self.values[block.clone()];
                let predicted = &constants[..block.len()];
                let losses = &mut loss_buffer[..block.len()];
                let inputs = &MetricInputs::new(actual, predicted);
                metric.compute_losses(inputs, losses);
                let columns = LossColumns { inputs, losses };
                accumulator.add_rows(metric, columns, self.weights_in(block));
            }
            accumulator
        });
        MetricAccumulator::merge_all(metric, accumulators.iter()).into_score(metric)
    }

    /// Returns a smaller distribution with nearly the same score for any constant.
    ///
    /// Each of about `bin_count` bins becomes two values, by moment matching. Bins narrow to single
    /// values at both ends, at zero and at `focus`, where a loss has the most curvature.
    pub fn compress(&self, bin_count: usize, focus: f64) -> Self {
        let value_count = self.values.len();
        if value_count <= 2 * bin_count {
            return self.clone();
        }
        let anchor_indices = [f64::NEG_INFINITY, 0.0, focus, f64::INFINITY]
            .map(|anchor| self.values.partition_point(|value| *value < anchor));
        let boundaries = std::iter::successors(Some(0), |&start: &usize| {
            let distance = anchor_indices.iter().map(|index| index.abs_diff(start)).min()?;
            let bin_size = (distance * 128 / bin_count).clamp(1, value_count / bin_count);
            (start < value_count).then(|| value_count.min(start + bin_size))
        });
        let bins = parallel::map(boundaries.tuple_windows(), |(start, end)| {
            self.match_moments(start..end)
        });
        bins.into_iter().flatten().collect()
    }

    /// Returns two `(value, weight)` pairs with the same weight, mean and variance as the values in
    /// `range`, or one pair if those have no variance.
    fn match_moments(&self, range: Range<usize>) -> Vec<(f64, f64)> {
        let values = &self.values[range.clone()];
        let moments = VarianceAccumulator::from_values(values, self.weights_in(range));
        let mean = moments.mean();
        let weight = moments.weight();
        let variance = moments.sum_of_squares.value() / weight;
        // Both values stay inside the bin, and so inside the metric's domain.
        let max_lower_offset = mean - values[0];
        let max_upper_offset = values[values.len() - 1] - mean;
        let lower_offset = variance.sqrt().max(variance / max_upper_offset).min(max_lower_offset);
        let upper_offset = variance / lower_offset;
        let separation = lower_offset + upper_offset;
        let points = [
            (mean - lower_offset, weight * upper_offset / separation),
            (mean + upper_offset, weight * lower_offset / separation),
        ];
        if points.iter().all(|(_, weight)| *weight > 0.0) {
            points.to_vec()
        } else {
            vec![(mean, weight)]
        }
    }

    /// Returns a fast approximation of [`Self::score_constant`], which is exact for few values.
    pub fn make_score_function(&self, metric: &Metric) -> impl Fn(f64) -> f64 + Sync {
        let compressed = self.compress(SCORE_CURVE_BIN_COUNT, 0.0);
        move |constant| compressed.score_constant(metric, constant)
    }
}

/// Collects `(value, weight)` pairs, which must be in ascending order of value.
impl FromIterator<(f64, f64)> for EmpiricalDistribution {
    fn from_iter<I: IntoIterator<Item = (f64, f64)>>(pairs: I) -> Self {
        let (values, weights) = pairs.into_iter().unzip();
        Self { values, weights: Some(weights) }
    }
}

/// Partitions `items` at the median, then sorts the halves in parallel. The standard library's sort
/// on each half is faster than rayon's on the whole.
fn par_sort_halves_by_key<T: Send, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Sync) {
    if !items.is_empty() {
        let (lower, _, upper) = items.select_nth_unstable_by_key(items.len() / 2, &key);
        parallel::join(|| lower.sort_unstable_by_key(&key), || upper.sort_unstable_by_key(&key));
    }
}

/// Maps `value` to an integer with the order of [`f64::total_cmp`]. Integers sort faster.
fn to_ordered_bits(value: f64) -> i64 {
    invert_magnitude_if_negative(value.to_bits() as i64)
}

fn from_ordered_bits(bits: i64) -> f64 {
    f64::from_bits(invert_magnitude_if_negative(bits) as u64)
}

/// Inverts every bit but the sign bit if the sign bit is set. It is its own inverse.
fn invert_magnitude_if_negative(bits: i64) -> i64 {
    bits ^ (((bits >> 63) as u64) >> 1) as i64
}
