//! Calibration: the prediction that a metric would have preferred in each bin of predictions.
//!
//! A bin's predictions are shifted together on the link's scale, to minimize the bin's loss. If
//! they are all equal, the result is the best constant. The confidence interval inverts a score
//! test: it contains each shift at which the loss's slope is not significantly different from zero.
//! It therefore applies to any loss with a slope: means, medians, quantiles and probabilities.

use itertools::Itertools;
use serde::Serialize;

use super::context::DiagnosisContext;
use super::link_function::LinkFunction;
use super::mean_test::{MeanEstimate, pool_design_effects};
use super::row_costs::RowCost;
use super::sample::PredictionSample;
use crate::analysis::compare::covariance::is_mean_based;
use crate::analysis::score::accumulator::metric::MetricAccumulator;
use crate::numeric::bisect::BisectionBracket;
use crate::numeric::student_t::{MIN_SAMPLE_SIZE, estimate_variance_of_sum};
use crate::util::parallel;

const MAX_BINS: usize = 10;
const MIN_ROWS_PER_BIN: usize = 25;
/// The level of each one-sided test of a bin. With ten bins, the family-wise error rate is 1%.
const MISCALIBRATION_SIGNIFICANCE_LEVEL: f64 = 0.0005;
/// The level of each bound of a 95% interval.
const BOUND_SIGNIFICANCE_LEVEL: f64 = 0.025;
/// A slope's variance includes this many pseudo-observations at the next actual value. Without
/// them, a bin in which a rare event never occurred would have an interval of zero width.
const PSEUDO_OBSERVATION_COUNT: f64 = 3.0;
const MAX_STEP_DOUBLINGS: usize = 40;
/// The number of bisections for the best shift, and for a bound of its interval.
const OPTIMUM_BISECTION_COUNT: usize = 22;
const BOUND_BISECTION_COUNT: usize = 7;
/// On a logarithmic scale, a shift of this size is effectively infinite.
const MAX_LOG_SHIFT: f64 = 16.0;

/// One range of predictions, with about as many rows as each of the others.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Calibration {
    /// Its lowest prediction.
    pub from: f64,
    /// Its highest prediction.
    pub to: f64,
    /// The number of rows that it was estimated from.
    pub rows: u64,
    /// Their mean prediction.
    pub predicted: f64,
    /// The mean prediction that the metric would have preferred.
    pub preferred: f64,
    /// The lower bound of the 95% interval of `preferred`. NaN if too few rows are independent.
    pub low: f64,
    /// The upper bound.
    pub high: f64,
    /// Whether `predicted` and `preferred` differ significantly, allowing for the number of ranges.
    pub off: bool,
    /// The losses of the bin's rows after the best shift.
    #[serde(skip)]
    pub(super) recalibrated_accumulator: MetricAccumulator,
}

impl Calibration {
    pub(crate) fn has_interval(&self) -> bool {
        !self.low.is_nan()
    }
}

/// Returns no bins if there are too few rows, or the score is not a sum of continuous losses.
pub fn compute_calibration(context: &DiagnosisContext) -> Vec<Calibration> {
    let DiagnosisContext { metric, sample, link, .. } = context;
    let has_slopes = is_mean_based(metric) && !metric.properties().may_be_discontinuous;
    let Some(row_cost) = context.row_cost.filter(|_| has_slopes && sample.len() >= MIN_SAMPLE_SIZE)
    else {
        return Vec::new();
    };
    let mut fitted_bins = parallel::map(partition_by_quantile(&sample.predicted), |indices| {
        let sample = sample.take_rows(&indices);
        let residual_scale = sample.estimate_residual_scale(*link);
        let bin = CalibrationBin { context, row_cost, link: *link, residual_scale, sample };
        let best_shift = bin.find_best_shift();
        let slopes = bin.compute_unweighted_slopes(&bin.sample, best_shift, 1.0);
        let [mean_slope] = context.estimate_means(&bin.sample, [&slopes]);
        (bin, best_shift, mean_slope)
    });
    pool_design_effects(fitted_bins.iter_mut().map(|(_, _, mean_slope)| mean_slope).collect());
    let bins = parallel::map(fitted_bins, |(bin, best_shift, mean_slope)| {
        bin.calibrate(best_shift, mean_slope)
    });
    bins.into_iter().collect::<Option<_>>().unwrap_or_default()
}

