//! `MetricSource`: a metric before its variables are bound.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::display::MetricDisplay;
use super::loss::Loss;
use super::properties::MetricProperties;
use super::scoring::MetricScoring;
use super::variable::{Bindings, Variable};
use crate::failure::Result;

/// A catalogue entry, a formula or a function.
pub trait MetricSource: Debug + Send + Sync + RefUnwindSafe {
    /// Every variable that it reads, including `a` and `p`, in order of first use.
    fn list_variables(&self) -> Vec<Variable>;

    /// Substitutes the constants in `bindings`, apart from `a` and `p`, which are always columns.
    /// Fails if a constant is outside its variable's domain.
    fn instantiate(&self, bindings: &Bindings) -> Result<MetricParts>;

    /// Distinguishes functions that have the same name. `None` if text defines the metric.
    fn function_address(&self) -> Option<usize> {
        None
    }
}

/// What a [`MetricSource`] gives for one set of bindings.
pub struct MetricParts {
    /// The score of a data set of one row, which is what figures draw.
    pub surface: Arc<dyn Loss>,
    pub scoring: MetricScoring,
    pub properties: MetricProperties,
    pub display: MetricDisplay,
}
