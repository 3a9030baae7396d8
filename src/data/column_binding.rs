//! `ColumnBinding`: the column of a data file that holds a variable.

use crate::error::VariableName;
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;
use crate::option::{OptionValue, Setting, ValueSyntax};

/// A variable, and the column that holds its values. It converts from that pair of names.
///
/// ```
/// use errsurf::prelude::*;
///
/// let columns = DataOptions::default().column(("band", "tolerance"));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnBinding {
    pub(crate) variable: VariableName,
    pub(crate) column: String,
}

impl From<(&str, &str)> for ColumnBinding {
    fn from((variable, column): (&str, &str)) -> Self {
        Self { variable: VariableName::new(variable), column: column.to_owned() }
    }
}

impl OptionValue for ColumnBinding {
    const SYNTAX: ValueSyntax = ValueSyntax::new("VARIABLE=COLUMN");
    const MAX_COUNT: usize = 100;

    fn parse_setting(setting: &Setting) -> Result<Self> {
        let (variable, column) = setting.split_assignment("band=tolerance")?;
        Ok((variable.as_str(), column.as_str()).into())
    }

    fn validate(&self) -> Result<()> {
        if self.variable.is_predefined() {
            bail_usage!(
                "expected a variable other than `a` and `p`. Name their columns with {actual} and \
                 {predicted}.",
                actual = OptionRef::new("actual_col"),
                predicted = OptionRef::new("predicted_col")
            );
        }
        self.variable.validate()
    }
}
