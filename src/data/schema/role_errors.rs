//! The errors that ask which columns hold the actual values and the predictions.

use super::column_names::ColumnRole;
use super::model_candidates::{find_model_candidates, find_similar_columns};
use super::named_targets::NamedTargets;
use super::table_schema::TableSchema;
use crate::data::options::{ACTUAL_COL, PREDICTED_COL};
use crate::failure::Failure;
use crate::message::{Message, OptionRef, message};

fn build_examples(schema: &TableSchema, actual: &[usize], predicted: &[usize]) -> Vec<OptionRef> {
    let mut examples = schema.build_option_examples(&ACTUAL_COL, actual);
    examples.extend(schema.build_option_examples(&PREDICTED_COL, predicted));
    examples
}

/// Returns the message for a table with no `candidates` for the actual values, or with several.
/// It has a line of options for each of `example_lines`, which must not be empty.
fn format_actual_question(
    schema: &TableSchema,
    candidates: &[usize],
    mut example_lines: Vec<Vec<OptionRef>>,
) -> Message {
    let question = match candidates {
        [_, _, ..] => &format!(
            "whether {} holds the actual values",
            schema.format_column_alternatives(candidates)
        ),
        _ => "which column holds the actual values",
    };
    let mut message = schema.format_ambiguity(question, example_lines.remove(0));
    for examples in example_lines {
        message.push(message!("\n    {examples}", examples = examples));
    }
    message
}

/// Returns the error for a table whose actual values are read without its predictions. It offers
/// each of `targets`.
pub fn ambiguous_actual_error(
    schema: &TableSchema,
    candidates: &[usize],
    targets: &[usize],
) -> Failure {
    let examples = schema.build_option_examples(&ACTUAL_COL, targets);
    let example_lines = examples.into_iter().map(|example| vec![example]).collect();
    Failure::usage(format_actual_question(schema, candidates, example_lines))
}

/// Returns the error for a table that has no `candidates` for the actual values, or several. It
/// offers a column only if a prediction is named for it, or resembles it.
pub fn ambiguous_roles_error(
    schema: &TableSchema,
    candidates: &[usize],
    (predicted, targets): (&[usize], &NamedTargets),
    assigned: &[usize],
) -> Failure {
    let build_line =
        |target| build_examples(schema, &[target], &targets.partition_predictions(target).0);
    let mut example_lines: Vec<_> = targets.list_targets().into_iter().map(build_line).collect();
    if example_lines.is_empty() {
        let mut similar_columns = match (candidates, predicted) {
            ([], [model, ..]) => find_similar_columns(schema, *model, assigned),
            _ => Vec::new(),
        };
        if similar_columns.len() > 1 {
            similar_columns.clear();
        }
        example_lines.push(build_examples(schema, &similar_columns, predicted));
    }
    let mut message = if candidates.is_empty() && predicted.is_empty() {
        let question = "which columns hold the actual values and the predictions";
        schema.format_ambiguity(question, example_lines.remove(0))
    } else {
        format_actual_question(schema, candidates, example_lines)
    };
    if candidates.is_empty() {
        explain_missing_actual(schema, &mut message);
    }
    Failure::usage(message)
}

fn explain_missing_actual(schema: &TableSchema, message: &mut Message) {
    let mut text_columns = schema.find_matching_columns(|name| {
        ColumnRole::from_exact_name(name) == Some(ColumnRole::Actual)
    });
    text_columns.retain(|column| !schema.columns[*column].is_numeric);
    if !text_columns.is_empty() {
        let names = schema.format_column_selectors(&text_columns);
        message.push(message!("\n\nExpected numbers in {names}, got text."));
    }
    if schema.find_unassigned_numeric(&[]).len() < 2 {
        message.push(message!(
            "\n\nIf the actual values are in another file, give that with {truth}.",
            truth = OptionRef::with_value("truth", "FILE")
        ));
    }
}

/// Returns the error for a table with no model for its `actual` column. It offers every candidate
/// that is not `assigned`.
pub fn missing_models_error(schema: &TableSchema, actual: usize, assigned: &[usize]) -> Failure {
    let question = "which columns hold the predictions";
    let candidates = find_model_candidates(schema, actual, assigned);
    Failure::usage(
        schema.format_ambiguity(question, build_examples(schema, &[actual], &candidates)),
    )
}
