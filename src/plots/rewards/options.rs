//! The options of `rewards`.

use itertools::Itertools;

use crate::analysis::{Against, Distribution};
use crate::data::{DataOptions, Input};
use crate::error::{Metric, VariableName};
use crate::grid::{Range, Scale};
use crate::message::OptionRef;
use crate::option::options;
use crate::options::{
    Limits, PageOptions, SuppliedVariable, TextOptions, VariableOptions, VariableSources,
};
use crate::plots::definition::{PlotMetadata, define_plot};

options! {
    /// Which one forecast each metric prefers when the outcome is uncertain.
    pub struct Rewards {
        /// Metrics or formulas
        metric: Vec<Metric> = "mae rmse mape" [with_short_flag('m').into_positional()],
        /// The distribution of the outcome
        dist: Option<Distribution> = "gamma:2,50, or bernoulli:0.3 for probabilities, or normal:0,2 for a spread with no p"
            [with_conflict_group("the outcomes")],
        /// Equally likely outcomes
        values: Vec<f64> [
            with_placeholder("X,…")
                .with_usage("such as 1,2,3,4,5,6")
                .with_conflict_group("the outcomes")
        ],
        /// Take the outcomes from a file's actual values
        data: Option<Input> [with_conflict_group("the outcomes")],
        /// The variable whose best value is found
        against: Option<Against> = "predicted, or a forecast's sigma or width" [with_usage("such as sigma")],
        /// Plot the expected score itself, and not its excess over the best
        absolute: bool,
        /// The horizontal axis
        range: Option<Range> = "the usual outcomes and the best forecasts",
        /// The scale of the horizontal axis
        scale: Option<Scale> = "linear, or log if the outcomes span many decades",
        /// The vertical range of the curves
        limits: Option<Limits> = "up to 100%, or all of an absolute score" [with_usage("such as 0:50%")],
    }
    with reading: DataOptions, variables: VariableOptions, text: TextOptions, page: PageOptions;
}

define_plot! {
    Rewards::new(metrics),
    metadata: PlotMetadata {
        name: "rewards",
        summary: "Show which one forecast each metric prefers when the outcome is uncertain",
        examples: &["mae rmse mape --dist gamma:2,50", "mae rmse --values 1,2,3,4,5,6",
            "crps gaussian-nll --dist normal:0,2 --set p=0 --against sigma",
            "'nll = log(s) + (a-p)^2/(2*s^2)' --dist normal:0,2 --set p=0 --against s"],
        metric_count_range: 1..=10,
        default_metrics: "mae,rmse,mape",
        validate_metric: Metric::validate_has_surface,
    },
    variable_sources: describe_variable_sources,
}

impl Rewards {
    /// Returns the `against` option, or else the spread that all the metrics leave unbound, or else
    /// the prediction.
    pub(super) fn resolve_against(&self) -> Against {
        self.against.clone().unwrap_or_else(|| {
            let set_names = self.variables.set.iter().map(|entry| entry.name.clone()).collect_vec();
            let mut spreads =
                self.metric.iter().map(|metric| metric.find_unbound_spread(&set_names));
            let spread = spreads.all_equal_value().ok().flatten();
            spread.map_or(Against::Predicted, |name| name.as_str().into())
        })
    }

    /// Returns the variable that is optimized, unless it is the prediction.
    pub(super) fn find_named_variable(&self) -> Option<VariableName> {
        let against = self.resolve_against();
        (against != Against::Predicted).then(|| against.to_variable_name())
    }

    /// Whether the variable that is optimized is the spread of one of the metrics.
    pub(super) fn optimizes_spread(&self) -> bool {
        let name = self.resolve_against().to_variable_name();
        self.metric.iter().any(|metric| metric.has_spread_variable(&name))
    }
}

fn describe_variable_sources(plot: &Rewards) -> VariableSources<'_> {
    let option = OptionRef::new("against");
    let mut supplied = SuppliedVariable::list_defaults();
    if let Some(name) = plot.find_named_variable() {
        supplied[1] =
            SuppliedVariable { name, option: plot.against.as_ref().map(|_| option.clone()) };
    }
    let axis_option = plot.against.is_none().then_some(option);
    let optional = Vec::from_iter(plot.optimizes_spread().then(VariableName::predicted));
    VariableSources { supplied, optional, axis_option, ..VariableSources::default() }
}
