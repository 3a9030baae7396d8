//! Locates rows that have bounds or quantiles on an axis of widths.

use std::iter::zip;

use itertools::{Itertools, izip};

use super::plot_data::PlotData;
use crate::data::{DataOptions, Predictions};
use crate::error::{Metric, RESIDUAL, VariableName, VariableRequest, WIDTH, list_column_variables};
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;
use crate::options::{AxisVariables, find_row_values};

/// Returns those of `metrics` whose bounds or quantiles give each row its position on an axis of
/// widths. There are none if `options` names a column of widths.
pub fn list_interval_metrics(
    metrics: &[Metric],
    axes: &AxisVariables,
    options: &DataOptions,
) -> Vec<Metric> {
    let is_derived = axes.find_index(WIDTH).is_some()
        && options.column.iter().all(|binding| binding.variable != WIDTH);
    let metrics = metrics.iter().filter(|metric| !metric.centred_variables().is_empty());
    metrics.filter(|_| is_derived).cloned().collect()
}

/// Returns the variables that the rows need for `interval_metrics`.
pub fn list_interval_variables(interval_metrics: &[Metric]) -> Vec<VariableRequest> {
    let metrics = interval_metrics.iter().cloned().map(Metric::without_centred_interval);
    list_column_variables(&metrics.collect_vec())
}

/// Gives each row its width, unless it has one. The residual of an interval is from its midpoint.
pub fn add_interval_columns(
    data: &mut PlotData,
    interval_metrics: &[Metric],
    axes: &AxisVariables,
) -> Result<()> {
    let Some(first_metric) = interval_metrics.first() else { return Ok(()) };
    let [width, residual] = [WIDTH, RESIDUAL].map(VariableName::new);
    let uses_midpoints = first_metric.has_centred_bounds() && axes.find_index(RESIDUAL).is_some();
    for model_index in 0..data.predictions.predicted.len() {
        let rows = &*data.predictions;
        if find_row_values(rows, model_index, &width).is_some() {
            continue;
        }
        let [lower, upper] = select_shared_bounds(rows, model_index, interval_metrics)?;
        let widths = zip(lower, upper).map(|(lower, upper)| upper - lower).collect();
        let residuals = uses_midpoints.then(|| {
            let rows = izip!(rows.actual(), lower, upper);
            rows.map(|(actual, lower, upper)| actual - lower.midpoint(*upper)).collect()
        });
        let rows = data.predictions.to_mut();
        rows.add_model_variable(&width, model_index, widths);
        if let Some(residuals) = residuals {
            rows.add_model_variable(&residual, model_index, residuals);
        }
    }
    Ok(())
}

/// Returns the lower and upper columns of one model. Fails unless all `metrics` read the same two.
fn select_shared_bounds<'a>(
    rows: &'a Predictions,
    model_index: usize,
    metrics: &[Metric],
) -> Result<[&'a [f64]; 2]> {
    let inputs = rows.select_inputs(model_index, 0..rows.len());
    let mut metric_bounds = Vec::new();
    for metric in metrics {
        let Some(bounds) = metric.select_outer_columns(&inputs) else {
            let variables = metric.centred_variables();
            bail_usage!(
                "expected `{lower}` and `{upper}` for the width of each row of `{model}`, got rows \
                 without both. Name their columns with {column}.",
                lower = variables[0].0,
                upper = variables[variables.len() - 1].0,
                model = rows.models()[model_index].clone(),
                column = OptionRef::new("column")
            );
        };
        metric_bounds.push(bounds);
    }
    if let Some(index) = metric_bounds.iter().position(|bounds| *bounds != metric_bounds[0]) {
        bail_usage!(
            "expected one width for each row, got different intervals for `{}` and `{}`. Draw \
             them separately.",
            metrics[0].key(),
            metrics[index].key()
        );
    }
    Ok(metric_bounds[0])
}
