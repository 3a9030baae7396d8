//! The options that set a plot's ranges, and the grid that they resolve to.

use itertools::{Itertools, chain};

use super::axes::{AxisVariables, find_row_values};
use super::default_range::{
    choose_difference_range, exclude_zero, fit_range_to_columns, fit_range_to_values,
};
use super::spread_axes::{SpreadAxes, choose_spread_axes};
use super::variables::binding::{SuppliedVariable, VariableSources};
use super::variables::{Axis, VariableOptions};
use crate::analysis::KnownVariable;
use crate::data::Predictions;
use crate::error::{ACTUAL, Metric, PREDICTED, VariableName};
use crate::failure::{Result, bail_usage};
use crate::grid::{Grid2d, MAX_GRID_CELLS, Range, Scale, ScaledAxis};
use crate::message::{Message, OptionRef, message};
use crate::option::{OptionValue, Setting, ValueSyntax, options};
use crate::style::NumberFormat;

/// The actual axis gets a separate default range if the actual values would span less than this
/// fraction of the shared range.
const MIN_SHARED_RANGE_FRACTION: f64 = 0.3;
const MIN_ROWS_FOR_SEPARATE_RANGE: usize = 20;
const AXIS_KEYS: [&str; 2] = ["x_axis", "y_axis"];
const SCALE_KEYS: [&str; 2] = ["x_scale", "y_scale"];
const RANGE: OptionRef = OptionRef::new("range");

options! {
    /// The variables on a plot's two axes, and the values that it covers.
    pub struct GridOptions under "Grid" {
        /// The range of both axes. The default adapts to show a metric's kinks and minimum
        range: Option<Range> = "0 to 15, or 1 to 1000 on a log scale, or 0 to 1 for probabilities"
            [with_usage("such as 0:15, 0:15:0.2 or 10k:1M")],
        /// The actual axis alone
        actual: Option<Range>,
        /// The predicted axis alone
        predicted: Option<Range>,
        /// Samples on each axis, evenly spaced on its scale
        points: Option<Points>,
        /// The scale of both axes
        scale: Option<Scale> = "linear",
        /// The variable on the horizontal axis, and its range
        x_axis: Option<Axis> = "actual, or residual for a forecast with a spread" [with_usage("such as precision=0:1, or residual")],
        /// The variable on the vertical axis, and its range
        y_axis: Option<Axis> = "predicted, or the forecast's sigma or width" [with_usage("such as delta=0.1:3")],
        /// The scale of the horizontal axis alone
        x_scale: Option<Scale>,
        /// The scale of the vertical axis alone
        y_scale: Option<Scale>,
    }
    pub trait GridBuilder;
}

/// The number of samples on an axis, at least 2. It converts from a `usize`.
///
/// ```
/// use errsurf::prelude::*;
///
/// let plot = Contour::default().points(200);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Points(usize);

impl From<usize> for Points {
    fn from(count: usize) -> Self {
        Self(count)
    }
}

impl OptionValue for Points {
    const SYNTAX: ValueSyntax = ValueSyntax::new("N");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.parse_usize().map(Self)
    }

    fn validate(&self) -> Result<()> {
        match self.0 {
            count @ (0 | 1) => bail_usage!("expected 2 or more samples, got {count}."),
            2..=MAX_GRID_CELLS => Ok(()),
            count => bail_usage!("expected at most 25 million cells, got {count} on one axis."),
        }
    }
}

/// A value that a plot must be able to show, and the option that specified it.
#[derive(Clone, Debug)]
pub struct RequiredValue {
    pub option: OptionRef,
    pub value: f64,
}

