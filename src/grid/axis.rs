//! An axis: a range on a scale, and its samples.

use itertools::Itertools;

use super::{Range, Scale};
use crate::failure::{Result, bail_usage};
use crate::message::{Message, OptionRef, message};
use crate::numeric::decimal::{self, TickStep, snap_rounding_error};

/// The number of round x values at which a curve is sampled, and which its tooltips show.
pub const CURVE_SAMPLE_COUNT: usize = 500;
pub const MAX_GRID_CELLS: usize = 25_000_000;
/// Enough for the whole numbers from 0 to 20.
const MAX_COARSE_SAMPLE_COUNT: usize = 21;
/// The number of samples on an axis that has neither a step nor a point count.
pub const DEFAULT_SAMPLE_COUNT: usize = 76;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScaledAxis {
    pub scale: Scale,
    pub lo: f64,
    pub hi: f64,
    /// The number of samples, if a step or a point count fixes it.
    pub sample_count: Option<usize>,
    /// The samples of the unpadded axis, if this one is padded by half a cell at each end.
    cell_centers: Option<SampleRange>,
    scaled_lo: f64,
    scaled_span: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct SampleRange {
    lo: f64,
    hi: f64,
    count: usize,
}

impl ScaledAxis {
    /// Fails if `range` is outside the domain of `scale`, or if its step is invalid for `scale`,
    /// conflicts with `point_count` or gives too many samples.
    pub fn new(range: Range, scale: Scale, point_count: Option<usize>) -> Result<Self> {
        Self::from_scale_option(range, scale, "scale", point_count)
    }

    /// Like [`Self::new`], where `scale_key` is the key of the option that gave `scale`.
    pub fn from_scale_option(
        range: Range,
        scale: Scale,
        scale_key: &'static str,
        point_count: Option<usize>,
    ) -> Result<Self> {
        let Range { from, to, step } = range;
        let lower_bound = scale.exclusive_lower_bound();
        let actual_scale = OptionRef::with_value(scale_key, scale.name());
        if from <= lower_bound {
            let hint = if scale == Scale::Log && from == 0.0 {
                message!(", or use {log1p}", log1p = OptionRef::with_value(scale_key, "log1p"))
            } else {
                Message::default()
            };
            bail_usage!(
                "{from} is outside the domain of {scale}. Start above {lower_bound}{hint}.",
                scale = actual_scale,
                hint = hint
            );
        }
        let Some(step) = step else {
            return Ok(Self { sample_count: point_count, ..Self::from_bounds(from, to, scale) });
        };
        if let Some(point_count) = point_count {
            bail_usage!(
                "step {step} and {points} both fix the samples. Give one of them.",
                points = OptionRef::with_value("points", point_count)
            );
        }
        if scale != Scale::Linear {
            bail_usage!(
                "step {step} requires {linear}, got {scale}. Use {points} instead of a step.",
                linear = OptionRef::with_value(scale_key, "linear"),
                scale = actual_scale,
                points = OptionRef::new("points")
            );
        }
        // R's seq() has the same tolerance, so that 0:0.3:0.1 includes its end.
        let step_count = ((to - from) / step + 1e-10).floor();
        if step_count >= MAX_GRID_CELLS as f64 {
            bail_usage!(
                "step {step:?} gives a grid past the limit of 25 million cells. Use a longer step."
            );
        }
        let last = snap_rounding_error(from + step_count * step, from.abs().max(to.abs())).min(to);
        Ok(Self {
            sample_count: Some(step_count as usize + 1),
            ..Self::from_bounds(from, last, scale)
        })
    }

    /// Creates an axis without fixed samples. `lo` and `hi` must be in the domain of `scale`.
    pub fn from_bounds(lo: f64, hi: f64, scale: Scale) -> Self {
        let scaled_lo = scale.transform(lo);
        Self {
            scale,
            lo,
            hi,
            sample_count: None,
            cell_centers: None,
            scaled_lo,
            scaled_span: scale.transform(hi) - scaled_lo,
        }
    }

    /// Returns the position of `value`, from 0 at `lo` to 1 at `hi`.
    pub fn normalize(&self, value: f64) -> f64 {
        (self.scale.transform(value) - self.scaled_lo) / self.scaled_span
    }

    /// The inverse of [`Self::normalize`].
    pub fn denormalize(&self, position: f64) -> f64 {
        self.scale.inverse_transform(self.scaled_lo + position * self.scaled_span)
    }

    /// Returns the value with the fewest digits between the positions `from` and `to`.
    pub fn find_shortest_decimal_between(&self, from: f64, to: f64) -> f64 {
        decimal::find_shortest_decimal_between(self.denormalize(from), self.denormalize(to))
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.lo..=self.hi).contains(&value)
    }

    /// Returns sample `index` of `count` samples that are evenly spaced on the scale.
    pub fn compute_sample(&self, index: usize, count: usize) -> f64 {
        if index == 0 {
            return self.lo;
        }
        if index + 1 == count {
            return self.hi;
        }
        let value = self.denormalize(index as f64 / (count - 1) as f64);
        let magnitude = match self.scale {
            Scale::Linear => self.lo.abs().max(self.hi.abs()),
            // Exponentiation amplifies the rounding error of the logarithm.
            _ => value * (1.0 + self.scale.transform(value).abs()),
        };
        snap_rounding_error(value, magnitude)
    }

    /// Returns the midpoints of `count` equal intervals of the axis.
    pub fn compute_midpoints(&self, count: usize) -> Vec<f64> {
        (0..count).map(|index| self.denormalize((index as f64 + 0.5) / count as f64)).collect()
    }

    /// Returns the fixed samples, or else `DEFAULT_SAMPLE_COUNT` samples.
    pub fn generate_samples(&self) -> Vec<f64> {
        self.generate_limited_samples(DEFAULT_SAMPLE_COUNT, usize::MAX)
    }

    /// Returns the fixed samples, or else `default_count` samples, subsampled to at most
    /// `max_count`. Both ends are included.
    pub fn generate_limited_samples(&self, default_count: usize, max_count: usize) -> Vec<f64> {
        let count = self.sample_count.unwrap_or(default_count);
        let stride = (count - 1).div_ceil(max_count - 1);
        let indices = (0..count - 1).step_by(stride).chain([count - 1]);
        indices.map(|index| self.compute_sample(index, count)).collect()
    }

    /// Returns at most about `max_count` values: the fixed samples, or else round values and both
    /// ends.
    pub fn generate_nice_samples(&self, max_count: usize) -> Vec<f64> {
        if self.sample_count.is_some() {
            return self.generate_limited_samples(max_count, max_count);
        }
        let interior = match self.scale {
            Scale::Linear => TickStep::from_min_size((self.hi - self.lo) / (max_count - 1) as f64)
                .generate_ticks_within(self.lo, self.hi),
            _ => {
                let compute_edge = |index: usize| (index as f64 - 0.5) / (max_count - 1) as f64;
                (1..max_count - 1)
                    .map(|index| {
                        self.find_shortest_decimal_between(
                            compute_edge(index),
                            compute_edge(index + 1),
                        )
                    })
                    .collect()
            }
        };
        let interior = interior.into_iter().filter(|value| *value > self.lo && *value < self.hi);
        [self.lo].into_iter().chain(interior).chain([self.hi]).dedup().collect()
    }

    /// Extends the axis to the outer edges of heatmap cells centred on its fixed samples.
    pub fn with_half_cell_padding(&self) -> Self {
        let Some(sample_count) = self.sample_count else { return *self };
        let half_cell = 0.5 / (sample_count - 1) as f64;
        let [lo, hi] = [-half_cell, 1.0 + half_cell].map(|position| self.denormalize(position));
        let magnitude = if self.scale == Scale::Linear { hi - lo } else { 0.0 };
        let [lo, hi] = [lo, hi].map(|end| snap_rounding_error(end, magnitude));
        let cell_centers = Some(SampleRange { lo: self.lo, hi: self.hi, count: sample_count });
        Self { cell_centers, ..Self::from_bounds(lo, hi, self.scale) }
    }

    /// Whether the axis has so few fixed samples that a reader sees each one.
    pub fn is_coarse(&self) -> bool {
        self.sample_count.is_some_and(|count| count <= MAX_COARSE_SAMPLE_COUNT)
    }

    /// Returns the samples of a coarse axis, also after it has been padded.
    pub fn list_coarse_samples(&self) -> Option<Vec<f64>> {
        let unpadded = self.cell_centers.map_or(*self, |SampleRange { lo, hi, count }| Self {
            sample_count: Some(count),
            ..Self::from_bounds(lo, hi, self.scale)
        });
        unpadded.is_coarse().then(|| unpadded.generate_samples())
    }
}
