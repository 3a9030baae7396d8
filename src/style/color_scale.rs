//! `ColorScale`: the mapping from a value to a colour, continuous or in bands.

use itertools::Itertools;

use super::color::Rgb;
use super::number_format::NumberFormat;
use super::palette::Palette;
use super::theme::{MIN_TEXT_CONTRAST, ThemeColors};
use crate::contour::ContourLevels;
use crate::numeric::decimal::round_to_significant_digits;
use crate::option::choice;

const OUT_OF_RANGE_GREY: Rgb = Rgb::from_hex(0x9a9da1);
/// With two out-of-range colours and an index for undefined values, this makes 256 indices.
const GRADIENT_COLOR_COUNT: usize = 253;
/// Where infinite values have their own colour, it is this far past the end of the gradient, as a
/// fraction of the gradient's length.
const INFINITY_COLOR_GAP: f64 = 0.25;
/// If a coarse heatmap's values are all far from zero, the middle of a diverging palette is at most
/// this far past the end of the scale. The cells would otherwise have nearly one colour.
const MAX_COARSE_ZERO_DISTANCE: f64 = 0.15;

choice! {
    /// The colour of values beyond the limits of the colour scale.
    #[derive(Default)]
    pub enum Outside as "COLOUR" {
        /// The colour of the nearer limit.
        #[default]
        Clamp = "clamp",
        /// Grey.
        Grey = "grey" or "gray",
    }
}

/// Contour levels with their colours. A position is a coordinate along the colorbar: 0 at the lower
/// limit and 1 at the upper limit.
#[derive(Clone, Debug)]
pub struct ColorScale {
    pub levels: ContourLevels,
    pub number_format: NumberFormat,
    pub outside: Outside,
    pub is_banded: bool,
    /// The colour of each band that the levels' thresholds delimit, in ascending order.
    pub band_colors: Vec<Rgb>,
    /// Whether a negative value stands for the error of a prediction that is too low.
    pub has_residual_sign: bool,
    /// The themes on whose backgrounds the contour lines must be visible.
    pub background_themes: Vec<ThemeColors>,
    /// The limits of a 3D plot's z axis, if they are not the scale's.
    pub z_range: Option<(f64, f64)>,
    palette: Palette,
    /// The position of zero, if the palette diverges from it.
    zero_position: Option<f64>,
}

/// The positions that map to the two ends of the palette.
#[derive(Clone, Copy)]
struct PaletteExtent {
    start: f64,
    end: f64,
}

impl PaletteExtent {
    const UNIT: Self = Self { start: 0.0, end: 1.0 };
}

impl ColorScale {
    /// If `is_signed`, zero maps to the middle of the palette. Step levels are always banded.
    pub fn new(
        levels: ContourLevels,
        number_format: NumberFormat,
        palette: Palette,
        is_signed: bool,
        is_banded: bool,
        outside: Outside,
    ) -> Self {
        let zero_position = is_signed.then(|| {
            let mut ticks = levels.compute_colorbar_ticks().into_iter();
            let zero_tick = ticks.find(|(value, _)| *value == 0.0);
            let position = zero_tick.map_or(levels.normalize_value(0.0), |(_, position)| position);
            if levels.is_coarse && !levels.is_explicit {
                position.clamp(-MAX_COARSE_ZERO_DISTANCE, 1.0 + MAX_COARSE_ZERO_DISTANCE)
            } else {
                position
            }
        });
        let mut scale = Self {
            is_banded: is_banded || !levels.step_values.is_empty(),
            levels,
            number_format,
            outside,
            band_colors: Vec::new(),
            has_residual_sign: false,
            background_themes: Vec::new(),
            z_range: None,
            palette,
            zero_position,
        };
        scale.band_colors = scale.compute_band_colors();
        scale
    }

    /// Returns the labels of the colorbar's ticks: the step values if any, or else the levels.
    pub fn format_tick_labels(&self) -> Vec<String> {
        // Unlike levels, steps need not be round, so they get the fewest digits that separate them.
        let round_steps = |digit_count| {
            let steps = self.levels.step_values.iter();
            steps.map(|step| round_to_significant_digits(*step, digit_count)).collect_vec()
        };
        let distinct_steps =
            (4..=12).map(round_steps).find(|steps| steps.is_sorted_by(|a, b| a < b));
        match distinct_steps {
            Some(steps) if !steps.is_empty() => self.number_format.format_labels(&steps),
            _ => self.format_level_labels(&self.levels.list_displayed_levels()),
        }
    }

    /// Returns a label for each of the levels' bounds.
    pub fn format_bound_labels(&self) -> Vec<String> {
        self.format_level_labels(&self.levels.iter_displayed_bounds().collect_vec())
    }

