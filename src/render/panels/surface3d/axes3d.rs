//! The floor, the two far walls and the three labelled axes around a surface.

use std::f64::consts::{FRAC_PI_2, PI};

use itertools::{Itertools, iproduct};
use kurbo::{Point, Rect, Size, Vec2};

use super::camera::{OrthographicCamera, Point3};
use crate::render::guides::axes2d::AxisSpec;
use crate::render::guides::occupancy_grid::OrientedRect;
use crate::render::guides::ticks::{AxisTick, compute_ticks};
use crate::render::scene::{Canvas, StrokeStyle, build_polygon_path, build_polyline_path};
use crate::render::text::{ALIGN_CENTER, TextBlock, TextStyle};
use crate::style::ColorRole;

const TICK_LENGTH: f64 = 4.0;
/// An axis shorter than this is seen end on.
const MIN_AXIS_LENGTH: f64 = 20.0;
/// The floor is at least this wide.
const MIN_ZOOM: f64 = 60.0;

pub struct Axes3d {
    pub camera: OrthographicCamera,
    ticks: [Vec<AxisTick>; 3],
    /// The axes and their tick marks.
    line_segments: Vec<[Point; 2]>,
    labels: Vec<(TextBlock, OrientedRect)>,
}

/// An axis title that has not yet been moved clear of the tick labels.
struct AxisTitle {
    block: TextBlock,
    bounds: OrientedRect,
    /// The unit vector away from the box.
    outward: Vec2,
}

/// Projects the ends of the edge of the box that runs from `origin` along `axis_index`.
fn project_edge(camera: &OrthographicCamera, origin: Point3, axis_index: usize) -> [Point; 2] {
    [0.0, 1.0].map(|position| camera.project_point(origin.with_coordinate(axis_index, position)))
}

/// Returns the corner at which each axis starts. The x and y axes take the floor's lowest edges on
/// the page, and the z axis takes the leftmost vertical edge.
fn choose_axis_origins(camera: &OrthographicCamera) -> [Point3; 3] {
    let is_from_above = camera.elevation >= 0.0;
    let [outer_x, outer_y] = [camera.viewer_direction.x, camera.viewer_direction.y]
        .map(|direction| f64::from((direction > 0.0) == is_from_above));
    let x_origin = Point3::new(0.0, outer_y, 0.0);
    let y_origin = Point3::new(outer_x, 0.0, 0.0);
    // z would appear to continue a nearly vertical floor axis on the left, so it then moves right.
    let is_left_occupied = [x_origin, y_origin].into_iter().enumerate().any(|(index, origin)| {
        let [start, end] = project_edge(camera, origin, index);
        (end.x - start.x).abs() < 0.3 * (end.y - start.y).abs()
            && start.x < camera.project_point(Point3::CENTER).x
    });
    // The y component breaks a tie in favour of the far edge, which adjoins a wall's grid.
    let direction = Vec2::new(if is_left_occupied { -1.0 } else { 1.0 }, 0.02);
    let compute_key = |corner: &Point3| camera.project_point(*corner).to_vec2().dot(direction);
    let corners = iproduct!([0.0, 1.0], [0.0, 1.0]).map(|(x, y)| Point3::new(x, y, 0.0));
    let z_origin = corners.min_by(|a, b| compute_key(a).total_cmp(&compute_key(b)));
    [x_origin, y_origin, z_origin.unwrap_or_default()]
}

/// Returns the bounds of a tick label whose nearest corner or side meets the tick's outer end.
fn compute_tick_label_bounds(block: &TextBlock, tick_point: Point, outward: Vec2) -> OrientedRect {
    let size = block.size() + Size::new(3.0, -2.0);
    let alignment = (outward * 3.0).to_size().clamp(Size::new(-1.0, -1.0), Size::new(1.0, 1.0));
    let offset = outward * (TICK_LENGTH + 1.5)
        + Vec2::new(alignment.width * size.width, alignment.height * size.height) / 2.0;
    OrientedRect { center: tick_point + offset, size, angle: 0.0 }
}

