//! The metrics of a binary outcome: of its probability, or of a score whose sign is the class.

use super::regression::{MAE, MSE};
use crate::error::definition::MetricLabel::Name;
use crate::error::definition::{
    LossShape, MetricDefinition, ParameterDefinition, SliderRange, elementwise_loss,
};
use crate::error::loss_functions::{self, compute_margin};
use crate::error::properties::{Domain, ErrorUnit, Reward};

const HINGE: MetricDefinition = MetricDefinition {
    name: "hinge",
    label: Name("Hinge"),
    title: "Hinge loss",
    loss: elementwise_loss!(|a, p| (1.0 - compute_margin(a, p)).clamp(0.0, f64::INFINITY)),
    loss_formula: "max(1 − a × p, 0)",
    domain: Domain::Signs,
    rewards: |_| Reward::LikelierSign,
    unit: ErrorUnit::Other,
    shape: LossShape::NonNegative,
    ..MAE
};

pub static DEFINITIONS: &[MetricDefinition] = &[
    MetricDefinition {
        name: "log-loss",
        label: Name("Log loss"),
        title: "Log loss",
        loss: elementwise_loss!(|a, p| loss_functions::binary_cross_entropy(a, p)),
        loss_formula: "−a ln p − (1 − a) ln(1 − p)",
        domain: Domain::Probabilities,
        compatibility_note: "0 × ln 0 is 0. scikit-learn clips p, so a sure miss costs it about \
                             36, not infinity.",
        unit: ErrorUnit::Other,
        ..MSE
    },
    MetricDefinition {
        name: "brier",
        label: Name("Brier"),
        title: "Brier score",
        loss: elementwise_loss!(|a, p| if loss_functions::are_probabilities(a, p) {
            (a - p) * (a - p)
        } else {
            f64::NAN
        }),
        domain: Domain::Probabilities,
        compatibility_note: "Brier's own version sums over both classes, which doubles it.",
        unit: ErrorUnit::Other,
        ..MSE
    },
    MetricDefinition {
        name: "focal",
        label: Name("Focal"),
        title: "Focal loss",
        loss: elementwise_loss!(|a, p; gamma| loss_functions::focal_loss(a, p, gamma)),
        parameter: Some(ParameterDefinition {
            name: "gamma",
            symbol: "GAMMA",
            display_symbol: "γ",
            default: 2.0,
            slider_range: SliderRange { min: 0.0, max: 5.0, step: 0.1 },
            constraint_text: "GAMMA ≥ 0",
            is_valid: |gamma| gamma >= 0.0,
        }),
        loss_formula: "−a (1 − p)^GAMMA ln p − (1 − a) p^GAMMA ln(1 − p)",
        surface_formula: Some("−a (1 − p)^γ ln p − (1 − a) p^γ ln(1 − p)"),
        domain: Domain::Probabilities,
        rewards: |gamma| if gamma == 0.0 { Reward::Mean } else { Reward::Underconfident },
        compatibility_note: "It has no class weight alpha. With GAMMA = 0 it is log loss.",
        ..HINGE
    },
    MetricDefinition {
        name: "zero-one",
        label: Name("Zero-one"),
        title: "Zero-one loss",
        loss: elementwise_loss!(|a, p| loss_functions::zero_one_loss(compute_margin(a, p))),
        loss_formula: "1 where a × p ≤ 0, else 0",
        compatibility_note: "A prediction of 0 counts as wrong.",
        ..HINGE
    },
    HINGE,
    MetricDefinition {
        name: "logistic",
        label: Name("Logistic"),
        title: "Logistic loss",
        loss: elementwise_loss!(|a, p| loss_functions::softplus(-compute_margin(a, p))),
        loss_formula: "ln(1 + exp(−a × p))",
        rewards: |_| Reward::LogOdds,
        compatibility_note: "It is log loss with p as log-odds. Some textbooks divide by ln 2.",
        ..HINGE
    },
    MetricDefinition {
        name: "exponential",
        label: Name("Exponential"),
        title: "Exponential loss",
        loss: elementwise_loss!(|a, p| (-compute_margin(a, p)).exp()),
        loss_formula: "exp(−a × p)",
        rewards: |_| Reward::HalfLogOdds,
        compatibility_note: "AdaBoost's loss.",
        ..HINGE
    },
];
