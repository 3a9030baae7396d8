//! The expected score of a forecast under a continuous distribution, by numerical quadrature.
//!
//! The forecast is the metric's second argument, which need not be the prediction.

use itertools::{Itertools, izip};
use kurbo::Point;

use super::density::{ContinuousDensity, NODES_PER_PANEL};
use super::distribution::Distribution;
use super::root_finding::find_root;
use crate::analysis::score::accumulator::metric::MetricAccumulator;
use crate::analysis::score::accumulator::reduction::ReductionAccumulator;
use crate::contour::sampled_curve::{MIN_JUMP_FRACTION, SampledCurve};
use crate::error::{Best, Metric, MetricInputs, PREDICTED, Reduction};

/// An outer panel with less than this fraction of both the probability and the loss is omitted.
const MIN_PANEL_FRACTION: f64 = 1e-16;
/// An expected score has not converged if its tail contributes more than this fraction of it.
pub const TAIL_CONVERGENCE_TOLERANCE: f64 = 1e-7;
/// A loss has the most curvature near the forecast, so panels are split at these distances from it,
/// as fractions of a panel's width.
const FORECAST_REFINEMENT_FRACTIONS: [f64; 5] =
    [1.0 / 3.0, 1.0 / 9.0, 1.0 / 27.0, 1.0 / 81.0, 1.0 / 729.0];
const MAX_SWITCHING_FUNCTIONS: usize = 64;

/// Why a metric has no best forecast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoBest {
    /// Some possible outcomes are outside its domain.
    Undefined,
    /// Some possible outcomes are at a pole, or too near one.
    Infinite,
    /// The distribution's tail makes its score infinite, or too large to compute.
    HeavyTail,
    /// Its score has no minimum.
    Endless,
    /// Its highest score is best, and its score has no maximum.
    NoMaximum,
}

impl NoBest {
    /// The reason for a metric whose score keeps improving.
    pub(super) fn from_unbounded_score(metric: &Metric) -> Self {
        if metric.best() == Best::Highest { Self::NoMaximum } else { Self::Endless }
    }
}

/// Quadrature nodes in panel order, with `NODES_PER_PANEL` for each panel.
#[derive(Default)]
struct QuadratureNodes {
    outcomes: Vec<f64>,
    weights: Vec<f64>,
}

impl QuadratureNodes {
    /// Appends the nodes of the panel between each two consecutive `edges`.
    fn push_panels(&mut self, density: &ContinuousDensity, edges: impl Iterator<Item = f64>) {
        for (from, to) in edges.tuple_windows() {
            for (outcome, weight) in density.generate_quadrature_nodes(from, to) {
                self.outcomes.push(outcome);
                self.weights.push(weight);
            }
        }
    }

    fn copy_panel_from(&mut self, source: &Self, panel_index: usize) {
        let range = panel_index * NODES_PER_PANEL..(panel_index + 1) * NODES_PER_PANEL;
        self.outcomes.extend_from_slice(&source.outcomes[range.clone()]);
        self.weights.extend_from_slice(&source.weights[range]);
    }
}

pub struct ExpectedScoreIntegrator<'a> {
    density: &'a ContinuousDensity,
    metric: &'a Metric,
    /// The edges of the panels that contribute to this metric's score.
    panel_edges: Vec<f64>,
    nodes: QuadratureNodes,
}

