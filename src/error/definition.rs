//! The types that describe an entry of the catalogue.

use std::borrow::Cow;

use arrayvec::ArrayVec;

use super::loss::LossInputs;
use super::properties::{Best, Domain, ErrorUnit, QuantileUse, Reward};
use super::reduction::Reduction;
use super::spread::ForecastFamily;
use super::variable::{
    ACTUAL, NAIVE_MAE, NAIVE_RMSE, QUANTILES, is_quantile_at_level, parse_quantile_level,
};

const MAX_INPUT_COUNT: usize = 3;

/// Writes the loss of each row to `losses`. `columns` has one for each of the definition's inputs.
pub type BlockLossFn = fn(parameter: f64, columns: &[&[f64]], losses: &mut [f64]);

/// Expands to a `BlockLossFn` with the loss inlined in its loop, which the compiler can vectorise.
/// The closure's arguments are the inputs, and after a semicolon the parameter.
macro_rules! elementwise_loss {
    (|$($input:ident),+ $(; $parameter:ident)?| $loss:expr) => {
        |_parameter, columns, losses| {
            $(let $parameter = _parameter;)?
            let [$($input),+] = *columns else { unreachable!("one column for each input") };
            for (loss, $(&$input),+) in itertools::izip!(losses, $($input),+) {
                *loss = $loss;
            }
        }
    };
}
pub(super) use elementwise_loss;

/// A variable that a loss reads.
#[derive(Clone, Copy, Debug)]
pub struct LossInput {
    pub name: &'static str,
    /// From the metric's parameter, computes the level of a quantile that takes this input's place
    /// if the rows have it.
    pub quantile_level: Option<fn(f64) -> f64>,
}

impl LossInput {
    pub const fn new(name: &'static str) -> Self {
        Self { name, quantile_level: None }
    }

    pub fn is_from_history(&self) -> bool {
        [NAIVE_MAE, NAIVE_RMSE].contains(&self.name)
    }

    #[inline]
    fn resolve_column<'a>(
        &self,
        parameter: f64,
        inputs: &LossInputs<'a>,
    ) -> Option<Cow<'a, [f64]>> {
        let quantile_name = self.quantile_level.and_then(|compute_level| {
            inputs.list_names().find(|name| is_quantile_at_level(name, compute_level(parameter)))
        });
        inputs.resolve_column(quantile_name.unwrap_or(self.name))
    }
}

#[derive(Debug)]
pub struct MetricDefinition {
    pub name: &'static str,
    pub label: MetricLabel,
    pub aliases: &'static [&'static str],
    pub title: &'static str,
    /// If the last is `QUANTILES`, the loss is averaged over the quantiles, each with its level as the
    /// parameter.
    pub inputs: &'static [LossInput],
    pub loss: BlockLossFn,
    pub reduction: Reduction,
    pub parameter: Option<ParameterDefinition>,
    /// The loss of one row, in `a` and `p`.
    pub loss_formula: &'static str,
    /// The formula that a figure shows, if it differs from `loss_formula`.
    pub surface_formula: Option<&'static str>,
    /// For a metric of ratings that has no surface, the weights that a heatmap draws.
    pub weights: Option<&'static MetricDefinition>,
    pub domain: Domain,
    /// Returns the optimal forecast for a value of the parameter.
    pub rewards: fn(f64) -> Reward,
    /// How other libraries' definitions differ. May be empty.
    pub compatibility_note: &'static str,
    pub unit: ErrorUnit,
    /// Returns which score is best for a value of the parameter.
    pub best: fn(f64) -> Best,
    pub shape: LossShape,
    /// The distribution that `p` and `sigma` stand for, if it reads `sigma`.
    pub forecast_family: Option<ForecastFamily>,
}

