//! Tests for groups that score worse than the rest, or whose predictions are biased.

use itertools::{Itertools, izip};

use super::context::DiagnosisContext;
use super::findings::{BiasDirection, Finding};
use super::mean_test::{MeanEstimate, pool_design_effects};
use super::sample::PredictionSample;
use crate::analysis::score::groups::Group;
use crate::data::{Predictions, merge_and_sort_groups};
use crate::error::{Best, Reduction};
use crate::numeric::quantile::{QuantileMethod, select_quantile};
use crate::numeric::sampling::stratified_sample_indices;
use crate::util::parallel;

/// For each kind of finding, the probability that any group is reported by chance.
const FAMILY_WISE_ERROR_RATE: f64 = 0.01;
const MIN_ROWS_PER_GROUP: usize = 8;
/// The number of sampled rows is divided among the groups, with a minimum for each.
const SAMPLE_ROW_BUDGET: usize = 400_000;
const MIN_SAMPLE_ROWS_PER_GROUP: usize = 100;
/// A worse group's cost exceeds the rest's by this fraction of the score.
const MIN_RELATIVE_EXCESS: f64 = 0.2;
/// A score to maximize has no natural zero, so its minimum is in standard deviations of a row.
const MIN_STANDARDIZED_EXCESS: f64 = 0.25;
/// A biased group's mean slope is this many standard deviations of a row's. Under RMSE, removing
/// such a bias gains 0.5%.
const MIN_STANDARDIZED_BIAS: f64 = 0.1;
/// The fraction of the costs on each side of their median that is winsorized.
const WINSORIZED_FRACTION: f64 = 0.1;

/// Returns the findings for `groups`, which are those of the context's rows.
pub fn find_group_findings(
    context: &DiagnosisContext,
    groups: &[Group],
    overall_score: f64,
) -> Vec<Finding> {
    if groups.len() < 2 {
        return Vec::new();
    }
    let samples = sample_groups(context.rows);
    let worse_groups = find_worse_groups(context, &samples, groups, overall_score);
    let mut biased_groups = find_biased_groups(context, &samples);
    let mut is_worse = vec![false; groups.len()];
    worse_groups.iter().for_each(|index| is_worse[*index] = true);
    biased_groups.retain(|(index, _)| !is_worse[*index]);

    let mut findings = Vec::new();
    if !worse_groups.is_empty() {
        findings.push(Finding::Group { groups: worse_groups });
    }
    if !biased_groups.is_empty() {
        let (groups, directions) = biased_groups.into_iter().unzip();
        findings.push(Finding::Biased { groups, directions });
    }
    findings
}

/// Returns a stratified sample of each group, in the order of their keys.
fn sample_groups(rows: &Predictions) -> Vec<PredictionSample> {
    let partition = rows.partition_by_group(0..rows.len());
    let keys = partition.groups.iter().map(|(key, _)| *key).collect_vec();
    let groups = merge_and_sort_groups(&keys, rows.metadata.group_column_names.len());
    let max_count = (SAMPLE_ROW_BUDGET / groups.len()).max(MIN_SAMPLE_ROWS_PER_GROUP);
    parallel::map(groups, |(_, key_indices)| {
        let ranges = key_indices.into_iter().map(|index| partition.groups[index].1.clone());
        let indices = ranges.map(|range| &partition.row_indices[range]).kmerge().collect_vec();
        let positions = stratified_sample_indices(indices.len(), max_count);
        PredictionSample::from_rows(rows, positions.map(|position| *indices[position]))
    })
}

/// Returns the indices of the groups that score significantly worse than the rest, worst first.
///
/// The test is on winsorized costs, since a few extreme rows would otherwise dominate the variance.
/// The size of the difference is that of the scores themselves.
fn find_worse_groups(
    context: &DiagnosisContext,
    samples: &[PredictionSample],
    groups: &[Group],
    overall_score: f64,
) -> Vec<usize> {
    let metric = context.metric;
    let compute_costs = |sample: &PredictionSample| match context.row_cost {
        // A signed score is the bias, which has its own test.
        _ if metric.is_signed() => None,
        Some(row_cost) => Some(row_cost.compute_influences(sample, &sample.predicted)),
        None => (metric.reduction() == Reduction::Combined)
            .then(|| sample.compute_losses(metric, &sample.predicted)),
    };
    let Some(overall_costs) = compute_costs(&context.sample) else { return Vec::new() };
    let [min_cost, max_cost] = compute_winsorizing_bounds(overall_costs);
    let estimates = parallel::map(samples, |sample| {
        let costs = compute_costs(sample).filter(|_| sample.len() >= MIN_ROWS_PER_GROUP)?;
        let costs = costs.into_iter().map(|cost| cost.min(max_cost).max(min_cost)).collect_vec();
        Some(context.estimate_means(sample, [&costs])[0])
    });
    let comparison = GroupComparison::new(estimates);
    let overall_cost = metric.best().cost(overall_score);
    let worse_groups = izip!(0.., groups, samples).filter_map(|(index, group, sample)| {
        let cost = metric.best().cost(group.models[0].scores[0]?);
        // Compare with the other rows, since a large group dominates the overall score.
        let excess_cost = (cost - overall_cost) / (1.0 - group.row_share);
        let min_excess = match metric.best() {
            Best::Highest if !metric.has_score_combiner() => {
                MIN_STANDARDIZED_EXCESS * comparison.pooled_row_variance.sqrt()
            }
            _ => MIN_RELATIVE_EXCESS * overall_score.abs(),
        };
        // A small group's variance may be low by chance, so the pooled variance is a lower bound.
        let is_worse = excess_cost > min_excess
            && context.has_enough_outcomes(sample)
            && comparison.differs_from_rest(index, 1.0, comparison.pooled_row_variance);
        is_worse.then_some((index, cost))
    });
    worse_groups.sorted_by(|(_, a), (_, b)| b.total_cmp(a)).map(|(index, _)| index).collect()
}

