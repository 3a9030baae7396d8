//! Decodes one column of a Parquet row group into numbers or cells.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use parquet::basic::Type;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{AsBytes, DataType, Int32Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

use super::arrow_schema::ArrowTimeType;
use super::cell_converter::CellConverter;
use super::dictionary::DictionaryReader;
use super::time_format::TimeFormat;
use crate::data::format::column_values::to_number_cell;
use crate::data::format::dictionary_cells::DictionaryCells;
use crate::data::limits::MAX_LINE_BYTES;
use crate::data::parse::cell::CellValue;
use crate::failure::{Failure, Result, bail_data, bail_usage};
use crate::util::panic_guard::catch_panic;

/// A column may expand to this many bytes per row, plus one value of [`MAX_LINE_BYTES`].
const MAX_MEAN_VALUE_BYTES: i64 = 256;

/// Runs `operation`, and converts an error or a panic into a `Failure`. The parquet crate reports
/// most damage as an error, but some by panicking.
pub fn catch_parquet_errors<T>(
    path: &Path,
    operation: impl FnOnce() -> parquet::errors::Result<T>,
) -> Result<T> {
    let cause = match catch_panic(operation) {
        Some(Ok(value)) => return Ok(value),
        Some(Err(ParquetError::General(cause))) => cause,
        Some(Err(cause)) => cause.to_string(),
        None => "it is damaged".to_owned(),
    };
    Err(Failure::data(format!("{}: cannot read this as Parquet: {cause}.", path.display())))
}

/// The stored values of one column in one row group.
pub struct ColumnChunk<'a> {
    path: &'a Path,
    pub metadata: &'a ColumnChunkMetaData,
    row_count: usize,
}

impl<'a> ColumnChunk<'a> {
    /// Finds the column called `name` in `group`, which is in the file at `path`.
    pub fn find(path: &'a Path, group: &'a RowGroupMetaData, name: &str) -> Result<Self> {
        let file_name = path.display();
        let chunk = group.columns().iter().find(|chunk| chunk.column_path().string() == name);
        let Some(chunk) = chunk.filter(|chunk| chunk.column_descr().max_rep_level() == 0) else {
            bail_data!("{file_name}: there is no column `{name}` with one value per row.");
        };
        let max_size = group
            .num_rows()
            .saturating_mul(MAX_MEAN_VALUE_BYTES)
            .saturating_add(MAX_LINE_BYTES as i64);
        if chunk.uncompressed_size() > max_size {
            bail_usage!(
                "{file_name}: column `{name}` expands past the limit of 16 MB in one value. Choose \
                 another column."
            );
        }
        Ok(Self { path, metadata: chunk, row_count: group.num_rows() as usize })
    }

    /// Each page reader opens the file again, since cloned handles share their position.
    pub fn open_pages(&self) -> parquet::errors::Result<SerializedPageReader<File>> {
        let file = Arc::new(File::open(self.path)?);
        SerializedPageReader::new(file, self.metadata, self.row_count, None)
    }
}

/// A reader of one column in one row group.
pub struct ParquetColumnReader<'a> {
    path: &'a Path,
    converter: CellConverter,
    reader: ColumnReader,
    /// While this is `Some`, cells are read from it instead of from `reader`.
    dictionary_state: Option<DictionaryState>,
}

struct DictionaryState {
    /// The dictionary's values, followed by an entry for null.
    dictionary: Arc<Vec<CellValue<'static>>>,
    code_reader: ColumnReaderImpl<Int32Type>,
    rows_read: usize,
}

