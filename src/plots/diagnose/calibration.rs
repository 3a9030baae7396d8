//! The calibration panel: the best forecast for each bin of predictions, against the prediction.

use itertools::Itertools;
use kurbo::Point;

use super::error_bars::{ErrorBar, build_error_bar_series};
use crate::analysis::{Calibration, Diagnosis, Finding};
use crate::failure::Result;
use crate::grid::{Grid2d, Scale, ScaledAxis};
use crate::options::{TextOptions, compute_padded_nice_range};
use crate::render::guides::annotations::AnnotationSupport;
use crate::render::guides::axes2d::{Axes2d, AxisSpec, format_axis_title};
use crate::render::labelled_field::TOOLTIP_DIGITS;
use crate::render::layout::{PanelHeading, PanelSpec};
use crate::render::panels::line_chart::{ChartHoverSource, LineChartPanel};
use crate::render::tooltip::hover_region::TooltipPoint;
use crate::style::NumberFormat;
use crate::util::text::format_count;

/// The axes are logarithmic if linear ones would put half the bins within this fraction of them.
const LOG_SCALE_THRESHOLD: f64 = 0.15;

pub fn build_calibration_panel(
    diagnosis: &Diagnosis,
    grid: &Grid2d,
    text: &TextOptions,
) -> Result<PanelSpec> {
    let bins = &diagnosis.calibration;
    let axis = build_calibration_axis(bins, grid)?;
    let value_format = text.value_unit();
    let is_miscalibrated = diagnosis.findings.contains(&Finding::Miscalibrated);
    let bars = bins.iter().filter(|bin| axis.contains(bin.predicted)).map(|bin| ErrorBar {
        center: Point::new(bin.predicted, bin.preferred),
        bounds: bin.has_interval().then_some([bin.low, bin.high]),
        is_highlighted: bin.off && is_miscalibrated,
    });
    let series = build_error_bar_series(&bars.collect_vec(), &axis);
    let [x_axis, y_axis] = ["Predicted", "Preferred"]
        .map(|name| AxisSpec::new(axis, value_format, format_axis_title(&None, name, axis.scale)));
    let axes = Axes2d::new(x_axis, y_axis).with_annotation_support(AnnotationSupport::Unsupported);
    let shown_bins =
        bins.iter().filter(|bin| axis.contains(bin.predicted) && axis.contains(bin.preferred));
    let tooltips = shown_bins.map(|bin| build_tooltip(bin, &axis, value_format)).collect_vec();

    let mut note = "By range of predictions, with 95% intervals.".to_owned();
    let untested_count = bins.iter().filter(|bin| !bin.has_interval()).count();
    if untested_count > 0 {
        note += &format!(" Too few independent rows for one: {untested_count}.");
    }
    if tooltips.len() < bins.len() {
        note += &format!(" Off the scale: {}.", bins.len() - tooltips.len());
    }
    let heading = PanelHeading::new("What the metric would have preferred")
        .with_note(note)
        .with_verdict(format_verdict(bins, is_miscalibrated));
    let chart = LineChartPanel {
        hover_source: ChartHoverSource::Points(tooltips),
        min_right_margin: 12.0,
        ..LineChartPanel::new(axes, series)
    };
    Ok(PanelSpec::new(chart).with_heading(heading))
}

fn build_tooltip(bin: &Calibration, axis: &ScaledAxis, value_format: NumberFormat) -> TooltipPoint {
    let format_value = |value| value_format.format_significant(value, TOOLTIP_DIGITS);
    let interval = if bin.has_interval() {
        format!("{} to {}", format_value(bin.low), format_value(bin.high))
    } else {
        "too few independent rows".to_owned()
    };
    let entries = [
        ("Predicted", format_value(bin.predicted)),
        ("Preferred", format_value(bin.preferred)),
        ("95% interval", interval),
        ("Rows", format_count(bin.rows)),
    ];
    let position = Point::new(axis.normalize(bin.predicted), axis.normalize(bin.preferred));
    TooltipPoint::new(position, entries)
}

fn format_verdict(bins: &[Calibration], is_miscalibrated: bool) -> String {
    match (bins.iter().filter(|bin| bin.off).count(), bins.len()) {
        (0, _) => "No range is clearly off the diagonal.".to_owned(),
        _ if !is_miscalibrated => "Too little off the diagonal to matter.".to_owned(),
        (1, 1) => "The predictions are clearly off the diagonal.".to_owned(),
        (off_count, bin_count) => {
            let verb = if off_count == 1 { "is" } else { "are" };
            format!("{off_count} of {bin_count} ranges {verb} clearly off the diagonal.")
        }
    }
}

/// Builds an axis that contains the bins whose predictions are on `grid`, which excludes outliers.
fn build_calibration_axis(bins: &[Calibration], grid: &Grid2d) -> Result<ScaledAxis> {
    let list_values = |bin: &Calibration| {
        let bounds = if bin.has_interval() { [bin.low, bin.high] } else { [bin.preferred; 2] };
        [bounds[0], bounds[1], bin.predicted]
    };
    let inlier_values =
        bins.iter().filter(|bin| grid.y.contains(bin.predicted)).flat_map(list_values);
    let (lo, hi) = inlier_values
        .minmax()
        .into_option()
        .or(bins.iter().flat_map(list_values).minmax().into_option())
        .unwrap_or_default();
    let median_prediction = bins[bins.len() / 2].predicted;
    let scale = match grid.y.scale {
        Scale::Linear
            if lo > 0.0
                && median_prediction - lo < LOG_SCALE_THRESHOLD * (hi - lo)
                && hi > 20.0 * lo =>
        {
            Scale::Log
        }
        scale if lo > scale.exclusive_lower_bound() => scale,
        _ => Scale::Linear,
    };
    let (lo, hi) = compute_padded_nice_range(lo, hi, 0.05, scale)?;
    Ok(ScaledAxis::from_bounds(lo, hi, scale))
}
