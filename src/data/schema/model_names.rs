//! Builds the names of models from their files, their keys in long format, and their columns.

use itertools::Itertools;

use crate::data::keys::normalize::split_key;

const UNNAMED_MODEL: &str = "(no model)";

/// Returns the name of the model that each of `keys` identifies. Each of `optional_parts`, in that
/// order, is left out of all the names if they are unique without it.
pub fn format_model_keys(keys: &[&[u8]], optional_parts: &[usize]) -> Vec<String> {
    let format_keys = |omitted_parts: &[usize]| {
        let format_key = |key: &&[u8]| {
            let parts =
                split_key(key).enumerate().filter(|(index, _)| !omitted_parts.contains(index));
            parts.map(|(_, part)| String::from_utf8_lossy(part)).join(", ")
        };
        let names = keys.iter().map(format_key);
        names
            .map(|name| if name.is_empty() { UNNAMED_MODEL.to_owned() } else { name })
            .collect_vec()
    };
    let mut omitted_parts = Vec::new();
    for part in optional_parts {
        omitted_parts.push(*part);
        let is_last_part = omitted_parts.len() == optional_parts.len();
        if is_last_part || !format_keys(&omitted_parts).iter().all_unique() {
            omitted_parts.pop();
        }
    }
    format_keys(&omitted_parts)
}

/// Returns a model name for each of `column_names`, by joining `file_label`, `long_format_model`
/// and the column's name. The first two are empty if they do not distinguish models. The column's
/// name is omitted if it is the only one and there is another part.
pub fn build_model_names(
    file_label: &str,
    long_format_model: &str,
    column_names: &[String],
) -> Vec<String> {
    let needs_column_name =
        column_names.len() > 1 || (file_label.is_empty() && long_format_model.is_empty());
    let build_name = |column_name: &String| {
        let parts = [file_label, long_format_model].into_iter().filter(|part| !part.is_empty());
        parts.chain(needs_column_name.then_some(column_name.as_str())).dedup().join(": ")
    };
    column_names.iter().map(build_name).collect()
}
