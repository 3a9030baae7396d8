//! The variables on the two axes of a grid, and the metrics as functions of them.

use std::iter::zip;

use itertools::iproduct;

use crate::data::Predictions;
use crate::error::{ACTUAL, Binding, Metric, PREDICTED, RESIDUAL, VariableName};
use crate::failure::Result;
use crate::grid::{Grid2d, SampleLattice};
use crate::numeric::decimal::find_shortest_decimal_between;

/// The actual value from which a residual axis derives its predictions.
const DEFAULT_HELD_ACTUAL: f64 = 10.0;
const ACTUAL_PROBE_LATTICE: SampleLattice =
    SampleLattice { column_count: 11, row_count: 7, cell_offset: 0.5 };

/// The variables on the x axis and the y axis.
#[derive(Clone, Debug, PartialEq)]
pub struct AxisVariables(pub [VariableName; 2]);

impl Default for AxisVariables {
    fn default() -> Self {
        Self([VariableName::actual(), VariableName::predicted()])
    }
}

impl AxisVariables {
    /// Whether x is `a` and y is `p`.
    pub fn is_default(&self) -> bool {
        self.0 == [ACTUAL, PREDICTED]
    }

    /// Whether they are `a` and `p` in either order, so that the diagonal is perfect predictions.
    pub fn are_actual_and_predicted(&self) -> bool {
        self.0.iter().all(VariableName::is_predefined)
    }

    /// Returns 0 if `name` is on the x axis, and 1 if it is on the y axis.
    pub fn find_index(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|variable| *variable == name)
    }

    /// Whether an axis derives `p` from an `a` that is not on the other axis.
    pub fn needs_held_actual(&self) -> bool {
        self.0.iter().any(VariableName::determines_prediction) && self.find_index(ACTUAL).is_none()
    }

    /// Returns each of `metrics` as a function of the two axes of `grid`. If an axis needs a
    /// constant `a` and a metric has none, it gets the default.
    pub fn bind_arguments(&self, metrics: &[Metric], grid: &Grid2d) -> Result<Vec<Metric>> {
        if self.is_default() {
            return Ok(metrics.to_vec());
        }
        let held_actual = Binding::Constant(self.choose_held_actual(metrics, grid));
        let has_spread_axis =
            iproduct!(metrics, &self.0).any(|(metric, name)| metric.has_spread_variable(name));
        let bind = |metric: &Metric| {
            let needs_default = self.needs_held_actual()
                && metric.bindings().get_constant(ACTUAL).is_none()
                && metric.list_variables().iter().any(|variable| variable.name.is_predefined());
            let default = needs_default.then(|| (VariableName::actual(), held_actual));
            let metric = metric.with_bindings(default)?.with_arguments(self.0.clone())?;
            let is_irrelevant =
                needs_default && has_spread_axis && !depends_on_held_actual(&metric, grid);
            Ok(if is_irrelevant { metric.with_hidden_constant(ACTUAL) } else { metric })
        };
        metrics.iter().map(bind).collect()
    }

    /// Returns the positive class, or a value for which no residual gives a negative prediction.
    fn choose_held_actual(&self, metrics: &[Metric], grid: &Grid2d) -> f64 {
        let are_probabilities =
            metrics.iter().any(|metric| metric.properties().has_probability_domain);
        match self.find_index(RESIDUAL).map(|index| [grid.x, grid.y][index].hi) {
            Some(_) if are_probabilities => 1.0,
            Some(hi) if hi > DEFAULT_HELD_ACTUAL => find_shortest_decimal_between(hi, 2.0 * hi),
            Some(_) => DEFAULT_HELD_ACTUAL,
            None => 1.0,
        }
    }
}

/// Whether a sample of the surface of `metric` on `grid` changes with its constant `a`.
fn depends_on_held_actual(metric: &Metric, grid: &Grid2d) -> bool {
    let actual = metric.bindings().get_constant(ACTUAL).unwrap_or_default();
    let other_actual = (VariableName::actual(), Binding::Constant(7.0 * actual));
    let Ok(other) = metric.with_bindings([other_actual]) else { return true };
    let [values, other_values] =
        [metric, &other].map(|metric| grid.sample_field(metric, ACTUAL_PROBE_LATTICE));
    zip(values, other_values)
        .any(|(a, b)| a.is_nan() != b.is_nan() || (a - b).abs() > 1e-9 * a.abs().max(b.abs()))
}

/// Returns each row's value of the variable `name` for one model, or `None` if the rows have no
/// column for it.
pub fn find_row_values<'a>(
    rows: &'a Predictions,
    model_index: usize,
    name: &VariableName,
) -> Option<&'a [f64]> {
    let inputs = rows.select_inputs(model_index, 0..rows.len());
    match name.as_str() {
        ACTUAL => Some(inputs.actual),
        PREDICTED => Some(inputs.predicted),
        name => Some(inputs.variables.iter().find(|column| column.name == name)?.values),
    }
}
