//! A raster of the occupied parts of a panel, for label collision tests.

use std::ops::RangeInclusive;

use itertools::{Itertools, iproduct};
use kurbo::{Point, Rect, Size, Vec2};

const FREE_CELL: f32 = 0.0;
const BLOCKED_CELL: f32 = -1.0;
/// Added to the cumulative arc length before each line, so that different lines' values never meet.
const ARC_LENGTH_GAP: f64 = 500.0;

/// A rectangle at any angle.
#[derive(Clone, Copy, Debug)]
pub struct OrientedRect {
    pub center: Point,
    pub size: Size,
    pub angle: f64,
}

impl OrientedRect {
    pub fn from_rect(rect: Rect) -> Self {
        Self { center: rect.center(), size: rect.size(), angle: 0.0 }
    }

    /// Returns half the length of the rectangle's projection onto the unit vector `direction`.
    pub fn project_half_extent(&self, direction: Vec2) -> f64 {
        let x_axis = Vec2::from_angle(self.angle);
        (self.size.width * x_axis.dot(direction).abs()
            + self.size.height * x_axis.cross(direction).abs())
            / 2.0
    }

    pub fn bounding_box(&self) -> Rect {
        Rect::from_center_size(
            self.center,
            (
                2.0 * self.project_half_extent(Vec2::new(1.0, 0.0)),
                2.0 * self.project_half_extent(Vec2::new(0.0, 1.0)),
            ),
        )
    }

    /// Tests for intersection by the separating axis theorem.
    pub fn overlaps(&self, other: &Self) -> bool {
        let x_axes = [self.angle, other.angle].map(Vec2::from_angle);
        x_axes.into_iter().flat_map(|axis| [axis, axis.turn_90()]).all(|axis| {
            (other.center - self.center).dot(axis).abs()
                < self.project_half_extent(axis) + other.project_half_extent(axis)
        })
    }

    /// Returns a lattice of points over the rectangle, dense enough to hit every cell it covers.
    pub fn sample_points(self, cell_size: f64) -> impl Iterator<Item = Point> {
        let x_axis = Vec2::from_angle(self.angle);
        let generate_offsets = move |length: f64| {
            let count = (length / (0.7 * cell_size)).ceil().max(1.0) as u32;
            (0..=count).map(move |step| length * (f64::from(step) / f64::from(count) - 0.5))
        };
        iproduct!(generate_offsets(self.size.height), generate_offsets(self.size.width))
            .map(move |(y, x)| self.center + x_axis * x + x_axis.turn_90() * y)
    }
}

/// Each cell is `FREE_CELL`, `BLOCKED_CELL`, or the cumulative arc length of the line through it.
/// Arc lengths distinguish the part of a line under a label from other lines, and from other parts
/// of the same line.
#[derive(Clone)]
pub struct OccupancyGrid {
    pub area: Rect,
    cell_size: f64,
    /// The reciprocal of `cell_size`.
    cells_per_unit: f64,
    column_count: usize,
    cells: Vec<f32>,
    total_arc_length: f64,
    /// The weight of occupied cells in `compute_overlap_cost`.
    overlap_weight: f64,
}

impl OccupancyGrid {
    pub fn new(area: Rect) -> Self {
        let cell_size = (area.size().max_side() / 1000.0).max(1.5);
        let [column_count, row_count] =
            [area.width(), area.height()].map(|length| (length / cell_size) as usize + 1);
        Self {
            area,
            cell_size,
            cells_per_unit: cell_size.recip(),
            column_count,
            cells: vec![FREE_CELL; column_count * row_count],
            total_arc_length: 0.0,
            overlap_weight: 1.0,
        }
    }

