//! Parses formatted numbers: digit groups, either decimal separator, currency and percent signs.

use crate::message::OptionRef;
use crate::numeric::decimal::scale_by_power_of_ten;
use crate::option::choice;

choice! {
    /// The decimal mark of a file's numbers.
    pub enum Decimal as "MARK" {
        /// 1,234.5
        Point = "point",
        /// 1.234,5
        Comma = "comma",
    }
}

impl Decimal {
    /// Refers to the `decimal` option with this value.
    pub(crate) fn to_option_ref(self) -> OptionRef {
        OptionRef::with_value("decimal", self.name())
    }
}

/// The maximum length of a number, without its affixes and group separators.
const MAX_NUMBER_BYTES: usize = 400;
const MAX_MISSING_VALUE_TOKEN_BYTES: usize = 8;
const MISSING_VALUE_TOKENS: [&str; 12] =
    ["", ".", "NA", "N/A", "#N/A", "NaN", "-NaN", "null", "None", "<NA>", "NA_real_", "\\N"];
/// Spaces, which may pad a number or group its digits. The last is Windows-1252's no-break space.
const SPACES: [&[u8]; 6] = [b" ", b"\t", b"\xc2\xa0", b"\xe2\x80\xaf", b"\xe2\x80\x89", b"\xa0"];
/// Apostrophes only ever group digits.
const APOSTROPHES: [&[u8]; 2] = [b"'", b"\xe2\x80\x99"];
const CURRENCY_SYMBOLS: [&str; 26] = [
    "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "₫", "₱", "₦", "฿", "US$", "R$", "A$", "C$",
    "USD", "EUR", "GBP", "CHF", "JPY", "INR", "kr.", "kr", "zł",
];
/// The euro, pound and yen signs in Windows-1252.
const WINDOWS_1252_CURRENCY_SYMBOLS: [&[u8]; 3] = [b"\x80", b"\xa3", b"\xa5"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParsedNumber {
    Missing,
    /// A number that has the same value under both decimal separators.
    SeparatorIndependent(f64),
    /// A number that is valid under this separator only.
    RequiresSeparator(Decimal, f64),
    /// A number such as `1.234`, whose value depends on the decimal separator.
    Ambiguous {
        point: f64,
        comma: f64,
    },
    NonNumeric,
}

impl ParsedNumber {
    pub fn from_bytes(cell: &[u8]) -> Self {
        let cell = cell.trim_ascii();
        if cell.len() <= MAX_MISSING_VALUE_TOKEN_BYTES
            && MISSING_VALUE_TOKENS.iter().any(|token| cell.eq_ignore_ascii_case(token.as_bytes()))
        {
            return Self::Missing;
        }
        let Some(StrippedNumber { digits, sign, is_percent }) = strip_affixes(cell) else {
            let is_zero = is_accounting_zero(cell);
            return if is_zero { Self::SeparatorIndependent(0.0) } else { Self::NonNumeric };
        };
        let parse = |decimal_separator, group_separator| {
            let value = sign * parse_with_separators(digits, decimal_separator, group_separator)?;
            Some(if is_percent { scale_by_power_of_ten(value, -2) } else { value })
        };
        match (parse(b'.', b','), parse(b',', b'.')) {
            (Some(point), Some(comma)) if point == comma => Self::SeparatorIndependent(point),
            (Some(point), Some(comma)) => Self::Ambiguous { point, comma },
            (Some(point), None) => Self::RequiresSeparator(Decimal::Point, point),
            (None, Some(comma)) => Self::RequiresSeparator(Decimal::Comma, comma),
            (None, None) => Self::NonNumeric,
        }
    }

    /// Returns the number, if there is one. An ambiguous one is read with `separator`.
    pub fn to_value(self, separator: Decimal) -> Option<f64> {
        match self {
            Self::Ambiguous { comma, .. } if separator == Decimal::Comma => Some(comma),
            Self::SeparatorIndependent(value)
            | Self::RequiresSeparator(_, value)
            | Self::Ambiguous { point: value, .. } => Some(value),
            Self::Missing | Self::NonNumeric => None,
        }
    }

    pub fn is_number(self) -> bool {
        !matches!(self, Self::Missing | Self::NonNumeric)
    }
}

fn iter_currency_symbols() -> impl Iterator<Item = &'static [u8]> {
    CURRENCY_SYMBOLS.map(str::as_bytes).into_iter().chain(WINDOWS_1252_CURRENCY_SYMBOLS)
}

