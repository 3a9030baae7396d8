//! `Palette`: a named gradient, or one interpolated between colours.

use colorous::Gradient;
use itertools::Itertools;

use super::color::Rgb;
use crate::failure::{Failure, Result, bail_usage};
use crate::option::{OptionValue, Setting, ValueSyntax};
use crate::util::suggestion::format_suggestion;

struct NamedGradient {
    /// The name in the `colorous` crate.
    name: &'static str,
    /// Another spelling, usually ColorBrewer's abbreviation.
    alias: Option<&'static str>,
    gradient: Gradient,
}

impl NamedGradient {
    const fn new(name: &'static str, alias: Option<&'static str>, gradient: Gradient) -> Self {
        Self { name, alias, gradient }
    }
}

const GRADIENTS: [NamedGradient; 38] = {
    use colorous::*;
    [
        NamedGradient::new("viridis", None, VIRIDIS),
        NamedGradient::new("inferno", None, INFERNO),
        NamedGradient::new("magma", None, MAGMA),
        NamedGradient::new("plasma", None, PLASMA),
        NamedGradient::new("cividis", None, CIVIDIS),
        NamedGradient::new("turbo", None, TURBO),
        NamedGradient::new("warm", None, WARM),
        NamedGradient::new("cool", None, COOL),
        NamedGradient::new("cubehelix", None, CUBEHELIX),
        NamedGradient::new("rainbow", None, RAINBOW),
        NamedGradient::new("sinebow", None, SINEBOW),
        NamedGradient::new("blues", None, BLUES),
        NamedGradient::new("greens", None, GREENS),
        NamedGradient::new("greys", Some("grays"), GREYS),
        NamedGradient::new("oranges", None, ORANGES),
        NamedGradient::new("purples", None, PURPLES),
        NamedGradient::new("reds", None, REDS),
        NamedGradient::new("blue-green", Some("bugn"), BLUE_GREEN),
        NamedGradient::new("blue-purple", Some("bupu"), BLUE_PURPLE),
        NamedGradient::new("green-blue", Some("gnbu"), GREEN_BLUE),
        NamedGradient::new("orange-red", Some("orrd"), ORANGE_RED),
        NamedGradient::new("purple-blue", Some("pubu"), PURPLE_BLUE),
        NamedGradient::new("purple-blue-green", Some("pubugn"), PURPLE_BLUE_GREEN),
        NamedGradient::new("purple-red", Some("purd"), PURPLE_RED),
        NamedGradient::new("red-purple", Some("rdpu"), RED_PURPLE),
        NamedGradient::new("yellow-green", Some("ylgn"), YELLOW_GREEN),
        NamedGradient::new("yellow-green-blue", Some("ylgnbu"), YELLOW_GREEN_BLUE),
        NamedGradient::new("yellow-orange-brown", Some("ylorbr"), YELLOW_ORANGE_BROWN),
        NamedGradient::new("yellow-orange-red", Some("ylorrd"), YELLOW_ORANGE_RED),
        NamedGradient::new("brown-green", Some("brbg"), BROWN_GREEN),
        NamedGradient::new("pink-green", Some("piyg"), PINK_GREEN),
        NamedGradient::new("purple-green", Some("prgn"), PURPLE_GREEN),
        NamedGradient::new("purple-orange", Some("puor"), PURPLE_ORANGE),
        NamedGradient::new("red-blue", Some("rdbu"), RED_BLUE),
        NamedGradient::new("red-grey", Some("rdgy"), RED_GREY),
        NamedGradient::new("red-yellow-blue", Some("rdylbu"), RED_YELLOW_BLUE),
        NamedGradient::new("red-yellow-green", Some("rdylgn"), RED_YELLOW_GREEN),
        NamedGradient::new("spectral", None, SPECTRAL),
    ]
};

const GGPLOT_STOPS: [u32; 2] = [0x132b43, 0x56b1f7];
const RAINBOW_HCL_STOPS: [u32; 7] =
    [0xe495a5, 0xcea472, 0x9cb469, 0x56bd96, 0x46bac8, 0x99a9e2, 0xd497d3];

