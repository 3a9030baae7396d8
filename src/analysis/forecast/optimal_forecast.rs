//! The forecast with the best expected score under a discrete or continuous distribution.

use itertools::Itertools;
use serde::Serialize;

use super::best_constant::{SEARCH_BIN_COUNT, find_best_constant, score_to_cost};
use super::density::ContinuousDensity;
use super::distribution::Distribution;
use super::elicited_functional::infer_reward;
use super::empirical_distribution::EmpiricalDistribution;
pub use super::expected_score::NoBest;
use super::expected_score::{ExpectedScoreIntegrator, TAIL_CONVERGENCE_TOLERANCE};
use super::sublevel_interval::{
    LOOSE_TOLERANCE, STRICT_TOLERANCE, SublevelInterval, detect_plateau, find_sublevel_interval,
    round_minimizer,
};
use super::variable_search::{TRIAL_VALUES, minimize_over_variable};
use crate::analysis::inspect::against::Against;
use crate::error::{Metric, MetricInputs, PREDICTED, Reward};
use crate::numeric::decimal::find_shortest_decimal_between;
use crate::numeric::minimize::minimize_scalar;

/// Comparing scores has not resolved a forecast whose tied interval is wider than this fraction of
/// it.
const MAX_RESOLVED_RELATIVE_WIDTH: f64 = 1e-3;
const QUANTILE_RELATIVE_ERROR: f64 = 1e-8;
/// The most outcomes that a search for a variable takes as candidates.
const MAX_CANDIDATE_OUTCOMES: usize = 256;
const CANDIDATE_QUANTILE_COUNT: u32 = 16;

/// The findings of a `Rewards` plot. They display as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BestForecasts {
    /// The variable whose value is the forecast.
    pub against: Against,
    /// One for each metric.
    pub best: Vec<BestForecast>,
}

/// The one forecast that a metric scores best.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BestForecast {
    /// The metric.
    pub metric: Metric,
    /// The forecast, or one from the `interval`. `None` if none is best.
    pub forecast: Option<f64>,
    /// Its expected score.
    pub score: Option<f64>,
    /// The bounds of an interval of equally good forecasts, if any. A bound may be infinite.
    pub interval: Option<[f64; 2]>,
    /// Why no forecast is best, if none is.
    pub none_because: Option<NoBest>,
}

pub enum OutcomeDistribution {
    Discrete {
        distribution: EmpiricalDistribution,
        /// Whether `distribution` is the truncated table of counts that have no upper bound.
        is_unbounded: bool,
    },
    Continuous(ContinuousDensity),
}

/// Maps a forecast to its expected score.
type ScoreFunction<'a> = Box<dyn Fn(f64) -> f64 + Send + Sync + 'a>;

/// A best forecast, and the expected score of any other.
pub struct ForecastOptimum<'a> {
    pub best: BestForecast,
    pub score_function: ScoreFunction<'a>,
    /// Whether negative values were excluded, because the score improves without bound there.
    pub excludes_negative_values: bool,
}

impl<'a> ForecastOptimum<'a> {
    fn without_best(metric: &Metric, reason: NoBest, score_function: ScoreFunction<'a>) -> Self {
        let best = BestForecast {
            metric: metric.clone(),
            forecast: None,
            score: None,
            interval: None,
            none_because: Some(reason),
        };
        Self { best, score_function, excludes_negative_values: false }
    }

    /// For a finite score that keeps improving.
    fn from_unbounded_score(metric: &Metric, score_function: ScoreFunction<'a>) -> Self {
        Self::without_best(metric, NoBest::from_unbounded_score(metric), score_function)
    }

    /// Returns the bounds of the forecasts around the best one whose regret is at most the
    /// magnitude of the best score. A bound may be infinite.
    pub fn find_low_regret_interval(&self) -> Option<[f64; 2]> {
        let forecast = self.best.forecast?;
        let cost = |value| score_to_cost(&self.best.metric, (self.score_function)(value));
        let interval = find_sublevel_interval(&cost, forecast, forecast.abs().max(1.0), 1.0);
        Some([interval.lower, interval.upper])
    }
}