impl<'a> ParquetColumnReader<'a> {
    /// Opens `chunk`, to be read up to `rows_per_batch` rows at a time. See
    /// [`CellConverter::is_numeric`].
    pub fn open(
        chunk: &ColumnChunk<'a>,
        arrow_type: Option<&ArrowTimeType>,
        is_numeric: bool,
        rows_per_batch: usize,
    ) -> Result<Self> {
        let path = chunk.path;
        let open_pages = || chunk.open_pages();
        let descriptor = chunk.metadata.column_descr_ptr();
        let time_format = TimeFormat::from_column(&descriptor, arrow_type);
        let converter = CellConverter { descriptor: descriptor.clone(), time_format, is_numeric };
        let from_reader =
            |reader| Self { path, converter: converter.clone(), reader, dictionary_state: None };
        let pages = Box::new(catch_parquet_errors(path, open_pages)?);
        let mut column_reader = from_reader(get_column_reader(descriptor.clone(), pages));
        // Each batch scans the whole dictionary, so one that is longer than a batch saves no time.
        let open_dictionary = || DictionaryReader::open(&descriptor, open_pages()?, rows_per_batch);
        if (!is_numeric || descriptor.physical_type() == Type::BYTE_ARRAY)
            && let Some(dictionary_reader) = catch_parquet_errors(path, open_dictionary)?
        {
            let DictionaryReader { value_count, value_reader, code_reader } = dictionary_reader;
            let cells = from_reader(value_reader).read_decoded_cells(value_count)?;
            let entries = (0..value_count).map(|index| cells.get(index).clone());
            let dictionary = Arc::new(entries.chain([CellValue::EMPTY]).collect());
            column_reader.dictionary_state =
                Some(DictionaryState { dictionary, code_reader, rows_read: 0 });
        }
        Ok(column_reader)
    }

    /// Reads `row_count` numbers, with NaN for null. Returns `None`, and reads nothing, unless the
    /// column holds floats or plain integers.
    pub fn read_numbers(&mut self, row_count: usize) -> Result<Option<Vec<f64>>> {
        let is_plain = self.converter.is_plain_integer();
        let max_level = self.converter.descriptor.max_def_level();
        if !self.converter.is_numeric {
            return Ok(None);
        }
        catch_parquet_errors(self.path, || {
            Ok(Some(match &mut self.reader {
                ColumnReader::DoubleColumnReader(reader) => {
                    read_exact_values(reader, row_count, max_level, f64::NAN, |value| value)?
                }
                ColumnReader::FloatColumnReader(reader) => {
                    read_exact_values(reader, row_count, max_level, f64::NAN, f64::from)?
                }
                ColumnReader::Int32ColumnReader(reader) if is_plain => {
                    read_exact_values(reader, row_count, max_level, f64::NAN, f64::from)?
                }
                ColumnReader::Int64ColumnReader(reader) if is_plain => {
                    read_exact_values(reader, row_count, max_level, f64::NAN, |value| value as f64)?
                }
                _ => return Ok(None),
            }))
        })
    }

    /// Reads `row_count` cells, as dictionary codes for as long as the pages are
    /// dictionary-encoded.
    pub fn read_cells(&mut self, row_count: usize) -> Result<DictionaryCells> {
        if let Some(DictionaryState { dictionary, code_reader, rows_read }) =
            &mut self.dictionary_state
        {
            let max_level = self.converter.descriptor.max_def_level();
            let null_code = dictionary.len() as u32 - 1;
            let codes = catch_parquet_errors(self.path, || {
                read_available_values(code_reader, row_count, max_level, null_code, |code| {
                    code as u32
                })
            })?;
            if codes.len() == row_count {
                *rows_read += row_count;
                return Ok(DictionaryCells { dictionary: dictionary.clone(), codes });
            }
        }
        if let Some(DictionaryState { rows_read, .. }) = self.dictionary_state.take() {
            catch_parquet_errors(self.path, || skip_rows(&mut self.reader, rows_read))?;
        }
        self.read_decoded_cells(row_count)
    }

