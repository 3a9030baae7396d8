//! A metric's expected score for each forecast, or its regret relative to the best score.

use crate::analysis::{BestForecast, ForecastOptimum};
use crate::contour::sampled_curve::SampledCurve;
use crate::grid::{CURVE_SAMPLE_COUNT, ScaledAxis};
use crate::numeric::singularity::UnivariateFn;

/// A step smaller than this fraction of the curve's height is drawn as a slope.
const MIN_DISCONTINUITY: f64 = 0.02;
/// The intervals of the axis, as fractions, to search for a point at which to normalize.
const NORMALIZATION_SEARCH_INTERVALS: [(f64, f64); 2] = [(0.75, 1.0), (0.0, 0.25)];

pub struct ScoreCurve {
    pub metric_index: usize,
    pub curve: SampledCurve,
    /// If the best score is zero, relative regret is undefined, so the curve is 100% at this x.
    pub normalized_at: Option<f64>,
}

impl ScoreCurve {
    /// Samples the expected score. Returns `None` if it is nowhere finite on `axis`.
    pub fn from_expected_score(
        metric_index: usize,
        optimum: &ForecastOptimum,
        axis: &ScaledAxis,
        best_forecasts: &[BestForecast],
    ) -> Option<Self> {
        let curve = sample_curve(&optimum.score_function, axis, best_forecasts);
        let is_visible = curve.points.iter().any(|point| point.y.is_finite());
        is_visible.then_some(Self { metric_index, curve, normalized_at: None })
    }

    /// Samples the relative regret. Returns `None` if `optimum` has no best forecast.
    pub fn from_regret(
        metric_index: usize,
        optimum: &ForecastOptimum,
        axis: &ScaledAxis,
        best_forecasts: &[BestForecast],
    ) -> Option<Self> {
        let ForecastOptimum { best, score_function, .. } = optimum;
        let best_score = best.forecast.and(best.score)?;
        let to_cost = |score: f64| best.metric.best().cost(score);
        let compute_regret = |x: f64| match to_cost(score_function(x)) - to_cost(best_score) {
            regret if regret < 0.0 => 0.0,
            regret => regret,
        };
        let normalized_at = NORMALIZATION_SEARCH_INTERVALS
            .into_iter()
            .map(|(start, end)| axis.find_shortest_decimal_between(start, end))
            .find(|x| best_score == 0.0 && compute_regret(*x).is_normal());
        let divisor = normalized_at.map_or(best_score.abs().max(f64::MIN_POSITIVE), compute_regret);
        let curve = sample_curve(&|x| compute_regret(x) / divisor, axis, best_forecasts);
        Some(Self { metric_index, curve, normalized_at })
    }
}

/// The samples include all of `best_forecasts`, so that the metrics can be compared there.
fn sample_curve(
    function: UnivariateFn,
    axis: &ScaledAxis,
    best_forecasts: &[BestForecast],
) -> SampledCurve {
    let required_samples = list_forecast_values(best_forecasts).chain([0.0]);
    let samples = axis.generate_nice_samples(CURVE_SAMPLE_COUNT).into_iter();
    let samples = samples.chain(required_samples.filter(|x| axis.contains(*x)));
    SampledCurve::from_function(function, samples, MIN_DISCONTINUITY)
}

/// Iterates over each best forecast, and the ends of each interval of tied forecasts.
pub fn list_forecast_values(best_forecasts: &[BestForecast]) -> impl Iterator<Item = f64> {
    best_forecasts.iter().flat_map(|best| best.interval.into_iter().flatten().chain(best.forecast))
}

/// Returns the interval of best forecasts clipped to `axis`, or `None` if none is on it.
pub fn clip_best_interval(best: &BestForecast, axis: &ScaledAxis) -> Option<[f64; 2]> {
    let [start, end] = best.interval.unwrap_or([best.forecast?; 2]);
    (start <= axis.hi && end >= axis.lo).then(|| [start.max(axis.lo), end.min(axis.hi)])
}
