//! Reductions, which turn the losses of many rows into one score, and their divisors.

use fearless_simd::{Level, dispatch};

use super::moment_statistic::MomentStatistic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Mean,
    RootMean,
    Median,
    Min,
    Max,
    Sum,
    /// A statistic of the losses and of the values that they are paired with.
    Moments(MomentStatistic),
    /// The sum of the losses over the sum of |actual|.
    RatioToAbsActualSum,
    /// The sum of the losses over the sum of the actual values.
    RatioToActualSum,
    /// 1 − SSE/SST.
    VarianceExplained,
    /// A formula of several scores.
    Combined,
    /// A caller's function of all the rows, which has no per-row losses.
    Function,
}

/// The mean by which a ratio reduction divides the mean loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DivisorKind {
    MeanAbsActual,
    MeanActual,
}

impl DivisorKind {
    /// Returns the term that one `actual` value contributes to the mean.
    pub fn transform_actual(self, actual: f64) -> f64 {
        match self {
            Self::MeanAbsActual => actual.abs(),
            Self::MeanActual => actual,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::MeanAbsActual => "mean|a|",
            Self::MeanActual => "mean(a)",
        }
    }
}

/// A value for each [`DivisorKind`]. Each is 1 until it is bound to data.
#[derive(Clone, Copy, Debug)]
pub struct DivisorValues {
    mean_abs_actual: f64,
    mean_actual: f64,
}

impl Default for DivisorValues {
    fn default() -> Self {
        Self { mean_abs_actual: 1.0, mean_actual: 1.0 }
    }
}

impl DivisorValues {
    pub fn get(self, kind: DivisorKind) -> f64 {
        match kind {
            DivisorKind::MeanAbsActual => self.mean_abs_actual,
            DivisorKind::MeanActual => self.mean_actual,
        }
    }

    pub fn set(&mut self, kind: DivisorKind, value: f64) {
        match kind {
            DivisorKind::MeanAbsActual => self.mean_abs_actual = value,
            DivisorKind::MeanActual => self.mean_actual = value,
        }
    }
}

impl Reduction {
    /// Turns each row's loss into the score of a data set whose rows all have that loss.
    pub fn apply_per_row(self, divisors: DivisorValues, losses: &mut [f64]) {
        match self {
            Self::Mean | Self::Median | Self::Min | Self::Max | Self::Sum => {}
            Self::RootMean => dispatch!(Level::new(), _simd => sqrt_in_place(losses)),
            Self::RatioToAbsActualSum => divide_in_place(losses, divisors.mean_abs_actual),
            Self::RatioToActualSum => divide_in_place(losses, divisors.mean_actual),
            Self::VarianceExplained | Self::Moments(_) | Self::Combined | Self::Function => {
                losses.fill(f64::NAN)
            }
        }
    }

    /// Whether the score is the loss of one extreme row.
    pub fn is_extremum(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }

    /// Whether the score depends only on the order of the losses, apart from one or two of them.
    pub fn is_order_statistic(self) -> bool {
        self.is_extremum() || self == Self::Median
    }

    /// Whether the score is built on a variance, so that a single row has none.
    pub fn needs_variance(self) -> bool {
        matches!(self, Self::VarianceExplained | Self::Moments(_))
    }

    pub fn as_moment_statistic(self) -> Option<MomentStatistic> {
        if let Self::Moments(statistic) = self { Some(statistic) } else { None }
    }

    /// The number of arguments that it takes in a formula.
    pub fn operand_count(self) -> usize {
        if self == Self::Moments(MomentStatistic::Correlation) { 2 } else { 1 }
    }

    /// The divisor of a ratio reduction. `None` for any other.
    pub fn divisor(self) -> Option<DivisorKind> {
        match self {
            Self::RatioToAbsActualSum => Some(DivisorKind::MeanAbsActual),
            Self::RatioToActualSum => Some(DivisorKind::MeanActual),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::RootMean => "root of mean",
            Self::Median => "median",
            Self::Min => "min",
            Self::Max => "max",
            Self::Sum => "sum",
            Self::Moments(statistic) => statistic.name(),
            Self::RatioToAbsActualSum => "sum over the sum of |actual|",
            Self::RatioToActualSum => "sum over the sum of actual",
            Self::VarianceExplained => "1 − SSE/SST",
            Self::Combined => "formula of scores",
            Self::Function => "function",
        }
    }
}

fn divide_in_place(values: &mut [f64], divisor: f64) {
    values.iter_mut().for_each(|value| *value /= divisor);
}

#[inline(always)]
fn sqrt_in_place(values: &mut [f64]) {
    values.iter_mut().for_each(|value| *value = value.sqrt());
}
