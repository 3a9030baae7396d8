//! Code that reproduces a figure: a shell command, a Python call and a figure-file table.

use itertools::Itertools;
use serde_json::{Value, json};

use super::figure_state::FigureState;
use crate::failure::Result;
use crate::figure::format_shell_command;
use crate::option::Setting;
use crate::plots::plot::Plot;
use crate::util::text::is_control_or_bidi;

/// Returns the three snippets by language. The Python and the TOML write `{file_stem}.png`, which
/// is the command's default output.
pub fn generate_snippets(figure: &FigureState, plot: &dyn Plot, file_stem: &str) -> Result<Value> {
    let settings = figure.to_settings(plot);
    let settings = settings.iter().map(|(name, setting)| (*name, setting)).collect_vec();
    let output_literal = quote_string(&format!("{file_stem}.png"));
    Ok(json!({
        "command": format_shell_command(plot, &settings)?,
        "python": format_python_call(plot, &settings, &output_literal),
        "toml": format_toml_table(plot, &settings, &output_literal),
    }))
}

/// Options that are positional in the command are positional in Python too.
fn format_python_call(
    plot: &dyn Plot,
    settings: &[(&str, &Setting)],
    output_literal: &str,
) -> String {
    let mut positional_lines = String::new();
    let mut keyword_lines = String::new();
    for (name, setting) in settings {
        let literal = format_literal(setting, "True");
        if plot.find_field(name).is_some_and(|field| field.spec.is_positional) {
            positional_lines += &format!("    {literal},\n");
        } else {
            keyword_lines += &format!("    {}={literal},\n", name.replace('-', "_"));
        }
    }
    let kind = plot.metadata().name;
    format!(
        "import errsurf\n\n\
         errsurf.{kind}(\n{positional_lines}{keyword_lines}).save({output_literal})"
    )
}

fn format_toml_table(
    plot: &dyn Plot,
    settings: &[(&str, &Setting)],
    output_literal: &str,
) -> String {
    let kind = plot.metadata().name;
    let lines: String = settings
        .iter()
        .map(|(name, setting)| format!("{name} = {}\n", format_literal(setting, "true")))
        .collect();
    format!("[[figure]]\nkind = \"{kind}\"\n{lines}output = {output_literal}")
}

/// Formats a setting from [`FigureState::to_settings`]: a string, a list or an enabled switch.
fn format_literal(setting: &Setting, true_literal: &str) -> String {
    match setting {
        Setting::List(items) if items.len() == 1 => format_literal(&items[0], true_literal),
        Setting::List(items) => {
            format!("[{}]", items.iter().map(|item| format_literal(item, true_literal)).join(", "))
        }
        Setting::Text(text) => quote_string(text),
        _ => true_literal.to_owned(),
    }
}

/// Returns a string literal that is valid in both Python and TOML.
fn quote_string(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_control_or_bidi(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
