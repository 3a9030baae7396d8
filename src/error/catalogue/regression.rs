//! The metrics of a point forecast of a number.

use crate::error::definition::MetricLabel::{Acronym, Name};
use crate::error::definition::{
    LossInput, LossShape, MetricDefinition, ParameterDefinition, SliderRange, elementwise_loss,
};
use crate::error::properties::{Best, Domain, ErrorUnit, Reward};
use crate::error::reduction::Reduction::*;
use crate::error::variable::{ACTUAL, PREDICTED};
use crate::error::{loss_functions, squared_log_error};

const DELTA_PARAMETER: ParameterDefinition = ParameterDefinition {
    name: "delta",
    symbol: "D",
    display_symbol: "δ",
    default: 1.0,
    slider_range: SliderRange { min: 0.1, max: 10.0, step: 0.1 },
    constraint_text: "D > 0",
    is_valid: |delta| delta > 0.0,
};
const QUANTILE_PARAMETER: ParameterDefinition = ParameterDefinition {
    name: "q",
    symbol: "Q",
    display_symbol: "Q",
    default: 0.5,
    slider_range: SliderRange { min: 0.01, max: 0.99, step: 0.01 },
    constraint_text: "0 < Q < 1",
    is_valid: |q| q > 0.0 && q < 1.0,
};

pub const MAE: MetricDefinition = MetricDefinition {
    name: "mae",
    label: Acronym("MAE"),
    aliases: &[],
    title: "Mean absolute error",
    inputs: &[LossInput::new(ACTUAL), LossInput::new(PREDICTED)],
    loss: elementwise_loss!(|a, p| (a - p).abs()),
    reduction: Mean,
    parameter: None,
    loss_formula: "|a − p|",
    surface_formula: None,
    weights: None,
    domain: Domain::Any,
    rewards: |_| Reward::Median,
    compatibility_note: "",
    unit: ErrorUnit::Values,
    best: |_| Best::Lowest,
    shape: LossShape::Distance,
    forecast_family: None,
};

pub const MSE: MetricDefinition = MetricDefinition {
    name: "mse",
    label: Acronym("MSE"),
    title: "Mean squared error",
    loss: elementwise_loss!(|a, p| (a - p) * (a - p)),
    loss_formula: "(a − p)²",
    rewards: |_| Reward::Mean,
    unit: ErrorUnit::Squared,
    ..MAE
};

const BIAS: MetricDefinition = MetricDefinition {
    name: "bias",
    label: Name("Bias"),
    title: "Mean bias",
    loss: elementwise_loss!(|a, p| p - a),
    loss_formula: "p − a",
    rewards: |_| Reward::BalancingMean,
    compatibility_note: "Positive means too high. R's Metrics and forecast packages use a − p.",
    best: |_| Best::NearestZero,
    shape: LossShape::SignedDistance,
    ..MAE
};

const MSLE: MetricDefinition = MetricDefinition {
    name: "msle",
    label: Acronym("MSLE"),
    title: "Mean squared log error",
    loss: |_, columns, losses| {
        squared_log_error::compute_squared_log_errors(1.0, columns[0], columns[1], losses)
    },
    loss_formula: "(ln(1 + p) − ln(1 + a))²",
    domain: Domain::AboveMinusOne,
    rewards: |_| Reward::ShiftedGeometricMean,
    compatibility_note: "scikit-learn stops with an error outside the domain.",
    unit: ErrorUnit::Other,
    ..MAE
};

const MAPE: MetricDefinition = MetricDefinition {
    name: "mape",
    label: Acronym("MAPE"),
    title: "Mean absolute percentage error",
    loss: elementwise_loss!(|a, p| ((a - p) / a).abs()),
    loss_formula: "|a − p| / |a|",
    domain: Domain::NonZeroActual,
    rewards: |_| Reward::InverseWeightedMedian,
    unit: ErrorUnit::Percent,
    ..MAE
};

const POISSON: MetricDefinition = MetricDefinition {
    name: "poisson",
    label: Name("Poisson"),
    title: "Poisson deviance",
    loss: elementwise_loss!(|a, p| loss_functions::tweedie_deviance(a, p, 1.0)),
    loss_formula: "2(a ln(a / p) − a + p)",
    domain: Domain::Counts,
    rewards: |_| Reward::Mean,
    unit: ErrorUnit::Other,
    ..MAE
};

pub const R2: MetricDefinition = MetricDefinition {
    name: "r2",
    label: Name("R²"),
    title: "Coefficient of determination",
    reduction: VarianceExplained,
    domain: Domain::VariedActuals,
    compatibility_note: "As in scikit-learn. R's caret and yardstick default to the squared \
                         correlation.",
    unit: ErrorUnit::Other,
    best: |_| Best::Highest,
    ..MSE
};

