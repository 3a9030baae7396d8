//! `errsurf explain`, against closed forms.

use crate::harness::{TestDir, assert_close, assert_contains_all, assert_null_at};

#[test]
fn rmsle_explanation_matches_closed_forms() {
    let args = "explain rmsle --actual 2 --predicted 1 --at 15";
    let output = TestDir::new().run_json(args);
    assert_close(&output["error"], 1.5f64.ln(), 1e-14);
    assert_close(&output["slope"], -0.5, 1e-8);
    assert_close(&output["equal"][0]["under"], 1.0, 0.0);
    assert_close(&output["equal"][0]["over"], 3.5, 1e-12);
    assert_close(&output["equal"][1]["under"], 16.0 / 1.5 - 1.0, 1e-11);
    assert_close(&output["equal"][1]["over"], 23.0, 1e-12);
    assert_close(&output["equal"][1]["same_miss"]["predicted"], 14.0, 0.0);
    assert_close(&output["equal"][1]["same_miss"]["error"], (16f64 / 15.0).ln(), 1e-13);
    assert_contains_all(
        &TestDir::new().run_ok(args).stdout,
        &["0.405", "3.5", "9.67 or 23", "only 0.0645", "geometric"],
    );
}

#[test]
fn equal_error_predictions_match_closed_forms() {
    for (args, side, expected) in [
        ("log-rmse --actual 1 --predicted 0.1", "over", 10.0),
        ("pinball:0.9 --actual 10 --predicted 9", "over", 19.0),
        ("mse --actual -1e9 --predicted 0", "under", -2e9),
        ("rmsle --actual 0.5 --predicted 1.25", "under", 0.0),
        ("log-rmse --actual 1 --predicted 1e20", "under", 1e-20),
        ("smape --actual 4 --predicted 8", "under", 2.0),
        ("'3*pmax(a-p,0) + pmax(p-a,0)' --actual 10 --predicted 8", "over", 16.0),
    ] {
        assert_close(
            &TestDir::new().run_json(&format!("explain {args}"))["equal"][0][side],
            expected,
            1e-11,
        );
    }
}

#[test]
fn missing_equal_error_prediction_is_reported() {
    for args in ["bias --actual 5 --predicted 3", "'pmax(a-p,0)' --actual 5 --predicted 3"] {
        let args = format!("explain {args}");
        assert_null_at(&TestDir::new().run_json(&args), "/equal/0/over");
        assert_contains_all(
            &TestDir::new().run_ok(&args).stdout,
            &["No prediction that is too high"],
        );
    }
    let pole = TestDir::new().run_json("explain mape --actual 0 --predicted 3");
    assert_null_at(&pole, "/error");
    assert_null_at(&pole, "/equal/0/over");
}

#[test]
fn rewarded_statistic_is_inferred_from_a_formula() {
    for (formula, expected) in [
        ("(a-p)^2", "the mean"),
        ("abs(a-p)", "the median"),
        ("3*pmax(a-p,0) + pmax(p-a,0)", "the 0.75 quantile"),
        ("(log(a)-log(p))^2", "the geometric mean"),
        ("(a-p)^2/a", "the harmonic mean"),
    ] {
        let output =
            TestDir::new().run_json(&format!("explain '{formula}' --actual 5 --predicted 3"));
        assert_eq!(output["rewards"], expected, "{formula}");
    }
}

#[test]
fn equal_error_prediction_is_printed_with_enough_digits() {
    // The exact value is 9 / (1 + 1e6) − 1. Rounding it to −1 would give an infinite error.
    assert_contains_all(
        &TestDir::new().run_ok("explain rmsle --actual 2 --predicted 1e6").stdout,
        &["−0.999991 "],
    );
    assert_contains_all(
        &TestDir::new().run_ok("explain mae --actual 1000 --predicted 999.75").stdout,
        &["1,000.25 "],
    );
}

#[test]
fn gradient_matches_closed_form_at_any_ratio_of_residual_to_value() {
    for (args, expected) in [
        ("mse --actual 1e15 --predicted 1000000000000001", 2.0),
        ("mae --actual 1e15 --predicted 999999999999999", -1.0),
        ("mse --actual 1e-9 --predicted 2e-9", 2e-9),
        ("huber --actual 1e15 --predicted 1e15", 0.0),
        ("huber --actual 5 --predicted 4", -1.0),
    ] {
        assert_close(&TestDir::new().run_json(&format!("explain {args}"))["slope"], expected, 1e-5);
    }
    let output = TestDir::new().run_ok("explain mse --actual 1e15 --predicted 1000000000000001");
    assert_contains_all(&output.stdout, &["1.000000000000001×10¹⁵", "rises by 2 per unit"]);
}

#[test]
fn unresolved_gradient_is_omitted_and_a_kink_is_reported() {
    for args in [
        "mse --actual 1e15 --predicted 1000000000000000.125",
        "'abs(log(p)-log(a))' --actual 1e15 --predicted 1000000000000001",
        "'1e20 + (a-p)^2' --actual 5 --predicted 3",
    ] {
        let args = format!("explain {args}");
        assert_null_at(&TestDir::new().run_json(&args), "/slope");
        let text = TestDir::new().run_ok(&args).stdout;
        assert!(!text.contains("gradient") && !text.contains("per unit"), "{text}");
    }
    let kink = TestDir::new().run_ok("explain mae --actual 1e15 --predicted 1e15");
    assert_contains_all(&kink.stdout, &["gradient is undefined"]);
}
