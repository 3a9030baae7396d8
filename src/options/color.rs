//! The options that map errors to colours.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::text_value::Text;
use crate::contour::{COARSE_LEVEL_COUNT, ContourLevels, MAX_LEVEL_COUNT, SurfaceStats};
use crate::failure::{Result, bail_usage};
use crate::grid::Range;
use crate::message::OptionRef;
use crate::option::{OptionValue, Setting, ValueSyntax, options};
use crate::style::Outside;

const MAX_BREAK_MAGNITUDE: f64 = 1e300;

options! {
    /// How errors are coloured.
    pub struct ColorOptions under "Colour" {
        /// About this many round levels
        levels: Option<LevelCount> [with_conflict_group("the levels")],
        /// Exactly these levels
        breaks: Option<Breaks>
            [with_usage("such as 0.1,0.2,0.5 or 10%,25%,50%").with_conflict_group("the levels")],
        /// The range of errors to show, on a linear scale
        limits: Option<Limits>,
        /// The colour of errors past the limits
        outside: Option<Outside> = "clamp",
        /// Give too-high and too-low predictions their own hues
        signed: bool,
        /// Name the colour key
        key_label: Option<Text> [with_heading("Text")],
    }
    pub trait ColorBuilder;
    checked by ColorOptions::validate_breaks;
}

options! {
    /// The names of a surface's bands.
    pub struct BandOptions under "Text" {
        /// Name a band of `breaks` or of a stepped formula, starting with the lowest
        band_label: Vec<Text> [with_usage("Repeat it for each band in turn")],
    }
    pub trait BandBuilder;
}

impl ColorOptions {
    fn validate_breaks(&self) -> Result<()> {
        if let (Some(breaks), Some(Limits { lo, hi })) = (&self.breaks, self.limits)
            && let Some(level) = breaks.0.iter().find(|level| !(lo..=hi).contains(level))
        {
            bail_usage!(
                "{breaks}: expected levels within {limits}, got {level}. \
                 Widen the limits, or remove that break.",
                breaks = OptionRef::new("breaks"),
                limits = OptionRef::with_value("limits", format!("{lo}:{hi}")),
            );
        }
        Ok(())
    }

    /// Chooses the levels for a surface. `default_count` applies if `levels` is not set.
    pub(crate) fn compute_levels(
        &self,
        stats: &SurfaceStats,
        default_count: usize,
    ) -> ContourLevels {
        let is_coarse_gradient = stats.is_coarse() && stats.step_values.is_empty();
        let default_count = if is_coarse_gradient { COARSE_LEVEL_COUNT } else { default_count };
        let count = self.levels.map_or(default_count, |count| count.0);
        let levels = match (&self.breaks, self.limits) {
            (Some(breaks), None) => ContourLevels::from_bounds(stats, breaks.0.clone(), false),
            (Some(breaks), Some(Limits { lo, hi })) => {
                let bounds = [lo].into_iter().chain(breaks.0.iter().copied()).chain([hi]);
                ContourLevels::from_bounds(stats, bounds.dedup().collect(), true)
            }
            (None, Some(Limits { lo, hi })) => ContourLevels::from_limits(stats, (lo, hi), count),
            (None, None) => return ContourLevels::choose_automatic_levels(stats, count),
        };
        ContourLevels { is_explicit: true, ..levels }
    }
}

/// The approximate number of levels, from 1 to 256. It converts from a `usize`.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().levels(12);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LevelCount(usize);

impl From<usize> for LevelCount {
    fn from(count: usize) -> Self {
        Self(count)
    }
}

impl OptionValue for LevelCount {
    const SYNTAX: ValueSyntax = ValueSyntax::new("N");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.parse_usize().map(Self)
    }

    fn validate(&self) -> Result<()> {
        match self.0 {
            1..=MAX_LEVEL_COUNT => Ok(()),
            count => bail_usage!("expected an integer from 1 to {MAX_LEVEL_COUNT}, got {count}."),
        }
    }
}

/// The errors at which the colour changes. It converts from an array, a vector or an iterator of
/// `f64`, which it sorts and deduplicates.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().breaks([0.1, 0.2, 0.5]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Breaks(pub(crate) Vec<f64>);

impl<T: IntoIterator<Item = f64>> From<T> for Breaks {
    fn from(levels: T) -> Self {
        Self(levels.into_iter().sorted_unstable_by(f64::total_cmp).dedup().collect())
    }
}

impl OptionValue for Breaks {
    const SYNTAX: ValueSyntax = ValueSyntax::with_separator("X,…", ',');

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.parse_numbers(&[',']).map(Self::from)
    }

    fn validate(&self) -> Result<()> {
        self.0.iter().try_for_each(f64::validate)?;
        if let Some(level) = self.0.iter().find(|level| level.abs() > MAX_BREAK_MAGNITUDE) {
            bail_usage!("expected a magnitude of at most {MAX_BREAK_MAGNITUDE:e}, got {level:e}.");
        }
        match self.0.len() {
            1..=MAX_LEVEL_COUNT => Ok(()),
            count => bail_usage!("expected 1 to {MAX_LEVEL_COUNT} breaks, got {count}."),
        }
    }
}

/// The lowest and highest error to show. It converts from an inclusive range of numbers.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().limits(0.0..=0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub(crate) lo: f64,
    pub(crate) hi: f64,
}

impl<T: Into<f64>> From<RangeInclusive<T>> for Limits {
    fn from(range: RangeInclusive<T>) -> Self {
        let (lo, hi) = range.into_inner();
        Self { lo: lo.into(), hi: hi.into() }
    }
}

impl OptionValue for Limits {
    const SYNTAX: ValueSyntax = ValueSyntax::with_separator("LO:HI", ':');

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let (lo, hi) = setting.parse_number_pair(&[':'], "LO:HI, such as 0:0.5 or 0:50%")?;
        Ok(Self { lo, hi })
    }

    fn validate(&self) -> Result<()> {
        Range::new(self.lo, self.hi, None).map(drop)
    }
}
