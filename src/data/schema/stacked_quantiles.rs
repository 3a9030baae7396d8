//! Tables with a row for each quantile of each case, such as a forecast hub's.

use itertools::{Itertools, chain};

use super::column_names::{
    is_error_or_spread_column, is_quantile_level_column, is_row_names_column,
};
use super::table_schema::TableSchema;
use crate::data::batch::ColumnSelection;
use crate::data::forecast::plan::StackedLayout;
use crate::data::forecast::request::ForecastRequest;
use crate::data::options::DataOptions;
use crate::error::SIGMA;
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;

/// The columns that say what each row holds.
#[derive(Clone, Copy)]
pub struct LevelColumns {
    output_type: Option<usize>,
    level: usize,
}

impl LevelColumns {
    /// Finds them among the columns that are not `assigned`.
    pub fn find(schema: &TableSchema, assigned: &[usize]) -> Option<Self> {
        let find_unassigned =
            |columns: Vec<usize>| columns.into_iter().find(|column| !assigned.contains(column));
        let level = find_unassigned(schema.find_matching_columns(is_quantile_level_column))?;
        // The first forecast hubs called the output type `type`.
        let is_early_hub =
            schema.has_column("target_end_date") && !schema.has_column("output_type");
        let type_name = if is_early_hub { "type" } else { "output_type" };
        Some(Self { output_type: find_unassigned(schema.find_by_name(type_name)), level })
    }

    pub fn list_columns(self) -> impl Iterator<Item = usize> {
        chain(self.output_type, [self.level])
    }

    /// Returns the pivot that the rows need, and what is left of `request` for the other columns.
    /// Rows of one level are point forecasts, which need no pivot and can stream.
    pub fn plan_pivot(
        columns: Option<Self>,
        schema: &TableSchema,
        options: &DataOptions,
        request: &ForecastRequest,
    ) -> (Option<Pivot>, ForecastRequest) {
        let Some(columns) = columns.filter(|columns| columns.needs_pivot(schema, options, request))
        else {
            return (None, request.clone());
        };
        let (in_columns, in_rows) = request.spreads.iter().cloned().partition(|variable| {
            variable.name == SIGMA
                || options.column.iter().any(|column| column.variable == variable.name)
        });
        let request_of_rows = ForecastRequest { spreads: in_rows, ..request.clone() };
        let pivot = Pivot { columns, request: request_of_rows };
        (Some(pivot), ForecastRequest { spreads: in_columns, ..ForecastRequest::default() })
    }

    fn needs_pivot(
        self,
        schema: &TableSchema,
        options: &DataOptions,
        request: &ForecastRequest,
    ) -> bool {
        let mut conditions = options.r#where.iter().filter_map(|condition| condition.parse().ok());
        let has_one_level = conditions.any(|(name, comparison)| {
            comparison.is_equality() && schema.find_by_name(name) == [self.level]
        });
        !has_one_level || request.spreads.iter().any(|r| r.reads_quantiles() && !r.is_optional)
    }
}

/// The pivot of a table's levels into columns.
pub struct Pivot {
    columns: LevelColumns,
    /// What the stacked rows supply.
    request: ForecastRequest,
}

impl Pivot {
    /// Makes the model key of `selection`, whose other columns are final, identify each row's case
    /// and level too.
    pub fn add_to_selection(
        self,
        schema: &TableSchema,
        options: &DataOptions,
        selection: &mut ColumnSelection,
    ) -> Result<()> {
        let level_selector = schema.format_column_selector(self.columns.level);
        if selection.key_columns.iter().flatten().contains(&self.columns.level) {
            bail_usage!(
                "{file_name}: the levels in `{level_selector}` are parts of one forecast, so they \
                 cannot group its rows. Score each with a metric such as pinball:0.1,0.5,0.9, or \
                 use {pooled} if they are not quantiles.",
                file_name = &schema.file_name,
                pooled = OptionRef::with_value("model_col", "")
            );
        }
        let case_columns = match options.id_col {
            Some(_) => selection.key_columns.id.clone(),
            None => self.infer_case_columns(schema, selection),
        };
        let key_parts = &mut selection.key_columns.model;
        selection.forecasts.stacked = Some(StackedLayout {
            level_selector,
            model_selectors: key_parts.iter().map(|c| schema.format_column_selector(*c)).collect(),
            case_names: schema.column_names(&case_columns),
            has_output_type: self.columns.output_type.is_some(),
            request: self.request,
        });
        key_parts.extend(chain(case_columns, self.columns.list_columns()));
        Ok(())
    }

    /// Returns the other columns, except those that may differ between the levels of one case: row
    /// numbers, errors and measurements.
    fn infer_case_columns(&self, schema: &TableSchema, selection: &ColumnSelection) -> Vec<usize> {
        let assigned = chain(selection.value_columns.iter(), &selection.key_columns.model).copied();
        let assigned = assigned.chain(self.columns.list_columns()).collect_vec();
        // A table that is sorted by level may start with as many ids as were sampled.
        let has_several_levels =
            !schema.columns[self.columns.level].sample_values.iter().all_equal();
        let columns = schema.columns.iter().positions(|info| {
            !(is_row_names_column(&info.name)
                || is_error_or_spread_column(&info.name)
                || (info.is_row_counter() && has_several_levels)
                || info.sample_values.iter().any(|value| value.fract().abs() > 0.0))
        });
        columns.filter(|column| !assigned.contains(column)).collect()
    }
}
