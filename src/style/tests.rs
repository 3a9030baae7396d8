//! Properties of the automatic colour scale on coarse grids.

use itertools::Itertools;
use palette::color_difference::EuclideanDistance;
use palette::{FromColor, Lab, Srgb};
use proptest::prelude::*;
use proptest::sample::select;

use super::{ColorScale, NumberFormat, Outside, Palette, Rgb};
use crate::contour::{COARSE_LEVEL_COUNT, ContourLevels, DEFAULT_LEVEL_COUNT, SurfaceStats};
use crate::error::{Metric, catalogue};
use crate::grid::{Grid2d, Range, Scale, ScaledAxis, SurfaceGrid};

/// A CIE76 difference of 2.3 is just noticeable, so this is three times that.
const MIN_CLEAR_COLOR_DIFFERENCE: f32 = 7.0;

const FORMULAS: [&str; 9] = [
    "5*pmax(a-p-2,0) + 2*pmax(p-a-2,0)",
    "abs(a-p) > 1",
    "floor(abs(a-p)/2)",
    "abs(a-p)^3",
    "abs(a-p)/pmax(a,5)",
    "1/(a-p)",
    "exp(abs(a-p)/(abs(a)+1))",
    "100 + abs(a-p)",
    "ifelse(a > p, 10 + a - p, 0)",
];

fn arbitrary_metric() -> impl Strategy<Value = Metric> {
    let names = catalogue::list_definitions().map(|definition| definition.name);
    let metrics = names.chain(FORMULAS).map(|text| text.parse::<Metric>().unwrap());
    select(metrics.filter(|metric| metric.validate_has_surface().is_ok()).collect_vec())
}

/// An axis of 2 to 12 values, in units of its step.
fn arbitrary_axis() -> impl Strategy<Value = (f64, u32)> {
    (select(vec![-3.0, 0.0, 1.0, 10.0]), 2..=12_u32)
}

fn build_axis((start, count): (f64, u32), step: f64) -> ScaledAxis {
    let range = Range::new(start * step, (start + f64::from(count - 1)) * step, None).unwrap();
    ScaledAxis::new(range, Scale::Linear, Some(count as usize)).unwrap()
}

fn compute_color_difference(a: Rgb, b: Rgb) -> f32 {
    let [a, b]: [Lab; 2] =
        [a, b].map(|color| Lab::from_color(Srgb::from(color.0).into_format::<f32>()));
    a.distance(b)
}

proptest! {
    #![proptest_config(crate::make_proptest_config(600))]

    #[test]
    fn coarse_heatmap_colors_are_ordered_distinct_and_in_the_key(
        metric in arbitrary_metric(),
        x in arbitrary_axis(),
        y in arbitrary_axis(),
        step in select(vec![0.05, 0.5, 1.0, 20.0]),
    ) {
        let grid = Grid2d { x: build_axis(x, step), y: build_axis(y, step) };
        let stats = SurfaceStats::from_heatmap_cells(&metric, &grid);
        let (lo, hi) = stats.finite_range.unwrap_or_default();
        prop_assume!(lo < hi && stats.constant_value().is_none());
        let count = if stats.step_values.is_empty() { COARSE_LEVEL_COUNT } else { DEFAULT_LEVEL_COUNT };
        let levels = ContourLevels::choose_automatic_levels(&stats, count);

        let shown_levels = levels.list_displayed_levels();
        let cells = SurfaceGrid::new(&metric, grid.x.generate_samples(), grid.y.generate_samples());
        let errors = cells.values.into_iter().filter(|error| !error.is_nan());
        let errors = errors.sorted_by(f64::total_cmp).dedup().collect_vec();
        let magnitudes = errors.iter().map(|error| error.abs()).filter(|error| *error > 0.0);
        let min_magnitude = magnitudes.fold(f64::INFINITY, f64::min);
        let is_plausible = |level: &f64| {
            (lo - (hi - lo)..=hi + (hi - lo)).contains(level)
                && (*level == 0.0 || level.abs() >= min_magnitude.min(hi - lo) / 100.0)
        };
        prop_assert!(shown_levels.iter().all(is_plausible), "{shown_levels:?}");
        prop_assert!(lo < 0.0 || shown_levels[0] >= 0.0, "{shown_levels:?}");
        // Only an infinite cell is beyond the key.
        prop_assert_eq!(levels.extends_above, stats.has_positive_infinity);
        prop_assert_eq!(levels.extends_below, stats.has_negative_infinity);

        let is_signed = lo < 0.0 || stats.has_negative_infinity;
        let palette = Palette::default_for_surface(is_signed);
        let scale = ColorScale::new(levels, NumberFormat::Plain, palette, is_signed, false, Outside::Clamp);
        prop_assert!(errors.iter().map(|error| scale.find_color_index(*error)).is_sorted());
        let table = scale.build_color_table();
        let get_color = |error: f64| table[usize::from(scale.find_color_index(error))];
        for [&lower, &upper] in errors.iter().array_combinations() {
            // Values past 10³⁰⁰ count as infinite.
            if upper - lower >= (hi - lo) / 5.0 && lower <= hi && upper >= lo {
                let difference = compute_color_difference(get_color(lower), get_color(upper));
                prop_assert!(
                    difference >= MIN_CLEAR_COLOR_DIFFERENCE,
                    "{lower} and {upper} differ by {difference} on {shown_levels:?}"
                );
            }
        }
    }
}
