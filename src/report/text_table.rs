//! Tables of text, formatted in aligned columns.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::message::Message;
use crate::util::text::sanitize_line;

/// Rows of cells. Python and the playground receive it as JSON and render it as HTML.
#[derive(Serialize)]
pub struct TextTable {
    /// The header comes first. There is at least one row, and all rows have the same length.
    pub rows: Vec<Vec<String>>,
    /// The number of leading columns that are left-aligned. The others are right-aligned.
    #[serde(rename = "left")]
    pub left_aligned_count: usize,
}

impl TextTable {
    pub fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        body: impl IntoIterator<Item = Vec<String>>,
        left_aligned_count: usize,
    ) -> Self {
        let mut rows = vec![header.into_iter().map_into().collect()];
        rows.extend(body);
        Self { rows, left_aligned_count }
    }
}

/// Writes one line per row, with each column padded to the display width of its widest cell.
impl fmt::Display for TextTable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let sanitize_row =
            |row: &Vec<String>| row.iter().map(|cell| sanitize_line(cell)).collect_vec();
        let rows = self.rows.iter().map(sanitize_row).collect_vec();
        let column_widths = (0..rows[0].len())
            .map(|column_index| rows.iter().map(|row| row[column_index].width()).max().unwrap_or(0))
            .collect_vec();
        let pad_cell = |(column_index, cell): (usize, &String)| {
            let padding = " ".repeat(column_widths[column_index] - cell.width());
            if column_index < self.left_aligned_count {
                format!("{cell}{padding}")
            } else {
                format!("{padding}{cell}")
            }
        };
        for row in &rows {
            writeln!(formatter, "{}", row.iter().enumerate().map(pad_cell).join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// A table and the notes below it.
pub struct ReportSection {
    pub table: TextTable,
    pub notes: Vec<Message>,
}

impl ReportSection {
    /// Returns the notes, each sanitized and followed by a newline.
    pub fn format_note_lines(&self) -> Message {
        let mut lines = Message::default();
        for note in &self.notes {
            lines.push(note.to_sanitized_line());
            lines.push("\n");
        }
        lines
    }
}