/// Whether `cell` is a dash beside a currency symbol, which is how accounting formats write zero.
fn is_accounting_zero(cell: &[u8]) -> bool {
    let is_padded_symbol = |mut text: &[u8]| {
        while let Some(rest) =
            SPACES.iter().find_map(|space| text.strip_prefix(*space).or(text.strip_suffix(*space)))
        {
            text = rest;
        }
        iter_currency_symbols().any(|symbol| symbol == text)
    };
    ["-", "–", "—", "−"].map(str::as_bytes).into_iter().any(|dash| {
        cell.strip_suffix(dash).or(cell.strip_prefix(dash)).is_some_and(is_padded_symbol)
    })
}

struct StrippedNumber<'a> {
    /// The digits, with their separators and any exponent.
    digits: &'a [u8],
    /// 1 or -1.
    sign: f64,
    is_percent: bool,
}

/// Removes signs, accounting parentheses, currency symbols, spaces and a percent sign from around
/// the digits. Returns `None` if there is any other affix, or more than one sign.
fn strip_affixes(mut cell: &[u8]) -> Option<StrippedNumber<'_>> {
    let ignored_affixes = || iter_currency_symbols().chain(SPACES);
    let mut sign_count = 0;
    let mut sign = 1.0;
    let mut has_open_parenthesis = false;
    let mut is_percent = false;
    while !matches!(cell.first()?, b'0'..=b'9' | b'.' | b',') {
        let sign_prefix =
            ["-", "−", "(", "+"].into_iter().find(|prefix| cell.starts_with(prefix.as_bytes()));
        cell = match sign_prefix {
            Some(prefix) => {
                sign_count += 1;
                sign = if prefix == "+" { 1.0 } else { -1.0 };
                has_open_parenthesis = prefix == "(";
                &cell[prefix.len()..]
            }
            None => ignored_affixes().find_map(|prefix| cell.strip_prefix(prefix))?,
        };
    }
    loop {
        cell = match cell {
            [.., b'0'..=b'9'] | [.., b'0'..=b'9', b'.'] => {
                let is_valid = sign_count < 2 && !has_open_parenthesis;
                return is_valid.then_some(StrippedNumber { digits: cell, sign, is_percent });
            }
            // Accounting systems put the sign last.
            [rest @ .., b'-'] => {
                sign_count += 1;
                sign = -1.0;
                rest
            }
            [rest @ .., b')'] if has_open_parenthesis => {
                has_open_parenthesis = false;
                rest
            }
            [rest @ .., b'%'] if !is_percent => {
                is_percent = true;
                rest
            }
            _ => ignored_affixes().find_map(|suffix| cell.strip_suffix(suffix))?,
        };
    }
}

/// Returns the value of `text` under these separators, or `None` if its digit groups are malformed
/// or it is not a finite number. Spaces and apostrophes also separate groups.
fn parse_with_separators(text: &[u8], decimal_separator: u8, group_separator: u8) -> Option<f64> {
    // The number in Rust's syntax.
    let mut buffer = [0; MAX_NUMBER_BYTES];
    let mut length = 0;
    let mut push_byte = |byte| {
        *buffer.get_mut(length)? = byte;
        length += 1;
        Some(())
    };
    let mut rest = text;
    let mut group_length = 0;
    let mut is_grouped = false;
    while let Some(&byte) = rest.first()
        && byte != decimal_separator
        && !matches!(byte, b'e' | b'E')
    {
        if byte.is_ascii_digit() {
            push_byte(byte)?;
            rest = &rest[1..];
            group_length += 1;
            continue;
        }
        rest = [std::slice::from_ref(&group_separator)]
            .into_iter()
            .chain(SPACES)
            .chain(APOSTROPHES)
            .find_map(|separator| rest.strip_prefix(separator))?;
        // The Indian system has groups of two: 12,34,567.
        let allowed_lengths = if is_grouped { 2..=3 } else { 1..=3 };
        if !allowed_lengths.contains(&group_length) || text[0] == b'0' {
            return None;
        }
        group_length = 0;
        is_grouped = true;
    }
    // A grouped number's last group has three digits, and it has no exponent.
    let has_invalid_ending =
        is_grouped && (group_length != 3 || rest.iter().any(u8::is_ascii_alphabetic));
    if has_invalid_ending || rest.contains(&group_separator) {
        return None;
    }
    for &byte in rest {
        push_byte(if byte == decimal_separator { b'.' } else { byte })?;
    }
    fast_float2::parse(&buffer[..length]).ok().filter(|value: &f64| value.is_finite())
}
