//! A field evaluated on the Cartesian product of two lists of values.

use super::field::ScalarField;
use crate::util::cancellation::check_cancelled;
use crate::util::parallel;

/// Below this many cells, scheduling a task costs more than it saves.
const MIN_CELLS_PER_TASK: usize = 1 << 14;

pub struct SurfaceGrid {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    /// In the order of R's `expand.grid`: x varies fastest.
    pub values: Vec<f64>,
}

impl SurfaceGrid {
    pub fn new(field: &dyn ScalarField, x: Vec<f64>, y: Vec<f64>) -> Self {
        Self { values: Self::compute_values(field, &x, &y), x, y }
    }

    pub fn compute_values(field: &dyn ScalarField, x: &[f64], y: &[f64]) -> Vec<f64> {
        Self::map_rows(field, x, y, |values, row| row.copy_from_slice(values))
    }

    /// Evaluates `field` a few rows at a time, and stores only what `convert` writes for each row.
    pub fn map_rows<T: Clone + Default + Send>(
        field: &dyn ScalarField,
        x: &[f64],
        y: &[f64],
        convert: impl Fn(&[f64], &mut [T]) + Sync,
    ) -> Vec<T> {
        let width = x.len();
        let mut cells = vec![T::default(); width * y.len()];
        let rows_per_task = MIN_CELLS_PER_TASK.div_ceil(width);
        let rows_per_call = if field.has_call_overhead() { rows_per_task } else { 1 };
        let tasks = cells.chunks_mut(rows_per_task * width).zip(y.chunks(rows_per_task));
        parallel::map(tasks, |(cells, y)| {
            check_cancelled();
            let repeated_x = x.repeat(rows_per_call.min(y.len()));
            let mut repeated_y = vec![0.0; repeated_x.len()];
            let mut values = vec![0.0; repeated_x.len()];
            for (cells, y) in cells.chunks_mut(rows_per_call * width).zip(y.chunks(rows_per_call)) {
                let count = cells.len();
                repeated_y.chunks_mut(width).zip(y).for_each(|(row, y)| row.fill(*y));
                field.evaluate(&repeated_x[..count], &repeated_y[..count], &mut values[..count]);
                for (row, row_values) in cells.chunks_mut(width).zip(values.chunks(width)) {
                    convert(row_values, row);
                }
            }
        });
        cells
    }

    pub fn value_at(&self, column: usize, row: usize) -> f64 {
        self.values[row * self.x.len() + column]
    }
}
