//! A catalogue entry with a value for its parameter, as a loss with properties and a display.

use std::sync::Arc;

use super::catalogue::{self, MetricDefinition, MetricLabel};
use super::definition::{LossInput, LossShape};
use super::display::{FamilyMember, MetricDisplay, VariableValue};
use super::loss::{BranchEvaluation, Loss, LossInputs};
use super::properties::{
    Best, Direction, DivisorUse, Domain, LossSign, MetricProperties, NoSurface, Reward,
};
use super::scoring::{MetricScoring, ScoreComponent};
use super::source::{MetricParts, MetricSource};
use super::spread::list_bounds;
use super::variable::{ACTUAL, Bindings, PREDICTED, Variable, VariableKind, VariableName};
use crate::failure::{Result, bail_usage};
use crate::numeric::decimal;

/// An actual value is on a bound if it is within this fraction of their magnitude.
const BOUND_TOLERANCE: f64 = 1e-12;

/// As a [`Loss`] it is the metric's surface. Its per-row loss is in [`Self::to_component`].
#[derive(Clone, Copy, Debug)]
pub struct BuiltInMetric {
    pub definition: &'static MetricDefinition,
    parameter: Parameter,
}

#[derive(Clone, Copy, Debug)]
enum Parameter {
    /// The definition's default or a bound constant. Zero if the definition has no parameter.
    Value(f64),
    /// The value after the colon in `huber:2`.
    Fixed(f64),
    /// It is read from the inputs.
    Column,
}

impl Parameter {
    fn constant_value(self) -> Option<f64> {
        if let Self::Value(value) | Self::Fixed(value) = self { Some(value) } else { None }
    }
}

/// The per-row loss of a catalogue entry, before its reduction.
#[derive(Debug)]
struct BuiltInLoss(BuiltInMetric);

impl Loss for BuiltInLoss {
    #[inline]
    fn evaluate(&self, inputs: &LossInputs, values: &mut [f64]) {
        let BuiltInMetric { definition, parameter } = self.0;
        if let Some(parameter) = parameter.constant_value() {
            return definition.evaluate_loss(parameter, inputs, values);
        }
        values.fill(f64::NAN);
        let Some(parameter) = &definition.parameter else { return };
        let mut start = 0;
        for run in inputs.find_column(parameter.name).unwrap_or_default().chunk_by(f64::eq) {
            if (parameter.is_valid)(run[0]) {
                let rows = inputs.select_rows(start, run.len());
                definition.evaluate_loss(run[0], &rows, &mut values[start..][..run.len()]);
            }
            start += run.len();
        }
    }
}

impl Loss for BuiltInMetric {
    fn evaluate(&self, inputs: &LossInputs, values: &mut [f64]) {
        BuiltInLoss(*self).evaluate(inputs, values);
        self.definition.reduction.apply_per_row(inputs.divisors, values);
    }

    fn evaluate_branches(&self, inputs: &LossInputs) -> BranchEvaluation {
        let bounds = list_bounds(inputs);
        let actual = inputs.find_column(ACTUAL).and_then(<[f64]>::first).copied();
        let actual = actual.unwrap_or(f64::NAN);
        let magnitude = bounds.iter().fold(actual.abs(), |max, bound| max.max(bound.abs()));
        let attained_bound =
            bounds.iter().find(|bound| (actual - **bound).abs() <= BOUND_TOLERANCE * magnitude);
        let mut value = [0.0];
        match attained_bound {
            Some(bound) => {
                inputs.replace_actual(*bound, |inputs| self.evaluate(inputs, &mut value))
            }
            None => self.evaluate(inputs, &mut value),
        }
        let switching_values = self.compute_threshold_excess(inputs).into_iter();
        let switching_values = switching_values.chain(self.list_margin_offsets(inputs)).collect();
        BranchEvaluation { value: value[0], switching_values }
    }
}

/// A catalogue entry, with the text that named it.
#[derive(Debug)]
pub struct BuiltInSource {
    pub metric: BuiltInMetric,
    pub text: String,
}

impl MetricSource for BuiltInSource {
    fn list_variables(&self) -> Vec<Variable> {
        self.metric.list_variables()
    }