/// The weight of the fade colour in a faded palette.
const FADE_FRACTION: f64 = 0.68;
/// Series take their colours from the part of a gradient with at least this contrast.
const MIN_SERIES_CONTRAST: f64 = 2.6;

/// A gradient of colours. It parses from a name, or from two or more colours separated by commas.
///
/// ```
/// use errsurf::options::Palette;
///
/// let named: Palette = "magma".parse()?;
/// let custom: Palette = "white,#08519c".parse()?;
/// # Ok::<(), errsurf::Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct Palette {
    source: PaletteSource,
    is_reversed: bool,
    /// The background colour that every colour is mixed with, if any.
    fade_color: Option<Rgb>,
}

#[derive(Clone, Debug)]
enum PaletteSource {
    Gradient(Gradient),
    /// Two or more colours, evenly spaced.
    Stops(Vec<Rgb>),
    /// R's `terrain.colors`.
    Terrain,
}

impl Palette {
    fn new(source: PaletteSource) -> Self {
        Self { source, is_reversed: false, fade_color: None }
    }

    fn from_hex_stops(codes: &[u32]) -> Self {
        Self::new(PaletteSource::Stops(codes.iter().copied().map(Rgb::from_hex).collect()))
    }

    /// The default for a surface without data drawn over it. A signed surface's palette diverges.
    pub(crate) fn default_for_surface(is_signed: bool) -> Self {
        if is_signed {
            Self::new(PaletteSource::Gradient(colorous::RED_BLUE)).into_reversed()
        } else {
            Self::new(PaletteSource::Gradient(colorous::VIRIDIS))
        }
    }

    /// The default for a surface behind data points. It is muted, so that the points stand out.
    pub(crate) fn default_for_backdrop(is_signed: bool, is_dark: bool) -> Self {
        Self::from_hex_stops(match (is_dark, is_signed) {
            (false, false) => &[0xfbfcfd, 0xb0bcca],
            (false, true) => &[0x9db9d6, 0xfbfcfd, 0xdba99b],
            (true, false) => &[0x1b2027, 0x5d6b7d],
            (true, true) => &[0x3f6389, 0x1b2027, 0x8a5246],
        })
    }

    /// The default for an ordered family of curves. Its lightness is monotonic.
    pub(crate) fn default_for_ordered_series() -> Self {
        Self::new(PaletteSource::Gradient(colorous::VIRIDIS))
    }

    /// Whether it is a list with a colour for each of `count` series.
    pub(crate) fn has_stop_per_series(&self, count: usize) -> bool {
        matches!(&self.source, PaletteSource::Stops(stops) if stops.len() >= count)
    }

    pub(crate) fn into_reversed(self) -> Self {
        Self { is_reversed: !self.is_reversed, ..self }
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        GRADIENTS.iter().map(|named| named.name).chain(["terrain", "rainbow-hcl", "ggplot"])
    }

    /// Whether its middle is much lighter than both ends, or much darker than both.
    pub(crate) fn is_diverging(&self) -> bool {
        let [first, middle, last] =
            [0.0, 0.5, 1.0].map(|position| self.sample_color(position).contrast_ratio(Rgb::BLACK));
        middle > 1.5 * first.max(last) || 1.5 * middle < first.min(last)
    }

    /// Fades the palette towards `background`, so that points in its unfaded colours stand out.
    pub(crate) fn with_fade_color(self, background: Rgb) -> Self {
        Self { fade_color: Some(background), ..self }
    }

