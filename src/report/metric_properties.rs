//! Text for a metric's domain, reduction and rewarded forecast.

use std::fmt::{self, Display};

use itertools::Itertools;
use serde::{Serialize, Serializer};

use crate::error::catalogue::MetricDefinition;
use crate::error::{Domain, Metric, Reduction, Reward};
use crate::util::text::join_with_and;

impl Display for Domain {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Any => "any values",
            Self::AnyWithZeroOverZero => "any values; 0 where a = p = 0",
            Self::NonZeroActual => "a ≠ 0",
            Self::AboveMinusOne => "a > −1 and p > −1",
            Self::Positive => "a > 0 and p > 0",
            Self::Counts => "a ≥ 0 and p > 0",
            Self::ByPower => "p > 0 unless R = 0; a ≥ 0 from R = 1, and a > 0 from R = 2",
            Self::Probabilities => "a and p from 0 to 1",
            Self::Signs => "a = −1 or a = 1",
            Self::PositiveSigma => "sigma > 0",
            Self::OrderedBounds => "lower ≤ upper",
            Self::NonZeroTotal => "actual values whose sum is not 0",
            Self::SomeNonZeroActual => "at least one a ≠ 0",
            Self::VariedActuals => "actual values that are not all equal",
            Self::VariedColumns => "neither a nor p is constant",
            Self::VariedColumnsWithNonZeroTotal => {
                "neither a nor p is constant, and the sum of a is not 0"
            }
            Self::WholeNumbers => "whole numbers for a and p",
        })
    }
}

/// Describes the forecast that a metric rewards, with any parameter as its symbol.
pub fn format_symbolic_reward(definition: &MetricDefinition) -> String {
    match &definition.parameter {
        Some(parameter) => {
            format_reward((definition.rewards)(parameter.default), |_| parameter.symbol.into())
        }
        None => (definition.rewards)(0.0).to_string(),
    }
}

fn format_reward(reward: Reward, format_parameter: impl Fn(f64) -> String) -> String {
    let text = match reward {
        Reward::Mean => "the mean",
        Reward::BalancingMean => "the mean, since misses on opposite sides cancel",
        Reward::Median => "the median",
        Reward::DensestHalf => "the middle of the densest half of the values",
        Reward::DensestHalfByRatio => {
            "the middle of the half of the values that are closest in ratio"
        }
        Reward::Midrange => "the midpoint of the two extremes",
        Reward::GeometricMean => "the geometric mean",
        Reward::ShiftedGeometricMean => "the geometric mean of 1 + actual, less 1",
        Reward::HarmonicMean => "the harmonic mean",
        Reward::InverseWeightedMedian => "a low forecast: the median weighted by 1/|actual|",
        Reward::InverseSquareWeightedMean => "a low forecast: the mean weighted by 1/actual²",
        Reward::LeansHigh => {
            "no standard summary; for a miss of one size, too high costs less than too low"
        }
        Reward::MeanWithin(threshold) => &format!(
            "the mean where misses are within {}, and the median where they are far larger",
            format_parameter(threshold)
        ),
        Reward::Quantile(level) => &format!("the {} quantile", format_parameter(level)),
        Reward::Expectile(level) => {
            &format!("the {} expectile, which is the mean at 0.5", format_parameter(level))
        }
        Reward::ExponentialMean(rate) => {
            let rate = format_parameter(rate);
            &format!("a cautious forecast: ln(mean(exp({rate} × actual))) / {rate}")
        }
        Reward::BelowMedian => "a low forecast, below the median",
        Reward::BetweenMedianAndMean => "a forecast between the median and the mean",
        Reward::AboveMedian => "a high forecast, above the median",
        Reward::Mode => "the most likely value",
        Reward::Underconfident => "a probability nearer to 0.5 than the true one",
        Reward::LikelierSign => "the sign of the likelier class",
        Reward::LogOdds => "the log-odds that the actual value is 1",
        Reward::HalfLogOdds => "half the log-odds that the actual value is 1",
        Reward::TrueDistribution => "the true distribution, if that is normal",
        Reward::MeanAndStandardDeviation => "the mean, with the standard deviation as sigma",
        Reward::MedianAndMeanDeviation => {
            "the median, with √2 times the mean distance from it as sigma"
        }
        Reward::CentralInterval(level) => {
            &format!("the interval with probability {} and equal tails", format_parameter(level))
        }
        Reward::Coverage(level) => {
            &format!("any interval with probability {}", format_parameter(level))
        }
        Reward::TrueQuantiles => "the true quantiles",
        Reward::RescaledMean => "any increasing linear function of the mean",
        Reward::StretchedMean => {
            "the mean, stretched until the predictions vary as much as the actual values"
        }
        Reward::RoundedStretchedMean => {
            "the mean, stretched away from the overall mean and then rounded"
        }
        Reward::Nothing => "no one forecast: none scores best",
    };
    text.to_owned()
}

impl Display for Reward {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format_reward(*self, |value| value.to_string()))
    }
}

/// Serializes as its `Display` text.
impl Serialize for Reward {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Says, for each group of metrics, that they have the same surface, and how their reductions
/// differ. Each sentence starts with a space.
pub fn describe_equivalent_metrics(groups: &[Vec<&Metric>]) -> String {
    groups.iter().map(|metrics| describe_equivalence_group(metrics)).collect()
}

fn describe_equivalence_group(metrics: &[&Metric]) -> String {
    let labels = join_with_and(metrics.iter().map(|metric| metric.label()));
    let equivalence = format!(" {labels} have the same surface: they agree on any one row.");
    if metrics.iter().any(|metric| metric.has_score_combiner() || metric.is_score_function()) {
        return equivalence;
    }
    if metrics.iter().map(|metric| metric.reduction()).all_equal() {
        return format!("{equivalence} They also agree over many rows.");
    }
    let mut clauses = metrics
        .iter()
        .map(|metric| format!("{} {}", metric.label(), describe_reduction(metric.reduction())));
    format!("{equivalence} Over many rows, {}.", clauses.join("; "))
}

/// Returns the predicate of a sentence about a metric with this `reduction`.
fn describe_reduction(reduction: Reduction) -> &'static str {
    match reduction {
        Reduction::Mean => "averages the errors",
        Reduction::RootMean => "averages their squares, so large misses count for more",
        Reduction::Median => "takes the middle error, so the worst misses do not count",
        Reduction::Min => "takes the smallest error alone",
        Reduction::Sum => "adds the errors",
        Reduction::Moments(_) => "is built on variances",
        Reduction::Max => "takes the largest error alone",
        Reduction::RatioToAbsActualSum => "divides by the mean |actual| of those rows",
        Reduction::VarianceExplained => "compares the squared errors with those of the mean",
        Reduction::RatioToActualSum => "divides by the mean actual value of those rows",
        Reduction::Combined => "combines several scores",
        Reduction::Function => "is a function of all the rows",
    }
}
