//! The text report of a `Diagnosis`, and the labels that its figure shares with it.

use std::fmt::{self, Display};

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::coverage::format_coverage_section;
use super::findings::{describe_heavy_tail, describe_insignificant_correction, format_headline};
use super::groups;
use super::scores::describe_clustering;
use super::text_table::TextTable;
use crate::analysis::{Bin, By, Constant, Diagnosis, NoShares};
use crate::error::{Best, Metric, VariableValue};
use crate::message::{Message, OptionRef, message};
use crate::style::{NumberFormat, format_percent};
use crate::util::text::{format_row_count, join_with_and, sanitize_line};

const MAX_PRINTED_WORST_ROWS: usize = 5;

impl Display for NoShares {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Median => "a median is not a sum of the rows' losses",
            Self::Maximum => "a maximum comes from one row alone",
            Self::Minimum => "a minimum comes from one row alone",
            Self::Moments => "a score that is built on variances is not a sum of the rows' losses",
            Self::Target => "the best score is a target, not the lowest",
            Self::Maximized => "higher scores are better",
            Self::Cancelling => "losses of opposite signs cancel",
            Self::Combined => "a formula of several scores is not a sum of the rows' losses",
            Self::Function => "a function that returns one score has no per-row losses",
            Self::NoLoss => "there is no loss to share",
        })
    }
}

/// Serializes as its `Display` text.
impl Serialize for NoShares {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Writes the report as the command prints it.
impl Display for Diagnosis {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&format_report(self).to_command_text())
    }
}

/// Formats the score and the findings, then the tables of groups, bins and worst rows.
pub fn format_report(diagnosis: &Diagnosis) -> Message {
    let mut sentences =
        vec![describe_score(diagnosis), format_headline(diagnosis).replace('\u{a0}', " ")];
    sentences.extend(describe_heavy_tail(diagnosis));
    sentences.extend(describe_insignificant_correction(diagnosis));
    sentences.push(describe_best_constant(diagnosis));
    let mut report = Message::join(sentences.iter().map(|sentence| sanitize_line(sentence)), "\n");
    if !diagnosis.has_direction {
        report.push(message!(
            "\nThe worst rows and the best constant take lower scores as better. If higher ones \
             are, give {maximize}.",
            maximize = OptionRef::with_value("maximize", diagnosis.metric.key())
        ));
    }
    if let Some(sentence) = describe_clustering(&diagnosis.clustered_by) {
        report.push("\n");
        report.push(sentence);
    }
    report.push("\n\n");
    report.push(format_coverage_section(diagnosis));
    if let Some(section) = groups::build_report_section(&diagnosis.groups) {
        report.push(section.table.to_string());
        report.push(section.format_note_lines());
        report.push("\n");
    }
    report.push(build_bin_table(diagnosis).to_string());
    if let Some(note) = format_bin_note(diagnosis) {
        report.push(note + "\n");
    }
    if !diagnosis.worst.is_empty() {
        report.push(format!("\n{}", build_worst_row_table(diagnosis)));
    }
    report
}

/// Returns each non-empty bin with a label such as "2 to <5". Only the last bin includes its upper
/// edge. A bin whose rows all lie on one of its edges is labelled with that value.
pub fn label_bins(diagnosis: &Diagnosis) -> Vec<(String, &Bin)> {
    let bins = &diagnosis.bins;
    let number_format = NumberFormat::for_values(&diagnosis.metric);
    let edges = bins.iter().flat_map(|bin| [bin.from, bin.to]).collect_vec();
    let edge_labels = number_format.format_labels(&edges).into_iter().tuples();
    let labelled_bins =
        bins.iter().zip(edge_labels).enumerate().map(|(index, (bin, (from, to)))| {
            let label = match bin.single_value {
                Some(value) if value == bin.from || value == bin.to => {
                    number_format.format_exact(value)
                }
                _ if index + 1 == bins.len() => format!("{from} to {to}"),
                _ => format!("{from} to <{to}"),
            };
            (label, bin)
        });
    labelled_bins.filter(|(_, bin)| bin.rows > 0).collect()
}

/// Returns the title of the column of bin or group sizes: "weight" if weighted, or else "rows".
pub fn get_size_column_title(diagnosis: &Diagnosis) -> &'static str {
    if diagnosis.metadata.weight_name.is_some() { "weight" } else { "rows" }
}

/// Returns the word for one row's value under `metric`. A score to maximize is not an error.
pub fn get_row_value_noun(metric: &Metric) -> &'static str {
    if metric.best() == Best::Highest { "score" } else { "error" }
}

