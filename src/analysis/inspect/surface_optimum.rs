//! Where a field is best: the best y for each x, or its best points.

use std::iter::zip;

use itertools::{Itertools, chain};
use serde::Serialize;

use super::column_optimum::{ColumnOptimum, ColumnSearch, SpanKind, list_minimum_brackets};
use crate::error::Best;
use crate::grid::{Grid2d, ScalarField};
use crate::numeric::minimize::golden_section_search;
use crate::util::cancellation::check_cancelled;
use crate::util::parallel;

const INITIAL_COLUMN_COUNT: usize = 129;
/// Refinement stops at this many columns. Whatever it has not resolved by then is left as a gap.
const MAX_COLUMN_COUNT: usize = 2000;
const MAX_REFINEMENT_PASSES: usize = 12;
/// The rest of the lengths here are fractions of an axis. Adjacent columns are joined if their best
/// values differ by at most `MAX_STEP` plus `MAX_SLOPE` times the distance between them.
const MAX_STEP: f64 = 2e-3;
const MAX_SLOPE: f64 = 4.0;
/// A vertex that is further than this from the chord of its neighbours is refined.
const MAX_CHORD_DISTANCE: f64 = 3e-4;
/// A narrower branch is the optimum of a single column, such as where two branches meet.
const MIN_BRANCH_WIDTH: f64 = 2e-3;
/// Equally good points within this distance are one point.
const MAX_POINT_WIDTH: f64 = 0.015;
/// A best point's coordinates are rounded within this distance, unless that makes it worse.
const ROUNDING_RADIUS: f64 = 1e-6;
/// With this many equally good points or more, there may be others that were not refined.
const MAX_POINT_CANDIDATES: usize = 8;
/// Points tie if their costs differ by this fraction of the field's typical magnitude.
const POINT_TOLERANCE: f64 = 1e-9;

/// Has either `points` or `branches`, or neither if the field is nowhere defined.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SurfaceOptimum {
    /// Several points are equally good.
    pub points: Vec<OptimalPoint>,
    #[serde(rename = "lines")]
    pub branches: Vec<OptimumBranch>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct OptimalPoint {
    pub x: f64,
    pub y: f64,
    pub value: f64,
    #[serde(rename = "at_edge")]
    pub is_at_edge: bool,
}

/// A continuous part of the best y for each x. Its columns have equal lengths of at least 2.
#[derive(Clone, Debug, Serialize)]
pub struct OptimumBranch {
    pub kind: SpanKind,
    /// Ascending.
    pub x: Vec<f64>,
    /// In a tie, the lowest of the best values.
    pub y: Vec<f64>,
    /// In a tie, the highest of the best values. Otherwise empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub y_high: Vec<f64>,
    #[serde(rename = "value")]
    pub values: Vec<f64>,
}

impl SurfaceOptimum {
    /// Returns the best y for each x.
    pub fn from_columns(field: &dyn ScalarField, grid: &Grid2d, best: Best) -> Self {
        let search = SurfaceSearch::new(field, grid, best);
        Self { points: Vec::new(), branches: search.trace_branches(&search.sample_columns()) }
    }

    /// Returns the best points if they are isolated, and otherwise the best y for each x. Unless
    /// `accepts_edge`, a point on the edge of `grid` is returned only if every best y is there too.
    pub fn from_surface(
        field: &dyn ScalarField,
        grid: &Grid2d,
        best: Best,
        accepts_edge: bool,
    ) -> Self {
        let search = SurfaceSearch::new(field, grid, best);
        let columns = search.sample_columns();
        let (points, branches) = (search.find_points(&columns), search.trace_branches(&columns));
        let is_point = accepts_edge
            || points.iter().any(|point| !point.is_at_edge)
            || branches.iter().all(|branch| branch.kind == SpanKind::Edge);
        if is_point && !points.is_empty() {
            Self { points, branches: Vec::new() }
        } else {
            Self { points: Vec::new(), branches }
        }
    }

    pub fn has_branch(&self, kind: SpanKind) -> bool {
        self.branches.iter().any(|branch| branch.kind == kind)
    }

