//! Classification of a field's contours by their geometry on the axes as drawn.

use itertools::Itertools;
use kurbo::{Point, Vec2};

use super::focus::{ContourSegment, find_least_squares_intersection, is_focus};
use super::marching_squares::trace_contours;
use super::mesh::SurfaceMesh;
use super::simplify::simplify_polyline;
use crate::failure::Result;
use crate::grid::{Grid2d, ScalarField, ScaledAxis};
use crate::numeric::decimal::find_shortest_decimal_between;

/// A line that deviates by less than this fraction of the panel, about a pixel, looks straight.
const STRAIGHTNESS_TOLERANCE: f64 = 1e-3;
/// Far finer than a pixel, so that a focus well outside the panel is still located exactly.
const TRACE_TOLERANCE: f64 = 1e-9;
const SAMPLES_PER_AXIS: usize = 49;
/// Levels are subsampled to at most this many.
const MAX_TRACED_LEVELS: usize = 16;
/// The mesh cannot resolve contours within this distance of their focus.
const FOCUS_EXCLUSION_RADIUS: f64 = 3.0 / SAMPLES_PER_AXIS as f64;
/// In panel widths. A more distant focus cannot be located.
const MAX_FOCUS_DISTANCE: f64 = 1e3;
/// A focus that fails verification is estimated again within this fraction of the panel.
const REFINEMENT_HALF_WIDTH: f64 = 1e-4;

/// The shape of the lines of equal error, on the axes as drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LineShape {
    /// Straight and parallel.
    Parallel,
    /// Straight lines through this actual and predicted value.
    Converging(f64, f64),
    /// Neither parallel nor converging, but with no visible curvature. They may have corners.
    Straight,
    /// Visibly curved.
    Curved,
}

impl LineShape {
    /// Returns `None` if `field` is interpolated, or has no contour at any of `levels`.
    pub(crate) fn classify_contours(
        field: &dyn ScalarField,
        grid: &Grid2d,
        levels: &[f64],
    ) -> Result<Option<Self>> {
        if field.is_interpolated() {
            return Ok(None);
        }
        let [x, y] =
            [grid.x, grid.y].map(|axis| ScaledAxis::from_bounds(axis.lo, axis.hi, axis.scale));
        let stride = levels.len() / MAX_TRACED_LEVELS + 1;
        let levels = levels.iter().copied().step_by(stride).collect_vec();
        let contours = ContourSegments::trace(field, Grid2d { x, y }, &levels)?;
        let displacements = contours.segments.iter().map(|segment| segment.displacement);
        let Some(longest) = displacements.max_by(|a, b| a.hypot2().total_cmp(&b.hypot2())) else {
            return Ok(None);
        };
        let is_parallel = |segment| is_aligned_with(segment, longest.normalize() * 2.0);
        Ok(Some(if let Some(focus) = contours.find_verified_focus(field, &levels) {
            Self::Converging(focus.x, focus.y)
        } else if contours.segments.iter().all(is_parallel) {
            Self::Parallel
        } else if contours.has_curvature {
            Self::Curved
        } else {
            Self::Straight
        }))
    }
}

fn is_aligned_with(segment: &ContourSegment, direction: Vec2) -> bool {
    segment.displacement.cross(direction).abs()
        <= 2.0 * STRAIGHTNESS_TOLERANCE * direction.hypot().max(segment.displacement.hypot())
}

/// One level of a field, on a grid.
struct LevelSet<'a> {
    field: &'a dyn ScalarField,
    grid: &'a Grid2d,
    level: f64,
}

/// A segment of a simplified isoline.
#[derive(Clone, Copy)]
struct IsolineSegment {
    segment: ContourSegment,
    isoline_index: usize,
    is_whole_isoline: bool,
}

