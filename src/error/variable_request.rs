//! `VariableRequest`: a variable that a reader is asked to find in the rows.

use super::variable::{
    LOWER, PREDICTED, QUANTILES, SIGMA, UPPER, VariableName, is_quantile_at_level,
};

/// The variables that describe a forecast's spread. `QUANTILES` stands for every quantile.
const SPREAD_VARIABLES: [&str; 4] = [SIGMA, LOWER, UPPER, QUANTILES];

#[derive(Clone, Debug, PartialEq)]
pub struct VariableRequest {
    pub name: VariableName,
    /// The level of the quantile that is read instead, if the forecast has it.
    pub level: Option<f64>,
    /// Whether the rows may lack it. A missing value of it then skips no row.
    pub is_optional: bool,
}

impl From<VariableName> for VariableRequest {
    fn from(name: VariableName) -> Self {
        Self { name, level: None, is_optional: false }
    }
}

impl VariableRequest {
    pub fn optional(name: &str) -> Self {
        Self { is_optional: true, ..VariableName::new(name).into() }
    }

    /// Returns the requests for whatever point forecast and spread a model has.
    pub fn list_optional_forecast() -> impl Iterator<Item = Self> {
        [PREDICTED].into_iter().chain(SPREAD_VARIABLES).map(Self::optional)
    }

    /// The level of the one quantile that satisfies it, if there is such a quantile.
    pub fn quantile_level(&self) -> Option<f64> {
        self.level.or_else(|| self.name.quantile_level())
    }

    pub fn reads_quantiles(&self) -> bool {
        self.name == QUANTILES || self.quantile_level().is_some()
    }

    /// Whether it asks for a standard deviation, a bound or a quantile.
    pub fn reads_spread(&self) -> bool {
        self.reads_quantiles() || SPREAD_VARIABLES.contains(&self.name.as_str())
    }

    /// Whether the variable `name` may satisfy it.
    pub fn accepts(&self, name: &VariableName) -> bool {
        self.name == *name
            || self.quantile_level().is_some_and(|level| is_quantile_at_level(name.as_str(), level))
            || (self.name == QUANTILES && name.quantile_level().is_some())
    }
}
