//! Linear corrections to a model's predictions, evaluated by two-fold cross-fitting.
//!
//! The rows are split into contiguous blocks, which alternate between two folds. Each fold is
//! corrected with the parameters fitted to the other. Contiguous blocks keep autocorrelated errors
//! from leaking between the folds. Probabilities are corrected on log odds, so they stay between 0
//! and 1.

use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;

use super::context::DiagnosisContext;
use super::link_function::LinkFunction;
use super::row_order::OrderedRows;
use super::sample::{PredictionSample, median_abs_nonzero};
use crate::analysis::chunks::{par_map_chunks, split_into_blocks};
use crate::analysis::score::accumulator::metric::MetricAccumulator;
use crate::error::{Best, LossSign, Metric};
use crate::numeric::student_t::{MIN_SAMPLE_SIZE, estimate_variance_of_sum, t_critical_95};
use crate::util::parallel;

const CROSS_FIT_BLOCK_COUNT: usize = 16;
/// Per fold. Estimating two parameters from this many rows adds about 0.05% to a squared loss.
const MAX_TRAINING_ROWS: usize = 4000;
/// The number of rows from which a block's gain is estimated.
const MAX_VALIDATION_ROWS_PER_BLOCK: usize = 2500;
/// A fraction of the score. A smaller gain is not reported, and does not justify another parameter.
pub const MIN_RELATIVE_GAIN: f64 = 0.005;
/// The level of the one-sided test of a gain.
const GAIN_SIGNIFICANCE_LEVEL: f64 = 0.025;
/// A corrected score below this fraction of the uncorrected one needs no clustered test.
const MAX_NEGLIGIBLE_REMAINDER: f64 = 0.1;
/// Step sizes of the compass search, in units of the median absolute residual.
const INITIAL_STEP_SIZE: f64 = 0.2;
/// A small step could stop at a local minimum of a loss that may be discontinuous.
const COARSE_INITIAL_STEP_SIZE: f64 = 1.0;
const MIN_STEP_SIZE: f64 = 2e-3;
const MAX_ITERATIONS: usize = 60;

/// How a correction changes each prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CorrectionForm {
    /// By adding a number: to the log odds, for probabilities.
    Shift,
    /// By multiplying: the log odds, for probabilities.
    Multiplier,
    /// By both: on logs for a metric of positive values, and on log odds for probabilities.
    Line,
}

/// A correction, and what it scores on held-out rows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Correction {
    /// How it changes each prediction.
    pub form: CorrectionForm,
    /// The score of all the rows, with each half corrected by the fit to the other half.
    pub score: f64,
    /// Whether `score` improves on the model's score by more than sampling error.
    pub helps: bool,
    /// The mean of the two folds' fits.
    pub(crate) transform: LinearCorrection,
}

impl Correction {
    /// The corrected prediction.
    pub fn applied_to(&self, prediction: f64) -> f64 {
        self.transform.evaluate(self.transform.link.apply(prediction))
    }
}

/// The map from a prediction `p` to `link⁻¹(intercept + slope × link(p))`.
#[derive(Clone, Copy, Debug)]
pub struct LinearCorrection {
    pub link: LinkFunction,
    pub intercept: f64,
    pub slope: f64,
}

impl LinearCorrection {
    /// `linked_value` is a prediction to which the link is already applied.
    fn evaluate(self, linked_value: f64) -> f64 {
        self.link.apply_inverse(self.intercept + self.slope * linked_value)
    }

    fn correct_predictions(self, predicted: &[f64]) -> Vec<f64> {
        predicted.iter().map(|value| self.evaluate(self.link.apply(*value))).collect()
    }
}

