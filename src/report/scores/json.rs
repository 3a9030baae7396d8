//! The JSON forms of `Scores` and `Difference`. Field names here are released JSON keys.

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::differences::format_interval_notes;
use super::notes::{collect_caveats, collect_notes};
use super::undefined::describe_undefined_scores;
use crate::analysis::{
    ClusteredBy, Difference, GroupBreakdown, ScoredDataset, ScoredModel, Scores, Standing,
};
use crate::data::{NoScaleReason, SkipReason};
use crate::message::Message;
use crate::report::ordered_map::OrderedJsonMap;

#[derive(Serialize)]
struct ScoresDocument<'a> {
    rows: u64,
    skipped: u64,
    filtered: u64,
    unpredicted: u64,
    models: Vec<ModelScoresDocument<'a>>,
    best: OrderedJsonMap<'a, Vec<&'a str>>,
    reductions: OrderedJsonMap<'a, &'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    averaged_by: Option<OrderedJsonMap<'a, Vec<String>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    targets: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unscaled_series: Option<Vec<UnscaledSeriesDocument<'a>>>,
    differences: Vec<Difference>,
    clustered_by: ClusteredBy,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<&'a GroupBreakdown>,
    notes: Vec<Message>,
}

#[derive(Serialize)]
struct ModelScoresDocument<'a> {
    name: &'a str,
    scores: OrderedJsonMap<'a, Option<f64>>,
    rows: OrderedJsonMap<'a, u64>,
    undefined: OrderedJsonMap<'a, UndefinedRowsDocument<'a>>,
}

#[derive(Serialize)]
struct UndefinedRowsDocument<'a> {
    rows: u64,
    lines: &'a [u64],
    by_prediction: u64,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct UnscaledSeriesDocument<'a> {
    series: &'a str,
    reason: &'static str,
}

/// Serializes as the command's JSON document.
impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let find_max_count = |get_count: fn(&ScoredDataset) -> u64| {
            self.datasets.iter().map(get_count).max().unwrap_or(0)
        };
        let mut differences = self.differences();
        differences.retain(|difference| difference.margin.is_some());
        let notes = [
            collect_notes(self),
            collect_caveats(self),
            format_interval_notes(self),
            describe_undefined_scores(self),
        ];
        let document = ScoresDocument {
            rows: find_max_count(|dataset| dataset.row_count),
            skipped: find_max_count(|dataset| dataset.skipped.total_count()),
            filtered: find_max_count(|dataset| dataset.skipped.count_for(SkipReason::Filtered)),
            unpredicted: find_max_count(|dataset| dataset.metadata.unpredicted_row_count),
            models: self.models.iter().map(|model| build_model_document(self, model)).collect(),
            best: key_by_metric(self, |index| Some(self.find_best_model_names(index))),
            reductions: key_by_metric(self, |index| Some(self.metrics[index].reduction().name())),
            averaged_by: list_average_columns(self),
            targets: self.targets.iter().map(Self::target_name).collect(),
            unscaled_series: self.history.as_ref().map(|_| list_unscaled_series(self)),
            differences,
            clustered_by: self.clustered_by(),
            groups: Some(&self.groups).filter(|breakdown| !breakdown.groups.is_empty()),
            notes: notes.concat(),
        };
        document.serialize(serializer)
    }
}

/// Serializes as in the command's JSON, with the bounds of the confidence interval.
impl Serialize for Difference {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let standing = match self.standing {
            Standing::Behind => "behind",
            Standing::Level => "level",
            Standing::Ahead => "ahead",
            Standing::Unknown => "unknown",
        };
        let document = serde_json::json!({
            "metric": self.metric,
            "model": self.model,
            "against": self.against,
            "difference": self.difference,
            "low": self.margin.map(|margin| self.difference - margin),
            "high": self.margin.map(|margin| self.difference + margin),
            "standing": standing,
        });
        document.serialize(serializer)
    }
}

/// Returns the columns over which each metric is averaged, or `None` if no metric has any.
fn list_average_columns(scores: &Scores) -> Option<OrderedJsonMap<'_, Vec<String>>> {
    let list_columns = |index: usize| {
        let columns = scores.list_average_levels(&scores.metrics[index]).concat();
        (!columns.is_empty()).then_some(columns)
    };
    let is_averaged = (0..scores.metrics.len()).any(|index| list_columns(index).is_some());
    is_averaged.then(|| key_by_metric(scores, list_columns))
}

fn list_unscaled_series(scores: &Scores) -> Vec<UnscaledSeriesDocument<'_>> {
    let entries = scores.datasets.iter().flat_map(|dataset| &dataset.unscaled_series);
    let documents = entries.map(|(series, reason)| {
        let reason = match reason {
            NoScaleReason::Absent => "absent",
            NoScaleReason::TooShort => "short",
            NoScaleReason::Flat => "flat",
        };
        UnscaledSeriesDocument { series, reason }
    });
    documents.unique().collect()
}

fn build_model_document<'a>(scores: &'a Scores, model: &'a ScoredModel) -> ModelScoresDocument<'a> {
    ModelScoresDocument {
        name: &model.name,
        scores: key_by_metric(scores, |index| Some(model.results[index].value)),
        rows: key_by_metric(scores, |index| Some(scores.build_score(model, index).rows)),
        undefined: key_by_metric(scores, |index| {
            let undefined = &model.results[index].undefined;
            (undefined.row_count > 0).then_some(UndefinedRowsDocument {
                rows: undefined.row_count,
                lines: &undefined.line_numbers,
                by_prediction: undefined.caused_by_prediction_count,
            })
        }),
    }
}

/// Maps each metric's key to `get_value(metric_index)`, omitting metrics for which that is `None`.
fn key_by_metric<T>(
    scores: &Scores,
    get_value: impl Fn(usize) -> Option<T>,
) -> OrderedJsonMap<'_, T> {
    let metrics = scores.metrics.iter().enumerate();
    metrics.filter_map(|(index, metric)| Some((metric.key(), get_value(index)?))).collect()
}
