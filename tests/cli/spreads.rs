//! Each model finds its own sigma, bounds or quantiles.

use itertools::Itertools;
use serde_json::Value;

use crate::ambiguous_input::copy_case_fixtures;
use crate::harness::{TestDir, assert_close, assert_contains_all, resolve_project_path};

/// The actual value, then the 0.1, 0.5 and 0.9 quantiles. The pinball losses sum to 1.2, 5.1 and
/// 1.5, the last quantile's to 2.8, and the absolute errors of the median to 7.
const QUANTILE_ROWS: [[u32; 4]; 3] = [[10, 7, 11, 14], [20, 12, 15, 18], [30, 26, 31, 36]];
const WIS: f64 = 2.0 * (1.2 + 5.1 + 1.5) / 9.0;
/// The widths are 7, 6 and 10, and one actual value is outside by 2.
const WINKLER: f64 = (23.0 + 20.0) / 3.0;
const MAE: f64 = 7.0 / 3.0;

fn format_quantile_table(header: &str) -> String {
    format!("{header}\n{}\n", QUANTILE_ROWS.iter().map(|row| row.iter().join(",")).join("\n"))
}

fn score_table(contents: &str, flags: &str) -> Value {
    TestDir::with_file("d.csv", contents).run_json(&format!("score d.csv {flags}"))
}

#[track_caller]
fn assert_scores(output: &Value, metric: &str, expected: &[(&str, f64)]) {
    let models = output["models"].as_array().unwrap();
    let names = models.iter().map(|model| model["name"].as_str().unwrap()).collect_vec();
    assert_eq!(names, expected.iter().map(|(name, _)| *name).collect_vec(), "{output}");
    for (model, (_, score)) in models.iter().zip(expected) {
        assert_close(&model["scores"][metric], *score, 1e-12);
    }
}

#[test]
fn scores_equal_those_of_scoringrules_and_scipy() {
    let directory = TestDir::new().copy_from_project("tests/fixtures/spread-rows.csv", "d.csv");
    let path = resolve_project_path("tests/fixtures/spread-scores.tsv");
    let table = std::fs::read_to_string(path).unwrap();
    let rows = table.lines().map(|line| line.split('\t').collect_vec()).collect_vec();
    let metrics = rows.iter().map(|cells| cells[0]).join(",");
    for (flags, column) in [("", 1), ("--weight-col w", 2)] {
        let output = directory.run_json(&format!("score d.csv -m {metrics} {flags}"));
        for cells in &rows {
            assert_scores(&output, cells[0], &[("pred", cells[column].parse().unwrap())]);
        }
    }
}

#[test]
fn quantiles_are_found_under_each_naming() {
    for (columns, model) in [
        ("pred_q10,pred_q50,pred_q90", "pred"),
        ("0.1,0.5,0.9", "forecast"),
        ("P10,P50,P90", "forecast"),
        ("10%,50%,90%", "forecast"),
        ("q0.1,q0.5,q0.9", "forecast"),
        ("q100,q500,q900", "forecast"),
        ("lgb_0.1,lgb_0.5,lgb_0.9", "lgb"),
        ("quantile_0.1_lgb,quantile_0.5_lgb,quantile_0.9_lgb", "lgb"),
        ("TFT-lo-80,TFT-median,TFT-hi-80", "TFT"),
    ] {
        let table = format_quantile_table(&format!("actual,{columns}"));
        let output = score_table(&table, "-m wis,winkler:0.8,mae,pinball:0.9");
        for (metric, expected) in
            [("wis", WIS), ("winkler:0.8", WINKLER), ("mae", MAE), ("pinball:0.9", 2.8 / 3.0)]
        {
            assert_scores(&output, metric, &[(model, expected)]);
        }
        assert_contains_all(&output["notes"].to_string(), &columns.split(',').collect_vec());
        assert_scores(&score_table(&table, "-m mae"), "mae", &[(model, MAE)]);
    }
}

#[test]
fn bounds_are_found_under_each_naming() {
    for (columns, flags) in [
        ("lower,pred,upper", ""),
        ("yhat_lower,yhat,yhat_upper", ""),
        (".pred_lower,.pred,.pred_upper", ""),
        ("lwr,fitted,upr", ""),
        ("Lo 80,Point Forecast,Hi 80", ""),
        ("lgb_lower_bound,pred_lgb,lgb_upper_bound", ""),
        ("from,pred,to", "--column lower=from --column upper=to"),
        ("from,pred,to", "--column q0.1=from --column q0.9=to"),
    ] {
        let table = format_quantile_table(&format!("y,{columns}"));
        let output = score_table(&table, &format!("-m winkler:0.8 {flags}"));
        assert_scores(&output, "winkler:0.8", &[(columns.split(',').nth(1).unwrap(), WINKLER)]);
    }
    let output = copy_case_fixtures().run_json("score interval.csv -m winkler:0.8");
    assert_scores(&output, "winkler:0.8", &[("predicted", 13.0)]);
}

