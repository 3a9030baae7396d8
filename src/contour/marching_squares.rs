//! Marching squares: the boundary of the region in which a field is at or above a level.
//!
//! The mesh determines which edges a contour crosses. Bisection of the field itself then locates
//! each crossing, so a contour is accurate even where the field is far from linear within a cell.

use itertools::Itertools;
use kurbo::Point;

use super::band_grid::{BandIndexGrid, EdgeEndpoint};
use super::mesh::SurfaceMesh;
use super::simplify::simplify_polyline;
use crate::failure::{Failure, Result};
use crate::grid::{Grid2d, ScalarField};
use crate::message::{CommandRef, OptionRef, message};
use crate::numeric::bisect::BisectionBracket;
use crate::util::parallel;

/// The maximum width of a crossing's bracket after bisection.
const CROSSING_TOLERANCE_PIXELS: f64 = 0.25;
/// The maximum distance by which simplification moves a contour.
const SIMPLIFY_TOLERANCE_PIXELS: f64 = 0.1;
/// A valley or a pole is unresolved in a few cells. A field with more is undersampled.
const MAX_UNRESOLVED_FRACTION: f64 = 0.15;

/// The part of a mesh edge that contains a crossing. `true_end` is at or above the level.
type EdgeBracket = BisectionBracket<EdgeEndpoint>;

/// The contour of one level.
#[derive(Default)]
pub struct TracedContour {
    /// Closed outlines of the region at or above the level, to be filled by the even-odd rule.
    pub rings: Vec<Vec<Point>>,
    /// The parts of the rings on which the field equals the level. The other parts follow the
    /// panel's border, an undefined region or a pole.
    pub isolines: Vec<Vec<Point>>,
}

/// A vertex of a ring.
struct LevelCrossing {
    point: Point,
    /// False at the boundary of an undefined region, and at a pole.
    is_on_level: bool,
}

/// Traces each of the ascending `levels` for a panel `width_pixels` wide. A level of −∞ outlines
/// the region in which `field` is defined. Fails if the contours are too dense to draw.
pub fn trace_contours(
    field: &dyn ScalarField,
    mesh: &SurfaceMesh,
    levels: &[f64],
    width_pixels: f64,
) -> Result<Vec<TracedContour>> {
    let bands = BandIndexGrid::new(mesh, levels);
    if bands.is_too_dense() {
        return Err(make_too_dense_error());
    }
    let max_cell_size = [&mesh.x_positions, &mesh.y_positions]
        .into_iter()
        .flat_map(|positions| positions.array_windows())
        .map(|[start, end]| end - start)
        .fold(0.0, f64::max);
    let bisection_count =
        (max_cell_size * width_pixels / CROSSING_TOLERANCE_PIXELS).log2().ceil().max(0.0) as usize;

    let start_nodes = bands.find_start_nodes();
    let levels_per_task = if field.has_call_overhead() { levels.len().max(1) } else { 1 };
    let level_indices = Vec::from_iter(0..levels.len());
    let contours = parallel::map(level_indices.chunks(levels_per_task), |level_indices| {
        let mut traces = (level_indices.iter())
            .map(|&index| LevelTrace::new(&bands, index, levels[index], &start_nodes[index]))
            .collect_vec();
        for _ in 0..bisection_count {
            bisect_brackets(&mut traces, field, &mesh.grid);
        }
        let tolerance = SIMPLIFY_TOLERANCE_PIXELS / width_pixels;
        traces.iter().map(|trace| trace.to_contour(tolerance)).collect_vec()
    });
    Ok(contours.into_iter().flatten().collect())
}

/// The mesh edges that one level's rings cross, in order.
struct LevelTrace {
    level: f64,
    /// The number of edges in each ring.
    ring_lengths: Vec<usize>,
    edges: Vec<EdgeBracket>,
    /// What remains of each edge after bisection.
    brackets: Vec<EdgeBracket>,
}

impl LevelTrace {
    fn new(bands: &BandIndexGrid, level_index: usize, level: f64, start_nodes: &[usize]) -> Self {
        let rings = bands.trace_rings(level_index as u16, start_nodes);
        let edges = rings.iter().flatten().map(|edge| bands.make_bracket(*edge)).collect_vec();
        let ring_lengths = rings.iter().map(Vec::len).collect();
        Self { level, ring_lengths, brackets: edges.clone(), edges }
    }

    /// Returns the rings, simplified to within `tolerance`.
    fn to_contour(&self, tolerance: f64) -> TracedContour {
        let mut crossings = std::iter::zip(&self.brackets, &self.edges)
            .map(|(bracket, edge)| interpolate_crossing(bracket, edge, self.level));
        let mut contour = TracedContour::default();
        for &length in &self.ring_lengths {
            contour.add_ring(crossings.by_ref().take(length).collect(), tolerance);
        }
        contour
    }
}

