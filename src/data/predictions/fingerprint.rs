//! An order-independent hash that tests whether two datasets contain the same rows, up to round-off.

use std::hash::BuildHasher;

use super::Predictions;
use crate::data::keys::normalize::{detect_numeric_parts, normalize_key};

/// [`round_arithmetic_error`] drops this many bits of the 52 in a significand.
const DROPPED_BITS: u32 = 30;
/// Shifts the boundaries of that rounding away from short binary and decimal fractions.
const ROUNDING_OFFSET: u64 = 0x278d_de6e;
/// An absolute value below this may be the round-off of zero.
const MAX_ZERO_ERROR: f64 = 1e-9;
/// The bound on the relative difference between equal [`RowSetFingerprint::absolute_sum`]s.
const MAX_SUM_ERROR: f64 = 1e-9;

/// Multiset hashes: wrapping sums of the hashes of the rows. They ignore the predictions.
#[derive(Clone, Copy, Debug, Default)]
struct RowHashes {
    /// Covers each row's actual value and weight.
    value_hash: u64,
    /// Also covers each row's id. `None` if the rows have no ids.
    id_value_hash: Option<u64>,
}

impl RowHashes {
    fn merge(&mut self, other: Self) {
        self.value_hash = self.value_hash.wrapping_add(other.value_hash);
        self.id_value_hash =
            self.id_value_hash.into_iter().chain(other.id_value_hash).reduce(u64::wrapping_add);
    }

    /// Ids are compared only if both datasets have them.
    fn is_match(&self, other: &Self) -> bool {
        self.value_hash == other.value_hash
            && self.id_value_hash.zip(other.id_value_hash).is_none_or(|(a, b)| a == b)
    }
}

/// Hashes of the rows under two roundings, one for each source of round-off.
#[derive(Clone, Copy, Debug, Default)]
pub struct RowSetFingerprint {
    /// Of values that are rounded to `f32`, since one of the files may be stored in that type.
    storage_hashes: RowHashes,
    /// Of values that are rounded by [`round_arithmetic_error`].
    arithmetic_hashes: RowHashes,
    /// The sum of the absolute actual values. It distinguishes datasets that are all near zero.
    absolute_sum: f64,
}

impl RowSetFingerprint {
    pub fn merge(&mut self, other: Self) {
        self.storage_hashes.merge(other.storage_hashes);
        self.arithmetic_hashes.merge(other.arithmetic_hashes);
        self.absolute_sum += other.absolute_sum;
    }

    pub fn is_same_row_set(&self, other: &Self) -> bool {
        let sum_difference = (self.absolute_sum - other.absolute_sum).abs();
        self.storage_hashes.is_match(&other.storage_hashes)
            || (self.arithmetic_hashes.is_match(&other.arithmetic_hashes)
                && sum_difference <= MAX_SUM_ERROR * self.absolute_sum)
    }
}

/// Returns a code that is equal for values that differ in their last few bits, unless they straddle
/// a boundary. For `f32`, those boundaries include zero and large integers.
fn round_arithmetic_error(value: f64) -> u64 {
    if value.abs() < MAX_ZERO_ERROR {
        0
    } else {
        (value.to_bits() + ROUNDING_OFFSET) >> DROPPED_BITS
    }
}

impl Predictions<'_> {
    /// Returns the empty fingerprint unless `metadata.is_compared`.
    pub(crate) fn compute_fingerprint(&self) -> RowSetFingerprint {
        let mut fingerprint = RowSetFingerprint::default();
        if !self.metadata.is_compared {
            return fingerprint;
        }
        let hasher = foldhash::quality::FixedState::with_seed(0);
        for row in 0..self.len() {
            let id_hash = self.keys.id.get(row).map(|id| {
                let numeric_parts = detect_numeric_parts([id].into_iter(), 1);
                hasher.hash_one(normalize_key(id, &numeric_parts))
            });
            let hash_row = |round: fn(f64) -> u64| {
                let value_hash =
                    hasher.hash_one((round(self.actual[row]), round(self.weight(row))));
                let id_value_hash = id_hash.map(|id_hash| hasher.hash_one((value_hash, id_hash)));
                RowHashes { value_hash, id_value_hash }
            };
            fingerprint.merge(RowSetFingerprint {
                // Adding zero turns -0.0 into 0.0.
                storage_hashes: hash_row(|value| (value as f32 + 0.0).to_bits().into()),
                arithmetic_hashes: hash_row(round_arithmetic_error),
                absolute_sum: self.actual[row].abs(),
            });
        }
        fingerprint
    }
}
