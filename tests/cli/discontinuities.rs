//! Rendering of step functions, poles and constant surfaces.

use itertools::Itertools;
use serde_json::json;

use crate::harness::{TestDir, assert_contains_all, to_numbers};
use crate::raster::RenderedFigure;

#[test]
fn each_step_of_a_formula_has_a_distinct_color() {
    let directory = TestDir::with_file("f.csv", "actual,pred\n0.5,1\n1,0.5\n");
    for kind in ["contour", "heatmap", "diagnose f.csv --range 0:15 -m"] {
        let threshold = RenderedFigure::render_in(
            &directory,
            &format!("{kind} 'abs(p/a-1)>0.1' --no-diagonal"),
        );
        assert_ne!(
            threshold.get_color_at(10.0, 10.5),
            threshold.get_color_at(10.0, 12.0),
            "{kind}"
        );
        assert_eq!(threshold.get_color_at(10.0, 7.0), threshold.get_color_at(10.0, 12.0), "{kind}");
    }
    let step_function = RenderedFigure::render("contour 'floor(abs(a-p)/3)'");
    assert!(
        (0..5)
            .map(|step| step_function.get_color_at(0.5, 2.0 + 3.0 * f64::from(step)))
            .all_unique()
    );
    let mixed =
        RenderedFigure::render("contour 'ifelse(a-p > 6, 20, ifelse(a-p > 3, 10, abs(a-p)/15))'");
    assert_ne!(mixed.get_color_at(14.0, 10.0), mixed.get_color_at(14.0, 2.0));

    let surface = RenderedFigure::render("surface 'abs(p/a-1)>0.1' --palette '#0000ff,#ff0000'");
    let counts = surface.iter_panel_pixels().counts();
    assert!(counts[&[0, 0, 255, 255]] > 1000 && counts[&[255, 0, 0, 255]] > 1000);
}

#[test]
fn focus_is_reported_only_for_converging_isolines() {
    let converging_at = |a: f64, p: f64| json!({"shape": "converging", "focus": [a, p]});
    let straight = json!({"shape": "straight", "focus": null});
    for (args, expected) in [
        ("'abs(a-p)/(a+5)' --range -10:10", converging_at(-5.0, -5.0)),
        ("mape --range -10:10", converging_at(0.0, 0.0)),
        ("mape --range 100:101", converging_at(0.0, 0.0)),
        ("rmsle --range 0:1e12", converging_at(-1.0, -1.0)),
        ("'abs(p/a-1)>0.1'", converging_at(0.0, 0.0)),
        ("mae --range 100:101 --scale log", straight.clone()),
        ("'abs(a-7) + abs(p-7)'", straight),
        ("'(a-7)^2 + (p-7)^2'", json!({"shape": "curved", "focus": null})),
    ] {
        let output = TestDir::new().run_json(&format!("contour {args} -o f.svg"));
        assert_eq!(output["panels"][0]["lines"], expected, "{args}");
    }
}

/// Returns the y values at which a slice's blue curve crosses the pixel column at `predicted`.
fn find_curve_crossings(rendered: &RenderedFigure, predicted: f64) -> Vec<f64> {
    let [bounds, x_range, y_range] =
        ["box", "predicted", "limits"].map(|key| to_numbers(&rendered.panel[key]));
    let x = bounds[0] + bounds[2] * (predicted - x_range[0]) / (x_range[1] - x_range[0]);
    let is_blue = |y: &u32| {
        let [red, _, blue, _] = rendered.image.get_pixel(x, bounds[1] + f64::from(*y));
        blue > red.saturating_add(60)
    };
    let rows = (0..bounds[3] as u32).filter(is_blue);
    rows.map(|y| y_range[1] - (y_range[1] - y_range[0]) * f64::from(y) / bounds[3]).collect()
}

