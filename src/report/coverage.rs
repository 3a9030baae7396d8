//! Text for the coverage of a forecast's intervals.

use itertools::Itertools;

use super::text_table::TextTable;
use crate::analysis::{Coverage, Diagnosis};
use crate::style::NumberFormat;
use crate::util::text::format_count;

pub fn format_level(level: f64) -> String {
    NumberFormat::Percent.format_significant(level, 6)
}

pub fn format_rate(rate: f64) -> String {
    format!("{:.1}%", 100.0 * rate)
}

pub fn format_rate_interval(interval: &Coverage) -> String {
    if interval.has_interval() {
        format!("{} to {}", format_rate(interval.low), format_rate(interval.high))
    } else {
        "too few rows".to_owned()
    }
}

/// Says what the tests of `intervals` found, in one short sentence.
pub fn format_verdict(intervals: &[Coverage]) -> &'static str {
    let off_intervals = intervals.iter().filter(|interval| interval.off);
    let sides = off_intervals.map(|interval| interval.observed < interval.level).unique();
    match sides.collect_vec()[..] {
        [] if intervals.iter().any(Coverage::has_interval) => {
            "No interval is clearly off its level."
        }
        [] => "There are too few independent rows to test the coverage.",
        [true] => "The forecast is overconfident.",
        [false] => "The forecast is underconfident.",
        _ => "Some intervals cover too little, and others too much.",
    }
}

/// Describes the interval that is furthest from its level, of those that are clearly off.
pub fn describe_miscoverage(intervals: &[Coverage]) -> String {
    let compute_distance = |interval: &Coverage| (interval.observed - interval.level).abs();
    let off_intervals = intervals.iter().filter(|interval| interval.off);
    off_intervals.max_by(|a, b| compute_distance(a).total_cmp(&compute_distance(b))).map_or_default(
        |worst| {
            format!(
                "{}: its {} interval holds {} of the actual values.",
                format_verdict(intervals).trim_suffix('.'),
                format_level(worst.level),
                format_rate(worst.observed)
            )
        },
    )
}

/// Says where the bounds come from if the forecast does not state them.
pub fn describe_assumed_shape(intervals: &[Coverage]) -> Option<String> {
    let shape = intervals.first()?.distribution?.replace("laplace", "Laplace");
    Some(format!("The intervals are those of a {shape} forecast with each row's sigma."))
}

/// Formats the table of intervals with its notes. It is empty for a point forecast.
pub fn format_coverage_section(diagnosis: &Diagnosis) -> String {
    let intervals = &diagnosis.coverage;
    if intervals.is_empty() {
        let note = "Coverage is not shown, because no two quantiles bound a central interval.\n\n";
        return if diagnosis.scores_spread_only { note } else { "" }.to_owned();
    }
    let body = intervals.iter().map(|interval| {
        vec![
            format_level(interval.level),
            format_rate(interval.observed),
            format_rate_interval(interval),
            format_count(interval.rows),
        ]
    });
    let table = TextTable::new(vec!["level", "coverage", "95% interval", "rows"], body, 1);
    let mut sentences =
        [format_verdict(intervals).to_owned()].into_iter().chain(describe_assumed_shape(intervals));
    format!("{table}{}\n\n", sentences.join(" "))
}
