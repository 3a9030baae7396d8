//! The text report of an `Explanation`.

use std::fmt;

use super::alt_text::describe_divisors;
use crate::analysis::{EqualMisses, Explanation, Miss};
use crate::error::{Best, VariableValue};
use crate::style::NumberFormat;
use crate::style::number_format::round_for_display;
use crate::util::text::{join_with_and, sanitize_line};

/// Rounding a prediction for display may change its error by at most this fraction.
const ERROR_RELATIVE_TOLERANCE: f64 = 0.002;
/// This many significant digits identify any `f64`.
const MAX_DIGITS: usize = 17;

/// The words for a metric's value.
struct Wording {
    verb: &'static str,
    noun: &'static str,
    amount_noun: &'static str,
}

fn choose_wording(explanation: &Explanation) -> Wording {
    match explanation.metric.best() {
        Best::Highest => Wording { verb: "scores", noun: "score", amount_noun: "score" },
        _ => Wording { verb: "costs", noun: "error", amount_noun: "cost" },
    }
}

/// Writes the report as the command prints it.
impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let key = sanitize_line(self.metric.key());
        let amount_noun = choose_wording(self).amount_noun;
        let constants =
            self.metric.display().constants.iter().map(VariableValue::format_assignment);
        let constants = Some(join_with_and(constants)).filter(|text| !text.is_empty());
        let constants = constants.map_or_default(|text| format!(" with {text}"));
        writeln!(
            formatter,
            "Under {key}{constants}, predicting {} when the actual value is {} {}.",
            format_input(self.predicted),
            format_input(self.actual),
            describe_error(self, self.error)
        )?;
        if let Some(sentence) = describe_divisors([&self.metric]) {
            writeln!(formatter, "{sentence}")?;
        }
        if self.error.is_finite() {
            if let Some(sentence) = describe_slope(self) {
                writeln!(formatter, "{sentence}")?;
            }
            if self.predicted != self.actual {
                writeln!(formatter, "{}", describe_opposite_prediction(self))?;
            }
        } else {
            if let Some(domain) = self.metric.domain().filter(|domain| domain.excludes_rows()) {
                writeln!(formatter, "The metric needs {domain}.")?;
            }
            writeln!(formatter, "No miss has an equal {amount_noun}.")?;
        }
        // The first entry is for `self.actual`, which the sentences above cover.
        for equal_errors in &self.equal[1..] {
            writeln!(formatter, "{}", describe_equal_error_predictions(self, equal_errors))?;
        }
        if let Some(reward) = self.rewards {
            writeln!(formatter, "When the outcome is uncertain, {key} rewards {reward}.")?;
        }
        Ok(())
    }
}

/// Formats `value` with every digit that it was given with, so that different values look
/// different.
fn format_input(value: f64) -> String {
    NumberFormat::Plain.format_significant(value, MAX_DIGITS)
}

/// Formats `predicted`, whose error at `actual` equals the explained error, with the fewest digits
/// (at least three) that preserve that error.
fn format_prediction(explanation: &Explanation, actual: f64, predicted: f64) -> String {
    let tolerance = ERROR_RELATIVE_TOLERANCE * explanation.error.abs();
    let preserves_error = |digit_count: &usize| {
        let error = explanation.metric.at(actual, round_for_display(predicted, *digit_count));
        (error - explanation.error).abs() <= tolerance
    };
    NumberFormat::Plain
        .format_significant(predicted, (3..MAX_DIGITS).find(preserves_error).unwrap_or(MAX_DIGITS))
}

/// Returns the predicate of a sentence about a prediction with this `error`, such as "costs 3".
fn describe_error(explanation: &Explanation, error: f64) -> String {
    let Wording { verb, noun, .. } = choose_wording(explanation);
    let error_text = NumberFormat::for_errors(&explanation.metric).format_short(error);
    if error.is_nan() {
        "is undefined".to_owned()
    } else if error.is_infinite() {
        format!("has an infinite {noun}")
    } else if error.abs() < 0.5 * explanation.error.abs() {
        format!("{verb} only {error_text}")
    } else {
        format!("{verb} {error_text}")
    }
}

/// Returns `None` if the gradient could not be computed.
fn describe_slope(explanation: &Explanation) -> Option<String> {
    let noun = choose_wording(explanation).noun;
    Some(match explanation.slope {
        None if explanation.is_nondifferentiable => {
            format!(
                "The gradient is undefined there: the {noun} has a kink, a jump or a domain \
                 boundary."
            )
        }
        None => return None,
        Some(0.0) => "The gradient with respect to the prediction is 0 there.".into(),
        Some(slope) => format!(
            "There the {noun} {} by {} per unit as the prediction rises.",
            if slope > 0.0 { "rises" } else { "falls" },
            NumberFormat::for_errors(&explanation.metric).format_short(slope.abs())
        ),
    })
}

/// Describes the prediction on the other side of the actual value that has the same error.
fn describe_opposite_prediction(explanation: &Explanation) -> String {
    let verb = choose_wording(explanation).verb;
    let equal_errors = &explanation.equal[0];
    let (opposite, side) = if explanation.predicted < explanation.actual {
        (equal_errors.over, "high")
    } else {
        (equal_errors.under, "low")
    };
    match opposite {
        Some(predicted) => format!(
            "On the other side, predicting {} {verb} the same.",
            format_prediction(explanation, explanation.actual, predicted)
        ),
        None => format!("No prediction that is too {side} {verb} the same."),
    }
}

/// Describes, for another actual value, the predictions with the same error and the prediction with
/// the same residual.
fn describe_equal_error_predictions(
    explanation: &Explanation,
    equal_errors: &EqualMisses,
) -> String {
    let verb = choose_wording(explanation).verb;
    let actual = equal_errors.actual;
    let format_side = |predicted| format_prediction(explanation, actual, predicted);
    let clause = match (equal_errors.under.map(format_side), equal_errors.over.map(format_side)) {
        (Some(under), Some(over)) if under == over => format!("predicting {under} {verb} the same"),
        (Some(under), Some(over)) => format!("predicting {under} or {over} {verb} the same"),
        (Some(under), None) => {
            format!("predicting {under} {verb} the same, and no prediction that is too high does")
        }
        (None, Some(over)) => {
            format!("predicting {over} {verb} the same, and no prediction that is too low does")
        }
        (None, None) => format!("no prediction {verb} the same"),
    };
    let Miss { predicted, error } = equal_errors.same_miss;
    format!(
        "At an actual value of {}, {clause}. The same miss there, predicting {}, {}.",
        format_input(actual),
        format_input(predicted),
        describe_error(explanation, error)
    )
}
