//! Text for each model's difference from the best model, and for its confidence interval.

use std::hash::Hash;

use itertools::Itertools;

use crate::analysis::{
    ClusteredBy, Difference, MAX_PAIRED_MODELS, MIN_SAMPLE_SIZE, NoIntervalReason, Scores, Standing,
};
use crate::data::UnpairedReason;
use crate::message::{CommandRef, Message, OptionRef, message};
use crate::numeric::decimal::{floor_log10, round_to_significant_digits};
use crate::style::NumberFormat;
use crate::util::text::{join_truncated, join_with_and};

const MAX_LISTED_MODELS: usize = 4;

/// Formats a difference as "+377 ± 1,150". The margin has three significant digits, and the
/// difference is no more precise than the margin.
pub fn format_with_margin(difference: &Difference, number_format: NumberFormat) -> String {
    let value = difference.difference;
    let sign = if value > 0.0 { "+" } else { "" };
    let Some(margin) = difference.margin.filter(|margin| *margin > 0.0) else {
        return format!("{sign}{}", number_format.format_significant(value, 3));
    };
    let exponent_gap = floor_log10(value) - floor_log10(margin);
    let rounded = round_to_significant_digits(value, (4 + exponent_gap).clamp(1, 15) as usize);
    let digit_count = (3 + exponent_gap).clamp(1, 3) as usize;
    // `format_zero_padded` keeps every integer digit, so a large margin is rounded first.
    let margin = if margin < 1e3 { margin } else { round_to_significant_digits(margin, 3) };
    format!(
        "{sign}{} ± {}",
        number_format.format_zero_padded(rounded, digit_count),
        number_format.format_zero_padded(margin, 3)
    )
}

/// Returns a clause such as "b is within noise of a, and c is clearly behind", or `None` if no
/// difference under the metric has a confidence interval.
pub fn describe_standings(scores: &Scores, metric_index: usize) -> Option<String> {
    let differences = scores.compute_metric_differences(metric_index);
    let format_subject_and_verb = |standing: Standing| {
        let model_names = differences
            .iter()
            .filter(|difference| difference.standing == standing)
            .map(|difference| &difference.model)
            .collect_vec();
        let verb = if model_names.len() == 1 { "is" } else { "are" };
        (!model_names.is_empty())
            .then(|| format!("{} {verb}", join_truncated(model_names, MAX_LISTED_MODELS)))
    };
    let best_model = &differences.first()?.against;
    match (format_subject_and_verb(Standing::Level), format_subject_and_verb(Standing::Behind)) {
        (Some(level), Some(behind)) => {
            Some(format!("{level} within noise of {best_model}, and {behind} clearly behind"))
        }
        (Some(level), None) => Some(format!("{level} within noise of {best_model}")),
        (None, Some(behind)) => Some(format!("{behind} clearly behind {best_model}")),
        (None, None) => None,
    }
}

/// Returns a sentence for each set of metrics under which the models have the same standings.
pub fn summarize_standings(scores: &Scores) -> Vec<Message> {
    group_metric_keys(scores, |metric_index| describe_standings(scores, metric_index))
        .into_iter()
        .map(|(standings, keys)| message!("Under {keys}, {standings}.").to_sanitized_line())
        .collect()
}

/// Returns a sentence on the columns by which intervals are clustered, if there are any.
pub fn describe_clustering(clustered_by: &ClusteredBy) -> Option<Message> {
    let columns = join_with_and(clustered_by.column_names().map(|name| format!("`{name}`")));
    let mut sentence = match clustered_by.columns.series[..] {
        _ if columns.is_empty() => return None,
        [] => message!("Intervals are clustered by {columns}, in order of time."),
        _ => message!("Intervals are clustered by {columns}."),
    };
    if clustered_by.may_lack_series {
        sentence.push(message!(
            " Times repeat, so if the rows form several series, name them with {series_col}.",
            series_col = OptionRef::new("series_col")
        ));
    }
    Some(sentence.to_sanitized_line())
}

/// Returns a sentence for each reason why differences have no confidence interval.
pub fn format_interval_notes(scores: &Scores) -> Vec<Message> {
    let describe_metric = |metric_index: usize| {
        let missing_intervals = scores.find_missing_intervals(metric_index);
        let (_, reason) = *missing_intervals.first()?;
        let defined_count =
            scores.models.iter().filter_map(|model| model.results[metric_index].value).count();
        let subject = if missing_intervals.len() + 1 == defined_count {
            String::new()
        } else {
            let names = missing_intervals.iter().map(|(name, _)| name);
            format!(" for {}", join_truncated(names, MAX_LISTED_MODELS))
        };
        Some((subject, describe_missing_interval(reason)))
    };
    group_metric_keys(scores, describe_metric)
        .into_iter()
        .map(|((subject, reason), keys)| {
            message!("There is no interval{subject} under {keys}, since {reason}.", reason = reason)
                .to_sanitized_line()
        })
        .collect()
}

fn describe_missing_interval(reason: NoIntervalReason) -> Message {
    match reason {
        NoIntervalReason::NotMeanBased => {
            "a median, a minimum or a maximum is not built on a mean".into()
        }
        NoIntervalReason::ScoreFunction => {
            "a function that returns one score has no per-row losses".into()
        }
        NoIntervalReason::TooFewRows => {
            message!("it takes {MIN_SAMPLE_SIZE} rows, or more if their weights are uneven")
        }
        NoIntervalReason::TooFewIndependentBatches => {
            "the errors are so autocorrelated that too few independent batches of rows remain"
                .into()
        }
        NoIntervalReason::Overflow => "the squares of the losses overflow".into(),
        NoIntervalReason::TooManyModels => message!("there are over {MAX_PAIRED_MODELS} models"),
        NoIntervalReason::Unpaired(UnpairedReason::DifferentRows) => message!(
            "the models' rows are in different orders. {id_col} pairs them",
            id_col = OptionRef::new("id_col")
        ),
        NoIntervalReason::Unpaired(UnpairedReason::TooManyRows) => message!(
            "the models' rows are too many to pair while they stream. {rank} holds them",
            rank = CommandRef::new("rank")
        ),
    }
}

/// Returns each distinct value of `describe_metric(metric_index)`, in order of first occurrence,
/// with the joined keys of the metrics that have it.
pub fn group_metric_keys<T: Clone + Eq + Hash>(
    scores: &Scores,
    describe_metric: impl Fn(usize) -> Option<T>,
) -> Vec<(T, String)> {
    let descriptions = (0..scores.metrics.len()).map(describe_metric).collect_vec();
    let groups = descriptions.iter().flatten().unique().map(|description| {
        let keys = descriptions
            .iter()
            .positions(|candidate| candidate.as_ref() == Some(description))
            .map(|metric_index| scores.metrics[metric_index].key());
        (description.clone(), join_with_and(keys))
    });
    groups.collect()
}
