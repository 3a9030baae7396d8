//! Sample quantiles and medians, with and without weights.
//!
//! The `compute_sorted_*` functions require ascending input. The `select_*` functions accept any
//! order, run in linear time (quickselect) and reorder their input.

use super::sum::CompensatedSum;

/// The fraction of the total weight by which rounding error may shift a cumulative weight.
pub const WEIGHT_TOLERANCE: f64 = 4.0 * f64::EPSILON;
/// `select_weighted_median` sorts a partition once it has at most this many rows.
const MAX_SORTED_ROWS: usize = 32;

/// Which of `n` order statistics is the quantile at probability `p`. None of them interpolates.
#[derive(Clone, Copy, Debug)]
pub enum QuantileMethod {
    /// The smallest value whose empirical CDF is at least `p`: type 1 of R's `quantile()`.
    InverseCdf,
    /// The smallest value whose empirical CDF exceeds `p`: index `floor(n * p)`.
    StrictInverseCdf,
    /// The lower of the two values between which R's type 7 interpolates: index
    /// `floor((n - 1) * p)`.
    Lower,
}

impl QuantileMethod {
    /// Returns the zero-based index of the order statistic, or `None` if `count` is 0.
    fn compute_index(self, count: usize, probability: f64) -> Option<usize> {
        let last_index = count.checked_sub(1)?;
        let index = match self {
            Self::InverseCdf => (count as f64 * probability).ceil() - 1.0,
            Self::StrictInverseCdf => count as f64 * probability,
            Self::Lower => last_index as f64 * probability,
        };
        Some((index as usize).min(last_index))
    }
}

/// Returns the quantile of `sorted_values` at `probability`, or `None` if there are no values.
pub fn compute_sorted_quantile(
    sorted_values: &[f64],
    probability: f64,
    method: QuantileMethod,
) -> Option<f64> {
    Some(sorted_values[method.compute_index(sorted_values.len(), probability)?])
}

/// Returns the quantile of `values` at `probability`, or `None` if there are no values.
pub fn select_quantile(
    values: &mut [f64],
    probability: f64,
    method: QuantileMethod,
) -> Option<f64> {
    let index = method.compute_index(values.len(), probability)?;
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}

