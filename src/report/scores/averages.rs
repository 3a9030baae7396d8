//! Text for scores that are means over groups, series or targets.

use itertools::Itertools;

use crate::analysis::{ScoredModel, Scores};
use crate::data::{HistoryMetadata, NoScaleReason};
use crate::error::Metric;
use crate::message::{Message, message};
use crate::util::text::{format_row_count, join_truncated, join_with_and};

const MAX_LISTED_KEYS: usize = 6;

/// Returns a phrase such as "the mean over `store`", or `None` if `metric` is not averaged.
pub fn describe_averaging(scores: &Scores, metric: &Metric) -> Option<String> {
    let levels = scores.list_average_levels(metric).into_iter().rev();
    let levels = levels.map(format_column_names);
    let targets = (!scores.targets.is_empty()).then(|| format!("{} targets", scores.targets.len()));
    let levels = levels.chain(targets).join(", then over ");
    (!levels.is_empty()).then(|| format!("the plain mean over {levels}"))
}

/// Returns a sentence on the naive forecast that scales the errors.
pub fn describe_history(history: &HistoryMetadata) -> Message {
    let order = match &history.column_names.time[..] {
        [] => "the order of its rows".to_owned(),
        names => format!("order of {}", format_column_names(names)),
    };
    message!(
        "The scale is the error of a naive forecast at a lag of {lag} in {file_name}, in {order}.",
        lag = format_row_count(history.season as u64),
        file_name = &history.file_name
    )
}

/// Returns a clause that names the series and the groups in which `model` has no score under a
/// metric, or `None` if there are none.
pub fn describe_undefined_keys(
    scores: &Scores,
    model: &ScoredModel,
    metric_index: usize,
) -> Option<String> {
    let (metric, result) = (&scores.metrics[metric_index], &model.results[metric_index]);
    let mut clauses = Vec::new();
    if let Some(history) = &scores.history
        && metric.properties().reads_history
        && result.undefined.row_count > 0
    {
        let series = &scores.datasets[model.dataset_index].unscaled_series;
        for reason in [NoScaleReason::Absent, NoScaleReason::TooShort, NoScaleReason::Flat] {
            let names = series.iter().filter(|(_, other)| **other == reason).map(|(name, _)| name);
            clauses.extend(describe_unscaled_series(&names.collect_vec(), reason, history));
        }
    }
    let undefined_keys = &result.average.as_ref()?.undefined_keys;
    let columns = scores.list_average_levels(metric).concat();
    if !undefined_keys.is_empty() && !columns.is_empty() {
        let (columns, keys) = (format_column_names(&columns), format_keys(undefined_keys));
        clauses.push(format!("it has no finite score where {columns} is {keys}"));
    }
    (!clauses.is_empty()).then(|| clauses.join("; "))
}

fn describe_unscaled_series(
    names: &[&String],
    reason: NoScaleReason,
    history: &HistoryMetadata,
) -> Option<String> {
    let subject = match names {
        [] => return None,
        [name] if name.is_empty() && history.column_names.series.is_empty() => {
            "the series".to_owned()
        }
        _ => format!("the series {}", format_keys(names)),
    };
    let (file_name, lag) = (&history.file_name, format_row_count(history.season as u64));
    Some(match reason {
        NoScaleReason::Absent => format!("{file_name} has no history of {subject}"),
        NoScaleReason::TooShort => {
            format!("the history of {subject} has no two values that are {lag} apart")
        }
        NoScaleReason::Flat if history.season == 1 => format!("the history of {subject} is flat"),
        NoScaleReason::Flat => format!("the history of {subject} is flat at a lag of {lag}"),
    })
}

/// Returns " of `speed`" if `target` is one of several in `scores`, and otherwise nothing.
pub fn format_target_suffix(scores: &Scores, target: &Scores) -> String {
    if scores.targets.is_empty() {
        String::new()
    } else {
        format!(" of `{}`", target.target_name())
    }
}

fn format_keys(keys: &[impl AsRef<str>]) -> String {
    let format_key =
        |key: &str| if key.is_empty() { "(empty)".to_owned() } else { format!("`{key:.60}`") };
    join_truncated(keys.iter().map(|key| format_key(key.as_ref())), MAX_LISTED_KEYS)
}

fn format_column_names(names: &[String]) -> String {
    join_with_and(names.iter().map(|name| format!("`{name}`")))
}
