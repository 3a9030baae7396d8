//! Finds the part files of a Parquet table, and the columns that their paths and metadata imply.

use std::fs::File;
use std::path::{Path, PathBuf};

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use super::arrow_schema::{ArrowTimeType, find_time_columns};
use super::column_reader::catch_parquet_errors;
use crate::failure::{Failure, Result, bail_data, bail_usage};
use crate::util::parallel;

/// The name of each table format's transaction log directory, and the name of that format. The log
/// records which part files are current.
const TRANSACTION_LOG_DIRECTORIES: [(&str, &str); 3] =
    [("_delta_log", "Delta"), (".hoodie", "Hudi"), ("metadata", "Iceberg")];
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column that is implied by a part file, but not stored in it.
pub enum VirtualColumn {
    /// A Hive partition, from a directory such as `store=north`.
    Constant(String),
    /// A pandas `RangeIndex`, from the file's metadata.
    RangeIndex { start: i64, step: i64 },
}

pub struct ParquetPartFile {
    pub path: PathBuf,
    pub metadata: ParquetMetaData,
    pub virtual_columns: Vec<(String, VirtualColumn)>,
    time_columns: Vec<(String, ArrowTimeType)>,
}

impl ParquetPartFile {
    pub fn find_time_type(&self, column_name: &str) -> Option<&ArrowTimeType> {
        let (_, time_type) = self.time_columns.iter().find(|(name, _)| name == column_name)?;
        Some(time_type)
    }

    /// Returns the value of `key` in the file's key-value metadata.
    fn find_metadata_value(&self, key: &str) -> Option<&str> {
        let entries = self.metadata.file_metadata().key_value_metadata()?;
        entries.iter().find(|entry| entry.key == key)?.value.as_deref()
    }

    fn parse_pandas_index(&self) -> Option<(String, VirtualColumn)> {
        let pandas_metadata: serde_json::Value =
            serde_json::from_str(self.find_metadata_value("pandas")?).ok()?;
        let index = &pandas_metadata["index_columns"][0];
        let start = index["start"].as_i64()?;
        let step = index["step"].as_i64()?;
        Some((index["name"].as_str()?.to_owned(), VirtualColumn::RangeIndex { start, step }))
    }
}

/// Reads the metadata of the file at `path` or, in name order, of each file below that directory.
pub fn find_part_files(path: &Path) -> Result<Vec<ParquetPartFile>> {
    reject_transaction_log(path)?;
    // Spark and similar tools store their own metadata in names that start with `_` or `.`.
    let is_data_entry = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with(['_', '.']) || name.contains('=')
    };
    let mut files = Vec::new();
    let entries = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().filter_entry(is_data_entry) {
        let entry_path = entry
            .map_err(|cause| Failure::from_read_error(path.display(), cause.into()))?
            .into_path();
        if entry_path.is_file() {
            files.push(entry_path);
        } else {
            reject_transaction_log(&entry_path)?;
        }
    }
    let part_files = parallel::map(files, |file| read_part_file(file, path));
    let part_files = part_files.into_iter().collect::<Result<Vec<_>>>()?;
    if part_files.is_empty() {
        bail_usage!("{}: the directory contains no Parquet files.", path.display());
    }
    Ok(part_files)
}

fn read_part_file(path: PathBuf, table_path: &Path) -> Result<ParquetPartFile> {
    let metadata = catch_parquet_errors(&path, || {
        ParquetMetaDataReader::new().parse_and_finish(&File::open(&path)?)
    })?;
    let directories =
        path.strip_prefix(table_path).ok().and_then(Path::parent).into_iter().flatten();
    let partitions = directories.filter_map(|directory| {
        let (name, value) = directory.to_str()?.split_once('=')?;
        let value = if value == NULL_PARTITION { "" } else { value };
        Some((decode_percent_escapes(name), VirtualColumn::Constant(decode_percent_escapes(value))))
    });
    let virtual_columns = partitions.collect();
    let mut part_file =
        ParquetPartFile { virtual_columns, path, metadata, time_columns: Vec::new() };
    let arrow_schema = part_file.find_metadata_value("ARROW:schema");
    part_file.time_columns = arrow_schema.and_then(find_time_columns).unwrap_or_default();
    part_file.virtual_columns.extend(part_file.parse_pandas_index());
    Ok(part_file)
}

fn decode_percent_escapes(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn reject_transaction_log(directory: &Path) -> Result<()> {
    for (log_directory, table_format) in TRANSACTION_LOG_DIRECTORIES {
        if directory.join(log_directory).is_dir() {
            bail_data!(
                "{}: expected plain Parquet, got the transaction log of a {table_format} table, \
                 whose files may contain replaced rows. Export the table to plain Parquet.",
                directory.display()
            );
        }
    }
    Ok(())
}
