//! User-provided annotations on a 2D plot: notes, reference lines and shaded ranges.

use std::ops::RangeInclusive;

use itertools::Itertools;

use super::text_value::Text;
use crate::failure::{Result, bail_usage};
use crate::option::{OptionValue, Setting, ValueSyntax};

const MAX_ANNOTATIONS: usize = 32;

/// Text with an arrow to a point in data coordinates. It converts from `(x, y, text)`.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().note((2.0, 1.0, "a short stay"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) text: Text,
}

impl<T: Into<Text>> From<(f64, f64, T)> for Note {
    fn from((x, y, text): (f64, f64, T)) -> Self {
        Self { x, y, text: text.into() }
    }
}

/// Joins the trailing `parts` of a comma-separated setting, so that a label may contain commas.
pub(super) fn join_label_parts(parts: &[Setting]) -> Result<Text> {
    let parts: Vec<_> = parts.iter().map(Setting::to_text).try_collect()?;
    Ok(parts.join(",").trim().into())
}

impl OptionValue for Note {
    const SYNTAX: ValueSyntax = ValueSyntax::with_separator("X,Y,TEXT", ',');
    const MAX_COUNT: usize = MAX_ANNOTATIONS;

    fn parse_setting(setting: &Setting) -> Result<Self> {
        match &setting.split_parts(&[','])[..] {
            [x, y, text @ ..] if !text.is_empty() => Ok(Self {
                x: x.parse_number()?,
                y: y.parse_number()?,
                text: join_label_parts(text)?,
            }),
            _ => bail_usage!(
                "expected X,Y,TEXT, such as '2,1,a short stay', got `{}`.",
                setting.to_text()?
            ),
        }
    }

    fn validate(&self) -> Result<()> {
        if self.text.is_empty() {
            bail_usage!("expected text for the note at ({}, {}), got none.", self.x, self.y);
        }
        [self.x, self.y].iter().try_for_each(f64::validate)?;
        self.text.validate()
    }
}

/// A reference line across a plot. [`Rule::at_x`] and [`Rule::at_y`] create one.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().rule(Rule::at_x(0.2, "limit"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub(crate) is_vertical: bool,
    pub(crate) value: f64,
    pub(crate) label: Text,
}

impl Rule {
    /// Creates a vertical line at `value` on the horizontal axis. `label` may be empty.
    pub fn at_x(value: f64, label: impl Into<Text>) -> Self {
        Self { is_vertical: true, value, label: label.into() }
    }

    /// Creates a horizontal line at `value` on the vertical axis. `label` may be empty.
    pub fn at_y(value: f64, label: impl Into<Text>) -> Self {
        Self { is_vertical: false, ..Self::at_x(value, label) }
    }
}

/// Splits `x=VALUE,LABEL` or `y=VALUE,LABEL` into whether the axis is x, the value and the label,
/// which is optional.
fn split_axis_setting(text: &str) -> Option<(bool, &str, &str)> {
    let (equation, label) = text.split_once(',').unwrap_or((text, ""));
    let (axis, value) = equation.split_once('=')?;
    match axis.trim() {
        "x" | "X" => Some((true, value, label.trim())),
        "y" | "Y" => Some((false, value, label.trim())),
        _ => None,
    }
}

impl OptionValue for Rule {
    const SYNTAX: ValueSyntax = ValueSyntax::new("x=X[,TEXT]");
    const MAX_COUNT: usize = MAX_ANNOTATIONS;

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let text = setting.to_text()?;
        let Some((is_vertical, value, label)) = split_axis_setting(&text) else {
            bail_usage!(
                "expected x=VALUE or y=VALUE, then an optional comma and label, got `{text}`."
            )
        };
        Ok(Self { is_vertical, value: Setting::from(value).parse_number()?, label: label.into() })
    }

    fn validate(&self) -> Result<()> {
        self.value.validate()?;
        self.label.validate()
    }
}

/// A shaded range across a plot. [`Shade::over_x`] and [`Shade::over_y`] create one.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().shade(Shade::over_x(2.0..=5.0, "typical stays"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Shade {
    pub(crate) is_vertical: bool,
    pub(crate) lo: f64,
    pub(crate) hi: f64,
    pub(crate) label: Text,
}

impl Shade {
    /// Creates a vertical band over `range` on the horizontal axis. `label` may be empty.
    pub fn over_x(range: RangeInclusive<f64>, label: impl Into<Text>) -> Self {
        let (lo, hi) = range.into_inner();
        Self { is_vertical: true, lo, hi, label: label.into() }
    }

    /// Creates a horizontal band over `range` on the vertical axis. `label` may be empty.
    pub fn over_y(range: RangeInclusive<f64>, label: impl Into<Text>) -> Self {
        Self { is_vertical: false, ..Self::over_x(range, label) }
    }
}

impl OptionValue for Shade {
    const SYNTAX: ValueSyntax = ValueSyntax::new("x=LO:HI[,TEXT]");
    const MAX_COUNT: usize = MAX_ANNOTATIONS;

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let text = setting.to_text()?;
        if let Some((is_vertical, range, label)) = split_axis_setting(&text)
            && let Some((lo, hi)) = range.split(':').map(Setting::from).collect_tuple()
        {
            let (lo, hi) = (lo.parse_number()?, hi.parse_number()?);
            return Ok(Self { is_vertical, lo, hi, label: label.into() });
        }
        bail_usage!("expected x=LO:HI or y=LO:HI, then an optional comma and label, got `{text}`.")
    }

    fn validate(&self) -> Result<()> {
        let Self { lo, hi, .. } = *self;
        [lo, hi].iter().try_for_each(f64::validate)?;
        if lo >= hi {
            bail_usage!("expected LO:HI with LO below HI, got {lo}:{hi}.");
        }
        self.label.validate()
    }
}
