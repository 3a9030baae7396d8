//! Clips a surface's triangles at each level, and visits the resulting faces from far to near.

use itertools::{Itertools, iproduct};
use kurbo::Vec2;

use super::camera::{OrthographicCamera, Point3};
use crate::contour::SurfaceMesh;
use crate::grid::ScalarField;
use crate::numeric::bisect::BisectionBracket;
use crate::style::ColorScale;

/// The bisection steps that locate a level on a slope, and a discontinuity or a domain boundary.
const MIN_BISECTIONS: usize = 4;
const MAX_BISECTIONS: usize = 8;

#[derive(Clone, Copy)]
pub struct FaceVertex {
    pub x: f64,
    pub y: f64,
    pub is_on_diagonal: bool,
    pub projected: (i32, i32),
    value: f64,
    /// `None` where the field is undefined.
    band_index: Option<usize>,
}

pub struct FaceClipper<'a> {
    pub field: &'a dyn ScalarField,
    pub mesh: &'a SurfaceMesh,
    pub color_scale: &'a ColorScale,
    pub camera: &'a OrthographicCamera,
}

/// Returns the position of `value` on the z axis. A pole is clamped to the end of the scale.
pub fn normalize_z(scale: &ColorScale, value: f64) -> f64 {
    let (lo, hi) = scale.z_limits();
    if lo < hi { ((value - lo) / (hi - lo)).clamp(0.0, 1.0) } else { 0.5 }
}

