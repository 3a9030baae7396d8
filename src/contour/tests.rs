use itertools::{Itertools, iproduct};
use kurbo::{Point, Shape};
use proptest::prelude::*;
use proptest::sample::select;

use super::{
    ContourLevels, DEFAULT_LEVEL_COUNT, FieldPoint, LineShape, SurfaceMesh, SurfaceStats,
    TracedContour, compute_distance_to_segment, trace_contours,
};
use crate::error::{Metric, catalogue};
use crate::grid::{Grid2d, ScalarField, Scale, ScaledAxis};
use crate::numeric::decimal::round_to_significant_digits;

const PANEL_WIDTH_PIXELS: f64 = 1200.0;

fn make_grid(x_limits: (f64, f64), y_limits: (f64, f64), scale: Scale) -> Grid2d {
    let [x, y] = [x_limits, y_limits].map(|(lo, hi)| ScaledAxis::from_bounds(lo, hi, scale));
    Grid2d { x, y }
}

fn make_square_grid(lo: f64, hi: f64) -> Grid2d {
    make_grid((lo, hi), (lo, hi), Scale::Linear)
}

fn trace_field(field: &dyn ScalarField, grid: &Grid2d, level: f64) -> TracedContour {
    let mesh = SurfaceMesh::new(field, grid, 300, 301);
    trace_contours(field, &mesh, &[level], PANEL_WIDTH_PIXELS).unwrap().remove(0)
}

fn trace_level(metric: &str, grid: &Grid2d, level: f64) -> TracedContour {
    trace_field(&metric.parse::<Metric>().unwrap(), grid, level)
}

fn compute_stats(metric: &str, grid: &Grid2d) -> SurfaceStats {
    SurfaceStats::from_surface(&metric.parse::<Metric>().unwrap(), grid)
}

fn compute_pixel_distance(contour: &TracedContour, point: Point) -> f64 {
    let segments = contour.isolines.iter().flat_map(|line| line.iter().tuple_windows());
    let distances = segments.map(|(from, to)| compute_distance_to_segment(point, *from, *to));
    distances.fold(f64::INFINITY, f64::min) * PANEL_WIDTH_PIXELS
}

fn contains_point(contour: &TracedContour, point: Point) -> bool {
    let edges = contour.rings.iter().flat_map(|ring| ring.iter().circular_tuple_windows());
    let crossed_edges = edges.filter(|(from, to): &(&Point, &Point)| {
        (from.y > point.y) != (to.y > point.y)
            && point.x < from.lerp(**to, (point.y - from.y) / (to.y - from.y)).x
    });
    crossed_edges.count() % 2 == 1
}

#[test]
fn isolines_match_closed_forms_within_half_a_pixel_on_every_scale() {
    type ClosedFormBranches = fn(f64) -> [f64; 2];
    let cases: [(&str, f64, ClosedFormBranches); 4] = [
        ("mae", 2.0, |a| [a - 2.0, a + 2.0]),
        ("mape", 0.5, |a| [0.5 * a, 1.5 * a]),
        ("smape", 1.0, |a| [a / 3.0, 3.0 * a]),
        ("rmsle", 2f64.ln(), |a| [(1.0 + a) / 2.0 - 1.0, (1.0 + a) * 2.0 - 1.0]),
    ];
    let grids = [
        make_square_grid(0.0, 15.0),
        make_grid((0.0, 40.0), (3.0, 11.0), Scale::Linear),
        make_grid((0.01, 100.0), (0.01, 100.0), Scale::Log),
        make_grid((0.0, 100.0), (0.0, 100.0), Scale::Log1p),
    ];
    for ((metric, level, branches), grid) in iproduct!(cases, grids) {
        let contour = trace_level(metric, &grid, level);
        assert_eq!(contour.isolines.len(), 2, "{metric} on {grid:?}");
        for actual in (1..1000).map(|step| grid.x.denormalize(f64::from(step) / 1000.0)) {
            for predicted in branches(actual).into_iter().filter(|p| grid.y.contains(*p)) {
                let distance = compute_pixel_distance(&contour, grid.normalize(actual, predicted));
                assert!(
                    distance < 0.5,
                    "{metric} is {distance} pixels off at {actual}, {predicted}"
                );
            }
        }
    }
}

