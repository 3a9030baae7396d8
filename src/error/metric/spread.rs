//! The methods of a metric that reads a forecast's spread.

use std::sync::Arc;

use super::Metric;
use crate::error::arguments::MetricInputs;
use crate::error::properties::QuantileUse;
use crate::error::spread::{
    CENTRED_BOUNDS, CENTRED_QUANTILES, CentredVariable, SpreadKind, list_bounds,
};
use crate::error::variable::{
    ACTUAL, LOWER, PREDICTED, QUANTILES, RESIDUAL, SIGMA, UPPER, VariableName, WIDTH,
    parse_quantile_level,
};

impl Metric {
    /// Infers the kind from the variables that it reads. Bounds beside a prediction may be those of
    /// a clip or a tolerance, so they are not taken as an interval.
    pub(crate) fn find_spread_kind(&self) -> Option<SpreadKind> {
        let variables = self.source.list_variables();
        let reads = |name| variables.iter().any(|variable| variable.name == name);
        let is_centrable = !reads(WIDTH) && !reads(PREDICTED);
        if reads(SIGMA) && (reads(RESIDUAL) || (reads(ACTUAL) && reads(PREDICTED))) {
            Some(SpreadKind::Sigma)
        } else if is_centrable && reads(LOWER) && reads(UPPER) {
            Some(SpreadKind::Interval)
        } else {
            (is_centrable && reads(QUANTILES)).then_some(SpreadKind::Quantiles)
        }
    }

    /// Whether `name` is the variable that measures its spread: `sigma` or `width`.
    pub(crate) fn has_spread_variable(&self, name: &VariableName) -> bool {
        self.find_spread_kind().is_some_and(|kind| kind.to_variable_name() == *name)
    }

    /// Whether its variables determine the whole forecast. A formula's `sigma` has no known shape.
    pub(crate) fn has_known_forecast(&self) -> bool {
        self.properties.forecast_family.is_some()
            || self.find_spread_kind().is_some_and(|kind| kind != SpreadKind::Sigma)
    }

    /// Returns the variable that measures its spread, unless its bindings or `bound_names` already
    /// determine any of that spread.
    pub(crate) fn find_unbound_spread(&self, bound_names: &[VariableName]) -> Option<VariableName> {
        let kind = self.find_spread_kind()?;
        let mut names = self.bindings.iter().map(|(name, _)| name).chain(bound_names);
        (!names.any(|name| kind.depends_on(name.as_str()))).then(|| kind.to_variable_name())
    }

    /// If it reads bounds or quantiles, returns it as a metric of their centre `p` and `width`.
    pub(crate) fn with_centred_interval(self) -> Self {
        let reads = |name| self.can_bind(&VariableName::new(name));
        if reads(WIDTH) {
            self
        } else if reads(LOWER) && reads(UPPER) {
            self.with_centred_variables(CENTRED_BOUNDS)
        } else if reads(QUANTILES) {
            self.with_centred_variables(CENTRED_QUANTILES)
        } else {
            self
        }
    }

    /// Reverses [`Self::with_centred_interval`].
    pub(crate) fn without_centred_interval(self) -> Self {
        self.with_centred_variables(&[])
    }

    fn with_centred_variables(mut self, variables: &'static [CentredVariable]) -> Self {
        Arc::make_mut(&mut self.arguments).centred_variables = variables;
        self
    }

    /// The variables that follow from `p` and `width`, in ascending order.
    pub(crate) fn centred_variables(&self) -> &'static [CentredVariable] {
        self.arguments.centred_variables
    }

    /// Whether its `lower` and `upper` follow from `p` and `width`.
    pub(crate) fn has_centred_bounds(&self) -> bool {
        self.centred_variables() == CENTRED_BOUNDS
    }

    /// Returns the columns of `inputs` that hold the outermost of its centred variables.
    pub(crate) fn select_outer_columns<'a>(
        &self,
        inputs: &MetricInputs<'a>,
    ) -> Option<[&'a [f64]; 2]> {
        let select_column = |&(name, _): &CentredVariable| {
            let own_level = parse_quantile_level(name)
                .map(|level| QuantileUse::Substitute { variable: name, level });
            let uses = self.properties.quantile_uses.iter().copied().chain(own_level);
            let mut columns = inputs.variables.iter();
            let mut quantiles =
                uses.filter(|usage| usage.replaced_variable() == name).filter_map(|usage| {
                    inputs.variables.iter().find(|column| usage.reads(column.name))
                });
            Some(quantiles.next().or_else(|| columns.find(|column| column.name == name))?.values)
        };
        let variables = self.centred_variables();
        Some([select_column(variables.first()?)?, select_column(variables.last()?)?])
    }

    /// Returns the bounds and quantiles of the forecast whose second argument is `forecast`. The
    /// loss may have a kink or a jump where the actual value equals one.
    pub(crate) fn list_forecast_bounds(&self, forecast: f64) -> Vec<f64> {
        let forecast = [forecast];
        let row = MetricInputs::new(&[0.0], &forecast);
        self.arguments.bind_columns(&row, &self.bindings, self.divisors, list_bounds)
    }

    /// Returns the metric with a display that omits the constant `name`.
    pub(crate) fn with_hidden_constant(mut self, name: &str) -> Self {
        Arc::make_mut(&mut self.display).constants.retain(|constant| constant.name != name);
        self
    }
}
