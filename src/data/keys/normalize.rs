//! Formats keys for display, and normalizes them for comparison.

use std::borrow::Cow;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use itertools::Itertools;

use crate::data::parse::number::ParsedNumber;

/// Separates the parts of a composite key. It is the ASCII unit separator.
pub const KEY_PART_SEPARATOR: u8 = 0x1f;
/// In a label or a header, each of these is a space.
pub const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];
/// The canonical form of a longer integer has an exponent.
const MAX_PLAIN_DIGITS: usize = 39;

pub fn split_key(key: &[u8]) -> impl Iterator<Item = &[u8]> {
    key.split(|byte| *byte == KEY_PART_SEPARATOR)
}

pub fn format_key(key: &[u8]) -> String {
    split_key(key).map(String::from_utf8_lossy).join(", ")
}

/// Returns, for each of the `part_count` parts, whether it is a number or missing in all `keys`.
pub fn detect_numeric_parts<'a>(
    keys: impl Iterator<Item = &'a [u8]>,
    part_count: usize,
) -> Vec<bool> {
    let mut numeric_parts = vec![true; part_count];
    // Fast path: most keys are only digits, and so are numbers.
    for key in keys.filter(|key| !key.iter().all(u8::is_ascii_digit)) {
        for (part, is_numeric) in split_key(key).zip(&mut numeric_parts) {
            *is_numeric = *is_numeric
                && (normalize_decimal(part).is_some()
                    || ParsedNumber::from_bytes(part) == ParsedNumber::Missing);
        }
        if !numeric_parts.contains(&true) {
            break;
        }
    }
    numeric_parts
}

/// Returns the canonical form of `key`: two keys match if these are equal. `numeric_parts` is the
/// result of [`detect_numeric_parts`].
#[inline]
pub fn normalize_key<'a>(key: &'a [u8], numeric_parts: &[bool]) -> Cow<'a, [u8]> {
    let normalize_part = |part: &'a [u8], is_numeric: bool| -> Cow<'a, [u8]> {
        let normalized = if is_numeric {
            normalize_decimal(part)
        } else {
            normalize_datetime(part).or_else(|| normalize_uuid(part))
        };
        normalized.unwrap_or(part.into())
    };
    match numeric_parts {
        [is_numeric] => normalize_part(key, *is_numeric),
        _ => {
            let parts = split_key(key)
                .zip(numeric_parts)
                .map(|(part, is_numeric)| normalize_part(part, *is_numeric));
            parts.collect_vec().join(&KEY_PART_SEPARATOR).into()
        }
    }
}

/// Returns the [canonical form](normalize_key) of each of `keys`.
pub fn normalize_keys<'a>(keys: impl Iterator<Item = &'a [u8]> + Clone) -> Vec<Cow<'a, [u8]>> {
    let part_count = keys.clone().map(|key| split_key(key).count()).max().unwrap_or(1);
    let numeric_parts = detect_numeric_parts(keys.clone(), part_count);
    let normalize = |key: &'a [u8]| {
        if key.is_empty() { key.into() } else { normalize_key(key, &numeric_parts) }
    };
    keys.map(normalize).collect()
}

/// Formats a date and its time, omitting the time if it is midnight.
pub fn format_datetime(datetime: NaiveDateTime) -> String {
    if datetime.time() == NaiveTime::MIN {
        datetime.date().to_string()
    } else {
        datetime.to_string()
    }
}

/// Returns the canonical form of a date or a timestamp that starts with its year. A timestamp with
/// an offset is converted to UTC.
fn normalize_datetime(key: &[u8]) -> Option<Cow<'static, [u8]>> {
    let [b'0'..=b'9', _, _, _, b'-' | b'/', ..] = key else { return None };
    let text = std::str::from_utf8(key).ok()?.replace('/', "-");
    let text = text.trim_end_matches("UTC").trim_end_matches(['Z', ' ']).replace('T', " ");
    let parse_naive = |format| NaiveDateTime::parse_from_str(&text, format).ok();
    let datetime = NaiveDate::parse_from_str(&text, "%F")
        .ok()
        .map(NaiveDateTime::from)
        .or_else(|| parse_naive("%F %T%.f").or_else(|| parse_naive("%F %R")))
        .or_else(|| Some(DateTime::parse_from_str(&text, "%F %T%.f %#z").ok()?.naive_utc()))?;
    Some(format_datetime(datetime).into_bytes().into())
}

/// Returns `key` in lower case, if it is a UUID with upper-case letters.
fn normalize_uuid(key: &[u8]) -> Option<Cow<'static, [u8]>> {
    let is_uuid = key.len() == 36 && [8, 13, 18, 23].iter().all(|index| key[*index] == b'-');
    (is_uuid && key.iter().any(u8::is_ascii_uppercase)).then(|| key.to_ascii_lowercase().into())
}

/// Returns the canonical form of a number, without rounding: `1e+05` and `100000.0` both give
/// `100000`.
fn normalize_decimal(key: &[u8]) -> Option<Cow<'_, [u8]>> {
    if key.first() != Some(&b'0')
        && !key.is_empty()
        && key.len() <= MAX_PLAIN_DIGITS
        && key.iter().all(u8::is_ascii_digit)
    {
        return Some(key.into());
    }
    let text = std::str::from_utf8(key).ok()?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = mantissa.trim_prefix(['-', '+']);
    let (integer_part, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = format!("{integer_part}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let trimmed_digits = digits.trim_end_matches('0');
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64
        + (digits.len() - trimmed_digits.len()) as i64;
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let normalized = match trimmed_digits.trim_start_matches('0') {
        "" => "0".to_owned(),
        digits if exponent >= 0 && digits.len() as i64 + exponent <= MAX_PLAIN_DIGITS as i64 => {
            format!("{sign}{digits}{}", "0".repeat(exponent as usize))
        }
        digits => format!("{sign}{digits}e{exponent}"),
    };
    Some(normalized.into_bytes().into())
}
