//! A typed cell, as every file format yields it.

use std::borrow::Cow;

use super::number::ParsedNumber;

#[derive(Clone, Debug, PartialEq)]
pub enum CellValue<'a> {
    /// Unparsed text. It may be empty, or be a number with either decimal separator.
    Text(Cow<'a, [u8]>),
    /// A value that the format stores as a number.
    #[cfg_attr(not(any(feature = "parquet", feature = "xlsx")), allow(dead_code))]
    Number(f64),
    /// A spreadsheet formula that has no stored value.
    UncalculatedFormula,
}

impl CellValue<'_> {
    pub const EMPTY: Self = Self::Text(Cow::Borrowed(&[]));

    /// Returns the cell's text, without surrounding whitespace.
    #[inline]
    pub fn to_text(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Text(text) => text.trim_ascii().into(),
            Self::Number(number) => number.to_string().into_bytes().into(),
            Self::UncalculatedFormula => b"=".into(),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Text(text) if text.trim_ascii().is_empty())
    }

    /// Parses the cell as a number. An uncalculated formula is NaN, so that its column is inferred
    /// to be numeric.
    pub fn parse_number(&self) -> ParsedNumber {
        match self {
            Self::Text(text) => ParsedNumber::from_bytes(text),
            Self::Number(number) => ParsedNumber::SeparatorIndependent(*number),
            Self::UncalculatedFormula => ParsedNumber::SeparatorIndependent(f64::NAN),
        }
    }
}

impl From<String> for CellValue<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into_bytes().into())
    }
}

/// Returns 1 for "true" and 0 for "false", in any case.
pub fn parse_boolean(text: &[u8]) -> Option<f64> {
    if text.eq_ignore_ascii_case(b"true") {
        Some(1.0)
    } else {
        text.eq_ignore_ascii_case(b"false").then_some(0.0)
    }
}
