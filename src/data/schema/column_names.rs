//! Infers what a column holds from its name.

use itertools::Itertools;

use crate::data::keys::normalize::NO_BREAK_SPACES;
use crate::data::options::DataOptions;

// Each of these lists is separated by spaces.
const ACTUAL_COLUMN_NAMES: &str =
    "actual act y y_true y_test val_y y_val observed obs target truth true measured experimental";
const PREDICTED_COLUMN_NAMES: &str = "predicted pred prediction yhat y_hat y_pred val_prediction \
    forecast forecasted fcst fitted oof";
/// Tokens that mark a column as a model's errors, bounds or uncertainties.
const ERROR_AND_SPREAD_TOKENS: &str = "error err errors residual resid \
    lower upper lwr upr lo hi lb ub bound ci interval quantile percentile \
    std stddev stdev stderr sd se sem sigma variance uncertainty";
/// Tokens that mark a column as differences, times or counters. A model's name may have them too,
/// as `lgbm_lag7` does.
const DIFFERENCE_AND_KEY_TOKENS: &str = "diff difference minus vs lag \
    date datetime timestamp cutoff horizon id index idx row rank fold step n is has";
/// After `target` or `forecast`, these tokens name a time.
const PERIOD_TOKENS: &str = "year quarter month week day hour period";
/// Names of a column that gives each row's model. An earlier one has more readable values.
const MODEL_COLUMN_NAMES: &str =
    "modelname model method algorithm estimator learner forecaster wflowid modelid config";
/// A conventional name that is longer than this may be a prefix of a token, as in `forecasting`.
const MAX_WHOLE_TOKEN_LENGTH: usize = 5;
/// Names of a column that gives each row's quantile level.
const QUANTILE_COLUMN_NAMES: &str = "quantile quantilelevel percentile tau outputtypeid";

pub fn contains_token(list: &str, token: &str) -> bool {
    list.split_whitespace().contains(&token)
}

