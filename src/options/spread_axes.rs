//! The default axes of a metric with a spread: a location, such as the residual, by that spread.

use itertools::{Itertools, chain};

use super::axes::AxisVariables;
use super::default_range::DEFAULT_HALF_WIDTH;
use super::variables::VariableOptions;
use crate::analysis::{KnownVariable, find_feature_offsets_along, find_max_feature_distance};
use crate::error::{ACTUAL, Binding, Metric, PREDICTED, RESIDUAL, SIGMA, VariableName, WIDTH};
use crate::grid::{Range, Scale};
use crate::numeric::decimal::{
    compute_nice_range, find_round_value_near, round_to_significant_digits,
};

/// A default range reaches this multiple of the farthest kink or marked value.
const PADDING_FACTOR: f64 = 1.5;
/// On a log scale, the range of a spread starts at no less than this fraction of its end.
const MIN_LOG_START_FRACTION: f64 = 0.01;

/// Completes `named_axes` if one of `metrics` has a spread that `variables` does not set.
pub(super) fn choose_spread_axes(
    named_axes: [Option<&VariableName>; 2],
    variables: &VariableOptions,
    metrics: &[Metric],
) -> Option<[VariableName; 2]> {
    let other_axes = named_axes.into_iter().flatten();
    let other_axes = other_axes.filter(|name| **name != SIGMA && **name != WIDTH);
    let set_names = variables.set.iter().map(|entry| &entry.name);
    let bound_names = chain(set_names, other_axes).cloned().collect_vec();
    let spread = metrics.iter().find_map(|metric| metric.find_unbound_spread(&bound_names))?;
    let location =
        VariableName::new(match [PREDICTED, ACTUAL].map(|name| variables.is_set(name)) {
            [true, _] => ACTUAL,
            [false, true] => PREDICTED,
            [false, false] => RESIDUAL,
        });
    let complete =
        |named: &VariableName| if *named == spread { &location } else { &spread }.clone();
    Some(match named_axes {
        [None, None] => [location, spread],
        [Some(x), None] => [x.clone(), complete(x)],
        [None, Some(y)] => [complete(y), y.clone()],
        [Some(x), Some(y)] => [x.clone(), y.clone()],
    })
}

/// Axes of a location and a spread, whose default ranges are proportional.
pub(super) struct SpreadAxes<'a> {
    metrics: &'a [Metric],
    spread_index: usize,
    spread_name: &'a VariableName,
    /// The range of the spread for residuals of ±`DEFAULT_HALF_WIDTH`.
    typical_range: (f64, f64),
    /// The location of a perfect prediction.
    center: f64,
}

impl<'a> SpreadAxes<'a> {
    /// Returns `None` if `axes` are any other pair.
    pub fn new(axes: &'a AxisVariables, metrics: &'a [Metric]) -> Option<Self> {
        let (spread_index, spread) = (0..2).find_map(|index| {
            let known = KnownVariable::find(metrics, &axes.0[index])?;
            known.is_spread.then_some((index, known))
        })?;
        let find_constant = |name| {
            let values = metrics.iter().filter_map(|metric| metric.bindings().get_constant(name));
            values.minmax().into_option().map(|(min, max)| min.midpoint(max))
        };
        let center = match axes.0[1 - spread_index].as_str() {
            RESIDUAL => 0.0,
            ACTUAL => find_constant(PREDICTED)?,
            PREDICTED => find_constant(ACTUAL)?,
            _ => return None,
        };
        let spread_name = &axes.0[spread_index];
        Some(Self {
            metrics,
            spread_index,
            spread_name,
            typical_range: spread.typical_range,
            center,
        })
    }

    /// Returns the default range of the axis at `index`, which contains that axis's element of
    /// `required_values`. `other_range` is the explicit range of the other axis.
    pub fn fit_range(
        &self,
        index: usize,
        other_range: Option<Range>,
        required_values: [Vec<f64>; 2],
        scale: Scale,
    ) -> Range {
        let required_half_width = (0..2)
            .flat_map(|axis| required_values[axis].iter().map(move |value| (axis, *value)))
            .map(|(axis, value)| PADDING_FACTOR * self.convert_to_residual(axis, value))
            .fold(0.0, f64::max);
        let half_width = match other_range {
            Some(Range { from, to, .. }) => self
                .convert_to_residual(1 - index, from)
                .max(self.convert_to_residual(1 - index, to)),
            None => DEFAULT_HALF_WIDTH.max(PADDING_FACTOR * self.find_max_feature_residual()),
        };
        let half_width = find_round_value_near(half_width.max(required_half_width));
        if index != self.spread_index {
            let (from, to) =
                compute_nice_range(self.center - half_width, self.center + half_width, 30);
            return (from..=to).into();
        }
        let (start, end) = self.typical_range;
        let min_fraction = if scale == Scale::Log { MIN_LOG_START_FRACTION } else { 0.0 };
        let to = round_to_significant_digits(end * half_width / DEFAULT_HALF_WIDTH, 1);
        let from = round_to_significant_digits(to * (start / end).max(min_fraction), 1);
        (required_values[index].iter().copied().fold(from, f64::min)..=to).into()
    }

    /// Extends `range`, which is fitted to rows on the linear axis at `index`, so that it shows the
    /// best spread on both sides of a perfect prediction.
    pub fn extend_row_range(&self, index: usize, range: Range) -> Range {
        if index == self.spread_index {
            // A likelihood has a pole at a sigma of zero, which would take most of the levels.
            let from = if *self.spread_name == SIGMA { range.from } else { range.from.min(0.0) };
            return Range { from, ..range };
        }
        let half_width = (self.center - range.from).max(range.to - self.center);
        (self.center - half_width..=self.center + half_width).into()
    }

    /// Returns the half-width of the residuals that corresponds to `value` on the axis at `index`.
    fn convert_to_residual(&self, index: usize, value: f64) -> f64 {
        if index == self.spread_index {
            value.abs() * DEFAULT_HALF_WIDTH / self.typical_range.1
        } else {
            (value - self.center).abs()
        }
    }

    /// Returns the largest residual or spread at which a metric has a kink, as at a clip.
    fn find_max_feature_residual(&self) -> f64 {
        let distances = self.metrics.iter().filter(|metric| !metric.has_call_overhead());
        let distances = distances.filter_map(|metric| {
            let actual = (VariableName::actual(), Binding::Constant(self.center));
            let arguments = [VariableName::new(RESIDUAL), self.spread_name.clone()];
            let metric = metric.with_bindings([actual]).ok()?.with_arguments(arguments).ok()?;
            let residuals = find_feature_offsets_along(&metric, &|residual| (residual, 1.0));
            let spread = find_max_feature_distance(&metric, &|spread| (0.0, spread));
            Some(residuals.into_iter().map(f64::abs).fold(spread, f64::max))
        });
        distances.fold(0.0, f64::max)
    }
}
