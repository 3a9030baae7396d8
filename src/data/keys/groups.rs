//! The limits on groups of rows, and the order in which groups are listed.

use std::cmp::Ordering;

use itertools::Itertools;

use super::normalize::{detect_numeric_parts, normalize_key, split_key};
use crate::data::options::GROUP_BY;
use crate::failure::{Result, bail_usage};
use crate::util::text::format_count;

/// The approximate batch size for grouped rows. It is large because each group has a fixed cost in
/// each batch.
pub const GROUPED_BATCH_ROWS: usize = 1 << 18;
const MAX_GROUPS: usize = 50_000;
/// The limit on groups × models × metrics.
const MAX_GROUP_SCORES: usize = 1_000_000;

pub fn check_group_limits(group_count: usize, scores_per_group: usize) -> Result<()> {
    if group_count > MAX_GROUPS {
        bail_usage!(
            "{option}: the rows are in at least {count} groups, which exceeds the limit of 50,000 \
             groups. Choose a column with fewer values.",
            option = GROUP_BY,
            count = format_count(group_count as u64)
        );
    }
    let score_count = group_count * scores_per_group;
    if score_count > MAX_GROUP_SCORES {
        bail_usage!(
            "{option}: the groups have at least {count} scores, which exceeds the limit of a \
             million scores. Choose fewer groups, models or metrics.",
            option = GROUP_BY,
            count = format_count(score_count as u64)
        );
    }
    Ok(())
}

/// Merges the `keys` that are equal when normalized, such as `1` and `1.0`, and sorts the groups.
/// Returns each group's `column_count` labels, with the indices of its keys.
pub fn merge_and_sort_groups(
    keys: &[&[u8]],
    column_count: usize,
) -> Vec<(Vec<String>, Vec<usize>)> {
    let numeric_parts = detect_numeric_parts(keys.iter().copied(), column_count);
    let indices_by_key =
        (0..keys.len()).into_group_map_by(|index| normalize_key(keys[*index], &numeric_parts));
    let groups = indices_by_key.into_values().map(|key_indices| {
        let labels = split_key(keys[key_indices[0]])
            .map(|part| String::from_utf8_lossy(part).into_owned())
            .pad_using(column_count, |_| String::new())
            .take(column_count);
        (labels.collect_vec(), key_indices)
    });
    let sorted_groups = groups.sorted_by(|(a_labels, a_indices), (b_labels, b_indices)| {
        let orderings = a_labels.iter().zip(b_labels).map(|(a, b)| compare_labels(a, b));
        orderings.fold(Ordering::Equal, Ordering::then).then(a_indices.cmp(b_indices))
    });
    sorted_groups.collect()
}

/// Orders numbers by value, then text by its bytes, then the empty label.
fn compare_labels(a: &str, b: &str) -> Ordering {
    let parse_number = |label: &str| label.parse().unwrap_or(f64::INFINITY);
    parse_number(a).total_cmp(&parse_number(b)).then(a.is_empty().cmp(&b.is_empty())).then(a.cmp(b))
}
