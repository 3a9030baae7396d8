//! Builds a table's columns from its header, which may have two rows, units or row names.

use itertools::Itertools;

use super::column_info::ColumnInfo;
use super::sampled_record::{SampledRecord, SourcePosition, infer_column_info};
use crate::data::parse::cell::{CellValue, parse_boolean};
use crate::data::parse::number::{Decimal, ParsedNumber};

/// What programs write for a number that they could not compute.
const ERROR_TOKENS: [&str; 6] = ["inf", "infinity", "error", "err", "undefined", "?"];

pub struct TableHeader {
    pub columns: Vec<ColumnInfo>,
    pub data_start: SourcePosition,
    /// The separator that the sampled numbers require, in any column, if they agree on one.
    pub decimal_separator: Option<Decimal>,
    /// The line below the names, if it was interpreted as their units.
    pub units_line: Option<u64>,
}

impl TableHeader {
    /// Builds the header whose names are in `records[header_row]`. If there is no such row, the
    /// columns are named by position, from `#1`.
    pub fn from_records(
        records: &[SampledRecord],
        header_row: Option<usize>,
        is_comma_delimited: bool,
    ) -> Self {
        let Some(header_row) = header_row else {
            let names = (1..=records[0].cells.len()).map(|position| format!("#{position}"));
            return Self::from_names(
                names.collect(),
                records,
                SourcePosition { offset: 0, line: 1 },
            );
        };
        let header = &records[header_row];
        let mut data_records = &records[header_row + 1..];
        let mut names = header.to_column_names().collect_vec();
        let mut data_start = header.end_position;
        let mut units_line = None;
        if let [second_row, rest @ ..] = data_records
            && !rest.is_empty()
            && is_units_row(second_row, rest, header)
        {
            data_start = second_row.end_position;
            data_records = rest;
            match merge_header_rows(&names, &second_row.to_column_names().collect_vec()) {
                Some(merged_names) => names = merged_names,
                None => units_line = Some(second_row.line),
            }
        } else if let Some(previous_row) = records[..header_row].last()
            && previous_row.cells.len() == names.len()
            && !names.iter().filter(|name| !name.is_empty()).all_unique()
        {
            let upper_names = previous_row.to_column_names().collect_vec();
            names = merge_header_rows(&upper_names, &names).unwrap_or(names);
        }
        // Below a two-row header, pandas writes the name of its index in a separate row.
        if let [index_name_row, rest @ ..] = data_records
            && names[0].is_empty()
            && names != header.to_column_names().collect_vec()
            && index_name_row.cells[1..].iter().all(CellValue::is_empty)
        {
            names[0] = index_name_row.format_cell(0);
            data_start = index_name_row.end_position;
            data_records = rest;
        }
        if has_row_names(header, data_records, is_comma_delimited) {
            names.insert(0, String::new());
        }
        Self { units_line, ..Self::from_names(names, data_records, data_start) }
    }

    fn from_names(
        names: Vec<String>,
        data_records: &[SampledRecord],
        data_start: SourcePosition,
    ) -> Self {
        let decimal_separator = infer_decimal_separator(data_records);
        let columns = names
            .into_iter()
            .enumerate()
            .map(|(column, name)| infer_column_info(name, column, data_records, decimal_separator))
            .collect();
        Self { columns, data_start, decimal_separator, units_line: None }
    }
}

fn infer_decimal_separator(records: &[SampledRecord]) -> Option<Decimal> {
    let numbers = records.iter().flat_map(|record| &record.parsed_numbers);
    let required_separators = numbers.filter_map(|number| match number {
        ParsedNumber::RequiresSeparator(separator, _) => Some(*separator),
        _ => None,
    });
    required_separators.dedup().exactly_one().ok()
}

/// Combines a two-row header into names such as `Forecast Mean`. Returns `None` unless an upper
/// name spans several columns, by being repeated or followed by blanks.
pub fn merge_header_rows(upper_names: &[String], lower_names: &[String]) -> Option<Vec<String>> {
    let lower_name = |column: usize| lower_names.get(column).map_or("", String::as_str);
    let mut group_names: Vec<&str> = Vec::new();
    for (column, name) in upper_names.iter().enumerate() {
        let continues_group = name.is_empty()
            && column > 0
            && !lower_name(column).is_empty()
            && !lower_name(column - 1).is_empty();
        group_names.push(if continues_group { group_names[column - 1] } else { name });
    }
    let group_sizes = group_names.iter().counts();
    let needs_lower_name = |column: usize| {
        let group_name = &group_names[column];
        !lower_name(column).is_empty() && (group_name.is_empty() || group_sizes[group_name] > 1)
    };
    let names = group_names.iter().enumerate().map(|(column, group_name)| {
        if needs_lower_name(column) {
            format!("{group_name} {}", lower_name(column)).trim().to_owned()
        } else {
            (*group_name).to_owned()
        }
    });
    (0..group_names.len()).any(needs_lower_name).then(|| names.collect())
}

/// Whether `record` has only labels, such as "MW", above the numeric columns of `data_records`.
fn is_units_row(
    record: &SampledRecord,
    data_records: &[SampledRecord],
    header: &SampledRecord,
) -> bool {
    let mut numeric_columns = (0..record.cells.len())
        .filter(|column| data_records.iter().any(|row| row.parsed_number(*column).is_number()));
    let is_text = |column: usize| record.parsed_number(column) == ParsedNumber::NonNumeric;
    let is_label = |column: usize| {
        let text = record.format_cell(column).to_lowercase();
        let is_named = !header.format_cell(column).is_empty();
        let is_error_token =
            is_named && ERROR_TOKENS.contains(&text.trim_start_matches(['-', '+']));
        let is_spreadsheet_error = text.starts_with('#') && text.len() > 3;
        let is_value = text.starts_with(|c: char| c.is_ascii_digit())
            || (is_named && parse_boolean(text.as_bytes()).is_some());
        !(is_error_token || is_spreadsheet_error || is_value)
    };
    record.cells.len() <= header.cells.len() + 1
        && record.count_numbers() == 0
        && numeric_columns.clone().any(is_text)
        && numeric_columns.all(is_label)
}

/// Whether each record starts with a name that has no header cell, as R's `write.table` writes. An
/// unquoted decimal comma also adds a field, and must not be mistaken for a row name.
fn has_row_names(
    header: &SampledRecord,
    data_records: &[SampledRecord],
    is_comma_delimited: bool,
) -> bool {
    let width = header.cells.len();
    let records = || data_records.iter();
    let is_numbered_from_one = records().zip(1..).all(|(record, row_number)| {
        record.parsed_number(0) == ParsedNumber::SeparatorIndependent(f64::from(row_number))
    });
    records().all(|record| record.cells.len() == width + 1)
        && records().any(|record| !record.cells[width].is_empty())
        && records().map(|record| record.format_cell(0)).all_unique()
        && (!is_comma_delimited
            || is_numbered_from_one
            || records().all(|record| record.is_quoted || !record.parsed_number(0).is_number()))
}
