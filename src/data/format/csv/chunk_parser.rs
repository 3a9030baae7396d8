//! Parses one chunk of delimited text into a batch.

use smallvec::SmallVec;

use super::chunks::CsvChunk;
use super::simd::parse_short_decimal;
use super::tokenizer::{CsvCursor, UnclosedQuote};
use crate::data::parse::batch_builder::BatchBuilder;
use crate::data::parse::cell::CellValue;
use crate::data::parse::decimal_separator::ParsedBatch;
use crate::data::parse::number::Decimal;
use crate::data::parse::read_plan::{ColumnUsage, ReadPlan};
use crate::data::parse::total_label::TotalLabel;
use crate::failure::{Failure, Result};

const TYPICAL_FIELD_BYTES: usize = 8;
const UNCLOSED_QUOTE_MESSAGE: &str = "a quote is left open. Close it or remove it.";

/// Parses `chunk`. An ambiguous number, such as `1.234`, is read with `assumed_separator`.
pub fn parse_chunk(
    plan: &ReadPlan,
    delimiter: u8,
    chunk: &CsvChunk,
    assumed_separator: Decimal,
) -> Result<ParsedBatch> {
    let estimated_row_count = chunk.text.len() / (TYPICAL_FIELD_BYTES * plan.columns.len());
    let mut builder = BatchBuilder::new(plan, assumed_separator, estimated_row_count);
    builder.start_line = Some(chunk.first_line);
    match delimiter {
        b' ' => parse_space_delimited(plan, chunk, &mut builder)?,
        _ => parse_delimited(plan, delimiter, chunk, &mut builder)?,
    }
    Ok(builder.finish())
}

/// A column's [`ColumnUsage`], reduced to one value for the inner loop to match on.
#[derive(Clone, Copy)]
enum FieldAction {
    ParseNumber(u32),
    /// The column is not selected, but may label a total row.
    CheckTotalLabel,
    /// The column is part of the id, the model or the group.
    PushKey,
    PushKeyAndNumber,
}

/// The inner loop of CSV parsing. Nearly every cell is a plain number or is not a label, and those
/// cases are handled inline, without a function call.
#[inline(never)]
fn parse_delimited(
    plan: &ReadPlan,
    delimiter: u8,
    chunk: &CsvChunk,
    builder: &mut BatchBuilder,
) -> Result<()> {
    let actions = plan.column_usages.iter().map(|usage| match usage {
        ColumnUsage { key_index: Some(_), numeric_index: None, .. } => FieldAction::PushKey,
        ColumnUsage { key_index: Some(_), .. } => FieldAction::PushKeyAndNumber,
        ColumnUsage { numeric_index: Some(numeric_index), .. } => {
            FieldAction::ParseNumber(*numeric_index as u32)
        }
        _ => FieldAction::CheckTotalLabel,
    });
    let actions: Vec<_> = actions.collect();
    let chunk_text = &chunk.text[..];
    let mut cursor = CsvCursor::new(chunk_text, delimiter, chunk.first_line);
    let mut separator = to_separator_byte(builder.resolved_separator);
    let mut unescaped;
    let has_conditions = !plan.rules.conditions.is_empty();
    while !cursor.remaining_bytes().is_empty() {
        if has_conditions && skip_filtered_record(plan, &mut cursor, builder) {
            continue;
        }
        let record_start = cursor.offset;
        let line = cursor.line;
        let mut column = 0;
        let mut has_number = false;
        loop {
            let (text, length) = match cursor.read_simple_field() {
                Some(field) => field,
                None => {
                    let field_line = cursor.line;
                    unescaped = cursor.read_field().map_err(|UnclosedQuote| {
                        plan.error_context.row_error(field_line, UNCLOSED_QUOTE_MESSAGE)
                    })?;
                    (&*unescaped, unescaped.len())
                }
            };
            match actions.get(column) {
                Some(FieldAction::ParseNumber(numeric_index))
                    if let Some(value) = parse_plain_number(text, length, separator) =>
                {
                    builder.numeric_columns[*numeric_index as usize].push(value);
                    has_number = true;
                }
                Some(FieldAction::CheckTotalLabel)
                    if !TotalLabel::is_candidate(&text[..length]) => {}
                Some(FieldAction::PushKey) => {
                    builder.push_key_cell(text[..length].trim_ascii(), line, column)?
                }
                Some(_) => {
                    builder.push_cell(&CellValue::Text(text[..length].into()), line, column)?;
                    separator = to_separator_byte(builder.resolved_separator);
                }
                None if text[..length].trim_ascii().is_empty() => {}
                None => return Err(too_many_fields_error(plan, delimiter, line)),
            }
            column += 1;
            if !cursor.consume_terminator() {
                break;
            }
        }
        let is_blank_byte =
            |byte: &u8| *byte == delimiter || *byte == b'"' || byte.is_ascii_whitespace();
        let is_blank =
            !has_number && chunk_text[record_start..cursor.offset].iter().all(is_blank_byte);
        if !is_blank {
            builder.end_row(line);
        }
        if is_blank || column < actions.len() {
            builder.resize_columns();
        }
    }
    Ok(())
}

