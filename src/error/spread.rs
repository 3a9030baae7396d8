//! The forms in which a forecast states its uncertainty.

use std::f64::consts::SQRT_2;

use super::loss::LossInputs;
use super::variable::{LOWER, SIGMA, UPPER, VariableName, WIDTH, parse_quantile_level};
use crate::numeric::normal::compute_normal_density;

/// A variable that follows from `p` and `width`, with its offset from `p` as a multiple of `width`.
pub type CentredVariable = (&'static str, f64);

pub const CENTRED_BOUNDS: &[CentredVariable] = &[(LOWER, -0.5), (UPPER, 0.5)];
pub const CENTRED_QUANTILES: &[CentredVariable] = &[("q0.1", -0.5), ("q0.5", 0.0), ("q0.9", 0.5)];

/// What a metric reads of a forecast's uncertainty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpreadKind {
    /// `sigma`, beside the prediction.
    Sigma,
    /// `lower` and `upper`.
    Interval,
    Quantiles,
}

impl SpreadKind {
    /// The one variable that measures it.
    pub fn to_variable_name(self) -> VariableName {
        VariableName::new(if self == Self::Sigma { SIGMA } else { WIDTH })
    }

    /// Whether a value of the variable `name` determines any part of it.
    pub fn depends_on(self, name: &str) -> bool {
        if self == Self::Sigma {
            name == SIGMA
        } else {
            name == WIDTH || is_bound_or_quantile(name)
        }
    }
}

pub fn is_bound_or_quantile(name: &str) -> bool {
    name == LOWER || name == UPPER || parse_quantile_level(name).is_some()
}

/// Returns each bound and quantile of the one row in `inputs`.
pub fn list_bounds(inputs: &LossInputs) -> Vec<f64> {
    let names = inputs.list_names().filter(|name| is_bound_or_quantile(name));
    names.filter_map(|name| inputs.resolve_column(name)?.first().copied()).collect()
}

/// The shape of a forecast whose mean is `p` and whose standard deviation is `sigma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForecastFamily {
    Normal,
    Laplace,
}

impl ForecastFamily {
    pub fn name(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::Laplace => "Laplace",
        }
    }

    /// Computes the density at `z` of the member with mean 0 and standard deviation 1.
    pub fn compute_standard_density(self, z: f64) -> f64 {
        match self {
            Self::Normal => compute_normal_density(z),
            Self::Laplace => (-SQRT_2 * z.abs()).exp() / SQRT_2,
        }
    }
}
