//! `curves`, `slice` and `rewards` with variables, against closed forms.

use std::f64::consts::{LN_2, PI};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{TestDir, assert_close, assert_contains_all, assert_null_at};

const COST: &str = "'cost = under*pmax(a-p-band,0) + pmax(p-a-band,0)'";
const NLL: &str = "'nll = log(s) + (a-p)^2/(2*s^2)'";
const PROFIT: &str = "'profit = price*pmin(a,p) - 3*p' --maximize profit --dist uniform:0,100";

/// Returns the JSON and the SVG of a figure.
fn draw_figure(args: &str) -> (Value, String) {
    let directory = TestDir::new();
    let figure = directory.run_json(&format!("{args} --text editable -o f.svg"));
    (figure, directory.read_text("f.svg"))
}

fn get_alt_text(figure: &Value) -> &str {
    figure["alt"].as_str().unwrap()
}

/// Returns the `(x, value)` samples of the column `key` of `curve`, apart from its breaks.
fn get_samples(curve: &Value, key: &str) -> Vec<(f64, f64)> {
    let [x, values] = ["x", key].map(|key| curve[key].as_array().unwrap());
    x.iter().zip(values).filter_map(|(x, value)| x.as_f64().zip(value.as_f64())).collect()
}

#[track_caller]
fn assert_curve(curve: &Value, key: &str, closed_form: impl Fn(f64) -> f64) {
    let samples = get_samples(curve, key);
    assert!(samples.len() > 100);
    for (x, value) in samples {
        let expected = closed_form(x);
        let tolerance = 1e-6 * expected.abs().max(1.0);
        assert!((value - expected).abs() < tolerance, "at {x}: expected {expected}, got {value}");
    }
}

fn get_x_range(curve: &Value) -> (f64, f64) {
    get_samples(curve, "y").into_iter().map(|(x, _)| x).minmax().into_option().unwrap()
}

fn find_best(args: &str) -> Value {
    draw_figure(&format!("rewards {args}")).0["best"][0].clone()
}

#[test]
fn family_has_a_curve_for_each_value_and_shows_its_kinks() {
    let (figure, svg) = draw_figure(&format!("curves {COST} --set under=5 --set band=0,10,20"));
    for (curve, band) in figure["curves"].as_array().unwrap().iter().zip_eq([0.0, 10.0, 20.0]) {
        assert_curve(curve, "y", |r| 5.0 * (r - band).max(0.0) + (-r - band).max(0.0));
        let (lo, hi) = get_x_range(curve);
        assert!(lo < -25.0 && hi > 25.0);
    }
    assert_eq!(figure["panels"][1]["constants"], json!({"band": 10.0, "under": 5.0}));
    assert_contains_all(&svg, &["with under = 5", ">band = 20<"]);
}

#[test]
fn families_of_actual_values_and_predictions_are_held() {
    let (figure, _) = draw_figure("curves mape --against predicted --set a=5,20");
    assert_null_at(&figure, "/at");
    for (curve, actual) in figure["curves"].as_array().unwrap().iter().zip_eq([5.0, 20.0]) {
        assert_curve(curve, "y", |p| (actual - p).abs() / actual);
    }
    let (figure, svg) = draw_figure("curves huber --against actual --set p=2,4");
    assert_curve(&figure["curves"][1], "slope", |a| (4.0 - a).clamp(-1.0, 1.0));
    assert_contains_all(&svg, &[">p = 4<", "with δ = 1"]);
    assert!(!get_alt_text(&figure).contains("The prediction is"));
}

#[test]
fn against_actual_holds_a_set_prediction() {
    let (figure, _) = draw_figure("curves mape smape --against actual --set p=50");
    assert_eq!(figure["predicted"], 50.0);
    assert_curve(&figure["curves"][0], "y", |a| (a - 50.0).abs() / a);
    assert_curve(&figure["curves"][1], "y", |a| 2.0 * (a - 50.0).abs() / (a + 50.0));
    assert_contains_all(get_alt_text(&figure), &["The prediction is 50."]);
}

#[test]
fn setting_the_actual_value_equals_at() {
    assert_eq!(draw_figure("curves mape --set a=40").1, draw_figure("curves mape --at 40").1);
}

