//! The options of `compare`, and the grid that they call for.

use crate::analysis::find_opposite_equal_error_prediction;
use crate::data::DataOptions;
use crate::error::Metric;
use crate::message::OptionRef;
use crate::option::options;
use crate::options::{
    ColorOptions, GridOptions, MapOptions, OverlayOptions, PageOptions, Pair, RangeConstraints,
    ScoreOptions, Style, TextOptions, VariableOptions,
};
use crate::plots::common::surface_inputs::{describe_axis_sources, resolve_axes};
use crate::plots::definition::{PlotDefinition, PlotMetadata, define_plot};

/// A prediction of equal error on the other side of the actual value widens the default range,
/// if its residual is at most this many times that of `through`.
const MAX_OPPOSITE_RESIDUAL_RATIO: f64 = 5.0;

options! {
    /// Contour panels side by side, or each metric's lines through one miss.
    pub struct Compare {
        /// Two or more metrics or formulas
        metric: Vec<Metric> [with_short_flag('m').into_positional()],
        /// Whether to draw bands, lines or both
        style: Option<Style> = "both",
        /// Draw one panel, with each metric's equal-error lines through this miss
        through: Option<Pair>,
        /// Give all panels one scale of error
        shared_scale: bool,
    }
    with map: MapOptions, overlay: OverlayOptions, grid: GridOptions, color: ColorOptions,
        variables: VariableOptions, text: TextOptions, page: PageOptions, reading: DataOptions,
        scoring: ScoreOptions;
}

define_plot! {
    Compare::new(metrics),
    metadata: PlotMetadata {
        name: "compare",
        summary: "Draw several metrics side by side",
        examples: &["mae mape rmsle", "mae mape rmsle --through 6,3"],
        metric_count_range: 2..=16,
        default_metrics: "rmsle",
        validate_metric: Metric::validate_has_surface,
    },
    range_constraints: build_range_constraints,
    variable_sources: describe_axis_sources,
}

fn build_range_constraints(plot: &Compare) -> RangeConstraints {
    let mut constraints = plot.map.build_range_constraints(&plot.metric);
    if let Some(Pair { actual, predicted }) = plot.through {
        constraints.add_point(OptionRef::new("through"), actual, predicted);
        if !resolve_axes(plot).is_default() {
            return constraints;
        }
        // An invalid metric is reported when the grid is built.
        let metrics = plot.resolve_metrics().unwrap_or_default();
        let max_residual = MAX_OPPOSITE_RESIDUAL_RATIO * (predicted - actual).abs();
        let opposites = metrics
            .iter()
            .filter_map(|metric| find_opposite_equal_error_prediction(metric, actual, predicted))
            // A range that starts at zero is not extended below it.
            .filter(|opposite| (opposite - actual).abs() <= max_residual && *opposite > 0.0);
        constraints.default_range_hints.extend(opposites);
    }
    constraints
}
