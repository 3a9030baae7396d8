//! Encodes a time's label as an integer that sorts in chronological order.
//!
//! A label is encoded without reference to the others, so that a file can stream. A key's high bits
//! are its coarsest fields, so dropping low bits merges adjacent times. From the top they are: the
//! [`LabelKind`], the year, two fields for the month and the day, and the microsecond of the day.

use std::hash::BuildHasher;

use itertools::Itertools;
use smallvec::SmallVec;

const KIND_OFFSET: u32 = 62;
const YEAR: BitField = BitField { offset: 49, width: 13 };
/// The month, week or quarter. In a [`LabelKind::YearLast`] key it may be the day.
const MAJOR_FIELD: BitField = BitField { offset: 43, width: 6 };
const MINOR_FIELD: BitField = BitField { offset: 37, width: 6 };
const MICROSECOND: BitField = BitField { offset: 0, width: 37 };
const MONTH_NAMES: &str =
    "january february march april may june july august september october november december";

#[derive(Clone, Copy)]
enum LabelKind {
    /// Such as `-1.5` or `d_12`.
    Number,
    /// Such as `2024-01-31 10:30`, `2024Q1` or `31 Jan 2024`.
    Calendar,
    /// Such as `1/2/2024`, in which the order of the month and the day depends on the other labels.
    YearLast,
    /// Text with no digits. Its order is arbitrary.
    Text,
}

impl LabelKind {
    fn build_key(self, payload: u64) -> u64 {
        (self as u64) << KIND_OFFSET | payload
    }
}

struct BitField {
    offset: u32,
    width: u32,
}

impl BitField {
    fn max_value(&self) -> u64 {
        (1 << self.width) - 1
    }

    fn encode(&self, value: u64) -> u64 {
        value.min(self.max_value()) << self.offset
    }

    fn decode(&self, key: u64) -> u64 {
        key >> self.offset & self.max_value()
    }
}

/// The fields of a label that is not a number. Any UTC offset is ignored.
#[derive(Default)]
struct TimeFields {
    /// The integers before the time of day.
    numbers: SmallVec<u64, 4>,
    named_month: Option<u64>,
    microsecond: Option<u64>,
}

impl TimeFields {
    fn parse(label: &[u8]) -> Self {
        let mut fields = Self::default();
        let mut rest = label;
        while let Some(first) = rest.first() {
            let is_same_class = |byte: &&u8| {
                byte.is_ascii_digit() == first.is_ascii_digit()
                    && byte.is_ascii_alphabetic() == first.is_ascii_alphabetic()
            };
            let (token, after) = rest.split_at(rest.iter().take_while(is_same_class).count());
            if !first.is_ascii_digit() {
                fields.named_month = fields.named_month.or_else(|| parse_month_name(token));
            } else if after.starts_with(b":") {
                fields.microsecond = Some(parse_time_of_day(rest));
                break;
            } else {
                fields.numbers.push(parse_digits(token));
            }
            rest = after;
        }
        fields
    }
}

/// Returns the key of a time's `label`.
pub fn encode_time(label: &[u8]) -> u64 {
    use LabelKind::{Calendar, Text, YearLast};

    if let Ok(number) = fast_float2::parse(label) {
        return encode_number(number);
    }
    let TimeFields { numbers, named_month, microsecond } = TimeFields::parse(label);
    let is_year = |number: u64| number > 99;
    let (kind, year, major, minor) = match (named_month, &numbers[..]) {
        (Some(month), []) => (Calendar, 0, month, 0),
        (Some(month), &[year]) if is_year(year) => (Calendar, year, month, 0),
        // As a spreadsheet writes them, `5-Jan` is a day and `Jan-24` is a month.
        (Some(month), &[number]) if label[0].is_ascii_digit() => (Calendar, 0, month, number),
        (Some(month), &[year]) => (Calendar, year, month, 0),
        (Some(month), &[year, day, ..]) if is_year(year) => (Calendar, year, month, day),
        (Some(month), &[day, year, ..]) => (Calendar, year, month, day),
        (None, []) if microsecond.is_none() => return Text.build_key(hash_label(label) >> 2),
        (None, []) => (Calendar, 0, 0, 0),
        (None, &[number]) if microsecond.is_none() => return encode_number(number as f64),
        // A count of days, or a date with no separators.
        (None, &[date]) => (Calendar, date / 10_000, date / 100 % 100, date % 100),
        (None, &[period, year]) if is_year(year) && !is_year(period) => (Calendar, year, period, 0),
        (None, &[year, period]) => (Calendar, year, period, 0),
        (None, &[year, month, day, ..]) if is_year(year) => (Calendar, year, month, day),
        (None, &[first, second, year, ..]) => (YearLast, year, first, second),
    };
    let time_of_day = MICROSECOND.encode(microsecond.unwrap_or(0));
    kind.build_key(encode_date(year, major, minor) | time_of_day)
}

