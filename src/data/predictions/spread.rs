//! The columns of `Predictions` that hold each model's spread.

use std::borrow::Cow;

use itertools::Itertools;

use super::Predictions;
use crate::error::{LOWER, Metric, PREDICTED, QUANTILES, UPPER, VariableName};
use crate::failure::{Result, bail_usage};

impl Predictions<'_> {
    pub(crate) fn find_variable(&self, model_index: usize, name: &str) -> Option<&[f64]> {
        let mut columns = self.variables.iter();
        columns
            .find(|column| column.name == name && column.models.contains(&model_index))
            .map(|column| &*column.values)
    }

    /// Returns the quantiles that bound the central interval of `level`, or `lower` and `upper` if
    /// `level` is `None`.
    pub(crate) fn find_bounds(
        &self,
        model_index: usize,
        level: Option<f64>,
    ) -> Option<[&[f64]; 2]> {
        let [lower, upper] = match level {
            Some(level) => [-0.5, 0.5].map(|side| VariableName::quantile(0.5 + side * level)),
            None => [LOWER, UPPER].map(VariableName::new),
        };
        let find_values = |name: VariableName| self.find_variable(model_index, name.as_str());
        Some([find_values(lower)?, find_values(upper)?])
    }

    /// Returns the levels of a model's quantiles, in ascending order.
    pub(crate) fn list_quantile_levels(&self, model_index: usize) -> Vec<f64> {
        let columns = self.variables.iter().filter(|column| column.models.contains(&model_index));
        let levels = columns.filter_map(|column| column.name.quantile_level());
        levels.sorted_by(f64::total_cmp).collect()
    }

    /// Fails if `metric` averages over all quantiles, and the models have different levels.
    pub(super) fn validate_same_levels(&self, metric: &Metric) -> Result<()> {
        if !metric.list_column_variables().iter().any(|name| *name == QUANTILES) {
            return Ok(());
        }
        let levels = (0..self.predicted.len()).map(|index| self.list_quantile_levels(index));
        let levels = levels.collect_vec();
        if let Some(index) = levels.iter().position(|other| *other != levels[0]) {
            bail_usage!(
                "{} compares models only at the same quantile levels, but `{}` has {} and `{}` has \
                 {}. Score them separately, or with pinball at a level that they share.",
                metric.key(),
                self.models()[0],
                levels[0].iter().join(", "),
                self.models()[index],
                levels[index].iter().join(", ")
            );
        }
        Ok(())
    }

    /// Returns the rows of a single model with only the variables that `metric` reads. A quantile
    /// that it scores as the prediction becomes the prediction.
    pub(crate) fn restrict_to_metric(&self, metric: &Metric) -> Cow<'_, Self> {
        if self.variables.is_empty() {
            return Cow::Borrowed(self);
        }
        let mut rows = self.clone();
        let requests = metric.list_variable_requests();
        let point_requests = requests.iter().filter(|request| request.name == PREDICTED);
        if let Ok(request) = point_requests.exactly_one()
            && let Some(index) = rows.variables.iter().position(|c| request.accepts(&c.name))
        {
            rows.predicted[0] = rows.variables.remove(index).values;
        }
        rows.variables.retain(|column| requests.iter().any(|r| r.accepts(&column.name)));
        Cow::Owned(rows)
    }
}
