//! Reads CSV and other delimited text, in chunks that are parsed in parallel.

mod chunk_parser;
mod chunks;
pub mod simd;
pub mod tokenizer;

use std::io::Read;

use super::signature::{describe_json, is_json};
use crate::data::batch::SummariseFn;
use crate::data::merge::Merge;
use crate::data::options::DataOptions;
use crate::data::parse::cell::CellValue;
use crate::data::parse::number::Decimal;
use crate::data::parse::read_plan::ReadPlan;
use crate::data::schema::header::TableHeader;
use crate::data::schema::header_detection::{HEADER_SCAN_ROWS, HeaderScore, find_header_row};
use crate::data::schema::sampled_record::{SampledRecord, SourcePosition};
use crate::failure::{Failure, Result, bail_data, bail_usage};
use crate::message::{OptionRef, message};
use chunk_parser::parse_chunk;
use chunks::{CsvChunk, CsvChunkReader};
use tokenizer::{CsvCursor, find_last_record};

/// The candidate delimiters, in order of preference.
const DELIMITERS: [u8; 5] = *b",;\t| ";
const MAX_COLUMNS: usize = 100_000;

pub struct CsvTable {
    chunks: CsvChunkReader,
    /// The decimal separator to use if the selected columns do not determine it.
    fallback_separator: Option<Decimal>,
}

impl CsvTable {
    /// Detects the delimiter and reads the header.
    pub fn open(
        file_name: &str,
        reader: Box<dyn Read + Send>,
        options: &DataOptions,
    ) -> Result<(TableHeader, Self)> {
        let mut chunks = CsvChunkReader::new(file_name, build_decoding_reader(reader, options)?)?;
        let first_lines = chunks.buffered_lines();
        // The text may have been compressed, or in another encoding.
        if is_json(first_lines) {
            bail_data!("{file_name}: {}", describe_json());
        }
        let has_nul_byte =
            |header: &TableHeader| header.columns.iter().any(|column| column.name.contains('\0'));
        let (delimiter, header) = find_header(first_lines, options)
            .filter(|(_, header)| !has_nul_byte(header))
            .ok_or_else(|| missing_header_error(first_lines).with_context(file_name))?;
        chunks.skip_header(header.data_start, delimiter);
        let fallback_separator = match (delimiter, header.decimal_separator) {
            // `1,5` in another column could be a list. It casts doubt on a decimal point, but does
            // not prove a decimal comma.
            (b',', Some(Decimal::Comma)) => None,
            (b',', _) => Some(Decimal::Point),
            (_, sampled_separator) => sampled_separator,
        };
        Ok((header, Self { chunks, fallback_separator }))
    }

    pub fn fold_batches<T: Merge>(
        mut self,
        plan: &ReadPlan,
        summarise: SummariseFn<T>,
    ) -> Result<T> {
        self.chunks.adjust_chunk_size(plan.selection);
        let delimiter = self.chunks.delimiter();
        let parse = |chunk: &CsvChunk, separator| parse_chunk(plan, delimiter, chunk, separator);
        plan.fold_chunks(self.chunks, parse, self.fallback_separator, summarise)
    }
}

/// Wraps `reader` to decode to UTF-8. A byte order mark overrides `options.encoding`.
fn build_decoding_reader(
    reader: Box<dyn Read + Send>,
    options: &DataOptions,
) -> Result<Box<dyn Read + Send>> {
    let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    if let Some(label) = &options.encoding {
        let Some(encoding) = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
        else {
            bail_usage!(
                "{option}: expected an encoding label such as windows-1252, shift_jis or utf-16le, \
                 got `{label}`.",
                option = OptionRef::new("encoding")
            );
        };
        builder.encoding(Some(encoding));
    }
    Ok(Box::new(builder.bom_override(true).utf8_passthru(true).strip_bom(true).build(reader)))
}

