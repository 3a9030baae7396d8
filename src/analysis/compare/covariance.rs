//! The sampling error of a score, or of the difference between two, from one pass over the rows.
//!
//! A mean-based score is a smooth function of a few sums over the rows. By the delta method, its
//! variance is that of one linear combination of each row's terms. The coefficients are known only
//! after the last row, so the accumulator keeps the sum of the products of every pair of terms. It
//! also keeps each term's sum over each cluster of rows, to allow for correlation between rows.

use std::borrow::Cow;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use itertools::Itertools;

use super::cluster_sums::add_elementwise;
use super::clustering::{ClusteredBy, PanelIndex, PanelSums, WEIGHT_TERM};
use super::moment_terms::{MOMENT_TERM_COUNT, MomentTerms, TermAddition};
use super::standard_error::{StandardError, VarianceEstimate};
use crate::analysis::chunks::ROWS_PER_BLOCK;
use crate::data::{PanelColumnNames, Predictions};
use crate::error::{Metric, Reduction};

/// The maximum number of models that get intervals. The cost is quadratic in the number of models.
pub const MAX_PAIRED_MODELS: usize = 50;
/// The step of a central difference, relative to the magnitude of the argument.
const RELATIVE_STEP: f64 = 1e-6;

static ONES: [f64; ROWS_PER_BLOCK] = [1.0; ROWS_PER_BLOCK];

/// Sums and cross products of the terms of each row, under one metric.
///
/// A row's terms are, in order: its weight, its contribution to the divisor of each component that
/// has one, and each model's loss for each component. A moment statistic has its [`MomentTerms`] in
/// place of a loss. Every term after the first is weighted.
#[derive(Clone, Debug)]
pub struct CovarianceAccumulator {
    /// The lower triangle of the matrix of cross products, in row-major order.
    cross_products: Vec<f64>,
    cluster_sums: PanelSums,
    /// In order of their terms. Empty until a row with a positive weight has been added.
    moment_terms: Vec<MomentTerms>,
}

/// Pairs of a term's index and a statistic's partial derivative with respect to that term's sum.
/// An index may repeat, in which case its derivatives add.
pub type SparseGradient = Vec<(usize, f64)>;

/// Whether the score is a function of sums over rows, so that the delta method applies. An order
/// statistic of the actual values is the same for every model, and counts as a constant.
pub fn is_mean_based(metric: &Metric) -> bool {
    !metric.has_order_statistic_of_losses() && !metric.is_score_function()
}

/// Accumulation.
impl CovarianceAccumulator {
    pub fn new(metric: &Metric, model_count: usize, panel: &PanelIndex) -> Self {
        let term_count = compute_loss_term_index(metric, model_count, 0);
        Self {
            cross_products: vec![0.0; term_count * (term_count + 1) / 2],
            cluster_sums: PanelSums::new(panel, term_count),
            moment_terms: Vec::new(),
        }
    }

    /// Adds the rows in `block`. `losses`, which has a vector for each model, and `weights` cover
    /// only that block. A row whose weight is zero adds nothing, even if its loss is not finite.
    /// `panel` is the index that `self` was created with, which starts at row `first_panel_row`.
    pub fn add_rows(
        &mut self,
        metric: &Metric,
        rows: &Predictions,
        block: Range<usize>,
        losses: &[Vec<f64>],
        weights: Option<&[f64]>,
        (panel, first_panel_row): (&PanelIndex, usize),
    ) {
        let terms = self.build_term_columns(metric, rows, block.clone(), losses, weights);
        if weights.is_some()
            && self.cross_products[0] == 0.0
            && terms[WEIGHT_TERM].iter().all(|weight| *weight == 0.0)
        {
            // No row has set the origins yet.
            self.moment_terms.clear();
        }
        let term_pairs = terms
            .iter()
            .enumerate()
            .flat_map(|(index, left)| terms[..=index].iter().map(move |right| (left, right)));
        self.cross_products
            .iter_mut()
            .zip(term_pairs)
            .for_each(|(sum, (left, right))| *sum += dot_product(left, right));
        let panel_rows = block.start - first_panel_row..block.end - first_panel_row;
        self.cluster_sums.add_rows(panel, panel_rows, &terms);
        let positions = rows.line_offset + block.start as u64..rows.line_offset + block.end as u64;
        self.cluster_sums.batches.add_consecutive_rows(positions, |term_index, range| {
            dot_product(&terms[term_index][range.clone()], &ONES[range])
        });
    }

    pub fn merge(&mut self, other: &Self) {
        if self.moment_terms.is_empty() {
            self.moment_terms.clone_from(&other.moment_terms);
        }
        let mut shifted = Cow::Borrowed(other);
        for (terms, other_terms) in self.moment_terms.iter().zip(&other.moment_terms) {
            for addition in other_terms.list_origin_shifts(terms.origin) {
                shifted.to_mut().apply_addition(addition);
            }
        }
        add_elementwise(&mut self.cross_products, &shifted.cross_products);
        self.cluster_sums.merge(&shifted.cluster_sums);
    }

