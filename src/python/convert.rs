//! Converts NumPy arrays to `Predictions`, and keyword arguments to options.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use super::dataframe::{LabelArray, PythonDataFrame, wrap_row_name_callback};
use crate::data::{Input, Predictions};
use crate::failure::Result;
use crate::option::{MAX_OPTION_VALUES, OptionGroup, Setting};
use crate::util::text::truncate_with_ellipsis;

type FloatArray<'py> = PyReadonlyArray1<'py, f64>;

/// The maximum nesting of lists in an option's value. Several marks are a list of lists.
const MAX_LIST_DEPTH: usize = 2;
const MAX_REPR_CHARS: usize = 60;

/// Arrays whose elements are paired by index. The field names are attributes of the Python object.
#[derive(FromPyObject)]
pub struct NumpyColumns<'py> {
    actual: FloatArray<'py>,
    models: Vec<(String, FloatArray<'py>)>,
    weights: Option<FloatArray<'py>>,
    variables: Vec<(String, FloatArray<'py>)>,
    groups: Vec<(String, LabelArray<'py>)>,
    row_names: Option<Bound<'py, PyAny>>,
    series: Vec<(String, LabelArray<'py>)>,
    times: Vec<(String, LabelArray<'py>)>,
    averaged_groups: Vec<(String, LabelArray<'py>)>,
}

impl NumpyColumns<'_> {
    /// Returns a closure that builds the `Predictions`, and that can run without the GIL.
    pub fn to_predictions_factory<'a>(
        &'a self,
    ) -> PyResult<impl FnOnce() -> Result<Predictions<'a>> + Send> {
        let actual = self.actual.as_slice()?;
        let to_slices = |columns: &'a [(String, FloatArray<'a>)]| -> PyResult<Vec<_>> {
            columns.iter().map(|(name, values)| Ok((name.as_str(), values.as_slice()?))).collect()
        };
        let (models, variables) = (to_slices(&self.models)?, to_slices(&self.variables)?);
        let weights = self.weights.as_ref().map(FloatArray::as_slice).transpose()?;
        let to_keys = |columns: &[(String, LabelArray)]| -> PyResult<Vec<_>> {
            columns
                .iter()
                .map(|(name, labels)| Ok((name.clone(), labels.to_key_column()?)))
                .collect()
        };
        let (groups, series) = (to_keys(&self.groups)?, to_keys(&self.series)?);
        let (times, averaged_groups) = (to_keys(&self.times)?, to_keys(&self.averaged_groups)?);
        let row_names =
            self.row_names.clone().map(|callback| wrap_row_name_callback(callback.unbind()));
        Ok(move || {
            let mut predictions = Predictions::from_named_rows(actual, models, row_names)?;
            if let Some(weights) = weights {
                predictions = predictions.weighted(weights)?;
            }
            for (name, values) in variables {
                predictions = predictions.with_variable(name, values)?;
            }
            for (name, keys) in groups {
                predictions = predictions.with_group_keys(&name, keys)?;
            }
            for (name, keys) in series {
                predictions = predictions.with_series_keys(&name, keys)?;
            }
            for (name, keys) in times {
                predictions = predictions.with_time_keys(&name, keys)?;
            }
            for (name, keys) in averaged_groups {
                predictions = predictions.with_average_keys(&name, keys)?;
            }
            Ok(predictions)
        })
    }
}

/// Sets an option for each keyword argument. A DataFrame becomes an `Input`, and any other value is
/// passed to `assign_setting`.
pub fn apply_keyword_arguments(
    options: &mut dyn OptionGroup,
    keywords: &Bound<PyDict>,
    assign_setting: impl Fn(&mut dyn OptionGroup, &str, &Setting) -> Result<()>,
) -> PyResult<()> {
    for (keyword, value) in keywords {
        let keyword: String = keyword.extract()?;
        if !value.hasattr("is_errsurf_table")? {
            assign_setting(options, &keyword, &extract_setting(&keyword, &value, 0)?)?;
            continue;
        }
        let name = if keyword == "history" { "the history" } else { "the DataFrame" };
        let input = Input::from_data_frame(name, PythonDataFrame(value.unbind()));
        if !input.assign_to_option(options, &keyword) {
            return Err(PyValueError::new_err(format!(
                "{keyword} does not apply here: got a DataFrame, which this function does not \
                 take as {keyword}."
            )));
        }
    }
    Ok(())
}

/// Converts the value of the argument `keyword`. `depth` is the number of enclosing lists.
fn extract_setting(keyword: &str, value: &Bound<PyAny>, depth: usize) -> PyResult<Setting> {
    let build_type_error = || {
        PyValueError::new_err(format!(
            "{keyword} takes text, a finite number or a list of them, not {}.",
            truncate_with_ellipsis(&format!("{value:?}"), MAX_REPR_CHARS)
        ))
    };
    if value.is_none() {
        Ok(Setting::Unset)
    } else if let Ok(is_enabled) = value.extract::<bool>() {
        Ok(is_enabled.into())
    } else if let Ok(text) = value.extract::<String>() {
        Ok(text.into())
    } else if let Ok(path) = value.extract::<std::path::PathBuf>() {
        Ok(path.into())
    } else if let Ok(table) = value.cast::<PyDict>()
        && depth == 0
    {
        let entries = table.iter().map(|(name, value)| {
            let value = extract_setting(keyword, &value, depth + 1)?;
            Setting::from_table_entry(&name.extract::<String>()?, &value)
                .map_err(|_| build_type_error())
        });
        entries.collect::<PyResult<_>>().map(Setting::List)
    } else if let Ok(items) = value.try_iter() {
        if depth == MAX_LIST_DEPTH || value.is_instance_of::<PyBytes>() {
            return Err(build_type_error());
        }
        // One item over the limit is enough for the option to reject an infinite iterator.
        let items = items
            .take(MAX_OPTION_VALUES + 1)
            .map(|item| extract_setting(keyword, &item?, depth + 1));
        items.collect::<PyResult<_>>().map(Setting::List)
    } else {
        value.extract().map(Setting::Number).map_err(|_| build_type_error())
    }
}
