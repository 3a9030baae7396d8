//! Copies the value of a merged range, which only its first cell stores, to its other cells.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use calamine::Dimensions;

use crate::data::limits::MAX_ID_BYTES;
use crate::data::parse::cell::CellValue;

pub struct MergedRanges {
    /// The ranges that start below the current row. The next to start is last.
    pending_ranges: Vec<Dimensions>,
    /// The ranges that cover the current row, by the index of their first column.
    active_ranges: BTreeMap<usize, ActiveRange>,
    /// The greatest number of cells in a row so far. A range is not copied past it.
    table_width: usize,
}

struct ActiveRange {
    last_row: u32,
    last_column: usize,
    value: CellValue<'static>,
}

impl MergedRanges {
    pub fn new(mut ranges: Vec<Dimensions>) -> Self {
        ranges.sort_by_key(|range| Reverse(range.start));
        Self { pending_ranges: ranges, active_ranges: BTreeMap::new(), table_width: 0 }
    }

    /// Fills the merged `cells` of the row at `row_index`. Rows must come in ascending order.
    pub fn fill_row(&mut self, row_index: u32, cells: &mut Vec<CellValue<'static>>) {
        self.table_width = self.table_width.max(cells.len());
        self.active_ranges.retain(|_, range| range.last_row >= row_index);
        while let Some(range) = self.pending_ranges.pop_if(|range| range.start.0 <= row_index) {
            let first_column = range.start.1 as usize;
            if range.start.0 == row_index
                && let Some(value) = cells.get(first_column)
            {
                let (last_row, last_column) = (range.end.0, range.end.1 as usize);
                let value = truncate_text(value);
                self.active_ranges
                    .insert(first_column, ActiveRange { last_row, last_column, value });
            }
        }
        // A row with one value is a title or a note. If repeated, it would resemble a header.
        let is_title = self.active_ranges.len() == 1
            && self.active_ranges.keys().all(|column| *column + 1 == cells.len())
            && cells.iter().rev().skip(1).all(CellValue::is_empty);
        if is_title {
            return;
        }
        for (first_column, range) in &self.active_ranges {
            let end_column = range.last_column.saturating_add(1).min(self.table_width);
            cells.resize(cells.len().max(end_column), CellValue::EMPTY);
            cells[*first_column..end_column.max(*first_column)].fill(range.value.clone());
        }
    }
}

/// Bounds the size of each copy. Text that just exceeds the limit on ids is rejected in the same
/// way as longer text.
fn truncate_text(cell: &CellValue<'static>) -> CellValue<'static> {
    match cell {
        CellValue::Text(text) if text.len() > MAX_ID_BYTES => {
            CellValue::Text(text[..=MAX_ID_BYTES].to_vec().into())
        }
        _ => cell.clone(),
    }
}
