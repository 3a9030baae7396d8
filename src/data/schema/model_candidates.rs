//! The columns of a table that are models, or that may be.

use itertools::Itertools;

use super::column_names::{
    ColumnRole, is_auxiliary_column, is_error_or_spread_column, is_id_column,
    is_quantile_or_bound_column, is_row_names_column,
};
use super::nixtla::{find_model_aliases, is_model_detail, is_nixtla_layout};
use super::similarity::{is_plausible_prediction, is_similar};
use super::table_schema::TableSchema;
use crate::data::options::PREDICTED_COL;
use crate::message::{Message, message};

/// Returns the columns that are not `assigned` and whose names suggest predictions.
pub fn find_named_models(schema: &TableSchema, assigned: &[usize]) -> Vec<usize> {
    let mut columns = schema.find_by_role(ColumnRole::Predicted, assigned);
    columns.retain(|column| !is_model_detail(schema, schema.column_name(*column)));
    columns
}

/// Returns `named_models` and, in Nixtla's layout, every other model that is not `assigned`.
pub fn add_nixtla_models(
    schema: &TableSchema,
    named_models: Vec<usize>,
    assigned: &[usize],
) -> Vec<usize> {
    if !is_nixtla_layout(schema) {
        return named_models;
    }
    let mut aliases = find_model_aliases(schema, &[assigned, &named_models].concat());
    // Beside a name such as `yhat`, the table may be from another tool, and have features.
    if let Some(model) = named_models.first() {
        let reference = &schema.columns[*model];
        aliases.retain(|alias| is_plausible_prediction(reference, &schema.columns[*alias]));
    }
    named_models.into_iter().chain(aliases).sorted().collect()
}

/// Returns the numeric columns that are not `assigned`, apart from ids, errors and bounds.
fn list_value_columns(schema: &TableSchema, assigned: &[usize]) -> Vec<usize> {
    let mut columns = schema.find_matching_columns(|header| {
        !(is_row_names_column(header)
            || is_id_column(header)
            || is_error_or_spread_column(header)
            || is_model_detail(schema, header))
    });
    columns.retain(|column| schema.columns[*column].is_numeric && !assigned.contains(column));
    columns
}

/// Returns the columns that are not `assigned` and whose values are close to those of `reference`.
pub fn find_similar_columns(
    schema: &TableSchema,
    reference: usize,
    assigned: &[usize],
) -> Vec<usize> {
    let mut columns = list_value_columns(schema, &[assigned, &[reference]].concat());
    columns.retain(|column| is_similar(&schema.columns[reference], &schema.columns[*column]));
    columns
}

/// Returns every column that is not `assigned` and could predict `actual`. A column with an
/// auxiliary name must also be close to `actual`.
pub fn find_model_candidates(
    schema: &TableSchema,
    actual: usize,
    assigned: &[usize],
) -> Vec<usize> {
    let mut columns = list_value_columns(schema, assigned);
    columns.retain(|column| {
        let (reference, candidate) = (&schema.columns[actual], &schema.columns[*column]);
        if is_auxiliary_column(&candidate.name) {
            is_similar(reference, candidate)
        } else {
            is_plausible_prediction(reference, candidate)
        }
    });
    columns
}

/// Returns a note on the unassigned columns that resemble the `actual` column, or that were
/// excluded for having the name of a quantile or a bound.
pub fn describe_unscored_columns(
    schema: &TableSchema,
    actual: usize,
    assigned: &[usize],
) -> Option<Message> {
    let mut columns = list_value_columns(schema, assigned);
    columns.retain(|column| {
        is_quantile_or_bound_column(schema.column_name(*column))
            || is_similar(&schema.columns[actual], &schema.columns[*column])
    });
    (!columns.is_empty()).then(|| {
        message!(
            "{file_name}: these may be models, but were not scored: {names}. {option} names any \
             that are.",
            file_name = &schema.file_name,
            names = schema.format_column_selectors(&columns),
            option = PREDICTED_COL
        )
    })
}