impl MetricDefinition {
    /// Writes the loss of each row, which is NaN if an input has no values.
    #[inline]
    pub fn evaluate_loss(&self, parameter: f64, inputs: &LossInputs, losses: &mut [f64]) {
        if self.reads_all_quantiles() {
            return self.average_over_quantiles(inputs, losses);
        }
        let columns = self.inputs.iter().map(|input| input.resolve_column(parameter, inputs));
        match columns.collect::<Option<ArrayVec<_, MAX_INPUT_COUNT>>>() {
            Some(columns) => {
                let columns: ArrayVec<_, MAX_INPUT_COUNT> =
                    columns.iter().map(Cow::as_ref).collect();
                (self.loss)(parameter, &columns, losses);
            }
            None => losses.fill(f64::NAN),
        }
    }

    /// Whether it reads only `a` and `p`.
    #[cfg(test)]
    pub fn is_point_metric(&self) -> bool {
        self.inputs.iter().map(|input| input.name).eq([ACTUAL, super::variable::PREDICTED])
    }

    fn reads_all_quantiles(&self) -> bool {
        self.inputs.last().is_some_and(|input| input.name == QUANTILES)
    }

    fn average_over_quantiles(&self, inputs: &LossInputs, losses: &mut [f64]) {
        let Some(actual) = inputs.find_column(ACTUAL) else { return losses.fill(f64::NAN) };
        let quantiles = inputs
            .list_names()
            .filter_map(|name| Some((parse_quantile_level(name)?, inputs.resolve_column(name)?)));
        let mut terms = vec![0.0; losses.len()];
        let mut quantile_count = 0.0;
        losses.fill(0.0);
        for (level, quantile) in quantiles {
            (self.loss)(level, &[actual, &quantile], &mut terms);
            losses.iter_mut().zip(&terms).for_each(|(sum, term)| *sum += term);
            quantile_count += 1.0;
        }
        losses.iter_mut().for_each(|sum| *sum /= quantile_count);
    }

    pub fn list_quantile_uses(&self, parameter: Option<f64>) -> Vec<QuantileUse> {
        let substitutes = self.inputs.iter().filter_map(|input| {
            let level = input.quantile_level?(parameter?);
            Some(QuantileUse::Substitute { variable: input.name, level })
        });
        substitutes.chain(self.reads_all_quantiles().then_some(QuantileUse::All)).collect()
    }

    /// Its name, then its aliases.
    pub fn list_names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.aliases.iter().copied())
    }
}

/// How a loss depends on the prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossShape {
    /// Never negative, least at the actual value, and growing with the distance from it.
    Distance,
    /// Zero at the actual value, with opposite signs on its two sides.
    SignedDistance,
    /// Convex in the actual value, and so continuous. Its minimum need not be zero.
    Convex { is_non_negative: bool },
    /// Never negative, and of any other shape.
    NonNegative,
    /// Of either sign, and of any other shape.
    Unbounded,
}

/// The name as a figure shows it.
#[derive(Clone, Copy, Debug)]
pub enum MetricLabel {
    /// An abbreviation of the title, whose last word is "error".
    Acronym(&'static str),
    Name(&'static str),
}

impl MetricLabel {
    pub fn text(self) -> &'static str {
        let (Self::Acronym(text) | Self::Name(text)) = self;
        text
    }
}

#[derive(Debug)]
pub struct ParameterDefinition {
    /// Its name as a variable.
    pub name: &'static str,
    pub symbol: &'static str,
    /// The symbol as a figure shows it.
    pub display_symbol: &'static str,
    pub default: f64,
    #[cfg_attr(not(feature = "web"), allow(dead_code, reason = "only sliders need it"))]
    pub slider_range: SliderRange,
    pub constraint_text: &'static str,
    pub is_valid: fn(f64) -> bool,
}

/// The typical values of a parameter, which the playground's slider offers.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "web"), allow(dead_code, reason = "only sliders need it"))]
pub struct SliderRange {
    pub min: f64,
    pub max: f64,
    pub step: f64,
}
