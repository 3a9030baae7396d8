//! Positions data points on a panel, and merges those that are too close to distinguish.

use itertools::Itertools;
use kurbo::{Point, Vec2};

use crate::grid::{Grid2d, ScaledAxis};
use crate::util::parallel;

const MIN_POINTS_PER_TASK: usize = 1 << 18;
/// Points are coincident if they share a cell of a grid this fine.
const CLUSTER_CELLS_PER_AXIS: f64 = 300.0;
/// Fewer coincident points than this remain distinguishable, since markers are translucent.
const MIN_CLUSTER_SIZE: usize = 5;
/// Points that are close but not equal form a cluster only if they are this fraction of all
/// points. Smaller groups occur by chance in any scatter.
const MIN_CLUSTER_FRACTION: f64 = 0.02;
/// Coordinates are summed as integers, so the total does not depend on the number of threads.
const FIXED_POINT_SCALE: f64 = 65_536.0;

/// On each axis, −1 for a value below the range, 1 for a value above it, and otherwise 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Overflow {
    pub x: i8,
    pub y: i8,
}

impl Overflow {
    pub const NONE: Self = Self { x: 0, y: 0 };

    /// Returns the direction on the page in which the value lies.
    pub fn to_page_direction(self) -> Vec2 {
        Vec2::new(self.x.into(), (-self.y).into())
    }
}

#[derive(Clone, Copy)]
pub struct ClampedPosition {
    /// In the unit square.
    pub point: Point,
    pub overflow: Overflow,
}

impl ClampedPosition {
    pub fn new(grid: &Grid2d, x: f64, y: f64) -> Self {
        let (x, x_overflow) = clamp_to_axis(&grid.x, x);
        let (y, y_overflow) = clamp_to_axis(&grid.y, y);
        Self { point: Point::new(x, y), overflow: Overflow { x: x_overflow, y: y_overflow } }
    }
}

/// Returns the normalized position of `value`, and its overflow.
fn clamp_to_axis(axis: &ScaledAxis, value: f64) -> (f64, i8) {
    match value {
        _ if value < axis.lo => (0.0, -1),
        _ if value > axis.hi => (1.0, 1),
        _ => (axis.normalize(value), 0),
    }
}

/// A position that represents `count` points.
#[derive(Clone, Copy)]
pub struct CountedPosition {
    pub position: ClampedPosition,
    pub count: u32,
}

/// The number of points in a bin, and the fixed-point sums of their coordinates.
#[derive(Clone, Copy, Default)]
struct BinSums {
    count: u64,
    x: u64,
    y: u64,
}

impl BinSums {
    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.x += other.x;
        self.y += other.y;
    }
}

/// Returns the centroid and the count of the points in each non-empty cell of a grid. A border of
/// additional cells holds the points that overflow.
pub fn bin_points_2d(
    point_count: usize,
    column_count: usize,
    row_count: usize,
    get_point: impl Fn(usize) -> CountedPosition + Sync,
) -> Vec<CountedPosition> {
    let stride = column_count + 2;
    let find_cell = |position: f64, overflow: i8, cell_count: usize| {
        let inner_index = ((position * cell_count as f64) as usize).min(cell_count - 1);
        (1 + inner_index).wrapping_add_signed(overflow.into())
    };
    let to_fixed_point = |position: f64| u64::from((position * FIXED_POINT_SCALE) as u32);
    let chunk_size = point_count.div_ceil(parallel::thread_count()).max(MIN_POINTS_PER_TASK);
    let partial_bins = parallel::map((0..point_count).step_by(chunk_size), |start| {
        let mut bins = vec![BinSums::default(); stride * (row_count + 2)];
        for index in start..point_count.min(start + chunk_size) {
            let CountedPosition { position, count } = get_point(index);
            let ClampedPosition { point, overflow } = position;
            let row = find_cell(point.y, overflow.y, row_count);
            let column = find_cell(point.x, overflow.x, column_count);
            let count = u64::from(count);
            let (x, y) = (count * to_fixed_point(point.x), count * to_fixed_point(point.y));
            bins[row * stride + column].merge(BinSums { count, x, y });
        }
        bins
    });
    let bins = partial_bins.into_iter().reduce(|mut total, other| {
        total.iter_mut().zip(other).for_each(|(bin, other_bin)| bin.merge(other_bin));
        total
    });
    let find_overflow =
        |cell: usize, cell_count: usize| i8::from(cell > cell_count) - i8::from(cell == 0);
    let filled_bins = bins.into_iter().flatten().enumerate().filter(|(_, bin)| bin.count > 0);
    let centroids = filled_bins.map(|(index, BinSums { count, x, y })| {
        let centroid = Vec2::new(x as f64, y as f64) / (FIXED_POINT_SCALE * count as f64);
        let overflow = Overflow {
            x: find_overflow(index % stride, column_count),
            y: find_overflow(index / stride, row_count),
        };
        let position = ClampedPosition { point: centroid.to_point(), overflow };
        CountedPosition { position, count: count as u32 }
    });
    centroids.collect()
}

/// Returns the points (`x[i]`, `y[i]`) in order, with each cluster of coincident points replaced
/// by its first.
pub fn merge_coincident_points(grid: &Grid2d, x: &[f64], y: &[f64]) -> Vec<CountedPosition> {
    let locate = |index: usize| ClampedPosition::new(grid, x[index], y[index]);
    let cells = (0..x.len()).into_group_map_by(|index| {
        let ClampedPosition { point, overflow } = locate(*index);
        let cell = [point.x, point.y].map(|value| (value * CLUSTER_CELLS_PER_AXIS).round() as u32);
        (cell, overflow)
    });
    let is_cluster = |indices: &[usize]| {
        indices.len() >= MIN_CLUSTER_SIZE
            && (indices.len() as f64 >= MIN_CLUSTER_FRACTION * x.len() as f64
                || indices.iter().map(|index| (x[*index], y[*index])).all_equal())
    };
    let counted_indices = cells.into_iter().flat_map(|((_, overflow), indices)| {
        if overflow == Overflow::NONE && is_cluster(&indices) {
            vec![(indices[0], indices.len() as u32)]
        } else {
            indices.into_iter().map(|index| (index, 1)).collect()
        }
    });
    counted_indices
        .sorted_unstable()
        .map(|(index, count)| CountedPosition { position: locate(index), count })
        .collect()
}
