//! Builds a `RowBatch` from cells, either row by row or column by column.

use std::cmp::Reverse;

use super::cell::{CellValue, parse_boolean};
use super::decimal_separator::{ExampleCell, ParsedBatch, SeparatorEvidence};
use super::number::{Decimal, ParsedNumber};
use super::read_plan::ReadPlan;
use super::row_rules::ColumnCondition;
use super::skipped_rows::{SkipReason, SkippedRowCounts};
use super::summary_rows::Totals;
use super::table_fold::LabelledBatch;
use super::total_label::{LabelCell, TotalLabel};
use crate::data::batch::RowBatch;
use crate::data::keys::key_column::KeyColumn;
use crate::data::line_numbers::LineNumberMap;
use crate::failure::{Failure, Result};
use crate::message::{OptionRef, message};

/// The maximum number of a cell's characters that an error message quotes.
const MAX_QUOTED_CHARS: usize = 60;

pub struct BatchBuilder<'a> {
    plan: &'a ReadPlan<'a>,
    /// Indexed by `ColumnUsage::numeric_index`, so that a parser need not branch on a column's
    /// role. [`Self::finish`] moves each buffer into the named field of the batch.
    pub numeric_columns: Vec<Vec<f64>>,
    /// Indexed by `ColumnUsage::key_index`.
    key_columns: Vec<KeyColumn>,
    pub line_numbers: LineNumberMap,
    /// See [`RowBatch::start_line`].
    pub start_line: Option<u64>,
    row_count: usize,
    /// The decimal separator, once an option or a number has determined it.
    pub resolved_separator: Option<Decimal>,
    /// The separator with which an ambiguous number, such as `1.234`, is read.
    assumed_separator: Decimal,
    evidence: SeparatorEvidence,
    label_cells: Vec<LabelCell>,
    pub skipped: SkippedRowCounts,
}

impl<'a> BatchBuilder<'a> {
    pub fn new(plan: &'a ReadPlan<'a>, assumed_separator: Decimal, row_capacity: usize) -> Self {
        let value_columns = plan.selection.value_columns.iter();
        Self {
            plan,
            numeric_columns: value_columns.map(|_| Vec::with_capacity(row_capacity)).collect(),
            key_columns: vec![KeyColumn::default(); plan.key_column_count],
            line_numbers: LineNumberMap::default(),
            start_line: None,
            row_count: 0,
            resolved_separator: plan.explicit_separator,
            assumed_separator,
            evidence: SeparatorEvidence::default(),
            label_cells: Vec::new(),
            skipped: SkippedRowCounts::default(),
        }
    }

