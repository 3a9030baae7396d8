//! Splits a formula's text into tokens: numbers, identifiers and symbols.

use std::ops::Range;

use winnow::ascii::{digit0, digit1, float, multispace0};
use winnow::combinator::{alt, opt, preceded};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_while};
use winnow::{LocatingSlice, Parser};

use super::parse_error::FormulaParseError;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FormulaToken<'a> {
    Number(f64),
    Identifier(&'a str),
    Symbol(&'a str),
    End,
}

/// A token with its byte range in the formula.
pub type SpannedToken<'a> = (FormulaToken<'a>, Range<usize>);

fn parse_token<'a>(input: &mut LocatingSlice<&'a str>) -> Result<FormulaToken<'a>, EmptyError> {
    // A metric's parameter belongs to its name: `pinball:0.9`.
    let identifier = (
        one_of(char::is_alphabetic),
        take_while(0.., |c: char| c.is_alphanumeric() || c == '_' || c == '.'),
        opt((':', float::<_, f64, _>)),
    );
    let number = (
        alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void())),
        opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1)),
    );
    let symbol = alt((
        alt(["**", "%%", "%/%", "&&", "||", "<=", ">=", "==", "!="]),
        one_of(|c| "+-*/^(),<>=!&|".contains(c)).take(),
    ));
    alt((
        identifier.take().map(FormulaToken::Identifier),
        number.take().parse_to().map(FormulaToken::Number),
        symbol.map(FormulaToken::Symbol),
        "−".value(FormulaToken::Symbol("-")),
        winnow::combinator::eof.value(FormulaToken::End),
    ))
    .parse_next(input)
}

/// Returns the tokens of `text` with their byte ranges. The last is [`FormulaToken::End`].
pub fn tokenize(text: &str) -> Result<Vec<SpannedToken<'_>>, FormulaParseError> {
    let mut input = LocatingSlice::new(text);
    let mut tokens = Vec::new();
    while !matches!(tokens.last(), Some((FormulaToken::End, _))) {
        let remaining = input.trim_ascii_start();
        let Ok(token) = preceded(multispace0, parse_token.with_span()).parse_next(&mut input)
        else {
            let invalid_char = remaining.chars().next().unwrap_or(' ');
            let hint = match invalid_char {
                '²' | '³' => "Write a power with `^`.",
                '×' | '·' => "Multiply with `*`.",
                '[' | ']' | '{' | '}' => "Group with round brackets.",
                '%' => "Write a percentage as a fraction, such as 0.5.",
                _ => "Use numbers, `a`, `p`, functions and + - * / ^.",
            };
            let start = text.len() - remaining.len();
            let message =
                format!("`{}` has no meaning in a formula. {hint}", invalid_char.escape_debug());
            return Err(FormulaParseError {
                span: start..text.ceil_char_boundary(start + 1),
                message: message.into(),
            });
        };
        tokens.push(token);
    }
    Ok(tokens)
}