/// Returns each correction whose score is defined, simplest first, or none if there are too few
/// rows. `uncorrected_score` is the model's score on all the rows.
pub fn cross_fit_corrections(
    context: &DiagnosisContext,
    uncorrected_score: f64,
) -> Vec<Correction> {
    let DiagnosisContext { metric, rows, ordered_rows, .. } = context;
    let blocks = (0..CROSS_FIT_BLOCK_COUNT).map(|index| compute_block_range(rows.len(), index));
    let training_folds = [0, 1].map(|fold_index| {
        let fold_blocks = blocks.clone().skip(fold_index).step_by(2).collect_vec();
        ordered_rows.sample_rows(&fold_blocks, MAX_TRAINING_ROWS)
    });
    let has_small_fold = training_folds.iter().any(|fold| 2 * fold.len() < MIN_SAMPLE_SIZE - 4);
    if has_small_fold || rows.len() < MIN_SAMPLE_SIZE {
        return Vec::new();
    }
    let validation_blocks = blocks
        .map(|block| ordered_rows.sample_range(block, MAX_VALIDATION_ROWS_PER_BLOCK))
        .collect_vec();
    // Either one-parameter form makes a signed score zero, so it cannot determine two parameters.
    let forms: &[CorrectionForm] = if metric.is_signed() {
        &[CorrectionForm::Shift, CorrectionForm::Multiplier]
    } else {
        &[CorrectionForm::Shift, CorrectionForm::Multiplier, CorrectionForm::Line]
    };
    let corrections = parallel::map(forms, |&form| {
        let link = match form {
            _ if context.has_probabilities => LinkFunction::Logit,
            CorrectionForm::Line => context.link,
            _ => LinkFunction::Identity,
        };
        // Each fold is corrected with the fit to the other fold.
        let (even_fit, odd_fit) = parallel::join(
            || fit_by_compass_search(metric, &training_folds[1], form, link),
            || fit_by_compass_search(metric, &training_folds[0], form, link),
        );
        let fold_fits = [even_fit, odd_fit];
        let score = compute_corrected_score(metric, ordered_rows, fold_fits);
        let gain = metric.best().cost(uncorrected_score) - metric.best().cost(score);
        let helps = gain > MIN_RELATIVE_GAIN * uncorrected_score.abs()
            && context.has_enough_outcomes(&context.sample)
            && is_block_gain_significant(metric, &validation_blocks, fold_fits)
            && (removes_nearly_all_loss(metric, score, uncorrected_score)
                || is_clustered_gain_significant(context, &validation_blocks, fold_fits));
        let transform = LinearCorrection {
            link,
            intercept: even_fit.intercept.midpoint(odd_fit.intercept),
            slope: even_fit.slope.midpoint(odd_fit.slope),
        };
        score.is_finite().then_some(Correction { form, score, helps, transform })
    });
    corrections.into_iter().flatten().collect()
}

/// Returns the simplest helpful correction whose cost is within `MIN_RELATIVE_GAIN` of the lowest.
/// If none helps, returns the one with the lowest cost.
pub fn select_correction(metric: &Metric, corrections: &[Correction]) -> Option<Correction> {
    let any_helps = corrections.iter().any(|correction| correction.helps);
    let mut candidates = corrections.iter().filter(|correction| correction.helps == any_helps);
    let cost = |correction: &Correction| metric.best().cost(correction.score);
    let min_cost = candidates.clone().map(cost).reduce(f64::min)?;
    let tolerance = if any_helps { MIN_RELATIVE_GAIN * min_cost.abs() } else { 0.0 };
    candidates.find(|correction| cost(correction) <= min_cost + tolerance).copied()
}

fn compute_block_range(row_count: usize, block_index: usize) -> Range<usize> {
    let boundary = |index: usize| index * row_count / CROSS_FIT_BLOCK_COUNT;
    boundary(block_index)..boundary(block_index + 1)
}

