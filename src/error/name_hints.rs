//! Hints for a name that is not in the catalogue.
//!
//! Many metrics' names differ by one letter, so a near name is offered only if the difference is
//! clearly a typing error. Each hint is a sentence with a leading space, or an empty string.

use std::collections::BTreeSet;

use super::catalogue::{MetricDefinition, list_definitions};
use super::variable::{ACTUAL_NAMES, PREDICTED_NAMES, VariableName};

/// Other names of catalogue metrics, without hyphens.
const SYNONYMS: [(&str, &str); 22] = [
    ("quantile", "pinball"),
    ("quantileloss", "pinball"),
    ("wmape", "wape"),
    ("crossentropy", "log-loss"),
    ("binarycrossentropy", "log-loss"),
    ("bce", "log-loss"),
    ("l1", "mae"),
    ("l2", "mse"),
    ("rmsd", "rmse"),
    ("mbe", "bias"),
    ("mdae", "medae"),
    ("rsq", "r2"),
    ("rsquared", "r2"),
    ("r2score", "r2"),
    ("meansquaredlogarithmicerror", "msle"),
    ("meanpinballloss", "pinball"),
    ("cor", "pearson"),
    ("corr", "pearson"),
    ("correlation", "pearson"),
    ("quadratickappa", "qwk"),
    ("nashsutcliffe", "nse"),
    ("klinggupta", "kge"),
];
/// Metrics that the catalogue lacks, whose names could pass for a typing error of one that it has.
const OTHER_METRICS: [&str; 7] = ["maape", "rrmse", "wrmsse", "mmape", "mmae", "mmse", "pmse"];
/// Names that have several definitions in common use, with a formula for each.
const AMBIGUOUS_METRICS: [(&str, [&str; 3]); 1] =
    [("nrmse", ["rmse/(max(a)-min(a))", "rmse/mean(a)", "rmse/sd(a)"])];
/// Shorter names of `a` and `p` are within one edit of ordinary words.
const MIN_SUGGESTED_ALIAS_LENGTH: usize = 4;

pub fn format_unknown_metric_hint(name: &str) -> String {
    let name = remove_separators(name);
    if let Some(hint) = format_ambiguity_hint(&name) {
        return hint;
    }
    let synonym = SYNONYMS.iter().find(|(synonym, _)| *synonym == name).map(|(_, name)| *name);
    let title_match = list_definitions().find(|entry| remove_separators(entry.title) == name);
    let suggestion = synonym.or(title_match.map(|entry| entry.name));
    format_hint(suggestion.or_else(|| find_misspelt_metric(&name)))
}

/// For an unbound variable, which may be a misspelt metric or a misspelt name of `a` or `p`.
pub fn format_variable_hint(name: &VariableName) -> String {
    let name = name.as_str();
    if let Some(hint) = format_ambiguity_hint(&remove_separators(name)) {
        return hint;
    }
    let mut aliases = ACTUAL_NAMES.into_iter().chain(PREDICTED_NAMES);
    let alias = aliases.find(|alias| {
        let is_near = alias.len() >= MIN_SUGGESTED_ALIAS_LENGTH && is_misspelt_word(name, alias);
        is_near || (name != *alias && name.eq_ignore_ascii_case(alias))
    });
    format_hint(alias.or_else(|| find_misspelt_metric(&remove_separators(name)))).replace('-', "_")
}

fn format_ambiguity_hint(name: &str) -> Option<String> {
    let (_, [first, second, third]) = AMBIGUOUS_METRICS.iter().find(|(other, _)| *other == name)?;
    Some(format!(" The name is ambiguous: write `{first}`, `{second}` or `{third}`."))
}

fn format_hint(suggestion: Option<&str>) -> String {
    suggestion.map_or_default(|name| format!(" Did you mean `{name}`?"))
}

fn remove_separators(name: &str) -> String {
    name.to_lowercase().replace(['-', '_', ' '], "")
}

/// `input` has no separators.
fn find_misspelt_metric(input: &str) -> Option<&'static str> {
    if OTHER_METRICS.contains(&input) {
        return None;
    }
    let candidates = list_definitions().flat_map(|definition| {
        let is_misspelt =
            if has_acronym(definition) { is_misspelt_acronym } else { is_misspelt_word };
        definition.list_names().filter(move |name| is_misspelt(input, &remove_separators(name)))
    });
    candidates.min_by_key(|name| strsim::damerau_levenshtein(input, name))
}

fn has_acronym(definition: &MetricDefinition) -> bool {
    let label = definition.label.text();
    label.chars().count() <= 2 || label.chars().filter(char::is_ascii_uppercase).count() > 1
}

/// Each letter of an acronym has a meaning, so only a transposed or a repeated one is an error.
fn is_misspelt_acronym(input: &str, name: &str) -> bool {
    let collect_letters = |text: &str| BTreeSet::from_iter(text.chars());
    collect_letters(input) == collect_letters(name) && strsim::damerau_levenshtein(input, name) <= 2
}

/// Another first letter, as in `rbias`, makes another name.
fn is_misspelt_word(input: &str, name: &str) -> bool {
    input.chars().next() == name.chars().next()
        && strsim::damerau_levenshtein(input, name) <= (name.len() / 4).max(1)
}
