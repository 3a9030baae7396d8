//! The symbol and the default range of a variable other than `a` and `p`.

use itertools::Itertools;

use crate::error::{Metric, SIGMA, VariableName, WIDTH, catalogue};
use crate::grid::Scale;
use crate::numeric::decimal::{find_round_value_near, find_shortest_decimal_between};

/// The range of a variable about which nothing is known ends here.
const DEFAULT_RANGE_END: f64 = 10.0;
/// The ratio of a range's end to its farthest point, on a linear scale and on a log scale.
const LINEAR_EXTENSION_FACTOR: f64 = 3.0;
const LOG_EXTENSION_FACTOR: f64 = 10.0;
/// The ratio of the nearest point to the start of a linear range that excludes zero.
const POLE_CLEARANCE_FACTOR: f64 = 2.0;
/// The typical values of a forecast's standard deviation and of its width, for residuals of ±3.
/// They contain the best value at each of those residuals that is not near zero.
const SIGMA_RANGE: (f64, f64) = (0.1, 5.0);
const WIDTH_RANGE: (f64, f64) = (0.0, 8.0);

/// A variable whose meaning one of the metrics defines.
#[derive(Clone, Copy)]
pub struct KnownVariable {
    pub symbol: &'static str,
    pub typical_range: (f64, f64),
    /// Whether it measures a forecast's spread, so that its range scales with the residuals.
    pub is_spread: bool,
}

impl KnownVariable {
    /// Returns `None` unless `name` is a built-in parameter or the spread of one of `metrics`.
    pub fn find(metrics: &[Metric], name: &VariableName) -> Option<Self> {
        metrics.iter().find_map(|metric| {
            if metric.has_spread_variable(name) {
                let (symbol, typical_range) =
                    if *name == SIGMA { (SIGMA, SIGMA_RANGE) } else { (WIDTH, WIDTH_RANGE) };
                return Some(Self { symbol, typical_range, is_spread: true });
            }
            let definition = catalogue::find_definition(metric.display().catalogue_name?)?;
            let parameter = definition.parameter.as_ref().filter(|other| *name == other.name)?;
            let typical_range = (parameter.slider_range.min, parameter.slider_range.max);
            Some(Self { symbol: parameter.display_symbol, typical_range, is_spread: false })
        })
    }
}

/// Returns the variable `name` as a figure shows it, such as "δ" for Huber's `delta`.
pub fn format_variable_symbol(metrics: &[Metric], name: &VariableName) -> String {
    KnownVariable::find(metrics, name).map_or(name.as_str(), |known| known.symbol).to_owned()
}

/// Returns a range of the variable `name` that contains `points`, such as kinks and minima. That of
/// a built-in parameter is its typical range. Any other starts at zero, unless it `excludes_zero`.
pub fn fit_variable_range(
    metrics: &[Metric],
    name: &VariableName,
    points: &[f64],
    excludes_zero: bool,
    scale: Scale,
) -> (f64, f64) {
    let lower_bound = scale.exclusive_lower_bound();
    if let Some(KnownVariable { typical_range: (lo, hi), is_spread: false, .. }) =
        KnownVariable::find(metrics, name)
        && lo > lower_bound
        && points.iter().all(|point| *point < hi && (*point > lo || *point <= 0.0))
    {
        return (lo, hi);
    }
    let is_log = scale == Scale::Log;
    let factor = if is_log { LOG_EXTENSION_FACTOR } else { LINEAR_EXTENSION_FACTOR };
    let points = points.iter().copied().filter(|point| *point != 0.0 && *point > lower_bound);
    let default_point = DEFAULT_RANGE_END / factor;
    let (min, max) = points.minmax().into_option().unwrap_or((default_point, default_point));
    let extend = |point: f64| find_round_value_near(factor * point);
    if min < 0.0 {
        let lo = (-extend(-min)).max(min.midpoint(lower_bound));
        return (lo, if max > 0.0 { extend(max) } else { 0.0 });
    }
    let start = min / if is_log { factor } else { POLE_CLEARANCE_FACTOR };
    let start = find_shortest_decimal_between(0.7 * start, start);
    (if is_log || excludes_zero { start } else { 0.0 }, extend(max))
}