/// Advances `cursor` past its next record and returns true, if that record fails a condition. A
/// malformed or blank record is left to the caller.
#[inline(never)]
fn skip_filtered_record(
    plan: &ReadPlan,
    cursor: &mut CsvCursor,
    builder: &mut BatchBuilder,
) -> bool {
    let mut lookahead = cursor.clone();
    let Ok(fields) = lookahead.read_record() else { return false };
    let last_column = fields.iter().rposition(|field| !field.trim_ascii().is_empty());
    let get_cell = |column: usize| {
        fields.get(column).map_or(CellValue::EMPTY, |field| CellValue::Text(field[..].into()))
    };
    let is_filtered = last_column.is_some_and(|column| column < plan.columns.len())
        && !builder.select_row(cursor.line, get_cell);
    if is_filtered {
        *cursor = lookahead;
    }
    is_filtered
}

fn to_separator_byte(separator: Option<Decimal>) -> Option<u8> {
    separator.map(|separator| match separator {
        Decimal::Point => b'.',
        Decimal::Comma => b',',
    })
}

/// Parses space-delimited text. A run of spaces is one delimiter, unless splitting at every space
/// gives the row the header's width.
fn parse_space_delimited(
    plan: &ReadPlan,
    chunk: &CsvChunk,
    builder: &mut BatchBuilder,
) -> Result<()> {
    let mut cursor = CsvCursor::new(&chunk.text, b' ', chunk.first_line);
    let width = plan.columns.len();
    while !cursor.remaining_bytes().is_empty() {
        let line = cursor.line;
        let fields = cursor
            .read_record()
            .map_err(|UnclosedQuote| plan.error_context.row_error(line, UNCLOSED_QUOTE_MESSAGE))?;
        let mut cells: Vec<_> = fields.into_iter().map(CellValue::Text).collect();
        if cells.len() != width {
            cells.retain(|cell| !cell.is_empty());
        }
        if cells.len() > width {
            return Err(too_many_fields_error(plan, b' ', line));
        }
        if (1..width).contains(&cells.len()) {
            let message = format!(
                "the row has too few values: expected {width}, got {}. Spaces do not show which is \
                 missing, so write NA for it.",
                cells.len()
            );
            return Err(plan.error_context.row_error(line, &message));
        }
        builder.push_record(&cells, line)?;
    }
    Ok(())
}

fn too_many_fields_error(plan: &ReadPlan, delimiter: u8, line: u64) -> Failure {
    let width = plan.columns.len();
    let delimiter = char::from(delimiter).escape_debug();
    let message = format!(
        "the row has more fields than the header's {width}. Quote any value that contains \
         `{delimiter}`."
    );
    plan.error_context.row_error(line, &message)
}

/// Parses the first `length` bytes of `text`, if they are an unformatted number, as nearly all are.
/// `separator` is `None` until the decimal separator is known, and a number that contains one is
/// then left to the slow path.
#[inline(always)]
fn parse_plain_number(text: &[u8], length: usize, separator: Option<u8>) -> Option<f64> {
    let short_decimal = match text {
        [b'-', rest @ ..] => parse_short_decimal(rest, length.saturating_sub(1), separator)
            .map(|magnitude| -magnitude),
        _ => parse_short_decimal(text, length, separator),
    };
    short_decimal.or_else(|| {
        let cell = &text[..length];
        if separator == Some(b',') && !cell.contains(&b'.') {
            let with_point = cell.iter().map(|byte| if *byte == b',' { b'.' } else { *byte });
            return fast_float2::parse(with_point.collect::<SmallVec<u8, 32>>())
                .ok()
                .filter(|value: &f64| value.is_finite());
        }
        let is_valid =
            |value: &f64| value.is_finite() && (separator == Some(b'.') || !cell.contains(&b'.'));
        fast_float2::parse(cell).ok().filter(is_valid)
    })
}
