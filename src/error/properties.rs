//! What is known about a metric, as typed values. `report` turns them into sentences.

use super::reduction::{DivisorKind, Reduction};
use super::spread::ForecastFamily;
use super::variable::{QUANTILES, is_quantile_at_level, parse_quantile_level};

/// What analyses and figures may assume about a metric without evaluating it.
///
/// The default assumes nothing about the loss's shape, so each analysis then checks numerically.
#[derive(Clone, Debug)]
pub struct MetricProperties {
    pub best: Best,
    /// How far `best` can be relied on.
    pub direction: Direction,
    pub unit: ErrorUnit,
    /// `None` if unknown.
    pub domain: Option<Domain>,
    /// Whether it, or a metric that it refers to, is defined only for probabilities.
    pub has_probability_domain: bool,
    /// `None` if unknown.
    pub reward: Option<Reward>,
    pub sign: LossSign,
    /// Whether it is known that no prediction scores better than the actual value.
    pub is_best_at_actual: bool,
    /// Whether the loss is known to increase with the residual's magnitude, on each side.
    pub grows_with_residual: bool,
    pub may_be_discontinuous: bool,
    /// Whether the loss may be constant over a region.
    pub may_have_plateaus: bool,
    /// Whether a mean of the loss may have a minimum that a coarse scan would step over.
    pub may_have_narrow_minima: bool,
    /// Constants near which the loss may have a kink, a step or a pole.
    pub breakpoint_constants: Vec<f64>,
    /// A residual at which the loss may change shape, such as Huber's δ. Zero if none is known.
    pub residual_scale: f64,
    /// The means of the actual values that the surface is divided by.
    pub divisors: Vec<DivisorUse>,
    /// The quantiles of the forecast that it reads, if the rows have them.
    pub quantile_uses: Vec<QuantileUse>,
    /// The distribution that `p` and `sigma` stand for. `None` if unknown.
    pub forecast_family: Option<ForecastFamily>,
    /// Why the metric cannot be drawn, if it cannot.
    pub no_surface: Option<NoSurface>,
    /// A metric in a per-row expression whose score is not the mean of its surface. Such a formula
    /// can be drawn but not scored.
    pub nested_non_mean_metric: Option<NestedMetric>,
    /// Whether its loss depends on the history of each row's series. Its score is then the mean of
    /// the series' scores.
    pub reads_history: bool,
}

impl Default for MetricProperties {
    fn default() -> Self {
        Self {
            best: Best::Lowest,
            direction: Direction::Assumed,
            unit: ErrorUnit::Other,
            domain: None,
            has_probability_domain: false,
            reward: None,
            sign: LossSign::Unknown,
            is_best_at_actual: false,
            grows_with_residual: false,
            may_be_discontinuous: true,
            may_have_plateaus: true,
            may_have_narrow_minima: true,
            breakpoint_constants: Vec::new(),
            residual_scale: 0.0,
            divisors: Vec::new(),
            quantile_uses: Vec::new(),
            forecast_family: None,
            no_surface: None,
            nested_non_mean_metric: None,
            reads_history: false,
        }
    }
}

impl MetricProperties {
    /// Declares that the highest score is best.
    pub fn maximize(&mut self) {
        if self.best != Best::Highest {
            // These describe the lowest score.
            self.reward = None;
            self.is_best_at_actual = false;
        }
        self.best = Best::Highest;
        self.direction = Direction::Known;
    }

    /// Returns the properties that still hold when the metric's arguments are not `a` and `p`.
    pub fn for_other_arguments(self) -> Self {
        Self {
            best: self.best,
            direction: self.direction,
            unit: self.unit,
            sign: self.sign,
            may_be_discontinuous: self.may_be_discontinuous,
            breakpoint_constants: self.breakpoint_constants,
            divisors: self.divisors,
            quantile_uses: self.quantile_uses,
            forecast_family: self.forecast_family,
            no_surface: self.no_surface,
            nested_non_mean_metric: self.nested_non_mean_metric,
            reads_history: self.reads_history,
            ..Self::default()
        }
    }

