//! Each model's difference from the best model, with its 95% confidence interval.
//!
//! The best model is chosen on the same rows, so these are multiple comparisons with the best. Each
//! interval has a Bonferroni correction for the number of models that could have been that best.

use super::covariance::{CovarianceAccumulator, MAX_PAIRED_MODELS, SparseGradient, is_mean_based};
use super::key_sample::KeySample;
use super::standard_error::StandardError;
use crate::data::UnpairedReason;
use crate::error::{Metric, Reduction};
use crate::numeric::student_t::{MIN_SAMPLE_SIZE, SIGNIFICANCE_LEVEL};

/// One model's score minus another's, on the same rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The metric's key.
    pub metric: String,
    /// The model's name.
    pub model: String,
    /// The name of the model that scores best on all the rows.
    pub against: String,
    /// The score of `model` minus the score of `against`.
    pub difference: f64,
    /// The half-width of the difference's 95% confidence interval, if it has one. It allows for the
    /// number of models among which `against` was chosen.
    pub margin: Option<f64>,
    /// What the interval shows.
    pub standing: Standing,
}

/// How a model compares with the model that scores best on all the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Standing {
    /// Worse, by more than the margin of error.
    Behind,
    /// Within the margin of error.
    Level,
    /// Better, by more than the margin of error. This is possible only within a group.
    Ahead,
    /// The difference has no confidence interval.
    Unknown,
}

/// Why a difference has no confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoIntervalReason {
    /// The metric uses a median or an extremum, to which the delta method does not apply.
    NotMeanBased,
    /// The metric is a function that returns one score, and no per-row losses.
    ScoreFunction,
    /// The effective sample size is below `MIN_SAMPLE_SIZE`.
    TooFewRows,
    /// There are more than `MAX_PAIRED_MODELS` models.
    TooManyModels,
    Unpaired(UnpairedReason),
    /// The autocorrelation leaves too few independent batches.
    TooFewIndependentBatches,
    /// The sums of squared losses overflow.
    Overflow,
}

/// One model's entry in a [`PairedComparison`].
#[derive(Clone, Copy)]
pub struct ComparedModel<'a> {
    pub name: &'a str,
    /// `None` if the score is undefined, or the model has no rows.
    pub score: Option<f64>,
    /// The score of each component of the metric. It is read only if `score` is defined.
    pub component_scores: &'a [f64],
    /// `Some` if the score is a mean over enough keys and rows for an interval.
    pub key_sample: Option<&'a KeySample>,
}

/// The scores of several models under one metric, on one set of rows.
pub struct PairedComparison<'a> {
    pub metric: &'a Metric,
    /// In the same order as the models in `covariance`.
    pub models: Vec<ComparedModel<'a>>,
    pub covariance: Option<&'a CovarianceAccumulator>,
    /// Why `covariance` is `None`, if the models' rows could not be paired.
    pub unpaired_reason: Option<UnpairedReason>,
    /// The comparison on each target, if the scores are means over several. Otherwise empty.
    pub targets: Vec<Self>,
}

