//! Which series of a figure form ordered families, and so take ordered palettes.

use itertools::Itertools;

use crate::error::{Metric, VariableName};

/// Two series have no order worth showing, and differ more in categorical colours, unless colour
/// must also tell their family from another.
const MIN_SINGLE_FAMILY_SIZE: usize = 3;

/// The indices of the series in each ordered family, by ascending parameter. The default is empty.
#[derive(Clone, Debug, Default)]
pub struct SeriesOrder(Vec<Vec<usize>>);

impl SeriesOrder {
    /// All of `count` series, which are already in ascending order.
    pub fn from_count(count: usize) -> Self {
        Self::from_families(vec![(0..count).collect()])
    }

    /// The families among `metrics`, which has one series for each.
    ///
    /// A family of several parameters is ordered by the one with the most values, and is split by
    /// the values of the others.
    pub fn from_metrics(metrics: &[Metric]) -> Self {
        let families = metrics.iter().filter_map(|metric| {
            let parameters = &metric.display().family.as_ref()?.parameters;
            let members =
                metrics.iter().positions(|other| metric.is_same_family(other)).collect_vec();
            let get_value = |index: usize, name| find_parameter_value(&metrics[index], name);
            let names = parameters.iter().map(|parameter| &parameter.name);
            let ordering_name = names.max_by_key(|name| {
                members.iter().map(|index| get_value(*index, name).to_bits()).unique().count()
            })?;
            let has_same_other_values = |index: &usize| {
                let mut others = parameters.iter().filter(|other| other.name != *ordering_name);
                others.all(|other| get_value(*index, &other.name) == other.value)
            };
            let mut indices = members.iter().copied().filter(has_same_other_values).collect_vec();
            indices.sort_by(|a, b| {
                get_value(*a, ordering_name).total_cmp(&get_value(*b, ordering_name))
            });
            Some(indices)
        });
        Self::from_families(families.unique().collect())
    }

    fn from_families(mut families: Vec<Vec<usize>>) -> Self {
        families.retain(|family| family.len() > 1);
        match &families[..] {
            [family] if family.len() < MIN_SINGLE_FAMILY_SIZE => Self::default(),
            _ => Self(families),
        }
    }

    pub fn families(&self) -> &[Vec<usize>] {
        &self.0
    }

    /// The indices of every family, one family after another.
    pub fn indices(&self) -> Vec<usize> {
        self.0.concat()
    }
}

/// Returns NaN if the metric's family has no parameter `name`.
fn find_parameter_value(metric: &Metric, name: &VariableName) -> f64 {
    let mut parameters = metric.display().family.iter().flat_map(|member| &member.parameters);
    parameters.find(|parameter| parameter.name == *name).map_or(f64::NAN, |found| found.value)
}
