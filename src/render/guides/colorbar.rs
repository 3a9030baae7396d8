//! The colour key: a bar beside or below a panel, and swatches for what the bar cannot show.

use std::ops::Range;

use itertools::Itertools;
use kurbo::{Affine, BezPath, Insets, Line, Point, Rect, Size, Vec2};

use super::band_key::BandKey;
use super::colorbar_ticks::ColorbarTicks;
use super::legend::{Legend, LegendSwatch};
use super::ticks::AxisTick;
use crate::render::scene::{
    Canvas, IndexedImage, SceneItem, StrokeStyle, build_polygon_path, build_polyline_path,
};
use crate::render::text::{ALIGN_LEFT, ALIGN_TOP, ALIGN_TOP_LEFT, TextBlock, TextStyle};
use crate::style::{ColorRole, ColorScale, Outside, Rgb};

const PANEL_GAP: f64 = 16.0;
const VERTICAL_BAR_THICKNESS: f64 = 13.0;
const HORIZONTAL_BAR_THICKNESS: f64 = 9.0;
/// The length of the pointed end that shows that values extend past a limit.
const ARROW_LENGTH: f64 = 11.0;
const TICK_LENGTH: f64 = 3.0;
const MIN_TEXT_WIDTH: f64 = 96.0;
/// The width at which the names of bands wrap, beside a panel.
const BAND_KEY_WIDTH: f64 = 150.0;

pub struct Colorbar {
    pub scale: ColorScale,
    pub title: String,
    /// The colour of each threshold's line, if the figure has lines and no bands.
    line_colors: Option<Vec<Rgb>>,
    /// `None` if there are too few levels for a bar, so that only swatches are drawn.
    ticks: Option<ColorbarTicks>,
    /// Replaces the bar, unless it is empty.
    band_key: BandKey,
    swatches: Legend,
}

impl Colorbar {
    /// `has_values` is whether the surface is defined anywhere, and `has_undefined` whether it is
    /// undefined anywhere.
    pub fn new(
        scale: &ColorScale,
        title: String,
        line_colors: Option<Vec<Rgb>>,
        has_values: bool,
        has_undefined: bool,
    ) -> Self {
        let levels = &scale.levels;
        let labels = scale.format_tick_labels();
        let ticks = ColorbarTicks::new(scale, labels.clone());
        let has_bar = has_values && labels.len() > 1;
        let low_swatch = LegendSwatch::Color(scale.band_colors[0].into());
        let high_swatch =
            LegendSwatch::Color(scale.band_colors[scale.band_colors.len() - 1].into());

        let mut swatches = Vec::new();
        if has_values && line_colors.is_none() && (!has_bar || scale.outside == Outside::Grey) {
            // A swatch formats its limit as the tick at that end of the bar does, if there is one.
            let low_label = ticks.find_label(0.0).unwrap_or(&labels[0]);
            let high_label = ticks.find_label(1.0).unwrap_or(&labels[labels.len() - 1]);
            if levels.extends_above {
                swatches.push((high_swatch, format!("Above {high_label}")));
            } else if !has_bar {
                swatches.push((high_swatch, low_label.to_owned()));
            }
            let is_single_threshold =
                !has_bar && levels.extends_above && scale.band_colors.len() > 1;
            if levels.extends_below || is_single_threshold {
                swatches.push((low_swatch, format!("Below {low_label}")));
            }
        }
        if scale.has_residual_sign {
            let (lo, hi) = levels.limits();
            if hi > 0.0 {
                swatches.push((high_swatch, "Too high".to_owned()));
            }
            if lo < 0.0 {
                swatches.push((low_swatch, "Too low".to_owned()));
            }
        }
        if has_undefined {
            swatches.push((LegendSwatch::Undefined, "Undefined".to_owned()));
        }
        Self {
            scale: scale.clone(),
            title,
            line_colors,
            ticks: (has_bar && !ticks.as_slice().is_empty()).then_some(ticks),
            band_key: BandKey::default(),
            swatches: Legend(swatches),
        }
    }