#[test]
fn circle_is_one_closed_isoline_around_a_hole() {
    let contour = trace_level("(a-1)^2 + (p-1)^2", &make_square_grid(-1.0, 3.0), 1.0);
    let [line] = &contour.isolines[..] else { panic!("{} lines", contour.isolines.len()) };
    assert_eq!(line.first(), line.last());
    let circle = kurbo::Circle::new((0.5, 0.5), 0.25);
    assert!(
        line.iter()
            .all(|point| (point.distance(circle.center) - 0.25).abs() * PANEL_WIDTH_PIXELS < 0.5)
    );
    let length: f64 = line.iter().tuple_windows().map(|(from, to)| from.distance(*to)).sum();
    assert!((length / circle.perimeter(1e-9) - 1.0).abs() < 1e-3);
    assert!(
        !contains_point(&contour, circle.center) && contains_point(&contour, Point::new(0.1, 0.1))
    );
}

#[test]
fn saddle_branches_stay_disconnected() {
    for level in [0.001, -0.001] {
        let contour = trace_level("a * p", &make_square_grid(-1.0, 1.3), level);
        assert_eq!(
            (contour.isolines.len(), contains_point(&contour, Point::new(1.0 / 2.3, 1.0 / 2.3))),
            (2, level < 0.0)
        );
    }
}

#[test]
fn isolines_avoid_undefined_region_and_pole_exceeds_every_level() {
    let grid = make_square_grid(-3.0, 3.0);
    let contour = trace_level("rmsle", &grid, 1.0);
    let domain_boundary = grid.x.normalize(-1.0) - 0.5 / PANEL_WIDTH_PIXELS;
    assert!(
        contour
            .isolines
            .iter()
            .flatten()
            .all(|point| point.x > domain_boundary && point.y > domain_boundary)
    );
    assert!(
        contains_point(&contour, grid.normalize(-0.99, 2.0))
            && !contains_point(&contour, grid.normalize(-1.01, 2.0))
    );
}

/// The field x² + y², which is neither a catalogue entry nor a formula.
struct Paraboloid;

impl ScalarField for Paraboloid {
    fn evaluate(&self, x: &[f64], y: &[f64], values: &mut [f64]) {
        for (x, y, value) in itertools::izip!(x, y, values) {
            *value = x * x + y * y;
        }
    }

    fn singular_values(&self) -> &[f64] {
        &[]
    }

    fn may_have_plateaus(&self) -> bool {
        false
    }
}

#[test]
fn custom_field_is_traced_as_circles() {
    let grid = make_grid((-4.0, 4.0), (-3.0, 9.0), Scale::Linear);
    for radius in [0.5, 1.0, 2.5] {
        let contour = trace_field(&Paraboloid, &grid, radius * radius);
        let [isoline] = &contour.isolines[..] else { panic!("expected one isoline") };
        assert_eq!(isoline.first(), isoline.last());
        for point in isoline {
            let distance = grid.x.denormalize(point.x).hypot(grid.y.denormalize(point.y));
            assert!((distance - radius).abs() < 1e-3, "expected {radius}, got {distance}");
        }
        for angle in (0..360).map(|degrees| f64::from(degrees).to_radians()) {
            let expected = grid.normalize(radius * angle.cos(), radius * angle.sin());
            assert!(compute_pixel_distance(&contour, expected) < 0.5, "{radius} at {angle}");
        }
    }
    let shape = LineShape::classify_contours(&Paraboloid, &grid, &[1.0, 4.0]);
    assert_eq!(shape, Ok(Some(LineShape::Curved)));
    let stats = SurfaceStats::from_surface(&Paraboloid, &grid);
    assert_eq!(stats.min_point, Some(FieldPoint { x: 0.0, y: 0.0, value: 0.0 }));
    assert_eq!(stats.finite_range, Some((0.0, 97.0)));
}

fn choose_default_levels(metric: &str, grid: &Grid2d) -> ContourLevels {
    ContourLevels::choose_automatic_levels(&compute_stats(metric, grid), DEFAULT_LEVEL_COUNT)
}

#[test]
fn levels_extend_only_where_values_exceed_limits() {
    let stats = compute_stats("bias", &make_square_grid(0.0, 5.0));
    let compute_extensions = |limits| {
        let levels = ContourLevels::from_limits(&stats, limits, DEFAULT_LEVEL_COUNT);
        (levels.extends_below, levels.extends_above)
    };
    let expected = [(false, false), (true, false), (false, true)];
    assert_eq!([(-5.0, 5.0), (-4.9, 9.0), (-9.0, 4.9)].map(compute_extensions), expected);
    assert!(choose_default_levels("mape", &make_square_grid(0.0, 15.0)).extends_above);
}

