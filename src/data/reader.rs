//! Reads whole files, either into `Predictions` or into summaries of their rows.
//!
//! A dataset is the rows of one file or, if the file is in long format, of one model in it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::batch::RowBatch;
use super::forecast::fold::fold_forecasts;
use super::format::table::SourceTable;
use super::input::{Input, shorten_file_names};
use super::keys::join::join_with_truth;
use super::keys::pairing::{RowSet, UnpairedReason, concat_model_columns};
use super::merge::Merge;
use super::metadata::DatasetMetadata;
use super::options::DataOptions;
use super::predictions::Predictions;
use super::schema::averaging_columns::AveragingColumns;
use super::schema::column_assignment::{ColumnAssignment, select_actual_column};
use super::schema::id_columns::IdUsage;
use super::schema::long_format::{ResultsByModel, row_mismatch_error};
use super::schema::model_names::build_model_names;
use crate::error::VariableRequest;
use crate::failure::{Result, bail_usage};

/// The maximum number of rows, over all datasets, that are buffered for pairing while files stream.
const MAX_PAIRED_ROWS: usize = 800_000;

#[derive(Clone, Copy)]
pub struct PredictionReader<'a> {
    pub options: &'a DataOptions,
    /// The names of the columns that group the rows.
    pub group_by: &'a [String],
    pub averaging: AveragingColumns<'a>,
    /// The variables that the metrics read from columns, apart from `a`.
    pub variables: &'a [VariableRequest],
}

pub struct DatasetSummaries<T> {
    pub datasets: Vec<(T, DatasetMetadata)>,
    /// The rows that the datasets share, with all their models. `None` if there is one dataset.
    pub paired_rows: Option<Result<Predictions<'static>, UnpairedReason>>,
}

struct BufferedSummary<T> {
    summary: T,
    /// The summarised rows. `None` if they are not needed, or exceed [`MAX_PAIRED_ROWS`].
    batch: Option<RowBatch>,
}

impl<T: Merge> Merge for BufferedSummary<T> {
    fn merge(&mut self, other: Self) -> Result<()> {
        match (&mut self.batch, other.batch) {
            (Some(batch), Some(other_batch)) => batch.merge(other_batch)?,
            _ => self.batch = None,
        }
        self.summary.merge(other.summary)
    }
}

impl<'a> PredictionReader<'a> {
    /// Creates a reader with no groups and no variables.
    pub fn new(options: &'a DataOptions) -> Self {
        Self { options, group_by: &[], averaging: AveragingColumns::default(), variables: &[] }
    }

