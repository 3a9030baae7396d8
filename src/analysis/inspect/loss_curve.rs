//! A metric's error and its derivative along a line in the plane of its two arguments.

use itertools::Itertools;
use kurbo::Point;
use serde::Serialize;

use super::against::Against;
use crate::contour::sampled_curve::{MIN_JUMP_FRACTION, SampledCurve};
use crate::error::Metric;
use crate::grid::{CURVE_SAMPLE_COUNT, Scale, ScaledAxis};
use crate::numeric::decimal::round_to_significant_digits;
use crate::numeric::derivative::estimate_derivative_with_step;

/// The finite-difference step, as a fraction of a length that depends on the axis or the residual.
const FINITE_DIFFERENCE_STEP: f64 = 1e-6;

/// By how much a prediction falls short of the actual value. An amount converts into it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shortfall {
    /// Actual − predicted.
    Amount(f64),
    /// The same, as a fraction of the actual value.
    Share(f64),
}

impl From<f64> for Shortfall {
    fn from(amount: f64) -> Self {
        Self::Amount(amount)
    }
}

/// The variable that changes along a curve, with the value that is held constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CurveSweep {
    Residual {
        actual: f64,
    },
    Predicted {
        actual: f64,
    },
    Actual {
        shortfall: Shortfall,
    },
    ActualAtPrediction {
        predicted: f64,
    },
    /// The metric's second argument, which is not the prediction.
    Variable {
        actual: f64,
    },
}

impl CurveSweep {
    /// Returns the metric's two arguments at `x` on the axis.
    pub fn to_arguments(self, x: f64) -> (f64, f64) {
        match self {
            Self::Residual { actual } => (actual, actual - x),
            Self::Predicted { actual } | Self::Variable { actual } => (actual, x),
            Self::ActualAtPrediction { predicted } => (x, predicted),
            Self::Actual { shortfall: Shortfall::Amount(amount) } => (x, x - amount),
            Self::Actual { shortfall: Shortfall::Share(fraction) } => (x, x - fraction * x),
        }
    }

    /// The actual value, unless it is the variable that is swept.
    pub fn fixed_actual(self) -> Option<f64> {
        match self {
            Self::Residual { actual } | Self::Predicted { actual } | Self::Variable { actual } => {
                Some(actual)
            }
            Self::Actual { .. } | Self::ActualAtPrediction { .. } => None,
        }
    }

    pub fn evaluate_error(self, metric: &Metric, x: f64) -> f64 {
        let (actual, predicted) = self.to_arguments(x);
        metric.at(actual, predicted)
    }

    /// Returns the error that is attained at the jump within rounding error of `x`.
    pub fn evaluate_error_at_jump(self, metric: &Metric, x: f64) -> f64 {
        let (actual, predicted) = self.to_arguments(x);
        metric.evaluate_branches(actual, predicted).value
    }

    /// Returns the x at which the error may have a kink, a discontinuity or a pole.
    fn list_candidate_breakpoints(self, metric: &Metric) -> Vec<f64> {
        let properties = metric.properties();
        match self {
            Self::Residual { actual } => {
                let predictions = properties.list_candidate_breakpoints(actual);
                predictions.into_iter().map(|predicted| actual - predicted).collect()
            }
            Self::Predicted { actual: value }
            | Self::Variable { actual: value }
            | Self::ActualAtPrediction { predicted: value } => {
                properties.list_candidate_breakpoints(value)
            }
            Self::Actual { .. } => properties.list_candidate_breakpoints(0.0),
        }
    }

    /// Returns the error's derivative with respect to its second argument, at `x` on `axis`.
    pub fn estimate_slope(self, metric: &Metric, axis: &ScaledAxis, x: f64) -> f64 {
        let (actual, predicted) = self.to_arguments(x);
        let length_scale = match (self, axis.scale) {
            (Self::Actual { .. }, _) if actual != predicted => 10.0 * (actual - predicted).abs(),
            (_, Scale::Linear) => axis.hi - axis.lo,
            (_, scale) => 10.0 * (x - scale.exclusive_lower_bound()),
        };
        let step = (FINITE_DIFFERENCE_STEP * length_scale).max(1e-11 * predicted.abs());
        let evaluate_stencil = |predictions: [f64; 5]| {
            let mut errors = [0.0; 5];
            metric.evaluate_surface(&[actual; 5], &predictions, &mut errors);
            errors
        };
        estimate_derivative_with_step(evaluate_stencil, predicted, step)
    }
}

/// The findings of a `Curves` plot.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LossCurves {
    /// The variable on the x axis.
    pub against: Against,
    /// The actual value that every curve holds constant, if there is one.
    pub at: Option<f64>,
    /// The prediction that every curve holds constant, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub predicted: Option<f64>,
    /// The x at which each curve is scaled to a magnitude of 1, if the curves are normalized.
    pub normalized_at: Option<f64>,
    /// One for each metric.
    pub curves: Vec<LossCurve>,
}