/// Rejects `levels` whose contours would merge visually.
pub fn validate_contour_density(mesh: &SurfaceMesh, levels: &[f64]) -> Result<()> {
    if BandIndexGrid::new(mesh, levels).is_too_dense() {
        return Err(make_too_dense_error());
    }
    Ok(())
}

/// Rejects a field that oscillates between the samples of `mesh`, which would be drawn aliased.
pub fn validate_mesh_resolution(
    field: &dyn ScalarField,
    mesh: &SurfaceMesh,
    levels: &[f64],
) -> Result<()> {
    if mesh.estimate_unresolved_fraction(field, levels) > MAX_UNRESOLVED_FRACTION {
        return Err(make_too_dense_error());
    }
    Ok(())
}

fn make_too_dense_error() -> Failure {
    Failure::usage(message!(
        "the contours are too dense to draw. Narrow {range}, ask for fewer {levels}, \
         or use {heatmap}.",
        range = OptionRef::new("range"),
        levels = OptionRef::new("levels"),
        heatmap = CommandRef::new("heatmap")
    ))
}

fn compute_midpoint(bracket: &EdgeBracket) -> Point {
    bracket.true_end.point.midpoint(bracket.false_end.point)
}

/// Interpolates linearly within `bracket`, which is what remains of `edge` after bisection.
fn interpolate_crossing(bracket: &EdgeBracket, edge: &EdgeBracket, level: f64) -> LevelCrossing {
    let (inside, outside) = (bracket.true_end, bracket.false_end);
    let fraction = (inside.value - level) / (inside.value - outside.value);
    let point = if fraction.is_finite() {
        inside.point.lerp(outside.point, fraction)
    } else {
        compute_midpoint(bracket)
    };
    // At a pole where the sign changes, the endpoints' values diverge as the bracket shrinks.
    let is_pole = inside.value - outside.value > 2.0 * (edge.true_end.value - edge.false_end.value)
        || (inside.value == f64::INFINITY
            && level - outside.value > 2.0 * (level - edge.false_end.value));
    LevelCrossing { point, is_on_level: !outside.value.is_nan() && !is_pole }
}

/// Halves every bracket of `traces` with one call to `field`, which is fastest on blocks of points.
fn bisect_brackets(traces: &mut [LevelTrace], field: &dyn ScalarField, grid: &Grid2d) {
    let mut open_brackets = Vec::with_capacity(traces.iter().map(|trace| trace.edges.len()).sum());
    for LevelTrace { level, brackets, .. } in traces {
        let brackets = brackets.iter_mut().filter(|b| b.false_end.point != b.true_end.point);
        open_brackets.extend(brackets.map(|bracket| (bracket, *level)));
    }
    let midpoints = open_brackets.iter().map(|(bracket, _)| compute_midpoint(bracket));
    let values = field.evaluate_points(
        midpoints.map(|point| (grid.x.denormalize(point.x), grid.y.denormalize(point.y))),
    );
    for ((bracket, level), value) in open_brackets.into_iter().zip(values) {
        let midpoint = EdgeEndpoint { point: compute_midpoint(bracket), value };
        bracket.replace_endpoint(midpoint, value >= level);
    }
}

/// Whether a segment of a ring follows the level, and not the panel's border.
fn is_isoline_segment((start, end): &(&LevelCrossing, &LevelCrossing)) -> bool {
    let is_on_border = |a: f64, b: f64| a.max(b) < 1e-9 || a.min(b) > 1.0 - 1e-9;
    start.is_on_level
        && end.is_on_level
        && !is_on_border(start.point.x, end.point.x)
        && !is_on_border(start.point.y, end.point.y)
}

impl TracedContour {
    /// Adds the ring through `crossings` and its isolines, simplified to within `tolerance`.
    fn add_ring(&mut self, mut crossings: Vec<LevelCrossing>, tolerance: f64) {
        // Starting at a segment that is not an isoline avoids splitting one.
        let start_index = crossings
            .iter()
            .circular_tuple_windows()
            .position(|segment| !is_isoline_segment(&segment));
        crossings.rotate_left(start_index.unwrap_or(0));

        let mut ring = Vec::new();
        let runs = crossings.iter().circular_tuple_windows().chunk_by(is_isoline_segment);
        for (is_isoline, segments) in &runs {
            let mut segments = segments.peekable();
            let first_point = segments.peek().map(|(start, _)| start.point);
            let run = first_point.into_iter().chain(segments.map(|(_, end)| end.point));
            let run = simplify_polyline(&run.collect_vec(), tolerance);
            ring.extend(&run[1..]);
            if is_isoline && run.iter().any(|point| point.distance(run[0]) > tolerance) {
                self.isolines.push(run);
            }
        }
        if ring.len() > 2 {
            self.rings.push(ring);
        }
    }
}
