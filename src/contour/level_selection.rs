//! Sequences of round levels for a continuous surface: linear, logarithmic or of equal area.

use itertools::{Itertools, chain, iproduct};

use super::surface_stats::{SurfaceStats, compute_level_quantile};
use crate::numeric::decimal::{TickStep, find_shortest_decimal_between, generate_log_ticks};

pub const DEFAULT_LEVEL_COUNT: usize = 11;
pub const MAX_LEVEL_COUNT: usize = 256;

const STEP_MANTISSAS: [f64; 4] = [1.0, 2.0, 2.5, 5.0];
/// The lowest level fitted to row errors, as a fraction of the highest. A lower one is invisible.
const MIN_LOG_LEVEL_FRACTION: f64 = 1e-4;

/// Logarithmic ticks, such as the 1-2-5 series.
#[derive(Clone, Copy)]
struct LogTickSeries {
    mantissas: &'static [f64],
    /// The number of decades after which the mantissas repeat.
    decade_stride: i32,
    /// The cost of being less familiar than the 1-2-5 series or powers of ten.
    penalty: f64,
}

const LOG_TICK_SERIES: [LogTickSeries; 10] = {
    const fn make_series(mantissas: &'static [f64], stride: i32, penalty: f64) -> LogTickSeries {
        LogTickSeries { mantissas, decade_stride: stride, penalty }
    }
    [
        make_series(&[1.0, 2.0, 5.0], 1, 0.0),
        make_series(&[1.0, 2.5, 5.0, 7.5], 1, 0.2),
        make_series(&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], 1, 0.15),
        make_series(&[1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0], 1, 0.2),
        make_series(&[1.0, 3.0], 1, 0.05),
        make_series(&[1.0], 1, 0.0),
        make_series(&[1.0], 2, 0.0),
        make_series(&[1.0], 3, 0.0),
        make_series(&[1.0], 5, 0.0),
        make_series(&[1.0], 10, 0.0),
    ]
};
/// From the finest series to the coarsest.
const ROW_ERROR_MANTISSAS: [&[f64]; 4] =
    [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], &[1.0, 2.0, 5.0], &[1.0, 3.0], &[1.0]];

/// A search for about `target_count` levels, none of whose bands hides the surface's shape.
pub struct LevelSearch<'a> {
    stats: &'a SurfaceStats,
    /// The surface's finite range.
    lo: f64,
    hi: f64,
    target_count: usize,
    max_band_fraction: f64,
}

impl<'a> LevelSearch<'a> {
    pub fn new(stats: &'a SurfaceStats, (lo, hi): (f64, f64), target_count: usize) -> Self {
        // With two levels, both would be ends of the scale and there would be no contour.
        let target_count = target_count.max(3);
        let max_band_fraction = stats.max_band_area.max(2.5 / target_count as f64);
        Self { stats, lo, hi, target_count, max_band_fraction }
    }

    fn has_small_bands(&self, bounds: &[f64]) -> bool {
        self.stats.compute_max_band_fraction(bounds) <= self.max_band_fraction
    }

    fn is_acceptable(&self, bounds: &[f64]) -> bool {
        (0.72..=1.3).contains(&(bounds.len() as f64 / self.target_count as f64))
            && bounds.len() <= MAX_LEVEL_COUNT
            && self.has_small_bands(bounds)
    }

    /// Returns evenly spaced levels, or `None` if one band would cover too much of the panel.
    pub fn find_linear_levels(&self) -> Option<Vec<f64>> {
        let Self { stats, lo, hi, .. } = *self;
        // Near a pole the finite extremes depend only on the sampling, so quantiles replace them.
        let start = stats.compute_quantile(0.02).filter(|_| stats.has_negative_infinity);
        let end = stats.compute_quantile(0.98).filter(|_| stats.has_positive_infinity);
        let (start, end) = match (start.unwrap_or(lo), end.unwrap_or(hi)) {
            (start, end) if start < end => (start, end),
            _ => (lo, hi),
        };
        let mut candidates = self.generate_linear_candidates(start, end);
        if let Some(index) = candidates.iter().position(|bounds| self.is_acceptable(bounds)) {
            return Some(candidates.swap_remove(index));
        }
        // If much of the panel is flat, or many levels are requested, the nearest count suffices.
        if candidates.first().is_some_and(|bounds| self.has_small_bands(bounds)) {
            return Some(candidates.swap_remove(0));
        }
        // One steep corner may exceed the top level, if that keeps the other levels linear.
        let lowered_end = stats
            .compute_quantile(0.95)
            .filter(|quantile| *quantile > start && !stats.has_positive_infinity)?;
        let candidates = self.generate_linear_candidates(start, lowered_end);
        candidates.into_iter().find(|bounds| self.is_acceptable(bounds))
    }

