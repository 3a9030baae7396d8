//! The shapes and sizes of scatter markers.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use kurbo::Vec2;

use crate::render::scene::MarkerShape;

pub const OFF_SCALE_RADIUS: f64 = 4.2;

/// Series differ in shape as well as colour. Triangles are reserved for points off the scale.
pub fn make_point_marker(series_index: usize, radius: f64) -> MarkerShape {
    let (vertex_count, angle, radius_factor) =
        [(0, 0.0, 1.0), (4, 0.0, 1.3), (4, FRAC_PI_4, 1.25), (5, -FRAC_PI_2, 1.2)]
            [series_index % 4];
    MarkerShape { vertex_count, angle, radius: radius * radius_factor }
}

pub fn make_cluster_marker(series_index: usize, count: u32) -> MarkerShape {
    make_point_marker(series_index, 2.4 + 1.1 * f64::from(count).ln())
}

pub fn make_off_scale_marker(direction: Vec2) -> MarkerShape {
    MarkerShape { vertex_count: 3, angle: direction.atan2(), radius: OFF_SCALE_RADIUS }
}

/// Sizes a dot for each series in each bin, by the logarithm of its count.
pub struct BinnedDotScale {
    pub cell_size: f64,
    series_count: usize,
    /// The base-10 logarithm of the count that has the largest dot.
    pub decade_count: u32,
}

impl BinnedDotScale {
    /// `point_count` is the number of points in each series.
    pub fn new(point_count: usize, series_count: usize, panel_count: usize) -> Self {
        // Coarser where there are more dots to a cell or more panels, which bounds a file's size.
        let cell_size = 5.5 * ((series_count * panel_count.div_ceil(6)) as f64).sqrt().min(2.5);
        Self {
            cell_size,
            series_count,
            decade_count: point_count.ilog10().saturating_sub(1).max(2),
        }
    }

    /// Returns `count` in half decades, rounded.
    pub fn compute_size_class(&self, count: u32) -> u32 {
        ((2.0 * f64::from(count).log10()).round() as u32).min(2 * self.decade_count)
    }

    pub fn make_marker(&self, size_class: u32) -> MarkerShape {
        let max_radius = self.cell_size * if self.series_count == 1 { 0.56 } else { 0.3 };
        MarkerShape::circle(
            0.7 + (max_radius - 0.7) * f64::from(size_class) / f64::from(2 * self.decade_count),
        )
    }

    /// Returns an offset that keeps one series from hiding another. A single point has none.
    pub fn compute_series_offset(&self, series_index: usize, count: u32) -> Vec2 {
        let direction =
            Vec2::from_angle(FRAC_PI_4 + TAU * series_index as f64 / self.series_count as f64);
        if self.series_count == 1 || count == 1 {
            Vec2::ZERO
        } else {
            direction * self.cell_size * 0.3
        }
    }
}
