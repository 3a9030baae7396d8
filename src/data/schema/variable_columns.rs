//! The columns that hold a metric's variables, other than the actual value and the prediction.

use super::table_schema::TableSchema;
use crate::data::options::{COLUMN, DataOptions};
use crate::data::value_columns::VariableColumn;
use crate::error::{VariableName, format_variable_hint};
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;

/// Returns the column of each of `names`, as yet for no model.
pub fn resolve_variable_columns(
    schema: &TableSchema,
    options: &DataOptions,
    names: &[VariableName],
) -> Result<Vec<VariableColumn<usize>>> {
    let resolve = |name: &VariableName| {
        let values = resolve_variable_column(schema, options, name)?;
        Ok(VariableColumn { name: name.clone(), models: 0..0, values })
    };
    names.iter().map(resolve).collect()
}

/// Returns the columns of `schema` that `options.column` names.
pub fn list_explicit_columns(schema: &TableSchema, options: &DataOptions) -> Vec<usize> {
    options.column.iter().flat_map(|binding| schema.find_by_name(&binding.column)).collect()
}

pub fn resolve_variable_column(
    schema: &TableSchema,
    options: &DataOptions,
    name: &VariableName,
) -> Result<usize> {
    if let Some(binding) = options.column.iter().find(|binding| binding.variable == *name) {
        return schema.resolve_column(&COLUMN, &binding.column);
    }
    if !schema.has_column(name.as_str()) {
        bail_usage!(
            "the variable `{name}` has no value, and {file_name} has no column of that \
             name.{hint} Give it a value with {set}, or a column with {column}. {columns}",
            name = name.to_string(),
            file_name = &schema.file_name,
            hint = format_variable_hint(name),
            set = OptionRef::with_value("set", format!("{name}=VALUE")),
            column = OptionRef::with_value("column", format!("{name}=COLUMN")),
            columns = schema.format_column_list()
        );
    }
    schema.resolve_column(&COLUMN, name.as_str())
}
