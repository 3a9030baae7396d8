//! The mapping from a row's index to its line in the source.

/// Each row's line number, run-length encoded: consecutive lines share one entry.
#[derive(Clone, Debug, Default)]
pub struct LineNumberMap {
    runs: Vec<LineRun>,
}

/// The start of a run of rows that are on consecutive lines.
#[derive(Clone, Copy, Debug, Default)]
struct LineRun {
    first_row: usize,
    first_line: u64,
}

impl LineRun {
    #[inline]
    fn line_at(self, row: usize) -> u64 {
        self.first_line + (row - self.first_row) as u64
    }
}

impl LineNumberMap {
    /// Records that `row` is on `line`. Rows must be pushed in ascending order.
    #[inline]
    pub fn push(&mut self, row: usize, line: u64) {
        if self.runs.last().is_none_or(|run| run.line_at(row) != line) {
            self.runs.push(LineRun { first_row: row, first_line: line });
        }
    }

    /// Appends the rows of `other`, the first of which gets the index `row_offset`.
    pub fn append(&mut self, row_offset: usize, other: Self) {
        for run in other.runs {
            self.push(row_offset + run.first_row, run.first_line);
        }
    }

    pub fn take_rows(&self, row_indices: &[usize]) -> Self {
        let mut line_numbers = Self::default();
        for (new_row, old_row) in row_indices.iter().enumerate() {
            line_numbers.push(new_row, self.get(*old_row));
        }
        line_numbers
    }

    /// Returns the line of `row`. Rows that were not read from a file are numbered from 0.
    #[inline]
    pub fn get(&self, row: usize) -> u64 {
        let run_index = self.runs.partition_point(|run| run.first_row <= row).checked_sub(1);
        run_index.map_or_default(|index| self.runs[index]).line_at(row)
    }
}
