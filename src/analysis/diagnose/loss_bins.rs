//! A model's loss, split by ranges of the actual or the predicted value.

use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;

use super::bin_edges::compute_bin_edges;
use super::extent::Extent;
use super::sample::gather_values;
use crate::analysis::chunks::{ROWS_PER_BLOCK, par_map_chunks, split_into_blocks};
use crate::analysis::score::accumulator::metric::{LossColumns, MetricAccumulator};
use crate::data::Predictions;
use crate::error::Metric;
use crate::option::choice;
use crate::util::parallel;

choice! {
    /// The values that a loss is split by.
    #[derive(Default)]
    pub enum By as "VALUES" {
        /// The actual values.
        Actual = "actual",
        /// The predictions.
        #[default]
        Predicted = "predicted",
    }
}

impl From<By> for String {
    fn from(by: By) -> Self {
        by.name().to_owned()
    }
}

/// The rows in one range of values.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bin {
    /// The lower edge of the range.
    pub from: f64,
    /// The upper edge. Only the last range includes its upper edge.
    pub to: f64,
    /// The number of rows in the range.
    pub rows: u64,
    /// Its fraction of the total loss. `None` if the loss cannot be attributed to rows.
    pub share: Option<f64>,
    /// Its fraction of the rows, by weight if there are weights.
    pub row_share: f64,
    /// The score of its rows. NaN if it has none.
    pub score: f64,
    /// The value of the binned variable, if it is the same in all the rows.
    #[serde(skip)]
    pub(crate) single_value: Option<f64>,
    #[serde(skip)]
    pub(crate) total_loss: f64,
}

#[derive(Clone)]
struct BinAccumulator {
    losses: MetricAccumulator,
    row_count: u64,
    /// The extent of the binned variable.
    extent: Extent,
}

/// Bins the rows of the first model, whose losses must all be finite. [`Bin::share`] is left unset.
pub fn compute_loss_bins(metric: &Metric, rows: &Predictions, by: By) -> Vec<Bin> {
    let values: &[f64] = if by == By::Actual { &rows.actual } else { &rows.predicted[0] };
    let edges = compute_bin_edges(values);
    let inner_edges = &edges[1..edges.len() - 1];
    let chunks = par_map_chunks(rows.len(), |chunk| {
        accumulate_chunk(metric, rows, values, inner_edges, chunk)
    });
    let total_weight: f64 = chunks.iter().flatten().map(|bin| bin.losses.total_weight()).sum();
    parallel::map(edges.array_windows().enumerate(), |(bin_index, &[from, to])| {
        let partials = chunks.iter().map(|bins| &bins[bin_index]);
        let extremes = partials
            .clone()
            .filter(|partial| partial.row_count > 0)
            .flat_map(|partial| [partial.extent.min, partial.extent.max]);
        let losses =
            MetricAccumulator::merge_all(metric, partials.clone().map(|partial| &partial.losses));
        Bin {
            from,
            to,
            single_value: extremes.dedup().exactly_one().ok(),
            rows: partials.map(|partial| partial.row_count).sum(),
            share: None,
            row_share: losses.total_weight() / total_weight,
            total_loss: losses.total_loss(),
            score: losses.into_score(metric),
        }
    })
}

/// Returns one accumulator per bin for the rows in `chunk`. `values` is the binned column.
fn accumulate_chunk(
    metric: &Metric,
    rows: &Predictions,
    values: &[f64],
    inner_edges: &[f64],
    chunk: Range<usize>,
) -> Vec<BinAccumulator> {
    let empty_bin = BinAccumulator {
        losses: MetricAccumulator::new(metric),
        row_count: 0,
        extent: Extent::EMPTY,
    };
    let mut bins = vec![empty_bin; inner_edges.len() + 1];
    let mut indices_by_bin = vec![Vec::new(); bins.len()];
    let mut loss_buffer = [0.0; ROWS_PER_BLOCK];
    let all_inputs = rows.select_inputs(0, 0..rows.len());
    for block in split_into_blocks(chunk) {
        for row_index in block.filter(|row_index| rows.weight(*row_index) > 0.0) {
            let bin_index = inner_edges.iter().filter(|edge| **edge <= values[row_index]).count();
            indices_by_bin[bin_index].push(row_index);
        }
        for (bin, indices) in bins.iter_mut().zip(&mut indices_by_bin) {
            let weights = rows.weights().map(|weights| gather_values(weights, indices));
            let losses = &mut loss_buffer[..indices.len()];
            all_inputs.gather_rows(indices, |inputs| {
                metric.compute_losses(inputs, losses);
                bin.losses.add_rows(metric, LossColumns { inputs, losses }, weights.as_deref());
            });
            bin.row_count += indices.len() as u64;
            bin.extent =
                indices.drain(..).map(|index| values[index]).fold(bin.extent, Extent::expand_to);
        }
    }
    bins
}
