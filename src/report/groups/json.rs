//! The JSON form of a `GroupBreakdown`. Field names here are released JSON keys.

use serde::{Serialize, Serializer};

use crate::analysis::{Difference, Group, GroupBreakdown};
use crate::error::Metric;
use crate::report::ordered_map::OrderedJsonMap;

#[derive(Serialize)]
struct GroupDocument<'a> {
    /// An empty key value is `null`.
    key: OrderedJsonMap<'a, Option<&'a String>>,
    rows: u64,
    models: Vec<GroupModelDocument<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    differences: Vec<&'a Difference>,
}

#[derive(Serialize)]
struct GroupModelDocument<'a> {
    name: &'a str,
    scores: OrderedJsonMap<'a, Option<f64>>,
    bias: Option<f64>,
    shares: OrderedJsonMap<'a, Option<f64>>,
}

impl Serialize for GroupBreakdown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.groups.iter().map(|group| build_group_document(self, group)))
    }
}

fn build_group_document<'a>(breakdown: &'a GroupBreakdown, group: &'a Group) -> GroupDocument<'a> {
    let key_by_metric = |values: &[Option<f64>]| {
        breakdown.metrics.iter().map(Metric::key).zip(values.iter().copied()).collect()
    };
    let models =
        breakdown.model_names.iter().zip(&group.models).map(|(name, model)| GroupModelDocument {
            name,
            scores: key_by_metric(&model.scores),
            bias: model.bias,
            shares: key_by_metric(&model.shares),
        });
    let key_values = group.key.iter().map(|value| (!value.is_empty()).then_some(value));
    let differences = group.differences.iter().filter(|difference| difference.margin.is_some());
    GroupDocument {
        key: breakdown.key_columns.iter().map(String::as_str).zip(key_values).collect(),
        rows: group.rows,
        models: models.collect(),
        differences: differences.collect(),
    }
}
