//! The sampling error of a mean over keys, such as series, that are a sample of similar ones.

use itertools::{Itertools, izip};

use super::standard_error::StandardError;

/// One model's scores for two or more keys, in the order of the keys.
#[derive(Clone, Debug)]
pub struct KeySample {
    pub scores: Vec<f64>,
    /// Whether the rows have series or times, through which the keys' scores may be correlated.
    pub has_panel: bool,
}

impl KeySample {
    /// Returns the standard error of the mean of `self + sign * other` for independent keys, as in
    /// a paired t test. Returns `None` if they have different numbers of keys.
    pub fn estimate_paired_error(&self, other: &Self, sign: f64) -> Option<StandardError> {
        if self.scores.len() != other.scores.len() {
            return None;
        }
        let values = izip!(&self.scores, &other.scores).map(|(a, b)| a + sign * b).collect_vec();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let sum_of_squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let degrees_of_freedom = count - 1.0;
        let value = (sum_of_squares / degrees_of_freedom / count).sqrt();
        Some(StandardError { value, degrees_of_freedom })
    }
}