impl<'a> ExpectedScoreIntegrator<'a> {
    /// `trial_forecasts` span the distribution, with the most central first. If none has a finite
    /// score, returns the reason for the first.
    pub fn new(
        density: &'a ContinuousDensity,
        metric: &'a Metric,
        trial_forecasts: &[f64],
    ) -> Result<Self, NoBest> {
        let untrimmed = Self::from_panel_edges(density, metric, &density.panel_edges);
        let trials = trial_forecasts
            .iter()
            .map(|forecast| untrimmed.compute_panel_losses(*forecast))
            .collect_vec();
        if let Some(Err(reason)) = trials.iter().find_or_first(|trial| trial.is_ok()) {
            return Err(*reason);
        }
        let panel_weights = untrimmed.nodes.weights.chunks(NODES_PER_PANEL);
        let panel_masses = panel_weights.map(|weights| weights.iter().sum()).collect_vec();
        let (mut first_panel, mut last_panel) = (panel_masses.len(), 0);
        for contributions in trials.iter().flatten().chain([&panel_masses]) {
            let threshold = if untrimmed.has_extremum_reduction() {
                0.0
            } else {
                MIN_PANEL_FRACTION * contributions.iter().sum::<f64>()
            };
            for panel_index in contributions.iter().positions(|value| *value > threshold) {
                first_panel = first_panel.min(panel_index);
                last_panel = last_panel.max(panel_index);
            }
        }
        let panel_edges = &density.panel_edges[first_panel..=last_panel + 1];
        Ok(Self::from_panel_edges(density, metric, panel_edges))
    }

    fn from_panel_edges(density: &'a ContinuousDensity, metric: &'a Metric, edges: &[f64]) -> Self {
        let mut nodes = QuadratureNodes::default();
        nodes.push_panels(density, edges.iter().copied());
        Self { density, metric, panel_edges: edges.to_vec(), nodes }
    }

    /// Returns the outcome at each panel edge.
    pub fn compute_edge_outcomes(&self) -> Vec<f64> {
        self.panel_edges.iter().map(|edge| self.density.to_outcome(*edge)).collect()
    }

    fn has_extremum_reduction(&self) -> bool {
        self.metric.reductions().any(Reduction::is_extremum)
    }

    fn compute_losses(&self, outcomes: &[f64], forecast: f64) -> Vec<f64> {
        let mut losses = vec![0.0; outcomes.len()];
        let forecasts = vec![forecast; outcomes.len()];
        if self.metric.is_score_function() {
            // It has no losses, but its scores on single rows also show poles and heavy tails.
            self.metric.evaluate_surface(outcomes, &forecasts, &mut losses);
        } else {
            self.metric.compute_losses(&MetricInputs::new(outcomes, &forecasts), &mut losses);
        }
        // A loss that grows without limit makes an extremum infinite in one direction only.
        match self.metric.reduction() {
            Reduction::Min => {
                losses.iter_mut().for_each(|loss| *loss = loss.clamp(f64::NEG_INFINITY, 0.0))
            }
            Reduction::Max => {
                losses.iter_mut().for_each(|loss| *loss = loss.clamp(0.0, f64::INFINITY))
            }
            _ => {}
        }
        losses
    }

    fn compute_component_losses(&self, index: usize, outcomes: &[f64], forecast: f64) -> Vec<f64> {
        let forecasts = vec![forecast; outcomes.len()];
        let mut losses = vec![0.0; outcomes.len()];
        self.metric.compute_component_losses(
            index,
            &MetricInputs::new(outcomes, &forecasts),
            &mut losses,
        );
        losses
    }

