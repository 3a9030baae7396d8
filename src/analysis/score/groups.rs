//! Scores within each group of rows.

use itertools::{Itertools, izip};

use super::accumulator::score_matrix::{ScoreMatrixAccumulator, ScoreResult, build_compared_model};
use super::config::ScoringConfig;
use super::loss_attribution::NoShares;
use crate::analysis::compare::paired_comparison::{Difference, PairedComparison};
use crate::data::{DatasetMetadata, merge_and_sort_groups};
use crate::error::Metric;

/// The rows that have the same values in the grouping columns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// The group's value in each grouping column. A missing value is an empty string.
    pub key: Vec<String>,
    /// The number of rows in the group.
    pub rows: u64,
    /// The group's fraction of all the rows, by weight if there are weights.
    pub row_share: f64,
    /// The scores of each model, in order.
    pub models: Vec<GroupScores>,
    /// In a ranking, each model's difference within this group from the model that is best on all
    /// the rows.
    pub differences: Vec<Difference>,
}

/// One model's scores within a group.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GroupScores {
    /// The score under each metric, or `None` where it is undefined.
    pub scores: Vec<Option<f64>>,
    /// The mean of the predictions minus the actual values.
    pub bias: Option<f64>,
    /// The group's fraction of the model's total loss under each metric, where that is meaningful.
    pub shares: Vec<Option<f64>>,
}

/// Every group, with the names of the columns, models and metrics that index its values.
#[derive(Clone, Debug, Default)]
pub struct GroupBreakdown {
    pub key_columns: Vec<String>,
    pub model_names: Vec<String>,
    pub metrics: Vec<Metric>,
    pub is_weighted: bool,
    pub groups: Vec<Group>,
}

/// One dataset's groups, each as its encoded key and its accumulator.
pub type KeyedAccumulators = Vec<(Vec<u8>, ScoreMatrixAccumulator)>;

/// The results over all the rows, which each group's results are relative to.
pub struct OverallResults<'a> {
    /// Indexed by model, then by metric.
    pub results_by_model: Vec<&'a [ScoreResult]>,
    /// The index of the best model under each metric, if there is one.
    pub best_model_indices: Vec<Option<usize>>,
}

/// One group's accumulators, from all the datasets.
struct GroupAccumulators {
    key: Vec<String>,
    /// `None` for a dataset that has no rows in the group.
    by_dataset: Vec<Option<ScoreMatrixAccumulator>>,
}

impl GroupAccumulators {
    /// The largest row count among the datasets.
    fn row_count(&self) -> u64 {
        self.by_dataset.iter().flatten().map(|matrix| matrix.row_count).max().unwrap_or(0)
    }

    /// The largest total weight among the datasets.
    fn weight(&self) -> f64 {
        self.by_dataset.iter().flatten().map(|matrix| matrix.total_weight).fold(0.0, f64::max)
    }
}

impl GroupBreakdown {
    /// `datasets` and `groups_by_dataset` have the same nonzero length.
    pub fn new(
        datasets: &[&DatasetMetadata],
        groups_by_dataset: Vec<KeyedAccumulators>,
        config: &ScoringConfig,
        overall: &OverallResults,
    ) -> Self {
        let mut breakdown = Self {
            key_columns: datasets[0].group_column_names.clone(),
            model_names: datasets.iter().flat_map(|dataset| dataset.model_names.clone()).collect(),
            metrics: config.metrics.clone(),
            is_weighted: datasets[0].weight_name.is_some(),
            groups: Vec::new(),
        };
        let groups = collect_accumulators_by_key(groups_by_dataset, breakdown.key_columns.len());
        let total_weight: f64 = groups.iter().map(GroupAccumulators::weight).sum();
        for accumulators in groups {
            let group =
                breakdown.build_group(accumulators, total_weight, datasets, config, overall);
            breakdown.groups.push(group);
        }
        breakdown
    }

