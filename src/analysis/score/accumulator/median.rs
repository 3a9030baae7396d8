//! Exact weighted and unweighted medians, which need every loss and every weight.

use itertools::Itertools;

use crate::numeric::quantile::{
    WEIGHT_TOLERANCE, compute_sorted_weighted_median, select_median, select_weighted_median,
};
use crate::numeric::sampling::stratified_sample_indices;
use crate::numeric::sum::CompensatedSum;
use crate::util::parallel;

/// One row in this many is sampled to estimate bounds on the median.
const SAMPLING_INTERVAL: usize = 512;
/// With a smaller sample, the rows are not compressed.
const MIN_SAMPLE_SIZE: usize = 256;
/// The distance of each bound from the sample's median, in standard errors.
const MARGIN_STANDARD_ERRORS: f64 = 5.0;

/// The losses whose median is required.
#[derive(Clone, Debug, Default)]
pub struct MedianBuffer {
    losses: Vec<f64>,
    /// One for each loss, or empty if the rows are unweighted.
    weights: Vec<f64>,
}

/// A buffer's rows, split by a lower and an upper bound on the loss.
#[derive(Default)]
struct LossPartition {
    weight_below: CompensatedSum,
    weight_above: CompensatedSum,
    /// The `(loss, weight)` of each row within the bounds.
    rows_within: Vec<(f64, f64)>,
}

impl MedianBuffer {
    pub fn add_rows(&mut self, losses: &[f64], weights: Option<&[f64]>) {
        self.losses.extend(losses);
        self.weights.extend(weights.unwrap_or_default());
    }

    pub fn merge(&mut self, other: &Self) {
        self.add_rows(&other.losses, other.weights());
    }

    pub fn len(&self) -> usize {
        self.losses.len()
    }

    fn weights(&self) -> Option<&[f64]> {
        (!self.weights.is_empty()).then_some(&self.weights)
    }

    fn loss_and_weight(&self, row: usize) -> (f64, f64) {
        (self.losses[row], self.weights.get(row).copied().unwrap_or(1.0))
    }

    /// Returns a buffer with the same median as all of `buffers` together. If they have many rows,
    /// it usually has far fewer.
    pub fn merge_and_compress(buffers: &[&Self], total_weight: f64) -> Self {
        Self::compress_around_median(buffers, total_weight).unwrap_or_else(|| {
            let mut merged = Self::default();
            buffers.iter().for_each(|buffer| merged.merge(buffer));
            merged
        })
    }

    /// Keeps the rows between two bounds estimated from a sample, as in Floyd-Rivest selection, and
    /// replaces the rows on each side with one row of their total weight. Returns `None` if there
    /// are no bounds, or if the median is not between them.
    fn compress_around_median(buffers: &[&Self], total_weight: f64) -> Option<Self> {
        let (lower, upper) = estimate_median_bounds(buffers)?;
        let mut merged = LossPartition::default();
        for partition in parallel::map(buffers, |buffer| buffer.partition_losses(lower, upper)) {
            merged.weight_below.merge(partition.weight_below);
            merged.weight_above.merge(partition.weight_above);
            merged.rows_within.extend(partition.rows_within);
        }
        let tails = [
            (f64::NEG_INFINITY, merged.weight_below.value()),
            (f64::INFINITY, merged.weight_above.value()),
        ];
        let max_tail_weight = total_weight * (0.5 - 2.0 * WEIGHT_TOLERANCE);
        let contains_median = tails.iter().all(|(_, weight)| *weight < max_tail_weight);
        let (losses, weights) = merged.rows_within.into_iter().chain(tails).unzip();
        contains_median.then_some(Self { losses, weights })
    }

    fn partition_losses(&self, lower: f64, upper: f64) -> LossPartition {
        // One comparison that is nearly always false is faster than two unpredictable ones.
        let rows_within = self
            .losses
            .iter()
            .positions(|loss| loss.clamp(lower, upper) == *loss)
            .map(|row| self.loss_and_weight(row))
            .collect();
        LossPartition {
            weight_below: self.sum_weights_where(|loss| loss < lower),
            weight_above: self.sum_weights_where(|loss| loss > upper),
            rows_within,
        }
    }

    fn sum_weights_where(&self, predicate: impl Fn(f64) -> bool) -> CompensatedSum {
        let indicator = |loss| f64::from(u8::from(predicate(loss)));
        CompensatedSum::from_terms(&self.losses, self.weights(), indicator)
    }

    pub fn into_median(mut self, total_weight: f64) -> f64 {
        if self.weights.is_empty() {
            return select_median(&mut self.losses);
        }
        let mut rows = self.losses.into_iter().zip(self.weights).collect_vec();
        select_weighted_median(&mut rows, total_weight)
    }
}

/// Returns a lower and an upper bound that very probably contain the median, from a sample. Returns
/// `None` if the sample is too small, or if a few rows have most of its weight.
fn estimate_median_bounds(buffers: &[&MedianBuffer]) -> Option<(f64, f64)> {
    let mut sample = Vec::new();
    for buffer in buffers {
        let rows =
            stratified_sample_indices(buffer.len(), buffer.len().div_ceil(SAMPLING_INTERVAL));
        sample.extend(rows.map(|row| buffer.loss_and_weight(row)));
    }
    if sample.len() < MIN_SAMPLE_SIZE {
        return None;
    }
    sample.sort_by(|(loss_a, _), (loss_b, _)| loss_a.total_cmp(loss_b));
    let sample_weight: f64 = sample.iter().map(|(_, weight)| weight).sum();
    // This is the standard error of twice the weight below the true median.
    let standard_error = sample.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
    let [lower, upper] = [-MARGIN_STANDARD_ERRORS, MARGIN_STANDARD_ERRORS].map(|z_score| {
        let shifted_weight = sample_weight + z_score * standard_error;
        compute_sorted_weighted_median(sample.iter().copied(), shifted_weight)
    });
    (lower <= upper).then_some((lower, upper))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::MedianBuffer;

    #[test]
    fn compression_preserves_the_median() {
        // A permutation of the integers below 200,000.
        let losses = (0..200_000u64).map(|row| (row * 7919 % 200_000) as f64).collect_vec();
        let upper_half_tripled =
            losses.iter().map(|loss| if *loss < 1e5 { 1.0 } else { 3.0 }).collect_vec();
        // The first row is always in the sample, and the second never is.
        let [first_dominant, second_dominant] = [losses[0], losses[1]].map(|dominant_loss| {
            losses.iter().map(|loss| if *loss == dominant_loss { 1e6 } else { 1.0 }).collect_vec()
        });
        for (weights, expected_median, is_compressed) in [
            (None, 99_999.5, true),
            (Some(&upper_half_tripled), 133_333.0, true),
            (Some(&first_dominant), 0.0, false),
            (Some(&second_dominant), 7919.0, false),
        ] {
            let mut buffers = [MedianBuffer::default(), MedianBuffer::default()];
            for (buffer, rows) in buffers.iter_mut().zip([0..70_001, 70_001..200_000]) {
                buffer.add_rows(&losses[rows.clone()], weights.map(|weights| &weights[rows]));
            }
            let total_weight = weights.map_or(2e5, |weights| weights.iter().sum());
            let merged = MedianBuffer::merge_and_compress(&buffers.each_ref(), total_weight);
            assert_eq!(merged.len() < 100_000, is_compressed);
            assert_eq!(merged.into_median(total_weight), expected_median);
        }
    }
}