/// Tests at the 95% level whether the blocks' gains have a positive sum, by Student's t-test.
/// Block `i` is corrected with `fold_fits[i % 2]`.
fn is_block_gain_significant(
    metric: &Metric,
    validation_blocks: &[PredictionSample],
    fold_fits: [LinearCorrection; 2],
) -> bool {
    let gains = validation_blocks
        .iter()
        .zip(fold_fits.iter().cycle())
        .filter(|(block, _)| block.len() > 0)
        .map(|(block, fit)| {
            block.compute_cost(metric, &block.predicted)
                - block.compute_cost(metric, &fit.correct_predictions(&block.predicted))
        })
        .collect_vec();
    let standard_error = estimate_variance_of_sum(&gains).sqrt();
    gains.iter().sum::<f64>() > t_critical_95(gains.len() as f64 - 1.0) * standard_error
}

/// Whether the held-out `score` leaves too little loss for correlated noise to explain the gain. Such
/// gains can have a trend, which the clustered test would take for autocorrelation.
fn removes_nearly_all_loss(metric: &Metric, score: f64, uncorrected_score: f64) -> bool {
    metric.properties().sign == LossSign::NonNegative
        && metric.best() == Best::Lowest
        && score < MAX_NEGLIGIBLE_REMAINDER * uncorrected_score
}

/// Tests whether the rows' gains have a positive mean, with a clustered standard error. It returns
/// true for a score that has no per-row cost, which only the blocks can test.
fn is_clustered_gain_significant(
    context: &DiagnosisContext,
    validation_blocks: &[PredictionSample],
    fold_fits: [LinearCorrection; 2],
) -> bool {
    let Some(row_cost) = context.row_cost else { return true };
    let row_indices = validation_blocks.iter().flat_map(|block| block.row_indices.iter().copied());
    let sample = PredictionSample::from_rows(context.rows, row_indices);
    if context.metric.is_signed() {
        // A correction makes a signed score zero, so the gain is the score itself.
        let losses = sample.compute_losses(context.metric, &sample.predicted);
        let [score] = context.estimate_means(&sample, [&losses]);
        return score.has_significant_sign(score.mean, GAIN_SIGNIFICANCE_LEVEL);
    }
    let corrected = (validation_blocks.iter().zip(fold_fits.iter().cycle()))
        .map(|(block, fit)| fit.correct_predictions(&block.predicted))
        .concat();
    let [costs, corrected_costs] = [&sample.predicted, &corrected]
        .map(|predicted| row_cost.compute_influences(&sample, predicted));
    let gains = std::iter::zip(costs, corrected_costs).map(|(cost, corrected)| cost - corrected);
    let [mut gain] = context.estimate_means(&sample, [&gains.collect_vec()]);
    if gain.design_effect.is_infinite() {
        // If the predictions have a trend, so does a real gain, and that looks like
        // autocorrelation. The slopes that remain after the correction have only the noise's.
        let mut sample = sample;
        sample.predicted = corrected;
        let step = row_cost.choose_step(sample.estimate_residual_scale(context.link));
        let slopes = row_cost.compute_slopes(&sample, context.link, 0.0, step);
        let [slope] = context.estimate_means(&sample, [&slopes]);
        gain.design_effect = slope.design_effect;
        gain.degrees_of_freedom = slope.degrees_of_freedom;
    }
    gain.has_significant_sign(1.0, GAIN_SIGNIFICANCE_LEVEL)
}

/// Scores all the rows, with block `i` corrected by `fold_fits[i % 2]`.
fn compute_corrected_score(
    metric: &Metric,
    ordered_rows: &OrderedRows,
    fold_fits: [LinearCorrection; 2],
) -> f64 {
    let accumulators = (0..CROSS_FIT_BLOCK_COUNT)
        .flat_map(|block_index| {
            let row_range = compute_block_range(ordered_rows.rows.len(), block_index);
            accumulate_corrected_losses(metric, ordered_rows, row_range, fold_fits[block_index % 2])
        })
        .collect_vec();
    MetricAccumulator::merge_all(metric, accumulators.iter()).into_score(metric)
}

