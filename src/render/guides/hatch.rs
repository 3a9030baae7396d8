//! The hatch pattern for regions where the metric is undefined.

use kurbo::{Point, Rect};

use crate::render::scene::{Canvas, StrokeStyle, build_polyline_path};
use crate::style::{ColorRole, Paint, Rgb};

const STRIPE_SPACING: f64 = 6.0;

/// Fills `area` with stripes that descend to the right, so that they cross typical contour lines.
pub fn draw_hatch(canvas: &mut Canvas, area: Rect) {
    canvas.fill_shape(area, ColorRole::Pane);
    let offsets = (1..((area.width() + area.height()) / STRIPE_SPACING).ceil() as u32)
        .map(|stripe| f64::from(stripe) * STRIPE_SPACING - area.height());
    let stripes = offsets.map(|offset| {
        [offset.max(0.0), area.width().min(offset + area.height())]
            .map(|x| Point::new(area.x0 + x, area.y0 + x - offset))
    });
    canvas.stroke_shape(
        build_polyline_path(stripes),
        StrokeStyle::new(Paint::Fixed(Rgb::from_hex(0x868d96), 0.7), 0.6),
    );
}
