//! Link functions: scales on which a prediction can be shifted without leaving its metric's domain.

use crate::data::Predictions;
use crate::error::{Domain, Metric};

/// Above this magnitude `ln` and `exp` are as accurate as `ln_1p` and `exp_m1`, and much faster.
const LOG1P_THRESHOLD: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkFunction {
    Identity,
    Log,
    Log1p,
    Logit,
}

impl LinkFunction {
    /// Selects the link from the metric's domain. A formula, whose domain is unknown, is evaluated
    /// at one negative prediction.
    pub fn for_metric(metric: &Metric, rows: &Predictions) -> Self {
        let predicted = &rows.predicted[0];
        let requires_positive = || match metric.domain() {
            Some(domain) => matches!(domain, Domain::Positive | Domain::Counts | Domain::ByPower),
            None => {
                let (mut value, negated) = ([0.0], [-predicted[0]]);
                let first_row = rows.select_inputs(0, 0..1);
                metric.evaluate_surface_rows(&first_row.with_predicted(&negated), &mut value);
                value[0].is_nan()
            }
        };
        if metric.properties().has_probability_domain {
            Self::Logit
        } else if metric.domain() == Some(Domain::AboveMinusOne) {
            Self::Log1p
        } else if predicted.iter().all(|value| *value > 0.0) && requires_positive() {
            Self::Log
        } else {
            Self::Identity
        }
    }

    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::Identity => value,
            Self::Log => value.ln(),
            Self::Log1p if value.abs() > LOG1P_THRESHOLD => (1.0 + value).ln(),
            Self::Log1p => value.ln_1p(),
            Self::Logit => (value / (1.0 - value)).ln(),
        }
    }

    pub fn apply_inverse(self, linked_value: f64) -> f64 {
        match self {
            Self::Identity => linked_value,
            Self::Log => linked_value.exp(),
            Self::Log1p if linked_value.abs() > LOG1P_THRESHOLD => linked_value.exp() - 1.0,
            Self::Log1p => linked_value.exp_m1(),
            Self::Logit => 1.0 / (1.0 + (-linked_value).exp()),
        }
    }

    /// Adds `shift` to `values` on the link's scale, without a logarithm per value.
    pub fn shift_values(self, values: &[f64], shift: f64) -> Vec<f64> {
        let factor = shift.exp();
        let shift_value = |&value: &f64| match self {
            Self::Identity => value + shift,
            Self::Log => value * factor,
            Self::Log1p => value * factor + (factor - 1.0),
            Self::Logit => value * factor / (1.0 - value + value * factor),
        };
        values.iter().map(shift_value).collect()
    }
}
