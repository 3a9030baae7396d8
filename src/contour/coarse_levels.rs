//! Levels for a coarse heatmap, whose cells a reader compares one by one.
//!
//! Equal values are common there, so the area of a band says little. Instead the scale covers every
//! finite cell, and is never much flatter than a linear one: errors that differ by a fifth of the
//! range then differ clearly in colour.

use itertools::{Itertools, chain};

use super::level_selection::LevelSearch;
use super::surface_stats::SurfaceStats;
use crate::numeric::decimal::find_shortest_decimal_between;

/// Few enough that the key labels every level.
pub const COARSE_LEVEL_COUNT: usize = 7;

/// The weight of a value's linear position in a blended scale. The rest goes to its rank.
const LINEAR_WEIGHT: f64 = 0.6;
/// A level of a blended scale may move by this fraction of a band to become a round number.
const ROUNDING_MARGIN: f64 = 0.2;
/// Values closer than this fraction of the range count as equal.
const TIE_TOLERANCE: f64 = 1e-9;
/// The number of equal intervals in which a linear scale is tested for crowding.
const CROWDING_INTERVAL_COUNT: f64 = 10.0;

pub struct CoarseLevels {
    pub bounds: Vec<f64>,
    pub is_linear: bool,
}

/// Chooses about `target_count` levels for cells whose finite values run from `lo` to `hi`.
///
/// They are evenly spaced, unless that would give too many different errors nearly one colour.
pub fn choose_coarse_levels(
    stats: &SurfaceStats,
    (lo, hi): (f64, f64),
    target_count: usize,
) -> CoarseLevels {
    let tolerance = TIE_TOLERANCE * (hi - lo);
    let ties = stats.coarse_cell_values.chunk_by(|a, b| b - a <= tolerance).collect_vec();
    // Infinite cells lie beyond the scale, so no finite cell may be on that end of it.
    let clearance = 1e-3 * (hi - lo);
    let start = if stats.has_negative_infinity { lo - clearance } else { lo };
    let end = if stats.has_positive_infinity { hi + clearance } else { hi };
    if !is_linear_scale_crowded(&ties, (lo, hi), stats.max_band_area) {
        let search = LevelSearch::new(stats, (lo, hi), target_count);
        if let Some(bounds) = search.generate_linear_candidates(start, end).into_iter().next() {
            return CoarseLevels { bounds, is_linear: true };
        }
    }
    let mut distinct_values = ties.iter().map(|tie| tie[0]).collect_vec();
    distinct_values[0] = lo;
    let bounds = compute_blended_levels(&distinct_values, (start, end), target_count.max(3));
    CoarseLevels { bounds, is_linear: false }
}

/// Whether a tenth of the range holds over `max_fraction` of the cells, not counting those with its
/// most frequent value, which no scale could separate. `ties` are the runs of equal values.
fn is_linear_scale_crowded(ties: &[&[f64]], (lo, hi): (f64, f64), max_fraction: f64) -> bool {
    let cell_count: usize = ties.iter().map(|tie| tie.len()).sum();
    let find_interval = |tie: &[f64]| (CROWDING_INTERVAL_COUNT * (tie[0] - lo) / (hi - lo)).floor();
    ties.chunk_by(|a, b| find_interval(a) == find_interval(b)).any(|interval| {
        let sizes = interval.iter().map(|tie| tie.len());
        let separable_count = sizes.clone().sum::<usize>() - sizes.max().unwrap_or(0);
        separable_count as f64 > max_fraction * cell_count as f64
    })
}

/// Returns round levels at equal steps of a weighted mean of linear position and rank among
/// `distinct_values`, of which there are at least two. The levels cover `start` to `end`.
fn compute_blended_levels(
    distinct_values: &[f64],
    (start, end): (f64, f64),
    band_count: usize,
) -> Vec<f64> {
    let last_index = distinct_values.len() - 1;
    let (lo, span) = (distinct_values[0], distinct_values[last_index] - distinct_values[0]);
    let positions = distinct_values.iter().enumerate().map(|(rank, value)| {
        LINEAR_WEIGHT * (value - lo) / span
            + (1.0 - LINEAR_WEIGHT) * rank as f64 / last_index as f64
    });
    let positions = positions.collect_vec();
    let interpolate_value = |band: f64| {
        let position = band / band_count as f64;
        let upper = positions.partition_point(|other| *other < position).clamp(1, last_index);
        let fraction =
            (position - positions[upper - 1]) / (positions[upper] - positions[upper - 1]);
        distinct_values[upper - 1]
            + fraction * (distinct_values[upper] - distinct_values[upper - 1])
    };
    let interior = (1..band_count).map(|band| {
        let band = band as f64;
        find_shortest_decimal_between(
            interpolate_value(band - ROUNDING_MARGIN),
            interpolate_value(band + ROUNDING_MARGIN),
        )
    });
    let first_width = interpolate_value(1.0) - lo;
    let last_width = lo + span - interpolate_value(band_count as f64 - 1.0);
    let first = find_shortest_decimal_between(start - ROUNDING_MARGIN * first_width, start);
    let last = find_shortest_decimal_between(end, end + ROUNDING_MARGIN * last_width);
    chain!([first], interior, [last]).dedup().collect()
}
