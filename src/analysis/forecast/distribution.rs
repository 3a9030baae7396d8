//! Parametric distributions of outcomes.

use super::empirical_distribution::EmpiricalDistribution;

/// The maximum number of counts that are tabulated on each side of the mode.
const MAX_COUNTS_PER_SIDE: usize = 1_000_000;
/// Counts whose probability is below this fraction of the mode's are omitted.
const MIN_RELATIVE_PROBABILITY: f64 = 1e-300;

/// The distribution of an uncertain outcome. It also parses from text such as `gamma:2,50`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant names its parameters as R does")]
pub enum Distribution {
    Normal { mean: f64, sd: f64 },
    Lognormal { meanlog: f64, sdlog: f64 },
    Gamma { shape: f64, scale: f64 },
    Uniform { lo: f64, hi: f64 },
    Poisson { mean: f64 },
    NegativeBinomial { size: f64, mean: f64 },
    Bernoulli { probability: f64 },
}

impl Distribution {
    /// Tabulates the probability mass function. Returns `None` for a continuous distribution.
    pub(crate) fn tabulate_pmf(self) -> Option<EmpiricalDistribution> {
        Some(match self {
            Self::Bernoulli { probability } => {
                let outcomes = [(0.0, 1.0 - probability), (1.0, probability)];
                outcomes.into_iter().filter(|(_, probability)| *probability > 0.0).collect()
            }
            Self::Poisson { mean } => {
                tabulate_pmf_by_recurrence(mean.floor(), |count| mean / (count + 1.0))
            }
            Self::NegativeBinomial { size, mean } => {
                let mode = ((size - 1.0) * mean / size).floor().max(0.0);
                tabulate_pmf_by_recurrence(mode, |count| {
                    (count + size) / (count + 1.0) * mean / (mean + size)
                })
            }
            _ => return None,
        })
    }

    /// Returns the bounds of the outcomes, which may be infinite.
    pub(crate) fn support(self) -> (f64, f64) {
        match self {
            Self::Normal { .. } => (f64::NEG_INFINITY, f64::INFINITY),
            Self::Uniform { lo, hi } => (lo, hi),
            Self::Bernoulli { .. } => (0.0, 1.0),
            _ => (0.0, f64::INFINITY),
        }
    }
}

/// Tabulates counts outwards from `mode`, where `ratio(k)` is P(k + 1) / P(k).
fn tabulate_pmf_by_recurrence(mode: f64, ratio: impl Fn(f64) -> f64) -> EmpiricalDistribution {
    let iterate_from_mode = |advance: &dyn Fn(f64, f64) -> (f64, f64)| -> Vec<_> {
        std::iter::successors(Some((mode, 1.0)), |&(count, weight)| Some(advance(count, weight)))
            .take_while(|(count, weight)| *count >= 0.0 && *weight > MIN_RELATIVE_PROBABILITY)
            .take(MAX_COUNTS_PER_SIDE)
            .collect()
    };
    let mut pmf = iterate_from_mode(&|count, weight| (count - 1.0, weight / ratio(count - 1.0)));
    // However unlikely zero is, a metric that is undefined there has no expected score.
    if pmf.last().is_some_and(|(count, _)| *count > 0.0) {
        pmf.push((0.0, MIN_RELATIVE_PROBABILITY));
    }
    pmf.reverse();
    pmf.extend(&iterate_from_mode(&|count, weight| (count + 1.0, weight * ratio(count)))[1..]);
    let total_weight: f64 = pmf.iter().map(|(_, weight)| weight).sum();
    pmf.into_iter().map(|(count, weight)| (count, weight / total_weight)).collect()
}
