//! The clusters of rows whose errors may be correlated: by series, by time, or else by position.

use std::ops::Range;

use itertools::{Itertools, izip};
use serde::{Serialize, Serializer};

use super::cluster_sums::{ClusterIndex, ClusterSums};
use super::standard_error::{
    ClusterInfluence, MAX_BATCHES, StandardError, VarianceEstimate, estimate_standard_error,
};
use crate::data::{PanelColumnNames, Predictions, argsort_times};

/// The maximum number of clusters of series, and of times. With this many, a standard error is
/// within about 1% of that from any finer clusters, and the sums fit in the CPU cache.
const MAX_CLUSTERS: usize = 4096;
/// The index of the term that is the row's weight.
pub const WEIGHT_TERM: usize = 0;

/// The columns by which intervals are clustered. It serialises as one list of their names.
#[derive(Clone, Debug, Default)]
pub struct ClusteredBy {
    /// A key that has only one value is omitted.
    pub columns: PanelColumnNames,
    /// Whether times repeat among rows that have no series, as in a panel whose series is unnamed.
    pub may_lack_series: bool,
}

impl ClusteredBy {
    pub fn column_names(&self) -> impl Iterator<Item = &String> {
        self.columns.series.iter().chain(&self.columns.time)
    }
}

impl Serialize for ClusteredBy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.column_names())
    }
}

/// The series and the time of each of a sequence of rows. An index is empty if they have no such key.
#[derive(Clone, Debug)]
pub struct PanelIndex {
    series: ClusterIndex,
    times: ClusterIndex,
}

impl PanelIndex {
    pub fn new(
        rows: &Predictions,
        row_indices: impl ExactSizeIterator<Item = usize> + Clone,
    ) -> Self {
        Self {
            series: ClusterIndex::new(&rows.hash_series(row_indices.clone()), MAX_CLUSTERS),
            times: ClusterIndex::new(&rows.encode_times(row_indices), MAX_CLUSTERS),
        }
    }
}

/// Each term's sums by series, by time, and by batch of consecutive rows.
#[derive(Clone, Debug)]
pub struct PanelSums {
    series: ClusterSums,
    times: ClusterSums,
    /// Their keys are positions in the file. They stand in for times if the rows have neither
    /// several series nor several times.
    pub batches: ClusterSums,
}

impl PanelSums {
    /// Creates sums of zero for the clusters of `index`, with no batches.
    pub fn new(index: &PanelIndex, term_count: usize) -> Self {
        Self {
            series: ClusterSums::new(&index.series, term_count),
            times: ClusterSums::new(&index.times, term_count),
            batches: ClusterSums::new(&ClusterIndex::new(&[], MAX_BATCHES), term_count),
        }
    }

    /// Adds `terms`, the columns of the rows in `row_range` of `index`, to their series and times.
    pub fn add_rows(
        &mut self,
        index: &PanelIndex,
        row_range: Range<usize>,
        terms: &[impl AsRef<[f64]>],
    ) {
        self.series.add_rows(&index.series, row_range.clone(), terms);
        self.times.add_rows(&index.times, row_range, terms);
    }

    pub fn merge(&mut self, other: &Self) {
        self.series.merge(&other.series);
        self.times.merge(&other.times);
        self.batches.merge(&other.batches);
    }

    /// Iterates over the sums of each series, time and batch.
    pub fn iter_sums_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        let clusterings = [&mut self.series, &mut self.times, &mut self.batches];
        clusterings.into_iter().flat_map(|sums| sums.iter_sums_mut())
    }

    /// Estimates the standard error of a statistic, given its variance for independent `rows`.
    /// `compute_influence` maps a cluster's sums to their influence on the statistic. Returns `None`
    /// if too few independent batches remain.
    pub fn estimate_standard_error(
        &self,
        rows: VarianceEstimate,
        compute_influence: impl Fn(&[f64]) -> f64,
    ) -> Option<StandardError> {
        let to_influence = |sums: &[f64]| ClusterInfluence {
            weight: sums[WEIGHT_TERM],
            influence: compute_influence(sums),
        };
        let [(_, series), (time_keys, times), (_, batches)] =
            [&self.series, &self.times, &self.batches].map(|sums| {
                let clusters = select_clusters(sums).into_iter();
                clusters.map(|(key, sums)| (key, to_influence(sums))).collect::<(Vec<_>, Vec<_>)>()
            });
        if series.is_empty() && times.is_empty() {
            return estimate_standard_error(rows, &[], &batches);
        }
        let sorted_times = argsort_times(&time_keys).into_iter().map(|index| times[index]);
        estimate_standard_error(rows, &series, &sorted_times.collect_vec())
    }

    /// Returns those of `names` that are in effect, for rows of this effective `sample_size`.
    pub fn describe(&self, names: &PanelColumnNames, sample_size: f64) -> ClusteredBy {
        let [series_count, time_count] =
            [&self.series, &self.times].map(|sums| select_clusters(sums).len());
        let keep_names =
            |names: &[String], count: usize| if count > 0 { names.to_vec() } else { Vec::new() };
        ClusteredBy {
            columns: PanelColumnNames {
                series: keep_names(&names.series, series_count),
                time: keep_names(&names.time, time_count),
            },
            may_lack_series: names.series.is_empty()
                && self.times.is_exact()
                && (2.0..=sample_size / 2.0).contains(&(time_count as f64)),
        }
    }
}

