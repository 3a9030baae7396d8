//! Which score is best under a formula, and the hints for a metric that does not exist.

use serde_json::json;

use crate::harness::{TestDir, assert_contains_all};

/// `pred_good` is nearer on every row, and both models are too high.
const ROWS: &str = "actual,pred_good,pred_bad\n10,11,16\n20,21,29\n30,32,35\n40,41,49\n";

#[test]
fn formula_of_scores_takes_its_direction_from_its_parts() {
    let directory = TestDir::with_file("f.csv", ROWS);
    let formulas = [
        "r2",
        "1 - r2",
        "-mae",
        "100*mape",
        "2*bias",
        "-bias",
        "abs(bias)",
        "sqrt(mse)",
        "exp(-mae)",
        "1/rmse",
        "r2 - mae",
        "mae*rmse",
        "mae + abs(bias)",
        "2*mae - mae",
    ];
    for formula in formulas {
        let scores = directory.run_json(&format!("score f.csv -m 'x = {formula}'"));
        assert_eq!(scores["best"]["x"], json!(["pred_good"]), "{formula}");
    }
}

#[test]
fn formula_without_a_direction_has_no_best_until_it_is_maximized() {
    let directory = TestDir::with_file("f.csv", ROWS);
    for formula in ["mae - rmse", "r2 + mae", "rmse/mae", "a <= p", "a == p", "abs(a-p) < 3"] {
        let args = format!("score f.csv -m 'x = {formula}'");
        assert_eq!(directory.run_json(&args)["best"]["x"], json!([]), "{formula}");
        assert_contains_all(&directory.run_ok(&args).stdout, &["--maximize x"]);
    }
    let scores = directory.run_json("score f.csv -m 'x = abs(a-p) < 3' --maximize x");
    assert_eq!(scores["best"]["x"], json!(["pred_good"]));
}

#[test]
fn renamed_metric_keeps_its_unit() {
    let stdout = TestDir::with_file("f.csv", ROWS).run_ok("score f.csv -m 'Off by = mape'").stdout;
    // The mean of 60%, 45%, 16.67% and 22.5%.
    assert_contains_all(&stdout, &["36.042%"]);
}

#[test]
fn margin_loss_has_a_best_model_though_a_larger_margin_beats_the_label() {
    let rows = "actual,pred_sure,pred_unsure\n1,3,0.5\n-1,-3,-0.5\n";
    let scores = TestDir::with_file("f.csv", rows).run_json("score f.csv -m logistic");
    assert_eq!(scores["best"]["logistic"], json!(["pred_sure"]));
}

#[test]
fn only_a_typing_error_or_a_synonym_gets_a_suggestion() {
    let directory = TestDir::new();
    for name in ["auc", "mad", "rae", "rse", "mspe", "maape", "rrmse", "msis", "rbias", "log-mae"] {
        let stderr = directory.run(&format!("grid {name}")).stderr;
        assert!(stderr.contains("there is no metric") && !stderr.contains("Did you"), "{stderr}");
    }
    for (name, expected) in [
        ("rsme", "rmse"),
        ("mpae", "mape"),
        ("hubber", "huber"),
        ("log-rsme", "log-rmse"),
        ("wmape", "wape"),
        ("mean_absolute_error", "mae"),
    ] {
        directory.assert_fails(&format!("grid {name}"), 2, &[&format!("mean `{expected}`?")]);
    }
}
