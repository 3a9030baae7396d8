//! The score of predicting one constant for every row.

use itertools::{Itertools, chain};

use super::sample::PredictionSample;
use crate::analysis::chunks::par_map_chunks;
use crate::analysis::forecast::best_constant::{Constant, find_best_constant};
use crate::analysis::forecast::empirical_distribution::EmpiricalDistribution;
use crate::analysis::score::accumulator::metric::MetricAccumulator;
use crate::data::Predictions;
use crate::error::Metric;
use crate::numeric::minimize::minimize_scalar;
use crate::numeric::sampling::stratified_sample_indices;

/// For a metric that reads columns, the search uses at most this many rows and scan points.
const MAX_SEARCH_ROWS: usize = 4000;
const MAX_SCAN_POINTS: usize = 2000;

/// The part of the rows on which a constant's score depends.
#[derive(Debug)]
pub enum ConstantScorer {
    Actuals(EmpiricalDistribution),
    /// A sample of whole rows, for a metric that reads other columns.
    Rows(PredictionSample),
}

impl ConstantScorer {
    pub fn new(metric: &Metric, rows: &Predictions) -> Self {
        if metric.list_column_variables().is_empty() {
            let actuals = EmpiricalDistribution::new(&rows.actual, rows.weights());
            return Self::Actuals(actuals.merge_duplicates());
        }
        let indices = stratified_sample_indices(rows.len(), MAX_SEARCH_ROWS);
        Self::Rows(PredictionSample::from_rows(rows, indices))
    }

    /// Returns the best constant with its score on all the `rows`, or `None` if there is none.
    pub fn find_best_constant(&self, metric: &Metric, rows: &Predictions) -> Option<Constant> {
        let sample = match self {
            Self::Actuals(actuals) => return find_best_constant(actuals, metric),
            Self::Rows(sample) => sample,
        };
        let scan_points = generate_scan_points(sample);
        let span = (scan_points.last()? - scan_points[0]).max(1e-6);
        let compute_cost = |value| sample.compute_cost(metric, &vec![value; sample.len()]);
        let value = minimize_scalar(&compute_cost, scan_points, span)?.x;
        let accumulators = par_map_chunks(rows.len(), |chunk| {
            accumulate_constant(metric, &PredictionSample::from_rows(rows, chunk), value)
        });
        let score = MetricAccumulator::merge_all(metric, accumulators.iter()).into_score(metric);
        score.is_finite().then_some(Constant { value, score })
    }

    /// Returns a fast approximation of a constant's score, which is exact for few rows.
    pub fn make_score_function<'a>(
        &'a self,
        metric: &'a Metric,
    ) -> Box<dyn Fn(f64) -> f64 + Sync + 'a> {
        match self {
            Self::Actuals(actuals) => Box::new(actuals.make_score_function(metric)),
            Self::Rows(sample) => {
                Box::new(|value| accumulate_constant(metric, sample, value).into_score(metric))
            }
        }
    }
}

fn accumulate_constant(
    metric: &Metric,
    sample: &PredictionSample,
    value: f64,
) -> MetricAccumulator {
    sample.accumulate_losses(metric, &vec![value; sample.len()])
}

/// Returns ascending constants to evaluate. A row's loss is most likely to have a step at its
/// actual value, or at that value plus or minus a variable such as a tolerance, so these are the
/// candidates, with one between each pair.
fn generate_scan_points(sample: &PredictionSample) -> Vec<f64> {
    let variables = sample.to_inputs(&sample.predicted).variables;
    let offset_values = variables.iter().flat_map(|column| {
        let rows = sample.actual.iter().zip(column.values);
        rows.flat_map(|(actual, value)| [actual - value, actual + value])
    });
    let breakpoints = chain(sample.actual.iter().copied(), offset_values)
        .sorted_unstable_by(f64::total_cmp)
        .dedup()
        .collect_vec();
    let midpoints = breakpoints.array_windows().map(|[start, end]| start.midpoint(*end));
    let points = breakpoints.iter().copied().interleave(midpoints).collect_vec();
    stratified_sample_indices(points.len(), MAX_SCAN_POINTS).map(|index| points[index]).collect()
}