    /// Replaces the bar and the swatches of its colours with `band_key`.
    pub fn with_band_key(mut self, band_key: BandKey) -> Self {
        self.swatches.0.retain(|(swatch, _)| matches!(swatch, LegendSwatch::Undefined));
        Self { ticks: None, band_key, ..self }
    }

    fn measure_vertical_band_key(&self) -> Size {
        self.band_key.measure_size(BAND_KEY_WIDTH, 1)
    }

    fn ticks(&self) -> &[AxisTick] {
        self.ticks.as_ref().map_or(&[], ColorbarTicks::as_slice)
    }

    /// Returns the width at which a vertical colorbar's title and swatches wrap.
    fn measure_text_width(&self) -> f64 {
        MIN_TEXT_WIDTH.max(self.measure_bar_width())
    }

    /// Returns the width of a vertical bar with its tick labels, or of the key that replaces it.
    fn measure_bar_width(&self) -> f64 {
        let label_offset = VERTICAL_BAR_THICKNESS + 2.0 * TICK_LENGTH;
        self.ticks()
            .iter()
            .map(|tick| label_offset + TextStyle::NOTE.measure_width(&tick.label))
            .fold(self.measure_vertical_band_key().width, f64::max)
    }

    fn wrap_vertical_title(&self) -> TextBlock {
        TextStyle::AXIS.wrap_text(&self.title, self.measure_text_width())
    }

    /// Returns how far a vertical colorbar must move right to clear the panel's tick labels, which
    /// extend `label_overhang` past its plot area.
    pub fn compute_vertical_offset(label_overhang: f64) -> f64 {
        (label_overhang + TICK_LENGTH - PANEL_GAP).max(0.0)
    }

    pub fn measure_vertical_width(&self) -> f64 {
        let title_width = self.wrap_vertical_title().width();
        let swatches_width = self.swatches.measure_size(self.measure_text_width()).width;
        PANEL_GAP + self.measure_bar_width().max(title_width).max(swatches_width)
    }

    /// Returns the bar's vertical extent, measured down from the top of a panel of `height`.
    fn compute_vertical_span(&self, height: f64) -> Range<f64> {
        let top = self.wrap_vertical_title().height_with_gap(8.0);
        if self.ticks.is_none() {
            return top..top + self.measure_vertical_band_key().height - 8.0;
        }
        let swatches_height = self.swatches.measure_size(self.measure_text_width()).height;
        top..if swatches_height > 0.0 { height - (swatches_height + 8.0) } else { height }
    }

    pub fn can_fit_vertically(&self, panel_size: Size) -> bool {
        let span = self.compute_vertical_span(panel_size.height);
        span.start < 0.5 * panel_size.height
            && span.end <= panel_size.height
            && (self.ticks.is_none() || span.end - span.start > 70.0)
    }

    /// Draws the colorbar to the right of the panel's plot `area`.
    pub fn draw_vertical(&self, canvas: &mut Canvas, area: Rect) {
        let left = area.x1 + PANEL_GAP;
        let span = self.compute_vertical_span(area.height());
        let bounds = Rect::new(
            left,
            area.y0 + span.start,
            left + VERTICAL_BAR_THICKNESS,
            area.y0 + span.end,
        );
        self.wrap_vertical_title().draw(canvas, (left, area.y0 - 3.0), ALIGN_TOP_LEFT);
        self.draw_bar(canvas, bounds, BarOrientation::Vertical);
        self.band_key.draw(canvas, Point::new(left, bounds.y0), BAND_KEY_WIDTH, 1);
        self.swatches.draw(canvas, Point::new(left, bounds.y1 + 8.0), self.measure_text_width());
    }

    fn measure_horizontal_bar_height(&self, width: f64) -> f64 {
        match self.ticks {
            Some(_) => HORIZONTAL_BAR_THICKNESS + TICK_LENGTH + TextStyle::NOTE.line_height(),
            None => self.band_key.measure_size(width, usize::MAX).height,
        }
    }

