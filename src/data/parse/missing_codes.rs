//! Missing-value codes: those that the `na` option declares, and undeclared ones such as -999.

use super::column_scan::Extremes;
use super::number::{Decimal, ParsedNumber};
use crate::data::line_numbers::LineNumberMap;

/// The magnitudes of the conventional codes, of either sign, in ascending order.
const SENTINEL_MAGNITUDES: [f64; 22] = [
    99.0,
    99.9,
    99.99,
    888.0,
    999.0,
    999.9,
    999.99,
    8888.0,
    9999.0,
    9999.9,
    9999.99,
    32767.0,
    32768.0,
    99999.0,
    99999.9,
    999_999.0,
    9_999_999.0,
    99_999_999.0,
    999_999_999.0,
    // The fill values of climate models, of netCDF and of GDAL.
    1e20,
    9.969_209_968_386_869e36,
    f32::MAX as f64,
];
/// A positive code is an outlier if its distance from the other values exceeds this multiple of
/// their greatest magnitude. The multiple for a negative code is 1, since long tails are mostly
/// positive.
const MIN_POSITIVE_GAP_RATIO: f64 = 5.0;
/// Above this, a code is a floating-point fill value and not an integer.
const MAX_EXACT_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The values of the `na` option.
#[derive(Default)]
pub struct MissingCodes {
    texts: Vec<String>,
    numbers: Vec<f64>,
}

impl MissingCodes {
    pub fn new(codes: &[String]) -> Self {
        let numbers = codes
            .iter()
            .filter_map(|code| ParsedNumber::from_bytes(code.as_bytes()).to_value(Decimal::Point));
        let texts = codes.iter().map(|code| code.trim().to_owned()).collect();
        Self { texts, numbers: numbers.collect() }
    }

    /// Whether an empty code declares that every other number is a real value.
    pub fn accepts_sentinels(&self) -> bool {
        self.texts.iter().any(String::is_empty)
    }

    pub fn contains_text(&self, text: &[u8]) -> bool {
        self.texts.iter().any(|code| code.as_bytes() == text)
    }

    pub fn contains_number(&self, value: f64) -> bool {
        self.numbers.iter().any(|code| equals_code(value, *code))
    }

    /// Replaces each of `values` that is a declared code with NaN.
    pub fn replace_with_nan(&self, values: &mut [f64]) {
        if !self.numbers.is_empty() {
            let codes = values.iter_mut().filter(|value| self.contains_number(**value));
            codes.for_each(|value| *value = f64::NAN);
        }
    }
}

/// Whether `value` is `code`, in double or in single precision. In single precision 999999999 is
/// 1e9, which is an ordinary number, so an integer code must match exactly.
fn equals_code(value: f64, code: f64) -> bool {
    let is_integer = code.fract() == 0.0 && code.abs() < MAX_EXACT_INTEGER;
    value == code || (value == f64::from(code as f32) && !is_integer)
}

/// Returns the conventional code that `value` is, if any.
fn find_sentinel(value: f64) -> Option<f64> {
    let mut magnitudes =
        SENTINEL_MAGNITUDES.into_iter().take_while(|code| *code < value.abs() * 2.0);
    magnitudes.find(|code| equals_code(value.abs(), *code)).map(|code| code.copysign(value))
}

/// A conventional code, and the first line that has it.
#[derive(Clone, Copy)]
pub struct Sentinel {
    pub code: f64,
    pub line: u64,
}

/// The conventional codes in a column, and the extremes of its other values.
#[derive(Clone, Default)]
pub struct SentinelScan {
    sentinels: Vec<Sentinel>,
    pub other_values: Extremes,
}

impl SentinelScan {
    /// `extremes` are those of `values`. A code between them cannot be an outlier, so `values` are
    /// searched only if an extreme is a code.
    pub fn new(values: &[f64], extremes: Extremes, line_numbers: &LineNumberMap) -> Self {
        if find_sentinel(extremes.min).or(find_sentinel(extremes.max)).is_none() {
            return Self { sentinels: Vec::new(), other_values: extremes };
        }
        let mut scan = Self::default();
        for (row, &value) in values.iter().enumerate() {
            match find_sentinel(value) {
                Some(code) => scan.add_sentinel(Sentinel { code, line: line_numbers.get(row) }),
                None => scan.other_values.include(Extremes { min: value, max: value }),
            }
        }
        scan
    }

    fn add_sentinel(&mut self, sentinel: Sentinel) {
        if self.sentinels.iter().all(|known| known.code != sentinel.code) {
            self.sentinels.push(sentinel);
        }
    }

    /// Adds the scan of the rows that follow.
    pub fn append(&mut self, other: Self) {
        other.sentinels.into_iter().for_each(|sentinel| self.add_sentinel(sentinel));
        self.other_values.include(other.other_values);
    }

    /// Yields the codes that are far outside the other values, in order of first appearance.
    pub fn iter_outliers(&self) -> impl Iterator<Item = Sentinel> {
        let Extremes { min, max } = self.other_values;
        let scale = min.abs().max(max.abs());
        self.sentinels.iter().copied().filter(move |&Sentinel { code, .. }| {
            let is_outlier = if code < 0.0 {
                min >= 0.0 || min - code > scale
            } else {
                code - max > MIN_POSITIVE_GAP_RATIO * scale
            };
            min <= max && is_outlier
        })
    }
}
