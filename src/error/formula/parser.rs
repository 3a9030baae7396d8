//! A precedence-climbing parser from tokens to stack operations, with R's operator precedence.

use std::ops::Range;

use itertools::Itertools;

use super::functions::{self, FUNCTIONS};
use super::lexer::{FormulaToken, SpannedToken};
use super::parse_error::FormulaParseError;
use super::stack_op::StackOp;
use crate::error::built_in::BuiltInMetric;
use crate::error::name_hints::format_unknown_metric_hint;
use crate::error::variable::{Bindings, VariableName};
use crate::error::{MomentStatistic, Reduction, catalogue};
use crate::failure::bail_usage;
use crate::message::Message;
use crate::util::suggestion::find_closest_name;

const MAX_NESTING_DEPTH: usize = 64;
const REDUCTION_FUNCTIONS: [(&str, Reduction); 7] = [
    ("mean", Reduction::Mean),
    ("median", Reduction::Median),
    ("min", Reduction::Min),
    ("max", Reduction::Max),
    ("sum", Reduction::Sum),
    ("sd", Reduction::Moments(MomentStatistic::StandardDeviation)),
    ("cor", Reduction::Moments(MomentStatistic::Correlation)),
];
/// Other languages' names for R's functions.
const FUNCTION_NAME_SUGGESTIONS: [(&str, &str); 9] = [
    ("ln", "log"),
    ("ceil", "ceiling"),
    ("maximum", "pmax"),
    ("minimum", "pmin"),
    ("where", "ifelse"),
    ("if", "ifelse"),
    ("std", "sd"),
    ("stdev", "sd"),
    ("corr", "cor"),
];

type ParseResult<T = ()> = Result<T, FormulaParseError>;

/// Returns the operations in postfix order, and the byte range of each reduction over rows.
pub fn parse_tokens(
    tokens: &[SpannedToken],
    bindings: &Bindings,
) -> ParseResult<(Vec<StackOp>, Vec<Range<usize>>)> {
    let mut parser =
        FormulaParser { tokens, bindings, ops: Vec::new(), reduction_spans: Vec::new() };
    parser.parse_expression(0, 0)?;
    if parser.peek() != FormulaToken::End {
        return Err(parser.make_unexpected_token_error());
    }
    Ok((parser.ops, parser.reduction_spans))
}

/// Resolves `a`, `p`, their aliases, and the named constants.
fn resolve_predefined_name(name: &str) -> Option<StackOp> {
    match name {
        "pi" => Some(StackOp::Constant(std::f64::consts::PI)),
        "TRUE" => Some(StackOp::Constant(1.0)),
        "FALSE" => Some(StackOp::Constant(0.0)),
        "NA" | "NaN" => Some(StackOp::Constant(f64::NAN)),
        "Inf" => Some(StackOp::Constant(f64::INFINITY)),
        _ => {
            Some(VariableName::new(name)).filter(VariableName::is_predefined).map(StackOp::Variable)
        }
    }
}

fn fail_at_span<T>(span: Range<usize>, message: impl Into<Message>) -> ParseResult<T> {
    Err(FormulaParseError { span, message: message.into() })
}

struct FormulaParser<'a> {
    /// The remaining tokens. The last, `End`, is never consumed.
    tokens: &'a [SpannedToken<'a>],
    /// A variable that has a constant is compiled as that literal.
    bindings: &'a Bindings,
    ops: Vec<StackOp>,
    reduction_spans: Vec<Range<usize>>,
}

