//! Infers the statistical functional that a metric elicits, such as the mean or a quantile, by
//! optimizing it on distributions of several shapes and scales.

use itertools::Itertools;

use super::best_constant::find_best_constant;
use super::empirical_distribution::EmpiricalDistribution;
use crate::error::{Metric, Reward};
use crate::numeric::decimal::{floor_log10, round_to_significant_digits};

const OUTCOME_COUNT: usize = 151;
/// Their skews differ, so that a functional which matches on one by chance is rejected.
const TRIAL_DISTRIBUTIONS: [ScaledBeta; 4] = [
    ScaledBeta { relative_scale: 1.0, alpha: 2.0, beta: 7.0 },
    ScaledBeta { relative_scale: 1.0, alpha: 6.0, beta: 2.0 },
    ScaledBeta { relative_scale: 0.1, alpha: 1.5, beta: 4.0 },
    ScaledBeta { relative_scale: 10.0, alpha: 3.0, beta: 3.5 },
];
const RELATIVE_TOLERANCE: f64 = 1e-6;

/// A beta distribution that is mapped to 0.1 to 3.1 times a scale.
struct ScaledBeta {
    /// A multiple of the `scale` that is passed to [`infer_reward`].
    relative_scale: f64,
    alpha: f64,
    beta: f64,
}

impl ScaledBeta {
    fn discretize(&self, scale: f64) -> EmpiricalDistribution {
        let outcomes = (1..=OUTCOME_COUNT).map(|index| {
            let x = index as f64 / (OUTCOME_COUNT + 1) as f64;
            let weight = x.powf(self.alpha - 1.0) * (1.0 - x).powf(self.beta - 1.0);
            (scale * self.relative_scale * (0.1 + 3.0 * x), weight)
        });
        outcomes.collect()
    }
}

struct ElicitationTrial {
    outcomes: EmpiricalDistribution,
    best_forecast: f64,
}

/// Returns the functional that scores best in every trial with outcomes of magnitude `scale`, or
/// `None` if none does. A reward that the metric declares is returned without trials.
pub fn infer_reward(metric: &Metric, scale: f64) -> Option<Reward> {
    if let Some(reward) = metric.rewards() {
        return Some(reward);
    }
    let trials = TRIAL_DISTRIBUTIONS.iter().filter_map(|distribution| {
        let outcomes = distribution.discretize(scale);
        let best_forecast = find_best_constant(&outcomes, metric)?.value;
        Some(ElicitationTrial { outcomes, best_forecast })
    });
    let trials = trials.collect_vec();
    if trials.is_empty() {
        Some(Reward::Nothing)
    } else if trials.len() == TRIAL_DISTRIBUTIONS.len() {
        identify_functional(metric, scale, &trials)
    } else {
        None
    }
}

fn identify_functional(metric: &Metric, scale: f64, trials: &[ElicitationTrial]) -> Option<Reward> {
    // A formula that gives all forecasts the same score elicits nothing.
    let has_preference = |ElicitationTrial { outcomes, best_forecast }: &ElicitationTrial| {
        let best_score = outcomes.score_constant(metric, *best_forecast);
        [outcomes.min_value(), outcomes.max_value()]
            .into_iter()
            .any(|extreme| outcomes.score_constant(metric, extreme) != best_score)
    };
    if !trials.iter().all(has_preference) {
        return None;
    }
    let functionals = [
        Reward::Mean,
        Reward::Median,
        Reward::Mode,
        Reward::Midrange,
        Reward::GeometricMean,
        Reward::ShiftedGeometricMean,
        Reward::HarmonicMean,
        Reward::InverseWeightedMedian,
        Reward::InverseSquareWeightedMean,
        Reward::Quantile(estimate_quantile_level(metric, scale)),
    ];
    let matches_all_trials = |reward: &Reward| {
        trials.iter().all(|trial| {
            let ratio = evaluate_functional(*reward, &trial.outcomes) / trial.best_forecast;
            (ratio - 1.0).abs() < RELATIVE_TOLERANCE
        })
    };
    functionals.into_iter().find(matches_all_trials).or_else(|| classify_by_position(trials))
}

/// Returns where the best forecast lies relative to the median and the mean, if all `trials` agree.
fn classify_by_position(trials: &[ElicitationTrial]) -> Option<Reward> {
    let holds_for_all = |predicate: fn(f64, f64, f64) -> bool| {
        trials.iter().all(|ElicitationTrial { outcomes, best_forecast }| {
            predicate(*best_forecast, outcomes.median(), outcomes.mean())
        })
    };
    if holds_for_all(|best, median, mean| best < median && best < mean) {
        Some(Reward::BelowMedian)
    } else if holds_for_all(|best, median, mean| best > median && best > mean) {
        Some(Reward::AboveMedian)
    } else if holds_for_all(|best, median, mean| (best - median) * (best - mean) <= 0.0) {
        Some(Reward::BetweenMedianAndMean)
    } else {
        None
    }
}

/// Returns the level of the quantile that the metric elicits, if it elicits one: the cost of an
/// under-prediction, divided by the sum of that and the cost of the opposite over-prediction.
fn estimate_quantile_level(metric: &Metric, scale: f64) -> f64 {
    let excess_loss =
        |actual: f64, predicted: f64| metric.at(actual, predicted) - metric.at(actual, actual);
    let under_cost = excess_loss(2.0 * scale, scale);
    let over_cost = excess_loss(scale, 2.0 * scale);
    let level = under_cost / (under_cost + over_cost);
    // A level near 1 needs more digits to stay below 1.
    let digits = (3 - floor_log10(1.0 - level)).clamp(6, 16);
    round_to_significant_digits(level, digits as usize)
}

/// Returns NaN if `reward` is not one of the functionals that are tried.
fn evaluate_functional(reward: Reward, outcomes: &EmpiricalDistribution) -> f64 {
    let transformed_mean = |transform: fn(f64) -> f64| {
        outcomes.iter_weighted().map(|(value, weight)| transform(value) * weight).sum::<f64>()
            / outcomes.total_weight()
    };
    let weight_by_inverse_power = |power: i32| -> EmpiricalDistribution {
        outcomes
            .iter_weighted()
            .map(|(value, weight)| (value, weight / value.powi(power)))
            .collect()
    };
    match reward {
        Reward::Mean => outcomes.mean(),
        Reward::Median => outcomes.median(),
        Reward::Mode => outcomes
            .iter_weighted()
            .max_by(|(_, weight_a), (_, weight_b)| weight_a.total_cmp(weight_b))
            .map_or(f64::NAN, |(value, _)| value),
        Reward::Midrange => outcomes.midrange(),
        Reward::GeometricMean => transformed_mean(f64::ln).exp(),
        Reward::ShiftedGeometricMean => transformed_mean(f64::ln_1p).exp_m1(),
        Reward::HarmonicMean => transformed_mean(f64::recip).recip(),
        Reward::InverseWeightedMedian => weight_by_inverse_power(1).median(),
        Reward::InverseSquareWeightedMean => weight_by_inverse_power(2).mean(),
        Reward::Quantile(level) if level > 0.0 && level < 1.0 => outcomes.quantile(level),
        _ => f64::NAN,
    }
}
