//! A metric's surface as a field, with the actual value on the x axis and the prediction on y.

use super::metric::Metric;
use crate::grid::ScalarField;

/// The values at which catalogue metrics have poles, kinks or the boundaries of their domains.
const SINGULAR_VALUES: [f64; 2] = [-1.0, 0.0];

impl ScalarField for Metric {
    fn evaluate(&self, x: &[f64], y: &[f64], values: &mut [f64]) {
        let Some(table) = self.table() else { return self.evaluate_surface(x, y, values) };
        for (&x, &y, value) in itertools::izip!(x, y, values) {
            *value = table.interpolate(x, y).unwrap_or_else(|| self.at(x, y));
        }
    }

    fn evaluate_exact(&self, x: f64, y: f64) -> f64 {
        self.at(x, y)
    }

    fn has_call_overhead(&self) -> bool {
        Metric::has_call_overhead(self)
    }

    fn is_interpolated(&self) -> bool {
        self.table().is_some()
    }

    fn singular_values(&self) -> &[f64] {
        &SINGULAR_VALUES
    }

    fn may_have_plateaus(&self) -> bool {
        self.properties().may_have_plateaus
    }
}

/// A metric's surface, negated where the prediction is below the actual value. A diverging palette
/// then gives under-prediction and over-prediction different colours.
pub struct ResidualSignedField(pub Metric);

impl ScalarField for ResidualSignedField {
    fn evaluate(&self, x: &[f64], y: &[f64], values: &mut [f64]) {
        self.0.evaluate(x, y, values);
        for (actual, predicted, value) in itertools::izip!(x, y, values) {
            if predicted < actual {
                *value = -*value;
            }
        }
    }

    fn singular_values(&self) -> &[f64] {
        self.0.singular_values()
    }

    fn may_have_plateaus(&self) -> bool {
        self.0.may_have_plateaus()
    }

    fn has_call_overhead(&self) -> bool {
        self.0.has_call_overhead()
    }
}
