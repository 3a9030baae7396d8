//! Evaluates a formula at one point, with the branch that each piecewise operation takes.

use super::stack_op::StackOp;
use super::zero_snapping::{ROUNDING_ERROR_FACTOR, evaluate_zero_snapped};
use crate::error::loss::{BranchEvaluation, Loss, LossInputs};

/// Covers cancellation inside a catalogue metric, which the running error analysis cannot see.
const RELATIVE_TIE_TOLERANCE: f64 = 1e-11;

/// Evaluates `ops` on the one row of `inputs`. An operand within its rounding error of a branch
/// point is moved onto it, so `11/10 - 1 > 0.1` is false, as it is in exact arithmetic.
pub fn evaluate_branches(ops: &[StackOp], inputs: &LossInputs) -> BranchEvaluation {
    let mut switching_values = Vec::new();
    let mut value = [0.0];
    evaluate_zero_snapped(ops, inputs, &mut value, |op, operands, errors| {
        if let Some(metric) = op.as_metric() {
            switching_values.extend(metric.evaluate_branches(inputs).switching_values);
        }
        let Some(rule) = op.branch_rule() else { return };
        let (x, y) = (operands[0], operands[operands.len() - 1]);
        let branch_point = rule.find_nearest_branch_point(x, y);
        let tolerance =
            ROUNDING_ERROR_FACTOR * errors.iter().sum::<f64>() + RELATIVE_TIE_TOLERANCE * x.abs();
        if x.is_finite() && (x - branch_point).abs() <= tolerance {
            operands[0] = branch_point;
            errors.fill(0.0);
        }
        switching_values.push(rule.compute_switching_value(operands[0], y));
    });
    BranchEvaluation { value: value[0], switching_values }
}
