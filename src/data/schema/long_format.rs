//! Tables in long format, where a column gives each row's model.

use std::borrow::Cow;

use itertools::Itertools;

use super::column_names::rank_model_column;
use super::model_names::format_model_keys;
use super::spread_families::{find_family_by_stem, find_spread_families};
use super::stacked_quantiles::LevelColumns;
use super::table_schema::TableSchema;
use super::variable_columns::list_explicit_columns;
use crate::data::batch::{ColumnSelection, RowBatch};
use crate::data::keys::key_column::RowPartition;
use crate::data::keys::normalize::split_key;
use crate::data::merge::Merge;
use crate::data::metadata::DatasetMetadata;
use crate::data::options::{DataOptions, MODEL_COL, PREDICTED_COL};
use crate::data::parse::number::ParsedNumber;
use crate::data::parse::skipped_rows::{SkipReason, SkippedRowCounts};
use crate::failure::{Failure, Result, bail_data, bail_usage};
use crate::message::{Message, OptionRef, message};
use crate::util::text::{format_count, join_with_and};

const MAX_MODELS: usize = 1000;
const MAX_LISTED_MODELS: usize = 8;

/// The columns that give each row's model, and the models to keep.
#[derive(Clone, Default)]
pub struct ModelColumns {
    /// The parts of each row's model key.
    pub column_indices: Vec<usize>,
    /// `None` unless quantiles are stacked in rows.
    pub level_columns: Option<LevelColumns>,
    /// The parts of the key that a model's name may omit, starting with the least readable.
    optional_parts: Vec<usize>,
    /// Comma-separated lists of the models to keep. Empty to keep all.
    requested_models: Vec<String>,
    /// The error from resolving `requested_models` as column names. It is reported if they are not
    /// model names either.
    unknown_name_message: Message,
}

impl ModelColumns {
    /// Returns the model columns, and the columns that `options.predicted_col` names. If those
    /// names are not columns and the table is in long format, they select models instead.
    pub fn resolve_with_predicted_columns(
        schema: &TableSchema,
        options: &DataOptions,
        id_columns: &[usize],
    ) -> Result<(Self, Vec<usize>)> {
        let mut model_columns = Self::resolve(schema, options, id_columns)?;
        match resolve_predicted_columns(schema, options) {
            Ok(predicted) => Ok((model_columns, predicted)),
            Err(failure) if !model_columns.is_long_format() => Err(failure),
            Err(failure) => {
                model_columns.requested_models = options.predicted_col.clone();
                model_columns.unknown_name_message = failure.to_message();
                Ok((model_columns, Vec::new()))
            }
        }
    }

    /// Selects the columns that `options.model_col` names, or else those that look like model
    /// columns.
    fn resolve(schema: &TableSchema, options: &DataOptions, id_columns: &[usize]) -> Result<Self> {
        let mut model_columns = Self::default();
        if options.model_col.as_deref() == Some("") {
            return Ok(model_columns);
        }
        let lists =
            options.predicted_col.iter().chain(&options.actual_col).chain(&options.weight_col);
        let explicit_columns =
            lists.flat_map(|list| list.split(',')).flat_map(|name| schema.find_by_name(name));
        let variable_columns = list_explicit_columns(schema, options);
        let assigned = explicit_columns
            .chain(variable_columns)
            .chain(id_columns.iter().copied())
            .collect_vec();
        let unassigned = (0..schema.columns.len()).filter(|column| !assigned.contains(column));
        let columns = &mut model_columns.column_indices;
        if options.model_col.is_some() {
            *columns = schema.resolve_column_lists(&MODEL_COL, &options.model_col)?;
        } else {
            let get_rank = |column: usize| rank_model_column(schema.column_name(column));
            columns.extend(unassigned.filter(|column| {
                get_rank(*column).is_some() && schema.columns[*column].may_hold_model_names()
            }));
            let parts = (0..columns.len()).sorted_by_key(|part| get_rank(columns[*part]));
            model_columns.optional_parts = parts.rev().collect();
        }
        model_columns.level_columns =
            LevelColumns::find(schema, &[&assigned[..], &model_columns.column_indices].concat());
        Ok(model_columns)
    }

