//! The best model under each metric, and the other models' differences from it.

use itertools::Itertools;

use super::Scores;
use crate::analysis::compare::clustering::ClusteredBy;
use crate::analysis::compare::paired_comparison::{Difference, NoIntervalReason, PairedComparison};
use crate::analysis::score::accumulator::score_matrix::build_compared_model;
use crate::data::Abstentions;
use crate::error::{Direction, ToMetrics};

/// The maximum fraction of the rows that some models' missing predictions may remove from a ranking.
const MAX_ABSTAINED_FRACTION: f64 = 0.05;

/// Why a metric does not identify a best model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnrankedReason {
    /// A wrong prediction can score below a perfect one.
    ScoresBelowPerfect,
    /// It is a formula of scores whose directions conflict.
    ConflictingParts,
    /// Rows were excluded because of a model's predictions.
    RowsSkippedByPrediction,
    /// The files could not be paired, so undefined rows were excluded from each separately.
    RowsSkippedPerFile,
    /// The models were scored on different rows.
    DifferentRowSets,
    /// Some models' missing predictions remove too many rows.
    Abstentions,
}

impl Scores {
    /// Returns the names of the models that score best under `metric`. There are several in a tie,
    /// and none if the scores cannot be ranked, as when the models were scored on different rows.
    pub fn best(&self, metric: impl ToMetrics) -> Vec<&str> {
        self.find_metric_index(metric).map_or_default(|index| self.find_best_model_names(index))
    }

    /// For each metric that has a best model, returns every other model's difference from it.
    pub fn differences(&self) -> Vec<Difference> {
        (0..self.metrics.len()).flat_map(|index| self.compute_metric_differences(index)).collect()
    }

    pub(crate) fn compute_metric_differences(&self, metric_index: usize) -> Vec<Difference> {
        self.find_best_model_index(metric_index).map_or_default(|best_index| {
            self.build_paired_comparison(metric_index).compute_differences(best_index)
        })
    }

    /// Returns the name of each model whose difference under a metric has no interval, with the
    /// reason.
    pub(crate) fn find_missing_intervals(
        &self,
        metric_index: usize,
    ) -> Vec<(&str, NoIntervalReason)> {
        let Some(best_index) = self.find_best_model_index(metric_index) else { return Vec::new() };
        let comparison = self.build_paired_comparison(metric_index);
        (comparison.models.iter().enumerate())
            .filter(|(index, model)| *index != best_index && model.score.is_some())
            .filter_map(|(index, model)| {
                Some((model.name, comparison.find_no_interval_reason(index, best_index)?))
            })
            .collect()
    }

    /// Returns the columns by which the intervals are clustered.
    pub(crate) fn clustered_by(&self) -> ClusteredBy {
        let covariance = self.covariances.iter().flatten().next();
        let mut clustered_by = covariance
            .map_or_default(|covariance| covariance.describe_clusters(&self.panel_column_names));
        let mut averages =
            self.models[0].results.iter().filter_map(|result| result.average.as_ref());
        if self.models.len() > 1 && averages.any(|average| average.key_sample.is_some()) {
            let mut names = self.datasets[0].metadata.average_column_names.clone();
            names.retain(|name| !clustered_by.column_names().contains(name));
            clustered_by.may_lack_series &= names.is_empty();
            clustered_by.columns.series.splice(..0, names);
        }
        clustered_by
    }

    /// Returns the rows that only some models predict, if they are too many for a fair ranking.
    pub(crate) fn find_excessive_abstentions(&self) -> Option<&Abstentions> {
        let is_excessive = self.abstentions.row_count as f64
            > MAX_ABSTAINED_FRACTION * self.count_predicted_rows() as f64;
        is_excessive.then_some(&self.abstentions)
    }

    /// Returns the number of rows that all the models predict, plus those that only some do.
    pub(crate) fn count_predicted_rows(&self) -> u64 {
        self.shared_row_count + self.abstentions.row_count
    }