    /// Returns colours for `count` series: the first `count` stops, if there are that many.
    /// Otherwise they are evenly spaced over the part of the gradient where `compute_contrast` is
    /// high enough for a line, starting from the end with the higher contrast.
    pub(crate) fn pick_series_colors(
        &self,
        count: usize,
        compute_contrast: impl Fn(Rgb) -> f64,
    ) -> Vec<Rgb> {
        if let PaletteSource::Stops(stops) = &self.source
            && self.has_stop_per_series(count)
        {
            let positions = (0..count).map(|index| index as f64 / (stops.len() - 1) as f64);
            return positions.map(|position| self.sample_color(position)).collect();
        }
        let samples =
            (0..=100).map(|step| self.sample_color(f64::from(step) / 100.0)).collect_vec();
        let visible_samples = samples
            .iter()
            .copied()
            .filter(|color| compute_contrast(*color) >= MIN_SERIES_CONTRAST)
            .collect_vec();
        let mut candidates = if visible_samples.len() < 10 { samples } else { visible_samples };
        let last_index = candidates.len() - 1;
        if compute_contrast(candidates[0]) < compute_contrast(candidates[last_index]) {
            candidates.reverse();
        }
        (0..count).map(|index| candidates[index * last_index / (count - 1).max(1)]).collect()
    }

    /// Returns the colour at `position`, which is clamped to the range 0 to 1.
    pub(crate) fn sample_color(&self, position: f64) -> Rgb {
        let color = self.sample_unfaded_color(position);
        self.fade_color.map_or(color, |background| color.mix_lab(background, FADE_FRACTION))
    }

    fn sample_unfaded_color(&self, position: f64) -> Rgb {
        let position = position.clamp(0.0, 1.0);
        let position = if self.is_reversed { 1.0 - position } else { position };
        match &self.source {
            PaletteSource::Gradient(gradient) => Rgb(gradient.eval_continuous(position).as_array()),
            PaletteSource::Stops(stops) => {
                let fractional_index = position * (stops.len() - 1) as f64;
                let index = (fractional_index as usize).min(stops.len() - 2);
                stops[index].mix_lab(stops[index + 1], fractional_index - index as f64)
            }
            PaletteSource::Terrain => sample_terrain_color(position),
        }
    }
}

/// Interpolates in HSV: green to yellow at full saturation, then through orange to a pale grey.
fn sample_terrain_color(position: f64) -> Rgb {
    if position < 0.5 {
        let value = 0.65 + 0.5 * position;
        return Rgb::from_normalized([value * 2.0 * position, value, 0.0]);
    }
    let value = 0.85 + 0.1 * position;
    let saturation = 2.0 - 2.0 * position;
    let channels = [1.0, 1.0 - saturation * (1.0 - saturation), 1.0 - saturation];
    Rgb::from_normalized(channels.map(|channel| channel * value))
}

impl std::str::FromStr for Palette {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        if text.contains(['#', ',']) {
            let stops: Vec<_> = text.split(',').map(str::parse).try_collect()?;
            if stops.len() < 2 {
                bail_usage!(
                    "expected two or more colours for a gradient, as in '#ffffff,#08519c', \
                     got `{text}`."
                );
            }
            return Ok(Self::new(PaletteSource::Stops(stops)));
        }
        let name = text.trim().to_lowercase().replace('_', "-");
        let is_match = |named: &&NamedGradient| named.name == name || named.alias == Some(&name);
        if let Some(named) = GRADIENTS.iter().find(is_match) {
            return Ok(Self::new(PaletteSource::Gradient(named.gradient)));
        }
        match name.as_str() {
            "terrain" => Ok(Self::new(PaletteSource::Terrain)),
            "ggplot" => Ok(Self::from_hex_stops(&GGPLOT_STOPS)),
            "rainbow-hcl" => Ok(Self::from_hex_stops(&RAINBOW_HCL_STOPS)),
            _ => bail_usage!(
                "there is no palette `{text}`.{} The palettes are {}.",
                format_suggestion(&name, Self::names()),
                Self::names().join(", ")
            ),
        }
    }
}

impl OptionValue for Palette {
    const SYNTAX: ValueSyntax = ValueSyntax {
        long_help: Some(|| format!("The gradients are {}.", Self::names().join(", "))),
        ..ValueSyntax::new("NAME")
    };

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.to_text()?.parse()
    }
}
