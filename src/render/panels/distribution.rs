//! A distribution of outcomes, with a labelled vertical line at each marked forecast.

use itertools::Itertools;
use kurbo::{Insets, Point, Rect, Size};

use crate::failure::Result;
use crate::render::guides::axes2d::{Axes2d, build_area_transform, clip_to_unit_square};
use crate::render::guides::curve_labels::compute_label_centers;
use crate::render::layout::Panel;
use crate::render::panel_facts::PanelFacts;
use crate::render::scene::{Canvas, StrokeStyle, build_polygon_path, build_polyline_path};
use crate::render::text::{ALIGN_TOP, TextBlock, TextStyle};
use crate::style::{ColorRole, Paint, SeriesOrder};

/// The height of the leader line from a label to its forecast.
const LEADER_HEIGHT: f64 = 16.0;
const LABEL_GAP: f64 = 9.0;

/// In data coordinates.
pub enum DistributionMark {
    Density(Vec<Point>),
    Bars(Vec<Rect>),
}

pub struct ForecastMarker {
    /// Determines its colour and dashes.
    pub series_index: usize,
    /// The interval that it marks, clipped to the axis. The ends are equal for a single forecast.
    pub x_range: [f64; 2],
    pub name: String,
    pub value_text: String,
}

pub struct DistributionPanel {
    pub axes: Axes2d,
    pub distribution: DistributionMark,
    pub forecast_markers: Vec<ForecastMarker>,
    pub series_order: SeriesOrder,
    pub facts: Vec<PanelFacts>,
}

/// A marker's wrapped text. `anchor_x` is measured from the left of the plot area.
struct ForecastLabel<'a> {
    marker: &'a ForecastMarker,
    anchor_x: f64,
    name: TextBlock,
    value: TextBlock,
}

impl ForecastLabel<'_> {
    fn size(&self) -> Size {
        let width = self.name.width().max(self.value.width()) + LABEL_GAP;
        Size::new(width, self.name.height() + self.value.height())
    }
}

impl DistributionPanel {
    /// Returns the labels from left to right, for a plot area of `width`.
    fn build_labels(&self, width: f64) -> Vec<ForecastLabel<'_>> {
        let wrap_width = (width / self.forecast_markers.len() as f64 - LABEL_GAP).max(64.0);
        let labels = self.forecast_markers.iter().map(|marker| {
            let style = TextStyle::LABEL.with_paint(ColorRole::SeriesLabel(marker.series_index));
            let [start, end] = marker.x_range.map(|end| self.axes.x.normalize(end));
            ForecastLabel {
                marker,
                anchor_x: start.midpoint(end) * width,
                name: style.wrap_text(&marker.name, wrap_width),
                value: TextStyle { is_bold: true, ..style }
                    .wrap_text(&marker.value_text, wrap_width),
            }
        });
        labels.sorted_by(|a, b| a.anchor_x.total_cmp(&b.anchor_x)).collect()
    }

    fn draw_distribution(&self, canvas: &mut Canvas, area: Rect) {
        let Axes2d { x, y, .. } = &self.axes;
        let normalize =
            |point: Point| Point::new(x.normalize(point.x).clamp(0.0, 1.0), y.normalize(point.y));
        let to_page_point =
            |point: Point| build_area_transform(area) * Point::new(point.x, point.y.min(1.0));
        let outline_stroke = StrokeStyle::new(ColorRole::Muted, 0.8);
        match &self.distribution {
            DistributionMark::Density(points) => {
                let baseline = [Point::new(1.0, 0.0), Point::ZERO];
                let ring = points.iter().copied().map(normalize).chain(baseline).map(to_page_point);
                canvas.fill_shape(build_polygon_path([ring]), ColorRole::GridLine);
                let outline = clip_to_unit_square(points.iter().copied().map(normalize));
                let outline = outline.into_iter().map(|piece| piece.into_iter().map(to_page_point));
                canvas.stroke_shape(build_polyline_path(outline), outline_stroke);
            }
            DistributionMark::Bars(bars) => {
                let rings = bars.iter().map(|&Rect { x0, y0, x1, y1 }| {
                    [(x0, y0), (x0, y1), (x1, y1), (x1, y0)]
                        .map(|point| to_page_point(normalize(point.into())))
                });
                canvas.draw_shape(
                    build_polygon_path(rings),
                    Some(ColorRole::GridLine.into()),
                    Some(StrokeStyle { width: 0.6, ..outline_stroke }),
                );
            }
        }
    }

    fn draw_forecast_markers(&self, canvas: &mut Canvas, area: Rect) {
        let labels = self.build_labels(area.width());
        let extents = labels.iter().map(|label| (label.anchor_x, label.size().width)).collect_vec();
        for (label, center_x) in labels.iter().zip(compute_label_centers(&extents, area.width())) {
            let (anchor_x, center_x) = (area.x0 + label.anchor_x, area.x0 + center_x);
            let [start, end] =
                label.marker.x_range.map(|end| self.axes.to_page_point(area, end, 0.0).x);
            let stroke =
                StrokeStyle { width: 1.5, ..StrokeStyle::for_series(label.marker.series_index) };
            let mut lines = vec![[(start, area.y1), (start, area.y0)]];
            if start < end {
                let fill = Paint::Role(ColorRole::Series(label.marker.series_index), 0.16);
                canvas.fill_shape(Rect::new(start, area.y0, end, area.y1), fill);
                lines
                    .extend([[(end, area.y1), (end, area.y0)], [(start, area.y0), (end, area.y0)]]);
            }
            canvas.stroke_shape(
                build_polyline_path(lines.into_iter().map(|line| line.map(Point::from))),
                stroke,
            );
            let leader = [
                (anchor_x, area.y0),
                (anchor_x, area.y0 - 2.0),
                (center_x, area.y0 - LEADER_HEIGHT + 3.0),
                (center_x, area.y0 - LEADER_HEIGHT + 1.0),
            ];
            canvas.stroke_shape(
                build_polyline_path([leader.map(Point::from)]),
                StrokeStyle::new(stroke.paint, 0.9),
            );
            let top = area.y0 - LEADER_HEIGHT - label.size().height;
            label.name.draw(canvas, (center_x, top), ALIGN_TOP);
            label.value.draw(canvas, (center_x, top + label.name.height()), ALIGN_TOP);
        }
    }
}

impl Panel for DistributionPanel {
    fn axes_mut(&mut self) -> Option<&mut Axes2d> {
        Some(&mut self.axes)
    }

    fn measure_margins(&self, plot_size: Size) -> Insets {
        let margins = self.axes.measure_margins(plot_size);
        let heights = self
            .build_labels(plot_size.width)
            .into_iter()
            .map(|label| label.size().height + LEADER_HEIGHT);
        Insets { y0: heights.fold(margins.y0, f64::max), ..margins }
    }

    fn can_fit(&self, plot_size: Size, _: Size) -> bool {
        self.build_labels(plot_size.width).iter().map(|label| label.size().width).sum::<f64>()
            <= plot_size.width
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, _: Rect) -> Result<()> {
        canvas.series_order = self.series_order.clone();
        self.axes.draw(canvas, area, Some(&[]));
        self.draw_distribution(canvas, area);
        self.draw_forecast_markers(canvas, area);
        // The rules are labelled on the panel below.
        self.axes.draw_rules(canvas, area);
        self.facts.iter().for_each(|facts| canvas.add_panel_facts(area, facts.clone()));
        Ok(())
    }
}
