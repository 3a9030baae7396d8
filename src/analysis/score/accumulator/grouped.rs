//! The accumulator for one dataset: a score matrix for all its rows, and one for each group.

use std::ops::Range;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::keyed::{AveragingPlan, KeyedScoreAccumulator, check_key_score_count};
use super::score_matrix::ScoreMatrixAccumulator;
use crate::analysis::chunks::{ROWS_PER_CHUNK, split_range};
use crate::analysis::compare::clustering::PanelIndex;
use crate::analysis::score::config::ScoringConfig;
use crate::data::{
    Abstentions, GROUPED_BATCH_ROWS, Merge, Predictions, RowSetFingerprint, SkippedRowCounts,
    UnscaledSeries, check_buffered_row_count, check_group_limits, merge_in_order,
};
use crate::failure::Result;

/// The number of leading rows to keep, divided among the models, subject to the two limits below.
const HEAD_ROW_BUDGET: usize = 10_000;
const MAX_HEAD_ROWS: usize = 500;
const MIN_HEAD_ROWS: usize = 20;

/// The accumulator of each group, by encoded key.
type GroupMap = IndexMap<Vec<u8>, ScoreMatrixAccumulator, foldhash::fast::RandomState>;

#[derive(Clone, Debug)]
pub struct GroupedScoreAccumulator {
    pub overall: ScoreMatrixAccumulator,
    pub groups: GroupMap,
    pub skipped: SkippedRowCounts,
    pub abstentions: Abstentions,
    pub fingerprint: RowSetFingerprint,
    /// The first rows, for `ScaleMismatch::detect` and `can_score_below_perfect`.
    pub head_rows: Predictions<'static>,
    pub unscaled_series: UnscaledSeries,
    scores_per_group: usize,
}

impl GroupedScoreAccumulator {
    /// Accumulates `rows`, in parallel if they span several chunks.
    pub fn from_rows(rows: &Predictions, config: &ScoringConfig) -> Result<Self> {
        config.metrics.iter().try_for_each(|metric| rows.validate_has_variables(metric))?;
        if rows.weights().is_some() {
            (config.metrics.iter())
                .try_for_each(|metric| metric.validate_accepts_weights("weights"))?;
        }
        let plan = AveragingPlan::new(rows, config)?;
        let has_keys = rows.is_grouped() || !plan.is_empty();
        let chunk_length = if has_keys { GROUPED_BATCH_ROWS } else { ROWS_PER_CHUNK };
        let mut chunks = split_range(0..rows.len(), chunk_length);
        let accumulate_chunk = |chunk| Self::from_chunk(rows, chunk, &plan, config);
        let mut accumulator = accumulate_chunk(chunks.next().unwrap_or(0..0))?;
        if chunks.len() > 0 {
            accumulator = merge_in_order(accumulator, chunks, accumulate_chunk)?;
        }
        Ok(Self {
            skipped: rows.skipped,
            abstentions: rows.metadata.abstentions.clone(),
            fingerprint: rows.compute_fingerprint(),
            head_rows: collect_head_rows(plan.scaled_rows.as_ref().unwrap_or(rows)),
            unscaled_series: plan.unscaled_series.clone(),
            ..accumulator
        })
    }

