//! The `Loss` trait: a function from a block of named columns to a block of values.

use std::borrow::Cow;
use std::fmt::Debug;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::reduction::DivisorValues;
use super::variable::{ACTUAL, Bindings};

/// A function of named variables, evaluated for many rows at a time.
///
/// Catalogue entries and formulas implement it. What is known about a loss is in
/// `MetricProperties`, and how it is shown is in `MetricDisplay`.
pub trait Loss: Debug + Send + Sync + RefUnwindSafe {
    /// Writes one value for each row of `inputs`: infinite at a pole, and NaN where undefined
    /// or if a variable has no column.
    fn evaluate(&self, inputs: &LossInputs, values: &mut [f64]);

    /// Evaluates the one row of `inputs`, with its position relative to each kink and jump.
    fn evaluate_branches(&self, inputs: &LossInputs) -> BranchEvaluation {
        let mut value = [0.0];
        self.evaluate(inputs, &mut value);
        BranchEvaluation { value: value[0], switching_values: Vec::new() }
    }

    /// See `ScalarField::has_call_overhead`.
    fn has_call_overhead(&self) -> bool {
        false
    }

    /// Returns a loss that is exactly zero wherever this one is within its rounding error of zero.
    /// Returns `None` if this loss has no such error to remove.
    fn to_zero_snapped(&self) -> Option<Arc<dyn Loss>> {
        None
    }
}

/// A piecewise loss at one point.
pub struct BranchEvaluation {
    /// Within rounding error of a jump, this is the value that the loss attains at the jump.
    pub value: f64,
    /// One for each piecewise operation. It changes sign where that operation changes branch.
    pub switching_values: Vec<f64>,
}

/// The values of one variable.
#[derive(Clone, Copy, Debug)]
pub struct NamedColumn<'a> {
    pub name: &'a str,
    pub values: &'a [f64],
}

/// A block of rows of named columns, with the constants that come from the whole data set.
#[derive(Clone, Debug, Default)]
pub struct LossInputs<'a> {
    columns: &'a [NamedColumn<'a>],
    rows: Range<usize>,
    /// Their constants stand in for columns.
    bindings: Option<&'a Bindings>,
    pub divisors: DivisorValues,
}

impl<'a> LossInputs<'a> {
    /// Selects all rows of `columns`, which must have equal lengths.
    pub fn new(columns: &'a [NamedColumn<'a>], divisors: DivisorValues) -> Self {
        let row_count = columns.first().map_or(0, |column| column.values.len());
        Self { columns, rows: 0..row_count, bindings: None, divisors }
    }

    pub fn with_constants(self, bindings: &'a Bindings) -> Self {
        Self { bindings: Some(bindings), ..self }
    }

    /// The names of the columns, then those of the constants.
    pub fn list_names(&self) -> impl Iterator<Item = &'a str> {
        let bindings = self.bindings.into_iter().flat_map(Bindings::iter);
        let constants = bindings.filter(|(_, binding)| binding.constant_value().is_some());
        (self.columns.iter().map(|column| column.name))
            .chain(constants.map(|(name, _)| name.as_str()))
    }

    /// Like [`Self::find_column`], but fills a column for a variable that is a constant.
    #[inline]
    pub fn resolve_column(&self, name: &str) -> Option<Cow<'a, [f64]>> {
        match self.find_column(name) {
            Some(values) => Some(values.into()),
            None => Some(vec![self.bindings?.get_constant(name)?; self.rows.len()].into()),
        }
    }

    /// Calls `consume` with the first row, whose actual value is replaced by `actual`.
    pub fn replace_actual(&self, actual: f64, consume: impl FnOnce(&LossInputs)) {
        let actual = [actual];
        let columns = Vec::from_iter(self.columns.iter().map(|&NamedColumn { name, values }| {
            let values = if name == ACTUAL { &actual[..] } else { &values[self.rows.start..][..1] };
            NamedColumn { name, values }
        }));
        let (bindings, divisors) = (self.bindings, self.divisors);
        consume(&LossInputs { columns: &columns, rows: 0..1, bindings, divisors });
    }

    /// Selects `row_count` rows, starting at index `offset` of this block.
    pub fn select_rows(&self, offset: usize, row_count: usize) -> Self {
        let start = self.rows.start + offset;
        Self { rows: start..start + row_count, ..*self }
    }

    /// Returns the values of the variable `name`, or `None` if it is not bound.
    #[inline]
    pub fn find_column(&self, name: &str) -> Option<&'a [f64]> {
        let column = self.columns.iter().find(|column| column.name == name)?;
        Some(&column.values[self.rows.clone()])
    }
}
