//! The panels of `rewards`: the distribution of the outcomes, and the chart of scores.

use itertools::Itertools;
use kurbo::{Point, Vec2};

use super::distribution_layer::build_distribution_mark;
use super::options::Rewards;
use super::outcome_source::OutcomeSource;
use super::score_curve::{ScoreCurve, clip_best_interval};
use crate::analysis::{BestForecast, format_variable_symbol};
use crate::error::{Best, Metric};
use crate::grid::{Scale, ScaledAxis};
use crate::numeric::decimal::compute_nice_range;
use crate::options::{Limits, Part};
use crate::plots::common::autoscale::{compute_y_limits, find_robust_peak};
use crate::plots::common::labels::{format_curve_label, format_quantity_name, is_one_family};
use crate::render::guides::annotations::AnnotationSupport;
use crate::render::guides::axes2d::{Axes2d, AxisSpec, format_axis_title};
use crate::render::guides::callouts::Callout;
use crate::render::panel_facts::PanelFacts;
use crate::render::panels::distribution::{DistributionPanel, ForecastMarker};
use crate::render::panels::line_chart::{ChartHoverSource, LineChartPanel, LineSeries};
use crate::report::rewards::{choose_display_digits, choose_forecast_format, format_forecast};
use crate::style::{NumberFormat, SeriesOrder};

/// Leaves space above the highest profit for its label.
const PEAK_PADDING_FACTOR: f64 = 1.3;
/// The significant digits of a score, as in the table.
const SCORE_DIGITS: usize = 5;

pub struct PanelBuilder<'a, 'rows> {
    pub plot: &'a Rewards,
    pub source: &'a OutcomeSource<'rows>,
    /// The axis of the forecasts.
    pub axis: ScaledAxis,
    pub metrics: &'a [Metric],
    /// One for each metric.
    pub best_forecasts: &'a [BestForecast],
    pub curves: &'a [ScoreCurve],
}

impl PanelBuilder<'_, '_> {
    /// Whether the forecasts are predictions, and so share an axis with the outcomes.
    fn are_predictions(&self) -> bool {
        self.metrics[0].has_default_arguments()
    }

    pub fn has_maximized_score(&self) -> bool {
        self.metrics.iter().any(|metric| metric.best() == Best::Highest)
    }

    fn build_outcome_axes(&self, axis: ScaledAxis, name: &str, y_axis: AxisSpec) -> Axes2d {
        let text = &self.plot.text;
        let x_title = format_axis_title(&text.x_label, name, axis.scale);
        let axes = Axes2d::new(AxisSpec::new(axis, text.value_unit(), x_title), y_axis);
        Axes2d { has_integer_x_ticks: self.source.has_integer_outcomes(), ..axes }
    }

    pub fn build_facts(&self) -> Vec<PanelFacts> {
        let limits = self.choose_limits();
        let build = |metric| {
            let facts = PanelFacts::from_shared_axis(metric, &self.axis, limits);
            if self.are_predictions() {
                return facts;
            }
            PanelFacts { actual: [f64::NAN; 2], predicted: [f64::NAN; 2], ..facts }
        };
        self.metrics.iter().map(build).collect()
    }

    /// Draws the outcomes on `outcome_axis`, with the best forecasts if they are predictions.
    pub fn build_distribution_panel(&self, outcome_axis: ScaledAxis) -> DistributionPanel {
        let digits = choose_display_digits(self.best_forecasts);
        let markers = self.best_forecasts.iter().enumerate().filter_map(|(series_index, best)| {
            Some(ForecastMarker {
                series_index,
                x_range: clip_best_interval(best, &outcome_axis)?,
                name: format_curve_label(&best.metric, self.metrics),
                value_text: format_forecast(best, digits)?,
            })
        });
        let has_markers = self.are_predictions() && self.plot.text.is_visible(Part::Marks);
        let (distribution, y_axis) = build_distribution_mark(self.source, &outcome_axis);
        let axes = self.build_outcome_axes(outcome_axis, "Outcome", y_axis);
        DistributionPanel {
            axes: axes.with_annotation_support(AnnotationSupport::VerticalRules),
            distribution,
            forecast_markers: markers.filter(|_| has_markers).collect(),
            series_order: SeriesOrder::from_metrics(self.metrics),
            facts: Vec::new(),
        }
    }

    fn choose_limits(&self) -> (f64, f64) {
        if let Some(Limits { lo, hi }) = self.plot.limits {
            return (lo, hi);
        }
        if self.plot.absolute {
            let curves = self.curves.iter().map(|score| score.curve.clone()).collect_vec();
            let scores = self.list_visible_bests().map(|(_, point)| point.y).collect_vec();
            let (lo, hi) = compute_y_limits(&curves, &self.axis, &scores);
            // The losses of poor forecasts would flatten the peak of a profit.
            let are_profits = self.metrics.iter().all(|metric| metric.best() == Best::Highest)
                && !scores.is_empty()
                && scores.iter().all(|score| *score > 0.0);
            if !are_profits {
                return (lo, hi);
            }
            let peak = scores.iter().copied().fold(0.0, f64::max);
            return compute_nice_range(lo.max(-peak), PEAK_PADDING_FACTOR * peak, 8);
        }
        let peaks = self.curves.iter().map(|score| find_robust_peak(&score.curve, &self.axis, 1.0));
        match peaks.fold(0.0, f64::max) {
            peak if peak > 1e-9 && peak < 1.0 => compute_nice_range(0.0, peak, 6),
            _ => (0.0, 1.0),
        }
    }

