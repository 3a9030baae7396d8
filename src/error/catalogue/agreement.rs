//! The scores of agreement between the actual values and the predictions. Higher is better, and one
//! row has no score.

use super::regression::{MSE, R2};
use crate::error::definition::MetricLabel::Name;
use crate::error::definition::{LossInput, LossShape, MetricDefinition, elementwise_loss};
use crate::error::moment_statistic::MomentStatistic::{Concordance, Correlation, KlingGupta};
use crate::error::properties::{Domain, ErrorUnit, Reward};
use crate::error::reduction::Reduction::Moments;
use crate::error::variable::{ACTUAL, PREDICTED};

/// The variable of a metric's weights that is the number of ratings.
pub const RATING_COUNT: &str = "k";

/// Its loss is the prediction, which the reduction pairs with the actual value.
const PEARSON: MetricDefinition = MetricDefinition {
    name: "pearson",
    label: Name("Pearson r"),
    title: "Pearson correlation",
    loss: elementwise_loss!(|a, p| if a.is_finite() { p } else { f64::NAN }),
    reduction: Moments(Correlation),
    loss_formula: "none; the score is cor(a, p)",
    domain: Domain::VariedColumns,
    rewards: |_| Reward::RescaledMean,
    compatibility_note: "It ignores the predictions' bias and scale.",
    shape: LossShape::Unbounded,
    ..R2
};

const QWK_WEIGHTS: MetricDefinition = MetricDefinition {
    name: "qwk-weight",
    label: Name("QWK weight"),
    title: "Weights of quadratic weighted kappa",
    inputs: &[LossInput::new(ACTUAL), LossInput::new(PREDICTED), LossInput::new(RATING_COUNT)],
    loss: elementwise_loss!(|a, p, k| (a - p) * (a - p) / ((k - 1.0) * (k - 1.0))),
    loss_formula: "(a − p)² / (k − 1)² among k ratings",
    unit: ErrorUnit::Weight,
    ..MSE
};

pub static DEFINITIONS: &[MetricDefinition] = &[
    MetricDefinition {
        name: "nse",
        label: Name("NSE"),
        title: "Nash–Sutcliffe efficiency",
        compatibility_note: "The same score as r2.",
        ..R2
    },
    PEARSON,
    MetricDefinition {
        name: "kge",
        label: Name("KGE"),
        title: "Kling–Gupta efficiency",
        reduction: Moments(KlingGupta),
        loss_formula: "none; the score is 1 − √((cor(a, p) − 1)² + (sd(p) / sd(a) − 1)² + \
                       (mean(p) / mean(a) − 1)²)",
        domain: Domain::VariedColumnsWithNonZeroTotal,
        rewards: |_| Reward::StretchedMean,
        compatibility_note: "The 2009 form, which is hydroeval's kge. The 2012 form is its \
                             kgeprime.",
        ..PEARSON
    },
    MetricDefinition {
        name: "qwk",
        label: Name("QWK"),
        title: "Quadratic weighted kappa",
        loss: elementwise_loss!(|a, p| if is_whole(a) & is_whole(p) { p } else { f64::NAN }),
        reduction: Moments(Concordance),
        loss_formula: "none; the score is 1 − MSE / the expected MSE of the shuffled predictions",
        weights: Some(&QWK_WEIGHTS),
        domain: Domain::WholeNumbers,
        rewards: |_| Reward::RoundedStretchedMean,
        compatibility_note: "scikit-learn's cohen_kappa_score counts steps between the ratings \
                             that occur, so it differs where one is absent, unless its labels \
                             list them all.",
        ..PEARSON
    },
];

/// Rounds by adding 2⁵², which vectorises where `f64::fract` is a function call.
#[inline(always)]
fn is_whole(value: f64) -> bool {
    const MIN_WITHOUT_FRACTION: f64 = 1.0 / f64::EPSILON;
    let magnitude = value.abs();
    let rounded = magnitude + MIN_WITHOUT_FRACTION - MIN_WITHOUT_FRACTION;
    value.is_finite() & ((rounded == magnitude) | (magnitude >= MIN_WITHOUT_FRACTION))
}
