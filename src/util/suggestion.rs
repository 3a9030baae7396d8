//! Spelling suggestions for unknown names.

/// Returns the candidate with the smallest Damerau-Levenshtein distance to `input`, if that
/// distance is at most a third of the candidate's length.
pub fn find_closest_name<'a>(
    input: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let input = input.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::damerau_levenshtein(&input, name), name))
        .filter(|(distance, name)| *distance <= name.len().div_ceil(3) && *distance < name.len())
        .min_by_key(|(distance, name)| (*distance, name.len().abs_diff(input.len())))
        .map(|(_, name)| name)
}

/// Returns " Did you mean `name`?", or an empty string if no candidate is close to `input`.
pub fn format_suggestion<'a>(input: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    find_closest_name(input, candidates).map_or_default(|name| format!(" Did you mean `{name}`?"))
}
