//! Automatic levels, ticks and heights: coarse grids, regions of exactly zero, and cut-off peaks.

use itertools::Itertools;
use serde_json::json;

use crate::harness::{TestDir, to_numbers};
use crate::raster::RenderedFigure;
use crate::styling::extract_text_lines;

/// Returns the lines of text in the figure that `args` draws, joined by `|`.
fn extract_text(args: &str) -> String {
    format!("|{}|", extract_text_lines(args).join("|"))
}

#[test]
fn coarse_heatmap_has_an_even_key_and_a_color_for_each_error() {
    let figure = RenderedFigure::render("heatmap mae --range 1:5:1");
    assert_eq!(figure.panel["limits"], json!([0.0, 4.0]));
    let levels = to_numbers(&figure.panel["levels"]);
    assert!(levels.array_windows().map(|[a, b]| b - a).all_equal(), "{levels:?}");
    assert!([2.0, 3.0, 4.0, 5.0].map(|p| figure.get_color_at(1.0, p)).iter().all_unique());
}

#[test]
fn infinite_cell_differs_from_the_highest_finite_one() {
    let figure = RenderedFigure::render("heatmap mape --range 0:2:1");
    let [half, whole, infinite] =
        [(2.0, 1.0), (1.0, 2.0), (0.0, 1.0)].map(|(a, p)| figure.get_color_at(a, p));
    for (a, b) in [(half, whole), (whole, infinite)] {
        let distance: u32 = std::iter::zip(a, b).map(|(a, b)| u32::from(a.abs_diff(b))).sum();
        assert!(distance > 100, "{a:?} and {b:?}");
    }
}

#[test]
fn ticks_of_a_coarse_grid_are_its_values() {
    for (args, expected) in [
        ("heatmap mae --range 1:5:1", "|1|2|3|4|5|"),
        ("heatmap mae --range 3:17:7", "|3|10|17|"),
        ("contour mae --range 3:17:7", "|3|10|17|"),
        ("heatmap mae --range 1:1000 --scale log --points 4", "|1|10|100|1,000|"),
        ("heatmap mae --range 0:10 --points 4", "|0.00|3.33|6.67|10.00|"),
    ] {
        let text = extract_text(&format!("{args} --hide key,labels"));
        // Each axis has the ticks once.
        assert_eq!(text.matches(expected.trim_end_matches('|')).count(), 2, "{args}: {text}");
    }
}

#[test]
fn region_of_exactly_zero_has_its_own_band_on_both_sides_of_the_diagonal() {
    let cost = "'5*pmax(a-p-10,0) + 2*pmax(p-a-10,0)' --range 0:50 --hide labels --no-diagonal";
    for args in ["contour --style bands", "contour --style bands --signed", "heatmap"] {
        let figure = RenderedFigure::render(&format!("{args} {cost}"));
        let get_color = |residual: f64| figure.get_color_at(25.0, 25.0 - residual);
        assert_eq!(get_color(-9.7), get_color(9.7), "{args}");
        assert_ne!(get_color(9.7), get_color(10.3), "{args}");
        assert_ne!(get_color(-9.7), get_color(-10.3), "{args}");
        let levels = to_numbers(&figure.panel["levels"]);
        assert!(levels.iter().all(|level| level.fract() == 0.0), "{levels:?}");
        assert!(levels.is_sorted_by(|a, b| a < b), "{levels:?}");
    }
}

#[test]
fn surface_is_cut_off_only_at_a_peak_that_would_flatten_the_rest() {
    // The highest Huber loss over 0 to 15 is δ(15 − δ/2).
    for (metric, max_error) in [("huber:3", 40.5), ("huber:5", 62.5)] {
        let args = format!("surface {metric}");
        assert!(!extract_text(&args).contains("cut off"), "{metric}");
        let levels = to_numbers(&TestDir::new().run_json(&args)["panels"][0]["levels"]);
        assert!(levels.array_windows().map(|[a, b]| b - a).all_equal(), "{levels:?}");
        assert!(levels[levels.len() - 1] >= max_error, "{levels:?}");
    }
    assert!(!extract_text("surface mse").contains("cut off"));
    for args in ["mape", "'exp(abs(a-p))'", "'1/(a-p)'", "mae --limits 0:5"] {
        assert!(extract_text(&format!("surface {args}")).contains("Heights are cut off"), "{args}");
    }
}

#[test]
fn lines_with_corners_are_called_piecewise_straight() {
    let text = extract_text("compare 'abs(a-p)/pmax(a,5)' mae");
    assert!(text.contains("|Lines are piecewise straight|"), "{text}");
}