    pub fn measure_horizontal_height(&self, width: f64) -> f64 {
        9.0 + TextStyle::LABEL.wrap_text(&self.title, width).height_with_gap(2.0)
            + self.measure_horizontal_bar_height(width)
            + self.swatches.measure_size(width).height
    }

    pub fn draw_horizontal(&self, canvas: &mut Canvas, top_left: Point, width: f64) {
        let title = TextStyle::LABEL.wrap_text(&self.title, width);
        let alignment = if self.band_key.0.is_empty() { ALIGN_TOP } else { ALIGN_TOP_LEFT };
        title.draw(canvas, (top_left.x + alignment.0 * width, top_left.y + 9.0), alignment);
        // The bar is inset so that the labels at its ends stay within `width`.
        let compute_inset = |tick: Option<&AxisTick>, has_arrow: bool| {
            let overhang =
                tick.map_or(0.0, |tick| TextStyle::NOTE.measure_width(&tick.label) / 2.0);
            (overhang - get_arrow_length(has_arrow) - 4.0).clamp(0.0, width / 3.0)
        };
        let levels = &self.scale.levels;
        let left = top_left.x + compute_inset(self.ticks().first(), levels.extends_below);
        let right = top_left.x + width - compute_inset(self.ticks().last(), levels.extends_above);
        let top = top_left.y + 9.0 + title.height_with_gap(2.0);
        let bounds = Rect::new(left, top, right, top + HORIZONTAL_BAR_THICKNESS);
        self.draw_bar(canvas, bounds, BarOrientation::Horizontal);
        self.band_key.draw(canvas, Point::new(top_left.x, top), width, usize::MAX);
        let swatches_top = top + self.measure_horizontal_bar_height(width);
        self.swatches.draw(canvas, Point::new(top_left.x, swatches_top), width);
    }

    /// Draws the bar and its ticks. `bounds` includes the arrows.
    fn draw_bar(&self, canvas: &mut Canvas, bounds: Rect, orientation: BarOrientation) {
        let Some(ticks) = &self.ticks else { return };
        let bar = BarGeometry::new(canvas, bounds, orientation, &self.scale);
        let outline = bar.build_outline();
        self.fill_bar(canvas, &bar, &outline);
        let stroke = StrokeStyle::new(ColorRole::Muted, 0.5);
        canvas.stroke_shape(outline, stroke);

        let (tick_vector, alignment) = match orientation {
            BarOrientation::Vertical => (Vec2::new(TICK_LENGTH, 0.0), ALIGN_LEFT),
            BarOrientation::Horizontal => (Vec2::new(0.0, TICK_LENGTH), ALIGN_TOP),
        };
        let label_offset = match orientation {
            BarOrientation::Vertical => tick_vector * 2.0,
            BarOrientation::Horizontal => tick_vector,
        };
        let visible_ticks = ticks.select_visible(&self.scale, bar.axis_vector());
        let tick_starts =
            visible_ticks.iter().map(|tick| bar.to_page_point(tick.position, 1.0)).collect_vec();
        let tick_lines = tick_starts.iter().map(|&start| [start, start + tick_vector]);
        canvas.stroke_shape(build_polyline_path(tick_lines), stroke);
        for (tick, start) in visible_ticks.iter().zip(tick_starts) {
            TextStyle::NOTE.shape_line(&tick.label).draw(canvas, start + label_offset, alignment);
        }
    }

