//! Pivots a table with a row for each quantile into one with a row for each case.

use itertools::Itertools;

use super::inputs::{Forecast, ForecastInputs, SpreadColumn, describe_request};
use super::plan::StackedLayout;
use super::request::PointUsage;
use super::row_kinds::{RowKind, classify_rows, split_off_label};
use crate::data::batch::RowBatch;
use crate::data::keys::key_column::KeyColumn;
use crate::data::keys::normalize::{KEY_PART_SEPARATOR, split_key};
use crate::data::metadata::DatasetMetadata;
use crate::data::options::{ID_COL, MODEL_COL, WHERE};
use crate::data::parse::skipped_rows::SkipReason;
use crate::data::value_columns::VariableColumn;
use crate::error::{PREDICTED, VariableName, VariableRequest};
use crate::failure::{Failure, Result};
use crate::message::{Message, OptionRef, message};
use crate::util::text::{format_row_count, join_with_and};

const MAX_KINDS: usize = 1000;
/// The pivoted table may have this many cells for each row that was read.
const MAX_CELLS_PER_ROW: usize = 8;
const NO_ROW: u32 = u32::MAX;

/// Returns a batch with a row for each case of each model, and a note on how it was read.
pub fn unstack_quantiles(
    batch: RowBatch,
    layout: &StackedLayout,
    metadata: &DatasetMetadata,
) -> Result<(RowBatch, Option<Message>)> {
    let (kinds, kind_indices) = classify_rows(&batch.keys.model, layout);
    let table = StackedTable { batch: &batch, layout, metadata, kinds, kind_indices };
    table.validate_kinds()?;
    let rows = (0..batch.len()).filter(|row| *table.get_kind(*row) != RowKind::Other).collect_vec();
    let cases = table.index_cases(&rows)?;

    let mut unstacked = batch.take_rows(&cases.first_rows);
    unstacked.keys.model = table.build_model_keys(&cases.first_rows);
    unstacked.skipped = batch.skipped;
    unstacked.skipped.add_rows(SkipReason::Filtered, batch.len() - rows.len());
    if rows.is_empty() {
        return Ok((unstacked, None));
    }
    if let Some(actual) = &mut unstacked.values.actual {
        table.merge_actuals(&cases, actual)?;
    }
    let forecast = table.describe_forecast(&cases, &unstacked.keys.model);
    let inputs = (forecast.select_inputs(&layout.request))
        .map_err(|request| table.missing_level_error(&forecast, &request))?;
    for (model_index, values) in batch.values.predicted.iter().enumerate() {
        let spread = inputs.spread.iter().map(|part| VariableColumn {
            name: part.variable.clone(),
            models: model_index..model_index + 1,
            values: cases.gather_values(values, part.column),
        });
        let spread = spread.collect_vec();
        let mut predicted = cases.gather_values(values, inputs.point.initial_column());
        inputs.point.fill_midpoints(&mut predicted, |kind_index| {
            let index = inputs.spread.iter().position(|part| part.column == kind_index);
            &spread[index.expect("a bound is part of the spread")].values[..]
        });
        unstacked.values.predicted[model_index] = predicted;
        unstacked.values.variables.extend(spread);
    }
    Ok((unstacked, table.describe_inputs(&forecast, &inputs, batch.len() - rows.len())))
}

struct StackedTable<'a> {
    batch: &'a RowBatch,
    layout: &'a StackedLayout,
    metadata: &'a DatasetMetadata,
    kinds: Vec<RowKind>,
    /// Each row's index into `kinds`.
    kind_indices: Vec<u32>,
}

/// The rows of each case of each model.
struct CaseIndex {
    first_rows: Vec<usize>,
    /// Indexed by kind and then by case. [`NO_ROW`] if the case has no such row.
    rows_by_kind: Vec<Vec<u32>>,
}

impl CaseIndex {
    fn gather_values(&self, values: &[f64], kind_index: usize) -> Vec<f64> {
        let rows = self.rows_by_kind[kind_index].iter();
        rows.map(|row| values.get(*row as usize).copied().unwrap_or(f64::NAN)).collect()
    }
}

