//! `RowCondition`: a comparison that selects rows, such as `horizon<=7`.

use std::cmp::Ordering;
use std::fmt;

use super::cell::parse_boolean;
use super::number::ParsedNumber;
use crate::data::keys::normalize::{NO_BREAK_SPACES, normalize_key};
use crate::failure::{Result, bail_usage};
use crate::option::{OptionValue, Setting, ValueSyntax};

/// Each operator comes before any that is its prefix.
const OPERATORS: [(&str, Operator); 7] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<=", Operator::Inequality(Ordering::is_le)),
    (">=", Operator::Inequality(Ordering::is_ge)),
    ("=", Operator::Equal),
    ("<", Operator::Inequality(Ordering::is_lt)),
    (">", Operator::Inequality(Ordering::is_gt)),
];
/// Greater integers are not exact as `f64`, so they are compared as text.
const MAX_EXACT_INTEGER: f64 = 9e15;

/// A condition that a row must meet to be read: a column, then `=`, `!=`, `<`, `<=`, `>` or `>=`,
/// then a value. It converts from that text.
///
/// ```
/// use errsurf::prelude::*;
///
/// let columns = DataOptions::default().r#where("split=test").r#where("horizon<=7");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowCondition(String);

impl From<&str> for RowCondition {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for RowCondition {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Display for RowCondition {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl OptionValue for RowCondition {
    const SYNTAX: ValueSyntax = ValueSyntax::new("COLUMN=VALUE");
    const MAX_COUNT: usize = 100;

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.to_text().map(Self)
    }

    fn validate(&self) -> Result<()> {
        self.parse().map(drop)
    }
}

impl RowCondition {
    /// Returns the column's name, and the comparison that its cells must satisfy.
    pub(crate) fn parse(&self) -> Result<(&str, Comparison)> {
        let text = &self.0;
        let parts = text.char_indices().find_map(|(offset, _)| {
            let (column, rest) = text.split_at(offset);
            let (symbol, operator) =
                OPERATORS.iter().find(|(symbol, _)| rest.starts_with(symbol))?;
            Some((column.trim(), *operator, rest[symbol.len()..].trim()))
        });
        let Some((column, operator, value)) = parts.filter(|(column, ..)| !column.is_empty())
        else {
            bail_usage!(
                "expected a column, one of = != < <= > >= and a value, as in `split=test`, got \
                 `{text}`. In a shell, quote a condition that has < or >."
            );
        };
        let number = value.parse().ok().filter(|number: &f64| number.is_finite());
        let number = number.or(parse_boolean(value.as_bytes()));
        if matches!(operator, Operator::Inequality(_))
            && number.is_none()
            && !starts_with_year(value.as_bytes())
        {
            bail_usage!(
                "expected a number, or a date that starts with its year, to compare `{column}` \
                 with, got `{value}`."
            );
        }
        let normalized_text = normalize_text(value.as_bytes(), number.is_some());
        Ok((column, Comparison { operator, normalized_text, number }))
    }
}

#[derive(Clone, Copy)]
enum Operator {
    Equal,
    NotEqual,
    Inequality(fn(Ordering) -> bool),
}

pub struct Comparison {
    operator: Operator,
    normalized_text: Vec<u8>,
    number: Option<f64>,
}

impl Comparison {
    /// Whether every selected row has the same value in the column.
    pub fn is_equality(&self) -> bool {
        matches!(self.operator, Operator::Equal)
    }

    /// Whether a cell with this `text` is selected. `parse_number` returns the cell's number, and is
    /// called only if the value is one.
    pub fn is_satisfied(&self, text: &[u8], parse_number: impl FnOnce() -> Option<f64>) -> bool {
        let ordering = self.compare_cell(text, parse_number);
        match self.operator {
            Operator::Equal => ordering == Some(Ordering::Equal),
            Operator::NotEqual => ordering != Some(Ordering::Equal),
            Operator::Inequality(is_accepted) => ordering.is_some_and(is_accepted),
        }
    }

    /// Returns `None` if the cell and the value are of different types, or are different labels.
    fn compare_cell(
        &self,
        text: &[u8],
        parse_number: impl FnOnce() -> Option<f64>,
    ) -> Option<Ordering> {
        let expected = &self.normalized_text[..];
        let is_missing = |text| ParsedNumber::from_bytes(text) == ParsedNumber::Missing;
        if text == expected {
            Some(Ordering::Equal)
        } else if let Some(number) = self.number {
            let ordering = parse_number()?.partial_cmp(&number)?;
            let is_inexact = ordering.is_eq() && number.abs() > MAX_EXACT_INTEGER;
            Some(if is_inexact { normalize_text(text, true)[..].cmp(expected) } else { ordering })
        } else if text.is_empty() || expected.is_empty() {
            // A format that has nulls stores `NA` as an empty cell.
            (is_missing(text) && is_missing(expected)).then_some(Ordering::Equal)
        } else if starts_with_year(text) && starts_with_year(expected) {
            Some(normalize_text(text, false)[..].cmp(expected))
        } else {
            let is_equal = !text.is_ascii() && normalize_text(text, false) == expected;
            is_equal.then_some(Ordering::Equal)
        }
    }
}

/// Whether `text` starts like `2024-01-31`, `2024/01` or `2024Q1`, which sort in time order.
fn starts_with_year(text: &[u8]) -> bool {
    text.split_first_chunk::<4>().is_some_and(|(year, rest)| {
        year.iter().all(u8::is_ascii_digit) && matches!(rest, [b'-' | b'/' | b'Q' | b'W', ..])
    })
}

/// Returns the canonical form of a number or a date, or else `text` with plain spaces.
fn normalize_text(text: &[u8], is_number: bool) -> Vec<u8> {
    if is_number || starts_with_year(text) {
        normalize_key(text, &[is_number]).into_owned()
    } else {
        String::from_utf8_lossy(text).replace(NO_BREAK_SPACES, " ").trim().into()
    }
}
