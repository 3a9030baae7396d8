//! A hash table from an id to its row in the truth file, with open addressing and linear probing.
//!
//! The table stores only row indices, so it takes a quarter of the memory of a general map. Ids are
//! processed in blocks, one step at a time, so that their cache misses overlap.

use std::hash::BuildHasher;
use std::hint::black_box;

use foldhash::fast::FixedState;
use itertools::{Itertools, izip};

use crate::data::keys::key_column::KeyColumn;
use crate::data::keys::normalize::{detect_numeric_parts, normalize_key};
use crate::util::parallel;

/// The low bits of a slot are a row index plus one. The high bits are a tag: the low bits of the
/// id's hash. An empty slot is zero.
const ROW_INDEX_BITS: u32 = 27;
const ROW_INDEX_MASK: u32 = (1 << ROW_INDEX_BITS) - 1;
const PREFETCH_BLOCK_SIZE: usize = 256;
/// Each shard is filled by one thread. A probe wraps around within its shard.
const SHARD_COUNT: usize = 2;

/// Two rows that have the same id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DuplicateId {
    pub row: usize,
    pub first_row: usize,
}

enum ProbeResult {
    Occupied { row: usize },
    Vacant { slot_index: usize },
}

pub struct IdHashIndex<'a> {
    ids: &'a KeyColumn,
    /// For each part of the ids, whether it is compared as a number.
    numeric_parts: Vec<bool>,
    slots: Vec<u32>,
}

impl<'a> IdHashIndex<'a> {
    /// Indexes `row_count` ids of `part_count` parts each, except empty ones. Fails with the first
    /// row that repeats an id.
    pub fn new(
        ids: &'a KeyColumn,
        row_count: usize,
        part_count: usize,
    ) -> Result<Self, DuplicateId> {
        let numeric_parts = detect_numeric_parts(ids.iter(), part_count);
        let index = Self { ids, numeric_parts, slots: Vec::new() };
        let hashes = parallel::collect_indexed(row_count, |row| index.hash_id(index.id_at(row)));
        // Each shard has capacity for every id, so a probe always reaches an empty slot.
        let shard_size = row_count + PREFETCH_BLOCK_SIZE;
        let mut slots = vec![0; SHARD_COUNT * shard_size];
        let shards = slots.chunks_mut(shard_size).enumerate();
        let results = parallel::map(shards, |(shard_index, shard)| {
            index.fill_shard(shard, shard_index, &hashes)
        });
        match results.into_iter().filter_map(Result::err).min() {
            Some(duplicate) => Err(duplicate),
            None => Ok(Self { slots, ..index }),
        }
    }

    /// Inserts the rows whose `hashes` belong to this shard, stopping at the first duplicate.
    fn fill_shard(
        &self,
        shard: &mut [u32],
        shard_index: usize,
        hashes: &[u32],
    ) -> Result<(), DuplicateId> {
        let slot_count = SHARD_COUNT * shard.len();
        let shard_start = shard_index * shard.len();
        let rows = (0..hashes.len()).filter(|row| {
            hash_to_bucket(hashes[*row], SHARD_COUNT) == shard_index && !self.id_at(*row).is_empty()
        });
        for block in &rows.chunks(PREFETCH_BLOCK_SIZE) {
            let probes = block
                .map(|row| (row, hash_to_bucket(hashes[row], slot_count) - shard_start))
                .collect_vec();
            // Prefetches each row's home slot.
            black_box(probes.iter().fold(0, |bits, (_, home_slot)| bits | shard[*home_slot]));
            for (row, home_slot) in probes {
                match self.probe_shard(shard, home_slot, hashes[row], self.id_at(row)) {
                    ProbeResult::Occupied { row: first_row } => {
                        return Err(DuplicateId { row, first_row });
                    }
                    ProbeResult::Vacant { slot_index } => {
                        shard[slot_index] = hashes[row] << ROW_INDEX_BITS | (row as u32 + 1);
                    }
                }
            }
        }
        Ok(())
    }