impl<'a> FormulaParser<'a> {
    fn peek(&self) -> FormulaToken<'a> {
        self.tokens[0].0
    }

    fn current_span(&self) -> Range<usize> {
        self.tokens[0].1.clone()
    }

    fn advance(&mut self) {
        self.tokens = &self.tokens[1..];
    }

    fn consume_symbol(&mut self, symbol: &str) -> bool {
        let is_match = self.peek() == FormulaToken::Symbol(symbol);
        if is_match {
            self.advance();
        }
        is_match
    }

    /// Returns the error for a token that cannot follow a complete expression.
    fn make_unexpected_token_error(&self) -> FormulaParseError {
        let message = match self.peek() {
            FormulaToken::Symbol(")") => "this bracket closes nothing. Remove it, or add its `(`.",
            FormulaToken::Symbol("=") => {
                "`=` only names a formula, as in `cost = abs(a - p)`. Compare with `==`."
            }
            FormulaToken::Symbol(",") => {
                "a comma only separates a function's arguments. Write decimals with a point."
            }
            FormulaToken::Identifier("if") => "write a choice as ifelse(test, yes, no).",
            _ => "an operator is missing before this. Multiply with `*`.",
        };
        FormulaParseError { span: self.current_span(), message: message.into() }
    }

    /// Parses an operand, then each infix operation whose precedence is at least `min_precedence`.
    fn parse_expression(&mut self, min_precedence: u8, depth: usize) -> ParseResult {
        if depth > MAX_NESTING_DEPTH {
            let message = format!(
                "the formula is nested past the limit of {MAX_NESTING_DEPTH} levels. Flatten it."
            );
            return fail_at_span(self.current_span(), message);
        }
        self.parse_operand(depth)?;
        let mut follows_comparison = false;
        while let FormulaToken::Symbol(symbol) = self.peek()
            && let Some((precedence, op)) = functions::find_infix_operator(symbol)
            && precedence >= min_precedence
        {
            let is_comparison = precedence == functions::COMPARISON_PRECEDENCE;
            if follows_comparison && is_comparison {
                return fail_at_span(
                    self.current_span(),
                    "comparisons do not chain. Join two of them with `&`.",
                );
            }
            follows_comparison = is_comparison;
            self.advance();
            if precedence != functions::POWER_PRECEDENCE {
                self.parse_expression(precedence + 1, depth)?;
                self.ops.push(op);
                continue;
            }
            self.parse_expression(precedence, depth + 1)?;
            let is_square =
                self.ops.pop_if(|last| matches!(last, StackOp::Constant(2.0))).is_some();
            self.ops.push(if is_square { functions::SQUARE } else { op });
        }
        Ok(())
    }

    fn parse_operand(&mut self, depth: usize) -> ParseResult {
        let (token, span) = self.tokens[0].clone();
        if token == FormulaToken::End {
            return fail_at_span(
                span,
                "the formula ends too soon. Add a value, such as `a`, `p` or a number.",
            );
        }
        self.advance();
        match token {
            FormulaToken::Number(number) => self.ops.push(StackOp::Constant(number)),
            FormulaToken::Identifier(name)
                if self.peek() == FormulaToken::Symbol("(")
                    && resolve_predefined_name(name).is_none() =>
            {
                self.parse_call(name, span, depth)?;
            }
            FormulaToken::Identifier(name) => {
                self.ops.push(resolve_identifier(name, span, self.bindings)?)
            }
            FormulaToken::Symbol("(") => {
                self.parse_expression(0, depth + 1)?;
                self.expect_closing_paren(span)?;
            }
            FormulaToken::Symbol("+") => {
                self.parse_expression(functions::SIGN_PRECEDENCE, depth + 1)?
            }
            FormulaToken::Symbol("-") => {
                self.parse_expression(functions::SIGN_PRECEDENCE, depth + 1)?;
                self.ops.push(functions::NEGATE);
            }
            FormulaToken::Symbol("!") => {
                self.parse_expression(functions::NOT_PRECEDENCE, depth + 1)?;
                self.ops.push(functions::NOT);
            }
            FormulaToken::Symbol("|" | "||") => {
                return fail_at_span(
                    span,
                    "a value is missing before `|`, which means or. For |x|, write abs(x).",
                );
            }
            _ => {
                return fail_at_span(
                    span,
                    "a value is missing before this. Add `a`, `p` or a number.",
                );
            }
        }
        Ok(())
    }

    fn expect_closing_paren(&mut self, opening_span: Range<usize>) -> ParseResult {
        match self.peek() {
            _ if self.consume_symbol(")") => Ok(()),
            FormulaToken::End => {
                fail_at_span(opening_span, "this bracket is never closed. Add a `)`.")
            }
            _ => Err(self.make_unexpected_token_error()),
        }
    }

    fn parse_call(&mut self, name: &str, span: Range<usize>, depth: usize) -> ParseResult {
        let opening_span = self.current_span();
        self.advance();
        let mut argument_count = 0;
        while argument_count == 0 || self.consume_symbol(",") {
            self.skip_argument_name(name, argument_count)?;
            self.parse_expression(0, depth + 1)?;
            argument_count += 1;
        }
        self.expect_closing_paren(opening_span)?;

        let mut overloads =
            FUNCTIONS.iter().filter(|(candidate, _)| *candidate == name).map(|(_, op)| op);
        let reduction = REDUCTION_FUNCTIONS.iter().find(|(candidate, _)| *candidate == name);
        if let Some((_, reduction)) = reduction
            && reduction.operand_count() == argument_count
        {
            self.ops.push(StackOp::Reduce(*reduction));
            self.reduction_spans.push(span);
        } else if let Some(op) = overloads.clone().find(|op| op.operand_count() == argument_count) {
            self.ops.push(op.clone());
        } else if let Some(op) = overloads.next() {
            if !(matches!(name, "pmin" | "pmax") && argument_count > 2) {
                let max_count = overloads.next_back().unwrap_or(op).operand_count();
                let expected = match (op.operand_count(), max_count) {
                    (1, 1) => "one value",
                    (1, 2) => "one or two values",
                    (1, _) => "one to three values",
                    (2, _) => "two values",
                    _ => "a test and two values",
                };
                return fail_at_span(
                    span,
                    format!("`{name}` takes {expected}, not {argument_count}."),
                );
            }
            self.ops.extend(std::iter::repeat_n(op.clone(), argument_count - 1));
        } else if let Some((_, reduction)) = reduction {
            let expected = if reduction.operand_count() == 1 { "one value" } else { "two values" };
            let message = format!("`{name}` takes {expected} for each row, not {argument_count}.");
            return fail_at_span(span, message);
        } else {
            return fail_at_span(span, format_unknown_function_error(name));
        }
        Ok(())
    }

    /// Skips the `base =` of `log(a, base = 10)`.
    fn skip_argument_name(&mut self, function: &str, argument_index: usize) -> ParseResult {
        let [(FormulaToken::Identifier(name), span), (FormulaToken::Symbol("="), _), ..] =
            self.tokens
        else {
            return Ok(());
        };
        let names = functions::get_argument_names(function);
        if names.get(argument_index) == Some(name) {
            self.tokens = &self.tokens[2..];
        } else if resolve_predefined_name(name).is_none() {
            let names = names.join(", ");
            return fail_at_span(
                span.clone(),
                format!("the arguments of `{function}` are {names}, in that order."),
            );
        }
        Ok(())
    }
}