    /// Changes the sums to what they would be had `addition` been applied to every row.
    fn apply_addition(&mut self, TermAddition { target, source, factor }: TermAddition) {
        let square_change = factor
            * (2.0 * self.cross_product(target, source)
                + factor * self.cross_product(source, source));
        // There are n(n + 1) / 2 cross products of n terms.
        for term in 0..(2 * self.cross_products.len()).isqrt() {
            let change = if term == target {
                square_change
            } else {
                factor * self.cross_product(source, term)
            };
            self.cross_products[compute_cross_product_index(target, term)] += change;
        }
        self.cluster_sums.iter_sums_mut().for_each(|sums| sums[target] += factor * sums[source]);
    }

    /// Returns each term's value for each row of `block`, in the order that [`Self`] describes.
    fn build_term_columns<'a>(
        &mut self,
        metric: &Metric,
        rows: &Predictions,
        block: Range<usize>,
        losses: &'a [Vec<f64>],
        weights: Option<&[f64]>,
    ) -> Vec<Cow<'a, [f64]>> {
        let actual = &rows.actual[block.clone()];
        let mut terms = vec![Cow::from(&ONES[..block.len()])];
        for divisor in metric.reductions().filter_map(Reduction::divisor) {
            terms.push(actual.iter().map(|value| divisor.transform_actual(*value)).collect());
        }
        let component_count = metric.reductions().len();
        for (model_index, model_losses) in losses.iter().enumerate() {
            let inputs = rows.select_inputs(model_index, block.clone());
            for (component_index, reduction) in metric.reductions().enumerate() {
                let mut term = Cow::from(model_losses);
                if component_count > 1 {
                    metric.compute_component_losses(component_index, &inputs, term.to_mut());
                }
                if reduction.as_moment_statistic().is_none() {
                    terms.push(term);
                    continue;
                }
                let paired_values = metric.resolve_paired_values(component_index, &inputs);
                let columns = [&paired_values[..], &term[..]];
                let moment_terms = self.find_moment_terms(terms.len()).unwrap_or_else(|| {
                    *self.moment_terms.push_mut(MomentTerms::new(terms.len(), columns, weights))
                });
                terms.extend(moment_terms.build_columns(columns).map(Cow::from));
            }
        }
        if let Some(weights) = weights {
            let apply_weight =
                |(value, weight): (&f64, &f64)| if *weight == 0.0 { 0.0 } else { value * weight };
            for term in &mut terms {
                *term = term.iter().zip(weights).map(apply_weight).collect();
            }
        }
        terms
    }
}

/// Estimation.
impl CovarianceAccumulator {
    fn sum_term(&self, term: usize) -> f64 {
        self.cluster_sums.batches.iter().map(|(_, sums)| sums[term]).sum()
    }

    fn cross_product(&self, term_a: usize, term_b: usize) -> f64 {
        self.cross_products[compute_cross_product_index(term_a, term_b)]
    }

    fn find_moment_terms(&self, first_term: usize) -> Option<MomentTerms> {
        let index = self.moment_terms.binary_search_by_key(&first_term, |terms| terms.first_term);
        Some(self.moment_terms[index.ok()?])
    }

    /// Whether the models at indices `model_a` and `model_b` have the same loss in every row.
    pub fn has_identical_losses(&self, metric: &Metric, model_a: usize, model_b: usize) -> bool {
        let [terms_a, terms_b] = [model_a, model_b].map(|model| {
            compute_loss_term_index(metric, model, 0)..compute_loss_term_index(metric, model + 1, 0)
        });
        let find_origin = |term| self.find_moment_terms(term).map(|terms| terms.origin);
        terms_a.zip(terms_b).all(|(a, b)| {
            find_origin(a) == find_origin(b)
                && self.sum_term(a) == self.sum_term(b)
                && self.cross_product(a, a) == self.cross_product(a, b)
                && self.cross_product(a, a) == self.cross_product(b, b)
        })
    }

    /// Kish's effective sample size: the number of equally weighted rows with the same precision.
    pub fn effective_sample_size(&self) -> f64 {
        self.sum_term(WEIGHT_TERM).powi(2) / self.cross_product(WEIGHT_TERM, WEIGHT_TERM)
    }

    /// Returns the gradient of a model's score with respect to the sums of the terms, by the chain
    /// rule. For R², the variance of the actual values is treated as a constant.
    pub fn compute_gradient(
        &self,
        metric: &Metric,
        model_index: usize,
        component_scores: &[f64],
    ) -> SparseGradient {
        let mut gradient = Vec::new();
        let mut divisor_terms = WEIGHT_TERM + 1..;
        let components = metric.reductions().zip(component_scores);
        for (component_index, (reduction, score)) in components.enumerate() {
            // The component's score is a function of the ratios of some terms' sums to one other.
            let first_term = compute_loss_term_index(metric, model_index, component_index);
            let denominator =
                reduction.divisor().and_then(|_| divisor_terms.next()).unwrap_or(WEIGHT_TERM);
            let total = self.sum_term(denominator);
            let compute_ratio = |term| self.sum_term(term) / total;
            let inner_derivatives = match reduction
                .as_moment_statistic()
                .zip(self.find_moment_terms(first_term))
            {
                Some((statistic, terms)) => {
                    terms.compute_mean_gradient(statistic, total, compute_ratio)
                }
                None => {
                    let ratio = compute_ratio(first_term);
                    vec![(first_term, compute_ratio_derivative(reduction, *score, ratio, total))]
                }
            };
            let outer_derivative =
                compute_partial_derivative(metric, component_scores, component_index);
            for (term, inner_derivative) in inner_derivatives {
                let slope = outer_derivative * inner_derivative / total;
                gradient.extend([(term, slope), (denominator, -slope * compute_ratio(term))]);
            }
        }
        gradient
    }

