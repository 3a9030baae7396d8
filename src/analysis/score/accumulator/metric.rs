//! The accumulator for one model's score under one metric.

use smallvec::SmallVec;

use super::reduction::ReductionAccumulator;
use super::row_buffer::RowBuffer;
use crate::error::{Metric, MetricInputs};

/// Equal-length columns for some rows of one model.
#[derive(Clone, Copy)]
pub struct LossColumns<'a> {
    pub inputs: &'a MetricInputs<'a>,
    /// The output of `Metric::compute_losses` for these rows.
    pub losses: &'a [f64],
}

/// An accumulator for each component of a metric.
#[derive(Clone, Debug)]
pub struct MetricAccumulator {
    /// One is stored inline: nearly all metrics have one, and there may be a million accumulators.
    components: SmallVec<ReductionAccumulator, 1>,
    /// `Some` if the metric is a function that returns one score.
    rows: Option<Box<RowBuffer>>,
}

impl MetricAccumulator {
    pub fn new(metric: &Metric) -> Self {
        Self {
            components: metric.reductions().map(ReductionAccumulator::new).collect(),
            rows: metric.is_score_function().then(|| Box::new(RowBuffer::new(metric))),
        }
    }

    /// Computes and accumulates the losses of these rows. Any `weights` must be positive.
    pub fn from_rows(metric: &Metric, inputs: &MetricInputs, weights: Option<&[f64]>) -> Self {
        let mut losses = vec![0.0; inputs.actual.len()];
        metric.compute_losses(inputs, &mut losses);
        let mut accumulator = Self::new(metric);
        accumulator.add_rows(metric, LossColumns { inputs, losses: &losses }, weights);
        accumulator
    }

    /// Returns the unweighted score of these rows.
    pub fn compute_score(metric: &Metric, inputs: &MetricInputs) -> f64 {
        Self::from_rows(metric, inputs, None).into_score(metric)
    }

    /// Any `weights` must be positive.
    pub fn add_rows(&mut self, metric: &Metric, columns: LossColumns, weights: Option<&[f64]>) {
        let LossColumns { inputs, losses } = columns;
        if let Some(rows) = &mut self.rows {
            rows.add_rows(inputs, weights);
        }
        if let [component] = &mut self.components[..] {
            return component.add_rows(&metric.resolve_paired_values(0, inputs), losses, weights);
        }
        let mut component_losses = vec![0.0; losses.len()];
        for (index, component) in self.components.iter_mut().enumerate() {
            metric.compute_component_losses(index, inputs, &mut component_losses);
            let paired_values = metric.resolve_paired_values(index, inputs);
            component.add_rows(&paired_values, &component_losses, weights);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (component, other_component) in self.components.iter_mut().zip(&other.components) {
            component.merge(other_component);
        }
        self.merge_rows(other);
    }

    fn merge_rows(&mut self, other: &Self) {
        if let (Some(rows), Some(other_rows)) = (&mut self.rows, &other.rows) {
            rows.merge(other_rows);
        }
    }

    /// Merges `accumulators` for a final score. No more rows can be added to the result.
    pub fn merge_all<'a>(
        metric: &Metric,
        accumulators: impl Iterator<Item = &'a Self> + Clone,
    ) -> Self {
        let components = metric.reductions().enumerate().map(|(index, reduction)| {
            let partials = accumulators.clone().map(|accumulator| &accumulator.components[index]);
            ReductionAccumulator::merge_all(reduction, partials)
        });
        let mut merged = Self { components: components.collect(), ..Self::new(metric) };
        accumulators.for_each(|accumulator| merged.merge_rows(accumulator));
        merged
    }

    /// The rows that are buffered, if the metric is a function that returns one score.
    pub fn row_buffer(&self) -> Option<&RowBuffer> {
        self.rows.as_deref()
    }

    pub fn total_weight(&self) -> f64 {
        self.components[0].total_weight()
    }

    /// The weighted sum of the losses. It is meaningful only for a metric with one component.
    pub fn total_loss(&self) -> f64 {
        self.components[0].total_loss()
    }

    /// The largest number of rows that any component keeps in memory.
    pub fn max_buffered_rows(&self) -> usize {
        let row_counts = self.components.iter().map(ReductionAccumulator::buffered_row_count);
        row_counts.chain(self.rows.as_deref().map(RowBuffer::row_count)).max().unwrap_or(0)
    }

    /// Returns NaN if there are no rows, or if a loss is undefined.
    pub fn into_score(self, metric: &Metric) -> f64 {
        metric.combine_scores(&self.into_component_scores())
    }

    pub fn into_component_scores(self) -> Vec<f64> {
        if let Some(rows) = &self.rows {
            return vec![rows.compute_score()];
        }
        self.components.into_iter().map(ReductionAccumulator::into_score).collect()
    }
}
