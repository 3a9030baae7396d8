//! A hash join of predictions to the actual values in a truth file, by id.

mod columns;
mod hash_index;
mod inputs;

use itertools::{Itertools, izip};

use super::key_column::KeyColumn;
use super::normalize::format_key;
use super::pairing::copy_missing_keys;
use crate::data::batch::RowBatch;
use crate::data::forecast::fold::fold_forecasts;
use crate::data::input::{Input, shorten_file_names};
use crate::data::merge::Merge;
use crate::data::metadata::DatasetMetadata;
use crate::data::options::{DataOptions, ID_COL};
use crate::data::parse::row_rules::has_truth_only_condition;
use crate::data::parse::skipped_rows::{SkipReason, SkippedRowCounts};
use crate::data::predictions::Predictions;
use crate::data::schema::averaging_columns::AveragingColumns;
use crate::data::schema::model_names::build_model_names;
use crate::data::value_columns::{ValueColumns, VariableColumn};
use crate::error::VariableRequest;
use crate::failure::{Failure, Result};
use crate::message::{Message, message};
use crate::util::parallel;
use hash_index::{DuplicateId, IdHashIndex};
use inputs::{JoinInput, open_join_inputs};

/// The row index that represents no match.
const NO_ROW: u32 = u32::MAX;

/// Rows of predictions, whose ids have been replaced by row indices in the truth file.
/// Each model's name and rows.
type MatchedModels = Vec<(String, MatchedBatch)>;

struct MatchedBatch {
    batch: RowBatch,
    /// [`NO_ROW`] for a row whose id is empty.
    truth_row_indices: Vec<u32>,
}

impl Merge for MatchedBatch {
    fn merge(&mut self, other: Self) -> Result<()> {
        self.truth_row_indices.extend(other.truth_row_indices);
        self.batch.merge(other.batch)
    }
}

impl MatchedBatch {
    /// Returns the index in this batch of each row of `truth`, or [`NO_ROW`]. Fails if two rows of
    /// this batch have the same id.
    fn invert_row_mapping(&self, truth: &RowBatch, metadata: &DatasetMetadata) -> Result<Vec<u32>> {
        let mut row_indices = vec![NO_ROW; truth.len()];
        let matches = || {
            self.truth_row_indices.iter().enumerate().filter(|(_, truth_row)| **truth_row != NO_ROW)
        };
        // Unconditional writes do not stall each other. The reverse order keeps each id's first
        // row.
        matches().rev().for_each(|(row, truth_row)| row_indices[*truth_row as usize] = row as u32);
        if row_indices.iter().filter(|row| **row != NO_ROW).count() < matches().count() {
            for (row, truth_row) in matches() {
                let first_row = row_indices[*truth_row as usize] as usize;
                if first_row != row {
                    let id = truth.keys.id.get(*truth_row as usize).unwrap_or_default();
                    let duplicate = DuplicateId { row, first_row };
                    return Err(duplicate_id_error(metadata, &self.batch, duplicate, id));
                }
            }
        }
        Ok(row_indices)
    }
}

