//! The options that make a score a mean over groups, series or targets.

use std::sync::Arc;

use itertools::Itertools;

use crate::analysis::{Scores, ScoringConfig};
use crate::data::{AveragingColumns, Input, PredictionReader, Targets, read_history};
use crate::failure::{Result, bail_usage};
use crate::message::OptionRef;
use crate::option::{OptionValue, Setting, ValueSyntax, options};

const HISTORY: OptionRef = OptionRef::new("history");

options! {
    /// How scores are averaged over groups and series.
    pub struct AverageOptions under "Data file" {
        /// Make each score the plain mean of the scores of the groups in a column
        average_by: Vec<String> [with_usage("or a comma list").with_placeholder("COLUMN")],
        /// The past values of each series, which scale mase and rmsse
        history: Option<Input>,
        /// The lag of the naive forecast of the history, in rows
        season: Option<Season> = "1" [with_usage("such as 7 for daily values")],
    }
    pub trait AverageBuilder;
    checked by validate_season;
}

fn validate_season(options: &AverageOptions) -> Result<()> {
    if options.season.is_some() && options.history.is_none() {
        bail_usage!(
            "{season} applies to a history, and there is none. Give one with {history}.",
            season = OptionRef::new("season"),
            history = HISTORY
        );
    }
    Ok(())
}

/// The number of rows in a seasonal cycle, which is at least 1. It converts from a `usize`.
///
/// ```
/// use errsurf::prelude::*;
///
/// let request = ScoreRequest::default().history("train.csv").season(7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Season(usize);

impl From<usize> for Season {
    fn from(row_count: usize) -> Self {
        Self(row_count)
    }
}

impl OptionValue for Season {
    const SYNTAX: ValueSyntax = ValueSyntax::new("M");

    fn parse_setting(setting: &Setting) -> Result<Self> {
        setting.parse_usize().map(Self)
    }

    fn validate(&self) -> Result<()> {
        if self.0 == 0 {
            bail_usage!("expected an integer of at least 1, got 0.");
        }
        Ok(())
    }
}

impl AverageOptions {
    /// Calls `score_target` for each target that `reader` names, and averages the results. It
    /// receives the arguments of this function, with that target's columns and history.
    pub(crate) fn score_targets(
        &self,
        files: &[Input],
        reader: PredictionReader,
        config: &ScoringConfig,
        mut score_target: impl FnMut(&[Input], PredictionReader, &ScoringConfig) -> Result<Scores>,
    ) -> Result<Scores> {
        self.validate_history(files.iter().chain(&reader.options.truth), config)?;
        let targets = Targets::resolve(files, self.history.as_ref(), reader.options)?;
        let is_one_of_targets = targets.options_by_target.len() > 1;
        let season = self.season.map_or(1, |Season(row_count)| row_count);
        let mut scores = Vec::new();
        for options in &targets.options_by_target {
            let read_input = |input| read_history(input, options, season, is_one_of_targets);
            let history = targets.history.as_ref().map(read_input).transpose()?.map(Arc::new);
            let config = ScoringConfig { history, is_one_of_targets, ..config.clone() };
            let averaging = AveragingColumns {
                average_by: &self.average_by,
                history: config.history.as_ref().map(|history| &history.metadata.column_names),
                is_one_of_targets,
            };
            let reader = PredictionReader { options, averaging, ..reader };
            scores.push(score_target(&targets.files, reader, &config)?);
        }
        if !is_one_of_targets {
            return Ok(scores.remove(0));
        }
        let names = scores.iter().map(|target| (target.target_name(), target.models().collect()));
        let model_names = targets.merge_model_names(&names.collect_vec())?;
        Ok(Scores::from_targets(scores, &model_names, config))
    }

    /// Fails unless there is a history exactly if a metric reads one. `inputs` are the other files.
    fn validate_history<'a>(
        &self,
        mut inputs: impl Iterator<Item = &'a Input>,
        config: &ScoringConfig,
    ) -> Result<()> {
        let scaled_metric = config.metrics.iter().find(|metric| metric.properties().reads_history);
        match (&self.history, scaled_metric) {
            (None, Some(metric)) => config.require_history(metric).map(drop),
            (Some(_), None) => bail_usage!(
                "{history} applies to mase and rmsse, and no metric is one of those. Choose one, \
                 or remove it.",
                history = HISTORY
            ),
            (Some(history), _) if history.is_stdin() && inputs.any(Input::is_stdin) => bail_usage!(
                "standard input can be read only once, got `-` for both the rows and {history}.",
                history = HISTORY
            ),
            _ => Ok(()),
        }
    }
}