    /// Reads all the models in `files`, which must have the same rows or be joined to a truth file.
    pub fn read_predictions(self, files: &[Input]) -> Result<Predictions<'static>> {
        if let Some(truth) = &self.options.truth {
            self.check_single_stdin(files)?;
            return join_with_truth(
                files,
                truth,
                self.options,
                self.group_by,
                self.averaging,
                self.variables,
            );
        }
        match concat_model_columns(self.read_row_sets(files, IdUsage::LabelRows)?) {
            Ok(RowSet { batch, metadata }) => {
                Predictions::from_batch(batch, metadata)?.require_non_empty()
            }
            Err(row_sets) => Err(row_mismatch_error(row_sets.iter().map(|set| &set.metadata))),
        }
    }

    /// Reads only the actual values and any weights of `file`, as rows with no models.
    pub fn read_actuals(self, file: &Input) -> Result<Predictions<'static>> {
        let table = SourceTable::open(file, self.options)?;
        let selection = select_actual_column(&table.schema, self.options)?;
        let metadata = table.build_metadata(&selection);
        Predictions::from_batch(table.read_all(&selection)?, metadata)?.require_non_empty()
    }

    /// Folds `summarise` over the batches of each dataset in `files`, so that a file of any length
    /// fits in memory. `options.truth` must be `None`: a join needs [`Self::read_predictions`].
    ///
    /// `summary_buffers_rows` is true if a summary keeps every row, so the row limit applies.
    pub fn summarise_files<T: Merge>(
        self,
        files: &[Input],
        summary_buffers_rows: bool,
        summarise: impl Fn(&Predictions) -> Result<T> + Sync,
    ) -> Result<DatasetSummaries<T>> {
        debug_assert!(self.options.truth.is_none(), "a join cannot be streamed");
        let has_several_files = files.len() > 1;
        let id_usage = if has_several_files { IdUsage::MatchRows } else { IdUsage::Unused };
        let compared_row_count = AtomicUsize::new(0);
        let summaries = self.map_datasets(files, id_usage, |table, assignment, metadata| {
            if summary_buffers_rows {
                table.check_row_limit()?;
            }
            metadata.is_compared = has_several_files || assignment.model_columns.is_long_format();
            let summarise_batch = |batch: RowBatch| {
                let is_buffered = metadata.is_compared
                    && compared_row_count.fetch_add(batch.len(), Relaxed) + batch.len()
                        <= MAX_PAIRED_ROWS;
                let buffered_batch = is_buffered.then(|| batch.clone());
                let summary = summarise(&Predictions::from_batch(batch, metadata.clone())?)?;
                Ok(BufferedSummary { summary, batch: buffered_batch })
            };
            let mut notes = Vec::new();
            let results = fold_forecasts(table, &assignment.selection, &mut notes, &|batch| {
                assignment.model_columns.split_by_model(batch, summarise_batch)
            })?;
            let results = results.share_skipped_rows(&assignment.selection, summarise_batch);
            metadata.notes.extend(notes);
            results
        })?;

        let mut datasets = Vec::new();
        let mut row_sets = Vec::new();
        for (BufferedSummary { summary, batch }, metadata) in summaries {
            row_sets.extend(batch.map(|batch| RowSet { batch, metadata: metadata.clone() }));
            datasets.push((summary, metadata));
        }
        let paired_rows = if datasets.len() == 1 {
            None
        } else if compared_row_count.into_inner() > MAX_PAIRED_ROWS {
            Some(Err(UnpairedReason::TooManyRows))
        } else {
            Some(match concat_model_columns(row_sets) {
                Ok(RowSet { batch, metadata }) => Ok(Predictions::from_batch(batch, metadata)?),
                Err(_) => Err(UnpairedReason::DifferentRows),
            })
        };
        Ok(DatasetSummaries { datasets, paired_rows })
    }

    /// Returns one `Predictions` with all the models if the datasets in `files` have the same rows,
    /// and otherwise one for each dataset.
    pub fn read_for_comparison(self, files: &[Input]) -> Result<Vec<Predictions<'static>>> {
        let row_sets = match concat_model_columns(self.read_row_sets(files, IdUsage::MatchRows)?) {
            Ok(combined) => vec![combined],
            Err(separate) => separate,
        };
        let to_predictions = |RowSet { batch, metadata }| {
            Predictions::from_batch(batch, DatasetMetadata { is_compared: true, ..metadata })
        };
        row_sets.into_iter().map(to_predictions).collect()
    }

    fn check_single_stdin(self, files: &[Input]) -> Result<()> {
        let inputs = files.iter().chain(&self.options.truth);
        let stdin_count = inputs.filter(|input| input.is_stdin()).count();
        if stdin_count > 1 {
            bail_usage!(
                "standard input can be read only once, got `-` {stdin_count} times. Replace the \
                 others with file names."
            );
        }
        Ok(())
    }

    fn read_row_sets(self, files: &[Input], id_usage: IdUsage) -> Result<Vec<RowSet>> {
        let batches = self.map_datasets(files, id_usage, |table, assignment, metadata| {
            table.check_row_limit()?;
            let batch = fold_forecasts(table, &assignment.selection, &mut metadata.notes, &Ok)?;
            let results = assignment.model_columns.split_by_model(batch, Ok)?;
            results.share_skipped_rows(&assignment.selection, Ok)
        })?;
        Ok(batches.into_iter().map(|(batch, metadata)| RowSet { batch, metadata }).collect())
    }

    /// Opens each of `files` and calls `read_table`. Returns each dataset's result and metadata.
    fn map_datasets<T>(
        self,
        files: &[Input],
        id_usage: IdUsage,
        read_table: impl Fn(
            SourceTable,
            &ColumnAssignment,
            &mut DatasetMetadata,
        ) -> Result<ResultsByModel<T>>,
    ) -> Result<Vec<(T, DatasetMetadata)>> {
        self.check_single_stdin(files)?;
        let mut datasets = Vec::new();
        for (file, short_name) in files.iter().zip(shorten_file_names(files)) {
            let table = SourceTable::open(file, self.options)?;
            let assignment = ColumnAssignment::new(
                &table.schema,
                self.options,
                self.group_by,
                self.averaging,
                self.variables,
                id_usage,
            )?;
            let mut metadata = table.build_metadata(&assignment.selection);
            metadata.notes.extend(assignment.notes.clone());
            let results = read_table(table, &assignment, &mut metadata)?;
            let results = assignment.model_columns.finalize_models(results, &metadata.file_name)?;
            let file_label = if files.len() > 1 { &short_name } else { "" };
            for (long_format_model, result) in results {
                let model_names =
                    build_model_names(file_label, &long_format_model, &metadata.model_names);
                let dataset_metadata =
                    DatasetMetadata { model_names, long_format_model, ..metadata.clone() };
                datasets.push((result, dataset_metadata));
            }
        }
        Ok(datasets)
    }
}
