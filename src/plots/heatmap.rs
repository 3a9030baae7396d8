//! One coloured tile for each grid cell.

use super::common::cell_annotations::CellRequest;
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
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;
use crate::option::options;
use crate::options::{
    BandOptions, CellValue, ColorOptions, Digits, GridOptions, MapOptions, OverlayOptions,
    PageOptions, ScoreOptions, TextOptions, VariableOptions,
};
use crate::output::PlotOutput;
use crate::render::panels::surface2d::SurfaceMark;

options! {
    /// One coloured tile for each grid cell.
    pub struct Heatmap {
        /// A metric or a formula
        metric: Vec<Metric> = "rmsle" [with_short_flag('m').into_positional()],
        /// Write a number in each cell: its error, its count of rows, or its share of their loss
        annotate: Option<CellValue>
            [with_usage("With no value, it writes the error").with_implicit_value("error")],
        /// The decimals of the numbers that `annotate` writes
        digits: Option<Digits> = "chosen to suit the numbers",
    }
    with map: MapOptions, overlay: OverlayOptions, grid: GridOptions, color: ColorOptions,
        bands: BandOptions, variables: VariableOptions, text: TextOptions, page: PageOptions,
        reading: DataOptions, scoring: ScoreOptions;
}

define_plot! {
    Heatmap::new(metric),
    metadata: PlotMetadata {
        name: "heatmap",
        summary: "Draw one coloured tile for each grid cell",
        examples: &["hhp --range 0:15:0.2", "mae --range 1:5:1 --annotate", "mape --limits 0:100% --outside grey -o mape.svg"],
        metric_count_range: 1..=1,
        default_metrics: "rmsle",
        validate_metric: Metric::validate_has_surface_or_weights,
    },
    range_constraints: build_mark_constraints,
    variable_sources: describe_axis_sources,
    max_family_size: MAX_PANELS,
}

impl Plot for Heatmap {
    fn validate_axes(&self) -> Result<()> {
        validate_overlay_axes(self)
    }

    fn find_inapplicable_options(&self) -> Vec<InapplicableOption> {
        find_options_inapplicable_to_axes(self)
    }

    fn build(&self, rows: Option<&Predictions>) -> Result<PlotOutput> {
        if self.digits.is_some() && self.annotate.is_none() {
            bail_usage!(
                "{digits} sets the decimals of the numbers in the cells, so it needs {annotate}.",
                digits = OptionRef::new("digits"),
                annotate = OptionRef::new("annotate"),
            );
        }
        let decimal_count = self.digits.map(|digits| digits.0);
        let cell_request = self.annotate.map(|value| CellRequest { value, decimal_count });
        let data = load_overlay_data(self, rows)?;
        let metrics = self.resolve_metrics()?;
        let context = SurfacePlotContext::new(self, SurfaceMark::Heatmap, metrics, data.as_ref())?;
        build_family_output(context, "Heatmap", &self.bands.band_label, cell_request)
    }
}