/// Returns the indices of `keys` in chronological order. Dates that end with their year have the
/// month first, unless one of them starts with a number above 12.
pub fn argsort_times(keys: &[u64]) -> Vec<usize> {
    let is_day_first = keys.iter().copied().any(is_day_first_date);
    (0..keys.len()).sorted_by_key(|index| to_sort_key(keys[*index], is_day_first)).collect()
}

/// Whether `key` is of a date that ends with its year, and starts with a number above 12.
pub fn is_day_first_date(key: u64) -> bool {
    is_year_last(key) && MAJOR_FIELD.decode(key) > 12
}

/// Returns a key that sorts in chronological order, once the order of day and month is known.
pub fn to_sort_key(key: u64, is_day_first: bool) -> u64 {
    if !is_day_first || !is_year_last(key) {
        return key;
    }
    let date = encode_date(YEAR.decode(key), MINOR_FIELD.decode(key), MAJOR_FIELD.decode(key));
    LabelKind::YearLast.build_key(date | MICROSECOND.decode(key))
}

/// Whether `key` is of a number or a date.
pub fn is_ordered_time(key: u64) -> bool {
    key >> KIND_OFFSET != LabelKind::Text as u64
}

fn is_year_last(key: u64) -> bool {
    key >> KIND_OFFSET == LabelKind::YearLast as u64
}

/// Returns a hash that is the same in every run.
#[inline]
pub fn hash_label(label: &[u8]) -> u64 {
    foldhash::quality::FixedState::with_seed(0).hash_one(label)
}

fn encode_date(year: u64, major: u64, minor: u64) -> u64 {
    YEAR.encode(year) | MAJOR_FIELD.encode(major) | MINOR_FIELD.encode(minor)
}

fn encode_number(number: f64) -> u64 {
    let bits = number.abs().to_bits();
    let ordered_bits = if number < 0.0 { !bits & !(1 << 63) } else { bits | 1 << 63 };
    LabelKind::Number.build_key(ordered_bits >> 2)
}

fn parse_digits(digits: &[u8]) -> u64 {
    let append_digit =
        |value: u64, digit: &u8| value.saturating_mul(10).saturating_add(u64::from(digit - b'0'));
    digits.iter().fold(0, append_digit)
}

/// Accepts an English name, or at least its first three letters.
fn parse_month_name(token: &[u8]) -> Option<u64> {
    if token.len() < 3 {
        return None;
    }
    let starts_with_token = |name: &str| {
        name.as_bytes().get(..token.len()).is_some_and(|start| start.eq_ignore_ascii_case(token))
    };
    MONTH_NAMES.split(' ').position(starts_with_token).map(|index| index as u64 + 1)
}

/// Returns the microsecond of the day, for `text` that starts as `9:30 PM` or `21:30:05.25` does.
fn parse_time_of_day(text: &[u8]) -> u64 {
    let length = text.iter().take_while(|byte| matches!(byte, b'0'..=b':' | b'.')).count();
    let (clock, suffix) = text.split_at(length);
    let mut parts = clock.split(|byte| *byte == b':');
    let [hour, minute, second] = std::array::from_fn(|_| {
        parts.next().and_then(|part| fast_float2::parse::<f64, _>(part).ok()).unwrap_or(0.0)
    });
    let hour = match suffix.trim_ascii_start() {
        [b'a' | b'A', b'm' | b'M', ..] => hour % 12.0,
        [b'p' | b'P', b'm' | b'M', ..] => hour % 12.0 + 12.0,
        _ => hour,
    };
    (((hour * 60.0 + minute) * 60.0 + second) * 1e6).round() as u64
}
