//! The mean and the standard deviation of the outcomes, against which a forecast's spread is judged.

use itertools::Itertools;

use crate::analysis::{BestForecast, OutcomeDistribution};
use crate::error::{Binding, Metric, SIGMA, VariableName};
use crate::failure::Result;
use crate::numeric::decimal::find_shortest_decimal_between;
use crate::plots::common::labels::format_metric_names;
use crate::report::rewards::{MIN_DISPLAY_DIGITS, format_forecast};

/// The mean is rounded within this many standard deviations, and a best `sigma` that is within this
/// fraction of the standard deviation equals it.
const TOLERANCE: f64 = 5e-4;

#[derive(Clone, Copy)]
pub struct OutcomeMoments {
    mean: f64,
    standard_deviation: f64,
}

impl OutcomeMoments {
    /// Returns `None` if the variance is infinite, or too large to compute.
    pub fn from_outcomes(outcomes: &OutcomeDistribution) -> Option<Self> {
        // The mean minimizes RMSE, and the standard deviation is that minimum.
        let rmse: Metric = "rmse".parse().ok()?;
        let best = outcomes.optimize_forecast(&rmse, false).best;
        Some(Self { mean: best.forecast?, standard_deviation: best.score? })
    }

    /// Holds the `p` of `metric` at the rounded mean, unless it has a value.
    pub fn bind_prediction(self, metric: &Metric) -> Result<Metric> {
        let radius = TOLERANCE * self.standard_deviation;
        let mean = find_shortest_decimal_between(self.mean - radius, self.mean + radius);
        let name = VariableName::predicted();
        metric.with_bindings(metric.can_bind(&name).then_some((name, Binding::Constant(mean))))
    }

    /// Returns a sentence on the metrics whose best `sigma` is the standard deviation, if any.
    pub fn describe_honest_metrics(self, best_forecasts: &[BestForecast]) -> Option<String> {
        let is_honest = |best: &&BestForecast| {
            best.metric.arguments()[1] == SIGMA
                && best.interval.is_none()
                && best.forecast.is_some_and(|sigma| {
                    (sigma - self.standard_deviation).abs() < TOLERANCE * self.standard_deviation
                })
        };
        let honest = best_forecasts.iter().filter(is_honest).collect_vec();
        let value = format_forecast(honest.first()?, MIN_DISPLAY_DIGITS)?;
        let metrics = honest.iter().map(|best| best.metric.clone()).collect_vec();
        let scope = if honest.len() < best_forecasts.len() {
            format!(" under {}", format_metric_names(&metrics))
        } else {
            String::new()
        };
        Some(format!(
            "Honesty wins{scope}: the best sigma is the true standard deviation, {value}."
        ))
    }
}