/// Splits `header` into lower-case tokens: `valPred2 (MW)` gives `val`, `pred`, `2` and `mw`.
pub fn tokenize_header(header: &str) -> Vec<String> {
    let characters = header.chars().collect_vec();
    let is_same_token = |previous: &char, next: &char| {
        let is_camel_case_boundary = previous.is_lowercase() && next.is_uppercase();
        (previous.is_numeric() && next.is_numeric())
            || (previous.is_alphabetic() && next.is_alphabetic() && !is_camel_case_boundary)
    };
    let tokens = characters.chunk_by(is_same_token).filter(|token| token[0].is_alphanumeric());
    tokens.map(|token| token.iter().flat_map(|c| c.to_lowercase()).collect()).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum ColumnRole {
    Actual,
    Predicted,
}

impl ColumnRole {
    /// Returns the role for which `header` is a conventional name or its plural, ignoring case and
    /// punctuation.
    pub fn from_exact_name(header: &str) -> Option<Self> {
        let concatenated_tokens = tokenize_header(header).concat();
        Self::find_by_conventional_name(|name| {
            matches!(concatenated_tokens.strip_prefix(&name.replace('_', "")), Some("" | "s"))
        })
    }

    /// Like [`Self::from_exact_name`], but also accepts a `header` that contains a conventional
    /// name, unless it names an auxiliary column.
    pub fn from_header(header: &str) -> Option<Self> {
        Self::from_exact_name(header).or_else(|| {
            let delimited_tokens = format!("_{}_", tokenize_header(header).join("_"));
            let role = Self::find_by_conventional_name(|name| {
                let is_prefix = name.len() > MAX_WHOLE_TOKEN_LENGTH;
                let suffixes: &[&str] = if is_prefix { &[""] } else { &["_", "s_"] };
                let is_present = |suffix| delimited_tokens.contains(&format!("_{name}{suffix}"));
                name != "y" && suffixes.iter().any(is_present)
            });
            role.filter(|_| !is_auxiliary_column(header))
        })
    }

    /// Returns the first role that has a conventional name which satisfies `predicate`.
    fn find_by_conventional_name(predicate: impl Fn(&str) -> bool) -> Option<Self> {
        [(Self::Predicted, PREDICTED_COLUMN_NAMES), (Self::Actual, ACTUAL_COLUMN_NAMES)]
            .into_iter()
            .find_map(|(role, names)| names.split_whitespace().any(&predicate).then_some(role))
    }
}

/// Returns the tokens of `header` that say what its values measure: `rain` and `mm` for both
/// `actual_rain_mm` and `Forecast Rain (mm)`.
pub fn extract_subject_tokens(header: &str) -> Vec<String> {
    let tokens = tokenize_header(header);
    if ColumnRole::from_header(header).is_none() {
        return tokens;
    }
    let names = || PREDICTED_COLUMN_NAMES.split_whitespace().chain(ACTUAL_COLUMN_NAMES.split(' '));
    let strip_role = |token: String| {
        let remainders = names().filter(|name| *name != "y").chain(["hat"]).filter_map(|name| {
            let remainder = token.strip_prefix(name)?;
            (name.len() > MAX_WHOLE_TOKEN_LENGTH || ["", "s"].contains(&remainder))
                .then_some(remainder)
        });
        match remainders.min_by_key(|remainder| remainder.len()) {
            Some("" | "s" | "ing") => None,
            remainder => Some(remainder.unwrap_or(&token).to_owned()),
        }
    };
    tokens.into_iter().filter_map(strip_role).collect()
}

/// Whether `header` suggests bounds, quantiles, errors, times or counters.
pub fn is_auxiliary_column(header: &str) -> bool {
    let tokens = tokenize_header(header);
    let is_period = matches!(&tokens[..], [first, last]
        if contains_token("target forecast", first) && contains_token(PERIOD_TOKENS, last));
    is_period
        || is_quantile_or_bound_column(header)
        || is_error_or_spread_column(header)
        || tokens.iter().any(|token| contains_token(DIFFERENCE_AND_KEY_TOKENS, token))
}

pub fn is_error_or_spread_column(header: &str) -> bool {
    tokenize_header(header).iter().any(|token| contains_token(ERROR_AND_SPREAD_TOKENS, token))
}

/// Matches names such as `pred_q10`, `p90`, `0.975` and `forecast_low`. A model's name may match
/// too.
pub fn is_quantile_or_bound_column(header: &str) -> bool {
    let tokens = tokenize_header(header);
    let is_integer = |token: &str| token.bytes().all(|byte| byte.is_ascii_digit());
    let is_quantile = |[token, next]: &[String; 2]| {
        (contains_token("q p low high", token) && is_integer(next))
            || (token == "0" && header.contains("0."))
    };
    // `high` or `low` with no other token may be a value, such as a daily temperature.
    let is_bound = tokens.len() > 1
        && tokens.last().is_some_and(|last| contains_token("low high min max var conf", last));
    is_bound || tokens.array_windows().any(is_quantile)
}

/// Returns `None` unless `header` names a column that gives each row's model. A column with a lower
/// rank has more readable values.
pub fn rank_model_column(header: &str) -> Option<usize> {
    let name = tokenize_header(header).concat();
    MODEL_COLUMN_NAMES.split(' ').position(|candidate| candidate == name)
}

pub fn is_quantile_level_column(header: &str) -> bool {
    contains_token(QUANTILE_COLUMN_NAMES, &tokenize_header(header).concat())
}

pub fn is_id_column(header: &str) -> bool {
    let tokens = tokenize_header(header);
    [tokens.first(), tokens.last()].contains(&Some(&"id".to_owned()))
}

/// Whether `header` is that of R's row names, or of an index that pandas or readr wrote.
pub fn is_row_names_column(header: &str) -> bool {
    ["", "Unnamed: 0", "index", "__index_level_0__", "...1"].contains(&header)
}

/// Compares two names, ignoring case and surrounding whitespace.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let normalize = |name: &str| name.trim().replace(NO_BREAK_SPACES, " ").to_lowercase();
    normalize(a) == normalize(b)
}

/// Whether `header` is named in `options`, or suggests a [`ColumnRole`].
pub fn is_expected_header(header: &str, options: &DataOptions) -> bool {
    let lists = options.predicted_col.iter().chain(&options.id_col).chain(&options.actual_col);
    let mut explicit_names = lists.flat_map(|list| list.split([',', '=']).chain([list.as_str()]));
    explicit_names.any(|name| is_same_name(name, header))
        || ColumnRole::from_header(header).is_some()
}
