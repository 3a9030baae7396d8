//! The line of the best y for each x, on a flat or a 3D surface.

use std::iter::zip;

use itertools::{Itertools, chain};
use kurbo::{Point, Vec2};

use crate::analysis::{OptimumBranch, SpanKind};
use crate::contour::simplify_polyline;
use crate::render::guides::callouts::{Callout, CalloutAnchorStyle};
use crate::render::guides::legend::LegendSwatch;
use crate::render::scene::{Canvas, StrokeStyle, build_polygon_path, build_polyline_path};
use crate::style::{ColorRole, Paint, Rgb};

const LINE_WIDTH: f64 = 1.6;
const OUTLINE_WIDTH: f64 = 1.0;
/// The line has a border of this width in the page's colour, so that it shows on any fill.
const CASING_WIDTH: f64 = 1.0;
const EDGE_DASH: &[f64] = &[1.6, 2.6];
const TIE_FILL: Paint = Paint::Fixed(Rgb::WHITE, 0.3);
const OCCLUDED_STROKE: StrokeStyle =
    StrokeStyle { paint: Paint::Fixed(Rgb::WHITE, 0.7), width: 0.9, dash: &[3.0, 3.0] };
const SIMPLIFICATION_TOLERANCE: f64 = 0.05;
/// The label points at this fraction of its branch's length.
const LABEL_FRACTION: f64 = 0.72;

/// A vertex in page coordinates.
#[derive(Clone, Copy)]
pub struct ProjectedPoint {
    pub position: Point,
    /// Whether a nearer part of a 3D surface hides it.
    pub is_occluded: bool,
}

#[derive(Clone, Default)]
pub struct OptimumLayer {
    pub branches: Vec<OptimumBranch>,
    pub label: Option<String>,
}

/// An unbroken part of a branch, or of the outline of a tie, in page coordinates.
struct ProjectedLine {
    kind: SpanKind,
    points: Vec<Point>,
    is_occluded: bool,
}

impl ProjectedLine {
    fn measure_length(&self) -> f64 {
        self.points.array_windows().map(|[from, to]| from.distance(*to)).sum()
    }
}

pub struct ProjectedOptimum<'a> {
    lines: Vec<ProjectedLine>,
    label: Option<&'a str>,
}

impl OptimumLayer {
    pub fn build_legend_swatch() -> LegendSwatch {
        LegendSwatch::Line(StrokeStyle::new(ColorRole::Foreground, LINE_WIDTH))
    }

    /// `project` maps data coordinates to the page.
    pub fn project(&self, project: impl Fn(f64, f64) -> ProjectedPoint) -> ProjectedOptimum<'_> {
        let mut lines = Vec::new();
        for OptimumBranch { kind, x, y, y_high, .. } in &self.branches {
            let closing_vertex = zip(x, y).take(usize::from(*kind == SpanKind::Tie));
            let vertices = chain!(zip(x, y), zip(x, y_high).rev(), closing_vertex);
            let vertices = vertices.map(|(x, y)| project(*x, *y));
            let vertices = vertices.filter(|vertex| vertex.position.is_finite());
            let segments = vertices.tuple_windows::<(_, _)>();
            let runs = segments.chunk_by(|(from, to)| from.is_occluded && to.is_occluded);
            lines.extend(runs.into_iter().map(|(is_occluded, run)| {
                let points = run.flat_map(|(from, to)| [from.position, to.position]).dedup();
                ProjectedLine { kind: *kind, points: points.collect(), is_occluded }
            }));
        }
        lines.retain(|line| line.points.len() > 1);
        ProjectedOptimum { lines, label: self.label.as_deref() }
    }
}

impl ProjectedOptimum<'_> {
    pub fn iter_polylines(&self) -> impl Iterator<Item = &Vec<Point>> {
        self.lines.iter().map(|line| &line.points)
    }

    /// Lightens the region of each tie. On a flat panel, each tie's outline is one ring.
    pub fn fill_ties(&self, canvas: &mut Canvas) {
        for line in self.lines.iter().filter(|line| line.kind == SpanKind::Tie) {
            canvas.fill_shape(build_polygon_path([line.points.clone()]), TIE_FILL);
        }
    }

    pub fn draw_lines(&self, canvas: &mut Canvas) {
        let mut cores = Vec::new();
        for line in &self.lines {
            let path =
                build_polyline_path([simplify_polyline(&line.points, SIMPLIFICATION_TOLERANCE)]);
            if line.is_occluded {
                canvas.stroke_shape(path, OCCLUDED_STROKE);
                continue;
            }
            let width = if line.kind == SpanKind::Tie { OUTLINE_WIDTH } else { LINE_WIDTH };
            let dash = if line.kind == SpanKind::Edge { EDGE_DASH } else { &[] };
            let casing = StrokeStyle::new(ColorRole::Background, width + 2.0 * CASING_WIDTH);
            canvas.stroke_shape(path.clone(), casing);
            cores.push((
                path,
                StrokeStyle { dash, ..StrokeStyle::new(ColorRole::Foreground, width) },
            ));
        }
        // A casing would otherwise cover the end of the line that it continues.
        cores.into_iter().for_each(|(path, stroke)| canvas.stroke_shape(path, stroke));
    }

    /// Labels the longest visible line, counting one on the edge as a fifth of its length.
    pub fn build_callout(&self) -> Option<Callout> {
        let compute_weight = |line: &ProjectedLine| {
            let is_minor = line.kind == SpanKind::Edge || line.is_occluded;
            line.measure_length() * if is_minor { 0.2 } else { 1.0 }
        };
        let line =
            self.lines.iter().max_by(|a, b| compute_weight(a).total_cmp(&compute_weight(b)))?;
        let mut remaining_length = LABEL_FRACTION * line.measure_length();
        let [from, to] = line.points.array_windows().find(|[from, to]| {
            remaining_length -= from.distance(*to);
            remaining_length <= 0.0
        })?;
        Some(Callout {
            anchor_style: CalloutAnchorStyle::AlongLine(*from),
            preferred_direction: Vec2::from_angle((*to - *from).atan2()).turn_90(),
            is_required: false,
            ..Callout::new(*to, self.label?.to_owned())
        })
    }
}
