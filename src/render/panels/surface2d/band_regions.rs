//! The connected regions of a surface's bands, on a raster.

use std::f64::consts::SQRT_2;

use itertools::Itertools;
use kurbo::{Point, Rect, Vec2};

use super::heatmap::find_cell_index;
use super::sampler::SurfaceSampler;
use crate::render::guides::axes2d::build_area_transform;

/// The side of a raster cell, unless the raster would exceed `MAX_CELLS_PER_AXIS`.
const CELL_SIZE: f64 = 2.5;
const MAX_CELLS_PER_AXIS: f64 = 300.0;
/// A position's score falls by this much for each unit of distance from its region's centroid.
const CENTROID_WEIGHT: f64 = 0.12;

pub struct BandRegion {
    pub band_index: usize,
    /// Indices into the raster. The first identifies the region.
    cells: Vec<usize>,
}

pub struct BandRaster {
    area: Rect,
    column_count: usize,
    row_count: usize,
    /// In descending order of area.
    pub regions: Vec<BandRegion>,
    /// For each cell, the first cell of its region, or `None` where the field is undefined.
    region_ids: Vec<Option<usize>>,
    /// For each cell, the distance to the edge of its region.
    clearances: Vec<f64>,
}

impl BandRaster {
    pub fn new(surface: &SurfaceSampler) -> Self {
        let area = surface.area;
        let cell_size = CELL_SIZE.max(area.size().max_side() / MAX_CELLS_PER_AXIS);
        let [column_count, row_count] =
            [area.width(), area.height()].map(|length| (length / cell_size).ceil() as usize);
        let bands = surface.sample_bands(column_count, row_count);
        let mut raster = Self {
            area,
            column_count,
            row_count,
            regions: Vec::new(),
            region_ids: vec![None; bands.len()],
            clearances: Vec::new(),
        };
        raster.label_connected_components(&bands);
        raster.clearances = raster.compute_distance_transform(cell_size);
        raster
    }

    fn find_neighbor(&self, cell: usize, (dx, dy): (isize, isize)) -> Option<usize> {
        let column = (cell % self.column_count).checked_add_signed(dx)?;
        let row = (cell / self.column_count).checked_add_signed(dy)?;
        (column < self.column_count && row < self.row_count)
            .then_some(row * self.column_count + column)
    }

    /// Finds the 4-connected regions of equal `bands` by flood fill.
    fn label_connected_components(&mut self, bands: &[Option<usize>]) {
        for (seed, band) in bands.iter().enumerate() {
            let (Some(band_index), None) = (*band, self.region_ids[seed]) else { continue };
            self.region_ids[seed] = Some(seed);
            let (mut cells, mut stack) = (Vec::new(), vec![seed]);
            while let Some(cell) = stack.pop() {
                cells.push(cell);
                for offset in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
                    if let Some(neighbor) = self.find_neighbor(cell, offset)
                        && bands[neighbor] == *band
                        && self.region_ids[neighbor].is_none()
                    {
                        self.region_ids[neighbor] = Some(seed);
                        stack.push(neighbor);
                    }
                }
            }
            self.regions.push(BandRegion { band_index, cells });
        }
        self.regions.sort_by_key(|region| std::cmp::Reverse(region.cells.len()));
    }

    /// Computes each cell's clearance by a two-pass chamfer distance transform.
    fn compute_distance_transform(&self, cell_size: f64) -> Vec<f64> {
        const MASK: [(isize, isize, f64); 4] =
            [(-1, 0, 1.0), (0, -1, 1.0), (-1, -1, SQRT_2), (1, -1, SQRT_2)];
        let cells = 0..self.region_ids.len();
        let mut distances = vec![f64::INFINITY; cells.len()];
        let forward_pass = cells.clone().map(|cell| (cell, 1));
        for (cell, sign) in forward_pass.chain(cells.rev().map(|cell| (cell, -1))) {
            for (dx, dy, length) in MASK {
                let neighbor_distance = self
                    .find_neighbor(cell, (sign * dx, sign * dy))
                    .filter(|neighbor| self.region_ids[*neighbor] == self.region_ids[cell])
                    .map_or(0.0, |neighbor| distances[neighbor]);
                distances[cell] = distances[cell].min(neighbor_distance + length * cell_size);
            }
        }
        distances
    }

    fn compute_cell_center(&self, cell: usize) -> Point {
        let x = ((cell % self.column_count) as f64 + 0.5) / self.column_count as f64;
        let y = ((cell / self.column_count) as f64 + 0.5) / self.row_count as f64;
        build_area_transform(self.area) * Point::new(x, y)
    }

    /// Returns page positions that are at least `min_clearance` inside `region`. Those that are far
    /// from its edge and near its centroid come first.
    pub fn list_interior_points(&self, region: &BandRegion, min_clearance: f64) -> Vec<Point> {
        let centers = region.cells.iter().map(|cell| self.compute_cell_center(*cell).to_vec2());
        let centroid = (centers.sum::<Vec2>() / region.cells.len() as f64).to_point();
        // The offset breaks ties upwards, so that symmetric regions are labelled alike.
        let centroid = centroid - Vec2::new(0.0, 3.0 * CELL_SIZE);
        let cells = region.cells.iter().filter(|cell| self.clearances[**cell] >= min_clearance);
        let scored_points = cells.map(|&cell| {
            let center = self.compute_cell_center(cell);
            (self.clearances[cell] - CENTROID_WEIGHT * center.distance(centroid), center)
        });
        scored_points.sorted_by(|(a, _), (b, _)| b.total_cmp(a)).map(|(_, point)| point).collect()
    }

    pub fn contains_point(&self, region: &BandRegion, point: Point) -> bool {
        let Rect { x0, y1, .. } = self.area;
        let column = find_cell_index((point.x - x0) / self.area.width(), self.column_count);
        let row = find_cell_index((y1 - point.y) / self.area.height(), self.row_count);
        self.area.contains(point)
            && self.region_ids[row * self.column_count + column] == Some(region.cells[0])
    }
}
