//! The best values of y at one x of a field.

use itertools::{Itertools, chain};
use serde::Serialize;

use crate::error::Best;
use crate::grid::{ScalarField, ScaledAxis};
use crate::numeric::bisect::BisectionBracket;
use crate::numeric::decimal::find_shortest_decimal_between;
use crate::numeric::minimize::golden_section_search;

const SCAN_SAMPLE_COUNT: usize = 257;
/// The number of the scan's lowest local minima that golden-section search refines.
const MAX_REFINED_MINIMA: usize = 8;
const BISECTION_COUNT: usize = 44;
/// Costs that differ by this fraction of the column's typical magnitude differ only by rounding.
const PLATEAU_TOLERANCE: f64 = 1e-14;
/// Separate minima tie within this fraction of that magnitude, which bounds the search's error.
const MINIMUM_TOLERANCE: f64 = 1e-10;
/// A narrower interval of best values, as a fraction of the axis, is a single value.
const MIN_TIE_WIDTH: f64 = 2e-3;
/// An interval is a tie only if the cost is exactly constant over it, or if it exceeds the
/// tolerance by this factor just outside. A flat minimum, as that of y⁸, does neither.
const MIN_TIE_CONTRAST: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SpanKind {
    /// One value inside the range.
    Interior,
    /// An end of the range, beyond which a value may be better.
    Edge,
    /// An interval of equally good values.
    Tie,
}

/// The best values of y from `lo` to `hi`, which are equal unless it is a tie.
#[derive(Clone, Copy, Debug)]
pub struct OptimalSpan {
    pub kind: SpanKind,
    pub lo: f64,
    pub hi: f64,
}

#[derive(Clone, Debug)]
pub struct ColumnOptimum {
    pub x: f64,
    /// The lowest cost. It is infinite if the field is undefined throughout.
    pub cost: f64,
    /// The median magnitude of the column's finite costs.
    pub typical_cost: f64,
    /// Ascending and disjoint.
    pub spans: Vec<OptimalSpan>,
}

#[derive(Clone, Copy)]
struct CostSample {
    y: f64,
    cost: f64,
}

/// Minimizes the cost of a field along its y axis.
#[derive(Clone, Copy)]
pub struct ColumnSearch<'a> {
    pub field: &'a dyn ScalarField,
    pub y_axis: ScaledAxis,
    pub best: Best,
}

