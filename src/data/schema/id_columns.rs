//! The columns that identify a row, which may have different names in two files.

use itertools::Itertools;

use super::column_names::{is_id_column, is_row_names_column, is_same_name, tokenize_header};
use super::nixtla::NIXTLA_ID_COLUMNS;
use super::table_schema::TableSchema;
use crate::data::options::{DataOptions, ID_COL};
use crate::failure::Result;

/// A column whose name starts with one of these tokens can label rows that have no id.
const LABEL_COLUMN_TOKENS: [&str; 8] =
    ["name", "date", "time", "datetime", "timestamp", "ds", "month", "week"];

/// What the caller uses row ids for.
#[derive(Clone, Copy, PartialEq)]
pub enum IdUsage {
    Unused,
    /// To test whether several files have the same rows.
    MatchRows,
    /// To label rows in figures and reports.
    LabelRows,
}

/// Splits the comma-separated `list` into the two names of each part of an id: `left=right` has
/// different names, and any other item has one name twice. A column of `schema` is never split.
fn split_id_names<'a>(schema: &TableSchema, list: &'a str) -> Vec<(&'a str, &'a str)> {
    let split_item = |item: &'a str| {
        item.split_once('=').filter(|_| !schema.has_column(item)).unwrap_or((item, item))
    };
    schema.split_column_list(list).map(split_item).collect()
}

/// Returns the columns that `options.id_col` names. Of `left=right`, `schema` may have either.
pub fn resolve_id_columns(schema: &TableSchema, options: &DataOptions) -> Result<Vec<usize>> {
    let parts = options.id_col.iter().flat_map(|list| split_id_names(schema, list));
    let resolve_part = |(left, right)| {
        schema
            .resolve_column(&ID_COL, left)
            .or_else(|failure| schema.resolve_column(&ID_COL, right).map_err(|_| failure))
    };
    parts.unique().map(resolve_part).collect()
}

/// Returns the id columns that `list` names in `predictions` and in `truth`. Of `left=right`,
/// `left` is in `predictions`.
pub fn resolve_join_columns(
    predictions: &TableSchema,
    truth: &TableSchema,
    list: &str,
) -> Result<(Vec<usize>, Vec<usize>)> {
    let resolve_part = |(left, right)| {
        Ok((predictions.resolve_column(&ID_COL, left)?, truth.resolve_column(&ID_COL, right)?))
    };
    split_id_names(predictions, list).into_iter().unique().map(resolve_part).collect()
}

/// Returns Nixtla's id columns if there are several, or else one id column. For
/// [`IdUsage::LabelRows`], it falls back to row names, then to a name or a time, and then to a
/// first column that resembles a key and is not `assigned`.
pub fn infer_id_columns(schema: &TableSchema, id_usage: IdUsage, assigned: &[usize]) -> Vec<usize> {
    let nixtla_columns = NIXTLA_ID_COLUMNS
        .iter()
        .filter_map(|name| schema.find_by_name(name).first().copied())
        .collect_vec();
    if nixtla_columns.len() > 1 {
        return nixtla_columns;
    }
    let find_first =
        |predicate: fn(&str) -> bool| schema.find_matching_columns(predicate).first().copied();
    let mut column =
        find_first(|name| is_same_name(name, "id")).or_else(|| find_first(is_id_column));
    if id_usage == IdUsage::LabelRows {
        column = column
            .or_else(|| find_first(is_row_names_column))
            .or_else(|| find_first(is_label_column))
            .or_else(|| (!assigned.contains(&0) && schema.columns[0].may_be_key()).then_some(0));
    }
    Vec::from_iter(column)
}

fn is_label_column(header: &str) -> bool {
    let tokens = tokenize_header(header);
    tokens.first().is_some_and(|token| LABEL_COLUMN_TOKENS.contains(&token.as_str()))
}