    /// Returns the tick sequences that cover `start` to `end`, nearest to `target_count` first.
    pub fn generate_linear_candidates(&self, start: f64, end: f64) -> Vec<Vec<f64>> {
        TickStep::generate_candidates(end - start, &STEP_MANTISSAS)
            .map(|step| step.generate_ticks_covering(start, end))
            .filter(|bounds| (3..=MAX_LEVEL_COUNT).contains(&bounds.len()))
            .filter(|bounds| bounds[bounds.len() - 1] - bounds[0] <= 2.5 * (end - start))
            .sorted_by_key(|bounds| (2 * bounds.len()).abs_diff(2 * self.target_count + 1))
            .collect()
    }

    /// Returns the acceptable logarithmic levels with the lowest cost, if there are any.
    pub fn find_log_levels(&self) -> Option<Vec<f64>> {
        let acceptable =
            self.generate_log_candidates().filter(|(bounds, _)| self.is_acceptable(bounds));
        let with_costs = acceptable.map(|(bounds, penalty)| {
            let count_error =
                bounds.len().abs_diff(self.target_count) as f64 / self.target_count as f64;
            let cost = self.stats.compute_max_band_fraction(&bounds) + penalty + 0.15 * count_error;
            (bounds, cost)
        });
        with_costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(bounds, _)| bounds)
    }

    /// Yields levels that grow geometrically on each side of zero. Each comes with a penalty for
    /// its tick series and for the area that it leaves beyond the scale.
    fn generate_log_candidates(&self) -> impl Iterator<Item = (Vec<f64>, f64)> {
        let Self { stats, lo, hi, .. } = *self;
        let [positive, negative] = [1.0, -1.0].map(|sign| {
            let values = stats.sorted_samples.iter().map(|value| value * sign);
            values.filter(|value| *value > 0.0).sorted_unstable_by(f64::total_cmp).collect_vec()
        });
        let all_magnitudes = itertools::merge(&positive, &negative).copied().collect_vec();
        let has_pole = stats.has_positive_infinity || stats.has_negative_infinity;
        let parameters = iproduct!(LOG_TICK_SERIES, [0.0, 0.02, 0.05], [0.03, 0.06, 0.12]);
        parameters.filter_map(move |(series, clipped_fraction, first_band_fraction)| {
            let start = compute_level_quantile(&all_magnitudes, first_band_fraction)?;
            let generate_side = |magnitudes: &[f64], max_magnitude: f64, is_unbounded: bool| {
                if max_magnitude <= 0.0 {
                    return Some(Vec::new());
                }
                let end = match clipped_fraction {
                    0.0 if is_unbounded => return None,
                    0.0 => max_magnitude,
                    _ => compute_level_quantile(magnitudes, 1.0 - clipped_fraction)?,
                };
                let LogTickSeries { mantissas, decade_stride, .. } = series;
                let ticks = generate_log_ticks(start, end.max(start), mantissas, decade_stride);
                let ticks = ticks.into_iter().filter(|tick| *tick >= start);
                Some(ticks.take_while_inclusive(|tick| *tick < end).collect_vec())
            };
            let bounds = join_about_zero(
                generate_side(&negative, -lo, stats.has_negative_infinity)?,
                generate_side(&positive, hi, stats.has_positive_infinity)?,
            );
            // Near a pole every scale clips some area, and a lower top shows more of the rest.
            let clip_penalty = if has_pole { -clipped_fraction } else { clipped_fraction };
            Some((bounds, series.penalty + clip_penalty))
        })
    }

    /// Returns the shortest decimals that divide the panel into about equal areas. This is the
    /// fallback, since it succeeds for any surface.
    pub fn compute_equal_area_levels(&self) -> Vec<f64> {
        let Self { stats, lo, hi, target_count, .. } = *self;
        let band_count = (target_count - 1) as f64;
        let compute_value = |band: f64| stats.compute_quantile(band / band_count).unwrap_or(lo);
        // If samples tie, any level above the next lower sample divides the panel identically.
        // Only the upper half of that gap is searched, since it may start at zero.
        let find_level_between = |start_band: f64, end_band: f64| {
            let max_level = compute_value(end_band);
            let samples = &stats.sorted_samples;
            let lower_samples = &samples[..samples.partition_point(|value| *value < max_level)];
            let min_equivalent =
                lower_samples.last().map_or(lo, |sample| sample.midpoint(max_level));
            find_shortest_decimal_between(min_equivalent.min(compute_value(start_band)), max_level)
        };
        let first = if stats.has_negative_infinity {
            find_level_between(0.1, 0.5)
        } else {
            find_shortest_decimal_between(lo - (compute_value(1.0) - lo) / 2.0, lo)
        };
        let last = if stats.has_positive_infinity {
            find_level_between(band_count - 0.5, band_count - 0.1)
        } else {
            find_shortest_decimal_between(hi, hi + (hi - compute_value(band_count - 1.0)) / 2.0)
        };
        let interior = (1..target_count - 1)
            .map(|band| find_level_between(band as f64 - 0.4, band as f64 + 0.4));
        let zero = (lo < 0.0 && hi > 0.0 && target_count < MAX_LEVEL_COUNT).then_some(0.0);
        chain!([first, last], interior, zero).sorted_unstable_by(f64::total_cmp).dedup().collect()
    }
}

