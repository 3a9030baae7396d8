//! Orthographic projection from the plot's box to the page.

use kurbo::{Point, Vec2};
use plotters::coord::ranged3d::{ProjectionMatrix, ProjectionMatrixBuilder};

/// The box's height, relative to a floor of 1 by 1.
const BOX_HEIGHT: f64 = 0.62;
/// plotters projects to integers, so coordinates are multiplied by this.
const FIXED_POINT_SCALE: f64 = 1e6;

/// A point in the plot's box. Each coordinate is from 0 to 1, and `z` is up.
#[derive(Clone, Copy, Default)]
pub struct Point3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Point3 {
    pub const CENTER: Self = Self::new(0.5, 0.5, 0.5);

    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// Sets the coordinate at `axis_index`: 0 for x, 1 for y, or 2 for z.
    pub fn with_coordinate(mut self, axis_index: usize, value: f64) -> Self {
        *[&mut self.x, &mut self.y, &mut self.z][axis_index] = value;
        self
    }
}

#[derive(Clone, Copy)]
pub struct OrthographicCamera {
    matrix: ProjectionMatrix,
    /// The unit vector towards the viewer, in the plane of the floor.
    pub viewer_direction: Vec2,
    pub elevation: f64,
    pub zoom: f64,
    pub origin: Point,
}

impl OrthographicCamera {
    /// Angles are in degrees, as in matplotlib: at azimuth 0 the viewer is on the positive x axis.
    pub fn new(azimuth: f64, elevation: f64) -> Self {
        let mut builder = ProjectionMatrixBuilder::new();
        (builder.yaw, builder.pitch, builder.scale) =
            ((azimuth + 90.0).to_radians(), elevation.to_radians(), FIXED_POINT_SCALE);
        Self {
            matrix: builder.into_matrix(),
            viewer_direction: Vec2::from_angle(azimuth.to_radians()),
            elevation: elevation.to_radians(),
            zoom: 1.0,
            origin: Point::ZERO,
        }
    }

    /// Projects to integers, so that the edges that faces share compare equal.
    pub fn project_fixed_point(&self, Point3 { x, y, z }: Point3) -> (i32, i32) {
        self.matrix * (x - 0.5, z * BOX_HEIGHT, 0.5 - y)
    }

    pub fn convert_fixed_point_to_page(&self, (x, y): (i32, i32)) -> Point {
        self.origin + Vec2::new(x.into(), y.into()) * (self.zoom / FIXED_POINT_SCALE)
    }

    pub fn project_point(&self, point: Point3) -> Point {
        self.convert_fixed_point_to_page(self.project_fixed_point(point))
    }

    /// Returns the point that is `distance` nearer to the viewer and has the same projection.
    pub fn move_toward_viewer(&self, Point3 { x, y, z }: Point3, distance: f64) -> Point3 {
        let floor_offset = self.viewer_direction * self.elevation.cos() * distance;
        let z_offset = self.elevation.sin() * distance / BOX_HEIGHT;
        Point3::new(x + floor_offset.x, y + floor_offset.y, z + z_offset)
    }
}
