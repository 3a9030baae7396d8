//! The direction of a formula of scores, such as `1 - r2`, from the directions of its parts.
//!
//! The formula is evaluated on a lattice of possible scores. If making one part worse never lowers
//! it, then lowest is best, and if that never raises it, then highest is best.

use itertools::Itertools;

use super::stack_op::StackOp;
use crate::error::moment_statistic::MomentStatistic;
use crate::error::properties::Best;
use crate::error::reduction::Reduction;
use crate::error::scoring::ScoreCombiner;
use crate::error::variable::{ACTUAL, PREDICTED};

/// The distances of the trial scores from a part's best score, in ascending order.
const DISTANCES: [f64; 12] = [0.0, 1e-6, 1e-3, 0.05, 0.2, 0.45, 0.7, 0.95, 3.0, 20.0, 1e3, 1e6];
const RELATIVE_TOLERANCE: f64 = 1e-9;
/// The minimum and the maximum of trial sets of actual values, of either sign and of many sizes.
const ACTUAL_EXTREMES: [[f64; 2]; 6] =
    [[1.0, 8.0], [-8.0, -1.0], [-2.0, 9.0], [-9.0, 2.0], [1e-4, 3e-4], [1e6, 4e6]];

/// How a part of a formula of scores depends on the quality of the predictions.
#[derive(Clone, Copy)]
pub enum ScoreRole {
    Directed(Best),
    /// A reduction of the actual values, which is the same for every model.
    ActualSummary(Reduction),
}

impl ScoreRole {
    /// Returns the role of `reduction` of the operands that `ops` computes, if it is known.
    pub fn from_reduction(reduction: Reduction, ops: &[StackOp]) -> Option<Self> {
        let names = ops.iter().map(|op| match op {
            StackOp::Variable(name) => name.as_str(),
            _ => "",
        });
        let is_correlation = reduction == Reduction::Moments(MomentStatistic::Correlation);
        match names.collect_vec()[..] {
            [ACTUAL] => Some(Self::ActualSummary(reduction)),
            [ACTUAL, PREDICTED] | [PREDICTED, ACTUAL] if is_correlation => {
                Some(Self::Directed(Best::Highest))
            }
            _ => None,
        }
    }
}

/// `parts` has the role of each of the formula's scores, and an identifier that is equal for
/// repeats of one score. Returns `None` if the parts pull in opposite directions.
pub fn infer_direction(combiner: &dyn ScoreCombiner, parts: &[(usize, ScoreRole)]) -> Option<Best> {
    let directed_parts = parts.iter().filter(|(_, role)| matches!(role, ScoreRole::Directed(_)));
    let has_summary = directed_parts.clone().count() < parts.len();
    let extremes = if has_summary { &ACTUAL_EXTREMES[..] } else { &ACTUAL_EXTREMES[..1] };
    let sweeps = directed_parts.unique_by(|(id, _)| id).flat_map(|(swept_id, _)| {
        let bases = itertools::iproduct!(0..DISTANCES.len(), [0, 5], [1.0, -1.0], extremes);
        bases.map(move |(offset, stride, side, extremes)| {
            DISTANCES.map(|distance| {
                let scores = parts.iter().map(|(id, role)| {
                    let held_distance = DISTANCES[(offset + stride * id) % DISTANCES.len()];
                    let distance = if id == swept_id { distance } else { held_distance };
                    match *role {
                        ScoreRole::Directed(best) => to_score(best, distance, side),
                        ScoreRole::ActualSummary(reduction) => to_summary(reduction, *extremes),
                    }
                });
                combiner.combine_scores(&scores.collect_vec())
            })
        })
    });
    let sweeps = sweeps.collect_vec();
    let is_consistent = |best: &Best| {
        let steps = sweeps.iter().flat_map(|sweep| {
            sweep
                .iter()
                .filter(|value| !value.is_nan())
                .map(|value| best.cost(*value))
                .tuple_windows()
        });
        let is_higher =
            |a: f64, b: f64| a > b && a - b >= RELATIVE_TOLERANCE * a.abs().min(b.abs());
        steps.clone().any(|(before, after)| is_higher(after, before))
            && !steps.into_iter().any(|(before, after)| is_higher(before, after))
    };
    [Best::Lowest, Best::Highest, Best::NearestZero].into_iter().find(is_consistent)
}

/// Returns a possible value of `reduction` for actual values from `min` to `max`.
fn to_summary(reduction: Reduction, [min, max]: [f64; 2]) -> f64 {
    match reduction {
        Reduction::Min => min,
        Reduction::Max => max,
        Reduction::Moments(_) => 0.3 * (max - min),
        Reduction::Median => 0.6 * min + 0.4 * max,
        Reduction::Sum => 10.0 * min.midpoint(max),
        _ => min.midpoint(max),
    }
}

/// Returns a score at `distance` from the best one. `side` is the sign of a signed score.
fn to_score(best: Best, distance: f64, side: f64) -> f64 {
    match best {
        Best::Lowest => distance,
        Best::Highest => 1.0 - distance,
        Best::NearestZero => side * distance,
        Best::Nearest(target) => target.value() + side * distance,
    }
}
