//! Streams one worksheet as rows of typed cells.

use std::fs::File;
use std::io::{self, BufReader};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use calamine::{DataRef, ExcelDateTime, Xlsx};
use chrono::NaiveDate;
use itertools::Itertools;

use super::merged_cells::MergedRanges;
use crate::data::batch::SummariseFn;
use crate::data::keys::normalize::format_datetime;
use crate::data::merge::Merge;
use crate::data::options::DataOptions;
use crate::data::parse::batch_builder::BatchBuilder;
use crate::data::parse::cell::CellValue;
use crate::data::parse::number::Decimal;
use crate::data::parse::read_plan::ReadPlan;
use crate::data::schema::header::TableHeader;
use crate::data::schema::header_detection::{HEADER_SCAN_ROWS, find_header_row};
use crate::data::schema::sampled_record::{SampledRecord, SourcePosition};
use crate::failure::{Failure, Result, bail_data};
use crate::util::panic_guard::catch_panic;

const CELLS_PER_CHUNK: usize = 1 << 16;
const MAX_QUEUED_CHUNKS: usize = 4;
const MAX_ROW_INDEX: u32 = 1 << 20;
const MAX_COLUMN_INDEX: u32 = 1 << 14;
const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;

pub type XlsxWorkbook = Xlsx<BufReader<File>>;

#[derive(Clone, Copy)]
pub struct WorkbookFeatures {
    /// Whether the workbook declares that its formulas need recalculation.
    pub has_stale_formulas: bool,
    /// Whether any sheet has merged cells. Finding them costs another pass over the sheet.
    pub has_merged_cells: bool,
}

struct WorksheetRow {
    /// Counted from 1, as a spreadsheet program shows it.
    number: u64,
    cells: Vec<CellValue<'static>>,
}

/// Consecutive non-blank rows.
type WorksheetChunk = Vec<WorksheetRow>;

/// Receives chunks from a thread that parses the worksheet.
pub struct WorksheetReader {
    /// The data rows of the chunk that contained the header.
    first_chunk: WorksheetChunk,
    chunk_receiver: Receiver<Result<WorksheetChunk>>,
    fallback_separator: Option<Decimal>,
}

impl WorksheetReader {
    /// Starts the parser thread and reads the header.
    pub fn open(
        file_name: &str,
        mut workbook: XlsxWorkbook,
        sheet_name: &str,
        features: WorkbookFeatures,
        options: &DataOptions,
    ) -> Result<(TableHeader, Self)> {
        let (sender, chunk_receiver) = sync_channel(MAX_QUEUED_CHUNKS);
        let sheet_name = sheet_name.to_owned();
        let path = file_name.to_owned();
        std::thread::spawn(move || {
            // An uncaught panic would close the channel, which looks like the end of the sheet.
            let result = catch_panic(|| send_rows(&mut workbook, &sheet_name, features, &sender))
                .unwrap_or_else(|| Err(io::Error::other("the sheet is damaged")));
            if let Err(cause) = result {
                sender.send(Err(Failure::from_read_error(path, cause))).ok();
            }
        });
        let mut first_chunk = chunk_receiver.recv().unwrap_or(Ok(Vec::new()))?;
        let records = sample_records(&first_chunk);
        let Some((_, header_row)) = find_header_row(&records, options) else {
            if first_chunk.is_empty() {
                bail_data!("{file_name}: the sheet is empty.");
            }
            bail_data!("{file_name}: there is no header row. Add one that names the columns.");
        };
        let header = TableHeader::from_records(&records, header_row, false);
        first_chunk.drain(..header.data_start.offset);
        let fallback_separator = header.decimal_separator;
        Ok((header, Self { first_chunk, chunk_receiver, fallback_separator }))
    }

    pub fn fold_batches<T: Merge>(self, plan: &ReadPlan, summarise: SummariseFn<T>) -> Result<T> {
        let chunks = [Ok(self.first_chunk)].into_iter().chain(self.chunk_receiver);
        let parse_chunk = |chunk: &WorksheetChunk, assumed_separator| {
            let mut builder = BatchBuilder::new(plan, assumed_separator, chunk.len());
            chunk.iter().try_for_each(|row| builder.push_record(&row.cells, row.number))?;
            Ok(builder.finish())
        };
        plan.fold_chunks(chunks, parse_chunk, self.fallback_separator, summarise)
    }
}

/// Returns the first `rows`, padded to one width, which helps to distinguish a header from a title.
fn sample_records(rows: &[WorksheetRow]) -> Vec<SampledRecord<'static>> {
    let rows = &rows[..rows.len().min(HEADER_SCAN_ROWS)];
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let records = rows.iter().enumerate().map(|(index, row)| {
        let cells = row.cells.iter().cloned().pad_using(width, |_| CellValue::EMPTY).collect();
        let end_position = SourcePosition { offset: index + 1, line: row.number + 1 };
        SampledRecord::new(cells, false, row.number, end_position)
    });
    records.collect()
}

