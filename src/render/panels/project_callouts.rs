//! Positions a panel's callouts once its plot area is known.

use kurbo::Rect;

use crate::render::guides::axes2d::Axes2d;
use crate::render::guides::callouts::Callout;

/// Returns `callouts` with their anchors converted from data coordinates to page coordinates.
pub fn project_callouts(callouts: &[Callout], axes: &Axes2d, area: Rect) -> Vec<Callout> {
    let projected = callouts.iter().map(|callout| Callout {
        anchor: axes.to_page_point(area, callout.anchor.x, callout.anchor.y),
        ..callout.clone()
    });
    projected.collect()
}