    /// The height of a curve at its best forecast.
    fn get_best_y(&self, best: &BestForecast) -> f64 {
        best.score.filter(|_| self.plot.absolute).unwrap_or_default()
    }

    /// Iterates over the best forecasts that are on the axis, each with its point on the chart.
    fn list_visible_bests(&self) -> impl Iterator<Item = (&BestForecast, Point)> {
        self.best_forecasts.iter().filter_map(|best| {
            let [start, end] = clip_best_interval(best, &self.axis)?;
            Some((best, Point::new(start.midpoint(end), self.get_best_y(best))))
        })
    }

    fn build_y_axis(&self) -> AxisSpec {
        let (lo, hi) = self.choose_limits();
        let display = self.metrics[0].display();
        let has_own_name = is_one_family(self.metrics)
            && display.name.is_some()
            && display.catalogue_name.is_none();
        let title = match self.plot.absolute {
            true if has_own_name => format!("Expected {}", format_quantity_name(self.metrics)),
            true => "Expected score".to_owned(),
            false if self.has_maximized_score() => "Relative shortfall".to_owned(),
            false => "Relative excess loss".to_owned(),
        };
        let format = if self.plot.absolute {
            self.metrics.iter().map(NumberFormat::for_errors).all_equal_value().unwrap_or_default()
        } else {
            NumberFormat::Percent
        };
        let title = format_axis_title(&self.plot.text.y_label, &title, Scale::Linear);
        AxisSpec::new(ScaledAxis::from_bounds(lo, hi, Scale::Linear), format, title)
    }

    /// Labels each optimum with its value, unless the other panel does, and with an absolute score.
    fn build_callouts(&self, symbol: &str) -> Vec<Callout> {
        let digits = choose_display_digits(self.best_forecasts);
        let callouts = self.list_visible_bests().filter_map(|(best, anchor)| {
            let value = format_forecast(best, digits)?;
            let score =
                NumberFormat::for_errors(&best.metric).format_significant(anchor.y, SCORE_DIGITS);
            let text = match (self.are_predictions(), self.plot.absolute) {
                (true, false) => return None,
                (true, true) => score,
                (false, false) => format!("{symbol} = {value}"),
                (false, true) => format!("{score} at {symbol} = {value}"),
            };
            Some(Callout {
                preferred_direction: Vec2::new(0.0, -1.0),
                is_required: false,
                ..Callout::new(anchor, text)
            })
        });
        callouts.unique_by(|callout| callout.text.clone()).collect()
    }

    pub fn build_score_chart(&self) -> LineChartPanel {
        let text = &self.plot.text;
        let symbol = format_variable_symbol(self.metrics, &self.metrics[0].arguments()[1]);
        let axes = if self.are_predictions() {
            self.build_outcome_axes(self.axis, "Forecast", self.build_y_axis())
        } else {
            let x_title = format_axis_title(&text.x_label, &symbol, self.axis.scale);
            let x_format = choose_forecast_format(&self.metrics[0]);
            Axes2d::new(AxisSpec::new(self.axis, x_format, x_title), self.build_y_axis())
        };
        let has_marks = text.is_visible(Part::Marks);
        let series = self.curves.iter().map(|ScoreCurve { metric_index, curve, .. }| {
            let best = &self.best_forecasts[*metric_index];
            let label = format_curve_label(&best.metric, self.metrics);
            let mut series =
                LineSeries::from_series_index(*metric_index, curve.points.clone(), label);
            if has_marks {
                let endpoints = best.interval.map_or(Vec::from_iter(best.forecast), Vec::from);
                let y = self.get_best_y(best);
                series.marker_points = endpoints.into_iter().map(|x| Point::new(x, y)).collect();
            }
            series
        });
        let mut callouts = self.build_callouts(&symbol);
        callouts.retain(|callout| has_marks && axes.y.contains(callout.anchor.y));
        let name_suffix = match (self.plot.absolute, self.has_maximized_score()) {
            (true, _) => "",
            (false, true) => " shortfall",
            (false, false) => " excess loss",
        };
        LineChartPanel {
            callouts,
            // With two panels, the upper one sets the colours of both.
            series_order: if self.are_predictions() {
                SeriesOrder::default()
            } else {
                SeriesOrder::from_metrics(self.metrics)
            },
            facts: self.build_facts(),
            hover_source: ChartHoverSource::Curves { name_suffix },
            ..LineChartPanel::new(axes, series.collect())
        }
    }
}
