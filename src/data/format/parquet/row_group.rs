//! Reads one Parquet row group in batches, column by column.

use itertools::Itertools;
use parquet::basic::{ConvertedType, Type};
use parquet::file::metadata::RowGroupMetaData;
use parquet::schema::types::ColumnDescriptor;

use super::column_reader::{ColumnChunk, ParquetColumnReader, catch_parquet_errors};
use super::part_files::{ParquetPartFile, VirtualColumn};
use super::text_search::may_contain_text;
use crate::data::format::column_batch::ColumnBatch;
use crate::data::format::column_values::ColumnValues;
use crate::data::format::dictionary_cells::DictionaryCells;
use crate::data::merge::Merge;
use crate::data::parse::read_plan::{BatchSink, ReadPlan};
use crate::failure::Result;

/// How every row group of a table is divided into batches.
pub struct BatchLayout {
    /// The name under which each of the table's columns is stored.
    pub column_names: Vec<String>,
    /// The indices of the columns to decode.
    pub selected_columns: Vec<usize>,
    /// The other text columns. Each is decoded only in a row group where it has a summary label.
    pub label_columns: Vec<usize>,
    pub rows_per_batch: usize,
}

pub struct ParquetRowGroup<'a> {
    pub part_file: &'a ParquetPartFile,
    pub metadata: &'a RowGroupMetaData,
    /// The number of rows before this group in its part file.
    pub file_row_offset: u64,
    /// The number of rows before this group in the whole table.
    pub table_row_offset: u64,
}

impl<'a> ParquetRowGroup<'a> {
    pub fn row_count(&self) -> usize {
        self.metadata.num_rows().max(0) as usize
    }

    /// Pushes each batch of the group to `sink`.
    pub fn read_batches<T: Merge>(
        &self,
        plan: &ReadPlan,
        layout: &BatchLayout,
        sink: &mut BatchSink<T>,
    ) -> Result<()> {
        let mut column_indices = layout.selected_columns.clone();
        for column in &layout.label_columns {
            let is_label =
                |text: &[u8]| plan.detect_total_label(text.trim_ascii(), *column).is_some();
            if self.may_contain_text(&layout.column_names[*column], is_label) {
                column_indices.push(*column);
            }
        }
        column_indices.sort_unstable();
        let sources = column_indices.iter().map(|column| {
            let is_numeric = !plan.column_usages[*column].needs_text();
            self.open_column(&layout.column_names[*column], is_numeric, layout.rows_per_batch)
        });
        let mut sources: Vec<_> = sources.try_collect()?;
        for start in (0..self.row_count()).step_by(layout.rows_per_batch) {
            let row_count = layout.rows_per_batch.min(self.row_count() - start);
            let file_row_offset = self.file_row_offset + start as u64;
            let table_row_offset = self.table_row_offset + start as u64;
            let columns = sources.iter_mut().zip(&column_indices).map(|(source, column)| {
                source.read_values(row_count, file_row_offset).map(|values| (*column, values))
            });
            let mut batch = ColumnBatch {
                columns: columns.try_collect()?,
                first_row_number: table_row_offset + 1,
            };
            sink.push_batch(|separator| batch.parse(plan, separator))?;
        }
        Ok(())
    }

    /// Returns the first `row_count` values of the column called `name`.
    pub fn read_first_values(&self, name: &str, row_count: usize) -> Result<ColumnValues> {
        self.open_column(name, true, row_count)?.read_values(row_count, self.file_row_offset)
    }

    /// Returns false if no text in the column called `name` satisfies `predicate`. So does a column
    /// that is absent or unreadable, since only a selected column may cause an error.
    fn may_contain_text(&self, name: &str, predicate: impl Fn(&[u8]) -> bool) -> bool {
        if let Some(column) = self.find_virtual_column(name) {
            return matches!(column, VirtualColumn::Constant(text) if predicate(text.as_bytes()));
        }
        let path = &self.part_file.path;
        let result = ColumnChunk::find(path, self.metadata, name).and_then(|chunk| {
            catch_parquet_errors(path, || {
                Ok(is_text_column(chunk.metadata.column_descr())
                    && may_contain_text(chunk.metadata, chunk.open_pages()?, predicate)?)
            })
        });
        result.unwrap_or(false)
    }

    /// Returns the virtual column called `name`, unless a stored column has that name.
    fn find_virtual_column(&self, name: &str) -> Option<&'a VirtualColumn> {
        let mut columns = self.part_file.virtual_columns.iter();
        let (_, column) = columns.find(|(virtual_name, _)| virtual_name == name)?;
        let mut chunks = self.metadata.columns().iter();
        chunks.all(|chunk| chunk.column_path().string() != name).then_some(column)
    }

    fn open_column(
        &self,
        name: &str,
        is_numeric: bool,
        rows_per_batch: usize,
    ) -> Result<ParquetColumnSource<'a>> {
        if let Some(column) = self.find_virtual_column(name) {
            return Ok(ParquetColumnSource::Virtual(column));
        }
        let chunk = ColumnChunk::find(&self.part_file.path, self.metadata, name)?;
        let arrow_type = self.part_file.find_time_type(name);
        let reader = ParquetColumnReader::open(&chunk, arrow_type, is_numeric, rows_per_batch)?;
        Ok(ParquetColumnSource::Stored(Box::new(reader)))
    }
}

pub fn is_text_column(column: &ColumnDescriptor) -> bool {
    column.physical_type() == Type::BYTE_ARRAY && column.converted_type() != ConvertedType::DECIMAL
}

/// The source of one column's values in a row group.
enum ParquetColumnSource<'a> {
    Stored(Box<ParquetColumnReader<'a>>),
    Virtual(&'a VirtualColumn),
}

impl ParquetColumnSource<'_> {
    /// Reads the next `row_count` values, which start at `file_row_offset` in the part file.
    fn read_values(&mut self, row_count: usize, file_row_offset: u64) -> Result<ColumnValues> {
        Ok(ColumnValues::Cells(match self {
            Self::Stored(reader) => match reader.read_numbers(row_count)? {
                Some(numbers) => return Ok(ColumnValues::Numbers(numbers)),
                None => reader.read_cells(row_count)?,
            },
            Self::Virtual(VirtualColumn::Constant(value)) => {
                DictionaryCells::from_constant(value.clone().into(), row_count)
            }
            Self::Virtual(VirtualColumn::RangeIndex { start, step }) => {
                let value_at = |row: u64| i128::from(*start) + i128::from(*step) * i128::from(row);
                let rows = (file_row_offset..).take(row_count);
                rows.map(|row| value_at(row).to_string().into()).collect()
            }
        }))
    }
}
