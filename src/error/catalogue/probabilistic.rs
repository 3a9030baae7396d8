//! The metrics of a forecast with a spread: a standard deviation, an interval or quantiles.

use std::f64::consts::{FRAC_2_SQRT_PI, SQRT_2, TAU};

use super::regression::MAE;
use crate::error::definition::MetricLabel::Name;
use crate::error::definition::{
    LossInput, LossShape, MetricDefinition, ParameterDefinition, SliderRange, elementwise_loss,
};
use crate::error::loss_functions::pinball_loss;
use crate::error::properties::{Best, Domain, ErrorUnit, Reward};
use crate::error::spread::ForecastFamily;
use crate::error::variable::{ACTUAL, LOWER, PREDICTED, QUANTILES, SIGMA, UPPER};
use crate::numeric::normal::compute_normal_density;

const CRPS: MetricDefinition = MetricDefinition {
    name: "crps",
    label: Name("CRPS"),
    title: "Continuous ranked probability score",
    inputs: &[LossInput::new(ACTUAL), LossInput::new(PREDICTED), LossInput::new(SIGMA)],
    loss: elementwise_loss!(|a, p, sigma| compute_normal_crps(a - p, require_positive(sigma))),
    loss_formula: "sigma × (z(2Φ(z) − 1) + 2φ(z) − 1/√π), where z = (a − p) / sigma",
    domain: Domain::PositiveSigma,
    rewards: |_| Reward::TrueDistribution,
    compatibility_note: "The forecast is normal. It tends to MAE as sigma tends to 0.",
    shape: LossShape::Convex { is_non_negative: true },
    forecast_family: Some(ForecastFamily::Normal),
    ..MAE
};

const WINKLER: MetricDefinition = MetricDefinition {
    name: "winkler",
    label: Name("Winkler"),
    title: "Winkler interval score",
    inputs: &[
        LossInput::new(ACTUAL),
        LossInput { name: LOWER, quantile_level: Some(|level| (1.0 - level) / 2.0) },
        LossInput { name: UPPER, quantile_level: Some(|level| (1.0 + level) / 2.0) },
    ],
    loss: elementwise_loss!(|a, lower, upper; level| {
        upper - lower + 2.0 / (1.0 - level) * compute_distance_outside(a, lower, upper)
    }),
    parameter: Some(ParameterDefinition {
        name: "level",
        symbol: "LEVEL",
        display_symbol: "level",
        default: 0.8,
        slider_range: SliderRange { min: 0.5, max: 0.99, step: 0.01 },
        constraint_text: "0 < LEVEL < 1",
        is_valid: |level| level > 0.0 && level < 1.0,
    }),
    loss_formula: "upper − lower + 2 / (1 − LEVEL) × the distance of a outside them",
    surface_formula: Some("upper − lower + 2 / (1 − level) × the distance of a outside them"),
    domain: Domain::OrderedBounds,
    rewards: Reward::CentralInterval,
    compatibility_note: "Also called the interval score. scoringrules takes alpha = 1 − LEVEL.",
    forecast_family: None,
    ..CRPS
};

pub static DEFINITIONS: &[MetricDefinition] = &[
    CRPS,
    MetricDefinition {
        name: "gaussian-nll",
        label: Name("Gaussian NLL"),
        title: "Gaussian negative log-likelihood",
        loss: elementwise_loss!(|a, p, sigma| {
            let z = (a - p) / sigma;
            0.5 * z * z + (require_positive(sigma) * TAU.sqrt()).ln()
        }),
        loss_formula: "ln(sigma √(2π)) + (a − p)² / (2 sigma²)",
        rewards: |_| Reward::MeanAndStandardDeviation,
        compatibility_note: "PyTorch takes the variance, and by default leaves out ln √(2π).",
        unit: ErrorUnit::Other,
        shape: LossShape::Convex { is_non_negative: false },
        ..CRPS
    },
    MetricDefinition {
        name: "laplace-nll",
        label: Name("Laplace NLL"),
        title: "Laplace negative log-likelihood",
        loss: elementwise_loss!(|a, p, sigma| {
            SQRT_2 * (a - p).abs() / sigma + (SQRT_2 * require_positive(sigma)).ln()
        }),
        loss_formula: "ln(√2 sigma) + √2 |a − p| / sigma",
        rewards: |_| Reward::MedianAndMeanDeviation,
        compatibility_note: "sigma is the standard deviation. SciPy's scale is sigma / √2.",
        forecast_family: Some(ForecastFamily::Laplace),
        unit: ErrorUnit::Other,
        shape: LossShape::Convex { is_non_negative: false },
        ..CRPS
    },
    WINKLER,
    MetricDefinition {
        name: "coverage",
        label: Name("Coverage"),
        title: "Interval coverage",
        loss: elementwise_loss!(
            |a, lower, upper| match compute_distance_outside(a, lower, upper) {
                distance if distance.is_nan() => distance,
                distance => f64::from(distance == 0.0),
            }
        ),
        loss_formula: "1 where lower ≤ a ≤ upper, else 0",
        surface_formula: None,
        rewards: Reward::Coverage,
        compatibility_note: "Best nearest LEVEL. It does not reward a narrow interval.",
        unit: ErrorUnit::Percent,
        best: Best::nearest,
        shape: LossShape::NonNegative,
        ..WINKLER
    },
    MetricDefinition {
        name: "wis",
        label: Name("WIS"),
        title: "Weighted interval score",
        inputs: &[LossInput::new(ACTUAL), LossInput::new(QUANTILES)],
        loss: elementwise_loss!(|a, quantile; level| 2.0 * pinball_loss(a - quantile, level)),
        loss_formula: "2 × the mean pinball loss over the quantiles",
        domain: Domain::Any,
        rewards: |_| Reward::TrueQuantiles,
        compatibility_note: "scoringrules calls it crps_quantile.",
        forecast_family: None,
        ..CRPS
    },
];

fn require_positive(sigma: f64) -> f64 {
    if sigma > 0.0 { sigma } else { f64::NAN }
}

/// 2Φ(z) − 1 is erf(z / √2).
fn compute_normal_crps(residual: f64, sigma: f64) -> f64 {
    let z = residual / sigma;
    residual * libm::erf(z / SQRT_2)
        + sigma * (2.0 * compute_normal_density(z) - FRAC_2_SQRT_PI / 2.0)
}

/// Returns NaN if the bounds are crossed.
fn compute_distance_outside(a: f64, lower: f64, upper: f64) -> f64 {
    if lower <= upper { (a - a.clamp(lower, upper)).abs() } else { f64::NAN }
}
