//! Summarises a table's batches, and applies the rules that depend on more than one batch.
//!
//! A batch with no summary label, as nearly all are, is summarised on the thread that parsed it. Any
//! other batch is kept until the rows above it have been merged, since their sums decide its rows.

use itertools::Itertools;

use super::column_scan::{ColumnSum, Extremes, scan_column};
use super::error_context::RowErrorContext;
use super::missing_codes::SentinelScan;
use super::skipped_rows::SkipReason;
use super::summary_rows::{AmbiguousRow, SummaryRowDetector, Totals};
use super::total_label::LabelCell;
use crate::data::batch::{RowBatch, SummariseFn};
use crate::data::merge::Merge;
use crate::failure::{Failure, Result};
use crate::message::{OptionRef, message};
use crate::numeric::decimal::round_to_significant_digits;
use crate::util::parallel::run_sequentially;

/// A batch that may still contain summary rows.
#[derive(Clone)]
pub struct LabelledBatch {
    pub batch: RowBatch,
    /// One for each labelled row, in row order.
    pub labels: Vec<LabelCell>,
}

/// The summary of consecutive data rows, and the scans of their value columns.
struct ScannedSummary<T> {
    summary: T,
    has_rows: bool,
    sums: Vec<ColumnSum>,
    sentinels: Vec<SentinelScan>,
}

impl<T> ScannedSummary<T> {
    fn new(batch: RowBatch, summarise: SummariseFn<T>) -> Result<Self> {
        let scans = batch.values.iter().map(|values| {
            let (sum, extremes) = scan_column(values);
            (sum, SentinelScan::new(values, extremes, &batch.line_numbers))
        });
        let (sums, sentinels) = scans.unzip();
        Ok(Self { has_rows: batch.len() > 0, summary: summarise(batch)?, sums, sentinels })
    }
}

impl<T: Merge> Merge for ScannedSummary<T> {
    fn merge(&mut self, other: Self) -> Result<()> {
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, other_sum)| *sum += other_sum);
        self.sentinels.iter_mut().zip(other.sentinels).for_each(|(scan, other)| scan.append(other));
        self.has_rows |= other.has_rows;
        self.summary.merge(other.summary)
    }
}

enum Segment<T> {
    Summarised(ScannedSummary<T>),
    Pending(Box<LabelledBatch>),
}

/// The result over consecutive rows of a table.
pub struct TableFold<'a, T> {
    /// The rows from the start of the table, if this result begins there.
    prefix: Option<ResolvedPrefix<'a, T>>,
    /// Otherwise, the rows in order.
    segments: Vec<Segment<T>>,
}

struct ResolvedPrefix<'a, T> {
    total: ScannedSummary<T>,
    detector: SummaryRowDetector,
    summarise: SummariseFn<'a, T>,
}

impl<'a, T: Merge> TableFold<'a, T> {
    /// Creates the result that starts a table. `empty_batch` has its columns, and no rows.
    pub fn start_table(
        empty_batch: RowBatch,
        detector: SummaryRowDetector,
        summarise: SummariseFn<'a, T>,
    ) -> Result<Self> {
        let total = ScannedSummary::new(empty_batch, summarise)?;
        Ok(Self { prefix: Some(ResolvedPrefix { total, detector, summarise }), ..Self::empty() })
    }

    pub fn empty() -> Self {
        Self { prefix: None, segments: Vec::new() }
    }

    pub fn from_batch(rows: LabelledBatch, summarise: SummariseFn<T>) -> Result<Self> {
        let segment = if rows.labels.is_empty() {
            Segment::Summarised(ScannedSummary::new(rows.batch, summarise)?)
        } else {
            Segment::Pending(Box::new(rows))
        };
        Ok(Self { prefix: None, segments: vec![segment] })
    }

    /// Whether any data row has been merged into the start of the table.
    pub fn has_rows(&self) -> bool {
        self.prefix.as_ref().is_some_and(|prefix| prefix.total.has_rows)
    }

