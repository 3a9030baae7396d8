//! A column of keys (ids, model names or group labels), stored in one byte buffer.

use std::ops::Range;

use foldhash::HashMap;
use memchr::memmem;

use super::normalize::{KEY_PART_SEPARATOR, NO_BREAK_SPACES};
use crate::util::parallel;

#[derive(Clone, Debug, Default)]
pub struct KeyColumn {
    bytes: Vec<u8>,
    /// The offset in `bytes` at which each entry ends.
    end_offsets: Vec<usize>,
    /// For a dictionary-encoded column, each row's index into `end_offsets`. Otherwise each row has
    /// its own entry.
    dictionary_codes: Option<Vec<u32>>,
}

/// Row indices, stably sorted so that those with equal keys are adjacent.
pub struct RowPartition<'a> {
    pub row_indices: Vec<usize>,
    /// Each distinct key, in order of first appearance, and its range in `row_indices`.
    pub groups: Vec<(&'a [u8], Range<usize>)>,
}

impl KeyColumn {
    pub fn from_labels(labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut keys = Self::default();
        labels.into_iter().for_each(|label| keys.push(label.as_ref().as_bytes()));
        keys
    }

    #[inline]
    pub fn push(&mut self, key: &[u8]) {
        self.extend_key(key);
        self.finish_key();
    }

    /// Appends `text` to the current key, which [`Self::finish_key`] ends.
    #[inline(always)]
    pub fn extend_key(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
    }

    #[inline(always)]
    pub fn finish_key(&mut self) {
        self.end_offsets.push(self.bytes.len());
    }

    /// Returns a column with one row for each of `codes`, using this column as the dictionary.
    pub fn with_dictionary_codes(self, codes: Vec<u32>) -> Self {
        Self { dictionary_codes: Some(codes), ..self }
    }

    pub fn len(&self) -> usize {
        self.dictionary_codes.as_ref().map_or(self.end_offsets.len(), Vec::len)
    }

    fn into_decoded(self) -> Self {
        if self.dictionary_codes.is_some() { self.iter().collect() } else { self }
    }

    /// Appends the key that joins `parts`. It is empty if all the parts are.
    fn push_composite_key<'a>(&mut self, parts: impl Iterator<Item = &'a [u8]> + Clone) {
        if parts.clone().any(|part| !part.is_empty()) {
            for (index, part) in parts.enumerate() {
                self.bytes.extend((index > 0).then_some(KEY_PART_SEPARATOR));
                self.extend_key(part);
            }
        }
        self.finish_key();
    }

    /// Replaces each no-break space with a space, and trims the keys that had one.
    pub fn replace_no_break_spaces(self) -> Self {
        let contains_space = |space: &char| {
            memmem::find(&self.bytes, space.encode_utf8(&mut [0; 4]).as_bytes()).is_some()
        };
        if self.bytes.is_ascii() || !NO_BREAK_SPACES.iter().any(contains_space) {
            return self;
        }
        let mut replaced = Self::default();
        for (entry, end) in self.end_offsets.iter().enumerate() {
            let key = &self.bytes[self.start_offset(entry)..*end];
            match str::from_utf8(key) {
                Ok(text) if text.contains(NO_BREAK_SPACES) => {
                    replaced.push(text.replace(NO_BREAK_SPACES, " ").trim_ascii().as_bytes());
                }
                _ => replaced.push(key),
            }
        }
        Self { dictionary_codes: self.dictionary_codes, ..replaced }
    }

    /// Joins `columns` row by row into composite keys, with no no-break spaces.
    pub fn from_key_parts(columns: Vec<Self>) -> Self {
        let mut columns: Vec<_> = columns.into_iter().map(Self::replace_no_break_spaces).collect();
        if columns.len() < 2 {
            return columns.pop().unwrap_or_default();
        }
        let mut key_column = Self::default();
        for row in 0..columns[0].len() {
            key_column.push_composite_key(columns.iter().filter_map(|column| column.get(row)));
        }
        key_column
    }

    pub fn append(&mut self, other: Self) {
        *self = std::mem::take(self).into_decoded();
        let other = other.into_decoded();
        let offset = self.bytes.len();
        self.end_offsets.extend(other.end_offsets.iter().map(|end| offset + end));
        self.bytes.extend(other.bytes);
    }

    pub fn take_rows(&self, row_indices: &[usize]) -> Self {
        if self.end_offsets.is_empty() {
            return Self::default();
        }
        row_indices.iter().filter_map(|row| self.get(*row)).collect()
    }

    /// Calls `visit` with every row's key, on any thread and in any order.
    pub fn par_for_each(&self, visit: impl Fn(&[u8]) + Sync) {
        parallel::collect_indexed(self.len(), |row| self.get(row).map_or((), &visit));
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&[u8]> {
        let entry = match &self.dictionary_codes {
            Some(codes) => *codes.get(row)? as usize,
            None => row,
        };
        let end = *self.end_offsets.get(entry)?;
        Some(&self.bytes[self.start_offset(entry)..end])
    }

    #[inline]
    fn start_offset(&self, entry: usize) -> usize {
        entry.checked_sub(1).map_or(0, |previous| self.end_offsets[previous])
    }

    /// Returns the distinct keys in `row_range`, in order of first appearance, and each row's index
    /// into them.
    pub fn factorize_keys(&self, row_range: Range<usize>) -> (Vec<&[u8]>, Vec<u32>) {
        let mut interner = KeyInterner::default();
        let codes = match &self.dictionary_codes {
            Some(dictionary_codes) => {
                let mut codes_by_entry = vec![None; self.end_offsets.len()];
                let entries = dictionary_codes[row_range].iter().map(|code| *code as usize);
                let codes = entries.map(|entry| {
                    *codes_by_entry[entry].get_or_insert_with(|| {
                        let byte_range = self.start_offset(entry)..self.end_offsets[entry];
                        interner.intern_key(&self.bytes, byte_range)
                    })
                });
                codes.collect()
            }
            None => {
                let mut start = self.start_offset(row_range.start);
                let codes = self.end_offsets[row_range].iter().map(|end| {
                    let byte_range = start..*end;
                    start = *end;
                    interner.intern_key(&self.bytes, byte_range)
                });
                codes.collect()
            }
        };
        (interner.unique_keys, codes)
    }

    /// Like [`Self::factorize_keys`], for all `row_count` rows. If the column is not in use, each
    /// row has the empty key.
    pub fn factorize_all(&self, row_count: usize) -> (Vec<&[u8]>, Vec<u32>) {
        if self.len() == 0 {
            return (vec![&[][..]; row_count.min(1)], vec![0; row_count]);
        }
        self.factorize_keys(0..row_count)
    }

    /// Groups the rows in `row_range` by key, with a counting sort.
    pub fn partition_rows(&self, row_range: Range<usize>) -> RowPartition<'_> {
        let (keys, codes) = self.factorize_keys(row_range.clone());
        // Each group's size at first, and then the position in `row_indices` of its next row.
        let mut cursors = vec![0; keys.len()];
        codes.iter().for_each(|code| cursors[*code as usize] += 1);
        let mut group_start = 0;
        let groups = keys.into_iter().zip(&mut cursors).map(|(key, cursor)| {
            let range = group_start..group_start + *cursor;
            *cursor = range.start;
            group_start = range.end;
            (key, range)
        });
        let groups = groups.collect();
        let mut row_indices = vec![0; row_range.len()];
        for (row, code) in row_range.zip(codes) {
            let cursor = &mut cursors[code as usize];
            row_indices[*cursor] = row;
            *cursor += 1;
        }
        RowPartition { row_indices, groups }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).filter_map(|row| self.get(row))
    }
}