impl StackedTable<'_> {
    fn get_kind(&self, row: usize) -> &RowKind {
        &self.kinds[self.kind_indices[row] as usize]
    }

    fn format_location(&self, row: usize) -> String {
        self.metadata.format_locations(&[self.batch.line_numbers.get(row)])
    }

    fn validate_kinds(&self) -> Result<()> {
        let invalid_level = self.kinds.iter().find_map(|kind| match kind {
            RowKind::Invalid(text) => Some(text),
            _ => None,
        });
        let problem = match invalid_level {
            Some(text) => {
                message!("expected levels from 0 to 1, or percentages, got `{text:.60}`.")
            }
            None if self.kinds.len() > MAX_KINDS => {
                "expected at most 1,000 levels, got more.".into()
            }
            None => return Ok(()),
        };
        Err(self.build_error(problem))
    }

    /// Assigns each of `rows` to a case. Fails if a case has two rows of one kind.
    fn index_cases(&self, rows: &[usize]) -> Result<CaseIndex> {
        let case_indices = self.assign_cases(rows);
        let mut first_rows = Vec::new();
        for (row, case_index) in rows.iter().zip(&case_indices) {
            if *case_index as usize == first_rows.len() {
                first_rows.push(*row);
            }
        }
        let level_count =
            self.kinds.iter().filter(|kind| matches!(kind, RowKind::Quantile(_))).count();
        if (level_count > 1 && first_rows.len() == rows.len())
            || first_rows.len().saturating_mul(level_count) > MAX_CELLS_PER_ROW * rows.len()
        {
            return Err(self.build_case_error("expected a row for each level of a case, got few."));
        }
        let mut rows_by_kind = vec![vec![NO_ROW; first_rows.len()]; self.kinds.len()];
        for (row, case_index) in rows.iter().zip(case_indices) {
            let cell = &mut rows_by_kind[self.kind_indices[*row] as usize][case_index as usize];
            if *cell != NO_ROW {
                let [first, second] = [*cell as usize, *row].map(|row| self.format_location(row));
                let problem = format!("{second} repeats the case and the level of {first}.");
                return Err(self.build_case_error(&problem));
            }
            *cell = *row as u32;
        }
        Ok(CaseIndex { first_rows, rows_by_kind })
    }

    /// Returns the case of each of `rows`, numbered in order of first appearance. If no column
    /// identifies a case, the nth row of each level of a model is the nth case.
    fn assign_cases(&self, rows: &[usize]) -> Vec<u32> {
        if self.kinds.iter().filter(|kind| **kind != RowKind::Other).count() == 1 {
            return (0..rows.len() as u32).collect();
        }
        let keys = rows.iter().filter_map(|row| self.batch.keys.model.get(*row));
        let keys: KeyColumn = keys.map(|key| split_off_label(key, self.layout).0).collect();
        let mut codes = keys.factorize_keys(0..keys.len()).1;
        if self.layout.case_names.is_empty() {
            let mut row_counts = foldhash::HashMap::<(u32, u32), u32>::default();
            let mut case_indices = foldhash::HashMap::<(u32, u32), u32>::default();
            for (code, row) in codes.iter_mut().zip(rows) {
                let row_count = row_counts.entry((*code, self.kind_indices[*row])).or_default();
                *row_count += 1;
                let next_index = case_indices.len() as u32;
                *code = *case_indices.entry((*code, *row_count)).or_insert(next_index);
            }
        }
        codes
    }

    fn build_model_keys(&self, rows: &[usize]) -> KeyColumn {
        let part_count = self.layout.model_selectors.len();
        if part_count == 0 {
            return KeyColumn::default();
        }
        let keys = rows.iter().filter_map(|row| self.batch.keys.model.get(*row));
        keys.map(|key| {
            let length: usize = split_key(key).take(part_count).map(|part| part.len() + 1).sum();
            key[..length.min(key.len())].trim_suffix(&[KEY_PART_SEPARATOR])
        })
        .collect()
    }

    /// Sets each of `merged` to the actual value in its case's rows, which must agree.
    fn merge_actuals(&self, cases: &CaseIndex, merged: &mut [f64]) -> Result<()> {
        let actual = self.batch.leading_column();
        for rows in &cases.rows_by_kind {
            for (case_value, row) in merged.iter_mut().zip(rows) {
                let value = actual.get(*row as usize).copied().unwrap_or(f64::NAN);
                if case_value.is_nan() {
                    *case_value = value;
                } else if !value.is_nan() && value != *case_value {
                    return Err(self.build_case_error(&format!(
                        "{} has the actual value {value}, and another level of its case has \
                         {case_value}.",
                        self.format_location(*row as usize)
                    )));
                }
            }
        }
        Ok(())
    }

    /// Returns the forecast whose columns are the kinds that every model has.
    fn describe_forecast(&self, cases: &CaseIndex, model_keys: &KeyColumn) -> Forecast {
        let model_indices = model_keys.factorize_keys(0..model_keys.len()).1;
        let find_models = |rows: &Vec<u32>| {
            let has_prediction = |row: &u32| {
                let mut columns = self.batch.values.predicted.iter();
                columns.any(|values| values.get(*row as usize).is_some_and(|value| !value.is_nan()))
            };
            let case_indices = rows.iter().positions(has_prediction);
            case_indices.map(|index| model_indices.get(index)).dedup().unique().collect_vec()
        };
        let models_by_kind = cases.rows_by_kind.iter().map(find_models).collect_vec();
        let model_count = models_by_kind.iter().flatten().unique().count();
        let shared_kinds = || {
            let kinds = self.kinds.iter().enumerate();
            kinds.filter(|(index, kind)| {
                **kind != RowKind::Other && models_by_kind[*index].len() == model_count
            })
        };
        let find_kind = |expected: RowKind| {
            shared_kinds().find(|(_, kind)| **kind == expected).map(|(index, _)| index)
        };
        let mut forecast = Forecast::default();
        for (column, kind) in shared_kinds() {
            if let RowKind::Quantile(variable) = kind {
                forecast.spread.push(SpreadColumn { variable: variable.clone(), column });
            }
        }
        if forecast.find_median().is_none() {
            let variable = VariableName::quantile(0.5);
            let median = find_kind(RowKind::Median).map(|column| SpreadColumn { variable, column });
            forecast.spread.extend(median);
        }
        if self.kinds.len() == 1 {
            forecast.point = Some(0);
        } else if forecast.find_median().is_none() {
            forecast.point = find_kind(RowKind::Point);
        }
        forecast
    }

    fn describe_inputs(
        &self,
        forecast: &Forecast,
        inputs: &ForecastInputs,
        other_row_count: usize,
    ) -> Option<Message> {
        let mut sentences = Vec::new();
        if !inputs.spread.is_empty() {
            let read = Forecast { spread: inputs.spread.clone(), ..Forecast::default() };
            sentences.push(format!("The levels that were read are {}.", read.format_levels()));
        }
        let level_count =
            self.kinds.iter().filter(|kind| matches!(kind, RowKind::Quantile(_))).count();
        if forecast.iter_quantiles().count() < level_count {
            sentences.push("Levels that only some models have are left out.".to_owned());
        }
        for level in &inputs.missing_levels {
            sentences
                .push(format!("There is no {level} quantile, so the point forecast is scored."));
        }
        if self.kinds.len() > 1 && self.layout.request.point_usage != PointUsage::Unused {
            let source = match (inputs.point.column, forecast.point) {
                (None, _) => "the midpoint of the interval",
                (_, None) => "the median",
                (_, Some(_)) => "the mean or point row, since there is no median",
            };
            sentences.push(format!("The point forecast is {source}."));
        }
        if other_row_count > 0 {
            let row_count = format_row_count(other_row_count as u64);
            sentences.push(format!("Other kinds of output are filtered out: {row_count}."));
        }
        (!sentences.is_empty()).then(|| {
            message!(
                "{}: quantiles are stacked under `{}`. {}",
                self.metadata.file_name,
                self.layout.level_selector,
                sentences.join(" ")
            )
        })
    }

    fn missing_level_error(&self, forecast: &Forecast, request: &VariableRequest) -> Failure {
        let is_long_format = !self.layout.model_selectors.is_empty();
        let scope = if is_long_format { " that every model has" } else { "" };
        let mut problem = message!("there is no {}{scope}.", describe_request(request));
        if let Some(level) = forecast.iter_quantiles().find_map(SpreadColumn::level) {
            problem.push(message!(" The levels are {}.", forecast.format_levels()));
            if request.name == PREDICTED {
                let condition = format!("{}={level}", self.layout.level_selector);
                let select = OptionRef::with_value(WHERE.key, condition);
                problem.push(message!(" Select one with {select}.", select = select));
            }
        }
        if is_long_format {
            problem.push(message!(" {option} can leave a model out.", option = WHERE));
        }
        self.build_error(problem)
    }

    fn build_case_error(&self, problem: &str) -> Failure {
        let columns = self.layout.case_names.iter().map(|name| format!("`{name}`"));
        let key = match join_with_and(columns) {
            names if names.is_empty() => "their order".to_owned(),
            names => names,
        };
        self.build_error(message!(
            "{problem} Rows are matched by {key}. Name the columns that identify a case with \
             {option}.",
            option = ID_COL
        ))
    }

    fn build_error(&self, problem: Message) -> Failure {
        let StackedLayout { level_selector, model_selectors, .. } = self.layout;
        let separate = model_selectors.iter().chain([level_selector]).join(",");
        Failure::usage(message!(
            "{file_name}, column `{level_selector}`: {problem} Use {separate} to score each level \
             separately, or {pooled} if the rows are not quantiles.",
            file_name = &self.metadata.file_name,
            problem = problem,
            separate = OptionRef::with_value(MODEL_COL.key, separate),
            pooled = OptionRef::with_value(MODEL_COL.key, "")
        ))
    }
}