/// One metric's curve, as it is drawn. It breaks where a value is not finite.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LossCurve {
    /// The metric.
    pub metric: Metric,
    /// The x coordinates, in ascending order.
    pub x: Vec<f64>,
    /// The error at each.
    pub y: Vec<f64>,
    /// The error's derivative at each. It is with respect to the prediction, or to the variable on
    /// the x axis if that is the margin or a [named variable](Against::Variable).
    pub slope: Vec<f64>,
    #[serde(skip)]
    pub(crate) sweep: CurveSweep,
    /// The normalization factor that the errors and slopes are divided by.
    #[serde(skip)]
    pub(crate) divisor: f64,
    #[serde(skip)]
    error_poles: Vec<f64>,
    /// Includes `error_poles`.
    #[serde(skip)]
    slope_poles: Vec<f64>,
}

impl LossCurve {
    /// Samples the curve adaptively along `axis`. The samples include each of `required_x`.
    pub(crate) fn from_sweep(
        metric: &Metric,
        sweep: CurveSweep,
        axis: &ScaledAxis,
        divisor: f64,
        required_x: &[f64],
    ) -> Self {
        let error_at = |x: f64| sweep.evaluate_error(metric, x) / divisor;
        let slope_at = |x: f64| sweep.estimate_slope(metric, axis, x) / divisor;
        let extra_samples = sweep
            .list_candidate_breakpoints(metric)
            .into_iter()
            .chain(required_x.iter().copied())
            .filter(|x| axis.contains(*x));
        let samples =
            axis.generate_nice_samples(CURVE_SAMPLE_COUNT).into_iter().chain(extra_samples);
        let error_curve = SampledCurve::from_function(&error_at, samples, MIN_JUMP_FRACTION);
        // Without rounding, the noise in a constant slope would be refined as many local extrema.
        let slope_curve = SampledCurve::from_function(
            &|x| round_mantissa(slope_at(x)),
            error_curve.points.iter().map(|point| point.x),
            MIN_JUMP_FRACTION,
        );

        let mut curve = Self {
            metric: metric.clone(),
            sweep,
            x: Vec::new(),
            y: Vec::new(),
            slope: Vec::new(),
            divisor,
            error_poles: error_curve.poles.clone(),
            slope_poles: [&error_curve.poles[..], &slope_curve.poles].concat(),
        };
        let discontinuities = error_curve.iter_discontinuities().collect_vec();
        let mut previous_x = f64::NAN;
        for Point { x, y: rounded_slope } in slope_curve.points {
            // A point inside a discontinuity's bracket could be on either side of it.
            if discontinuities.iter().any(|(left, right)| *left < x && x < *right) {
                continue;
            }
            let is_before_jump = discontinuities.iter().any(|(left, _)| *left == x);
            // A break in the slope repeats `x`, which would join the two sides of the jump.
            if is_before_jump && x == previous_x {
                continue;
            }
            let slope = if rounded_slope.is_nan() { rounded_slope } else { slope_at(x) };
            curve.push_point(x, error_at(x), slope);
            if is_before_jump {
                curve.push_point(x, f64::NAN, f64::NAN);
            }
            previous_x = x;
        }
        curve
    }

    /// Returns the curve's value at `x`, after any normalization.
    pub(crate) fn evaluate(&self, x: f64) -> f64 {
        self.sweep.evaluate_error(&self.metric, x) / self.divisor
    }

    /// Adding zero turns −0 into 0.
    fn push_point(&mut self, x: f64, y: f64, slope: f64) {
        self.x.push(x + 0.0);
        self.y.push(y + 0.0);
        self.slope.push(round_to_significant_digits(slope, 7) + 0.0);
    }

    pub(crate) fn to_error_curve(&self) -> SampledCurve {
        self.build_sampled_curve(&self.y, &self.error_poles)
    }

    pub(crate) fn to_slope_curve(&self) -> SampledCurve {
        self.build_sampled_curve(&self.slope, &self.slope_poles)
    }

    fn build_sampled_curve(&self, y_values: &[f64], poles: &[f64]) -> SampledCurve {
        let points = self.x.iter().zip(y_values).map(|(x, y)| Point::new(*x, *y));
        SampledCurve { points: points.collect(), poles: poles.to_vec() }
    }
}

/// Rounds `value` to 20 mantissa bits, which is about six significant digits.
fn round_mantissa(value: f64) -> f64 {
    f64::from_bits((value.to_bits() + (1 << 31)) >> 32 << 32)
}
