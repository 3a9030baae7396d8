//! Messages that give the cause of each undefined score.

use itertools::Itertools;

use super::averages::{describe_undefined_keys, format_target_suffix};
use crate::analysis::{ScoredModel, Scores};
use crate::error::{MomentStatistic, Reduction};
use crate::message::{Message, OptionRef, message};
use crate::util::text::{format_row_count, join_with_and};

/// Returns a message for each metric and cause of an undefined score. Models whose scores have the
/// same cause share a message.
pub fn describe_undefined_scores(scores: &Scores) -> Vec<Message> {
    let describe_target =
        |target| describe_target_scores(target, &format_target_suffix(scores, target));
    scores.list_targets().iter().flat_map(describe_target).collect()
}

fn describe_target_scores(scores: &Scores, target_suffix: &str) -> Vec<Message> {
    let mut messages = Vec::new();
    for (metric_index, metric) in scores.metrics.iter().enumerate() {
        let causes_by_model = scores
            .models
            .iter()
            .filter(|model| model.results[metric_index].value.is_none())
            .map(|model| (&model.name, describe_cause(scores, model, metric_index)))
            .collect_vec();
        for cause in causes_by_model.iter().map(|(_, cause)| cause).unique() {
            let model_names = causes_by_model
                .iter()
                .filter(|(_, model_cause)| model_cause == cause)
                .map(|(name, _)| format!("`{name}`"));
            let model_suffix = if scores.models.len() > 1 {
                format!(" for {}", join_with_and(model_names))
            } else {
                String::new()
            };
            let key = metric.key();
            let message =
                message!("{key}{target_suffix} is undefined{model_suffix}: {cause}", cause = cause);
            messages.push(message.to_sanitized_line());
        }
    }
    messages
}

fn describe_cause(scores: &Scores, model: &ScoredModel, metric_index: usize) -> Message {
    let metric = &scores.metrics[metric_index];
    let dataset = &scores.datasets[model.dataset_index];
    let undefined = &model.results[metric_index].undefined;
    if let Some(cause) = describe_undefined_keys(scores, model, metric_index) {
        let average = model.results[metric_index].average.as_ref();
        if !average.is_some_and(|average| average.has_defined_key) {
            return message!("{cause}.");
        }
        return message!(
            "{cause}. {skip_undefined} scores the rest.",
            skip_undefined = OptionRef::enabled("skip_undefined")
        );
    }
    let domain_hint = metric
        .domain()
        .filter(|domain| domain.excludes_rows())
        .map_or_default(|domain| format!(" It needs {domain}."));
    if undefined.row_count >= dataset.row_count {
        return message!("no row has a finite loss.{domain_hint}");
    }
    if undefined.row_count > 0 && !scores.skip_undefined {
        let row_count = format_row_count(undefined.row_count);
        let locations = dataset.metadata.format_locations(&undefined.line_numbers);
        let is_truncated = undefined.row_count > undefined.line_numbers.len() as u64;
        let ellipsis = if is_truncated { ", …" } else { "" };
        let substitute_hint = undefined
            .suggest_substitute_metric(metric)
            .map_or_default(|substitute| format!("{substitute} is defined on these rows, or "));
        return message!(
            "the loss is not finite in {row_count} ({locations}{ellipsis}).{domain_hint} \
             {substitute_hint}{skip_undefined} scores the other rows.",
            skip_undefined = OptionRef::enabled("skip_undefined")
        );
    }
    Message::from(match metric.reduction() {
        Reduction::VarianceExplained => "the actual values are all equal.",
        Reduction::RatioToAbsActualSum => "every actual value is zero.",
        Reduction::RatioToActualSum => "the actual values sum to zero.",
        Reduction::Function => "the function returned a value that is not finite.",
        _ if metric.has_score_combiner() => "it has no finite value for these scores.",
        Reduction::RootMean if metric.display().is_user_formula => {
            "the mean under the root is negative or too large."
        }
        Reduction::Moments(statistic) => describe_undefined_statistic(statistic),
        _ => "the losses are too large to add up.",
    })
}

fn describe_undefined_statistic(statistic: MomentStatistic) -> &'static str {
    match statistic {
        MomentStatistic::StandardDeviation => {
            "a standard deviation needs two rows, or weights whose sum is over 1."
        }
        MomentStatistic::Correlation => "a correlation needs two columns that both vary.",
        MomentStatistic::Concordance => "every actual value and prediction is the same rating.",
        MomentStatistic::KlingGupta => {
            "it needs actual values and predictions that both vary, and actual values whose sum \
             is not 0."
        }
    }
}
