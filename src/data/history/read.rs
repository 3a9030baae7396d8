//! Reads a history, and sorts each series by time.

use foldhash::HashMap;
use indexmap::IndexMap;
use itertools::{Itertools, izip};

use super::scale::{History, HistoryMetadata, Observation, SeriesHistory};
use crate::data::batch::{ColumnSelection, RowBatch};
use crate::data::format::table::SourceTable;
use crate::data::input::Input;
use crate::data::keys::key_column::KeyColumn;
use crate::data::keys::normalize::{detect_numeric_parts, format_key, normalize_key};
use crate::data::limits::check_buffered_row_count;
use crate::data::merge::Merge;
use crate::data::metadata::DatasetMetadata;
use crate::data::options::{ACTUAL_COL, DataOptions, SERIES_COL, TIME_COL};
use crate::data::schema::named_targets::NamedTargets;
use crate::data::schema::panel_columns::PanelColumns;
use crate::data::schema::table_schema::{TableSchema, find_first_non_empty};
use crate::data::time_order::{encode_time, is_day_first_date, is_ordered_time, to_sort_key};
use crate::failure::{Failure, Result};
use crate::message::message;
use crate::util::parallel;
use crate::util::text::join_with_and;

/// Each series' key and observations, in order of first appearance.
type ObservationsBySeries = IndexMap<Vec<u8>, Vec<Observation>, foldhash::fast::RandomState>;

