//! Resolves the outcomes of `rewards`: a named distribution, a list of values, or rows.

use itertools::Itertools;

use super::options::Rewards;
use crate::analysis::{Distribution, OutcomeDistribution};
use crate::data::{PredictionReader, Predictions};
use crate::error::{Domain, Metric, PREDICTED};
use crate::failure::{Result, bail_usage};
use crate::grid::ScaledAxis;
use crate::message::Message;
use crate::plots::common::plot_data::PlotData;
use crate::style::NumberFormat;
use crate::util::text::{self, join_with_and};

const DEFAULT_DISTRIBUTION: Distribution = Distribution::Gamma { shape: 2.0, scale: 50.0 };
const DEFAULT_PROBABILITY_DISTRIBUTION: Distribution = Distribution::Bernoulli { probability: 0.3 };
/// For a spread, unless the user has set the prediction.
const DEFAULT_SPREAD_DISTRIBUTION: Distribution = Distribution::Normal { mean: 0.0, sd: 2.0 };
/// The probabilities of −1 and 1.
const DEFAULT_SIGN_PROBABILITIES: [f64; 2] = [0.3, 0.7];
const MAX_LISTED_VALUES: usize = 10;

pub struct OutcomeSource<'a> {
    pub outcomes: OutcomeDistribution,
    /// A sentence that states what the outcomes are.
    pub description: String,
    pub bar_axis_title: &'static str,
    pub notes: Vec<Message>,
    data: Option<PlotData<'a>>,
    /// The `values` option.
    explicit_values: &'a [f64],
}

impl<'a> OutcomeSource<'a> {
    pub fn from_plot(
        plot: &'a Rewards,
        metrics: &[Metric],
        provided_rows: Option<&'a Predictions<'a>>,
    ) -> Result<Self> {
        let values = &plot.values[..];
        if provided_rows.is_some() && (plot.dist.is_some() || !values.is_empty()) {
            bail_usage!("the figure has both rows and other outcomes. Give one of them.");
        }
        let reader = PredictionReader::new(&plot.reading);
        let files = plot.data.as_slice();
        let read_files = || reader.read_actuals(&files[0]);
        if let Some(data) = PlotData::load_with(provided_rows, files, reader, read_files)? {
            if data.predictions.weights().is_some() {
                metrics.iter().try_for_each(|metric| metric.validate_accepts_weights("weights"))?;
            }
            return Self::from_data(data);
        }
        let has_sign_domain = |metric: &Metric| metric.domain() == Some(Domain::Signs);
        let (outcomes, description) = match values {
            [] if plot.dist.is_none() && metrics.iter().any(has_sign_domain) => (
                OutcomeDistribution::from_values(&[-1.0, 1.0], Some(&DEFAULT_SIGN_PROBABILITIES)),
                format!(
                    "The outcome is 1 with probability {}, and otherwise −1.",
                    DEFAULT_SIGN_PROBABILITIES[1]
                ),
            ),
            [] => {
                for metric in metrics {
                    metric.validate_accepts_weights("the probabilities of a distribution")?;
                }
                let are_probabilities =
                    metrics.iter().any(|metric| metric.properties().has_probability_domain);
                let default_distribution = if are_probabilities {
                    DEFAULT_PROBABILITY_DISTRIBUTION
                } else if plot.optimizes_spread() && !plot.variables.is_set(PREDICTED) {
                    DEFAULT_SPREAD_DISTRIBUTION
                } else {
                    DEFAULT_DISTRIBUTION
                };
                let distribution = plot.dist.unwrap_or(default_distribution);
                (distribution.into(), format!("The outcome follows {distribution}."))
            }
            _ => (OutcomeDistribution::from_values(values, None), describe_values(values)),
        };
        Ok(Self {
            outcomes,
            description,
            bar_axis_title: "Probability",
            notes: Vec::new(),
            data: None,
            explicit_values: values,
        })
    }

    fn from_data(data: PlotData<'a>) -> Result<Self> {
        let (actual, weights) = (data.predictions.actual(), data.predictions.weights());
        if weights.is_some_and(|weights| weights.iter().all(|weight| *weight == 0.0)) {
            return Err(data.predictions.metadata.zero_weights_error());
        }
        let weight_suffix = if weights.is_some() { ", weighted" } else { "" };
        Ok(Self {
            outcomes: OutcomeDistribution::from_values(actual, weights),
            description: format!(
                "The outcomes are the actual values of {}{weight_suffix}.",
                text::format_row_count(actual.len() as u64)
            ),
            bar_axis_title: if weights.is_some() { "Share of weight" } else { "Share of rows" },
            notes: data.notes.clone(),
            data: Some(data),
            explicit_values: &[],
        })
    }

    pub fn has_integer_outcomes(&self) -> bool {
        let OutcomeDistribution::Discrete { distribution, .. } = &self.outcomes else {
            return false;
        };
        distribution.values.iter().all(|value| value.fract() == 0.0)
    }

    /// Whether the outcomes are a list, and not a distribution.
    pub fn is_empirical(&self) -> bool {
        self.data.is_some() || !self.explicit_values.is_empty()
    }

    /// Returns sentences on the rows or values that the figure does not show. `axis` is that of the
    /// outcomes, if they are drawn.
    pub fn describe_excluded_outcomes(&self, axis: Option<&ScaledAxis>) -> Vec<String> {
        let values =
            self.data.as_ref().map_or(self.explicit_values, |data| data.predictions.actual());
        let is_off_axis = |value: &&f64| axis.is_some_and(|axis| !axis.contains(**value));
        let off_axis_sentence = match values.iter().filter(is_off_axis).count() {
            0 => None,
            1 => Some("One lies beyond the axis, and still counts.".to_owned()),
            count => Some(format!(
                "{} lie beyond the axis, and still count.",
                text::format_count(count as u64)
            )),
        };
        let exclusions = self.data.iter().flat_map(|data| &data.exclusion_notes).collect_vec();
        let exclusions = (!exclusions.is_empty())
            .then(|| format!("Left out: {}.", exclusions.iter().join("; ")));
        off_axis_sentence.into_iter().chain(exclusions).collect()
    }
}

fn describe_values(values: &[f64]) -> String {
    match values {
        [value] => format!("The outcome is always {}.", NumberFormat::Plain.format_exact(*value)),
        _ if values.len() > MAX_LISTED_VALUES => {
            format!(
                "The outcome is one of {} equally likely values.",
                text::format_count(values.len() as u64)
            )
        }
        _ => format!(
            "The outcome is one of {}, each equally likely.",
            join_with_and(values.iter().map(|value| NumberFormat::Plain.format_exact(*value)))
        ),
    }
}
