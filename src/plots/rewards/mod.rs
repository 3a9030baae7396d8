//! Which one forecast each metric prefers when the outcome is uncertain.

mod captions;
mod distribution_layer;
mod options;
mod outcome_moments;
mod outcome_source;
mod panel_builder;
mod score_curve;
mod variable_axis;

pub use options::Rewards;

use itertools::Itertools;

use super::common::labels::join_nonempty_lines;
use super::definition::PlotDefinition;
use super::plot::{InapplicableOption, Plot};
use crate::analysis::{Against, BestForecasts};
use crate::data::Predictions;
use crate::error::{Metric, VariableName};
use crate::failure::{Result, bail_usage};
use crate::grid::ScaledAxis;
use crate::message::{OptionRef, message};
use crate::option::OptionGroup;
use crate::options::Part;
use crate::output::{Findings, PlotOutput};
use crate::render::layout::{AspectRatio, FigureSpec, PanelSpec};
use crate::render::panels::distribution::DistributionPanel;
use crate::report::forecast::describe_widths;
use crate::util::parallel;
use distribution_layer::build_default_axis;
use outcome_moments::OutcomeMoments;
use outcome_source::OutcomeSource;
use panel_builder::PanelBuilder;
use score_curve::ScoreCurve;
use variable_axis::build_variable_axis;

impl Findings for BestForecasts {
    fn json(&self) -> serde_json::Value {
        serde_json::json!(self)
    }

    fn summary(&self) -> Option<String> {
        Some(self.to_string())
    }
}

impl Plot for Rewards {
    fn validate_axes(&self) -> Result<()> {
        build_explicit_axis(self).map(drop)
    }

    fn find_inapplicable_options(&self) -> Vec<InapplicableOption> {
        let has_other_outcomes = self.dist.is_some() || !self.values.is_empty();
        let options = self.reading.explicit_options().into_iter().filter_map(|option| {
            let reason = match option.key {
                "predicted_col" | "truth" | "id_col" | "model_col" => {
                    "has no effect on rewards, which reads only actual values.".into()
                }
                _ if has_other_outcomes => message!(
                    "has no effect unless the outcomes come from {data}.",
                    data = OptionRef::new("data")
                ),
                _ => return None,
            };
            Some(InapplicableOption { option, reason })
        });
        let mut options = options.collect_vec();
        if let Some(against @ (Against::Actual | Against::Residual | Against::Margin)) =
            &self.against
        {
            let reason = message!(
                "expects the prediction or a named variable, got `{name}`, which depends on the outcome.",
                name = against.name().to_owned()
            );
            options.extend(InapplicableOption::from_explicit_options(self, &["against"], reason));
        }
        options
    }

