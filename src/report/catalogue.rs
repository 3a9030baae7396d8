//! The metric catalogue as text, JSON and Markdown.

use itertools::Itertools;
use serde_json::{Value, json};

use super::metric_properties::format_symbolic_reward;
use super::text_table::TextTable;
use crate::error::catalogue::{MetricDefinition, list_definitions};
use crate::message::{CommandRef, Message, message};

/// Formats a table with the name, title and loss of every metric.
pub fn format_overview() -> Message {
    let header = ["name", "metric", "loss of a row (a = actual, p = predicted)"];
    let body = list_definitions().map(|definition| {
        vec![format_signature(definition), definition.title.into(), definition.loss_formula.into()]
    });
    let table = TextTable::new(header, body, header.len());
    message!(
        "{table}\n\
         {command} gives the reduction, the domain, what it rewards and how other tools differ.\n\
         A formula in R's syntax also works as a metric: 'cost = 3*pmax(a-p,0) + pmax(p-a,0)'.\n",
        command = CommandRef::with_arguments("metrics", &["NAME"])
    )
}

/// Formats one metric's title, then a line for each property that it has.
pub fn format_details(definition: &MetricDefinition) -> String {
    let properties = [
        ("also called", definition.aliases.join(", ")),
        ("loss of a row", definition.loss_formula.to_owned()),
        ("over rows", definition.reduction.name().to_owned()),
        ("parameter", format_parameter(definition)),
        ("domain", definition.domain.to_string()),
        ("rewards", format_symbolic_reward(definition)),
        ("other tools", definition.compatibility_note.to_owned()),
    ];
    let rows = properties
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| vec![format!("  {label}"), value])
        .collect();
    let table = TextTable { rows, left_aligned_count: 2 };
    format!("{}: {}\n{table}", format_signature(definition), definition.title)
}

/// Returns an array with the [JSON](to_json) of every metric.
pub fn build_catalogue_json() -> Value {
    list_definitions().map(to_json).collect()
}

pub fn to_json(definition: &MetricDefinition) -> Value {
    let parameter = definition.parameter.as_ref().map(|parameter| {
        json!({
            "symbol": parameter.symbol,
            "default": parameter.default,
            "rule": parameter.constraint_text,
        })
    });
    json!({
        "name": definition.name,
        "aliases": definition.aliases,
        "title": definition.title,
        "loss": definition.loss_formula,
        "reduction": definition.reduction.name(),
        "parameter": parameter,
        "domain": definition.domain.to_string(),
        "rewards": format_symbolic_reward(definition),
        "other_tools": definition.compatibility_note,
    })
}

/// Formats the table of metrics in the documentation.
pub fn format_markdown_table() -> String {
    let mut table = "| Name | Loss of a row | Over rows | Domain | Rewards | Other tools |\n\
                     |---|---|---|---|---|---|\n"
        .to_owned();
    table.extend(list_definitions().map(format_markdown_row));
    table
}

fn format_markdown_row(definition: &MetricDefinition) -> String {
    let signature = format_signature(definition);
    let names = std::iter::once(signature.as_str()).chain(definition.aliases.iter().copied());
    let names = names.map(|name| format!("`{name}`")).join(", ");
    let name_cell = format!("{names} {}", format_parameter(definition));
    let cells = [
        name_cell.trim(),
        definition.loss_formula,
        definition.reduction.name(),
        &definition.domain.to_string(),
        &format_symbolic_reward(definition),
        definition.compatibility_note,
    ];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

/// Formats the name with any parameter's symbol, such as "huber:D".
fn format_signature(definition: &MetricDefinition) -> String {
    match &definition.parameter {
        Some(parameter) => format!("{}:{}", definition.name, parameter.symbol),
        None => definition.name.to_owned(),
    }
}

/// Formats the parameter's constraint and default. The result is empty if there is no parameter.
fn format_parameter(definition: &MetricDefinition) -> String {
    definition.parameter.as_ref().map_or_default(|parameter| {
        format!("{}, default {}", parameter.constraint_text, parameter.default)
    })
}
