//! Polyline simplification.

use kurbo::Point;

/// Longer lines are split first, since a zigzag takes time quadratic in its length.
const MAX_SPAN_LENGTH: usize = 4096;

/// Douglas–Peucker: keeps both ends of `line`, and moves it by no more than `tolerance`.
pub fn simplify_polyline(line: &[Point], tolerance: f64) -> Vec<Point> {
    if line.len() < 3 {
        return line.to_vec();
    }
    let last_index = line.len() - 1;
    let mut simplified = vec![line[0]];
    let starts = (0..last_index).step_by(MAX_SPAN_LENGTH).rev();
    let mut spans: Vec<_> =
        starts.map(|start| (start, (start + MAX_SPAN_LENGTH).min(last_index))).collect();
    while let Some((start, end)) = spans.pop() {
        let farthest = (start + 1..end)
            .map(|index| {
                (compute_squared_distance_to_segment(line[index], line[start], line[end]), index)
            })
            .max_by(|a, b| a.0.total_cmp(&b.0));
        match farthest {
            Some((squared_distance, index)) if squared_distance > tolerance * tolerance => {
                spans.extend([(index, end), (start, index)]);
            }
            _ => simplified.push(line[end]),
        }
    }
    simplified
}

pub fn compute_distance_to_segment(point: Point, start: Point, end: Point) -> f64 {
    compute_squared_distance_to_segment(point, start, end).sqrt()
}

fn compute_squared_distance_to_segment(point: Point, start: Point, end: Point) -> f64 {
    let direction = end - start;
    let fraction = (point - start).dot(direction) / direction.hypot2().max(f64::MIN_POSITIVE);
    point.distance_squared(start + direction * fraction.clamp(0.0, 1.0))
}
