//! Coverage: how often each central interval of a forecast holds the actual value.
//!
//! An interval's confidence bounds are Wilson's, and its test is a likelihood ratio. Both use the
//! effective sample size that remains after clustering.

use std::borrow::Cow;
use std::f64::consts::SQRT_2;

use itertools::{Itertools, izip};
use serde::Serialize;

use super::context::DiagnosisContext;
use super::mean_test::{MeanEstimate, pool_design_effects};
use super::sample::gather_values;
use crate::data::Predictions;
use crate::error::{LOWER, Metric, Reward, SIGMA};
use crate::numeric::decimal::round_to_significant_digits;
use crate::numeric::student_t::MIN_SAMPLE_SIZE;
use crate::util::parallel;

/// The levels that are shown for a sigma, each with a standard normal interval's half-width.
const NORMAL_HALF_WIDTHS: [(f64, f64); 5] = [
    (0.2, 0.253_347_103_135_799_7),
    (0.5, 0.674_489_750_196_081_7),
    (0.8, 1.281_551_565_544_600_4),
    (0.9, 1.644_853_626_951_472_2),
    (0.95, 1.959_963_984_540_054),
];
/// The probability of flagging any level of a calibrated forecast.
const FAMILY_WISE_ERROR_RATE: f64 = 0.01;
/// The level of each bound of a 95% interval.
const BOUND_SIGNIFICANCE_LEVEL: f64 = 0.025;
/// A smaller difference, relative to the rarer of the expected hits and misses, does not matter.
const MIN_RELATIVE_DIFFERENCE: f64 = 0.1;

/// One central interval of a forecast.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The fraction of the actual values that it should hold.
    pub level: f64,
    /// The weighted fraction that it holds, ends included.
    pub observed: f64,
    /// The number of rows in which it is defined.
    pub rows: u64,
    /// The lower bound of the 95% interval of `observed`. NaN if too few rows are independent.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
    /// Whether `observed` differs from `level` significantly, allowing for the number of levels,
    /// and by enough to matter.
    pub off: bool,
    /// The shape that gives its bounds from sigma. `None` if the forecast states them.
    pub distribution: Option<&'static str>,
}

impl Coverage {
    pub(crate) fn has_interval(&self) -> bool {
        !self.low.is_nan()
    }
}

#[derive(Clone, Copy)]
enum Bounds<'a> {
    Columns([&'a [f64]; 2]),
    /// The prediction, plus or minus `multiplier` times sigma.
    Scaled {
        predicted: &'a [f64],
        sigma: &'a [f64],
        multiplier: f64,
    },
}

struct CentralInterval<'a> {
    level: f64,
    bounds: Bounds<'a>,
    distribution: Option<&'static str>,
}

impl CentralInterval<'_> {
    /// Returns `None` if the bounds of `row` are missing or crossed, or its sigma is not positive.
    fn get_bounds(&self, row: usize) -> Option<[f64; 2]> {
        match self.bounds {
            Bounds::Columns([lower, upper]) => {
                (lower[row] <= upper[row]).then_some([lower[row], upper[row]])
            }
            Bounds::Scaled { predicted, sigma, multiplier } => (sigma[row] > 0.0)
                .then(|| [-multiplier, multiplier].map(|z| predicted[row] + z * sigma[row])),
        }
    }
}

/// The rows that an interval holds, before the design effects are pooled.
struct HitRate {
    row_count: u64,
    observed: f64,
    /// Excludes actual values that equal a bound. A calibrated forecast of counts has many.
    strictly_inside: f64,
    /// From the context's sample. `None` if it has too few rows.
    estimate: Option<MeanEstimate>,
}

/// Returns the coverage of each interval of the one model in `rows`, narrowest first. `rows` are
/// those of `context`, with all their variables.
pub fn compute_coverage(context: &DiagnosisContext, rows: &Predictions) -> Vec<Coverage> {
    let metric = context.metric;
    let sigma = match metric.bindings().get_constant(SIGMA) {
        Some(value) => Some(Cow::from(vec![value; rows.len()])),
        None => rows.find_variable(0, SIGMA).map(Cow::from),
    };
    let mut intervals = list_stated_intervals(metric, rows);
    let reads_sigma = metric.list_variables().iter().any(|variable| variable.name == SIGMA);
    if let Some(sigma) = sigma.as_deref().filter(|_| reads_sigma || intervals.is_empty()) {
        intervals = list_scaled_intervals(metric, &rows.predicted[0], sigma);
    }
    let mut rates = parallel::map(&intervals, |interval| measure_hit_rate(context, interval));
    pool_design_effects(rates.iter_mut().filter_map(|rate| rate.estimate.as_mut()).collect());
    let significance_level = FAMILY_WISE_ERROR_RATE / (2 * intervals.len()) as f64;
    izip!(&intervals, rates)
        .filter(|(_, rate)| rate.observed.is_finite())
        .map(|(interval, rate)| test_coverage(interval, &rate, significance_level))
        .collect()
}

