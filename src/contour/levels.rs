//! The levels of a contour plot, which also define its colour scale.

use std::ops::RangeInclusive;

use itertools::{Itertools, chain};

use super::coarse_levels::{CoarseLevels, choose_coarse_levels};
use super::level_selection::{
    LevelSearch, MAX_LEVEL_COUNT, find_log_levels_from, generate_levels_between, join_about_zero,
};
use super::surface_stats::{
    RELATIVE_TOLERANCE, SurfaceStats, compute_level_quantile, compute_max_band_fraction,
};
use crate::numeric::decimal::{find_shortest_decimal_between, round_to_significant_digits};

/// Levels are fitted to the rows' errors if one band would contain more than this fraction of them.
const MAX_BAND_ROW_FRACTION: f64 = 0.5;
/// The band for exactly zero runs from minus this to plus this.
const ZERO_BAND_EDGE: f64 = f64::MIN_POSITIVE;

#[derive(Clone, Debug, PartialEq)]
pub struct ContourLevels {
    /// Ascending, with the two ends of the colour scale first and last. Never empty.
    pub bounds: Vec<f64>,
    /// Whether colour is linear in the value. If not, each band gets an equal part of the palette.
    pub is_linear: bool,
    /// Whether any value is below the first bound.
    pub extends_below: bool,
    /// Whether any value is above the last bound.
    pub extends_above: bool,
    /// The value in each band if the surface is a step function, otherwise empty.
    pub step_values: Vec<f64>,
    /// Whether they are for a coarse heatmap, whose cells a reader compares one by one.
    pub is_coarse: bool,
    /// Whether the user chose the limits, which other figures may then share.
    pub is_explicit: bool,
}

impl ContourLevels {
    /// Chooses about `target_count` levels, with a band for each step of a step function, a band
    /// for a region of exactly zero, and a level within each other discontinuity.
    pub fn choose_automatic_levels(stats: &SurfaceStats, target_count: usize) -> Self {
        if (2..=target_count + target_count / 2).contains(&stats.step_values.len()) {
            return Self::choose_step_levels(stats);
        }
        let mut levels = Self::choose_continuous_levels(stats, target_count);
        for &(lower, upper) in &stats.discontinuities {
            let has_level = (stats.has_zero_region && (lower == 0.0 || upper == 0.0))
                || levels.thresholds().iter().any(|&level| level > lower && level <= upper);
            if !has_level && levels.bounds.len() < MAX_LEVEL_COUNT {
                let mut bounds = levels.bounds;
                bounds.push(find_level_in_gap(lower, upper));
                bounds.sort_unstable_by(f64::total_cmp);
                bounds.dedup();
                levels = Self::from_bounds(stats, bounds, false);
            }
        }
        levels.with_zero_band(stats)
    }

    /// Returns these levels, unless most of `sorted_errors` would share a band. In that case it
    /// returns logarithmic levels that start near a typical error, if those separate them better.
    pub fn fit_to_row_errors(
        self,
        sorted_errors: &[f64],
        stats: &SurfaceStats,
        target_count: usize,
    ) -> Self {
        // No level can separate the rows whose error is zero.
        let errors = sorted_errors.iter().copied().filter(|error| *error != 0.0).collect_vec();
        let max_row_fraction = compute_max_band_fraction(&errors, &self.bounds);
        if max_row_fraction <= MAX_BAND_ROW_FRACTION
            || stats.is_coarse()
            || !self.step_values.is_empty()
            || !stats.discontinuities.is_empty()
            || stats.finite_range.is_none_or(|(lo, hi)| lo == hi)
        {
            return self;
        }
        let mut magnitudes = errors.iter().map(|error| error.abs()).collect_vec();
        magnitudes.sort_unstable_by(f64::total_cmp);
        compute_level_quantile(&magnitudes, 0.4)
            .and_then(|magnitude| find_log_levels_from(magnitude, self.limits(), target_count))
            .filter(|bounds| compute_max_band_fraction(&errors, bounds) < max_row_fraction)
            .map_or(self, |bounds| Self::from_bounds(stats, bounds, false).with_zero_band(stats))
    }

