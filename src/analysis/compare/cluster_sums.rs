//! Sums of the rows' terms by cluster, in bounded memory.
//!
//! A cluster is the rows whose integer keys are equal after a right shift. The shift is the smallest
//! that keeps the number of clusters within a limit, so it depends neither on the order of the rows
//! nor on how they were split for reading. It merges adjacent positions or times, and a random
//! choice of hashed series. A union of independent clusters is still a valid cluster.

use std::ops::Range;

use foldhash::HashMap;
use itertools::{Itertools, izip};

/// Rows are summed a run at a time if their runs in one cluster have at least this mean length.
const MIN_MEAN_RUN_LENGTH: usize = 8;

/// The cluster of each of a sequence of rows.
#[derive(Clone, Debug)]
pub struct ClusterIndex {
    shift: u32,
    max_cluster_count: usize,
    /// The distinct shifted keys, ascending.
    keys: Vec<u64>,
    /// Each row's index into `keys`.
    codes: Vec<u32>,
    has_long_runs: bool,
}

impl ClusterIndex {
    pub fn new(row_keys: &[u64], max_cluster_count: usize) -> Self {
        let mut shift = 0;
        loop {
            let (distinct_keys, mut codes) = factorize_keys(row_keys, shift, 2 * max_cluster_count);
            let sorted_keys = distinct_keys.iter().copied().sorted_unstable().collect_vec();
            let extra_shift = find_min_shift(&sorted_keys, max_cluster_count);
            shift += extra_shift;
            // Otherwise there were too many keys, and the next pass starts with the larger shift.
            if codes.len() == row_keys.len() {
                let keys = sorted_keys.iter().map(|key| key >> extra_shift).dedup().collect_vec();
                let find_rank =
                    |key: &u64| keys.partition_point(|k| *k < key >> extra_shift) as u32;
                let ranks = distinct_keys.iter().map(find_rank).collect_vec();
                codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
                let run_count = codes.array_windows().filter(|[a, b]| a != b).count() + 1;
                let has_long_runs = codes.len() >= MIN_MEAN_RUN_LENGTH * run_count;
                return Self { shift, max_cluster_count, keys, codes, has_long_runs };
            }
        }
    }
}

/// Each term's sum over each cluster.
#[derive(Clone, Debug)]
pub struct ClusterSums {
    shift: u32,
    max_cluster_count: usize,
    term_count: usize,
    /// The distinct shifted keys, ascending.
    keys: Vec<u64>,
    /// Indexed by `cluster_index * term_count + term_index`.
    sums: Vec<f64>,
}

impl ClusterSums {
    /// Creates sums of zero for the clusters of `index`.
    pub fn new(index: &ClusterIndex, term_count: usize) -> Self {
        Self {
            shift: index.shift,
            max_cluster_count: index.max_cluster_count,
            term_count,
            keys: index.keys.clone(),
            sums: vec![0.0; index.keys.len() * term_count],
        }
    }

    /// Adds `terms`, which are the columns of the rows in `row_range` of `index`. `self` must have
    /// been created from `index`, and not merged since.
    pub fn add_rows(
        &mut self,
        index: &ClusterIndex,
        row_range: Range<usize>,
        terms: &[impl AsRef<[f64]>],
    ) {
        if index.codes.is_empty() {
            return;
        }
        let codes = &index.codes[row_range];
        if index.has_long_runs {
            return self.add_runs(codes, terms);
        }
        for (term_index, term) in terms.iter().enumerate() {
            let sums = &mut self.sums[term_index..];
            for (code, value) in codes.iter().zip(term.as_ref()) {
                sums[*code as usize * self.term_count] += value;
            }
        }
    }

