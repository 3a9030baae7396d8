//! The variables that a metric reads, and how they are bound.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;

use crate::failure::{Failure, Result, bail_usage};

/// The name of the variable that holds the actual values.
pub const ACTUAL: &str = "a";
/// The name of the variable that holds the predictions.
pub const PREDICTED: &str = "p";
/// `a − p`. As an axis, it determines `p`.
pub const RESIDUAL: &str = "residual";
/// `a × p`. As an axis, it determines `p`.
pub const MARGIN: &str = "margin";
/// The standard deviation of a forecast.
pub const SIGMA: &str = "sigma";
/// The bounds of a forecast's interval.
pub const LOWER: &str = "lower";
pub const UPPER: &str = "upper";
/// `upper − lower`. If it is bound, the interval is centred on `p`.
pub const WIDTH: &str = "width";
/// Stands for all of a forecast's quantiles. Each is a variable named after its level: `q0.9`.
pub const QUANTILES: &str = "quantiles";
/// The errors of a seasonal naive forecast of a series' history. Only a history supplies them, so
/// their names are not valid in a formula or an option.
pub const NAIVE_MAE: &str = "naive MAE";
pub const NAIVE_RMSE: &str = "naive RMSE";

/// Levels that are computed, as (1 − 0.8) / 2 is, differ from their decimals by less than this.
const QUANTILE_LEVEL_TOLERANCE: f64 = 1e-9;

pub const ACTUAL_NAMES: [&str; 5] = [ACTUAL, "act", "actual", "y", "y_true"];
pub const PREDICTED_NAMES: [&str; 5] = [PREDICTED, "pred", "predicted", "yhat", "y_pred"];
const MAX_NAME_CHARS: usize = 60;

/// A variable's name. Each alias of the actual value is `a`, and each of the prediction is `p`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "String")]
pub struct VariableName(Arc<str>);

impl VariableName {
    /// Does not [validate](Self::validate) `name`.
    pub fn new(name: &str) -> Self {
        Self(Arc::from(match name.trim() {
            name if ACTUAL_NAMES.contains(&name) => ACTUAL,
            name if PREDICTED_NAMES.contains(&name) => PREDICTED,
            name => name,
        }))
    }

    pub fn actual() -> Self {
        Self::new(ACTUAL)
    }

    pub fn predicted() -> Self {
        Self::new(PREDICTED)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Names the quantile at `level`, without the rounding error of an `f32` or of arithmetic.
    pub fn quantile(level: f64) -> Self {
        Self::new(&format!("q{}", (level * 1e7).round() / 1e7))
    }

    /// Returns 0.9 for `q0.9`, and `None` for a name that is not a quantile's.
    pub fn quantile_level(&self) -> Option<f64> {
        parse_quantile_level(self.as_str())
    }

    /// Whether it is `a` or `p`.
    pub fn is_predefined(&self) -> bool {
        *self == ACTUAL || *self == PREDICTED
    }

    /// Whether it is `residual` or `margin`, which determine `p` when they are an axis.
    pub fn determines_prediction(&self) -> bool {
        *self == RESIDUAL || *self == MARGIN
    }

    /// The name as a column's header or a JSON value: `a` and `p` are `actual` and `predicted`.
    pub fn long_name(&self) -> &str {
        match self.as_str() {
            ACTUAL => "actual",
            PREDICTED => "predicted",
            name => name,
        }
    }

    /// Rejects a name that a formula could not contain.
    pub fn validate(&self) -> Result<()> {
        let name = self.as_str();
        let is_identifier = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.');
        if !is_identifier || name.chars().count() > MAX_NAME_CHARS {
            bail_usage!(
                "expected a variable's name of up to {MAX_NAME_CHARS} letters, digits, `_` and \
                 `.`, starting with a letter, got `{name:.80}`."
            );
        }
        Ok(())
    }
}

impl FromStr for VariableName {
    type Err = Failure;

    fn from_str(text: &str) -> Result<Self> {
        let name = Self::new(text);
        name.validate().map(|()| name)
    }
}

impl PartialEq<&str> for VariableName {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for VariableName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl From<VariableName> for String {
    fn from(name: VariableName) -> Self {
        name.long_name().to_owned()
    }
}

/// Returns 0.9 for the variable `q0.9`, and `None` for a name that is not a quantile's.
pub fn parse_quantile_level(name: &str) -> Option<f64> {
    name.strip_prefix('q')
        .filter(|level| level.starts_with("0."))?
        .parse()
        .ok()
        .filter(|level| *level > 0.0)
}

pub fn is_quantile_at_level(name: &str, level: f64) -> bool {
    parse_quantile_level(name).is_some_and(|other| (other - level).abs() < QUANTILE_LEVEL_TOLERANCE)
}

/// A name that a metric reads.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: VariableName,
    pub kind: VariableKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VariableKind {
    /// It must be bound.
    Required,
    /// It has this value unless it is bound.
    Default(f64),
    /// The metric's text gives its value, as `huber:2` does, so it cannot be bound.
    Fixed(f64),
}

impl Variable {
    pub fn required(name: VariableName) -> Self {
        Self { name, kind: VariableKind::Required }
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self.kind, VariableKind::Fixed(_))
    }
}

/// How one variable gets its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Constant(f64),
    /// A constant that differs between the members of a family of metrics.
    FamilyMember(f64),
    /// Each evaluation supplies its values, as those of an axis.
    Axis,
    /// Each evaluation supplies its values, from a column of the data.
    Column,
}

impl Binding {
    pub fn constant_value(self) -> Option<f64> {
        if let Self::Constant(value) | Self::FamilyMember(value) = self {
            Some(value)
        } else {
            None
        }
    }
}

/// The bindings of a metric's variables, in the order in which they were given.
#[derive(Clone, Debug, Default)]
pub struct Bindings(Vec<(VariableName, Binding)>);

impl Bindings {
    pub fn get(&self, name: &str) -> Option<Binding> {
        self.iter().find(|(other, _)| **other == name).map(|(_, binding)| binding)
    }

    pub fn get_constant(&self, name: &str) -> Option<f64> {
        self.get(name)?.constant_value()
    }

    /// Replaces any earlier binding of `name`.
    pub fn insert(&mut self, name: VariableName, binding: Binding) {
        self.0.retain(|(other, _)| *other != name);
        self.0.push((name, binding));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&VariableName, Binding)> + Clone {
        self.0.iter().map(|(name, binding)| (name, *binding))
    }
}
