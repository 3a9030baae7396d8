//! The path from a source that stores columns (Parquet or a data frame) to the shared parser.

use itertools::Itertools;

use super::column_values::ColumnValues;
use crate::data::parse::batch_builder::BatchBuilder;
use crate::data::parse::decimal_separator::ParsedBatch;
use crate::data::parse::number::Decimal;
use crate::data::parse::read_plan::ReadPlan;
use crate::data::schema::column_info::ColumnInfo;
use crate::data::schema::header::merge_header_rows;
use crate::data::schema::header_detection::HEADER_SCAN_ROWS;
use crate::data::schema::sampled_record::{SampledRecord, SourcePosition, infer_column_info};
use crate::failure::Result;

/// As many rows as a text file or a worksheet samples below a header in its first row.
pub const SAMPLE_ROW_COUNT: usize = HEADER_SCAN_ROWS - 1;

/// Describes a column from its first values, which are those of `sample` in order, as it would be
/// described in a text file.
pub fn describe_column(name: String, sample: &[ColumnValues]) -> ColumnInfo {
    let to_record = |cell| SampledRecord::new(vec![cell], false, 0, SourcePosition::default());
    let records = sample.iter().flat_map(ColumnValues::iter_cells).map(to_record);
    infer_column_info(name, 0, &records.collect_vec(), None)
}

/// Renames `columns` as a header of two rows would, if they are named as pandas names the columns
/// of a two-level index: `('Forecast', 'Mean')`.
pub fn merge_name_levels(mut columns: Vec<ColumnInfo>) -> Vec<ColumnInfo> {
    let split_name = |name: &str| {
        let levels = name.strip_circumfix("('", "')").and_then(|levels| levels.split_once("', '"));
        let (upper, lower) =
            levels.filter(|(_, lower)| !lower.contains("', '")).unwrap_or((name, ""));
        (upper.to_owned(), lower.to_owned())
    };
    let (upper_names, lower_names): (Vec<_>, Vec<_>) =
        columns.iter().map(|column| split_name(&column.name)).unzip();
    let names = merge_header_rows(&upper_names, &lower_names).unwrap_or(upper_names);
    columns.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
    columns
}

/// A batch whose values have been decoded, but not yet parsed or validated.
pub struct ColumnBatch {
    /// Each column's index in the table, and its values. There is at least one, and the indices ascend.
    pub columns: Vec<(usize, ColumnValues)>,
    /// The number by which messages refer to the first row.
    pub first_row_number: u64,
}

impl ColumnBatch {
    pub fn parse(&mut self, plan: &ReadPlan, assumed_separator: Decimal) -> Result<ParsedBatch> {
        let mut builder = BatchBuilder::new(plan, assumed_separator, 0);
        let row_count = self.columns[0].1.len();
        let selected_rows = builder.select_rows(self.first_row_number, row_count, |column, row| {
            let index = self.columns.partition_point(|(other_column, _)| *other_column < column);
            self.columns[index].1.get_cell(row)
        });
        for (column, values) in &mut self.columns {
            let mut selected_values = selected_rows.as_ref().map(|rows| values.take_rows(rows));
            let values = selected_values.as_mut().unwrap_or(values);
            let usage = plan.column_usages[*column];
            if let Some(numeric_index) = usage.numeric_index {
                builder.numeric_columns[numeric_index] = match values {
                    ColumnValues::Numbers(numbers) if !contains_infinity(numbers) => {
                        // Unless the decimal separator is known, the batch may be parsed again.
                        if plan.explicit_separator.is_some() {
                            std::mem::take(numbers)
                        } else {
                            numbers.clone()
                        }
                    }
                    _ => builder.parse_numeric_column(values.iter_cells(), *column)?,
                };
            }
            if let ColumnValues::Cells(cells) = values
                && (usage.key_index.is_some() || usage.numeric_index.is_none())
            {
                builder.push_key_column(&cells.dictionary, &cells.codes, *column)?;
            }
        }
        Ok(builder.finish())
    }
}

/// It does not short-circuit, so that the compiler can vectorise the loop.
fn contains_infinity(numbers: &[f64]) -> bool {
    numbers.iter().fold(false, |has_infinity, number| has_infinity | number.is_infinite())
}
