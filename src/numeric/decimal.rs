//! Decimal parsing and rounding, and ticks at round values.

use crate::failure::{Result, bail_usage};

/// Parses a finite number such as `0.5`, `50%`, `2e5` or `200k`.
pub fn parse_number(text: &str) -> Result<f64> {
    const SUFFIX_EXPONENTS: [(char, i32); 5] = [('%', -2), ('k', 3), ('K', 3), ('M', 6), ('B', 9)];
    let normalized = text.trim().replace('−', "-");
    // Splitting a list at its commas leaves "000" from "1,000".
    if let [b'0', b'0'..=b'9', b'0'..=b'9', ..] = normalized.as_bytes() {
        bail_usage!(
            "`{text}` looks like the end of a longer number. Commas separate values, so \
             write 1,000 as 1000 or 1k."
        );
    }
    let (digits, exponent) = SUFFIX_EXPONENTS
        .iter()
        .find_map(|&(suffix, exponent)| Some((normalized.strip_suffix(suffix)?, exponent)))
        .unwrap_or((&normalized, 0));
    match digits.parse().map(|value| scale_by_power_of_ten(value, exponent)) {
        Ok(value) if value.is_finite() => Ok(value + 0.0),
        _ => bail_usage!("`{text}` is not a finite number. Write it like 0.5, 50%, 2e5 or 200k."),
    }
}

/// Returns `value` × 10^`shift` by changing the decimal exponent, so that 0.07 × 10² is exactly 7.
pub fn scale_by_power_of_ten(value: f64, shift: i32) -> f64 {
    let text = format!("{value:e}");
    let scaled = text.split_once('e').and_then(|(digits, exponent)| {
        format!("{digits}e{}", exponent.parse::<i32>().ok()? + shift).parse().ok()
    });
    scaled.unwrap_or(value)
}

/// Returns the decimal exponent of the leading digit of `value`.
pub fn floor_log10(value: f64) -> i32 {
    value.abs().log10().floor().clamp(-324.0, 308.0) as i32
}

/// Rounds `value` to `digits` significant digits.
pub fn round_to_significant_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// Removes the rounding error of arithmetic on numbers of this `magnitude`: 0.6000000000000001
/// becomes 0.6, while a third keeps all its digits.
pub fn snap_rounding_error(value: f64, magnitude: f64) -> f64 {
    let decimals = 12 - floor_log10(magnitude);
    let rounded = match decimals {
        // Powers of ten are exact up to here.
        0..=22 => (value * 10f64.powi(decimals)).round() / 10f64.powi(decimals),
        _ => scale_by_power_of_ten(scale_by_power_of_ten(value, decimals).round(), -decimals),
    };
    if (rounded - value).abs() <= 4.0 * f64::EPSILON * magnitude.abs() {
        rounded + 0.0
    } else {
        value
    }
}

/// Returns the number from `lo` to `hi` with the fewest significant digits.
pub fn find_shortest_decimal_between(lo: f64, hi: f64) -> f64 {
    if lo <= 0.0 && hi >= 0.0 {
        return 0.0;
    }
    if hi < 0.0 {
        return -find_shortest_decimal_between(-hi, -lo);
    }
    let geometric_mean = lo.sqrt() * hi.sqrt();
    let mean_exponent = geometric_mean.log10();
    let round_exponents =
        [50.0, 10.0, 5.0, 1.0].map(|stride| (mean_exponent / stride).round() * stride);
    let multiples = (0..16).flat_map(|digits| {
        let exponent = floor_log10(geometric_mean) - digits;
        [5.0, 1.0].map(|step| {
            scale_by_power_of_ten(
                (scale_by_power_of_ten(geometric_mean, -exponent) / step).round() * step,
                exponent,
            )
        })
    });
    round_exponents
        .into_iter()
        .map(|exponent| scale_by_power_of_ten(1.0, exponent as i32))
        .chain(multiples)
        .find(|candidate| (lo..=hi).contains(candidate))
        .unwrap_or(lo)
}