/// Returns the delimiter that gives the best header score, and that header.
fn find_header(text: &[u8], options: &DataOptions) -> Option<(u8, TableHeader)> {
    let (delimiters, skipped_record_count) = match parse_delimiter_directive(text) {
        Some(delimiter) => (&[delimiter][..], 1),
        None => (&DELIMITERS[..], 0),
    };
    // `max_by_key` returns the last maximum, so the preferred delimiter must come last.
    let candidates = delimiters.iter().rev().filter_map(|&delimiter| {
        let records = sample_records(text, delimiter, skipped_record_count);
        let (score, header_row) = find_header_row(&records, options)?;
        Some(HeaderCandidate { score, delimiter, records, header_row })
    });
    let HeaderCandidate { delimiter, records, header_row, .. } =
        candidates.max_by_key(|candidate| candidate.score)?;
    let mut header = TableHeader::from_records(&records, header_row, delimiter == b',');
    if header_row.is_none() && skipped_record_count > 0 {
        let mut cursor = CsvCursor::new(text, delimiter, 1);
        cursor.read_record().ok()?;
        header.data_start = SourcePosition { offset: cursor.offset, line: cursor.line };
    }
    Some((delimiter, header))
}

/// The most likely header under one delimiter.
struct HeaderCandidate<'a> {
    score: HeaderScore,
    delimiter: u8,
    records: Vec<SampledRecord<'a>>,
    header_row: Option<usize>,
}

/// Returns the delimiter that a first line such as Excel's `sep=;` declares.
fn parse_delimiter_directive(text: &[u8]) -> Option<u8> {
    let (keyword, rest) = text.trim_prefix(b"\"").split_first_chunk::<4>()?;
    let delimiter = *rest.first()?;
    let is_valid_delimiter = matches!(delimiter, b'\t' | b' ' | b'#'..=b'~');
    (keyword.eq_ignore_ascii_case(b"sep=") && is_valid_delimiter).then_some(delimiter)
}

/// Returns the first non-blank records after `skipped_record_count` records.
fn sample_records(
    text: &[u8],
    delimiter: u8,
    skipped_record_count: usize,
) -> Vec<SampledRecord<'_>> {
    let mut cursor = CsvCursor::new(text, delimiter, 1);
    let records = std::iter::from_fn(|| {
        let is_quoted = *cursor.remaining_bytes().first()? == b'"';
        let line = cursor.line;
        let mut cells = vec![CellValue::Text(cursor.read_field().ok()?)];
        while cursor.consume_terminator() {
            if cells.len() == MAX_COLUMNS {
                return None;
            }
            cells.push(CellValue::Text(cursor.read_field().ok()?));
        }
        if delimiter == b' ' {
            cells.retain(|cell| !cell.is_empty());
            // NumPy writes its header as a comment.
            if cells.first().is_some_and(|cell| *cell.to_text() == *b"#") {
                cells.remove(0);
            }
        }
        let end_position = SourcePosition { offset: cursor.offset, line: cursor.line };
        Some(SampledRecord::new(cells, is_quoted, line, end_position))
    });
    records
        .skip(skipped_record_count)
        .filter(|record| !record.is_blank())
        .take(HEADER_SCAN_ROWS)
        .collect()
}

/// Returns the most likely reason that `text`, the start of a file, has no header.
fn missing_header_error(text: &[u8]) -> Failure {
    Failure::data(if text.trim_ascii().is_empty() {
        message!("the file is empty.")
    } else if text.contains(&0) {
        message!(
            "this is not text, or it is UTF-16 without a BOM. Save it as UTF-8 CSV, or set \
             {option}.",
            option = OptionRef::new("encoding")
        )
    } else if find_last_record(text, b',').has_open_quote {
        message!("line 1: a quote is left open. Close it or remove it.")
    } else {
        message!(
            "there is no header row. Add one that names the columns, such as `actual,predicted`."
        )
    })
}
