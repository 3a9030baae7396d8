//! Sums one model's weights and losses over the cells of a heatmap.

use super::metric_layers::to_row_metric;
use super::row_tooltips::select_coordinates;
use crate::analysis::NoShares;
use crate::data::Predictions;
use crate::error::{Best, Metric, MetricInputs, Reduction};
use crate::failure::{Result, bail_usage};
use crate::grid::{Grid2d, ScaledAxis};
use crate::message::{OptionRef, message};
use crate::numeric::sum::CompensatedSum;
use crate::render::panels::surface2d::heatmap::find_cell_index;
use crate::util::cancellation::check_cancelled;

const ROWS_PER_BLOCK: usize = 4096;
/// A value within this fraction of a cell's side from its centre equals the grid value.
const CENTER_TOLERANCE: f64 = 1e-6;

/// Calls `visit` with the index of each row, and the value that `evaluate` gives for it in the
/// model at `model_index`.
pub fn for_each_row_value(
    rows: &Predictions,
    model_index: usize,
    evaluate: impl Fn(&MetricInputs, &mut [f64]),
    mut visit: impl FnMut(usize, f64),
) {
    let mut values = Vec::new();
    for start in (0..rows.len()).step_by(ROWS_PER_BLOCK) {
        check_cancelled();
        let block = start..rows.len().min(start + ROWS_PER_BLOCK);
        values.resize(block.len(), 0.0);
        evaluate(&rows.select_inputs(model_index, block.clone()), &mut values);
        block.zip(&values).for_each(|(row_index, value)| visit(row_index, *value));
    }
}

/// The cells along one axis.
struct CellAxis {
    /// From the outer edge of the first cell to that of the last.
    bounds: ScaledAxis,
    cell_count: usize,
}

impl CellAxis {
    fn new(axis: ScaledAxis) -> Self {
        Self { bounds: axis.with_half_cell_padding(), cell_count: axis.sample_count.unwrap_or(1) }
    }

    /// Returns the index of the cell that contains `value`, and whether `value` is at its centre.
    fn locate_value(&self, value: f64) -> Option<(usize, bool)> {
        let position = self.bounds.contains(value).then(|| self.bounds.normalize(value))?;
        let index = find_cell_index(position, self.cell_count);
        let offset = position * self.cell_count as f64 - (index as f64 + 0.5);
        Some((index, offset.abs() < CENTER_TOLERANCE))
    }
}

pub struct CellTotals {
    /// In row-major order from the bottom left. `None` for a cell with no rows.
    pub cells: Vec<Option<f64>>,
    /// The sum over all rows, including those outside the cells.
    pub total: f64,
    pub outside_total: f64,
    pub outside_row_count: u64,
    /// The number of rows that are in a cell, but not at its grid values.
    pub off_grid_row_count: u64,
}

impl CellTotals {
    /// Sums the rows' weights, which are 1 by default. The axes are the arguments of `metric`.
    pub fn from_weights(
        rows: &Predictions,
        model_index: usize,
        grid: &Grid2d,
        metric: &Metric,
    ) -> Self {
        Self::from_terms(rows, model_index, grid, metric, |_, terms| terms.fill(1.0), |_, _| ())
    }

    /// Sums the rows' weighted losses. Fails unless fractions of their total are meaningful.
    pub fn from_losses(
        rows: &Predictions,
        model_index: usize,
        grid: &Grid2d,
        metric: &Metric,
    ) -> Result<Self> {
        metric.validate_scorable()?;
        let option = OptionRef::with_value("annotate", "share");
        if metric.best() == Best::Highest {
            bail_usage!(
                "{option}: {key} is a score to maximize, so it has no loss to share. Use {count}.",
                option = option,
                key = metric.key(),
                count = OptionRef::with_value("annotate", "count"),
            );
        }
        let row_metric = to_row_metric(metric);
        let compute_losses = |inputs: &MetricInputs, losses: &mut [f64]| {
            if metric.reduction() != Reduction::Combined {
                row_metric.compute_losses(inputs, losses);
            }
        };
        let mut has_negative_loss = false;
        let mut first_undefined_row = None;
        let totals =
            Self::from_terms(rows, model_index, grid, metric, compute_losses, |row_index, loss| {
                has_negative_loss |= loss < 0.0;
                first_undefined_row =
                    first_undefined_row.or((!loss.is_finite()).then_some(row_index));
            });
        if let Some(row_index) = first_undefined_row {
            return Err(rows.metadata.data_error(message!(
                "{option} needs a finite loss on every row, but {key} has none on {location}. \
                 {skip_undefined} leaves such rows out.",
                option = option,
                key = metric.key(),
                location = rows.format_location(row_index),
                skip_undefined = OptionRef::new("skip_undefined"),
            )));
        }
        // A model with no loss has a share of zero in every cell.
        if let Some(reason) = NoShares::detect(metric, totals.total, || has_negative_loss)
            && reason != NoShares::NoLoss
        {
            bail_usage!(
                "{option}: {key} has no shares, since {reason}. Use another metric, or {count}.",
                option = option,
                key = metric.key(),
                reason = reason.to_string(),
                count = OptionRef::with_value("annotate", "count"),
            );
        }
        Ok(totals)
    }

    /// Sums weight × term in each cell. `inspect_term` receives the term of each row whose weight
    /// is positive.
    fn from_terms(
        rows: &Predictions,
        model_index: usize,
        grid: &Grid2d,
        metric: &Metric,
        compute_terms: impl Fn(&MetricInputs, &mut [f64]),
        mut inspect_term: impl FnMut(usize, f64),
    ) -> Self {
        let [x, y] = [grid.x, grid.y].map(CellAxis::new);
        let [x_values, y_values] =
            select_coordinates(rows, model_index, metric.arguments().each_ref());
        let mut cells: Vec<Option<CompensatedSum>> = vec![None; x.cell_count * y.cell_count];
        let [mut total, mut outside_total] = [CompensatedSum::default(); 2];
        let (mut outside_row_count, mut off_grid_row_count) = (0, 0);
        for_each_row_value(rows, model_index, compute_terms, |row_index, term| {
            let weight = rows.weight(row_index);
            if weight == 0.0 {
                return;
            }
            inspect_term(row_index, term);
            total.add(weight * term);
            let x_cell = x.locate_value(x_values[row_index]);
            match x_cell.zip(y.locate_value(y_values[row_index])) {
                Some(((column, is_x_on_grid), (row, is_y_on_grid))) => {
                    cells[row * x.cell_count + column].get_or_insert_default().add(weight * term);
                    off_grid_row_count += u64::from(!(is_x_on_grid && is_y_on_grid));
                }
                None => {
                    outside_total.add(weight * term);
                    outside_row_count += 1;
                }
            }
        });
        Self {
            cells: cells.into_iter().map(|sum| sum.map(CompensatedSum::value)).collect(),
            total: total.value(),
            outside_total: outside_total.value(),
            outside_row_count,
            off_grid_row_count,
        }
    }

    /// Returns `sum` as a fraction of the total, or 0 if the total is 0.
    pub fn compute_fraction(&self, sum: f64) -> f64 {
        if self.total == 0.0 { 0.0 } else { sum / self.total }
    }
}
