//! `SourceTable`: an open table in any supported format.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use super::csv::CsvTable;
use super::dataframe::DataFrame;
use super::dataframe_reader::{describe_columns, fold_data_frame};
#[cfg(feature = "parquet")]
use super::parquet::ParquetTable;
use super::signature::{SIGNATURE_LENGTH, describe_unsupported_format};
#[cfg(feature = "xlsx")]
use super::xlsx::{open_worksheet, worksheet::WorksheetReader};
use crate::data::batch::{ColumnSelection, RowBatch, SummariseFn};
use crate::data::input::{InMemoryContents, Input};
use crate::data::limits::check_buffered_row_count;
use crate::data::merge::Merge;
use crate::data::metadata::{DatasetMetadata, RowNames};
use crate::data::options::DataOptions;
use crate::data::panel::PanelColumnNames;
use crate::data::parse::error_context::RowErrorContext;
use crate::data::parse::read_plan::ReadPlan;
use crate::data::parse::row_rules::RowRules;
use crate::data::schema::header::TableHeader;
use crate::data::schema::table_schema::TableSchema;
use crate::failure::{Failure, Result, bail_data, bail_usage};
use crate::message::{Message, OptionRef, message};
use crate::option::OptionGroup;

/// The keys of the options that do not apply to a data frame.
const FILE_ONLY_OPTIONS: [&str; 2] = ["encoding", "sheet"];

/// A table whose header has been read, and whose rows have not.
pub struct SourceTable {
    pub schema: TableSchema,
    /// See [`DatasetMetadata::notes`].
    notes: Vec<Message>,
    first_line: u64,
    options: DataOptions,
    backend: TableBackend,
}

enum TableBackend {
    Csv(Box<CsvTable>),
    DataFrame(Arc<dyn DataFrame>),
    #[cfg(feature = "parquet")]
    Parquet(ParquetTable),
    #[cfg(feature = "xlsx")]
    Xlsx(WorksheetReader),
}

impl TableBackend {
    fn row_names(&self) -> Option<RowNames> {
        let Self::DataFrame(data_frame) = self else { return None };
        data_frame.row_names()
    }

    fn has_line_numbers(&self) -> bool {
        matches!(self, Self::Csv(_))
    }

    fn location_unit(&self) -> &'static str {
        if self.has_line_numbers() { "line" } else { "row" }
    }
}

impl SourceTable {
    /// Opens `input`. The format is detected from the first bytes, since a pipe has no extension.
    pub fn open(input: &Input, options: &DataOptions) -> Result<Self> {
        let path = &*input.path;
        let file_name =
            if input.is_stdin() { "standard input".to_owned() } else { path.display().to_string() };
        let to_failure = |cause| Failure::from_read_error(&file_name, cause);
        let mut reader: Box<dyn Read + Send> = match &input.contents {
            Some(InMemoryContents::DataFrame(data_frame)) => {
                return Self::from_data_frame(file_name, data_frame, options);
            }
            Some(InMemoryContents::Text(bytes)) => Box::new(Cursor::new(bytes.clone())),
            None if path.is_dir() => return Self::from_parquet(file_name, path, options),
            None if input.is_stdin() => Box::new(std::io::stdin()),
            None => Box::new(File::open(path).map_err(to_failure)?),
        };
        let mut signature = Vec::new();
        reader.by_ref().take(SIGNATURE_LENGTH).read_to_end(&mut signature).map_err(to_failure)?;
        let reader = Cursor::new(signature.clone()).chain(reader);
        if let Some(description) = describe_unsupported_format(&signature) {
            bail_data!("{file_name}: {description}");
        }
        match &signature[..signature.len().min(4)] {
            b"PAR1" | b"PK\x03\x04" if input.contents.is_some() => bail_usage!(
                "{file_name}: Parquet and xlsx cannot be read here. Save the table as CSV."
            ),
            b"PAR1" | b"PK\x03\x04" if input.is_stdin() || !path.is_file() => bail_usage!(
                "{file_name}: Parquet and xlsx cannot be read from a pipe. Give the file's name."
            ),
            b"PAR1" => Self::from_parquet(file_name, path, options),
            b"PK\x03\x04" => Self::from_xlsx(file_name, path, options),
            [0x1f, 0x8b, ..] => {
                let decoder = flate2::read::MultiGzDecoder::new(reader);
                Self::from_csv(file_name, Box::new(decoder), options)
            }
            _ => Self::from_csv(file_name, Box::new(reader), options),
        }
    }

    fn from_csv(
        file_name: String,
        reader: Box<dyn Read + Send>,
        options: &DataOptions,
    ) -> Result<Self> {
        let (header, table) = CsvTable::open(&file_name, reader, options)?;
        Ok(Self::from_header(file_name, header, options, TableBackend::Csv(Box::new(table))))
    }

    #[cfg(feature = "xlsx")]
    fn from_xlsx(file_name: String, path: &Path, options: &DataOptions) -> Result<Self> {
        let (header, worksheet) = open_worksheet(path, options)?;
        Ok(Self::from_header(file_name, header, options, TableBackend::Xlsx(worksheet)))
    }

