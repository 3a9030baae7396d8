//! The options of `rank`.

use crate::data::{DataOptions, Input};
use crate::error::Metric;
use crate::option::options;
use crate::options::{
    AverageOptions, GroupOptions, PageOptions, ScoreOptions, TextOptions, VariableOptions,
    VariableSources,
};
use crate::plots::definition::{PlotMetadata, define_plot};

options! {
    /// Each model's difference from the best, with its interval. Its drawing's findings are
    /// [`Scores`](crate::Scores).
    pub struct Rank {
        /// The actual values and predictions: CSV, TSV, gzip, Parquet, xlsx
        data: Vec<Input> [into_positional().with_usage("or - for standard input")],
        /// A metric or a formula
        metric: Vec<Metric> = "rmse" [with_short_flag('m')],
    }
    with reading: DataOptions, groups: GroupOptions, averaging: AverageOptions,
        scoring: ScoreOptions, variables: VariableOptions, text: TextOptions, page: PageOptions;
}

define_plot! {
    Rank::new(metric),
    metadata: PlotMetadata {
        name: "rank",
        summary: "Show which models are clearly behind the best, and which are within noise",
        examples: &["assets/ames.csv -m mae", "assets/store_sales.csv -m mae --by store"],
        metric_count_range: 1..=1,
        default_metrics: "rmse",
        validate_metric: Metric::validate_scorable,
    },
    variable_sources: describe_variable_sources,
}

fn describe_variable_sources(plot: &Rank) -> VariableSources<'_> {
    VariableSources::from_columns(&plot.reading.column)
}
