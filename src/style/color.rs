//! sRGB colours: contrast ratios, and interpolation in CIELAB.

use palette::convert::FromColorUnclamped;
use palette::white_point::D65;
use palette::{Lab, Mix, Srgb, Xyz};

use crate::failure::{Failure, Result, bail_usage};
use crate::option::{OptionValue, Setting, ValueSyntax};

/// An sRGB colour. It converts from `[red, green, blue]`, and parses from `#rrggbb`, `#rgb` or a
/// CSS name.
///
/// ```
/// use errsurf::options::Rgb;
///
/// assert_eq!("ivory".parse::<Rgb>()?, Rgb::from([255, 255, 240]));
/// assert_eq!("#f80".parse::<Rgb>()?.to_string(), "#ff8800");
/// # Ok::<(), errsurf::Failure>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgb(pub(crate) [u8; 3]);

impl Rgb {
    pub(crate) const BLACK: Self = Self::from_hex(0x000000);
    pub(crate) const WHITE: Self = Self::from_hex(0xffffff);

    pub(crate) const fn from_hex(code: u32) -> Self {
        Self([(code >> 16) as u8, (code >> 8) as u8, code as u8])
    }

    /// Converts `channels` from the range 0 to 1. Values outside it are clamped.
    pub(crate) fn from_normalized(channels: [f64; 3]) -> Self {
        Self(channels.map(|channel| (channel * 255.0).round() as u8))
    }

    fn from_lab(lab: Lab<D65, f64>) -> Self {
        Self::from_normalized(Srgb::from_color_unclamped(lab).into())
    }

    fn to_xyz(self) -> Xyz<D65, f64> {
        Xyz::from_color_unclamped(Srgb::from(self.0).into_format::<f64>())
    }

    fn to_lab(self) -> Lab<D65, f64> {
        Lab::from_color_unclamped(self.to_xyz())
    }

    /// The WCAG contrast ratio, from 1 to 21.
    pub(crate) fn contrast_ratio(self, other: Self) -> f64 {
        let [a, b] = [self, other].map(|color| color.to_xyz().y + 0.05);
        a.max(b) / a.min(b)
    }

    /// Returns black or white, whichever has the higher contrast with this colour.
    pub(crate) fn choose_text_color(self) -> Self {
        if self.contrast_ratio(Self::WHITE) >= self.contrast_ratio(Self::BLACK) {
            Self::WHITE
        } else {
            Self::BLACK
        }
    }

    pub(crate) fn is_dark(self) -> bool {
        self.choose_text_color() == Self::WHITE
    }

    /// Mixes this colour with black or white, in steps of 2%, until its contrast with `background`
    /// is at least `min_contrast`. A colour that already has that contrast is unchanged.
    pub(crate) fn ensure_contrast(self, background: Self, min_contrast: f64) -> Self {
        let target = background.choose_text_color();
        let mixtures = (1..50).map(|step| self.mix_lab(target, f64::from(step) / 50.0));
        std::iter::once(self)
            .chain(mixtures)
            .find(|color| color.contrast_ratio(background) >= min_contrast)
            .unwrap_or(target)
    }

    /// Maps CIELAB lightness linearly, so that black becomes white and white takes the lightness of
    /// the dark `background`. The hue is unchanged.
    pub(crate) fn invert_lightness(self, background: Self) -> Self {
        let lab = self.to_lab();
        let lightness = 100.0 - lab.l * (1.0 - background.to_lab().l / 100.0);
        Self::from_lab(Lab::new(lightness, lab.a, lab.b))
    }

    /// Interpolates `fraction` of the way to `other` in CIELAB, with ggplot2's D65 white point.
    pub(crate) fn mix_lab(self, other: Self, fraction: f64) -> Self {
        Self::from_lab(self.to_lab().mix(other.to_lab(), fraction))
    }
}

/// Writes `#rrggbb`.
impl std::fmt::Display for Rgb {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [red, green, blue] = self.0;
        write!(formatter, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl From<[u8; 3]> for Rgb {
    fn from(channels: [u8; 3]) -> Self {
        Self(channels)
    }
}

impl std::str::FromStr for Rgb {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let is_hex = text
            .strip_prefix('#')
            .is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let color: Option<Srgb<u8>> =
            if is_hex { text.parse().ok() } else { palette::named::from_str(&text.to_lowercase()) };
        let Some(color) = color else {
            bail_usage!("expected a colour as #rrggbb or a CSS name such as ivory, got `{text}`.")
        };
        Ok(Self(color.into()))
    }
}

impl OptionValue for Rgb {
    const SYNTAX: ValueSyntax = ValueSyntax::new("COLOUR");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.to_text()?.parse()
    }
}