    pub fn is_long_format(&self) -> bool {
        !self.column_indices.is_empty()
    }

    /// Returns the columns that give each row's model, output type and quantile level.
    pub fn list_key_columns(&self) -> Vec<usize> {
        let level_columns = self.level_columns.into_iter().flat_map(LevelColumns::list_columns);
        self.column_indices.iter().copied().chain(level_columns).collect()
    }

    /// Returns the column `value`, which holds the predictions if quantiles are stacked.
    pub fn find_stacked_values(&self, schema: &TableSchema) -> Vec<usize> {
        self.level_columns.map_or_default(|_| schema.find_by_name("value"))
    }

    pub fn has_requested_models(&self) -> bool {
        !self.requested_models.is_empty()
    }

    /// Applies `summarise` to each requested model's rows, in order of first appearance. Unless the
    /// table is in long format, there is one result, with an empty name.
    pub fn split_by_model<T>(
        &self,
        batch: RowBatch,
        summarise: impl Fn(RowBatch) -> Result<T>,
    ) -> Result<ResultsByModel<T>> {
        if self.column_indices.is_empty() {
            let results = vec![(Vec::new(), Some(summarise(batch)?))];
            return Ok(ResultsByModel { results, skipped: SkippedRowCounts::default() });
        }
        let RowPartition { row_indices, groups } = batch.keys.model.partition_rows(0..batch.len());
        let has_prediction =
            |row: &usize| batch.values.predicted.iter().any(|values| !values[*row].is_nan());
        let mut skipped = batch.skipped;
        let mut rows_by_model = Vec::new();
        for (key, range) in groups {
            let mut model_rows = Cow::from(&row_indices[range.clone()]);
            // Rows with no model and no prediction, such as footnotes, are skipped.
            if split_key(key).all(|part| ParsedNumber::from_bytes(part) == ParsedNumber::Missing) {
                model_rows.to_mut().retain(has_prediction);
                skipped.add_rows(SkipReason::MissingValue, range.len() - model_rows.len());
            }
            if !model_rows.is_empty() {
                rows_by_model.push((key, model_rows));
            }
        }
        check_model_count(rows_by_model.len())?;
        let results = rows_by_model.into_iter().map(|(key, model_rows)| {
            let result =
                self.may_be_requested(key).then(|| summarise(batch.take_rows(&model_rows)));
            Ok((key.to_vec(), result.transpose()?))
        });
        Ok(ResultsByModel { results: results.collect::<Result<_>>()?, skipped })
    }

    /// Whether a request may name the model with `key`. Its name depends on the other models.
    fn may_be_requested(&self, key: &[u8]) -> bool {
        let is_part_requested = |part: &[u8]| {
            let part = String::from_utf8_lossy(part);
            self.requested_models.iter().any(|list| list.contains(&*part))
        };
        self.requested_models.is_empty() || split_key(key).any(is_part_requested)
    }

    fn is_requested(&self, name: &str) -> bool {
        let contains_name =
            |list: &String| list == name || list.split(',').any(|item| item.trim() == name);
        self.requested_models.is_empty() || self.requested_models.iter().any(contains_name)
    }

    /// Names the results of a whole file, and keeps the requested models. If there is one model and
    /// none was requested, its name is empty, so that it takes the name of its column.
    pub fn finalize_models<T>(
        &self,
        ResultsByModel { results, .. }: ResultsByModel<T>,
        file_name: &str,
    ) -> Result<Vec<(String, T)>> {
        let keys = results.iter().map(|(key, _)| key.as_slice()).collect_vec();
        let names = format_model_keys(&keys, &self.optional_parts);
        let mut results = (names.into_iter().zip(results))
            .filter(|(name, _)| self.is_requested(name))
            .filter_map(|(name, (_, result))| Some((name, result?)))
            .collect_vec();
        let is_model = |name: &str| results.iter().any(|(model, _)| model == name.trim());
        let is_valid_list = |list: &String| is_model(list) || list.split(',').all(is_model);
        if !self.requested_models.iter().all(is_valid_list) {
            bail_usage!(
                "{unknown_column} No row's model has that name either.",
                unknown_column = &self.unknown_name_message
            );
        }
        match &mut results[..] {
            [] => bail_data!("{file_name}: there are no rows of data."),
            [(name, _)] if self.requested_models.is_empty() => name.clear(),
            _ => {}
        }
        Ok(results)
    }
}

