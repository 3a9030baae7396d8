//! Optimal point forecasts: the prediction that a metric scores best under a distribution.

pub mod best_constant;
pub mod density;
pub mod distribution;
pub mod elicited_functional;
pub mod empirical_distribution;
mod expected_score;
pub mod optimal_forecast;
mod root_finding;
mod sublevel_interval;
mod variable_search;
