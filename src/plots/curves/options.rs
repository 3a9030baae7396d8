//! The options of `curves`.

use itertools::Itertools;

use crate::analysis::{Against, Shortfall};
use crate::error::{
    ACTUAL, Domain, Metric, PREDICTED, SIGMA, VariableName, WIDTH, is_bound_or_quantile,
};
use crate::grid::{Range, Scale};
use crate::message::OptionRef;
use crate::option::options;
use crate::options::{
    Limits, PageOptions, SuppliedVariable, TextOptions, VariableOptions, VariableSources,
};
use crate::plots::definition::{PlotMetadata, define_plot};

/// The spreads that are held by default.
const DEFAULT_SIGMA: f64 = 1.0;
const DEFAULT_WIDTH: f64 = 2.0;

options! {
    /// Several metrics' loss curves on one panel.
    pub struct Curves {
        /// Metrics or formulas
        metric: Vec<Metric> = "mse mae huber" [with_short_flag('m').into_positional()],
        /// The variable on the horizontal axis
        against: Option<Against> = "residual, or margin for a classification loss, or actual if p is set"
            [with_usage("residual, predicted, actual, margin or any other name")],
        /// The actual value to hold
        at: Option<f64> = "10, or more for a wide tolerance, or 1 for classification" [with_placeholder("A")],
        /// With `against = actual` or a named variable, the miss to hold: actual − predicted
        miss: Option<Shortfall> = "1, or 10% if 1 is inside a tolerance" [with_usage("as an amount or a percentage")],
        /// The horizontal axis
        range: Option<Range> = "suits the metrics" [with_usage("such as -3:3")],
        /// The scale of the horizontal axis
        scale: Option<Scale> = "linear",
        /// Add a panel with each gradient with respect to the prediction, or to the margin or named variable on the axis
        gradient: bool,
        /// Scale each curve to 1 at this value on the axis
        normalize: Option<f64> [with_placeholder("X")],
        /// Label each curve with its error at these values on the axis
        mark: Vec<f64> [with_placeholder("X,…")],
        /// The range of errors to show
        limits: Option<Limits>,
    }
    with variables: VariableOptions, text: TextOptions, page: PageOptions;
}

define_plot! {
    Curves::new(metrics),
    metadata: PlotMetadata {
        name: "curves",
        summary: "Draw several metrics' loss curves on one panel",
        examples: &[
            "mse mae huber --gradient",
            "rmsle --against actual --miss 1 --mark 2,15",
            "huber:0.5,1,2",
            "'cost = pmax(abs(a-p) - band, 0)' --set band=0,10,20",
            "zero-one hinge logistic exponential",
            "crps gaussian-nll --against actual --set p=0 --set sigma=1",
        ],
        metric_count_range: 1..=10,
        default_metrics: "mse,mae,huber",
        validate_metric: Metric::validate_has_surface,
    },
    variable_sources: describe_variable_sources,
    resolve_variables: add_default_forecast,
}

impl Curves {
    /// Returns the `against` option, or a default that suits the metrics and the constants.
    pub(super) fn resolve_against(&self) -> Against {
        let margin = Against::Margin.to_variable_name();
        let is_margin_loss = |metric: &Metric| {
            has_sign_domain(metric)
                || (metric.can_bind(&margin) && !self.variables.is_set(margin.as_str()))
        };
        let is_actual_held = self.at.is_some() || self.variables.is_set(ACTUAL);
        let has_fixed_bounds = self.metric.iter().any(Metric::has_known_forecast)
            && self.variables.set.iter().any(|entry| is_bound_or_quantile(entry.name.as_str()));
        let is_forecast_held = has_fixed_bounds || self.variables.is_set(PREDICTED);
        match &self.against {
            Some(against) => against.clone(),
            None if is_forecast_held && !is_actual_held => Against::Actual,
            None if self.metric.iter().any(is_margin_loss) => Against::Margin,
            None => Against::Residual,
        }
    }
}

/// Whether the metric's actual values are −1 and 1.
pub(super) fn has_sign_domain(metric: &Metric) -> bool {
    metric.domain() == Some(Domain::Signs)
}

/// Holds each unbound spread of a known forecast. Against the actual value, that forecast is centred
/// on zero unless `p` or the miss is given.
fn add_default_forecast(plot: &Curves) -> VariableOptions {
    let against = plot.resolve_against();
    let mut variables = plot.variables.clone();
    let metrics = plot.metric.iter().filter(|metric| metric.has_known_forecast()).collect_vec();
    for metric in &metrics {
        let set_names = variables.set.iter().map(|entry| entry.name.clone());
        let bound_names = set_names.chain([against.to_variable_name()]).collect_vec();
        if let Some(name) = metric.find_unbound_spread(&bound_names) {
            let value = if name == SIGMA { DEFAULT_SIGMA } else { DEFAULT_WIDTH };
            variables.set.push((name.as_str(), value).into());
        }
    }
    let reads_prediction =
        |metric: &&Metric| variables.is_set(WIDTH) || metric.can_bind(&VariableName::predicted());
    if against == Against::Actual
        && plot.miss.is_none()
        && !variables.is_set(PREDICTED)
        && metrics.iter().any(reads_prediction)
    {
        variables.set.push((PREDICTED, 0.0).into());
    }
    variables
}

fn describe_variable_sources(plot: &Curves) -> VariableSources<'_> {
    let against = plot.resolve_against();
    let is_named = matches!(against, Against::Variable(_));
    // A metric need not read `a` or `p`, so their options matter only if they conflict with `set`.
    let supply = |name: VariableName, key| {
        let is_set = plot.variables.is_set(name.as_str())
            || (name.determines_prediction() && plot.variables.is_set(PREDICTED));
        SuppliedVariable { option: (is_named || is_set).then(|| OptionRef::new(key)), name }
    };
    let supplied = [
        Some(supply(against.to_variable_name(), "against")),
        plot.at.map(|_| supply(VariableName::actual(), "at")),
        plot.miss.map(|_| supply(VariableName::predicted(), "miss")),
    ];
    VariableSources {
        supplied: supplied.into_iter().flatten().collect(),
        optional: vec![VariableName::actual(), VariableName::predicted()],
        axis_option: Some(OptionRef::new("against")),
        ..VariableSources::default()
    }
}
