//! Error against the prediction at a few actual values, or against any y variable at a few x.

mod options;
mod slice_spec;

pub use options::Slice;

use itertools::{Itertools, izip};
use kurbo::{Point, Vec2};

use super::common::autoscale::compute_y_limits;
use super::common::labels::{
    build_metric_heading, describe_constant_curves, format_chart_title, format_formula_subtitle,
    format_metric_names, format_missing_percent_note, is_custom_family, join_nonempty_lines,
};
use super::common::metric_layers::{build_labelled_field, format_mark_error};
use super::common::surface_context::format_key_title;
use super::definition::PlotDefinition;
use super::plot::Plot;
use crate::analysis::bind_metric_to_grid;
use crate::contour::sampled_curve::SampledCurve;
use crate::data::Predictions;
use crate::error::{Best, Metric};
use crate::failure::Result;
use crate::grid::{Scale, ScaledAxis};
use crate::message::{Message, message};
use crate::options::{Limits, Mark, Part};
use crate::output::PlotOutput;
use crate::render::guides::axes2d::{Axes2d, AxisSpec, format_axis_title};
use crate::render::guides::callouts::Callout;
use crate::render::layout::{AspectRatio, AxisSharing, FigureSpec, PanelSpec};
use crate::render::panel_facts::PanelFacts;
use crate::render::panels::line_chart::{ChartHoverSource, LineChartPanel, LineSeries};
use crate::render::tooltip::hover_region::FieldSlices;
use crate::report::alt_text;
use crate::report::axis_labels::AxisLabels;
use crate::style::{NumberFormat, SeriesOrder};
use crate::util::text::join_with_and;
use slice_spec::{SliceSpec, SymmetricPredictions};

impl Plot for Slice {
    fn validate_axes(&self) -> Result<()> {
        self.build_slice_grid().map(drop)
    }

    fn build(&self, _: Option<&Predictions>) -> Result<PlotOutput> {
        let metrics = self.resolve_metrics()?;
        let grid = self.build_slice_grid()?;
        let axis_metrics = self
            .grid
            .resolve_axes(&self.variables, &self.metric)
            .bind_arguments(&metrics, &grid)?;
        let labels = AxisLabels::from_metric(&axis_metrics[0]).with_spellings(&self.grid);
        let spec = SliceSpec::new(self, &metrics, grid, labels)?;
        let metrics =
            axis_metrics.into_iter().map(|metric| bind_metric_to_grid(metric, &spec.grid, None));
        let metrics = metrics.collect_vec();
        let metric_curves = metrics.iter().map(|metric| spec.sample_curves(metric)).collect_vec();
        let y_limits = compute_panel_y_limits(self, &spec, &metrics, &metric_curves);
        let panels = izip!(&metrics, &metric_curves, &y_limits).map(|(metric, curves, limits)| {
            let panel = PanelSpec::new(build_chart(self, &spec, metric, curves, *limits))
                .with_axis_sharing(AxisSharing::AxisTitle);
            if metrics.len() > 1 { panel.with_heading(build_metric_heading(metric)) } else { panel }
        });

        let remarks = metrics.iter().zip(&metric_curves).filter_map(|(metric, curves)| {
            describe_constant_curves(metric.label(), NumberFormat::for_errors(metric), curves)
        });
        let remarks = remarks.collect_vec();
        let sentences = spec.describe_symmetric_predictions().unwrap_or_default();
        let is_miss = spec.labels.are_actual_and_predicted();
        let (title, subtitle) = match &metrics[..] {
            [metric] => {
                let formula =
                    self.text.keep_if_visible(Part::Formula, format_formula_subtitle(metric));
                (metric.display().title.clone(), join_nonempty_lines([formula, sentences]))
            }
            _ if is_miss && are_costs(&metrics) && !is_custom_family(&metrics) => {
                (format!("What a miss costs under {}", format_metric_names(&metrics)), sentences)
            }
            _ => (format_chart_title(&metrics, &spec.swept_label().noun, is_miss), sentences),
        };
        let aspect_ratio = match spec.column_count {
            1 => 0.6,
            3 => 1.25,
            _ => 0.95,
        };
        let figure = FigureSpec {
            title,
            subtitle,
            alt_text: [format_alt_text(self, &spec, &metrics)].iter().chain(&remarks).join(" "),
            disclosures: remarks,
            legend: spec.build_legend(),
            ..FigureSpec::new(panels.collect(), AspectRatio::Preferred(aspect_ratio))
        };
        Ok(PlotOutput::new(figure, collect_notes(self, &metrics, &y_limits)))
    }
}

/// Returns each panel's y limits. Members of one family share theirs, and all panels do if the
/// metrics have the same units or `shared_scale` is set.
fn compute_panel_y_limits(
    plot: &Slice,
    spec: &SliceSpec,
    metrics: &[Metric],
    metric_curves: &[Vec<SampledCurve>],
) -> Vec<(f64, f64)> {
    if let Some(Limits { lo, hi }) = plot.limits {
        return vec![(lo, hi); metrics.len()];
    }
    let panel_limits = metrics.iter().zip(metric_curves).map(|(metric, curves)| {
        let marked_errors = spec.symmetric_predictions.map(|pair| pair.compute_errors(metric));
        (metric, compute_y_limits(curves, &spec.grid.y, marked_errors.as_slice().as_flattened()))
    });
    let panel_limits = panel_limits.collect_vec();
    let has_one_scale =
        plot.shared_scale || metrics.iter().all(|metric| metric.has_same_units(&metrics[0]));
    let shared_limits = panel_limits.iter().map(|(metric, limits)| {
        let peers =
            panel_limits.iter().filter(|(other, _)| has_one_scale || metric.is_same_family(other));
        peers.fold(*limits, |(min, max), (_, (lo, hi))| (min.min(*lo), max.max(*hi)))
    });
    shared_limits.collect()
}