/// What a plot requires of its ranges. Default ranges are extended to contain every value here.
#[derive(Default)]
pub struct RangeConstraints {
    pub axes: AxisVariables,
    pub required_on_x_axis: Vec<RequiredValue>,
    pub required_on_y_axis: Vec<RequiredValue>,
    /// Values that must be in the scale's domain, but may be outside an explicit range.
    pub required_in_domain: Vec<RequiredValue>,
    /// Values that extend the default range of a plot without data, if they are in the domain.
    pub default_range_hints: Vec<f64>,
    /// Whether the values are probabilities. If so, the default range is always within 0 to 1.
    pub are_probabilities: bool,
    /// The default range of a plot without data shows their kinks, jumps and minima.
    pub metrics: Vec<Metric>,
}

impl RangeConstraints {
    pub fn from_metrics(metrics: &[Metric]) -> Self {
        let are_probabilities =
            metrics.iter().any(|metric| metric.properties().has_probability_domain);
        Self { are_probabilities, metrics: metrics.to_vec(), ..Self::default() }
    }

    /// Requires the grid to contain the point (`actual`, `predicted`), which `option` specified.
    pub fn add_point(&mut self, option: OptionRef, actual: f64, predicted: f64) {
        self.required_on_x_axis.push(RequiredValue { option: option.clone(), value: actual });
        self.required_on_y_axis.push(RequiredValue { option, value: predicted });
    }

    /// The values that the axis at `index` must contain.
    fn list_required_on_axis(&self, index: usize) -> &[RequiredValue] {
        [&self.required_on_x_axis, &self.required_on_y_axis][index]
    }

    /// The values that must be in the domain of the axis at `index`. `required_in_domain` holds
    /// values of the x axis.
    fn iter_required(&self, index: usize) -> impl Iterator<Item = &RequiredValue> {
        let in_domain = self.required_in_domain.iter().filter(move |_| index == 0);
        chain(self.list_required_on_axis(index), in_domain)
    }

    /// The values that the default range of the axis at `index` contains. The axes of `a` and `p`
    /// share theirs.
    fn list_default_range_values(&self, index: usize, scale: Scale) -> Vec<f64> {
        let is_shared = self.axes.are_actual_and_predicted();
        let indices = (0..2).filter(|other| is_shared || *other == index);
        let values = indices.flat_map(|index| self.iter_required(index));
        let values = values.map(|required| required.value);
        values.filter(|value| *value > scale.exclusive_lower_bound()).collect()
    }
}

impl GridOptions {
    /// Returns the variables on the x and y axes. An axis that no option names takes an unbound
    /// spread of `metrics` or its location, or else whichever of `a` and `p` neither the other axis
    /// nor `variables` binds.
    fn list_axis_variables(
        &self,
        variables: &VariableOptions,
        metrics: &[Metric],
    ) -> [SuppliedVariable; 2] {
        let named_axes = [&self.x_axis, &self.y_axis];
        let names = named_axes.map(|axis| axis.as_ref().map(|axis| &axis.name));
        let spread_axes = choose_spread_axes(names, variables, metrics);
        let defaults = AxisVariables::default().0;
        [0, 1].map(|index| {
            if let Some(axis) = named_axes[index] {
                let option = Some(OptionRef::new(AXIS_KEYS[index]));
                return SuppliedVariable { name: axis.name.clone(), option };
            }
            if let Some(names) = &spread_axes {
                return SuppliedVariable { name: names[index].clone(), option: None };
            }
            let is_free = |name: &&VariableName| {
                named_axes[1 - index].as_ref().is_some_and(|other| {
                    other.name != **name
                        && !(other.name.determines_prediction() && **name == PREDICTED)
                        && !variables.is_set(name.as_str())
                })
            };
            let name = [&defaults[index], &defaults[1 - index]].into_iter().find(is_free);
            SuppliedVariable { name: name.unwrap_or(&defaults[index]).clone(), option: None }
        })
    }

    pub(crate) fn resolve_axes(
        &self,
        variables: &VariableOptions,
        metrics: &[Metric],
    ) -> AxisVariables {
        AxisVariables(self.list_axis_variables(variables, metrics).map(|variable| variable.name))
    }

