//! The squared difference of logarithms, in SIMD. It is the loss of RMSLE, so it runs most often.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x4};
use itertools::izip;

/// Writes (ln(`offset` + p) − ln(`offset` + a))² for each row.
pub fn compute_squared_log_errors(
    offset: f64,
    actual: &[f64],
    predicted: &[f64],
    losses: &mut [f64],
) {
    dispatch!(Level::new(), simd => {
        let (actual, actual_tail) = actual.as_chunks();
        let (predicted, predicted_tail) = predicted.as_chunks();
        let (losses, losses_tail) = losses.as_chunks_mut();
        for (losses, actual, predicted) in izip!(losses, actual, predicted) {
            *losses = compute_four_lanes(simd, offset, *actual, *predicted);
        }
        for (loss, actual, predicted) in izip!(losses_tail, actual_tail, predicted_tail) {
            *loss = compute_four_lanes(simd, offset, [*actual; 4], [*predicted; 4])[0];
        }
    });
}

#[inline(always)]
fn compute_four_lanes<S: Simd>(
    simd: S,
    offset: f64,
    actual: [f64; 4],
    predicted: [f64; 4],
) -> [f64; 4] {
    let (a, p) = (f64x4::load_array(simd, actual), f64x4::load_array(simd, predicted));
    let is_overprediction = a.simd_lt(p);
    let difference = (p - a).abs();
    let smaller = is_overprediction.select(a, p) + offset;
    let larger = is_overprediction.select(p, a) + offset;
    let log_ratios = compute_log_ratio(smaller, larger, difference);
    let mut losses = (log_ratios * log_ratios).to_array();
    let is_in_fast_range = smaller.simd_gt(1e-150) & larger.simd_lt(1e150);
    if is_in_fast_range.any_false() {
        for lane in (0..4).filter(|lane| !is_in_fast_range.test(*lane)) {
            losses[lane] = compute_scalar_fallback(smaller[lane], difference[lane]);
        }
    }
    losses
}

#[cold]
fn compute_scalar_fallback(smaller: f64, difference: f64) -> f64 {
    if smaller < 0.0 { f64::NAN } else { (difference / smaller).ln_1p().powi(2) }
}

/// Returns ln(`larger` / `smaller`), from their `difference` at full precision. With one division
/// and no branch, it is several times as fast as the standard library's logarithm.
#[inline(always)]
fn compute_log_ratio<S: Simd>(
    smaller: f64x4<S>,
    larger: f64x4<S>,
    difference: f64x4<S>,
) -> f64x4<S> {
    const MANTISSA_BITS: u32 = 52;
    /// 2⁵², whose ULP is 1, so adding an integer to its bits adds that integer to its value.
    const INT_TO_FLOAT_BIAS: f64 = (1u64 << MANTISSA_BITS) as f64;
    // Range reduction: `smaller` × 2^`exponent` is within a factor of 1.5 of `larger`.
    let bit_distance = larger.to_bits() - smaller.to_bits();
    let exponent = (bit_distance + (1u64 << (MANTISSA_BITS - 1))) >> MANTISSA_BITS;
    let scaled = f64x4::from_bits(smaller.to_bits() + (exponent << MANTISSA_BITS));
    let exponent = f64x4::from_bits(exponent + INT_TO_FLOAT_BIAS.to_bits()) - INT_TO_FLOAT_BIAS;
    // The remaining logarithm is 2 atanh(s), whose series is 2s(1 + s²/3 + s⁴/5 + …).
    let s = (difference - (scaled - smaller)) / (larger + scaled);
    let z = s * s;
    let mut series = z * (1.0 / 21.0) + 1.0 / 19.0;
    for denominator in [15.0, 11.0, 7.0, 3.0] {
        series = (z * (1.0 / (denominator + 2.0)) + 1.0 / denominator) + z * z * series;
    }
    exponent * std::f64::consts::LN_2 + (s + s * z * series) * 2.0
}
