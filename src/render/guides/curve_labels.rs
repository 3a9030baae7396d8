//! Greedy placement of a horizontal label beside each curve of a chart, away from other curves.

use itertools::{Itertools, iproduct};
use kurbo::{Line, Point, Rect, Size};

use super::curve_index::{CurveSpatialIndex, compute_rect_distance, resample_polyline};
use super::occupancy_grid::OrientedRect;
use crate::message::{OptionRef, message};
use crate::render::scene::{Canvas, StrokeStyle, build_polygon_path};
use crate::render::text::{ALIGN_CENTER, TextBlock, TextStyle};
use crate::style::ColorRole;

const LABEL_PADDING: Size = Size::new(3.0, 0.0);
/// Candidate distances from a curve to a label without a leader line.
const ADJACENT_OFFSETS: [f64; 2] = [2.5, 5.0];
/// Candidate distances from a curve to a label with a leader line.
const LEADER_OFFSETS: [f64; 4] = [14.0, 24.0, 40.0, 70.0];
/// A leader line through text counts as this many collisions with a curve.
const TEXT_COLLISION_WEIGHT: usize = 10;
const LEADER_WIDTH: f64 = 1.0;
const ARROWHEAD_LENGTH: f64 = 6.0;
const ARROWHEAD_HALF_WIDTH: f64 = 2.3;
/// The minimum distance from a label without a leader line to any other labelled curve.
const MIN_CLEARANCE: f64 = 8.0;
/// Clearance beyond this distance does not improve a position's score.
const MAX_SCORED_CLEARANCE: f64 = 26.0;

pub struct LabelledCurve<'a> {
    /// In page coordinates.
    pub polylines: &'a [Vec<Point>],
    /// Empty for a curve that is only an obstacle.
    pub label: &'a str,
    pub color_role: ColorRole,
}

impl LabelledCurve<'_> {
    /// If `is_stacked`, the label's first parenthesis starts a new line.
    fn wrap_label(&self, area: Rect, is_stacked: bool) -> TextBlock {
        let text = if is_stacked { &self.label.replacen(" (", "\n(", 1) } else { self.label };
        let max_width = (0.45 * area.width()).max(110.0);
        TextStyle::LABEL.with_paint(self.color_role).wrap_text(text, max_width)
    }
}

struct LabelPlacement {
    bounds: Rect,
    leader: Option<Line>,
}

struct CurveLabelPlacer {
    area: Rect,
    curves: Vec<CurveSpatialIndex>,
    /// Whether each curve has a label. Only those that do can be mistaken for each other.
    has_label: Vec<bool>,
    occupied_rects: Vec<Rect>,
    /// The leader lines so far. A label may be near one, but must not overlap it.
    leaders: Vec<Vec<Point>>,
}

impl CurveLabelPlacer {
    /// Returns the rectangles of `size`, at `offset` from the curve, that overlap nothing. Each is
    /// paired with its anchor on the curve.
    fn find_free_rects(&self, curve_index: usize, size: Size, offset: f64) -> Vec<(Point, Rect)> {
        let leaders = CurveSpatialIndex::new(&self.leaders);
        let is_free = |rect: Rect| {
            let mut occupied_rects = self.occupied_rects.iter();
            let mut obstacles = self.curves.iter().chain([&leaders]);
            self.area.inset(-1.5).contains_rect(rect)
                && occupied_rects.all(|occupied| compute_rect_distance(*occupied, rect) > 2.0)
                && obstacles.all(|curve| curve.compute_distance(rect, 2.0) >= 2.0)
        };
        iproduct!(self.curves[curve_index].sample_anchors(), [1.0, -1.0])
            .map(|((anchor, normal), sign)| {
                let direction = normal * sign;
                let half_extent = OrientedRect { center: anchor, size, angle: 0.0 }
                    .project_half_extent(direction);
                (anchor, Rect::from_center_size(anchor + direction * (offset + half_extent), size))
            })
            .filter(|(_, rect)| is_free(*rect))
            .collect()
    }

