//! Selects each model's point forecast and spread, and says where they came from.

use itertools::{Either, Itertools};

use super::forecast_candidates::ForecastSearch;
use super::spread_families::SpreadFamily;
use crate::data::batch::ColumnSelection;
use crate::data::forecast::inputs::{Forecast, ForecastInputs, SpreadColumn, describe_request};
use crate::data::forecast::request::PointUsage;
use crate::data::options::{COLUMN, PREDICTED_COL};
use crate::data::value_columns::VariableColumn;
use crate::error::{LOWER, PREDICTED, QUANTILES, VariableName, VariableRequest};
use crate::failure::{Failure, Result};
use crate::message::{Message, OptionRef, message};
use crate::util::text::join_truncated;

const MAX_LISTED_NAMES: usize = 9;

/// The models of a table that have what the metrics read.
pub struct ForecastColumns {
    models: Vec<(Forecast, ForecastInputs)>,
    pub notes: Vec<Message>,
}

impl ForecastColumns {
    /// A model that lacks a required variable is left out with a note, unless the options name it
    /// or no model is left. The result is empty if the table has no forecast at all.
    pub fn select(search: &ForecastSearch) -> Result<Self> {
        let (mut forecasts, unowned_families) = search.list_forecasts()?;
        let mut notes = Vec::from_iter(keep_shared_levels(&mut forecasts, search));
        let (models, incomplete): (Vec<_>, Vec<_>) =
            forecasts.into_iter().partition_map(|forecast| {
                match forecast.select_inputs(search.request) {
                    Ok(inputs) => Either::Left((forecast, inputs)),
                    Err(request) => Either::Right((forecast, request)),
                }
            });
        if let Some((forecast, request)) = incomplete.iter().max_by_key(|(f, _)| f.spread.len())
            && (models.is_empty() || search.is_explicit)
        {
            return Err(missing_variable_error(search, forecast, request, &unowned_families));
        }
        let file_name = &search.schema.file_name;
        let has_any_spread = models.iter().any(|(forecast, _)| !forecast.spread.is_empty());
        for (forecast, inputs) in &models {
            let sentences = describe_inputs(search, forecast, inputs, has_any_spread);
            notes.extend(sentences.map(|sentences| message!("{file_name}: {sentences}")));
        }
        for (lacked, group) in &incomplete.iter().chunk_by(|(_, request)| describe_request(request))
        {
            let names = format_names(group.map(|(forecast, _)| forecast.name.as_str()));
            notes.push(message!("{file_name}: models with no {lacked} were not scored: {names}."));
        }
        Ok(Self { models, notes })
    }

    pub fn is_empty(&self) -> bool {
        self.models.is_empty()
    }

    /// Returns the columns that need no note as possible models.
    pub fn list_known_columns(&self) -> Vec<usize> {
        let columns = self.models.iter().flat_map(|(forecast, inputs)| {
            let is_read = forecast.point.is_none() || !inputs.spread.is_empty();
            let spread = forecast.spread.iter().filter(move |_| is_read);
            spread.map(|part| part.column).chain(forecast.point)
        });
        columns.collect()
    }

    /// Sets the predictions of `selection`, assigns its variables to every model, and adds each
    /// model's spread.
    pub fn add_to_selection(self, selection: &mut ColumnSelection) {
        let ColumnSelection { value_columns: columns, forecasts: plan, .. } = selection;
        columns.predicted.clear();
        columns.variables.iter_mut().for_each(|variable| variable.models = 0..self.models.len());
        for (index, (forecast, inputs)) in self.models.into_iter().enumerate() {
            columns.predicted.push(inputs.point.initial_column());
            columns.variables.extend(inputs.spread.into_iter().map(|part| VariableColumn {
                name: part.variable,
                models: index..index + 1,
                values: part.column,
            }));
            plan.model_names.push(forecast.name);
            plan.point_sources.push(inputs.point);
        }
    }
}

