//! The values that loss curves hold constant: the actual value, and the prediction or the miss.

use super::default_sweep::{choose_default_actual, choose_default_shortfall};
use super::options::{Curves, has_sign_domain};
use crate::analysis::{Against, CurveSweep, Shortfall};
use crate::error::{ACTUAL, Binding, Metric, PREDICTED, VariableName};
use crate::failure::{Result, bail_usage};
use crate::grid::ScaledAxis;
use crate::message::OptionRef;
use crate::numeric::decimal::snap_rounding_error;
use crate::plots::definition::PlotDefinition;

const DEFAULT_PROBABILITY_SHORTFALL: f64 = 0.1;

/// The values for a metric that has no constant of its own for `a` or `p`.
#[derive(Clone, Copy)]
pub struct HeldValues {
    /// `None` if it is on the axis.
    actual: Option<f64>,
    /// `None` if the axis determines the prediction, or if `p` is set.
    pub shortfall: Option<Shortfall>,
}

impl HeldValues {
    pub fn from_plot(
        plot: &Curves,
        metrics: &[Metric],
        against: &Against,
        explicit_axis: Option<ScaledAxis>,
    ) -> Self {
        let are_probabilities =
            metrics.iter().any(|metric| metric.properties().has_probability_domain);
        let is_classification =
            are_probabilities || *against == Against::Margin || metrics.iter().any(has_sign_domain);
        let resolve_actual = || match plot.at.or(plot.variables.find_constant(ACTUAL)) {
            Some(actual) => actual,
            None if is_classification => 1.0,
            None => choose_default_actual(metrics, against, explicit_axis),
        };
        let resolve_shortfall = || match plot.miss {
            Some(shortfall) => shortfall,
            None if are_probabilities => Shortfall::Amount(DEFAULT_PROBABILITY_SHORTFALL),
            None => choose_default_shortfall(metrics),
        };
        let needs_shortfall = matches!(against, Against::Actual | Against::Variable(_))
            && !plot.resolve_variables().is_set(PREDICTED);
        Self {
            actual: (*against != Against::Actual).then(resolve_actual),
            shortfall: needs_shortfall.then(resolve_shortfall),
        }
    }

    /// Returns the sweep of `metric`, and the metric as a function of that sweep's arguments.
    ///
    /// If `is_axis_an_argument`, the second argument is the variable `against`, and not `p`.
    pub fn build_sweep(
        self,
        metric: Metric,
        against: &Against,
        is_axis_an_argument: bool,
    ) -> Result<(Metric, CurveSweep)> {
        let Some(actual) = metric.bindings().get_constant(ACTUAL).or(self.actual) else {
            // A metric has no constant for `p` only if it does not read `p`.
            let predicted = metric.bindings().get_constant(PREDICTED).unwrap_or_default();
            let sweep = match self.shortfall {
                Some(shortfall) => CurveSweep::Actual { shortfall },
                None => CurveSweep::ActualAtPrediction { predicted },
            };
            return Ok((metric, sweep));
        };
        match against {
            Against::Margin if actual == 0.0 => bail_usage!(
                "{against}: expected an actual value other than 0, at which every margin is 0.",
                against = OptionRef::with_value("against", "margin")
            ),
            _ if is_axis_an_argument => {
                let metric = self.bind_prediction(metric, actual)?;
                let arguments = [VariableName::actual(), against.to_variable_name()];
                Ok((metric.with_arguments(arguments)?, CurveSweep::Variable { actual }))
            }
            Against::Residual => Ok((metric, CurveSweep::Residual { actual })),
            _ => Ok((metric, CurveSweep::Predicted { actual })),
        }
    }

    /// Binds `p` to the value that is `shortfall` below `actual`, if `metric` reads it.
    fn bind_prediction(self, metric: Metric, actual: f64) -> Result<Metric> {
        let name = VariableName::predicted();
        let Some(shortfall) = self.shortfall.filter(|_| metric.can_bind(&name)) else {
            return Ok(metric);
        };
        let (_, predicted) = CurveSweep::Actual { shortfall }.to_arguments(actual);
        let predicted = snap_rounding_error(predicted, actual);
        metric.with_bindings([(name, Binding::Constant(predicted))])
    }
}
