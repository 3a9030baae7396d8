//! Loss curves against closed forms.

use itertools::{Itertools, izip};
use serde_json::{Value, json};

use crate::harness::{TestDir, assert_contains_all, assert_null_at, is_close};

/// Free within 10 of the actual value. Beyond that, 5 per unit too low and 2 per unit too high.
const TOLERANCE_COST: &str = "'5*pmax(a-p-10,0) + 2*pmax(p-a-10,0)'";

fn run_curves(args: &str) -> Value {
    TestDir::new().run_json(&format!("curves {args} -o f.svg"))
}

/// Returns the `(x, y, slope)` samples of `curve`. A discontinuity is NaN.
fn get_samples(curve: &Value) -> Vec<(f64, f64, f64)> {
    let [x, y, slope] = ["x", "y", "slope"].map(|key| {
        curve[key].as_array().unwrap().iter().map(|value| value.as_f64().unwrap_or(f64::NAN))
    });
    izip!(x, y, slope).collect()
}

fn get_y_at(curve: &Value, target_x: f64) -> f64 {
    get_samples(curve).iter().find(|(x, ..)| *x == target_x).unwrap().1
}

#[test]
fn standard_losses_and_gradients_match_closed_forms() {
    type LossAndGradient = fn(f64) -> (f64, f64);
    let closed_forms: [LossAndGradient; 5] = [
        |r| (r * r, -2.0 * r),
        |r| (r.abs(), -r.signum()),
        |r| (if r.abs() < 1.0 { r * r / 2.0 } else { r.abs() - 0.5 }, -r.clamp(-1.0, 1.0)),
        |r| (r.cosh().ln(), -r.tanh()),
        |r| if r > 0.0 { (0.9 * r, -0.9) } else { (-0.1 * r, 0.1) },
    ];
    let figure = run_curves("mse mae huber log-cosh pinball:0.9 --gradient");
    for (curve, closed_form) in figure["curves"].as_array().unwrap().iter().zip_eq(closed_forms) {
        assert_eq!(get_y_at(curve, 0.0), 0.0);
        for (x, y, slope) in get_samples(curve).into_iter().filter(|(x, ..)| x.abs() > 1e-3) {
            assert!(
                (y - closed_form(x).0).abs() < 1e-9 && (slope - closed_form(x).1).abs() < 1e-5,
                "{}: {x}",
                curve["metric"]
            );
        }
    }
    assert!(!figure["alt"].as_str().unwrap().contains("The actual value is"));
}

#[test]
fn against_actual_holds_the_residual_constant() {
    let curve = &run_curves("rmsle --against actual --miss 1 --range 1:15")["curves"][0];
    assert!(is_close(get_y_at(curve, 2.0), 1.5f64.ln(), 1e-12));
    assert!(is_close(get_y_at(curve, 15.0), (16.0f64 / 15.0).ln(), 1e-12));
    let overprediction = run_curves("bias --against actual --miss -10%");
    assert!(is_close(get_y_at(&overprediction["curves"][0], 10.0), 1.0, 1e-12));
    assert_contains_all(overprediction["alt"].as_str().unwrap(), &["10% too high"]);
}

#[test]
fn curves_with_mixed_units_are_normalized() {
    let mixed = run_curves("mse mape");
    let normalized_at = mixed["normalized_at"].as_f64().unwrap();
    assert_eq!([0, 1].map(|index| get_y_at(&mixed["curves"][index], normalized_at)), [1.0, 1.0]);
    assert_contains_all(
        mixed["alt"].as_str().unwrap(),
        &["The actual value is 10.", "divided by its absolute value"],
    );
    assert_null_at(&run_curves("mape smape"), "/normalized_at");
    assert_eq!(get_y_at(&run_curves("mse --normalize 2")["curves"][0], 1.0), 0.25);
}