impl From<Distribution> for OutcomeDistribution {
    fn from(distribution: Distribution) -> Self {
        let (_, upper_bound) = distribution.support();
        match distribution.tabulate_pmf() {
            Some(pmf) => {
                Self::Discrete { distribution: pmf, is_unbounded: upper_bound.is_infinite() }
            }
            None => Self::Continuous(ContinuousDensity::new(distribution)),
        }
    }
}

impl OutcomeDistribution {
    /// At least one weight must be positive.
    pub fn from_values(values: &[f64], weights: Option<&[f64]>) -> Self {
        let distribution = EmpiricalDistribution::new(values, weights).merge_duplicates();
        Self::Discrete { distribution, is_unbounded: false }
    }

    pub fn quantile(&self, probability: f64) -> f64 {
        match self {
            Self::Discrete { distribution, .. } => distribution.quantile(probability),
            Self::Continuous(density) => density.quantile(probability),
        }
    }

    /// Returns the interquartile range. If that is zero, it falls back to wider quantile ranges,
    /// then to the median's magnitude, then to 1.
    fn estimate_scale(&self) -> f64 {
        [0.25, 0.01, 1e-12]
            .into_iter()
            .map(|tail| self.quantile(1.0 - tail) - self.quantile(tail))
            .chain([self.quantile(0.5).abs()])
            .find(|width| *width > 0.0)
            .unwrap_or(1.0)
    }

    fn support(&self) -> (f64, f64) {
        match self {
            Self::Discrete { is_unbounded: true, .. } => (0.0, f64::INFINITY),
            Self::Discrete { distribution, .. } => {
                (distribution.min_value(), distribution.max_value())
            }
            Self::Continuous(density) => density.distribution.support(),
        }
    }

