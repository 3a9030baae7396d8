//! Compares the sampled values of two columns, as evidence of what they hold.

use itertools::Itertools;

use super::column_info::ColumnInfo;

/// The minimum number of sampled rows that can show two columns to be similar.
const MIN_SIMILARITY_ROWS: usize = 8;
/// The bounds on [`SampleDistance::distance`], as multiples of [`SampleDistance::spread`], for a
/// good model and for any model.
const MAX_SIMILAR_DISTANCE: f64 = 0.6;
const MAX_PLAUSIBLE_DISTANCE: f64 = 2.0;
/// The bound on the distance of any model, as a multiple of [`SampleDistance::magnitude`]. It
/// applies if the sampled rows vary much less than the whole column does.
const MAX_PLAUSIBLE_RELATIVE_ERROR: f64 = 0.5;
/// Columns whose mean absolute values differ by a larger factor measure different things.
const MAX_SCALE_RATIO: f64 = 4.0;

/// L1 distances from a reference column, over the sampled rows in which both columns are finite.
struct SampleDistance {
    row_count: usize,
    /// To the other column.
    distance: f64,
    /// To the mean of the reference column.
    spread: f64,
    /// To zero.
    magnitude: f64,
}

impl SampleDistance {
    fn new(reference: &ColumnInfo, candidate: &ColumnInfo) -> Self {
        let pairs = reference.sample_values.iter().zip(&candidate.sample_values);
        let pairs = pairs.filter(|(a, b)| a.is_finite() && b.is_finite()).collect_vec();
        let reference_values = || pairs.iter().map(|(value, _)| **value);
        let mean = reference_values().sum::<f64>() / pairs.len() as f64;
        Self {
            row_count: pairs.len(),
            distance: pairs.iter().map(|(a, b)| (*a - *b).abs()).sum(),
            spread: reference_values().map(|value| (value - mean).abs()).sum(),
            magnitude: reference_values().map(f64::abs).sum(),
        }
    }
}

/// Whether `candidate` is much closer to `reference` than the mean of `reference` is.
pub fn is_similar(reference: &ColumnInfo, candidate: &ColumnInfo) -> bool {
    let sample = SampleDistance::new(reference, candidate);
    sample.row_count >= MIN_SIMILARITY_ROWS
        && sample.distance < MAX_SIMILAR_DISTANCE * sample.spread
        && !candidate.is_row_counter()
}

/// Whether `candidate` could predict `reference`, however poorly. It is false for a counter, an
/// indicator and a column on another scale.
pub fn is_plausible_prediction(reference: &ColumnInfo, candidate: &ColumnInfo) -> bool {
    let SampleDistance { distance, spread, magnitude, .. } =
        SampleDistance::new(reference, candidate);
    let max_distance =
        f64::max(MAX_PLAUSIBLE_DISTANCE * spread, MAX_PLAUSIBLE_RELATIVE_ERROR * magnitude);
    (magnitude == 0.0 || distance <= max_distance)
        && (is_indicator(reference) || !is_indicator(candidate))
        && (reference.is_row_counter() || !candidate.is_row_counter())
}

fn is_indicator(column: &ColumnInfo) -> bool {
    let values = &column.sample_values;
    values.contains(&0.0) && values.contains(&1.0) && values.iter().all(|x| [0.0, 1.0].contains(x))
}

/// Whether the samples show that `a` and `b` are on different scales. Their rows need not match.
pub fn is_different_scale(a: &ColumnInfo, b: &ColumnInfo) -> bool {
    let [a, b] = [a, b].map(|column| {
        let values = column.sample_values.iter().filter(|value| value.is_finite());
        values.clone().map(|value| value.abs()).sum::<f64>() / values.count() as f64
    });
    a > 0.0 && b > 0.0 && a.max(b) > MAX_SCALE_RATIO * a.min(b)
}
