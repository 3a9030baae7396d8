//! The options of `slice`, and the grid that they call for.

use itertools::Itertools;

use crate::analysis::find_feature_offsets;
use crate::error::Metric;
use crate::failure::Result;
use crate::grid::Grid2d;
use crate::message::OptionRef;
use crate::option::options;
use crate::options::{
    GridOptions, Limits, Mark, PageOptions, RangeConstraints, RequiredValue, TextOptions,
    VariableOptions, VariableSources,
};
use crate::plots::definition::{PlotDefinition, PlotMetadata, define_plot};

/// A slice beyond the default range extends it to this multiple of the slice's actual value.
const RANGE_EXTENSION_FACTOR: f64 = 1.7;
const DEFAULT_RANGE_END: f64 = 15.0;
/// The default range reaches this multiple of the distance from the lowest slice to its kinks.
const FEATURE_PADDING_FACTOR: f64 = 1.25;

options! {
    /// Error against the prediction, at a few actual values.
    pub struct Slice {
        /// Metrics or formulas
        metric: Vec<Metric> = "rmsle" [with_short_flag('m').into_positional()],
        /// The values of the x variable to slice at, by default actual values
        at: Vec<f64> [with_placeholder("A,…").with_usage("such as 1,5,14")],
        /// Mark an actual value and a prediction, or the x and y variables, labelled with the error
        mark: Vec<Mark> [with_usage("Repeat for several")],
        /// The range of errors to show
        limits: Option<Limits>,
        /// Give all panels one scale of error
        shared_scale: bool,
    }
    with grid: GridOptions, variables: VariableOptions, text: TextOptions, page: PageOptions;
}

define_plot! {
    Slice::new(metrics),
    metadata: PlotMetadata {
        name: "slice",
        summary: "Draw error against the prediction at chosen actual values",
        examples: &["mae rmsle --at 1,5,14", "pinball:0.9 --at 8"],
        metric_count_range: 1..=16,
        default_metrics: "rmsle",
        validate_metric: Metric::validate_has_surface,
    },
    range_constraints: build_range_constraints,
    variable_sources: describe_variable_sources,
}

impl Slice {
    /// Builds the grid. The x variable is not drawn, so `at` can stand in for its range.
    pub(super) fn build_slice_grid(&self) -> Result<Grid2d> {
        let mut plot = self.clone();
        if let Some(axis) = plot.grid.x_axis.as_mut().filter(|axis| !axis.name.is_predefined())
            && let Some((min, max)) = self.at.iter().copied().minmax().into_option()
        {
            axis.range.get_or_insert_with(|| (min..=max + max.abs().max(1.0)).into());
        }
        plot.build_grid(None)
    }
}

fn describe_variable_sources(plot: &Slice) -> VariableSources<'_> {
    plot.grid.describe_variable_sources(&plot.variables, &plot.metric)
}

fn build_range_constraints(plot: &Slice) -> RangeConstraints {
    let require = |key, value| RequiredValue { option: OptionRef::new(key), value };
    let mut constraints = RangeConstraints::from_metrics(&plot.metric);
    for mark in &plot.mark {
        constraints.required_in_domain.push(require("mark", mark.actual));
        constraints.required_on_y_axis.push(require("mark", mark.predicted));
    }
    constraints.required_in_domain.extend(plot.at.iter().map(|value| require("at", *value)));
    if !plot.grid.resolve_axes(&plot.variables, &plot.metric).is_default() {
        return constraints;
    }
    let distant_values = plot.at.iter().filter(|actual| actual.abs() > DEFAULT_RANGE_END);
    constraints
        .default_range_hints
        .extend(distant_values.map(|actual| RANGE_EXTENSION_FACTOR * actual));
    if let Some(actual) = plot.at.iter().copied().reduce(f64::min) {
        // `build_grid` reports a failure to resolve them.
        let metrics = plot.resolve_metrics().unwrap_or_default();
        let offsets = metrics.iter().flat_map(|metric| find_feature_offsets(metric, actual));
        // A range that starts at zero is not extended below it.
        let offsets = offsets.filter(|offset| *offset > 0.0);
        constraints
            .default_range_hints
            .extend(offsets.map(|offset| actual + FEATURE_PADDING_FACTOR * offset));
    }
    constraints
}
