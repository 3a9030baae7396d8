//! A compiled formula: stack operations in postfix order.

use std::sync::Arc;

use super::branches::evaluate_branches;
use super::stack_op::{OpInputs, StackOp};
use super::zero_snapping::ZeroSnappedProgram;
use crate::error::loss::{BranchEvaluation, Loss, LossInputs};
use crate::error::scoring::ScoreCombiner;

/// Rows per block. A formula's whole stack then stays in the L1 cache.
const BLOCK_SIZE: usize = 256;

#[derive(Clone, Debug)]
pub struct StackProgram {
    pub ops: Vec<StackOp>,
    max_stack_depth: usize,
}

impl StackProgram {
    /// `ops` is one complete expression in postfix order.
    pub fn new(ops: Vec<StackOp>) -> Self {
        let depths = ops.iter().scan(0, |depth, op| {
            *depth = *depth + 1 - op.operand_count();
            Some(*depth)
        });
        Self { max_stack_depth: depths.max().unwrap_or(1), ops }
    }

    /// Leaves the results in the first `row_count` elements of `stack`.
    fn evaluate_block(&self, inputs: OpInputs, row_count: usize, stack: &mut [f64]) {
        let mut depth = 0;
        for op in &self.ops {
            depth -= op.operand_count();
            let (first, rest) = stack[depth * row_count..].split_at_mut(row_count);
            op.apply(inputs, first, rest);
            depth += 1;
        }
    }
}

impl Loss for StackProgram {
    fn evaluate(&self, inputs: &LossInputs, values: &mut [f64]) {
        let mut stack = vec![0.0; self.max_stack_depth * values.len().min(BLOCK_SIZE)];
        for (block_index, block) in values.chunks_mut(BLOCK_SIZE).enumerate() {
            let rows = &inputs.select_rows(block_index * BLOCK_SIZE, block.len());
            self.evaluate_block(OpInputs { rows, scores: &[] }, block.len(), &mut stack);
            block.copy_from_slice(&stack[..block.len()]);
        }
    }

    fn evaluate_branches(&self, inputs: &LossInputs) -> BranchEvaluation {
        evaluate_branches(&self.ops, inputs)
    }

    fn to_zero_snapped(&self) -> Option<Arc<dyn Loss>> {
        Some(Arc::new(ZeroSnappedProgram { ops: self.ops.clone() }))
    }
}

/// For a program that reads component scores and no variables.
impl ScoreCombiner for StackProgram {
    fn combine_scores(&self, scores: &[f64]) -> f64 {
        let mut stack = vec![0.0; self.max_stack_depth];
        self.evaluate_block(OpInputs { rows: &LossInputs::default(), scores }, 1, &mut stack);
        stack[0]
    }
}