/// Returns the ascending row indices of each bin. Equal predictions are in the same bin.
fn partition_by_quantile(predicted: &[f64]) -> Vec<Vec<usize>> {
    let mut sorted_rows = predicted.iter().copied().zip(0..).collect_vec();
    sorted_rows.sort_unstable_by(|(a, _), (b, _)| a.total_cmp(b));
    let target_size = (predicted.len() / MAX_BINS).max(MIN_ROWS_PER_BIN);
    let min_last_size = MIN_ROWS_PER_BIN.max(target_size / 2);
    let mut bins = Vec::new();
    let mut current_bin: Vec<usize> = Vec::new();
    let mut remaining_count = predicted.len();
    for tied_rows in sorted_rows.chunk_by(|(a, _), (b, _)| a == b) {
        if current_bin.len() >= target_size && remaining_count >= min_last_size {
            bins.push(std::mem::take(&mut current_bin));
        }
        current_bin.extend(tied_rows.iter().map(|(_, row_index)| row_index));
        remaining_count -= tied_rows.len();
    }
    bins.push(current_bin);
    for bin in &mut bins {
        bin.sort_unstable();
    }
    bins
}

/// The rows of one bin. In its methods, `shift` is added to predictions on the link's scale.
struct CalibrationBin<'a> {
    context: &'a DiagnosisContext<'a>,
    row_cost: RowCost<'a>,
    link: LinkFunction,
    residual_scale: f64,
    sample: PredictionSample,
}

/// The parameters of a one-sided score test, for one bound of a bin's interval.
struct ScoreTest {
    /// −1 for the lower bound, and 1 for the upper bound.
    side: f64,
    /// The sampling distribution of the mean slope towards higher predictions, at the best shift.
    mean_slope: MeanEstimate,
    /// One row with an actual value on `side` of the preferred prediction, if there is one.
    pseudo_observation: Option<PredictionSample>,
}

