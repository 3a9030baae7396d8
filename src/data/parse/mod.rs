//! Turns cells into columns of numbers and keys, by the same rules for every file format.

pub mod batch_builder;
pub mod cell;
mod column_scan;
pub mod decimal_separator;
pub mod error_context;
mod missing_codes;
pub mod number;
pub mod read_plan;
pub mod row_condition;
pub mod row_rules;
pub mod skipped_rows;
pub mod summary_rows;
mod table_fold;
pub mod total_label;