fn format_unknown_function_error(name: &str) -> String {
    if let Some(entry) = catalogue::find_definition(name) {
        let parameter =
            entry.parameter.as_ref().map_or_default(|parameter| format!(":{}", parameter.default));
        return format!("`{name}` is a metric, not a function. Write it as `{name}{parameter}`.");
    }
    let unqualified_name = name.rsplit('.').next().unwrap_or(name);
    let known_names =
        FUNCTIONS.iter().map(|(name, _)| *name).chain(REDUCTION_FUNCTIONS.map(|(name, _)| name));
    let r_equivalent = FUNCTION_NAME_SUGGESTIONS
        .iter()
        .find(|(alias, _)| *alias == unqualified_name)
        .map(|(_, r_name)| *r_name);
    match r_equivalent.or_else(|| find_closest_name(unqualified_name, known_names.clone())) {
        Some(suggestion) => format!("there is no function `{name}`. Did you mean `{suggestion}`?"),
        None => {
            let known_names = known_names.unique().join(", ");
            format!("there is no function `{name}`. Use one of {known_names}.")
        }
    }
}

fn resolve_identifier(name: &str, span: Range<usize>, bindings: &Bindings) -> ParseResult<StackOp> {
    if let Some(op) = resolve_predefined_name(name) {
        return Ok(op);
    }
    let op = BuiltInMetric::parse(name).and_then(|metric| match metric {
        Some(metric) => metric.bind_parameter(bindings).map(StackOp::MetricSurface),
        None if FUNCTIONS.iter().any(|(candidate, _)| *candidate == name) => bail_usage!(
            "`{name}` is a function. Give it brackets, as in {name}(a), and spell a metric's name \
             with `_`."
        ),
        None if let Some((name, _)) = name.split_once(':') => {
            bail_usage!("there is no metric `{name}`.{}", format_unknown_metric_hint(name))
        }
        None if let Some(value) = bindings.get_constant(name) => Ok(StackOp::Constant(value)),
        None => name.parse().map(StackOp::Variable),
    });
    op.or_else(|failure| fail_at_span(span, failure.to_message()))
}