    /// Sums each run of equal `codes` first, since consecutive additions to one address each wait
    /// for the previous one.
    fn add_runs(&mut self, codes: &[u32], terms: &[impl AsRef<[f64]>]) {
        let mut start = 0;
        for run in codes.chunk_by(u32::eq) {
            let sums = &mut self.sums[run[0] as usize * self.term_count..];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += sum_in_lanes(&term.as_ref()[start..][..run.len()]);
            }
            start += run.len();
        }
    }

    /// Adds rows whose keys are the consecutive integers `row_keys`. `sum_term(term_index, range)`
    /// returns a term's sum over a range of those rows, counted from the first.
    pub fn add_consecutive_rows(
        &mut self,
        row_keys: Range<u64>,
        sum_term: impl Fn(usize, Range<usize>) -> f64,
    ) {
        let Some(last_key) = row_keys.clone().next_back() else { return };
        let first_key = row_keys.start;
        let mut shift = self.shift;
        while (last_key >> shift) - (first_key >> shift) >= self.max_cluster_count as u64 {
            shift += 1;
        }
        let keys = Vec::from_iter(first_key >> shift..=last_key >> shift);
        let mut sums = Vec::with_capacity(keys.len() * self.term_count);
        for key in &keys {
            let [start, end] = [*key, key + 1]
                .map(|key| ((key << shift).clamp(first_key, row_keys.end) - first_key) as usize);
            sums.extend((0..self.term_count).map(|term_index| sum_term(term_index, start..end)));
        }
        self.merge(&Self { shift, keys, sums, ..*self });
    }

    pub fn merge(&mut self, other: &Self) {
        if other.keys.is_empty() {
            return;
        }
        let clusters = self.iter().merge_by(other.iter(), |(a, _), (b, _)| a <= b).collect_vec();
        let all_keys = clusters.iter().map(|(key, _)| *key).collect_vec();
        let shift =
            find_min_shift(&all_keys, self.max_cluster_count).max(self.shift).max(other.shift);
        let mut keys = Vec::new();
        let mut sums = Vec::with_capacity(self.sums.len());
        for (key, term_sums) in clusters {
            if keys.last() == Some(&(key >> shift)) {
                let last_cluster_start = sums.len() - self.term_count;
                add_elementwise(&mut sums[last_cluster_start..], term_sums);
            } else {
                keys.push(key >> shift);
                sums.extend_from_slice(term_sums);
            }
        }
        *self = Self { shift, keys, sums, ..*self };
    }

    /// Iterates over each cluster's sums.
    pub fn iter_sums_mut(&mut self) -> impl Iterator<Item = &mut [f64]> {
        self.sums.chunks_mut(self.term_count)
    }

    /// Whether each cluster is the rows of a single key.
    pub fn is_exact(&self) -> bool {
        self.shift == 0
    }

    /// Iterates over each cluster's lowest possible key and its sums, in ascending order of key.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &[f64])> {
        izip!(self.keys.iter().map(|key| key << self.shift), self.sums.chunks(self.term_count))
    }
}

pub fn add_elementwise(sums: &mut [f64], addends: &[f64]) {
    sums.iter_mut().zip(addends).for_each(|(sum, addend)| *sum += addend);
}

fn sum_in_lanes(values: &[f64]) -> f64 {
    let (chunks, remainder) = values.as_chunks::<4>();
    let mut lanes = [0.0; 4];
    chunks.iter().for_each(|chunk| add_elementwise(&mut lanes, chunk));
    lanes.iter().chain(remainder).sum()
}

/// Returns the distinct shifted keys in order of first appearance, and each row's index into them.
/// It stops after the row at which their number exceeds `max_count`.
fn factorize_keys(row_keys: &[u64], shift: u32, max_count: usize) -> (Vec<u64>, Vec<u32>) {
    let mut distinct_keys = Vec::new();
    let mut codes_by_key = HashMap::default();
    let mut codes = Vec::with_capacity(row_keys.len());
    for key in row_keys.iter().map(|key| key >> shift) {
        if let Some(code) = codes_by_key.get(&key) {
            codes.push(*code);
            continue;
        }
        codes_by_key.insert(key, distinct_keys.len() as u32);
        codes.push(distinct_keys.len() as u32);
        distinct_keys.push(key);
        if distinct_keys.len() > max_count {
            break;
        }
    }
    (distinct_keys, codes)
}

/// Returns the smallest right shift after which `sorted_keys` has at most `max_count` distinct
/// values.
fn find_min_shift(sorted_keys: &[u64], max_count: usize) -> u32 {
    // Two adjacent keys become equal once their highest differing bit is shifted out.
    let mut pair_counts_by_bit = [0; u64::BITS as usize];
    for bit in sorted_keys.array_windows().filter_map(|[a, b]| (a ^ b).checked_ilog2()) {
        pair_counts_by_bit[bit as usize] += 1;
    }
    let mut distinct_count = 1 + pair_counts_by_bit.iter().sum::<usize>();
    let mut shift = 0;
    while distinct_count > max_count {
        distinct_count -= pair_counts_by_bit[shift];
        shift += 1;
    }
    shift as u32
}
