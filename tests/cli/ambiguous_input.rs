//! Ambiguous input files: each yields the correct score, or an error that names the cause.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::harness::{TestDir, assert_contains_all, is_close};

/// The contents of tests/fixtures/cases/cases.toml, which documents each key.
#[derive(Deserialize)]
struct CaseFile {
    case: Vec<TestCase>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum TestCase {
    Success {
        args: String,
        mae: Vec<f64>,
    },
    Failure {
        args: String,
        exit_code: i32,
        error: String,
        suggested_flags: Option<String>,
        retry: Option<RetryCase>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RetryCase {
    flags: Option<String>,
    mae: Vec<f64>,
}

pub fn copy_case_fixtures() -> TestDir {
    TestDir::new().copy_from_project("tests/fixtures/cases", ".")
}

/// Returns each model's name and MAE.
pub fn get_model_scores(output: &Value) -> Vec<(&str, f64)> {
    let models = output["models"].as_array().unwrap().iter();
    models
        .map(|model| (model["name"].as_str().unwrap(), model["scores"]["mae"].as_f64().unwrap()))
        .collect()
}

pub fn run_score(directory: &TestDir, args: &str) -> Value {
    directory.run_json(&format!("score {args} -m mae"))
}

/// Asserts that `args` gives the `expected` MAE of each model, in any order.
#[track_caller]
fn assert_scores(directory: &TestDir, args: &str, mut expected: Vec<f64>) {
    let output = run_score(directory, args);
    let scores = get_model_scores(&output).into_iter().map(|(_, score)| score);
    let actual = scores.sorted_by(f64::total_cmp).collect_vec();
    expected.sort_by(f64::total_cmp);
    let is_match = actual.len() == expected.len()
        && actual
            .iter()
            .zip(&expected)
            .all(|(actual, expected)| is_close(*actual, *expected, 1e-8));
    assert!(is_match, "{args}: expected {expected:?}, got {actual:?}");
}

pub fn score_csv(contents: &str, flags: &str) -> Value {
    run_score(&TestDir::with_file("d.csv", contents), &format!("d.csv {flags}"))
}

fn assert_case(directory: &TestDir, case: &TestCase) {
    match case {
        TestCase::Success { args, mae } => assert_scores(directory, args, mae.clone()),
        TestCase::Failure { args, exit_code, error, suggested_flags, retry } => {
            println!("{args}");
            let run = directory.run(&format!("score {args} -m mae --json"));
            run.assert_error(*exit_code, &[error]);
            let suggestion = run.stderr.lines().find(|line| line.starts_with("    --"));
            assert_eq!(suggestion.map(str::trim), suggested_flags.as_deref(), "{args}");
            if let Some(RetryCase { flags, mae }) = retry {
                let flags = flags.as_deref().or(suggestion).unwrap();
                assert_scores(directory, &format!("{args} {flags}"), mae.clone());
            }
        }
    }
}

#[test]
fn each_case_has_its_expected_outcome() {
    let directory = copy_case_fixtures();
    let CaseFile { case: cases } = toml::from_str(&directory.read_text("cases.toml")).unwrap();
    assert_eq!(cases.len(), 70);
    let results =
        cases.iter().map(|case| catch_unwind(AssertUnwindSafe(|| assert_case(&directory, case))));
    assert_eq!(results.filter(Result::is_err).count(), 0, "some cases failed: see above");
}

#[test]
fn multi_row_and_duplicate_headers_are_selectable() {
    let directory = copy_case_fixtures();
    assert_eq!(
        get_model_scores(&run_score(&directory, "merged_header.xlsx")),
        [("Forecast Mean", 1.0)]
    );
    let output =
        run_score(&directory, "two_headers.csv --actual-col 'A actual' --predicted-col 'A naive'");
    assert_eq!(
        (get_model_scores(&output), &output["skipped"]),
        (vec![("A naive", 1.5)], &json!(0))
    );
    assert_eq!(
        get_model_scores(&score_csv("actual,v,v\n1,2,4\n", "--predicted-col '#3'")),
        [("v", 3.0)]
    );
    directory.assert_fails("score western.csv", 2, &["--encoding"]);
}

#[test]
fn long_format_models_are_scored_separately_and_selectable_by_name() {
    let directory = copy_case_fixtures();
    let long_format = run_score(&directory, "long_models.csv");
    assert_eq!(
        (get_model_scores(&long_format), &long_format["best"]["mae"]),
        (vec![("near", 2.0), ("far", 25.0)], &json!(["near"]))
    );
    assert_contains_all(
        &directory.run_ok("score long_models.csv -m mae").stdout,
        &["near: 4 rows", "far: 4 rows"],
    );
    assert_eq!(
        get_model_scores(&run_score(&directory, "long_models.csv --model-col ''")),
        [("predicted", 13.5)]
    );
    assert_eq!(
        directory.run_json("diagnose long_models.csv -m mae --predicted-col far")["score"],
        25.0
    );
    assert_eq!(
        get_model_scores(&run_score(&directory, "caret_tuning.csv --model-col depth")).len(),
        2
    );
    assert_eq!(
        get_model_scores(&run_score(&directory, "long_quantiles.csv --model-col quantile_level"))
            [1],
        ("0.5", 3.0)
    );
    directory.assert_fails("score long_models.csv --predicted-col fra", 2, &["`fra`"]);
    let by_partition = run_score(&directory, "partitioned --model-col store");
    assert_eq!(
        get_model_scores(&by_partition).iter().map(|model| model.0).collect_vec(),
        ["north", "south"]
    );
}

#[test]
fn models_are_ranked_only_on_identical_row_sets() {
    let directory = copy_case_fixtures()
        .add_file("shuffled.csv", "id,actual,predicted\n3,300,301\n1,100,101\n2,200,201\n")
        .add_file("others.csv", "id,actual,predicted\n7,300,301\n8,100,101\n9,200,201\n");
    for (second_file, expected) in
        [("cases_two", json!([])), ("others", json!([])), ("shuffled", json!(["shuffled"]))]
    {
        assert_eq!(
            run_score(&directory, &format!("cases_one.csv {second_file}.csv"))["best"]["mae"],
            expected,
            "{second_file}"
        );
    }
}

#[test]
fn scale_mismatch_and_unused_model_columns_produce_notes() {
    let directory = copy_case_fixtures();
    let notes = run_score(&directory, "other_scale.csv")["notes"].to_string();
    assert!(notes.contains("times smaller") && !notes.contains("logs"), "{notes}");
    assert_contains_all(
        &directory.run_ok("diagnose more_models.csv -m mae").stderr,
        &["`prediction`, and not `prediction_lgbm`"],
    );
    let rows = (1..=9)
        .map(|row| format!("{},{},{},{}\n", row * row, row * row + 1, row * row - 2, row % 2))
        .join("");
    let notes = score_csv(&format!("actual,pred,xgb,flag\n{rows}"), "")["notes"].to_string();
    assert!(notes.contains("`xgb`") && !notes.contains("`flag`"), "{notes}");
}

#[test]
fn equivalent_timestamps_join_and_worst_rows_have_unique_labels() {
    let truth = "t,actual\n2030-01-02,1\n2030-01-02 01:30:00,2\n2030-01-02 03:00:00,3\n";
    let predicted =
        "t,pred\n2030/01/02 00:00,2\n2030-01-02T01:30:00Z,3\n2030-01-02T04:00:00+01:00,9\n";
    let directory = copy_case_fixtures().add_file("t.csv", truth).add_file("p.csv", predicted);
    let get_worst_row_id = |args: &str| {
        directory.run_json(&format!("diagnose {args} -m mae"))["worst"][0]["id"].clone()
    };
    assert_eq!(get_worst_row_id("p.csv --truth t.csv"), "2030-01-02 03:00:00");
    assert!(
        get_worst_row_id("tidymodels.csv --actual-col weight")
            .as_str()
            .unwrap()
            .starts_with("line ")
    );
    assert_eq!(get_worst_row_id("panel_forecast.csv --truth panel_truth.csv"), "b, 2030-01-01");
}

#[test]
fn unsupported_format_error_names_the_format() {
    let ods = [&b"PK\x03\x04"[..], &[0; 26], b"mimetypeapplication/vnd.oasis"].concat();
    for (signature, name) in [(&ods[..], ".ods"), (b"\xfd7zXZ\0", "xz"), (b"ARROW1\0\0", "Feather")]
    {
        TestDir::with_file("f", signature).assert_fails("score f", 1, &[name]);
    }
}
