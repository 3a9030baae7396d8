//! The forecast with a spread that a loss curve holds constant while the outcome varies.

use itertools::Itertools;

use super::loss_curve::CurveSweep;
use crate::error::{
    ForecastFamily, LOWER, Metric, SIGMA, SpreadKind, UPPER, WIDTH, parse_quantile_level,
};

/// An axis shows this many standard deviations on each side of the mean.
const EXTENT_IN_SIGMAS: f64 = 4.0;
/// An axis extends this far on each side of a forecast that is a single value.
const POINT_PADDING: f64 = 3.0;

/// Its values are positions on the curve's axis.
#[derive(Clone, Debug, PartialEq)]
pub enum HeldForecast {
    /// `family` is `None` if the metric does not declare it.
    Distribution {
        family: Option<ForecastFamily>,
        mean: f64,
        sigma: f64,
    },
    Interval([f64; 2]),
    /// Each level with its value, in ascending order of level. Never empty.
    Quantiles(Vec<(f64, f64)>),
}

impl HeldForecast {
    /// Returns `None` if `metric` has no spread, or if that is invalid or changes along `sweep`.
    /// Along a sweep of predictions, it is the forecast that is centred on the actual value.
    pub fn from_sweep(metric: &Metric, sweep: CurveSweep) -> Option<Self> {
        let center = match sweep {
            CurveSweep::Residual { .. } => Some(0.0),
            CurveSweep::Predicted { actual: center }
            | CurveSweep::ActualAtPrediction { predicted: center } => Some(center),
            CurveSweep::Actual { .. } => None,
            CurveSweep::Variable { .. } => return None,
        };
        let kind = metric.find_spread_kind()?;
        if kind == SpreadKind::Sigma {
            let sigma = metric.bindings().get_constant(SIGMA).filter(|sigma| *sigma > 0.0)?;
            let family = metric.properties().forecast_family;
            return Some(Self::Distribution { family, mean: center?, sigma });
        }
        let values = match metric.centred_variables() {
            [] if sweep.fixed_actual().is_some() => return None,
            [] => (metric.bindings().iter())
                .filter_map(|(name, binding)| Some((name.as_str(), binding.constant_value()?)))
                .collect_vec(),
            variables => {
                let width = metric.bindings().get_constant(WIDTH).filter(|width| *width >= 0.0)?;
                let center = center?;
                variables.iter().map(|&(name, offset)| (name, center + offset * width)).collect()
            }
        };
        Self::from_bounds_or_quantiles(kind, &values)
    }

    fn from_bounds_or_quantiles(kind: SpreadKind, values: &[(&str, f64)]) -> Option<Self> {
        let quantiles = (values.iter())
            .filter_map(|&(name, value)| Some((parse_quantile_level(name)?, value)))
            .sorted_by(|a, b| a.0.total_cmp(&b.0))
            .collect_vec();
        if kind == SpreadKind::Quantiles {
            return (!quantiles.is_empty()).then_some(Self::Quantiles(quantiles));
        }
        let find_value = |name| Some(values.iter().find(|(other, _)| *other == name)?.1);
        let bounds = match quantiles[..] {
            [] => [find_value(LOWER)?, find_value(UPPER)?],
            [(_, lower), (_, upper)] => [lower, upper],
            _ => return None,
        };
        bounds.is_sorted().then_some(Self::Interval(bounds))
    }

    /// Returns the ends of an axis that shows the forecast, and outcomes on both sides of it.
    pub fn compute_extent(&self) -> [f64; 2] {
        let (lo, hi) = match self {
            Self::Distribution { mean, sigma, .. } => {
                return [-1.0, 1.0].map(|sign| mean + sign * EXTENT_IN_SIGMAS * sigma);
            }
            Self::Interval([lower, upper]) => (*lower, *upper),
            Self::Quantiles(quantiles) => {
                quantiles.iter().map(|(_, value)| *value).minmax().into_option().unwrap_or_default()
            }
        };
        let padding = if lo < hi { hi - lo } else { POINT_PADDING };
        [lo - padding, hi + padding]
    }
}
