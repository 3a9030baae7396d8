//! The topology of marching squares: which mesh edges each contour crosses, and in what order.

use kurbo::Point;

use super::mesh::SurfaceMesh;
use crate::numeric::bisect::BisectionBracket;

/// Contours merge visually if the average level crosses the panel more often than this.
const MAX_PASSES_PER_LEVEL: usize = 50;
/// The limit on crossings over all levels is this many per node, clamped to the range below.
const MAX_CROSSINGS_PER_NODE: usize = 16;
const MIN_CROSSING_LIMIT: usize = 200_000;
const MAX_CROSSING_LIMIT: usize = 1_500_000;

/// An edge between a node that is at or above a level and one that is not, as node indices.
#[derive(Clone, Copy, PartialEq)]
pub struct CrossedEdge {
    inside: usize,
    outside: usize,
}

/// A position in the unit square, with the field's value there.
#[derive(Clone, Copy)]
pub struct EdgeEndpoint {
    pub point: Point,
    pub value: f64,
}

/// For each mesh node, the number of levels at or below its value. A border of zeros on all sides
/// makes every contour a closed ring.
pub struct BandIndexGrid<'a> {
    mesh: &'a SurfaceMesh,
    level_count: usize,
    padded_width: usize,
    band_indices: Vec<u16>,
}

impl<'a> BandIndexGrid<'a> {
    pub fn new(mesh: &'a SurfaceMesh, levels: &[f64]) -> Self {
        let padded_width = mesh.x_positions.len() + 2;
        let mut band_indices = vec![0; padded_width * (mesh.y_positions.len() + 2)];
        let padded_rows = band_indices[padded_width..].chunks_mut(padded_width);
        for (padded_row, values) in padded_rows.zip(mesh.field.values.chunks(padded_width - 2)) {
            // Adjacent nodes are usually in one band, so each search starts at the last result.
            let mut band = 0;
            for (band_index, value) in padded_row[1..].iter_mut().zip(values) {
                while band < levels.len() && *value >= levels[band] {
                    band += 1;
                }
                while band > 0 && (value.is_nan() || *value < levels[band - 1]) {
                    band -= 1;
                }
                *band_index = band as u16;
            }
        }
        Self { mesh, level_count: levels.len(), padded_width, band_indices }
    }

    /// Whether the contours cross too many edges to be drawn legibly.
    pub fn is_too_dense(&self) -> bool {
        let count_crossings = |node_offset: usize| -> usize {
            let edges = self.band_indices.iter().zip(&self.band_indices[node_offset..]);
            edges.map(|(a, b)| usize::from(a.abs_diff(*b))).sum()
        };
        let crossings_per_pass = self.padded_width + self.band_indices.len() / self.padded_width;
        let max_crossings = (MAX_CROSSINGS_PER_NODE * self.band_indices.len())
            .clamp(MIN_CROSSING_LIMIT, MAX_CROSSING_LIMIT)
            .min(crossings_per_pass * MAX_PASSES_PER_LEVEL * self.level_count);
        count_crossings(1) + count_crossings(self.padded_width) > max_crossings
    }

    /// Returns, for each level, the inside nodes whose left neighbour is outside, in ascending
    /// order. Every ring has at least one.
    pub fn find_start_nodes(&self) -> Vec<Vec<usize>> {
        let mut start_nodes = vec![Vec::new(); self.level_count];
        for (left_node, &[left_band, right_band]) in self.band_indices.array_windows().enumerate() {
            for level_index in left_band..right_band {
                start_nodes[usize::from(level_index)].push(left_node + 1);
            }
        }
        start_nodes
    }

    /// Returns each ring of one level as the sequence of edges that it crosses.
    pub fn trace_rings(&self, level_index: u16, start_nodes: &[usize]) -> Vec<Vec<CrossedEdge>> {
        let mut is_visited = vec![false; start_nodes.len()];
        let mut rings = Vec::new();
        for (index, &start_node) in start_nodes.iter().enumerate() {
            if is_visited[index] {
                continue;
            }
            let mut ring = Vec::new();
            let mut edge = CrossedEdge { inside: start_node, outside: start_node - 1 };
            while ring.first() != Some(&edge) {
                if edge.inside == edge.outside + 1
                    && let Ok(visited_index) = start_nodes.binary_search(&edge.inside)
                {
                    is_visited[visited_index] = true;
                }
                ring.push(edge);
                edge = self.find_next_edge(edge, level_index);
            }
            rings.push(ring);
        }
        rings
    }

    /// Returns the edge by which a ring leaves the cell that it entered through `edge`.
    fn find_next_edge(&self, edge: CrossedEdge, level_index: u16) -> CrossedEdge {
        let CrossedEdge { inside, outside } = edge;
        let width = self.padded_width as isize;
        let forward_offset = match outside as isize - inside as isize {
            1 => width,
            -1 => -width,
            vertical_offset => -vertical_offset.signum(),
        };
        let ahead_of_inside = inside.wrapping_add_signed(forward_offset);
        let ahead_of_outside = outside.wrapping_add_signed(forward_offset);
        let is_inside = |node: usize| self.band_indices[node] > level_index;
        match (is_inside(ahead_of_inside), is_inside(ahead_of_outside)) {
            (true, false) => CrossedEdge { inside: ahead_of_inside, outside: ahead_of_outside },
            (true, true) => CrossedEdge { inside: ahead_of_outside, outside },
            // A saddle connects the corners on its `x = y` diagonal, the direction of a valley.
            (false, true) if ahead_of_outside.abs_diff(inside) == self.padded_width + 1 => {
                CrossedEdge { inside: ahead_of_outside, outside }
            }
            (false, _) => CrossedEdge { inside, outside: ahead_of_inside },
        }
    }

    /// A border node has the position of the nearest mesh node, and the value NaN.
    fn get_endpoint(&self, node: usize) -> EdgeEndpoint {
        let SurfaceMesh { field, x_positions, y_positions, .. } = self.mesh;
        let (padded_column, padded_row) = (node % self.padded_width, node / self.padded_width);
        let column = padded_column.clamp(1, x_positions.len());
        let row = padded_row.clamp(1, y_positions.len());
        let is_border = (column, row) != (padded_column, padded_row);
        EdgeEndpoint {
            point: Point::new(x_positions[column - 1], y_positions[row - 1]),
            value: if is_border { f64::NAN } else { field.value_at(column - 1, row - 1) },
        }
    }

    /// Returns a bracket whose `true_end` is the inside node of `edge`.
    pub fn make_bracket(&self, edge: CrossedEdge) -> BisectionBracket<EdgeEndpoint> {
        BisectionBracket {
            false_end: self.get_endpoint(edge.outside),
            true_end: self.get_endpoint(edge.inside),
        }
    }
}