    fn instantiate(&self, bindings: &Bindings) -> Result<MetricParts> {
        let metric = self.metric.bind_parameter(bindings)?;
        // `huber` with delta = 2 is `huber:2`.
        let bound_value = (self.metric.list_variables().into_iter())
            .filter(|variable| matches!(variable.kind, VariableKind::Default(_)))
            .find_map(|variable| bindings.get_constant(variable.name.as_str()));
        let text = bound_value.map_or(self.text.clone(), |value| format!("{}:{value}", self.text));
        Ok(MetricParts {
            surface: Arc::new(metric),
            scoring: MetricScoring {
                components: vec![metric.to_component()],
                combiner: None,
                function: None,
            },
            properties: metric.build_properties(),
            display: metric.build_display(&text),
        })
    }
}

impl BuiltInMetric {
    /// Parses `name` or `name:parameter`. Returns `None` if `text` has any other form, or if the
    /// catalogue has no such name.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        let (name, argument) =
            text.split_once(':').map_or((text, None), |(name, rest)| (name, Some(rest)));
        let Some(definition) = catalogue::find_definition(name) else { return Ok(None) };
        let parameter = match (&definition.parameter, argument.map(decimal::parse_number)) {
            (None, None) => Parameter::Value(0.0),
            (None, Some(_)) => {
                bail_usage!("`{text}`: {} takes no parameter. Write `{name}`.", definition.name)
            }
            (Some(parameter), None) => Parameter::Value(parameter.default),
            (Some(parameter), Some(Ok(value))) if (parameter.is_valid)(value) => {
                Parameter::Fixed(value)
            }
            // An operator follows the number, as in the formula `pinball:0.9 - mae`.
            (_, Some(Err(_))) if text.contains([' ', '+', '-', '*', '/', '^']) => return Ok(None),
            (Some(parameter), Some(_)) => bail_usage!(
                "`{text}`: the parameter must be a number with {}, as in {}:{}.",
                parameter.constraint_text,
                definition.name,
                parameter.default
            ),
        };
        Ok(Some(Self { definition, parameter }))
    }

    /// Creates the metric of a `definition` that has no parameter.
    pub fn from_definition(definition: &'static MetricDefinition) -> Self {
        Self { definition, parameter: Parameter::Value(0.0) }
    }

    pub fn to_component(self) -> ScoreComponent {
        ScoreComponent::new(Arc::new(BuiltInLoss(self)), self.definition.reduction)
    }

    pub fn best(self) -> Best {
        (self.definition.best)(self.parameter.constant_value().unwrap_or(f64::NAN))
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.definition.name == other.definition.name
            && self.parameter.constant_value() == other.parameter.constant_value()
    }

    pub fn list_variables(self) -> Vec<Variable> {
        let parameter = self.definition.parameter.as_ref().map(|parameter| Variable {
            name: VariableName::new(parameter.name),
            kind: match self.parameter {
                Parameter::Fixed(value) => VariableKind::Fixed(value),
                _ => VariableKind::Default(parameter.default),
            },
        });
        let inputs = self.definition.inputs.iter().filter(|input| !input.is_from_history());
        let inputs = inputs.map(|input| VariableName::new(input.name));
        inputs.map(Variable::required).chain(parameter).collect()
    }

    /// Applies any binding of its parameter, unless its text has fixed that.
    pub fn bind_parameter(self, bindings: &Bindings) -> Result<Self> {
        let (Some(definition), Parameter::Value(_)) = (&self.definition.parameter, self.parameter)
        else {
            return Ok(self);
        };
        let parameter = match bindings.get(definition.name).map(|binding| binding.constant_value())
        {
            None => self.parameter,
            Some(None) => Parameter::Column,
            Some(Some(value)) if (definition.is_valid)(value) => Parameter::Value(value),
            Some(Some(value)) => bail_usage!(
                "{} expects {}, got {} = {value}.",
                self.definition.name,
                definition.constraint_text.replace(definition.symbol, definition.name),
                definition.name
            ),
        };
        Ok(Self { parameter, ..self })
    }

    /// For a loss of the margin with a jump or a kink, at a margin of 0 or of 1, returns the margin
    /// of the one row in `inputs` relative to each of those.
    fn list_margin_offsets(self, inputs: &LossInputs) -> Vec<f64> {
        let has_breakpoint = (self.definition.rewards)(0.0) == Reward::LikelierSign;
        match [ACTUAL, PREDICTED].map(|name| inputs.find_column(name)) {
            [Some([a]), Some([p])] if has_breakpoint => vec![a * p, a * p - 1.0],
            _ => Vec::new(),
        }
    }

    /// For a loss such as Huber's, which changes from quadratic to linear at a threshold, returns
    /// how far the residual of the one row in `inputs` exceeds that threshold.
    fn compute_threshold_excess(self, inputs: &LossInputs) -> Option<f64> {
        let read_value = |name| inputs.find_column(name)?.first().copied();
        let parameter = (self.parameter.constant_value())
            .or_else(|| read_value(self.definition.parameter.as_ref()?.name))?;
        let Reward::MeanWithin(threshold) = (self.definition.rewards)(parameter) else {
            return None;
        };
        let (actual, predicted) = (read_value(ACTUAL)?, read_value(PREDICTED)?);
        let excess = (actual - predicted).abs() - threshold;
        let rounding_error = 4.0 * f64::EPSILON * (actual.abs() + predicted.abs());
        Some(if excess.abs() <= rounding_error { 0.0 } else { excess })
    }

    /// `error::tests` checks `sign`, `is_best_at_actual` and `grows_with_residual` for every entry.
    /// sMAPE is an exception where `a` and `p` have opposite signs: it is constant there.
    pub fn build_properties(self) -> MetricProperties {
        let MetricDefinition { unit, domain, reduction, shape, .. } = *self.definition;
        let is_signed = shape == LossShape::SignedDistance;
        let is_distance = is_signed || shape == LossShape::Distance;
        let metric_name = self.definition.label.text();
        MetricProperties {
            best: self.best(),
            direction: Direction::Known,
            unit,
            domain: Some(domain),
            has_probability_domain: domain == Domain::Probabilities,
            reward: self.parameter.constant_value().map(self.definition.rewards),
            sign: match shape {
                LossShape::Distance
                | LossShape::NonNegative
                | LossShape::Convex { is_non_negative: true } => LossSign::NonNegative,
                LossShape::SignedDistance => LossSign::Signed,
                LossShape::Unbounded | LossShape::Convex { is_non_negative: false } => {
                    LossSign::Unknown
                }
            },
            is_best_at_actual: is_distance,
            grows_with_residual: shape == LossShape::Distance,
            may_be_discontinuous: !is_distance && !matches!(shape, LossShape::Convex { .. }),
            may_have_plateaus: !is_distance,
            may_have_narrow_minima: false,
            breakpoint_constants: Vec::new(),
            residual_scale: self.parameter.constant_value().unwrap_or_default(),
            divisors: Vec::from_iter(
                reduction.divisor().map(|kind| DivisorUse { metric_name, kind }),
            ),
            quantile_uses: self.definition.list_quantile_uses(self.parameter.constant_value()),
            forecast_family: self.definition.forecast_family,
            no_surface: reduction.needs_variance().then_some(NoSurface::NeedsVariance),
            nested_non_mean_metric: None,
            reads_history: self.definition.inputs.iter().any(LossInput::is_from_history),
        }
    }

    /// `source` is the text that was parsed, which may use an alias.
    fn build_display(self, source: &str) -> MetricDisplay {
        let definition = self.definition;
        let name = self.definition.label.text();
        let parameter = definition.parameter.as_ref().zip(self.parameter.constant_value());
        let family = parameter.map(|(parameter, value)| FamilyMember {
            name: name.to_owned(),
            key: source.split(':').next().unwrap_or(source).to_owned(),
            parameters: vec![VariableValue {
                name: VariableName::new(parameter.name),
                symbol: parameter.display_symbol.to_owned(),
                value,
            }],
        });
        let label = family
            .as_ref()
            .map_or(name.to_owned(), |family| format!("{name} ({})", family.format_parameters()));
        let (title, score_label) = match definition.label {
            MetricLabel::Acronym(_) => (format!("{} ({name})", definition.title), label.clone()),
            MetricLabel::Name(_) => (definition.title.to_owned(), format!("{label} score")),
        };
        MetricDisplay {
            key: source.to_owned(),
            source: source.to_owned(),
            name: Some(source.to_owned()),
            catalogue_name: Some(definition.name),
            title: if family.is_some() { label.clone() } else { title },
            label,
            score_label,
            formula: definition.surface_formula.unwrap_or(definition.loss_formula).to_owned(),
            is_user_formula: false,
            family,
            constants: Vec::new(),
        }
    }
}
