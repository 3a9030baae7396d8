//! The operations of the stack machine that evaluates formulas. Each works on a block of rows.

use super::branch_rule::BranchRule;
use crate::error::built_in::BuiltInMetric;
use crate::error::loss::{Loss, LossInputs};
use crate::error::reduction::Reduction;
use crate::error::variable::{Variable, VariableName};

#[derive(Clone, Debug)]
pub enum StackOp {
    Constant(f64),
    /// Pushes the column with this name.
    Variable(VariableName),
    MetricSurface(BuiltInMetric),
    /// Pushes the score of the component with this index.
    ComponentScore(usize),
    /// A reduction over rows. On a surface there is one row.
    Reduce(Reduction),
    Sqrt,
    Unary(fn(&mut [f64]), Option<BranchRule>),
    Binary(fn(&mut [f64], &[f64]), Option<BranchRule>),
    Ternary(fn(f64, f64, f64) -> f64),
    /// R's `ifelse`.
    IfElse,
}

/// What the operations without operands read.
#[derive(Clone, Copy)]
pub struct OpInputs<'a> {
    pub rows: &'a LossInputs<'a>,
    pub scores: &'a [f64],
}

impl StackOp {
    pub fn operand_count(&self) -> usize {
        match self {
            Self::Constant(_) | Self::Variable(_) => 0,
            Self::MetricSurface(_) | Self::ComponentScore(_) => 0,
            Self::Reduce(reduction) => reduction.operand_count(),
            Self::Sqrt | Self::Unary(..) => 1,
            Self::Binary(..) => 2,
            Self::Ternary(_) | Self::IfElse => 3,
        }
    }

    /// Overwrites the `first` operand with the result. `rest` holds the other operands in order.
    #[inline]
    pub fn apply(&self, inputs: OpInputs, first: &mut [f64], rest: &[f64]) {
        match self {
            Self::Constant(value) => first.fill(*value),
            Self::Variable(name) => match inputs.rows.find_column(name.as_str()) {
                Some(values) => first.copy_from_slice(values),
                None => first.fill(f64::NAN),
            },
            Self::MetricSurface(metric) => metric.evaluate(inputs.rows, first),
            Self::ComponentScore(index) => first.fill(inputs.scores[*index]),
            Self::Reduce(reduction) => reduction.apply_per_row(inputs.rows.divisors, first),
            Self::Sqrt => first.iter_mut().for_each(|value| *value = value.sqrt()),
            Self::Unary(function, _) => function(first),
            Self::Binary(function, _) => function(first, rest),
            Self::Ternary(function) => {
                let third = &rest[first.len()..];
                itertools::izip!(first, rest, third)
                    .for_each(|(x, y, z)| *x = function(*x, *y, *z));
            }
            Self::IfElse => apply_if_else(first, rest, &rest[first.len()..]),
        }
    }

    /// Where it changes branch, if it is piecewise.
    pub fn branch_rule(&self) -> Option<BranchRule> {
        if let Self::Unary(_, rule) | Self::Binary(_, rule) = self { *rule } else { None }
    }

    pub fn list_variables(&self) -> Vec<Variable> {
        match self {
            Self::Variable(name) => vec![Variable::required(name.clone())],
            Self::MetricSurface(metric) => metric.list_variables(),
            _ => Vec::new(),
        }
    }

    pub fn as_constant(&self) -> Option<f64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    pub fn as_metric(&self) -> Option<BuiltInMetric> {
        if let Self::MetricSurface(metric) = self { Some(*metric) } else { None }
    }
}

/// Replaces each condition with its branch. A NaN condition stays NaN, as R's `NA` does.
fn apply_if_else(conditions: &mut [f64], if_true: &[f64], if_false: &[f64]) {
    for (condition, &if_true, &if_false) in itertools::izip!(conditions, if_true, if_false) {
        if !condition.is_nan() {
            *condition = if *condition == 0.0 { if_false } else { if_true };
        }
    }
}
