//! Infers the roles of the columns in a truth file and in a file of predictions.

use itertools::Itertools;

use crate::data::options::{DataOptions, ID_COL, PREDICTED_COL};
use crate::data::schema::column_names::{
    ColumnRole, is_id_column, is_row_names_column, is_same_name,
};
use crate::data::schema::model_candidates::{add_nixtla_models, find_named_models};
use crate::data::schema::named_targets::NamedTargets;
use crate::data::schema::nixtla::is_nixtla_layout;
use crate::data::schema::panel_columns::PanelColumns;
use crate::data::schema::role_errors::ambiguous_actual_error;
use crate::data::schema::spread_families::find_spread_families;
use crate::data::schema::table_schema::{TableSchema, find_first_non_empty};
use crate::failure::{Failure, Result};

/// Returns the name of the one column that both tables can be joined on, or else a list of the
/// series and time columns that they share.
pub fn find_join_key(
    schema: &TableSchema,
    truth: &TableSchema,
    options: &DataOptions,
) -> Result<String> {
    if is_nixtla_layout(schema) && is_nixtla_layout(truth) {
        return Ok("unique_id,ds".to_owned());
    }
    let shared_columns = schema.find_matching_columns(|name| {
        truth.columns.iter().any(|column| is_same_name(&column.name, name))
    });
    let predicates_by_priority: [&dyn Fn(usize) -> bool; 4] = [
        &|column| is_same_name(schema.column_name(column), "id"),
        &|column| is_id_column(schema.column_name(column)),
        &|column| !schema.columns[column].is_numeric,
        // Row names are only positions, and a column of values is not an id.
        &|column| {
            !is_row_names_column(schema.column_name(column))
                && ColumnRole::from_header(schema.column_name(column)).is_none()
                && !schema.find_unassigned_numeric(&[column]).is_empty()
        },
    ];
    let candidates = predicates_by_priority.iter().map(|predicate| {
        shared_columns.iter().copied().filter(|column| predicate(*column)).collect_vec()
    });
    let unshared_columns = schema.find_matching_columns(|name| !truth.has_column(name));
    let panel = PanelColumns::default().infer_missing(schema, options, &unshared_columns);
    let is_panel = !panel.series.is_empty() && !panel.time.is_empty();
    let panel_columns = if is_panel { [panel.series, panel.time].concat() } else { Vec::new() };
    // A forecast hub has several targets for each location and date.
    let target_columns = schema.find_by_name("target");
    let has_hub_target = schema.has_column("output_type_id")
        && target_columns.iter().any(|column| shared_columns.contains(column));
    match find_first_non_empty(candidates)[..] {
        _ if is_panel && has_hub_target => {
            Ok(schema.column_names(&[panel_columns, target_columns].concat()).join(","))
        }
        [column] if !panel_columns.contains(&column) => Ok(schema.column_name(column).to_owned()),
        _ if is_panel => Ok(schema.column_names(&panel_columns).join(",")),
        _ => {
            let question = format!(
                "which column has the ids. If {} has another name for it, write \
                 `NAME=TRUTH_NAME`",
                truth.file_name
            );
            Err(schema.build_ambiguity_error(&question, &ID_COL))
        }
    }
}

/// Returns the models that have conventional names or are in Nixtla's layout, or else the only
/// unassigned numeric column, or else those that have the name of the truth's actual column.
pub fn find_predicted_columns(
    schema: &TableSchema,
    assigned: &[usize],
    truth: &TableSchema,
    options: &DataOptions,
) -> Vec<usize> {
    let numeric_columns = schema.find_unassigned_numeric(assigned);
    let actual_names = match &options.actual_col {
        Some(name) => vec![name.clone()],
        None => truth.column_names(&truth.find_by_role(ColumnRole::Actual, &[])),
    };
    let mut submitted_columns = numeric_columns.clone();
    // Quantiles are a forecast by themselves, so a lone column beside them may be a feature.
    let has_quantiles = (find_spread_families(schema, assigned).iter())
        .any(|family| family.spread.iter().any(|part| part.is_median()));
    if numeric_columns.len() > 1 || has_quantiles {
        submitted_columns.retain(|column| {
            actual_names.iter().any(|name| is_same_name(name, schema.column_name(*column)))
        });
    }
    // A column that the truth file has too is not an alias of a model.
    let shared_columns = schema.find_matching_columns(|name| truth.has_column(name));
    let named_models = find_named_models(schema, assigned);
    let models = add_nixtla_models(schema, named_models, &[assigned, &shared_columns].concat());
    find_first_non_empty([models, submitted_columns])
}

/// Returns the error for a file with no predictions. It offers each column that is not `assigned`.
pub fn missing_predictions_error(
    schema: &TableSchema,
    assigned: &[usize],
    truth: &TableSchema,
) -> Failure {
    let shared_columns = schema.find_matching_columns(|name| truth.has_column(name));
    let candidates = schema.find_unassigned_numeric(&[assigned, &shared_columns].concat());
    let examples = schema.build_option_examples(&PREDICTED_COL, &candidates);
    Failure::usage(schema.format_ambiguity("which columns hold the predictions", examples))
}

/// Returns the numeric column that has one of the `predicted_names`, or else the one that its own
/// name or that of a prediction suggests, or else the only unassigned numeric one.
pub fn find_actual_column(
    truth: &TableSchema,
    assigned: &[usize],
    predicted_names: &[String],
    targets: &NamedTargets,
) -> Result<usize> {
    let mut same_name_columns = truth.find_matching_columns(|name| {
        ColumnRole::from_header(name) != Some(ColumnRole::Predicted)
            && predicted_names.iter().any(|predicted_name| is_same_name(name, predicted_name))
    });
    same_name_columns.retain(|column| truth.columns[*column].is_numeric);
    let candidates =
        find_first_non_empty([same_name_columns, targets.find_actual_candidates(truth, assigned)]);
    match (&candidates[..], &truth.find_unassigned_numeric(assigned)[..]) {
        ([column], _) | ([], [column]) => Ok(*column),
        _ => Err(ambiguous_actual_error(truth, &candidates, &targets.list_targets())),
    }
}