/// Returns text such as " with band = 10", or an empty string if `metric` has no constants.
pub fn format_constants_suffix(metric: &Metric) -> String {
    match &metric.display().constants[..] {
        [] => String::new(),
        constants => {
            format!(
                " with {}",
                join_with_and(constants.iter().map(VariableValue::format_assignment))
            )
        }
    }
}

/// Formats a constant prediction to `digit_count` significant digits. If the loss may be
/// discontinuous, it keeps full precision, since rounding could change the constant's score.
pub fn format_constant(diagnosis: &Diagnosis, value: f64, digit_count: usize) -> String {
    let metric = &diagnosis.metric;
    let digit_count = if metric.properties().may_be_discontinuous { 17 } else { digit_count };
    NumberFormat::for_values(metric).format_significant(value, digit_count)
}

pub fn describe_best_constant(diagnosis: &Diagnosis) -> String {
    match diagnosis.best_constant {
        Some(Constant { value, score }) => format!(
            "The best constant prediction {} {}, which scores {}.",
            // The search for a metric that reads columns uses a sample of the rows.
            if diagnosis.metric.list_column_variables().is_empty() { "is" } else { "found is" },
            format_constant(diagnosis, value, 4),
            NumberFormat::for_errors(&diagnosis.metric).format_significant(score, 4)
        ),
        None if diagnosis.scores_spread_only => format!(
            "{} reads no point forecast, so corrections and constant predictions do not apply.",
            diagnosis.metric.label()
        ),
        None => {
            let extreme =
                if diagnosis.metric.best() == Best::Highest { "highest" } else { "lowest" };
            format!("No constant prediction is best: the score has no {extreme} point.")
        }
    }
}

fn describe_score(diagnosis: &Diagnosis) -> String {
    let mut text = format!(
        "{} scores {} {}{} on {}.",
        diagnosis.model,
        diagnosis.metric.key(),
        NumberFormat::for_errors(&diagnosis.metric).format_significant(diagnosis.score, 4),
        format_constants_suffix(&diagnosis.metric),
        diagnosis.metadata.format_row_count(diagnosis.rows)
    );
    if diagnosis.undefined > 0 {
        let row_count = format_row_count(diagnosis.undefined);
        text += &format!(" That leaves out {row_count} where it is undefined.");
    }
    text
}

/// Returns the title of the column of loss fractions, or `None` if the metric has none.
fn get_loss_column_title(diagnosis: &Diagnosis) -> Option<&'static str> {
    diagnosis.no_shares_because.is_none().then_some("loss")
}

fn build_bin_table(diagnosis: &Diagnosis) -> TextTable {
    let mut header = vec![diagnosis.by.name(), get_size_column_title(diagnosis)];
    header.extend(get_loss_column_title(diagnosis));
    header.push("score");
    let error_format = NumberFormat::for_errors(&diagnosis.metric);
    let body = label_bins(diagnosis).into_iter().map(|(label, bin)| {
        let mut cells = vec![label, format_percent(bin.row_share)];
        cells.extend(bin.share.map(format_percent));
        cells.push(error_format.format_zero_padded(bin.score, 4));
        cells
    });
    TextTable::new(header, body, 1)
}

/// Returns the caveats on the table of bins, if there are any.
fn format_bin_note(diagnosis: &Diagnosis) -> Option<String> {
    let mut sentences = Vec::new();
    if diagnosis.by == By::Actual {
        let caveat = "This is accounting, not advice: \
                      even a perfect model misses extreme actual values most.";
        sentences.push(caveat.to_owned());
    }
    if let Some(reason) = diagnosis.no_shares_because {
        sentences.push(format!("Shares are left out, because {reason}."));
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn build_worst_row_table(diagnosis: &Diagnosis) -> TextTable {
    let mut header =
        vec!["worst rows", "actual", "predicted", get_row_value_noun(&diagnosis.metric)];
    header.extend(get_loss_column_title(diagnosis));
    let value_format = NumberFormat::for_values(&diagnosis.metric);
    let error_format = NumberFormat::for_errors(&diagnosis.metric);
    let body = diagnosis.worst.iter().take(MAX_PRINTED_WORST_ROWS).map(|row| {
        let mut cells = vec![
            row.id.clone(),
            value_format.format_significant(row.actual, 4),
            value_format.format_significant(row.predicted, 4),
            error_format.format_short(row.error),
        ];
        cells.extend(row.share.map(format_percent));
        cells
    });
    TextTable::new(header, body, 1)
}
