//! The columns of the keys over which scores are averaged.

use itertools::Itertools;

use super::column_names::is_same_name;
use super::panel_columns::PanelColumns;
use super::table_schema::TableSchema;
use crate::data::batch::ColumnSelection;
use crate::data::options::{ACTUAL_COL, DataOptions};
use crate::data::panel::PanelColumnNames;
use crate::failure::{Result, bail_usage};
use crate::message::CommandRef;

#[derive(Clone, Copy, Default)]
pub struct AveragingColumns<'a> {
    /// The names of the columns whose groups' scores are averaged.
    pub average_by: &'a [String],
    /// The series and time columns of the history, if there is one.
    pub history: Option<&'a PanelColumnNames>,
    /// Whether the actual values are one of several targets, each of which is shown as a group.
    pub is_one_of_targets: bool,
}

impl AveragingColumns<'_> {
    /// If there is a history, adds to `selection` the keys that select a row's part of it: the
    /// series, and the cutoff of a cross-validation.
    pub fn select_history_keys(
        self,
        schema: &TableSchema,
        options: &DataOptions,
        selection: &mut ColumnSelection,
    ) {
        let Some(history) = self.history else { return };
        let excluded = selection.value_columns.iter().copied().collect_vec();
        let find_column = |name: &String| schema.find_by_name(name).first().copied();
        let shared_series: Option<Vec<_>> = history.series.iter().map(find_column).collect();
        // In a join, an option may name columns that only the other table has.
        let panel = PanelColumns::resolve(schema, options).unwrap_or_default();
        let series = shared_series
            .filter(|columns| !columns.is_empty())
            .unwrap_or_else(|| panel.infer_series(schema, options, &excluded).series);
        selection.key_columns.series = series;
        if !history.time.is_empty() {
            let cutoffs = schema.find_matching_columns(|name| is_same_name(name, "cutoff"));
            let cutoff = cutoffs.into_iter().find(|column| !excluded.contains(column));
            selection.key_columns.cutoff = Vec::from_iter(cutoff);
        }
    }
}

/// Returns the one column that `options.actual_col` names, if it is set.
pub fn resolve_actual_column(schema: &TableSchema, options: &DataOptions) -> Result<Option<usize>> {
    if let Ok(columns) = schema.resolve_column_lists(&ACTUAL_COL, &options.actual_col)
        && columns.len() > 1
    {
        bail_usage!(
            "{option}: expected one column, got {names}. Only {score} and {rank} average several \
             targets, so choose one.",
            option = ACTUAL_COL,
            names = schema.format_column_selectors(&columns),
            score = CommandRef::new("score"),
            rank = CommandRef::new("rank")
        );
    }
    schema.resolve_optional_column(&ACTUAL_COL, options.actual_col.as_deref())
}