#[test]
fn slice_breaks_at_poles_and_jumps_and_reaches_narrow_minima() {
    assert_eq!(
        find_curve_crossings(&RenderedFigure::render("slice 'abs(a-p)/(p-5.03)' --at 8"), 5.03),
        [0.0; 0]
    );
    let jump = find_curve_crossings(&RenderedFigure::render("slice 'p > 5.03' --at 8"), 5.03);
    assert!(jump.iter().all(|y| !(0.05..0.95).contains(y)), "{jump:?}");
    for formula in ["abs(p - sqrt(26))^0.2", "pmin(1, 1e4 * abs(p - 5.099))"] {
        let crossings = find_curve_crossings(
            &RenderedFigure::render(&format!("slice '{formula}' --at 8")),
            26f64.sqrt(),
        );
        assert!(crossings.iter().any(|y| *y < 0.02), "{formula}: {crossings:?}");
    }
}

#[test]
fn explicit_levels_fix_band_colors_regardless_of_error_range() {
    for flags in ["--breaks 2,4,8,12,16", "--limits 0:16"] {
        let [unscaled, scaled] = ["mae", "1.1*mae"].map(|metric| {
            RenderedFigure::render(&format!("contour '{metric}' {flags} --style bands"))
        });
        for residual in [1.0, 3.0, 6.5, 8.5, 12.3] {
            assert_eq!(
                unscaled.get_color_at(14.0, 14.0 - residual),
                scaled.get_color_at(14.0, 14.0 - residual),
                "{flags}"
            );
        }
    }
}

#[test]
fn constant_or_undefined_surface_is_annotated() {
    let zero_formula = "'rmsle - abs(log(p+1)-log(a+1))'";
    let directory = TestDir::new();
    for (args, expected) in [
        (format!("contour {zero_formula}"), "The error is 0 throughout."),
        (format!("surface {zero_formula}"), "The error is 0 throughout."),
        (format!("heatmap {zero_formula}"), "The error is 0 throughout."),
        (format!("compare mae {zero_formula}"), "The error is 0 throughout."),
        ("contour mae --breaks 100,200".to_owned(), "No level lies between"),
        ("slice 'log(-1-p)'".to_owned(), "undefined throughout"),
    ] {
        directory.run_ok(&format!("{args} --alt '' -o f.svg"));
        assert_contains_all(&directory.read_text("f.svg"), &[expected]);
    }
    let rendered = RenderedFigure::render(&format!("contour {zero_formula} --no-diagonal"));
    assert!((1..29).map(|step| rendered.get_color_at(f64::from(step) / 2.0, 7.3)).all_equal());
    assert!(
        to_numbers(&RenderedFigure::render("contour '1e-20 * (a-p)'").panel["levels"]).len() > 7
    );
}

#[test]
fn jump_endpoint_is_filled_only_where_its_value_is_attained() {
    // In floating point, 11/10 − 1 exceeds 0.1 and 1 − 9/10 does not.
    for (formula, predictions, attained, limit) in [
        ("abs(p/a-1) > 0.1", &[9.0, 11.0][..], 0.0, 1.0),
        ("abs(p/a-1) >= 0.1", &[9.0, 11.0], 1.0, 0.0),
        ("floor(p/8)", &[8.0], 1.0, 0.0),
        ("a != p", &[10.0], 0.0, 1.0),
    ] {
        for kind in ["slice --hide marks", "curves --against predicted"] {
            let args = format!("{kind} '{formula}' --at 10 --range 5:15 --limits -1:2");
            let rendered = RenderedFigure::render(&args);
            let bounds = to_numbers(&rendered.panel["box"]);
            for predicted in predictions {
                // The default figure has 2.3 pixels per unit, and a marker's radius is 3.6 units.
                let is_blue = |error: f64, y_offset: f64| {
                    let x = bounds[0] + bounds[2] * (predicted - 5.0) / 10.0;
                    let y = bounds[1] + bounds[3] * (2.0 - error) / 3.0;
                    let [red, _, blue, _] = rendered.image.get_pixel(x, y + y_offset);
                    blue > red.saturating_add(60)
                };
                assert!(is_blue(attained, 0.0) && is_blue(attained, 6.5), "{args}");
                assert!(!is_blue(limit, 0.0) && is_blue(limit, 6.5), "{args}");
            }
        }
    }
}
