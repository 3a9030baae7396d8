//! Scoring: every model under every metric, overall and by group.
//!
//! Rows are folded into the mergeable accumulators in `accumulator`, so a file can be streamed and
//! its chunks processed in parallel. `scores` turns the accumulators into results.

pub mod accumulator;
pub mod average;
pub mod config;
pub mod groups;
pub mod loss_attribution;
mod minimum_check;
pub mod row_losses;
pub mod scale_mismatch;
pub mod scores;
pub mod undefined_rows;
