//! Draws a mesh by the painter's algorithm, merging each block's faces to keep files small.
//!
//! Faces that follow each other in depth and show the same side cannot hide each other. Within
//! such a run, each band's faces are one shape, outlined by the edges that they do not share.

use itertools::{Itertools, iproduct};
use kurbo::Point;

use super::face_clipper::{FaceClipper, FaceVertex};
use crate::contour::simplify_polyline;
use crate::render::scene::{Canvas, StrokeStyle, build_polygon_path, build_polyline_path};
use crate::style::{Paint, Rgb};
use crate::util::parallel;

/// The number of intervals between wireframe lines on each axis.
const BLOCKS_PER_AXIS: usize = 15;

type ProjectedEdge = ((i32, i32), (i32, i32));

/// The edges of one band in a run.
#[derive(Default)]
struct BandPatch {
    /// The edges that no adjacent face has cancelled with its reverse.
    outline_edges: Vec<ProjectedEdge>,
    wireframe_edges: Vec<ProjectedEdge>,
    diagonal_edges: Vec<ProjectedEdge>,
}

impl BandPatch {
    fn add_to_outline(&mut self, (start, end): ProjectedEdge) {
        // An adjacent face was added recently, so search from the end.
        match self.outline_edges.iter().rposition(|edge| *edge == (end, start)) {
            Some(shared) => _ = self.outline_edges.swap_remove(shared),
            None => self.outline_edges.push((start, end)),
        }
    }
}

#[derive(Clone, Copy)]
struct PatchColors {
    fill: Rgb,
    line: Rgb,
}

impl PatchColors {
    fn new(fill: Rgb) -> Self {
        Self { fill, line: fill.choose_text_color() }
    }
}

struct BandColors {
    top: PatchColors,
    underside: PatchColors,
}

/// The cells between two wireframe lines on one axis.
struct BlockSpan {
    /// From far to near.
    cells: Vec<usize>,
    /// The positions of the wireframe lines that the block draws, which may be equal.
    line_positions: [f64; 2],
}

/// Divides an axis with nodes at `positions` into spans, from far to near. `viewer_direction` is
/// the component of the viewer's direction along the axis.
fn partition_into_blocks(positions: &[f64], viewer_direction: f64) -> Vec<BlockSpan> {
    let find_nearest_node = |line_index: usize| {
        let target = line_index as f64 / BLOCKS_PER_AXIS as f64;
        let distances = positions.iter().map(|position| (position - target).abs());
        distances.position_min_by(f64::total_cmp)
    };
    let mut nodes = (0..=BLOCKS_PER_AXIS).filter_map(find_nearest_node).dedup().collect_vec();
    if viewer_direction < 0.0 {
        nodes.reverse();
    }
    // A line is drawn by the block on its near side, which is painted later than the other.
    let last = nodes[nodes.len() - 1];
    let spans = nodes.into_iter().tuple_windows().map(|(far, near)| BlockSpan {
        cells: if far < near { (far..near).collect() } else { (near..far).rev().collect() },
        line_positions: [positions[far], positions[if near == last { near } else { far }]],
    });
    spans.collect()
}

pub fn draw_surface_mesh(canvas: &mut Canvas, clipper: &FaceClipper, has_diagonal: bool) {
    let direction = clipper.camera.viewer_direction;
    let x_spans = partition_into_blocks(&clipper.mesh.x_positions, direction.x);
    let y_spans = partition_into_blocks(&clipper.mesh.y_positions, direction.y);
    let band_colors = clipper.color_scale.band_colors.iter().map(|color| BandColors {
        top: PatchColors::new(*color),
        underside: PatchColors::new(color.mix_lab(Rgb::BLACK, 0.18)),
    });
    let painter = BlockPainter { clipper, band_colors: band_colors.collect(), has_diagonal };
    let blocks = parallel::map(iproduct!(&y_spans, &x_spans), |(y_span, x_span)| {
        let mut block_canvas = Canvas::new(canvas.scale);
        painter.draw_block(&mut block_canvas, x_span, y_span);
        block_canvas
    });
    blocks.into_iter().for_each(|block| canvas.append(block));
}

struct BlockPainter<'a> {
    clipper: &'a FaceClipper<'a>,
    band_colors: Vec<BandColors>,
    has_diagonal: bool,
}

