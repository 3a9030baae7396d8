//! Samples of a field that is too slow to evaluate at every pixel, and interpolation between them.

use super::axis::{DEFAULT_SAMPLE_COUNT, ScaledAxis};
use super::field::ScalarField;
use super::grid2d::Grid2d;
use super::surface_grid::SurfaceGrid;

/// A position within this fraction of a cell from a node is at that node.
const NODE_TOLERANCE: f64 = 1e-9;

#[derive(Debug)]
pub struct InterpolationTable {
    grid: Grid2d,
    pub column_count: usize,
    pub row_count: usize,
    /// With x varying fastest.
    values: Vec<f64>,
}

impl InterpolationTable {
    pub fn new(field: &dyn ScalarField, grid: &Grid2d) -> Self {
        let [x, y] = [grid.x, grid.y].map(generate_nodes);
        let values = SurfaceGrid::compute_values(field, &x, &y);
        Self { grid: *grid, column_count: x.len(), row_count: y.len(), values }
    }

    /// Returns `None` outside the grid. Each cell is two planar triangles, which meet on its rising
    /// diagonal, so that a valley along `x = y` keeps its depth.
    pub fn interpolate(&self, x: f64, y: f64) -> Option<f64> {
        let (column, x_offset) = locate_cell(self.grid.x.normalize(x), self.column_count)?;
        let (row, y_offset) = locate_cell(self.grid.y.normalize(y), self.row_count)?;
        let first_corner = row * self.column_count + column;
        let middle_corner = first_corner + if x_offset > y_offset { 1 } else { self.column_count };
        let weighted_corners = [
            (first_corner, 1.0 - x_offset.max(y_offset)),
            (middle_corner, (x_offset - y_offset).abs()),
            (first_corner + self.column_count + 1, x_offset.min(y_offset)),
        ];
        // A corner with no weight may be infinite or undefined.
        let corners = weighted_corners.into_iter().filter(|(_, weight)| *weight > 0.0);
        let terms = corners.map(|(index, weight)| (self.values[index], weight));
        // Equal corners must give exactly their value, or a plateau would not be flat.
        let (first_value, _) = terms.clone().next()?;
        if terms.clone().all(|(value, _)| value == first_value) {
            return Some(first_value);
        }
        Some(terms.map(|(value, weight)| value * weight).sum())
    }
}

/// Returns the axis's own samples, with each step subdivided while the count stays within
/// `DEFAULT_SAMPLE_COUNT`. A heatmap's cells are therefore exact.
fn generate_nodes(axis: ScaledAxis) -> Vec<f64> {
    let step_count = axis.sample_count.unwrap_or(DEFAULT_SAMPLE_COUNT) - 1;
    let node_count = step_count * ((DEFAULT_SAMPLE_COUNT - 1) / step_count).max(1) + 1;
    (0..node_count).map(|index| axis.compute_sample(index, node_count)).collect()
}

/// Returns the index of the cell that contains the normalized `position`, and the offset within it.
fn locate_cell(position: f64, node_count: usize) -> Option<(usize, f64)> {
    let cell_count = (node_count - 1) as f64;
    let scaled = position * cell_count;
    let scaled =
        if (scaled - scaled.round()).abs() < NODE_TOLERANCE { scaled.round() } else { scaled };
    let index = scaled.floor().min(cell_count - 1.0);
    (0.0..=cell_count).contains(&scaled).then_some((index as usize, scaled - index))
}