    fn choose_step_levels(stats: &SurfaceStats) -> Self {
        let step_values = stats
            .step_values
            .iter()
            .map(|step| round_to_significant_digits(*step, 12))
            .collect_vec();
        let (first, last) = (step_values[0], step_values[step_values.len() - 1]);
        let interior =
            step_values.array_windows().map(|&[lower, upper]| find_level_in_gap(lower, upper));
        // The last step must be below the top level, which separates it from infinite values.
        let top = if stats.has_positive_infinity {
            last + (last - first) / step_values.len() as f64
        } else {
            last
        };
        let bounds = chain!([first], interior, [top]).collect();
        Self { step_values, ..Self::from_bounds(stats, bounds, false) }
    }

    /// Prefers linear levels, then logarithmic ones, then levels of equal area.
    fn choose_continuous_levels(stats: &SurfaceStats, target_count: usize) -> Self {
        let Some(finite_range) = stats.finite_range else {
            return Self::from_bounds(stats, vec![0.0, 1.0], true);
        };
        if let Some(value) = stats.constant_value() {
            let value = round_to_significant_digits(value, 12);
            let has_pole = stats.has_positive_infinity || stats.has_negative_infinity;
            let top = has_pole.then(|| value + value.abs().max(1.0));
            return Self::from_bounds(stats, chain!([value], top).collect(), true);
        }
        if stats.is_coarse() {
            let CoarseLevels { bounds, is_linear } =
                choose_coarse_levels(stats, finite_range, target_count);
            return Self::from_bounds(stats, bounds, is_linear);
        }
        let search = LevelSearch::new(stats, finite_range, target_count);
        if let Some(bounds) = search.find_linear_levels() {
            return Self::from_bounds(stats, bounds, true);
        }
        let bounds = search.find_log_levels().unwrap_or_else(|| search.compute_equal_area_levels());
        Self::from_bounds(stats, bounds, false)
    }

    /// Creates a linear scale from `lo` to `hi`, with about `target_count` levels.
    pub fn from_limits(stats: &SurfaceStats, (lo, hi): (f64, f64), target_count: usize) -> Self {
        Self::from_bounds(stats, generate_levels_between(lo, hi, target_count), true)
    }

    pub fn from_bounds(stats: &SurfaceStats, bounds: Vec<f64>, is_linear: bool) -> Self {
        let (first, last) = (bounds[0], bounds[bounds.len() - 1]);
        let compute_tolerance = |bound: f64| bound.abs() * 1e3 * RELATIVE_TOLERANCE;
        let extends_below = stats.has_negative_infinity
            || stats.finite_range.is_some_and(|(lo, _)| lo < first - compute_tolerance(first));
        let extends_above = stats.has_positive_infinity
            || stats.finite_range.is_some_and(|(_, hi)| hi > last + compute_tolerance(last));
        Self {
            bounds,
            is_linear,
            extends_below,
            extends_above,
            step_values: Vec::new(),
            is_coarse: stats.is_coarse(),
            is_explicit: false,
        }
    }

    /// Reflects the positive levels about zero, as far as the values of `signed_stats` extend.
    pub fn mirror_about_zero(&self, signed_stats: &SurfaceStats) -> Self {
        let (lo, hi) = signed_stats.finite_range.unwrap_or_default();
        let take_side = |max_magnitude: f64, is_unbounded: bool| {
            let bounds = self.bounds.iter().copied();
            bounds
                .filter(|bound| *bound > ZERO_BAND_EDGE && max_magnitude > 0.0)
                .take_while_inclusive(|bound| {
                    self.is_explicit || is_unbounded || *bound < max_magnitude
                })
                .collect_vec()
        };
        let bounds = join_about_zero(
            take_side(-lo, signed_stats.has_negative_infinity),
            take_side(hi, signed_stats.has_positive_infinity),
        );
        let levels = Self::from_bounds(signed_stats, bounds, self.is_linear);
        Self { is_explicit: self.is_explicit, ..levels }.with_zero_band(signed_stats)
    }

