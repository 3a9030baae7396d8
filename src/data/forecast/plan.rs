//! How a table's selected columns become each model's predictions and spread.

use super::inputs::PointSource;
use super::request::ForecastRequest;

#[derive(Clone, Default)]
pub struct ForecastPlan {
    pub request: ForecastRequest,
    /// One for each column of predictions. A model that has only quantiles is named for their stem.
    pub model_names: Vec<String>,
    /// One for each column of predictions.
    pub point_sources: Vec<PointSource>,
    pub stacked: Option<StackedLayout>,
}

/// A table with a row for each quantile of each case. The parts of its model key are then the model
/// columns, the columns that identify a case, any output type, and the level.
#[derive(Clone)]
pub struct StackedLayout {
    /// The text that selects the column of levels in an option.
    pub level_selector: String,
    pub model_selectors: Vec<String>,
    pub case_names: Vec<String>,
    pub has_output_type: bool,
    /// What is read from the stacked rows, and not from other columns.
    pub request: ForecastRequest,
}
