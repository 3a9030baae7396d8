//! The methods that assign the rows of `Predictions` to groups.

use std::ops::Range;

use super::Predictions;
use crate::data::keys::key_column::{KeyColumn, RowPartition};
use crate::failure::Result;

impl Predictions<'_> {
    /// Groups the rows by `labels`, which has one item for each row. `name` is the name of that
    /// column, such as "store". A second call subdivides the groups.
    ///
    /// ```
    /// let rows = errsurf::Predictions::new(&[1.0, 2.0, 6.0], [("flat", &[2.0; 3][..])])?;
    /// let scores = rows.grouped_by("store", ["north", "north", "south"])?.score(&["mae"], false)?;
    /// assert_eq!(scores.groups()[1].models[0].scores, [Some(4.0)]);
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Failure::Request`](crate::Failure::Request) unless there is one label for each row.
    pub fn grouped_by(
        self,
        name: &str,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        self.with_group_keys(name, KeyColumn::from_labels(labels))
    }

    pub(crate) fn with_group_keys(mut self, name: &str, keys: KeyColumn) -> Result<Self> {
        self.check_column_length(name, keys.len())?;
        self.keys.group = if self.is_grouped() {
            KeyColumn::from_key_parts(vec![self.keys.group, keys])
        } else {
            keys.replace_no_break_spaces()
        };
        self.metadata.group_column_names.push(name.to_owned());
        Ok(self)
    }

    pub(crate) fn is_grouped(&self) -> bool {
        !self.metadata.group_column_names.is_empty()
    }

    pub(crate) fn partition_by_group(&self, row_range: Range<usize>) -> RowPartition<'_> {
        self.keys.group.partition_rows(row_range)
    }
}
