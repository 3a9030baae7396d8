//! A continuous distribution, divided into panels for composite Gauss–Legendre quadrature.

use itertools::Itertools;

use super::distribution::Distribution;
use crate::numeric::bisect::BisectionBracket;

/// The positive nodes of the eight-point Gauss–Legendre rule, with their weights.
const GAUSS_LEGENDRE_RULE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];
pub const NODES_PER_PANEL: usize = 2 * GAUSS_LEGENDRE_RULE.len();
/// The panels end where the log density is this far below its peak, just before it underflows.
const MAX_LOG_DENSITY_DROP: f64 = 685.0;
/// The number of times that panels shrink by a factor of 3 towards a possible singularity.
const MESH_GRADING_LEVELS: i32 = 24;

/// A density and its quadrature panels. The variable of integration is called the coordinate: it is
/// the outcome, or its logarithm for a distribution of positive values.
#[derive(Clone, Debug)]
pub struct ContinuousDensity {
    pub distribution: Distribution,
    /// Ascending coordinates.
    pub panel_edges: Vec<f64>,
    /// The coordinate at which the density peaks.
    mode_coordinate: f64,
    normalizing_constant: f64,
}

impl ContinuousDensity {
    pub fn new(distribution: Distribution) -> Self {
        let mode_coordinate = match distribution {
            Distribution::Normal { mean, .. } | Distribution::Lognormal { meanlog: mean, .. } => {
                mean
            }
            Distribution::Gamma { shape, scale } => (shape * scale).ln(),
            _ => distribution.support().0,
        };
        let mut density = Self {
            distribution,
            panel_edges: Vec::new(),
            mode_coordinate,
            normalizing_constant: 1.0,
        };
        density.panel_edges = density.refine_near_singularities(density.compute_panel_edges());
        density.normalizing_constant = density
            .panel_edges
            .array_windows()
            .map(|[from, to]| density.integrate_probability(*from, *to))
            .sum();
        density
    }

    fn is_logarithmic(&self) -> bool {
        matches!(self.distribution, Distribution::Lognormal { .. } | Distribution::Gamma { .. })
    }

    pub fn to_outcome(&self, coordinate: f64) -> f64 {
        if self.is_logarithmic() { coordinate.exp() } else { coordinate }
    }

    pub fn to_coordinate(&self, outcome: f64) -> f64 {
        if self.is_logarithmic() { outcome.ln() } else { outcome }
    }

    /// Returns the log density of `coordinate`, relative to the peak.
    fn unnormalized_log_pdf(&self, coordinate: f64) -> f64 {
        let offset = coordinate - self.mode_coordinate;
        match self.distribution {
            Distribution::Normal { sd, .. } | Distribution::Lognormal { sdlog: sd, .. } => {
                -(offset / sd).powi(2) / 2.0
            }
            Distribution::Gamma { shape, .. } => shape * (offset - offset.exp_m1()),
            Distribution::Uniform { lo, hi } if (lo..=hi).contains(&coordinate) => 0.0,
            _ => f64::NEG_INFINITY,
        }
    }

    /// Returns the probability density with respect to the outcome.
    pub fn pdf(&self, outcome: f64) -> f64 {
        let coordinate_pdf = self.unnormalized_log_pdf(self.to_coordinate(outcome)).exp()
            / self.normalizing_constant;
        match self.is_logarithmic() {
            true if outcome > 0.0 => coordinate_pdf / outcome,
            true => 0.0,
            false => coordinate_pdf,
        }
    }

    /// Returns the exponent `k` for which the probability within `d` of `outcome` scales as `d^k`.
    pub fn mass_exponent_near(&self, outcome: f64) -> f64 {
        match self.distribution {
            Distribution::Gamma { shape, .. } if outcome == 0.0 => shape,
            Distribution::Lognormal { .. } if outcome == 0.0 => f64::INFINITY,
            _ => 1.0,
        }
    }