    pub fn format_level_labels(&self, levels: &[f64]) -> Vec<String> {
        let values =
            levels.iter().map(|level| if self.has_residual_sign { level.abs() } else { *level });
        self.number_format.format_aligned_labels(&values.collect_vec())
    }

    /// The lower and upper limits of a 3D plot's z axis.
    pub fn z_limits(&self) -> (f64, f64) {
        self.z_range.unwrap_or(self.levels.limits())
    }

    /// Samples the palette at each band's centre. The first and last bands get the palette's ends,
    /// so that all of it is used.
    fn compute_band_colors(&self) -> Vec<Rgb> {
        let ContourLevels { ref bounds, extends_below, extends_above, is_explicit, .. } =
            self.levels;
        let edges = bounds.iter().map(|bound| self.levels.normalize_value(*bound));
        let mut centers = edges.tuple_windows().map(|(from, to)| (from + to) / 2.0).collect_vec();
        let half_band = 0.5 / centers.len().max(1) as f64;
        if centers.is_empty() && !extends_below && !extends_above {
            centers.push(0.5);
        }
        let mut extent = match (centers.first(), centers.last()) {
            (Some(&start), Some(&end)) => PaletteExtent { start, end },
            _ => PaletteExtent::UNIT,
        };
        let is_grey_outside = self.outside == Outside::Grey;
        if !is_grey_outside {
            centers.splice(..0, extends_below.then_some(-half_band));
            centers.extend(extends_above.then_some(1.0 + half_band));
            // Explicit levels reserve a colour for each limit that could be exceeded, so that a
            // band has the same colour in every figure with those levels.
            if extends_below || (is_explicit && (bounds[0] > 0.0 || self.zero_position.is_some())) {
                extent.start = -half_band;
            }
            if extends_above || is_explicit {
                extent.end = 1.0 + half_band;
            }
        }
        let mut colors =
            centers.iter().map(|center| self.sample_color(*center, extent)).collect_vec();
        for index in 1..colors.len() {
            if !has_common_text_color(colors[index - 1], colors[index]) {
                self.adjust_band_for_label_contrast(&mut colors, &centers, index, extent);
            }
        }
        if is_grey_outside {
            colors.splice(..0, extends_below.then_some(OUT_OF_RANGE_GREY));
            colors.extend(extends_above.then_some(OUT_OF_RANGE_GREY));
        }
        colors
    }

    /// A label on the contour between bands `index - 1` and `index` needs a text colour that is
    /// legible on both. This moves the nearer of the two, by at most half a band, to a colour on
    /// which both black and white are legible. The first and last bands never move.
    fn adjust_band_for_label_contrast(
        &self,
        colors: &mut [Rgb],
        centers: &[f64],
        index: usize,
        extent: PaletteExtent,
    ) {
        let movable_bands = [(index - 1, index), (index, index - 1)]
            .into_iter()
            .filter(|(band, _)| (1..colors.len() - 1).contains(band));
        let mut candidates =
            (1..=30).cartesian_product(movable_bands).map(|(step, (band, neighbor))| {
                let offset = f64::from(step) / 60.0 * (centers[neighbor] - centers[band]);
                (band, self.sample_color(centers[band] + offset, extent))
            });
        let suits_black_and_white = |color: Rgb| {
            has_common_text_color(color, Rgb::WHITE) && has_common_text_color(color, Rgb::BLACK)
        };
        if let Some((band, color)) = candidates.find(|(_, color)| suits_black_and_white(*color)) {
            colors[band] = color;
        }
    }

    fn sample_color(&self, position: f64, PaletteExtent { start, end }: PaletteExtent) -> Rgb {
        let fraction = match self.zero_position {
            Some(zero) => 0.5 + 0.5 * (position - zero) / (zero - start).max(end - zero),
            None => (position - start) / (end - start),
        };
        self.palette.sample_color(if fraction.is_finite() { fraction } else { 0.5 })
    }

    /// Returns the colours that [`Self::find_color_index`] indexes. There are at most 255.
    pub fn build_color_table(&self) -> Vec<Rgb> {
        if self.is_banded {
            return self.band_colors.iter().copied().step_by(self.bands_per_index()).collect();
        }
        let extent = self.compute_gradient_extent();
        let zero_band = self.levels.find_zero_band();
        // A band for exactly zero has one colour: the middle of a diverging palette, or the start.
        let zero_color_position = self.zero_position.unwrap_or(0.0);
        let gradient = (0..GRADIENT_COLOR_COUNT).map(|index| {
            let position = index as f64 / (GRADIENT_COLOR_COUNT - 1) as f64;
            let is_zero = zero_band.as_ref().is_some_and(|band| band.contains(&position));
            self.sample_color(if is_zero { zero_color_position } else { position }, extent)
        });
        let [below, above] = [extent.start, extent.end].map(|position| match self.outside {
            Outside::Grey => OUT_OF_RANGE_GREY,
            Outside::Clamp => self.sample_color(position, extent),
        });
        std::iter::once(below).chain(gradient).chain([above]).collect()
    }

