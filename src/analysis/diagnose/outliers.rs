//! The test for a few rows that dominate the loss.
//!
//! In a Pareto tail, the k-th largest loss exceeds the next by a log ratio that, times k, is
//! exponential with the tail index as its mean. A gap is significant if it is too large for the
//! index that the following gaps give (Hill's estimator), so a heavy tail alone is not a finding.

/// The most rows that a finding can have, as a count and as a fraction of the rows.
const MAX_OUTLIER_COUNT: usize = 1000;
const MAX_OUTLIER_FRACTION: f64 = 0.05;
/// The number of gaps from which the tail index is estimated.
const TAIL_GAP_COUNT: usize = 30;
/// The significance level for one row. For k rows it is the second level over k².
const SINGLE_ROW_SIGNIFICANCE_LEVEL: f64 = 0.1;
const MULTIPLE_ROW_SIGNIFICANCE_LEVEL: f64 = 0.01;
/// Up to this many rows have `FEW_ROWS_THRESHOLDS`.
const MAX_FEW_ROWS: usize = 8;
const FEW_ROWS_THRESHOLDS: Thresholds = Thresholds { loss_fraction: 0.2, gap_ratio: 3.0 };
const MANY_ROWS_THRESHOLDS: Thresholds = Thresholds { loss_fraction: 0.5, gap_ratio: 10.0 };

/// What outliers must reach.
struct Thresholds {
    /// Their fraction of the total loss.
    loss_fraction: f64,
    /// The ratio of the smallest of their losses to that of the next row.
    gap_ratio: f64,
}

/// Returns the number of largest losses that [`count_dominant_rows`] needs.
pub fn count_required_losses(row_count: usize) -> usize {
    compute_max_outlier_count(row_count) + TAIL_GAP_COUNT + 1
}

fn compute_max_outlier_count(row_count: usize) -> usize {
    let count = (MAX_OUTLIER_FRACTION * row_count as f64) as usize;
    count.clamp(MAX_FEW_ROWS, MAX_OUTLIER_COUNT).min(row_count / 8)
}

/// Returns how many of the worst rows dominate the loss, or `None` if none do.
///
/// `loss_fractions` is positive and descending. Where most actual values are zero, `row_count`
/// counts only the others, since they are expected to carry the loss.
pub fn count_dominant_rows(loss_fractions: &[f64], row_count: usize) -> Option<usize> {
    // With few rows, large ratios occur by chance.
    let small_sample_factor = (100.0 / row_count as f64).powf(0.6).max(1.0);
    let dominates = |&count: &usize| {
        let is_few = count <= MAX_FEW_ROWS;
        let thresholds = if is_few { FEW_ROWS_THRESHOLDS } else { MANY_ROWS_THRESHOLDS };
        let Some(next_fraction) = loss_fractions.get(count) else { return is_few };
        loss_fractions[count - 1] >= small_sample_factor * thresholds.gap_ratio * next_fraction
            && loss_fractions[..count].iter().sum::<f64>() >= thresholds.loss_fraction
            && is_gap_significant(loss_fractions, count, TAIL_GAP_COUNT.min(row_count / 2))
    };
    (1..=compute_max_outlier_count(row_count).min(loss_fractions.len())).rfind(dominates)
}

/// Tests the gap after the `count` largest `losses` against the next `tail_gap_count` gaps.
fn is_gap_significant(losses: &[f64], count: usize, tail_gap_count: usize) -> bool {
    let compute_scaled_gap = |rank: usize| rank as f64 * (losses[rank - 1] / losses[rank]).ln();
    let tail_ranks = count + 1..losses.len().min(count + 1 + tail_gap_count);
    let tail_sum: f64 = tail_ranks.clone().map(compute_scaled_gap).sum();
    // The survival function of an F distribution with 2 and 2 × `tail_ranks.len()` degrees of
    // freedom.
    let p_value = (1.0 + compute_scaled_gap(count) / tail_sum).powi(-(tail_ranks.len() as i32));
    match count {
        1 => p_value < SINGLE_ROW_SIGNIFICANCE_LEVEL,
        _ => p_value < MULTIPLE_ROW_SIGNIFICANCE_LEVEL / (count * count) as f64,
    }
}
