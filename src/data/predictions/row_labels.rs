//! Short labels that identify rows in figures and reports.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use itertools::{Itertools, izip};

use super::Predictions;
use crate::data::keys::normalize::format_key;
use crate::util::text::truncate_with_ellipsis;

impl Predictions<'_> {
    /// Returns a label for each of `row_indices`: the row's id, truncated to `max_chars`, if no
    /// other row has the same label. Otherwise it is the row's name or its location.
    pub(crate) fn format_row_labels(&self, row_indices: &[usize], max_chars: usize) -> Vec<String> {
        let format_id = |id: &[u8]| truncate_with_ellipsis(&format_key(id), max_chars);
        let ids = row_indices.iter().filter_map(|row| self.keys.id.get(*row)).collect_vec();
        let labels = ids.iter().map(|id| format_id(id)).collect_vec();
        let is_any_truncated = ids.iter().zip(&labels).any(|(id, label)| format_key(id) != *label);

        // Ids with equal labels have equal prefixes, which are cheap to compare on every row.
        let pack_prefix = |id: &[u8]| {
            let prefix = id.iter().take(max_chars.min(16) / 2);
            prefix.fold(0u64, |packed, byte| packed << 8 | u64::from(*byte))
        };
        let prefixes = ids.iter().map(|id| pack_prefix(id)).collect_vec();
        let match_counts = ids.iter().map(|_| AtomicU32::new(0)).collect_vec();
        self.keys.id.par_for_each(|other_id| {
            if !prefixes.contains(&pack_prefix(other_id)) {
                return;
            }
            let other_label = is_any_truncated.then(|| format_id(other_id));
            for (id, label, match_count) in izip!(&ids, &labels, &match_counts) {
                let is_match = *id == other_id || other_label.as_ref() == Some(label);
                if is_match && match_count.load(Relaxed) < 2 {
                    match_count.fetch_add(1, Relaxed);
                }
            }
        });

        let is_unique = |index: usize| match_counts[index].load(Relaxed) == 1;
        let choose_label = |(index, row): (usize, &usize)| match labels.get(index) {
            Some(label) if !label.is_empty() && is_unique(index) => label.clone(),
            _ => match self.metadata.row_name(self.line_number(*row)) {
                Some(name) => truncate_with_ellipsis(&name, max_chars),
                None => self.format_location(*row),
            },
        };
        row_indices.iter().enumerate().map(choose_label).collect()
    }
}
