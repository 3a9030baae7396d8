//! Chooses the limits of a line chart's y axis, ignoring poles and outlying curves.

use itertools::Itertools;

use crate::contour::sampled_curve::SampledCurve;
use crate::grid::ScaledAxis;
use crate::numeric::decimal::compute_nice_range;

/// A curve may leave the chart within this fraction of the x axis from a pole, or from an end.
const EXCLUSION_MARGIN_FRACTION: f64 = 0.02;
/// An end is steep if it rises this many times as high as the rest.
const STEEP_END_RATIO: f64 = 1.4;
/// One curve may leave the chart if it rises this many times as high as the median curve.
const OUTLIER_PEAK_RATIO: f64 = 3.0;
const MEDIAN_PEAK_PADDING_FACTOR: f64 = 1.25;
/// The maximum ratio of a limit to the largest marked value.
const MAX_LIMIT_TO_MARK_RATIO: f64 = 12.0;
const MAX_PLOTTABLE_MAGNITUDE: f64 = 1e300;

/// Returns the maximum of `sign * y` on `curve`, excluding its poles and any steep end.
pub fn find_robust_peak(curve: &SampledCurve, axis: &ScaledAxis, sign: f64) -> f64 {
    let poles = curve.poles.iter().map(|pole| axis.normalize(*pole)).collect_vec();
    let (mut peak, mut inner_peak) = (0f64, 0f64);
    for point in curve.points.iter().filter(|point| point.y.abs() < MAX_PLOTTABLE_MAGNITUDE) {
        let position = axis.normalize(point.x);
        if poles.iter().all(|pole| (position - pole).abs() > EXCLUSION_MARGIN_FRACTION) {
            peak = peak.max(sign * point.y);
            if (EXCLUSION_MARGIN_FRACTION..1.0 - EXCLUSION_MARGIN_FRACTION).contains(&position) {
                inner_peak = inner_peak.max(sign * point.y);
            }
        }
    }
    if peak > STEEP_END_RATIO * inner_peak && inner_peak > 0.0 { inner_peak } else { peak }
}

/// Returns limits from zero to the largest error, unless a pole or one steep curve would then
/// flatten the others. The limits include `marked_values`.
pub fn compute_y_limits(
    curves: &[SampledCurve],
    x_axis: &ScaledAxis,
    marked_values: &[f64],
) -> (f64, f64) {
    let compute_extent = |sign: f64| {
        let peaks = curves.iter().map(|curve| find_robust_peak(curve, x_axis, sign));
        let peaks =
            peaks.filter(|peak| *peak > 0.0).sorted_unstable_by(f64::total_cmp).collect_vec();
        let median_peak = peaks.get(peaks.len().saturating_sub(1) / 2).copied().unwrap_or(0.0);
        let max_peak = peaks.last().copied().unwrap_or(0.0);
        // Neither of two curves is an outlier, so the higher keeps more of its height.
        let factor = if peaks.len() > 2 { MEDIAN_PEAK_PADDING_FACTOR } else { OUTLIER_PEAK_RATIO };
        let has_outlier = max_peak > OUTLIER_PEAK_RATIO * median_peak;
        let extent = if has_outlier { factor * median_peak } else { max_peak };
        let marks = marked_values.iter().map(|value| sign * value);
        match marks.filter(|value| value.abs() < MAX_PLOTTABLE_MAGNITUDE).fold(0.0, f64::max) {
            0.0 => extent,
            max_mark => extent.clamp(max_mark, MAX_LIMIT_TO_MARK_RATIO * max_mark),
        }
    };
    let (lo, hi) = (-compute_extent(-1.0), compute_extent(1.0));
    let lo = if -lo < 1e-9 * hi { 0.0 } else { lo };
    if hi - lo < 1e-290 { (0.0, 1.0) } else { compute_nice_range(lo, hi, 12) }
}

/// Like [`compute_y_limits`], but also capped at a multiple of the largest 85th percentile of a
/// curve's magnitude, since a slope is steep over a wider interval near a pole.
pub fn compute_slope_limits(curves: &[SampledCurve], x_axis: &ScaledAxis) -> (f64, f64) {
    let percentiles = curves.iter().filter_map(|curve| {
        let magnitudes = curve.points.iter().map(|point| point.y.abs());
        let mut magnitudes =
            magnitudes.filter(|magnitude| *magnitude < MAX_PLOTTABLE_MAGNITUDE).collect_vec();
        magnitudes.sort_unstable_by(f64::total_cmp);
        magnitudes.get(magnitudes.len() * 17 / 20).copied()
    });
    let max_magnitude = OUTLIER_PEAK_RATIO * percentiles.fold(0.0, f64::max);
    let (lo, hi) = compute_y_limits(curves, x_axis, &[]);
    if max_magnitude > 1e-290 && hi.max(-lo) > max_magnitude {
        compute_nice_range(lo.max(-max_magnitude), hi.min(max_magnitude), 12)
    } else {
        (lo, hi)
    }
}