impl Axes3d {
    /// Returns the largest box that fits in `size` with its labels, or `None` if it is too small.
    pub fn fit_to_size(
        mut camera: OrthographicCamera,
        specs: &[AxisSpec; 3],
        size: Size,
    ) -> Option<Self> {
        let area = size.to_rect();
        let outline = compute_projected_box_bounds(&camera);
        camera.zoom = (area.width() / outline.width()).min(area.height() / outline.height());
        for _ in 0..40 {
            let axes = Self::new(camera, specs);
            let bounds = axes.compute_bounds();
            let overflow_ratio =
                (bounds.width() / area.width()).max(bounds.height() / area.height());
            if overflow_ratio <= 1.0 {
                return (camera.zoom > MIN_ZOOM)
                    .then(|| axes.translate(area.center() - bounds.center()));
            }
            camera.zoom /= overflow_ratio * 1.004;
        }
        None
    }

    pub fn translate(mut self, offset: Vec2) -> Self {
        self.camera.origin += offset;
        self.line_segments.iter_mut().flatten().for_each(|end| *end += offset);
        self.labels.iter_mut().for_each(|(_, bounds)| bounds.center += offset);
        self
    }

    pub fn compute_label_bounds(&self) -> Vec<Rect> {
        self.labels.iter().map(|(_, bounds)| bounds.bounding_box()).collect()
    }

    fn compute_bounds(&self) -> Rect {
        self.compute_label_bounds()
            .into_iter()
            .fold(compute_projected_box_bounds(&self.camera), |bounds, label| bounds.union(label))
    }

    fn new(camera: OrthographicCamera, specs: &[AxisSpec; 3]) -> Self {
        let mut axes = Self {
            camera,
            ticks: Default::default(),
            line_segments: Vec::new(),
            labels: Vec::new(),
        };
        let mut labelled_ticks = Vec::new();
        let mut titles = Vec::new();
        for (index, (spec, origin)) in specs.iter().zip(choose_axis_origins(&camera)).enumerate() {
            let edge = project_edge(&camera, origin, index);
            titles.extend(axes.add_axis(index, spec, edge, &mut labelled_ticks));
        }
        for AxisTitle { block, mut bounds, outward } in titles {
            while axes.overlaps_label(&bounds) {
                bounds.center += outward * 4.0;
            }
            axes.labels.push((block, bounds));
        }
        axes
    }

    fn overlaps_label(&self, bounds: &OrientedRect) -> bool {
        self.labels.iter().any(|(_, label_bounds)| label_bounds.overlaps(bounds))
    }

