//! The default axis of a variable other than the prediction.

use itertools::Itertools;

use crate::analysis::{ForecastOptimum, fit_variable_range};
use crate::error::Metric;
use crate::failure::Result;
use crate::grid::{Range, Scale, ScaledAxis};
use crate::message::{OptionRef, message};
use crate::options::compute_padded_nice_range;

/// An axis from zero would hide an optimum whose interval of low regret is narrower than this
/// fraction of it.
const MIN_RELATIVE_INTERVAL_WIDTH: f64 = 0.4;
const INTERVAL_PADDING_FRACTION: f64 = 0.1;

/// Builds an axis of the second argument of `metrics`, which contains each best value.
pub fn build_variable_axis(
    metrics: &[Metric],
    optima: &[ForecastOptimum],
    scale: Scale,
) -> Result<ScaledAxis> {
    let bests = optima.iter().map(|optimum| &optimum.best);
    let points =
        bests.flat_map(|best| best.interval.map_or(Vec::from_iter(best.forecast), Vec::from));
    let points = points.filter(|point| point.is_finite()).collect_vec();
    let (lo, hi) = match find_narrow_range(optima).filter(|_| scale == Scale::Linear) {
        Some((lo, hi)) => compute_padded_nice_range(lo, hi, INTERVAL_PADDING_FRACTION, scale)?,
        None => {
            let has_pole_at_zero = |optimum: &ForecastOptimum| {
                optimum.best.forecast.is_some() && !(optimum.score_function)(0.0).is_finite()
            };
            let excludes_zero = optima.iter().any(has_pole_at_zero);
            fit_variable_range(metrics, &metrics[0].arguments()[1], &points, excludes_zero, scale)
        }
    };
    let context = message!("{range} is needed", range = OptionRef::new("range"));
    Range::new(lo, hi, None)
        .and_then(|range| ScaledAxis::new(range, scale, None))
        .map_err(|failure| failure.with_context(context))
}

/// Returns the bounds of the intervals of low regret, if they are all near zero or all far from it.
fn find_narrow_range(optima: &[ForecastOptimum]) -> Option<(f64, f64)> {
    let intervals = optima.iter().filter_map(ForecastOptimum::find_low_regret_interval);
    let (lo, hi) = intervals.flatten().minmax().into_option()?;
    let forecasts = optima.iter().filter_map(|optimum| optimum.best.forecast);
    let magnitude = forecasts.map(f64::abs).fold(0.0, f64::max);
    let has_zero_score = optima.iter().any(|optimum| optimum.best.score == Some(0.0));
    let is_narrow = hi - lo < MIN_RELATIVE_INTERVAL_WIDTH * magnitude;
    let straddles_zero =
        lo < 0.0 && hi > 0.0 && (hi - lo).is_finite() && magnitude < 0.1 * (hi - lo);
    ((is_narrow || straddles_zero) && !has_zero_score).then_some((lo, hi))
}
