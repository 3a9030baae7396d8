//! `Against`: the variable on the x axis of a line chart.

use serde::{Serialize, Serializer};

use crate::error::VariableName;
use crate::failure::Result;
use crate::option::{OptionValue, Setting, ValueSyntax};

/// The variable on the x axis of a line chart. It converts from a variable's name.
///
/// ```
/// use errsurf::prelude::*;
///
/// Curves::new(["mape"])?.against(Against::Predicted).draw()?;
/// Curves::new(["huber"])?.against("delta").draw()?;
/// # Ok::<(), errsurf::Failure>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Against {
    /// Actual − predicted, at one actual value.
    #[default]
    Residual,
    /// The prediction, at one actual value.
    Predicted,
    /// The actual value, with one miss or one prediction.
    Actual,
    /// Actual × predicted, at one actual value.
    Margin,
    /// Any other variable, by name.
    #[non_exhaustive]
    Variable(String),
}

impl Against {
    /// Its name in the text interfaces and in JSON.
    pub fn name(&self) -> &str {
        match self {
            Self::Residual => "residual",
            Self::Predicted => "predicted",
            Self::Actual => "actual",
            Self::Margin => "margin",
            Self::Variable(name) => name,
        }
    }

    pub(crate) fn to_variable_name(&self) -> VariableName {
        VariableName::new(self.name())
    }
}

impl From<&str> for Against {
    fn from(name: &str) -> Self {
        let name = VariableName::new(name);
        [Self::Residual, Self::Predicted, Self::Actual, Self::Margin]
            .into_iter()
            .find(|against| against.name().eq_ignore_ascii_case(name.long_name()))
            .unwrap_or_else(|| Self::Variable(name.to_string()))
    }
}

impl From<Against> for Setting {
    fn from(against: Against) -> Self {
        against.name().into()
    }
}

/// Serializes as its [name](Against::name).
impl Serialize for Against {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl OptionValue for Against {
    const SYNTAX: ValueSyntax = ValueSyntax::new("NAME");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        Ok(setting.to_text()?.as_str().into())
    }

    fn validate(&self) -> Result<()> {
        self.to_variable_name().validate()
    }
}
