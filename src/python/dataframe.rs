//! Reads a table through the Python package's adapter, a column at a time.

use std::ops::Range;
use std::sync::Arc;

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::data::{
    CellValue, ColumnValues, DataFrame, DataFrameColumn, DictionaryCells, KeyColumn, RowNames,
    TextUsage,
};
use crate::failure::{Failure, Result};

/// A column of keys: a tuple `(codes, categories)` in Python.
#[derive(FromPyObject)]
pub struct LabelArray<'py>(PyReadonlyArray1<'py, i64>, Option<Vec<String>>);

impl LabelArray<'_> {
    /// Without categories, each code is itself an integer key. With them, it is an index, and one
    /// that is out of range is a missing value.
    pub fn to_key_column(&self) -> PyResult<KeyColumn> {
        let Self(codes, categories) = self;
        let codes = codes.as_slice()?.iter();
        let Some(categories) = categories else { return Ok(codes.map(i64::to_string).collect()) };
        let dictionary: KeyColumn = categories.iter().map(String::as_str).chain([""]).collect();
        let indices = codes.map(|code| (*code as usize).min(categories.len()) as u32);
        Ok(dictionary.with_dictionary_codes(indices.collect()))
    }
}

/// A column that Python has converted. Its rows are copied a batch at a time.
enum PythonColumn {
    Numbers(Py<PyArray1<f64>>),
    Integers(Py<PyArray1<i64>>),
    /// Each row's code, and a dictionary whose last entry is for a missing value.
    Labels(Py<PyArray1<i64>>, Arc<Vec<CellValue<'static>>>),
}

impl PythonColumn {
    /// `column` is an array of floats or a [`LabelArray`].
    fn from_python(column: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(numbers) = column.cast::<PyArray1<f64>>() {
            return Ok(Self::Numbers(numbers.clone().unbind()));
        }
        let LabelArray(codes, categories) = column.extract()?;
        let codes = Bound::clone(&codes).unbind();
        let Some(categories) = categories else { return Ok(Self::Integers(codes)) };
        let entries = categories.into_iter().map(CellValue::from).chain([CellValue::EMPTY]);
        Ok(Self::Labels(codes, Arc::new(entries.collect())))
    }
}

impl DataFrameColumn for PythonColumn {
    fn count_rows(&self) -> usize {
        Python::attach(|python| match self {
            Self::Numbers(numbers) => numbers.bind(python).len(),
            Self::Integers(codes) | Self::Labels(codes, _) => codes.bind(python).len(),
        })
    }

    fn has_text(&self) -> bool {
        !matches!(self, Self::Numbers(_))
    }

    fn read_rows(&self, row_range: Range<usize>) -> Result<ColumnValues> {
        Ok(ColumnValues::Cells(match self {
            Self::Numbers(numbers) => {
                return copy_rows(numbers, row_range).map(ColumnValues::Numbers);
            }
            Self::Integers(integers) => {
                let entries = copy_rows(integers, row_range)?.into_iter().map(|n| Some((n, n)));
                DictionaryCells::from_values(entries, |integer| integer.to_string().into())
            }
            Self::Labels(codes, dictionary) => {
                let codes = copy_rows(codes, row_range)?.into_iter();
                let indices = codes.map(|code| (code as usize).min(dictionary.len() - 1));
                // Each batch scans its whole dictionary, so that is no longer than the batch.
                if dictionary.len() > indices.len() {
                    indices.map(|index| dictionary[index].clone()).collect()
                } else {
                    let codes = indices.map(|index| index as u32).collect();
                    DictionaryCells { dictionary: dictionary.clone(), codes }
                }
            }
        }))
    }
}

fn copy_rows<T: Element + Copy>(
    array: &Py<PyArray1<T>>,
    row_range: Range<usize>,
) -> Result<Vec<T>> {
    let rows = Python::attach(|python| {
        let array = array.bind(python).try_readonly().ok()?;
        Some(array.as_slice().ok()?.get(row_range)?.to_vec())
    });
    rows.ok_or_else(|| Failure::data("a column of the DataFrame changed while it was being read."))
}

/// Wraps a Python `callback` from a row's index to its name. If it raises, the name is the index.
pub fn wrap_row_name_callback(callback: Py<PyAny>) -> RowNames {
    RowNames(Arc::new(move |row_index| {
        Python::attach(|python| callback.call1(python, (row_index,))?.extract(python))
            .unwrap_or(row_index.to_string())
    }))
}

pub struct PythonDataFrame(pub Py<PyAny>);

impl PythonDataFrame {
    /// Runs `operation` on the table with the GIL held. An exception becomes a [`Failure::Data`].
    fn with_table<T>(&self, operation: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> Result<T> {
        Python::attach(|python| {
            operation(self.0.bind(python))
                .map_err(|cause| Failure::data(cause.value(python).to_string()))
        })
    }
}

impl DataFrame for PythonDataFrame {
    fn sample_columns(&self, row_count: usize) -> Result<Vec<(String, ColumnValues)>> {
        let columns: Vec<_> = self.with_table(|table| {
            let samples: Vec<(String, Bound<PyAny>)> =
                table.call_method1("sample_columns", (row_count,))?.extract()?;
            let convert = |(name, sample)| Ok((name, PythonColumn::from_python(&sample)?));
            samples.into_iter().map(convert).collect()
        })?;
        let read_sample = |(name, column): (String, PythonColumn)| {
            Ok((name, column.read_rows(0..column.count_rows())?))
        };
        columns.into_iter().map(read_sample).collect()
    }

    fn convert_column(
        &self,
        column_index: usize,
        usage: TextUsage,
    ) -> Result<Box<dyn DataFrameColumn>> {
        let arguments = (column_index, usage.is_key, usage.has_condition);
        let column = self.with_table(|table| {
            PythonColumn::from_python(&table.call_method1("convert_column", arguments)?)
        })?;
        Ok(Box::new(column))
    }

    fn contains_text(
        &self,
        column_index: usize,
        predicate: &dyn Fn(&[u8]) -> bool,
    ) -> Result<bool> {
        self.with_table(|table| {
            for block in table.call_method1("iter_text_blocks", (column_index,))?.try_iter()? {
                let block: PyBackedBytes = block?.extract()?;
                if block.split(|byte| *byte == 0).any(|text| predicate(text.trim_ascii())) {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    fn row_names(&self) -> Option<RowNames> {
        let callback = self
            .with_table(|table| Ok(table.getattr("row_names")?.extract::<Option<Py<PyAny>>>()?));
        callback.ok().flatten().map(wrap_row_name_callback)
    }
}
