//! The options that select and group rows of data, and the request that scores files.

use super::averaging::AverageOptions;
use super::variables::VariableOptions;
use super::variables::binding::VariableSources;
use crate::analysis::{Scores, ScoringConfig};
use crate::data::{DataOptions, Input, PredictionReader};
use crate::error::{Metric, ToMetrics, list_column_variables, resolve_score_metrics};
use crate::failure::{Result, bail_usage};
use crate::message::CommandRef;
use crate::option::{OptionGroup, options};

/// Families may bring a table of scores to this many metrics.
const MAX_FAMILY_SCORES: usize = 256;
/// With a history, these are added to the default metrics.
const DEFAULT_HISTORY_METRICS: &str = "mase,rmsse";

options! {
    /// The rows to draw over a surface.
    pub struct OverlayOptions under "Content" {
        /// Draw a file's rows over the surface. The range defaults to theirs
        data: Option<Input>,
    }
    pub trait OverlayBuilder;
}

options! {
    /// Which rows are scored.
    pub struct ScoreOptions under "Data file" {
        /// For each metric, use only the rows where it is finite for every model
        skip_undefined: bool,
    }
    pub trait ScoreBuilder;
}

options! {
    /// How rows are grouped.
    pub struct GroupOptions under "Data file" {
        /// Also score each group of rows, by a column such as a store or a fold
        by: Vec<String> [with_usage("or by a comma list").with_placeholder("COLUMN")],
    }
    pub trait GroupBuilder;
}

options! {
    /// A request to score files. They are streamed, so they need not fit in memory.
    pub struct ScoreRequest {
        /// The actual values and predictions: CSV, TSV, gzip, Parquet or xlsx
        data: Vec<Input> [with_usage("or - for standard input").into_positional()],
    }
    with reading: DataOptions, groups: GroupOptions, averaging: AverageOptions,
        scoring: ScoreOptions, variables: VariableOptions;
}

impl ScoreRequest {
    /// Scores every model in the files. Empty `metrics` means mae, rmse, rmsle, mape and r2, and
    /// with a history also mase and rmsse.
    ///
    /// ```
    /// use errsurf::prelude::*;
    ///
    /// let request = ScoreRequest::default().data("assets/store_sales.csv").by("store");
    /// assert_eq!(request.scores(&["mae"])?.groups()[0].key, ["airport"]);
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Failure::Request`](crate::Failure::Request) if `data` is not set, or if a metric or an
    ///   option is invalid.
    /// - [`Failure::Data`](crate::Failure::Data) if a file's contents are invalid.
    /// - [`Failure::Io`](crate::Failure::Io) if a file cannot be read.
    pub fn scores(&self, metrics: &[impl ToMetrics]) -> Result<Scores> {
        self.compute_scores_with_progress(metrics, |_| ())
    }

    /// Like [`Self::scores`], but calls `on_rows` with the row count of each batch that is read.
    pub(crate) fn compute_scores_with_progress(
        &self,
        metrics: &[impl ToMetrics],
        on_rows: impl Fn(usize) + Sync,
    ) -> Result<Scores> {
        if self.data.is_empty() {
            bail_usage!(
                "score needs a file of actual values and predictions, as in {example}.",
                example = CommandRef::with_arguments("score", &["val.csv"]),
            );
        }
        self.validate_options()?;
        let metrics = self.bind_metrics(metrics)?;
        let variables = &list_column_variables(&metrics);
        let config = ScoringConfig::new(metrics, self.scoring.skip_undefined);
        let reader = PredictionReader {
            group_by: &self.groups.by,
            variables,
            ..PredictionReader::new(&self.reading)
        };
        self.averaging.score_targets(&self.data, reader, &config, |files, reader, config| {
            Scores::from_files(files, reader, config, &on_rows)
        })
    }

    /// Scores `rows` in place of files.
    #[cfg(feature = "python")]
    pub(crate) fn score_rows(
        &self,
        rows: &crate::data::Predictions,
        metrics: &[impl ToMetrics],
    ) -> Result<Scores> {
        self.validate_options()?;
        let config = ScoringConfig::new(self.bind_metrics(metrics)?, self.scoring.skip_undefined);
        let reader = PredictionReader::new(&self.reading);
        (self.averaging)
            .score_targets(&[], reader, &config, |_, _, config| Scores::from_rows(rows, config))
    }

    /// Returns `metrics`, or the defaults, with their variables bound and their families expanded.
    pub(crate) fn bind_metrics(&self, metrics: &[impl ToMetrics]) -> Result<Vec<Metric>> {
        let sources = VariableSources::from_columns(&self.reading.column);
        let mut resolved_metrics = resolve_score_metrics(metrics)?;
        if metrics.is_empty() && self.averaging.history.is_some() {
            resolved_metrics.extend(DEFAULT_HISTORY_METRICS.to_metrics()?);
        }
        self.variables.bind_metrics(resolved_metrics, &sources, MAX_FAMILY_SCORES)
    }
}