    /// `total_weight` is the sum of the weights of all the groups.
    fn build_group(
        &self,
        accumulators: GroupAccumulators,
        total_weight: f64,
        datasets: &[&DatasetMetadata],
        config: &ScoringConfig,
        overall: &OverallResults,
    ) -> Group {
        let row_count = accumulators.row_count();
        let weight_fraction = accumulators.weight() / total_weight;
        let mut results_by_model = Vec::new();
        let mut covariances = Vec::new();
        for (matrix, dataset) in accumulators.by_dataset.into_iter().zip(datasets) {
            let Some(mut matrix) = matrix else {
                results_by_model.extend(dataset.model_names.iter().map(|_| Vec::new()));
                continue;
            };
            results_by_model
                .extend(matrix.take_results(&config.group_metrics, config.skip_undefined));
            covariances = matrix.covariances;
        }

        // There are no covariances, and so no comparisons, unless `config.has_group_intervals`.
        let comparisons = izip!(0.., &self.metrics, &covariances)
            .map(|(metric_index, metric, covariance)| PairedComparison {
                metric,
                models: izip!(&self.model_names, &results_by_model)
                    .map(|(name, results)| build_compared_model(name, results, metric_index))
                    .collect(),
                covariance: covariance.as_ref(),
                unpaired_reason: None,
                targets: Vec::new(),
            })
            .collect_vec();
        let differences = izip!(&comparisons, &overall.best_model_indices)
            .filter_map(|(comparison, best)| Some(comparison.compute_differences((*best)?)))
            .concat();
        let models = izip!(&results_by_model, &overall.results_by_model)
            .map(|(results, totals)| GroupScores::new(&self.metrics, results, totals))
            .collect();
        Group {
            key: accumulators.key,
            rows: row_count,
            row_share: weight_fraction,
            models,
            differences,
        }
    }

    /// Returns the index of the first metric for which any group has a fraction of the loss.
    pub fn find_metric_with_loss_fractions(&self) -> Option<usize> {
        let models = self.groups.iter().flat_map(|group| &group.models);
        models.filter_map(|model| model.shares.iter().position(Option::is_some)).min()
    }

    /// Returns all the groups in key order if there are at most `max_count`. Otherwise returns the
    /// `max_count` largest in descending order: by fraction of the loss, or else of the rows.
    pub fn select_top_groups(&self, max_count: usize) -> Vec<&Group> {
        if self.groups.len() <= max_count {
            return self.groups.iter().collect();
        }
        let metric_index = self.find_metric_with_loss_fractions();
        let compute_size = |group: &Group| match metric_index {
            Some(index) => group.models.iter().filter_map(|model| model.shares[index]).sum(),
            None => group.row_share,
        };
        self.groups
            .iter()
            .map(|group| (compute_size(group), group))
            .sorted_by(|(size_a, _), (size_b, _)| size_b.total_cmp(size_a))
            .take(max_count)
            .map(|(_, group)| group)
            .collect()
    }
}

/// Returns the groups in key order. Encoded keys that denote the same values are merged.
fn collect_accumulators_by_key(
    groups_by_dataset: Vec<KeyedAccumulators>,
    key_column_count: usize,
) -> Vec<GroupAccumulators> {
    let dataset_count = groups_by_dataset.len();
    let mut encoded_keys = Vec::new();
    let mut entries = Vec::new();
    for (dataset_index, groups) in groups_by_dataset.into_iter().enumerate() {
        for (encoded_key, matrix) in groups {
            encoded_keys.push(encoded_key);
            entries.push(Some((dataset_index, matrix)));
        }
    }
    let sorted_groups = merge_and_sort_groups(
        &encoded_keys.iter().map(Vec::as_slice).collect_vec(),
        key_column_count,
    );
    let groups = sorted_groups.into_iter().map(|(key, entry_indices)| {
        let mut by_dataset: Vec<Option<ScoreMatrixAccumulator>> = vec![None; dataset_count];
        let group_entries = entry_indices.into_iter().filter_map(|index| entries[index].take());
        for (dataset_index, matrix) in group_entries {
            match &mut by_dataset[dataset_index] {
                Some(existing) => existing.merge(matrix),
                vacant => *vacant = Some(matrix),
            }
        }
        GroupAccumulators { key, by_dataset }
    });
    groups.collect()
}

impl GroupScores {
    /// `group_results` has a result for each of `metrics` and then for the bias, or is empty if the
    /// model has no rows in the group. `overall_results` are the model's results on all its rows.
    fn new(
        metrics: &[Metric],
        group_results: &[ScoreResult],
        overall_results: &[ScoreResult],
    ) -> Self {
        let get_score = |index: usize| group_results.get(index)?.value;
        let compute_loss_fraction = |index: usize| {
            let overall = &overall_results[index];
            let is_attributable = overall.value.is_some()
                && overall.average.is_none()
                && NoShares::detect(&metrics[index], overall.total_loss, || {
                    overall.scores_below_perfect
                })
                .is_none();
            is_attributable.then_some(group_results.get(index)?.total_loss / overall.total_loss)
        };
        Self {
            scores: (0..metrics.len()).map(get_score).collect(),
            bias: get_score(metrics.len()),
            shares: (0..metrics.len()).map(compute_loss_fraction).collect(),
        }
    }
}
