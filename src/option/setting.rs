//! An option's raw value, before the option's type has parsed it.

use std::any::Any;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use crate::failure::{Result, bail_usage};
use crate::numeric::decimal;

/// A value for an option that is set by name. Text, numbers, paths, booleans, and arrays, pairs and
/// vectors of them all convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Setting {
    /// Resets the option to its default.
    Unset,
    /// Turns a switch on or off.
    Switch(bool),
    /// A number.
    Number(f64),
    /// A value in the command line's syntax, such as `0:15` for a range.
    Text(String),
    /// A path, which need not be valid Unicode.
    Path(PathBuf),
    /// The parts of one value, such as a range, or several values, such as marks.
    List(Vec<Setting>),
    /// A value that text cannot express in full, such as a [`Metric`](crate::Metric).
    Typed(TypedValue),
}

/// The contents of [`Setting::Typed`]. It is equal only to its own clones.
#[derive(Clone, Debug)]
pub struct TypedValue {
    /// What an option of any other type parses instead of `value`.
    text: String,
    value: Arc<dyn SharedValue>,
}

trait SharedValue: Any + std::fmt::Debug + Send + Sync + RefUnwindSafe {}

impl<T: Any + std::fmt::Debug + Send + Sync + RefUnwindSafe> SharedValue for T {}

impl TypedValue {
    pub(crate) fn new(
        text: String,
        value: impl Any + std::fmt::Debug + Send + Sync + RefUnwindSafe,
    ) -> Self {
        Self { text, value: Arc::new(value) }
    }

    pub(crate) fn downcast_ref<T: Any>(&self) -> Option<&T> {
        (&*self.value as &dyn Any).downcast_ref()
    }
}

impl PartialEq for TypedValue {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.value, &other.value)
    }
}

impl Setting {
    pub(crate) fn is_unset(&self) -> bool {
        matches!(self, Self::Unset | Self::Switch(false))
    }

    /// Returns a finite number, with negative zero converted to zero.
    pub(crate) fn parse_number(&self) -> Result<f64> {
        match self {
            Self::Number(number) if number.is_finite() => Ok(number + 0.0),
            _ => decimal::parse_number(&self.to_text()?),
        }
    }

    pub(crate) fn to_text(&self) -> Result<String> {
        self.to_delimited_text(',')
    }

    /// Formats the value as command-line text, with `separator` between a list's items.
    pub(crate) fn to_delimited_text(&self, separator: char) -> Result<String> {
        match self {
            Self::Text(text) | Self::Typed(TypedValue { text, .. }) => Ok(text.clone()),
            Self::Path(path) => Ok(path.to_string_lossy().into_owned()),
            Self::Number(number) if number.is_finite() => {
                Ok(decimal::format_round_trip(*number, &mut zmij::Buffer::new()).to_owned())
            }
            Self::Number(number) => bail_usage!("{number} is not a finite number."),
            Self::List(items) => {
                let texts = items.iter().map(|item| item.to_delimited_text(separator));
                texts.process_results(|mut texts| texts.join(&separator.to_string()))
            }
            Self::Switch(is_on) => {
                bail_usage!("expected text, a finite number or a list, got {is_on}.")
            }
            Self::Unset => bail_usage!("expected text, a finite number or a list, got no value."),
        }
    }

    /// Returns the parts of one value. Lists are flattened, and text is split at `separators`.
    pub(crate) fn split_parts(&self, separators: &[char]) -> Vec<Self> {
        match self {
            Self::Text(text) => text.split(separators).map(Self::from).collect(),
            Self::List(items) => {
                items.iter().flat_map(|item| item.split_parts(separators)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Returns an entry of a table, such as a Python dict, as the text `name=value`.
    pub(crate) fn from_table_entry(name: &str, value: &Self) -> Result<Self> {
        Ok(format!("{name}={}", value.to_text()?).into())
    }

    /// Splits `name=value` at its first `=`. `example` shows that syntax in the error message.
    pub(crate) fn split_assignment(&self, example: &str) -> Result<(String, String)> {
        let text = self.to_text()?;
        match text.split_once('=') {
            Some((name, value)) => Ok((name.trim().to_owned(), value.trim().to_owned())),
            None => bail_usage!("expected a name and a value, as in {example}, got `{text:.60}`."),
        }
    }

    pub(crate) fn parse_usize(&self) -> Result<usize> {
        match self.parse_number()? {
            number if number >= 0.0 && number.fract() == 0.0 => Ok(number as usize),
            _ => bail_usage!("expected a non-negative integer, got `{}`.", self.to_text()?),
        }
    }

    /// Parses exactly two numbers. `usage` shows their syntax in the error message.
    pub(crate) fn parse_number_pair(&self, separators: &[char], usage: &str) -> Result<(f64, f64)> {
        match &self.split_parts(separators)[..] {
            [first, second] => Ok((first.parse_number()?, second.parse_number()?)),
            _ => bail_usage!(
                "expected two numbers, got `{}`. Write {usage}.",
                self.to_delimited_text(separators[0])?
            ),
        }
    }

    pub(crate) fn parse_numbers(&self, separators: &[char]) -> Result<Vec<f64>> {
        self.split_parts(separators).iter().map(Self::parse_number).collect()
    }
}

macro_rules! impl_from_for_setting {
    ($($($source:ty),+ => |$value:ident| $setting:expr;)+) => {$($(
        impl From<$source> for Setting {
            fn from($value: $source) -> Self {
                $setting
            }
        }
    )+)+};
}

impl_from_for_setting! {
    () => |_unit| Self::Unset;
    bool => |is_on| Self::Switch(is_on);
    f64 => |number| Self::Number(number);
    f32, i8, i16, i32, u8, u16, u32 => |number| Self::Number(number.into());
    i64, u64, isize, usize => |number| Self::Number(number as f64);
    String => |text| Self::Text(text);
    &str, &String, std::borrow::Cow<'_, str> => |text| Self::Text(text.into());
    PathBuf => |path| Self::Path(path);
    &Path, &PathBuf => |path| Self::Path(path.into());
}

impl From<serde_json::Value> for Setting {
    fn from(value: serde_json::Value) -> Self {
        use serde_json::Value;
        match value {
            Value::Null => Self::Unset,
            Value::Bool(is_on) => is_on.into(),
            Value::Number(number) => number.as_f64().into(),
            Value::String(text) => text.into(),
            Value::Array(items) => items.into(),
            Value::Object(ref table) => {
                let entries = (table.iter())
                    .map(|(name, value)| Self::from_table_entry(name, &value.clone().into()));
                entries.try_collect().map_or_else(|_| value.to_string().into(), Self::List)
            }
        }
    }
}

impl<T: Into<Setting>> From<Option<T>> for Setting {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unset, Into::into)
    }
}

impl<T: Into<Setting>> From<Vec<T>> for Setting {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Setting>, const N: usize> From<[T; N]> for Setting {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

impl<T: Into<Setting> + Clone> From<&[T]> for Setting {
    fn from(items: &[T]) -> Self {
        items.to_vec().into()
    }
}

impl<A: Into<Setting>, B: Into<Setting>> From<(A, B)> for Setting {
    fn from((first, second): (A, B)) -> Self {
        Self::List(vec![first.into(), second.into()])
    }
}