/// Returns the lower and upper bounds. Ties at the median are ignored, so that a cost that is
/// rarely nonzero keeps its variation.
fn compute_winsorizing_bounds(mut costs: Vec<f64>) -> [f64; 2] {
    let median = select_quantile(&mut costs, 0.5, QuantileMethod::Lower).unwrap_or(0.0);
    [(-1.0, WINSORIZED_FRACTION), (1.0, 1.0 - WINSORIZED_FRACTION)].map(|(side, level)| {
        let mut half = costs.clone();
        half.retain(|cost| side * (cost - median) > 0.0);
        select_quantile(&mut half, level, QuantileMethod::Lower).unwrap_or(side * f64::INFINITY)
    })
}

/// Returns the groups whose score a shift of their predictions would improve, and more than it
/// would the rest's. The most biased is first.
fn find_biased_groups(
    context: &DiagnosisContext,
    samples: &[PredictionSample],
) -> Vec<(usize, BiasDirection)> {
    let Some(row_cost) = context.row_cost else { return Vec::new() };
    let step = row_cost.choose_step(context.sample.estimate_residual_scale(context.link));
    let estimates = parallel::map(samples, |sample| {
        (sample.len() >= MIN_ROWS_PER_GROUP).then(|| {
            let [upward_slopes, downward_slopes] =
                [step, -step].map(|step| row_cost.compute_slopes(sample, context.link, 0.0, step));
            context.estimate_means(sample, [&upward_slopes, &downward_slopes])
        })
    });
    let mut biased_groups = Vec::new();
    for (column, direction) in [BiasDirection::Low, BiasDirection::High].into_iter().enumerate() {
        let comparison =
            GroupComparison::new(estimates.iter().map(|pair| Some((*pair)?[column])).collect());
        for (index, estimate) in comparison.estimates.iter().enumerate() {
            let Some(estimate) = estimate else { continue };
            let standardized_bias = -estimate.mean / estimate.row_variance.sqrt();
            // A long run of residuals with one sign has little variance about its own mean, so the
            // variance is taken about zero, as the null hypothesis has it.
            let mean_square = estimate.row_variance + estimate.mean.powi(2);
            if standardized_bias > MIN_STANDARDIZED_BIAS
                && context.has_enough_outcomes(&samples[index])
                && estimate.has_significant_sign(-1.0, comparison.significance_level / 2.0)
                && comparison.differs_from_rest(index, -1.0, mean_square)
            {
                biased_groups.push((standardized_bias, index, direction));
            }
        }
    }
    biased_groups.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
    let biased_groups = biased_groups.into_iter().map(|(_, index, direction)| (index, direction));
    biased_groups.unique_by(|(index, _)| *index).collect()
}

/// The mean of one value in each group, for comparing each with the rest.
struct GroupComparison {
    /// `None` for a group that is too small. No design effect is below the groups' median.
    estimates: Vec<Option<MeanEstimate>>,
    /// The Bonferroni-corrected level of one group's test.
    significance_level: f64,
    total_weight: f64,
    weighted_sum: f64,
    /// The variance of a row within its group.
    pooled_row_variance: f64,
    median_design_effect: f64,
    /// The variance of `weighted_sum`.
    sum_variance: f64,
}

impl GroupComparison {
    fn new(mut estimates: Vec<Option<MeanEstimate>>) -> Self {
        let median_design_effect = pool_design_effects(estimates.iter_mut().flatten().collect());
        let group_count = estimates.iter().flatten().count();
        let sum_terms = |compute_term: &dyn Fn(&MeanEstimate) -> f64| -> f64 {
            estimates.iter().flatten().map(compute_term).sum()
        };
        let total_weight = sum_terms(&|estimate| estimate.total_weight);
        Self {
            significance_level: FAMILY_WISE_ERROR_RATE / group_count.max(1) as f64,
            total_weight,
            weighted_sum: sum_terms(&|estimate| estimate.total_weight * estimate.mean),
            pooled_row_variance: sum_terms(&|estimate| {
                estimate.row_variance * estimate.total_weight / total_weight
            }),
            median_design_effect,
            sum_variance: sum_terms(&|estimate| {
                compute_sum_variance(estimate, median_design_effect)
            }),
            estimates,
        }
    }

    /// Tests whether the mean of the group at `index` differs from the rest's, on the side of
    /// `sign`. A row's variance in the group is taken to be at least `min_row_variance`.
    fn differs_from_rest(&self, index: usize, sign: f64, min_row_variance: f64) -> bool {
        let Some(group) = &self.estimates[index] else { return false };
        let rest_weight = self.total_weight - group.total_weight;
        let rest_mean = (self.weighted_sum - group.total_weight * group.mean) / rest_weight;
        let rest_sum_variance =
            self.sum_variance - compute_sum_variance(group, self.median_design_effect);
        let min_variance = self.median_design_effect * min_row_variance / group.effective_row_count;
        let variance =
            group.variance().max(min_variance) + rest_sum_variance.max(0.0) / rest_weight.powi(2);
        sign * (group.mean - rest_mean)
            > group.compute_critical_value(self.significance_level) * variance.sqrt()
    }
}

/// Returns the variance of a group's weighted sum. `default_design_effect` replaces an unknown one.
fn compute_sum_variance(estimate: &MeanEstimate, default_design_effect: f64) -> f64 {
    let is_known = estimate.design_effect.is_finite();
    let design_effect = if is_known { estimate.design_effect } else { default_design_effect };
    design_effect * estimate.independent_variance * estimate.total_weight.powi(2)
}