    /// Accumulates the scores of `chunk`. The fields that `from_rows` sets are left empty.
    fn from_chunk(
        rows: &Predictions,
        chunk: Range<usize>,
        plan: &AveragingPlan,
        config: &ScoringConfig,
    ) -> Result<Self> {
        let numeric_rows = plan.scaled_rows.as_ref().unwrap_or(rows);
        let model_count = rows.predicted.len();
        let scores_per_group = model_count * config.metrics.len();
        let mut loss_buffers = vec![Vec::new(); model_count];
        let groups = if rows.is_grouped() && !config.metrics.is_empty() {
            accumulate_groups(
                rows,
                chunk.clone(),
                plan,
                config,
                scores_per_group,
                &mut loss_buffers,
            )?
        } else {
            GroupMap::default()
        };

        let panel = (model_count > 1).then(|| PanelIndex::new(rows, chunk.clone()));
        let metrics = config.overall_metrics();
        let mut overall = ScoreMatrixAccumulator::new(metrics, model_count, panel.as_ref());
        overall.keyed = plan.accumulate_rows(numeric_rows, chunk.clone(), chunk.clone(), config)?;
        // Covariances, score functions and the line numbers of undefined rows need the rows in file
        // order. Without them, merging the groups saves a second pass.
        let can_merge_groups = model_count == 1
            && !groups.is_empty()
            && !config.metrics.iter().any(|metric| metric.is_score_function())
            && groups.values().all(ScoreMatrixAccumulator::is_defined);
        if can_merge_groups {
            groups.values().for_each(|group| overall.merge_scores(group));
        } else {
            overall.add_rows(
                numeric_rows,
                chunk,
                metrics,
                config.skip_undefined,
                &mut loss_buffers,
                panel.as_ref(),
            );
        }
        Ok(Self {
            overall,
            groups,
            skipped: SkippedRowCounts::default(),
            abstentions: Abstentions::default(),
            fingerprint: RowSetFingerprint::default(),
            head_rows: Predictions::default(),
            unscaled_series: UnscaledSeries::new(),
            scores_per_group,
        })
    }
}

impl Merge for GroupedScoreAccumulator {
    fn merge(&mut self, other: Self) -> Result<()> {
        if self.overall.row_count == 0 {
            self.head_rows = other.head_rows;
        }
        self.skipped += other.skipped;
        self.abstentions += other.abstentions;
        self.fingerprint.merge(other.fingerprint);
        self.unscaled_series.extend(other.unscaled_series);
        self.overall.merge(other.overall);
        for (key, matrix) in other.groups {
            match self.groups.entry(key) {
                Entry::Occupied(entry) => entry.into_mut().merge(matrix),
                Entry::Vacant(entry) => _ = entry.insert(matrix),
            }
        }
        check_group_limits(self.groups.len(), self.scores_per_group)?;
        check_key_score_count(
            self.overall.keyed.iter().map(KeyedScoreAccumulator::count_scores).sum(),
        )?;
        check_buffered_row_count(self.overall.max_buffered_rows())
    }
}

/// Copies the rows of `chunk` so that each group is contiguous, and accumulates each group.
fn accumulate_groups(
    rows: &Predictions,
    chunk: Range<usize>,
    plan: &AveragingPlan,
    config: &ScoringConfig,
    scores_per_group: usize,
    loss_buffers: &mut [Vec<f64>],
) -> Result<GroupMap> {
    let partition = rows.partition_by_group(chunk.clone());
    check_group_limits(partition.groups.len(), scores_per_group)?;
    let numeric_rows = plan.scaled_rows.as_ref().unwrap_or(rows);
    let mut sorted_rows = numeric_rows.take_numeric_rows(&partition.row_indices);
    sorted_rows.line_offset += chunk.start as u64;

    let metrics = &config.group_metrics;
    let model_count = rows.predicted.len();
    let mut groups = GroupMap::default();
    groups.reserve(partition.groups.len());
    for (key, range) in partition.groups {
        let row_indices = partition.row_indices[range.clone()].iter().copied();
        let panel = config.has_group_intervals.then(|| PanelIndex::new(rows, row_indices.clone()));
        let mut matrix = ScoreMatrixAccumulator::new(metrics, model_count, panel.as_ref());
        matrix.keyed = plan.accumulate_rows(&sorted_rows, range.clone(), row_indices, config)?;
        matrix.add_rows(
            &sorted_rows,
            range,
            metrics,
            config.skip_undefined,
            loss_buffers,
            panel.as_ref(),
        );
        groups.insert(key.to_vec(), matrix);
    }
    Ok(groups)
}

fn collect_head_rows(rows: &Predictions) -> Predictions<'static> {
    let row_count =
        (HEAD_ROW_BUDGET / rows.predicted.len().max(1)).clamp(MIN_HEAD_ROWS, MAX_HEAD_ROWS);
    rows.take_numeric_rows(&Vec::from_iter(0..row_count.min(rows.len())))
}
