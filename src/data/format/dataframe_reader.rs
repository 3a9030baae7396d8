//! Reads a data frame through the shared parser.

use itertools::Itertools;

use super::column_batch::{ColumnBatch, SAMPLE_ROW_COUNT, describe_column, merge_name_levels};
use super::dataframe::{DataFrame, DataFrameColumn, TextUsage};
use crate::data::batch::SummariseFn;
use crate::data::keys::groups::GROUPED_BATCH_ROWS;
use crate::data::merge::Merge;
use crate::data::parse::number::Decimal;
use crate::data::parse::read_plan::{BatchSink, ReadPlan};
use crate::data::schema::column_info::ColumnInfo;
use crate::failure::Result;

pub fn describe_columns(data_frame: &dyn DataFrame) -> Result<Vec<ColumnInfo>> {
    let samples = data_frame.sample_columns(SAMPLE_ROW_COUNT)?.into_iter();
    Ok(merge_name_levels(samples.map(|(name, values)| describe_column(name, &[values])).collect()))
}

/// Applies `summarise` to each batch of `data_frame`, and merges the summaries. The batches are
/// large, since reading one may need a lock, such as Python's GIL.
pub fn fold_data_frame<T: Merge>(
    data_frame: &dyn DataFrame,
    mut plan: ReadPlan,
    summarise: SummariseFn<T>,
) -> Result<T> {
    let columns = convert_columns(data_frame, &plan)?;
    // Only numbers that are stored as text have a decimal separator to infer.
    let has_text_numbers = columns.iter().any(|(index, column)| {
        column.has_text() && plan.column_usages[*index].numeric_index.is_some()
    });
    if !has_text_numbers {
        plan.explicit_separator = Some(Decimal::Point);
    }
    let row_count = columns.first().map_or(0, |(_, column)| column.count_rows());
    let read_batch = |start: usize, sink: &mut BatchSink<T>| {
        let end = row_count.min(start + GROUPED_BATCH_ROWS);
        let values = columns
            .iter()
            .map(|(index, column)| column.read_rows(start..end).map(|values| (*index, values)));
        let mut batch =
            ColumnBatch { columns: values.try_collect()?, first_row_number: start as u64 };
        sink.push_batch(|separator| batch.parse(&plan, separator))
    };
    let batch_starts = (0..row_count).step_by(GROUPED_BATCH_ROWS);
    plan.fold_partitions(batch_starts, read_batch, Some(Decimal::Point), summarise)
}

/// Converts the selected columns, and any other that has the label of a summary row.
fn convert_columns(
    data_frame: &dyn DataFrame,
    plan: &ReadPlan,
) -> Result<Vec<(usize, Box<dyn DataFrameColumn>)>> {
    let mut columns = Vec::new();
    for (index, usage) in plan.column_usages.iter().enumerate() {
        let is_label = |text: &[u8]| plan.detect_total_label(text, index).is_some();
        if usage.is_selected()
            || (usage.may_have_total_labels && data_frame.contains_text(index, &is_label)?)
        {
            let usage =
                TextUsage { is_key: usage.key_index.is_some(), has_condition: usage.has_condition };
            columns.push((index, data_frame.convert_column(index, usage)?));
        }
    }
    Ok(columns)
}
