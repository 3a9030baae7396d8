//! The accumulator for one reduction: the sufficient statistics of the rows added so far.

use super::median::MedianBuffer;
use crate::error::Reduction;
use crate::numeric::moments::JointMomentAccumulator;
use crate::numeric::sum::{CompensatedSum, VarianceAccumulator};

#[derive(Clone, Debug)]
pub struct ReductionAccumulator {
    reduction: Reduction,
    loss_sum: CompensatedSum,
    weight_sum: CompensatedSum,
    divisor_sum: CompensatedSum,
    actual_variance: VarianceAccumulator,
    /// The largest loss, or for a minimum the largest negated loss.
    max_loss: f64,
    /// `Some` for a moment statistic. It is boxed, since there may be a million accumulators.
    moments: Option<Box<JointMomentAccumulator>>,
    /// Empty unless the reduction is a median.
    median_buffer: MedianBuffer,
}

impl ReductionAccumulator {
    pub fn new(reduction: Reduction) -> Self {
        Self {
            reduction,
            loss_sum: CompensatedSum::default(),
            weight_sum: CompensatedSum::default(),
            divisor_sum: CompensatedSum::default(),
            actual_variance: VarianceAccumulator::default(),
            max_loss: f64::NEG_INFINITY,
            moments: reduction.as_moment_statistic().map(|_| Box::default()),
            median_buffer: MedianBuffer::default(),
        }
    }

    /// `paired` is the output of `Metric::resolve_paired_values`. Any `weights` must be positive.
    pub fn add_rows(&mut self, paired: &[f64], losses: &[f64], weights: Option<&[f64]>) {
        self.weight_sum.merge(CompensatedSum::from_weights(losses.len(), weights));
        self.loss_sum.merge(CompensatedSum::from_terms(losses, weights, |loss| loss));
        match self.reduction {
            Reduction::Mean | Reduction::RootMean | Reduction::Sum => {}
            Reduction::Combined | Reduction::Function => {}
            Reduction::RatioToAbsActualSum => {
                self.divisor_sum.merge(CompensatedSum::from_terms(paired, weights, f64::abs))
            }
            Reduction::RatioToActualSum => {
                self.divisor_sum.merge(CompensatedSum::from_terms(paired, weights, |actual| actual))
            }
            Reduction::VarianceExplained => {
                self.actual_variance.merge(VarianceAccumulator::from_values(paired, weights))
            }
            Reduction::Moments(_) => (self.moments.get_or_insert_default())
                .merge(JointMomentAccumulator::from_columns(paired, losses, weights)),
            Reduction::Min => self.max_loss = self.max_loss.max(find_max(losses, -1.0)),
            Reduction::Max => self.max_loss = self.max_loss.max(find_max(losses, 1.0)),
            Reduction::Median => self.median_buffer.add_rows(losses, weights),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.merge_sums(other);
        self.median_buffer.merge(&other.median_buffer);
    }

    fn merge_sums(&mut self, other: &Self) {
        self.loss_sum.merge(other.loss_sum);
        self.weight_sum.merge(other.weight_sum);
        self.divisor_sum.merge(other.divisor_sum);
        self.actual_variance.merge(other.actual_variance);
        self.max_loss = self.max_loss.max(other.max_loss);
        if let (Some(moments), Some(other_moments)) = (&mut self.moments, &other.moments) {
            moments.merge(**other_moments);
        }
    }

    /// Merges `accumulators` for a final score. No more rows can be added to the result, because a
    /// median keeps only the losses near it.
    pub fn merge_all<'a>(
        reduction: Reduction,
        accumulators: impl Iterator<Item = &'a Self> + Clone,
    ) -> Self {
        let mut merged = Self::new(reduction);
        accumulators.clone().for_each(|accumulator| merged.merge_sums(accumulator));
        let buffers: Vec<_> = accumulators.map(|accumulator| &accumulator.median_buffer).collect();
        merged.median_buffer = MedianBuffer::merge_and_compress(&buffers, merged.total_weight());
        merged
    }

    pub fn total_weight(&self) -> f64 {
        self.weight_sum.value()
    }

    pub fn total_loss(&self) -> f64 {
        self.loss_sum.value()
    }

    pub fn buffered_row_count(&self) -> usize {
        self.median_buffer.len()
    }

    /// Returns NaN if there are no rows, or if a loss is undefined.
    pub fn into_score(self) -> f64 {
        let (loss, weight) = (self.total_loss(), self.total_weight());
        match self.reduction {
            _ if weight == 0.0 || loss.is_nan() => f64::NAN,
            Reduction::Mean => loss / weight,
            Reduction::RootMean => (loss / weight).sqrt(),
            Reduction::RatioToAbsActualSum | Reduction::RatioToActualSum => {
                loss / self.divisor_sum.value()
            }
            Reduction::VarianceExplained => {
                1.0 - loss / self.actual_variance.sum_of_squares.value()
            }
            Reduction::Combined | Reduction::Function => f64::NAN,
            Reduction::Moments(statistic) => {
                self.moments.map_or(f64::NAN, |moments| statistic.evaluate(&moments.to_moments()))
            }
            Reduction::Sum => loss,
            Reduction::Min => -self.max_loss,
            Reduction::Max => self.max_loss,
            Reduction::Median => self.median_buffer.into_median(weight),
        }
    }
}

/// Returns the maximum of `sign` times each of `values`. Its lanes do not wait for each other.
fn find_max(values: &[f64], sign: f64) -> f64 {
    let mut lanes = [f64::NEG_INFINITY; 8];
    let mut add_chunk = |chunk: &[f64]| {
        for (max, value) in lanes.iter_mut().zip(chunk) {
            *max = if sign * value > *max { sign * value } else { *max };
        }
    };
    let (chunks, remainder) = values.as_chunks::<8>();
    chunks.iter().for_each(|chunk| add_chunk(chunk));
    add_chunk(remainder);
    lanes.into_iter().fold(f64::NEG_INFINITY, f64::max)
}
