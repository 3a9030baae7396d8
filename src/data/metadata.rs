//! A dataset's source and column names, for messages and labels.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::abstentions::Abstentions;
use super::forecast::request::ForecastRequest;
use super::panel::PanelColumnNames;
use super::parse::skipped_rows::{SkipReason, SkippedRowCounts};
use crate::failure::Failure;
use crate::message::Message;
use crate::util::text;

/// Maps a row's position to its name, such as its label in a pandas index.
#[derive(Clone)]
pub struct RowNames(pub Arc<dyn Fn(u64) -> String + Send + Sync>);

impl fmt::Debug for RowNames {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("RowNames")
    }
}

#[derive(Clone, Debug, Default)]
pub struct DatasetMetadata {
    /// Empty for values that the caller passed as slices.
    pub file_name: String,
    /// Whether a row's location is a line of text. Otherwise it is a row number.
    pub has_line_numbers: bool,
    /// The location immediately after the header, where the data starts.
    pub first_line: u64,
    pub row_names: Option<RowNames>,
    /// The header of the id column, if it says what a row is, as `House` does and `id` does not.
    pub row_noun: Option<String>,
    pub actual_name: String,
    pub model_names: Vec<String>,
    /// `None` if the rows are not weighted.
    pub weight_name: Option<String>,
    pub group_column_names: Vec<String>,
    pub average_column_names: Vec<String>,
    /// It has at most one.
    pub cutoff_column_names: Vec<String>,
    pub panel_column_names: PanelColumnNames,
    /// What was read for each model.
    pub forecast_request: Arc<ForecastRequest>,
    pub abstentions: Abstentions,
    /// The number of rows in the truth file that no model predicts.
    pub unpredicted_row_count: u64,
    /// The model whose rows these are, in a table in long format. Otherwise empty.
    pub long_format_model: String,
    /// Whether the dataset is to be ranked against others, and so needs a row-set fingerprint.
    pub is_compared: bool,
    /// Notes on decisions of the reader that the user may need to check.
    pub notes: Vec<Message>,
}

impl DatasetMetadata {
    /// Returns "840 rows" or "840 weighted rows".
    pub fn format_row_count(&self, row_count: u64) -> String {
        let separator = if self.weight_name.is_some() { " weighted " } else { " " };
        text::format_row_count(row_count).replace(' ', separator)
    }

    /// Returns text such as "line 7" or "rows 3, 9".
    pub fn format_locations(&self, lines: &[u64]) -> String {
        let unit = if self.has_line_numbers { "line" } else { "row" };
        let plural_suffix = if lines.len() == 1 { "" } else { "s" };
        let mut names = lines.iter().map(|line| self.row_name(*line).unwrap_or(line.to_string()));
        format!("{unit}{plural_suffix} {}", names.join(", "))
    }

    pub fn row_name(&self, line: u64) -> Option<String> {
        self.row_names.as_ref().map(|RowNames(get_name)| get_name(line))
    }

    /// Creates a [`Failure::Data`], prefixed with the file name if there is one.
    pub fn data_error(&self, message: impl Into<Message>) -> Failure {
        let failure = Failure::data(message);
        if self.file_name.is_empty() { failure } else { failure.with_context(&self.file_name) }
    }

    pub fn zero_weights_error(&self) -> Failure {
        self.data_error("every weight is zero. Expected at least one weight > 0.")
    }

    pub fn no_rows_error(&self, skipped: SkippedRowCounts) -> Failure {
        let filtered_count = skipped.count_for(SkipReason::Filtered);
        let incomplete_count =
            skipped.total_count() - skipped.count_for(SkipReason::TotalRow) - filtered_count;
        if incomplete_count == 0 {
            return self.data_error("there are no rows of data.");
        }
        let column_names = [&self.actual_name].into_iter().chain(&self.model_names).join("` or `");
        self.data_error(format!(
            "no row is complete: all {incomplete_count} have an empty or NA value in \
             `{column_names}`. Choose other columns, or fill them."
        ))
    }
}