impl ColumnSearch<'_> {
    pub fn compute_cost(&self, x: f64, y: f64) -> f64 {
        self.convert_to_cost(self.field.evaluate_at(x, y))
    }

    fn convert_to_cost(&self, value: f64) -> f64 {
        if value.is_nan() { f64::INFINITY } else { self.best.cost(value) }
    }

    pub fn find_optimum(&self, x: f64) -> ColumnOptimum {
        let mut samples = self.scan_column(x);
        let magnitudes = samples.iter().map(|sample| sample.cost.abs());
        let magnitudes = magnitudes.filter(|cost| cost.is_finite() && *cost > 0.0);
        let magnitudes = magnitudes.sorted_unstable_by(f64::total_cmp).collect_vec();
        let typical_cost = magnitudes.get(magnitudes.len() / 2).copied().unwrap_or(0.0);

        let minima = self.refine_minima(x, &samples);
        samples.extend(minima);
        samples.sort_by(|a, b| a.y.total_cmp(&b.y));
        let cost = samples.iter().map(|sample| sample.cost).fold(f64::INFINITY, f64::min);
        let spans = if cost == f64::INFINITY {
            Vec::new()
        } else {
            self.collect_spans(x, &samples, cost, typical_cost)
        };
        ColumnOptimum { x, cost, typical_cost, spans }
    }

    /// Samples the axis evenly, and where a loss may have a minimum of zero width.
    fn scan_column(&self, x: f64) -> Vec<CostSample> {
        let axis = &self.y_axis;
        let even =
            (0..SCAN_SAMPLE_COUNT).map(|index| axis.compute_sample(index, SCAN_SAMPLE_COUNT));
        let special = chain([x], self.field.singular_values().iter().copied());
        let y = chain(even, special.filter(|y| axis.contains(*y)));
        let y = y.sorted_unstable_by(f64::total_cmp).dedup().collect_vec();
        let mut values = vec![0.0; y.len()];
        self.field.evaluate(&vec![x; y.len()], &y, &mut values);
        let samples = y.into_iter().zip(values);
        samples.map(|(y, value)| CostSample { y, cost: self.convert_to_cost(value) }).collect()
    }

    /// Returns each refinement that improves on a local minimum of `samples`.
    fn refine_minima(&self, x: f64, samples: &[CostSample]) -> Vec<CostSample> {
        let costs = samples.iter().map(|sample| sample.cost).collect_vec();
        let brackets = list_minimum_brackets(&costs, MAX_REFINED_MINIMA);
        let refinements = brackets.filter_map(|[before, index, after]| {
            let compute_cost = |y| self.compute_cost(x, y);
            let y = golden_section_search(&compute_cost, samples[before].y, samples[after].y);
            let cost = compute_cost(y);
            (cost < costs[index]).then_some(CostSample { y, cost })
        });
        refinements.collect()
    }

    /// Returns a span for each run of `samples` whose cost is `min_cost`.
    fn collect_spans(
        &self,
        x: f64,
        samples: &[CostSample],
        min_cost: f64,
        typical_cost: f64,
    ) -> Vec<OptimalSpan> {
        let is_near_minimum =
            |index: &usize| samples[*index].cost <= min_cost + MINIMUM_TOLERANCE * typical_cost;
        let runs = (0..samples.len()).chunk_by(is_near_minimum);
        let runs = runs.into_iter().filter(|(is_best, _)| *is_best);
        let lowest_indices = runs.filter_map(|(_, run)| {
            run.min_by(|a, b| samples[*a].cost.total_cmp(&samples[*b].cost))
        });
        let tolerance = PLATEAU_TOLERANCE * typical_cost;
        lowest_indices.map(|index| self.measure_span(x, samples, index, tolerance)).collect()
    }

    /// Returns the span around `samples[index]` in which the cost is within `tolerance` of its own.
    fn measure_span(
        &self,
        x: f64,
        samples: &[CostSample],
        index: usize,
        tolerance: f64,
    ) -> OptimalSpan {
        let (axis, best) = (&self.y_axis, samples[index]);
        let max_cost = best.cost + tolerance;
        let lo = self.find_span_end(x, samples[..=index].iter().rev(), max_cost);
        let hi = self.find_span_end(x, samples[index..].iter(), max_cost);
        let [start, end] = [lo, hi].map(|y| axis.normalize(y));
        let is_tie = end - start >= MIN_TIE_WIDTH && {
            let compute_excess =
                |position| self.compute_cost(x, axis.denormalize(position)) - best.cost;
            let mut outside = [start - MIN_TIE_WIDTH, end + MIN_TIE_WIDTH]
                .into_iter()
                .filter(|position| (0.0..=1.0).contains(position));
            outside.all(|position| compute_excess(position) > MIN_TIE_CONTRAST * tolerance)
                || [0.02, 0.98]
                    .iter()
                    .all(|fraction| compute_excess(start + fraction * (end - start)) == 0.0)
        };
        if is_tie {
            return OptimalSpan { kind: SpanKind::Tie, lo, hi };
        }
        let (kind, y) = if lo == axis.lo || hi == axis.hi {
            (SpanKind::Edge, if lo == axis.lo { lo } else { hi })
        } else {
            let margin = 0.49 * (hi - lo);
            let rounded = find_shortest_decimal_between(lo + margin, hi - margin);
            let is_best = self.compute_cost(x, rounded) <= best.cost;
            (SpanKind::Interior, if is_best { rounded } else { best.y })
        };
        OptimalSpan { kind, lo: y, hi: y }
    }

    /// Follows `samples`, whose first cost is at most `max_cost`, to the last y with such a cost.
    fn find_span_end<'s>(
        &self,
        x: f64,
        samples: impl Iterator<Item = &'s CostSample>,
        max_cost: f64,
    ) -> f64 {
        let mut inside = f64::NAN;
        for sample in samples {
            if sample.cost > max_cost {
                let mut bracket = BisectionBracket { true_end: inside, false_end: sample.y };
                for _ in 0..BISECTION_COUNT {
                    let y = bracket.true_end.midpoint(bracket.false_end);
                    bracket.replace_endpoint(y, self.compute_cost(x, y) <= max_cost);
                }
                return bracket.true_end;
            }
            inside = sample.y;
        }
        inside
    }
}

/// Returns the indices of the `max_count` lowest local minima of `costs`, each between those of its
/// neighbours. The interior of a plateau has none.
pub fn list_minimum_brackets(costs: &[f64], max_count: usize) -> impl Iterator<Item = [usize; 3]> {
    (0..costs.len())
        .map(|index| [index.saturating_sub(1), index, (index + 1).min(costs.len() - 1)])
        .filter(|bracket| {
            let [before, cost, after] = bracket.map(|index| costs[index]);
            cost <= before.min(after) && cost < before.max(after)
        })
        .k_smallest_by(max_count, |a, b| costs[a[1]].total_cmp(&costs[b[1]]))
}