#[test]
fn each_model_reads_its_own_spread() {
    let table = "y,pred_a,pred_b,pred_b_std,pred_a_std\n1,1,1,2,1\n";
    let constant = 0.5 * std::f64::consts::TAU.ln();
    let expected = [("pred_a", constant), ("pred_b", constant + 2f64.ln())];
    assert_scores(&score_table(table, "-m gaussian-nll"), "gaussian-nll", &expected);

    let table = "y,a_q10,a_q90,b_q10,b_q90\n5,4,6,1,9\n";
    let output = score_table(table, "-m winkler");
    assert_scores(&output, "winkler", &[("a", 2.0), ("b", 8.0)]);
    assert_scores(&score_table(table, "-m winkler --predicted-col b"), "winkler", &[("b", 8.0)]);

    let output = copy_case_fixtures().run_json("score nixtla_mqloss.csv -m coverage:0.9");
    assert_scores(&output, "coverage:0.9", &[("NHITS-median", 1.0)]);
    assert_contains_all(&output["notes"].to_string(), &["not scored: `LSTM` and `MLP`"]);
}

#[test]
fn files_and_long_format_keep_their_spreads_apart() {
    let directory = TestDir::with_file("truth.csv", "id,y\n1,5\n2,7\n")
        .add_file("a.csv", "id,y,lower,upper\n1,5,4,6\n2,7,6,8\n")
        .add_file("b.csv", "id,y,0.1,0.9\n2,7,3,11\n1,5,1,9\n")
        .add_file("c.csv", "id,m_q10,m_q90,n_q10,n_q90\n2,6,8,3,11\n1,4,6,1,9\n")
        .add_file("long.csv", "model,y,lower,upper\na,5,4,6\nb,5,1,9\n");
    for (args, names) in [
        ("a.csv b.csv", ["a", "b"]),
        ("long.csv", ["a", "b"]),
        ("c.csv --truth truth.csv", ["m", "n"]),
    ] {
        let output = directory.run_json(&format!("score {args} -m winkler"));
        assert_scores(&output, "winkler", &[(names[0], 2.0), (names[1], 8.0)]);
        directory.run_ok(&format!("rank {args} -m winkler -o rank.svg"));
    }
}

#[test]
fn missing_value_in_an_unread_column_skips_no_row() {
    let table = "y,pred,pred_q10,pred_q50,pred_q90,g\n5,,4,,6,u\n5,5,3,5,7,v\n5,8,,5,7,v\n";
    for flags in ["", "--by g"] {
        let output = score_table(table, &format!("-m winkler {flags}"));
        assert_scores(&output, "winkler", &[("pred", 3.0)]);
        assert_eq!(output["skipped"], 1);
    }
    assert_scores(&score_table(table, "-m mae"), "mae", &[("pred", 1.5)]);
}

#[test]
fn crossed_bounds_and_sigma_of_zero_are_undefined() {
    let table = "y,pred,sigma,lower,upper\n5,5,1,4,6\n5,5,0,6,4\n5,5,-1,7,3\n";
    for (metric, expected) in
        [("winkler", 2.0), ("coverage", 1.0), ("laplace-nll", 2f64.ln() / 2.0)]
    {
        let output = score_table(table, &format!("-m {metric} --skip-undefined"));
        assert_scores(&output, metric, &[("pred", expected)]);
    }
}

