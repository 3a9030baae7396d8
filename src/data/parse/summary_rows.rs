//! Decides which labelled rows are summaries of the rows above them. It sees a table's rows in
//! order, so its decisions do not depend on how the table is divided into batches.

use foldhash::HashMap;
use itertools::Itertools;
use smallvec::SmallVec;

use super::column_scan::{ColumnSum, sum_column};
use super::total_label::{LabelCell, TotalLabel};
use crate::data::batch::RowBatch;
use crate::option::choice;

choice! {
    /// What to do with rows that have a label such as "Total" or "Average".
    pub enum Totals as "ACTION" {
        /// Score every such row
        Keep = "keep",
        /// Skip every such row
        Skip = "skip",
    }
}

/// The maximum depth of nested subtotals.
const MAX_LEVEL_COUNT: usize = 8;
/// Allows for single precision, and for six significant digits.
const RELATIVE_TOLERANCE: f64 = 1e-5;
/// A value with more decimals than this is taken to be unrounded.
const MAX_DECIMALS: i32 = 9;
/// An integer may be an exact count, so rounding explains at most these fractions of it.
const MAX_INTEGER_SUMMARY_ERROR: f64 = 0.05;
const MAX_INTEGER_ROWS_ERROR: f64 = 0.01;
/// Five standard deviations of one value's rounding error, in units of its last decimal.
const ROUNDING_ERROR_BOUND: f64 = 1.5;

/// A labelled row that the rules can neither skip nor score.
pub struct AmbiguousRow {
    pub text: String,
    pub line: u64,
    /// The line of a similar row that was skipped as a summary.
    pub skipped_line: Option<u64>,
}

/// What the earlier rows with one label have been.
#[derive(Clone, Copy)]
enum LabelHistory {
    /// One was data, so the label is a category.
    Category,
    /// The one on this line was skipped, on a match that data can give by chance.
    WeakMatch(u64),
}

/// The arithmetic that relates a row to the rows above it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    /// A mean, a copy of one row, or zeros.
    Weak,
    /// A non-zero sum of several rows.
    Strong,
}

pub struct SummaryRowDetector {
    totals: Option<Totals>,
    /// For each compared column, the unit of its values' last decimal.
    rounding_units: Vec<f64>,
    /// The sums of the data rows since the last summary of each level, from the innermost. The last
    /// level is the whole table.
    level_sums: Vec<Vec<ColumnSum>>,
    /// The sums since the last labelled row, which is where a group starts if that row was an
    /// incorrect subtotal.
    sums_since_label: Vec<ColumnSum>,
    /// By column and text.
    label_histories: HashMap<(usize, SmallVec<u8, 24>), LabelHistory>,
    follows_label: bool,
    /// Whether rows that a summary includes may have been filtered out.
    is_filtered: bool,
    first_summary_line: Option<u64>,
    /// The first row of a filtered table that is labelled as a total and does not add up.
    unmatched_total: Option<(LabelCell, u64)>,
    /// A scored row that is ambiguous unless data follows it.
    trailing_row: Option<(LabelCell, u64)>,
    conflicting_row: Option<AmbiguousRow>,
}

