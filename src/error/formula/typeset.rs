//! Formats a formula in mathematical notation, with ×, −, absolute-value bars and superscripts.

use itertools::Itertools;

use super::lexer::{self, FormulaToken};
use crate::util::text::to_superscript;

/// A token with its source text.
type TokenWithText<'a> = (FormulaToken<'a>, &'a str);

pub fn format_as_math(text: &str) -> String {
    let Ok(tokens) = lexer::tokenize(text) else { return text.to_owned() };
    format_tokens(&tokens.into_iter().map(|(token, span)| (token, &text[span])).collect_vec())
}

fn format_tokens(mut tokens: &[TokenWithText]) -> String {
    let mut output = String::new();
    let mut follows_value = false;
    while !tokens.is_empty() {
        let (text, token_count, is_value) = match tokens {
            [(FormulaToken::Identifier(name), _), (FormulaToken::Symbol("("), _), rest @ ..] => {
                let arguments = take_until_closing_paren(rest);
                (format_call(name, arguments), arguments.len() + 3, true)
            }
            [(FormulaToken::Symbol("^" | "**"), _), rest @ ..] => {
                match parse_integer_exponent(rest) {
                    Some((power, token_count)) => (to_superscript(&power), token_count + 1, true),
                    None => ("^".to_owned(), 1, false),
                }
            }
            [(FormulaToken::Symbol(symbol), _), ..] => {
                (format_operator(symbol, follows_value), 1, *symbol == ")")
            }
            [(FormulaToken::Identifier("pi"), _), ..] => ("π".to_owned(), 1, true),
            [(FormulaToken::Identifier("Inf"), _), ..] => ("∞".to_owned(), 1, true),
            _ => (tokens[0].1.to_owned(), 1, true),
        };
        output += &text;
        tokens = tokens.get(token_count..).unwrap_or_default();
        follows_value = is_value;
    }
    output
}

/// Returns the tokens before the `)` that matches a `(` preceding `tokens`.
fn take_until_closing_paren<'t, 'a>(tokens: &'t [TokenWithText<'a>]) -> &'t [TokenWithText<'a>] {
    let mut depth = 1;
    let end = tokens.iter().position(|(token, _)| {
        depth += i32::from(*token == FormulaToken::Symbol("("))
            - i32::from(*token == FormulaToken::Symbol(")"));
        depth == 0
    });
    &tokens[..end.unwrap_or(tokens.len())]
}

/// If the whole exponent is an integer literal, returns its text and its token count.
fn parse_integer_exponent(tokens: &[TokenWithText]) -> Option<(String, usize)> {
    let sign_count = usize::from(tokens.first()?.0 == FormulaToken::Symbol("-"));
    let digits = tokens.get(sign_count)?.1;
    let has_exponent =
        matches!(tokens.get(sign_count + 1), Some((FormulaToken::Symbol("^" | "**"), _)));
    let is_integer = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    (is_integer && !has_exponent).then(|| ("-".repeat(sign_count) + digits, sign_count + 1))
}

fn format_call(name: &str, arguments: &[TokenWithText]) -> String {
    let arguments_text = format_tokens(arguments);
    let has_comma = arguments.iter().any(|(token, _)| *token == FormulaToken::Symbol(","));
    match name {
        "abs" => format!("|{arguments_text}|"),
        "pnorm" if !has_comma => format!("Φ({arguments_text})"),
        "dnorm" if !has_comma => format!("φ({arguments_text})"),
        "sqrt" => format!("√({arguments_text})"),
        "log" if !has_comma => format!("ln({arguments_text})"),
        "log1p" if arguments.len() == 1 => format!("ln(1 + {arguments_text})"),
        "pmax" | "pmin" => format!("{}({arguments_text})", &name[1..]),
        _ => format!("{name}({arguments_text})"),
    }
}

fn format_operator(symbol: &str, follows_value: bool) -> String {
    let operator = match symbol {
        "(" | ")" => return symbol.to_owned(),
        "," => return ", ".to_owned(),
        "*" => "×",
        "-" => "−",
        "<=" => "≤",
        ">=" => "≥",
        "!=" => "≠",
        "==" => "=",
        "%%" => "mod",
        "%/%" => "div",
        "&" | "&&" => "and",
        "|" | "||" => "or",
        "!" => "not ",
        _ => symbol,
    };
    if follows_value { format!(" {operator} ") } else { operator.to_owned() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn formula_is_formatted_in_mathematical_notation() {
        for (formula, expected) in [
            ("3*pmax(a-p,0) + pmax(p-a,0)", "3 × max(a − p, 0) + max(p − a, 0)"),
            ("sqrt((log1p(p)-log(a+1))**2)", "√((ln(1 + p) − ln(a + 1))²)"),
            ("-abs(a/p-1)^-12*1e-3", "−|a / p − 1|⁻¹² × 1e-3"),
            ("2^3^2 + a^0.5 - log(a, 2)", "2^3² + a^0.5 − log(a, 2)"),
            ("a>=p & !(a==-1)", "a ≥ p and not (a = −1)"),
        ] {
            assert_eq!(super::format_as_math(formula), expected);
        }
    }
}