#[test]
fn spread_is_never_guessed() {
    for (table, metric, expected) in [
        ("y,pred_a,pred_b,lower,upper\n5,5,5,4,6\n", "winkler", "which model owns `lower`"),
        ("y,pred_a,pred_b,pred_std\n5,5,5,1\n", "crps", "which model owns `pred_std`"),
        ("y,rain,rain_std\n5,5,1\n", "pinball", "which columns hold the predictions"),
        ("y,pred_q10,pred_q90\n5,4,6\n", "mae", "no point forecast or median"),
        ("y,pred_q10,pred_q50,pred_q90\n5,4,5,6\n", "winkler:0.9", "no 0.05 quantile"),
        ("y,pred_q10,pred_q50,pred_q90\n5,4,5,6\n", "pinball:0.8", "levels are 0.1, 0.5 and 0.9"),
        ("y,pred,lower,upper\n5,5,4,6\n", "wis", "no quantiles"),
        ("y,pred,q1,q2,q3\n5,5,4,5,6\n", "wis", "no quantiles"),
        ("y,pred,actual_std\n5,5,1\n", "crps", "`pred` has no `sigma`"),
        ("id,y,quantile,pred\n1,5,0.1,4\n1,5,0.9,6\n", "mae", "no point forecast or median"),
        ("id,y,quantile,pred\n1,5,0.1,4\n1,6,0.5,6\n", "wis", "actual value 6"),
        ("id,y,quantile,pred\n1,5,0.1,4\n1,5,0.5,6\n1,5,0.5,7\n", "wis", "line 4 repeats"),
        ("id,y,quantile,pred\n1,5,0.1,4\n1,5,high,6\n", "wis", "got `high`"),
        ("id,y,quantile,pred\n1,5,0.1,4\n1,5,0.5,6\n", "wis --by quantile", "cannot group"),
    ] {
        let directory = TestDir::with_file("d.csv", table);
        directory.assert_fails(&format!("score d.csv -m {metric}"), 2, &[expected]);
    }
    copy_case_fixtures().assert_fails("score nixtla_params.csv -m crps", 2, &["no `sigma`"]);
    let output = score_table("y,pred,pred_q10,pred_q90\n5,3,4,6\n", "-m pinball:0.8");
    assert_scores(&output, "pinball:0.8", &[("pred", 1.6)]);
    assert_contains_all(&output["notes"].to_string(), &["no 0.8 quantile"]);
}

#[test]
fn wis_compares_models_at_the_same_levels() {
    let output = score_table("y,a_q10,a_q50,a_q90,b_q10,b_q90\n5,4,9,6,3,7\n", "-m wis");
    assert_scores(&output, "wis", &[("a", 0.2), ("b", 0.4)]);
    TestDir::with_file("a.csv", "y,q10,q90\n5,4,6\n")
        .add_file("b.csv", "y,q25,q75\n5,4,6\n")
        .assert_fails("score a.csv b.csv -m wis", 2, &["same quantile levels"]);
}

#[test]
fn stacked_quantiles_score_as_their_columns_do() {
    let format_rows = |prefix: &str, levels: [&str; 3], has_id: bool| {
        let cells = (0..3).cartesian_product(QUANTILE_ROWS.iter().enumerate());
        let mut lines = cells.map(|(index, (id, row))| {
            let id = if has_id { format!("case {id},") } else { String::new() };
            format!("{prefix}{id}{},{},{}\n", row[0], levels[index], row[index + 1])
        });
        lines.join("")
    };
    let fractions = ["0.1", "0.50", "0.9"];
    let long_rows = format_rows("a,", fractions, true) + &format_rows("b,", fractions, true);
    for (header, rows, models) in [
        ("id,y,quantile,pred", format_rows("", fractions, true), &["pred"][..]),
        ("y,percentile,value", format_rows("", ["10", "50", "90"], false), &["value"]),
        ("model,id,y,quantile_level,pred", long_rows, &["a", "b"]),
    ] {
        let output = score_table(&format!("{header}\n{rows}"), "-m wis,winkler,mae");
        for (metric, score) in [("wis", WIS), ("winkler", WINKLER), ("mae", MAE)] {
            assert_scores(&output, metric, &models.iter().map(|name| (*name, score)).collect_vec());
        }
        assert_eq!(output["rows"], 3);
    }
}

#[test]
fn rows_that_are_read_before_a_metric_is_chosen_have_their_spread() {
    let path = resolve_project_path("tests/fixtures/cases/quantile_wide.csv");
    let scores = errsurf::Predictions::read(path).unwrap().score(&["wis"], false).unwrap();
    assert_close(&scores.get("pred", "wis").into(), WIS, 1e-12);
}

#[test]
fn forecast_hub_needs_no_column_flags() {
    let args = "score hub_forecast.csv --truth hub_truth.csv -m wis,winkler,mae";
    let output = copy_case_fixtures().run_json(args);
    for (metric, expected) in [("wis", 2.0 * (1.8 + 2.3) / 6.0), ("winkler", 8.0), ("mae", 2.5)] {
        assert_scores(&output, metric, &[("hub_forecast", expected)]);
    }
}