impl LevelSet<'_> {
    /// Returns, for each of `segments`, whether the field crosses the level within `tolerance` of
    /// three points in its middle.
    fn test_segments(&self, segments: &[IsolineSegment], tolerance: f64) -> Vec<bool> {
        const FRACTIONS: [f64; 3] = [-0.25, 0.0, 0.25];
        const OFFSETS: [f64; 7] = [-1.0, -1e-2, -1e-4, 0.0, 1e-4, 1e-2, 1.0];
        let Grid2d { x, y } = self.grid;
        let points = segments.iter().flat_map(|IsolineSegment { segment, .. }| {
            let normal = segment.compute_unit_normal() * tolerance;
            FRACTIONS.into_iter().flat_map(move |fraction| {
                let center = segment.midpoint + segment.displacement * fraction;
                OFFSETS.map(|offset| center + normal * offset)
            })
        });
        let values = (self.field)
            .evaluate_points(points.map(|point| (x.denormalize(point.x), y.denormalize(point.y))));
        let has_crossing =
            |values: &[f64]| !values.iter().map(|value| *value >= self.level).all_equal();
        (values.chunks(FRACTIONS.len() * OFFSETS.len()))
            .map(|segment_values| segment_values.chunks(OFFSETS.len()).all(has_crossing))
            .collect()
    }

    /// Simplifies `isolines`, and returns the segments that follow the level.
    fn select_segments(&self, isolines: &[Vec<Point>]) -> Vec<IsolineSegment> {
        let mut segments = Vec::new();
        for (isoline_index, isoline) in isolines.iter().enumerate() {
            let vertices = simplify_polyline(isoline, STRAIGHTNESS_TOLERANCE / 2.0);
            segments.extend(vertices.array_windows().map(|[start, end]| IsolineSegment {
                segment: ContourSegment {
                    midpoint: start.midpoint(*end),
                    displacement: *end - *start,
                },
                isoline_index,
                is_whole_isoline: vertices.len() == 2,
            }));
        }
        let is_on_level = self.test_segments(&segments, 2.0 * STRAIGHTNESS_TOLERANCE);
        std::iter::zip(segments, is_on_level)
            .filter_map(|(segment, is_on_level)| is_on_level.then_some(segment))
            .collect()
    }

    /// Whether some of `segments` are chords of a curve.
    fn has_curvature(&self, segments: &[IsolineSegment]) -> bool {
        let is_exact = self.test_segments(segments, 1e3 * TRACE_TOLERANCE);
        // A single chord between exact segments is only a corner that the mesh has cut.
        let has_adjacent_chords =
            std::iter::zip(segments.array_windows(), is_exact.array_windows()).any(
                |([first, second], is_exact)| {
                    first.isoline_index == second.isoline_index && *is_exact == [false; 2]
                },
            );
        let has_shallow_arc = || {
            let lines = segments.iter().copied().filter(|line| line.is_whole_isoline).collect_vec();
            self.test_segments(&lines, STRAIGHTNESS_TOLERANCE / 20.0).contains(&false)
        };
        has_adjacent_chords || has_shallow_arc()
    }
}

/// A field's contours, simplified to straight segments.
struct ContourSegments {
    grid: Grid2d,
    /// Excludes segments that only cut across a feature that the mesh does not resolve.
    segments: Vec<ContourSegment>,
    has_curvature: bool,
}

impl ContourSegments {
    fn trace(field: &dyn ScalarField, grid: Grid2d, levels: &[f64]) -> Result<Self> {
        let mesh = SurfaceMesh::new(field, &grid, SAMPLES_PER_AXIS, SAMPLES_PER_AXIS);
        let contours = trace_contours(field, &mesh, levels, 1.0 / TRACE_TOLERANCE)?;
        let mut segments = Vec::new();
        let mut has_curvature = false;
        for (contour, &level) in contours.iter().zip(levels) {
            let level_set = LevelSet { field, grid: &grid, level };
            let level_segments = level_set.select_segments(&contour.isolines);
            has_curvature = has_curvature || level_set.has_curvature(&level_segments);
            segments.extend(level_segments.iter().map(|isoline| isoline.segment));
        }
        Ok(Self { grid, segments, has_curvature })
    }

    /// Returns the normalized position that all segments point at, if there is one.
    fn estimate_focus(&self) -> Option<Point> {
        let focus = find_least_squares_intersection(&self.segments)?;
        let points_at_focus = |segment: &ContourSegment| {
            segment.midpoint.distance(focus) < FOCUS_EXCLUSION_RADIUS
                || is_aligned_with(segment, focus - segment.midpoint)
        };
        (focus.to_vec2().hypot() < MAX_FOCUS_DISTANCE && self.segments.iter().all(points_at_focus))
            .then_some(focus)
    }

    /// Returns the focus in data coordinates, if `field` is constant along rays from it. After
    /// each estimate that fails, the contours are traced again on a smaller grid around it.
    fn find_verified_focus(&self, field: &dyn ScalarField, levels: &[f64]) -> Option<Point> {
        let mut refined: Option<Self> = None;
        loop {
            let contours = refined.as_ref().unwrap_or(self);
            let Grid2d { x, y } = contours.grid;
            let estimate = contours.estimate_focus()?;
            let tolerance = 100.0 * TRACE_TOLERANCE * (1.0 + estimate.to_vec2().hypot2());
            let round_coordinate = |axis: &ScaledAxis, position: f64| {
                find_shortest_decimal_between(
                    axis.denormalize(position - tolerance),
                    axis.denormalize(position + tolerance),
                )
            };
            let focus =
                Point::new(round_coordinate(&x, estimate.x), round_coordinate(&y, estimate.y));
            if is_focus(field, &self.grid, &self.segments, focus) {
                return Some(focus);
            }
            let grid = Grid2d { x: zoom_axis(&x, estimate.x)?, y: zoom_axis(&y, estimate.y)? };
            refined = Some(Self::trace(field, grid, levels).ok()?);
        }
    }
}

/// Returns the part of `axis` within `REFINEMENT_HALF_WIDTH` of `position`, or `None` if that is
/// too narrow to trace.
fn zoom_axis(axis: &ScaledAxis, position: f64) -> Option<ScaledAxis> {
    let [lo, hi] = [position - REFINEMENT_HALF_WIDTH, position + REFINEMENT_HALF_WIDTH]
        .map(|end| axis.denormalize(end.clamp(0.0, 1.0)));
    let is_resolvable = hi - lo > TRACE_TOLERANCE * hi.abs().max(lo.abs()).max(1e-100);
    is_resolvable.then(|| ScaledAxis::from_bounds(lo, hi, axis.scale))
}