    /// Whether it is the line y = x, to within `MAX_CHORD_DISTANCE`, wherever that is on `grid`.
    pub fn follows_diagonal(&self, grid: &Grid2d) -> bool {
        let Some((lo, hi)) = grid.intersect_axis_ranges() else { return false };
        let interior = self.branches.iter().filter(|branch| branch.kind == SpanKind::Interior);
        let Ok(branch) = interior.exactly_one() else { return false };
        let is_near = |a, b| (grid.y.normalize(a) - grid.y.normalize(b)).abs() < MAX_CHORD_DISTANCE;
        !self.has_branch(SpanKind::Tie)
            && zip(&branch.x, &branch.y).all(|(x, y)| is_near(*x, *y))
            && is_near(branch.x[0], lo)
            && is_near(branch.x[branch.x.len() - 1], hi)
    }
}

struct SurfaceSearch<'a> {
    column_search: ColumnSearch<'a>,
    grid: Grid2d,
}

impl<'a> SurfaceSearch<'a> {
    fn new(field: &'a dyn ScalarField, grid: &Grid2d, best: Best) -> Self {
        Self { column_search: ColumnSearch { field, y_axis: grid.y, best }, grid: *grid }
    }

    fn search_columns(&self, x: Vec<f64>) -> Vec<ColumnOptimum> {
        parallel::map(x, |x| {
            check_cancelled();
            self.column_search.find_optimum(x)
        })
    }

    /// Returns columns in ascending order, which are denser around jumps and bends.
    fn sample_columns(&self) -> Vec<ColumnOptimum> {
        let axis = &self.grid.x;
        let x =
            (0..INITIAL_COLUMN_COUNT).map(|index| axis.compute_sample(index, INITIAL_COLUMN_COUNT));
        let mut columns = self.search_columns(x.collect());
        for _ in 0..MAX_REFINEMENT_PASSES {
            let bends = columns.array_windows().map(|triple| self.is_bent(triple));
            let bends = chain!([false], bends, [false]).collect_vec();
            let midpoints = zip(columns.array_windows(), bends.array_windows::<2>())
                .filter(|([left, right], bends)| {
                    bends.contains(&true) || !self.can_join(left, right)
                })
                .map(|([left, right], _)| axis.normalize(left.x).midpoint(axis.normalize(right.x)))
                .map(|position| axis.denormalize(position))
                .collect_vec();
            if midpoints.is_empty() || columns.len() + midpoints.len() > MAX_COLUMN_COUNT {
                break;
            }
            columns.extend(self.search_columns(midpoints));
            columns.sort_by(|a, b| a.x.total_cmp(&b.x));
        }
        columns
    }

    /// Returns the positions of both ends of each span of `column`.
    fn list_positions(&self, column: &ColumnOptimum) -> impl Iterator<Item = f64> {
        column.spans.iter().flat_map(|span| [span.lo, span.hi]).map(|y| self.grid.y.normalize(y))
    }

    fn measure_distance(&self, left_x: f64, right_x: f64) -> f64 {
        self.grid.x.normalize(right_x) - self.grid.x.normalize(left_x)
    }

    /// Whether each span of `right` continues the corresponding one of `left`.
    fn can_join(&self, left: &ColumnOptimum, right: &ColumnOptimum) -> bool {
        let max_step = MAX_STEP + MAX_SLOPE * self.measure_distance(left.x, right.x);
        left.spans.iter().map(|span| span.kind).eq(right.spans.iter().map(|span| span.kind))
            && zip(self.list_positions(left), self.list_positions(right))
                .all(|(from, to)| (to - from).abs() <= max_step)
    }

    fn is_bent(&self, [left, middle, right]: &[ColumnOptimum; 3]) -> bool {
        let fraction =
            self.measure_distance(left.x, middle.x) / self.measure_distance(left.x, right.x);
        let [from, via, to] = [left, middle, right].map(|column| self.list_positions(column));
        self.can_join(left, middle)
            && self.can_join(middle, right)
            && itertools::izip!(from, via, to).any(|(from, via, to)| {
                (from + fraction * (to - from) - via).abs() > MAX_CHORD_DISTANCE
            })
    }