/// Returns the columns that `options.predicted_col` names. The stem of a family of columns, such as
/// `pred` for `pred_q10` and `pred_q90`, gives the column that represents it.
fn resolve_predicted_columns(schema: &TableSchema, options: &DataOptions) -> Result<Vec<usize>> {
    let families = find_spread_families(schema, &[]);
    let names = options.predicted_col.iter().flat_map(|list| schema.split_column_list(list));
    let columns = names.map(|name| match find_family_by_stem(schema, &families, name) {
        Some(family) => Ok(family.get_representative()),
        None => schema.resolve_column(&PREDICTED_COL, name),
    });
    Ok(columns.collect::<Result<Vec<_>>>()?.into_iter().unique().collect())
}

pub struct ResultsByModel<T> {
    /// Each model's key and result, in order of first appearance. A model that is not requested has
    /// no result.
    results: Vec<(Vec<u8>, Option<T>)>,
    /// The rows of a table in long format that were skipped before it was split, and so are in no
    /// model's result.
    pub skipped: SkippedRowCounts,
}

impl<T: Merge> ResultsByModel<T> {
    /// Adds the table's skipped rows to every model's result, after the whole table has been read.
    pub fn share_skipped_rows(
        mut self,
        selection: &ColumnSelection,
        summarise: impl Fn(RowBatch) -> Result<T>,
    ) -> Result<Self> {
        let skipped = std::mem::take(&mut self.skipped);
        if skipped.total_count() > 0 {
            for result in self.results.iter_mut().filter_map(|(_, result)| result.as_mut()) {
                result.merge(summarise(RowBatch { skipped, ..RowBatch::empty(selection) })?)?;
            }
        }
        Ok(self)
    }
}

impl<T: Merge> Merge for ResultsByModel<T> {
    fn merge(&mut self, other: Self) -> Result<()> {
        self.skipped += other.skipped;
        for (other_key, other_result) in other.results {
            match (self.results.iter_mut().find(|(key, _)| *key == other_key), other_result) {
                (Some((_, Some(result))), Some(other_result)) => result.merge(other_result)?,
                (Some(_), _) => {}
                (None, other_result) => self.results.push((other_key, other_result)),
            }
        }
        check_model_count(self.results.len())
    }
}

/// Returns the error for `datasets` that must have the same rows, but do not.
pub fn row_mismatch_error<'a>(
    datasets: impl Iterator<Item = &'a DatasetMetadata> + Clone,
) -> Failure {
    let file_names = datasets.clone().map(|metadata| &metadata.file_name).unique().collect_vec();
    let model_names = datasets.flat_map(|metadata| &metadata.model_names).collect_vec();
    let alternative = if file_names.len() == 1 {
        let example = OptionRef::with_value(PREDICTED_COL.key, model_names[0]);
        message!("choose one, as in {example}", example = example)
    } else {
        let truth = OptionRef::with_value("truth", "FILE");
        message!("join them to their actual values with {truth}", truth = truth)
    };
    let quoted_names = model_names.iter().take(MAX_LISTED_MODELS).map(|name| format!("`{name}`"));
    Failure::usage(message!(
        "{files}: the models {models} do not have the same rows in the same order. Pair their rows \
         with {id_col}, or {alternative}.",
        files = join_with_and(file_names),
        models = join_with_and(quoted_names),
        id_col = OptionRef::with_value("id_col", "NAME"),
        alternative = alternative
    ))
}

fn check_model_count(model_count: usize) -> Result<()> {
    if model_count > MAX_MODELS {
        bail_usage!(
            "the rows name at least {count} models, which exceeds the limit of 1,000. If the \
             column does not hold model names, use {pooled}.",
            count = format_count(model_count as u64),
            pooled = OptionRef::with_value(MODEL_COL.key, "")
        );
    }
    Ok(())
}
