//! Mergeable state from which scores are computed. Each level contains the next:
//!
//! - `grouped`: one dataset, overall and by group.
//! - `score_matrix`: one set of rows, for every model under every metric.
//! - `keyed` and `key_states`: the same for each key, if scores are averaged over keys.
//! - `metric`: one model under one metric.
//! - `reduction`: one component of a metric.
//! - `median`: the losses that a median must retain.
//! - `row_buffer`: the rows that a function of all of them must retain.

pub mod grouped;
mod key_states;
pub mod keyed;
pub mod median;
pub mod metric;
pub mod reduction;
pub mod row_buffer;
pub mod score_matrix;
