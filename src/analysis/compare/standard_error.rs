//! The standard error of a sum of influence values, where rows are correlated within a series and
//! over time. A row's influence is its first-order contribution to a statistic's sampling error.

use itertools::Itertools;

use crate::numeric::student_t::{SIGNIFICANCE_LEVEL, compute_t_critical};

/// The batch size is the smallest power of two that gives at most this many batches.
pub const MAX_BATCHES: usize = 32;
/// An estimate needs this many effectively independent batches, or a third of all the batches if
/// that is fewer.
const MIN_INDEPENDENT_BATCHES: f64 = 3.0;
const MAX_AUTOCORRELATION: f64 = 0.99;

#[derive(Clone, Copy, Debug)]
pub struct StandardError {
    pub value: f64,
    pub degrees_of_freedom: f64,
}

impl StandardError {
    /// Returns the half-width of the two-sided confidence interval at `significance_level`.
    pub fn compute_margin(&self, significance_level: f64) -> f64 {
        compute_t_critical(significance_level, self.degrees_of_freedom) * self.value
    }
}

/// The sums over one cluster's rows. The influences of all the clusters add to zero.
#[derive(Clone, Copy, Default)]
pub struct ClusterInfluence {
    pub weight: f64,
    pub influence: f64,
}

#[derive(Clone, Copy)]
pub struct VarianceEstimate {
    variance: f64,
    /// The effective number of independent units: one more than the degrees of freedom.
    unit_count: f64,
}

impl VarianceEstimate {
    /// The estimate for independent rows, from the sum of their squared influences and Kish's
    /// effective sample size.
    pub fn from_rows(sum_of_squares: f64, sample_size: f64) -> Self {
        Self { variance: sum_of_squares / (1.0 - sample_size.recip()), unit_count: sample_size }
    }

    /// The cluster-robust estimate, with the CR2 correction for each cluster's leverage.
    fn from_clusters(clusters: &[ClusterInfluence]) -> Self {
        let total_weight: f64 = clusters.iter().map(|cluster| cluster.weight).sum();
        let mut variance = 0.0;
        let mut squared_fraction_sum = 0.0;
        for ClusterInfluence { weight, influence } in clusters {
            let weight_fraction = weight / total_weight;
            variance += influence.powi(2) / (1.0 - weight_fraction).max(f64::EPSILON);
            squared_fraction_sum += weight_fraction.powi(2);
        }
        Self { variance, unit_count: squared_fraction_sum.recip() }
    }

    /// The batch-means estimate, inflated as for a first-order autoregression of the batch sums.
    fn from_batches(batches: &[ClusterInfluence]) -> Self {
        let autocorrelation = estimate_autocorrelation(batches);
        let inflation = (1.0 + autocorrelation) / (1.0 - autocorrelation);
        let Self { variance, unit_count } = Self::from_clusters(batches);
        Self { variance: variance * inflation, unit_count: unit_count / inflation }
    }

    fn degrees_of_freedom(self) -> f64 {
        (self.unit_count - 1.0).max(1.0)
    }

    /// Returns the sum of two estimates, with Satterthwaite's degrees of freedom.
    fn add_component(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let reciprocal_parts = [self, other]
            .map(|part| (part.variance / variance).powi(2) / part.degrees_of_freedom());
        Self { variance, unit_count: 1.0 + reciprocal_parts.iter().sum::<f64>().recip() }
    }

    fn to_standard_error(self) -> StandardError {
        StandardError { value: self.variance.sqrt(), degrees_of_freedom: self.degrees_of_freedom() }
    }
}

/// Returns the standard error with the widest 95% interval among those for independent `rows`, for
/// clusters by `series`, and for clusters by both `series` and `times`. Returns `None` if the
/// autocorrelation over `times`, which are in order, leaves too few independent batches.
///
/// Each of `series` and `times` is empty, or has at least two clusters.
pub fn estimate_standard_error(
    rows: VarianceEstimate,
    series: &[ClusterInfluence],
    times: &[ClusterInfluence],
) -> Option<StandardError> {
    let by_series = (!series.is_empty()).then(|| VarianceEstimate::from_clusters(series));
    let mut with_time = None;
    if !times.is_empty() {
        let batches = sum_into_batches(times);
        let mut by_time = VarianceEstimate::from_batches(&batches);
        if let Some(by_series) = by_series {
            by_time.variance *= compute_fraction_across_series(rows, by_series, by_time, times);
        }
        let min_batch_count = MIN_INDEPENDENT_BATCHES.min(batches.len() as f64 / 3.0);
        let other_variance = by_series.map_or(0.0, |by_series| by_series.variance);
        if by_time.unit_count < min_batch_count
            && by_time.variance > other_variance.max(rows.variance)
        {
            return None;
        }
        with_time = (by_time.variance > 0.0)
            .then(|| by_series.map_or(by_time, |by_series| by_series.add_component(by_time)));
    }
    let candidates = [Some(rows), by_series, with_time].into_iter().flatten();
    candidates
        .map(VarianceEstimate::to_standard_error)
        .map(|error| (error.compute_margin(SIGNIFICANCE_LEVEL).abs(), error))
        .max_by(|(margin_a, _), (margin_b, _)| margin_a.total_cmp(margin_b))
        .map(|(_, error)| error)
}

/// Returns the fraction of `by_time` that is covariance between different series. The rest is also
/// in `by_series`, and two-way clustering counts it once.
///
/// The exact overlap needs a sum for each series in each batch. It is instead taken as the rows'
/// part of the variance by single times, and as no more than `by_series`.
fn compute_fraction_across_series(
    rows: VarianceEstimate,
    by_series: VarianceEstimate,
    by_time: VarianceEstimate,
    times: &[ClusterInfluence],
) -> f64 {
    let row_fraction = rows.variance / VarianceEstimate::from_clusters(times).variance;
    (1.0 - row_fraction.min(by_series.variance / by_time.variance)).max(0.0)
}

fn sum_into_batches(times: &[ClusterInfluence]) -> Vec<ClusterInfluence> {
    let batch_size = times.len().div_ceil(MAX_BATCHES).next_power_of_two();
    let sum_batch = |batch: &[ClusterInfluence]| ClusterInfluence {
        weight: batch.iter().map(|time| time.weight).sum(),
        influence: batch.iter().map(|time| time.influence).sum(),
    };
    times.chunks(batch_size).map(sum_batch).collect()
}

/// Returns the lag-1 autocorrelation, or zero if it is negative. The sample autocorrelation of `n`
/// independent values has a bias of −1/n, which is removed.
fn estimate_autocorrelation(batches: &[ClusterInfluence]) -> f64 {
    let influences = batches.iter().map(|batch| batch.influence).collect_vec();
    let sum_of_squares: f64 = influences.iter().map(|influence| influence.powi(2)).sum();
    if sum_of_squares == 0.0 {
        return 0.0;
    }
    let sum_of_products: f64 = influences.array_windows().map(|[a, b]| a * b).sum();
    let unbiased = sum_of_products / sum_of_squares + (batches.len() as f64).recip();
    unbiased.clamp(0.0, MAX_AUTOCORRELATION)
}
