//! The Cartesian product of two axes.

use super::axis::{DEFAULT_SAMPLE_COUNT, MAX_GRID_CELLS, ScaledAxis};
use super::field::ScalarField;
use super::surface_grid::SurfaceGrid;
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;

/// The rectangle over which a field is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid2d {
    pub x: ScaledAxis,
    pub y: ScaledAxis,
}

/// Points at which to sample a field: one in each cell of a uniform partition of a [`Grid2d`].
/// Coprime counts keep the points off the diagonal and other straight kinks.
#[derive(Clone, Copy, Debug)]
pub struct SampleLattice {
    pub column_count: usize,
    pub row_count: usize,
    /// The position of each point within its cell, from 0 to 1 on both axes.
    pub cell_offset: f64,
}

impl Grid2d {
    /// Fails if the axes' samples make more than `MAX_GRID_CELLS` cells.
    pub fn new(x: ScaledAxis, y: ScaledAxis) -> Result<Self> {
        let [column_count, row_count] =
            [x, y].map(|axis| axis.sample_count.unwrap_or(DEFAULT_SAMPLE_COUNT));
        if column_count.saturating_mul(row_count) > MAX_GRID_CELLS {
            bail_usage!(
                "a grid of {column_count} × {row_count} cells is past the limit of 25 million. \
                 Use a longer step or fewer {points}.",
                points = OptionRef::new("points")
            );
        }
        Ok(Self { x, y })
    }

    /// Whether the axes have the same bounds, which makes the panel square.
    pub fn is_square(&self) -> bool {
        (self.x.lo, self.x.hi) == (self.y.lo, self.y.hi)
    }

    /// Returns the interval that both axes cover, in which the diagonal `x = y` is visible.
    pub fn intersect_axis_ranges(&self) -> Option<(f64, f64)> {
        let lo = self.x.lo.max(self.y.lo);
        let hi = self.x.hi.min(self.y.hi);
        (lo < hi).then_some((lo, hi))
    }

    /// Maps data coordinates to the unit square.
    pub fn normalize(&self, x: f64, y: f64) -> kurbo::Point {
        kurbo::Point::new(self.x.normalize(x), self.y.normalize(y))
    }

    /// Returns the values of `field` at the points of `lattice`, with x varying fastest.
    pub fn sample_field(&self, field: &dyn ScalarField, lattice: SampleLattice) -> Vec<f64> {
        self.sample_translated_field(field, lattice, kurbo::Vec2::ZERO)
    }

    /// Like [`Self::sample_field`], with each point moved by `translation` in the unit square.
    pub fn sample_translated_field(
        &self,
        field: &dyn ScalarField,
        lattice: SampleLattice,
        translation: kurbo::Vec2,
    ) -> Vec<f64> {
        let sample_axis = |axis: &ScaledAxis, count: usize, shift: f64| -> Vec<f64> {
            (0..count)
                .map(|index| (index as f64 + lattice.cell_offset) / count as f64)
                .map(|position| axis.denormalize(position + shift))
                .collect()
        };
        let x = sample_axis(&self.x, lattice.column_count, translation.x);
        let y = sample_axis(&self.y, lattice.row_count, translation.y);
        SurfaceGrid::compute_values(field, &x, &y)
    }
}