#[test]
fn probability_metrics_default_to_the_unclipped_unit_interval() {
    let figure = run_curves("log-loss brier");
    let log_loss = get_samples(&figure["curves"][0]);
    assert_eq!((log_loss[0].0, log_loss[0].1, log_loss[log_loss.len() - 1].0), (0.0, 0.0, 1.0));
    assert!(get_y_at(&figure["curves"][0], 1.0).is_nan());
    assert!(is_close(get_y_at(&figure["curves"][0], 0.5), 2f64.ln(), 1e-12));
    assert_eq!(get_y_at(&figure["curves"][1], 0.5), 0.25);
}

#[test]
fn curve_breaks_at_a_jump_and_gradient_breaks_at_a_kink() {
    let figure = run_curves("'abs(a-p)>1.234' mae");
    let find_breaks = |index: usize, is_break: fn(&(f64, f64, f64)) -> bool| {
        let samples = get_samples(&figure["curves"][index]).into_iter().filter(is_break);
        samples.map(|(x, ..)| (x * 1e3).round() / 1e3).dedup().collect_vec()
    };
    assert_eq!(find_breaks(0, |sample| sample.1.is_nan()), [-1.234, 1.234]);
    assert!(find_breaks(1, |sample| sample.1.is_nan()).is_empty());
    assert_eq!(find_breaks(1, |sample| sample.2.is_nan()), [0.0]);
}

#[test]
fn isolated_point_is_not_connected_to_its_curve() {
    let samples = get_samples(&run_curves("smape --against predicted --at 0")["curves"][0]);
    let steps = samples.array_windows().map(|[previous, next]| (previous.1 - next.1).abs());
    assert!(samples.iter().any(|sample| sample.1 == 0.0) && steps.fold(0.0, f64::max) < 1e-9);
}

#[test]
fn parameter_list_expands_to_metrics_with_shared_limits() {
    let directory = TestDir::with_file("d.csv", "actual,predicted\n0,3\n");
    let scores = &directory.run_json("score d.csv -m huber:0.5,1,2,mae")["models"][0]["scores"];
    assert_eq!(*scores, json!({"huber:0.5": 1.375, "huber:1": 2.5, "huber:2": 4.0, "mae": 3.0}));
    let slices = directory.run_json("slice huber:0.5,1,2 mape -o f.svg");
    let limits =
        slices["panels"].as_array().unwrap().iter().map(|panel| &panel["limits"]).collect_vec();
    assert!(limits[..3].iter().all_equal() && limits[2] != limits[3]);
    assert_contains_all(&directory.read_text("f.svg"), &["Huber (δ = 0.5)", "a = 5"]);
}

#[test]
fn inapplicable_options_are_rejected() {
    let directory = TestDir::new();
    for (args, cause) in [
        ("--miss 2", "--against actual"),
        ("--against actual --at 2", "--at has no effect"),
        ("--normalize 0", "cannot be scaled"),
        ("--mark 9", "outside the range"),
        ("--against actual --miss 0", "perfect prediction"),
    ] {
        directory.assert_fails(&format!("curves mae {args}"), 2, &[cause]);
    }
}

fn get_x_range(args: &str) -> (f64, f64) {
    let samples = get_samples(&run_curves(args)["curves"][0]);
    (samples[0].0, samples[samples.len() - 1].0)
}

#[test]
fn default_range_shows_kinks_tolerances_and_minima() {
    for (args, features) in [
        (TOLERANCE_COST.to_owned(), &[-10.0, 10.0][..]),
        (format!("{TOLERANCE_COST} --at 1000"), &[-10.0, 10.0]),
        (format!("{TOLERANCE_COST} --against predicted --at 5"), &[-5.0, 15.0]),
        (format!("{TOLERANCE_COST} --against actual"), &[100.0]),
        (format!("{TOLERANCE_COST} --against actual --miss 1%"), &[1000.0]),
        ("'pmax(abs(a-p)-10,0)/a'".to_owned(), &[-10.0, 10.0]),
        ("'abs(p/a-1)>0.02' --against actual".to_owned(), &[50.0]),
        ("'abs(a-p)>0.01'".to_owned(), &[-0.01, 0.01]),
        ("'floor(abs(a-p)/50)'".to_owned(), &[-50.0, 50.0]),
        ("'(a-p-20)^2'".to_owned(), &[20.0]),
        ("'2*huber:40'".to_owned(), &[-40.0, 40.0]),
        ("huber:0.01".to_owned(), &[-0.01, 0.01]),
    ] {
        let (lo, hi) = get_x_range(&args);
        let positions = features.iter().map(|x| (x - lo) / (hi - lo)).collect_vec();
        let is_inside = positions.iter().all(|position| (0.2..0.8).contains(position));
        let is_separated = positions.array_windows().all(|[a, b]| b - a > 0.2);
        assert!(is_inside && is_separated, "{args}: {lo} to {hi}");
    }
}

