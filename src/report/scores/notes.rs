//! Warnings about the input, and caveats on the scores.

use std::cmp::Reverse;

use itertools::{Itertools, izip};

use super::averages::{describe_undefined_keys, format_target_suffix};
use crate::analysis::{ScaleMismatch, ScoredDataset, ScoredModel, Scores, UnrankedReason};
use crate::data::SkipReason;
use crate::error::Metric;
use crate::message::{Message, OptionRef, message};
use crate::numeric::decimal::round_to_significant_digits;
use crate::style::NumberFormat;
use crate::util::text::{format_count, format_row_count, join_truncated, join_with_and};

const MAX_LISTED_ABSTAINERS: usize = 8;

/// Returns a phrase for each reason why rows were not scored, such as "2 rows skipped as a total".
pub fn describe_excluded_rows(dataset: &ScoredDataset) -> Vec<String> {
    let skipped_counts = SkipReason::ALL.map(|reason| {
        let phrase = match reason {
            SkipReason::MissingValue => "skipped as empty or NA",
            SkipReason::TotalRow => "skipped as a total",
            SkipReason::Filtered => "filtered out",
            SkipReason::MissingId => "skipped with no id",
            SkipReason::PartlyPredicted => "skipped as only some models predict there",
            SkipReason::UndefinedLoss => "skipped as undefined",
        };
        (dataset.skipped.count_for(reason), phrase)
    });
    skipped_counts
        .into_iter()
        .chain([(dataset.metadata.unpredicted_row_count, "with no prediction")])
        .filter(|(row_count, _)| *row_count > 0)
        .map(|(row_count, phrase)| format!("{} {phrase}", format_row_count(row_count)))
        .collect()
}

/// Returns the [warnings](collect_warnings), and a note if the metrics rank the models differently.
pub fn collect_notes(scores: &Scores) -> Vec<Message> {
    let mut notes = collect_warnings(scores);
    notes.extend(describe_ranking_disagreement(scores).map(Message::from));
    notes.iter().map(Message::to_sanitized_line).collect()
}

/// Returns signs that the wrong values were scored: the reader's notes, models that were scored on
/// different rows, and predictions on a different scale from the actual values.
pub fn collect_warnings(scores: &Scores) -> Vec<Message> {
    let reader_notes = scores.datasets.iter().flat_map(|dataset| &dataset.metadata.notes).unique();
    reader_notes
        .cloned()
        .chain(describe_row_set_mismatch(scores))
        .chain(scores.models.iter().filter_map(describe_scale_mismatch))
        .collect()
}

/// Returns a note on models that abstain and, for each metric, one on the rows that it skipped and
/// on why it has no best model.
pub fn collect_caveats(scores: &Scores) -> Vec<Message> {
    let mut caveats = Vec::from_iter(describe_abstentions(scores));
    for (metric_index, metric) in scores.metrics.iter().enumerate() {
        caveats.extend(format_skipped_rows_note(scores, metric_index).map(Message::from));
        if scores.models.len() > 1
            && let Some(reason) = scores.find_unranked_reason(metric_index)
            && let Some(reason) = describe_unranked_reason(reason, metric)
        {
            let key = metric.key();
            caveats
                .push(message!("{key}: no model is named best, since {reason}", reason = reason));
        }
    }
    caveats.iter().map(Message::to_sanitized_line).collect()
}

/// Returns a note on the rows that `skip_undefined` excluded from a metric, if there are any.
pub fn format_skipped_rows_note(scores: &Scores, metric_index: usize) -> Option<String> {
    let key = scores.metrics[metric_index].key();
    let mut notes = scores.list_targets().iter().filter_map(|target| {
        let sentences = describe_skipped_rows(target, metric_index)?;
        Some(format!("{key}{}: {sentences}", format_target_suffix(scores, target)))
    });
    Some(notes.join(" ")).filter(|note| !note.is_empty())
}