    /// Estimates the standard error of the statistic with this `gradient`. It is not finite if the
    /// sums overflow. Returns `None` if too few independent batches remain.
    pub fn estimate_standard_error(&self, gradient: &SparseGradient) -> Option<StandardError> {
        let sum_of_squares = self.compute_independent_rows_variance(gradient);
        let rows = VarianceEstimate::from_rows(sum_of_squares, self.effective_sample_size());
        self.cluster_sums.estimate_standard_error(rows, |sums| {
            gradient.iter().map(|(term, slope)| slope * sums[*term]).sum()
        })
    }

    /// Returns those of the columns in `names` by which the rows are clustered.
    pub fn describe_clusters(&self, names: &PanelColumnNames) -> ClusteredBy {
        self.cluster_sums.describe(names, self.effective_sample_size())
    }

    /// Evaluates the quadratic form of `gradient` with the matrix of cross products.
    fn compute_independent_rows_variance(&self, gradient: &SparseGradient) -> f64 {
        let summands = gradient.iter().cartesian_product(gradient).map(
            |((term_a, slope_a), (term_b, slope_b))| {
                slope_a * slope_b * self.cross_product(*term_a, *term_b)
            },
        );
        // For nearly identical models the summands cancel, and their sum is mostly rounding error.
        let rounding_error = f64::EPSILON * summands.clone().map(f64::abs).sum::<f64>();
        summands.sum::<f64>().abs().max(rounding_error)
    }
}

fn compute_cross_product_index(term_a: usize, term_b: usize) -> usize {
    let (row, column) = (term_a.max(term_b), term_a.min(term_b));
    row * (row + 1) / 2 + column
}

/// Returns the index of the first term of a model's component.
fn compute_loss_term_index(metric: &Metric, model_index: usize, component_index: usize) -> usize {
    let count_terms = |component_count: usize| -> usize {
        let reductions = metric.reductions().take(component_count);
        reductions
            .map(|reduction| reduction.as_moment_statistic().map_or(1, |_| MOMENT_TERM_COUNT))
            .sum()
    };
    let divisor_count = metric.reductions().filter_map(Reduction::divisor).count();
    1 + divisor_count
        + model_index * count_terms(metric.reductions().len())
        + count_terms(component_index)
}

/// Returns the derivative of a component's `score` with respect to `ratio`, which is the sum of its
/// losses over `total`. A sum is taken as a mean times a fixed total weight.
fn compute_ratio_derivative(reduction: Reduction, score: f64, ratio: f64, total: f64) -> f64 {
    match reduction {
        Reduction::RootMean | Reduction::VarianceExplained if ratio == 0.0 => 0.0,
        Reduction::RootMean => 0.5 / score,
        Reduction::VarianceExplained => (score - 1.0) / ratio,
        Reduction::Sum => total,
        _ if reduction.is_order_statistic() => 0.0,
        _ => 1.0,
    }
}

/// Returns the partial derivative of the metric's score with respect to one component's score, by
/// a central difference.
fn compute_partial_derivative(
    metric: &Metric,
    component_scores: &[f64],
    component_index: usize,
) -> f64 {
    if !metric.has_score_combiner() {
        return 1.0;
    }
    let score = component_scores[component_index];
    let step = RELATIVE_STEP * if score == 0.0 { 1.0 } else { score.abs() };
    let evaluate_at_offset = |offset: f64| {
        let mut perturbed = component_scores.to_vec();
        perturbed[component_index] += offset;
        metric.combine_scores(&perturbed)
    };
    (evaluate_at_offset(step) - evaluate_at_offset(-step)) / (2.0 * step)
}

/// Uses eight lanes on every CPU, so that the result does not depend on the instruction set.
fn dot_product(left: &[f64], right: &[f64]) -> f64 {
    let (left_chunks, left_remainder) = left.as_chunks();
    let (right_chunks, right_remainder) = right.as_chunks();
    let lanes = dispatch!(Level::new(), simd => {
        let mut lanes = f64x8::splat(simd, 0.0);
        for (a, b) in left_chunks.iter().zip(right_chunks) {
            lanes += f64x8::load_array(simd, *a) * f64x8::load_array(simd, *b);
        }
        lanes.to_array()
    });
    let remaining_products = left_remainder.iter().zip(right_remainder).map(|(a, b)| a * b);
    lanes.into_iter().chain(remaining_products).sum()
}