/// Returns one accumulator of corrected losses for each chunk of `row_range`.
fn accumulate_corrected_losses(
    metric: &Metric,
    ordered_rows: &OrderedRows,
    row_range: Range<usize>,
    correction: LinearCorrection,
) -> Vec<MetricAccumulator> {
    let rows = ordered_rows.rows;
    let accumulate_block = |block: Range<usize>| {
        let weights = rows.weights().map(|weights| &weights[block.clone()]);
        if ordered_rows.is_reordered() || weights.is_some_and(|weights| weights.contains(&0.0)) {
            // An accumulator requires positive weights, so copy the rows that have them.
            let sample = ordered_rows.sample_range(block, usize::MAX);
            sample.accumulate_losses(metric, &correction.correct_predictions(&sample.predicted))
        } else {
            let corrected = correction.correct_predictions(&rows.predicted[0][block.clone()]);
            MetricAccumulator::from_rows(
                metric,
                &rows.select_inputs(0, block).with_predicted(&corrected),
                weights,
            )
        }
    };
    let offset = row_range.start;
    par_map_chunks(row_range.len(), |chunk| {
        let mut accumulator = MetricAccumulator::new(metric);
        for block in split_into_blocks(offset + chunk.start..offset + chunk.end) {
            accumulator.merge(&accumulate_block(block));
        }
        accumulator
    })
}

/// Fits the parameters that `form` leaves free, to minimize the cost of `sample`.
fn fit_by_compass_search(
    metric: &Metric,
    sample: &PredictionSample,
    form: CorrectionForm,
    link: LinkFunction,
) -> LinearCorrection {
    let linked_values = sample.predicted.iter().map(|value| link.apply(*value)).collect_vec();
    let finite_values = linked_values.iter().copied().filter(|value| value.is_finite());
    // Centring on the mean prediction makes the two parameters of a line nearly independent.
    let center = if form == CorrectionForm::Line {
        finite_values.clone().sum::<f64>() / finite_values.clone().count().max(1) as f64
    } else {
        0.0
    };
    let residual_scale = sample.estimate_residual_scale(link);
    let prediction_scale = median_abs_nonzero(finite_values.map(|value| value - center));
    let to_correction = |[scaled_shift, scaled_slope_change]: [f64; 2]| {
        let slope_change = scaled_slope_change * (residual_scale / prediction_scale).min(1.0);
        let intercept = scaled_shift * residual_scale - slope_change * center;
        LinearCorrection { link, intercept, slope: 1.0 + slope_change }
    };
    let compute_cost = |point: [f64; 2]| {
        let correction = to_correction(point);
        let corrected = linked_values.iter().map(|value| correction.evaluate(*value)).collect_vec();
        sample.compute_cost(metric, &corrected)
    };
    let free_axes = match form {
        CorrectionForm::Shift => 0..1,
        CorrectionForm::Multiplier => 1..2,
        CorrectionForm::Line => 0..2,
    };
    let is_coarse = metric.properties().may_be_discontinuous;
    let initial_step = if is_coarse { COARSE_INITIAL_STEP_SIZE } else { INITIAL_STEP_SIZE };
    to_correction(minimize_by_compass_search(compute_cost, free_axes, initial_step))
}

/// Minimizes `compute_cost` from the origin, along `free_axes`. Compass search needs no derivative,
/// so it works for any metric.
fn minimize_by_compass_search(
    compute_cost: impl Fn([f64; 2]) -> f64,
    free_axes: Range<usize>,
    initial_step: f64,
) -> [f64; 2] {
    let mut best_point = [0.0; 2];
    let mut min_cost = compute_cost(best_point);
    let mut steps = [initial_step; 2];
    for _ in 0..MAX_ITERATIONS {
        'axes: for axis in free_axes.clone() {
            for sign in [1.0, -1.0] {
                let mut point = best_point;
                point[axis] += sign * steps[axis];
                let cost = compute_cost(point);
                if cost < min_cost {
                    (best_point, min_cost) = (point, cost);
                    steps[axis] *= 1.5 * sign;
                    continue 'axes;
                }
            }
            steps[axis] /= 3.0;
        }
        if steps[free_axes.clone()].iter().all(|step| step.abs() < MIN_STEP_SIZE) {
            break;
        }
    }
    best_point
}