    /// Gives a region of exactly zero its own band, between two levels that only zero lies within.
    fn with_zero_band(self, stats: &SurfaceStats) -> Self {
        if !stats.has_zero_region || self.is_explicit || stats.constant_value().is_some() {
            return self;
        }
        let mut bounds = self.bounds;
        bounds.retain(|bound| !is_zero_band_edge(*bound));
        bounds.truncate(MAX_LEVEL_COUNT - 2);
        bounds.extend([-ZERO_BAND_EDGE, ZERO_BAND_EDGE]);
        bounds.sort_unstable_by(f64::total_cmp);
        Self::from_bounds(stats, bounds, false)
    }

    /// Returns the positions on the colorbar of the ends of the band for exactly zero, if any.
    pub fn find_zero_band(&self) -> Option<RangeInclusive<f64>> {
        let [start, end] = [-ZERO_BAND_EDGE, ZERO_BAND_EDGE].map(|edge| self.normalize_value(edge));
        self.bounds.contains(&ZERO_BAND_EDGE).then_some(start..=end)
    }

    /// Returns the bounds as they are shown: both edges of a band for exactly zero are 0.
    pub fn iter_displayed_bounds(&self) -> impl Iterator<Item = f64> {
        self.bounds.iter().map(|&bound| snap_zero_band_edge(bound))
    }

    /// Like [`Self::iter_displayed_bounds`], with each value once.
    pub fn list_displayed_levels(&self) -> Vec<f64> {
        self.iter_displayed_bounds().dedup().collect()
    }

    /// The first and last bounds, as they are shown.
    pub fn limits(&self) -> (f64, f64) {
        let (first, last) = (self.bounds[0], self.bounds[self.bounds.len() - 1]);
        (snap_zero_band_edge(first), snap_zero_band_edge(last))
    }

    /// The bounds that have values on both sides. `n` thresholds make `n + 1` bands.
    pub fn thresholds(&self) -> &[f64] {
        let end = self.bounds.len() - usize::from(!self.extends_above);
        &self.bounds[usize::from(!self.extends_below).min(end)..end]
    }

    /// Returns `(value, position)` for each colorbar tick: one per step, or else one per bound.
    /// A band for exactly zero has one tick, in its middle.
    pub fn compute_colorbar_ticks(&self) -> Vec<(f64, f64)> {
        if self.step_values.is_empty() {
            let levels = self.list_displayed_levels().into_iter();
            return levels.map(|level| (level, self.normalize_value(level))).collect();
        }
        let band_count = self.step_values.len() as f64;
        let steps = self.step_values.iter().enumerate();
        steps.map(|(band, step)| (*step, (band as f64 + 0.5) / band_count)).collect()
    }

    /// Returns the position of `value` on the colorbar, from 0 at the low end to 1 at the high end.
    pub fn normalize_value(&self, value: f64) -> f64 {
        let (lo, hi) = self.limits();
        if lo == hi {
            return 0.5;
        }
        if self.is_linear {
            return (value - lo) / (hi - lo);
        }
        let band_count = self.bounds.len() - 1;
        let band = self.bounds.partition_point(|bound| *bound <= value).clamp(1, band_count) - 1;
        let fraction = (value - self.bounds[band]) / (self.bounds[band + 1] - self.bounds[band]);
        (band as f64 + fraction.clamp(0.0, 1.0)) / band_count as f64
    }
}

fn is_zero_band_edge(bound: f64) -> bool {
    bound.abs() <= ZERO_BAND_EDGE
}

fn snap_zero_band_edge(bound: f64) -> f64 {
    if is_zero_band_edge(bound) { 0.0 } else { bound }
}

/// Returns the shortest decimal in the middle half of the gap from `lower` to `upper`.
fn find_level_in_gap(lower: f64, upper: f64) -> f64 {
    let margin = (upper - lower) / 4.0;
    find_shortest_decimal_between(lower + margin, upper - margin)
}
