//! One tile for each grid cell, or for each pixel if no step is given.

use kurbo::Rect;

use crate::grid::{Grid2d, ScalarField, ScaledAxis, SurfaceGrid};
use crate::render::guides::hatch::draw_hatch;
use crate::render::scene::{Canvas, IndexedImage, SceneItem, TRANSPARENT_INDEX};
use crate::style::ColorScale;

pub fn draw_heatmap(
    canvas: &mut Canvas,
    area: Rect,
    field: &dyn ScalarField,
    grid: &Grid2d,
    scale: &ColorScale,
) {
    let pixels = canvas.to_pixel_rect(area);
    let x = sample_visible_cells(&grid.x, pixels.width() as usize);
    let mut y = sample_visible_cells(&grid.y, pixels.height() as usize);
    y.reverse();
    let cells = SurfaceGrid::map_rows(field, &x, &y, |values, row| {
        scale.fill_color_indices(values, TRANSPARENT_INDEX, row)
    });
    let image =
        IndexedImage { area, column_count: x.len(), cells, colors: scale.build_color_table() };
    if image.has_transparent_cells() {
        draw_hatch(canvas, area);
    }
    canvas.items.push(SceneItem::Image(image));
}

/// Returns the sample of each visible tile. Of tiles narrower than a pixel, only some are visible.
fn sample_visible_cells(axis: &ScaledAxis, pixel_count: usize) -> Vec<f64> {
    match axis.sample_count {
        Some(sample_count) => {
            IndexedImage::compute_nearest_cell_indices(pixel_count.min(sample_count), sample_count)
                .map(|index| axis.compute_sample(index, sample_count))
                .collect()
        }
        None => axis.compute_midpoints(pixel_count),
    }
}

/// Returns which of `cell_count` equal cells contains the normalized `position`. A position on an
/// edge, to within rounding error, is in the higher cell.
pub fn find_cell_index(position: f64, cell_count: usize) -> usize {
    ((position * cell_count as f64 + 1e-9) as usize).min(cell_count - 1)
}
