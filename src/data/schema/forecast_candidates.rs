//! Lists a table's models with their spreads, including models that have no point forecast.

use itertools::Itertools;

use super::column_info::ColumnInfo;
use super::column_names::ColumnRole;
use super::named_targets::NamedTargets;
use super::nixtla::is_nixtla_layout;
use super::spread_families::{SpreadFamily, find_family_by_stem, find_spread_families};
use super::table_schema::TableSchema;
use crate::data::forecast::inputs::{Forecast, SpreadColumn};
use crate::data::forecast::request::ForecastRequest;
use crate::data::options::{COLUMN, DataOptions};
use crate::failure::Result;

/// The name of a model whose columns have no stem, such as `0.1` and `0.9`.
const UNNAMED_FORECAST: &str = "forecast";

/// What is known about a table when its spreads are looked for.
pub struct ForecastSearch<'a> {
    pub schema: &'a TableSchema,
    pub options: &'a DataOptions,
    pub request: &'a ForecastRequest,
    /// The columns of point forecasts.
    pub models: &'a [usize],
    /// Whether the options name `models`, so that there are no others.
    pub is_explicit: bool,
    /// The columns that are neither models nor spreads.
    pub assigned: &'a [usize],
    /// The table of actual values, which may be `schema`, and their column.
    pub actual: (&'a TableSchema, usize),
}

impl ForecastSearch<'_> {
    /// Returns the forecasts, and the families that belong to none of them.
    pub fn list_forecasts(&self) -> Result<(Vec<Forecast>, Vec<SpreadFamily>)> {
        let Self { schema, assigned, .. } = *self;
        let families = find_spread_families(schema, assigned);
        let (models, named_families) = self.partition_models(&families);
        let mut forecasts = Vec::from_iter(models.iter().map(|model| Forecast {
            name: schema.column_name(*model).to_owned(),
            point: Some(*model),
            spread: Vec::new(),
        }));
        let mut unowned_families = Vec::new();
        // A family that names its model takes precedence over a generic one.
        for (index, family) in
            families.into_iter().enumerate().sorted_by_key(|(_, f)| f.is_generic())
        {
            let is_named = named_families.contains(&index);
            let owners =
                if is_named { Vec::new() } else { family.find_owners(schema, &models, assigned) };
            for (forecast, model) in forecasts.iter_mut().zip(&models) {
                if owners.contains(model) {
                    forecast.spread.extend_from_slice(&family.spread);
                }
            }
            if is_named || (owners.is_empty() && self.is_model(&family, &models)) {
                forecasts.push(self.build_forecast(&family));
            } else if owners.is_empty() {
                unowned_families.push(family);
            }
        }

        let explicit_spread = self.resolve_explicit_spread()?;
        if forecasts.is_empty() && !explicit_spread.is_empty() {
            forecasts.push(Forecast { name: UNNAMED_FORECAST.to_owned(), ..Forecast::default() });
        }
        let shared_spread = self.find_shared_spread();
        for forecast in &mut forecasts {
            let parts = explicit_spread.iter().chain(&forecast.spread).chain(&shared_spread);
            forecast.spread = parts.cloned().unique_by(|part| part.variable.clone()).collect();
        }
        Ok((forecasts, unowned_families))
    }

    /// Returns the models that are columns, and the indices of the `families` that the options name
    /// by their stems.
    fn partition_models(&self, families: &[SpreadFamily]) -> (Vec<usize>, Vec<usize>) {
        let schema = self.schema;
        let names =
            self.options.predicted_col.iter().flat_map(|list| schema.split_column_list(list));
        let named = names.filter_map(|name| find_family_by_stem(schema, families, name));
        let representatives = named.map(SpreadFamily::get_representative).collect_vec();
        // In Nixtla's layout, `lgb_q10` is a model unless a metric reads quantiles.
        let is_inferred_quantile = |model: usize| {
            let is_part = |family: &SpreadFamily| {
                family.spread.len() > 1 && family.find_member(model).is_some_and(|p| !p.is_median())
            };
            !self.is_explicit && self.request.requires_spread() && families.iter().any(is_part)
        };
        let mut models = self.models.to_vec();
        models.retain(|model| !representatives.contains(model) && !is_inferred_quantile(*model));
        let is_named =
            |family: &SpreadFamily| representatives.contains(&family.get_representative());
        (models, families.iter().positions(is_named).collect())
    }

    /// Whether `family`, which belongs to none of `models`, is a model itself.
    fn is_model(&self, family: &SpreadFamily, models: &[usize]) -> bool {
        let quantile_count = family.spread.iter().filter_map(SpreadColumn::level).count();
        let has_median = family.spread.iter().any(SpreadColumn::is_median);
        let has_model_name = ColumnRole::from_header(&family.stem) == Some(ColumnRole::Predicted);
        // Beside other models, `pred_lower` and `pred_upper` may belong to any of them.
        let is_named_as_model = if family.is_generic() {
            has_model_name && has_median
        } else {
            has_model_name || is_nixtla_layout(self.schema)
        };
        let mut required = self.request.spreads.iter().filter(|request| !request.is_optional);
        let is_requested = required
            .any(|request| family.spread.iter().any(|part| request.accepts(&part.variable)));
        let is_scorable = is_requested || (quantile_count > 1 && (has_median || models.is_empty()));
        !self.is_explicit
            && is_scorable
            && (is_named_as_model || models.is_empty())
            && models.iter().all(|model| family.find_member(*model).is_none())
            && self.may_predict_actual(family)
    }

    /// Whether the stem of `family` is not named for another column than the actual values.
    fn may_predict_actual(&self, family: &SpreadFamily) -> bool {
        let (truth, actual) = self.actual;
        let representative = &self.schema.columns[family.get_representative()];
        let stem = TableSchema {
            file_name: String::new(),
            columns: vec![ColumnInfo { name: family.stem.clone(), ..representative.clone() }],
        };
        let targets = NamedTargets::new((&stem, &[0]), truth, Some(actual), &[]);
        targets.partition_predictions(actual).1.is_empty()
    }

    fn build_forecast(&self, family: &SpreadFamily) -> Forecast {
        let point = family.find_point_column(self.schema, self.assigned);
        let name = match point {
            Some(column) => self.schema.column_name(column),
            None if family.stem.is_empty() => UNNAMED_FORECAST,
            None => &family.stem,
        };
        Forecast { name: name.to_owned(), point, spread: family.spread.clone() }
    }

    /// Returns the requested columns that the options name. Every model reads them.
    fn resolve_explicit_spread(&self) -> Result<Vec<SpreadColumn>> {
        let bindings = self.options.column.iter().filter(|binding| {
            self.request.spreads.iter().any(|request| request.name == binding.variable)
        });
        bindings
            .map(|binding| {
                let column = self.schema.resolve_column(&COLUMN, &binding.column)?;
                Ok(SpreadColumn { variable: binding.variable.clone(), column })
            })
            .collect()
    }

    /// Returns the columns that have the name of a required variable, which any model may read. The
    /// bounds of an interval that is scored, and so has a level, belong to one model.
    fn find_shared_spread(&self) -> Vec<SpreadColumn> {
        let requests = self.request.spreads.iter();
        (requests.filter(|request| !request.is_optional && !request.reads_quantiles()))
            .filter_map(|request| {
                let columns = self.schema.find_by_name(request.name.as_str());
                let column = columns.into_iter().exactly_one().ok()?;
                Some(SpreadColumn { variable: request.name.clone(), column })
            })
            .collect()
    }
}