    fn id_at(&self, row: usize) -> &'a [u8] {
        self.ids.get(row).unwrap_or_default()
    }

    fn hash_id(&self, id: &[u8]) -> u32 {
        let hash = FixedState::with_seed(0).hash_one(&*normalize_key(id, &self.numeric_parts));
        (hash ^ hash >> 32) as u32
    }

    /// Searches `shard` from `slot_index` for the row that has `id`, or else for an empty slot.
    fn probe_shard(
        &self,
        shard: &[u32],
        mut slot_index: usize,
        hash: u32,
        id: &[u8],
    ) -> ProbeResult {
        let is_same_id = |stored_id: &[u8]| {
            stored_id == id
                || normalize_key(stored_id, &self.numeric_parts)
                    == normalize_key(id, &self.numeric_parts)
        };
        loop {
            let slot = shard[slot_index];
            let Some(row) = decode_row(slot) else { return ProbeResult::Vacant { slot_index } };
            if has_matching_tag(slot, hash) && is_same_id(self.id_at(row)) {
                return ProbeResult::Occupied { row };
            }
            slot_index = if slot_index + 1 == shard.len() { 0 } else { slot_index + 1 };
        }
    }

    /// Returns the row of each of `ids`, or `None` for an id that is not in the index.
    pub fn find_rows(&self, ids: &KeyColumn) -> Vec<Option<u32>> {
        let ids = ids.iter().collect_vec();
        let shard_size = self.slots.len() / SHARD_COUNT;
        let mut rows = Vec::new();
        for block in ids.chunks(PREFETCH_BLOCK_SIZE) {
            let hashes = block.iter().map(|id| self.hash_id(id)).collect_vec();
            let home_slots =
                hashes.iter().map(|hash| hash_to_bucket(*hash, self.slots.len())).collect_vec();
            self.prefetch_block(&home_slots, &hashes);
            rows.extend(izip!(block, hashes, home_slots).map(|(id, hash, home_slot)| {
                let shard_start = hash_to_bucket(hash, SHARD_COUNT) * shard_size;
                let shard = &self.slots[shard_start..][..shard_size];
                match self.probe_shard(shard, home_slot - shard_start, hash, id) {
                    ProbeResult::Occupied { row } => Some(row as u32),
                    ProbeResult::Vacant { .. } => None,
                }
            }));
        }
        rows
    }

    /// Loads into the cache each of `home_slots`, and then the stored id that most likely matches.
    fn prefetch_block(&self, home_slots: &[usize], hashes: &[u32]) {
        black_box(home_slots.iter().fold(0, |bits, home_slot| bits | self.slots[*home_slot]));
        let likely_rows = home_slots.iter().zip(hashes).map(|(home_slot, hash)| {
            let mut slots = self.slots[*home_slot..].iter().copied();
            let slot = slots.find(|slot| *slot == 0 || has_matching_tag(*slot, *hash));
            slot.and_then(decode_row).unwrap_or(0)
        });
        let likely_rows = likely_rows.collect_vec();
        let likely_ids = likely_rows.into_iter().map(|row| self.id_at(row)).collect_vec();
        let load_ends = |id: &[u8]| id.first().unwrap_or(&0) | id.last().unwrap_or(&0);
        black_box(likely_ids.iter().fold(0, |bits, id| bits | load_ends(id)));
    }
}

/// Returns the row index in `slot`, or `None` if it is empty.
fn decode_row(slot: u32) -> Option<usize> {
    (slot & ROW_INDEX_MASK).checked_sub(1).map(|row| row as usize)
}

fn has_matching_tag(slot: u32, hash: u32) -> bool {
    (slot ^ hash << ROW_INDEX_BITS) <= ROW_INDEX_MASK
}

/// Maps `hash` to `0..bucket_count` by its high bits (Lemire's multiply-shift reduction).
fn hash_to_bucket(hash: u32, bucket_count: usize) -> usize {
    ((u64::from(hash) * bucket_count as u64) >> 32) as usize
}
