//! Opens the files of a join, and selects their columns.

use std::slice;

use itertools::Itertools;

use super::columns::{
    find_actual_column, find_join_key, find_predicted_columns, missing_predictions_error,
};
use crate::data::batch::ColumnSelection;
use crate::data::forecast::request::ForecastRequest;
use crate::data::format::table::SourceTable;
use crate::data::input::Input;
use crate::data::key_columns::KeyColumns;
use crate::data::metadata::DatasetMetadata;
use crate::data::options::{
    AVERAGE_BY, DataOptions, GROUP_BY, PREDICTED_COL, SERIES_COL, TIME_COL, WEIGHT_COL,
};
use crate::data::schema::averaging_columns::{AveragingColumns, resolve_actual_column};
use crate::data::schema::forecast_candidates::ForecastSearch;
use crate::data::schema::forecast_columns::ForecastColumns;
use crate::data::schema::id_columns::resolve_join_columns;
use crate::data::schema::long_format::ModelColumns;
use crate::data::schema::named_targets::{NamedTargets, describe_other_predictions};
use crate::data::schema::panel_columns::PanelColumns;
use crate::data::schema::spread_families::find_spread_families;
use crate::data::schema::stacked_quantiles::LevelColumns;
use crate::data::schema::table_schema::{TableSchema, find_first_non_empty};
use crate::data::schema::variable_columns::{list_explicit_columns, resolve_variable_column};
use crate::data::value_columns::VariableColumn;
use crate::error::{VariableName, VariableRequest};
use crate::failure::Result;
use crate::message::{Message, OptionRef};

/// An open table whose columns have been selected.
pub struct JoinInput {
    pub table: SourceTable,
    pub selection: ColumnSelection,
    pub model_columns: ModelColumns,
    pub metadata: DatasetMetadata,
}

impl JoinInput {
    fn new(table: SourceTable, selection: ColumnSelection, model_columns: ModelColumns) -> Self {
        Self { metadata: table.build_metadata(&selection), table, selection, model_columns }
    }
}

/// Returns the input for `truth_file`, and one for each of `prediction_files`.
///
/// A variable's column is in a file of predictions, or else in the truth file. The groups, series
/// and times are in the truth file, or else in the first file of predictions.
pub fn open_join_inputs(
    prediction_files: &[Input],
    truth_file: &Input,
    options: &DataOptions,
    group_by: &[String],
    averaging: AveragingColumns,
    required_variables: &[VariableRequest],
) -> Result<(JoinInput, Vec<JoinInput>)> {
    let truth_table = SourceTable::open(truth_file, options)?;
    let truth = &truth_table.schema;
    let tables: Vec<_> =
        prediction_files.iter().map(|file| SourceTable::open(file, options)).try_collect()?;
    let id_names = match &options.id_col {
        Some(names) => names.clone(),
        None => find_join_key(&tables[0].schema, truth, options)?,
    };
    let [truth_keys, mut first_keys] =
        resolve_shared_keys(truth, &tables[0].schema, options, group_by, averaging)?;
    let mut truth_selection = ColumnSelection { key_columns: truth_keys, ..Default::default() };
    truth_selection.value_columns.weights =
        truth.resolve_optional_column(&WEIGHT_COL, options.weight_col.as_deref())?;

    let is_grouped = !group_by.is_empty() || averaging.is_one_of_targets;
    truth_selection.forecasts.request =
        ForecastRequest::new(required_variables, &options.column, is_grouped);

    let mut selections = Vec::new();
    for SourceTable { schema, .. } in &tables {
        let key_columns = std::mem::take(&mut first_keys);
        let mut selection = ColumnSelection { key_columns, ..Default::default() };
        (selection.key_columns.id, truth_selection.key_columns.id) =
            resolve_join_columns(schema, truth, &id_names)?;
        select_variables((schema, &mut selection), (truth, &mut truth_selection), options)?;
        let model_columns = select_models(schema, &mut selection, truth, options)?;
        selections.push((selection, model_columns));
    }

    let assigned = list_selected_columns(&truth_selection);
    let explicit_actual = resolve_actual_column(truth, options)?;
    let mut inputs = Vec::new();
    truth_selection.value_columns.actual = explicit_actual;
    for (table, (mut selection, model_columns)) in tables.into_iter().zip(selections) {
        let (schema, predicted) = (&table.schema, &mut selection.value_columns.predicted);
        let targets = NamedTargets::new((schema, predicted), truth, explicit_actual, &assigned);
        let actual = match truth_selection.value_columns.actual {
            Some(column) => column,
            None => {
                find_actual_column(truth, &assigned, &schema.column_names(predicted), &targets)?
            }
        };
        truth_selection.value_columns.actual = Some(actual);
        let is_inferred = options.predicted_col.is_empty() || model_columns.has_requested_models();
        let mut notes = Vec::new();
        if is_inferred && !predicted.is_empty() {
            let note;
            (*predicted, note) = select_own_predictions(schema, &targets, truth, actual)?;
            notes.extend(note);
        }
        let request = &selection.forecasts.request;
        let (pivot, request) =
            LevelColumns::plan_pivot(model_columns.level_columns, schema, options, request);
        let models = std::mem::take(&mut selection.value_columns.predicted);
        let assigned = list_assigned_columns(schema, &selection, options);
        let mut forecasts = ForecastColumns::select(&ForecastSearch {
            schema,
            options,
            request: &request,
            models: &models,
            is_explicit: !is_inferred,
            assigned: &assigned,
            actual: (truth, actual),
        })?;
        if forecasts.is_empty() {
            return Err(missing_predictions_error(schema, &assigned, truth));
        }
        notes.append(&mut forecasts.notes);
        forecasts.add_to_selection(&mut selection);
        if inputs.is_empty() {
            infer_panel_keys(truth, &mut truth_selection, &KeyColumns::default(), options);
            infer_panel_keys(schema, &mut selection, &truth_selection.key_columns, options);
            averaging.select_history_keys(truth, options, &mut truth_selection);
            averaging.select_history_keys(schema, options, &mut selection);
        }
        selection.key_columns.model.clone_from(&model_columns.column_indices);
        if let Some(pivot) = pivot {
            pivot.add_to_selection(schema, options, &mut selection)?;
        }
        let mut input = JoinInput::new(table, selection, model_columns);
        input.metadata.notes.extend(notes);
        inputs.push(input);
    }
    Ok((JoinInput::new(truth_table, truth_selection, ModelColumns::default()), inputs))
}

