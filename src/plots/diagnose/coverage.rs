//! The coverage panels: the fraction of the actual values in each interval, against its level.

use kurbo::Point;

use super::error_bars::{ErrorBar, build_error_bar_series};
use crate::analysis::Coverage;
use crate::grid::{Scale, ScaledAxis};
use crate::render::guides::annotations::AnnotationSupport;
use crate::render::guides::axes2d::{Axes2d, AxisSpec};
use crate::render::layout::{PanelHeading, PanelSpec};
use crate::render::panels::line_chart::{ChartHoverSource, LineChartPanel};
use crate::render::panels::table::{TableBar, TablePanel, TablePanelRow};
use crate::render::tooltip::hover_region::TooltipPoint;
use crate::report::coverage::{
    describe_assumed_shape, format_level, format_rate, format_rate_interval, format_verdict,
};
use crate::style::{ColorRole, NumberFormat};
use crate::util::text::format_count;

const MAX_TABLE_ROWS: usize = 12;

pub fn build_coverage_panel(intervals: &[Coverage]) -> PanelSpec {
    let axis = ScaledAxis::from_bounds(0.0, 1.0, Scale::Linear);
    let bars = intervals.iter().map(|interval| ErrorBar {
        center: Point::new(interval.level, interval.observed),
        bounds: interval.has_interval().then_some([interval.low, interval.high]),
        is_highlighted: interval.off,
    });
    let series = build_error_bar_series(&Vec::from_iter(bars), &axis);
    let [x_axis, y_axis] = ["Level of the interval", "Actual values inside"]
        .map(|title| AxisSpec::new(axis, NumberFormat::Percent, title));
    let axes = Axes2d::new(x_axis, y_axis).with_annotation_support(AnnotationSupport::Unsupported);

    let has_bars = intervals.iter().any(Coverage::has_interval);
    let mut sentences = vec!["Below the diagonal, an interval covers too little.".to_owned()];
    sentences.extend(has_bars.then(|| "Bars are 95% confidence intervals.".to_owned()));
    sentences.extend(describe_assumed_shape(intervals));
    let heading = PanelHeading::new("Coverage by level")
        .with_note(sentences.join(" "))
        .with_verdict(format_verdict(intervals));
    let chart = LineChartPanel {
        hover_source: ChartHoverSource::Points(intervals.iter().map(build_tooltip).collect()),
        min_right_margin: 12.0,
        ..LineChartPanel::new(axes, series)
    };
    PanelSpec::new(chart).with_heading(heading)
}

fn build_tooltip(interval: &Coverage) -> TooltipPoint {
    let entries = [
        ("Level", format_level(interval.level)),
        ("Inside", format_rate(interval.observed)),
        ("95% interval", format_rate_interval(interval)),
        ("Rows", format_count(interval.rows)),
    ];
    TooltipPoint::new(Point::new(interval.level, interval.observed), entries)
}

pub fn build_coverage_table(intervals: &[Coverage]) -> PanelSpec {
    let stride = intervals.len().div_ceil(MAX_TABLE_ROWS);
    let rows = intervals.iter().step_by(stride).map(|interval| TablePanelRow {
        leading_cells: vec![format_level(interval.level)],
        bars: vec![TableBar {
            value: interval.observed,
            label: format_rate(interval.observed),
            paint: ColorRole::Series(0).into(),
        }],
        trailing_cells: vec![format_rate_interval(interval)],
    });
    let table = TablePanel {
        leading_headers: vec!["Level"],
        bar_series: vec![("inside", ColorRole::Series(0).into())],
        trailing_headers: vec!["95% interval"],
        rows: rows.collect(),
        has_data_names: false,
    };
    let note = if stride > 1 { format!("One level in {stride} is listed.") } else { String::new() };
    PanelSpec::new(table).with_heading(PanelHeading::new("The intervals").with_note(note))
}
