//! The values of the options that write numbers in a heatmap's cells.

use crate::failure::{Result, bail_usage};
use crate::option::{OptionValue, Setting, ValueSyntax, choice};

const MAX_DECIMAL_COUNT: usize = 12;

choice! {
    /// The number that a heatmap writes in each cell.
    pub enum CellValue as "VALUE" {
        /// The cell's error.
        Error = "error",
        /// The number of rows in the cell, or their total weight.
        Count = "count",
        /// The fraction of the total loss that comes from the rows in the cell.
        Share = "share",
    }
}

/// A number of decimals, from 0 to 12. It converts from a `usize`.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Heatmap::default().annotate(CellValue::Error).digits(1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digits(pub(crate) usize);

impl From<usize> for Digits {
    fn from(decimal_count: usize) -> Self {
        Self(decimal_count)
    }
}

impl OptionValue for Digits {
    const SYNTAX: ValueSyntax = ValueSyntax::new("N");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.parse_usize().map(Self)
    }

    fn validate(&self) -> Result<()> {
        match self.0 {
            0..=MAX_DECIMAL_COUNT => Ok(()),
            count => bail_usage!("expected an integer from 0 to {MAX_DECIMAL_COUNT}, got {count}."),
        }
    }
}
