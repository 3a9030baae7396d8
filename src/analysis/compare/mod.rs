//! Comparisons: between models, with confidence intervals, and between the surfaces of metrics.
//!
//! `score` depends on this module, which takes plain numbers and does not import `score`.

mod cluster_sums;
pub mod clustering;
pub mod covariance;
pub mod equivalent_metrics;
pub mod key_sample;
mod moment_terms;
pub mod paired_comparison;
pub mod standard_error;
