//! Nixtla's layout: the columns `unique_id`, `ds` and `y`, and a column for each model, which may
//! have any name.

use super::column_names::{
    contains_token, is_auxiliary_column, is_error_or_spread_column, is_id_column,
    is_row_names_column, tokenize_header,
};
use super::table_schema::TableSchema;

/// Only cross-validation writes `cutoff`.
pub const NIXTLA_ID_COLUMNS: [&str; 3] = ["unique_id", "ds", "cutoff"];
/// The suffixes of a model's bounds, quantiles and samples. A number follows each.
const NUMBERED_SUFFIXES: [&str; 6] = ["-lo-", "-hi-", "-q-", "-ql", "_ql", "-sample-"];
/// The parameters of a predictive distribution. The number of a mixture's component may follow.
const PARAMETER_SUFFIXES: &str =
    "loc scale df mu log_mu std lambda logits probs total_count weight";

pub fn is_nixtla_layout(schema: &TableSchema) -> bool {
    schema.has_column("unique_id") && schema.has_column("ds")
}

/// Whether `header` names a bound, a quantile or a parameter of a model, or the median of a model
/// that has a column of its own.
pub fn is_model_detail(schema: &TableSchema, header: &str) -> bool {
    let stem = header.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if stem != header && NUMBERED_SUFFIXES.iter().any(|suffix| stem.ends_with(suffix)) {
        return true;
    }
    match stem.trim_suffix('-').rsplit_once('-') {
        Some((model, "median")) => schema.has_column(model),
        Some((model, suffix)) if contains_token(PARAMETER_SUFFIXES, suffix) => {
            schema.has_column(model) || schema.has_column(&format!("{model}-median"))
        }
        _ => false,
    }
}

/// Returns the numeric columns that are not `assigned` and may be a model's point forecast.
pub fn find_model_aliases(schema: &TableSchema, assigned: &[usize]) -> Vec<usize> {
    let mut columns = schema.find_matching_columns(|header| {
        // A column that a user added, such as `horizon` or `AutoARIMA_error`.
        let is_added = match &tokenize_header(header)[..] {
            [token] => is_auxiliary_column(token),
            [.., last] => is_error_or_spread_column(last),
            [] => false,
        };
        !(is_added
            || header.eq_ignore_ascii_case("ds")
            || is_id_column(header)
            || is_row_names_column(header)
            || is_model_detail(schema, header))
    });
    columns.retain(|column| schema.columns[*column].is_numeric && !assigned.contains(column));
    columns
}