    fn build(&self, rows: Option<&Predictions>) -> Result<PlotOutput> {
        let metrics = self.resolve_metrics()?;
        validate_metrics(self, &metrics)?;
        let source = OutcomeSource::from_plot(self, &metrics, rows)?;
        let variable = self.find_named_variable();
        let moments = self
            .optimizes_spread()
            .then(|| OutcomeMoments::from_outcomes(&source.outcomes))
            .flatten();
        let metrics = match moments {
            Some(moments) => {
                metrics.iter().map(|metric| moments.bind_prediction(metric)).try_collect()?
            }
            None => metrics,
        };
        let metrics = bind_forecast_argument(metrics, variable.as_ref())?;
        let explicit_axis = build_explicit_axis(self)?;
        let can_exclude_negative_values = explicit_axis.is_none_or(|axis| axis.lo >= 0.0);
        let optima = parallel::map(&metrics, |metric| {
            source.outcomes.optimize_forecast(metric, can_exclude_negative_values)
        });
        let best_forecasts = optima.iter().map(|optimum| optimum.best.clone()).collect_vec();
        let axis = match (explicit_axis, &variable) {
            (Some(axis), _) => axis,
            (None, None) => build_default_axis(&source, &best_forecasts, self.scale)?,
            (None, Some(_)) => {
                build_variable_axis(&metrics, &optima, self.scale.unwrap_or_default())?
            }
        };
        let build_curve =
            if self.absolute { ScoreCurve::from_expected_score } else { ScoreCurve::from_regret };
        let curves = parallel::map(optima.iter().enumerate(), |(index, optimum)| {
            build_curve(index, optimum, &axis, &best_forecasts)
        });
        let curves = curves.into_iter().flatten().collect_vec();
        // A named variable has an axis of its own, so the outcomes are drawn only if no curve is.
        let outcome_axis = match variable {
            None => Some(axis),
            Some(_) if curves.is_empty() => Some(build_default_axis(&source, &[], None)?),
            Some(_) => None,
        };

        let builder = PanelBuilder {
            plot: self,
            source: &source,
            axis,
            metrics: &metrics,
            best_forecasts: &best_forecasts,
            curves: &curves,
        };
        let verdict = moments.and_then(|moments| moments.describe_honest_metrics(&best_forecasts));
        let verdict = self.text.keep_if_visible(Part::Verdict, verdict.unwrap_or_default());
        let mut remarks = describe_widths(&metrics);
        remarks.extend(source.describe_excluded_outcomes(outcome_axis.as_ref()));
        remarks.extend(captions::collect_remarks(&builder, &optima));
        let alt_text = captions::format_alt_text(&builder, outcome_axis.as_ref());
        let alt_text = [&alt_text, &verdict]
            .into_iter()
            .chain(&remarks)
            .filter(|text| !text.is_empty())
            .join(" ");
        let (panels, aspect_ratio) = build_panels(&builder, outcome_axis);
        let figure = FigureSpec {
            title: captions::format_title(&metrics, &best_forecasts),
            subtitle: join_nonempty_lines([captions::format_subtitle(&source, &metrics), verdict]),
            alt_text,
            disclosures: remarks,
            is_stacked: true,
            ..FigureSpec::new(panels, AspectRatio::Preferred(aspect_ratio))
        };
        let findings = BestForecasts { against: self.resolve_against(), best: best_forecasts };
        let summary = findings.to_string().into();
        let mut notes = source.notes.clone();
        notes.extend(captions::describe_excluded_values(&optima).map(Into::into));
        Ok(PlotOutput::new(figure, notes).with_findings(findings, Some(summary)))
    }
}

fn validate_metrics(plot: &Rewards, metrics: &[Metric]) -> Result<()> {
    if plot.absolute && !metrics.iter().map(Metric::is_percent).all_equal() {
        bail_usage!(
            "{absolute}: expected scores that can share an axis, got percentages and plain units. \
             Draw them separately.",
            absolute = OptionRef::new("absolute")
        );
    }
    metrics.iter().try_for_each(Metric::validate_scorable)
}

/// Makes `variable` the second argument of each of `metrics`, in place of the prediction.
fn bind_forecast_argument(
    metrics: Vec<Metric>,
    variable: Option<&VariableName>,
) -> Result<Vec<Metric>> {
    let Some(variable) = variable else { return Ok(metrics) };
    let prediction = VariableName::predicted();
    if metrics.iter().any(|metric| metric.can_bind(&prediction)) {
        bail_usage!(
            "the outcomes have no finite variance, so `p` has no default. Give it a value with {set}.",
            set = OptionRef::with_value("set", "p=VALUE")
        );
    }
    let arguments = [VariableName::actual(), variable.clone()];
    metrics.iter().map(|metric| metric.with_arguments(arguments.clone())).collect()
}

/// Returns the panels, and the aspect ratio of each.
fn build_panels(builder: &PanelBuilder, outcome_axis: Option<ScaledAxis>) -> (Vec<PanelSpec>, f64) {
    let build_chart = || PanelSpec::new(builder.build_score_chart());
    match outcome_axis.map(|axis| builder.build_distribution_panel(axis)) {
        None => (vec![build_chart()], 0.58),
        Some(panel) if builder.curves.is_empty() => {
            (vec![PanelSpec::new(DistributionPanel { facts: builder.build_facts(), ..panel })], 0.5)
        }
        Some(panel) => (vec![PanelSpec::new(panel), build_chart()], 0.29),
    }
}

fn build_explicit_axis(plot: &Rewards) -> Result<Option<ScaledAxis>> {
    let axis = plot.range.map(|range| ScaledAxis::new(range, plot.scale.unwrap_or_default(), None));
    axis.transpose().map_err(|failure| failure.with_context(OptionRef::new("range")))
}
