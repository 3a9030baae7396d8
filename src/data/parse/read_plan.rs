//! How each column of one table is to be read, and the fold over that table's chunks.

use itertools::Itertools;

use super::decimal_separator::{ParsedBatch, ResultsBySeparator};
use super::error_context::RowErrorContext;
use super::number::Decimal;
use super::row_rules::{ColumnCondition, RowRules};
use super::summary_rows::{SummaryRowDetector, Totals};
use super::table_fold::TableFold;
use super::total_label::TotalLabel;
use crate::data::batch::{ColumnSelection, RowBatch, SummariseFn};
use crate::data::key_columns::KeyColumns;
use crate::data::limits::check_id_length;
use crate::data::merge::{Merge, merge_in_order};
use crate::data::schema::column_info::ColumnInfo;
use crate::failure::{Result, bail_data};

/// The number of a column's first values that show how it is rounded. Every format samples at least
/// this many.
const ROUNDING_SAMPLE_ROWS: usize = 100;

/// What a table column is read for. The indices refer to the buffers of a `BatchBuilder`.
#[derive(Clone, Copy, Default)]
pub struct ColumnUsage {
    /// The index of its numeric buffer. A column that has several numeric roles is parsed into the
    /// buffer of the first, and copied to the others when the batch is finished.
    pub numeric_index: Option<usize>,
    /// The index of its key buffer, if it is part of a key.
    pub key_index: Option<usize>,
    pub may_have_total_labels: bool,
    /// Whether a condition of the `where` option tests it.
    pub has_condition: bool,
}

impl ColumnUsage {
    /// Whether it is needed for more than its summary labels.
    pub fn is_selected(self) -> bool {
        self.numeric_index.is_some() || self.needs_text()
    }

    /// Whether its cells are needed as they are written, and not only as `f64`.
    pub fn needs_text(self) -> bool {
        self.key_index.is_some() || self.has_condition
    }
}

/// The settings that all the batches of one table share.
pub struct ReadPlan<'a> {
    pub error_context: RowErrorContext<'a>,
    pub explicit_separator: Option<Decimal>,
    pub columns: &'a [ColumnInfo],
    pub selection: &'a ColumnSelection,
    pub rules: &'a RowRules,
    /// One for each of `columns`.
    pub column_usages: Vec<ColumnUsage>,
    /// For each composite key, the [`ColumnUsage::key_index`] of each of its parts.
    pub key_part_indices: KeyColumns<Vec<usize>>,
    pub key_column_count: usize,
}

impl<'a> ReadPlan<'a> {
    pub fn new(
        error_context: RowErrorContext<'a>,
        explicit_separator: Option<Decimal>,
        columns: &'a [ColumnInfo],
        selection: &'a ColumnSelection,
        rules: &'a RowRules,
    ) -> Self {
        let mut column_usages = columns
            .iter()
            .map(|column| ColumnUsage {
                may_have_total_labels: column.may_have_total_labels
                    && rules.totals != Some(Totals::Keep),
                ..ColumnUsage::default()
            })
            .collect_vec();
        for (numeric_index, column) in selection.value_columns.iter().enumerate() {
            column_usages[*column].numeric_index.get_or_insert(numeric_index);
        }
        for ColumnCondition { column, comparison, .. } in &rules.conditions {
            column_usages[*column].has_condition = true;
            // A label that is asked for by name is a category.
            column_usages[*column].may_have_total_labels &= !comparison.is_equality();
        }
        let mut key_column_count = 0;
        let mut assign_key_index = |column: &usize| {
            *column_usages[*column].key_index.get_or_insert_with(|| {
                key_column_count += 1;
                key_column_count - 1
            })
        };
        let key_part_indices =
            selection.key_columns.map(|parts| parts.iter().map(&mut assign_key_index).collect());
        Self {
            error_context,
            explicit_separator,
            columns,
            selection,
            rules,
            column_usages,
            key_part_indices,
            key_column_count,
        }
    }

    /// Whether the key buffer at `key_index` is used more than once.
    pub fn is_shared_key(&self, key_index: usize) -> bool {
        self.key_part_indices.iter().flatten().filter(|index| **index == key_index).count() > 1
    }