/// Returns the intervals between pairs of quantiles, and that of the bounds if `metric` gives them
/// a level.
fn list_stated_intervals<'a>(metric: &Metric, rows: &'a Predictions) -> Vec<CentralInterval<'a>> {
    let requests = metric.list_variable_requests();
    let lower_levels = requests.iter().filter(|request| request.name == LOWER);
    let metric_tail = lower_levels.filter_map(|request| request.level).exactly_one().ok();
    let tails = rows.list_quantile_levels(0).into_iter().filter(|level| *level < 0.5);
    let to_level = |tail: f64| round_to_significant_digits(1.0 - 2.0 * tail, 9);
    let levels = tails.chain(metric_tail).map(to_level).sorted_by(f64::total_cmp).dedup();
    let intervals = levels.filter_map(|level| {
        let is_metric_level = metric_tail.map(to_level) == Some(level);
        let columns = (rows.find_bounds(0, Some(level)))
            .or_else(|| rows.find_bounds(0, None).filter(|_| is_metric_level))?;
        Some(CentralInterval { level, bounds: Bounds::Columns(columns), distribution: None })
    });
    intervals.collect()
}

fn list_scaled_intervals<'a>(
    metric: &Metric,
    predicted: &'a [f64],
    sigma: &'a [f64],
) -> Vec<CentralInterval<'a>> {
    let is_laplace = metric.rewards() == Some(Reward::MedianAndMeanDeviation);
    let intervals = NORMAL_HALF_WIDTHS.map(|(level, normal_half_width)| {
        let (distribution, multiplier) = if is_laplace {
            ("laplace", -(1.0 - level).ln() / SQRT_2)
        } else {
            ("normal", normal_half_width)
        };
        let bounds = Bounds::Scaled { predicted, sigma, multiplier };
        CentralInterval { level, bounds, distribution: Some(distribution) }
    });
    intervals.into()
}

fn measure_hit_rate(context: &DiagnosisContext, interval: &CentralInterval) -> HitRate {
    let rows = context.rows;
    let (mut row_count, mut total_weight, mut inside, mut strictly_inside) = (0, 0.0, 0.0, 0.0);
    let mut hits = vec![f64::NAN; rows.len()];
    for (row, (actual, hit)) in rows.actual.iter().zip(&mut hits).enumerate() {
        let Some([lower, upper]) = interval.get_bounds(row) else { continue };
        let weight = rows.weight(row);
        *hit = f64::from((lower..=upper).contains(actual));
        row_count += 1;
        total_weight += weight;
        inside += weight * *hit;
        strictly_inside += weight * f64::from(lower < *actual && *actual < upper);
    }
    let positions = context.sample.row_indices.iter().positions(|row| !hits[*row].is_nan());
    let sample = context.sample.take_rows(&positions.collect_vec());
    let estimate = (sample.len() >= MIN_SAMPLE_SIZE)
        .then(|| context.estimate_means(&sample, [&gather_values(&hits, &sample.row_indices)])[0]);
    let [observed, strictly_inside] = [inside, strictly_inside].map(|sum| sum / total_weight);
    HitRate { row_count, observed, strictly_inside, estimate }
}

fn test_coverage(interval: &CentralInterval, rate: &HitRate, significance_level: f64) -> Coverage {
    let CentralInterval { level, distribution, .. } = *interval;
    let HitRate { row_count: rows, observed, .. } = *rate;
    let untested =
        Coverage { level, observed, rows, low: f64::NAN, high: f64::NAN, off: false, distribution };
    let Some(estimate) = rate.estimate.filter(|estimate| estimate.design_effect.is_finite()) else {
        return untested;
    };
    let sample_size = estimate.effective_row_count / estimate.design_effect;
    let critical_value = estimate.compute_critical_value(BOUND_SIGNIFICANCE_LEVEL);
    let [low, high] = compute_wilson_bounds(observed, sample_size, critical_value);
    let nearest = level.max(rate.strictly_inside).min(observed);
    let deviance = 2.0 * sample_size * compute_bernoulli_divergence(nearest, level);
    let off = (nearest - level).abs() > MIN_RELATIVE_DIFFERENCE * level.min(1.0 - level)
        && deviance.sqrt() > estimate.compute_critical_value(significance_level);
    Coverage { low, high, off, ..untested }
}

fn compute_wilson_bounds(rate: f64, sample_size: f64, critical_value: f64) -> [f64; 2] {
    let shrinkage = critical_value.powi(2) / sample_size;
    let half_width = (shrinkage * (rate * (1.0 - rate) + shrinkage / 4.0)).sqrt();
    [-half_width, half_width]
        .map(|offset| ((rate + shrinkage / 2.0 + offset) / (1.0 + shrinkage)).clamp(0.0, 1.0))
}

/// Returns the Kullback–Leibler divergence of the probability `observed` from `expected`.
fn compute_bernoulli_divergence(observed: f64, expected: f64) -> f64 {
    let compute_term = |p: f64, q: f64| if p > 0.0 { p * (p / q).ln() } else { 0.0 };
    compute_term(observed, expected) + compute_term(1.0 - observed, 1.0 - expected)
}
