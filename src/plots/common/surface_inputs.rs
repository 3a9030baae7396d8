//! What the surface plots derive from their options: variables, constraints and rows.

use itertools::Itertools;

use super::interval_rows::{add_interval_columns, list_interval_metrics, list_interval_variables};
use super::plot_data::PlotData;
use crate::data::{DataOptions, PredictionReader, Predictions};
use crate::error::{
    Domain, Metric, PREDICTED, RESIDUAL, VariableName, VariableRequest, WIDTH, is_bound_or_quantile,
};
use crate::failure::{Result, bail_usage};
use crate::grid::ScaledAxis;
use crate::message::{CommandRef, OptionRef, message};
use crate::option::HasOptionGroup;
use crate::options::{
    AxisVariables, GridOptions, MapOptions, OverlayOptions, RangeConstraints, ScoreOptions,
    VariableSources, find_row_values,
};
use crate::plots::definition::PlotDefinition;
use crate::plots::plot::InapplicableOption;

/// The most flat panels in one figure.
pub const MAX_PANELS: usize = 16;

/// Returns the constraints of a grid that suits the plot's metrics and contains its marks.
pub fn build_mark_constraints<P>(plot: &P) -> RangeConstraints
where
    P: HasOptionGroup<MapOptions> + HasOptionGroup<Vec<Metric>>,
{
    let metrics: &Vec<Metric> = plot.group();
    HasOptionGroup::<MapOptions>::group(plot).build_range_constraints(metrics)
}

fn get_metrics(plot: &impl HasOptionGroup<Vec<Metric>>) -> &[Metric] {
    plot.group()
}

pub fn resolve_axes<P: PlotDefinition + HasOptionGroup<GridOptions>>(plot: &P) -> AxisVariables {
    HasOptionGroup::<GridOptions>::group(plot).resolve_axes(plot.group(), plot.list_axis_metrics())
}

pub fn describe_axis_sources<P>(plot: &P) -> VariableSources<'static>
where
    P: PlotDefinition + HasOptionGroup<GridOptions>,
{
    HasOptionGroup::<GridOptions>::group(plot)
        .describe_variable_sources(plot.group(), get_metrics(plot))
}

/// Validates the axes of a plot that may have rows. The range of a variable other than `a` and `p`
/// may come from those, so such axes are validated when the plot is built.
pub fn validate_overlay_axes<P>(plot: &P) -> Result<()>
where
    P: PlotDefinition + HasOptionGroup<GridOptions>,
{
    if resolve_axes(plot).are_actual_and_predicted() {
        plot.build_grid(None)?;
    }
    Ok(())
}

/// Rejects a metric of the classes −1 and 1, if `actual_axis` is drawn between its samples.
/// `has_tiles` is whether each sample is drawn as a tile.
pub fn validate_actual_axis(
    metrics: &[Metric],
    actual_axis: ScaledAxis,
    has_tiles: bool,
) -> Result<()> {
    let is_discrete = has_tiles && actual_axis.sample_count.is_some();
    match metrics.iter().find(|metric| metric.domain() == Some(Domain::Signs) && !is_discrete) {
        None => Ok(()),
        Some(metric) => bail_usage!(
            "{key} expects an actual value of -1 or 1, got a continuous axis of actual values. \
             Draw it against the margin with {curves}, or draw both classes with {heatmap} and \
             {actual} {predicted}.",
            key = metric.key().to_owned(),
            curves = CommandRef::new("curves"),
            heatmap = CommandRef::new("heatmap"),
            actual = OptionRef::with_value("actual", "-1:1:2"),
            predicted = OptionRef::with_value("predicted", "-3:3"),
        ),
    }
}

