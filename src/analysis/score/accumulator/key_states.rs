//! One model's state under one metric, for each of many keys.

use std::ops::Range;

use itertools::{Itertools, izip};

use super::metric::{LossColumns, MetricAccumulator};
use crate::analysis::chunks::split_into_blocks;
use crate::analysis::score::average::KeyScore;
use crate::analysis::score::undefined_rows::find_undefined_rows;
use crate::data::Predictions;
use crate::error::{Metric, Reduction};
use crate::numeric::sum::CompensatedSum;

/// Consecutive rows, with their keys.
pub struct KeyedRows<'a> {
    pub rows: &'a Predictions<'a>,
    pub range: Range<usize>,
    /// For each row in `range`, the index of its key. Each is below `key_count`.
    pub codes: &'a [u32],
    pub key_count: usize,
    pub skip_undefined: bool,
}

impl KeyedRows<'_> {
    /// Calls `visit` with each block of rows, each model's losses on it, and its weights if they
    /// are not all 1. A row that is skipped has a weight of zero.
    fn visit_blocks(
        &self,
        metric: &Metric,
        mut visit: impl FnMut(Range<usize>, &[Vec<f64>], Option<&[f64]>),
    ) {
        let mut losses = vec![Vec::new(); self.rows.predicted.len()];
        for block in split_into_blocks(self.range.clone()) {
            self.rows.compute_losses(metric, block.clone(), &mut losses);
            let weights = self.rows.weights().map(|weights| &weights[block.clone()]);
            let mut masked_weights: Option<Vec<f64>> = None;
            if self.skip_undefined {
                for row in find_undefined_rows(&losses, weights) {
                    let copy_weights = || block.clone().map(|row| self.rows.weight(row)).collect();
                    masked_weights.get_or_insert_with(copy_weights)[row] = 0.0;
                }
            }
            visit(block, &losses, masked_weights.as_deref().or(weights));
        }
    }

    fn select_codes(&self, block: &Range<usize>) -> &[u32] {
        &self.codes[block.start - self.range.start..][..block.len()]
    }
}

/// The state of a mean of losses.
#[derive(Clone, Copy, Debug, Default)]
pub struct LossSum {
    row_count: u64,
    weight: f64,
    loss: CompensatedSum,
}

impl LossSum {
    #[inline]
    fn add_row(&mut self, loss: f64, weight: f64) {
        self.row_count += 1;
        self.weight += weight;
        self.loss.add(loss * weight);
    }

    fn merge(&mut self, other: &Self) {
        self.row_count += other.row_count;
        self.weight += other.weight;
        self.loss.merge(other.loss);
    }
}

/// The state of any metric.
#[derive(Clone, Debug)]
pub struct CountedAccumulator {
    row_count: u64,
    accumulator: MetricAccumulator,
}

impl CountedAccumulator {
    fn merge(&mut self, other: &Self) {
        self.row_count += other.row_count;
        self.accumulator.merge(&other.accumulator);
    }
}

/// Each vector is indexed by key.
#[derive(Clone, Debug)]
pub enum KeyStates {
    /// A mean is updated in place, so the rows need not be sorted and a key has little fixed cost.
    Sums(Vec<LossSum>),
    Accumulators(Vec<CountedAccumulator>),
}

impl KeyStates {
    /// Returns the states of each model.
    pub fn from_rows(keyed_rows: &KeyedRows, metric: &Metric) -> Vec<Self> {
        if matches!(metric.reduction(), Reduction::Mean | Reduction::RootMean) {
            sum_losses(keyed_rows, metric).into_iter().map(Self::Sums).collect()
        } else {
            accumulate_sorted_rows(keyed_rows, metric).into_iter().map(Self::Accumulators).collect()
        }
    }

    /// `key_indices` has the index in `self` of each key of `other`. New keys are numbered in order.
    pub fn merge(&mut self, other: Self, key_indices: &[usize]) {
        match (self, other) {
            (Self::Sums(states), Self::Sums(others)) => {
                merge_states(states, others, key_indices, LossSum::merge);
            }
            (Self::Accumulators(states), Self::Accumulators(others)) => {
                merge_states(states, others, key_indices, CountedAccumulator::merge);
            }
            _ => unreachable!("the metric determines the variant"),
        }
    }

