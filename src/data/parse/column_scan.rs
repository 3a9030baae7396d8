//! The sum and the extremes of a column, in one pass.

/// The number of independent accumulators, which lets the compiler vectorise the pass.
const LANE_COUNT: usize = 8;

/// The sum of the values that are not missing, and their count.
#[derive(Clone, Copy, Default)]
pub struct ColumnSum {
    pub sum: f64,
    pub count: u64,
}

impl std::ops::AddAssign for ColumnSum {
    fn add_assign(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }
}

/// The least and greatest values. `min > max` if there are none.
#[derive(Clone, Copy)]
pub struct Extremes {
    pub min: f64,
    pub max: f64,
}

impl Default for Extremes {
    fn default() -> Self {
        Self { min: f64::INFINITY, max: f64::NEG_INFINITY }
    }
}

impl Extremes {
    pub fn include(&mut self, other: Self) {
        *self = Self { min: self.min.min(other.min), max: self.max.max(other.max) };
    }
}

/// Returns the sum of `values`, except those that are NaN.
pub fn sum_column(values: &[f64]) -> ColumnSum {
    let mut total = ColumnSum::default();
    for value in values.iter().filter(|value| !value.is_nan()) {
        total += ColumnSum { sum: *value, count: 1 };
    }
    total
}

/// Returns the sum and the extremes of `values`, except those that are NaN.
pub fn scan_column(values: &[f64]) -> (ColumnSum, Extremes) {
    let mut sums = [0.0; LANE_COUNT];
    let mut mins = [f64::INFINITY; LANE_COUNT];
    let mut maxes = [f64::NEG_INFINITY; LANE_COUNT];
    let mut add_value = |lane: usize, value: f64| {
        sums[lane] += value;
        // A comparison with NaN is false, and each of these compiles to one instruction.
        mins[lane] = if value < mins[lane] { value } else { mins[lane] };
        maxes[lane] = if value > maxes[lane] { value } else { maxes[lane] };
    };
    let (blocks, remainder) = values.as_chunks::<LANE_COUNT>();
    for block in blocks {
        (0..LANE_COUNT).for_each(|lane| add_value(lane, block[lane]));
    }
    remainder.iter().enumerate().for_each(|(lane, value)| add_value(lane, *value));
    let mut extremes = Extremes::default();
    mins.into_iter().zip(maxes).for_each(|(min, max)| extremes.include(Extremes { min, max }));
    let sum: f64 = sums.iter().sum();
    let count = values.len() as u64;
    (if sum.is_nan() { sum_column(values) } else { ColumnSum { sum, count } }, extremes)
}
