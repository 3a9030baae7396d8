//! The first records of a table, from which its header and column types are inferred.

use super::column_info::ColumnInfo;
use crate::data::parse::cell::{CellValue, parse_boolean};
use crate::data::parse::number::{Decimal, ParsedNumber};
use crate::data::parse::total_label::TotalLabel;

/// A position between two records of a source.
#[derive(Clone, Copy, Default)]
pub struct SourcePosition {
    /// The number of bytes before it in a text file, or of non-blank rows in a worksheet.
    pub offset: usize,
    /// The number of the line that starts there.
    pub line: u64,
}

pub struct SampledRecord<'a> {
    pub(super) cells: Vec<CellValue<'a>>,
    pub(super) parsed_numbers: Vec<ParsedNumber>,
    /// Whether the first cell is quoted.
    pub(super) is_quoted: bool,
    pub(super) line: u64,
    pub(super) end_position: SourcePosition,
}

impl<'a> SampledRecord<'a> {
    pub fn new(
        cells: Vec<CellValue<'a>>,
        is_quoted: bool,
        line: u64,
        end_position: SourcePosition,
    ) -> Self {
        let parsed_numbers = cells.iter().map(CellValue::parse_number).collect();
        Self { cells, parsed_numbers, is_quoted, line, end_position }
    }

    pub fn is_blank(&self) -> bool {
        self.cells.iter().all(CellValue::is_empty)
    }

    pub(super) fn count_numbers(&self) -> usize {
        self.parsed_numbers.iter().filter(|number| number.is_number()).count()
    }

    /// Returns `Missing` if `column` is past the end of the record.
    pub(super) fn parsed_number(&self, column: usize) -> ParsedNumber {
        self.parsed_numbers.get(column).copied().unwrap_or(ParsedNumber::Missing)
    }

    /// Returns the text of the cell in `column`, on one line.
    pub(super) fn format_cell(&self, column: usize) -> String {
        let text = self.cells.get(column).map(CellValue::to_text).unwrap_or_default();
        String::from_utf8_lossy(&text).replace(['\n', '\r'], " ")
    }

    pub(super) fn to_column_names(&self) -> impl Iterator<Item = String> {
        (0..self.cells.len()).map(|column| {
            let text = self.format_cell(column);
            // NumPy writes its header as a comment.
            let name = if column == 0 { text.trim_prefix("# ") } else { &text };
            name.trim().to_owned()
        })
    }
}

/// Describes the column at index `column` from its cells in `data_records`. An ambiguous number is
/// read with `decimal_separator`, or else with a point.
pub fn infer_column_info(
    name: String,
    column: usize,
    data_records: &[SampledRecord],
    decimal_separator: Option<Decimal>,
) -> ColumnInfo {
    let parse_value = |record: &SampledRecord| {
        let number =
            record.parsed_number(column).to_value(decimal_separator.unwrap_or(Decimal::Point));
        number.or_else(|| parse_boolean(&record.cells.get(column)?.to_text()))
    };
    let is_missing = |record: &SampledRecord| record.parsed_number(column) == ParsedNumber::Missing;
    let records = || data_records.iter();
    let total_labels =
        records().filter_map(|record| TotalLabel::from_text(&record.cells.get(column)?.to_text()));
    ColumnInfo {
        name,
        is_numeric: records().any(|record| parse_value(record).is_some())
            || records().all(is_missing),
        sample_values: records().map(|record| parse_value(record).unwrap_or(f64::NAN)).collect(),
        may_have_total_labels: total_labels.count() < data_records.len(),
    }
}