/// Returns `lo`, `hi` and the multiples of a round step between them: about `target_count` levels.
pub fn generate_levels_between(lo: f64, hi: f64, target_count: usize) -> Vec<f64> {
    TickStep::generate_candidates(hi - lo, &STEP_MANTISSAS)
        .map(|step| {
            let margin = 0.3 * step.size();
            chain!([lo], step.generate_ticks_within(lo + margin, hi - margin), [hi]).collect_vec()
        })
        .filter(|bounds| bounds.len() <= MAX_LEVEL_COUNT)
        .min_by_key(|bounds| bounds.len().abs_diff(target_count))
        .unwrap_or(vec![lo, hi])
}

/// Returns the finest logarithmic levels, about `target_count` at most, whose magnitudes run from
/// `min_magnitude` out to `lo` and `hi`.
pub fn find_log_levels_from(
    min_magnitude: f64,
    (lo, hi): (f64, f64),
    target_count: usize,
) -> Option<Vec<f64>> {
    let max_magnitude = hi.max(-lo);
    if min_magnitude >= max_magnitude || min_magnitude.is_nan() {
        return None;
    }
    let start = min_magnitude.max(max_magnitude * MIN_LOG_LEVEL_FRACTION);
    let max_count = if lo < 0.0 { target_count + 3 } else { target_count };
    let mut candidates = ROW_ERROR_MANTISSAS.into_iter().map(|mantissas| {
        let ticks = generate_log_ticks(start, max_magnitude, mantissas, 1);
        let ticks = &ticks[ticks.iter().rposition(|tick| *tick <= start).unwrap_or(0)..];
        let take_side = |end: f64| {
            let ticks = ticks.iter().copied().filter(|_| end > 0.0);
            ticks.take_while_inclusive(|tick| *tick < end).collect_vec()
        };
        join_about_zero(take_side(-lo), take_side(hi))
    });
    candidates.find(|bounds| bounds.len() <= max_count)
}

/// Returns ascending levels that include zero, from the ascending magnitudes on each side of it.
pub fn join_about_zero(negative_side: Vec<f64>, positive_side: Vec<f64>) -> Vec<f64> {
    let negative_levels = negative_side.into_iter().rev().map(|magnitude| -magnitude);
    chain!(negative_levels, [0.0], positive_side).collect()
}
