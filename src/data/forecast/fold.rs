//! Reads a table's batches as forecasts: with one row for each case, and a prediction in each.

use super::unstack::unstack_quantiles;
use crate::data::batch::{ColumnSelection, RowBatch, SummariseFn};
use crate::data::format::table::SourceTable;
use crate::data::merge::Merge;
use crate::data::value_columns::ValueColumns;
use crate::failure::Result;
use crate::message::Message;

/// Like [`SourceTable::fold_batches`], but applies `selection.forecasts` to the batches. Stacked
/// quantiles are held in memory, and add to `notes`.
pub fn fold_forecasts<T: Merge>(
    table: SourceTable,
    selection: &ColumnSelection,
    notes: &mut Vec<Message>,
    summarise: SummariseFn<T>,
) -> Result<T> {
    let Some(layout) = &selection.forecasts.stacked else {
        return table.fold_batches(selection, &|batch| summarise(fill_midpoints(batch, selection)));
    };
    let metadata = table.build_metadata(selection);
    let (batch, note) = unstack_quantiles(table.read_all(selection)?, layout, &metadata)?;
    notes.extend(note);
    summarise(batch)
}

fn fill_midpoints(mut batch: RowBatch, selection: &ColumnSelection) -> RowBatch {
    let ValueColumns { predicted, variables, .. } = &mut batch.values;
    let get_values = |column: usize| {
        let mut selected = selection.value_columns.variables.iter();
        let index = selected.position(|variable| variable.values == column);
        &variables[index.expect("a bound is a selected variable")].values[..]
    };
    for (values, source) in predicted.iter_mut().zip(&selection.forecasts.point_sources) {
        source.fill_midpoints(values, get_values);
    }
    batch
}