fn build_chart(
    plot: &Slice,
    spec: &SliceSpec,
    metric: &Metric,
    curves: &[SampledCurve],
    (lo, hi): (f64, f64),
) -> LineChartPanel {
    let SliceSpec { grid, held_values, .. } = spec;
    let error_format = NumberFormat::for_errors(metric);
    let y_axis = ScaledAxis::from_bounds(lo, hi, Scale::Linear);
    let x_title = format_axis_title(&plot.text.x_label, &spec.swept_label().title, grid.y.scale);
    let error_title = format_key_title(std::slice::from_ref(metric));
    let y_title = format_axis_title(&plot.text.y_label, &error_title, Scale::Linear);
    let axes = Axes2d::new(
        AxisSpec::new(grid.y, spec.swept_label().number_format, x_title),
        AxisSpec::new(y_axis, error_format, y_title),
    );
    let series = curves.iter().enumerate().map(|(index, curve)| {
        let compute_value =
            |predicted| metric.evaluate_branches(held_values[index], predicted).value;
        LineSeries {
            jump_endpoints: curve.find_jump_endpoints(&grid.y, compute_value),
            ..LineSeries::from_series_index(
                index,
                curve.points.clone(),
                spec.format_curve_label(index),
            )
        }
    });
    let locate = |actual: f64, predicted: f64| Point::new(predicted, metric.at(actual, predicted));
    let symmetric_callouts = spec.symmetric_predictions.into_iter().flat_map(|pair| {
        [(pair.below, 0.5), (pair.above, -0.5)].map(|(predicted, x_direction)| {
            let anchor = locate(pair.actual, predicted);
            Callout {
                preferred_direction: Vec2::new(x_direction, -0.85),
                is_required: false,
                ..Callout::new(anchor, error_format.format_short(anchor.y))
            }
        })
    });
    let mark_callouts = plot.mark.iter().map(|mark| {
        let anchor = locate(mark.actual, mark.predicted);
        Callout::from_mark(mark, &format_mark_error(mark, metric), anchor)
    });
    let callouts = symmetric_callouts.chain(mark_callouts);
    let facts = PanelFacts::new(metric, grid, &[], (lo, hi)).with_axes(&spec.labels, grid);
    LineChartPanel {
        callouts: callouts.filter(|callout| y_axis.contains(callout.anchor.y)).collect(),
        series_order: SeriesOrder::from_count(held_values.len()),
        has_stems: true,
        facts: vec![PanelFacts { at: Some(held_values.clone()), ..facts }],
        hover_source: ChartHoverSource::Slices(FieldSlices {
            field: build_labelled_field(metric),
            fixed_name: spec.held_label().title.clone(),
            fixed_values: held_values.clone(),
        }),
        ..LineChartPanel::new(axes, series.collect())
    }
}

fn are_costs(metrics: &[Metric]) -> bool {
    metrics.iter().all(|metric| metric.best() != Best::Highest)
}

fn collect_notes(plot: &Slice, metrics: &[Metric], y_limits: &[(f64, f64)]) -> Vec<Message> {
    let upper_limit = plot.limits.map(|limits| limits.hi);
    let mut notes = Vec::from_iter(format_missing_percent_note(metrics, upper_limit, &[]));
    for (metric, &(lo, hi)) in metrics.iter().zip(y_limits) {
        for &Mark { actual, predicted, .. } in &plot.mark {
            if !(lo..=hi).contains(&metric.at(actual, predicted)) {
                let key = metric.key();
                notes.push(message!("The mark at {actual},{predicted} is off the scale of {key}."));
            }
        }
    }
    notes
}

fn format_alt_text(plot: &Slice, spec: &SliceSpec, metrics: &[Metric]) -> String {
    let format_value = |value: f64| spec.held_label().number_format.format_exact(value);
    let comparison = spec.symmetric_predictions.map_or_default(|pair| {
        let mut errors = metrics.iter().map(|metric| {
            let error_format = NumberFormat::for_errors(metric);
            let [below, above] =
                pair.compute_errors(metric).map(|error| error_format.format_short(error));
            format!("{below} and {above} under {}", metric.label())
        });
        let SymmetricPredictions { actual, below, above } = pair;
        let [actual, below, above] = [actual, below, above].map(format_value);
        let verb = if are_costs(metrics) { "costs" } else { "scores" };
        format!(" Predicting {below} and {above} for {actual} {verb} {}.", errors.join("; "))
    });
    let [held, swept] = if spec.labels.is_default() {
        ["the actual value", "predictions"]
    } else {
        spec.labels.nouns()
    };
    let describe_marks =
        |metric| alt_text::describe_labelled_marks(&plot.mark, metric, &spec.labels);
    format!(
        "Curves of {} against {swept} {}, where {held} is {}.{comparison}{}",
        format_metric_names(metrics),
        alt_text::format_axis_range(&spec.grid.y),
        join_with_and(spec.held_values.iter().copied().map(format_value)),
        metrics.iter().map(describe_marks).join("")
    )
}