pub static DEFINITIONS: &[MetricDefinition] = &[
    MAE,
    MetricDefinition {
        name: "medae",
        label: Acronym("MedAE"),
        title: "Median absolute error",
        reduction: Median,
        rewards: |_| Reward::DensestHalf,
        ..MAE
    },
    MetricDefinition {
        name: "max-error",
        label: Name("Max error"),
        title: "Maximum error",
        reduction: Max,
        rewards: |_| Reward::Midrange,
        ..MAE
    },
    MSE,
    MetricDefinition {
        name: "rmse",
        label: Acronym("RMSE"),
        title: "Root mean squared error",
        reduction: RootMean,
        surface_formula: Some("|a − p|"),
        unit: ErrorUnit::Values,
        ..MSE
    },
    BIAS,
    MSLE,
    MetricDefinition {
        name: "rmsle",
        label: Acronym("RMSLE"),
        aliases: &["hhp"],
        title: "Root mean squared log error",
        reduction: RootMean,
        surface_formula: Some("|ln(1 + p) − ln(1 + a)|"),
        ..MSLE
    },
    MetricDefinition {
        name: "log-rmse",
        label: Acronym("Log RMSE"),
        title: "Root mean squared error of logs",
        loss: |_, columns, losses| {
            squared_log_error::compute_squared_log_errors(0.0, columns[0], columns[1], losses)
        },
        reduction: RootMean,
        loss_formula: "(ln p − ln a)²",
        surface_formula: Some("|ln p − ln a|"),
        domain: Domain::Positive,
        rewards: |_| Reward::GeometricMean,
        compatibility_note: "Kaggle's House Prices metric. It is often called RMSLE, but adds \
                             no 1.",
        unit: ErrorUnit::Other,
        ..MAE
    },
    MetricDefinition {
        compatibility_note: "At a = 0, scikit-learn divides by 2.2e-16 and returns a huge \
                             finite number.",
        ..MAPE
    },
    MetricDefinition {
        name: "mdape",
        label: Acronym("MdAPE"),
        title: "Median absolute percentage error",
        reduction: Median,
        rewards: |_| Reward::DensestHalfByRatio,
        ..MAPE
    },
    MetricDefinition {
        name: "mpe",
        compatibility_note: "Positive means too high where a > 0, and too low where a < 0. R's \
                             Metrics and forecast packages use a − p.",
        label: Acronym("MPE"),
        title: "Mean percentage error",
        loss: elementwise_loss!(|a, p| (p - a) / a),
        loss_formula: "(p − a) / a",
        domain: Domain::NonZeroActual,
        rewards: |_| Reward::HarmonicMean,
        unit: ErrorUnit::Percent,
        ..BIAS
    },
    MetricDefinition {
        name: "pbias",
        label: Name("Percent bias"),
        title: "Percent bias",
        reduction: RatioToActualSum,
        surface_formula: Some("(p − a) / mean(a)"),
        domain: Domain::NonZeroTotal,
        compatibility_note: "Positive means too high if the actual values have a positive sum, and \
                             too low if not. Some hydrology texts use a − p.",
        unit: ErrorUnit::Percent,
        ..BIAS
    },
    MetricDefinition {
        name: "rmspe",
        label: Acronym("RMSPE"),
        title: "Root mean squared percentage error",
        loss: elementwise_loss!(|a, p| ((a - p) / a).powi(2)),
        reduction: RootMean,
        loss_formula: "((a − p) / a)²",
        surface_formula: Some("|a − p| / |a|"),
        rewards: |_| Reward::InverseSquareWeightedMean,
        ..MAPE
    },
    MetricDefinition {
        name: "smape",
        label: Acronym("sMAPE"),
        title: "Symmetric mean absolute percentage error",
        loss: elementwise_loss!(|a, p| loss_functions::symmetric_percentage_error(a, p)),
        loss_formula: "2|a − p| / (|a| + |p|)",
        domain: Domain::AnyWithZeroOverZero,
        rewards: |_| Reward::LeansHigh,
        compatibility_note: "Runs from 0 to 200%. Some tools leave out the 2.",
        ..MAPE
    },
    MetricDefinition {
        name: "wape",
        label: Acronym("WAPE"),
        title: "Weighted absolute percentage error",
        reduction: RatioToAbsActualSum,
        surface_formula: Some("|a − p| / mean|a|"),
        domain: Domain::SomeNonZeroActual,
        compatibility_note: "Also called WMAPE, or the MAD/mean ratio.",
        unit: ErrorUnit::Percent,
        ..MAE
    },
    MetricDefinition {
        name: "huber",
        label: Name("Huber"),
        title: "Huber loss",
        loss: elementwise_loss!(|a, p; delta| loss_functions::huber_loss(a - p, delta)),
        parameter: Some(DELTA_PARAMETER),
        loss_formula: "(a − p)² / 2 up to a miss of D, then D(|a − p| − D / 2)",
        surface_formula: Some("(a − p)² / 2 up to a miss of δ, then δ(|a − p| − δ / 2)"),
        rewards: Reward::MeanWithin,
        compatibility_note: "PyTorch's smooth L1 loss is this divided by D.",
        unit: ErrorUnit::Squared,
        ..MAE
    },
    MetricDefinition {
        name: "pseudo-huber",
        label: Name("Pseudo-Huber"),
        title: "Pseudo-Huber loss",
        loss: elementwise_loss!(|a, p; delta| loss_functions::pseudo_huber_loss(a - p, delta)),
        parameter: Some(DELTA_PARAMETER),
        loss_formula: "D²(√(1 + ((a − p) / D)²) − 1)",
        surface_formula: Some("δ²(√(1 + ((a − p) / δ)²) − 1)"),
        rewards: Reward::MeanWithin,
        unit: ErrorUnit::Squared,
        ..MAE
    },
    MetricDefinition {
        name: "log-cosh",
        label: Name("Log-cosh"),
        title: "Log-cosh loss",
        loss: elementwise_loss!(|a, p| loss_functions::log_cosh_loss(a - p)),
        loss_formula: "ln cosh(a − p)",
        rewards: |_| Reward::MeanWithin(1.0),
        unit: ErrorUnit::Other,
        ..MAE
    },
    MetricDefinition {
        name: "pinball",
        label: Name("Pinball"),
        title: "Pinball loss",
        inputs: &[
            LossInput::new(ACTUAL),
            LossInput { name: PREDICTED, quantile_level: Some(|q| q) },
        ],
        loss: elementwise_loss!(|a, p; q| loss_functions::pinball_loss(a - p, q)),
        parameter: Some(QUANTILE_PARAMETER),
        loss_formula: "max(Q(a − p), (Q − 1)(a − p))",
        rewards: Reward::Quantile,
        compatibility_note: "scikit-learn calls Q alpha. Some forecasting tools double the loss.",
        ..MAE
    },
    MetricDefinition {
        name: "expectile",
        label: Name("Expectile"),
        title: "Expectile loss",
        loss: elementwise_loss!(|a, p; q| (a - p).powi(2) * if a > p { q } else { 1.0 - q }),
        parameter: Some(QUANTILE_PARAMETER),
        loss_formula: "Q(a − p)² where a > p, else (1 − Q)(a − p)²",
        rewards: Reward::Expectile,
        unit: ErrorUnit::Squared,
        ..MAE
    },
    MetricDefinition {
        name: "linex",
        label: Name("LINEX"),
        title: "LINEX loss",
        loss: elementwise_loss!(|a, p; k| loss_functions::exp_m1_minus_x(k * (a - p))),
        parameter: Some(ParameterDefinition {
            name: "k",
            symbol: "K",
            display_symbol: "K",
            default: 1.0,
            slider_range: SliderRange { min: -1.95, max: 1.95, step: 0.1 },
            constraint_text: "K ≠ 0",
            is_valid: |k| k != 0.0,
        }),
        loss_formula: "exp(K(a − p)) − K(a − p) − 1",
        rewards: Reward::ExponentialMean,
        compatibility_note: "A positive K punishes low predictions. Some authors use p − a.",
        unit: ErrorUnit::Other,
        ..MAE
    },
    POISSON,
    MetricDefinition {
        name: "gamma",
        label: Name("Gamma"),
        title: "Gamma deviance",
        loss: elementwise_loss!(|a, p| loss_functions::tweedie_deviance(a, p, 2.0)),
        loss_formula: "2(ln(p / a) + a / p − 1)",
        domain: Domain::Positive,
        ..POISSON
    },
    MetricDefinition {
        name: "tweedie",
        label: Name("Tweedie"),
        title: "Tweedie deviance",
        loss: elementwise_loss!(|a, p; power| loss_functions::tweedie_deviance(a, p, power)),
        parameter: Some(ParameterDefinition {
            name: "power",
            symbol: "R",
            display_symbol: "R",
            default: 1.5,
            slider_range: SliderRange { min: 1.0, max: 3.0, step: 0.05 },
            constraint_text: "R ≤ 0 or R ≥ 1",
            is_valid: |power| power <= 0.0 || power >= 1.0,
        }),
        loss_formula: "2(a^(2−R) / ((1−R)(2−R)) − a·p^(1−R) / (1−R) + p^(2−R) / (2−R))",
        domain: Domain::ByPower,
        compatibility_note: "scikit-learn calls R power, and its default is 0.",
        ..POISSON
    },
    R2,
];
