//! Forecasts with a spread: a standard deviation, bounds or quantiles.
//!
//! A `request` says what the metrics read, and `inputs` selects that from one model's forecast. The
//! result is a `plan`, which `fold` applies to a table's rows. `unstack` pivots stacked quantiles.

pub mod fold;
pub mod inputs;
pub mod plan;
pub mod request;
mod row_kinds;
mod unstack;
