//! Inspection of a metric itself: the cost of one prediction, loss curves, and binding to data.

pub mod against;
pub mod column_optimum;
pub mod explanation;
pub mod features;
pub mod held_forecast;
pub mod loss_curve;
pub mod metric_binding;
pub mod surface_optimum;
pub mod variable_range;
