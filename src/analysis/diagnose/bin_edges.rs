//! Round bin edges that divide a column's values into a few ranges.

use itertools::Itertools;

use super::extent::Extent;
use crate::numeric::decimal::{
    find_shortest_decimal_between, generate_linear_ticks, generate_log_ticks,
};
use crate::numeric::quantile::{QuantileMethod, compute_sorted_quantile};

const MAX_BINS: usize = 8;
const MAX_EDGES: usize = MAX_BINS + 1;
const MIN_EDGES: usize = 3;
/// The approximate number of values from which edges are chosen.
const SAMPLE_SIZE: usize = 20_000;
/// Values whose relative difference is below this are treated as equal.
const RELATIVE_TOLERANCE: f64 = 1e-12;
/// The largest fraction of the rows that one bin may contain, with linear and with log edges.
const MAX_LINEAR_BIN_FRACTION: f64 = 0.5;
const MAX_LOG_BIN_FRACTION: f64 = 0.6;
const LINEAR_STEP_MANTISSAS: [f64; 4] = [1.0, 2.0, 2.5, 5.0];
/// The series of log edges that are tried, finest first.
const LOG_EDGE_MANTISSAS: [&[f64]; 3] =
    [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], &[1.0, 2.0, 5.0], &[1.0, 3.0]];
/// The first log edge is near this quantile of the positive values.
const FIRST_LOG_EDGE_QUANTILE: f64 = 0.05;
/// If log edges do not fit, each inner edge is the shortest decimal near one of these quantiles.
const EDGE_QUANTILES: [f64; 6] = [0.02, 0.2, 0.4, 0.6, 0.8, 0.98];
const QUANTILE_TOLERANCE: f64 = 0.018;
/// An outer edge may lie beyond the values by a quarter of the width of a tail with this fraction
/// of the rows.
const TAIL_FRACTION: f64 = 0.1;

/// Returns linear edges, unless one bin would then contain most of the rows. The fallbacks are log
/// edges, then quantile edges.
pub fn compute_bin_edges(values: &[f64]) -> Vec<f64> {
    let Extent { min, max } = values.iter().copied().fold(Extent::EMPTY, Extent::expand_to);
    if max - min <= max.abs() * RELATIVE_TOLERANCE || !(max - min).is_normal() {
        return vec![min, max];
    }
    let stride = (values.len() / SAMPLE_SIZE) | 1;
    let mut sample = values.iter().copied().step_by(stride).collect_vec();
    sample.sort_unstable_by(f64::total_cmp);

    // With few distinct values, such as ratings, each gets its own bin.
    let distinct =
        [min].into_iter().chain(sample.iter().copied()).chain([max]).dedup().collect_vec();
    if distinct.len() <= MAX_BINS {
        return [&distinct[..], &[max]].concat();
    }
    let linear_edges = generate_linear_ticks(min, max, &LINEAR_STEP_MANTISSAS, MAX_EDGES);
    if compute_max_bin_fraction(&sample, &linear_edges) <= MAX_LINEAR_BIN_FRACTION {
        return linear_edges;
    }
    compute_log_bin_edges(&sample, min, max)
        .unwrap_or_else(|| compute_quantile_bin_edges(&sample, min, max))
}

/// Returns the fraction of `sample` that is in the fullest bin.
fn compute_max_bin_fraction(sample: &[f64], edges: &[f64]) -> f64 {
    let counts = sample.iter().counts_by(|value| edges.partition_point(|edge| edge <= value));
    counts.into_values().max().unwrap_or(0) as f64 / sample.len() as f64
}

/// Returns zero and then log ticks, or `None` if a value is negative or no series fits.
fn compute_log_bin_edges(sorted_sample: &[f64], min: f64, max: f64) -> Option<Vec<f64>> {
    let positive = &sorted_sample[sorted_sample.partition_point(|value| *value <= 0.0)..];
    if min < 0.0 {
        return None;
    }
    let min_tick =
        compute_sorted_quantile(positive, FIRST_LOG_EDGE_QUANTILE, QuantileMethod::Lower)?;
    let mut candidates = LOG_EDGE_MANTISSAS.into_iter().map(|mantissas| {
        let ticks = generate_log_ticks(min_tick, max, mantissas, 1)
            .into_iter()
            .filter(|tick| *tick >= min_tick && *tick > min)
            .take_while_inclusive(|tick| *tick < max);
        [0.0].into_iter().chain(ticks).collect_vec()
    });
    candidates.find(|edges| {
        // No choice of edges can split repeated zeros, so they exempt the edges from the limit.
        let is_balanced =
            || min == 0.0 || compute_max_bin_fraction(sorted_sample, edges) <= MAX_LOG_BIN_FRACTION;
        (MIN_EDGES..=MAX_EDGES).contains(&edges.len()) && is_balanced()
    })
}

fn compute_quantile_bin_edges(sorted_sample: &[f64], min: f64, max: f64) -> Vec<f64> {
    let quantile = |level: f64| {
        compute_sorted_quantile(sorted_sample, level, QuantileMethod::Lower)
            .expect("the sample is not empty")
    };
    let inner_edges = EDGE_QUANTILES.map(|level| {
        find_shortest_decimal_between(
            quantile(level - QUANTILE_TOLERANCE),
            quantile(level + QUANTILE_TOLERANCE),
        )
    });
    let lower_padding = (quantile(TAIL_FRACTION) - min) / 4.0;
    let upper_padding = (max - quantile(1.0 - TAIL_FRACTION)) / 4.0;
    let outer_edges = [
        find_shortest_decimal_between(min - lower_padding, min),
        find_shortest_decimal_between(max, max + upper_padding),
    ];
    inner_edges.into_iter().chain(outer_edges).sorted_unstable_by(f64::total_cmp).dedup().collect()
}
