//! Converts the metrics of a call, each of which is text or a `_functions.MetricFunction`.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use itertools::Itertools;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::worker_pool::run_on_calling_thread;
use crate::error::{
    FunctionArgument, FunctionBody, FunctionSource, Metric, ScoreBody, ToMetrics, Variable,
    VariableKind, VariableName,
};

/// Returns the metrics of `arguments`, and replaces `maximize=True` in `options` by their keys.
pub fn extract_metrics(
    arguments: &[Bound<PyAny>],
    options: &Bound<PyDict>,
) -> PyResult<Vec<Metric>> {
    let mut metrics = Vec::new();
    for argument in arguments {
        match argument.extract::<String>() {
            Ok(text) => metrics.extend(text.to_metrics()?),
            Err(_) => metrics.push(extract_function(argument)?),
        }
    }
    if options.get_item("maximize")?.is_some_and(|value| value.extract().unwrap_or(false)) {
        // If all are built in, the option rejects those whose highest score is not their best.
        let is_custom = |metric: &Metric| metric.display().catalogue_name.is_none();
        let has_custom = metrics.iter().any(is_custom);
        let selected = metrics.iter().filter(|metric| is_custom(metric) == has_custom);
        options.set_item("maximize", selected.map(Metric::key).collect_vec())?;
    }
    Ok(metrics)
}

fn extract_function(adapter: &Bound<PyAny>) -> PyResult<Metric> {
    let variables: Vec<(String, Option<f64>)> = adapter.getattr("variables")?.extract()?;
    let variables = variables.into_iter().map(|(name, default)| Variable {
        name: VariableName::new(&name),
        kind: default.map_or(VariableKind::Required, VariableKind::Default),
    });
    let body = PythonFunction {
        adapter: AssertUnwindSafe(Arc::new(adapter.clone().unbind())),
        returns_score: adapter.getattr("returns_score")?.extract()?,
        accepts_weights: adapter.getattr("accepts_weights")?.extract()?,
    };
    Ok(Metric::from_function(FunctionSource {
        name: adapter.getattr("name")?.extract()?,
        variables: variables.collect(),
        body: Arc::new(body),
    })?)
}

/// A copy of an argument, which the function may keep or modify.
enum OwnedArgument {
    None,
    Count(usize),
    Constant(f64),
    Column(Vec<f64>),
}

impl From<&FunctionArgument<'_>> for OwnedArgument {
    fn from(argument: &FunctionArgument) -> Self {
        match *argument {
            FunctionArgument::Default => Self::None,
            FunctionArgument::Constant(value) => Self::Constant(value),
            FunctionArgument::Column(values) => Self::Column(values.to_vec()),
        }
    }
}

impl OwnedArgument {
    fn into_python(self, python: Python) -> PyResult<Py<PyAny>> {
        match self {
            Self::None => Ok(python.None()),
            Self::Count(count) => count.into_py_any(python),
            Self::Constant(value) => value.into_py_any(python),
            Self::Column(values) => values.into_pyarray(python).into_py_any(python),
        }
    }
}

#[derive(Debug)]
struct PythonFunction {
    adapter: AssertUnwindSafe<Arc<Py<PyAny>>>,
    returns_score: bool,
    accepts_weights: bool,
}

impl PythonFunction {
    /// Calls `adapter.method(arguments, extra_argument)`, and converts its result with `extract`.
    fn call_method<T: Send + 'static>(
        &self,
        method: &'static str,
        arguments: &[FunctionArgument],
        extra_argument: OwnedArgument,
        extract: fn(&Bound<PyAny>) -> PyResult<T>,
    ) -> T {
        let adapter = Arc::clone(&self.adapter.0);
        let arguments = arguments.iter().map(OwnedArgument::from).collect_vec();
        run_on_calling_thread(move |python| {
            let arguments = arguments.into_iter().map(|argument| argument.into_python(python));
            let arguments = PyList::new(python, arguments.collect::<PyResult<Vec<_>>>()?)?;
            let extra_argument = extra_argument.into_python(python)?;
            extract(&adapter.bind(python).call_method1(method, (arguments, extra_argument))?)
        })
    }

    fn call_score_method(
        &self,
        method: &'static str,
        arguments: &[FunctionArgument],
        weights: Option<&[f64]>,
    ) -> f64 {
        let weights =
            weights.map_or(OwnedArgument::None, |weights| OwnedArgument::Column(weights.to_vec()));
        self.call_method(method, arguments, weights, |score| score.extract())
    }
}

impl FunctionBody for PythonFunction {
    fn evaluate_rows(&self, arguments: &[FunctionArgument], values: &mut [f64]) {
        let row_count = OwnedArgument::Count(values.len());
        values.copy_from_slice(&self.call_method("evaluate_rows", arguments, row_count, |array| {
            Ok(array.extract::<PyReadonlyArray1<f64>>()?.as_array().to_vec())
        }));
    }

    fn has_call_overhead(&self) -> bool {
        true
    }

    fn as_score_body(&self) -> Option<&dyn ScoreBody> {
        self.returns_score.then_some(self)
    }
}

impl ScoreBody for PythonFunction {
    fn accepts_weights(&self) -> bool {
        self.accepts_weights
    }

    fn compute_score(&self, arguments: &[FunctionArgument], weights: Option<&[f64]>) -> f64 {
        self.call_score_method("compute_score", arguments, weights)
    }

    fn probe_score(&self, arguments: &[FunctionArgument], weights: Option<&[f64]>) -> f64 {
        self.call_score_method("probe_score", arguments, weights)
    }
}