    /// Returns the score of the rows of all of `key_indices`, which is not empty.
    pub fn compute_score(&self, metric: &Metric, key_indices: &[usize]) -> KeyScore {
        match self {
            Self::Sums(states) => {
                let sum = combine_states(states, key_indices, LossSum::merge);
                let mean = sum.loss.value() / sum.weight;
                let score =
                    if metric.reduction() == Reduction::RootMean { mean.sqrt() } else { mean };
                KeyScore { row_count: sum.row_count, value: metric.combine_scores(&[score]) }
            }
            Self::Accumulators(states) => {
                let CountedAccumulator { row_count, accumulator } =
                    combine_states(states, key_indices, CountedAccumulator::merge);
                KeyScore { row_count, value: accumulator.into_score(metric) }
            }
        }
    }
}

fn merge_states<T>(
    states: &mut Vec<T>,
    others: Vec<T>,
    key_indices: &[usize],
    merge: impl Fn(&mut T, &T),
) {
    for (other, key_index) in izip!(others, key_indices) {
        match states.get_mut(*key_index) {
            Some(state) => merge(state, &other),
            None => states.push(other),
        }
    }
}

fn combine_states<T: Clone>(states: &[T], key_indices: &[usize], merge: impl Fn(&mut T, &T)) -> T {
    let mut combined = states[key_indices[0]].clone();
    key_indices[1..].iter().for_each(|index| merge(&mut combined, &states[*index]));
    combined
}

fn sum_losses(keyed_rows: &KeyedRows, metric: &Metric) -> Vec<Vec<LossSum>> {
    let mut sums_by_model =
        vec![vec![LossSum::default(); keyed_rows.key_count]; keyed_rows.rows.predicted.len()];
    keyed_rows.visit_blocks(metric, |block, losses_by_model, weights| {
        let codes = keyed_rows.select_codes(&block);
        for (sums, losses) in izip!(&mut sums_by_model, losses_by_model) {
            let rows = izip!(codes, losses).map(|(code, loss)| (*code as usize, *loss));
            match weights {
                None => rows.for_each(|(code, loss)| sums[code].add_row(loss, 1.0)),
                Some(weights) => (rows.zip(weights).filter(|(_, weight)| **weight > 0.0))
                    .for_each(|((code, loss), weight)| sums[code].add_row(loss, *weight)),
            }
        }
    });
    sums_by_model
}

fn accumulate_sorted_rows(keyed_rows: &KeyedRows, metric: &Metric) -> Vec<Vec<CountedAccumulator>> {
    let mut rows_by_key = vec![Vec::new(); keyed_rows.key_count];
    keyed_rows.visit_blocks(metric, |block, _, weights| {
        for (offset, code) in keyed_rows.select_codes(&block).iter().enumerate() {
            if weights.is_none_or(|weights| weights[offset] > 0.0) {
                rows_by_key[*code as usize].push(block.start + offset);
            }
        }
    });
    let rows = keyed_rows.rows.take_numeric_rows(&rows_by_key.concat());
    let mut losses_by_model = vec![Vec::new(); rows.predicted.len()];
    rows.compute_losses(metric, 0..rows.len(), &mut losses_by_model);
    let accumulate_model = |(model_index, losses): (usize, &Vec<f64>)| {
        let mut start = 0;
        let states = rows_by_key.iter().map(|row_indices| {
            let range = start..start + row_indices.len();
            start = range.end;
            let (losses, mut accumulator) =
                (&losses[range.clone()], MetricAccumulator::new(metric));
            // An undefined row that is not skipped makes the whole score undefined.
            if !losses.is_empty() && losses.iter().all(|loss| loss.is_finite()) {
                let inputs = &rows.select_inputs(model_index, range.clone());
                let weights = rows.weights().map(|weights| &weights[range.clone()]);
                accumulator.add_rows(metric, LossColumns { inputs, losses }, weights);
            }
            CountedAccumulator { row_count: range.len() as u64, accumulator }
        });
        states.collect_vec()
    };
    losses_by_model.iter().enumerate().map(accumulate_model).collect()
}
