//! The options that give a metric's variables their values.

pub mod binding;

use itertools::Itertools;

use crate::error::VariableName;
use crate::failure::{Result, bail_usage};
use crate::grid::{Range, Scale, ScaledAxis};
use crate::option::{OptionValue, Setting, ValueSyntax, options};

options! {
    /// The values of a metric's variables, and its direction.
    pub struct VariableOptions under "Variables" {
        /// Give a variable a value. Several values make a family of metrics
        set: Vec<VariableValues> [with_usage("such as band=10, band=0,10,20 or band=0:20:5")],
        /// The name of a formula or a function whose higher scores are better
        maximize: Vec<String>,
    }
    pub trait VariableBuilder;
}

/// A variable with one value, or with one for each member of a family.
///
/// It converts from a name with a number or with several.
///
/// ```
/// use errsurf::prelude::*;
///
/// let cost = "cost = under*pmax(a-p-band, 0) + pmax(p-a-band, 0)";
/// Curves::new([cost])?.set(("under", 5.0)).set(("band", [0.0, 10.0, 20.0])).draw()?;
/// # Ok::<(), errsurf::Failure>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct VariableValues {
    pub(crate) name: VariableName,
    pub(crate) values: Vec<f64>,
}

impl From<(&str, f64)> for VariableValues {
    fn from((name, value): (&str, f64)) -> Self {
        (name, vec![value]).into()
    }
}

impl<const N: usize> From<(&str, [f64; N])> for VariableValues {
    fn from((name, values): (&str, [f64; N])) -> Self {
        (name, values.to_vec()).into()
    }
}

impl From<(&str, Vec<f64>)> for VariableValues {
    fn from((name, values): (&str, Vec<f64>)) -> Self {
        Self { name: VariableName::new(name), values }
    }
}

impl OptionValue for VariableValues {
    const SYNTAX: ValueSyntax = ValueSyntax::new("NAME=VALUES");
    const MAX_COUNT: usize = 100;

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let (name, values) = setting.split_assignment("band=10")?;
        if !values.contains(':') {
            let values = Setting::from(values).parse_numbers(&[','])?;
            return Ok((name.as_str(), values).into());
        }
        let range: Range = values.parse()?;
        if range.step.is_none() {
            bail_usage!("expected FROM:TO:STEP, as in {name}=0:20:5, got no step in `{values}`.");
        }
        Ok((name.as_str(), ScaledAxis::new(range, Scale::Linear, None)?.generate_samples()).into())
    }

    fn validate(&self) -> Result<()> {
        let Self { name, values } = self;
        name.validate()?;
        values.iter().try_for_each(f64::validate)?;
        if values.is_empty() {
            bail_usage!("expected at least one value of `{name}`, got none.");
        }
        // An ascending family, which may be long, has no duplicates.
        let is_ascending = values.is_sorted_by(|a, b| a < b);
        if !is_ascending
            && let Some(value) = values.iter().duplicates_by(|value| value.to_bits()).next()
        {
            bail_usage!("expected distinct values of `{name}`, got {value} twice.");
        }
        Ok(())
    }
}

/// The variable on an axis, with an optional range.
///
/// It converts from a name, or from a name with anything that converts into a [`Range`].
///
/// ```
/// use errsurf::prelude::*;
///
/// Contour::new("huber")?.x_axis(("residual", -3.0..=3.0)).y_axis(("delta", 0.1..=3.0)).draw()?;
/// # Ok::<(), errsurf::Failure>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub(crate) name: VariableName,
    /// The name as it was given, which may be an alias such as `y`.
    pub(crate) spelling: String,
    pub(crate) range: Option<Range>,
}

impl From<&str> for Axis {
    fn from(name: &str) -> Self {
        Self { name: VariableName::new(name), spelling: name.trim().to_owned(), range: None }
    }
}

impl<R: Into<Range>> From<(&str, R)> for Axis {
    fn from((name, range): (&str, R)) -> Self {
        Self { range: Some(range.into()), ..name.into() }
    }
}

impl OptionValue for Axis {
    const SYNTAX: ValueSyntax = ValueSyntax::new("NAME[=FROM:TO[:STEP]]");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let text = setting.to_text()?;
        match text.split_once('=') {
            // A list, as in Python's `{"sigma": (0, 5)}`, has commas between its parts.
            Some((name, range)) if !range.contains(':') => {
                Ok((name, range.replace(',', ":").parse::<Range>()?).into())
            }
            Some((name, range)) => Ok((name, range.parse::<Range>()?).into()),
            None => Ok(text.as_str().into()),
        }
    }

    fn validate(&self) -> Result<()> {
        self.name.validate()?;
        self.range.iter().try_for_each(Range::validate)
    }
}
