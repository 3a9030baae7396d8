//! The focus of a field: the point at which its straight contours converge.

use itertools::Itertools;
use kurbo::{Point, Vec2};

use crate::grid::{Grid2d, ScalarField};

const MAX_CHECKED_RAYS: usize = 8;
/// A focus is reported to six significant digits, so this is its relative error.
const FOCUS_RELATIVE_TOLERANCE: f64 = 1e-6;
/// In panel widths from the panel's centre.
const FAR_FOCUS_DISTANCE: f64 = 5.0;
const RELATIVE_ROUNDING_ERROR: f64 = 1e-13;
/// A ray starts this far from its contour, since a step function can take either value on it.
const RAY_START_OFFSET: f64 = 2e-3;

/// A straight segment of a contour, in the unit square.
#[derive(Clone, Copy)]
pub struct ContourSegment {
    pub midpoint: Point,
    /// From its start to its end.
    pub displacement: Vec2,
}

impl ContourSegment {
    pub fn compute_unit_normal(&self) -> Vec2 {
        self.displacement.turn_90().normalize()
    }
}

/// Returns the point nearest to the lines through `segments`, by weighted least squares. A short
/// segment, which may only cut a corner near a pole, has almost no weight.
pub fn find_least_squares_intersection(segments: &[ContourSegment]) -> Option<Point> {
    // The normal equations are [xx xy; xy yy] × focus = rhs.
    let [mut xx, mut xy, mut yy] = [0.0; 3];
    let mut rhs = Vec2::ZERO;
    for ContourSegment { midpoint, displacement } in segments {
        let normal = displacement.turn_90() * displacement.hypot2();
        xx += normal.x * normal.x;
        xy += normal.x * normal.y;
        yy += normal.y * normal.y;
        rhs += normal * normal.dot(midpoint.to_vec2());
    }
    let determinant = xx * yy - xy * xy;
    let focus = Point::new(
        (yy * rhs.x - xy * rhs.y) / determinant,
        (xx * rhs.y - xy * rhs.x) / determinant,
    );
    focus.is_finite().then_some(focus)
}

/// Whether `field` is constant along rays from `candidate`, in data coordinates, towards the
/// longest `segments`, as near to `candidate` as `grid` extends. This rejects a gentle curve that
/// looks straight.
pub fn is_focus(
    field: &dyn ScalarField,
    grid: &Grid2d,
    segments: &[ContourSegment],
    candidate: Point,
) -> bool {
    // Rays are straight in scaled coordinates, which the points below are in.
    let (x_scale, y_scale) = (grid.x.scale, grid.y.scale);
    let to_scaled = |x: f64, y: f64| Point::new(x_scale.transform(x), y_scale.transform(y));
    let to_data =
        |point: Point| (x_scale.inverse_transform(point.x), y_scale.inverse_transform(point.y));
    let is_visible = |point: Point| {
        let (x, y) = to_data(point);
        grid.x.contains(x) && grid.y.contains(y)
    };
    let focus = to_scaled(candidate.x, candidate.y);
    let focus_error = FOCUS_RELATIVE_TOLERANCE * focus.to_vec2().hypot();
    let is_focus_far = grid.normalize(candidate.x, candidate.y).distance(Point::new(0.5, 0.5))
        > FAR_FOCUS_DISTANCE;

    let is_constant_on_ray = |segment: &ContourSegment| {
        let position = segment.midpoint + segment.compute_unit_normal() * RAY_START_OFFSET;
        let start = to_scaled(grid.x.denormalize(position.x), grid.y.denormalize(position.y));
        let ray = start - focus;
        let near_start = [1e-4, 1e-3, 1e-2, 0.1, 0.3]
            .into_iter()
            .flat_map(|offset| [1.0 - offset, 1.0 + offset]);
        let near_focus = (1..110).step_by(2).map(|exponent| 10f64.powi(-exponent));
        let side_pairs = near_start.chain(near_focus).filter_map(|fraction| {
            let point = focus + ray * fraction;
            let position_tolerance = focus_error * (1.0 - fraction).abs()
                + RELATIVE_ROUNDING_ERROR * point.to_vec2().hypot();
            // Any smooth curve passes on the short visible part of a long ray, so such a ray is
            // also checked outside the grid.
            let is_checked = is_visible(point) || (is_focus_far && fraction > 0.5);
            if !is_checked || point.distance(focus) < 1e3 * position_tolerance {
                return None;
            }
            let normal = ray.turn_90().normalize() * position_tolerance;
            Some([point - normal, point + normal])
        });
        let points = std::iter::once(start).chain(side_pairs.flatten());
        let values = field.evaluate_points(points.map(to_data));
        let expected = values[0];
        let value_tolerance = 10.0 * RELATIVE_ROUNDING_ERROR * expected.abs();
        values[1..].as_chunks::<2>().0.iter().all(|sides| {
            let [a, b] = sides.map(|value| value - expected);
            !(a.min(b) > value_tolerance || a.max(b) < -value_tolerance)
        })
    };
    segments
        .iter()
        .sorted_by(|a, b| b.displacement.hypot2().total_cmp(&a.displacement.hypot2()))
        .take(MAX_CHECKED_RAYS)
        .all(is_constant_on_ray)
}
