//! The built-in metrics. The help text, the `metrics` command, the table in the documentation and
//! the property tests all read this list.

mod agreement;
mod classification;
mod probabilistic;
mod regression;
mod scaled;

#[cfg(any(feature = "web", test))]
pub use super::definition::SliderRange;
pub use super::definition::{MetricDefinition, MetricLabel};
pub use agreement::RATING_COUNT;

pub fn list_definitions() -> impl Iterator<Item = &'static MetricDefinition> + Clone {
    [
        regression::DEFINITIONS,
        agreement::DEFINITIONS,
        scaled::DEFINITIONS,
        probabilistic::DEFINITIONS,
        classification::DEFINITIONS,
    ]
    .into_iter()
    .flatten()
}

/// Finds an entry by its name or an alias, in any case and with `_` for `-`.
pub fn find_definition(name: &str) -> Option<&'static MetricDefinition> {
    let name = name.trim().to_lowercase().replace('_', "-");
    list_definitions().find(|entry| entry.list_names().any(|other| other == name))
}

pub fn list_names() -> impl Iterator<Item = &'static str> {
    list_definitions().flat_map(MetricDefinition::list_names)
}

/// Returns the names of the entries that read only `a` and `p`, where `a` need not be a sign.
#[cfg(test)]
pub fn list_point_metric_names() -> impl Iterator<Item = &'static str> {
    let entries = list_definitions().filter(|entry| {
        entry.is_point_metric() && entry.domain != super::properties::Domain::Signs
    });
    entries.flat_map(MetricDefinition::list_names)
}
