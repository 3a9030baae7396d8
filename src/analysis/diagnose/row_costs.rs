//! Per-row values whose mean changes as a score's cost does, so that a test of a mean applies.

use itertools::Itertools;

use super::link_function::LinkFunction;
use super::sample::PredictionSample;
use crate::error::{Metric, Reduction};

/// The step of a finite difference, relative to the magnitude of its argument.
const RELATIVE_STEP: f64 = 1e-6;
/// The step for a loss that may be discontinuous, in units of the median absolute residual.
const COARSE_STEP: f64 = 0.5;

/// The linearization of a metric with one reduction, at its score on some rows.
#[derive(Clone, Copy)]
pub struct RowCost<'a> {
    pub metric: &'a Metric,
    /// The result of the reduction, before any formula is applied to it.
    reduced_loss: f64,
    /// 1 if a higher loss makes the score worse, and −1 if it makes it better.
    loss_sign: f64,
}

impl<'a> RowCost<'a> {
    /// Returns `None` for a score that no mean over the rows approximates, such as a maximum.
    pub fn new(metric: &'a Metric, sample: &PredictionSample) -> Option<Self> {
        let reduction = metric.reduction();
        let is_linearizable = reduction.divisor().is_some()
            || matches!(reduction, Reduction::Mean | Reduction::RootMean | Reduction::Median);
        is_linearizable.then(|| {
            let losses = sample.accumulate_losses(metric, &sample.predicted);
            let reduced_loss = losses.into_component_scores()[0];
            let step = RELATIVE_STEP * if reduced_loss == 0.0 { 1.0 } else { reduced_loss.abs() };
            let [lower_cost, upper_cost] = [reduced_loss - step, reduced_loss + step]
                .map(|loss| metric.best().cost(metric.combine_scores(&[loss])));
            let loss_sign = if upper_cost < lower_cost { -1.0 } else { 1.0 };
            Self { metric, reduced_loss, loss_sign }
        })
    }

    /// Returns each row's influence on the cost, up to a positive factor and an additive constant.
    pub fn compute_influences(&self, sample: &PredictionSample, predicted: &[f64]) -> Vec<f64> {
        let reduction = self.metric.reduction();
        let losses = sample.compute_losses(self.metric, predicted);
        let influences =
            losses.into_iter().zip(&sample.actual).map(|(loss, actual)| {
                match reduction.divisor() {
                    Some(divisor) => loss - self.reduced_loss * divisor.transform_actual(*actual),
                    None if reduction == Reduction::Median => f64::from(loss > self.reduced_loss),
                    None => loss,
                }
            });
        influences.map(|influence| self.loss_sign * influence).collect()
    }

    /// Returns the step of [`Self::compute_slopes`] for rows with this `residual_scale`.
    pub fn choose_step(&self, residual_scale: f64) -> f64 {
        let is_coarse = self.metric.properties().may_be_discontinuous;
        residual_scale * if is_coarse { COARSE_STEP } else { RELATIVE_STEP }
    }

    /// Returns each row's unweighted increase in cost when its prediction, shifted by `shift` on
    /// the scale of `link`, moves by a further `step`. The two directions differ at a kink.
    pub fn compute_slopes(
        &self,
        sample: &PredictionSample,
        link: LinkFunction,
        shift: f64,
        step: f64,
    ) -> Vec<f64> {
        let [losses, next_losses] = [shift, shift + step].map(|shift| {
            sample.compute_losses(self.metric, &link.shift_values(&sample.predicted, shift))
        });
        let is_signed = self.metric.is_signed();
        let slopes = losses.into_iter().zip(next_losses).map(|(loss, next_loss)| {
            // A signed loss is best where it sums to zero, so it serves as its own slope.
            if is_signed {
                loss * (next_loss - loss).signum()
            } else {
                self.loss_sign * (next_loss - loss)
            }
        });
        slopes.collect_vec()
    }
}