    /// Returns edges between which the density and a loss are well approximated by polynomials.
    fn compute_panel_edges(&self) -> Vec<f64> {
        let mode = self.mode_coordinate;
        let panel_width: &dyn Fn(f64) -> f64 = match self.distribution {
            Distribution::Normal { sd, .. } => &move |_| sd,
            Distribution::Lognormal { sdlog, .. } => &move |_| sdlog.min(1.5),
            Distribution::Gamma { shape, .. } => &move |offset: f64| {
                // The magnitudes of the first two derivatives of the log density.
                let slope = shape * offset.exp_m1().abs();
                let curvature = shape * offset.exp();
                (5.0 / slope).min(curvature.sqrt().recip()).min(1.0 - 0.15 * offset.min(0.0))
            },
            _ => {
                let (lo, hi) = self.distribution.support();
                return (0..16)
                    .map(|index| lo + (hi - lo) * f64::from(index) / 16.0)
                    .chain([hi])
                    .collect();
            }
        };
        let is_representable = |offset: &f64| {
            self.unnormalized_log_pdf(mode + offset) > -MAX_LOG_DENSITY_DROP
                && (!self.is_logarithmic() || (mode + offset).abs() < MAX_LOG_DENSITY_DROP)
        };
        let generate_offsets = |direction: f64| {
            std::iter::successors(Some(0.0), move |offset| {
                Some(offset + direction * panel_width(*offset))
            })
            .take_while(is_representable)
        };
        let offsets = generate_offsets(-1.0).chain(generate_offsets(1.0).skip(1));
        offsets.map(|offset| mode + offset).sorted_unstable_by(f64::total_cmp).collect()
    }

    /// Adds a graded mesh around 0 and −1, where the built-in losses have their poles and kinks.
    fn refine_near_singularities(&self, edges: Vec<f64>) -> Vec<f64> {
        if self.is_logarithmic() {
            return edges;
        }
        let (lo, hi) = (edges[0], edges[edges.len() - 1]);
        let width = edges[1] - edges[0];
        let distances = (0..MESH_GRADING_LEVELS).map(|level| width / 3f64.powi(level)).chain([0.0]);
        let graded_edges =
            distances.flat_map(|distance| [distance, -distance, distance - 1.0, -distance - 1.0]);
        graded_edges
            .filter(|edge| *edge > lo && *edge < hi)
            .chain(edges)
            .sorted_unstable_by(f64::total_cmp)
            .dedup()
            .collect()
    }

    /// Returns the `(outcome, probability)` nodes of the panel between two coordinates.
    pub fn generate_quadrature_nodes(
        &self,
        from: f64,
        to: f64,
    ) -> impl Iterator<Item = (f64, f64)> {
        let center = from.midpoint(to);
        let half_width = (to - from) / 2.0;
        let negative_nodes =
            GAUSS_LEGENDRE_RULE.into_iter().rev().map(|(node, weight)| (-node, weight));
        negative_nodes.chain(GAUSS_LEGENDRE_RULE).map(move |(node, weight)| {
            let coordinate = center + half_width * node;
            let unnormalized_pdf = self.unnormalized_log_pdf(coordinate).exp();
            let probability = weight * half_width * unnormalized_pdf / self.normalizing_constant;
            (self.to_outcome(coordinate), probability.max(f64::MIN_POSITIVE))
        })
    }

    /// Returns the probability between two coordinates that are in the same panel.
    pub fn integrate_probability(&self, from: f64, to: f64) -> f64 {
        self.generate_quadrature_nodes(from, to).map(|(_, probability)| probability).sum()
    }

    /// Returns the outcome at which the cumulative distribution function reaches `probability`.
    pub fn quantile(&self, probability: f64) -> f64 {
        // Summing from the nearer end keeps the precision of a small tail probability.
        let mut edges = self.panel_edges.clone();
        let mut remaining_mass = probability;
        if probability > 0.5 {
            edges.reverse();
            remaining_mass = 1.0 - probability;
        }
        let compute_mass = |a: f64, b: f64| self.integrate_probability(a.min(b), a.max(b));
        for &[from, to] in edges.array_windows() {
            let panel_mass = compute_mass(from, to);
            if panel_mass >= remaining_mass {
                let bracket = BisectionBracket { false_end: from, true_end: to }
                    .bisect(|end| compute_mass(from, end) >= remaining_mass);
                return self.to_outcome(bracket.true_end);
            }
            remaining_mass -= panel_mass;
        }
        self.to_outcome(edges[edges.len() - 1])
    }
}
