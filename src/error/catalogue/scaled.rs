//! The metrics that divide a series' errors by those of a naive forecast of its history.

use super::regression::{MAE, MSE};
use crate::error::definition::MetricLabel::Acronym;
use crate::error::definition::{LossInput, MetricDefinition, elementwise_loss};
use crate::error::properties::ErrorUnit;
use crate::error::reduction::Reduction;
use crate::error::variable::{ACTUAL, NAIVE_MAE, NAIVE_RMSE, PREDICTED};

pub const DEFINITIONS: &[MetricDefinition] = &[
    MetricDefinition {
        name: "mase",
        label: Acronym("MASE"),
        title: "Mean absolute scaled error",
        inputs: &[LossInput::new(ACTUAL), LossInput::new(PREDICTED), LossInput::new(NAIVE_MAE)],
        loss: elementwise_loss!(|a, p, scale| (a - p).abs() / scale),
        loss_formula: "|a − p| / naive MAE of the history",
        compatibility_note: "Each series is scored, and the scores are averaged. utilsforecast \
                             returns each series' score.",
        unit: ErrorUnit::Other,
        ..MAE
    },
    MetricDefinition {
        name: "rmsse",
        label: Acronym("RMSSE"),
        title: "Root mean squared scaled error",
        inputs: &[LossInput::new(ACTUAL), LossInput::new(PREDICTED), LossInput::new(NAIVE_RMSE)],
        loss: elementwise_loss!(|a, p, scale| ((a - p) / scale).powi(2)),
        reduction: Reduction::RootMean,
        loss_formula: "(a − p)² / naive MSE of the history",
        compatibility_note: "Each series is scored, and the scores are averaged. M5 also weights \
                             the series, and drops their leading zeros.",
        unit: ErrorUnit::Other,
        ..MSE
    },
];