#[test]
fn classification_losses_default_to_the_margin() {
    for actual in ["", "--at -1"] {
        let (figure, _) = draw_figure(&format!("curves hinge exponential {actual}"));
        assert_eq!(figure["against"], "margin");
        assert_curve(&figure["curves"][0], "y", |margin| (1.0 - margin).max(0.0));
        assert_curve(&figure["curves"][1], "slope", |margin| -(-margin).exp());
    }
}

#[test]
fn formula_can_read_the_margin_or_the_residual() {
    let (figure, _) = draw_figure("curves 'pmax(1 - margin, 0)^2'");
    assert_curve(&figure["curves"][0], "y", |margin| (1.0 - margin).max(0.0).powi(2));
    let (figure, _) = draw_figure("curves 'residual^3' bias");
    assert_curve(&figure["curves"][0], "y", |residual| residual.powi(3));
    assert_curve(&figure["curves"][1], "y", |residual| -residual);
}

#[test]
fn named_variable_has_its_own_gradient_and_words() {
    let (figure, _) = draw_figure("curves huber --against delta --miss 2 --gradient");
    assert_eq!(get_x_range(&figure["curves"][0]), (0.1, 10.0));
    assert_curve(&figure["curves"][0], "y", |d| if d < 2.0 { d * (2.0 - d / 2.0) } else { 2.0 });
    assert_curve(&figure["curves"][0], "slope", |delta| (2.0 - delta).max(0.0));
    assert_contains_all(get_alt_text(&figure), &["The prediction is 8.", "with respect to δ"]);

    let (figure, svg) = draw_figure(
        "curves 'F1 = 2*precision*recall/(precision+recall)' --maximize F1 --against precision \
         --set recall=0.5,1 --range 0:1 --unit $ --mark 0.5",
    );
    assert_null_at(&figure, "/at");
    assert_contains_all(get_alt_text(&figure), &["At 0.5, F1 (recall = 0.5) is 0.5"]);
    for word in ["actual", "predict", "error", "miss", "$"] {
        assert!(!svg.to_lowercase().contains(word), "{word}");
    }
}

#[test]
fn slice_holds_the_x_variable_and_sweeps_the_y_variable() {
    let (figure, svg) = draw_figure(
        "slice 'F1 = 2*precision*recall/(precision+recall)' --maximize F1 --x-axis recall \
         --at 0.25,1 --y-axis precision=0:1 --mark 0.25,0.75",
    );
    assert_eq!(figure["panels"][0]["at"], json!([0.25, 1.0]));
    assert_contains_all(&svg, &[">recall = 0.25<", ">0.375<"]);
    for word in ["actual", "predict", "error", "miss", "cost"] {
        assert!(!svg.to_lowercase().contains(word), "{word}");
    }
    let (figure, _) = draw_figure(&format!("slice {COST} --set under=5 --set band=1,40 --at 10"));
    assert!(figure["panels"][1]["predicted"][1].as_f64().unwrap() > 50.0);
    assert_eq!(draw_figure("slice hinge").0["panels"][0]["at"], json!([-1.0, 1.0]));
}

#[test]
fn shortened_labels_differ() {
    let prefix = "abs(a-p) + abs(a-p) + abs(a-p) + abs(a-p) + abs(a-p) + abs(a-p)";
    let (_, svg) = draw_figure(&format!("curves '{prefix} + 17' '{prefix} + 29'"));
    assert_contains_all(&svg, &[" 17<", " 29<"]);
}

#[test]
fn misbound_variables_are_named() {
    for (args, substrings) in [
        ("curves mape --at 3 --set a=4", &["`a` is bound twice", "--at", "--set"][..]),
        ("curves mape --against actual --miss 3 --set p=4", &["`p` is bound twice", "--miss"]),
        ("curves mape --against predicted --set p=4", &["`p` is bound twice", "--against"]),
        ("curves huber --against delta --set delta=2", &["`delta` is bound twice"]),
        ("curves mae --against sigma", &["no metric reads the variable `sigma`"]),
        ("curves 'abs(a-p)/sigma'", &["`sigma`", "--against sigma"]),
        ("curves mse --against margin --at 0", &["other than 0"]),
        ("rewards 'abs(a-p)/s + s' --against s", &["`p`", "p=VALUE"]),
        ("rewards mae --against actual", &["--against", "`actual`"]),
        ("rewards mae mape --absolute", &["--absolute", "percentages"]),
    ] {
        TestDir::new().assert_fails(args, 2, substrings);
    }
}