    /// Returns the integral of the absolute loss over each panel, or why the score is not finite.
    /// The result is empty for a median, which the size of the tail's losses does not affect.
    fn compute_panel_losses(&self, forecast: f64) -> Result<Vec<f64>, NoBest> {
        let losses = self.compute_losses(&self.nodes.outcomes, forecast);
        let (lo, hi) = self.density.distribution.support();
        // Outcomes that are too unlikely to have a panel are still possible.
        let extreme_outcomes = (-20..=20)
            .map(|exponent| 10f64.powi(exponent))
            .flat_map(|magnitude| [magnitude, -magnitude])
            .filter(|outcome| *outcome > lo && *outcome < hi)
            .collect_vec();
        let extreme_losses = self.compute_losses(&extreme_outcomes, forecast);
        if losses.iter().chain(&extreme_losses).any(|loss| loss.is_nan()) {
            return Err(NoBest::Undefined);
        }
        if self.metric.reduction() == Reduction::Median {
            return Ok(Vec::new());
        }
        if self.has_nonintegrable_pole(forecast) {
            return Err(NoBest::Infinite);
        }
        let panel_losses: Vec<f64> =
            izip!(losses.chunks(NODES_PER_PANEL), self.nodes.weights.chunks(NODES_PER_PANEL))
                .map(|(losses, weights)| {
                    izip!(losses, weights).map(|(loss, weight)| loss.abs() * weight).sum()
                })
                .collect();
        let total_loss: f64 = panel_losses.iter().sum();
        let tail_diverges = |panel_index: usize| {
            let last_node = losses.len() - 1;
            let (outer_loss, inner_loss) = match panel_index {
                0 => (losses[0], losses[NODES_PER_PANEL]),
                _ => (losses[last_node], losses[last_node - NODES_PER_PANEL]),
            };
            let grows = outer_loss.abs() > inner_loss.abs() * (1.0 + TAIL_CONVERGENCE_TOLERANCE);
            panel_losses[panel_index] > TAIL_CONVERGENCE_TOLERANCE * total_loss
                || (self.has_extremum_reduction() && grows)
        };
        // Under a lognormal, a loss that grows faster than every power has an infinite mean.
        let is_lognormal = matches!(self.density.distribution, Distribution::Lognormal { .. });
        let overflows =
            is_lognormal && extreme_losses.last().is_some_and(|loss| loss.is_infinite());
        if !total_loss.is_finite()
            || overflows
            || (lo.is_infinite() && tail_diverges(0))
            || (hi.is_infinite() && tail_diverges(panel_losses.len() - 1))
        {
            return Err(NoBest::HeavyTail);
        }
        Ok(panel_losses)
    }

    /// Whether the loss grows towards some outcome as fast as the probability near it shrinks.
    fn has_nonintegrable_pole(&self, forecast: f64) -> bool {
        let (lo, hi) = self.density.distribution.support();
        let mut candidates = self.list_candidate_breakpoints(forecast);
        candidates.push(-1.0);
        candidates.into_iter().cartesian_product([1.0, -1.0]).any(|(pole, side)| {
            let [far_distance, near_distance] = if pole == 0.0 {
                [1e-40, 1e-60]
            } else {
                [1e-7, 1e-10].map(|fraction| fraction * pole.abs())
            };
            let outcomes = [far_distance, near_distance].map(|distance| pole + side * distance);
            if !outcomes.iter().all(|outcome| (lo..=hi).contains(outcome)) {
                return false;
            }
            let losses = self.compute_losses(&outcomes, forecast);
            let (far_loss, near_loss) = (losses[0], losses[1]);
            // The loss scales as distance^(−pole_order).
            let pole_order =
                (near_loss / far_loss).abs().ln() / (far_distance / near_distance).ln();
            let critical_order = if self.has_extremum_reduction() {
                2e-3
            } else {
                self.density.mass_exponent_near(pole)
            };
            near_loss.is_infinite()
                || (pole_order.is_finite() && pole_order > critical_order - 1e-3)
        })
    }

    /// Returns the outcomes around which the loss may change fastest: `forecast`, and any constant
    /// prediction.
    fn list_centers(&self, forecast: f64) -> impl Iterator<Item = f64> {
        [forecast].into_iter().chain(self.metric.bindings().get_constant(PREDICTED))
    }

    fn list_candidate_breakpoints(&self, forecast: f64) -> Vec<f64> {
        let properties = self.metric.properties();
        let centers = self.list_centers(forecast);
        centers.flat_map(|center| properties.list_candidate_breakpoints(center)).collect()
    }

