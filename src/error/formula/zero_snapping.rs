//! Zero-snapping: replaces a formula's values with zero where they are only rounding error.

use super::stack_op::{OpInputs, StackOp};
use crate::error::loss::{Loss, LossInputs};

/// A value is snapped to zero if it is within this multiple of its estimated rounding error.
pub const ROUNDING_ERROR_FACTOR: f64 = 4.0;

/// Evaluates `ops` with a running error analysis. Each operation adds its own rounding error, and
/// propagates each operand's by being evaluated again with that operand perturbed.
#[derive(Debug)]
pub struct ZeroSnappedProgram {
    pub ops: Vec<StackOp>,
}

impl Loss for ZeroSnappedProgram {
    fn evaluate(&self, inputs: &LossInputs, results: &mut [f64]) {
        evaluate_zero_snapped(&self.ops, inputs, results, |_, _, _| {});
    }
}

/// Evaluates `ops` as a `ZeroSnappedProgram`. Before each operation, `visit` receives it with its
/// operands and their rounding errors, and may change them.
pub fn evaluate_zero_snapped(
    ops: &[StackOp],
    inputs: &LossInputs,
    results: &mut [f64],
    mut visit: impl FnMut(&StackOp, &mut [f64], &mut [f64]),
) {
    let inputs = OpInputs { rows: inputs, scores: &[] };
    let row_count = results.len();
    let (mut value_stack, mut error_stack): (Vec<f64>, Vec<f64>) = Default::default();
    for op in ops {
        let start = value_stack.len() - op.operand_count() * row_count;
        let mut operands = value_stack.split_off(start);
        let mut operand_errors = error_stack.split_off(start);
        visit(op, &mut operands, &mut operand_errors);
        let apply_op = |mut operands: Vec<f64>| {
            operands.resize(operands.len().max(row_count), 0.0);
            let (first, rest) = operands.split_at_mut(row_count);
            op.apply(inputs, first, rest);
            operands.truncate(row_count);
            operands
        };
        let values = apply_op(operands.clone());
        let mut errors: Vec<_> = values.iter().map(|value| f64::EPSILON * value.abs()).collect();
        for operand_index in 0..op.operand_count() {
            let mut perturbed = operands.clone();
            for index in operand_index * row_count..(operand_index + 1) * row_count {
                perturbed[index] += operand_errors[index];
            }
            for (error, perturbed_value, value) in
                itertools::izip!(&mut errors, apply_op(perturbed), &values)
            {
                *error += (perturbed_value - value).abs();
            }
        }
        value_stack.extend(values);
        error_stack
            .extend(errors.into_iter().map(|error| if error.is_finite() { error } else { 0.0 }));
    }
    for (result, value, error) in itertools::izip!(results, value_stack, error_stack) {
        *result = if value.abs() <= ROUNDING_ERROR_FACTOR * error { 0.0 } else { value };
    }
}
