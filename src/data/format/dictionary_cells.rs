//! Dictionary-encoded cells, so that each repeated value is converted once.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;

use crate::data::parse::cell::CellValue;

/// A column with more distinct values is assumed to hold ids, which are not worth caching.
const MAX_CACHED_VALUES: usize = 1 << 12;

pub struct DictionaryCells {
    pub dictionary: Arc<Vec<CellValue<'static>>>,
    /// Each row's index into `dictionary`.
    pub codes: Vec<u32>,
}

impl DictionaryCells {
    /// Encodes `values`, in which `None` is a null. Equal values must have equal keys. `convert` is
    /// called for each dictionary entry.
    pub fn from_values<Key: Hash + Eq, T>(
        values: impl Iterator<Item = Option<(Key, T)>>,
        convert: impl Fn(T) -> CellValue<'static>,
    ) -> Self {
        let mut dictionary = vec![CellValue::EMPTY];
        let mut codes_by_value = HashMap::default();
        let codes = values.map(|entry| {
            let Some((key, value)) = entry else { return 0 };
            let is_caching = codes_by_value.len() < MAX_CACHED_VALUES;
            let push_entry = || {
                dictionary.push(convert(value));
                dictionary.len() as u32 - 1
            };
            if is_caching {
                *codes_by_value.entry(key).or_insert_with(push_entry)
            } else {
                push_entry()
            }
        });
        Self { codes: codes.collect(), dictionary: dictionary.into() }
    }

    pub fn from_constant(cell: CellValue<'static>, row_count: usize) -> Self {
        Self { dictionary: vec![cell].into(), codes: vec![0; row_count] }
    }

    pub fn get(&self, row: usize) -> &CellValue<'static> {
        &self.dictionary[self.codes[row] as usize]
    }
}

impl FromIterator<CellValue<'static>> for DictionaryCells {
    fn from_iter<I: IntoIterator<Item = CellValue<'static>>>(cells: I) -> Self {
        let (codes, dictionary): (_, Vec<_>) = (0u32..).zip(cells).unzip();
        Self { dictionary: dictionary.into(), codes }
    }
}

#[cfg(test)]
mod tests {
    use super::{CellValue, DictionaryCells, MAX_CACHED_VALUES};

    #[test]
    fn encoding_preserves_values_below_and_above_the_cache_limit() {
        for distinct_count in [3, 2 * MAX_CACHED_VALUES as i32] {
            let values: Vec<_> =
                (0..30_000).map(|row| (row % 7 > 0).then_some(row % distinct_count)).collect();
            let convert = |value: i32| CellValue::Number(value.into());
            let entries = values.iter().map(|value| value.zip(*value));
            let cells = DictionaryCells::from_values(entries, convert);
            for (row, value) in values.into_iter().enumerate() {
                assert_eq!(*cells.get(row), value.map_or(CellValue::EMPTY, convert));
            }
        }
    }
}
