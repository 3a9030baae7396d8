//! Filled bands, and the lines between them.

use itertools::Itertools;
use kurbo::{Point, Rect};

use crate::contour::{SurfaceMesh, TracedContour, trace_contours, validate_mesh_resolution};
use crate::failure::Result;
use crate::grid::{Grid2d, ScalarField};
use crate::options::Style;
use crate::render::guides::axes2d::build_area_transform;
use crate::render::guides::hatch::draw_hatch;
use crate::render::guides::inline_labels::LabelledLineGroup;
use crate::render::guides::occupancy_grid::OccupancyGrid;
use crate::render::scene::{Canvas, StrokeStyle, build_polygon_path};
use crate::style::{ColorRole, ColorScale, MIN_TEXT_CONTRAST, Paint, Rgb};

/// Crossings are refined on the field, so a mesh this coarse puts a line within half a pixel.
const PIXELS_PER_CELL: f64 = 4.0;
const MAX_SAMPLES_PER_AXIS: usize = 1500;

/// Traces `levels` in page coordinates. Returns the outline of the field's domain if any area is
/// undefined, and a contour for each level.
pub fn trace_page_contours(
    canvas: &Canvas,
    area: Rect,
    field: &dyn ScalarField,
    grid: &Grid2d,
    levels: &[f64],
) -> Result<(Option<TracedContour>, Vec<TracedContour>)> {
    let pixel_size = canvas.to_pixel_rect(area).size().max_side();
    let sample_count = ((pixel_size / PIXELS_PER_CELL) as usize).clamp(100, MAX_SAMPLES_PER_AXIS);
    let mesh = SurfaceMesh::new(field, grid, sample_count, sample_count.max(128) + 1);
    validate_mesh_resolution(field, &mesh, levels)?;
    let has_undefined = mesh.has_undefined_area();
    let levels = has_undefined
        .then_some(f64::NEG_INFINITY)
        .into_iter()
        .chain(levels.iter().copied())
        .collect_vec();
    let mut contours = trace_contours(field, &mesh, &levels, pixel_size)?;
    let points = contours
        .iter_mut()
        .flat_map(|contour| contour.rings.iter_mut().chain(&mut contour.isolines))
        .flatten();
    points.for_each(|point: &mut Point| *point = build_area_transform(area) * *point);
    Ok((has_undefined.then(|| contours.remove(0)), contours))
}

pub struct ContourBandLayer<'a> {
    pub field: &'a dyn ScalarField,
    pub grid: &'a Grid2d,
    pub color_scale: &'a ColorScale,
    pub style: Style,
    /// Whether data points are drawn over them.
    pub is_backdrop: bool,
}

/// Paints the bands, and returns the lines for labelling.
pub fn draw_contour_bands(
    canvas: &mut Canvas,
    occupancy: &mut OccupancyGrid,
    layer: &ContourBandLayer,
) -> Result<Vec<LabelledLineGroup>> {
    let area = occupancy.area;
    let ContourBandLayer { field, grid, color_scale: scale, style, is_backdrop } = *layer;
    let (domain, contours) =
        trace_page_contours(canvas, area, field, grid, scale.levels.thresholds())?;
    let base_paint: Paint = if style == Style::Lines {
        ColorRole::Background.into()
    } else {
        scale.band_colors[0].into()
    };
    match domain {
        Some(domain) => {
            draw_hatch(canvas, area);
            domain
                .rings
                .iter()
                .for_each(|ring| _ = occupancy.add_line(&[ring, &ring[..1]].concat()));
            canvas.fill_shape(build_polygon_path(domain.rings), base_paint);
        }
        None if style == Style::Lines => {}
        None => canvas.fill_shape(area, base_paint),
    }
    if style != Style::Lines {
        // Each band covers all that is above its level, so no seam can show between two.
        for (contour, color) in contours.iter().zip(&scale.band_colors[1..]) {
            canvas.fill_shape(
                build_polygon_path(contour.rings.iter().map(|ring| ring.iter().copied())),
                *color,
            );
        }
    }
    if style == Style::Bands {
        return Ok(Vec::new());
    }

    let labels = format_threshold_labels(scale, style);
    let line_colors = if style == Style::Lines { scale.compute_line_colors() } else { Vec::new() };
    let groups = contours.into_iter().zip(labels).enumerate().map(|(index, (contour, label))| {
        let line_style = match line_colors.get(index) {
            Some(color) => IsolineStyle {
                stroke: StrokeStyle::new(*color, 1.4),
                label_paint: ColorRole::Foreground.into(),
                label_background: None,
            },
            None => choose_isoline_style(
                scale.band_colors[index],
                scale.band_colors[index + 1],
                is_backdrop,
            ),
        };
        LabelledLineGroup {
            lines: contour.isolines,
            stroke: line_style.stroke,
            label,
            label_paint: line_style.label_paint,
            label_background: line_style.label_background,
            preferred_fraction: 0.5,
        }
    });
    Ok(groups.collect())
}

/// Returns a label for each threshold. The edge of a step has no value of its own.
fn format_threshold_labels(scale: &ColorScale, style: Style) -> Vec<String> {
    let levels = &scale.levels;
    if levels.step_values.is_empty() {
        return scale
            .format_bound_labels()
            .into_iter()
            .skip(usize::from(!levels.extends_below))
            .collect();
    }
    let mut edge_labels = vec![String::new(); levels.thresholds().len()];
    if style == Style::Lines {
        let labels = scale.format_tick_labels();
        let inner_labels = edge_labels.iter_mut().skip(usize::from(levels.extends_below));
        inner_labels
            .zip(labels.array_windows())
            .for_each(|(edge, [from, to])| *edge = format!("{from} to {to}"));
    }
    edge_labels
}

struct IsolineStyle {
    stroke: StrokeStyle,
    label_paint: Paint,
    label_background: Option<Paint>,
}

/// Returns the style of a line between two colours, with a label background if contrast is low.
fn choose_isoline_style(below: Rgb, above: Rgb, is_backdrop: bool) -> IsolineStyle {
    let compute_min_contrast =
        |foreground: Rgb| foreground.contrast_ratio(below).min(foreground.contrast_ratio(above));
    let foreground = if compute_min_contrast(Rgb::WHITE) >= compute_min_contrast(Rgb::BLACK) {
        Rgb::WHITE
    } else {
        Rgb::BLACK
    };
    let label_background = (compute_min_contrast(foreground) < MIN_TEXT_CONTRAST).then(|| {
        [below, above]
            .into_iter()
            .find(|color| color.choose_text_color() == foreground)
            .unwrap_or(foreground.choose_text_color())
            .into()
    });
    let opacity = if is_backdrop { 0.3 } else { 0.55 };
    let stroke = StrokeStyle::new(Paint::Fixed(foreground, opacity), 0.6);
    IsolineStyle { stroke, label_paint: foreground.into(), label_background }
}