    /// Returns the summary of the whole table. Fails if a row is ambiguous, or if one of the value
    /// columns that `checked_column_names` names has an undeclared missing-value code.
    pub fn finish(self, context: RowErrorContext, checked_column_names: &[&str]) -> Result<T> {
        let ResolvedPrefix { total, detector, .. } = self.prefix.expect("the fold starts a table");
        check_sentinels(&total.sentinels, checked_column_names, context)?;
        match detector.into_ambiguous_row() {
            Some(row) => Err(ambiguous_row_error(row, context)),
            None => Ok(total.summary),
        }
    }
}

impl<T: Merge> Merge for TableFold<'_, T> {
    fn merge(&mut self, other: Self) -> Result<()> {
        for segment in other.segments {
            match (&mut self.prefix, self.segments.last_mut(), segment) {
                (Some(prefix), _, segment) => prefix.append_segment(segment)?,
                (_, Some(Segment::Summarised(last)), Segment::Summarised(next)) => {
                    last.merge(next)?
                }
                (_, _, segment) => self.segments.push(segment),
            }
        }
        Ok(())
    }
}

impl<T: Merge> ResolvedPrefix<'_, T> {
    fn append_segment(&mut self, segment: Segment<T>) -> Result<()> {
        let summary = match segment {
            Segment::Summarised(summary) => {
                self.detector.add_unlabelled_rows(&summary.sums);
                summary
            }
            Segment::Pending(rows) => {
                let LabelledBatch { batch, labels } = *rows;
                let summary_rows = self.detector.find_summary_rows(&batch, labels);
                let data_rows = remove_summary_rows(batch, &summary_rows);
                // Results are merged under a lock.
                run_sequentially(|| ScannedSummary::new(data_rows, self.summarise))?
            }
        };
        self.total.merge(summary)
    }
}

/// `summary_rows` is in ascending order.
fn remove_summary_rows(batch: RowBatch, summary_rows: &[usize]) -> RowBatch {
    if summary_rows.is_empty() {
        return batch;
    }
    let mut remaining_rows = summary_rows.iter().peekable();
    let data_rows = (0..batch.len()).filter(|row| remaining_rows.next_if_eq(&row).is_none());
    let mut skipped = batch.skipped;
    skipped.add_rows(SkipReason::TotalRow, summary_rows.len());
    RowBatch { skipped, ..batch.take_rows(&data_rows.collect_vec()) }
}

fn check_sentinels(scans: &[SentinelScan], names: &[&str], context: RowErrorContext) -> Result<()> {
    let outliers = scans.iter().zip(names).flat_map(|(scan, name)| {
        scan.iter_outliers().map(move |sentinel| (sentinel, scan.other_values, name))
    });
    let outliers = outliers.collect_vec();
    let Some((sentinel, Extremes { min, max }, name)) = outliers.first() else { return Ok(()) };
    let format_number = |value: f64| {
        if value.abs() < 1e15 { value.to_string() } else { format!("{value:e}") }
    };
    let codes = outliers.iter().map(|(sentinel, ..)| format_number(sentinel.code)).unique();
    let failure = Failure::data(message!(
        "{code} looks like a code for a missing value, since the column's other values are from \
         {min} to {max}. Use {declare} to skip such rows, or {accept} if it is a real value.",
        code = format_number(sentinel.code),
        min = format_number(round_to_significant_digits(*min, 6)),
        max = format_number(round_to_significant_digits(*max, 6)),
        declare = codes.map(|code| OptionRef::with_value("na", code)).collect_vec(),
        accept = OptionRef::with_value("na", "")
    ));
    let location = context.format_location(sentinel.line);
    Err(failure.with_context(format!("{location}, column `{name}`")))
}

fn ambiguous_row_error(row: AmbiguousRow, context: RowErrorContext) -> Failure {
    let AmbiguousRow { text, line, skipped_line } = row;
    let (subject, contrast) = match skipped_line {
        Some(line) => {
            ("this row", format!(", although those on {} {line} are", context.location_unit))
        }
        None => ("the last row", String::new()),
    };
    let failure = Failure::data(message!(
        "{subject} is labelled `{text}`, but its numbers are not the sum or mean of rows above \
         it{contrast}. Use {keep} to score every row with a summary's label, or {skip} to skip them \
         all.",
        keep = OptionRef::with_value("totals", Totals::Keep.name()),
        skip = OptionRef::with_value("totals", Totals::Skip.name())
    ));
    failure.with_context(context.format_location(line))
}