    /// Describes how a command that evaluates metrics on this grid binds their variables.
    pub(crate) fn describe_variable_sources(
        &self,
        variables: &VariableOptions,
        metrics: &[Metric],
    ) -> VariableSources<'static> {
        let needs_held_actual = self.resolve_axes(variables, metrics).needs_held_actual();
        let unnamed_index = [&self.x_axis, &self.y_axis].iter().rposition(|axis| axis.is_none());
        VariableSources {
            supplied: self.list_axis_variables(variables, metrics).into(),
            optional: Vec::from_iter(needs_held_actual.then(VariableName::actual)),
            axis_option: unnamed_index.map(|index| OptionRef::new(AXIS_KEYS[index])),
            ..VariableSources::default()
        }
    }

    /// Builds the grid from the explicit ranges. Any other range is fitted to `constraints` and
    /// `rows`. Fails if the grid does not satisfy `constraints`.
    pub(crate) fn build_grid(
        &self,
        constraints: &RangeConstraints,
        rows: Option<&Predictions>,
    ) -> Result<Grid2d> {
        self.validate_ranges_have_axes(&constraints.axes)?;
        (0..2).try_for_each(|index| self.validate_domain(constraints, index))?;
        let mut shared_ranges = None;
        let mut build_axis = |index| self.build_axis(index, constraints, rows, &mut shared_ranges);
        let axes = [build_axis(0)?, build_axis(1)?];
        let grid = Grid2d::new(axes[0], axes[1])?;
        for (index, axis) in axes.iter().enumerate() {
            let name = &constraints.axes.0[index];
            let range_option = self.find_explicit_range(index, name)?.map(|(_, option)| option);
            for RequiredValue { option, value } in constraints.list_required_on_axis(index) {
                validate_in_range(axis, option, *value, range_option.clone().unwrap_or(RANGE))?;
            }
        }
        Ok(grid)
    }

    /// Returns the scale of the axis at `index`, and the key of the option that sets it.
    fn resolve_scale(&self, index: usize) -> (Scale, &'static str) {
        match [self.x_scale, self.y_scale][index] {
            Some(scale) => (scale, SCALE_KEYS[index]),
            None => (self.scale.unwrap_or_default(), "scale"),
        }
    }

    /// The options that each give the range of one variable: its name, the option's key and value.
    fn list_variable_ranges(&self) -> impl Iterator<Item = (&'static str, &'static str, Range)> {
        [(ACTUAL, "actual", self.actual), (PREDICTED, "predicted", self.predicted)]
            .into_iter()
            .filter_map(|(name, key, range)| Some((name, key, range?)))
    }

    fn validate_ranges_have_axes(&self, axes: &AxisVariables) -> Result<()> {
        match self.list_variable_ranges().find(|(name, ..)| axes.find_index(name).is_none()) {
            Some((name, key, _)) => bail_usage!(
                "{option} gives the range of `{name}`, but the axes are `{x}` and `{y}`.",
                option = OptionRef::new(key),
                x = axes.0[0].to_string(),
                y = axes.0[1].to_string()
            ),
            None => Ok(()),
        }
    }

    fn validate_domain(&self, constraints: &RangeConstraints, index: usize) -> Result<()> {
        let (scale, scale_key) = self.resolve_scale(index);
        let lower_bound = scale.exclusive_lower_bound();
        match constraints.iter_required(index).find(|required| required.value <= lower_bound) {
            Some(RequiredValue { option, value }) => bail_usage!(
                "{option}: {value} is outside the domain of {scale}; \
                 expected a value > {lower_bound}.",
                option = option.clone(),
                scale = OptionRef::with_value(scale_key, scale.name()),
            ),
            None => Ok(()),
        }
    }

    /// Returns the range that an option gives to the axis at `index` alone, and that option.
    fn find_explicit_range(
        &self,
        index: usize,
        name: &VariableName,
    ) -> Result<Option<(Range, OptionRef)>> {
        let axis_range = [&self.x_axis, &self.y_axis][index].as_ref().and_then(|axis| axis.range);
        let axis_range = axis_range.map(|range| (range, OptionRef::new(AXIS_KEYS[index])));
        let variable_range = self.list_variable_ranges().find(|(other, ..)| name == other);
        match (axis_range, variable_range.map(|(_, key, range)| (range, OptionRef::new(key)))) {
            (Some((_, first)), Some((_, second))) => bail_usage!(
                "{first} and {second} both give the range of `{name}`. Give one of them.",
                first = first,
                second = second,
                name = name.to_string()
            ),
            (axis_range, variable_range) => Ok(axis_range.or(variable_range)),
        }
    }

    /// Returns the explicit range of the axis at `index`, or else the `range` option. That does not
    /// apply to a built-in parameter, or to a spread if it has negative values.
    fn find_applicable_range(
        &self,
        index: usize,
        constraints: &RangeConstraints,
    ) -> Result<Option<(Range, OptionRef)>> {
        let name = &constraints.axes.0[index];
        let known = KnownVariable::find(&constraints.metrics, name);
        let shared_range = (self.range)
            .filter(|range| known.is_none_or(|known| known.is_spread && range.from >= 0.0));
        Ok(self.find_explicit_range(index, name)?.or(shared_range.map(|range| (range, RANGE))))
    }

    /// `shared_ranges` caches the default ranges of `a` and `p` for the other axis.
    fn build_axis(
        &self,
        index: usize,
        constraints: &RangeConstraints,
        rows: Option<&Predictions>,
        shared_ranges: &mut Option<(Scale, [Range; 2])>,
    ) -> Result<ScaledAxis> {
        let name = &constraints.axes.0[index];
        let (scale, scale_key) = self.resolve_scale(index);
        let build = |range| {
            let point_count = self.points.map(|points| points.0);
            ScaledAxis::from_scale_option(range, scale, scale_key, point_count)
        };
        if let Some((range, option)) = self.find_applicable_range(index, constraints)? {
            return build(range).map_err(|failure| failure.with_context(option));
        }

        let (range, option) = if constraints.axes.are_actual_and_predicted() {
            let cached = shared_ranges.filter(|(cached_scale, _)| *cached_scale == scale);
            let ranges = match cached {
                Some((_, ranges)) => Ok(ranges),
                None => self.fit_shared_ranges(constraints, rows, scale),
            };
            *shared_ranges = ranges.as_ref().ok().map(|ranges| (scale, *ranges));
            (ranges.map(|ranges| ranges[usize::from(*name == PREDICTED)]), RANGE)
        } else {
            let option = OptionRef::with_value(AXIS_KEYS[index], format!("{name}=FROM:TO"));
            let other_range = self.find_applicable_range(1 - index, constraints)?;
            let other_range = other_range.map(|(range, _)| range);
            (fit_variable_range(index, constraints, other_range, rows, scale), option)
        };
        let context: Message = message!("{option} is needed", option = option);
        range.and_then(build).map_err(|failure| failure.with_context(&context))
    }

    /// Returns the default ranges of `a` and `p`, if both are on axes. They are usually equal.
    fn fit_shared_ranges(
        &self,
        constraints: &RangeConstraints,
        rows: Option<&Predictions>,
        scale: Scale,
    ) -> Result<[Range; 2]> {
        if constraints.are_probabilities {
            return Ok([build_probability_range(scale)?; 2]);
        }
        let mut values = constraints.list_default_range_values(0, scale);
        let Some(rows) = rows else {
            let hints = constraints.default_range_hints.iter();
            values.extend(hints.filter(|value| **value > scale.exclusive_lower_bound()));
            return Ok([fit_range_to_values(&constraints.metrics, &values, scale)?; 2]);
        };

        let fit_range = |predicted: &[&[f64]]| {
            fit_range_to_columns(&rows.actual, predicted, values.iter().copied(), scale)
        };
        let shared = fit_range(&rows.predicted.iter().map(|column| &column[..]).collect_vec())?;
        let compute_span = |range: &Range| scale.transform(range.to) - scale.transform(range.from);
        let predicted_index = constraints.axes.find_index(PREDICTED).unwrap_or(1);
        let predicted_range =
            self.find_explicit_range(predicted_index, &VariableName::predicted())?;
        let actual = fit_range(&[]).ok().filter(|actual| {
            predicted_range.is_none()
                && rows.len() >= MIN_ROWS_FOR_SEPARATE_RANGE
                && compute_span(actual) < MIN_SHARED_RANGE_FRACTION * compute_span(&shared)
        });
        Ok([actual.unwrap_or(shared), shared])
    }
}

