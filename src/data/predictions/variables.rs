//! The columns of `Predictions` that hold a metric's other variables.

use std::ops::Range;

use itertools::Itertools;

use super::Predictions;
use crate::data::value_columns::VariableColumn;
use crate::error::{Metric, MetricInputs, NamedColumn, VariableName, format_variable_hint};
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;

impl<'a> Predictions<'a> {
    /// Gives the variable `name` a value for each row, in every model.
    ///
    /// ```
    /// let rows = errsurf::Predictions::new(&[1.0, 5.0], [("flat", &[2.0; 2][..])])?;
    /// let rows = rows.with_variable("band", &[1.0, 2.0])?;
    /// let scores = rows.score(&["miss = abs(a - p) > band"], false)?;
    /// assert_eq!(scores.get("flat", "miss"), Some(0.5));
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Failure::Request`](crate::Failure::Request) unless there is one value for each row, or
    ///   if `name` is not a valid name or already has values.
    /// - [`Failure::Data`](crate::Failure::Data) if a value is not finite.
    pub fn with_variable(mut self, name: &str, values: &'a [f64]) -> Result<Self> {
        self.validate_column(name, values)?;
        let name: VariableName = name.parse()?;
        if name.is_predefined() || self.variable_names().any(|other| *other == name) {
            bail_usage!("the rows already have values of the variable `{name}`.");
        }
        let models = 0..self.predicted.len();
        self.variables.push(VariableColumn { name, models, values: values.into() });
        Ok(self)
    }

    /// Gives the variable `name` the value `derive(actual, predicted)` for each row of each model.
    pub(crate) fn derive_variable(&mut self, name: &VariableName, derive: fn(f64, f64) -> f64) {
        for model_index in 0..self.predicted.len() {
            let rows = self.actual.iter().zip(self.predicted[model_index].iter());
            let values = rows.map(|(actual, predicted)| derive(*actual, *predicted)).collect();
            self.add_model_variable(name, model_index, values);
        }
    }

    /// Gives the variable `name` a value for each row of one model.
    pub(crate) fn add_model_variable(
        &mut self,
        name: &VariableName,
        model_index: usize,
        values: Vec<f64>,
    ) {
        let models = model_index..model_index + 1;
        self.variables.push(VariableColumn { name: name.clone(), models, values: values.into() });
    }

    /// Fails if `metric` reads a variable that has neither a value nor a column.
    pub(crate) fn validate_has_variables(&self, metric: &Metric) -> Result<()> {
        // Stacked quantiles add their variables only to batches that have rows.
        if self.is_empty() {
            return Ok(());
        }
        let is_missing = |name: &VariableName, model_index: usize| {
            let columns =
                self.variables.iter().filter(|column| column.models.contains(&model_index));
            let available = columns.map(|column| &column.name);
            !available.clone().contains(name) && !metric.has_quantile_for(name, available)
        };
        let mut names = metric.list_column_variables().into_iter();
        match names.find(|name| (0..self.predicted.len()).any(|index| is_missing(name, index))) {
            None => self.validate_same_levels(metric),
            Some(name) => bail_usage!(
                "the variable `{name}` in `{key:.60}` has no value, and the rows have no column \
                 for it.{hint} Give it a value with {set}, or a column with {column}.",
                name = name.to_string(),
                key = metric.key().to_owned(),
                hint = format_variable_hint(&name),
                set = OptionRef::with_value("set", format!("{name}=VALUE")),
                column = OptionRef::new("column")
            ),
        }
    }

    /// The names of the variables that have a column. A name repeats if models have their own.
    pub(crate) fn variable_names(&self) -> impl Iterator<Item = &VariableName> + Clone {
        self.variables.iter().map(|column| &column.name)
    }

    /// Returns what a metric reads from the rows in `row_range`, for one model.
    pub(crate) fn select_inputs(
        &self,
        model_index: usize,
        row_range: Range<usize>,
    ) -> MetricInputs<'_> {
        let variables = self.variables.iter().filter(|column| column.models.contains(&model_index));
        let variables = variables.map(|column| NamedColumn {
            name: column.name.as_str(),
            values: &column.values[row_range.clone()],
        });
        MetricInputs {
            actual: &self.actual[row_range.clone()],
            predicted: &self.predicted[model_index][row_range.clone()],
            variables: variables.collect(),
        }
    }
}
