//! Chooses an x axis for the outcomes, and builds their density, bars or histogram on it.

use itertools::Itertools;
use kurbo::Rect;

use super::outcome_source::OutcomeSource;
use super::score_curve::list_forecast_values;
use crate::analysis::{
    BestForecast, ContinuousDensity, EmpiricalDistribution, OutcomeDistribution,
};
use crate::contour::sampled_curve::{MIN_JUMP_FRACTION, SampledCurve};
use crate::failure::{Result, bail_usage};
use crate::grid::{Range, Scale, ScaledAxis};
use crate::message::OptionRef;
use crate::numeric::decimal::{TickStep, compute_nice_range};
use crate::options::compute_padded_nice_range;
use crate::plots::common::autoscale::find_robust_peak;
use crate::render::guides::axes2d::AxisSpec;
use crate::render::panels::distribution::DistributionMark;
use crate::style::NumberFormat;

/// The probability in each tail that the default axis may exclude.
const TAIL_PROBABILITY: f64 = 0.004;
/// Empirical outcomes are all shown if that widens the axis by at most this factor.
const MAX_AXIS_EXPANSION_FACTOR: f64 = 1.5;
/// With at most this many outcomes, none is trimmed.
const MAX_UNTRIMMED_OUTCOMES: usize = 12;
/// The axis is logarithmic if a linear one would put half the outcomes within this fraction.
const LOG_SCALE_THRESHOLD: f64 = 0.04;
const MIN_AXIS_TO_FORECAST_RATIO: f64 = 5.0;
const MAX_BARS: usize = 80;
const MAX_BINS: usize = 60;
const DENSITY_SAMPLE_COUNT: usize = 601;

/// Builds an axis that contains all but the tails of the outcomes, and every best forecast.
pub fn build_default_axis(
    source: &OutcomeSource,
    best_forecasts: &[BestForecast],
    scale: Option<Scale>,
) -> Result<ScaledAxis> {
    let outcomes = &source.outcomes;
    let (lo, hi) = compute_outcome_range(source);
    let forecasts =
        list_forecast_values(best_forecasts).filter(|forecast| forecast.is_finite()).collect_vec();
    let (lo, hi) =
        forecasts.iter().fold((lo, hi), |(lo, hi), value| (value.min(lo), value.max(hi)));
    let is_skewed = lo > 0.0
        && outcomes.quantile(0.5) - lo < LOG_SCALE_THRESHOLD * (hi - lo)
        && hi > 200.0 * lo;
    let scale = scale.unwrap_or(if is_skewed { Scale::Log } else { Scale::Linear });
    if lo <= scale.exclusive_lower_bound() {
        let min_value = NumberFormat::Plain.format_short(lo);
        let lower_bound = scale.exclusive_lower_bound();
        bail_usage!(
            "{scale} requires outcomes and forecasts > {lower_bound}, got {min_value}. \
             Choose another scale, or set {range}.",
            scale = OptionRef::with_value("scale", scale.name()),
            range = OptionRef::new("range")
        );
    }
    let hi =
        if scale == Scale::Linear { trim_upper_tail(outcomes, (lo, hi), &forecasts) } else { hi };
    let (start, end) = match outcomes {
        OutcomeDistribution::Discrete { distribution, .. } if scale == Scale::Linear && lo < hi => {
            let shown_values =
                distribution.values.iter().copied().filter(|value| (lo..=hi).contains(value));
            match find_min_gap(shown_values) {
                // Half a gap of padding fits the outer bars.
                Some(gap) if gap > 0.02 * (hi - lo) => (lo - gap / 2.0, hi + gap / 2.0),
                _ => {
                    let (start, end) = compute_padded_nice_range(lo, hi, 0.01, scale)?;
                    (start.min(lo - 0.012 * (hi - lo)), end)
                }
            }
        }
        _ => compute_padded_nice_range(lo, hi, 0.02, scale)?,
    };
    ScaledAxis::new(Range::new(start, end, None)?, scale, None)
}

fn compute_outcome_range(source: &OutcomeSource) -> (f64, f64) {
    let (lo, hi) = (
        source.outcomes.quantile(TAIL_PROBABILITY),
        source.outcomes.quantile(1.0 - TAIL_PROBABILITY),
    );
    let OutcomeDistribution::Discrete { distribution, is_unbounded } = &source.outcomes else {
        return (lo, hi);
    };
    let values = &distribution.values;
    let (min_value, max_value) = (values[0], values[values.len() - 1]);
    let is_narrow =
        source.is_empirical() && max_value - min_value <= MAX_AXIS_EXPANSION_FACTOR * (hi - lo);
    match is_unbounded {
        true => (lo, hi.max(2.0)),
        false if is_narrow || lo == hi || values.len() <= MAX_UNTRIMMED_OUTCOMES => {
            (min_value, max_value)
        }
        false => (lo, hi),
    }
}

/// Returns a lower value for `hi` if a long tail would compress the forecasts near `lo`.
fn trim_upper_tail(outcomes: &OutcomeDistribution, (lo, hi): (f64, f64), forecasts: &[f64]) -> f64 {
    let Some(max_forecast) = forecasts.iter().copied().reduce(f64::max) else { return hi };
    if let OutcomeDistribution::Discrete { distribution, .. } = outcomes
        && distribution.values.partition_point(|value| *value <= hi) <= MAX_UNTRIMMED_OUTCOMES
    {
        return hi;
    }
    let candidates = [0.95, 0.98, 0.99].map(|probability| outcomes.quantile(probability));
    candidates
        .into_iter()
        .find(|end| end - lo > MIN_AXIS_TO_FORECAST_RATIO * (max_forecast - lo))
        .unwrap_or(hi)
}