    /// Returns the outcomes at which a piecewise operation changes branch. The roots of an inner
    /// operation are samples for the next, which separates the two roots of `abs(a - p) - band`.
    fn find_branch_points(&self, forecast: f64) -> Vec<f64> {
        let evaluate = |outcome| self.metric.evaluate_branches(outcome, forecast).switching_values;
        let function_count = evaluate(forecast).len().min(MAX_SWITCHING_FUNCTIONS);
        if function_count == 0 {
            return Vec::new();
        }
        let outcomes = self.compute_edge_outcomes().into_iter().chain(self.list_centers(forecast));
        let mut samples = outcomes.map(|outcome| (outcome, evaluate(outcome))).collect_vec();
        let mut roots = Vec::new();
        for index in 0..function_count {
            samples.sort_by(|(a, _), (b, _)| a.total_cmp(b));
            let points =
                samples.iter().map(|(outcome, values)| Point::new(*outcome, values[index]));
            let new_roots = (points.tuple_windows())
                .filter(|(left, right): &(Point, Point)| left.y * right.y < 0.0)
                .map(|(left, right)| find_root(&|outcome| evaluate(outcome)[index], left, right))
                .collect_vec();
            samples.extend(new_roots.iter().map(|root| (*root, evaluate(*root))));
            roots.extend(new_roots);
        }
        roots
    }

    /// Returns the ascending coordinates at which the loss of `forecast` may have a kink or a
    /// discontinuity, and a graded mesh around the forecast.
    fn find_breakpoints(&self, forecast: f64) -> Vec<f64> {
        let properties = self.metric.properties();
        let mut outcomes = self.list_candidate_breakpoints(forecast);
        outcomes.extend(self.metric.list_forecast_bounds(forecast));
        if !self.metric.has_default_arguments() {
            outcomes.extend(self.find_branch_points(forecast));
        }
        let residual_scale = properties.residual_scale;
        if residual_scale != 0.0 {
            outcomes.extend([forecast - residual_scale, forecast + residual_scale]);
        }
        if properties.may_be_discontinuous && !self.metric.is_score_function() {
            let samples = self.nodes.outcomes.iter().chain(&outcomes).copied().collect_vec();
            let mut values = vec![0.0; samples.len()];
            self.metric.evaluate_surface(&samples, &vec![forecast; samples.len()], &mut values);
            let points = izip!(samples, values).map(Point::from).collect();
            let loss = |outcome: f64| self.metric.at(outcome, forecast);
            let curve = SampledCurve::from_evaluated_points(&loss, points, MIN_JUMP_FRACTION / 1e3);
            outcomes.extend(curve.iter_discontinuities().map(|(left, _)| left));
        }
        let edges = &self.panel_edges;
        let last_index = edges.len() - 1;
        let graded_mesh = self.list_centers(forecast).flat_map(|center| {
            let center = self.density.to_coordinate(center);
            let upper_index = edges.partition_point(|edge| *edge < center).clamp(1, last_index);
            let panel_width = edges[upper_index] - edges[upper_index - 1];
            FORECAST_REFINEMENT_FRACTIONS.into_iter().flat_map(move |fraction| {
                [center - fraction * panel_width, center + fraction * panel_width]
            })
        });
        outcomes
            .into_iter()
            .map(|outcome| self.density.to_coordinate(outcome))
            .chain(graded_mesh)
            .filter(|breakpoint| *breakpoint > edges[0] && *breakpoint < edges[last_index])
            .sorted_unstable_by(f64::total_cmp)
            .collect()
    }

    /// Returns the quadrature nodes after splitting the panels at the ascending `breakpoints`.
    fn split_panels(&self, mut breakpoints: &[f64]) -> QuadratureNodes {
        let mut nodes = QuadratureNodes::default();
        for (panel_index, &[from, to]) in self.panel_edges.array_windows().enumerate() {
            let interior_count = breakpoints.partition_point(|breakpoint| *breakpoint < to);
            let (interior, remaining) = breakpoints.split_at(interior_count);
            breakpoints = remaining;
            if interior.is_empty() {
                nodes.copy_panel_from(&self.nodes, panel_index);
            } else {
                let edges = [from].into_iter().chain(interior.iter().copied()).chain([to]);
                nodes.push_panels(self.density, edges.dedup());
            }
        }
        nodes
    }

