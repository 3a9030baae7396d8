//! A score that is the plain mean, over keys, of a metric's score within each key.

use std::borrow::Cow;

use itertools::{Itertools, izip};

use crate::analysis::compare::key_sample::KeySample;
use crate::data::{AverageKey, format_key, normalize_keys};
use crate::numeric::student_t::MIN_SAMPLE_SIZE;
use crate::numeric::sum::CompensatedSum;

/// One model's score on the rows of one key.
#[derive(Clone, Copy)]
pub struct KeyScore {
    pub row_count: u64,
    pub value: f64,
}

/// One model's mean over keys, under one metric.
#[derive(Clone, Debug)]
pub struct Average {
    /// `None` if it is undefined.
    pub value: Option<f64>,
    pub key_sample: Option<KeySample>,
    pub has_defined_key: bool,
    /// The labels of the keys whose score is undefined. With `skip_undefined`, these are the
    /// excluded keys: those undefined for any model.
    pub undefined_keys: Vec<String>,
    /// The number of rows in the excluded keys.
    pub excluded_row_count: u64,
    /// The number of those rows in keys whose score is undefined for this model, but not for all.
    pub caused_by_prediction_count: u64,
}

/// A key whose labels are normalized, with the indices of the keys that denote it.
pub struct MergedKey<'a> {
    labels: [Cow<'a, [u8]>; 3],
    pub indices: Vec<usize>,
}

impl MergedKey<'_> {
    fn format_label(&self) -> String {
        let labels = self.labels.iter().filter(|label| !label.is_empty());
        labels.map(|label| format_key(label)).join(", ")
    }
}

/// Merges the `keys` that are equal when normalized, such as `1` and `1.0`, and sorts them.
pub fn merge_and_sort_keys<'a>(keys: &[AverageKey<'a>]) -> Vec<MergedKey<'a>> {
    let [groups, series, cutoffs] =
        [0, 1, 2].map(|level| normalize_keys(keys.iter().map(|key| key[level])));
    let mut merged = izip!(0.., groups, series, cutoffs)
        .map(|(index, group, series, cutoff)| MergedKey {
            labels: [group, series, cutoff],
            indices: vec![index],
        })
        .collect_vec();
    merged.sort_by(|a, b| a.labels.cmp(&b.labels));
    merged.dedup_by(|key, previous| {
        let is_equal = key.labels == previous.labels;
        if is_equal {
            previous.indices.append(&mut key.indices);
        }
        is_equal
    });
    merged
}

/// Returns the average of the model at `model_index`. Each of `scores_by_model` has a score for
/// each of `keys`.
pub fn compute_average(
    keys: &[MergedKey],
    scores_by_model: &[Vec<KeyScore>],
    model_index: usize,
    skip_undefined: bool,
    has_panel: bool,
) -> Average {
    let mut included = Vec::new();
    let mut undefined_keys = Vec::new();
    let [mut included_row_count, mut excluded_row_count, mut caused_by_prediction_count] = [0; 3];
    for (key_index, key) in keys.iter().enumerate() {
        let KeyScore { row_count, value } = scores_by_model[model_index][key_index];
        let is_defined = |scores: &Vec<KeyScore>| scores[key_index].value.is_finite();
        if row_count == 0 {
            continue;
        }
        if value.is_finite() && (!skip_undefined || scores_by_model.iter().all(is_defined)) {
            included.push((key, value));
            included_row_count += row_count;
            continue;
        }
        undefined_keys.push(key.format_label());
        if skip_undefined {
            excluded_row_count += row_count;
            if !value.is_finite() && scores_by_model.iter().any(is_defined) {
                caused_by_prediction_count += row_count;
            }
        }
    }
    let scores = compute_level_scores(&included, 0);
    let is_defined = skip_undefined || undefined_keys.is_empty();
    let is_sample = scores.len() > 1 && included_row_count >= MIN_SAMPLE_SIZE as u64;
    Average {
        value: Some(compute_mean(&scores)).filter(|mean| is_defined && mean.is_finite()),
        key_sample: is_sample.then_some(KeySample { scores, has_panel }),
        has_defined_key: !included.is_empty(),
        undefined_keys,
        excluded_row_count,
        caused_by_prediction_count,
    }
}

/// Returns the score of each label at the first level, from `level` on, that has several labels.
/// The keys in `scores` are sorted and distinct, and are equal before `level`.
fn compute_level_scores(scores: &[(&MergedKey, f64)], level: usize) -> Vec<f64> {
    let [(first, _), .., (last, _)] = scores else {
        return scores.iter().map(|(_, score)| *score).collect();
    };
    if first.labels[level] == last.labels[level] {
        return compute_level_scores(scores, level + 1);
    }
    let groups = scores.chunk_by(|(a, _), (b, _)| a.labels[level] == b.labels[level]);
    groups.map(|group| compute_mean(&compute_level_scores(group, level + 1))).collect()
}

/// Returns NaN if there are no `scores`.
pub fn compute_mean(scores: &[f64]) -> f64 {
    let mut sum = CompensatedSum::default();
    scores.iter().for_each(|score| sum.add(*score));
    sum.value() / scores.len() as f64
}