/// Returns the rows of `truth_file` that every model in `prediction_files` predicts, in the order
/// of `truth_file`.
pub fn join_with_truth(
    prediction_files: &[Input],
    truth_file: &Input,
    options: &DataOptions,
    group_by: &[String],
    averaging: AveragingColumns,
    required_variables: &[VariableRequest],
) -> Result<Predictions<'static>> {
    let (truth, inputs) = open_join_inputs(
        prediction_files,
        truth_file,
        options,
        group_by,
        averaging,
        required_variables,
    )?;
    let truth_only_conditions = inputs
        .iter()
        .map(|input| has_truth_only_condition(&input.table.schema, &truth.table.schema, options));
    let truth_only_conditions: Vec<_> = truth_only_conditions.try_collect()?;
    let mut metadata = truth.metadata;
    let mut batch = truth.table.read_all(&truth.selection)?;
    let id_part_count = truth.selection.key_columns.id.len();
    // `index` borrows the ids, while the files of predictions add to the other keys.
    let mut keys = std::mem::take(&mut batch.keys);
    batch.keys.id = std::mem::take(&mut keys.id);
    let index =
        IdHashIndex::new(&batch.keys.id, batch.len(), id_part_count).map_err(|duplicate| {
            let id = batch.keys.id.get(duplicate.row).unwrap_or_default();
            duplicate_id_error(&metadata, &batch, duplicate, id)
        })?;

    let truth_variables = std::mem::take(&mut batch.values.variables);
    let mut skipped = batch.skipped;
    let mut dataset_count = 0;
    // For each row of the truth file, the number of datasets that predict it.
    let mut match_counts = vec![0u32; batch.len()];
    for (input, short_name, is_selected_by_truth) in
        izip!(inputs, shorten_file_names(prediction_files), truth_only_conditions)
    {
        let mut input_metadata = input.metadata.clone();
        let notes = &mut input_metadata.notes;
        let (models, table_skipped) =
            match_truth_rows(input, &index, &metadata.file_name, is_selected_by_truth, notes)?;
        skipped += table_skipped;
        for (long_format_model, matched) in models {
            let row_indices = matched.invert_row_mapping(&batch, &input_metadata)?;
            for (match_count, row) in match_counts.iter_mut().zip(&row_indices) {
                *match_count += u32::from(*row != NO_ROW);
            }
            dataset_count += 1;
            let missing_id_count =
                matched.truth_row_indices.into_iter().filter(|row| *row == NO_ROW).count();
            skipped += matched.batch.skipped;
            skipped.add_rows(SkipReason::MissingId, missing_id_count);

            // An unmatched row is dropped below, so any key will do for it.
            let gather_keys = |keys: &KeyColumn| {
                let rows =
                    row_indices.iter().map(|row| if *row == NO_ROW { 0 } else { *row as usize });
                keys.take_rows(&rows.collect_vec())
            };
            let source = (&matched.batch.keys, &input_metadata);
            copy_missing_keys((&mut keys, &mut metadata), source, gather_keys);
            append_matched_models(&mut batch.values, matched.batch.values, &row_indices);
            let column_names = &input_metadata.model_names;
            let is_named_after_file = prediction_files.len() > 1
                || (long_format_model.is_empty() && column_names.len() == 1);
            let file_label = if is_named_after_file { &short_name } else { "" };
            metadata.model_names.extend(build_model_names(
                file_label,
                &long_format_model,
                column_names,
            ));
        }
        metadata.notes.extend(input_metadata.notes);
    }
    drop(index);
    keys.id = std::mem::take(&mut batch.keys.id);
    batch.keys = keys;
    truth_variables.into_iter().for_each(|column| share_variable(&mut batch.values, column));

    let count_rows_with =
        |expected| match_counts.iter().filter(|count| **count == expected).count();
    let unpredicted_count = count_rows_with(0);
    let complete_count = count_rows_with(dataset_count);
    metadata.unpredicted_row_count = unpredicted_count as u64;
    skipped.add_rows(SkipReason::PartlyPredicted, batch.len() - complete_count - unpredicted_count);
    if complete_count < batch.len() {
        let incomplete_rows = match_counts.iter().positions(|count| *count < dataset_count);
        metadata.abstentions.add_rows(
            batch.leading_column(),
            &batch.values.predicted,
            incomplete_rows,
        );
        let complete_rows = match_counts.iter().positions(|count| *count == dataset_count);
        batch = batch.take_rows(&complete_rows.collect_vec());
    }
    Predictions::from_batch(RowBatch { skipped, ..batch }, metadata)?.require_non_empty()
}

