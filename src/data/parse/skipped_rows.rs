//! Counts of skipped rows, by reason.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    MissingValue,
    TotalRow,
    /// The row fails a condition of the `where` option.
    Filtered,
    MissingId,
    /// In a join, only some of the models predict the row.
    PartlyPredicted,
    UndefinedLoss,
}

impl SkipReason {
    pub const ALL: [Self; 6] = [
        Self::MissingValue,
        Self::TotalRow,
        Self::Filtered,
        Self::MissingId,
        Self::PartlyPredicted,
        Self::UndefinedLoss,
    ];
}

/// A row count for each [`SkipReason`].
#[derive(Clone, Copy, Debug, Default)]
pub struct SkippedRowCounts([u64; SkipReason::ALL.len()]);

impl SkippedRowCounts {
    pub fn add_rows(&mut self, reason: SkipReason, row_count: usize) {
        self.0[reason as usize] += row_count as u64;
    }

    pub fn count_for(&self, reason: SkipReason) -> u64 {
        self.0[reason as usize]
    }

    pub fn total_count(&self) -> u64 {
        self.0.iter().sum()
    }
}

impl std::ops::AddAssign for SkippedRowCounts {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(count, other_count)| *count += other_count);
    }
}
