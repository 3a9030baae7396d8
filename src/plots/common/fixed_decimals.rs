//! Formats a table of numbers in full, with one number of decimals.

use itertools::Itertools;

use crate::numeric::decimal::{floor_log10, scale_by_power_of_ten};
use crate::style::NumberFormat;
use crate::util::text::insert_thousands_separators;

/// Differences below this fraction of the largest magnitude are rounding error.
const RELATIVE_TOLERANCE: f64 = 1e-11;
/// The significant digits of the largest magnitude, if the values must be rounded.
const SIGNIFICANT_DIGITS: i32 = 3;
/// The most decimals that are added to those, so that a small value does not round to zero.
const MAX_EXTRA_DECIMALS: i32 = 2;

pub struct FixedDecimalFormat {
    /// 2 for a percentage, and otherwise 0.
    exponent: i32,
    decimal_count: i32,
    prefix: String,
    suffix: String,
    /// A unit that is a separate word, with its leading space. `format_value` omits it.
    pub unit_word: String,
}

impl FixedDecimalFormat {
    /// Unless `decimal_count` is given, it is chosen to suit `values`.
    pub fn new(number_format: NumberFormat, decimal_count: Option<usize>, values: &[f64]) -> Self {
        let exponent = if number_format == NumberFormat::Percent { 2 } else { 0 };
        let formatted_one = number_format.format_exact(scale_by_power_of_ten(1.0, -exponent));
        let (prefix, unit) = formatted_one.split_once('1').unwrap_or_default();
        let (suffix, unit_word) = if unit.starts_with('\u{a0}') { ("", unit) } else { (unit, "") };
        let choose_default = || {
            let finite_values = values.iter().filter(|value| value.is_finite());
            let magnitudes = finite_values.map(|value| value.abs() * 10f64.powi(exponent));
            let is_currency = !prefix.is_empty();
            match choose_decimal_count(&magnitudes.collect_vec()) {
                1 if is_currency => 2,
                count => count,
            }
        };
        Self {
            exponent,
            decimal_count: decimal_count.map_or_else(choose_default, |count| count as i32),
            prefix: prefix.to_owned(),
            suffix: suffix.to_owned(),
            unit_word: unit_word.to_owned(),
        }
    }

    /// The smallest positive value that the format can show.
    pub fn resolution(&self) -> f64 {
        scale_by_power_of_ten(1.0, -self.exponent - self.decimal_count)
    }

    /// Rounds half away from zero. Returns an empty string for NaN.
    pub fn format_value(&self, value: f64) -> String {
        let Self { exponent, decimal_count, prefix, suffix, .. } = self;
        let units = scale_by_power_of_ten(value, exponent + decimal_count).round();
        let sign = if units < 0.0 { "−" } else { "" };
        if !units.is_finite() {
            return if units.is_nan() { String::new() } else { format!("{sign}∞") };
        }
        let magnitude = scale_by_power_of_ten(units.abs(), -decimal_count);
        let digits = format!("{magnitude:.*}", *decimal_count as usize);
        format!("{sign}{prefix}{}{suffix}", insert_thousands_separators(&digits))
    }
}

/// Returns the fewest decimals that show all `magnitudes` exactly, if those are few. Otherwise
/// returns enough for `SIGNIFICANT_DIGITS` of the largest and, if possible, one of the smallest.
fn choose_decimal_count(magnitudes: &[f64]) -> i32 {
    let max = magnitudes.iter().copied().fold(0.0, f64::max);
    let tolerance = RELATIVE_TOLERANCE * max;
    let nonzero_magnitudes = magnitudes.iter().copied().filter(|magnitude| *magnitude > tolerance);
    let Some(min) = nonzero_magnitudes.reduce(f64::min) else { return 0 };
    let base_count = (SIGNIFICANT_DIGITS - 1 - floor_log10(max)).max(0);
    let rounded_count = (-floor_log10(min)).clamp(base_count, base_count + MAX_EXTRA_DECIMALS);
    let is_exact = |count: &i32| {
        let factor = 10f64.powi(*count);
        let compute_error = |magnitude: f64| (magnitude * factor).round() / factor - magnitude;
        magnitudes.iter().all(|magnitude| compute_error(*magnitude).abs() <= tolerance)
    };
    (0..=rounded_count.max(2)).find(is_exact).unwrap_or(rounded_count)
}
