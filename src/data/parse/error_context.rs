//! The location prefix of an error in one row of a table.

use crate::data::metadata::RowNames;
use crate::failure::Failure;

#[derive(Clone, Copy)]
pub struct RowErrorContext<'a> {
    pub file_name: &'a str,
    /// "line" or "row".
    pub location_unit: &'static str,
    pub row_names: Option<&'a RowNames>,
}

impl RowErrorContext<'_> {
    /// Returns text such as "val.csv: line 7".
    pub fn format_location(self, line: u64) -> String {
        let name = self.row_names.map_or(line.to_string(), |RowNames(get_name)| get_name(line));
        format!("{}: {} {name}", self.file_name, self.location_unit)
    }

    pub fn row_error(self, line: u64, message: &str) -> Failure {
        Failure::data(message).with_context(self.format_location(line))
    }
}