    /// On a coarse heatmap an infinite cell has no neighbours that rise towards it, so the ends of
    /// the palette are reserved for such cells.
    fn compute_gradient_extent(&self) -> PaletteExtent {
        let levels = &self.levels;
        let reserves_ends =
            levels.is_coarse && !levels.is_explicit && self.outside == Outside::Clamp;
        let compute_gap =
            |extends: bool| if reserves_ends && extends { INFINITY_COLOR_GAP } else { 0.0 };
        PaletteExtent {
            start: 0.0 - compute_gap(levels.extends_below),
            end: 1.0 + compute_gap(levels.extends_above),
        }
    }

    /// Returns a colour for each threshold's contour line when bands are not filled: the mean of
    /// the adjacent bands, adjusted to be visible on each of `background_themes`.
    pub fn compute_line_colors(&self) -> Vec<Rgb> {
        let line_colors = self.band_colors.array_windows().map(|[below, above]| {
            let themes = self.background_themes.iter();
            themes
                .fold(below.mix_lab(*above, 0.5), |color, theme| theme.ensure_line_contrast(color))
        });
        line_colors.collect()
    }

    /// The number of consecutive bands that share a colour index, so that an index fits in a byte.
    fn bands_per_index(&self) -> usize {
        self.band_colors.len().div_ceil(255)
    }

    /// Returns the index into [`Self::build_color_table`] of `value`, which is not NaN.
    pub fn find_color_index(&self, value: f64) -> u8 {
        let mut index = [0];
        self.fill_color_indices(&[value], 0, &mut index);
        index[0]
    }

    /// Writes the colour table index of each value, or `undefined_index` for NaN.
    pub fn fill_color_indices(&self, values: &[f64], undefined_index: u8, indices: &mut [u8]) {
        let (lo, hi) = self.levels.limits();
        let min_in_range = if self.levels.extends_below { lo } else { f64::NEG_INFINITY };
        let max_in_range = if self.levels.extends_above { hi } else { f64::INFINITY };
        let cells = indices.iter_mut().zip(values.iter().copied());
        // Every branch selects between floats, so that the compiler can vectorize the loop.
        let compute_gradient_index = |value: f64, position: f64| {
            let index = position.clamp(0.0, 1.0) * (GRADIENT_COLOR_COUNT - 1) as f64 + 1.0;
            let index = if value < min_in_range { 0.0 } else { index };
            let index =
                if value > max_in_range { GRADIENT_COLOR_COUNT as f64 + 1.0 } else { index };
            round_to_u8(if value.is_nan() { f64::from(undefined_index) } else { index })
        };
        if self.is_banded {
            let compute_index =
                |value| (self.find_band_index(value) / self.bands_per_index()) as u8;
            cells.for_each(|(index, value)| {
                *index = if value.is_nan() { undefined_index } else { compute_index(value) };
            });
        } else if self.levels.is_linear && (hi - lo).is_normal() {
            let inverse_span = (hi - lo).recip();
            cells.for_each(|(index, value)| {
                *index = compute_gradient_index(value, (value - lo) * inverse_span);
            });
        } else {
            cells.for_each(|(index, value)| {
                *index = compute_gradient_index(value, self.levels.normalize_value(value));
            });
        }
    }

    /// Returns the index into `band_colors` of `value`, which is not NaN.
    pub fn find_band_index(&self, value: f64) -> usize {
        self.levels.thresholds().partition_point(|threshold| *threshold <= value)
    }
}

/// Rounds `value`, from 0 to 255. Adding 2⁵² leaves the nearest integer in the mantissa's low bits,
/// which avoids the range check of a saturating cast.
#[inline(always)]
fn round_to_u8(value: f64) -> u8 {
    (value + (1u64 << 52) as f64).to_bits() as u8
}

/// Whether black text or white text is legible on both colours.
fn has_common_text_color(a: Rgb, b: Rgb) -> bool {
    [Rgb::BLACK, Rgb::WHITE]
        .iter()
        .any(|text| text.contrast_ratio(a).min(text.contrast_ratio(b)) >= MIN_TEXT_CONTRAST)
}