impl BlockPainter<'_> {
    fn draw_block(&self, canvas: &mut Canvas, x_span: &BlockSpan, y_span: &BlockSpan) {
        // Each band's index and patch, for the current run of faces.
        let mut run: Vec<(usize, BandPatch)> = Vec::new();
        let mut is_underside = false;
        self.clipper.for_each_face(&x_span.cells, &y_span.cells, |corners, band| {
            let area = compute_doubled_signed_area(corners);
            if area != 0 && (area > 0) != is_underside {
                self.draw_patches(canvas, std::mem::take(&mut run), is_underside);
                is_underside = area > 0;
            }
            let index = run.iter().position(|(other, _)| *other == band).unwrap_or(run.len());
            if index == run.len() {
                run.push((band, BandPatch::default()));
            }
            let (_, patch) = &mut run[index];
            for (start, end) in iter_edges(corners) {
                if start.projected == end.projected {
                    continue;
                }
                let edge = (start.projected, end.projected);
                patch.add_to_outline(edge);
                let is_on_diagonal = start.is_on_diagonal && end.is_on_diagonal;
                if (start.x == end.x && x_span.line_positions.contains(&start.x))
                    || (start.y == end.y && y_span.line_positions.contains(&start.y))
                {
                    patch.wireframe_edges.push(edge);
                } else if self.has_diagonal && is_on_diagonal && start.x < end.x {
                    patch.diagonal_edges.push(edge);
                }
            }
        });
        self.draw_patches(canvas, run, is_underside);
    }

    fn draw_patches(&self, canvas: &mut Canvas, run: Vec<(usize, BandPatch)>, is_underside: bool) {
        let pixel_size = 1.0 / canvas.scale;
        let camera = self.clipper.camera;
        let build_polylines = |edges: Vec<ProjectedEdge>| {
            let polylines = join_edges_into_polylines(edges).into_iter().map(|chain| {
                let points = chain.into_iter().map(|end| camera.convert_fixed_point_to_page(end));
                simplify_polyline(&points.collect::<Vec<Point>>(), 0.12 * pixel_size)
            });
            polylines.collect_vec()
        };
        let mut lines = Vec::new();
        for (band, patch) in run {
            let colors = &self.band_colors[band];
            let PatchColors { fill, line } =
                if is_underside { colors.underside } else { colors.top };
            let rings = build_polylines(patch.outline_edges).into_iter().map(|mut ring| {
                ring.pop();
                ring
            });
            // An outline in the fill colour covers the seam that anti-aliasing leaves.
            let outline = StrokeStyle::new(fill, 0.45f64.max(pixel_size));
            canvas.draw_shape(build_polygon_path(rings), Some(fill.into()), Some(outline));
            lines.push((patch.wireframe_edges, StrokeStyle::new(Paint::Fixed(line, 0.3), 0.5)));
            lines.push((patch.diagonal_edges, StrokeStyle::new(Paint::Fixed(line, 0.6), 0.9)));
        }
        for (edges, stroke) in lines {
            canvas.stroke_shape(build_polyline_path(build_polylines(edges)), stroke);
        }
    }
}

fn iter_edges(corners: &[FaceVertex]) -> impl Iterator<Item = (&FaceVertex, &FaceVertex)> {
    let get_next = |index: usize| corners.get(index + 1).unwrap_or(&corners[0]);
    corners.iter().enumerate().map(move |(index, corner)| (corner, get_next(index)))
}

/// Applies the shoelace formula to the projected face. It is positive if the underside is visible.
fn compute_doubled_signed_area(corners: &[FaceVertex]) -> i64 {
    let cross_products = iter_edges(corners).map(|(start, end)| {
        let ((x0, y0), (x1, y1)) = (start.projected, end.projected);
        i64::from(x0) * i64::from(y1) - i64::from(y0) * i64::from(x1)
    });
    cross_products.sum()
}

/// Joins edges end to start. Open chains are followed from their first edge.
fn join_edges_into_polylines(mut edges: Vec<ProjectedEdge>) -> Vec<Vec<(i32, i32)>> {
    edges.sort_unstable();
    let is_first = |index: &usize| edges.iter().all(|edge| edge.1 != edges[*index].0);
    let mut is_used = vec![false; edges.len()];
    let mut chains = Vec::new();
    for first in (0..edges.len()).filter(is_first).chain(0..edges.len()) {
        if is_used[first] {
            continue;
        }
        let (mut chain, mut next) = (vec![edges[first].0], Some(first));
        while let Some(index) = next {
            let end = edges[index].1;
            is_used[index] = true;
            chain.push(end);
            let later_edges = edges.partition_point(|edge| edge.0 < end)..edges.len();
            next = later_edges
                .take_while(|index| edges[*index].0 == end)
                .find(|index| !is_used[*index]);
        }
        chains.push(chain);
    }
    chains
}
