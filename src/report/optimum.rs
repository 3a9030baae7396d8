//! The sentences that describe where a surface is best.

use itertools::Itertools;

use super::alt_text::{format_number, get_value_noun};
use super::axis_labels::AxisLabels;
use crate::analysis::{OptimumBranch, SpanKind, SurfaceOptimum};
use crate::error::{Best, Metric};
use crate::grid::Grid2d;
use crate::style::NumberFormat;
use crate::util::text::join_with_and;

const MAX_DESCRIBED_BRANCHES: usize = 6;
const MIN_TURN_FRACTION: f64 = 0.01;

/// Returns the label of the line of best values, such as "best sigma".
pub fn format_line_label(labels: &AxisLabels) -> String {
    format!("best {}", get_y_noun(labels))
}

fn get_y_noun(labels: &AxisLabels) -> &str {
    match labels.nouns()[1] {
        "predicted" => "prediction",
        "actual" => "actual value",
        noun => noun,
    }
}

/// Returns the sentences that a reader needs to interpret the drawing of `optimum`.
pub fn list_disclosures(optimum: &SurfaceOptimum, labels: &AxisLabels) -> Vec<String> {
    let noun = get_y_noun(labels);
    let sentences = [
        (optimum.points.is_empty() && optimum.branches.is_empty())
            .then(|| format!("No best {noun} was found in this range.")),
        (optimum.points.iter().any(|point| point.is_at_edge))
            .then(|| "The best point is at the edge of the range.".to_owned()),
        optimum.has_branch(SpanKind::Edge).then(|| {
            format!("Where the line is dotted, the best {noun} is at the edge of the range.")
        }),
        optimum
            .has_branch(SpanKind::Tie)
            .then(|| format!("In the outlined region, every {noun} is equally good.")),
    ];
    sentences.into_iter().flatten().collect()
}

/// Returns a sentence to append to alt text.
pub fn describe_optimum(
    optimum: &SurfaceOptimum,
    metric: &Metric,
    labels: &AxisLabels,
    grid: &Grid2d,
) -> String {
    let value_noun = get_value_noun(metric);
    let criterion = match metric.best() {
        Best::Lowest => format!("the lowest {value_noun}"),
        Best::Highest => format!("the highest {value_noun}"),
        Best::NearestZero => format!("the {value_noun} nearest zero"),
        Best::Nearest(_) => format!("the {value_noun} nearest its target"),
    };
    if let [first, others @ ..] = &optimum.points[..] {
        let locations = optimum.points.iter().map(|point| {
            let edge_note = if point.is_at_edge { " (the edge of the range)" } else { "" };
            format!("at {}{edge_note}", labels.describe_point(point.x, point.y))
        });
        return format!(
            " {} {criterion}, {}, {}.",
            if others.is_empty() { "The best point has" } else { "The best points tie for" },
            NumberFormat::for_errors(metric).format_short(first.value),
            join_with_and(locations)
        );
    }
    let ([x_noun, _], y_noun) = (labels.nouns(), get_y_noun(labels));
    let x_noun = if x_noun == "actual" { "actual value" } else { x_noun };
    let course = match &optimum.branches[..] {
        [] => return format!(" No best {y_noun} was found in this range."),
        [_] if optimum.follows_diagonal(grid) => format!("equals the {x_noun}"),
        branches if branches.len() > MAX_DESCRIBED_BRANCHES => {
            format!("has {} separate parts", branches.len())
        }
        branches => join_with_and(branches.iter().map(describe_branch)),
    };
    format!(" A line gives the {y_noun} with {criterion} at each {x_noun}: it {course}.")
}

/// Returns the ascending indices of the minimum and the maximum of `values`, where they lie beyond
/// both ends by more than `MIN_TURN_FRACTION` of the largest magnitude.
fn list_turning_indices(values: &[f64]) -> impl Iterator<Item = usize> {
    let extremes = values.iter().position_minmax_by(|a, b| a.total_cmp(b)).into_option();
    let min_distance =
        MIN_TURN_FRACTION * values.iter().map(|value| value.abs()).fold(0.0, f64::max);
    let ends = [values[0], values[values.len() - 1]];
    let indices = extremes.into_iter().flat_map(<[usize; 2]>::from).sorted();
    indices.filter(move |index| ends.iter().all(|end| (values[*index] - end).abs() > min_distance))
}

fn describe_branch(branch: &OptimumBranch) -> String {
    let format_coordinate = |value: f64| NumberFormat::Plain.format_significant(value, 3);
    let [(first_x, first_y), (last_x, last_y)] = [0, branch.x.len() - 1]
        .map(|index| (format_coordinate(branch.x[index]), format_coordinate(branch.y[index])));
    match branch.kind {
        SpanKind::Interior => {
            let turns = list_turning_indices(&branch.y).map(|index| {
                let [x, y] = [&branch.x, &branch.y].map(|column| format_coordinate(column[index]));
                format!(" through ({x}, {y})")
            });
            format!("runs from ({first_x}, {first_y}){} to ({last_x}, {last_y})", turns.format(""))
        }
        SpanKind::Edge => format!(
            "is at the edge of the range ({}) from {first_x} to {last_x}",
            format_number(branch.y[0])
        ),
        SpanKind::Tie => format!("is a range of equally good values from {first_x} to {last_x}"),
    }
}