/// Returns the middle value, or the mean of the two middle values. `values` must not be empty.
pub fn select_median(values: &mut [f64]) -> f64 {
    let is_count_even = values.len().is_multiple_of(2);
    let (lower_half, middle, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    if is_count_even {
        middle.midpoint(lower_half.iter().copied().fold(f64::NEG_INFINITY, f64::max))
    } else {
        *middle
    }
}

/// Returns the first of `sorted_values` whose cumulative weight reaches `probability` times the
/// total weight, or `None` if there are no values. This is the weighted form of
/// [`QuantileMethod::InverseCdf`].
pub fn compute_sorted_weighted_quantile(
    sorted_values: &[f64],
    weights: Option<&[f64]>,
    probability: f64,
) -> Option<f64> {
    let Some(weights) = weights else {
        return compute_sorted_quantile(sorted_values, probability, QuantileMethod::InverseCdf);
    };
    let total_weight = CompensatedSum::from_weights(weights.len(), Some(weights)).value();
    let mut remaining_weight = probability * total_weight;
    let index = weights.iter().position(|weight| {
        remaining_weight -= weight;
        remaining_weight <= 0.0
    });
    index.map_or(sorted_values.last(), |index| sorted_values.get(index)).copied()
}

/// Returns the median of `(value, weight)` rows in ascending order of value. If half of
/// `total_weight` falls between two values, it is their mean. If the rows weigh less, it is NaN.
pub fn compute_sorted_weighted_median(
    mut sorted_rows: impl Iterator<Item = (f64, f64)>,
    total_weight: f64,
) -> f64 {
    let half_weight = total_weight / 2.0;
    let tolerance = total_weight * WEIGHT_TOLERANCE;
    let mut cumulative_weight = CompensatedSum::default();
    let median_row = sorted_rows.find(|(_, weight)| {
        cumulative_weight.add(*weight);
        cumulative_weight.value() >= half_weight - tolerance
    });
    let Some((value, _)) = median_row else { return f64::NAN };
    match sorted_rows.next() {
        Some((next_value, _)) if cumulative_weight.value() <= half_weight + tolerance => {
            value.midpoint(next_value)
        }
        _ => value,
    }
}

/// Returns the median of `(value, weight)` rows, as [`compute_sorted_weighted_median`] defines it.
pub fn select_weighted_median(mut rows: &mut [(f64, f64)], total_weight: f64) -> f64 {
    let compare_values = |a: &(f64, f64), b: &(f64, f64)| a.0.total_cmp(&b.0);
    let mut weight_below = CompensatedSum::default();
    while rows.len() > MAX_SORTED_ROWS {
        let pivot_index = rows.len() / 2;
        let (lower_rows, ..) = rows.select_nth_unstable_by(pivot_index, compare_values);
        let mut weight_below_pivot = weight_below;
        for (_, weight) in lower_rows {
            weight_below_pivot.add(*weight);
        }
        // Both partitions keep the pivot, since the median may be its mean with a neighbour.
        if weight_below_pivot.value() >= total_weight * (0.5 - WEIGHT_TOLERANCE) {
            rows = &mut rows[..=pivot_index];
        } else {
            rows = &mut rows[pivot_index..];
            weight_below = weight_below_pivot;
        }
    }
    rows.sort_unstable_by(compare_values);
    let discarded_rows = std::iter::once((f64::NAN, weight_below.value()));
    compute_sorted_weighted_median(discarded_rows.chain(rows.iter().copied()), total_weight)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [f64; 8] = [13.0, 2.0, 34.0, 5.0, 1.0, 21.0, 3.0, 8.0];
    const SORTED_VALUES: [f64; 8] = [1.0, 2.0, 3.0, 5.0, 8.0, 13.0, 21.0, 34.0];
    const PROBABILITIES: [f64; 6] = [0.0, 0.25, 0.4, 0.5, 0.9, 1.0];

    #[test]
    fn quantiles_match_r() {
        for (method, expected) in [
            // quantile(x, p, type = 1)
            (QuantileMethod::InverseCdf, [1.0, 2.0, 5.0, 5.0, 34.0, 34.0]),
            // -quantile(-x, 1 - p, type = 1)
            (QuantileMethod::StrictInverseCdf, [1.0, 3.0, 5.0, 8.0, 34.0, 34.0]),
            // sapply(quantile(x, p, type = 7), \(q) max(x[x <= q]))
            (QuantileMethod::Lower, [1.0, 2.0, 3.0, 5.0, 21.0, 34.0]),
        ] {
            for (probability, expected) in PROBABILITIES.into_iter().zip(expected) {
                let from_sorted = compute_sorted_quantile(&SORTED_VALUES, probability, method);
                let selected = select_quantile(&mut VALUES.to_vec(), probability, method);
                assert_eq!([from_sorted, selected], [Some(expected); 2], "{method:?}");
            }
            assert_eq!(compute_sorted_quantile(&[], 0.5, method), None);
        }
    }

    #[test]
    fn weighted_quantiles_match_r_on_repeated_values() {
        let weights = [4.0, 1.0, 1.0, 2.0, 1.0, 1.0, 5.0, 1.0];
        let actual = PROBABILITIES.map(|probability| {
            compute_sorted_weighted_quantile(&SORTED_VALUES, Some(&weights), probability)
        });
        // quantile(rep(x, w), p, type = 1)
        assert_eq!(actual, [1.0, 1.0, 5.0, 5.0, 21.0, 34.0].map(Some));
    }

    #[test]
    fn medians_match_r() {
        assert_eq!(select_median(&mut VALUES.to_vec()), 6.5);
        assert_eq!(select_median(&mut VALUES[..7].to_vec()), 5.0);
        // median(rep(0:99, c(rep(1, 75), rep(w, 25))))
        for (upper_weight, expected) in [(1.0, 49.5), (2.0, 62.0), (3.0, 74.5)] {
            let shuffled = (0..100).map(|index| f64::from(index * 37 % 100));
            let mut rows: Vec<_> = shuffled
                .map(|value| (value, if value < 75.0 { 1.0 } else { upper_weight }))
                .collect();
            assert_eq!(select_weighted_median(&mut rows, 75.0 + 25.0 * upper_weight), expected);
        }
    }
}