    /// Returns the predictions at which the loss for `actual` may have a kink, a step or a pole
    /// that is too narrow for evenly spaced samples to find.
    pub fn list_candidate_breakpoints(&self, actual: f64) -> Vec<f64> {
        let near_constants = self.breakpoint_constants.iter().flat_map(|&constant| {
            [constant, -constant, actual - constant, actual + constant, actual * constant]
        });
        near_constants.chain([actual, 0.0]).filter(|value| value.is_finite()).collect()
    }
}

/// What is known about which of a metric's scores is best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The catalogue or the user declares it, or it follows from the metric's parts.
    Known,
    /// Lowest is best unless a wrong prediction scores below a perfect one, which must be checked.
    Assumed,
    /// It is a formula of scores that improves as one of them worsens and as another improves.
    Conflicting,
}

/// How a metric reads a forecast's quantiles, each of which is a variable such as `q0.9`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QuantileUse {
    /// The quantile at `level`, if there is one, takes the place of `variable`.
    Substitute { variable: &'static str, level: f64 },
    /// It reads them all, and needs at least one.
    All,
}

impl QuantileUse {
    pub fn reads(self, name: &str) -> bool {
        match self {
            Self::Substitute { level, .. } => is_quantile_at_level(name, level),
            Self::All => parse_quantile_level(name).is_some(),
        }
    }

    /// The variable that needs no other values if the rows have a quantile that this reads.
    pub fn replaced_variable(self) -> &'static str {
        if let Self::Substitute { variable, .. } = self { variable } else { QUANTILES }
    }
}

/// The sign of a loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossSign {
    NonNegative,
    /// Negative on one side of the actual value and positive on the other, as bias is.
    Signed,
    Unknown,
}

/// A mean of the actual values that a surface is divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DivisorUse {
    /// The label of the catalogue metric that divides by it, such as "WAPE".
    pub metric_name: &'static str,
    pub kind: DivisorKind,
}

/// Why a metric has no value for a single row.
#[derive(Clone, Copy, Debug)]
pub enum NoSurface {
    /// It is built on a variance.
    NeedsVariance,
    /// It combines several reductions, so one row's contribution depends on the other rows.
    CombinesReductions,
}

/// A catalogue metric that a formula refers to.
#[derive(Clone, Copy, Debug)]
pub struct NestedMetric {
    pub name: &'static str,
    pub reduction: Reduction,
}

/// The values that a metric is defined for. `a` is the actual value and `p` the prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Domain {
    /// Any values.
    Any,
    /// Any values, with 0/0 taken as 0.
    AnyWithZeroOverZero,
    /// a ≠ 0.
    NonZeroActual,
    /// a > −1 and p > −1.
    AboveMinusOne,
    /// a > 0 and p > 0.
    Positive,
    /// a ≥ 0 and p > 0.
    Counts,
    /// One of the others, depending on the Tweedie power.
    ByPower,
    /// a and p from 0 to 1.
    Probabilities,
    /// a is −1 or 1.
    Signs,
    /// sigma > 0.
    PositiveSigma,
    /// lower ≤ upper.
    OrderedBounds,
    /// Any rows whose actual values do not sum to zero.
    NonZeroTotal,
    /// Any rows, of which at least one has a ≠ 0.
    SomeNonZeroActual,
    /// Any rows whose actual values are not all equal.
    VariedActuals,
    /// Any rows in which neither the actual values nor the predictions are all equal.
    VariedColumns,
    /// The same, where the actual values also do not sum to zero.
    VariedColumnsWithNonZeroTotal,
    /// a and p are whole numbers.
    WholeNumbers,
}

impl Domain {
    /// Metrics with wider domains, the most similar first.
    pub(crate) fn fallback_metric_names(self) -> &'static [&'static str] {
        match self {
            Self::NonZeroActual => &["wape"],
            Self::Positive => &["rmsle", "rmse"],
            Self::Signs => &["log-loss", "rmse"],
            Self::PositiveSigma | Self::OrderedBounds => &[],
            _ => &["rmse"],
        }
    }

    /// Whether a single row can lie outside it.
    pub fn excludes_rows(self) -> bool {
        !matches!(
            self,
            Self::Any
                | Self::AnyWithZeroOverZero
                | Self::NonZeroTotal
                | Self::SomeNonZeroActual
                | Self::VariedActuals
                | Self::VariedColumns
                | Self::VariedColumnsWithNonZeroTotal
        )
    }
}