    /// Optimizes the metric's second argument. If that is not the prediction, its negative values
    /// may be excluded, but only if `can_exclude_negative_values`.
    ///
    /// If no forecast is best, the result holds the reason. Its score function then returns NaN,
    /// unless the score is finite and keeps improving.
    pub fn optimize_forecast<'a>(
        &'a self,
        metric: &'a Metric,
        can_exclude_negative_values: bool,
    ) -> ForecastOptimum<'a> {
        let optimum = if metric.has_default_arguments() {
            self.optimize_prediction(metric)
        } else {
            self.optimize_variable(metric, can_exclude_negative_values)
        };
        optimum.unwrap_or_else(|reason| {
            ForecastOptimum::without_best(metric, reason, Box::new(|_| f64::NAN))
        })
    }

    /// Returns forecasts that span the outcomes, the most central first.
    fn list_trial_forecasts(&self, scale: f64) -> Vec<f64> {
        // Zero is omitted, since a percentage error is finite there and nowhere near it.
        [0.5, 0.01, 0.99]
            .into_iter()
            .map(|probability| self.quantile(probability))
            .chain([0.5, scale])
            .filter(|forecast| *forecast != 0.0)
            .collect()
    }

    /// Returns a prediction with the best expected score, if there is one, and the score function.
    fn minimize_expected_cost<'a>(
        &'a self,
        metric: &'a Metric,
        scale: f64,
    ) -> Result<(Option<f64>, ScoreFunction<'a>), NoBest> {
        let trial_forecasts = self.list_trial_forecasts(scale);
        match self {
            Self::Discrete { distribution, is_unbounded } => {
                check_any_finite_score(distribution, *is_unbounded, metric, &trial_forecasts)?;
                let best = find_best_constant(distribution, metric).map(|best| best.value);
                let compressed = distribution.compress(SEARCH_BIN_COUNT, best.unwrap_or_default());
                let score = move |forecast| compressed.score_constant(metric, forecast);
                Ok((best, Box::new(score)))
            }
            Self::Continuous(density) => {
                let integrator = ExpectedScoreIntegrator::new(density, metric, &trial_forecasts)?;
                let scan_points = integrator.compute_edge_outcomes();
                let score = move |forecast| integrator.compute_expected_score(forecast);
                let cost = |forecast| score_to_cost(metric, score(forecast));
                let minimum = minimize_scalar(&cost, scan_points, scale);
                Ok((minimum.map(|minimum| minimum.x), Box::new(score)))
            }
        }
    }

    /// Returns outcomes that span the distribution, and their distances from `prediction`. The best
    /// location or width is often one of them.
    fn list_variable_candidates(&self, prediction: f64) -> Vec<f64> {
        let outcomes = match self {
            Self::Discrete { distribution, .. } => {
                let stride = distribution.values.len().div_ceil(MAX_CANDIDATE_OUTCOMES);
                distribution.values.iter().copied().step_by(stride).collect_vec()
            }
            Self::Continuous(density) => (1..CANDIDATE_QUANTILE_COUNT)
                .map(|step| density.quantile(f64::from(step) / f64::from(CANDIDATE_QUANTILE_COUNT)))
                .collect(),
        };
        outcomes.into_iter().flat_map(|outcome| [outcome, (outcome - prediction).abs()]).collect()
    }

    /// Optimizes a variable that is not the prediction, to which no closed form applies.
    fn optimize_variable<'a>(
        &'a self,
        metric: &'a Metric,
        can_exclude_negative_values: bool,
    ) -> Result<ForecastOptimum<'a>, NoBest> {
        let scale = self.estimate_scale();
        let prediction = metric.bindings().get_constant(PREDICTED).unwrap_or_default();
        let trial_values = [&TRIAL_VALUES[..], &self.list_trial_forecasts(scale)].concat();
        let score_function: ScoreFunction = match self {
            Self::Discrete { distribution, is_unbounded } => {
                check_any_finite_score(distribution, *is_unbounded, metric, &trial_values)?;
                let compressed = distribution.compress(SEARCH_BIN_COUNT, prediction);
                Box::new(move |value| compressed.score_constant(metric, value))
            }
            Self::Continuous(density) => {
                let integrator = ExpectedScoreIntegrator::new(density, metric, &trial_values)?;
                Box::new(move |value| integrator.compute_expected_score(value))
            }
        };
        let cost = |value| score_to_cost(metric, score_function(value));
        let candidates = self.list_variable_candidates(prediction);
        let Some(minimum) =
            minimize_over_variable(&cost, candidates, scale, can_exclude_negative_values)
        else {
            return Ok(ForecastOptimum::from_unbounded_score(metric, score_function));
        };
        let score = match self {
            Self::Discrete { distribution, .. } => {
                distribution.score_constant(metric, minimum.value)
            }
            Self::Continuous(_) => score_function(minimum.value),
        };
        let best = BestForecast {
            metric: metric.clone(),
            forecast: Some(minimum.value),
            score: Some(score),
            interval: minimum.plateau,
            none_because: None,
        };
        let excludes_negative_values = minimum.excludes_negative_values;
        Ok(ForecastOptimum { best, score_function, excludes_negative_values })
    }

    fn optimize_prediction<'a>(
        &'a self,
        metric: &'a Metric,
    ) -> Result<ForecastOptimum<'a>, NoBest> {
        let scale = self.estimate_scale();
        let (minimizer, score_function) = self.minimize_expected_cost(metric, scale)?;
        let Some(minimizer) = minimizer else {
            return Ok(ForecastOptimum::from_unbounded_score(metric, score_function));
        };
        let cost = |forecast| score_to_cost(metric, score_function(forecast));
        let strict = find_sublevel_interval(&cost, minimizer, scale, STRICT_TOLERANCE);
        let loose = find_sublevel_interval(&cost, minimizer, scale, LOOSE_TOLERANCE);

        // Far enough into an unbounded tail, any score is constant to floating-point precision.
        let (min_outcome, max_outcome) = self.support();
        if (strict.lower.is_infinite() && min_outcome.is_infinite())
            || (strict.upper.is_infinite() && max_outcome.is_infinite())
        {
            return Ok(ForecastOptimum::from_unbounded_score(metric, score_function));
        }
        let (forecast, score) = match self {
            Self::Discrete { distribution, .. } => {
                (minimizer, distribution.score_constant(metric, minimizer))
            }
            Self::Continuous(density) => {
                let forecast = find_elicited_quantile(density, metric, loose, scale)
                    .unwrap_or_else(|| round_minimizer(minimizer, strict, loose, scale));
                (forecast, score_function(forecast))
            }
        };
        // A signed score is zero at its optimum, apart from rounding error.
        let is_zero =
            metric.is_signed() && score.abs() < 1e-6 * score_function(forecast + scale).abs();
        let best = BestForecast {
            metric: metric.clone(),
            forecast: Some(forecast),
            score: Some(if is_zero { 0.0 } else { score }),
            interval: detect_plateau(strict, loose, scale),
            none_because: None,
        };
        Ok(ForecastOptimum { best, score_function, excludes_negative_values: false })
    }
}