    /// Returns the distance from `rect` to the nearest labelled curve other than `curve_index`,
    /// capped at `max_distance`.
    fn compute_clearance(&self, curve_index: usize, rect: Rect, max_distance: f64) -> f64 {
        (0..self.curves.len())
            .filter(|index| *index != curve_index && self.has_label[*index])
            .fold(max_distance, |distance, index| {
                self.curves[index].compute_distance(rect, distance)
            })
    }

    /// Returns a small bonus for positions towards the top right, where a reader looks first.
    fn score_position(&self, rect: Rect) -> f64 {
        let offset = rect.center() - Point::new(self.area.x0, self.area.y1);
        4.0 * offset.x / self.area.width() - 3.0 * offset.y / self.area.height()
    }

    /// Returns the best position that is much nearer to its curve than to any other labelled curve.
    fn find_adjacent_placement(&self, curve_index: usize, size: Size) -> Option<LabelPlacement> {
        let (_, bounds) = ADJACENT_OFFSETS
            .iter()
            .flat_map(|offset| self.find_free_rects(curve_index, size, *offset))
            .filter_map(|(anchor, bounds)| {
                let clearance = self.compute_clearance(curve_index, bounds, MAX_SCORED_CLEARANCE);
                let distance =
                    self.curves[curve_index].compute_distance(bounds, MAX_SCORED_CLEARANCE);
                let above_bonus = f64::from(bounds.center().y < anchor.y);
                let score = clearance - distance + self.score_position(bounds) + above_bonus;
                (clearance >= MIN_CLEARANCE.max(2.5 * distance)).then_some((score, bounds))
            })
            .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
        Some(LabelPlacement { bounds, leader: None })
    }

    /// Returns the best position with a leader line, preferring short leaders that cross nothing.
    fn find_leader_placement(&self, curve_index: usize, size: Size) -> Option<LabelPlacement> {
        let (_, placement) = LEADER_OFFSETS
            .iter()
            .flat_map(|offset| self.find_free_rects(curve_index, size, *offset))
            .map(|(anchor, bounds)| {
                let end = Point::new(
                    anchor.x.clamp(bounds.x0, bounds.x1),
                    anchor.y.clamp(bounds.y0, bounds.y1),
                );
                let leader = Line::new(anchor, end);
                let anchor_rect = Rect::from_points(anchor, anchor);
                let anchor_clearance =
                    self.compute_clearance(curve_index, anchor_rect, MIN_CLEARANCE);
                let label_clearance = self.compute_clearance(curve_index, bounds, MIN_CLEARANCE);
                let collision_count = self.count_leader_collisions(curve_index, leader);
                let cost = 6.0 * collision_count as f64 + 0.3 * leader.length();
                let score =
                    4.0 * anchor_clearance + label_clearance + self.score_position(bounds) - cost;
                (score, LabelPlacement { bounds, leader: Some(leader) })
            })
            .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
        Some(placement)
    }

    /// Counts the sample points of `leader` that touch another labelled curve or an occupied area.
    fn count_leader_collisions(&self, curve_index: usize, leader: Line) -> usize {
        let count_collisions = |point: &Point| {
            let rect = Rect::from_points(*point, *point);
            let mut occupied_rects = self.occupied_rects.iter();
            if occupied_rects.any(|occupied| compute_rect_distance(*occupied, rect) < 1.0) {
                TEXT_COLLISION_WEIGHT
            } else {
                usize::from(self.compute_clearance(curve_index, rect, 2.0) < 2.0)
            }
        };
        resample_polyline(&[leader.p0, leader.p1]).iter().skip(1).map(count_collisions).sum()
    }

    fn reserve_placement(&mut self, placement: &LabelPlacement) {
        self.occupied_rects.push(placement.bounds);
        self.leaders.extend(placement.leader.map(|leader| vec![leader.p0, leader.p1]));
    }
}

/// Draws `leader` with an arrowhead at its start, which identifies the curve among those it
/// crosses.
fn draw_leader(canvas: &mut Canvas, leader: Line, color_role: ColorRole) {
    let direction = (leader.p1 - leader.p0).normalize();
    let base = leader.p0 + ARROWHEAD_LENGTH * direction;
    let half_base = ARROWHEAD_HALF_WIDTH * direction.turn_90();
    canvas.stroke_shape(Line::new(base, leader.p1), StrokeStyle::new(color_role, LEADER_WIDTH));
    canvas.fill_shape(
        build_polygon_path([[leader.p0, base + half_base, base - half_base]]),
        color_role,
    );
}

