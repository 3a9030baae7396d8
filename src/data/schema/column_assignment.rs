//! Assigns roles to a table's columns, by option or by name and never by position.

use itertools::Itertools;

use super::averaging_columns::{AveragingColumns, resolve_actual_column};
use super::forecast_candidates::ForecastSearch;
use super::forecast_columns::ForecastColumns;
use super::id_columns::{IdUsage, infer_id_columns, resolve_id_columns};
use super::long_format::ModelColumns;
use super::model_candidates::{add_nixtla_models, describe_unscored_columns, find_named_models};
use super::named_targets::{NamedTargets, describe_other_predictions};
use super::panel_columns::PanelColumns;
use super::role_errors::{ambiguous_actual_error, ambiguous_roles_error, missing_models_error};
use super::stacked_quantiles::LevelColumns;
use super::table_schema::{TableSchema, find_first_non_empty};
use super::variable_columns::{list_explicit_columns, resolve_variable_columns};
use crate::data::batch::ColumnSelection;
use crate::data::forecast::plan::ForecastPlan;
use crate::data::forecast::request::ForecastRequest;
use crate::data::key_columns::KeyColumns;
use crate::data::options::{AVERAGE_BY, DataOptions, GROUP_BY, PREDICTED_COL, WEIGHT_COL};
use crate::data::value_columns::ValueColumns;
use crate::error::VariableRequest;
use crate::failure::{Result, bail_usage};
use crate::message::Message;

/// The column roles of a table that has both the actual values and the predictions.
pub struct ColumnAssignment {
    pub selection: ColumnSelection,
    pub model_columns: ModelColumns,
    /// These say where spreads came from, and list the possible models that were not selected.
    pub notes: Vec<Message>,
}

impl ColumnAssignment {
    pub fn new(
        schema: &TableSchema,
        options: &DataOptions,
        group_by: &[String],
        averaging: AveragingColumns,
        required_variables: &[VariableRequest],
        id_usage: IdUsage,
    ) -> Result<Self> {
        let panel = PanelColumns::resolve(schema, options)?;
        let is_grouped = !group_by.is_empty() || averaging.is_one_of_targets;
        let request = ForecastRequest::new(required_variables, &options.column, is_grouped);
        let variables = resolve_variable_columns(schema, options, &request.shared_variables)?;
        let weights = schema.resolve_optional_column(&WEIGHT_COL, options.weight_col.as_deref())?;
        let id_columns = resolve_id_columns(schema, options)?;
        let group_columns = schema.resolve_column_lists(&GROUP_BY, group_by)?;
        let average_columns = schema.resolve_column_lists(&AVERAGE_BY, averaging.average_by)?;
        let grouping_columns = [&group_columns[..], &average_columns].concat();
        let (model_columns, explicit_predicted) =
            ModelColumns::resolve_with_predicted_columns(schema, options, &id_columns)?;
        let explicit_actual = resolve_actual_column(schema, options)?;

        let (pivot, column_request) =
            LevelColumns::plan_pivot(model_columns.level_columns, schema, options, &request);
        let key_columns = model_columns.list_key_columns();

        let mut reserved = [
            weights.as_slice(),
            &id_columns,
            &key_columns,
            &list_explicit_columns(schema, options),
            &panel.series,
            &panel.time,
        ]
        .concat();
        reserved.extend(variables.iter().map(|variable| variable.values));
        let role_search = RoleSearch {
            schema,
            options,
            request: &column_request,
            reserved: &reserved,
            group_columns: &grouping_columns,
            stacked_values: model_columns.find_stacked_values(schema),
        };
        let (actual, forecasts, notes) = role_search.infer(explicit_actual, explicit_predicted)?;
        let mut selection = ColumnSelection {
            value_columns: ValueColumns {
                actual: Some(actual),
                weights,
                variables,
                ..ValueColumns::default()
            },
            forecasts: ForecastPlan { request, ..ForecastPlan::default() },
            ..ColumnSelection::default()
        };
        forecasts.add_to_selection(&mut selection);
        check_unique_model_names(schema, &selection.forecasts.model_names)?;
        let predicted = &selection.value_columns.predicted;
        let assigned = [&reserved[..], &[actual], predicted, &grouping_columns].concat();

        // One model that streams has no intervals, so it needs no series or times.
        let is_lone_model =
            id_usage == IdUsage::Unused && predicted.len() == 1 && !model_columns.is_long_format();
        let panel = if is_lone_model {
            PanelColumns::default()
        } else {
            let excluded = [&[actual], &predicted[..], weights.as_slice(), &key_columns];
            panel.infer_missing(schema, options, &excluded.concat())
        };
        let id_columns = match id_usage {
            IdUsage::Unused if !model_columns.is_long_format() => Vec::new(),
            IdUsage::MatchRows | IdUsage::LabelRows if id_columns.is_empty() => {
                let mut inferred = infer_id_columns(schema, id_usage, &assigned);
                inferred.retain(|column| !key_columns.contains(column));
                inferred
            }
            _ => id_columns,
        };
        selection.key_columns = KeyColumns {
            id: id_columns,
            model: model_columns.column_indices.clone(),
            group: group_columns,
            series: panel.series,
            time: panel.time,
            average: average_columns,
            cutoff: Vec::new(),
        };
        averaging.select_history_keys(schema, options, &mut selection);
        if let Some(pivot) = pivot {
            pivot.add_to_selection(schema, options, &mut selection)?;
        }
        Ok(Self { selection, model_columns, notes })
    }
}

