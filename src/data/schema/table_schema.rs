//! A table's columns: lookup by name or role, and their description in error messages.

use itertools::Itertools;

use super::column_info::ColumnInfo;
use super::column_names::{
    ColumnRole, is_auxiliary_column, is_id_column, is_row_names_column, is_same_name,
};
use crate::failure::{Failure, Result, bail_usage};
use crate::message::{Message, OptionRef, message};
use crate::util::suggestion::format_suggestion;
use crate::util::text::join_with_and;

const MAX_LISTED_COLUMNS: usize = 100;

/// The columns of a table. Its methods identify a column by its index in `columns`.
pub struct TableSchema {
    pub file_name: String,
    pub columns: Vec<ColumnInfo>,
}

impl TableSchema {
    pub fn column_name(&self, column: usize) -> &str {
        &self.columns[column].name
    }

    pub fn column_names(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|column| self.column_name(*column).to_owned()).collect()
    }

    /// Returns the id column's header as a noun for a row, such as `House`. Returns `None` unless
    /// `id_columns` has exactly one column and its header is not generic, such as `id`.
    pub fn find_row_noun(&self, id_columns: &[usize]) -> Option<String> {
        let name = self.column_name(*id_columns.iter().exactly_one().ok()?);
        (!is_id_column(name) && !is_row_names_column(name)).then(|| name.trim().to_owned())
    }

    /// Returns the columns whose names satisfy `predicate`.
    pub fn find_matching_columns(&self, predicate: impl Fn(&str) -> bool) -> Vec<usize> {
        self.columns.iter().positions(|column| predicate(&column.name)).collect()
    }

    /// Returns the columns that match `name` exactly, or else ignoring case and padding, or else by
    /// position: `#3` is the third column.
    pub fn find_by_name(&self, name: &str) -> Vec<usize> {
        let index =
            name.strip_prefix('#').and_then(|digits| digits.parse::<usize>().ok()?.checked_sub(1));
        find_first_non_empty([
            self.find_matching_columns(|header| header == name),
            self.find_matching_columns(|header| is_same_name(header, name)),
            Vec::from_iter(index.filter(|index| *index < self.columns.len())),
        ])
    }

    pub fn has_column(&self, name: &str) -> bool {
        !self.find_by_name(name).is_empty()
    }

    /// Splits `list` at its commas, unless it is itself a column's name.
    pub fn split_column_list<'a>(&self, list: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        list.splitn(if self.has_column(list) { 1 } else { usize::MAX }, ',')
    }

    /// Returns the one column that matches `name`, which is the value of `option`.
    pub fn resolve_column(&self, option: &OptionRef, name: &str) -> Result<usize> {
        let file_name = &self.file_name;
        match self.find_by_name(name)[..] {
            [column] => Ok(column),
            [] => {
                let names = self.columns.iter().map(|column| column.name.as_str());
                let suggestion = format_suggestion(name, names);
                bail_usage!(
                    "{option}: {file_name} has no column `{name}`.{suggestion} {column_list}",
                    option = option.clone(),
                    column_list = self.format_column_list()
                )
            }
            [first_column, ..] => bail_usage!(
                "{option}: {file_name} has several columns called `{name}`. Choose one by its \
                 position, as in {example}.",
                option = option.clone(),
                example = OptionRef::with_value(option.key, format!("#{}", first_column + 1))
            ),
        }
    }

    /// Like [`Self::resolve_column`], for an option that may be unset.
    pub fn resolve_optional_column(
        &self,
        option: &OptionRef,
        name: Option<&str>,
    ) -> Result<Option<usize>> {
        name.map(|name| self.resolve_column(option, name)).transpose()
    }

    /// Returns the distinct columns in the comma-separated `lists`, which are the values of
    /// `option`.
    pub fn resolve_column_lists<'a>(
        &self,
        option: &OptionRef,
        lists: impl IntoIterator<Item = &'a String>,
    ) -> Result<Vec<usize>> {
        let names = lists.into_iter().flat_map(|list| self.split_column_list(list));
        let columns: Vec<_> = names.map(|name| self.resolve_column(option, name)).try_collect()?;
        Ok(columns.into_iter().unique().collect())
    }

    /// Returns the columns whose names suggest `role`, except those that are already `assigned`.
    /// A text column never holds the actual values.
    pub fn find_by_role(&self, role: ColumnRole, assigned: &[usize]) -> Vec<usize> {
        let has_role = |column: &ColumnInfo| {
            // SAS calls its row numbers `Obs`.
            let is_sas_row_number = is_same_name(&column.name, "obs") && column.is_row_counter();
            // Selecting a model that is text gives an error at its first line, so it is not lost.
            let is_conventional_model = role == ColumnRole::Predicted
                && ColumnRole::from_exact_name(&column.name).is_some();
            !is_sas_row_number
                && ColumnRole::from_header(&column.name) == Some(role)
                && (column.is_numeric || is_conventional_model)
        };
        self.columns.iter().positions(has_role).filter(|index| !assigned.contains(index)).collect()
    }

    /// Returns the numeric columns that could hold actual or predicted values, except those that
    /// are already `assigned`.
    pub fn find_unassigned_numeric(&self, assigned: &[usize]) -> Vec<usize> {
        let mut columns = self
            .find_matching_columns(|name| !is_row_names_column(name) && !is_auxiliary_column(name));
        columns.retain(|column| self.columns[*column].is_numeric && !assigned.contains(column));
        columns
    }

    /// Returns the text that selects `column` in an option: its name if that is unique and not
    /// empty, and otherwise its position, as in `#3`.
    pub fn format_column_selector(&self, column: usize) -> String {
        let name = self.column_name(column);
        if self.find_by_name(name) == [column] && !name.is_empty() {
            name.to_owned()
        } else {
            format!("#{}", column + 1)
        }
    }

    /// Returns text such as "`a`, `b` and `c`".
    pub fn format_column_selectors(&self, columns: &[usize]) -> String {
        join_with_and(
            columns.iter().map(|column| format!("`{}`", self.format_column_selector(*column))),
        )
    }

    /// Returns text such as "`a` or `b`".
    pub fn format_column_alternatives(&self, columns: &[usize]) -> String {
        let selectors = columns.iter().map(|column| self.format_column_selector(*column));
        selectors.map(|selector| format!("`{}`", selector.escape_debug())).join(" or ")
    }

    /// Returns the sentence "Its columns are …", with a hint if a name is not valid UTF-8.
    pub fn format_column_list(&self) -> Message {
        let format_column = |column: usize| {
            let name = self.column_name(column);
            let selector = self.format_column_selector(column);
            if selector == name || name.is_empty() {
                format!("`{}`", selector.escape_debug())
            } else {
                format!("`{selector}` ({})", name.escape_debug())
            }
        };
        let names = (0..self.columns.len()).take(MAX_LISTED_COLUMNS).map(format_column).join(", ");
        let suffix = if self.columns.len() > MAX_LISTED_COLUMNS { " and more" } else { "" };
        let mut list = message!("Its columns are {names}{suffix}.");
        if self.columns.iter().any(|column| column.name.contains(char::REPLACEMENT_CHARACTER)) {
            list.push(message!(
                " The header is not UTF-8: name its encoding, as in {example}.",
                example = OptionRef::with_value("encoding", "windows-1252")
            ));
        }
        list
    }

    /// Returns `option` once for each of `columns`, or with a placeholder if `columns` is empty.
    pub fn build_option_examples(&self, option: &OptionRef, columns: &[usize]) -> Vec<OptionRef> {
        if columns.is_empty() {
            return vec![OptionRef::with_value(option.key, "NAME")];
        }
        let build_example = |column: &usize| {
            OptionRef::with_value(option.key, self.format_column_selector(*column))
        };
        columns.iter().map(build_example).collect()
    }

    /// Returns the message "it is not clear `question`", with `examples` of options that answer it.
    pub fn format_ambiguity(&self, question: &str, examples: Vec<OptionRef>) -> Message {
        message!(
            "{file_name}: it is not clear {question}. {column_list}\n\
             Name them, for example:\n\n    {examples}",
            file_name = &self.file_name,
            column_list = self.format_column_list(),
            examples = examples
        )
    }

    /// Returns the error for a `question` that the user must answer by setting `option`.
    pub fn build_ambiguity_error(&self, question: &str, option: &OptionRef) -> Failure {
        Failure::usage(self.format_ambiguity(question, self.build_option_examples(option, &[])))
    }
}

/// Returns the first of `candidates` that has any columns, or else an empty list.
pub fn find_first_non_empty(candidates: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    candidates.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default()
}
