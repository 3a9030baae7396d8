//! Looks up the value and the colour that a panel shows at a position on the page.

use kurbo::{Point, Rect};

use super::heatmap::find_cell_index;
use crate::grid::{Grid2d, ScalarField, ScaledAxis, SurfaceGrid};
use crate::render::guides::axes2d::build_area_transform;
use crate::style::{ColorScale, Rgb};

pub struct SurfaceSampler<'a> {
    pub field: &'a dyn ScalarField,
    pub grid: &'a Grid2d,
    pub area: Rect,
    pub color_scale: &'a ColorScale,
    /// Whether an axis with fixed samples is drawn as tiles.
    pub is_heatmap: bool,
    /// Empty if the surface is not filled.
    pub color_table: Vec<Rgb>,
}

impl SurfaceSampler<'_> {
    pub fn has_tiles(&self) -> bool {
        self.is_heatmap && self.grid.x.sample_count.and(self.grid.y.sample_count).is_some()
    }

    /// Returns the coordinate at which the field is evaluated for the normalized `position`.
    fn find_coordinate(&self, axis: &ScaledAxis, position: f64) -> f64 {
        match axis.sample_count.filter(|_| self.is_heatmap) {
            Some(count) => axis.compute_sample(find_cell_index(position, count), count),
            None => axis.denormalize(position.clamp(0.0, 1.0)),
        }
    }

    /// Returns the fill at `point`, or `None` if the field is undefined or not filled there.
    pub fn sample_color(&self, point: Point) -> Option<Rgb> {
        self.sample_colors([point])[0]
    }

    /// Like [`Self::sample_color`] for each of `points`, with one call to the field.
    pub fn sample_colors(&self, points: impl IntoIterator<Item = Point>) -> Vec<Option<Rgb>> {
        let to_unit_square = build_area_transform(self.area).inverse();
        let positions = points.into_iter().map(|point| to_unit_square * point);
        let values = self.field.evaluate_points(positions.map(|Point { x, y }| {
            (self.find_coordinate(&self.grid.x, x), self.find_coordinate(&self.grid.y, y))
        }));
        let find_color = |value: f64| {
            let index = (!value.is_nan()).then(|| self.color_scale.find_color_index(value))?;
            self.color_table.get(usize::from(index)).copied()
        };
        values.into_iter().map(find_color).collect()
    }

    /// Returns the band index at the centre of each cell of a raster over the area, in row-major
    /// order from the bottom left. It is `None` where the field is undefined.
    pub fn sample_bands(&self, column_count: usize, row_count: usize) -> Vec<Option<usize>> {
        let sample_axis = |axis: &ScaledAxis, count: usize| -> Vec<f64> {
            let positions = (0..count).map(|index| (index as f64 + 0.5) / count as f64);
            positions.map(|position| self.find_coordinate(axis, position)).collect()
        };
        let (x, y) =
            (sample_axis(&self.grid.x, column_count), sample_axis(&self.grid.y, row_count));
        let values = SurfaceGrid::compute_values(self.field, &x, &y).into_iter();
        values
            .map(|value| (!value.is_nan()).then(|| self.color_scale.find_band_index(value)))
            .collect()
    }
}
