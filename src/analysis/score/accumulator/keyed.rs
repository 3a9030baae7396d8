//! The accumulators of the scores that are means over keys. Their size grows with the number of
//! keys, and not of rows.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::{Itertools, izip};
use smallvec::SmallVec;

use super::key_states::{KeyStates, KeyedRows};
use crate::analysis::score::average::{Average, compute_average, merge_and_sort_keys};
use crate::analysis::score::config::ScoringConfig;
use crate::data::{AverageKey, AverageKeys, Predictions, UnscaledSeries};
use crate::error::Metric;
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;
use crate::util::text::format_count;

/// The limit on keys × models × metrics.
const MAX_KEY_SCORES: usize = 20_000_000;

/// An [`AverageKey`] in one buffer: each label follows its length. Most keys are stored inline.
type PackedKey = SmallVec<u8, 40>;

fn pack_key(key: &AverageKey) -> PackedKey {
    let mut packed = PackedKey::new();
    for label in key {
        packed.extend((label.len() as u32).to_le_bytes());
        packed.extend(*label);
    }
    packed
}

fn unpack_key(mut packed: &[u8]) -> AverageKey<'_> {
    std::array::from_fn(|_| {
        let (length, rest) = packed.split_first_chunk().expect("each label has a length");
        let (label, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        packed = rest;
        label
    })
}

/// The keys of some rows, and the indices of the metrics that are averaged over them.
struct KeyedMetrics<'a> {
    keys: AverageKeys<'a>,
    metric_indices: Vec<usize>,
}

/// What the averaged metrics need to know about some rows.
pub struct AveragingPlan<'a> {
    /// The metrics that read a history have finer keys than the others. Empty if no metric is
    /// averaged.
    keyed_metrics: Vec<KeyedMetrics<'a>>,
    /// The numeric columns with each row's scale, if a metric reads a history.
    pub scaled_rows: Option<Predictions<'a>>,
    pub unscaled_series: UnscaledSeries,
}

impl<'a> AveragingPlan<'a> {
    pub fn new(rows: &'a Predictions, config: &ScoringConfig) -> Result<Self> {
        let mut plan = Self {
            keyed_metrics: Vec::new(),
            scaled_rows: None,
            unscaled_series: UnscaledSeries::new(),
        };
        let (scaled_indices, other_indices): (Vec<_>, Vec<_>) = (0..config.metrics.len())
            .partition(|index| config.metrics[*index].properties().reads_history);
        if let Some(index) = scaled_indices.first() {
            let history = config.require_history(&config.metrics[*index])?;
            let keys = rows.encode_average_keys(true);
            let (scaled_rows, unscaled_series) = rows.attach_scales(&keys, history)?;
            (plan.scaled_rows, plan.unscaled_series) = (Some(scaled_rows), unscaled_series);
            plan.keyed_metrics.push(KeyedMetrics { keys, metric_indices: scaled_indices });
        }
        if rows.is_averaged() && !other_indices.is_empty() {
            let keys = rows.encode_average_keys(false);
            plan.keyed_metrics.push(KeyedMetrics { keys, metric_indices: other_indices });
        }
        Ok(plan)
    }

    pub fn is_empty(&self) -> bool {
        self.keyed_metrics.is_empty()
    }

    /// Accumulates `range` of `rows`. They are the plan's rows at `source_indices`, which ascend.
    pub fn accumulate_rows(
        &self,
        rows: &Predictions,
        range: Range<usize>,
        source_indices: impl ExactSizeIterator<Item = usize> + Clone,
        config: &ScoringConfig,
    ) -> Result<Vec<KeyedScoreAccumulator>> {
        let panel_names = &rows.metadata.panel_column_names;
        let accumulate = |KeyedMetrics { keys, metric_indices }: &KeyedMetrics| {
            let (keys, codes) = select_keys(keys, source_indices.clone());
            check_key_score_count(keys.len() * metric_indices.len() * rows.predicted.len())?;
            let keyed_rows = KeyedRows {
                rows,
                range: range.clone(),
                codes: &codes,
                key_count: keys.len(),
                skip_undefined: config.skip_undefined,
            };
            let states = (metric_indices.iter())
                .map(|index| (*index, KeyStates::from_rows(&keyed_rows, &config.metrics[*index])));
            let has_panel = !panel_names.series.is_empty() || !panel_names.time.is_empty();
            Ok(KeyedScoreAccumulator { keys, states: states.collect(), has_panel })
        };
        self.keyed_metrics.iter().map(accumulate).collect()
    }
}

/// Returns the distinct keys of the rows at `row_indices`, which ascend, and each of those rows'
/// index into them.
fn select_keys<'a>(
    keys: &'a AverageKeys,
    row_indices: impl ExactSizeIterator<Item = usize>,
) -> (IndexSet<PackedKey, RandomState>, Cow<'a, [u32]>) {
    if row_indices.len() == keys.codes.len() {
        return (keys.distinct_keys.iter().map(pack_key).collect(), Cow::from(&keys.codes));
    }
    let mut selected_codes = IndexSet::<u32, RandomState>::default();
    let codes =
        row_indices.map(|row| selected_codes.insert_full(keys.codes[row]).0 as u32).collect();
    let selected_keys = selected_codes.iter().map(|code| &keys.distinct_keys[*code as usize]);
    (selected_keys.map(pack_key).collect(), codes)
}

pub fn check_key_score_count(score_count: usize) -> Result<()> {
    if score_count > MAX_KEY_SCORES {
        bail_usage!(
            "the series or the groups of {option} have at least {count} scores, which exceeds the \
             limit of 20 million scores. Choose fewer groups, models or metrics.",
            option = OptionRef::new("average_by"),
            count = format_count(score_count as u64)
        );
    }
    Ok(())
}

/// The state of each model under some metrics, for each key.
#[derive(Clone, Debug)]
pub struct KeyedScoreAccumulator {
    keys: IndexSet<PackedKey, RandomState>,
    /// Each metric's index, with the states of each model.
    states: Vec<(usize, Vec<KeyStates>)>,
    has_panel: bool,
}

impl KeyedScoreAccumulator {
    pub fn merge(&mut self, other: Self) {
        let key_indices =
            other.keys.into_iter().map(|key| self.keys.insert_full(key).0).collect_vec();
        for ((_, states), (_, other_states)) in izip!(&mut self.states, other.states) {
            izip!(states, other_states)
                .for_each(|(states, other)| states.merge(other, &key_indices));
        }
    }

    pub fn count_scores(&self) -> usize {
        self.keys.len() * self.states.iter().map(|(_, states)| states.len()).sum::<usize>()
    }

    /// Returns each metric's index in `metrics`, with the average of each model.
    pub fn compute_averages(
        &self,
        metrics: &[Metric],
        skip_undefined: bool,
    ) -> Vec<(usize, Vec<Average>)> {
        let keys = merge_and_sort_keys(&self.keys.iter().map(|key| unpack_key(key)).collect_vec());
        let average_metric = |(metric_index, states_by_model): &(usize, Vec<KeyStates>)| {
            let compute_scores = |states: &KeyStates| {
                let metric = &metrics[*metric_index];
                keys.iter().map(|key| states.compute_score(metric, &key.indices)).collect_vec()
            };
            let scores = states_by_model.iter().map(compute_scores).collect_vec();
            let averages = (0..scores.len()).map(|index| {
                compute_average(&keys, &scores, index, skip_undefined, self.has_panel)
            });
            (*metric_index, averages.collect())
        };
        self.states.iter().map(average_metric).collect()
    }
}
