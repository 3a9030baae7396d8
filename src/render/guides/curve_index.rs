//! Distance queries against a curve, accelerated by a two-level bounding volume hierarchy.

use itertools::Itertools;
use kurbo::{Point, Rect, Vec2};

/// The arc length between the points at which a curve is sampled.
const SAMPLE_SPACING: f64 = 2.5;
const POINTS_PER_CHUNK: usize = 12;
const CHUNKS_PER_GROUP: usize = 6;

/// Consecutive sample points of one polyline.
struct PointChunk {
    bounds: Rect,
    points: Vec<Point>,
}

impl PointChunk {
    fn new(points: &[Point]) -> Self {
        let start = Rect::from_points(points[0], points[0]);
        let bounds = points.iter().fold(start, |bounds, point| bounds.union_pt(*point));
        Self { bounds, points: points.to_vec() }
    }
}

/// A curve's sample points, with a bounding box for each chunk and for each group of chunks.
pub struct CurveSpatialIndex {
    chunks: Vec<PointChunk>,
    group_bounds: Vec<Rect>,
}

impl CurveSpatialIndex {
    pub fn new(polylines: &[Vec<Point>]) -> Self {
        let mut chunks = Vec::new();
        for polyline in polylines {
            chunks
                .extend(resample_polyline(polyline).chunks(POINTS_PER_CHUNK).map(PointChunk::new));
        }
        let compute_bounds = |group: &[PointChunk]| {
            group.iter().fold(group[0].bounds, |bounds, chunk| bounds.union(chunk.bounds))
        };
        let group_bounds = chunks.chunks(CHUNKS_PER_GROUP).map(compute_bounds).collect();
        Self { chunks, group_bounds }
    }

    /// Returns the distance from the curve to `rect`, capped at `max_distance`.
    pub fn compute_distance(&self, rect: Rect, max_distance: f64) -> f64 {
        let mut min_squared = max_distance * max_distance;
        for (bounds, group) in self.group_bounds.iter().zip(self.chunks.chunks(CHUNKS_PER_GROUP)) {
            if compute_squared_rect_distance(rect, *bounds) >= min_squared {
                continue;
            }
            for chunk in group {
                if compute_squared_rect_distance(rect, chunk.bounds) >= min_squared {
                    continue;
                }
                for &Point { x, y } in &chunk.points {
                    let squared = compute_squared_rect_distance(rect, Rect::new(x, y, x, y));
                    min_squared = if squared < min_squared { squared } else { min_squared };
                }
            }
        }
        min_squared.sqrt()
    }

    /// Returns three points per chunk, each with the curve's upward unit normal there.
    pub fn sample_anchors(&self) -> impl Iterator<Item = (Point, Vec2)> + Clone {
        let windows =
            self.chunks.iter().flat_map(|chunk| chunk.points.chunks(POINTS_PER_CHUNK / 3));
        windows.map(|points| {
            let tangent = points[points.len() - 1] - points[0];
            let normal = Vec2::from_angle(tangent.atan2()).turn_90();
            (points[points.len() / 2], if normal.y > 0.0 { -normal } else { normal })
        })
    }
}

/// Returns points at every `SAMPLE_SPACING` of arc length along `polyline`, and its last point.
pub fn resample_polyline(polyline: &[Point]) -> Vec<Point> {
    let mut points = Vec::new();
    // The distance from the current segment's start to the next sample.
    let mut offset = 0.0;
    for (from, to) in polyline.iter().tuple_windows() {
        let length = from.distance(*to);
        while offset < length {
            points.push(from.lerp(*to, offset / length));
            offset += SAMPLE_SPACING;
        }
        offset -= length;
    }
    points.extend(polyline.last());
    points
}

pub fn compute_rect_distance(a: Rect, b: Rect) -> f64 {
    compute_squared_rect_distance(a, b).sqrt()
}

#[inline(always)]
fn compute_squared_rect_distance(a: Rect, b: Rect) -> f64 {
    // Equals `2 * gap.max(0)`. `f64::max` compiles to a slow function call in WebAssembly.
    let double_positive_part = |gap: f64| gap + gap.abs();
    let x_gap = double_positive_part(a.x0 - b.x1) + double_positive_part(b.x0 - a.x1);
    let y_gap = double_positive_part(a.y0 - b.y1) + double_positive_part(b.y0 - a.y1);
    (x_gap * x_gap + y_gap * y_gap) / 4.0
}