/// Sends the non-blank rows of a sheet in chunks, until the sheet ends or the receiver is dropped.
fn send_rows(
    workbook: &mut XlsxWorkbook,
    sheet_name: &str,
    features: WorkbookFeatures,
    sender: &SyncSender<Result<WorksheetChunk>>,
) -> io::Result<()> {
    let mut merged_ranges = None;
    if features.has_merged_cells {
        let ranges = workbook.merge_cells_by_sheet_name(sheet_name).map_err(io::Error::other)?;
        merged_ranges = Some(MergedRanges::new(ranges));
    }
    // Completes the last row of a chunk, and returns its number of cells.
    let mut finish_row = |chunk: &mut WorksheetChunk| {
        let Some(WorksheetRow { number, cells }) = chunk.last_mut() else { return 0 };
        if let Some(ranges) = &mut merged_ranges {
            ranges.fill_row(*number as u32 - 1, cells);
        }
        cells.len()
    };
    let mut reader = workbook.worksheet_cells_reader(sheet_name).map_err(io::Error::other)?;
    let mut chunk = WorksheetChunk::new();
    let mut chunk_cell_count = 0;
    let mut previous_position = (0, 0);
    while let Some(raw_cell) = reader.next_cell_with_formula_metadata().map_err(io::Error::other)? {
        let (row_index, column) = raw_cell.pos;
        if raw_cell.pos < previous_position
            || row_index > MAX_ROW_INDEX
            || column > MAX_COLUMN_INDEX
        {
            let message = "the sheet is damaged: a cell is out of order or out of range";
            return Err(io::Error::other(message));
        }
        previous_position = raw_cell.pos;
        let cell = match (&raw_cell.value, raw_cell.formula) {
            // XlsxWriter stores 0 as the value of every formula, and openpyxl stores no value.
            (DataRef::Float(0.0), Some(_)) if features.has_stale_formulas => {
                CellValue::UncalculatedFormula
            }
            (DataRef::Empty, Some(_)) => CellValue::UncalculatedFormula,
            (value, _) => convert_cell(value),
        };
        if cell.is_empty() {
            continue;
        }
        let number = u64::from(row_index) + 1;
        if chunk.last().is_none_or(|row| row.number != number) {
            chunk_cell_count += finish_row(&mut chunk);
            if chunk_cell_count > CELLS_PER_CHUNK && chunk.len() >= HEADER_SCAN_ROWS {
                chunk_cell_count = 0;
                if sender.send(Ok(std::mem::take(&mut chunk))).is_err() {
                    return Ok(());
                }
            }
            chunk.push(WorksheetRow { number, cells: Vec::new() });
        }
        if let Some(WorksheetRow { cells, .. }) = chunk.last_mut() {
            cells.resize(column as usize, CellValue::EMPTY);
            cells.push(cell);
        }
    }
    finish_row(&mut chunk);
    sender.send(Ok(chunk)).ok();
    Ok(())
}

fn convert_cell(value: &DataRef) -> CellValue<'static> {
    match value {
        DataRef::Empty => CellValue::EMPTY,
        DataRef::SharedString(text) => (*text).to_owned().into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone().into()
        }
        DataRef::Error(error) => error.to_string().into(),
        DataRef::Bool(boolean) => CellValue::Number(f64::from(*boolean)),
        DataRef::Int(number) => number.to_string().into(),
        DataRef::Float(number) => CellValue::Number(*number),
        DataRef::DateTime(time) => format_time(time).into(),
    }
}

/// Formats a date, a timestamp, a time of day, or a duration such as `36:00:00`.
fn format_time(time: &ExcelDateTime) -> String {
    let day_count = time.as_f64();
    if time.is_duration() || (0.0..1.0).contains(&day_count) {
        let sign = if day_count < 0.0 { "-" } else { "" };
        let milliseconds = (day_count.abs() * MILLISECONDS_PER_DAY).round() as u64;
        let seconds = milliseconds / 1000;
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        let text = format!("{sign}{hour:02}:{minute:02}:{second:02}.{:03}", milliseconds % 1000);
        return text.trim_suffix(".000").to_owned();
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let date = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into());
    let datetime = date.and_then(|date| {
        date.and_hms_milli_opt(hour.into(), minute.into(), second.into(), milli.into())
    });
    datetime.map_or(format!("{year}-{month:02}-{day:02}"), format_datetime)
}