/// Returns the clusters that have a positive weight, or none unless there are at least two.
fn select_clusters(sums: &ClusterSums) -> Vec<(u64, &[f64])> {
    let clusters = sums.iter().filter(|(_, sums)| sums[WEIGHT_TERM] > 0.0).collect_vec();
    if clusters.len() < 2 { Vec::new() } else { clusters }
}

/// The clusters of rows in memory, which give the standard error of the mean of any value of theirs.
#[derive(Clone, Debug)]
pub struct RowClustering {
    panel: PanelIndex,
    batches: ClusterIndex,
    weights: Vec<f64>,
    column_names: PanelColumnNames,
}

impl RowClustering {
    /// Clusters the rows at `row_indices`, which may be in any order.
    pub fn from_subset(rows: &Predictions, row_indices: &[usize]) -> Self {
        let positions = row_indices.iter().map(|row| *row as u64).collect_vec();
        Self {
            panel: PanelIndex::new(rows, row_indices.iter().copied()),
            batches: ClusterIndex::new(&positions, MAX_BATCHES),
            weights: row_indices.iter().map(|row| rows.weight(*row)).collect(),
            column_names: rows.metadata.panel_column_names.clone(),
        }
    }

    /// Estimates the standard error of the weighted mean of `values`, which has one for each row.
    /// Returns `None` if there are too few independent units, or if the result is not finite.
    pub fn estimate_mean_error(&self, values: &[f64]) -> Option<StandardError> {
        // A row whose weight is zero adds nothing, even if its value is not finite.
        let weigh_deviations = |center: f64| {
            izip!(values, &self.weights).map(move |(value, weight)| {
                if *weight == 0.0 { 0.0 } else { weight * (value - center) }
            })
        };
        let total_weight: f64 = self.weights.iter().sum();
        let mean = weigh_deviations(0.0).sum::<f64>() / total_weight;
        self.estimate_sum_error(&weigh_deviations(mean).map(|sum| sum / total_weight).collect_vec())
    }

    /// Like [`Self::estimate_mean_error`], for the sum of `influences`, which are already weighted
    /// and add to zero.
    pub fn estimate_sum_error(&self, influences: &[f64]) -> Option<StandardError> {
        let sum_of_squares = influences.iter().map(|influence| influence.powi(2)).sum();
        let rows = VarianceEstimate::from_rows(sum_of_squares, self.compute_sample_size());
        let sums = self.sum_by_cluster(&[&self.weights, influences]);
        sums.estimate_standard_error(rows, |sums| sums[WEIGHT_TERM + 1])
            .filter(|error| error.value.is_finite())
    }

    pub fn clustered_by(&self) -> ClusteredBy {
        self.sum_by_cluster(&[&self.weights])
            .describe(&self.column_names, self.compute_sample_size())
    }

    /// Returns Kish's effective sample size.
    fn compute_sample_size(&self) -> f64 {
        let sum_of_squares: f64 = self.weights.iter().map(|weight| weight.powi(2)).sum();
        self.weights.iter().sum::<f64>().powi(2) / sum_of_squares
    }

    fn sum_by_cluster(&self, terms: &[&[f64]]) -> PanelSums {
        let all_rows = 0..self.weights.len();
        let mut sums = PanelSums::new(&self.panel, terms.len());
        sums.add_rows(&self.panel, all_rows.clone(), terms);
        sums.batches = ClusterSums::new(&self.batches, terms.len());
        sums.batches.add_rows(&self.batches, all_rows, terms);
        sums
    }
}

/// Returns the row indices in order of time and then of series, or `None` if the rows have neither.
pub fn sort_rows_by_panel(rows: &Predictions) -> Option<Vec<usize>> {
    let (series, times) = (rows.hash_series(0..rows.len()), rows.encode_times(0..rows.len()));
    if series.is_empty() && times.is_empty() {
        return None;
    }
    let by_series = (0..rows.len()).sorted_by_key(|row| series.get(*row)).collect_vec();
    let times = by_series.iter().map(|row| times.get(*row).copied().unwrap_or(0)).collect_vec();
    Some(argsort_times(&times).into_iter().map(|index| by_series[index]).collect())
}