    pub fn compute_expected_score(&self, forecast: f64) -> f64 {
        let breakpoints = self.find_breakpoints(forecast);
        let QuadratureNodes { outcomes, weights } = self.split_panels(&breakpoints);
        if self.metric.is_score_function() {
            let forecasts = vec![forecast; outcomes.len()];
            let inputs = MetricInputs::new(&outcomes, &forecasts);
            return MetricAccumulator::from_rows(self.metric, &inputs, Some(&weights))
                .into_score(self.metric);
        }
        let scores = self.metric.reductions().enumerate().map(|(component_index, reduction)| {
            if reduction.is_order_statistic() {
                let edges =
                    itertools::merge(&self.panel_edges, &breakpoints).copied().collect_vec();
                return self.compute_order_statistic(component_index, reduction, &edges, forecast);
            }
            let losses = self.compute_component_losses(component_index, &outcomes, forecast);
            let mut accumulator = ReductionAccumulator::new(reduction);
            accumulator.add_rows(&outcomes, &losses, Some(&weights));
            accumulator.into_score()
        });
        self.metric.combine_scores(&scores.collect_vec())
    }

    /// Returns an extremum or the median of a component's loss. The median inverts the loss's
    /// distribution function. The loss is assumed to be monotonic between consecutive `edges`.
    fn compute_order_statistic(
        &self,
        component_index: usize,
        reduction: Reduction,
        edges: &[f64],
        forecast: f64,
    ) -> f64 {
        let outcomes = edges.iter().map(|edge| self.density.to_outcome(*edge)).collect_vec();
        let losses = self.compute_component_losses(component_index, &outcomes, forecast);
        let finite_losses = losses.iter().copied().filter(|loss| loss.is_finite());
        let Some((min_loss, max_loss)) = finite_losses.clone().minmax().into_option() else {
            return f64::NAN;
        };
        if reduction.is_extremum() {
            return if reduction == Reduction::Max { max_loss } else { min_loss };
        }
        let panel_masses = edges
            .array_windows()
            .map(|[from, to]| self.density.integrate_probability(*from, *to))
            .collect_vec();
        let loss_at = |coordinate: f64| {
            let outcome = self.density.to_outcome(coordinate);
            self.compute_component_losses(component_index, &[outcome], forecast)[0]
        };
        let loss_cdf = |level: f64| -> f64 {
            let panels = izip!(edges.array_windows(), losses.array_windows(), &panel_masses);
            let masses = panels.map(|(&[from, to], &[from_loss, to_loss], &mass)| {
                let starts_below = from_loss <= level;
                if starts_below == (to_loss <= level) {
                    return if starts_below { mass } else { 0.0 };
                }
                let crossing = find_root(
                    &|coordinate| loss_at(coordinate) - level,
                    Point::new(from, from_loss - level),
                    Point::new(to, to_loss - level),
                );
                let left_mass = self.density.integrate_probability(from, crossing);
                if starts_below { left_mass } else { mass - left_mass }
            });
            masses.sum()
        };
        // Two consecutive edge losses bracket the median, and `loss_cdf` is nearly linear there.
        let levels = finite_losses.sorted_unstable_by(f64::total_cmp).collect_vec();
        let upper_index =
            levels.partition_point(|level| loss_cdf(*level) < 0.5).min(levels.len() - 1);
        if upper_index == 0 {
            return min_loss;
        }
        let excess_probability = |level: f64| loss_cdf(level) - 0.5;
        let [lower, upper] = [levels[upper_index - 1], levels[upper_index]]
            .map(|level| Point::new(level, excess_probability(level)));
        find_root(&excess_probability, lower, upper)
    }
}