/// The search for the actual values and the models of one table.
struct RoleSearch<'a> {
    schema: &'a TableSchema,
    options: &'a DataOptions,
    request: &'a ForecastRequest,
    /// The columns that have other roles.
    reserved: &'a [usize],
    group_columns: &'a [usize],
    stacked_values: Vec<usize>,
}

impl RoleSearch<'_> {
    /// Finds each role that the options leave open. Returns the column of actual values, the models
    /// and the notes on them.
    fn infer(
        self,
        explicit_actual: Option<usize>,
        explicit_predicted: Vec<usize>,
    ) -> Result<(usize, ForecastColumns, Vec<Message>)> {
        let Self { schema, options, request, group_columns, .. } = self;
        let is_explicit = !explicit_predicted.is_empty();
        let reserved = [self.reserved, explicit_actual.as_slice()].concat();
        let mut predicted = find_first_non_empty([
            explicit_predicted,
            // A group column is not a model, unless there is no other candidate.
            find_named_models(schema, &[&reserved, group_columns].concat()),
            find_named_models(schema, &reserved),
            self.stacked_values.into_iter().filter(|column| !reserved.contains(column)).collect(),
        ]);
        let mut assigned = [&reserved[..], &predicted, group_columns].concat();
        let targets = NamedTargets::new((schema, &predicted), schema, explicit_actual, &assigned);
        let candidates = match explicit_actual {
            Some(column) => vec![column],
            None => targets.find_actual_candidates(schema, &[&reserved[..], &predicted].concat()),
        };
        let [actual] = candidates[..] else {
            return Err(ambiguous_roles_error(
                schema,
                &candidates,
                (&predicted, &targets),
                &assigned,
            ));
        };

        let actual_columns = [&targets.list_targets()[..], &[actual]].concat();
        assigned.extend(&actual_columns);
        let (named_models, other_predictions) = targets.partition_predictions(actual);
        if !is_explicit {
            predicted = add_nixtla_models(schema, named_models, &assigned);
        }
        let mut forecasts = ForecastColumns::select(&ForecastSearch {
            schema,
            options,
            request,
            models: &predicted,
            is_explicit,
            assigned: &[reserved, actual_columns].concat(),
            actual: (schema, actual),
        })?;
        if forecasts.is_empty() {
            return Err(missing_models_error(schema, actual, &assigned));
        }
        let mut notes = std::mem::take(&mut forecasts.notes);
        if !is_explicit {
            assigned.extend(predicted.into_iter().chain(forecasts.list_known_columns()));
            notes.extend(describe_other_predictions(schema, &other_predictions));
            notes.extend(describe_unscored_columns(schema, actual, &assigned));
        }
        Ok((actual, forecasts, notes))
    }
}

/// Selects only the actual values and any weights. If no name suggests the actual values, a table's
/// only numeric column is accepted, unless its name suggests predictions.
pub fn select_actual_column(
    schema: &TableSchema,
    options: &DataOptions,
) -> Result<ColumnSelection> {
    let weights = schema.resolve_optional_column(&WEIGHT_COL, options.weight_col.as_deref())?;
    let actual = match resolve_actual_column(schema, options)? {
        Some(column) => column,
        None => {
            let assigned = weights.as_slice();
            let predicted = find_named_models(schema, assigned);
            let targets = NamedTargets::new((schema, &predicted), schema, None, assigned);
            let candidates = targets.find_actual_candidates(schema, assigned);
            match (&candidates[..], &schema.find_unassigned_numeric(assigned)[..]) {
                ([column], _) | ([], [column]) if !predicted.contains(column) => *column,
                _ => {
                    return Err(ambiguous_actual_error(
                        schema,
                        &candidates,
                        &targets.list_targets(),
                    ));
                }
            }
        }
    };
    let value_columns = ValueColumns { actual: Some(actual), weights, ..ValueColumns::default() };
    Ok(ColumnSelection { value_columns, ..ColumnSelection::default() })
}

fn check_unique_model_names(schema: &TableSchema, names: &[String]) -> Result<()> {
    if let Some(name) = names.iter().duplicates().next() {
        bail_usage!(
            "{file_name}: several columns are called `{name}`. Choose one with {option}. {columns}",
            file_name = &schema.file_name,
            option = PREDICTED_COL,
            columns = schema.format_column_list()
        );
    }
    Ok(())
}