/// Returns the options of a flat surface plot that have no meaning on its axes.
pub fn find_options_inapplicable_to_axes<P>(plot: &P) -> Vec<InapplicableOption>
where
    P: PlotDefinition + HasOptionGroup<GridOptions> + HasOptionGroup<DataOptions>,
{
    let axes = resolve_axes(plot);
    let mut options = Vec::new();
    if !axes.is_default() {
        let reason = message!(
            "colours the two sides of the diagonal, so it needs the axes `a` and `p`, got `{x}` \
             and `{y}`.",
            x = axes.0[0].to_string(),
            y = axes.0[1].to_string()
        );
        options.extend(InapplicableOption::from_explicit_options(plot, &["signed"], reason));
    }
    let mut variables = HasOptionGroup::<DataOptions>::group(plot).column.iter();
    let is_on_axis = |name: &VariableName| {
        axes.0.contains(name)
            || (axes.find_index(WIDTH).is_some() && is_bound_or_quantile(name.as_str()))
    };
    if let Some(binding) = variables.find(|binding| !is_on_axis(&binding.variable)) {
        let name = &binding.variable;
        let reason = message!(
            "gives `{name}` a value for each row, so the metric has no one surface. Put it on an \
             axis with {axis}, or hold it with {set}.",
            name = name.to_string(),
            axis = OptionRef::with_value("y_axis", name),
            set = OptionRef::with_value("set", format!("{name}=VALUE"))
        );
        options.extend(InapplicableOption::from_explicit_options(plot, &["column"], reason));
    }
    options
}

/// Loads `provided_rows`, or the file of the plot's overlay options, if there is either. The rows
/// have a column for the variable on each axis.
pub fn load_overlay_data<'a, P>(
    plot: &P,
    provided_rows: Option<&'a Predictions<'a>>,
) -> Result<Option<PlotData<'a>>>
where
    P: PlotDefinition
        + HasOptionGroup<GridOptions>
        + HasOptionGroup<OverlayOptions>
        + HasOptionGroup<DataOptions>
        + HasOptionGroup<ScoreOptions>,
{
    let overlay: &OverlayOptions = plot.group();
    let scoring: &ScoreOptions = plot.group();
    let axes = resolve_axes(plot);
    let metrics = plot.resolve_metrics()?;
    let interval_metrics = list_interval_metrics(&metrics, &axes, plot.group());
    let is_derived = |name: &VariableName| {
        name.determines_prediction() || (*name == WIDTH && !interval_metrics.is_empty())
    };
    let variables = axes.0.iter().filter(|name| !name.is_predefined() && !is_derived(name));
    let mut variables = variables.cloned().map(VariableRequest::from).collect_vec();
    variables.extend(list_interval_variables(&interval_metrics));
    // An interval's residual is from its midpoint. Every other position or score needs `p`.
    if axes.find_index(PREDICTED).is_some() || !metrics.iter().all(Metric::has_centred_bounds) {
        variables.push(VariableName::predicted().into());
    }
    let reader = PredictionReader { variables: &variables, ..PredictionReader::new(plot.group()) };
    let Some(mut data) = PlotData::load(provided_rows, overlay.data.as_slice(), reader)? else {
        return Ok(None);
    };
    add_interval_columns(&mut data, &interval_metrics, &axes)?;
    add_axis_columns(&mut data, &axes)?;
    if scoring.skip_undefined {
        data.drop_undefined_rows(&metrics)?;
    }
    Ok(Some(data))
}

/// Computes each row's residual or margin, if an axis shows it. Fails if the rows have no values
/// for the variable on an axis.
fn add_axis_columns(data: &mut PlotData, axes: &AxisVariables) -> Result<()> {
    for name in &axes.0 {
        let rows = &*data.predictions;
        if (0..rows.predicted.len()).all(|model| find_row_values(rows, model, name).is_some()) {
            continue;
        }
        if !name.determines_prediction() {
            bail_usage!("expected rows with a value of `{name}`, which is on an axis, got none.");
        }
        let derive: fn(f64, f64) -> f64 =
            if *name == RESIDUAL { |a, p| a - p } else { |a, p| a * p };
        data.predictions.to_mut().derive_variable(name, derive);
    }
    Ok(())
}