#[test]
fn default_range_is_standard_where_it_shows_the_shape() {
    for (args, expected) in [
        ("mse mae huber log-cosh pinball:0.01", (-3.0, 3.0)),
        ("huber:10 --against predicted", (-20.0, 40.0)),
        ("huber --against actual", (1.0, 15.0)),
        ("mape huber:0.1", (-10.0, 10.0)),
        ("'abs(a-p)/pmax(abs(p),1e-9)'", (-10.0, 10.0)),
        ("'abs(a-p)>0.01' --mark 2", (-3.0, 3.0)),
    ] {
        assert_eq!(get_x_range(args), expected, "{args}");
    }
}

#[test]
fn jump_between_different_gradients_is_not_connected() {
    let samples = get_samples(&run_curves("'ifelse(a-p > 1, 3, abs(a-p))'")["curves"][0]);
    let steps = samples.array_windows().map(|[previous, next]| (previous.1 - next.1).abs());
    assert!(steps.fold(0.0, f64::max) < 0.1);
}

/// Returns the approximate luminance of each series' colour in an HTML page: `[light, dark]`.
fn get_series_luminances(args: &str, series_count: usize) -> [Vec<f64>; 2] {
    let directory = TestDir::new();
    directory.run_ok(&format!("{args} -o f.html"));
    let html = directory.read_text("f.html");
    [0, 1].map(|theme_index| {
        let luminances = (0..series_count).map(|index| {
            let hex = html.split(&format!("--series{index}:#")).nth(1 + theme_index).unwrap();
            let [red, green, blue] = [0, 2, 4]
                .map(|start| f64::from(u8::from_str_radix(&hex[start..start + 2], 16).unwrap()));
            0.299 * red + 0.587 * green + 0.114 * blue
        });
        luminances.collect()
    })
}

#[test]
fn ordered_family_gets_lighter_with_its_parameter_in_both_themes() {
    for (args, expected_order) in [
        ("curves pinball:0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9", &[0, 1, 2, 3, 4, 5, 6, 7, 8][..]),
        ("curves huber:2,0.5,1 mae", &[1, 2, 0]),
        ("rewards pinball:0.9,0.1,0.5 --values 1,2,4,8,9", &[1, 2, 0]),
        ("slice mae --at 1,3,5,7", &[0, 1, 2, 3]),
    ] {
        for luminances in get_series_luminances(args, expected_order.len()) {
            let is_ascending =
                expected_order.array_windows().all(|[a, b]| luminances[*a] < luminances[*b]);
            assert!(is_ascending, "{args}: {luminances:?}");
        }
    }
}

#[test]
fn ten_curves_have_distinct_colors_and_dash_patterns() {
    let directory = TestDir::new();
    let formulas = (1..=10).map(|factor| format!("'{factor}*mae'")).join(" ");
    directory.run_ok(&format!("curves {formulas} -o f.svg"));
    let svg = directory.read_text("f.svg");
    let dashes = svg.split("stroke-dasharray=\"").skip(1).map(|rest| rest.split('"').next());
    // The first curve is solid.
    assert_eq!(dashes.unique().count(), 9);
    let [luminances, _] = get_series_luminances(&format!("curves {formulas}"), 10);
    assert!(luminances.iter().map(|luminance| luminance.to_bits()).all_unique());
}
