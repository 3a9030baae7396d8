//! The methods that create a metric from a function, and score and draw one that returns one score.

use std::hash::Hash;
use std::sync::Arc;

use super::Metric;
use crate::error::arguments::MetricInputs;
use crate::error::function::FunctionSource;
use crate::error::loss::LossInputs;
use crate::error::scoring::ScoreFunction;
use crate::failure::{Result, bail_usage};
use crate::grid::{Grid2d, InterpolationTable};

impl Metric {
    /// Creates a metric from the `loss` of an actual value and a prediction. Its score is the mean
    /// loss, and `name` is its key and its label.
    ///
    /// `loss` is called on several threads, and also outside the plotted range. It should return
    /// NaN where it is undefined.
    ///
    /// ```
    /// use errsurf::prelude::*;
    ///
    /// let metric = Metric::from_fn("damped", |a, p| (a - p).abs() / (a + 2.0));
    /// assert_eq!(metric.at(2.0, 4.0), 0.5);
    /// Contour::new(&metric)?.draw()?;
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    pub fn from_fn(name: &str, loss: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Self {
        Self::from_fn_with_variables(name, [], move |actual, predicted, []| loss(actual, predicted))
            .expect("`a` and `p` are valid variables")
    }

    /// Like [`Self::from_fn`], for a `loss` that also takes the value of each of `variables`. They
    /// are bound as a formula's are.
    ///
    /// ```
    /// use errsurf::Metric;
    ///
    /// let cost = Metric::from_fn_with_variables("cost", ["band"], |a, p, [band]| {
    ///     ((a - p).abs() - band).max(0.0)
    /// })?;
    /// assert_eq!(cost.with_value("band", 2.0)?.at(10.0, 5.0), 3.0);
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Failure::Request`](crate::Failure::Request) if one of `variables` is not a valid name, is
    /// repeated, or is a name of `a` or `p`.
    pub fn from_fn_with_variables<const N: usize>(
        name: &str,
        variables: [&str; N],
        loss: impl Fn(f64, f64, [f64; N]) -> f64 + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::from_function(FunctionSource::from_closure(name, variables, loss))
    }

    pub(crate) fn from_function(source: FunctionSource) -> Result<Self> {
        source.validate_variables()?;
        Self::from_source(Arc::new(source))
    }

    /// Returns a value that is equal for metrics with the same definition, constants and direction.
    pub(crate) fn compute_identity(&self) -> impl Hash + Eq + use<> {
        let constants = (self.bindings.iter())
            .map(|(name, binding)| (name.clone(), binding.constant_value().map(f64::to_bits)));
        let definition = (self.display.source.clone(), self.source.function_address());
        (definition, Vec::from_iter(constants), self.is_maximized)
    }

    pub(crate) fn has_call_overhead(&self) -> bool {
        self.surface.has_call_overhead()
    }

    /// Whether it is a function that returns one score for all the rows.
    pub(crate) fn is_score_function(&self) -> bool {
        self.scoring.function.is_some()
    }

    pub(crate) fn accepts_weights(&self) -> bool {
        self.scoring.function.as_ref().is_none_or(|function| function.accepts_weights())
    }

    /// Rejects a metric that cannot score weighted rows. `weights` describes their source.
    pub(crate) fn validate_accepts_weights(&self, weights: &str) -> Result<()> {
        if !self.accepts_weights() {
            bail_usage!(
                "`{}` returns one score and has no `sample_weight` parameter, so it cannot use \
                 {weights}. Add that parameter, or return a loss for each row.",
                self.key()
            );
        }
        Ok(())
    }

    /// Passes its score function and the columns of `inputs` to `call`. Returns NaN if it has none.
    pub(crate) fn call_score_function(
        &self,
        inputs: &MetricInputs,
        call: impl FnOnce(&dyn ScoreFunction, &LossInputs) -> f64,
    ) -> f64 {
        let Some(function) = &self.scoring.function else { return f64::NAN };
        self.arguments.bind_columns(inputs, &self.bindings, self.divisors, |columns| {
            call(&**function, columns)
        })
    }

    /// Returns the metric as a surface on `grid` draws it. A function that returns one score needs
    /// a call for each point, so it is sampled once and then interpolated, and its formula says so.
    pub(crate) fn tabulate_if_slow(mut self, grid: &Grid2d) -> Self {
        if !self.is_score_function() {
            return self;
        }
        let table = InterpolationTable::new(&self, grid);
        let InterpolationTable { column_count, row_count, .. } = table;
        Arc::make_mut(&mut self.display).formula +=
            &format!(" on a {column_count} × {row_count} grid");
        Self { table: Some(Arc::new(table)), ..self }
    }

    pub(in crate::error) fn table(&self) -> Option<&InterpolationTable> {
        self.table.as_deref()
    }
}
