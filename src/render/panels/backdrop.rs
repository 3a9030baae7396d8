//! A shaded region behind the curves of a line chart.

use itertools::Itertools;
use kurbo::{Point, Rect};

use crate::grid::ScaledAxis;
use crate::render::guides::axes2d::build_area_transform;
use crate::render::guides::legend::LegendSwatch;
use crate::render::scene::{Canvas, StrokeStyle, build_polygon_path, build_polyline_path};
use crate::style::{ColorRole, Paint};

/// It is translucent, so that grid lines remain visible on it.
const FILL: Paint = Paint::Role(ColorRole::Muted, 0.13);
const OUTLINE: Paint = Paint::Role(ColorRole::Muted, 0.6);
const OUTLINE_WIDTH: f64 = 0.7;

pub enum ChartBackdrop {
    /// The area under points whose x is on the axis, and whose y is a fraction of the panel.
    Area(Vec<Point>),
    /// A vertical line at each of these x, with the span of all of them shaded.
    Band(Vec<f64>),
}

impl ChartBackdrop {
    pub const LEGEND_SWATCH: LegendSwatch = LegendSwatch::Color(FILL);

    /// Returns the shaded polygon and the lines, in page coordinates.
    fn project(&self, area: Rect, x_axis: &ScaledAxis) -> (Vec<Point>, Vec<Vec<Point>>) {
        let to_page = |x: f64, y: f64| {
            let x = x_axis.normalize(x.clamp(x_axis.lo, x_axis.hi));
            build_area_transform(area) * Point::new(x, y)
        };
        match self {
            Self::Area(points) => {
                let outline = points.iter().map(|point| to_page(point.x, point.y)).collect_vec();
                let baseline = [x_axis.hi, x_axis.lo].map(|x| to_page(x, 0.0));
                ([&outline[..], &baseline[..]].concat(), vec![outline])
            }
            Self::Band(values) => {
                let (lo, hi) = values.iter().copied().minmax().into_option().unwrap_or_default();
                let corners = [(lo, 0.0), (lo, 1.0), (hi, 1.0), (hi, 0.0)];
                let visible = values.iter().filter(|x| x_axis.contains(**x));
                let lines = visible.map(|x| vec![to_page(*x, 0.0), to_page(*x, 1.0)]);
                (corners.map(|(x, y)| to_page(x, y)).into(), lines.collect())
            }
        }
    }

    /// Draws the lines, and returns them.
    pub fn draw_lines(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        x_axis: &ScaledAxis,
    ) -> Vec<Vec<Point>> {
        let (_, lines) = self.project(area, x_axis);
        let stroke = StrokeStyle::new(OUTLINE, OUTLINE_WIDTH);
        canvas.stroke_shape(build_polyline_path(lines.clone()), stroke);
        lines
    }

    /// The fill goes over the labels of curves, whose backgrounds would otherwise show against it.
    pub fn draw_fill(&self, canvas: &mut Canvas, area: Rect, x_axis: &ScaledAxis) {
        let (polygon, _) = self.project(area, x_axis);
        canvas.fill_shape(build_polygon_path([polygon]), FILL);
    }
}