/// What a metric's errors are measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorUnit {
    /// The unit of the actual values.
    Values,
    /// The square of that unit.
    Squared,
    /// A fraction, which figures and tables show as a percentage.
    Percent,
    /// The weight of a disagreement between two ratings, from 0 to 1.
    Weight,
    /// A plain number, or a unit that has no name.
    Other,
}

/// Which score is best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Best {
    /// As for most metrics.
    Lowest,
    /// As for R².
    Highest,
    /// As for bias.
    NearestZero,
    /// As for coverage, which is best at its level.
    Nearest(Target),
}

/// The best value of a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    bits: u64,
}

impl Target {
    /// The value.
    pub fn value(self) -> f64 {
        f64::from_bits(self.bits)
    }
}

impl Best {
    pub(crate) fn nearest(target: f64) -> Self {
        Self::Nearest(Target { bits: target.to_bits() })
    }

    /// The best value, if a score can be on either side of it.
    pub(crate) fn target_value(self) -> Option<f64> {
        match self {
            Self::Lowest | Self::Highest => None,
            Self::NearestZero => Some(0.0),
            Self::Nearest(target) => Some(target.value()),
        }
    }

    /// A number that is lower for a better score.
    pub fn cost(self, score: f64) -> f64 {
        match self {
            Self::Lowest => score,
            Self::Highest => -score,
            Self::NearestZero => score.abs(),
            Self::Nearest(target) => (score - target.value()).abs(),
        }
    }
}

/// The forecast that scores best when the outcome is uncertain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reward {
    /// The mean.
    Mean,
    /// The mean, because residuals of opposite signs cancel.
    BalancingMean,
    /// The median.
    Median,
    /// The middle of the narrowest range that holds half the outcomes.
    DensestHalf,
    /// The same, with the range measured as a ratio.
    DensestHalfByRatio,
    /// Halfway between the lowest and the highest outcome.
    Midrange,
    /// The geometric mean.
    GeometricMean,
    /// The geometric mean of 1 + actual, less 1.
    ShiftedGeometricMean,
    /// The harmonic mean.
    HarmonicMean,
    /// The median weighted by 1/|actual|.
    InverseWeightedMedian,
    /// The mean weighted by 1/actual².
    InverseSquareWeightedMean,
    /// No standard summary. An over-prediction costs less than an equal under-prediction.
    LeansHigh,
    /// The mean where residuals are within this bound, and the median where they are far larger.
    MeanWithin(f64),
    /// This quantile.
    Quantile(f64),
    /// This expectile.
    Expectile(f64),
    /// ln(mean(exp(K × actual))) / K, for this K.
    ExponentialMean(f64),
    /// A forecast below the median.
    BelowMedian,
    /// A forecast between the median and the mean.
    BetweenMedianAndMean,
    /// A forecast above the median.
    AboveMedian,
    /// The most likely value.
    Mode,
    /// A probability that is nearer to 0.5 than the true one.
    Underconfident,
    /// A prediction with the sign of the likelier class.
    LikelierSign,
    /// The log-odds that the actual value is 1.
    LogOdds,
    /// Half those log-odds.
    HalfLogOdds,
    /// The true distribution, if the forecast can have its shape.
    TrueDistribution,
    /// The mean, with the standard deviation as sigma.
    MeanAndStandardDeviation,
    /// The median, with √2 times the mean distance from it as sigma.
    MedianAndMeanDeviation,
    /// The interval that holds this fraction of the outcomes, with equal tails.
    CentralInterval(f64),
    /// Any interval that holds this fraction of the outcomes.
    Coverage(f64),
    /// Each quantile.
    TrueQuantiles,
    /// Any increasing linear function of the mean.
    RescaledMean,
    /// The mean, stretched until the predictions vary as much as the actual values.
    StretchedMean,
    /// The mean, stretched away from the overall mean and then rounded.
    RoundedStretchedMean,
    /// No forecast scores best.
    Nothing,
}