    fn trace_branches(&self, columns: &[ColumnOptimum]) -> Vec<OptimumBranch> {
        let runs = columns.chunk_by(|left, right| self.can_join(left, right)).filter(|run| {
            self.measure_distance(run[0].x, run[run.len() - 1].x) >= MIN_BRANCH_WIDTH
        });
        runs.flat_map(|run| (0..run[0].spans.len()).map(|index| self.build_branch(run, index)))
            .collect()
    }

    fn build_branch(&self, run: &[ColumnOptimum], span_index: usize) -> OptimumBranch {
        let kind = run[0].spans[span_index].kind;
        let spans = || run.iter().map(|column| column.spans[span_index]);
        let x = run.iter().map(|column| column.x).collect_vec();
        let y_high = spans().filter(|_| kind == SpanKind::Tie).map(|span| span.hi).collect();
        let centers = spans().map(|span| span.lo.midpoint(span.hi)).collect_vec();
        let mut values = vec![0.0; run.len()];
        self.column_search.field.evaluate(&x, &centers, &mut values);
        OptimumBranch { kind, x, y: spans().map(|span| span.lo).collect(), y_high, values }
    }

    /// Returns the best points, or none if they form a line or a region.
    fn find_points(&self, columns: &[ColumnOptimum]) -> Vec<OptimalPoint> {
        let costs = columns.iter().map(|column| column.cost).collect_vec();
        let typical_costs = columns.iter().map(|column| column.typical_cost);
        let typical_cost = typical_costs.sorted_by(f64::total_cmp).nth(columns.len() / 2);
        let tolerance = POINT_TOLERANCE * typical_cost.unwrap_or_default();
        let brackets = list_minimum_brackets(&costs, MAX_POINT_CANDIDATES).collect_vec();
        let refined = parallel::map(brackets, |[before, _, after]| {
            self.refine_column(columns[before].x, columns[after].x)
        });

        let min_cost =
            chain(columns, &refined).map(|column| column.cost).fold(f64::INFINITY, f64::min);
        let candidates =
            chain(columns, &refined).sorted_by(|a, b| a.x.total_cmp(&b.x)).collect_vec();
        let is_best = |column: &ColumnOptimum| column.cost <= min_cost + tolerance;
        let mut points = Vec::new();
        for run in
            candidates.chunk_by(|a, b| is_best(a) == is_best(b)).filter(|run| is_best(run[0]))
        {
            let Some(column) = run.iter().min_by(|a, b| a.cost.total_cmp(&b.cost)) else {
                continue;
            };
            if self.measure_distance(run[0].x, run[run.len() - 1].x) > MAX_POINT_WIDTH
                || column.spans.iter().any(|span| span.kind == SpanKind::Tie)
            {
                return Vec::new();
            }
            points.extend(
                column.spans.iter().map(|span| self.build_point(column.x, span.lo, tolerance)),
            );
        }
        if points.len() < MAX_POINT_CANDIDATES { points } else { Vec::new() }
    }

    /// Returns the column of lowest cost between `lo` and `hi`.
    fn refine_column(&self, lo: f64, hi: f64) -> ColumnOptimum {
        let x = golden_section_search(&|x| self.column_search.find_optimum(x).cost, lo, hi);
        self.column_search.find_optimum(x)
    }

    fn build_point(&self, x: f64, y: f64, tolerance: f64) -> OptimalPoint {
        let Self { column_search: search, grid } = self;
        let [rounded_x, rounded_y] =
            [(&grid.x, x), (&grid.y, y)].map(|(axis, value)| match axis.normalize(value) {
                ..ROUNDING_RADIUS => axis.lo,
                position if position > 1.0 - ROUNDING_RADIUS => axis.hi,
                position => axis.find_shortest_decimal_between(
                    position - ROUNDING_RADIUS,
                    position + ROUNDING_RADIUS,
                ),
            });
        let is_as_good =
            search.compute_cost(rounded_x, rounded_y) <= search.compute_cost(x, y) + tolerance;
        let (x, y) = if is_as_good { (rounded_x, rounded_y) } else { (x, y) };
        let is_at_edge = [grid.x.lo, grid.x.hi].contains(&rounded_x)
            || [grid.y.lo, grid.y.hi].contains(&rounded_y);
        OptimalPoint { x, y, value: search.field.evaluate_at(x, y), is_at_edge }
    }
}
