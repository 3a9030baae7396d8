//! `errsurf diagnose`, against closed forms.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{TestDir, assert_close, assert_contains_all, assert_null_at};
use crate::raster::RenderedFigure;

fn run_diagnose(rows: &str, flags: &str) -> Value {
    TestDir::with_file("f.csv", rows).run_json(&format!("diagnose f.csv -o f.svg {flags}"))
}

fn collect_field(array: &Value, key: &str) -> Value {
    array.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn best_constant_matches_each_metrics_closed_form() {
    let rows = format!("actual,pred\n{}", (1..=6).map(|a| format!("{a},3\n")).join(""));
    for (metric, expected) in [
        ("mse", 3.5),
        ("mape", 2.0),
        ("smape", 4.0),
        ("max-error", 3.5),
        ("bias", 3.5),
        ("pinball:0.9", 6.0),
        ("log-rmse", 720f64.powf(1.0 / 6.0)),
        ("'(a-p)^2/a'", 6.0 / 2.45),
        ("'(a+50-p)^2'", 53.5),
    ] {
        assert_close(
            &run_diagnose(&rows, &format!("-m {metric}"))["best_constant"]["value"],
            expected,
            1e-9,
        );
    }
    assert_close(&run_diagnose(&rows, "-m mse")["best_constant"]["score"], 35.0 / 12.0, 1e-14);
    assert_null_at(&run_diagnose(&rows, "-m a-p"), "/best_constant");
}

#[test]
fn best_constant_is_exact_on_large_input() {
    let actual = (0..100_001).map(|row| (f64::from(row) / 1e4).exp()).collect_vec();
    let rows = format!("actual,pred\n{}", actual.iter().map(|a| format!("{a},3\n")).join(""));
    let mean = actual.iter().sum::<f64>() / actual.len() as f64;
    for (metric, expected) in [
        ("mae", 5f64.exp()),
        ("log-rmse", 5f64.exp()),
        ("poisson", mean),
        ("pinball:0.9", 9f64.exp()),
        ("max-error", 1f64.midpoint(10f64.exp())),
        ("medae", 1f64.midpoint(5f64.exp())),
        ("bias", mean),
    ] {
        assert_close(
            &run_diagnose(&rows, &format!("-m {metric}"))["best_constant"]["value"],
            expected,
            1e-9,
        );
    }
}

const ROWS_CSV: &str = "id,actual,pred\na,1,2\nb,1,2\nc,5,4\nd,9,4\ne,9,11\n";

#[test]
fn rmse_shares_are_fractions_of_squared_loss() {
    let output = run_diagnose(ROWS_CSV, "-m rmse --by actual");
    assert_close(&output["score"], 6.4f64.sqrt(), 1e-15);
    assert_eq!(collect_field(&output["bins"], "rows"), json!([2, 1, 2]));
    assert_eq!(
        collect_field(&output["bins"], "share"),
        json!([2.0 / 32.0, 1.0 / 32.0, 29.0 / 32.0])
    );
    assert_close(&output["bins"][2]["score"], 14.5f64.sqrt(), 1e-15);
    assert_eq!(
        (&output["worst"][0]["id"], &output["worst"][0]["share"]),
        (&json!("d"), &json!(25.0 / 32.0))
    );

    let by_predicted = run_diagnose(ROWS_CSV, "-m rmse");
    assert_eq!(
        collect_field(&by_predicted["bins"], "share"),
        json!([2.0 / 32.0, 26.0 / 32.0, 4.0 / 32.0])
    );
}

#[test]
fn undefined_shares_are_omitted_with_a_reason() {
    for (metric, reason) in
        [("medae", "median"), ("max-error", "maximum"), ("bias", "cancel"), ("a-p", "cancel")]
    {
        assert_null_at(&run_diagnose(ROWS_CSV, &format!("-m {metric}")), "/bins/0/share");
        let run =
            TestDir::with_file("f.csv", ROWS_CSV).run_ok(&format!("diagnose f.csv -m {metric}"));
        assert_contains_all(&run.stdout, &["left out", reason]);
    }
}

#[test]
fn undefined_score_fails_unless_rows_are_skipped() {
    let rows = format!("{ROWS_CSV}f,0,1\n");
    TestDir::with_file("f.csv", &rows).assert_fails(
        "diagnose f.csv -m mape",
        1,
        &["line 7", "--skip-undefined"],
    );
    assert_eq!(run_diagnose(&rows, "-m mape --skip-undefined")["rows"], 5);
}

#[test]
fn ames_forest_has_only_one_outlier_finding() {
    let directory = TestDir::new().copy_from_project("assets/ames.csv", "f.csv");
    let output = directory.run_json("diagnose f.csv -m log-rmse --predicted-col pred_forest");
    assert_eq!(collect_field(&output["findings"], "kind"), json!(["outliers"]));
    assert_eq!(output["findings"][0]["ids"], json!(["182"]));
    assert_eq!(output["corrected"]["helps"], false);
}

#[test]
fn small_sample_has_no_findings_and_by_actual_prints_a_caveat() {
    let output = run_diagnose(ROWS_CSV, "-m rmse");
    assert_eq!(output["findings"], json!([]));
    assert_null_at(&output, "/corrected");
    let run = TestDir::with_file("f.csv", ROWS_CSV).run_ok("diagnose f.csv --by actual");
    assert_contains_all(&run.stdout, &["too few rows", "accounting, not advice"]);
}

#[test]
fn skewed_predictions_use_a_log_calibration_scale() {
    let predicted = (0..2000).map(|row| (f64::from(row) / 250.0).exp());
    let rows = predicted.zip([0.9, 1.1].iter().cycle());
    let rows = rows.map(|(p, factor)| format!("{},{p}\n", 2.0 * p.powf(0.8) * factor)).join("");
    let directory = TestDir::with_file("f.csv", format!("actual,pred\n{rows}"));
    directory.run_ok("diagnose f.csv -m log-rmse -o f.svg");
    assert_contains_all(&directory.read_text("f.svg"), &["Preferred (log scale)", "power curve"]);
}

/// Returns 60 rows whose residuals cycle through −3 to 3, with ids from `format_id`.
fn build_csv_with_ids(format_id: impl Fn(i32) -> String) -> String {
    let rows = (10..70).map(|row| format!("{},{row},{}", format_id(row), row + row % 7 - 3));
    format!("id,actual,predicted\n{}", rows.format("\n"))
}

#[test]
fn id_length_does_not_change_the_layout() {
    let layouts = ["", ":00:00+00:00 in March 2031", &"W".repeat(300)].map(|suffix| {
        let figure = run_diagnose(&build_csv_with_ids(|row| format!("a{row}{suffix}")), "-m mae");
        [figure["size"].clone(), collect_field(&figure["panels"], "box")]
    });
    assert!(layouts.iter().all_equal(), "{layouts:?}");
}

#[test]
fn figure_fills_a_wide_page_and_keeps_the_surface_square() {
    let directory = TestDir::with_file("f.csv", build_csv_with_ids(|row| format!("a{row}")));
    // MAE has six panels, and MedAE has four.
    for metric in ["mae", "medae"] {
        let args = format!("diagnose f.csv -m {metric} --size 1920x1080");
        let RenderedFigure { image, panel, .. } = RenderedFigure::render_in(&directory, &args);
        let painted_indices = image.pixels.iter().positions(|pixel| *pixel != [255; 4]);
        let (xs, ys): (Vec<_>, Vec<_>) =
            painted_indices.map(|index| (index % 1920, index / 1920)).unzip();
        let [width, height] =
            [xs, ys].map(|values| values.iter().max().unwrap() - values.iter().min().unwrap());
        assert!(width > 1800 && height > 900, "{metric}: {width}x{height}");
        assert_eq!(panel["box"][2], panel["box"][3]);
    }
}

fn copy_case(name: &str) -> TestDir {
    TestDir::new().copy_from_project(&format!("tests/fixtures/cases/{name}.csv"), "f.csv")
}

#[test]
fn calibrated_cases_have_no_findings() {
    for (name, flags) in [
        ("probabilities", ""),
        ("intermittent", ""),
        ("calibrated_claims", "-m tweedie --by store"),
        ("calibrated_panel", "-m mae --by store"),
    ] {
        let output = copy_case(name).run_json(&format!("diagnose f.csv -o f.svg {flags}"));
        assert_eq!(output["findings"], json!([]), "{name}");
    }
}

#[test]
fn group_with_twice_the_error_is_found_in_a_panel() {
    let directory = copy_case("promo_missed");
    let output = directory.run_json("diagnose f.csv --by promo -o f.svg");
    let findings = output["findings"].as_array().unwrap();
    assert!(findings.contains(&json!({"kind": "group", "groups": [1]})), "{findings:?}");
    assert_eq!(output["clustered_by"], json!(["unique_id", "ds"]));
    let run = directory.run_ok("diagnose f.csv --by promo -o f.svg");
    assert_contains_all(&run.stdout, &["promo 1 scores 36.3", "by `unique_id` and `ds`"]);
}

#[test]
fn outliers_may_outnumber_the_listed_rows() {
    let directory = copy_case("sentinel_2000");
    let output = directory.run_json("diagnose f.csv --predicted-col pred_good --na '' -o f.svg");
    let finding = &output["findings"][0];
    assert_eq!(finding["ids"].as_array().unwrap().len(), 20);
    assert_close(&finding["share"], 1.0, 1e-4);
}

#[test]
fn corrected_probabilities_stay_between_zero_and_one() {
    // Among each 100 rows with prediction `level` / 10, the outcome's frequency is half of that.
    let rows = (0..100)
        .cartesian_product(1..10)
        .map(|(index, level)| format!("{},0.{level}\n", u8::from(index * 37 % 100 < 5 * level)));
    let rows = format!("actual,pred\n{}", rows.format(""));
    for metric in ["rmse", "rmsle", "brier"] {
        let output = run_diagnose(&rows, &format!("-m {metric}"));
        assert_eq!(output["corrected"]["helps"], true, "{metric}");
        assert_eq!(collect_field(&output["corrections"], "scale"), json!(vec!["logit"; 3]));
    }
}

/// Returns 400 rows whose predictions are 3 too high, with noise from −1 to 1. Their tolerance is
/// 1 or 2 in turn.
fn build_tolerance_csv() -> String {
    let rows = (0..400).map(|row| {
        let noise = f64::from(row * 37 % 101) / 50.0 - 1.0;
        format!("{row},{},{}\n", f64::from(row + 3) + noise, 1 + row % 2)
    });
    format!("actual,pred,tolerance\n{}", rows.format(""))
}

#[test]
fn score_to_maximize_is_corrected_upwards_and_never_called_an_error() {
    let directory = TestDir::with_file("f.csv", build_tolerance_csv());
    for binding in ["--set band=2", "--column band=tolerance"] {
        let args = format!(
            "diagnose f.csv -m 'hit = abs(a-p) <= band' --predicted-col pred {binding} \
             --maximize hit -o f.svg"
        );
        let output = directory.run_json(&args);
        assert_eq!(output["corrected"]["helps"], true, "{binding}");
        assert!(output["corrected"]["score"].as_f64().unwrap() > 0.9, "{binding}");
        assert_eq!(output["worst"][0]["error"], 0.0);
        assert_null_at(&output, "/worst/0/share");
        let text = directory.run_ok(&args).stdout + &directory.read_text("f.svg");
        for word in ["error", "Error", "loss"] {
            assert!(!text.contains(word), "{binding}: {word}");
        }
    }
}

#[test]
fn maximized_negation_has_the_calibration_of_its_loss() {
    let rows = build_tolerance_csv();
    let [loss, gain] = ["-m mse", "-m 'gain = 0 - (a-p)^2' --maximize gain"]
        .map(|flags| run_diagnose(&rows, &format!("--predicted-col pred {flags}")));
    assert_close(&gain["calibration"][0]["preferred"], 19.5, 1e-4);
    assert_eq!(gain["findings"], loss["findings"]);
    assert_eq!(collect_field(&gain["worst"], "id"), collect_field(&loss["worst"], "id"));
}

#[test]
fn score_without_a_direction_is_not_corrected() {
    let directory = TestDir::with_file("f.csv", build_tolerance_csv());
    let args = "diagnose f.csv -m 'hit = abs(a-p) <= 2' --predicted-col pred -o f.svg";
    assert_null_at(&directory.run_json(args), "/corrected");
    assert_contains_all(&directory.run_ok(args).stdout, &["--maximize hit"]);
}

#[test]
fn column_variable_is_read_in_every_result() {
    let rows = "actual,pred,sigma\n1,2,1\n5,9,2\n9,3,6\n";
    let output = run_diagnose(rows, "-m 'z2 = ((a-p)/s)^2' --column s=sigma");
    assert_close(&output["score"], 2.0, 1e-15);
    assert_eq!(collect_field(&output["worst"], "error"), json!([4.0, 1.0, 1.0]));
    assert_eq!(collect_field(&output["bins"], "score"), json!([1.0, 1.0, 4.0]));
    // The mean of the actual values, weighted by 1/σ².
    assert_close(&output["best_constant"]["value"], 90.0 / 46.0, 1e-6);
}

#[test]
fn families_axes_and_surface_options_are_rejected() {
    let directory = TestDir::with_file("f.csv", build_tolerance_csv());
    for (flags, expected) in [
        ("-m huber --set delta=1,2", "family"),
        ("--x-axis a=0:1", "--x-axis does not apply"),
        ("-m 'abs(a-p)/tolerance' --mark 1,2", "--mark applies to a surface"),
    ] {
        directory.assert_fails(&format!("diagnose f.csv {flags}"), 2, &[expected]);
    }
}

#[test]
fn constant_offset_of_sorted_rows_is_miscalibration_under_a_log_error() {
    let rows = (1..60).map(|actual| format!("{actual},{}\n", actual + 2)).collect::<Vec<_>>();
    let directory = TestDir::with_file("f.csv", format!("actual,pred\n{}", rows.concat()));
    let corrected = &directory.run_json("diagnose f.csv -m rmsle -o f.svg")["corrected"];
    assert_eq!(corrected["helps"], true);
    assert_close(&corrected["intercept"], -2.0, 0.01);
}