    fn read_decoded_cells(&mut self, row_count: usize) -> Result<DictionaryCells> {
        let converter = &self.converter;
        let max_level = converter.descriptor.max_def_level();
        catch_parquet_errors(self.path, || match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => {
                read_exact_cells(reader, row_count, max_level, |boolean| {
                    CellValue::Number(boolean.into())
                })
            }
            ColumnReader::Int32ColumnReader(reader) => {
                read_exact_cells(reader, row_count, max_level, |value| {
                    converter.convert_int32(value)
                })
            }
            ColumnReader::Int64ColumnReader(reader) => {
                read_exact_cells(reader, row_count, max_level, |value| {
                    converter.convert_int64(value)
                })
            }
            ColumnReader::Int96ColumnReader(reader) => {
                read_exact_cells(reader, row_count, max_level, |value| {
                    converter.convert_int96(value)
                })
            }
            ColumnReader::FloatColumnReader(reader) => {
                read_exact_cells(reader, row_count, max_level, |value| {
                    converter.convert_float(value)
                })
            }
            ColumnReader::DoubleColumnReader(reader) => {
                read_exact_cells(reader, row_count, max_level, to_number_cell)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                read_exact_cells(reader, row_count, max_level, |value| {
                    converter.convert_bytes(value)
                })
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                read_exact_cells(reader, row_count, max_level, |value| {
                    converter.convert_bytes(value.into())
                })
            }
        })
    }
}

fn skip_rows(reader: &mut ColumnReader, row_count: usize) -> parquet::errors::Result<usize> {
    match reader {
        ColumnReader::BoolColumnReader(reader) => reader.skip_records(row_count),
        ColumnReader::Int32ColumnReader(reader) => reader.skip_records(row_count),
        ColumnReader::Int64ColumnReader(reader) => reader.skip_records(row_count),
        ColumnReader::Int96ColumnReader(reader) => reader.skip_records(row_count),
        ColumnReader::FloatColumnReader(reader) => reader.skip_records(row_count),
        ColumnReader::DoubleColumnReader(reader) => reader.skip_records(row_count),
        ColumnReader::ByteArrayColumnReader(reader) => reader.skip_records(row_count),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => reader.skip_records(row_count),
    }
}

fn read_exact_cells<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    row_count: usize,
    max_level: i16,
    convert: impl Fn(T::T) -> CellValue<'static>,
) -> parquet::errors::Result<DictionaryCells> {
    let values = read_exact_values(reader, row_count, max_level, None, Some)?;
    let entries = values.iter().map(|value| value.as_ref().map(|value| (value.as_bytes(), value)));
    Ok(DictionaryCells::from_values(entries, |value| convert(value.clone())))
}

/// Reads the next `row_count` values. A definition level below `max_level` is a null, which gives
/// `null`.
fn read_exact_values<T: DataType, U: Clone>(
    reader: &mut ColumnReaderImpl<T>,
    row_count: usize,
    max_level: i16,
    null: U,
    convert: impl Fn(T::T) -> U,
) -> parquet::errors::Result<Vec<U>> {
    let values = read_available_values(reader, row_count, max_level, null, convert)?;
    if values.len() < row_count {
        return Err(ParquetError::General("a column ends early".to_owned()));
    }
    Ok(values)
}

/// Like [`read_exact_values`], but returns fewer values if the pages end.
fn read_available_values<T: DataType, U: Clone>(
    reader: &mut ColumnReaderImpl<T>,
    row_count: usize,
    max_level: i16,
    null: U,
    convert: impl Fn(T::T) -> U,
) -> parquet::errors::Result<Vec<U>> {
    let mut levels = Vec::with_capacity(row_count);
    let mut values = Vec::with_capacity(row_count);
    let (rows_read, ..) = reader.read_records(row_count, Some(&mut levels), None, &mut values)?;
    let has_nulls = values.len() < rows_read;
    let mut values = values.into_iter().map(convert);
    if !has_nulls {
        return Ok(values.collect());
    }
    let values_with_nulls = levels.iter().map(|level| {
        let value = if *level == max_level { values.next() } else { None };
        value.unwrap_or_else(|| null.clone())
    });
    Ok(values_with_nulls.collect())
}
