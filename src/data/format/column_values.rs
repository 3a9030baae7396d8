//! The decoded values of one column of a Parquet file or a data frame.

use super::dictionary_cells::DictionaryCells;
use crate::data::parse::cell::CellValue;

/// One column's values in consecutive rows.
pub enum ColumnValues {
    /// NaN represents a missing value.
    Numbers(Vec<f64>),
    Cells(DictionaryCells),
}

impl ColumnValues {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Cells(cells) => cells.codes.len(),
        }
    }

    pub(super) fn get_cell(&self, row: usize) -> CellValue<'_> {
        match self {
            Self::Numbers(numbers) => to_number_cell(numbers[row]),
            Self::Cells(cells) => match cells.get(row) {
                CellValue::Text(text) => CellValue::Text(text[..].into()),
                cell => cell.clone(),
            },
        }
    }

    pub(super) fn iter_cells(&self) -> impl Iterator<Item = CellValue<'_>> {
        (0..self.len()).map(|row| self.get_cell(row))
    }

    pub(super) fn take_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(rows.iter().map(|row| numbers[*row]).collect()),
            Self::Cells(cells) => Self::Cells(DictionaryCells {
                dictionary: cells.dictionary.clone(),
                codes: rows.iter().map(|row| cells.codes[*row]).collect(),
            }),
        }
    }
}

/// NaN gives an empty cell.
pub fn to_number_cell(number: f64) -> CellValue<'static> {
    if number.is_nan() { CellValue::EMPTY } else { CellValue::Number(number) }
}
