//! Evaluates each metric along the axis, and normalizes the curves where they need it.

use itertools::Itertools;

use super::options::Curves;
use super::sweep_axis::SweepAxis;
use crate::analysis::{Against, LossCurve, LossCurves};
use crate::error::Metric;
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;
use crate::style::NumberFormat;
use crate::util::parallel;

/// The intervals of the axis, as fractions, to search for a point at which to normalize.
const NORMALIZATION_SEARCH_INTERVALS: [(f64, f64); 4] =
    [(0.7, 0.8), (0.2, 0.3), (0.85, 0.95), (0.52, 0.62)];

pub struct EvaluatedCurves {
    pub sweep_axis: SweepAxis,
    pub loss_curves: LossCurves,
}

impl EvaluatedCurves {
    pub fn from_plot(plot: &Curves) -> Result<Self> {
        let sweep_axis = SweepAxis::from_plot(plot)?;
        let SweepAxis { against, axis, metrics, sweeps, .. } = &sweep_axis;
        let normalized_at = choose_normalization_point(plot.normalize, &sweep_axis)?;
        let required_samples = plot.mark.iter().copied().chain(normalized_at).collect_vec();
        let curves = parallel::map(metrics.iter().zip(sweeps), |(metric, sweep)| {
            let divisor = normalized_at.map_or(1.0, |x| sweep.evaluate_error(metric, x).abs());
            LossCurve::from_sweep(metric, *sweep, axis, divisor, &required_samples)
        });
        let loss_curves = LossCurves {
            against: against.clone(),
            at: sweep_axis.find_shared_actual(),
            predicted: sweep_axis.find_shared_prediction(),
            normalized_at,
            curves,
        };
        Ok(Self { sweep_axis, loss_curves })
    }

    pub fn metrics(&self) -> &[Metric] {
        &self.sweep_axis.metrics
    }

    /// The format of the actual values and the predictions.
    pub fn value_format(&self) -> NumberFormat {
        NumberFormat::for_values(&self.metrics()[0])
    }

    /// The format of the variable on the x axis.
    pub fn x_format(&self) -> NumberFormat {
        match self.sweep_axis.against {
            Against::Margin | Against::Variable(_) => NumberFormat::Plain,
            _ => self.value_format(),
        }
    }

    /// Returns the format that all the errors share, or the plain format.
    pub fn choose_error_format(&self) -> NumberFormat {
        let format = self.metrics().iter().map(NumberFormat::for_errors).all_equal_value().ok();
        format.filter(|_| self.loss_curves.normalized_at.is_none()).unwrap_or_default()
    }
}

/// Returns the x at which the curves are scaled to 1: `requested`, or a round value if only some
/// of the metrics are percentages.
fn choose_normalization_point(
    requested: Option<f64>,
    sweep_axis: &SweepAxis,
) -> Result<Option<f64>> {
    let SweepAxis { against, axis, metrics, sweeps, .. } = sweep_axis;
    let find_unscalable_metric = |x: f64| {
        let errors =
            metrics.iter().zip(sweeps).map(|(metric, sweep)| sweep.evaluate_error(metric, x));
        metrics.iter().zip(errors).find(|(_, error)| !error.is_normal())
    };
    if let Some(x) = requested {
        let Some((metric, error)) = find_unscalable_metric(x) else { return Ok(Some(x)) };
        let error = NumberFormat::for_errors(metric).format_short(error);
        bail_usage!(
            "{normalize}: {metric} is {error} at {x}, and cannot be scaled to 1 there. \
             Choose a value at which every curve is finite and not zero.",
            normalize = OptionRef::new("normalize"),
            metric = metric.key()
        );
    }
    if metrics.iter().map(Metric::is_percent).all_equal() {
        return Ok(None);
    }
    let round_values = NORMALIZATION_SEARCH_INTERVALS
        .map(|(start, end)| axis.find_shortest_decimal_between(start, end));
    let mut candidates =
        (*against == Against::Actual).then_some(axis.lo).into_iter().chain(round_values);
    let Some(x) = candidates.find(|x| find_unscalable_metric(*x).is_none()) else {
        bail_usage!(
            "percentages and plain units need scaling to share an axis. \
             Give {normalize}, where every curve is finite and not zero.",
            normalize = OptionRef::with_value("normalize", "X")
        )
    };
    Ok(Some(x))
}