impl<Key: AsRef<[u8]>> FromIterator<Key> for KeyColumn {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        let mut key_column = Self::default();
        keys.into_iter().for_each(|key| key_column.push(key.as_ref()));
        key_column
    }
}

/// Assigns consecutive codes to keys, in order of first appearance.
#[derive(Default)]
struct KeyInterner<'a> {
    unique_keys: Vec<&'a [u8]>,
    codes_by_packed_key: HashMap<u128, u32>,
    codes_by_key: HashMap<&'a [u8], u32>,
}

impl<'a> KeyInterner<'a> {
    #[inline(always)]
    fn intern_key(&mut self, bytes: &'a [u8], byte_range: Range<usize>) -> u32 {
        let packed = pack_short_key(&bytes[byte_range.start..], byte_range.len());
        match packed.and_then(|packed| self.codes_by_packed_key.get(&packed)) {
            Some(code) => *code,
            None => self.intern_key_slow_path(&bytes[byte_range], packed),
        }
    }

    #[inline(never)]
    fn intern_key_slow_path(&mut self, key: &'a [u8], packed: Option<u128>) -> u32 {
        let code = *self.codes_by_key.entry(key).or_insert_with(|| {
            self.unique_keys.push(key);
            self.unique_keys.len() as u32 - 1
        });
        self.codes_by_packed_key.extend(packed.map(|packed| (packed, code)));
        code
    }
}

/// Packs the first `length` bytes of `bytes` into an integer, which is much faster to compare.
/// Returns `None` if `length` is 16 or more, or if `bytes` is shorter than 16.
#[inline(always)]
fn pack_short_key(bytes: &[u8], length: usize) -> Option<u128> {
    // A sentinel bit above the key distinguishes keys that differ only in trailing zero bytes.
    let sentinel = 1u128.checked_shl(8 * length as u32)?;
    Some(u128::from_le_bytes(*bytes.first_chunk()?) & (sentinel - 1) | sentinel)
}

#[cfg(test)]
mod tests {
    use super::KeyColumn;

    #[test]
    fn factorize_keys_assigns_codes_in_order_of_first_appearance() {
        let distinct_keys = [
            "",
            "\0",
            "a",
            "a\0",
            "fifteen letters",
            "fifteen letterz",
            "sixteen letters.",
            "sixteen letters!",
        ];
        let key_column: KeyColumn =
            distinct_keys.iter().chain(distinct_keys.iter().rev()).collect();
        let (unique_keys, codes) = key_column.factorize_keys(0..16);
        assert_eq!(unique_keys, distinct_keys.map(str::as_bytes));
        assert_eq!(codes, [0, 1, 2, 3, 4, 5, 6, 7, 7, 6, 5, 4, 3, 2, 1, 0]);
        assert_eq!(key_column.factorize_keys(14..16).0, [&b"\0"[..], b""]);
    }

    #[test]
    fn dictionary_encoded_column_behaves_like_a_decoded_one() {
        let encoded =
            KeyColumn::from_iter(["unused", "b", "a", "b"]).with_dictionary_codes(vec![2, 3, 1, 2]);
        assert_eq!(encoded.factorize_keys(0..4), (vec![&b"a"[..], b"b"], vec![0, 1, 1, 0]));
        let mut concatenated = encoded.clone();
        concatenated.append(encoded.take_rows(&[1, 3]));
        concatenated.append(encoded);
        assert_eq!(concatenated.iter().collect::<Vec<_>>().concat(), b"abbabaabba");
    }
}