impl PairedComparison<'_> {
    /// Returns the covariance if it supports confidence intervals, or else the reason.
    fn require_covariance(&self) -> Result<&CovarianceAccumulator, NoIntervalReason> {
        if self.metric.is_score_function() {
            return Err(NoIntervalReason::ScoreFunction);
        }
        if !is_mean_based(self.metric) {
            return Err(NoIntervalReason::NotMeanBased);
        }
        if self.models.len() > MAX_PAIRED_MODELS {
            return Err(NoIntervalReason::TooManyModels);
        }
        let Some(covariance) = self.covariance else {
            let reason = self.unpaired_reason.unwrap_or(UnpairedReason::DifferentRows);
            return Err(NoIntervalReason::Unpaired(reason));
        };
        if covariance.effective_sample_size().round() >= MIN_SAMPLE_SIZE as f64 {
            Ok(covariance)
        } else {
            Err(NoIntervalReason::TooFewRows)
        }
    }

    /// Returns why the difference between the models at two indices has no interval, if it has none.
    /// Both scores must be defined.
    pub fn find_no_interval_reason(
        &self,
        model_index: usize,
        best_index: usize,
    ) -> Option<NoIntervalReason> {
        self.compute_interval(model_index, best_index).err()
    }

    /// Returns the difference from the model at `best_index` of each other model, where both
    /// scores are defined.
    pub fn compute_differences(&self, best_index: usize) -> Vec<Difference> {
        (0..self.models.len())
            .filter(|model_index| *model_index != best_index)
            .filter_map(|model_index| self.compute_difference(model_index, best_index))
            .collect()
    }

    fn compute_difference(&self, model_index: usize, best_index: usize) -> Option<Difference> {
        let (model, best_model) = (self.models[model_index], self.models[best_index]);
        let difference = model.score? - best_model.score?;
        let interval = self.compute_interval(model_index, best_index).ok();
        Some(Difference {
            metric: self.metric.key().to_owned(),
            model: model.name.to_owned(),
            against: best_model.name.to_owned(),
            difference,
            margin: interval.map(|(margin, _)| margin),
            standing: interval.map_or(Standing::Unknown, |(_, standing)| standing),
        })
    }

    /// Returns the margin of error of the difference between two defined scores, and what it shows.
    fn compute_interval(
        &self,
        model_index: usize,
        best_index: usize,
    ) -> Result<(f64, Standing), NoIntervalReason> {
        let [score, best_score] =
            [model_index, best_index].map(|index| self.models[index].score.unwrap_or(f64::NAN));
        let direction = self.metric.best();
        let margin = self.compute_margin(model_index, best_index, -1.0)?;
        let mut is_level = (score - best_score).abs() <= margin;
        // Scores on opposite sides of a target tie if their midpoint may be that target.
        if !is_level && let Some(target) = direction.target_value() {
            let sum_margin = self.compute_margin(model_index, best_index, 1.0)?;
            is_level = (score + best_score - 2.0 * target).abs() <= sum_margin;
        }
        let standing = if is_level {
            Standing::Level
        } else if direction.cost(score) > direction.cost(best_score) {
            Standing::Behind
        } else {
            Standing::Ahead
        };
        Ok((margin, standing))
    }

    /// Returns the margin of error of `score[model_index] + sign * score[best_index]`.
    fn compute_margin(
        &self,
        model_index: usize,
        best_index: usize,
        sign: f64,
    ) -> Result<f64, NoIntervalReason> {
        if !self.targets.is_empty() {
            // The standard error of a mean is at most the mean of its terms' standard errors.
            let margins = (self.targets.iter())
                .map(|target| target.compute_margin(model_index, best_index, sign));
            return Ok(margins.sum::<Result<f64, _>>()? / self.targets.len() as f64);
        }
        let [Some(sample), Some(best_sample)] =
            [model_index, best_index].map(|index| self.models[index].key_sample)
        else {
            return self.compute_pooled_margin(model_index, best_index, sign);
        };
        let standard_error = sample
            .estimate_paired_error(best_sample, sign)
            .ok_or(NoIntervalReason::Unpaired(UnpairedReason::DifferentRows))?;
        let margin = self.to_margin(standard_error)?;
        // The margin of the pooled rows allows for errors that the keys share. A pooled sum
        // is on another scale.
        let has_sum = self.metric.reductions().any(|reduction| reduction == Reduction::Sum);
        if sample.has_panel && is_mean_based(self.metric) && !has_sum {
            return Ok(margin.max(self.compute_pooled_margin(model_index, best_index, sign)?));
        }
        Ok(margin)
    }

    /// Like [`Self::compute_margin`], for the scores of all the rows together.
    fn compute_pooled_margin(
        &self,
        model_index: usize,
        best_index: usize,
        sign: f64,
    ) -> Result<f64, NoIntervalReason> {
        let covariance = self.require_covariance()?;
        if sign < 0.0 && covariance.has_identical_losses(self.metric, model_index, best_index) {
            return Ok(0.0);
        }
        let mut gradient = self.compute_gradient(covariance, model_index);
        let best_gradient = self.compute_gradient(covariance, best_index);
        gradient.extend(best_gradient.into_iter().map(|(term, slope)| (term, sign * slope)));
        let standard_error = covariance
            .estimate_standard_error(&gradient)
            .ok_or(NoIntervalReason::TooFewIndependentBatches)?;
        self.to_margin(standard_error)
    }

    fn to_margin(&self, standard_error: StandardError) -> Result<f64, NoIntervalReason> {
        let comparison_count = self.models.iter().filter_map(|model| model.score).count() - 1;
        let margin = standard_error.compute_margin(SIGNIFICANCE_LEVEL / comparison_count as f64);
        if margin.is_finite() { Ok(margin) } else { Err(NoIntervalReason::Overflow) }
    }

    fn compute_gradient(
        &self,
        covariance: &CovarianceAccumulator,
        model_index: usize,
    ) -> SparseGradient {
        let component_scores = self.models[model_index].component_scores;
        covariance.compute_gradient(self.metric, model_index, component_scores)
    }
}