#[test]
fn constant_surface_has_one_level_and_rounding_error_adds_no_negative_level() {
    assert_eq!(choose_default_levels("3 + 0*a", &make_square_grid(0.0, 15.0)).bounds, [3.0]);
    assert_eq!(
        choose_default_levels("a^2 - 2*a*p + p^2", &make_square_grid(0.1, 15.0)).bounds[0],
        0.0
    );
}

#[test]
fn few_levels_divide_the_surface_and_many_levels_are_round() {
    for (metric, count) in iproduct!(["mae", "rmsle", "mape", "bias"], 1..4) {
        let stats = compute_stats(metric, &make_square_grid(0.0, 15.0));
        let levels = ContourLevels::choose_automatic_levels(&stats, count);
        assert!(stats.compute_max_band_fraction(&levels.bounds) < 0.9, "{metric}: {levels:?}");
    }
    let stats = compute_stats("exp(a)", &make_square_grid(0.0, 3000.0));
    let bounds = ContourLevels::choose_automatic_levels(&stats, 60).bounds;
    assert!(
        bounds.iter().all(|level| *level == round_to_significant_digits(*level, 3)),
        "{bounds:?}"
    );
}

fn builtin_metric_strategy() -> impl Strategy<Value = &'static str> {
    select(
        catalogue::list_point_metric_names()
            .filter(|name| {
                let metric: Metric = name.parse().unwrap();
                metric.validate_has_surface().is_ok() && !metric.properties().has_probability_domain
            })
            .collect_vec(),
    )
}

fn axis_limits_strategy() -> impl Strategy<Value = (f64, f64)> {
    (-5.0..5.0, 11.0..40.0)
}

proptest! {
    #![proptest_config(crate::make_proptest_config(150))]

    #[test]
    fn narrow_valley_stays_connected(
        x_limits in axis_limits_strategy(),
        y_limits in axis_limits_strategy(),
        exponent in 0..9i32,
    ) {
        let grid = make_grid(x_limits, y_limits, Scale::Linear);
        let contour = trace_level("mae", &grid, 10f64.powi(-exponent));
        prop_assert_eq!((contour.rings.len(), contour.isolines.len()), (2, 2));
    }

    #[test]
    fn region_contains_points_at_or_above_level(
        name in builtin_metric_strategy(),
        x_limits in axis_limits_strategy(),
        y_limits in axis_limits_strategy(),
        level in 0.05..5f64,
    ) {
        let metric: Metric = name.parse()?;
        let grid = make_grid(x_limits, y_limits, Scale::Linear);
        let contour = trace_field(&metric, &grid, level);
        let is_above = |x, y| metric.at(grid.x.denormalize(x), grid.y.denormalize(y)) >= level;
        let offsets = [-0.5, 0.0, 0.5].map(|pixels| pixels / PANEL_WIDTH_PIXELS);
        for (x, y) in iproduct!(1..20, 1..20).map(|(x, y)| (x as f64 / 20.01, y as f64 / 19.97)) {
            if iproduct!(offsets, offsets).map(|(dx, dy)| is_above(x + dx, y + dy)).all_equal() {
                let is_contained = contains_point(&contour, Point::new(x, y));
                prop_assert_eq!(is_contained, is_above(x, y), "{} {}", x, y);
            }
        }
    }

    #[test]
    fn levels_are_ascending_and_round_with_distinct_labels(
        name in builtin_metric_strategy(),
        exponent in -9..12,
    ) {
        let grid = make_square_grid(0.0, 7.0 * 10f64.powi(exponent));
        let bounds = choose_default_levels(name, &grid).bounds;
        let is_round = |level: &f64| *level == round_to_significant_digits(*level, 3);
        prop_assert!((7..=15).contains(&bounds.len()), "{bounds:?}");
        prop_assert!(bounds.is_sorted_by(|a, b| a < b));
        prop_assert!(bounds[0] >= 0.0 || name.parse::<Metric>()?.is_signed());
        prop_assert!(bounds.iter().all(is_round), "{bounds:?}");
        prop_assert!(crate::style::NumberFormat::Plain.format_labels(&bounds).iter().all_unique());
    }
}
