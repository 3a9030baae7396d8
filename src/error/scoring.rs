//! How a metric is scored: losses that are reduced over rows, and a formula of their scores.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::loss::{Loss, LossInputs};
use super::reduction::Reduction;

/// A loss, with the reduction that turns its values into one score.
#[derive(Clone, Debug)]
pub struct ScoreComponent {
    pub loss: Arc<dyn Loss>,
    pub reduction: Reduction,
    /// The values that the reduction pairs with the losses, if they are not the actual values.
    pub paired_values: Option<Arc<dyn Loss>>,
    /// Whether its loss is the actual value, so that its score is the same for every model.
    pub is_actual_summary: bool,
}

impl ScoreComponent {
    pub fn new(loss: Arc<dyn Loss>, reduction: Reduction) -> Self {
        Self { loss, reduction, paired_values: None, is_actual_summary: false }
    }
}

#[derive(Clone, Debug)]
pub struct MetricScoring {
    /// Never empty. `mae + abs(bias)` has two.
    pub components: Vec<ScoreComponent>,
    /// Computes the metric's score from the scores of `components`. `None` if there is one
    /// component, and its score is the metric's.
    pub combiner: Option<Arc<dyn ScoreCombiner>>,
    /// Computes the score if the one component's reduction is [`Reduction::Function`].
    pub function: Option<Arc<dyn ScoreFunction>>,
}

/// A caller's function from all the rows to one score.
pub trait ScoreFunction: Debug + Send + Sync + RefUnwindSafe {
    /// Whether the other methods may be given `weights`.
    fn accepts_weights(&self) -> bool;

    fn compute_score(&self, inputs: &LossInputs, weights: Option<&[f64]>) -> f64;

    /// Scores predictions that the caller did not supply. Returns NaN if the function rejects them.
    fn probe_score(&self, inputs: &LossInputs, weights: Option<&[f64]>) -> f64;
}

/// A function of the scores of a metric's components.
pub trait ScoreCombiner: Debug + Send + Sync + RefUnwindSafe {
    /// `scores` has one value for each component, in order.
    fn combine_scores(&self, scores: &[f64]) -> f64;
}
