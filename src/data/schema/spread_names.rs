//! Parses a header such as `pred_q10` or `NHITS-lo-80` into a stem and a part of a spread.

use std::ops::Range;

use super::column_names::contains_token;
use crate::error::{LOWER, SIGMA, UPPER, VariableName};

// Each of these lists is separated by spaces.
const LOWER_TOKENS: &str = "lower lwr lo lb low lowerbound";
const UPPER_TOKENS: &str = "upper upr hi ub high upperbound";
/// Tokens that may be beside a bound's, and add nothing to it.
const INTERVAL_TOKENS: &str = "ci pi conf interval bound limit";
const SIGMA_TOKENS: &str = "sigma std sd stddev stdev";
const QUANTILE_TOKENS: &str = "q ql p quantile percentile";
/// A number before a bound is its level only if it is one of these. Others are part of a name.
const COMMON_LEVELS: &str = "80 90 95 99";

#[derive(Clone, Debug, PartialEq)]
pub enum SpreadPart {
    Variable(VariableName),
    /// The number in `q10`, `q0.1` or `q975`, whose scale depends on the other quantiles.
    QuantileNumber(String),
}

struct Token {
    text: String,
    bytes: Range<usize>,
}

/// Returns the rest of `header`, and the part of a spread that it names.
pub fn parse_spread_name(header: &str) -> Option<(String, SpreadPart)> {
    let tokens = split_tokens(header);
    let texts = Vec::from_iter(tokens.iter().map(|token| token.text.as_str()));
    let matchers = [match_bound, match_quantile, match_sigma];
    let (range, part) = matchers
        .iter()
        .find_map(|matcher| (0..texts.len()).rev().find_map(|index| matcher(&texts, index)))?;
    let is_separator = |c: char| c.is_whitespace() || "_-.:([".contains(c);
    let prefix = header[..tokens[range.start].bytes.start].trim_end_matches(is_separator);
    let stem = match tokens.get(range.end) {
        None => prefix.to_owned(),
        Some(next) if prefix.is_empty() => header[next.bytes.start..].to_owned(),
        Some(_) => format!("{prefix}{}", &header[tokens[range.end - 1].bytes.end..]),
    };
    Some((stem, part))
}

/// Returns the quantile that `number` names, among all the `numbers` of one stem. They are
/// fractions if all are below 1. Otherwise they are percentages, or thousandths as in `q025` beside
/// `q975`. Single digits alone, as in `q1` and `q3`, may be quarters or quartiles.
pub fn resolve_quantile_number(number: &str, numbers: &[&str]) -> Option<VariableName> {
    let values = || numbers.iter().filter_map(|number| number.parse::<f64>().ok());
    let divisor = if numbers.iter().all(|number| number.len() == 1) {
        return None;
    } else if values().all(|value| value < 1.0 || (value == 1.0 && number.contains('.'))) {
        1.0
    } else if number.len() == 3 && !number.contains('.') && values().any(|value| value > 100.0) {
        1000.0
    } else {
        100.0
    };
    to_quantile(number.parse::<f64>().ok()? / divisor)
}

fn to_quantile(level: f64) -> Option<VariableName> {
    Some(VariableName::quantile(level)).filter(|name| name.quantile_level().is_some())
}

/// Splits `header` into lower-case words, decimal numbers and percent signs.
fn split_tokens(header: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut previous = ' ';
    for (start, c) in header.char_indices() {
        let end = start + c.len_utf8();
        let is_digit_next = header[end..].starts_with(|next: char| next.is_ascii_digit());
        let continues_number = (c.is_ascii_digit()
            && (previous.is_ascii_digit() || previous == '.'))
            || (c == '.' && previous.is_ascii_digit() && is_digit_next);
        let continues_word = c.is_alphabetic()
            && previous.is_alphabetic()
            && !(previous.is_lowercase() && c.is_uppercase());
        match tokens.last_mut() {
            Some(last) if last.bytes.end == start && (continues_number || continues_word) => {
                last.text.extend(c.to_lowercase());
                last.bytes.end = end;
            }
            _ if c.is_alphanumeric() || c == '%' => {
                tokens.push(Token { text: c.to_lowercase().collect(), bytes: start..end });
            }
            _ => {}
        }
        previous = c;
    }
    tokens
}

