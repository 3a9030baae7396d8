//! Reads a Parquet file, or a directory of part files, with one task for each row group.

mod arrow_schema;
mod cell_converter;
mod column_reader;
mod dictionary;
mod part_files;
mod row_group;
mod text_search;
mod time_format;

use std::path::Path;

use itertools::Itertools;

use super::column_batch::{SAMPLE_ROW_COUNT, describe_column, merge_name_levels};
use super::column_values::ColumnValues;
use crate::data::batch::SummariseFn;
use crate::data::keys::groups::GROUPED_BATCH_ROWS;
use crate::data::merge::Merge;
use crate::data::parse::number::Decimal;
use crate::data::parse::read_plan::ReadPlan;
use crate::data::schema::column_info::ColumnInfo;
use crate::failure::{Result, bail_data};
use crate::util::parallel;
use arrow_schema::ArrowTimeType;
use part_files::{ParquetPartFile, find_part_files};
use row_group::{BatchLayout, ParquetRowGroup, is_text_column};

const DEFAULT_BATCH_ROWS: usize = 8192;

pub struct ParquetTable {
    part_files: Vec<ParquetPartFile>,
    declared_columns: Vec<DeclaredColumn>,
}

/// A column as the schema declares it.
struct DeclaredColumn {
    name: String,
    /// False for a list or a map.
    is_scalar: bool,
    is_text: bool,
}

impl ParquetTable {
    /// Reads the metadata of every part file. The columns are those of the first.
    pub fn open(path: &Path) -> Result<(Vec<ColumnInfo>, Self)> {
        let part_files = find_part_files(path)?;
        let declared_columns = iter_declared_columns(&part_files[0]).collect_vec();
        let table = Self { part_files, declared_columns };
        let declared_columns = table.declared_columns.iter().collect_vec();
        let columns = parallel::map(declared_columns, |column| table.describe_column(column));
        Ok((merge_name_levels(columns), table))
    }

    fn describe_column(&self, column: &DeclaredColumn) -> ColumnInfo {
        let name = column.name.clone();
        match self.sample_column(&name) {
            Ok(sample) => describe_column(name, &sample),
            // The error is reported only if the column is selected.
            Err(_) => ColumnInfo {
                is_numeric: column.is_scalar && !column.is_text,
                ..describe_column(name, &[])
            },
        }
    }

    /// Returns the first values of the column called `name`, which may span several row groups.
    fn sample_column(&self, name: &str) -> Result<Vec<ColumnValues>> {
        let row_limit = SAMPLE_ROW_COUNT as u64;
        let groups = self.iter_row_groups().take_while(|group| group.table_row_offset < row_limit);
        let samples = groups.filter(|group| group.row_count() > 0).map(|group| {
            let remaining_count = (row_limit - group.table_row_offset) as usize;
            group.read_first_values(name, group.row_count().min(remaining_count))
        });
        samples.collect()
    }

    fn iter_row_groups(&self) -> impl Iterator<Item = ParquetRowGroup<'_>> + Send {
        let groups = self.part_files.iter().flat_map(|part_file| {
            part_file.metadata.row_groups().iter().scan(0, move |next_file_row, metadata| {
                let file_row_offset = advance_row_offset(next_file_row, metadata.num_rows());
                Some(ParquetRowGroup { part_file, metadata, file_row_offset, table_row_offset: 0 })
            })
        });
        groups.scan(0, |next_table_row, group| {
            let table_row_offset = advance_row_offset(next_table_row, group.metadata.num_rows());
            Some(ParquetRowGroup { table_row_offset, ..group })
        })
    }

    /// Returns the number of rows that the metadata declares.
    pub fn count_rows(&self) -> usize {
        let row_counts = self.iter_row_groups().map(|group| group.metadata.num_rows() as usize);
        row_counts.fold(0, usize::saturating_add)
    }

    pub fn fold_batches<T: Merge>(
        &self,
        mut plan: ReadPlan,
        summarise: SummariseFn<T>,
    ) -> Result<T> {
        self.reject_duration_columns(&plan)?;
        // Only numbers that are stored as text have a decimal separator to infer.
        if !plan.selection.value_columns.iter().any(|column| self.declared_columns[*column].is_text)
        {
            plan.explicit_separator = Some(Decimal::Point);
        }
        let layout = self.choose_batch_layout(&plan);
        plan.fold_partitions(
            self.iter_row_groups(),
            |group, sink| group.read_batches(&plan, &layout, sink),
            None,
            summarise,
        )
    }

    fn choose_batch_layout(&self, plan: &ReadPlan) -> BatchLayout {
        let usages = || plan.column_usages.iter();
        let columns = usages().positions(|usage| usage.is_selected()).collect_vec();
        let label_columns = usages().positions(|usage| usage.may_have_total_labels);
        let label_columns = label_columns
            .filter(|column| self.declared_columns[*column].is_text && !columns.contains(column))
            .collect();
        let rows_per_batch = if !plan.selection.key_columns.has_aggregation_key() {
            DEFAULT_BATCH_ROWS
        } else {
            // Batches shrink if there are more than three columns: group, actual and predicted.
            (3 * GROUPED_BATCH_ROWS / columns.len().max(3)).max(DEFAULT_BATCH_ROWS)
        };
        BatchLayout {
            column_names: self.declared_columns.iter().map(|column| column.name.clone()).collect(),
            selected_columns: columns,
            label_columns,
            rows_per_batch,
        }
    }

    fn reject_duration_columns(&self, plan: &ReadPlan) -> Result<()> {
        let is_duration = |name: &&String| {
            matches!(self.part_files[0].find_time_type(name), Some(ArrowTimeType::Duration { .. }))
        };
        let mut names =
            plan.selection.value_columns.iter().map(|column| &self.declared_columns[*column].name);
        if let Some(name) = names.find(is_duration) {
            bail_data!(
                "{}: expected numbers in column `{name}`, got a duration, whose unit can vary. \
                 Save it as a number, such as seconds.",
                plan.error_context.file_name
            );
        }
        Ok(())
    }
}

/// Yields the stored columns of `part_file`, and then its virtual columns that have other names.
fn iter_declared_columns(part_file: &ParquetPartFile) -> impl Iterator<Item = DeclaredColumn> {
    let descriptors = part_file.metadata.file_metadata().schema_descr().columns();
    let stored_columns = descriptors.iter().map(|descriptor| {
        let is_scalar = descriptor.max_rep_level() == 0;
        let is_text = is_scalar && is_text_column(descriptor);
        DeclaredColumn { name: descriptor.path().string(), is_scalar, is_text }
    });
    let virtual_columns = part_file.virtual_columns.iter().map(|(name, _)| DeclaredColumn {
        name: name.clone(),
        is_scalar: true,
        is_text: true,
    });
    stored_columns.chain(virtual_columns).unique_by(|column| column.name.clone())
}

/// Adds `row_count` to `offset`, and returns the previous value.
fn advance_row_offset(offset: &mut u64, row_count: i64) -> u64 {
    std::mem::replace(offset, offset.saturating_add(row_count as u64))
}