    /// Parses and summarises `chunks` in parallel, and merges the summaries in order.
    /// `fallback_separator` applies if no number determines the decimal separator.
    pub fn fold_chunks<Chunk: Send, T: Merge>(
        &self,
        chunks: impl Iterator<Item = Result<Chunk>> + Send,
        parse_chunk: impl Fn(&Chunk, Decimal) -> Result<ParsedBatch> + Sync,
        fallback_separator: Option<Decimal>,
        summarise: SummariseFn<T>,
    ) -> Result<T> {
        let read_chunk = |chunk: Result<Chunk>, sink: &mut BatchSink<T>| {
            let chunk = chunk?;
            sink.push_batch(|separator| parse_chunk(&chunk, separator))
        };
        self.fold_partitions(chunks, read_chunk, fallback_separator, summarise)
    }

    /// Like [`Self::fold_chunks`], for `partitions` that have any number of batches, as row groups
    /// do. `read_partition` pushes them in order.
    pub fn fold_partitions<Partition: Send, T: Merge>(
        &self,
        partitions: impl Iterator<Item = Partition> + Send,
        read_partition: impl Fn(Partition, &mut BatchSink<T>) -> Result<()> + Sync,
        fallback_separator: Option<Decimal>,
        summarise: SummariseFn<T>,
    ) -> Result<T> {
        let initial = ResultsBySeparator::empty(self.error_context, || {
            let detector = self.create_summary_row_detector();
            TableFold::start_table(RowBatch::empty(self.selection), detector, summarise)
        })?;
        let results = merge_in_order(initial, partitions, |partition| {
            let results = ResultsBySeparator::empty(self.error_context, || Ok(TableFold::empty()))?;
            let mut sink = BatchSink { plan: self, summarise, results };
            read_partition(partition, &mut sink)?;
            Ok(sink.results)
        })?;
        let fold = results.resolve_separator(self.explicit_separator, fallback_separator)?;
        let conditions = self.rules.conditions.iter().map(|condition| condition.option.clone());
        if conditions.len() > 0 && !fold.has_rows() {
            bail_data!(
                "{file_name}: no row meets {conditions}. Text must match exactly, with its case.",
                file_name = self.error_context.file_name,
                conditions = conditions.collect_vec()
            );
        }
        let columns = self.selection.value_columns.iter();
        let checked_columns = columns.filter(|_| !self.rules.missing_codes.accepts_sentinels());
        let checked_names = checked_columns.map(|column| self.columns[*column].name.as_str());
        fold.finish(self.error_context, &checked_names.collect_vec())
    }

    /// The detector compares the actual values and the predictions, but not weights or variables.
    fn create_summary_row_detector(&self) -> SummaryRowDetector {
        let columns = &self.selection.value_columns;
        let samples = columns.actual.iter().chain(&columns.predicted).map(|column| {
            let values = &self.columns[*column].sample_values;
            &values[..values.len().min(ROUNDING_SAMPLE_ROWS)]
        });
        SummaryRowDetector::new(self.rules.totals, samples, !self.rules.conditions.is_empty())
    }

    #[inline(always)]
    pub fn check_id_length(&self, text: &[u8], line: u64) -> Result<()> {
        check_id_length(text)
            .map_err(|failure| failure.with_context(self.error_context.format_location(line)))
    }

    /// Returns the kind of total that the `text` of a cell in `column` suggests for its row.
    #[inline(always)]
    pub fn detect_total_label(&self, text: &[u8], column: usize) -> Option<TotalLabel> {
        let usage = self.column_usages[column];
        let may_be_label = usage.may_have_total_labels
            && usage.numeric_index.is_none()
            && TotalLabel::is_candidate(text);
        let label = may_be_label.then(|| TotalLabel::from_text(text))??;
        // A model may be called "Mean", and predict the mean of the models above it.
        let is_model_name =
            label != TotalLabel::Total && self.selection.key_columns.model.contains(&column);
        (!is_model_name).then_some(label)
    }
}

/// Receives the batches of one partition of a table.
pub struct BatchSink<'a, T> {
    plan: &'a ReadPlan<'a>,
    summarise: SummariseFn<'a, T>,
    results: ResultsBySeparator<'a, TableFold<'a, T>>,
}

impl<T: Merge> BatchSink<'_, T> {
    /// Adds the next batch. `parse` parses it under an assumed decimal separator.
    pub fn push_batch(&mut self, parse: impl FnMut(Decimal) -> Result<ParsedBatch>) -> Result<()> {
        let ReadPlan { error_context, explicit_separator, .. } = *self.plan;
        let summarise = |batch| TableFold::from_batch(batch, self.summarise);
        let results = ResultsBySeparator::new(error_context, explicit_separator, parse, summarise)?;
        self.results.merge(results)
    }
}
