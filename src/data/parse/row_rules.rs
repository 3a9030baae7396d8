//! The options that decide which of a table's rows and values are data.

use super::missing_codes::MissingCodes;
use super::row_condition::Comparison;
use super::summary_rows::Totals;
use crate::data::options::{DataOptions, WHERE};
use crate::data::schema::table_schema::TableSchema;
use crate::failure::Result;
use crate::message::OptionRef;

/// A condition of the `where` option, bound to a table's column.
pub struct ColumnCondition {
    pub column: usize,
    pub comparison: Comparison,
    /// Refers to the condition as the user wrote it.
    pub option: OptionRef,
}

pub struct RowRules {
    pub conditions: Vec<ColumnCondition>,
    pub missing_codes: MissingCodes,
    pub totals: Option<Totals>,
}

impl RowRules {
    /// In a join, a condition applies to each file that has its column. Otherwise `schema` must have
    /// the column.
    pub fn new(schema: &TableSchema, options: &DataOptions) -> Result<Self> {
        let mut conditions = Vec::new();
        for condition in &options.r#where {
            let (name, comparison) = condition.parse()?;
            if options.truth.is_none() || !schema.find_by_name(name).is_empty() {
                let column = schema.resolve_column(&WHERE, name)?;
                let option = OptionRef::with_value(WHERE.key, condition.to_string());
                conditions.push(ColumnCondition { column, comparison, option });
            }
        }
        let missing_codes = MissingCodes::new(&options.na);
        Ok(Self { conditions, missing_codes, totals: options.totals })
    }
}

/// Whether a condition selects rows of `truth` by a column that `predictions` lacks. Fails if
/// neither has a condition's column.
pub fn has_truth_only_condition(
    predictions: &TableSchema,
    truth: &TableSchema,
    options: &DataOptions,
) -> Result<bool> {
    let mut is_truth_only = false;
    for condition in &options.r#where {
        let (name, _) = condition.parse()?;
        if let Err(failure) = predictions.resolve_column(&WHERE, name) {
            truth.resolve_column(&WHERE, name).map_err(|_| failure)?;
            is_truth_only = true;
        }
    }
    Ok(is_truth_only)
}