/// Returns a short decimal from just below the positive `value` to a quarter above it.
pub fn find_round_value_near(value: f64) -> f64 {
    find_shortest_decimal_between(0.95 * value, 1.25 * value)
}

/// A round distance between ticks: `mantissa` × 10^`exponent`.
#[derive(Clone, Copy, Debug)]
pub struct TickStep {
    mantissa: f64,
    exponent: i32,
}

impl TickStep {
    /// Yields the steps that divide `span` into about 1 to 1,000 intervals, largest first.
    pub fn generate_candidates(span: f64, mantissas: &[f64]) -> impl Iterator<Item = Self> {
        let exponents = (floor_log10(span) - 2..=floor_log10(span) + 1).rev();
        exponents.flat_map(|exponent| {
            mantissas.iter().rev().map(move |&mantissa| Self { mantissa, exponent })
        })
    }

    /// Returns the smallest step of the 1-2-5 series that is at least `min_size`.
    pub fn from_min_size(min_size: f64) -> Self {
        let steps = Self::generate_candidates(min_size, &[1.0, 2.0, 5.0]);
        steps
            .take_while(|step| step.size() >= min_size)
            .last()
            .expect("the first candidate exceeds min_size")
    }

    pub fn size(self) -> f64 {
        self.multiply_by(1)
    }

    fn multiply_by(self, count: i64) -> f64 {
        scale_by_power_of_ten(count as f64 * self.mantissa, self.exponent)
    }

    /// Returns the multiples of the step from `lo` to `hi`.
    pub fn generate_ticks_within(self, lo: f64, hi: f64) -> Vec<f64> {
        let first = (lo / self.size() - 1e-9).ceil();
        let last = (hi / self.size() + 1e-9).floor();
        (first as i64..=last as i64).map(|count| self.multiply_by(count)).collect()
    }

    /// Returns the multiples from the last at or below `lo` to the first at or above `hi`.
    pub fn generate_ticks_covering(self, lo: f64, hi: f64) -> Vec<f64> {
        let first = (lo / self.size() + 1e-9).floor();
        let last = (hi / self.size() - 1e-9).ceil();
        (first as i64..=last as i64).map(|count| self.multiply_by(count)).collect()
    }
}

/// Returns `mantissas` in every `stride`th decade, in ascending order, from below `lo` to above
/// `hi`. Both must be positive.
pub fn generate_log_ticks(lo: f64, hi: f64, mantissas: &[f64], stride: i32) -> Vec<f64> {
    (floor_log10(lo).div_euclid(stride)..=floor_log10(hi).div_euclid(stride) + 1)
        .flat_map(|index| {
            mantissas.iter().map(move |&mantissa| scale_by_power_of_ten(mantissa, index * stride))
        })
        .filter(|value| value.is_finite())
        .collect()
}

/// Returns at most `max_count` ticks that cover `lo` to `hi`, at the smallest round step.
pub fn generate_linear_ticks(lo: f64, hi: f64, mantissas: &[f64], max_count: usize) -> Vec<f64> {
    let candidates = TickStep::generate_candidates(hi - lo, mantissas)
        .map(|step| step.generate_ticks_covering(lo, hi));
    candidates.take_while(|ticks| ticks.len() <= max_count).last().unwrap_or(vec![lo, hi])
}

/// Extends `lo` and `hi` to the ends of at most `max_count` ticks of the 1-2-5 series.
pub fn compute_nice_range(lo: f64, hi: f64, max_count: usize) -> (f64, f64) {
    let ticks = generate_linear_ticks(lo, hi, &[1.0, 2.0, 5.0], max_count);
    (ticks[0] + 0.0, ticks[ticks.len() - 1])
}

/// Formats the finite `value` with the fewest digits that parse back to it.
pub fn format_round_trip(value: f64, buffer: &mut zmij::Buffer) -> &str {
    let text = buffer.format_finite(value + 0.0);
    text.trim_suffix(".0")
}
