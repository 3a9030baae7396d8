//! Construction of `Scores` from rows in memory or from files.

use itertools::{Itertools, izip};

use super::{ScoredDataset, ScoredModel, Scores};
use crate::analysis::compare::covariance::MAX_PAIRED_MODELS;
use crate::analysis::score::accumulator::grouped::GroupedScoreAccumulator;
use crate::analysis::score::config::ScoringConfig;
use crate::analysis::score::groups::{GroupBreakdown, OverallResults};
use crate::analysis::score::minimum_check::can_score_below_perfect;
use crate::analysis::score::scale_mismatch::ScaleMismatch;
use crate::data::{
    Abstentions, DatasetMetadata, DatasetSummaries, Input, PanelColumnNames, PredictionReader,
    Predictions,
};
use crate::error::{Metric, Reduction};
use crate::failure::Result;

impl Scores {
    pub(crate) fn from_rows(rows: &Predictions, config: &ScoringConfig) -> Result<Self> {
        let accumulator = GroupedScoreAccumulator::from_rows(rows, config)?;
        Self::from_accumulators(vec![(accumulator, rows.metadata.clone())], config)
    }

    /// Reads and scores `files`. `report_progress` receives the row count of each scored batch.
    ///
    /// There are two routes, which share the accumulators and [`Self::from_accumulators`]:
    ///
    /// - **In memory**, where a row cannot be scored until it has been matched across files. A
    ///   truth file is joined by id, in any order. With `skip_undefined`, a row that is undefined
    ///   for one file's model must be excluded from the other files too.
    /// - **Streaming** otherwise, so that memory use does not grow with the number of rows. This is
    ///   why the first route cannot serve every input.
    pub(crate) fn from_files(
        files: &[Input],
        reader: PredictionReader,
        config: &ScoringConfig,
        report_progress: impl Fn(usize) + Sync,
    ) -> Result<Self> {
        let accumulate = |rows: &Predictions| {
            report_progress(rows.len());
            GroupedScoreAccumulator::from_rows(rows, config)
        };
        let datasets = if reader.options.truth.is_some() {
            vec![reader.read_predictions(files)?]
        } else if config.skip_undefined && files.len() > 1 {
            reader.read_for_comparison(files)?
        } else {
            return Self::from_streamed_files(files, reader, config, accumulate);
        };
        let accumulators = datasets.into_iter().map(|rows| Ok((accumulate(&rows)?, rows.metadata)));
        Self::from_accumulators(accumulators.collect::<Result<_>>()?, config)
    }

    /// Scores `files` a batch at a time.
    ///
    /// Models in the columns of one file get their covariances in the same pass. Each further file,
    /// and each model of a long-format file, is a separate dataset, and covariances need their rows
    /// side by side. The reader therefore retains a bounded number of rows for a second pass. That
    /// pass cannot replace the first: whether the rows fit, and match, is known only at the end,
    /// and standard input cannot be read again.
    fn from_streamed_files(
        files: &[Input],
        reader: PredictionReader,
        config: &ScoringConfig,
        accumulate: impl Fn(&Predictions) -> Result<GroupedScoreAccumulator> + Sync,
    ) -> Result<Self> {
        let buffers_rows = config
            .metrics
            .iter()
            .flat_map(Metric::reductions)
            .any(|reduction| matches!(reduction, Reduction::Median | Reduction::Function));
        let DatasetSummaries { datasets, paired_rows } =
            reader.summarise_files(files, buffers_rows, accumulate)?;
        let mut scores = Self::from_accumulators(datasets, config)?;
        match paired_rows {
            Some(Ok(mut rows)) => {
                scores.set_paired_rows(&rows.metadata, rows.len() as u64);
                if scores.has_matching_row_sets() && scores.models.len() <= MAX_PAIRED_MODELS {
                    // The first pass has already scored the groups.
                    rows.metadata.group_column_names.clear();
                    let accumulator = GroupedScoreAccumulator::from_rows(&rows, config)?;
                    scores.covariances = accumulator.overall.covariances;
                }
            }
            Some(Err(reason)) => scores.unpaired_reason = Some(reason),
            None => {}
        }
        Ok(scores)
    }