#[test]
fn best_scale_matches_closed_forms_at_any_magnitude() {
    for (outcomes, prediction, expected) in [
        ("--dist normal:0,2", 0.0, 2.0),
        ("--dist normal:1000,3", 996.0, 5.0),
        ("--dist normal:0,0.0002", 0.0, 0.0002),
        ("--dist poisson:9", 9.0, 3.0),
        ("--values 1e6,7e6", 4e6, 3e6),
    ] {
        let best = find_best(&format!("{NLL} {outcomes} --set p={prediction} --against s"));
        assert_close(&best["forecast"], expected, 1e-6);
        assert_close(&best["score"], f64::ln(expected) + 0.5, 1e-6);
    }
    let laplace = find_best("'log(s) + abs(a-p)/s' --dist normal:5,2 --set p=5 --against s");
    assert_close(&laplace["forecast"], 2.0 * (2.0 / PI).sqrt(), 1e-6);
}

#[test]
fn best_variable_can_be_a_width_a_location_or_a_maximum() {
    // The best half-width covers the outcome with probability 0.8.
    let interval = "'w + 5*pmax(abs(a-p) - w, 0)' --dist normal:3,1 --set p=3 --against w";
    assert_close(&find_best(interval)["forecast"], 1.281_551_565_5, 1e-6);
    let location = find_best("'abs(a + mu)' --dist gamma:1,10 --against mu");
    assert_close(&location["forecast"], -10.0 * LN_2, 1e-6);
    let density = "'d = dnorm((a-p)/s)/s - 1/(4*s*sqrt(pi))' --maximize d";
    let best = find_best(&format!("{density} --dist normal:0,2 --set p=0 --against s"));
    assert_close(&best["forecast"], 2.0, 1e-6);
}

#[test]
fn score_that_diverges_for_negative_scales_is_searched_over_positive_ones() {
    let crps = "'crps = (a-p)*(2*pnorm((a-p)/s) - 1) + 2*s*dnorm((a-p)/s) - s/sqrt(pi)'";
    let (figure, _) =
        draw_figure(&format!("rewards {crps} --dist normal:0,2 --set p=0 --against s"));
    assert_close(&figure["best"][0]["forecast"], 2.0, 1e-6);
    assert_close(&figure["best"][0]["score"], 2.0 / PI.sqrt(), 1e-9);
    assert_contains_all(get_alt_text(&figure), &["Only positive values of s"]);
}

#[test]
fn optimum_that_is_not_attained_is_not_reported() {
    for args in [
        "huber --against delta --set p=100",
        "pinball --against q --set p=10",
        "'pmax(abs(a-p) - band, 0)' --dist normal:0,1 --set p=0 --against band",
        "'abs(a-p)*(1 + exp(-k))' --values 1,2 --set p=0 --against k",
        "'log(s) + (a-p)^2/(2*s^2)' --values 3 --set p=3 --against s",
    ] {
        let best = find_best(args);
        assert_null_at(&best, "/forecast");
        assert_eq!(best["none_because"], "its expected score has no minimum", "{args}");
    }
    let plateau = find_best("'pmax(abs(a-p) - band, 0)' --values 1,7 --set p=3 --against band");
    assert_eq!(plateau["interval"], json!([4.0, null]));
    let unbounded = find_best("'gain = p - a' --maximize gain");
    assert_eq!(unbounded["none_because"], "its expected score has no maximum");
}

#[test]
fn newsvendor_orders_the_critical_fractile() {
    let args = format!("rewards {PROFIT} --set price=4,5,6 --absolute --error-unit $");
    let (figure, svg) = draw_figure(&args);
    for (best, price) in figure["best"].as_array().unwrap().iter().zip_eq([4.0, 5.0, 6.0]) {
        assert_close(&best["forecast"], 100.0 * (price - 3.0) / price, 1e-6);
        assert_close(&best["score"], 50.0 * (price - 3.0) * (price - 3.0) / price, 1e-9);
    }
    assert_contains_all(&svg, &["Expected profit", ">$75<"]);
    assert!(!draw_figure(&format!("rewards {PROFIT} --set price=5")).1.contains("loss"));
}
