//! The score of every constant prediction, beside the model's.

use itertools::Itertools;
use kurbo::{Point, Vec2};

use crate::analysis::{Constant, Diagnosis};
use crate::contour::sampled_curve::SampledCurve;
use crate::error::Best;
use crate::grid::{Scale, ScaledAxis};
use crate::numeric::decimal::compute_nice_range;
use crate::options::{Part, TextOptions};
use crate::render::guides::annotations::AnnotationSupport;
use crate::render::guides::axes2d::{Axes2d, AxisSpec, format_axis_title};
use crate::render::guides::callouts::Callout;
use crate::render::layout::{PanelHeading, PanelSpec};
use crate::render::panels::line_chart::{HorizontalLine, LineChartPanel, LineSeries};
use crate::render::scene::StrokeStyle;
use crate::report::diagnosis::format_constant;
use crate::style::{ColorRole, NumberFormat};

const SAMPLE_COUNT: usize = 301;
/// Each row can put a small step in the curve, so it breaks only at a large one.
const MIN_SCORE_DISCONTINUITY: f64 = 0.05;

pub fn build_constant_baseline_panel(
    diagnosis: &Diagnosis,
    actual_axis: ScaledAxis,
    text: &TextOptions,
) -> PanelSpec {
    let metric = &diagnosis.metric;
    let error_format = NumberFormat::for_errors(metric);
    let best = diagnosis
        .best_constant
        .filter(|best| best.value > actual_axis.scale.exclusive_lower_bound());
    let best_value = best.map_or(actual_axis.lo, |best| best.value);
    let sample_scores = |x_axis: &ScaledAxis| {
        let samples = x_axis.generate_limited_samples(SAMPLE_COUNT, SAMPLE_COUNT).into_iter();
        let samples = samples.chain(best.map(|best| best.value));
        SampledCurve::from_function(
            &diagnosis.constant_scorer.make_score_function(metric),
            samples,
            MIN_SCORE_DISCONTINUITY,
        )
    };
    let mut x_axis = ScaledAxis::from_bounds(
        actual_axis.lo.min(best_value),
        actual_axis.hi.max(best_value),
        actual_axis.scale,
    );
    let mut curve = sample_scores(&x_axis);
    let y_axis = build_score_axis(diagnosis, &curve, &x_axis, best);
    if let Some(trimmed_axis) = trim_x_axis(&x_axis, &y_axis, &curve) {
        (x_axis, curve) = (trimmed_axis, sample_scores(&trimmed_axis));
    }

    let callout = best
        .filter(|best| y_axis.contains(best.score) && text.is_visible(Part::Marks))
        .map(|Constant { value, score }| {
            let text = format!(
                "best: {}\nscores {}",
                format_constant(diagnosis, value, 3),
                error_format.format_short(score)
            );
            Callout {
                preferred_direction: Vec2::new(0.0, -1.0),
                ..Callout::new(Point::new(value, score), text)
            }
        });
    let label = format!("model: {}", error_format.format_short(diagnosis.score));
    let verdict = match diagnosis.beats_best_constant() {
        Some(true) => "The model beats the best constant.",
        Some(false) => "The model does not beat the best constant.",
        None => "No constant is best.",
    };
    let x_title = format_axis_title(&None, "Constant prediction", x_axis.scale);
    let axes = Axes2d::new(
        AxisSpec::new(x_axis, text.value_unit(), x_title),
        AxisSpec::new(y_axis, error_format, metric.label()),
    )
    .with_annotation_support(AnnotationSupport::Unsupported);
    let chart = LineChartPanel {
        horizontal_lines: vec![HorizontalLine {
            y: diagnosis.score,
            label,
            stroke: StrokeStyle::new(ColorRole::Series(0), 1.6),
        }],
        callouts: Vec::from_iter(callout),
        // The table to the right has no axis to separate it from this chart.
        min_right_margin: 12.0,
        ..LineChartPanel::new(
            axes,
            vec![LineSeries::unlabelled(
                curve.points,
                StrokeStyle::new(ColorRole::Foreground, 1.6),
            )],
        )
    };
    let heading = PanelHeading::new("Predicting one value for every row").with_verdict(verdict);
    PanelSpec::new(chart).with_heading(heading)
}

/// Returns a shorter x axis if `curve` exits the top of the chart in the first half of `x_axis`.
fn trim_x_axis(
    x_axis: &ScaledAxis,
    y_axis: &ScaledAxis,
    curve: &SampledCurve,
) -> Option<ScaledAxis> {
    let last_shown = curve.points.iter().rposition(|point| y_axis.contains(point.y))?;
    let exit_x = curve.points.get(last_shown + 1)?.x;
    let (_, hi) = compute_nice_range(x_axis.lo, exit_x, 8);
    (x_axis.scale == Scale::Linear && exit_x > x_axis.lo && x_axis.normalize(exit_x) < 0.5)
        .then(|| ScaledAxis::from_bounds(x_axis.lo, hi, x_axis.scale))
}

/// Builds a y axis that shows the optimum of `curve`. Its steep ends may exit the chart.
fn build_score_axis(
    diagnosis: &Diagnosis,
    curve: &SampledCurve,
    x_axis: &ScaledAxis,
    best: Option<Constant>,
) -> ScaledAxis {
    let is_far_from_poles = |value: f64| {
        curve
            .poles
            .iter()
            .all(|pole| (x_axis.normalize(value) - x_axis.normalize(*pole)).abs() > 0.02)
    };
    let finite_scores = curve
        .points
        .iter()
        .filter(|point| point.y.abs() < 1e300 && is_far_from_poles(point.x))
        .map(|point| point.y);
    let (min_score, max_score) =
        finite_scores.chain([0.0, diagnosis.score]).minmax().into_option().unwrap_or((0.0, 1.0));
    let marked_score = best.map_or(0.0, |best| best.score).max(diagnosis.score);
    let has_high_peak = max_score > 6.0 * marked_score
        || (max_score > 3.5 * marked_score && !curve.poles.is_empty());
    let is_steep = marked_score > 0.0 && has_high_peak && diagnosis.metric.best() == Best::Lowest;
    let max_score = if is_steep { 3.5 * marked_score } else { max_score };
    // A score to maximize has its steep ends below the marked scores.
    let lowest_marked_score = best.map_or(diagnosis.score, |best| best.score.min(diagnosis.score));
    let min_score = match diagnosis.metric.best() {
        Best::Highest if lowest_marked_score < 0.0 => min_score.max(3.5 * lowest_marked_score),
        _ => min_score,
    };
    let (min_score, max_score) = if max_score - min_score > 1e-290 {
        (min_score, max_score + 0.08 * (max_score - min_score))
    } else {
        (0.0, 1.0)
    };
    let (lo, hi) = compute_nice_range(min_score, max_score, 12);
    ScaledAxis::from_bounds(lo, hi, Scale::Linear)
}