/// Returns the group, series and time columns that the options name: those in `truth`, and those
/// that only `predictions` has.
fn resolve_shared_keys(
    truth: &TableSchema,
    predictions: &TableSchema,
    options: &DataOptions,
    group_by: &[String],
    averaging: AveragingColumns,
) -> Result<[KeyColumns<Vec<usize>>; 2]> {
    let resolve_key = |option: &OptionRef, lists: &[String]| {
        let resolve_in = |schema: &TableSchema| schema.resolve_column_lists(option, lists);
        resolve_in(truth).map(|columns| (columns, Vec::new())).or_else(|failure| {
            resolve_in(predictions).map(|columns| (Vec::new(), columns)).map_err(|_| failure)
        })
    };
    // An empty name selects no column.
    let resolve_panel_key = |option: &OptionRef, list: &Option<String>| {
        resolve_key(
            option,
            list.as_ref().filter(|list| !list.is_empty()).map_or(&[], slice::from_ref),
        )
    };
    let (mut in_truth, mut in_predictions) = (KeyColumns::default(), KeyColumns::default());
    (in_truth.group, in_predictions.group) = resolve_key(&GROUP_BY, group_by)?;
    (in_truth.average, in_predictions.average) = resolve_key(&AVERAGE_BY, averaging.average_by)?;
    (in_truth.series, in_predictions.series) = resolve_panel_key(&SERIES_COL, &options.series_col)?;
    (in_truth.time, in_predictions.time) = resolve_panel_key(&TIME_COL, &options.time_col)?;
    Ok([in_truth, in_predictions])
}

/// Adds to `selection` the series and the time that names in `schema` suggest, unless `other_keys`
/// has them.
fn infer_panel_keys(
    schema: &TableSchema,
    selection: &mut ColumnSelection,
    other_keys: &KeyColumns<Vec<usize>>,
    options: &DataOptions,
) {
    let keys = &mut selection.key_columns;
    let excluded = selection.value_columns.iter().chain(&keys.model).copied().collect_vec();
    let panel = PanelColumns { series: keys.series.clone(), time: keys.time.clone() };
    let PanelColumns { series, time } = panel.infer_missing(schema, options, &excluded);
    if other_keys.series.is_empty() {
        keys.series = series;
    }
    if other_keys.time.is_empty() {
        keys.time = time;
    }
}

