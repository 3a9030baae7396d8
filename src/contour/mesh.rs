//! The mesh of samples from which contours and 3D surfaces are built.

use itertools::{Itertools, iproduct};

use crate::grid::{Grid2d, ScalarField, ScaledAxis, SurfaceGrid};

/// The distances, in cells, of the extra samples on each side of a singular value.
const REFINEMENT_OFFSETS: [f64; 6] = [0.5, 0.25, 0.125, 0.0625, 0.03125, 1e-6];
/// A cell narrower than this fraction of its axis has no visible area.
const MIN_VISIBLE_CELL_SIZE: f64 = 1e-4;

/// A field's values at a grid's samples, refined around the field's singular values.
///
/// Both axes get the same samples where they overlap. A valley along `x = y` then runs from node
/// to node, and stays connected however narrow it is.
pub struct SurfaceMesh {
    pub grid: Grid2d,
    pub field: SurfaceGrid,
    /// The normalized position of each sample on its axis.
    pub x_positions: Vec<f64>,
    pub y_positions: Vec<f64>,
}

impl SurfaceMesh {
    /// An axis without fixed samples gets `default_count`. One with more than `max_count` is
    /// subsampled.
    pub fn new(
        field: &dyn ScalarField,
        grid: &Grid2d,
        default_count: usize,
        max_count: usize,
    ) -> Self {
        let mut samples = Vec::new();
        for axis in [&grid.x, &grid.y] {
            let uniform_samples = axis.generate_limited_samples(default_count, max_count);
            samples.extend(refine_samples(uniform_samples, axis, field.singular_values()));
        }
        samples.sort_unstable_by(f64::total_cmp);
        samples.dedup();
        let [x, y] = [grid.x, grid.y].map(|axis| {
            samples.iter().copied().filter(|value| axis.contains(*value)).collect_vec()
        });
        Self {
            grid: *grid,
            x_positions: x.iter().map(|value| grid.x.normalize(*value)).collect(),
            y_positions: y.iter().map(|value| grid.y.normalize(*value)).collect(),
            field: SurfaceGrid::new(field, x, y),
        }
    }

    /// Estimates the fraction of cells within which `field` crosses `levels` in both directions.
    /// Returns 0 for a coarse mesh, since the user requested that resolution.
    pub fn estimate_unresolved_fraction(&self, field: &dyn ScalarField, levels: &[f64]) -> f64 {
        const CELLS_PER_AXIS: usize = 12;
        // Irregular offsets along an oblique line do not alias with a period or a ridge.
        const SAMPLE_OFFSETS: [f64; 5] = [0.0, 0.191, 0.472, 0.708, 0.977];
        let SurfaceGrid { x, y, .. } = &self.field;
        if x.len().min(y.len()) < 4 * CELLS_PER_AXIS {
            return 0.0;
        }
        let interpolate = |samples: &[f64], quarter_index: usize, offset: f64| {
            let cell = quarter_index * (samples.len() - 1) / (4 * CELLS_PER_AXIS);
            samples[cell] + offset * (samples[cell + 1] - samples[cell])
        };
        let cells = iproduct!(0..CELLS_PER_AXIS, 0..CELLS_PER_AXIS);
        let points = cells.flat_map(|(column, row)| {
            SAMPLE_OFFSETS.map(|offset| {
                (
                    interpolate(x, 4 * column + 3, offset),
                    interpolate(y, 4 * row + 1, 0.618 * offset),
                )
            })
        });
        let band_indices = (field.evaluate_points(points).into_iter())
            .map(|value| levels.partition_point(|level| *level <= value))
            .collect_vec();
        let unresolved_cells = (band_indices.chunks(SAMPLE_OFFSETS.len()))
            .filter(|indices| !indices.is_sorted() && !indices.iter().rev().is_sorted());
        unresolved_cells.count() as f64 / (CELLS_PER_AXIS * CELLS_PER_AXIS) as f64
    }

    /// Whether the field is undefined over some area, and not only at a point or along a line.
    pub fn has_undefined_area(&self) -> bool {
        let is_visible = |positions: &[f64], index: usize| {
            positions[index + 1] - positions[index] > MIN_VISIBLE_CELL_SIZE
        };
        let mut cells = iproduct!(0..self.y_positions.len() - 1, 0..self.x_positions.len() - 1);
        self.field.values.iter().any(|value| value.is_nan())
            && cells.any(|(row, column)| {
                [(0, 0), (1, 0), (0, 1), (1, 1)]
                    .iter()
                    .all(|(dx, dy)| self.field.value_at(column + dx, row + dy).is_nan())
                    && is_visible(&self.x_positions, column)
                    && is_visible(&self.y_positions, row)
            })
    }
}

/// Appends each of `singular_values` that is on `axis` to its uniform `samples`, with extra
/// samples on both sides.
fn refine_samples(mut samples: Vec<f64>, axis: &ScaledAxis, singular_values: &[f64]) -> Vec<f64> {
    let cell_size = 1.0 / (samples.len() - 1) as f64;
    for &singular_value in singular_values.iter().filter(|value| axis.contains(**value)) {
        let center = axis.normalize(singular_value);
        let neighbors = REFINEMENT_OFFSETS
            .iter()
            .flat_map(|offset| [center - offset * cell_size, center + offset * cell_size])
            .map(|position| axis.denormalize(position));
        samples.extend(neighbors.filter(|value| axis.contains(*value)));
        samples.push(singular_value);
    }
    samples
}
