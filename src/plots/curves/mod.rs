//! Several metrics' loss curves on one panel.

mod captions;
mod default_sweep;
mod evaluated_curves;
mod forecast_layer;
mod held_values;
mod options;
mod sweep_axis;

pub use options::Curves;

use itertools::Itertools;
use kurbo::{Point, Vec2};

use super::common::autoscale::{compute_slope_limits, compute_y_limits};
use super::common::labels::{format_curve_label, format_missing_percent_note, is_custom_family};
use super::plot::{InapplicableOption, Plot};
use crate::analysis::{Against, LossCurve, LossCurves};
use crate::contour::sampled_curve::SampledCurve;
use crate::data::Predictions;
use crate::failure::Result;
use crate::grid::{Scale, ScaledAxis};
use crate::message::{OptionRef, message};
use crate::options::{Limits, Part};
use crate::output::{Findings, PlotOutput};
use crate::render::guides::annotations::AnnotationSupport;
use crate::render::guides::axes2d::{Axes2d, AxisSpec, format_axis_title};
use crate::render::guides::callouts::Callout;
use crate::render::guides::legend::Legend;
use crate::render::layout::{AspectRatio, FigureSpec, PanelSpec};
use crate::render::panels::backdrop::ChartBackdrop;
use crate::render::panels::line_chart::{ChartHoverSource, LineChartPanel, LineSeries};
use crate::style::{NumberFormat, SeriesOrder};
use evaluated_curves::EvaluatedCurves;
use forecast_layer::ForecastLayer;
use sweep_axis::SweepAxis;

impl Findings for LossCurves {
    fn json(&self) -> serde_json::Value {
        serde_json::json!(self)
    }

    fn summary(&self) -> Option<String> {
        None
    }
}

impl Plot for Curves {
    fn validate_axes(&self) -> Result<()> {
        SweepAxis::from_plot(self).map(drop)
    }

    fn find_inapplicable_options(&self) -> Vec<InapplicableOption> {
        let (key, reason) = match self.resolve_against() {
            Against::Variable(_) => return Vec::new(),
            Against::Actual => (
                "at",
                message!(
                    "has no effect with {against}, where the actual value is the horizontal axis.",
                    against = OptionRef::with_value("against", "actual")
                ),
            ),
            _ => (
                "miss",
                message!(
                    "has no effect without {against} or a named variable on the axis.",
                    against = OptionRef::with_value("against", "actual")
                ),
            ),
        };
        InapplicableOption::from_explicit_options(self, &[key], reason)
    }

    fn build(&self, _: Option<&Predictions>) -> Result<PlotOutput> {
        let evaluated = EvaluatedCurves::from_plot(self)?;
        let (backdrop, forecast) = ForecastLayer::from_curves(&evaluated)
            .filter(|_| self.text.is_visible(Part::Forecast))
            .map(|layer| (layer.backdrop, layer.description))
            .unzip();
        let forecast = forecast.as_deref();
        let legend_entry =
            forecast.map(|text| (ChartBackdrop::LEGEND_SWATCH, format!("The forecast’s {text}")));
        let error_chart = LineChartPanel { backdrop, ..build_error_chart(self, &evaluated) };
        let remarks = captions::describe_hidden_curves(&evaluated, &error_chart.axes.y);
        let mut panels = vec![PanelSpec::new(error_chart)];
        if self.gradient {
            panels.push(PanelSpec::new(build_slope_chart(self, &evaluated)));
        }
        let aspect_ratio = AspectRatio::Preferred(if self.gradient { 1.0 } else { 0.58 });
        let figure = FigureSpec {
            title: captions::format_title(&evaluated),
            subtitle: captions::format_subtitle(self, &evaluated),
            disclosures: captions::collect_disclosures(self, &evaluated, forecast, &remarks),
            alt_text: captions::format_alt_text(self, &evaluated, forecast, &remarks),
            legend: Legend(Vec::from_iter(legend_entry)),
            ..FigureSpec::new(panels, aspect_ratio)
        };
        let upper_limit = self.limits.map(|limits| limits.hi);
        let note = format_missing_percent_note(evaluated.metrics(), upper_limit, &[]);
        Ok(PlotOutput::new(figure, Vec::from_iter(note)).with_findings(evaluated.loss_curves, None))
    }
}

