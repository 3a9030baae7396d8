//! The accumulator for every model under every metric, on one set of rows.

use std::ops::Range;

use itertools::{Itertools, izip};

use super::keyed::KeyedScoreAccumulator;
use super::metric::{LossColumns, MetricAccumulator};
use crate::analysis::chunks::split_into_blocks;
use crate::analysis::compare::clustering::PanelIndex;
use crate::analysis::compare::covariance::{
    CovarianceAccumulator, MAX_PAIRED_MODELS, is_mean_based,
};
use crate::analysis::compare::paired_comparison::ComparedModel;
use crate::analysis::score::average::Average;
use crate::analysis::score::minimum_check::has_loss_below_perfect;
use crate::analysis::score::undefined_rows::{UndefinedRows, find_undefined_rows};
use crate::data::Predictions;
use crate::error::{Direction, Metric};

/// One model's score under one metric.
#[derive(Clone, Debug)]
pub struct ScoreResult {
    /// `None` if the score is undefined.
    pub value: Option<f64>,
    /// The score of each component of the metric. Empty if an undefined row was not skipped.
    pub component_scores: Vec<f64>,
    /// The weighted sum of the losses. It is meaningful only for a metric with one component.
    pub total_loss: f64,
    pub undefined: UndefinedRows,
    /// Whether a wrong prediction can score below a perfect one, so that lowest is not best.
    pub scores_below_perfect: bool,
    /// `Some` if `value` is a mean over keys. `component_scores` and `total_loss` are still those
    /// of the pooled rows.
    pub average: Option<Box<Average>>,
}

impl ScoreResult {
    /// Replaces the score of the pooled rows by `average`.
    fn set_average(&mut self, mut average: Average, skip_undefined: bool) {
        if self.undefined.row_count > 0 && !skip_undefined {
            // The undefined rows are the cause.
            average.value = None;
            average.undefined_keys.clear();
        }
        self.value = average.value;
        self.undefined.row_count += average.excluded_row_count;
        self.undefined.caused_by_prediction_count += average.caused_by_prediction_count;
        self.average = Some(Box::new(average));
    }
}

/// Returns a model's entry for a comparison under one metric. `results` is indexed by metric, and
/// is empty if the model has no rows.
pub fn build_compared_model<'a>(
    name: &'a str,
    results: &'a [ScoreResult],
    metric_index: usize,
) -> ComparedModel<'a> {
    let result = results.get(metric_index);
    ComparedModel {
        name,
        score: result.and_then(|result| result.value),
        component_scores: result.map_or(&[], |result| &result.component_scores),
        key_sample: result.and_then(|result| result.average.as_ref()?.key_sample.as_ref()),
    }
}

#[derive(Clone, Debug)]
pub struct ScoreMatrixAccumulator {
    pub row_count: u64,
    pub total_weight: f64,
    model_count: usize,
    /// Indexed by `metric_index * model_count + model_index`.
    cells: Vec<ScoreMatrixCell>,
    /// Indexed by metric, with `None` for one that is not mean-based. Empty if covariances were not
    /// requested, or if there are more than `MAX_PAIRED_MODELS` models.
    pub covariances: Vec<Option<CovarianceAccumulator>>,
    /// The same rows by key, for the metrics that are averaged over keys.
    pub keyed: Vec<KeyedScoreAccumulator>,
}

impl ScoreMatrixAccumulator {
    /// Covariances are tracked if there is a `panel`, which indexes the rows that will be added.
    pub fn new(metrics: &[Metric], model_count: usize, panel: Option<&PanelIndex>) -> Self {
        let mut cells = Vec::with_capacity(metrics.len() * model_count);
        for metric in metrics {
            cells.extend((0..model_count).map(|_| ScoreMatrixCell::new(metric)));
        }
        let covariances = if let Some(panel) = panel
            && model_count <= MAX_PAIRED_MODELS
        {
            let create_covariance = |metric| {
                is_mean_based(metric)
                    .then(|| CovarianceAccumulator::new(metric, model_count, panel))
            };
            metrics.iter().map(create_covariance).collect()
        } else {
            Vec::new()
        };
        Self { row_count: 0, total_weight: 0.0, model_count, cells, covariances, keyed: Vec::new() }
    }