fn describe_skipped_rows(scores: &Scores, metric_index: usize) -> Option<String> {
    if !scores.skip_undefined {
        return None;
    }
    let mut sentences = Vec::new();
    for model in scores.models.iter().unique_by(|model| model.dataset_index) {
        let score = scores.build_score(model, metric_index);
        if score.undefined_rows == 0 {
            continue;
        }
        let file_name = &scores.datasets[model.dataset_index].metadata.file_name;
        let file_suffix =
            if scores.datasets.len() > 1 { format!(" of {file_name}") } else { String::new() };
        let cause = describe_undefined_keys(scores, model, metric_index)
            .map_or_default(|cause| format!(": {cause}"));
        sentences.push(format!(
            "{} on the {}{file_suffix} where it is finite, leaving out {}{cause}.",
            if sentences.is_empty() { "scored" } else { "Scored" },
            format_row_count(score.rows),
            format_row_count(score.undefined_rows)
        ));
    }
    for model in &scores.models {
        let row_count = model.results[metric_index].undefined.caused_by_prediction_count;
        if row_count > 0 {
            sentences.push(format!(
                "The predictions of `{}` made {} undefined.",
                model.name,
                format_row_count(row_count)
            ));
        }
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn describe_unranked_reason(reason: UnrankedReason, metric: &Metric) -> Option<Message> {
    let maximize = OptionRef::with_value("maximize", metric.family_key());
    match reason {
        // These apply to every metric, so they are reported once.
        UnrankedReason::DifferentRowSets | UnrankedReason::Abstentions => None,
        UnrankedReason::ScoresBelowPerfect => Some(message!(
            "a miss can score below a perfect prediction. If higher is better, give {maximize}.",
            maximize = maximize
        )),
        UnrankedReason::ConflictingParts => Some(message!(
            "its parts do not agree on whether lower or higher is better. If higher is, give \
             {maximize}.",
            maximize = maximize
        )),
        UnrankedReason::RowsSkippedByPrediction => {
            Some("a model would gain from its own fault.".into())
        }
        UnrankedReason::RowsSkippedPerFile => Some(message!(
            "the files hold different rows. {truth} joins them by id.",
            truth = OptionRef::new("truth")
        )),
    }
}

fn describe_abstentions(scores: &Scores) -> Option<Message> {
    let abstentions = scores.find_excessive_abstentions()?;
    let models = izip!(scores.models(), &abstentions.row_counts_by_model)
        .filter(|(_, row_count)| **row_count > 0)
        .sorted_by_key(|(_, row_count)| Reverse(**row_count))
        .map(|(name, row_count)| format!("`{name}` ({})", format_row_count(*row_count)));
    Some(message!(
        "No model is named best, since only some models predict {count} of the {total}, and a \
         model can gain by leaving out hard rows. Predictions are missing from {models}. Fill \
         them, or compare only the other models.",
        count = format_count(abstentions.row_count),
        total = format_row_count(scores.count_predicted_rows()),
        models = join_truncated(models, MAX_LISTED_ABSTAINERS)
    ))
}

fn describe_row_set_mismatch(scores: &Scores) -> Option<Message> {
    if scores.has_matching_row_sets() || scores.find_excessive_abstentions().is_some() {
        return None;
    }
    let is_long_format =
        scores.datasets.iter().any(|dataset| !dataset.metadata.long_format_model.is_empty());
    let remedy = if is_long_format {
        message!(
            "If their column names no models, give {model_col}.",
            model_col = OptionRef::with_value("model_col", "")
        )
    } else {
        message!("{truth} joins them by id.", truth = OptionRef::new("truth"))
    };
    Some(message!(
        "The models were not scored on the same cases, so none is named best. {remedy}",
        remedy = remedy
    ))
}

fn describe_scale_mismatch(model: &ScoredModel) -> Option<Message> {
    let name = &model.name;
    Some(match model.scale_mismatch? {
        ScaleMismatch::LogScalePredictions => message!(
            "The predictions of `{name}` look like logs of the actual values. \
             Undo the log, with exp or expm1, before scoring."
        ),
        ScaleMismatch::LogScaleActuals => message!(
            "The actual values look like logs of the predictions of `{name}`. \
             Put both on one scale before scoring."
        ),
        ScaleMismatch::Ratio(ratio) => {
            let factor = round_to_significant_digits(ratio.max(ratio.recip()), 2);
            let factor = NumberFormat::Plain.format_exact(factor);
            let comparison = if ratio > 1.0 { "larger" } else { "smaller" };
            message!(
                "In the first rows the predictions of `{name}` are about {factor} times \
                 {comparison} than the actual values. Check that both are on one scale."
            )
        }
    })
}

fn describe_ranking_disagreement(scores: &Scores) -> Option<String> {
    if !scores.has_conflicting_rankings() {
        return None;
    }
    let best_by_metric =
        (0..scores.metrics.len()).map(|index| scores.find_best_model_names(index)).collect_vec();
    let distinct_best =
        best_by_metric.iter().filter(|names| !names.is_empty()).unique().collect_vec();
    if let [best_names] = distinct_best[..] {
        return Some(format!(
            "The metrics rank the models differently, though all put {} first.",
            join_with_and(best_names)
        ));
    }
    let mut clauses = distinct_best.into_iter().map(|best_names| {
        let metric_keys = best_by_metric
            .iter()
            .positions(|names| names == best_names)
            .map(|metric_index| scores.metrics[metric_index].key());
        format!("{} under {}", join_with_and(best_names), join_with_and(metric_keys))
    });
    Some(format!("The metrics rank the models differently. The best is {}.", clauses.join("; ")))
}
