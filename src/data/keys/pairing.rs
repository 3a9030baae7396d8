//! Combines datasets that have the same rows into one dataset with all their models.

use foldhash::HashMap;
use itertools::Itertools;

use super::key_column::KeyColumn;
use crate::data::batch::RowBatch;
use crate::data::key_columns::KeyColumns;
use crate::data::metadata::DatasetMetadata;
use crate::util::text::join_with_and;

/// The bound on the round-off of `f64` arithmetic, relative to a column's largest absolute value.
const MAX_ARITHMETIC_ERROR: f64 = 1e-13;
/// The bound on the round-off of storage as `f32`, relative to a column's range.
const MAX_STORAGE_ERROR: f64 = 1e-3;

/// Why models that were read separately cannot be compared row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnpairedReason {
    /// Their rows differ, or are in a different order and have no ids.
    DifferentRows,
    TooManyRows,
}

/// All the rows of one dataset, including those with missing values.
pub struct RowSet {
    pub batch: RowBatch,
    pub metadata: DatasetMetadata,
}

/// Returns one row set with the models of all `row_sets`, if they have the same actual values and
/// weights up to round-off, either in the same order or under the same ids. Otherwise returns them as the error.
pub fn concat_model_columns(mut row_sets: Vec<RowSet>) -> Result<RowSet, Vec<RowSet>> {
    for index in 1..row_sets.len() {
        let first_batch = &row_sets[0].batch;
        let matches_first = |batch: &RowBatch| has_same_cases(first_batch, batch);
        match align_rows(first_batch, &row_sets[index].batch).filter(matches_first) {
            Some(aligned_batch) => row_sets[index].batch = aligned_batch,
            None if matches_first(&row_sets[index].batch) => {}
            None => return Err(row_sets),
        }
    }
    if row_sets.len() == 1 {
        return Ok(row_sets.remove(0));
    }
    let file_name = join_with_and(row_sets.iter().map(|set| &set.metadata.file_name).unique());
    let RowSet { mut batch, mut metadata } = row_sets.remove(0);
    for row_set in row_sets {
        let source = (&row_set.batch.keys, &row_set.metadata);
        copy_missing_keys((&mut batch.keys, &mut metadata), source, KeyColumn::clone);
        let values = row_set.batch.values;
        batch.values.append_models(values.predicted, values.variables);
        metadata.model_names.extend(row_set.metadata.model_names);
        metadata.notes.extend(row_set.metadata.notes);
    }
    let metadata = DatasetMetadata { file_name, long_format_model: String::new(), ..metadata };
    Ok(RowSet { batch, metadata })
}

/// Copies the keys other than ids and models that only the source has, with their column names.
/// `reorder` puts a column of the source in the row order of the destination.
pub fn copy_missing_keys(
    (keys, metadata): (&mut KeyColumns<KeyColumn>, &mut DatasetMetadata),
    (source_keys, source_metadata): (&KeyColumns<KeyColumn>, &DatasetMetadata),
    reorder: impl Fn(&KeyColumn) -> KeyColumn,
) {
    let (panel, source_panel) =
        (&mut metadata.panel_column_names, &source_metadata.panel_column_names);
    for (column, names, source_column, source_names) in [
        (
            &mut keys.group,
            &mut metadata.group_column_names,
            &source_keys.group,
            &source_metadata.group_column_names,
        ),
        (&mut keys.series, &mut panel.series, &source_keys.series, &source_panel.series),
        (&mut keys.time, &mut panel.time, &source_keys.time, &source_panel.time),
        (
            &mut keys.average,
            &mut metadata.average_column_names,
            &source_keys.average,
            &source_metadata.average_column_names,
        ),
        (
            &mut keys.cutoff,
            &mut metadata.cutoff_column_names,
            &source_keys.cutoff,
            &source_metadata.cutoff_column_names,
        ),
    ] {
        if names.is_empty() && !source_names.is_empty() {
            *column = reorder(source_column);
            names.clone_from(source_names);
        }
    }
}

/// Whether two batches have the same actual values and weights, up to round-off.
fn has_same_cases(a: &RowBatch, b: &RowBatch) -> bool {
    [(&a.values.actual, &b.values.actual), (&a.values.weights, &b.values.weights)].iter().all(
        |(a, b)| {
            is_equal_up_to_round_off(
                a.as_deref().unwrap_or_default(),
                b.as_deref().unwrap_or_default(),
            )
        },
    )
}

/// Whether `a` and `b` are missing in the same rows, and otherwise differ only by the round-off of
/// arithmetic or of storage as `f32`.
fn is_equal_up_to_round_off(a: &[f64], b: &[f64]) -> bool {
    let (min, max) = a.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), value| {
        (min.min(*value), max.max(*value))
    });
    let arithmetic_tolerance = MAX_ARITHMETIC_ERROR * min.abs().max(max.abs());
    // Values far from zero, such as timestamps, may be distinct and yet equal as `f32`.
    let storage_tolerance = if min < max { MAX_STORAGE_ERROR * (max - min) } else { f64::INFINITY };
    let is_equal = |(a, b): (&f64, &f64)| {
        let difference = (a - b).abs();
        difference <= arithmetic_tolerance
            || (*a as f32 == *b as f32 && difference <= storage_tolerance)
            || (a.is_nan() && b.is_nan())
    };
    a.len() == b.len() && a.iter().zip(b).all(is_equal)
}

/// Returns the rows of `batch` in the order of `reference`, by their ids or else by their series and
/// times. Returns `None` unless both have the same unique keys, in a different order.
fn align_rows(reference: &RowBatch, batch: &RowBatch) -> Option<RowBatch> {
    if reference.len() != batch.len() {
        return None;
    }
    let (reference_keys, keys) = (&reference.keys, &batch.keys);
    let row_indices = match_keys(&[&reference_keys.id], &[&keys.id]).or_else(|| {
        match_keys(&[&reference_keys.time, &reference_keys.series], &[&keys.time, &keys.series])
    })?;
    Some(RowBatch { skipped: batch.skipped, ..batch.take_rows(&row_indices) })
}

/// Returns the row in `parts` of each key in `reference_parts`. Returns `None` unless both have the
/// same unique keys, in a different order. Only the first part must have rows.
fn match_keys<const N: usize>(
    reference_parts: &[&KeyColumn; N],
    parts: &[&KeyColumn; N],
) -> Option<Vec<usize>> {
    let row_count = reference_parts[0].len();
    if row_count == 0 || reference_parts.iter().zip(parts).all(|(a, b)| a.iter().eq(b.iter())) {
        return None;
    }
    let mut rows_by_key: HashMap<_, _> =
        (0..row_count).map(|row| (parts.map(|part| part.get(row)), row)).collect();
    (0..row_count)
        .map(|row| rows_by_key.remove(&reference_parts.map(|part| part.get(row))))
        .collect()
}