    /// Adds the rows in `range`. `loss_buffers` is scratch space, with a vector for each model.
    /// `panel` is the one that `self` was created with.
    pub fn add_rows(
        &mut self,
        rows: &Predictions,
        range: Range<usize>,
        metrics: &[Metric],
        skip_undefined: bool,
        loss_buffers: &mut [Vec<f64>],
        panel: Option<&PanelIndex>,
    ) {
        let panel = panel.map(|panel| (panel, range.start));
        self.row_count += range.len() as u64;
        for range in split_into_blocks(range) {
            let block = RowBlock::new(rows, range, panel);
            self.total_weight += block.sum_weights();
            for (metric_index, metric) in metrics.iter().enumerate() {
                rows.compute_losses(metric, block.range.clone(), loss_buffers);
                self.add_block(&block, metric_index, metric, loss_buffers, skip_undefined);
            }
        }
    }

    /// Adds `block` under one metric. `losses` has a vector for each model.
    fn add_block(
        &mut self,
        block: &RowBlock,
        metric_index: usize,
        metric: &Metric,
        losses: &[Vec<f64>],
        skip_undefined: bool,
    ) {
        let RowBlock { rows, weights, .. } = *block;
        let is_all_finite = losses.iter().all(|model_losses| are_all_finite(model_losses));
        // These rows are excluded for every model, so that the scores remain comparable.
        let skipped_rows = if skip_undefined && !is_all_finite {
            find_undefined_rows(losses, weights).collect_vec()
        } else {
            Vec::new()
        };

        let cells = &mut self.cells[metric_index * self.model_count..][..self.model_count];
        for (model_index, cell, model_losses) in izip!(0.., cells, losses) {
            let inputs = &rows.select_inputs(model_index, block.range.clone());
            let columns = LossColumns { inputs, losses: model_losses };
            cell.detect_loss_below_perfect(metric, columns);
            if is_all_finite && !block.has_zero_weight {
                cell.accumulator.add_rows(metric, columns, weights);
            } else if skip_undefined {
                cell.add_rows_excluding(&skipped_rows, block, metric, columns);
            } else {
                let undefined_rows =
                    find_undefined_rows(std::slice::from_ref(model_losses), weights).collect_vec();
                cell.add_rows_excluding(&undefined_rows, block, metric, columns);
            }
        }

        if let Some(Some(covariance)) = self.covariances.get_mut(metric_index)
            && let Some(panel) = block.panel
        {
            let masked_weights =
                (!skipped_rows.is_empty()).then(|| block.mask_weights(&skipped_rows));
            let weights = masked_weights.as_deref().or(weights);
            covariance.add_rows(metric, rows, block.range.clone(), losses, weights, panel);
        }
    }

    /// Whether no model has an undefined row under any metric.
    pub fn is_defined(&self) -> bool {
        self.cells.iter().all(|cell| cell.undefined.row_count == 0)
    }

    /// Merges the scores of `other`, but not its undefined rows, keys or covariances. `other` may have
    /// additional metrics after these, which are ignored.
    pub fn merge_scores(&mut self, other: &Self) {
        self.row_count += other.row_count;
        self.total_weight += other.total_weight;
        for (cell, other_cell) in self.cells.iter_mut().zip(&other.cells) {
            cell.accumulator.merge(&other_cell.accumulator);
            cell.scores_below_perfect |= other_cell.scores_below_perfect;
        }
    }

    /// Merges `other`, whose rows come after these.
    pub fn merge(&mut self, other: Self) {
        self.merge_scores(&other);
        for (cell, other_cell) in self.cells.iter_mut().zip(other.cells) {
            cell.undefined.merge(other_cell.undefined);
        }
        izip!(&mut self.keyed, other.keyed).for_each(|(keyed, other)| keyed.merge(other));
        let covariances = self.covariances.iter_mut().flatten();
        for (covariance, other_covariance) in
            covariances.zip(other.covariances.into_iter().flatten())
        {
            covariance.merge(&other_covariance);
        }
    }

    /// The largest number of rows that any score keeps in memory.
    pub fn max_buffered_rows(&self) -> usize {
        self.cells.iter().map(|cell| cell.accumulator.max_buffered_rows()).max().unwrap_or(0)
    }

    /// Checks the direction of each function that returns one score, on all its rows.
    pub fn check_function_directions(&mut self) {
        for cell in &mut self.cells {
            if let Some(rows) = cell.accumulator.row_buffer() {
                cell.scores_below_perfect = !rows.has_verified_direction();
            }
        }
    }

    /// Drains the cells into results, indexed by model and then by metric.
    pub fn take_results(
        &mut self,
        metrics: &[Metric],
        skip_undefined: bool,
    ) -> Vec<Vec<ScoreResult>> {
        let mut results_by_model: Vec<Vec<ScoreResult>> = vec![Vec::new(); self.model_count];
        for (index, cell) in self.cells.drain(..).enumerate() {
            let result = cell.into_result(&metrics[index / self.model_count], skip_undefined);
            results_by_model[index % self.model_count].push(result);
        }
        let averages = self.keyed.drain(..);
        for (metric_index, averages) in
            averages.flat_map(|keyed| keyed.compute_averages(metrics, skip_undefined))
        {
            for (results, average) in izip!(&mut results_by_model, averages) {
                results[metric_index].set_average(average, skip_undefined);
            }
        }
        results_by_model
    }
}

