//! A metric's two arguments, and the named columns that its losses read.

use std::iter::zip;

use smallvec::SmallVec;

use super::loss::{LossInputs, NamedColumn};
use super::reduction::DivisorValues;
use super::spread::{CentredVariable, is_bound_or_quantile};
use super::variable::{
    ACTUAL, Binding, Bindings, MARGIN, PREDICTED, RESIDUAL, VariableName, WIDTH,
};

/// Columns of equal length on which a metric is evaluated.
#[derive(Clone, Debug)]
pub struct MetricInputs<'a> {
    /// The metric's first argument.
    pub actual: &'a [f64],
    /// The metric's second argument.
    pub predicted: &'a [f64],
    pub variables: Vec<NamedColumn<'a>>,
}

impl<'a> MetricInputs<'a> {
    pub fn new(actual: &'a [f64], predicted: &'a [f64]) -> Self {
        Self { actual, predicted, variables: Vec::new() }
    }

    /// Returns the same rows with other predictions.
    pub fn with_predicted(&self, predicted: &'a [f64]) -> Self {
        Self { predicted, ..self.clone() }
    }

    /// Calls `consume` with a copy of the rows at `row_indices`.
    pub fn gather_rows<T>(
        &self,
        row_indices: &[usize],
        consume: impl FnOnce(&MetricInputs) -> T,
    ) -> T {
        let gather = |column: &[f64]| Vec::from_iter(row_indices.iter().map(|row| column[*row]));
        let columns = Vec::from_iter(self.variables.iter().map(|column| gather(column.values)));
        let variables = zip(&self.variables, &columns)
            .map(|(column, values)| NamedColumn { name: column.name, values });
        consume(&MetricInputs {
            actual: &gather(self.actual),
            predicted: &gather(self.predicted),
            variables: variables.collect(),
        })
    }
}

/// The variables that a metric takes by position: `a` and `p`, unless a plot has other axes.
#[derive(Clone, Debug)]
pub struct Arguments {
    pub names: [VariableName; 2],
    /// Whether `names` are `a` and `p`, in that order.
    is_default: bool,
    /// The bounds or quantiles that follow from `p` and `width`, if any do.
    pub centred_variables: &'static [CentredVariable],
}

impl Default for Arguments {
    fn default() -> Self {
        Self::new([VariableName::actual(), VariableName::predicted()])
    }
}

impl Arguments {
    pub fn new(names: [VariableName; 2]) -> Self {
        Self { is_default: names == [ACTUAL, PREDICTED], names, centred_variables: &[] }
    }

    pub fn with_names(&self, names: [VariableName; 2]) -> Self {
        Self { centred_variables: self.centred_variables, ..Self::new(names) }
    }

    pub fn is_default(&self) -> bool {
        self.is_default
    }

    /// Calls `evaluate` with `inputs` as named columns. If `a` or `p` is not among them, it is the
    /// constant in `bindings`, and `p` may also follow from a `residual` or `margin` argument.
    #[inline]
    pub fn bind_columns<T>(
        &self,
        inputs: &MetricInputs,
        bindings: &Bindings,
        divisors: DivisorValues,
        evaluate: impl FnOnce(&LossInputs) -> T,
    ) -> T {
        let arguments = [
            NamedColumn { name: self.names[0].as_str(), values: inputs.actual },
            NamedColumn { name: self.names[1].as_str(), values: inputs.predicted },
        ];
        if self.is_default && self.centred_variables.is_empty() && inputs.variables.is_empty() {
            return evaluate(&LossInputs::new(&arguments, divisors).with_constants(bindings));
        }
        let provided = || arguments.iter().chain(&inputs.variables).copied();
        let find_column = |name| provided().find(|column| column.name == name);
        let fill_constant = |name| {
            let value = bindings.get_constant(name).filter(|_| find_column(name).is_none())?;
            Some(vec![value; inputs.actual.len()])
        };
        let held_actual = fill_constant(ACTUAL);
        let actual = find_column(ACTUAL).map(|column| column.values).or(held_actual.as_deref());
        let derived_predicted =
            arguments.iter().find_map(|argument| derive_predictions(*argument, actual?));
        let predicted = derived_predicted.or_else(|| fill_constant(PREDICTED));

        let mut columns: SmallVec<NamedColumn, 6> = provided().collect();
        for (name, values) in [(ACTUAL, &held_actual), (PREDICTED, &predicted)] {
            columns.extend(values.as_deref().map(|values| NamedColumn { name, values }));
        }
        let loss_inputs = LossInputs::new(&columns, divisors).with_constants(bindings);
        // A row that is drawn at its width is still scored on its own bounds or quantiles.
        let is_derived = !self.centred_variables.is_empty()
            && !(bindings.get(WIDTH) == Some(Binding::Axis)
                && inputs.variables.iter().any(|column| is_bound_or_quantile(column.name)));
        let Some(derived) = is_derived.then(|| self.derive_centred_columns(&loss_inputs)).flatten()
        else {
            return evaluate(&loss_inputs);
        };
        let derived = zip(self.centred_variables, &derived)
            .map(|(&(name, _), values)| NamedColumn { name, values });
        let others = columns.iter().copied().filter(|column| !is_bound_or_quantile(column.name));
        let columns = Vec::from_iter(others.chain(derived));
        evaluate(&LossInputs::new(&columns, divisors).with_constants(bindings))
    }

    /// Returns the values of each of `centred_variables`.
    fn derive_centred_columns(&self, inputs: &LossInputs) -> Option<Vec<Vec<f64>>> {
        let (centres, widths) = (inputs.resolve_column(PREDICTED)?, inputs.resolve_column(WIDTH)?);
        let derive_column = |&(_, offset): &CentredVariable| {
            let rows = zip(centres.iter(), widths.iter());
            rows.map(
                |(centre, &width)| if width < 0.0 { f64::NAN } else { centre + offset * width },
            )
            .collect()
        };
        Some(self.centred_variables.iter().map(derive_column).collect())
    }
}

/// Returns the predictions that `argument` determines, if it is a residual or a margin.
fn derive_predictions(argument: NamedColumn, actual: &[f64]) -> Option<Vec<f64>> {
    let rows = actual.iter().zip(argument.values);
    match argument.name {
        RESIDUAL => Some(rows.map(|(actual, residual)| actual - residual).collect()),
        MARGIN => Some(rows.map(|(actual, margin)| margin / actual).collect()),
        _ => None,
    }
}