    /// Adds the line, ticks and tick labels of an axis, and returns its title. Returns `None` if
    /// the axis is seen end-on. `labelled_ticks` has the position and label of each tick so far.
    fn add_axis(
        &mut self,
        axis_index: usize,
        spec: &AxisSpec,
        [start, end]: [Point; 2],
        labelled_ticks: &mut Vec<(Point, String)>,
    ) -> Option<AxisTitle> {
        let axis_vector = end - start;
        if axis_vector.hypot() < MIN_AXIS_LENGTH {
            return None;
        }
        let midpoint = start.midpoint(end);
        let normal = axis_vector.turn_90().normalize();
        let is_inward = normal.dot(midpoint - self.camera.project_point(Point3::CENTER)) < 0.0;
        let outward = if is_inward { -normal } else { normal };
        let ticks = compute_ticks(&spec.axis, spec.number_format, axis_vector, false);
        self.line_segments.push([start, end]);
        let mut label_extent = TICK_LENGTH;
        for tick in &ticks {
            let point = start.lerp(end, tick.position);
            // Where two axes meet at one value, one label serves both.
            let is_duplicate = labelled_ticks
                .iter()
                .any(|(other, label)| other.distance(point) < 0.5 && *label == tick.label);
            if is_duplicate {
                continue;
            }
            labelled_ticks.push((point, tick.label.clone()));
            self.line_segments.push([point, point + outward * TICK_LENGTH]);
            let block = TextStyle::NOTE.shape_line(&tick.label);
            let bounds = compute_tick_label_bounds(&block, point, outward);
            // At a corner that two axes share, a label may shift along its axis to avoid another.
            let to_midpoint = axis_vector.normalize() * (0.5 - tick.position).signum();
            let free_bounds = [0.0, 2.0, 4.0, 6.0]
                .into_iter()
                .map(|shift| OrientedRect { center: bounds.center + to_midpoint * shift, ..bounds })
                .find(|bounds| !self.overlaps_label(bounds));
            if let Some(bounds) = free_bounds {
                let extent =
                    (bounds.center - point).dot(outward) + bounds.project_half_extent(outward);
                label_extent = label_extent.max(extent);
                self.labels.push((block, bounds));
            }
        }
        self.ticks[axis_index] = ticks;
        let block = TextStyle::AXIS.wrap_text(&spec.title, axis_vector.hypot().max(140.0));
        let angle = (axis_vector.atan2() + FRAC_PI_2 + 1e-3).rem_euclid(PI) - FRAC_PI_2 - 1e-3;
        let center = midpoint + outward * (label_extent + 3.0 + block.height() / 2.0);
        Some(AxisTitle {
            bounds: OrientedRect { center, size: block.size(), angle },
            block,
            outward,
        })
    }

    /// Draws the three faces of the box that are farthest from the viewer, with grid lines.
    pub fn draw_panes(&self, canvas: &mut Canvas) {
        let camera = &self.camera;
        let view_components =
            [camera.viewer_direction.x, camera.viewer_direction.y, camera.elevation];
        for (normal_axis, component) in view_components.into_iter().enumerate() {
            let origin = Point3::default().with_coordinate(normal_axis, f64::from(component < 0.0));
            let (u_axis, v_axis) = ((normal_axis + 1) % 3, (normal_axis + 2) % 3);
            let project = |u: f64, v: f64| {
                camera.project_point(origin.with_coordinate(u_axis, u).with_coordinate(v_axis, v))
            };
            let stroke = StrokeStyle::new(ColorRole::GridLine, 0.6);
            let corners =
                [project(0.0, 0.0), project(1.0, 0.0), project(1.0, 1.0), project(0.0, 1.0)];
            canvas.draw_shape(
                build_polygon_path([corners]),
                Some(ColorRole::Pane.into()),
                Some(stroke),
            );
            let u_lines =
                self.ticks[u_axis].iter().map(|tick| [0.0, 1.0].map(|v| project(tick.position, v)));
            let v_lines =
                self.ticks[v_axis].iter().map(|tick| [0.0, 1.0].map(|u| project(u, tick.position)));
            canvas.stroke_shape(build_polyline_path(u_lines.chain(v_lines)), stroke);
        }
    }

    pub fn draw_axes_and_labels(&self, canvas: &mut Canvas) {
        canvas.stroke_shape(
            build_polyline_path(self.line_segments.iter().copied()),
            StrokeStyle::new(ColorRole::Muted, 0.7),
        );
        for (block, bounds) in &self.labels {
            block.draw_rotated(canvas, bounds.center, ALIGN_CENTER, bounds.angle);
        }
    }
}

pub fn compute_projected_box_bounds(camera: &OrthographicCamera) -> Rect {
    let corners = iproduct!([0.0, 1.0], [0.0, 1.0], [0.0, 1.0])
        .map(|(x, y, z)| camera.project_point(Point3::new(x, y, z)))
        .collect_vec();
    corners
        .iter()
        .fold(Rect::from_points(corners[0], corners[0]), |bounds, corner| bounds.union_pt(*corner))
}
