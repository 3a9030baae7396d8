//! Builds the axis, the legend and the interval panels of a ranking.

use itertools::Itertools;

use super::panel_data::RankRow;
use crate::analysis::{Difference, Standing};
use crate::error::Metric;
use crate::grid::{Scale, ScaledAxis};
use crate::numeric::decimal::compute_nice_range;
use crate::options::TextOptions;
use crate::render::guides::annotations::AnnotationSupport;
use crate::render::guides::axes2d::{Axes2d, AxisSpec, format_axis_title};
use crate::render::guides::legend::{Legend, LegendSwatch};
use crate::render::panel_facts::PanelFacts;
use crate::render::panels::intervals::{IntervalEstimate, IntervalPanel, IntervalRow};
use crate::render::scene::MarkerShape;
use crate::report::scores::format_with_margin;
use crate::style::{ColorRole, NumberFormat};

/// A difference is an outlier if it extends this many times as far from zero as the median one.
const MIN_OUTLIER_RATIO: f64 = 10.0;
/// Outliers are left off the axis only if that magnifies the other intervals by this factor.
const MIN_MAGNIFICATION: f64 = 3.0;
/// An interval narrower than this fraction of the axis is mostly hidden by its dot.
const MIN_VISIBLE_INTERVAL_FRACTION: f64 = 0.04;
const LEGEND_ORDER: [Standing; 4] =
    [Standing::Level, Standing::Behind, Standing::Ahead, Standing::Unknown];

struct StandingStyle {
    color: ColorRole,
    is_hollow: bool,
    label: &'static str,
}

impl From<Standing> for StandingStyle {
    fn from(standing: Standing) -> Self {
        let (color, label) = match standing {
            Standing::Level => (ColorRole::Muted, "within noise"),
            Standing::Behind => (ColorRole::Series(1), "clearly behind"),
            Standing::Ahead => (ColorRole::Series(0), "clearly ahead"),
            Standing::Unknown => (ColorRole::Muted, "no interval"),
        };
        Self { color, is_hollow: standing == Standing::Level, label }
    }
}

fn compute_endpoints(difference: &Difference) -> [f64; 2] {
    [-1.0, 1.0].map(|sign| difference.difference + sign * difference.margin.unwrap_or(0.0))
}

/// Returns the greatest distance from zero in the interval of `difference`.
fn compute_magnitude(difference: &Difference) -> f64 {
    difference.difference.abs() + difference.margin.unwrap_or(0.0)
}

/// Returns `differences`, without the outliers if they would shrink most other intervals to dots.
fn select_inliers<'a>(differences: &[&'a Difference]) -> Vec<&'a Difference> {
    let magnitudes = differences.iter().copied().map(compute_magnitude).sorted_by(f64::total_cmp);
    let magnitudes = magnitudes.collect_vec();
    let Some(&max_magnitude) = magnitudes.last() else { return Vec::new() };
    let threshold = MIN_OUTLIER_RATIO * magnitudes[(magnitudes.len() - 1) / 2];
    let mut inliers = differences.to_vec();
    inliers.retain(|difference| compute_magnitude(difference) <= threshold);
    let inlier_magnitude = inliers.iter().copied().map(compute_magnitude).fold(0.0, f64::max);
    let dots = inliers.iter().filter(|difference| {
        2.0 * difference.margin.unwrap_or(0.0) < MIN_VISIBLE_INTERVAL_FRACTION * max_magnitude
    });
    let improves_axis = inlier_magnitude > 0.0
        && max_magnitude >= MIN_MAGNIFICATION * inlier_magnitude
        && 2 * dots.count() > inliers.len();
    if improves_axis { inliers } else { differences.to_vec() }
}

/// Builds an axis that contains zero and the interval of each of `differences`, except outliers.
pub fn build_difference_axis(differences: &[&Difference]) -> ScaledAxis {
    let endpoints = select_inliers(differences).into_iter().flat_map(compute_endpoints);
    let extent = endpoints.chain([0.0]).minmax().into_option();
    let (lo, hi) = extent.filter(|(lo, hi)| (hi - lo).is_normal()).unwrap_or((-1.0, 1.0));
    let padding = 0.04 * (hi - lo);
    let (lo, hi) = compute_nice_range(lo - padding, hi + padding, 9);
    ScaledAxis::from_bounds(lo, hi, Scale::Linear)
}

/// Counts the `differences` whose intervals extend beyond `axis`, if there are any.
pub fn describe_off_scale_differences(
    differences: &[&Difference],
    axis: &ScaledAxis,
) -> Option<String> {
    let off_scale = differences
        .iter()
        .filter(|difference| compute_endpoints(difference).iter().any(|end| !axis.contains(*end)));
    match off_scale.count() {
        0 => None,
        1 => Some("An arrow marks one difference that runs off the scale.".to_owned()),
        count => Some(format!("Arrows mark {count} differences that run off the scale.")),
    }
}

pub fn build_legend(differences: &[&Difference]) -> Legend {
    let standings = LEGEND_ORDER
        .into_iter()
        .filter(|standing| differences.iter().any(|difference| difference.standing == *standing));
    let entries = standings.map(StandingStyle::from).map(|style| {
        let swatch = if style.is_hollow {
            LegendSwatch::Ring(style.color.into())
        } else {
            LegendSwatch::Marker(MarkerShape::circle(4.4), style.color.into())
        };
        (swatch, style.label.to_owned())
    });
    Legend(entries.collect())
}

pub fn build_interval_panel(
    text: &TextOptions,
    metric: &Metric,
    axis: ScaledAxis,
    best_model_name: &str,
    rows: Vec<RankRow>,
) -> IntervalPanel {
    let error_format = NumberFormat::for_errors(metric);
    let default_x_title = format!("{} minus that of {best_model_name}", metric.label());
    let x_title = format_axis_title(&text.x_label, &default_x_title, axis.scale);
    let y_axis = AxisSpec::new(
        ScaledAxis::from_bounds(0.0, 1.0, Scale::Linear),
        NumberFormat::Plain,
        format_axis_title(&text.y_label, "", Scale::Linear),
    );
    let mut axes = Axes2d::new(AxisSpec::new(axis, error_format, x_title), y_axis)
        .with_annotation_support(AnnotationSupport::VerticalRules);
    axes.row_names = rows.iter().map(|row| row.name.clone()).collect();
    IntervalPanel {
        axes,
        rows: rows.into_iter().map(|row| build_interval_row(row, error_format)).collect(),
        facts: PanelFacts::from_shared_axis(metric, &axis, (axis.lo, axis.hi)),
    }
}

fn build_interval_row(row: RankRow, error_format: NumberFormat) -> IntervalRow {
    let Some(difference) = row.difference else {
        let estimate = row.is_best_model.then_some(IntervalEstimate {
            value: 0.0,
            margin_of_error: None,
            color: ColorRole::Foreground,
            is_hollow: false,
        });
        return IntervalRow { estimate, text: row.fallback_text };
    };
    let StandingStyle { color, is_hollow, .. } = difference.standing.into();
    let estimate = IntervalEstimate {
        value: difference.difference,
        margin_of_error: difference.margin,
        color,
        is_hollow,
    };
    IntervalRow { estimate: Some(estimate), text: format_with_margin(difference, error_format) }
}