/// Reads `input`. If it has no column `options.actual_col`, its values are found by name,
/// unless `is_one_of_targets`.
pub fn read_history(
    input: &Input,
    options: &DataOptions,
    season: usize,
    is_one_of_targets: bool,
) -> Result<History> {
    // A condition selects the rows to score, which are not in the history.
    let options = &DataOptions { r#where: Vec::new(), ..options.clone() };
    let table = SourceTable::open(input, options)?;
    let selection = select_columns(&table.schema, options, is_one_of_targets)?;
    let metadata = &table.build_metadata(&selection);
    table.check_row_limit()?;
    let batches = table.fold_batches(&selection, &|batch| encode_batch(&batch, metadata))?;
    if batches.row_count == 0 {
        return Err(metadata.data_error("there are no rows of data."));
    }
    let is_day_first = batches.is_day_first;
    let observations = batches.split_by_series();
    let keys = observations.keys().map(Vec::as_slice);
    let numeric_parts = detect_numeric_parts(keys, selection.key_columns.series.len().max(1));
    let observations = merge_equal_keys(observations, &numeric_parts);
    let series = parallel::map(observations, |(key, mut observations)| {
        if !selection.key_columns.time.is_empty() {
            sort_by_time(&mut observations, is_day_first);
            if observations.array_windows().any(|[a, b]| a.time == b.time) {
                return Err(key);
            }
        }
        Ok((key, SeriesHistory::new(observations, season)))
    });
    let series_by_key = (series.into_iter().collect::<Result<HashMap<_, _>, _>>())
        .map_err(|key| repeated_time_error(metadata, &key))?;
    let metadata = HistoryMetadata {
        file_name: metadata.file_name.clone(),
        column_names: metadata.panel_column_names.clone(),
        season,
    };
    Ok(History { metadata, series_by_key, numeric_parts, is_day_first })
}

fn select_columns(
    schema: &TableSchema,
    options: &DataOptions,
    is_one_of_targets: bool,
) -> Result<ColumnSelection> {
    let name = options.actual_col.as_deref();
    let name = name.filter(|name| is_one_of_targets || schema.has_column(name));
    let explicit_actual = schema.resolve_optional_column(&ACTUAL_COL, name)?;
    let PanelColumns { series, time } = PanelColumns::resolve(schema, options)?.infer_series(
        schema,
        options,
        explicit_actual.as_slice(),
    );
    let keys = [&series[..], &time].concat();
    let candidates = find_first_non_empty([
        Vec::from_iter(explicit_actual),
        NamedTargets::new((schema, &[]), schema, None, &keys).find_actual_candidates(schema, &keys),
        schema.find_unassigned_numeric(&keys),
    ]);
    let [actual] = candidates[..] else {
        let question = "which column has the history's values";
        return Err(schema.build_ambiguity_error(question, &ACTUAL_COL));
    };
    let mut selection = ColumnSelection::default();
    selection.value_columns.actual = Some(actual);
    selection.key_columns.series = series;
    selection.key_columns.time = time;
    Ok(selection)
}

struct HistoryBatch {
    /// The distinct series.
    series_keys: KeyColumn,
    /// Each observation, after its index into `series_keys`.
    rows: Vec<(u32, Observation)>,
}

struct HistoryBatches {
    batches: Vec<HistoryBatch>,
    row_count: usize,
    is_day_first: bool,
}

impl Merge for HistoryBatches {
    fn merge(&mut self, other: Self) -> Result<()> {
        self.batches.extend(other.batches);
        self.row_count += other.row_count;
        self.is_day_first |= other.is_day_first;
        check_buffered_row_count(self.row_count)
    }
}

impl HistoryBatches {
    fn split_by_series(self) -> ObservationsBySeries {
        let mut series = ObservationsBySeries::default();
        for HistoryBatch { series_keys, rows } in self.batches {
            let indices = series_keys.iter().map(|key| {
                (series.get_index_of(key))
                    .unwrap_or_else(|| series.insert_full(key.to_vec(), Vec::new()).0)
            });
            let indices = indices.collect_vec();
            for (code, observation) in rows {
                series[indices[code as usize]].push(observation);
            }
        }
        series.retain(|_, observations| !observations.is_empty());
        series
    }
}

/// Fails if a value has a time that cannot be ordered.
fn encode_batch(batch: &RowBatch, metadata: &DatasetMetadata) -> Result<HistoryBatches> {
    let (series_keys, series_codes) = batch.keys.series.factorize_all(batch.len());
    let (time_labels, time_codes) = batch.keys.time.factorize_all(batch.len());
    let time_names = &metadata.panel_column_names.time;
    let encode_label = |label: &&[u8]| if time_names.is_empty() { 0 } else { encode_time(label) };
    let times = time_labels.iter().map(encode_label).collect_vec();
    let mut rows = Vec::with_capacity(batch.len());
    for (row, &value, series_code, time_code) in
        izip!(0.., batch.leading_column(), series_codes, time_codes)
    {
        let time = times[time_code as usize];
        if is_ordered_time(time) {
            rows.push((series_code, Observation { time, value }));
        } else if !value.is_nan() {
            return Err(metadata.data_error(message!(
                "{location}: expected a date or a number in `{name}`, got `{label:.60}`. Name \
                 another column with {time_col}.",
                location = metadata.format_locations(&[batch.line_numbers.get(row)]),
                name = join_with_and(time_names),
                label = format_key(time_labels[time_code as usize]),
                time_col = TIME_COL
            )));
        }
    }
    Ok(HistoryBatches {
        row_count: rows.len(),
        is_day_first: times.iter().copied().any(is_day_first_date),
        batches: vec![HistoryBatch { series_keys: series_keys.into_iter().collect(), rows }],
    })
}

/// Normalizes the keys, and merges those that are then equal, such as `1` and `1.0`.
fn merge_equal_keys(series: ObservationsBySeries, numeric_parts: &[bool]) -> ObservationsBySeries {
    let mut merged = ObservationsBySeries::default();
    for (key, mut observations) in series {
        let entry = merged.entry(normalize_key(&key, numeric_parts).into_owned());
        entry.and_modify(|earlier| earlier.append(&mut observations)).or_insert(observations);
    }
    merged
}

fn sort_by_time(observations: &mut [Observation], is_day_first: bool) {
    for observation in observations.iter_mut() {
        observation.time = to_sort_key(observation.time, is_day_first);
    }
    observations.sort_unstable_by_key(|observation| observation.time);
}

fn repeated_time_error(metadata: &DatasetMetadata, series_key: &[u8]) -> Failure {
    let names = &metadata.panel_column_names;
    let subject = if names.series.is_empty() {
        "the history".to_owned()
    } else {
        format!("the series `{:.60}`", format_key(series_key))
    };
    metadata.data_error(message!(
        "expected one row for each series and time, but {subject} has several rows with the same \
         `{time}`. List every column that identifies a series in {series_col}.",
        time = join_with_and(&names.time),
        series_col = SERIES_COL
    ))
}