/// Succeeds if one of `forecasts` has a finite score. Otherwise returns the reason for the first.
fn check_any_finite_score(
    distribution: &EmpiricalDistribution,
    is_unbounded: bool,
    metric: &Metric,
    forecasts: &[f64],
) -> Result<(), NoBest> {
    (forecasts.iter())
        .map(|forecast| check_finite_score(distribution, is_unbounded, metric, *forecast))
        .find_or_first(Result::is_ok)
        .unwrap_or(Err(NoBest::Undefined))
}

/// Returns why the score of `forecast` is not finite, if it is not.
///
/// If `is_unbounded`, the score must also have converged: omitting the largest tenth of the counts
/// must not change it.
fn check_finite_score(
    distribution: &EmpiricalDistribution,
    is_unbounded: bool,
    metric: &Metric,
    forecast: f64,
) -> Result<(), NoBest> {
    let count = distribution.values.len();
    let mut losses = vec![0.0; count];
    metric.compute_losses(
        &MetricInputs::new(&distribution.values, &vec![forecast; count]),
        &mut losses,
    );
    if losses.iter().any(|loss| loss.is_nan()) {
        return Err(NoBest::Undefined);
    }
    let tail_count = if is_unbounded { count.div_ceil(10) } else { 0 };
    let body_count = count - tail_count;
    // Among counts only zero can be a pole, so any other infinite loss has overflowed.
    let pole_candidate_count = if is_unbounded { body_count.min(1) } else { count };
    if losses[..pole_candidate_count].iter().any(|loss| loss.is_infinite()) {
        return Err(NoBest::Infinite);
    }
    let score = distribution.score_constant(metric, forecast);
    if tail_count > 0 {
        let body: EmpiricalDistribution = distribution.iter_weighted().take(body_count).collect();
        let tail_effect = (score - body.score_constant(metric, forecast)).abs();
        if !score.is_finite() || tail_effect > TAIL_CONVERGENCE_TOLERANCE * score.abs() {
            return Err(NoBest::HeavyTail);
        }
    }
    if score.is_finite() { Ok(()) } else { Err(NoBest::Undefined) }
}

/// Returns the quantile that `metric` elicits, if it elicits one and that is in `interval`.
///
/// Under a skewed density a low quantile can be many orders of magnitude below the mean. The scores
/// of forecasts near it are then equal in floating point, so comparing them cannot locate it.
fn find_elicited_quantile(
    density: &ContinuousDensity,
    metric: &Metric,
    interval: SublevelInterval,
    scale: f64,
) -> Option<f64> {
    let is_resolved = interval.width() <= MAX_RESOLVED_RELATIVE_WIDTH * interval.upper.abs();
    // Inferring a formula's reward is slow, so it is done only where it is needed.
    let reward = if is_resolved { metric.rewards() } else { infer_reward(metric, scale) };
    let quantile = match reward? {
        Reward::Median => density.quantile(0.5),
        Reward::Quantile(level) => density.quantile(level),
        _ => return None,
    };
    let is_symmetric_zero =
        density.distribution.support().0 < 0.0 && quantile.abs() < 1e-12 * scale;
    let uncertainty = QUANTILE_RELATIVE_ERROR * quantile.abs().min(scale);
    let rounded = find_shortest_decimal_between(quantile - uncertainty, quantile + uncertainty);
    interval.contains(quantile).then_some(if is_symmetric_zero { 0.0 } else { rounded })
}
