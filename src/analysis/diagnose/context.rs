//! The inputs that the tests of a diagnosis share.

use super::link_function::LinkFunction;
use super::mean_test::MeanEstimate;
use super::rare_outcomes::RareOutcomes;
use super::row_costs::RowCost;
use super::row_order::OrderedRows;
use super::sample::PredictionSample;
use crate::analysis::compare::clustering::RowClustering;
use crate::data::Predictions;
use crate::error::Metric;

/// At this many rows, the sampling error of calibration is too small to see.
const MAX_SAMPLE_ROWS: usize = 40_000;

pub struct DiagnosisContext<'a> {
    pub metric: &'a Metric,
    pub rows: &'a Predictions<'a>,
    pub ordered_rows: OrderedRows<'a>,
    /// A stratified sample of all the rows.
    pub sample: PredictionSample,
    /// The scale on which predictions stay in the metric's domain.
    pub link: LinkFunction,
    pub row_cost: Option<RowCost<'a>>,
    pub rare_outcomes: Option<RareOutcomes>,
    /// Whether the predictions are probabilities, by the metric's domain or by the rows' values.
    pub has_probabilities: bool,
}

impl<'a> DiagnosisContext<'a> {
    pub fn new(metric: &'a Metric, rows: &'a Predictions<'a>) -> Self {
        let ordered_rows = OrderedRows::new(rows);
        let sample = ordered_rows.sample_range(0..rows.len(), MAX_SAMPLE_ROWS);
        let has_probabilities = metric.properties().has_probability_domain
            || (rows.actual.iter().all(|value| *value == 0.0 || *value == 1.0)
                && rows.predicted[0].iter().all(|value| (0.0..=1.0).contains(value)));
        Self {
            metric,
            rows,
            ordered_rows,
            link: LinkFunction::for_metric(metric, rows),
            row_cost: RowCost::new(metric, &sample),
            rare_outcomes: RareOutcomes::detect(&sample.actual),
            has_probabilities,
            sample,
        }
    }

    /// Whether `sample` has enough nonzero outcomes for a test.
    pub fn has_enough_outcomes(&self, sample: &PredictionSample) -> bool {
        self.rare_outcomes.is_none_or(|outcomes| outcomes.has_enough_in(sample))
    }

    /// Estimates the mean of each of `columns`, which have a value for each row of `sample`.
    pub fn estimate_means<const N: usize>(
        &self,
        sample: &PredictionSample,
        columns: [&[f64]; N],
    ) -> [MeanEstimate; N] {
        let clustering = RowClustering::from_subset(self.rows, &sample.row_indices);
        columns.map(|values| MeanEstimate::new(values, sample.weights.as_deref(), &clustering))
    }
}
