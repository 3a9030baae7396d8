//! The public constructors that read `Predictions` from a file.

use std::path::Path;

use itertools::Itertools;

use super::Predictions;
use crate::data::options::DataOptions;
use crate::data::reader::PredictionReader;
use crate::error::VariableRequest;
use crate::failure::Result;

impl Predictions<'static> {
    /// Reads a CSV, TSV, gzip, Parquet or xlsx file whose columns have conventional names, such as
    /// `actual` and `predicted`.
    ///
    /// ```
    /// let rows = errsurf::Predictions::read("assets/ames.csv")?;
    /// assert_eq!(rows.score(&["log-rmse"], false)?.json()["rows"], 586);
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Failure::Io`](crate::Failure::Io) if `file` cannot be read.
    /// - [`Failure::Data`](crate::Failure::Data) if it is malformed or has no complete row.
    /// - [`Failure::Request`](crate::Failure::Request) if the names do not identify the columns, if
    ///   the models have different rows, or if the file exceeds a size limit.
    pub fn read(file: impl AsRef<Path>) -> Result<Self> {
        Self::read_with(file, &DataOptions::default())
    }

    /// Reads `file` with the columns, weights or truth file that `options` specifies.
    ///
    /// ```
    /// use errsurf::prelude::*;
    ///
    /// let columns = DataOptions::default().actual_col("actual").predicted_col("pred_tree");
    /// let rows = Predictions::read_with("assets/ames.csv", &columns)?;
    /// assert_eq!(rows.models(), ["pred_tree"]);
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`read`](Self::read), and also:
    ///
    /// - [`Failure::Request`](crate::Failure::Request) if `options` names an unknown column, sheet
    ///   or encoding.
    /// - [`Failure::Data`](crate::Failure::Data) if a weight is negative or, with a truth file, if
    ///   an id is repeated or is not in that file.
    pub fn read_with(file: impl AsRef<Path>, options: &DataOptions) -> Result<Self> {
        Self::read_grouped(file, options, &[])
    }

    /// Like [`read_with`](Self::read_with), but also groups the rows by the columns named in `by`.
    ///
    /// # Errors
    ///
    /// Those of [`read_with`](Self::read_with), and [`Failure::Request`](crate::Failure::Request)
    /// if a name in `by` does not match exactly one column.
    pub fn read_grouped(
        file: impl AsRef<Path>,
        options: &DataOptions,
        by: &[&str],
    ) -> Result<Self> {
        let group_by = by.iter().map(|name| (*name).to_owned()).collect_vec();
        let variables = &VariableRequest::list_optional_forecast().collect_vec();
        PredictionReader { group_by: &group_by, variables, ..PredictionReader::new(options) }
            .read_predictions(&[file.into()])
    }
}
