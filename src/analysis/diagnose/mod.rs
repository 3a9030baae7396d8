//! Diagnosis of one model: where its loss comes from, and whether a correction would lower it.

mod bin_edges;
pub mod calibration;
pub mod constant_scores;
mod context;
pub mod correction;
pub mod coverage;
pub mod diagnosis;
mod extent;
pub mod findings;
mod group_tests;
pub mod link_function;
pub mod loss_bins;
mod mean_test;
mod outliers;
mod rare_outcomes;
mod row_costs;
mod row_order;
pub mod row_statistics;
mod sample;
