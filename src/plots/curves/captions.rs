//! The title, subtitle and alt text of a figure of loss curves.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::evaluated_curves::EvaluatedCurves;
use super::options::Curves;
use super::sweep_axis::SweepAxis;
use crate::analysis::{Against, LossCurve, Shortfall, is_translation_invariant};
use crate::error::{Metric, PREDICTED, VariableValue};
use crate::grid::ScaledAxis;
use crate::options::Part;
use crate::plots::common::labels::{
    describe_constant_curves, describe_shared_constants, format_chart_title, format_distinct_label,
    format_formula_with_constants, format_metric_names, format_metric_names_or_count,
    format_quantity_name, is_cost, is_one_family, join_nonempty_lines,
};
use crate::report::alt_text;
use crate::report::forecast::describe_widths;
use crate::style::NumberFormat;
use crate::util::text::join_with_and;

fn format_x(evaluated: &EvaluatedCurves, x: f64) -> String {
    evaluated.x_format().format_exact(x)
}

pub fn format_y_title(evaluated: &EvaluatedCurves) -> String {
    let title = if evaluated.sweep_axis.are_margin_losses {
        "Loss".to_owned()
    } else {
        format_quantity_name(evaluated.metrics())
    };
    match evaluated.loss_curves.normalized_at {
        Some(x) => format!("{title}, normalised at {}", format_x(evaluated, x)),
        None => title,
    }
}

/// Describes the prediction that is held, as in "50", "1 too low" or "10% too high".
fn describe_prediction(evaluated: &EvaluatedCurves) -> Option<String> {
    if let Some(predicted) = evaluated.loss_curves.predicted {
        return Some(evaluated.value_format().format_exact(predicted));
    }
    let SweepAxis { axis, sweeps, metrics, shortfall, .. } = &evaluated.sweep_axis;
    if !metrics.iter().flat_map(Metric::list_variables).any(|variable| variable.name == PREDICTED) {
        return None;
    }
    let has_negative_actual =
        sweeps.iter().any(|sweep| sweep.fixed_actual().unwrap_or(axis.lo) < 0.0);
    let (residual, number_format) = match (*shortfall)? {
        // For a negative actual value, a relative residual has the opposite direction.
        Shortfall::Share(fraction) if has_negative_actual => {
            let percentage = NumberFormat::Percent.format_significant(1.0 - fraction, 9);
            return Some(format!("{percentage} of the actual value"));
        }
        Shortfall::Share(fraction) => (fraction, NumberFormat::Percent),
        Shortfall::Amount(amount) => (amount, evaluated.value_format()),
    };
    let direction = if residual > 0.0 { "low" } else { "high" };
    Some(format!("{} too {direction}", number_format.format_exact(residual.abs())))
}

/// States the fixed actual value, if the curves depend on it.
fn describe_fixed_actual(evaluated: &EvaluatedCurves) -> Option<String> {
    let actual = evaluated.value_format().format_exact(evaluated.loss_curves.at?);
    let sweep_axis = &evaluated.sweep_axis;
    let is_independent = match sweep_axis.against {
        Against::Residual => sweep_axis.metrics.iter().all(is_translation_invariant),
        Against::Margin => sweep_axis.are_margin_losses,
        _ => false,
    };
    (!is_independent).then(|| format!("The actual value is {actual}."))
}

fn describe_fixed_prediction(evaluated: &EvaluatedCurves) -> Option<String> {
    describe_prediction(evaluated).map(|prediction| format!("The prediction is {prediction}."))
}

/// Describes the prediction, if the title is to state it.
fn describe_title_prediction(evaluated: &EvaluatedCurves) -> Option<String> {
    let are_costs = evaluated.metrics().iter().all(is_cost);
    describe_prediction(evaluated)
        .filter(|_| are_costs && evaluated.sweep_axis.against == Against::Actual)
}

pub fn format_title(evaluated: &EvaluatedCurves) -> String {
    let sweep_axis = &evaluated.sweep_axis;
    let metrics = evaluated.metrics();
    match (describe_title_prediction(evaluated), metrics) {
        // The subtitle gives a formula that has no name.
        (Some(prediction), [metric, ..])
            if is_one_family(metrics) && metric.display().name.is_none() =>
        {
            format!("What predicting {prediction} costs")
        }
        (Some(prediction), _) => {
            let names = format_metric_names_or_count(metrics);
            format!("What predicting {prediction} costs under {names}")
        }
        (None, _) if sweep_axis.are_margin_losses && !is_one_family(metrics) => {
            format!("Classification losses against {}", sweep_axis.describe_variable())
        }
        (None, _) => {
            let is_miss = !matches!(sweep_axis.against, Against::Margin | Against::Variable(_));
            format_chart_title(metrics, &sweep_axis.describe_variable(), is_miss)
        }
    }
}

/// Returns a sentence for each curve that is outside `y_axis` or zero throughout, and for each
/// group of coincident curves.
pub fn describe_hidden_curves(evaluated: &EvaluatedCurves, y_axis: &ScaledAxis) -> Vec<String> {
    let curves = &evaluated.loss_curves.curves;
    let off_scale = curves.iter().filter(|curve| {
        !curve.y.iter().any(|y| y_axis.contains(*y)) || curve.y.iter().all(|y| *y == 0.0)
    });
    let off_scale_sentences = off_scale.map(|curve| {
        let name = format_distinct_label(&curve.metric, evaluated.metrics());
        describe_constant_curves(&name, evaluated.choose_error_format(), &[curve.to_error_curve()])
            .unwrap_or(format!("{name} is off the scale."))
    });
    // The key is the index of the first curve that a curve coincides with.
    let mut groups = BTreeMap::<usize, Vec<String>>::new();
    for curve in curves {
        let index = curves.iter().position(|other| are_curves_coincident(curve, other));
        if let Some(index) = index {
            groups
                .entry(index)
                .or_default()
                .push(format_distinct_label(&curve.metric, evaluated.metrics()));
        }
    }
    let groups = groups.into_values().filter(|names| names.len() > 1);
    let group_sentences =
        groups.map(|names| format!("{} have the same curve.", join_with_and(names)));
    off_scale_sentences.chain(group_sentences).collect()
}