/// If a metric averages over all quantiles, removes the levels that only some `forecasts` have, so
/// that their scores are comparable. Returns a note if it removes any.
fn keep_shared_levels(forecasts: &mut [Forecast], search: &ForecastSearch) -> Option<Message> {
    let requests = &search.request.spreads;
    requests.iter().find(|request| request.name == QUANTILES && !request.is_optional)?;
    let model_count = forecasts.iter().filter(|f| f.iter_quantiles().next().is_some()).count();
    let counts =
        forecasts.iter().flat_map(Forecast::iter_quantiles).counts_by(|part| part.variable.clone());
    if !counts.values().contains(&model_count) || counts.values().all_equal() {
        return None;
    }
    for forecast in forecasts {
        forecast.point = forecast.point.or(forecast.find_median());
        forecast.spread.retain(|part| counts.get(&part.variable).is_none_or(|n| *n == model_count));
    }
    let file_name = &search.schema.file_name;
    Some(message!("{file_name}: quantile levels that only some models have are left out."))
}

fn format_names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    join_truncated(names.map(|name| format!("`{name}`")), MAX_LISTED_NAMES)
}

/// Returns `None` if the model reads only its own column, and those that the options name.
fn describe_inputs(
    search: &ForecastSearch,
    forecast: &Forecast,
    inputs: &ForecastInputs,
    has_any_spread: bool,
) -> Option<String> {
    let ForecastSearch { schema, options, request, .. } = *search;
    let name = &forecast.name;
    let is_inferred = |part: &&SpreadColumn| {
        options.column.iter().all(|binding| binding.variable != part.variable)
    };
    let format_part = |part: &SpreadColumn| {
        let role = part.level().map_or(part.variable.to_string(), |level| level.to_string());
        match schema.column_name(part.column) {
            header if header == role => format!("`{header}`"),
            header => format!("`{header}` ({role})"),
        }
    };
    let inferred = inputs.spread.iter().filter(is_inferred).collect_vec();
    let mut sentences = Vec::new();
    if !inferred.is_empty() {
        let columns = join_truncated(inferred.iter().copied().map(format_part), MAX_LISTED_NAMES);
        sentences.push(format!("`{name}` takes its spread from {columns}."));
    }
    let has_level = |request: &VariableRequest| request.name == LOWER && request.level.is_some();
    if inferred.iter().any(|part| part.variable == LOWER) && request.spreads.iter().any(has_level) {
        sentences.push("The bounds state no level, so they are taken to have the metric's.".into());
    }
    // In a table of point forecasts, each is evidently meant for the level.
    for level in inputs.missing_levels.iter().filter(|_| has_any_spread) {
        sentences
            .push(format!("`{name}` has no {level} quantile, so its point forecast is scored."));
    }
    match inputs.point.column {
        Some(column) if forecast.point.is_none() => sentences.push(format!(
            "`{name}` takes its point forecast from the median, `{}`.",
            schema.column_name(column)
        )),
        None if request.point_usage == PointUsage::Optional => sentences
            .push(format!("`{name}` has no point forecast, so the middle of its spread is shown.")),
        _ => {}
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn missing_variable_error(
    search: &ForecastSearch,
    forecast: &Forecast,
    request: &VariableRequest,
    unowned_families: &[SpreadFamily],
) -> Failure {
    let schema = search.schema;
    let mut text =
        message!("{}: `{}` has no {}.", schema.file_name, forecast.name, describe_request(request));
    if forecast.iter_quantiles().next().is_some() {
        text.push(message!(" Its quantile levels are {}.", forecast.format_levels()));
    }
    let unowned = unowned_families.iter().flat_map(|family| &family.spread);
    let unowned = unowned.filter(|part| request.accepts(&part.variable));
    let unowned = format_names(unowned.map(|part| schema.column_name(part.column)));
    if !unowned.is_empty() && search.models.len() > 1 {
        text.push(message!(
            " It is not clear which model owns {unowned}: choose one with {option}.",
            option = PREDICTED_COL
        ));
    }
    let name_column =
        |name: &VariableName| OptionRef::with_value(COLUMN.key, format!("{name}=COLUMN"));
    let option = match (request.name.as_str(), request.level) {
        (PREDICTED, None) => PREDICTED_COL,
        (PREDICTED, Some(level)) => name_column(&VariableName::quantile(level)),
        (QUANTILES, _) => name_column(&VariableName::quantile(0.9)),
        _ => name_column(&request.name),
    };
    text.push(message!(" Name a column with {option}", option = option));
    if !request.reads_quantiles() && request.name != PREDICTED {
        let set = OptionRef::with_value("set", format!("{}=VALUE", request.name));
        text.push(message!(", or give a value with {set}", set = set));
    }
    text.push(message!(". {columns}", columns = schema.format_column_list()));
    Failure::usage(text)
}
