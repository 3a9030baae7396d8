//! Splits a formula into losses that are reduced over rows, and a formula of their scores.

use std::ops::Range;
use std::sync::Arc;

use super::direction::ScoreRole;
use super::functions::SELECT_SECOND;
use super::parse_error::FormulaParseError;
use super::program::StackProgram;
use super::stack_op::StackOp;
use crate::error::reduction::Reduction;
use crate::error::scoring::{MetricScoring, ScoreCombiner, ScoreComponent};
use crate::error::variable::Bindings;

/// The result of [`split_components`].
pub struct FormulaComponents {
    pub scoring: MetricScoring,
    /// The operations that are evaluated for each row, over all components.
    pub per_row_ops: Vec<StackOp>,
    /// The role of each reduction that the formula writes out or implies. These are the first
    /// components, and those of the metrics that it names follow.
    pub reduction_roles: Vec<Option<ScoreRole>>,
}

/// `reduction_spans` has the source range of each `StackOp::Reduce` in `ops`, in order.
///
/// A formula with no reduction is averaged over rows, unless it reads only other metrics' scores.
pub fn split_components(
    ops: &[StackOp],
    reduction_spans: &[Range<usize>],
    bindings: &Bindings,
) -> Result<FormulaComponents, FormulaParseError> {
    let make_misplaced_error = |reduction_index: usize| FormulaParseError {
        span: reduction_spans[reduction_index].clone(),
        message:
            "a reduction over rows must be the outermost step that uses `a`, `p` or a column. \
                  Move them all inside one, such as mean(…) or max(…)."
                .into(),
    };
    let is_per_row = |op: &StackOp| match op {
        // A variable that is not yet bound may become a constant.
        StackOp::Variable(name) => name.is_predefined() || bindings.get(name.as_str()).is_some(),
        _ => false,
    };
    let has_metrics = ops.iter().any(|op| op.as_metric().is_some());
    if reduction_spans.is_empty() && (ops.iter().any(is_per_row) || !has_metrics) {
        let components = vec![make_component(ops.to_vec(), Reduction::Mean)];
        let scoring = MetricScoring { components, combiner: None, function: None };
        return Ok(FormulaComponents {
            scoring,
            per_row_ops: ops.to_vec(),
            reduction_roles: vec![None],
        });
    }

    let mut components = Vec::new();
    let mut outer_ops = Vec::new();
    let mut per_row_ops = Vec::new();
    let mut reduction_roles = Vec::new();
    // For each value on the stack, the index in `outer_ops` of its first operation.
    let mut start_indices: Vec<usize> = Vec::new();
    for op in ops {
        let operand_starts = start_indices.split_off(start_indices.len() - op.operand_count());
        let start = operand_starts.first().copied().unwrap_or(outer_ops.len());
        start_indices.push(start);
        let StackOp::Reduce(reduction) = *op else {
            outer_ops.push(op.clone());
            continue;
        };
        let inner_ops = outer_ops.split_off(start);
        if let Some(StackOp::ComponentScore(nested_index)) =
            inner_ops.iter().find(|op| matches!(op, StackOp::ComponentScore(_)))
        {
            return Err(make_misplaced_error(*nested_index));
        }
        outer_ops.push(StackOp::ComponentScore(components.len()));
        per_row_ops.extend_from_slice(&inner_ops);
        let role = ScoreRole::from_reduction(reduction, &inner_ops);
        reduction_roles.push(role);
        components.push(match operand_starts[..] {
            [_, second_start] => make_paired_component(&inner_ops, second_start - start, reduction),
            _ => ScoreComponent {
                is_actual_summary: matches!(role, Some(ScoreRole::ActualSummary(_))),
                ..make_component(inner_ops, reduction)
            },
        });
    }
    if outer_ops.iter().any(is_per_row) {
        return Err(make_misplaced_error(0));
    }
    // Outside a reduction, a metric's name stands for its score.
    for op in &mut outer_ops {
        if let Some(metric) = op.as_metric() {
            *op = StackOp::ComponentScore(components.len());
            components.push(metric.to_component());
        }
    }
    let combiner = match (&outer_ops[..], components[0].reduction) {
        ([StackOp::ComponentScore(_)], _) => None,
        ([StackOp::ComponentScore(_), StackOp::Sqrt], Reduction::Mean) => {
            components[0].reduction = Reduction::RootMean;
            None
        }
        _ => Some(Arc::new(StackProgram::new(outer_ops)) as Arc<dyn ScoreCombiner>),
    };
    Ok(FormulaComponents {
        scoring: MetricScoring { components, combiner, function: None },
        per_row_ops,
        reduction_roles,
    })
}

fn make_component(ops: Vec<StackOp>, reduction: Reduction) -> ScoreComponent {
    ScoreComponent::new(Arc::new(StackProgram::new(ops)), reduction)
}

/// `ops` computes two operands, of which the second begins at index `second_start`.
fn make_paired_component(
    ops: &[StackOp],
    second_start: usize,
    reduction: Reduction,
) -> ScoreComponent {
    ScoreComponent {
        paired_values: Some(Arc::new(StackProgram::new(ops[..second_start].to_vec()))),
        ..make_component([ops, &[SELECT_SECOND]].concat(), reduction)
    }
}