    /// Computes the scores from one accumulator for each dataset.
    fn from_accumulators(
        datasets: Vec<(GroupedScoreAccumulator, DatasetMetadata)>,
        config: &ScoringConfig,
    ) -> Result<Self> {
        let mut scores = Self {
            metrics: config.metrics.clone(),
            models: Vec::new(),
            datasets: Vec::new(),
            skip_undefined: config.skip_undefined,
            groups: GroupBreakdown::default(),
            covariances: Vec::new(),
            unpaired_reason: None,
            panel_column_names: PanelColumnNames::default(),
            shared_row_count: 0,
            abstentions: Abstentions::default(),
            history: config.history.as_ref().map(|history| history.metadata.clone()),
            targets: Vec::new(),
            group_accumulators: Vec::new(),
        };
        // A dataset's covariances cover only its own models.
        let is_single_dataset = datasets.len() == 1;
        for (mut accumulator, mut metadata) in datasets {
            if accumulator.overall.row_count == 0 {
                return Err(metadata.no_rows_error(accumulator.skipped));
            }
            if accumulator.overall.total_weight == 0.0 {
                return Err(metadata.zero_weights_error());
            }
            scores.add_models(&metadata.model_names, &mut accumulator, config);
            if is_single_dataset {
                metadata.abstentions = accumulator.abstentions;
                scores.set_paired_rows(&metadata, accumulator.overall.row_count);
                scores.covariances = accumulator.overall.covariances;
            }
            scores.datasets.push(ScoredDataset {
                metadata,
                row_count: accumulator.overall.row_count,
                skipped: accumulator.skipped,
                unscaled_series: accumulator.unscaled_series,
                fingerprint: accumulator.fingerprint,
            });
            scores.group_accumulators.push(Vec::from_iter(accumulator.groups));
        }
        if !config.is_one_of_targets {
            let best_model_indices = scores.list_best_model_indices();
            scores.groups =
                scores.take_group_breakdown(config, best_model_indices).unwrap_or_default();
        }
        Ok(scores)
    }

    /// Records the `metadata` of the `row_count` rows on which all the models are compared.
    fn set_paired_rows(&mut self, metadata: &DatasetMetadata, row_count: u64) {
        self.panel_column_names = metadata.panel_column_names.clone();
        self.abstentions = metadata.abstentions.clone();
        self.shared_row_count = row_count;
    }

    /// Takes the overall results from `accumulator`, as models of the next dataset to be added.
    fn add_models(
        &mut self,
        model_names: &[String],
        accumulator: &mut GroupedScoreAccumulator,
        config: &ScoringConfig,
    ) {
        accumulator.overall.check_function_directions();
        let results_by_model =
            accumulator.overall.take_results(config.overall_metrics(), self.skip_undefined);
        for (model_index, name, mut results) in izip!(0.., model_names, results_by_model) {
            let head_rows = &accumulator.head_rows;
            let head_rows = &head_rows.select_inputs(model_index, 0..head_rows.len());
            for (result, metric) in results.iter_mut().zip(&self.metrics) {
                result.scores_below_perfect |= can_score_below_perfect(metric, head_rows);
            }
            self.models.push(ScoredModel {
                name: name.clone(),
                dataset_index: self.datasets.len(),
                scale_mismatch: ScaleMismatch::detect(head_rows),
                results,
            });
        }
    }

    /// Builds the groups from their accumulators. Returns `None` if the rows are not grouped.
    pub(super) fn take_group_breakdown(
        &mut self,
        config: &ScoringConfig,
        best_model_indices: Vec<Option<usize>>,
    ) -> Option<GroupBreakdown> {
        let groups_by_dataset = std::mem::take(&mut self.group_accumulators);
        if groups_by_dataset.iter().all(Vec::is_empty) {
            return None;
        }
        let datasets = self.datasets.iter().map(|dataset| &dataset.metadata).collect_vec();
        let results_by_model = self.models.iter().map(|model| &model.results[..]).collect();
        let overall = OverallResults { results_by_model, best_model_indices };
        Some(GroupBreakdown::new(&datasets, groups_by_dataset, config, &overall))
    }
}
