//! Dots with vertical intervals, over the diagonal on which they are expected.

use kurbo::Point;

use crate::grid::ScaledAxis;
use crate::render::panels::line_chart::LineSeries;
use crate::render::scene::StrokeStyle;
use crate::style::ColorRole;

pub struct ErrorBar {
    pub center: Point,
    pub bounds: Option<[f64; 2]>,
    pub is_highlighted: bool,
}

/// Builds the diagonal, the other `bars` and the highlighted ones. `axis` is both x and y.
pub fn build_error_bar_series(bars: &[ErrorBar], axis: &ScaledAxis) -> Vec<LineSeries> {
    let diagonal = LineSeries::unlabelled(
        vec![Point::new(axis.lo, axis.lo), Point::new(axis.hi, axis.hi)],
        StrokeStyle { dash: &[4.0, 3.0], ..StrokeStyle::new(ColorRole::Muted, 0.9) },
    );
    let build_series = |is_highlighted: bool, color: ColorRole| {
        let bars = bars.iter().filter(|bar| bar.is_highlighted == is_highlighted);
        // A NaN breaks the line between two intervals.
        let points = bars.clone().filter_map(|bar| {
            let [low, high] = bar.bounds?;
            Some(
                [low.max(axis.lo), high.min(axis.hi), f64::NAN]
                    .map(|y| Point::new(bar.center.x, y)),
            )
        });
        LineSeries {
            marker_points: bars.map(|bar| bar.center).collect(),
            ..LineSeries::unlabelled(points.flatten().collect(), StrokeStyle::new(color, 1.5))
        }
    };
    vec![
        diagonal,
        build_series(false, ColorRole::Series(0)),
        build_series(true, ColorRole::Series(1)),
    ]
}