    /// Returns the index of the best model, or of the first one in a tie.
    pub(crate) fn find_best_model_index(&self, metric_index: usize) -> Option<usize> {
        self.compute_costs(metric_index)
            .into_iter()
            .enumerate()
            .filter_map(|(model_index, cost)| Some((cost?, model_index)))
            .min_by(|(cost_a, _), (cost_b, _)| cost_a.total_cmp(cost_b))
            .map(|(_, model_index)| model_index)
    }

    /// Returns the [best model's index](Self::find_best_model_index) under each metric.
    pub(super) fn list_best_model_indices(&self) -> Vec<Option<usize>> {
        (0..self.metrics.len()).map(|index| self.find_best_model_index(index)).collect()
    }

    pub(crate) fn find_best_model_names(&self, metric_index: usize) -> Vec<&str> {
        self.compute_costs(metric_index)
            .into_iter()
            .zip(self.models())
            .filter_map(|(cost, name)| Some((cost?, name)))
            .min_set_by(|(cost_a, _), (cost_b, _)| cost_a.total_cmp(cost_b))
            .into_iter()
            .map(|(_, name)| name)
            .collect()
    }

    /// Returns why the lowest cost under a metric would not identify the best model, if so.
    pub(crate) fn find_unranked_reason(&self, metric_index: usize) -> Option<UnrankedReason> {
        if !self.targets.is_empty() {
            return self
                .targets
                .iter()
                .find_map(|target| target.find_unranked_reason(metric_index));
        }
        let results = || self.models.iter().map(|model| &model.results[metric_index]);
        if self.metrics[metric_index].properties().direction == Direction::Conflicting {
            Some(UnrankedReason::ConflictingParts)
        } else if results().any(|result| result.scores_below_perfect) {
            Some(UnrankedReason::ScoresBelowPerfect)
        } else if self.find_excessive_abstentions().is_some() {
            Some(UnrankedReason::Abstentions)
        } else if !self.has_matching_row_sets() {
            Some(UnrankedReason::DifferentRowSets)
        } else if !self.skip_undefined {
            None
        } else if results().any(|result| result.undefined.caused_by_prediction_count > 0) {
            Some(UnrankedReason::RowsSkippedByPrediction)
        } else if self.datasets.len() > 1 && results().any(|result| result.undefined.row_count > 0)
        {
            Some(UnrankedReason::RowsSkippedPerFile)
        } else {
            None
        }
    }

    /// Whether two metrics rank some pair of models in opposite orders.
    pub(crate) fn has_conflicting_rankings(&self) -> bool {
        let costs_by_metric =
            (0..self.metrics.len()).map(|index| self.compute_costs(index)).collect_vec();
        (0..self.models.len()).array_combinations().any(|[a, b]| {
            let orderings =
                costs_by_metric.iter().filter_map(|costs| costs[a]?.partial_cmp(&costs[b]?));
            !orderings.filter(|ordering| ordering.is_ne()).all_equal()
        })
    }

    /// Returns each model's cost, where lower is better. A cost is `None` if the score is undefined
    /// or the metric is unranked.
    fn compute_costs(&self, metric_index: usize) -> Vec<Option<f64>> {
        let direction = self.metrics[metric_index].best();
        let is_ranked = self.find_unranked_reason(metric_index).is_none();
        let scores = self.models.iter().map(|model| model.results[metric_index].value);
        scores.map(|score| is_ranked.then_some(direction.cost(score?))).collect()
    }

    pub(super) fn build_paired_comparison(&self, metric_index: usize) -> PairedComparison<'_> {
        let models = self
            .models
            .iter()
            .map(|model| build_compared_model(&model.name, &model.results, metric_index))
            .collect();
        PairedComparison {
            metric: &self.metrics[metric_index],
            models,
            covariance: self.covariances.get(metric_index).and_then(Option::as_ref),
            unpaired_reason: self.unpaired_reason,
            targets: self
                .targets
                .iter()
                .map(|target| target.build_paired_comparison(metric_index))
                .collect(),
        }
    }
}