impl SummaryRowDetector {
    /// `column_samples` has the first values of each column to compare. `is_filtered` is true if
    /// conditions select the rows.
    pub fn new<'a>(
        totals: Option<Totals>,
        column_samples: impl Iterator<Item = &'a [f64]>,
        is_filtered: bool,
    ) -> Self {
        let find_column_unit = |sample: &[f64]| {
            let values = sample.iter().filter(|value| !value.is_nan());
            values.map(|value| find_rounding_unit(*value)).fold(1.0, f64::min)
        };
        let rounding_units = column_samples.map(find_column_unit).collect_vec();
        let zero_sums = vec![ColumnSum::default(); rounding_units.len()];
        Self {
            totals,
            rounding_units,
            level_sums: vec![zero_sums.clone()],
            sums_since_label: zero_sums,
            label_histories: HashMap::default(),
            follows_label: false,
            is_filtered,
            first_summary_line: None,
            unmatched_total: None,
            trailing_row: None,
            conflicting_row: None,
        }
    }

    /// Adds consecutive rows that have no label, given the sum of each column.
    pub fn add_unlabelled_rows(&mut self, sums: &[ColumnSum]) {
        self.add_sums(sums);
        // A row with no number, such as a footnote, does not separate a summary from the end.
        if sums[0].count > 0 {
            self.follows_label = false;
            self.trailing_row = None;
        }
    }

    fn add_sums(&mut self, sums: &[ColumnSum]) {
        for totals in self.level_sums.iter_mut().chain([&mut self.sums_since_label]) {
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += *sum);
        }
    }

    /// Adds the rows of `batch`, and returns the indices of its summary rows. `labels` is sorted by
    /// row, and has one cell for each labelled row.
    pub fn find_summary_rows(&mut self, batch: &RowBatch, labels: Vec<LabelCell>) -> Vec<usize> {
        let columns = batch.values.iter().take(self.rounding_units.len()).collect_vec();
        let sum_rows = |start: usize, end: usize| -> SmallVec<ColumnSum, 4> {
            columns.iter().map(|column| sum_column(&column[start..end])).collect()
        };
        let mut summary_rows = Vec::new();
        let mut next_row = 0;
        for cell in labels {
            let row = cell.row;
            if cell.label == TotalLabel::Abbreviation && !(self.follows_label && row == next_row) {
                continue;
            }
            self.add_unlabelled_rows(&sum_rows(next_row, row));
            let values = sum_rows(row, row + 1);
            if self.classify_row(cell, &values, batch.line_numbers.get(row)) {
                summary_rows.push(row);
            } else {
                self.add_sums(&values);
            }
            self.sums_since_label.fill(ColumnSum::default());
            next_row = row + 1;
        }
        self.add_unlabelled_rows(&sum_rows(next_row, batch.len()));
        summary_rows
    }

    /// Returns true if the row of `cell` is a summary. Each of `values` is the sum of that one row.
    fn classify_row(&mut self, cell: LabelCell, values: &[ColumnSum], line: u64) -> bool {
        let is_statistic = cell.label <= TotalLabel::Statistic;
        let follows_label = self.follows_label;
        self.follows_label = follows_label || !is_statistic;
        if self.totals == Some(Totals::Skip) {
            self.follows_label = true;
            return true;
        }
        // The row is skipped in any case if it has no numbers.
        if values.iter().all(|value| value.count == 0) {
            return false;
        }
        if !is_statistic && self.match_labelled_row(&cell, values, line) {
            self.first_summary_line.get_or_insert(line);
            self.trailing_row = None;
            return true;
        }
        let is_ambiguous_at_end = match cell.label {
            TotalLabel::Abbreviation | TotalLabel::Statistic => follows_label,
            TotalLabel::Qualified => self.is_filtered || self.first_summary_line.is_some(),
            TotalLabel::Aggregate | TotalLabel::Total => true,
        };
        if values.iter().all(|value| value.count > 0) {
            if self.is_filtered && cell.label >= TotalLabel::Qualified {
                self.unmatched_total.get_or_insert_with(|| (cell.clone(), line));
            }
            self.trailing_row = is_ambiguous_at_end.then_some((cell, line));
        }
        false
    }

    /// Returns true if `values` summarise rows above them, and records the outcome for the label.
    fn match_labelled_row(&mut self, cell: &LabelCell, values: &[ColumnSum], line: u64) -> bool {
        let key = (cell.column, cell.text.clone());
        let history = self.label_histories.get(&key).copied();
        let is_category = matches!(history, Some(LabelHistory::Category));
        let Some((level, strength)) = self.find_matching_level(values, is_category) else {
            if let Some(LabelHistory::WeakMatch(skipped_line)) = history {
                let row = AmbiguousRow::new(cell, line, Some(skipped_line));
                self.conflicting_row.get_or_insert(row);
            }
            self.label_histories.insert(key, LabelHistory::Category);
            return false;
        };
        if strength == Match::Weak {
            self.label_histories.entry(key).or_insert(LabelHistory::WeakMatch(line));
        }
        self.close_level(level);
        true
    }

    /// Returns the innermost level whose rows `values` summarise. Rows of a category match a mean or
    /// a short sum by chance, so they are compared only with the sum of the whole table.
    fn find_matching_level(
        &self,
        values: &[ColumnSum],
        is_category: bool,
    ) -> Option<(usize, Match)> {
        let is_strong = |(_, strength): &(usize, Match)| *strength == Match::Strong;
        let match_level =
            |level: usize| Some((level, self.match_sums(values, &self.level_sums[level])?));
        if is_category {
            return match_level(self.level_sums.len() - 1).filter(is_strong);
        }
        (0..self.level_sums.len()).find_map(match_level).or_else(|| {
            Some((0, self.match_sums(values, &self.sums_since_label)?)).filter(is_strong)
        })
    }

    /// Returns `None` unless each of `values` that is present is the sum or the mean of its column.
    fn match_sums(&self, values: &[ColumnSum], sums: &[ColumnSum]) -> Option<Match> {
        let mut has_mean = false;
        let mut has_strong_sum = false;
        for ((value, rows), unit) in values.iter().zip(sums).zip(&self.rounding_units) {
            if value.count == 0 {
                continue;
            }
            let matches = |divisor| equals_to_rounding(value.sum, *rows, divisor, *unit);
            if rows.count > 0 && matches(1.0) {
                has_strong_sum |= rows.count > 1 && value.sum != 0.0;
            } else if rows.count > 1 && matches(rows.count as f64) {
                has_mean = true;
            } else if rows.count > 0 || value.sum != 0.0 {
                return None;
            }
        }
        let has_rows = sums.iter().any(|rows| rows.count > 0);
        has_rows.then_some(if has_strong_sum && !has_mean { Match::Strong } else { Match::Weak })
    }

    /// Starts new groups at `level` and below. A summary of the whole table so far may be the first
    /// subtotal of a new level.
    fn close_level(&mut self, level: usize) {
        let table_level = self.level_sums.len() - 1;
        if level == table_level && table_level < MAX_LEVEL_COUNT {
            self.level_sums.insert(level, self.sums_since_label.clone());
        }
        let group_level_count = self.level_sums.len() - 1;
        for sums in self.level_sums.iter_mut().take(group_level_count.min(level + 1)) {
            sums.fill(ColumnSum::default());
        }
    }

    /// Returns a row that needs the `totals` option, after the last row of the table was added.
    pub fn into_ambiguous_row(self) -> Option<AmbiguousRow> {
        let trailing_row =
            self.trailing_row.map(|(cell, line)| AmbiguousRow::new(&cell, line, None));
        // In a table that has summaries, this may be a subtotal of rows that were filtered out.
        let unmatched_total = (self.unmatched_total.zip(self.first_summary_line))
            .map(|((cell, line), skipped_line)| AmbiguousRow::new(&cell, line, Some(skipped_line)));
        self.conflicting_row.or(trailing_row).or(unmatched_total)
    }
}