/// At most `ROWS_PER_BLOCK` consecutive rows.
struct RowBlock<'a> {
    rows: &'a Predictions<'a>,
    range: Range<usize>,
    /// The weights of the rows in `range`.
    weights: Option<&'a [f64]>,
    has_zero_weight: bool,
    /// The index of the rows' series and times, and the first row that it covers.
    panel: Option<(&'a PanelIndex, usize)>,
}

impl<'a> RowBlock<'a> {
    fn new(
        rows: &'a Predictions<'a>,
        range: Range<usize>,
        panel: Option<(&'a PanelIndex, usize)>,
    ) -> Self {
        let weights = rows.weights().map(|weights| &weights[range.clone()]);
        let has_zero_weight = weights.is_some_and(|weights| weights.contains(&0.0));
        Self { rows, range, weights, has_zero_weight, panel }
    }

    fn sum_weights(&self) -> f64 {
        self.weights.map_or(self.range.len() as f64, |weights| weights.iter().sum())
    }

    /// Returns the weight of each row, with zero at the indices in `excluded_rows`.
    fn mask_weights(&self, excluded_rows: &[usize]) -> Vec<f64> {
        let mut weights = self.range.clone().map(|row| self.rows.weight(row)).collect_vec();
        excluded_rows.iter().for_each(|row| weights[*row] = 0.0);
        weights
    }
}

/// The state of one model under one metric.
#[derive(Clone, Debug)]
struct ScoreMatrixCell {
    accumulator: MetricAccumulator,
    undefined: UndefinedRows,
    scores_below_perfect: bool,
}

impl ScoreMatrixCell {
    fn new(metric: &Metric) -> Self {
        Self {
            accumulator: MetricAccumulator::new(metric),
            undefined: UndefinedRows::default(),
            scores_below_perfect: false,
        }
    }

    /// Sets `scores_below_perfect` if these rows have a negative loss, and a loss below a perfect
    /// prediction's. `can_score_below_perfect` would miss it, since it sees only the first rows.
    fn detect_loss_below_perfect(&mut self, metric: &Metric, columns: LossColumns) {
        if self.scores_below_perfect
            || metric.properties().direction != Direction::Assumed
            || metric.has_score_combiner()
        {
            return;
        }
        self.scores_below_perfect = columns.losses.iter().any(|loss| *loss < 0.0)
            && has_loss_below_perfect(metric, columns.inputs);
    }

    /// Records `undefined_rows`, which are ascending indices within `block`, and accumulates the
    /// other rows that have a positive weight.
    fn add_rows_excluding(
        &mut self,
        undefined_rows: &[usize],
        block: &RowBlock,
        metric: &Metric,
        columns: LossColumns,
    ) {
        let LossColumns { inputs, losses } = columns;
        for &row in undefined_rows {
            let line_number = block.rows.line_number(block.range.start + row);
            inputs.gather_rows(&[row], |row_inputs| {
                self.undefined.add_row(metric, line_number, row_inputs, losses[row]);
            });
        }
        let included_rows = (0..losses.len())
            .filter(|row| block.weights.is_none_or(|weights| weights[*row] > 0.0))
            .filter(|row| undefined_rows.binary_search(row).is_err())
            .collect_vec();
        let gather = |column: &[f64]| included_rows.iter().map(|row| column[*row]).collect_vec();
        inputs.gather_rows(&included_rows, |inputs| {
            let included = LossColumns { inputs, losses: &gather(losses) };
            self.accumulator.add_rows(metric, included, block.weights.map(gather).as_deref());
        });
    }

    fn into_result(self, metric: &Metric, skip_undefined: bool) -> ScoreResult {
        let Self { accumulator, undefined, scores_below_perfect } = self;
        let total_loss = accumulator.total_loss();
        let is_scorable = undefined.row_count == 0 || skip_undefined;
        let component_scores =
            if is_scorable { accumulator.into_component_scores() } else { Vec::new() };
        let value = is_scorable
            .then(|| metric.combine_scores(&component_scores))
            .filter(|score| score.is_finite());
        ScoreResult {
            value,
            component_scores,
            total_loss,
            undefined,
            scores_below_perfect,
            average: None,
        }
    }
}

/// Does not short-circuit, so that the compiler can vectorise the loop.
fn are_all_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |is_finite, value| is_finite & (value.abs() < f64::INFINITY))
}