fn build_probability_range(scale: Scale) -> Result<Range> {
    Range::new(if scale == Scale::Log { 0.001 } else { 0.0 }, 1.0, None)
}

/// Returns the default range of the axis at `index`, if the axes are not `a` and `p`.
/// `other_range` is the explicit range of the other axis.
fn fit_variable_range(
    index: usize,
    constraints: &RangeConstraints,
    other_range: Option<Range>,
    rows: Option<&Predictions>,
    scale: Scale,
) -> Result<Range> {
    let (name, metrics) = (&constraints.axes.0[index], &constraints.metrics);
    let mut values = constraints.list_default_range_values(index, scale);
    if name.is_predefined() && constraints.are_probabilities {
        return build_probability_range(scale);
    }
    let spread_axes = SpreadAxes::new(&constraints.axes, metrics);
    let columns = rows.map_or_default(|rows| {
        let model_indices = 0..rows.predicted.len();
        model_indices.filter_map(|model| find_row_values(rows, model, name)).collect_vec()
    });
    if let [first, others @ ..] = &columns[..] {
        let range = fit_range_to_columns(first, others, values.iter().copied(), scale)?;
        let is_parameter = !name.is_predefined() && !name.determines_prediction();
        let values = columns.iter().copied().flatten().chain(&values).copied();
        let range = if is_parameter { exclude_zero(range, values) } else { range };
        let spread_axes = spread_axes.filter(|_| scale == Scale::Linear && !name.is_predefined());
        return Ok(spread_axes.map_or(range, |axes| axes.extend_row_range(index, range)));
    }
    if let Some(axes) = spread_axes
        && !(name.is_predefined() && scale != Scale::Linear)
    {
        let values = [0, 1].map(|index| constraints.list_default_range_values(index, scale));
        return Ok(axes.fit_range(index, other_range, values, scale));
    }
    if name.is_predefined() {
        // The other of the two is held, and the range reaches past it.
        let held_name = if *name == ACTUAL { PREDICTED } else { ACTUAL };
        let held = metrics.iter().filter_map(|metric| metric.bindings().get_constant(held_name));
        let ends = held.map(|value| 1.7 * value);
        values.extend(ends.filter(|end| *end > scale.exclusive_lower_bound()));
        return fit_range_to_values(&[], &values, scale);
    }
    if name.determines_prediction() {
        return choose_difference_range(metrics, name, &values);
    }
    match KnownVariable::find(metrics, name) {
        Some(KnownVariable { typical_range: (from, to), .. }) => Range::new(from, to, None),
        None => bail_usage!("the variable `{name}` has no default range.", name = name.to_string()),
    }
}

/// Fails if `value`, which `option` specified, is not on `axis`.
pub(crate) fn validate_in_axis_range(
    axis: &ScaledAxis,
    option: &OptionRef,
    value: f64,
) -> Result<()> {
    validate_in_range(axis, option, value, RANGE)
}

fn validate_in_range(
    axis: &ScaledAxis,
    option: &OptionRef,
    value: f64,
    range_option: OptionRef,
) -> Result<()> {
    if !axis.contains(value) {
        let [value, lo, hi] =
            [value, axis.lo, axis.hi].map(|value| NumberFormat::Plain.format_exact(value));
        bail_usage!(
            "{option}: {value} is outside the range {lo} to {hi}. \
             Widen {range}, or move the point.",
            option = option.clone(),
            range = range_option,
        );
    }
    Ok(())
}
