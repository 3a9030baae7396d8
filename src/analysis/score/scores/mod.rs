//! `Scores`: every model's score under every metric.

mod build;
pub mod ranking;
mod targets;

use itertools::Itertools;

use super::accumulator::score_matrix::ScoreResult;
use super::groups::{Group, GroupBreakdown, KeyedAccumulators};
use super::scale_mismatch::ScaleMismatch;
use crate::analysis::compare::covariance::CovarianceAccumulator;
use crate::data::{
    Abstentions, DatasetMetadata, HistoryMetadata, PanelColumnNames, RowSetFingerprint,
    SkippedRowCounts, UnpairedReason, UnscaledSeries,
};
use crate::error::{Metric, ToMetrics};

/// Every model's score under every metric. It displays as a table, and serialises as the
/// command's JSON.
///
/// ```
/// let scores = errsurf::Predictions::read("assets/ames.csv")?.score(&["mae", "rmse"], false)?;
/// assert_eq!(scores.best("mae"), ["pred_forest"]);
/// for score in &scores {
///     println!("{} {} {:?}", score.model, score.metric.key(), score.value);
/// }
/// # Ok::<(), errsurf::Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scores {
    pub(crate) metrics: Vec<Metric>,
    pub(crate) models: Vec<ScoredModel>,
    pub(crate) datasets: Vec<ScoredDataset>,
    pub(crate) skip_undefined: bool,
    pub(crate) groups: GroupBreakdown,
    /// Indexed by metric. Empty unless several models were scored on paired rows.
    covariances: Vec<Option<CovarianceAccumulator>>,
    /// Why models from separate datasets could not be paired row by row.
    unpaired_reason: Option<UnpairedReason>,
    /// The keys of the paired rows.
    panel_column_names: PanelColumnNames,
    /// The number of paired rows that every model predicts.
    shared_row_count: u64,
    abstentions: Abstentions,
    pub(crate) history: Option<HistoryMetadata>,
    /// The scores of each target, if these are their means. `datasets` then has those of them all.
    pub(crate) targets: Vec<Self>,
    /// Each dataset's groups, until they become `groups`.
    group_accumulators: Vec<KeyedAccumulators>,
}

/// One model's score under one metric.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Score<'a> {
    /// The model's name.
    pub model: &'a str,
    /// The metric.
    pub metric: &'a Metric,
    /// `None` if the score is undefined.
    pub value: Option<f64>,
    /// The number of rows that were scored.
    pub rows: u64,
    /// The number of rows whose loss is not finite.
    pub undefined_rows: u64,
}

/// A set of rows on which one or more models were scored.
#[derive(Clone, Debug)]
pub struct ScoredDataset {
    pub metadata: DatasetMetadata,
    pub row_count: u64,
    pub skipped: SkippedRowCounts,
    pub unscaled_series: UnscaledSeries,
    fingerprint: RowSetFingerprint,
}

#[derive(Clone, Debug)]
pub struct ScoredModel {
    pub name: String,
    /// An index into `Scores::datasets`.
    pub dataset_index: usize,
    pub scale_mismatch: Option<ScaleMismatch>,
    /// Indexed by metric.
    pub results: Vec<ScoreResult>,
}

impl Scores {
    /// The metrics, in order.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// The models' names, in order.
    pub fn models(&self) -> impl Iterator<Item = &str> {
        self.models.iter().map(|model| model.name.as_str())
    }

    /// Each group's scores, in the order of their keys. Empty unless the rows were grouped.
    /// Each of several targets is a group.
    pub fn groups(&self) -> &[Group] {
        &self.groups.groups
    }

    /// Iterates over every score, by model and then by metric.
    pub fn iter(&self) -> impl Iterator<Item = Score<'_>> {
        let pairs = self.models.iter().cartesian_product(0..self.metrics.len());
        pairs.map(|(model, metric_index)| self.build_score(model, metric_index))
    }

    /// Returns the score of `model` under `metric`, or `None` if it is undefined or was not
    /// requested. A named formula is looked up by its name.
    pub fn get(&self, model: &str, metric: impl ToMetrics) -> Option<f64> {
        let scored_model = self.models.iter().find(|candidate| candidate.name == model)?;
        scored_model.results[self.find_metric_index(metric)?].value
    }

    pub(crate) fn build_score<'a>(
        &'a self,
        model: &'a ScoredModel,
        metric_index: usize,
    ) -> Score<'a> {
        let result = &model.results[metric_index];
        let excluded_row_count = if self.skip_undefined { result.undefined.row_count } else { 0 };
        Score {
            model: &model.name,
            metric: &self.metrics[metric_index],
            value: result.value,
            rows: self.datasets[model.dataset_index].row_count.saturating_sub(excluded_row_count),
            undefined_rows: result.undefined.row_count,
        }
    }

    /// Whether all the datasets have the same rows, in any order.
    pub(crate) fn has_matching_row_sets(&self) -> bool {
        self.list_targets().iter().all(|target| {
            target
                .datasets
                .array_windows()
                .all(|[a, b]| a.fingerprint.is_same_row_set(&b.fingerprint))
        })
    }

    /// The scores of each target. With one target, they are these.
    pub(crate) fn list_targets(&self) -> &[Self] {
        if self.targets.is_empty() { std::slice::from_ref(self) } else { &self.targets }
    }

    /// The name of the first column of actual values.
    pub(crate) fn target_name(&self) -> &str {
        &self.datasets[0].metadata.actual_name
    }

    /// The columns of the keys over which `metric` is averaged, from the outermost level. A level
    /// may have several columns.
    pub(crate) fn list_average_levels(&self, metric: &Metric) -> Vec<&[String]> {
        let metadata = &self.datasets[0].metadata;
        let mut levels = vec![&metadata.average_column_names[..]];
        if metric.properties().reads_history {
            levels.extend([
                &metadata.panel_column_names.series[..],
                &metadata.cutoff_column_names[..],
            ]);
        }
        levels.into_iter().filter(|columns| !columns.is_empty()).unique().collect()
    }

    fn find_metric_index(&self, metric: impl ToMetrics) -> Option<usize> {
        let key = metric.key();
        self.metrics.iter().position(|candidate| candidate.key() == key)
    }
}

impl<'a> IntoIterator for &'a Scores {
    type Item = Score<'a>;
    type IntoIter = Box<dyn Iterator<Item = Score<'a>> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}