impl AmbiguousRow {
    fn new(cell: &LabelCell, line: u64, skipped_line: Option<u64>) -> Self {
        Self { text: String::from_utf8_lossy(&cell.text).into_owned(), line, skipped_line }
    }
}

/// Whether `value` is `rows.sum / divisor`, allowing for its own rounding and for that of the rows
/// to `row_unit`.
fn equals_to_rounding(value: f64, rows: ColumnSum, divisor: f64, row_unit: f64) -> bool {
    let error = (value - rows.sum / divisor).abs() - RELATIVE_TOLERANCE * value.abs();
    let scale_allowance = |unit: f64, unit_count: f64, max_fraction: f64| {
        if unit < 1.0 { unit * unit_count } else { unit_count.min(max_fraction * value.abs()) }
    };
    let count = rows.count as f64;
    // The total of a single row is rounded in the same way as that row.
    let unit_count =
        (count / 2.0).min(ROUNDING_ERROR_BOUND * count.sqrt()) * (count - 1.0).min(1.0);
    let excess = error - scale_allowance(row_unit, unit_count / divisor, MAX_INTEGER_ROWS_ERROR);
    excess <= 0.5
        && excess <= scale_allowance(find_rounding_unit(value), 0.5, MAX_INTEGER_SUMMARY_ERROR)
}

/// Returns the unit of the last decimal of `value`: 0.01 for 12.33, and 1 for an integer.
fn find_rounding_unit(value: f64) -> f64 {
    let is_exact = |decimals: &i32| {
        let scale = 10f64.powi(*decimals);
        let rounded = (value * scale).round() / scale;
        rounded == value || f64::from(rounded as f32) == value
    };
    10f64.powi(-(0..MAX_DECIMALS).find(is_exact).unwrap_or(MAX_DECIMALS))
}