    #[cfg(not(feature = "xlsx"))]
    fn from_xlsx(file_name: String, _: &Path, _: &DataOptions) -> Result<Self> {
        bail_usage!("{file_name}: reading a workbook needs errsurf's `xlsx` feature.")
    }

    fn from_header(
        file_name: String,
        header: TableHeader,
        options: &DataOptions,
        backend: TableBackend,
    ) -> Self {
        let unit = backend.location_unit();
        let units_note = header.units_line.map(|line| {
            message!(
                "{file_name}: {unit} {line} has no numbers, and was read as the columns' units."
            )
        });
        Self {
            schema: TableSchema { file_name, columns: header.columns },
            notes: Vec::from_iter(units_note),
            first_line: header.data_start.line,
            options: options.clone(),
            backend,
        }
    }

    fn from_data_frame(
        file_name: String,
        data_frame: &Arc<dyn DataFrame>,
        options: &DataOptions,
    ) -> Result<Self> {
        let mut explicit_keys = options.explicit_options().into_iter().map(|spec| spec.key);
        if let Some(key) = explicit_keys.find(|key| FILE_ONLY_OPTIONS.contains(key)) {
            bail_usage!(
                "{option} applies to a file, and not to {file_name}. Remove it.",
                option = OptionRef::new(key)
            );
        }
        Ok(Self {
            schema: TableSchema { file_name, columns: describe_columns(&**data_frame)? },
            notes: Vec::new(),
            first_line: 0,
            options: options.clone(),
            backend: TableBackend::DataFrame(data_frame.clone()),
        })
    }

    #[cfg(feature = "parquet")]
    fn from_parquet(file_name: String, path: &Path, options: &DataOptions) -> Result<Self> {
        let (columns, table) = ParquetTable::open(path)?;
        Ok(Self {
            schema: TableSchema { file_name, columns },
            notes: Vec::new(),
            first_line: 1,
            options: options.clone(),
            backend: TableBackend::Parquet(table),
        })
    }

    #[cfg(not(feature = "parquet"))]
    fn from_parquet(file_name: String, _: &Path, _: &DataOptions) -> Result<Self> {
        bail_usage!("{file_name}: reading Parquet needs errsurf's `parquet` feature.")
    }

    /// Describes the dataset that reading `selection` gives.
    pub fn build_metadata(&self, selection: &ColumnSelection) -> DatasetMetadata {
        let names =
            selection.value_columns.map(|column| self.schema.column_name(*column).to_owned());
        DatasetMetadata {
            file_name: self.schema.file_name.clone(),
            has_line_numbers: self.backend.has_line_numbers(),
            first_line: self.first_line,
            row_names: self.backend.row_names(),
            row_noun: self.schema.find_row_noun(&selection.key_columns.id),
            actual_name: names.actual.unwrap_or_default(),
            model_names: selection.forecasts.model_names.clone(),
            forecast_request: Arc::new(selection.forecasts.request.clone()),
            weight_name: names.weights,
            group_column_names: self.schema.column_names(&selection.key_columns.group),
            average_column_names: self.schema.column_names(&selection.key_columns.average),
            cutoff_column_names: self.schema.column_names(&selection.key_columns.cutoff),
            panel_column_names: PanelColumnNames {
                series: self.schema.column_names(&selection.key_columns.series),
                time: self.schema.column_names(&selection.key_columns.time),
            },
            notes: self.notes.clone(),
            ..DatasetMetadata::default()
        }
    }

    /// Applies `summarise` to each batch of the columns in `selection`, and merges the summaries.
    pub fn fold_batches<T: Merge>(
        self,
        selection: &ColumnSelection,
        summarise: SummariseFn<T>,
    ) -> Result<T> {
        let row_names = self.backend.row_names();
        let error_context = RowErrorContext {
            file_name: &self.schema.file_name,
            location_unit: self.backend.location_unit(),
            row_names: row_names.as_ref(),
        };
        let rules = RowRules::new(&self.schema, &self.options)?;
        let columns = &self.schema.columns;
        let plan = ReadPlan::new(error_context, self.options.decimal, columns, selection, &rules);
        match self.backend {
            TableBackend::Csv(table) => table.fold_batches(&plan, summarise),
            TableBackend::DataFrame(data_frame) => fold_data_frame(&*data_frame, plan, summarise),
            #[cfg(feature = "xlsx")]
            TableBackend::Xlsx(worksheet) => worksheet.fold_batches(&plan, summarise),
            #[cfg(feature = "parquet")]
            TableBackend::Parquet(table) => table.fold_batches(plan, summarise),
        }
    }

    /// Fails if the file's metadata declares more rows than may be buffered.
    pub fn check_row_limit(&self) -> Result<()> {
        let declared_row_count = match &self.backend {
            #[cfg(feature = "parquet")]
            TableBackend::Parquet(table) => table.count_rows(),
            _ => 0,
        };
        check_buffered_row_count(declared_row_count)
            .map_err(|failure| failure.with_context(&self.schema.file_name))
    }

    pub fn read_all(self, selection: &ColumnSelection) -> Result<RowBatch> {
        self.check_row_limit()?;
        self.fold_batches(selection, &Ok)
    }
}