    /// Creates a grid for a chart whose data are `lines`, so that covering them has a high cost.
    pub fn with_lines<'a>(area: Rect, lines: impl IntoIterator<Item = &'a Vec<Point>>) -> Self {
        let mut occupancy = Self { overlap_weight: 5.0, ..Self::new(area) };
        for line in lines {
            occupancy.add_line(line);
        }
        occupancy
    }

    #[inline(always)]
    fn find_cell_index(&self, Point { x, y }: Point) -> Option<usize> {
        let Rect { x0, y0, x1, y1 } = self.area;
        let to_index = |length: f64| (length * self.cells_per_unit) as i32 as usize;
        (x >= x0 && x < x1 && y >= y0 && y < y1)
            .then(|| to_index(y - y0) * self.column_count + to_index(x - x0))
    }

    /// Marks the cells along `line`, and returns the cumulative arc length at its start. A cell
    /// where lines cross becomes blocked.
    pub fn add_line(&mut self, line: &[Point]) -> f64 {
        self.total_arc_length += ARC_LENGTH_GAP;
        let start = self.total_arc_length;
        for (from, to) in line.iter().tuple_windows() {
            let length = from.distance(*to);
            let step_count = (2.0 * length / self.cell_size).ceil().max(1.0);
            for fraction in (0..=step_count as u32).map(|step| f64::from(step) / step_count) {
                let Some(index) = self.find_cell_index(from.lerp(*to, fraction)) else { continue };
                let distance = (self.total_arc_length + fraction * length) as f32;
                let cell = &mut self.cells[index];
                *cell = if *cell == FREE_CELL || (distance - *cell).abs() < 8.0 {
                    distance
                } else {
                    BLOCKED_CELL
                };
            }
            self.total_arc_length += length;
        }
        start
    }

    pub fn block_rect(&mut self, rect: OrientedRect) {
        for point in rect.sample_points(self.cell_size) {
            if let Some(index) = self.find_cell_index(point) {
                self.cells[index] = BLOCKED_CELL;
            }
        }
    }

    /// Returns true if `rect` is inside the area, and covers only free cells and cells whose arc
    /// length is in `allowed_arc`.
    pub fn is_clear(&self, rect: OrientedRect, allowed_arc: RangeInclusive<f64>) -> bool {
        let is_clear = |index: usize| {
            self.cells[index] == FREE_CELL || allowed_arc.contains(&f64::from(self.cells[index]))
        };
        self.area.inset(-1.5).contains_rect(rect.bounding_box())
            && rect
                .sample_points(self.cell_size)
                .all(|point| self.find_cell_index(point).is_some_and(is_clear))
    }

    /// Returns true if `rect` is inside the area, and covers only free cells.
    pub fn is_free(&self, rect: OrientedRect) -> bool {
        self.is_clear(rect, 0.0..=0.0)
    }

    /// Returns the distance from `origin` along `direction` to the first occupied cell, capped at
    /// `max_distance`. `origin` is on a line, so the cells nearest to it are skipped.
    pub fn cast_ray(&self, origin: Point, direction: Vec2, max_distance: f64) -> f64 {
        let is_occupied = |point: Point| {
            self.find_cell_index(point).is_some_and(|index| self.cells[index] != FREE_CELL)
        };
        // Testing one cell would let the ray pass between cells that touch only at their corners.
        let is_hit = |point: Point| {
            is_occupied(point)
                || is_occupied(point + (self.cell_size, 0.0))
                || is_occupied(point + (0.0, self.cell_size))
        };
        (3..(max_distance / self.cell_size * 1.5) as u32)
            .map(|step| f64::from(step) * self.cell_size / 1.5)
            .skip_while(|distance| *distance < 4.5)
            .find(|distance| is_hit(origin + direction * *distance))
            .unwrap_or(max_distance)
    }

    /// Estimates the occupied area within `rect`, multiplied by `overlap_weight`.
    pub fn compute_overlap_cost(&self, rect: Rect) -> f64 {
        let occupied_count = OrientedRect::from_rect(rect)
            .sample_points(2.0)
            .filter_map(|point| self.find_cell_index(point))
            .filter(|index| self.cells[*index] != FREE_CELL)
            .count();
        2.0 * self.overlap_weight * occupied_count as f64
    }
}
