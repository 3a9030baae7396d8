//! Filled bands of error, with labelled lines.

use super::common::surface_context::SurfacePlotContext;
use super::common::surface_figure::build_family_output;
use super::common::surface_inputs::{
    MAX_PANELS, build_mark_constraints, describe_axis_sources, find_options_inapplicable_to_axes,
    load_overlay_data, validate_overlay_axes,
};
use super::definition::{PlotDefinition, PlotMetadata, define_plot};
use super::plot::{InapplicableOption, Plot};
use crate::data::{DataOptions, Predictions};
use crate::error::Metric;
use crate::failure::Result;
use crate::option::options;
use crate::options::{
    BandOptions, ColorOptions, GridOptions, MapOptions, OverlayOptions, PageOptions, ScoreOptions,
    Style, TextOptions, VariableOptions,
};
use crate::output::PlotOutput;
use crate::render::panels::surface2d::SurfaceMark;

options! {
    /// Filled bands of error, with labelled lines.
    pub struct Contour {
        /// A metric or a formula
        metric: Vec<Metric> = "rmsle" [with_short_flag('m').into_positional()],
        /// Whether to draw bands, lines or both
        style: Option<Style> = "both",
    }
    with map: MapOptions, overlay: OverlayOptions, grid: GridOptions, color: ColorOptions,
        bands: BandOptions, variables: VariableOptions, text: TextOptions, page: PageOptions,
        reading: DataOptions, scoring: ScoreOptions;
}

define_plot! {
    Contour::new(metric),
    metadata: PlotMetadata {
        name: "contour",
        summary: "Draw bands of error with labelled lines",
        examples: &[
            "hhp --mark 2,1 --mark 15,14",
            "log-rmse --range 10k:1M --scale log -o prices.svg",
            "huber --x-axis residual=-3:3 --y-axis delta=0.1:3",
        ],
        metric_count_range: 1..=1,
        default_metrics: "rmsle",
        validate_metric: Metric::validate_has_surface,
    },
    range_constraints: build_mark_constraints,
    variable_sources: describe_axis_sources,
    max_family_size: MAX_PANELS,
}

impl Plot for Contour {
    fn validate_axes(&self) -> Result<()> {
        validate_overlay_axes(self)
    }

    fn find_inapplicable_options(&self) -> Vec<InapplicableOption> {
        find_options_inapplicable_to_axes(self)
    }

    fn build(&self, rows: Option<&Predictions>) -> Result<PlotOutput> {
        let surface_mark = SurfaceMark::Contours(self.style.unwrap_or_default());
        let data = load_overlay_data(self, rows)?;
        let metrics = self.resolve_metrics()?;
        let context = SurfacePlotContext::new(self, surface_mark, metrics, data.as_ref())?;
        build_family_output(context, "Contour plot", &self.bands.band_label, None)
    }
}