/// Builds a chart of `curves`, which has one for each metric. `compute_jump_value` returns the
/// value that a metric's curve attains at a jump.
fn build_chart(
    plot: &Curves,
    evaluated: &EvaluatedCurves,
    curves: Vec<SampledCurve>,
    y_axis: AxisSpec,
    compute_jump_value: impl Fn(&LossCurve, f64) -> f64,
) -> LineChartPanel {
    let SweepAxis { axis, metrics, .. } = &evaluated.sweep_axis;
    let x_name = evaluated.sweep_axis.format_axis_name();
    let x_title = format_axis_title(&plot.text.x_label, &x_name, axis.scale);
    let x_axis = AxisSpec::new(*axis, evaluated.x_format(), x_title);
    let curves = curves.into_iter().zip(&evaluated.loss_curves.curves);
    let series = curves.enumerate().map(|(index, (curve, loss_curve))| LineSeries {
        jump_endpoints: curve
            .find_jump_endpoints(axis, |x| compute_jump_value(loss_curve, x) / loss_curve.divisor),
        ..LineSeries::from_series_index(
            index,
            curve.points,
            format_curve_label(&loss_curve.metric, metrics),
        )
    });
    LineChartPanel {
        series_order: SeriesOrder::from_metrics(metrics),
        // Members of a family are often parallel, which leaves no space between them.
        prefers_margin_labels: !plot.gradient && is_custom_family(metrics),
        ..LineChartPanel::new(Axes2d::new(x_axis, y_axis), series.collect())
    }
}

fn build_error_chart(plot: &Curves, evaluated: &EvaluatedCurves) -> LineChartPanel {
    let EvaluatedCurves { sweep_axis, loss_curves } = evaluated;
    let curves = loss_curves.curves.iter().map(LossCurve::to_error_curve).collect_vec();
    let marks = loss_curves.curves.iter().cartesian_product(&plot.mark);
    let marks = marks.map(|(curve, x)| Point::new(*x, curve.evaluate(*x)));
    let marks = marks.collect_vec();
    let (lo, hi) = match plot.limits {
        Some(Limits { lo, hi }) => (lo, hi),
        None => {
            let marked_errors = marks.iter().map(|mark| mark.y).collect_vec();
            compute_y_limits(&curves, &sweep_axis.axis, &marked_errors)
        }
    };
    let y_axis = ScaledAxis::from_bounds(lo, hi, Scale::Linear);
    let error_format = evaluated.choose_error_format();
    let callouts = marks.into_iter().filter(|mark| y_axis.contains(mark.y)).map(|mark| Callout {
        preferred_direction: Vec2::new(0.5, -0.85),
        ..Callout::new(mark, error_format.format_short(mark.y))
    });
    let default_title = captions::format_y_title(evaluated);
    let y_title = format_axis_title(&plot.text.y_label, &default_title, Scale::Linear);
    LineChartPanel {
        callouts: callouts.collect(),
        has_stems: true,
        facts: sweep_axis.build_panel_facts((lo, hi)),
        hover_source: ChartHoverSource::Curves { name_suffix: "" },
        ..build_chart(
            plot,
            evaluated,
            curves,
            AxisSpec::new(y_axis, error_format, y_title),
            |curve, x| curve.sweep.evaluate_error_at_jump(&curve.metric, x),
        )
    }
}

fn build_slope_chart(plot: &Curves, evaluated: &EvaluatedCurves) -> LineChartPanel {
    let loss_curves = &evaluated.loss_curves;
    let curves = loss_curves.curves.iter().map(LossCurve::to_slope_curve).collect_vec();
    let (lo, hi) = compute_slope_limits(&curves, &evaluated.sweep_axis.axis);
    // A slope is not in the error's unit, so only a percentage keeps its format.
    let slope_format = match evaluated.choose_error_format() {
        NumberFormat::Percent => NumberFormat::Percent,
        _ => NumberFormat::default(),
    };
    let quantity =
        if loss_curves.normalized_at.is_some() { "Normalised gradient" } else { "Gradient" };
    let y_axis = AxisSpec::new(
        ScaledAxis::from_bounds(lo, hi, Scale::Linear),
        slope_format,
        quantity.to_owned(),
    );
    let SweepAxis { against, axis, .. } = &evaluated.sweep_axis;
    // Where the gradient jumps as the prediction changes, it does not exist.
    let chart = build_chart(plot, evaluated, curves, y_axis, |curve, x| match against {
        Against::Actual => curve.sweep.estimate_slope(&curve.metric, axis, x),
        _ => f64::NAN,
    });
    LineChartPanel {
        axes: chart.axes.with_annotation_support(AnnotationSupport::VerticalRules),
        hover_source: ChartHoverSource::Curves { name_suffix: " gradient" },
        ..chart
    }
}
