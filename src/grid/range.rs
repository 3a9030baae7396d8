//! `Range`: the bounds and optional step of an axis, and its `FROM:TO[:STEP]` syntax.

use std::ops::RangeInclusive;

use crate::failure::{Failure, Result, bail_usage};
use crate::message::OptionRef;
use crate::option::{OptionValue, Setting, ValueSyntax};

/// Squares of values within these bounds neither overflow nor underflow.
const MAX_MAGNITUDE: f64 = 1e100;
const MIN_SPAN: f64 = 1e-100;
/// A range narrower than this fraction of its magnitude contains too few `f64` values to draw.
const MIN_RELATIVE_SPAN: f64 = 1e-10;

/// The values on an axis.
///
/// It converts from an inclusive range or from a `(from, to, step)` tuple, and parses from
/// `FROM:TO[:STEP]`. Parsing fails with [`Failure::Request`] if the range is malformed or empty.
///
/// ```
/// use errsurf::options::Range;
///
/// assert_eq!(Range::from(0.0..=15.0), "0:15".parse()?);
/// assert_eq!(Range::from((0.0, 15.0, 0.2)), "0:15:0.2".parse()?);
/// # Ok::<(), errsurf::Failure>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) step: Option<f64>,
}

impl Range {
    pub(crate) fn new(from: f64, to: f64, step: Option<f64>) -> Result<Self> {
        [from, to].iter().chain(&step).try_for_each(f64::validate)?;
        let magnitude = from.abs().max(to.abs());
        if magnitude > MAX_MAGNITUDE {
            bail_usage!("{magnitude:e} is past the limit of {MAX_MAGNITUDE:e}. Use larger units.");
        }
        if from > to {
            bail_usage!(
                "the range {from}:{to} is reversed. Put the lower end first, as in {to}:{from}."
            );
        }
        if from == to {
            bail_usage!("the range {from}:{to} is empty. Give two different ends, such as 0:15.");
        }
        let span = to - from;
        let min_span = MIN_SPAN.max(magnitude * MIN_RELATIVE_SPAN);
        if span < min_span {
            bail_usage!(
                "the range is too narrow: expected a width of at least {min_span:.1e}, \
                 got {span:.1e}. Widen it."
            );
        }
        match step {
            Some(step) if step <= 0.0 => bail_usage!(
                "the step must be above zero, got {step}. Leave it out, or write one like 0:15:0.2."
            ),
            Some(step) if step > span * (1.0 + 1e-10) => bail_usage!(
                "step {step} is longer than the range {from}:{to}. The order is FROM:TO:STEP."
            ),
            _ => Ok(Self { from, to, step }),
        }
    }
}

impl OptionValue for Range {
    const SYNTAX: ValueSyntax = ValueSyntax::with_separator("FROM:TO[:STEP]", ':');

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let text = setting.to_delimited_text(':')?;
        match &setting.split_parts(&[':'])[..] {
            [from, to] => Self::new(from.parse_number()?, to.parse_number()?, None),
            [from, to, step] => {
                Self::new(from.parse_number()?, to.parse_number()?, Some(step.parse_number()?))
            }
            [part] if part.parse_number().is_err() => bail_usage!(
                "`{text}` is not a range such as 0:15. \
                 To name a column of a data file, use {actual_col} or {predicted_col}.",
                actual_col = OptionRef::new("actual_col"),
                predicted_col = OptionRef::new("predicted_col")
            ),
            _ => {
                bail_usage!(
                    "`{text}` is not a range. Write FROM:TO or FROM:TO:STEP, such as 0:15:0.2."
                )
            }
        }
    }

    fn validate(&self) -> Result<()> {
        Self::new(self.from, self.to, self.step).map(drop)
    }
}

impl std::str::FromStr for Range {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse_setting(&text.into())
    }
}

impl<T: Into<f64>> From<RangeInclusive<T>> for Range {
    fn from(bounds: RangeInclusive<T>) -> Self {
        let (from, to) = bounds.into_inner();
        Self { from: from.into(), to: to.into(), step: None }
    }
}

impl From<(f64, f64, f64)> for Range {
    fn from((from, to, step): (f64, f64, f64)) -> Self {
        Self { from, to, step: Some(step) }
    }
}