/// The range of the tokens that name a part, and that part.
type PartMatch = Option<(Range<usize>, SpreadPart)>;

fn is_listed(tokens: &[&str], index: usize, list: &str) -> bool {
    tokens.get(index).is_some_and(|token| contains_token(list, token))
}

fn parse_number(tokens: &[&str], index: usize) -> Option<f64> {
    tokens.get(index).filter(|token| token.starts_with(|c: char| c.is_ascii_digit()))?.parse().ok()
}

/// Matches `lower`, `ci_lower`, `lo-80`, `lower_bound_0.8` and `95% lower`.
fn match_bound(tokens: &[&str], index: usize) -> PartMatch {
    let is_lower = is_listed(tokens, index, LOWER_TOKENS);
    // `high` or `low` with no other token may be a value, such as a price.
    if !(is_lower || is_listed(tokens, index, UPPER_TOKENS)) || matches!(tokens, ["low" | "high"]) {
        return None;
    }
    let is_affix = |index: usize| tokens[index] == "%" || is_listed(tokens, index, INTERVAL_TOKENS);
    // A small integer numbers a model, as in `lower_2`.
    let parse_level = |index: usize| match parse_number(tokens, index)? {
        number @ 10.0..100.0 => Some(number / 100.0),
        number => (number > 0.0 && number < 1.0).then_some(number),
    };
    let is_level_after = |index: usize| parse_level(index).is_some();
    let is_level_before = |index: usize| {
        is_listed(tokens, index, COMMON_LEVELS)
            || (is_level_after(index) && tokens[index + 1] == "%")
    };
    let start =
        index - (0..index).rev().take_while(|i| is_affix(*i) || is_level_before(*i)).count();
    let suffix = (index + 1..tokens.len()).take_while(|i| is_affix(*i) || is_level_after(*i));
    let range = start..index + 1 + suffix.count();
    let variable = match range.clone().rev().find_map(parse_level) {
        Some(level) => to_quantile(0.5 + if is_lower { -level } else { level } / 2.0)?,
        None => VariableName::new(if is_lower { LOWER } else { UPPER }),
    };
    Some((range, SpreadPart::Variable(variable)))
}

/// Matches `q10`, `ql0.1`, `10%`, and a final `0.1` or `median`.
fn match_quantile(tokens: &[&str], index: usize) -> PartMatch {
    let is_last = index + 1 == tokens.len();
    if tokens[index] == "median" && is_last {
        return Some((index..index + 1, SpreadPart::Variable(VariableName::quantile(0.5))));
    }
    let number = parse_number(tokens, index)?;
    let has_prefix = index > 0 && is_listed(tokens, index - 1, QUANTILE_TOKENS);
    let start = index - usize::from(has_prefix);
    if tokens.get(index + 1) == Some(&"%") {
        Some((start..index + 2, SpreadPart::Variable(to_quantile(number / 100.0)?)))
    } else if has_prefix {
        Some((start..index + 1, SpreadPart::QuantileNumber(tokens[index].to_owned())))
    } else {
        Some((start..index + 1, SpreadPart::Variable(to_quantile(number).filter(|_| is_last)?)))
    }
}

fn match_sigma(tokens: &[&str], index: usize) -> PartMatch {
    let length = match tokens[index..] {
        ["std" | "standard", "dev" | "deviation", ..] => 2,
        _ => is_listed(tokens, index, SIGMA_TOKENS).then_some(1)?,
    };
    Some((index..index + length, SpreadPart::Variable(VariableName::new(SIGMA))))
}