/// Adds each requested variable to `selection` if `schema` has its column, or else to
/// `truth_selection`. The spreads that `truth` does not supply remain in the request of `selection`.
fn select_variables(
    (schema, selection): (&TableSchema, &mut ColumnSelection),
    (truth, truth_selection): (&TableSchema, &mut ColumnSelection),
    options: &DataOptions,
) -> Result<()> {
    let mut request = truth_selection.forecasts.request.clone();
    let families = find_spread_families(schema, &[]);
    let is_only_in_truth = |variable: &mut VariableRequest| {
        let is_explicit = options.column.iter().any(|binding| binding.variable == variable.name);
        let mut parts = families.iter().flat_map(|family| &family.spread);
        let is_in = |schema| resolve_variable_column(schema, options, &variable.name).is_ok();
        let is_shareable = !variable.is_optional
            && variable.level.is_none()
            && !parts.any(|part| variable.accepts(&part.variable));
        (is_explicit || is_shareable) && !is_in(schema) && is_in(truth)
    };
    let truth_spreads = request.spreads.extract_if(.., is_only_in_truth).collect_vec();
    let truth_names = truth_spreads.iter().map(|variable| &variable.name);
    for name in request.shared_variables.iter().chain(truth_names) {
        match resolve_variable_column(schema, options, name) {
            Ok(column) => add_variable(selection, name, column),
            Err(failure) => {
                let column = resolve_variable_column(truth, options, name).map_err(|_| failure)?;
                add_variable(truth_selection, name, column);
            }
        }
    }
    selection.forecasts.request = request;
    Ok(())
}

/// Adds the variable `name` to `selection` if it is not there. Its models are assigned later.
fn add_variable(selection: &mut ColumnSelection, name: &VariableName, column: usize) {
    let variables = &mut selection.value_columns.variables;
    if variables.iter().all(|variable| variable.name != *name) {
        variables.push(VariableColumn { name: name.clone(), models: 0..0, values: column });
    }
}

/// Adds the model columns and the predictions of `schema` to `selection`.
fn select_models(
    schema: &TableSchema,
    selection: &mut ColumnSelection,
    truth: &TableSchema,
    options: &DataOptions,
) -> Result<ModelColumns> {
    let (model_columns, mut predicted) =
        ModelColumns::resolve_with_predicted_columns(schema, options, &selection.key_columns.id)?;
    selection.key_columns.model = model_columns.list_key_columns();
    if predicted.is_empty() {
        let assigned = list_assigned_columns(schema, selection, options);
        predicted = find_first_non_empty([
            find_predicted_columns(schema, &assigned, truth, options),
            model_columns.find_stacked_values(schema),
        ]);
        let has_spread =
            !options.column.is_empty() || !find_spread_families(schema, &assigned).is_empty();
        if predicted.is_empty() && !has_spread {
            return Err(missing_predictions_error(schema, &assigned, truth));
        }
    }
    selection.value_columns.predicted = predicted;
    Ok(model_columns)
}

/// Returns the predictions that may be scored against the `actual` column of `truth`, and a note on
/// any others.
fn select_own_predictions(
    schema: &TableSchema,
    targets: &NamedTargets,
    truth: &TableSchema,
    actual: usize,
) -> Result<(Vec<usize>, Option<Message>)> {
    let (own_predictions, other_predictions) = targets.partition_predictions(actual);
    if own_predictions.is_empty() {
        let name = truth.format_column_selectors(&[actual]);
        let question = format!("which columns hold the predictions of {name}");
        return Err(schema.build_ambiguity_error(&question, &PREDICTED_COL));
    }
    Ok((own_predictions, describe_other_predictions(schema, &other_predictions)))
}

/// Returns the columns of `schema` that are in `selection`, or that the options bind to variables.
fn list_assigned_columns(
    schema: &TableSchema,
    selection: &ColumnSelection,
    options: &DataOptions,
) -> Vec<usize> {
    [list_selected_columns(selection), list_explicit_columns(schema, options)].concat()
}

fn list_selected_columns(selection: &ColumnSelection) -> Vec<usize> {
    selection.value_columns.iter().chain(selection.key_columns.iter().flatten()).copied().collect()
}
