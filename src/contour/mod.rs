//! Contour levels, tracing and line shape, for any `ScalarField`.
//!
//! Traced points are normalized to the unit square, with x increasing rightwards and y upwards.

mod band_grid;
mod coarse_levels;
mod focus;
mod height_limits;
mod level_selection;
mod levels;
mod line_shape;
mod marching_squares;
mod mesh;
pub mod sampled_curve;
mod simplify;
mod surface_stats;
#[cfg(test)]
mod tests;

pub use coarse_levels::COARSE_LEVEL_COUNT;
pub use height_limits::HeightLimits;
pub use level_selection::{DEFAULT_LEVEL_COUNT, MAX_LEVEL_COUNT};
pub use levels::ContourLevels;
pub use line_shape::LineShape;
pub use marching_squares::{
    TracedContour, trace_contours, validate_contour_density, validate_mesh_resolution,
};
pub use mesh::SurfaceMesh;
pub use simplify::{compute_distance_to_segment, simplify_polyline};
pub use surface_stats::{FieldPoint, SurfaceStats};
