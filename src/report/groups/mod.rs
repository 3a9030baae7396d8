//! Labels, a table and notes for scores that are broken down by group.

mod json;

use itertools::Itertools;

use super::text_table::{ReportSection, TextTable};
use crate::analysis::{Group, GroupBreakdown};
use crate::message::{Message, ResultFieldRef, message};
use crate::numeric::quantile::select_median;
use crate::style::{NumberFormat, format_percent};
use crate::util::text::{format_count, join_with_and};

/// A table lists every group if there are at most this many, which covers the hours of a day.
const MAX_LISTED_GROUPS: usize = 24;
/// The number of groups that a table lists if there are more than `MAX_LISTED_GROUPS`.
const TRUNCATED_LIST_LENGTH: usize = 10;
/// The range of the groups' scores is described for at most this many models.
const MAX_DESCRIBED_MODELS: usize = 10;

/// Formats a group's key values, such as "north, 3".
pub fn format_label(group: &Group) -> String {
    group.key.iter().map(|value| format_key_value(value)).join(", ")
}

/// Formats a group's key columns and values, such as "store north, horizon 3".
pub fn format_group_name(breakdown: &GroupBreakdown, group: &Group) -> String {
    let key = breakdown.key_columns.iter().zip(&group.key);
    key.map(|(column, value)| format!("{column} {}", format_key_value(value))).join(", ")
}

/// Formats the names of the key columns, such as "store and horizon".
pub fn format_column_names(breakdown: &GroupBreakdown) -> String {
    join_with_and(&breakdown.key_columns)
}

fn format_key_value(value: &str) -> &str {
    if value.is_empty() { "(empty)" } else { value }
}

/// Says how the `selected` groups were chosen, or returns `None` if they are all the groups.
pub fn describe_selection(breakdown: &GroupBreakdown, selected: &[&Group]) -> Option<String> {
    let selected_count = selected.len();
    if selected_count >= breakdown.groups.len() {
        return None;
    }
    let group_count = format_count(breakdown.groups.len() as u64);
    let size_measure = if breakdown.is_weighted { "weight" } else { "rows" };
    let criterion =
        if breakdown.find_metric_with_loss_fractions().is_some() { "loss" } else { size_measure };
    let percentage = format_percent(selected.iter().map(|group| group.row_share).sum());
    Some(format!(
        "Of {group_count} groups, these {selected_count} have the most {criterion}, \
         and {percentage} of the {size_measure}."
    ))
}

/// Builds the table of groups, or returns `None` if there are no groups. If the table is truncated,
/// the notes say so and summarize all the groups.
pub fn build_report_section(breakdown: &GroupBreakdown) -> Option<ReportSection> {
    let is_truncated = breakdown.groups.len() > MAX_LISTED_GROUPS;
    let max_count = if is_truncated { TRUNCATED_LIST_LENGTH } else { MAX_LISTED_GROUPS };
    let selected = breakdown.select_top_groups(max_count);
    if selected.is_empty() {
        return None;
    }
    let mut notes = Vec::new();
    if let Some(selection) = describe_selection(breakdown, &selected) {
        notes.push(message!(
            "{selection} {field} lists them all.",
            field = ResultFieldRef("groups")
        ));
        let model_indices = (0..breakdown.model_names.len()).take(MAX_DESCRIBED_MODELS);
        notes.extend(model_indices.filter_map(|index| describe_score_range(breakdown, index)));
    }
    Some(ReportSection { table: build_table(breakdown, &selected), notes })
}

/// Builds a table with a row for each of the `selected` groups and each model.
fn build_table(breakdown: &GroupBreakdown, selected: &[&Group]) -> TextTable {
    let metrics = &breakdown.metrics;
    let loss_metric_index = breakdown.find_metric_with_loss_fractions();
    let has_model_column = breakdown.model_names.len() > 1;
    let needs_bias_column = metrics.iter().all(|metric| metric.key() != "bias");

    let mut header = breakdown.key_columns.clone();
    header.extend(has_model_column.then(|| "model".to_owned()));
    let left_aligned_count = header.len();
    header.push("rows".to_owned());
    header.extend(metrics.iter().map(|metric| metric.key().to_owned()));
    header.extend(needs_bias_column.then(|| "bias".to_owned()));
    header.extend(loss_metric_index.map(|index| match metrics.len() {
        1 => "loss".to_owned(),
        _ => format!("{} loss", metrics[index].key()),
    }));

    let mut body = Vec::new();
    for group in selected {
        let models = breakdown.model_names.iter().zip(&group.models);
        for (model_index, (model_name, model)) in models.enumerate() {
            // A group's key and row count appear only in its first row.
            let format_group_cell =
                |text: &str| if model_index == 0 { text.to_owned() } else { String::new() };
            let mut cells = Vec::new();
            cells.extend(group.key.iter().map(|value| format_group_cell(format_key_value(value))));
            cells.extend(has_model_column.then(|| model_name.clone()));
            cells.push(format_group_cell(&format_count(group.rows)));
            cells.extend(metrics.iter().zip(&model.scores).map(|(metric, score)| {
                NumberFormat::for_errors(metric).format_zero_padded(score.unwrap_or(f64::NAN), 4)
            }));
            if needs_bias_column {
                let bias = model.bias.unwrap_or(f64::NAN);
                cells.push(NumberFormat::for_values(&metrics[0]).format_zero_padded(bias, 3));
            }
            if let Some(metric_index) = loss_metric_index {
                cells.push(model.shares[metric_index].map_or_default(format_percent));
            }
            body.push(cells);
        }
    }
    TextTable::new(header, body, left_aligned_count)
}

/// Gives the minimum, maximum and median over all groups of one model's score under the first
/// metric. Returns `None` if that score is undefined in every group.
fn describe_score_range(breakdown: &GroupBreakdown, model_index: usize) -> Option<Message> {
    let groups = breakdown.groups.iter();
    let mut scores = groups.filter_map(|group| group.models[model_index].scores[0]).collect_vec();
    let (min, max) = scores.iter().copied().minmax_by(f64::total_cmp).into_option()?;
    let median = select_median(&mut scores);
    let metric = &breakdown.metrics[0];
    let number_format = NumberFormat::for_errors(metric);
    Some(message!(
        "The groups' {} for {} runs from {} to {}, with a median of {}.",
        metric.key(),
        breakdown.model_names[model_index],
        number_format.format_short(min),
        number_format.format_short(max),
        number_format.format_short(median)
    ))
}