/// Returns the smallest gap between distinct `values`, which are sorted.
fn find_min_gap(values: impl Iterator<Item = f64>) -> Option<f64> {
    values.dedup().tuple_windows().map(|(previous, next)| next - previous).reduce(f64::min)
}

/// Returns the density or the bars of the outcomes on `axis`, and a y axis that fits them.
pub fn build_distribution_mark(
    source: &OutcomeSource,
    axis: &ScaledAxis,
) -> (DistributionMark, AxisSpec) {
    let pad_peak =
        |peak: f64| if peak > 0.0 { compute_nice_range(0.0, 1.04 * peak, 12).1 } else { 1.0 };
    let make_axis = |max_y: f64| ScaledAxis::from_bounds(0.0, max_y, Scale::Linear);
    match &source.outcomes {
        OutcomeDistribution::Continuous(density) => {
            let curve = sample_density(density, axis);
            let y_axis = make_axis(pad_peak(find_robust_peak(&curve, axis, 1.0)));
            let points = curve.points.into_iter().filter(|point| !point.y.is_nan()).collect();
            let title = if axis.scale == Scale::Linear { "Density" } else { "Density per decade" };
            (DistributionMark::Density(points), AxisSpec::new(y_axis, NumberFormat::Plain, title))
        }
        OutcomeDistribution::Discrete { distribution, .. } => {
            let bars = build_bars(distribution, axis)
                .unwrap_or_else(|| build_histogram(distribution, axis));
            let peak = bars.iter().map(|bar| bar.y1).fold(0.0, f64::max);
            let y_axis = make_axis(pad_peak(peak).min(1.0));
            let y_axis = AxisSpec::new(y_axis, NumberFormat::Percent, source.bar_axis_title);
            (DistributionMark::Bars(bars), y_axis)
        }
    }
}

/// Samples the density with respect to the axis, so that area is probability on any scale.
fn sample_density(density: &ContinuousDensity, axis: &ScaledAxis) -> SampledCurve {
    let compute_jacobian = |x: f64| match axis.scale {
        Scale::Linear => 1.0,
        scale => (x - scale.exclusive_lower_bound()) * std::f64::consts::LN_10,
    };
    let quantiles = (1..40).map(|step| density.quantile(f64::from(step) / 40.0));
    let samples =
        (0..DENSITY_SAMPLE_COUNT).map(|index| axis.compute_sample(index, DENSITY_SAMPLE_COUNT));
    let samples = samples.chain(quantiles.filter(|x| axis.contains(*x)));
    SampledCurve::from_function(
        &|x| density.pdf(x) * compute_jacobian(x),
        samples,
        MIN_JUMP_FRACTION,
    )
}

/// Iterates over the distinct values on `axis`, each with its fraction of the total weight.
fn compute_weight_fractions<'a>(
    distribution: &'a EmpiricalDistribution,
    axis: &'a ScaledAxis,
) -> impl Iterator<Item = (f64, f64)> + 'a {
    let total_weight = distribution.total_weight();
    let shown = distribution.iter_distinct().filter(|(value, _)| axis.contains(*value));
    shown.map(move |(value, weight)| (value, weight / total_weight))
}

/// Returns a bar for each value, or `None` if they are too many or too close together.
fn build_bars(distribution: &EmpiricalDistribution, axis: &ScaledAxis) -> Option<Vec<Rect>> {
    let fractions = compute_weight_fractions(distribution, axis).take(MAX_BARS + 1).collect_vec();
    let gap =
        find_min_gap(fractions.iter().map(|(value, _)| axis.normalize(*value))).unwrap_or(1.0);
    let half_width = (0.36 * gap).min(0.03);
    let bars = fractions.iter().map(|(value, fraction)| {
        let [start, end] = [-half_width, half_width]
            .map(|offset| axis.denormalize(axis.normalize(*value) + offset));
        Rect::new(start, 0.0, end, *fraction)
    });
    (fractions.len() <= MAX_BARS && gap > 0.005).then(|| bars.collect())
}

/// Returns the non-empty bins of a histogram whose bins have equal widths on the page.
fn build_histogram(distribution: &EmpiricalDistribution, axis: &ScaledAxis) -> Vec<Rect> {
    let edges = match axis.scale {
        Scale::Linear => TickStep::from_min_size((axis.hi - axis.lo) / MAX_BINS as f64)
            .generate_ticks_covering(axis.lo, axis.hi),
        _ => (0..=MAX_BINS).map(|edge| axis.compute_sample(edge, MAX_BINS + 1)).collect(),
    };
    let mut bins =
        edges.array_windows().map(|[start, end]| Rect::new(*start, 0.0, *end, 0.0)).collect_vec();
    for (value, fraction) in compute_weight_fractions(distribution, axis) {
        let bin = edges.partition_point(|edge| *edge <= value).clamp(1, bins.len()) - 1;
        bins[bin].y1 += fraction;
    }
    bins.into_iter().filter(|bin| bin.y1 > 0.0).collect()
}
