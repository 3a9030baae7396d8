//! `ForecastRequest`: what is to be read for each model.

use crate::data::column_binding::ColumnBinding;
use crate::error::{PREDICTED, VariableName, VariableRequest};

/// How the point forecast is used, other than through the quantile that replaces it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PointUsage {
    #[default]
    Required,
    /// It is shown but not scored, so the centre of the spread may stand in for it.
    Optional,
    Unused,
}

#[derive(Clone, Debug, Default)]
pub struct ForecastRequest {
    pub point_usage: PointUsage,
    /// The variables that each model has for itself.
    pub spreads: Vec<VariableRequest>,
    /// The variables that are one column for all the models of a table.
    pub shared_variables: Vec<VariableName>,
}

impl ForecastRequest {
    /// Combines `requests` with the variables that `columns` binds. Groups show each model's bias,
    /// so `is_grouped` rows need a point forecast if there is one.
    pub fn new(requests: &[VariableRequest], columns: &[ColumnBinding], is_grouped: bool) -> Self {
        let explicit_requests =
            columns.iter().map(|binding| VariableRequest::from(binding.variable.clone()));
        let explicit_requests = Vec::from_iter(explicit_requests);
        let is_explicit =
            |name: &VariableName| explicit_requests.iter().any(|other| other.name == *name);
        let has_explicit_spread = explicit_requests.iter().any(VariableRequest::reads_spread);
        // No column that is found by its name may replace one that the options name.
        let inferred_requests = (requests.iter())
            .filter(|request| !is_explicit(&request.name))
            .filter(|request| !(request.is_optional && has_explicit_spread));

        let point_usage = classify_point_usage(requests, is_grouped);
        let mut combined = Self { point_usage, ..Self::default() };
        for request in explicit_requests.iter().chain(inferred_requests) {
            if request.reads_spread() {
                combined.spreads.push(request.clone());
            } else if request.name != PREDICTED
                && !combined.shared_variables.contains(&request.name)
            {
                combined.shared_variables.push(request.name.clone());
            }
        }
        combined
    }

    pub fn requires_spread(&self) -> bool {
        self.spreads.iter().any(|request| !request.is_optional)
    }

    /// Whether only optional requests read the variable `name`.
    pub fn is_optional(&self, name: &VariableName) -> bool {
        let readers = || self.spreads.iter().filter(|request| request.accepts(name));
        readers().next().is_some() && readers().all(|request| request.is_optional)
    }
}

fn classify_point_usage(requests: &[VariableRequest], is_grouped: bool) -> PointUsage {
    let required = || requests.iter().filter(|request| !request.is_optional);
    let required_points = || required().filter(|request| request.name == PREDICTED);
    let is_shown = is_grouped || requests.iter().any(|request| request.name == PREDICTED);
    if required_points().any(|request| request.level.is_none())
        || !required().any(VariableRequest::reads_quantiles)
    {
        PointUsage::Required
    } else if is_shown && required_points().next().is_none() {
        PointUsage::Optional
    } else {
        PointUsage::Unused
    }
}
