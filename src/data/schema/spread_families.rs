//! Groups the columns of spreads by their stem, and finds the models that each family belongs to.

use itertools::Itertools;

use super::column_names::{contains_token, tokenize_header};
use super::nixtla::is_model_detail;
use super::spread_names::{SpreadPart, parse_spread_name, resolve_quantile_number};
use super::table_schema::TableSchema;
use crate::data::forecast::inputs::SpreadColumn;
use crate::error::SIGMA;

/// Tokens that say that a column is a point forecast, and nothing about its model.
const POINT_TOKENS: &str =
    "pred preds predicted prediction predictions yhat hat forecast fcst mean mu point";
const MEAN_TOKENS: &str = "mean mu point";

/// The columns that share a stem, as `pred_q10` and `pred_q90` share `pred`.
pub struct SpreadFamily {
    pub stem: String,
    stem_tokens: Vec<String>,
    /// A column that has its variable's own name is first.
    pub spread: Vec<SpreadColumn>,
}

/// Returns the families of the numeric columns that are not `assigned`.
pub fn find_spread_families(schema: &TableSchema, assigned: &[usize]) -> Vec<SpreadFamily> {
    let columns = schema.columns.iter().enumerate();
    let parsed = (columns.filter(|(column, info)| info.is_numeric && !assigned.contains(column)))
        .filter_map(|(column, info)| {
            let (stem, part) = parse_spread_name(&info.name)?;
            Some((tokenize_header(&stem), (column, stem, part)))
        });
    let groups = parsed.into_group_map().into_iter().sorted_by_key(|(_, members)| members[0].0);
    let families = groups.map(|(stem_tokens, members)| {
        let numbers = members.iter().filter_map(|(_, _, part)| match part {
            SpreadPart::QuantileNumber(number) => Some(number.as_str()),
            SpreadPart::Variable(_) => None,
        });
        let numbers = numbers.collect_vec();
        let spread = members.iter().filter_map(|(column, _, part)| {
            let variable = match part {
                SpreadPart::Variable(name) => name.clone(),
                SpreadPart::QuantileNumber(number) => resolve_quantile_number(number, &numbers)?,
            };
            Some(SpreadColumn { variable, column: *column })
        });
        let spread = spread.sorted_by_key(|part| part.variable != schema.column_name(part.column));
        SpreadFamily { stem: members[0].1.clone(), stem_tokens, spread: spread.collect() }
    });
    // A median alone is a point forecast.
    families.filter(|family| !family.spread.iter().all(SpreadColumn::is_median)).collect()
}

impl SpreadFamily {
    pub fn find_member(&self, column: usize) -> Option<&SpreadColumn> {
        self.spread.iter().find(|part| part.column == column)
    }

    /// The column that stands for a model which is selected by this stem.
    pub fn get_representative(&self) -> usize {
        self.spread.iter().find(|part| part.is_median()).unwrap_or(&self.spread[0]).column
    }

    /// Returns the unassigned column that has this stem as its name, or else with `mean` added. A
    /// family of quantiles prefers its median to the latter.
    pub fn find_point_column(&self, schema: &TableSchema, assigned: &[usize]) -> Option<usize> {
        let prefers_median = self.spread.iter().any(SpreadColumn::is_median)
            && self.spread.iter().all(|part| part.variable != SIGMA);
        let columns = self.find_namesakes(schema, assigned);
        let has_stem_as_name =
            |column: &usize| tokenize_header(schema.column_name(*column)) == self.stem_tokens;
        let mean = columns.first().copied().filter(|_| !prefers_median);
        columns.into_iter().find(has_stem_as_name).or(mean)
    }

    fn find_namesakes(&self, schema: &TableSchema, assigned: &[usize]) -> Vec<usize> {
        let mut columns = schema.find_matching_columns(|header| {
            let tokens = tokenize_header(header);
            let is_mean = matches!(tokens.split_last(), Some((last, rest))
                if contains_token(MEAN_TOKENS, last) && *rest == self.stem_tokens[..]);
            (is_mean && !is_model_detail(schema, header))
                || (!tokens.is_empty() && tokens == self.stem_tokens)
        });
        columns.retain(|column| schema.columns[*column].is_numeric && !assigned.contains(column));
        columns
    }

    /// Whether its stem does not say which model it belongs to, as with `lower` or `yhat_lower`.
    pub fn is_generic(&self) -> bool {
        let tokens = extract_model_tokens(&self.stem);
        tokens.is_empty() || tokens == ["y"]
    }

    /// Returns those of `models` that it belongs to: its namesakes and its median, or else the one
    /// whose name has the same other tokens, or else the only model if its stem is generic.
    pub fn find_owners(
        &self,
        schema: &TableSchema,
        models: &[usize],
        assigned: &[usize],
    ) -> Vec<usize> {
        let namesakes = self.find_namesakes(schema, assigned);
        let is_member = |model: &usize| self.find_member(*model).is_some();
        let is_owner = |model: &usize| {
            namesakes.contains(model)
                || self.find_member(*model).is_some_and(SpreadColumn::is_median)
        };
        if !namesakes.is_empty() || models.iter().any(is_member) {
            return models.iter().copied().filter(is_owner).collect();
        }
        let tokens = extract_model_tokens(&self.stem);
        let has_same_tokens = |model: &usize| {
            !tokens.is_empty() && extract_model_tokens(schema.column_name(*model)) == tokens
        };
        match (&models.iter().copied().filter(has_same_tokens).collect_vec()[..], models) {
            ([model], _) => vec![*model],
            (_, [model]) if self.is_generic() => vec![*model],
            _ => Vec::new(),
        }
    }
}

fn extract_model_tokens(name: &str) -> Vec<String> {
    let mut tokens = tokenize_header(name);
    tokens.retain(|token| !contains_token(POINT_TOKENS, token));
    tokens
}

/// Returns the family that `name` selects as a model, unless a column has that name.
pub fn find_family_by_stem<'a>(
    schema: &TableSchema,
    families: &'a [SpreadFamily],
    name: &str,
) -> Option<&'a SpreadFamily> {
    let is_stem = |family: &&SpreadFamily| !family.stem.is_empty() && family.stem == name.trim();
    families.iter().find(is_stem).filter(|_| !schema.has_column(name))
}