/// Draws each curve's label clear of `occupied_rects`, and appends the label's bounds to them.
/// Adds a warning for each label that does not fit.
pub fn draw_curve_labels(
    canvas: &mut Canvas,
    area: Rect,
    curves: &[LabelledCurve],
    occupied_rects: &mut Vec<Rect>,
) {
    if canvas.hides_labels {
        return;
    }
    let mut placer = CurveLabelPlacer {
        area,
        curves: curves.iter().map(|curve| CurveSpatialIndex::new(curve.polylines)).collect(),
        has_label: curves.iter().map(|curve| !curve.label.is_empty()).collect(),
        occupied_rects: std::mem::take(occupied_rects),
        leaders: Vec::new(),
    };
    let mut unplaced_indices = curves
        .iter()
        .positions(|curve| !curve.label.is_empty() && !curve.polylines.is_empty())
        .collect_vec();
    let strategies =
        [CurveLabelPlacer::find_adjacent_placement, CurveLabelPlacer::find_leader_placement];
    for (find_placement, is_stacked) in iproduct!(strategies, [false, true]) {
        unplaced_indices.retain(|&index| {
            let label = curves[index].wrap_label(area, is_stacked);
            let Some(placement) = find_placement(&placer, index, label.size() + LABEL_PADDING)
            else {
                return true;
            };
            placer.reserve_placement(&placement);
            // The label overlaps no curve, so this fill hides only grid lines.
            canvas.fill_shape(placement.bounds, ColorRole::Background);
            if let Some(leader) = placement.leader {
                draw_leader(canvas, leader, curves[index].color_role);
            }
            label.draw(canvas, placement.bounds.center(), ALIGN_CENTER);
            false
        });
    }
    canvas.warnings.extend(unplaced_indices.into_iter().map(|index| {
        message!(
            "There is no room for the label `{label}`. \
             Draw fewer curves, or use a smaller {font_scale}.",
            label = curves[index].label,
            font_scale = OptionRef::new("font_scale"),
        )
    }));
    *occupied_rects = placer.occupied_rects;
}

/// Returns the centre of each label, as near its anchor as it can be without overlapping another or
/// leaving 0 to `width`. `labels` are `(anchor, width)` pairs in ascending order, along either
/// axis. It is the pool adjacent violators algorithm.
pub fn compute_label_centers(labels: &[(f64, f64)], width: f64) -> Vec<f64> {
    /// Labels that touch. Each prefers a start for the cluster that centres it on its anchor.
    struct LabelCluster {
        label_count: f64,
        preferred_start_sum: f64,
        width: f64,
    }
    let find_start = |cluster: &LabelCluster| {
        (cluster.preferred_start_sum / cluster.label_count).min(width - cluster.width).max(0.0)
    };
    let mut clusters: Vec<LabelCluster> = Vec::new();
    for &(anchor, label_width) in labels {
        let mut cluster = LabelCluster {
            label_count: 1.0,
            preferred_start_sum: anchor - label_width / 2.0,
            width: label_width,
        };
        while let Some(left) =
            clusters.pop_if(|left| find_start(left) + left.width > find_start(&cluster))
        {
            let preferred_start_sum = left.preferred_start_sum + cluster.preferred_start_sum
                - cluster.label_count * left.width;
            cluster = LabelCluster {
                label_count: left.label_count + cluster.label_count,
                preferred_start_sum,
                width: left.width + cluster.width,
            };
        }
        clusters.push(cluster);
    }
    let mut widths = labels.iter().map(|(_, label_width)| *label_width);
    let mut centers = Vec::new();
    for cluster in &clusters {
        let mut left = find_start(cluster);
        for label_width in widths.by_ref().take(cluster.label_count as usize) {
            centers.push(left + label_width / 2.0);
            left += label_width;
        }
    }
    centers
}
