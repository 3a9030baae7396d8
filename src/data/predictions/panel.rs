//! The methods that give the rows of `Predictions` a series and a time.

use super::Predictions;
use crate::data::keys::key_column::KeyColumn;
use crate::data::time_order::{encode_time, hash_label};
use crate::failure::Result;

/// The maximum number of entries in the cache of encoded times. It is a power of two.
const MAX_CACHED_TIMES: usize = 1 << 13;

impl Predictions<'_> {
    /// Sets each row's series, such as its store, so that intervals allow for errors that persist
    /// within a series. `name` is the name of that column. A second call subdivides the series.
    ///
    /// ```
    /// let rows = errsurf::Predictions::new(&[1.0, 2.0, 6.0, 7.0], [("flat", &[2.0; 4][..])])?
    ///     .with_series("store", ["north", "north", "south", "south"])?
    ///     .with_times("date", ["2024-01-01", "2024-01-02", "2024-01-01", "2024-01-02"])?;
    /// assert_eq!(rows.len(), 4);
    /// # Ok::<(), errsurf::Failure>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Failure::Request`](crate::Failure::Request) unless there is one label for each row.
    pub fn with_series(
        self,
        name: &str,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        self.with_series_keys(name, KeyColumn::from_labels(labels))
    }

    /// Sets each row's time, so that intervals allow for errors that rows share at one time or at
    /// adjacent times. `name` is the name of that column. The `labels` are numbers, dates or
    /// timestamps, in any order.
    ///
    /// # Errors
    ///
    /// [`Failure::Request`](crate::Failure::Request) unless there is one label for each row.
    pub fn with_times(
        self,
        name: &str,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        self.with_time_keys(name, KeyColumn::from_labels(labels))
    }

    pub(crate) fn with_series_keys(mut self, name: &str, keys: KeyColumn) -> Result<Self> {
        self.check_column_length(name, keys.len())?;
        let names = &mut self.metadata.panel_column_names.series;
        self.keys.series = if names.is_empty() {
            keys
        } else {
            KeyColumn::from_key_parts(vec![self.keys.series, keys])
        };
        names.push(name.to_owned());
        Ok(self)
    }

    pub(crate) fn with_time_keys(mut self, name: &str, keys: KeyColumn) -> Result<Self> {
        self.check_column_length(name, keys.len())?;
        self.keys.time = keys;
        self.metadata.panel_column_names.time = vec![name.to_owned()];
        Ok(self)
    }

    /// Returns a hash of the series of each of `row_indices`, or nothing if the rows have no series.
    pub(crate) fn hash_series(
        &self,
        row_indices: impl ExactSizeIterator<Item = usize>,
    ) -> Vec<u64> {
        map_labels(&self.keys.series, row_indices, hash_label)
    }

    /// Returns the [encoded](encode_time) time of each of `row_indices`, or nothing if the rows have
    /// no times.
    pub(crate) fn encode_times(
        &self,
        row_indices: impl ExactSizeIterator<Item = usize>,
    ) -> Vec<u64> {
        // A direct-mapped cache from a label's hash to its key, since a panel repeats its times.
        let entry_count = self.keys.time.len().min(row_indices.len()).min(MAX_CACHED_TIMES);
        let mut cache = vec![None; entry_count.next_power_of_two()];
        let mask = cache.len() - 1;
        map_labels(&self.keys.time, row_indices, |label| {
            let hash = hash_label(label);
            match &mut cache[hash as usize & mask] {
                Some((cached_hash, key)) if *cached_hash == hash => *key,
                entry => entry.insert((hash, encode_time(label))).1,
            }
        })
    }
}

fn map_labels(
    keys: &KeyColumn,
    row_indices: impl Iterator<Item = usize>,
    mut encode: impl FnMut(&[u8]) -> u64,
) -> Vec<u64> {
    if keys.len() == 0 {
        return Vec::new();
    }
    row_indices.map(|row| encode(keys.get(row).unwrap_or_default())).collect()
}