/// Appends the models of `matched` and their variables to `values`. `row_indices` has the index in
/// `matched` of each row of `values`, or [`NO_ROW`].
fn append_matched_models(
    values: &mut ValueColumns<Vec<f64>>,
    matched: ValueColumns<Vec<f64>>,
    row_indices: &[u32],
) {
    let gather_values = |column: Vec<f64>| {
        parallel::collect_indexed(row_indices.len(), |row| {
            column.get(row_indices[row] as usize).copied().unwrap_or(f64::NAN)
        })
    };
    let variables = matched.variables.into_iter().map(|column| column.map_values(gather_values));
    let predicted = matched.predicted.into_iter().map(gather_values);
    values.append_models(predicted.collect(), variables.collect());
}

/// Gives `column` to each model in `values` that has no variable of that name.
fn share_variable(values: &mut ValueColumns<Vec<f64>>, column: VariableColumn<Vec<f64>>) {
    let has_variable = |model_index: &usize| {
        let mut variables = values.variables.iter();
        variables.any(|other| other.name == column.name && other.models.contains(model_index))
    };
    let model_indices = (0..values.predicted.len()).filter(|index| !has_variable(index));
    for run in model_indices.collect_vec().chunk_by(|index, next| index + 1 == *next) {
        let models = run[0]..run[0] + run.len();
        values.variables.push(VariableColumn { models, ..column.clone() });
    }
}

/// Reads `input` and looks up its ids in `index`. Returns a batch for each model of a table in long
/// format, and otherwise one batch with an empty name. Also returns the skipped rows that are in no
/// batch's counts. If `is_selected_by_truth`, an id that `index` lacks was filtered out with its truth
/// row, and is no error.
fn match_truth_rows(
    input: JoinInput,
    index: &IdHashIndex,
    truth_file_name: &str,
    is_selected_by_truth: bool,
    notes: &mut Vec<Message>,
) -> Result<(MatchedModels, SkippedRowCounts)> {
    let JoinInput { table, selection, model_columns, metadata } = input;
    let match_batch = |mut batch: RowBatch| {
        if is_selected_by_truth {
            let truth_rows = index.find_rows(&batch.keys.id);
            let selected_rows = truth_rows.iter().positions(Option::is_some).collect_vec();
            batch = RowBatch { skipped: batch.skipped, ..batch.take_rows(&selected_rows) };
        }
        let ids = std::mem::take(&mut batch.keys.id);
        let lookups = index.find_rows(&ids).into_iter().zip(ids.iter()).enumerate();
        let truth_rows = lookups.map(|(row, (truth_row, id))| match truth_row {
            Some(truth_row) => Ok(truth_row),
            None if id.is_empty() => Ok(NO_ROW),
            None => {
                let problem =
                    message!("is not in {truth_file_name}. Check that the files belong together.");
                Err(id_error(&metadata, batch.line_numbers.get(row), id, problem))
            }
        });
        let truth_row_indices = truth_rows.try_collect()?;
        batch.keys.model = KeyColumn::default();
        Ok(MatchedBatch { batch, truth_row_indices })
    };
    table.check_row_limit()?;
    let results = fold_forecasts(table, &selection, notes, &|batch| {
        model_columns.split_by_model(batch, match_batch)
    })?;
    let skipped = results.skipped;
    Ok((model_columns.finalize_models(results, &metadata.file_name)?, skipped))
}

fn id_error(metadata: &DatasetMetadata, line: u64, id: &[u8], problem: Message) -> Failure {
    let location = metadata.format_locations(&[line]);
    let id = format_key(id);
    metadata.data_error(message!("{location}: the id `{id:.60}` {problem}", problem = problem))
}

fn duplicate_id_error(
    metadata: &DatasetMetadata,
    batch: &RowBatch,
    duplicate: DuplicateId,
    id: &[u8],
) -> Failure {
    let first_location = metadata.format_locations(&[batch.line_numbers.get(duplicate.first_row)]);
    let problem = message!(
        "is repeated from {first_location}. Keep one row for each id, or list every column of the \
         id in {option}.",
        option = ID_COL
    );
    id_error(metadata, batch.line_numbers.get(duplicate.row), id, problem)
}
