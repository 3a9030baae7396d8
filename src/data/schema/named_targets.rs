//! Matches each prediction to the column that it is named for, as `zinc_pred` is for `zinc`.

use std::cmp::Reverse;

use itertools::Itertools;

use super::column_info::ColumnInfo;
use super::column_names::{ColumnRole, extract_subject_tokens, is_row_names_column, is_same_name};
use super::nixtla::is_nixtla_layout;
use super::similarity::is_different_scale;
use super::table_schema::TableSchema;
use crate::message::{Message, message};

/// A column that a prediction may be named for.
struct Target<'a> {
    column: usize,
    info: &'a ColumnInfo,
    subject: Vec<String>,
    /// Whether its name or an option says that it holds actual values.
    is_actual: bool,
}

impl Target<'_> {
    /// Returns how well `prediction`, whose name has the tokens `subject`, matches this column: the
    /// number of tokens that it shares, and then the number that it lacks. Returns `None` if it is
    /// not named for this column.
    fn rank_match(
        &self,
        prediction: &ColumnInfo,
        subject: &[String],
    ) -> Option<(usize, Reverse<usize>)> {
        let own_bytes = self.subject.iter().flat_map(|token| token.bytes());
        if own_bytes.eq(subject.iter().flat_map(|token| token.bytes())) {
            return Some((usize::MAX, Reverse(0)));
        }
        let shared_count = self.subject.iter().filter(|token| subject.contains(token)).count();
        let unshared_count = self.subject.len() - shared_count;
        // The name of a feature may be in that of a model, as `day` is in `forecast_day_ahead`.
        let is_match = shared_count > 0
            && (self.is_actual
                || (unshared_count == 0 && !is_different_scale(self.info, prediction)));
        is_match.then_some((shared_count, Reverse(unshared_count)))
    }
}

/// Each prediction's column, and the columns that it is named for. A prediction that is named for
/// none may be scored against any.
pub struct NamedTargets(Vec<(usize, Vec<usize>)>);

impl NamedTargets {
    /// Matches the `predicted` columns of `schema` to the columns of `truth` that are not
    /// `assigned`. The two are the same table unless it is joined to a truth file.
    pub fn new(
        (schema, predicted): (&TableSchema, &[usize]),
        truth: &TableSchema,
        explicit_actual: Option<usize>,
        assigned: &[usize],
    ) -> Self {
        let targets = list_targets(truth, explicit_actual, assigned);
        let find_targets = |prediction: &ColumnInfo| {
            if ColumnRole::from_header(&prediction.name) != Some(ColumnRole::Predicted) {
                return Vec::new();
            }
            let subject = extract_subject_tokens(&prediction.name);
            let matches = (targets.iter())
                .filter_map(|target| Some((target, target.rank_match(prediction, &subject)?)));
            matches
                .max_set_by_key(|(_, rank)| *rank)
                .into_iter()
                .map(|(target, _)| target)
                .collect()
        };
        let mut matches: Vec<Vec<&Target>> =
            predicted.iter().map(|column| find_targets(&schema.columns[*column])).collect();
        // `y_pred` is a name for any prediction, unless there is another such as `x_pred`.
        if matches.iter().flatten().all(|target| target.subject == ["y"]) {
            matches.fill(Vec::new());
        }
        let columns = matches.iter().map(|targets| targets.iter().map(|t| t.column).collect());
        Self(predicted.iter().copied().zip(columns).collect())
    }

    /// Returns the columns that some prediction is named for.
    pub fn list_targets(&self) -> Vec<usize> {
        self.0.iter().flat_map(|(_, targets)| targets).copied().sorted().dedup().collect()
    }

    /// Returns the columns of `truth` that may hold the actual values: those that a prediction is
    /// named for, and those that are not `assigned` and whose own names say so.
    pub fn find_actual_candidates(&self, truth: &TableSchema, assigned: &[usize]) -> Vec<usize> {
        let mut columns = truth.find_by_role(ColumnRole::Actual, assigned);
        // In Nixtla's layout, a name such as `lgb_log_target` is a model's.
        let get_name = |column: &usize| truth.column_name(*column);
        if is_nixtla_layout(truth) && columns.iter().any(|c| is_same_name(get_name(c), "y")) {
            columns.retain(|column| ColumnRole::from_exact_name(get_name(column)).is_some());
        }
        columns.into_iter().chain(self.list_targets()).sorted().dedup().collect()
    }

    /// Returns the predictions that may be scored against `actual`, and those that are named for
    /// another column.
    pub fn partition_predictions(&self, actual: usize) -> (Vec<usize>, Vec<usize>) {
        let (own, others): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(_, targets)| targets.is_empty() || targets.contains(&actual));
        [own, others].map(|matches| matches.iter().map(|(column, _)| *column).collect()).into()
    }
}

fn list_targets<'a>(
    truth: &'a TableSchema,
    explicit_actual: Option<usize>,
    assigned: &[usize],
) -> Vec<Target<'a>> {
    let targets = truth.columns.iter().enumerate().filter_map(|(column, info)| {
        let role = ColumnRole::from_header(&info.name);
        let is_explicit = explicit_actual == Some(column);
        let is_available = info.is_numeric
            && role != Some(ColumnRole::Predicted)
            && !is_row_names_column(&info.name)
            && !assigned.contains(&column);
        let subject = extract_subject_tokens(&info.name);
        // A number alone is a position, as in the default column names of pandas.
        let has_word = subject.iter().any(|token| token.starts_with(char::is_alphabetic));
        let is_actual = is_explicit || role.is_some();
        ((is_explicit || is_available) && (has_word || (is_actual && !subject.is_empty())))
            .then_some(Target { column, info, subject, is_actual })
    });
    targets.collect()
}

/// Returns a note on the `columns` of `schema` that are named for another target, if there are any.
pub fn describe_other_predictions(schema: &TableSchema, columns: &[usize]) -> Option<Message> {
    (!columns.is_empty()).then(|| {
        message!(
            "{file_name}: predictions that are named for another column were not scored: {names}.",
            file_name = &schema.file_name,
            names = schema.format_column_selectors(columns)
        )
    })
}
