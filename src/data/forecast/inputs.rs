//! Selects, from one model's forecast, the columns that the metrics read.

use itertools::Itertools;

use super::request::{ForecastRequest, PointUsage};
use crate::error::{LOWER, PREDICTED, QUANTILES, UPPER, VariableName, VariableRequest};
use crate::util::text::join_truncated;

const MAX_LISTED_LEVELS: usize = 25;

/// A standard deviation, a bound or a quantile, and the column that holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct SpreadColumn {
    pub variable: VariableName,
    pub column: usize,
}

impl SpreadColumn {
    pub fn level(&self) -> Option<f64> {
        self.variable.quantile_level()
    }

    pub fn is_median(&self) -> bool {
        self.level() == Some(0.5)
    }

    /// Its level. A bound whose level is unknown is outside every quantile.
    fn position(&self) -> Option<f64> {
        match self.variable.as_str() {
            LOWER => Some(0.0),
            UPPER => Some(1.0),
            _ => self.level(),
        }
    }
}

/// The columns of one model.
#[derive(Clone, Debug, Default)]
pub struct Forecast {
    pub name: String,
    /// The point forecast, if the model has one apart from its quantiles.
    pub point: Option<usize>,
    /// Each variable occurs once.
    pub spread: Vec<SpreadColumn>,
}

/// A row's prediction is its value in `column`, or else the midpoint of its `bounds`.
#[derive(Clone, Copy, Debug)]
pub struct PointSource {
    pub column: Option<usize>,
    pub bounds: Option<[usize; 2]>,
}

/// The part of a forecast that is read.
pub struct ForecastInputs {
    pub point: PointSource,
    pub spread: Vec<SpreadColumn>,
    /// The requested levels that the forecast lacks, for which its point forecast is scored.
    pub missing_levels: Vec<f64>,
}

impl Forecast {
    pub fn find_median(&self) -> Option<usize> {
        self.spread.iter().find(|part| part.is_median()).map(|part| part.column)
    }

    pub fn iter_quantiles(&self) -> impl Iterator<Item = &SpreadColumn> {
        self.spread.iter().filter(|part| part.level().is_some())
    }

    /// Returns text such as "0.1, 0.5 and 0.9".
    pub fn format_levels(&self) -> String {
        let levels = self.iter_quantiles().filter_map(SpreadColumn::level);
        join_truncated(levels.sorted_by(f64::total_cmp), MAX_LISTED_LEVELS)
    }

    /// Returns the columns that satisfy `request`, or else the first variable that it lacks.
    pub fn select_inputs(
        &self,
        request: &ForecastRequest,
    ) -> Result<ForecastInputs, VariableRequest> {
        let mut spread = Vec::new();
        let mut missing_levels = Vec::new();
        for variable in request.spreads.iter().filter(|variable| !variable.is_optional) {
            let columns = self.find_columns(variable);
            if columns.is_empty() && variable.name == PREDICTED && self.point.is_some() {
                missing_levels.extend(variable.level);
            } else if columns.is_empty() {
                return Err(variable.clone());
            }
            spread.extend(columns);
        }
        let point_usage =
            if missing_levels.is_empty() { request.point_usage } else { PointUsage::Required };
        let point = self.select_point(point_usage, &spread).ok_or_else(VariableName::predicted)?;

        let optional_variables = request.spreads.iter().filter(|variable| variable.is_optional);
        spread.extend(optional_variables.flat_map(|variable| self.find_columns(variable)));
        let mut spread = spread.into_iter().unique_by(|part| part.variable.clone()).collect_vec();
        spread
            .sort_by(|a, b| a.position().unwrap_or(-1.0).total_cmp(&b.position().unwrap_or(-1.0)));
        Ok(ForecastInputs { point, spread, missing_levels })
    }

    fn find_columns(&self, request: &VariableRequest) -> Vec<SpreadColumn> {
        let accepted = self.spread.iter().filter(|part| request.accepts(&part.variable));
        if request.name == QUANTILES {
            return accepted.cloned().collect();
        }
        // A quantile at the requested level is preferred to a bound whose level is unknown.
        let column = accepted.max_by_key(|part| part.level().is_some()).cloned();
        Vec::from_iter(column.or_else(|| self.find_bound_of_only_interval(request)))
    }

    /// A request for a bound of no particular level takes that of the only central interval.
    fn find_bound_of_only_interval(&self, request: &VariableRequest) -> Option<SpreadColumn> {
        let side = [LOWER, UPPER].iter().position(|name| request.name == *name)?;
        let (first, second) =
            self.iter_quantiles().filter(|part| !part.is_median()).collect_tuple()?;
        let is_central = first.variable == VariableName::quantile(1.0 - second.level()?);
        let bounds = if first.level() < second.level() { [first, second] } else { [second, first] };
        (is_central && request.level.is_none() && !request.is_optional)
            .then(|| SpreadColumn { variable: request.name.clone(), column: bounds[side].column })
    }

    fn select_point(&self, usage: PointUsage, required: &[SpreadColumn]) -> Option<PointSource> {
        let column = self.point.or_else(|| self.find_median());
        match (usage, find_innermost_bounds(required)) {
            (PointUsage::Required, _) | (_, None) => {
                column.map(|_| PointSource { column, bounds: None })
            }
            (PointUsage::Optional, bounds) => Some(PointSource { column, bounds }),
            (PointUsage::Unused, bounds) => Some(PointSource { column: None, bounds }),
        }
    }
}

impl PointSource {
    /// Overwrites `predicted`, which has the values of `column` if there is one. `get_values`
    /// returns the values of a bound's column.
    pub fn fill_midpoints<'a>(
        &self,
        predicted: &mut [f64],
        get_values: impl Fn(usize) -> &'a [f64],
    ) {
        let Some([lower, upper]) = self.bounds.map(|bounds| bounds.map(get_values)) else { return };
        for (value, lower, upper) in itertools::izip!(predicted, lower, upper) {
            if self.column.is_none() || value.is_nan() {
                *value = 0.5 * lower + 0.5 * upper;
            }
        }
    }

    /// The column to read the predictions from, before [`Self::fill_midpoints`].
    pub fn initial_column(&self) -> usize {
        self.column.or(self.bounds.map(|[lower, _]| lower)).expect("a point has a source")
    }
}

/// Returns the columns nearest to the median on each side. If one side has none, both are the same.
fn find_innermost_bounds(spread: &[SpreadColumn]) -> Option<[usize; 2]> {
    let [lower, upper] = [-1.0, 1.0].map(|side: f64| {
        let distances =
            spread.iter().filter_map(|part| Some((side * (part.position()? - 0.5), part.column)));
        let distances = distances.filter(|(distance, _)| *distance >= 0.0);
        distances.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, column)| column)
    });
    Some([lower.or(upper)?, upper.or(lower)?])
}

/// Returns a noun phrase for what `request` asks for, such as "0.9 quantile".
pub fn describe_request(request: &VariableRequest) -> String {
    match (request.quantile_level().map(VariableName::quantile), request.name.as_str()) {
        (Some(quantile), _) => format!("{} quantile", quantile.as_str().trim_prefix('q')),
        (None, PREDICTED) => "point forecast or median".to_owned(),
        (None, QUANTILES) => "quantiles".to_owned(),
        (None, name) => format!("`{name}`"),
    }
}
