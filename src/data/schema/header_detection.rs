//! Finds the header row among titles, comments and units, by scoring each candidate row.

use itertools::Itertools;

use super::column_names::is_expected_header;
use super::sampled_record::SampledRecord;
use crate::data::options::DataOptions;
use crate::data::parse::number::ParsedNumber;

/// The maximum number of rows above the header.
const MAX_PREAMBLE_ROWS: usize = 100;
/// The number of rows below a candidate header that its score considers.
const LOOKAHEAD_ROWS: usize = 20;
pub const HEADER_SCAN_ROWS: usize = MAX_PREAMBLE_ROWS + LOOKAHEAD_ROWS;
/// The header cannot be below the start of this many consecutive rows of numbers.
const DATA_RUN_ROWS: usize = 5;
/// One name for the actual values and one for the predictions. More do not raise a row's score.
const MAX_SCORED_NAME_COUNT: usize = 2;

/// How much a row resembles a header. Scores compare lexicographically, and the greatest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HeaderScore {
    /// The number of expected names that are above numeric columns.
    expected_numeric_column_count: usize,
    /// The number of expected names, if the row has no numbers.
    expected_name_count: usize,
    /// Whether the row has several cells, and at least half of the rows below have its width.
    is_tabular: bool,
    named_numeric_column_count: usize,
    has_delimiter: bool,
    tie_breaker: usize,
}

/// Returns the score and index of the most likely header. The index is `None` if the first record
/// is data. Returns `None` if it is not, and no record names a column.
pub fn find_header_row(
    records: &[SampledRecord],
    options: &DataOptions,
) -> Option<(HeaderScore, Option<usize>)> {
    let is_data = |record: &SampledRecord| record.count_numbers() > 1;
    let first_data_row = records.windows(DATA_RUN_ROWS).position(|run| run.iter().all(is_data));
    let end = first_data_row.map_or(MAX_PREAMBLE_ROWS, |row| row + 1).min(records.len());
    let headers =
        (0..end).filter_map(|row| Some((score_header_row(records, row, options)?, Some(row))));
    headers.chain(score_absent_header(records, options).map(|score| (score, None))).max()
}

/// Returns `None` unless the first record has only values, none of which `options` use as a column
/// name. An empty first cell is the name of an index.
fn score_absent_header(records: &[SampledRecord], options: &DataOptions) -> Option<HeaderScore> {
    let first_record = records.first()?;
    let width = first_record.cells.len();
    let is_value = |column: usize| {
        first_record.parsed_number(column) != ParsedNumber::NonNumeric
            || is_date_or_time(&first_record.cells[column].to_text())
    };
    let is_data = first_record.count_numbers() > 0
        && !first_record.cells[0].is_empty()
        && (0..width).all(is_value)
        && !first_record.to_column_names().any(|name| is_expected_header(&name, options));
    is_data.then_some(HeaderScore {
        expected_numeric_column_count: 0,
        expected_name_count: 0,
        is_tabular: width > 1 && records.get(1).is_none_or(|record| record.cells.len() == width),
        named_numeric_column_count: first_record.count_numbers(),
        has_delimiter: width > 1,
        tie_breaker: MAX_PREAMBLE_ROWS,
    })
}

fn is_date_or_time(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_digit)
        && text.iter().any(|byte| b"-/:".contains(byte))
        && text.iter().all(|byte| byte.is_ascii_digit() || b"-/:.+ TZ".contains(byte))
}

/// Returns `None` if `records[row]` cannot be the header.
fn score_header_row(
    records: &[SampledRecord],
    row: usize,
    options: &DataOptions,
) -> Option<HeaderScore> {
    let header = &records[row];
    let records_below = &records[row + 1..records.len().min(row + 1 + LOOKAHEAD_ROWS)];
    let width = header.cells.len();
    // Row names have no header cell, so they shift the data one column to the right.
    let has_extra_cell = |record: &SampledRecord| {
        record.cells.len() == width + 1 && record.parsed_number(width) != ParsedNumber::Missing
    };
    let shift = usize::from(!records_below.is_empty() && records_below.iter().all(has_extra_cell));
    let has_data_width = |record: &SampledRecord| record.cells.len() == width + shift;

    let is_mostly_numeric = |column: &usize| {
        let cells = records_below.iter().map(|record| record.parsed_number(column + shift));
        let number_count = cells.clone().filter(|cell| cell.is_number()).count();
        let text_count = cells.filter(|cell| *cell == ParsedNumber::NonNumeric).count();
        number_count >= text_count.max(1)
    };
    let expected_columns =
        header.to_column_names().positions(|name| is_expected_header(&name, options)).collect_vec();
    let named_columns = (0..width).filter(|column| {
        header.parsed_number(*column) == ParsedNumber::NonNumeric
            || expected_columns.contains(column)
    });
    let numeric_columns = named_columns.clone().filter(is_mostly_numeric).collect_vec();

    // A row with data above it is a repeat of the header. Choosing it would drop that data.
    let is_data = |record: &SampledRecord| {
        has_data_width(record)
            && numeric_columns.iter().all(|column| record.parsed_number(column + shift).is_number())
    };
    let has_data_above = !numeric_columns.is_empty() && records[..row].iter().any(is_data);
    if named_columns.count() == 0 || has_data_above {
        return None;
    }

    let aligned_row_count = records_below.iter().filter(|record| has_data_width(record)).count();
    let is_tabular = width > 1 && aligned_row_count * 2 >= records_below.len();
    let expected_numeric_count = expected_columns
        .iter()
        .filter(|column| numeric_columns.contains(column))
        .count()
        .min(MAX_SCORED_NAME_COUNT);
    // A data row may contain a word such as "forecast", but it also contains numbers.
    let expected_name_count = match header.count_numbers() {
        0 => expected_columns.len().min(MAX_SCORED_NAME_COUNT),
        _ => 0,
    };
    // Of two rows with expected names, the first is a title. Of two without, the second is units.
    let tie_breaker = if expected_name_count == MAX_SCORED_NAME_COUNT {
        MAX_PREAMBLE_ROWS + row
    } else {
        MAX_PREAMBLE_ROWS - row
    };
    Some(HeaderScore {
        expected_numeric_column_count: if is_tabular { expected_numeric_count } else { 0 },
        expected_name_count: if is_tabular { expected_name_count } else { 0 },
        is_tabular,
        named_numeric_column_count: numeric_columns.len(),
        has_delimiter: width > 1,
        tie_breaker,
    })
}