impl FaceClipper<'_> {
    fn make_vertex(&self, x: f64, y: f64, value: f64, is_on_diagonal: bool) -> FaceVertex {
        FaceVertex {
            x,
            y,
            value,
            is_on_diagonal,
            band_index: (!value.is_nan()).then(|| self.color_scale.find_band_index(value)),
            projected: self.camera.project_fixed_point(Point3::new(
                x,
                y,
                normalize_z(self.color_scale, value),
            )),
        }
    }

    /// Calls `visit_face` with the corners and the band of each face in these cells.
    pub fn for_each_face(
        &self,
        columns: &[usize],
        rows: &[usize],
        mut visit_face: impl FnMut(&[FaceVertex], usize),
    ) {
        let SurfaceMesh { field: samples, x_positions, y_positions, .. } = self.mesh;
        let make_node = |column: usize, row: usize| {
            self.make_vertex(
                x_positions[column],
                y_positions[row],
                samples.value_at(column, row),
                samples.x[column] == samples.y[row],
            )
        };
        let find_node_range = |cells: &[usize]| {
            let (first, last) = (cells[0], cells[cells.len() - 1]);
            first.min(last)..first.max(last) + 2
        };
        let (column_range, row_range) = (find_node_range(columns), find_node_range(rows));
        let nodes = iproduct!(row_range.clone(), column_range.clone())
            .map(|(row, column)| make_node(column, row))
            .collect_vec();
        let get_node = |column: usize, row: usize| {
            nodes[(row - row_range.start) * column_range.len() + column - column_range.start]
        };
        for (&row, &column) in iproduct!(rows, columns) {
            // Cells are split parallel to y = x, which keeps a valley along that line smooth.
            let (low, high) = (get_node(column, row), get_node(column + 1, row + 1));
            let mut triangles =
                [[low, get_node(column + 1, row), high], [low, high, get_node(column, row + 1)]];
            if Vec2::new(high.y - low.y, low.x - high.x).dot(self.camera.viewer_direction) > 0.0 {
                triangles.reverse();
            }
            triangles.iter().for_each(|triangle| self.clip_triangle(triangle, &mut visit_face));
        }
    }

    fn clip_triangle(
        &self,
        triangle: &[FaceVertex; 3],
        visit_face: &mut impl FnMut(&[FaceVertex], usize),
    ) {
        let get_band = |corner: &FaceVertex| corner.band_index;
        if let Some(band) = triangle[0].band_index
            && triangle.iter().all(|corner| corner.band_index == Some(band))
        {
            return visit_face(triangle, band);
        }
        let mut remainder = self.split_polygon(triangle, f64::NEG_INFINITY).above;
        let (Some(first), Some(last)) = (
            remainder.iter().filter_map(get_band).min(),
            remainder.iter().filter_map(get_band).max(),
        ) else {
            return;
        };
        let mut pieces = Vec::new();
        for band in first..last {
            let PolygonSplit { below, vertical_face, above } =
                self.split_polygon(&remainder, self.color_scale.levels.thresholds()[band]);
            let vertical_band = vertical_face.iter().filter_map(get_band).max().unwrap_or(band);
            pieces.extend([(below, band), (vertical_face, vertical_band)]);
            remainder = above;
        }
        pieces.push((remainder, last));
        pieces.retain(|(corners, _)| corners.len() > 2);
        if pieces.is_empty() {
            return;
        }
        // A slope and the flat cap above it can hide each other.
        let compute_nearness = |corners: &[FaceVertex]| {
            corners
                .iter()
                .map(|corner| Vec2::new(corner.x, corner.y).dot(self.camera.viewer_direction))
                .sum::<f64>()
                / corners.len() as f64
        };
        if compute_nearness(&pieces[0].0) > compute_nearness(&pieces[pieces.len() - 1].0) {
            pieces.reverse();
        }
        pieces.iter().for_each(|(corners, band)| visit_face(corners, *band));
    }

    /// Clips the polygon `corners` at `level`, as in the Sutherland–Hodgman algorithm.
    fn split_polygon(&self, corners: &[FaceVertex], level: f64) -> PolygonSplit {
        let mut split = PolygonSplit::default();
        for (index, corner) in corners.iter().enumerate() {
            let next = corners.get(index + 1).unwrap_or(&corners[0]);
            let is_above = corner.value >= level;
            if is_above { &mut split.above } else { &mut split.below }.push(*corner);
            if is_above == (next.value >= level) {
                continue;
            }
            let [low, high] = if is_above {
                self.find_level_crossing(*next, *corner, level)
            } else {
                self.find_level_crossing(*corner, *next, level)
            };
            split.below.push(low);
            split.above.push(high);
            split.vertical_face.extend(if is_above { [high, low] } else { [low, high] });
        }
        split.vertical_face.dedup_by_key(|corner| corner.projected);
        split
    }

    /// Returns the vertices just below and just above `level`, which coincide unless the field
    /// jumps there. Both faces of an edge get the same result, since both order its ends by value.
    fn find_level_crossing(
        &self,
        below: FaceVertex,
        above: FaceVertex,
        level: f64,
    ) -> [FaceVertex; 2] {
        let is_on_diagonal = below.is_on_diagonal && above.is_on_diagonal;
        let mut bracket = BisectionBracket { false_end: below, true_end: above };
        let interpolate = |bracket: &BisectionBracket<FaceVertex>, fraction: f64| {
            let (start, end) = (&bracket.false_end, &bracket.true_end);
            (start.x + (end.x - start.x) * fraction, start.y + (end.y - start.y) * fraction)
        };
        let is_jump = |bracket: &BisectionBracket<FaceVertex>| {
            let rise = bracket.true_end.value - bracket.false_end.value;
            rise.is_finite() && rise > 0.5 * (above.value - below.value)
        };
        // Bisect on the field itself, since it may be far from linear along the edge.
        let grid = &self.mesh.grid;
        for iteration in 0..MAX_BISECTIONS {
            if level.is_finite() && iteration >= MIN_BISECTIONS && !is_jump(&bracket) {
                break;
            }
            let (x, y) = interpolate(&bracket, 0.5);
            let value = self.field.evaluate_at(grid.x.denormalize(x), grid.y.denormalize(y));
            bracket.replace_endpoint(FaceVertex { x, y, value, ..below }, value >= level);
        }
        let BisectionBracket { false_end: start, true_end: end } = bracket;
        if is_jump(&bracket) {
            return [start, end].map(|side| self.make_vertex(end.x, end.y, side.value, false));
        }
        let fraction = (level - start.value) / (end.value - start.value);
        let (x, y) = interpolate(&bracket, if fraction.is_finite() { fraction } else { 1.0 });
        let value = if level.is_finite() { level } else { end.value };
        [self.make_vertex(x, y, value, is_on_diagonal); 2]
    }
}

/// The parts of a polygon below a level or undefined, and at or above it, with any vertical face
/// between them.
#[derive(Default)]
struct PolygonSplit {
    below: Vec<FaceVertex>,
    vertical_face: Vec<FaceVertex>,
    above: Vec<FaceVertex>,
}