    /// Draws the bar's interior: threshold lines, bands or a gradient.
    fn fill_bar(&self, canvas: &mut Canvas, bar: &BarGeometry, outline: &BezPath) {
        let ColorScale { levels, band_colors, .. } = &self.scale;
        if let Some(line_colors) = &self.line_colors {
            for (threshold, color) in levels.thresholds().iter().zip(line_colors) {
                let position = levels.normalize_value(*threshold);
                let line =
                    Line::new(bar.to_page_point(position, 0.0), bar.to_page_point(position, 1.0));
                canvas.stroke_shape(line, StrokeStyle::new(*color, 2.0));
            }
        } else if self.scale.is_banded {
            // Each band is painted up to the high end, so that antialiasing leaves no seams.
            canvas.fill_shape(outline, band_colors[0]);
            for (threshold, color) in levels.thresholds().iter().zip(&band_colors[1..]) {
                let vertices = bar.list_vertices_above(levels.normalize_value(*threshold));
                canvas.fill_shape(build_polygon_path([vertices]), *color);
            }
        } else {
            // The table's first and last colours fill the arrows, and the rest form the gradient.
            let colors = self.scale.build_color_table();
            canvas.fill_shape(outline, colors[0]);
            let upper_half = build_polygon_path([bar.list_vertices_above(0.5)]);
            canvas.fill_shape(upper_half, colors[colors.len() - 1]);
            let color_indices = 1..colors.len() as u8 - 1;
            let (column_count, cells) = match bar.orientation {
                BarOrientation::Vertical => (1, color_indices.rev().collect()),
                BarOrientation::Horizontal => (color_indices.len(), color_indices.collect()),
            };
            let image = IndexedImage { area: bar.body, column_count, cells, colors };
            canvas.items.push(SceneItem::Image(image));
        }
    }
}

fn get_arrow_length(has_arrow: bool) -> f64 {
    if has_arrow { ARROW_LENGTH } else { 0.0 }
}

#[derive(Clone, Copy)]
enum BarOrientation {
    Vertical,
    Horizontal,
}

/// A bar's shape on the page.
struct BarGeometry {
    orientation: BarOrientation,
    /// The bar without its arrows, snapped to pixels.
    body: Rect,
    /// Maps the unit square to `body`. x runs from low to high, and y towards the labels.
    to_page: Affine,
    low_arrow_length: f64,
    high_arrow_length: f64,
}

impl BarGeometry {
    fn new(canvas: &Canvas, bounds: Rect, orientation: BarOrientation, scale: &ColorScale) -> Self {
        let low_arrow_length = get_arrow_length(scale.levels.extends_below);
        let high_arrow_length = get_arrow_length(scale.levels.extends_above);
        let arrow_insets = match orientation {
            BarOrientation::Vertical => Insets::new(0.0, high_arrow_length, 0.0, low_arrow_length),
            BarOrientation::Horizontal => {
                Insets::new(low_arrow_length, 0.0, high_arrow_length, 0.0)
            }
        };
        let body = canvas.snap_rect(bounds - arrow_insets);
        let to_page = Affine::new(match orientation {
            BarOrientation::Vertical => [0.0, -body.height(), body.width(), 0.0, body.x0, body.y1],
            BarOrientation::Horizontal => [body.width(), 0.0, 0.0, body.height(), body.x0, body.y0],
        });
        Self { orientation, body, to_page, low_arrow_length, high_arrow_length }
    }

    fn to_page_point(&self, position: f64, thickness_fraction: f64) -> Point {
        self.to_page * Point::new(position, thickness_fraction)
    }

    /// The vector from the body's low end to its high end.
    fn axis_vector(&self) -> Vec2 {
        self.to_page_point(1.0, 0.0) - self.to_page_point(0.0, 0.0)
    }

    /// Returns the polygon of the bar from `position` to the tip of the high arrow.
    fn list_vertices_above(&self, position: f64) -> [Point; 5] {
        let tip = 1.0 + self.high_arrow_length / self.axis_vector().hypot();
        [(position, 0.0), (1.0, 0.0), (tip, 0.5), (1.0, 1.0), (position, 1.0)]
            .map(|(x, y)| self.to_page_point(x, y))
    }

    fn build_outline(&self) -> BezPath {
        let low_tip = self.to_page_point(-self.low_arrow_length / self.axis_vector().hypot(), 0.5);
        build_polygon_path([self.list_vertices_above(0.0).into_iter().chain([low_tip])])
    }
}
