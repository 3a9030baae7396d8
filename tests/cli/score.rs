//! `errsurf score`: the table, and its notes on undefined or misleading scores.

use serde_json::json;

use crate::harness::{HOUSES_CSV, TestDir, assert_close, assert_contains_all, assert_null_at};

#[test]
fn default_metrics_apply_and_lists_split_outside_parentheses() {
    let get_metric_keys = |flags: &str| {
        let output =
            TestDir::with_file("f.csv", HOUSES_CSV).run_json(&format!("score f.csv {flags}"));
        output["models"][0]["scores"].as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    assert_eq!(get_metric_keys(""), ["mae", "rmse", "rmsle", "mape", "r2"]);
    assert_eq!(get_metric_keys("-m 'MAE,pmax(a,p)' -m 'cost = a-p'"), ["MAE", "pmax(a,p)", "cost"]);
}

#[test]
fn best_model_is_marked_and_ranking_disagreement_is_noted() {
    let directory = TestDir::with_file(
        "f.csv",
        "actual,pred_steady,pred_erratic\n10,8,10\n20,18,20\n40,38,45\n",
    );
    let args = "score f.csv -m mae,rmse,r2,bias";
    let best = json!({"mae": ["pred_erratic"], "rmse": ["pred_steady"], "r2": ["pred_steady"], "bias": ["pred_erratic"]});
    assert_eq!(directory.run_json(args)["best"], best);
    let run = directory.run_ok(args);
    assert_contains_all(&run.stdout, &["1.6667 *"]);
    assert_contains_all(&run.stderr, &["rank the models differently"]);
    assert_eq!(directory.run_ok(&format!("{args} -q")).stderr, "");
    assert_eq!(directory.run_ok("score f.csv -m mae,bias").stderr, "");
}

#[test]
fn row_outside_the_domain_makes_the_score_undefined() {
    let directory = TestDir::with_file("f.csv", "actual,pred_a,pred_b\n4,5,5\n0,1,1\n2,1,-3\n");
    let by_default = directory.run_ok("score f.csv");
    assert_contains_all(
        &by_default.stderr,
        &["mape is undefined", "line 3", "rmsle is undefined for `pred_b`", "line 4"],
    );
    assert_null_at(&directory.run_json("score f.csv"), "/models/0/scores/mape");

    let by_name = directory.run("score f.csv -m mae,mape");
    by_name.assert_error(1, &["1 row (line 3)", "--skip-undefined"]);
    assert_contains_all(&by_name.stdout, &["pred_a", "undefined"]);

    let first_model = &directory.run_json("score f.csv -m mape,msle --skip-undefined")["models"][0];
    assert_close(&first_model["scores"]["mape"], (0.25 + 0.5) / 2.0, 1e-15);
    assert_close(
        &first_model["scores"]["msle"],
        (1.2f64.ln().powi(2) + 2f64.ln().powi(2)) / 2.0,
        1e-14,
    );
    assert_eq!(first_model["rows"], json!({"mape": 2, "msle": 2}));
}

#[test]
fn weights_are_applied_and_validated() {
    let write_weights = |weights: [&str; 2]| {
        TestDir::with_file(
            "f.csv",
            format!("actual,pred,w\n1,2,{}\n1,6,{}\n", weights[0], weights[1]),
        )
    };
    let args = "score f.csv -m mae --weight-col w";
    assert_eq!(write_weights(["3", "1"]).run_json(args)["models"][0]["scores"]["mae"], 2.0);
    write_weights(["3", "-1"]).assert_fails(args, 1, &["line 3", "negative"]);
    write_weights(["0", "0"]).assert_fails(args, 1, &["every weight is zero"]);
}

#[test]
fn log_scale_predictions_produce_a_note() {
    let directory =
        TestDir::with_file("f.csv", "actual,pred\n200000,12.2\n150000,11.9\n300000,12.7\n");
    assert_contains_all(&directory.run_ok("score f.csv").stderr, &["look like logs"]);
    assert_eq!(TestDir::with_file("f.csv", HOUSES_CSV).run_ok("score f.csv").stderr, "");
}

#[test]
fn table_aligns_double_width_characters() {
    let directory = TestDir::with_file("f.csv", "actual,线性模型,tree\n1,2,4\n");
    let stdout = directory.run_ok("score f.csv -m mae --predicted-col 线性模型,tree").stdout;
    assert_contains_all(&stdout, &["model     mae\n线性模型    1 *\ntree        3\n"]);
}

#[test]
fn weighted_median_equals_the_median_of_repeated_rows() {
    for row_count in [1000, 1001, 1002] {
        let rows = (0..row_count).map(|row| (row * 389 % 1009, 1 + row % 3));
        let weighted: String =
            rows.clone().map(|(residual, weight)| format!("0,{residual},{weight}\n")).collect();
        let repeated: String =
            rows.map(|(residual, weight)| format!("0,{residual}\n").repeat(weight)).collect();
        let directory = TestDir::with_file("w.csv", format!("actual,pred,w\n{weighted}"))
            .add_file("r.csv", format!("actual,pred\n{repeated}"));
        let [weighted_output, repeated_output] = ["w.csv --weight-col w", "r.csv"]
            .map(|args| directory.run_json(&format!("score {args} -m medae")));
        assert!(weighted_output["models"][0]["scores"]["medae"].is_number());
        assert_eq!(weighted_output["models"][0]["scores"], repeated_output["models"][0]["scores"]);
    }
}