    /// Returns whether a row that is not blank meets every condition, and counts it if not.
    /// `get_cell` returns the row's cell in a column.
    pub fn select_row<'c>(&mut self, line: u64, get_cell: impl Fn(usize) -> CellValue<'c>) -> bool {
        let plan = self.plan;
        let is_selected =
            plan.rules.conditions.iter().all(|ColumnCondition { column, comparison, .. }| {
                let cell = get_cell(*column);
                comparison.is_satisfied(&cell.to_text(), || self.parse_tested_cell(&cell, line))
            });
        self.skipped.add_rows(SkipReason::Filtered, usize::from(!is_selected));
        is_selected
    }

    /// Returns the number in a `cell` that a condition tests, or `None` if it has none.
    fn parse_tested_cell(&mut self, cell: &CellValue, line: u64) -> Option<f64> {
        let number = cell.parse_number();
        if matches!(number, ParsedNumber::Ambiguous { .. }) {
            let to_example = || ExampleCell { text: format_cell_excerpt(cell), line };
            self.evidence.ambiguous_cell.get_or_insert_with(to_example);
        }
        let value = number.to_value(self.assumed_separator);
        let value = value.or_else(|| parse_boolean(&cell.to_text()))?;
        (!self.plan.rules.missing_codes.contains_number(value)).then_some(value)
    }

    /// Starts a batch of `row_count` rows that is read column by column, and sets `line_numbers`.
    /// Returns the indices of the rows to push, or `None` for all. `get_cell` takes a column and a
    /// row.
    pub fn select_rows<'c>(
        &mut self,
        first_row_number: u64,
        row_count: usize,
        get_cell: impl Fn(usize, usize) -> CellValue<'c>,
    ) -> Option<Vec<usize>> {
        self.start_line = Some(first_row_number);
        self.line_numbers.push(0, first_row_number);
        if self.plan.rules.conditions.is_empty() {
            return None;
        }
        let rows = (0..row_count).filter(|row| {
            self.select_row(first_row_number + *row as u64, |column| get_cell(column, *row))
        });
        let rows: Vec<_> = rows.collect();
        self.line_numbers = self.line_numbers.take_rows(&rows);
        Some(rows)
    }

    /// Appends a whole row, unless it is blank or fails a condition. Cells beyond the header's width are annotations,
    /// and are ignored.
    pub fn push_record(&mut self, cells: &[CellValue], line: u64) -> Result<()> {
        let get_cell = |column: usize| cells.get(column).cloned().unwrap_or(CellValue::EMPTY);
        if cells.iter().all(CellValue::is_empty) || !self.select_row(line, get_cell) {
            return Ok(());
        }
        for (column, cell) in cells.iter().enumerate().take(self.plan.column_usages.len()) {
            self.push_cell(cell, line, column)?;
        }
        self.end_row(line);
        self.resize_columns();
        Ok(())
    }

    /// Appends one cell to the current row.
    #[inline(never)]
    pub fn push_cell(&mut self, cell: &CellValue, line: u64, column: usize) -> Result<()> {
        let usage = self.plan.column_usages[column];
        if let Some(numeric_index) = usage.numeric_index {
            let value = self.parse_numeric_cell(cell, self.row_count, line, column)?;
            self.numeric_columns[numeric_index].push(value);
        }
        if usage.key_index.is_some() || matches!(cell, CellValue::Text(_)) {
            self.push_key_cell(&cell.to_text(), line, column)?;
        }
        Ok(())
    }

    /// Returns the value of `cell`, or NaN if it is missing, and records any evidence of the
    /// decimal separator.
    fn parse_numeric_cell(
        &mut self,
        cell: &CellValue,
        row: usize,
        line: u64,
        column: usize,
    ) -> Result<f64> {
        let explicit_separator = self.plan.explicit_separator;
        let to_example = || ExampleCell { text: format_cell_excerpt(cell), line };
        match cell.parse_number() {
            _ if *cell == CellValue::UncalculatedFormula => {
                Err(self.invalid_cell_error(cell, line, column))
            }
            ParsedNumber::Missing => Ok(f64::NAN),
            _ if let CellValue::Text(text) = cell
                && self.plan.rules.missing_codes.contains_text(text.trim_ascii()) =>
            {
                Ok(f64::NAN)
            }
            ParsedNumber::SeparatorIndependent(value) if !value.is_infinite() => Ok(value),
            ParsedNumber::Ambiguous { point, comma } => {
                self.evidence.ambiguous_cell.get_or_insert_with(to_example);
                Ok(if self.assumed_separator == Decimal::Point { point } else { comma })
            }
            ParsedNumber::RequiresSeparator(separator, value)
                if explicit_separator.is_none_or(|explicit| explicit == separator) =>
            {
                self.evidence.unambiguous_cells.get_mut(separator).get_or_insert_with(to_example);
                self.resolved_separator.get_or_insert(separator);
                Ok(value)
            }
            _ if let Some(value) = parse_boolean(&cell.to_text()) => Ok(value),
            _ if self.plan.rules.totals != Some(Totals::Keep)
                && let Some(label @ TotalLabel::Total) = TotalLabel::from_text(&cell.to_text()) =>
            {
                self.push_label(row, column, label, &cell.to_text());
                Ok(f64::NAN)
            }
            _ => Err(self.invalid_cell_error(cell, line, column)),
        }
    }

    /// Returns the error for a `cell` that [`Self::parse_numeric_cell`] rejects.
    #[cold]
    fn invalid_cell_error(&self, cell: &CellValue, line: u64, column: usize) -> Failure {
        let text = format_cell_excerpt(cell);
        let message = if *cell == CellValue::UncalculatedFormula {
            message!(
                "the formula has no stored value. Open the workbook in a spreadsheet program, and \
                 save it."
            )
        } else if let ParsedNumber::RequiresSeparator(required, _) = cell.parse_number()
            && let Some(explicit) = self.plan.explicit_separator
        {
            message!(
                "`{text}` requires {required}, got {explicit}. Correct the cell or the option.",
                required = required.to_option_ref(),
                explicit = explicit.to_option_ref()
            )
        } else if text.contains(char::REPLACEMENT_CHARACTER) {
            message!(
                "`{text}` is not UTF-8. Name the file's encoding, as in {example}.",
                example = OptionRef::with_value("encoding", "windows-1252")
            )
        } else {
            message!(
                "`{text}` is not a finite number. Correct it, or use {declare} if it marks a \
                 missing value.",
                declare = OptionRef::with_value("na", text.as_str())
            )
        };
        let location = self.plan.error_context.format_location(line);
        let column_name = &self.plan.columns[column].name;
        Failure::data(message).with_context(format!("{location}, column `{column_name}`"))
    }

    /// Appends `text` to the current row's key if `column` is a key column, and checks whether it
    /// labels a total.
    #[inline(always)]
    pub fn push_key_cell(&mut self, text: &[u8], line: u64, column: usize) -> Result<()> {
        if let Some(key_index) = self.plan.column_usages[column].key_index {
            self.plan.check_id_length(text, line)?;
            self.key_columns[key_index].extend_key(text);
        }
        if let Some(label) = self.plan.detect_total_label(text, column) {
            self.push_label(self.row_count, column, label, text);
        }
        Ok(())
    }

    #[inline(never)]
    fn push_label(&mut self, row: usize, column: usize, label: TotalLabel, text: &[u8]) {
        self.label_cells.push(LabelCell { row, column, label, text: text.into() });
    }

    /// Parses a whole numeric column. `line_numbers` must already be set.
    pub fn parse_numeric_column<'c>(
        &mut self,
        cells: impl Iterator<Item = CellValue<'c>>,
        column: usize,
    ) -> Result<Vec<f64>> {
        let values = cells.enumerate().map(|(row, cell)| {
            self.parse_numeric_cell(&cell, row, self.line_numbers.get(row), column)
        });
        values.collect()
    }

    /// Like [`Self::push_key_cell`], for a whole column in which each row is one of `codes` into
    /// `dictionary`. `line_numbers` must already be set.
    pub fn push_key_column(
        &mut self,
        dictionary: &[CellValue],
        codes: &[u32],
        column: usize,
    ) -> Result<()> {
        let keys: KeyColumn = dictionary.iter().map(CellValue::to_text).collect();
        let labels: Vec<_> = keys
            .iter()
            .map(|key| Some((self.plan.detect_total_label(key, column)?, key)))
            .collect();
        if labels.iter().any(Option::is_some) {
            for (row, code) in codes.iter().enumerate() {
                if let Some((label, text)) = labels[*code as usize] {
                    self.push_label(row, column, label, text);
                }
            }
        }
        let Some(key_index) = self.plan.column_usages[column].key_index else { return Ok(()) };
        let has_oversized_key =
            keys.iter().any(|key| key.len() > crate::data::limits::MAX_ID_BYTES);
        self.key_columns[key_index] = keys.with_dictionary_codes(codes.to_vec());
        if has_oversized_key {
            for (row, key) in self.key_columns[key_index].iter().enumerate() {
                self.plan.check_id_length(key, self.line_numbers.get(row))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn end_row(&mut self, line: u64) {
        self.line_numbers.push(self.row_count, line);
        self.key_columns.iter_mut().for_each(KeyColumn::finish_key);
        self.row_count += 1;
    }

    /// Pads a short row with missing values, or discards the values that a blank row pushed.
    pub fn resize_columns(&mut self) {
        self.numeric_columns.iter_mut().for_each(|values| values.resize(self.row_count, f64::NAN));
    }

    /// Returns the batch, with NaN for each declared missing-value code.
    pub fn finish(mut self) -> ParsedBatch {
        let plan = self.plan;
        self.copy_repeated_columns();
        // Of the labels in one row, the strongest is kept.
        self.label_cells.sort_by_key(|cell| (cell.row, Reverse(cell.label), cell.column));
        self.label_cells.dedup_by_key(|cell| cell.row);
        let mut batch = RowBatch {
            keys: plan.key_part_indices.map(|indices| self.take_composite_key(indices)),
            line_numbers: self.line_numbers,
            start_line: self.start_line,
            skipped: self.skipped,
            ..RowBatch::empty(plan.selection)
        };
        for (column, values) in batch.values.iter_mut().zip(self.numeric_columns) {
            *column = values;
            plan.rules.missing_codes.replace_with_nan(column);
        }
        let batch = LabelledBatch { batch, labels: self.label_cells };
        ParsedBatch { batch, evidence: self.evidence }
    }

    /// Fills the remaining buffers of each column that has several numeric roles.
    fn copy_repeated_columns(&mut self) {
        for (index, column) in self.plan.selection.value_columns.iter().enumerate() {
            if let Some(parsed_index) = self.plan.column_usages[*column].numeric_index
                && parsed_index != index
            {
                self.numeric_columns[index] = self.numeric_columns[parsed_index].clone();
            }
        }
    }

    /// Joins the key buffers at `key_indices`. A buffer is moved, unless another key also needs it.
    fn take_composite_key(&mut self, key_indices: &[usize]) -> KeyColumn {
        let parts = key_indices.iter().map(|index| {
            let part = &mut self.key_columns[*index];
            if self.plan.is_shared_key(*index) { part.clone() } else { std::mem::take(part) }
        });
        KeyColumn::from_key_parts(parts.collect())
    }
}

fn format_cell_excerpt(cell: &CellValue) -> String {
    String::from_utf8_lossy(&cell.to_text()).escape_debug().take(MAX_QUOTED_CHARS).collect()
}
