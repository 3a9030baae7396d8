//! The value types of the font options.

use std::path::{Path, PathBuf};

use crate::failure::{Result, bail_usage};
use crate::option::{OptionValue, Setting, ValueSyntax, choice};

choice! {
    /// How an SVG encodes its text.
    pub enum SvgText as "KIND" {
        /// As shapes, which look the same on any machine.
        Outlines = "outlines",
        /// As text, which a drawing program can edit. It needs the font to be installed.
        Editable = "editable",
    }
}

/// The source of a font. It converts from a `&str`, which is a file if it has a path separator or a
/// font file's extension, and a family name otherwise.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().font("DejaVu Sans");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FontSource {
    /// An installed family.
    Family(String),
    /// A TrueType or OpenType file.
    File(PathBuf),
}

impl From<&str> for FontSource {
    fn from(text: &str) -> Self {
        let extensions = [".ttf", ".otf", ".ttc", ".otc", ".woff", ".woff2"];
        let is_file = text.contains(std::path::is_separator)
            || extensions.iter().any(|extension| text.to_lowercase().ends_with(extension));
        if is_file { Self::File(text.into()) } else { Self::Family(text.trim().to_owned()) }
    }
}

impl OptionValue for FontSource {
    const SYNTAX: ValueSyntax = ValueSyntax::new("NAME|FILE");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        match setting {
            Setting::Path(path) => Ok(Self::File(path.clone())),
            _ => Ok(setting.to_text()?.as_str().into()),
        }
    }

    fn file_path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    fn rebase_path(&mut self, directory: &Path) {
        if let Self::File(path) = self {
            path.rebase_path(directory);
        }
    }
}

/// The physical size of the smallest text, from 3 to 200 points. It converts from an `f64`.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().font_size(7.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FontSize(pub(crate) f64);

impl From<f64> for FontSize {
    fn from(points: f64) -> Self {
        Self(points)
    }
}

impl OptionValue for FontSize {
    const SYNTAX: ValueSyntax = ValueSyntax::new("Npt");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let text = setting.to_text()?;
        Setting::from(text.trim().trim_end_matches("pt")).parse_number().map(Self)
    }

    fn validate(&self) -> Result<()> {
        match self.0 {
            3.0..=200.0 => Ok(()),
            points => bail_usage!("expected a size from 3pt to 200pt, got {points}pt."),
        }
    }
}

/// A factor that scales all text, from 0.25 to 4. It converts from an `f64`.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().font_scale(1.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FontScale(pub(crate) f64);

impl From<f64> for FontScale {
    fn from(factor: f64) -> Self {
        Self(factor)
    }
}

impl OptionValue for FontScale {
    const SYNTAX: ValueSyntax = ValueSyntax::new("X");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.parse_number().map(Self)
    }

    fn validate(&self) -> Result<()> {
        match self.0 {
            0.25..=4.0 => Ok(()),
            factor => bail_usage!("expected a factor from 0.25 to 4, got {factor}."),
        }
    }
}
