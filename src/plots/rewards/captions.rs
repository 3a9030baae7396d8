//! The title, remarks and alt text of a `rewards` figure.

use itertools::Itertools;

use super::outcome_source::OutcomeSource;
use super::panel_builder::PanelBuilder;
use super::score_curve::clip_best_interval;
use crate::analysis::{BestForecast, ForecastOptimum, format_variable_symbol};
use crate::error::Metric;
use crate::grid::ScaledAxis;
use crate::plots::common::labels::{
    describe_shared_constants, format_distinct_label, format_metric_names,
    format_metric_names_or_count, is_custom_family,
};
use crate::report::alt_text;
use crate::report::rewards::{
    MIN_DISPLAY_DIGITS, choose_display_digits, describe_missing_forecast, format_forecast,
    format_forecast_noun,
};
use crate::style::NumberFormat;
use crate::util::text::join_with_and;

/// Returns the plural of [`format_forecast_noun`].
fn format_plural_noun(metrics: &[Metric]) -> String {
    let noun = format_forecast_noun(metrics);
    match noun.split_once(' ') {
        Some((head, rest)) => format!("{head}s {rest}"),
        None => noun + "s",
    }
}

pub fn format_title(metrics: &[Metric], best_forecasts: &[BestForecast]) -> String {
    let bests = best_forecasts.iter().filter(|best| best.forecast.is_some());
    let shown = bests.map(|best| best.metric.clone()).collect_vec();
    let noun = format_forecast_noun(metrics);
    match shown.len() {
        0 => format!("No {noun} is best under {}", format_metric_names_or_count(metrics)),
        1 => format!("The {noun} that {} rewards", format_metric_names(&shown)),
        _ => {
            let nouns = format_plural_noun(metrics);
            let verb = if is_custom_family(&shown) { "rewards" } else { "reward" };
            format!("The {nouns} that {} {verb}", format_metric_names_or_count(&shown))
        }
    }
}

/// Describes the outcomes and the constants.
pub fn format_subtitle(source: &OutcomeSource, metrics: &[Metric]) -> String {
    let constants = describe_shared_constants(metrics, |_| true);
    [&source.description].into_iter().chain(&constants).join(" ")
}

/// Returns a sentence if the search for one of `optima` excluded negative values.
pub fn describe_excluded_values(optima: &[ForecastOptimum]) -> Option<String> {
    let metrics = optima.iter().map(|optimum| optimum.best.metric.clone()).collect_vec();
    (optima.iter().any(|optimum| optimum.excludes_negative_values))
        .then(|| format!("Only positive {} are considered.", format_plural_noun(&metrics)))
}

/// Returns sentences on metrics with no best forecast on the axis, on normalized curves, and on
/// values that were not searched.
pub fn collect_remarks(builder: &PanelBuilder, optima: &[ForecastOptimum]) -> Vec<String> {
    let PanelBuilder { axis, metrics, best_forecasts, curves, .. } = builder;
    let noun = format_forecast_noun(metrics);
    let unmarked = best_forecasts.iter().filter(|best| clip_best_interval(best, axis).is_none());
    let unmarked_sentences = unmarked.filter_map(|best| {
        let name = format_distinct_label(&best.metric, metrics);
        describe_missing_forecast(best, &name, &noun).or_else(|| {
            let forecast = format_forecast(best, MIN_DISPLAY_DIGITS)?;
            Some(format!("The best {noun} under {name} is {forecast}, outside the axis range."))
        })
    });
    let normalized = curves.iter().filter_map(|curve| {
        Some((curve.normalized_at?, format_distinct_label(&metrics[curve.metric_index], metrics)))
    });
    let groups = normalized.chunk_by(|(x, _)| *x);
    let normalized_sentences = groups.into_iter().map(|(x, group)| {
        let names = join_with_and(group.map(|(_, name)| name));
        let x = NumberFormat::Plain.format_exact(x);
        let reference = if metrics[0].has_default_arguments() {
            format!("of forecasting {x}")
        } else {
            format!("at {} = {x}", format_variable_symbol(metrics, &metrics[0].arguments()[1]))
        };
        let (best, regret) = if builder.has_maximized_score() {
            ("best score", "shortfall")
        } else {
            ("minimum loss", "loss")
        };
        format!("The {best} is 0 under {names}, so 100% is the {regret} {reference}.")
    });
    let sentences = unmarked_sentences.chain(normalized_sentences);
    sentences.chain(describe_excluded_values(optima)).collect()
}

/// `outcome_axis` is the axis of the outcomes, if they are drawn.
pub fn format_alt_text(builder: &PanelBuilder, outcome_axis: Option<&ScaledAxis>) -> String {
    let PanelBuilder { plot, source, axis, metrics, best_forecasts, curves } = builder;
    let nouns = format_plural_noun(metrics);
    let quantity = match (plot.absolute, builder.has_maximized_score()) {
        (true, _) => format!("the expected score of {nouns}"),
        (false, true) => format!("the shortfall of other {nouns}, relative to the best score"),
        (false, false) => format!("the excess loss of other {nouns}, relative to the minimum"),
    };
    let mut sentences = vec![
        match outcome_axis {
            Some(axis) => format!("A chart of outcomes {}.", alt_text::format_axis_range(axis)),
            None => format!("A chart of {nouns} {}.", alt_text::format_axis_range(axis)),
        },
        format_subtitle(source, metrics),
    ];
    let digits = choose_display_digits(best_forecasts);
    let forecasts = join_with_and(best_forecasts.iter().filter_map(|best| {
        let label = format_distinct_label(&best.metric, metrics);
        let score = NumberFormat::for_errors(&best.metric).format_short(best.score?);
        let score_suffix =
            if plot.absolute { format!(" (scoring {score})") } else { String::new() };
        Some(format!("{} under {label}{score_suffix}", format_forecast(best, digits)?))
    }));
    if !forecasts.is_empty() {
        sentences.push(format!("The best {} is {forecasts}.", format_forecast_noun(metrics)));
    }
    if !curves.is_empty() {
        let subject = if outcome_axis.is_some() { "A second panel" } else { "The chart" };
        sentences.push(format!("{subject} shows {quantity}."));
    }
    sentences.join(" ")
}
