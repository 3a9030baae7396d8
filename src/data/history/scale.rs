//! `History`: the past values of each series, and the errors of their seasonal naive forecast.

use foldhash::HashMap;

use crate::data::keys::normalize::normalize_key;
use crate::data::panel::PanelColumnNames;
use crate::data::time_order::{encode_time, to_sort_key};

/// The source of a history, for messages.
#[derive(Clone, Debug)]
pub struct HistoryMetadata {
    pub file_name: String,
    pub column_names: PanelColumnNames,
    /// The lag of the naive forecast, in rows of a series.
    pub season: usize,
}

/// The errors of predicting each value by the one that is a season earlier. Both are positive.
#[derive(Clone, Copy, Debug)]
pub struct NaiveScale {
    pub mae: f64,
    pub rmse: f64,
}

/// Why a series has no [`NaiveScale`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoScaleReason {
    Absent,
    /// No two of its values are a season apart.
    TooShort,
    /// The naive forecast has no error.
    Flat,
}

#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub time: u64,
    /// NaN represents a missing value.
    pub value: f64,
}

#[derive(Debug)]
pub struct SeriesHistory {
    /// In order of time.
    observations: Vec<Observation>,
    /// The scale of all the `observations`.
    scale: Result<NaiveScale, NoScaleReason>,
}

impl SeriesHistory {
    pub fn new(observations: Vec<Observation>, season: usize) -> Self {
        Self { scale: compute_naive_scale(&observations, season), observations }
    }
}

#[derive(Debug)]
pub struct History {
    pub metadata: HistoryMetadata,
    /// Each key is normalized under `numeric_parts`.
    pub(super) series_by_key: HashMap<Vec<u8>, SeriesHistory>,
    pub(super) numeric_parts: Vec<bool>,
    pub(super) is_day_first: bool,
}

impl History {
    pub fn series_count(&self) -> usize {
        self.series_by_key.len()
    }

    /// Returns the scale of the series `key`, or of the only series if `key` is `None`. Unless
    /// `cutoff` is empty, it uses only the values up to and including that time.
    pub fn compute_scale(
        &self,
        key: Option<&[u8]>,
        cutoff: &[u8],
    ) -> Result<NaiveScale, NoScaleReason> {
        let series = match key {
            // Most keys are already normalized.
            Some(key) => (self.series_by_key.get(key))
                .or_else(|| self.series_by_key.get(&*normalize_key(key, &self.numeric_parts))),
            None => self.series_by_key.values().next(),
        };
        let SeriesHistory { observations, scale } = series.ok_or(NoScaleReason::Absent)?;
        if cutoff.is_empty() {
            return *scale;
        }
        let cutoff = to_sort_key(encode_time(cutoff), self.is_day_first);
        let count = observations.partition_point(|observation| observation.time <= cutoff);
        compute_naive_scale(&observations[..count], self.metadata.season)
    }
}

/// A missing value keeps its position, and the pairs that include it are left out.
fn compute_naive_scale(
    observations: &[Observation],
    season: usize,
) -> Result<NaiveScale, NoScaleReason> {
    let pairs = observations.iter().zip(observations.get(season..).unwrap_or_default());
    let errors = pairs.map(|(earlier, later)| (later.value - earlier.value).abs());
    let [mut count, mut sum, mut sum_of_squares] = [0.0f64; 3];
    for error in errors.filter(|error| !error.is_nan()) {
        count += 1.0;
        sum += error;
        sum_of_squares += error * error;
    }
    if count == 0.0 {
        Err(NoScaleReason::TooShort)
    } else if sum == 0.0 {
        Err(NoScaleReason::Flat)
    } else {
        // A sum that overflows would make every scaled error zero.
        let compute_mean = |sum: f64| if sum.is_finite() { sum / count } else { f64::NAN };
        Ok(NaiveScale { mae: compute_mean(sum), rmse: compute_mean(sum_of_squares).sqrt() })
    }
}