/// Whether `a` and `b` are finite at the same samples, at least one, and agree there.
fn are_curves_coincident(a: &LossCurve, b: &LossCurve) -> bool {
    let mut a_points = a.x.iter().zip(&a.y).filter(|(_, y)| y.is_finite()).peekable();
    let mut b_points = b.x.iter().zip(&b.y).filter(|(_, y)| y.is_finite());
    a_points.peek().is_some()
        && a_points.all(|(x, y)| (b.evaluate(*x) - y).abs() <= 1e-9 * y.abs())
        && b_points.all(|(x, _)| a.evaluate(*x).is_finite())
}

fn describe_shading(forecast: &str) -> String {
    format!("The shading shows the forecast’s {forecast}.")
}

/// Returns `remarks`, after sentences on the forecast and on any scaling, unless the legend and the
/// y title state them. `forecast` describes what is drawn behind the curves.
pub fn collect_disclosures(
    plot: &Curves,
    evaluated: &EvaluatedCurves,
    forecast: Option<&str>,
    remarks: &[String],
) -> Vec<String> {
    let normalized_at = evaluated.loss_curves.normalized_at.filter(|_| plot.text.y_label.is_some());
    let scaling = normalized_at
        .map(|x| format!("Each curve is divided by its size at {}.", format_x(evaluated, x)));
    let forecast_sentences = match forecast {
        None => describe_widths(evaluated.metrics()),
        Some(_) if plot.text.is_visible(Part::Legend) => Vec::new(),
        Some(forecast) => vec![describe_shading(forecast)],
    };
    forecast_sentences.iter().chain(&scaling).chain(remarks).cloned().collect()
}

/// Whether a constant belongs with the formula. `a` and `p` have sentences of their own.
fn is_named_constant(constant: &VariableValue) -> bool {
    !constant.name.is_predefined()
}

/// Returns the variable with respect to which the gradients are taken, as a noun phrase.
fn describe_gradient_variable(sweep_axis: &SweepAxis) -> String {
    if sweep_axis.is_axis_an_argument() {
        sweep_axis.describe_variable()
    } else {
        "the prediction".to_owned()
    }
}

pub fn format_subtitle(plot: &Curves, evaluated: &EvaluatedCurves) -> String {
    let sweep_axis = &evaluated.sweep_axis;
    let metrics = evaluated.metrics();
    let has_formula = is_one_family(metrics) && plot.text.is_visible(Part::Formula);
    let (formula, constants) = if has_formula {
        (format_formula_with_constants(metrics, is_named_constant), None)
    } else {
        (String::new(), describe_shared_constants(metrics, is_named_constant))
    };
    // The divisors differ between the members of a family of actual values.
    let has_shared_divisors =
        sweep_axis.sweeps.iter().map(|sweep| sweep.fixed_actual()).all_equal();
    let divisors = alt_text::describe_divisors(metrics)
        .filter(|_| has_shared_divisors && !is_one_family(metrics));
    let prediction = describe_fixed_prediction(evaluated)
        .filter(|_| describe_title_prediction(evaluated).is_none());
    let slope_note = plot.gradient.then(|| {
        let is_negated =
            sweep_axis.against == Against::Residual && !sweep_axis.is_axis_an_argument();
        let sign_clause =
            if is_negated { ", so each is the negative of its curve’s slope" } else { "" };
        let variable = describe_gradient_variable(sweep_axis);
        format!("Gradients are with respect to {variable}{sign_clause}.")
    });
    let sentences = [describe_fixed_actual(evaluated), prediction, constants, divisors, slope_note];
    join_nonempty_lines([formula, sentences.iter().flatten().join(" ")])
}

pub fn format_alt_text(
    plot: &Curves,
    evaluated: &EvaluatedCurves,
    forecast: Option<&str>,
    remarks: &[String],
) -> String {
    let EvaluatedCurves { sweep_axis, loss_curves } = evaluated;
    let SweepAxis { axis, metrics, .. } = sweep_axis;
    let mut sentences = vec![format!(
        "Curves of {} against {}, {}.",
        format_metric_names(metrics),
        sweep_axis.describe_variable(),
        alt_text::format_axis_range(axis)
    )];
    sentences.extend(describe_fixed_actual(evaluated));
    sentences.extend(describe_fixed_prediction(evaluated));
    sentences.extend(describe_shared_constants(metrics, is_named_constant));
    sentences.extend(forecast.map(describe_shading));
    if let Some(x) = loss_curves.normalized_at {
        sentences
            .push(format!("Each is divided by its absolute value at {}.", format_x(evaluated, x)));
    }
    let error_format = evaluated.choose_error_format();
    let described_values = if plot.mark.is_empty() { &[axis.lo, axis.hi] } else { &plot.mark[..] };
    for &x in described_values {
        let errors = loss_curves.curves.iter().map(|curve| {
            let error = error_format.format_short(curve.evaluate(x));
            format!("{} is {error}", format_distinct_label(&curve.metric, metrics))
        });
        sentences.push(format!("At {}, {}.", format_x(evaluated, x), join_with_and(errors)));
    }
    sentences.extend_from_slice(remarks);
    if plot.gradient {
        let variable = describe_gradient_variable(sweep_axis);
        sentences.push(format!("A second panel shows each gradient with respect to {variable}."));
    }
    sentences.join(" ")
}
