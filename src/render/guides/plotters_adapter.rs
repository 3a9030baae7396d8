//! A plotters backend that draws onto a `Canvas`. plotters has integer coordinates, so it works in
//! subpixels of 1/16 pixel.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::ops::Range;

use kurbo::{Point, Rect};
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingErrorKind,
};

use super::ticks::AxisTick;
use crate::render::scene::{Canvas, StrokeStyle, build_polyline_path};
use crate::render::text::TextStyle;
use crate::style::ColorRole;

const SUBPIXELS_PER_PIXEL: f64 = 16.0;
pub const TICK_LENGTH: f64 = 3.5;

/// Polylines in the unit square, and their stroke.
pub type StrokedSeries = (Vec<Vec<Point>>, StrokeStyle);

/// Draws grid lines if `has_grid`, then both axes with their ticks, then `series`.
pub fn draw_axes_and_series(
    canvas: &mut Canvas,
    area: Rect,
    x_ticks: &[AxisTick],
    y_ticks: &[AxisTick],
    has_grid: bool,
    series: &[StrokedSeries],
) {
    let subpixels_per_unit = canvas.scale * SUBPIXELS_PER_PIXEL;
    let to_subpixels = |length: f64| (length * subpixels_per_unit).round() as i32;
    // Label areas position text but never clip it, so any size larger than the ticks works.
    let label_area_size = to_subpixels(4.0 * TICK_LENGTH).max(1);
    let tick_size = to_subpixels(TICK_LENGTH).max(1);
    let size = (
        (to_subpixels(area.width()) + label_area_size) as u32,
        (to_subpixels(area.height()) + label_area_size) as u32,
    );
    let origin = Point::new(area.x0 - f64::from(label_area_size) / subpixels_per_unit, area.y0);
    let canvas = RefCell::new(canvas);
    let stroke = Cell::new(StrokeStyle::new(ColorRole::GridLine, 0.6));
    let root = CanvasBackend { canvas: &canvas, stroke: &stroke, origin, subpixels_per_unit, size }
        .into_drawing_area();
    let draw_chart = || -> Result<(), DrawingAreaErrorKind<Infallible>> {
        let mut builder = ChartBuilder::on(&root);
        let mut chart = builder
            .x_label_area_size(label_area_size)
            .y_label_area_size(label_area_size)
            .build_cartesian_2d(FixedTickAxis(x_ticks), FixedTickAxis(y_ticks))?;
        if has_grid {
            chart.configure_mesh().disable_axes().draw()?;
        }
        stroke.set(StrokeStyle::new(ColorRole::Muted, 0.7));
        chart.configure_mesh().disable_mesh().set_all_tick_mark_size(tick_size).draw()?;
        for (lines, series_stroke) in series {
            stroke.set(*series_stroke);
            for line in lines {
                chart.draw_series(LineSeries::new(
                    line.iter().map(|point| (point.x, point.y)),
                    BLACK,
                ))?;
            }
        }
        Ok(())
    };
    draw_chart().expect("drawing to a canvas cannot fail");
}

/// An axis from 0 to 1 with its ticks already chosen.
struct FixedTickAxis<'a>(&'a [AxisTick]);

impl Ranged for FixedTickAxis<'_> {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, (from, to): (i32, i32)) -> i32 {
        from + (position * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        self.0.iter().map(|tick| tick.position).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for FixedTickAxis<'_> {
    fn format_ext(&self, position: &f64) -> String {
        self.0
            .iter()
            .find(|tick| tick.position == *position)
            .map(|tick| tick.label.clone())
            .unwrap_or_default()
    }
}

/// plotters' styles have no dashes or theme roles, so they are ignored and `stroke` is used.
struct CanvasBackend<'a, 'c> {
    canvas: &'a RefCell<&'c mut Canvas>,
    stroke: &'a Cell<StrokeStyle>,
    origin: Point,
    subpixels_per_unit: f64,
    size: (u32, u32),
}

type BackendResult = Result<(), DrawingErrorKind<Infallible>>;

impl CanvasBackend<'_, '_> {
    fn to_canvas_point(&self, (x, y): BackendCoord) -> Point {
        self.origin + kurbo::Vec2::new(x.into(), y.into()) / self.subpixels_per_unit
    }
}

impl DrawingBackend for CanvasBackend<'_, '_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> BackendResult {
        Ok(())
    }

    fn present(&mut self) -> BackendResult {
        Ok(())
    }

    /// Does nothing, because one subpixel is too small to see.
    fn draw_pixel(&mut self, _: BackendCoord, _: BackendColor) -> BackendResult {
        Ok(())
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
    ) -> BackendResult {
        self.draw_path([from, to], style)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        _: &S,
    ) -> BackendResult {
        self.canvas.borrow_mut().stroke_shape(
            build_polyline_path([path.into_iter().map(|coord| self.to_canvas_point(coord))]),
            self.stroke.get(),
        );
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &S,
        anchor: BackendCoord,
    ) -> BackendResult {
        let x_alignment = match style.anchor().h_pos {
            HPos::Left => 0.0,
            HPos::Center => 0.5,
            HPos::Right => 1.0,
        };
        let y_alignment = match style.anchor().v_pos {
            VPos::Top => 0.15,
            VPos::Center => 0.5,
            VPos::Bottom => 0.85,
        };
        TextStyle::NOTE.shape_line(text).draw(
            &mut self.canvas.borrow_mut(),
            self.to_canvas_point(anchor),
            (x_alignment, y_alignment),
        );
        Ok(())
    }
}