impl CalibrationBin<'_> {
    /// Returns `None` if the preferred prediction or a bound overflows.
    fn calibrate(&self, best_shift: f64, mean_slope: MeanEstimate) -> Option<Calibration> {
        let predicted = self.compute_mean_prediction(0.0);
        let preferred = self.compute_mean_prediction(best_shift);
        let [lower_test, upper_test] = [-1.0, 1.0].map(|side| ScoreTest {
            side,
            mean_slope,
            pseudo_observation: self.build_pseudo_observation(predicted, preferred, side),
        });
        let [low, high] = if mean_slope.design_effect.is_finite() {
            let low = self.find_interval_bound(&lower_test, best_shift).min(preferred);
            let high = self.find_interval_bound(&upper_test, best_shift).max(preferred);
            (low + high).is_finite().then_some([low, high])?
        } else {
            [f64::NAN; 2]
        };
        let (from, to) = self.sample.predicted.iter().copied().minmax().into_option()?;
        let recalibrated = self.shift_predictions(best_shift);
        preferred.is_finite().then(|| Calibration {
            from,
            to,
            rows: self.sample.len() as u64,
            predicted,
            preferred,
            low,
            high,
            off: self.context.has_enough_outcomes(&self.sample)
                && (self.rejects_predictions(&lower_test) || self.rejects_predictions(&upper_test)),
            recalibrated_accumulator: self
                .sample
                .accumulate_losses(self.context.metric, &recalibrated),
        })
    }

    /// Whether the unshifted predictions lie significantly beyond `test.side` of the optimum.
    fn rejects_predictions(&self, test: &ScoreTest) -> bool {
        // The difference is taken towards the optimum, so it is positive if the loss decreases.
        let z_score = self.compute_z_score(test, 0.0, -test.side);
        // A long run of slopes with one sign has little variance about its own mean, so the
        // variance is taken about zero, as the null hypothesis has it.
        let unit_count = test.mean_slope.effective_row_count / test.mean_slope.design_effect;
        let z_score = z_score.signum() / (z_score.powi(-2) + unit_count.recip()).sqrt();
        z_score > 0.0
            && test
                .mean_slope
                .is_significant(test.side * z_score, MISCALIBRATION_SIGNIFICANCE_LEVEL)
    }

    /// Returns a row with the bin's mean weight and `predicted` value. Its actual value is the
    /// median rare outcome if that is on `side` of `preferred`, and otherwise the nearest one there.
    fn build_pseudo_observation(
        &self,
        predicted: f64,
        preferred: f64,
        side: f64,
    ) -> Option<PredictionSample> {
        let rare_value = self.context.rare_outcomes.map(|outcomes| outcomes.median);
        let actual = find_next_value(rare_value.as_slice(), preferred, side)
            .or_else(|| find_next_value(&self.context.sample.actual, preferred, side))?;
        let mut row = self.sample.take_rows(&[0]);
        (row.actual[0], row.predicted[0]) = (actual, predicted);
        row.weights = Some(vec![self.compute_mean_weight()]);
        Some(row)
    }

    /// Returns the first step of a search: about one standard error of the best shift.
    fn compute_initial_step(&self) -> f64 {
        self.residual_scale / (self.sample.len() as f64).sqrt()
    }

    /// Returns the shift at which the slope of the bin's loss changes sign.
    fn find_best_shift(&self) -> f64 {
        let sum_slopes = |shift: f64, direction: f64| {
            self.compute_loss_slopes(&self.sample, shift, direction).iter().sum::<f64>()
        };
        let is_increasing = |shift: f64| sum_slopes(shift, 1.0) >= 0.0;
        let step = self.compute_initial_step();
        if !is_increasing(0.0) {
            self.bracket_and_bisect(0.0, step, OPTIMUM_BISECTION_COUNT, is_increasing)
        } else if sum_slopes(0.0, -1.0) < 0.0 {
            let is_decreasing = |shift| !is_increasing(shift);
            self.bracket_and_bisect(0.0, -step, OPTIMUM_BISECTION_COUNT, is_decreasing)
        } else {
            0.0
        }
    }

    /// Returns the slope of the loss away from the optimum on `test.side`, in standard errors. The
    /// finite difference is taken from `shift` in `direction`.
    fn compute_z_score(&self, test: &ScoreTest, shift: f64, direction: f64) -> f64 {
        let slopes = self.compute_loss_slopes(&self.sample, shift, direction);
        let pseudo_slope = test
            .pseudo_observation
            .as_ref()
            .map_or(0.0, |row| self.compute_loss_slopes(row, shift, direction)[0]);
        let variance = test.mean_slope.design_effect * estimate_variance_of_sum(&slopes)
            + PSEUDO_OBSERVATION_COUNT * pseudo_slope * pseudo_slope;
        test.side * direction * slopes.iter().sum::<f64>() / variance.sqrt()
    }

    /// Returns the mean prediction at the shift where `test` starts to reject, at the 95% level.
    fn find_interval_bound(&self, test: &ScoreTest, best_shift: f64) -> f64 {
        let critical_value = test.mean_slope.compute_critical_value(BOUND_SIGNIFICANCE_LEVEL);
        let is_rejected = |shift| self.compute_z_score(test, shift, test.side) > critical_value;
        let step = test.side * self.compute_initial_step();
        // `best_shift` may be so large that slopes there are lost in rounding error. If zero is on
        // the same side of it as this bound, the search therefore starts from zero.
        let starts_from_zero = step * best_shift < 0.0;
        let shift = if !starts_from_zero {
            self.bracket_and_bisect(best_shift, step, BOUND_BISECTION_COUNT, is_rejected)
        } else if is_rejected(0.0) {
            let is_accepted = |shift| step * (shift - best_shift) <= 0.0 || !is_rejected(shift);
            self.bracket_and_bisect(0.0, -step, BOUND_BISECTION_COUNT + 2, is_accepted)
        } else {
            self.bracket_and_bisect(0.0, step, BOUND_BISECTION_COUNT, is_rejected)
        };
        let bound = self.compute_mean_prediction(shift);
        if self.context.has_probabilities { bound.clamp(0.0, 1.0) } else { bound }
    }

    fn shift_predictions(&self, shift: f64) -> Vec<f64> {
        self.link.shift_values(&self.sample.predicted, shift)
    }

    fn compute_mean_weight(&self) -> f64 {
        let weights = (0..self.sample.len()).map(|index| self.sample.weight(index));
        weights.sum::<f64>() / self.sample.len() as f64
    }

    fn compute_mean_prediction(&self, shift: f64) -> f64 {
        let shifted = self.shift_predictions(shift).into_iter().enumerate();
        let weighted_sum: f64 =
            shifted.map(|(index, value)| value * self.sample.weight(index)).sum();
        weighted_sum / (self.compute_mean_weight() * self.sample.len() as f64)
    }

    /// Returns each row's weighted, one-sided finite difference of the loss, from `shift` in
    /// `direction` (±1). The two directions differ at a kink.
    fn compute_loss_slopes(&self, rows: &PredictionSample, shift: f64, direction: f64) -> Vec<f64> {
        let slopes = self.compute_unweighted_slopes(rows, shift, direction);
        slopes.into_iter().enumerate().map(|(index, slope)| slope * rows.weight(index)).collect()
    }

    fn compute_unweighted_slopes(
        &self,
        rows: &PredictionSample,
        shift: f64,
        direction: f64,
    ) -> Vec<f64> {
        let step = direction * self.row_cost.choose_step(self.residual_scale);
        self.row_cost.compute_slopes(rows, self.link, shift, step)
    }

    /// Returns the first shift beyond `start` at which `predicate` holds. The step doubles until
    /// that shift is bracketed, and the bracket is then bisected `bisection_count` times.
    fn bracket_and_bisect(
        &self,
        start: f64,
        initial_step: f64,
        bisection_count: usize,
        predicate: impl Fn(f64) -> bool,
    ) -> f64 {
        let steps = std::iter::successors(Some(initial_step), |step| Some(2.0 * step));
        let mut bracket = BisectionBracket { false_end: start, true_end: start };
        for step in steps.take(MAX_STEP_DOUBLINGS) {
            let shift = start + step;
            bracket = BisectionBracket { false_end: bracket.true_end, true_end: shift };
            let is_diverging = self.link != LinkFunction::Identity
                && shift.abs() > MAX_LOG_SHIFT
                && step * shift > 0.0;
            if is_diverging || predicate(shift) {
                break;
            }
        }
        for _ in 0..bisection_count {
            let midpoint = bracket.false_end.midpoint(bracket.true_end);
            bracket.replace_endpoint(midpoint, predicate(midpoint));
        }
        bracket.false_end.midpoint(bracket.true_end)
    }
}

/// Returns the nearest of `values` that is distinctly above `origin` if `side` is 1, or below it
/// if `side` is −1.
fn find_next_value(values: &[f64], origin: f64, side: f64) -> Option<f64> {
    values
        .iter()
        .copied()
        .filter(|value| side * (value - origin) > 1e-6 * origin.abs())
        .min_by(|a, b| (side * a).total_cmp(&(side * b)))
}
