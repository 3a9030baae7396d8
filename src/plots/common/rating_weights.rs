//! The weights that a heatmap draws for a metric of ratings, which has no surface.

use crate::error::Metric;
use crate::failure::{Result, bail_usage};
use crate::grid::{Grid2d, Range, ScaledAxis};
use crate::message::OptionRef;
use crate::options::AxisVariables;

/// If `metrics` is one that has weights, returns those weights and the ratings in `grid`. Otherwise
/// returns its arguments.
pub fn substitute_weights(
    metrics: Vec<Metric>,
    grid: Grid2d,
    axes: &AxisVariables,
) -> Result<(Vec<Metric>, Grid2d)> {
    let [metric] = &metrics[..] else { return Ok((metrics, grid)) };
    if !metric.has_weights() {
        return Ok((metrics, grid));
    }
    if !axes.are_actual_and_predicted() {
        let (key, [x, y]) = (metric.key(), &axes.0);
        bail_usage!("the weights of {key} need the axes `a` and `p`, got `{x}` and `{y}`.");
    }
    let [x, y] = [grid.x, grid.y].map(|axis| select_ratings(metric, axis));
    let grid = Grid2d::new(x?, y?)?;
    let rating_count = grid.x.hi.max(grid.y.hi) - grid.x.lo.min(grid.y.lo) + 1.0;
    Ok((vec![metric.to_weights(rating_count)?], grid))
}

/// Returns the whole numbers in `axis`. Fails if it has a step or a point count that gives others.
fn select_ratings(metric: &Metric, axis: ScaledAxis) -> Result<ScaledAxis> {
    let (lo, hi) = (axis.lo.ceil(), axis.hi.floor());
    if axis.sample_count.is_none() && lo < hi {
        return ScaledAxis::new(Range::new(lo, hi, Some(1.0))?, axis.scale, None);
    }
    if let Some(value) = axis.generate_samples().into_iter().find(|value| value.fract() != 0.0) {
        bail_usage!(
            "the weights of {key} are for whole-number ratings, got {value} on an axis. Give the \
             ratings, as in {range}.",
            key = metric.key(),
            range = OptionRef::with_value("range", "0:4:1")
        );
    }
    Ok(axis)
}
