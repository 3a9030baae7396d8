//! Scores that are means over series, groups or targets.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{TestDir, assert_close, assert_contains_all};

const EXPECTED_VALUES: &str = include_str!("../fixtures/averages/expected.tsv");
/// The naive MAE of `a` is 2, that of `b` is 10, `c` is flat, and `d` has one value.
const HISTORY: &str = "unique_id,ds,y\na,1,1\na,3,5\na,2,3\nb,1,10\nb,2,20\nc,1,4\nc,2,4\nd,1,7\n";
/// The MAE of `a` is 3, and that of `b` is 5.
const FORECASTS: &str = "unique_id,ds,y,pred\na,4,7,9\na,5,9,5\nb,3,30,25\n";
/// The MAE of `u` is 1.5, and that of `v` is 25.
const TARGETS: &str = "id,u,v,pred_v,pred_u\n1,10,100,120,11\n2,20,200,170,18\n";

fn copy_fixtures() -> TestDir {
    TestDir::new().copy_from_project("tests/fixtures/averages", ".")
}

fn create_panel() -> TestDir {
    TestDir::with_file("h.csv", HISTORY).add_file("f.csv", FORECASTS)
}

fn get_score(output: &Value, metric: &str) -> Value {
    output["models"][0]["scores"][metric].clone()
}

fn get_margin(difference: &Value) -> f64 {
    (difference["high"].as_f64().unwrap() - difference["low"].as_f64().unwrap()) / 2.0
}

#[test]
fn values_match_utilsforecast_and_scikit_learn() {
    let directory = copy_fixtures();
    for line in EXPECTED_VALUES.lines() {
        let (args, pointer, expected) = line.split('\t').collect_tuple().unwrap();
        let output = directory.run_json(&format!("score {args}"));
        let actual = output.pointer(pointer).unwrap_or_else(|| panic!("{line}: {output}"));
        println!("{line}");
        let tolerance = if pointer.ends_with("high") { 1e-6 } else { 1e-9 };
        assert_close(actual, expected.parse().unwrap(), tolerance);
    }
}

#[test]
fn rank_and_figure_files_compute_the_same_averages_as_score() {
    let figure = "[[figure]]\nkind = 'rank'\noutput = 'file.svg'\ndata = 'forecasts.csv'\n\
                  metric = 'mase'\nhistory = 'history.csv'\nseason = 7\naverage_by = 'zone'\n";
    let directory = copy_fixtures().add_file("figures.toml", figure);
    for args in [
        "targets.csv -m rmse --actual-col u,v",
        "targets.csv -m r2 --actual-col u --average-by fold",
        "forecasts.csv -m mase --history history.csv --season 7 --average-by zone",
    ] {
        let expected = directory.run_json(&format!("score {args}"));
        let actual = directory.run_json(&format!("rank {args} -o flags.svg"));
        assert_eq!(actual["models"], expected["models"], "{args}");
        assert_close(
            &json!(get_margin(&actual["differences"][0])),
            get_margin(&expected["differences"][0]),
            1e-9,
        );
    }
    directory.run_ok("build figures.toml");
    assert_eq!(directory.read_text("file.svg"), directory.read_text("flags.svg"));
}

#[test]
fn series_with_no_scale_are_undefined_and_named() {
    let directory =
        create_panel().add_file("g.csv", format!("{FORECASTS}c,3,4,5\nd,2,1,1\ne,1,1,1\n"));
    let causes = ["h.csv has no history of the series `e`", "series `d` has no two", "`c` is flat"];
    directory.assert_fails("score g.csv -m mase --history h.csv", 1, &causes);
    let output = directory.run_json("score g.csv -m mase,mae --history h.csv --skip-undefined");
    assert_eq!(get_score(&output, "mase"), 1.0);
    assert_eq!(output["models"][0]["rows"], json!({"mase": 3, "mae": 6}));
    assert_eq!(output["unscaled_series"][0], json!({"series": "c", "reason": "flat"}));
    assert_eq!(output["averaged_by"], json!({"mase": ["unique_id"]}));
    assert_contains_all(&output["notes"].to_string(), &causes);
}

#[test]
fn history_is_read_in_any_layout() {
    let directory = create_panel()
        .add_file("single.csv", "y,pred\n7,9\n9,5\n")
        .add_file("values.csv", "sales\n1\n3\n5\n")
        .add_file("day_first.csv", "date,y\n2/1/2024,3\n13/1/2024,5\n1/2/2024,7\n1/1/2024,1\n")
        .add_file("keys.csv", "item,store,y,pred\n1.0,x,7,10\n2,x,30,25\n")
        .add_file("key_history.csv", "store,item,sales\nx,1,1\nx,2,10\nx,1,3\nx,2,20\n")
        .add_file("truth.csv", "unique_id,ds,y\nb,3,30\na,5,9\na,4,7\n")
        .add_file("pred.csv", "unique_id,ds,pred\na,4,9\na,5,5\nb,3,25\n");
    for (args, expected) in [
        ("single.csv --history values.csv", 1.5),
        ("single.csv --history values.csv --season 2", 0.75),
        ("single.csv --history day_first.csv", 1.5),
        ("keys.csv --history key_history.csv", 1.0),
        ("pred.csv --truth truth.csv --history h.csv", 1.0),
        ("f.csv --history h.csv --where ds=3", 0.5),
    ] {
        assert_eq!(
            get_score(&directory.run_json(&format!("score {args}")), "mase"),
            expected,
            "{args}"
        );
    }
}

#[test]
fn averages_merge_keys_across_batches() {
    // Group `g` has the error `g`, and the last group has most of the rows.
    let rows = (0..300_000).map(|row| format!("{0},0,{0}\n", (row % 1000).min(8)));
    let directory =
        TestDir::with_file("f.csv", format!("g,actual,pred\n{}", rows.collect::<String>()));
    let output = directory.run_json("score f.csv -m rmse,max-error --average-by g");
    assert_eq!(output["models"][0]["scores"], json!({"rmse": 4.0, "max-error": 4.0}));
}

#[test]
fn actual_values_may_be_the_groups() {
    let directory = TestDir::with_file("f.csv", "actual,pred\n1,1\n1,2\n1.0,3\n5,2\n");
    let output = directory.run_json("score f.csv -m mae --average-by actual");
    assert_eq!(get_score(&output, "mae"), 2.0);
}

#[test]
fn group_with_no_finite_score_is_undefined_and_named() {
    let directory = TestDir::with_file("f.csv", "g,actual,pred\na,1,1\na,3,2\nb,5,4\n");
    let args = "score f.csv -m r2 --average-by g";
    directory.assert_fails(args, 1, &["no finite score where `g` is `b`", "--skip-undefined"]);
    let output = directory.run_json(&format!("{args} --skip-undefined"));
    assert_eq!(
        (get_score(&output, "r2"), &output["models"][0]["rows"]["r2"]),
        (json!(0.5), &json!(2))
    );
}

#[test]
fn each_target_is_scored_against_its_own_prediction() {
    let directory = TestDir::with_file("f.csv", TARGETS)
        .add_file("unnamed.csv", TARGETS.replace("pred_v,pred_u", "second,first"))
        .add_file("truth.csv", "id,u,v\n2,20,200\n1,10,100\n")
        .add_file("submission.csv", "id,u,v\n1,11,120\n2,18,170\n");
    for (args, model) in [
        ("f.csv", "pred"),
        ("f.csv --predicted-col pred_v,pred_u", "pred"),
        ("unnamed.csv --predicted-col first,second", "first and second"),
        ("submission.csv --truth truth.csv", "submission"),
    ] {
        let output = directory.run_json(&format!("score {args} --actual-col u,v -m mae"));
        assert_eq!(get_score(&output, "mae"), 13.25, "{args}");
        assert_eq!(output["models"][0]["name"], model);
        assert_eq!(output["groups"][1]["key"], json!({"target": "v"}));
        assert_eq!(output["groups"][1]["models"][0]["bias"], -5.0);
        assert_eq!(output["notes"], json!([]), "{args}");
    }
    let mut command = directory.build_command("score - --actual-col u,v -m mae");
    command.write_stdin(TARGETS).assert().success();
}

#[test]
fn margin_over_targets_is_the_mean_of_their_margins() {
    let directory = copy_fixtures();
    let compute_margin = |targets: &str| {
        let output =
            directory.run_json(&format!("score targets.csv -m mae --actual-col {targets}"));
        get_margin(&output["differences"][0])
    };
    let expected = (compute_margin("u") + compute_margin("v")) / 2.0;
    assert_close(&json!(compute_margin("u,v")), expected, 1e-9);
}

#[test]
fn mase_interval_allows_for_errors_that_series_share() {
    // Every series has the same errors, so a t test on the series' scores has no width.
    let (mut history, mut rows) =
        ("unique_id,ds,y\n".to_owned(), "unique_id,ds,y,A,B\n".to_owned());
    for series in 0..10 {
        history += &format!("{series},1,0\n{series},2,1\n");
        rows.extend((3..23).map(|day| format!("{series},{day},0,{},3.1\n", day * day % 11 + 1)));
    }
    let directory = TestDir::with_file("h.csv", history).add_file("f.csv", rows);
    let output = directory.run_json("score f.csv -m mase,mae --history h.csv");
    let margins = [0, 1].map(|index| get_margin(&output["differences"][index]));
    assert!(margins[1] > 0.5, "{output}");
    assert_close(&json!(margins[0]), margins[1], 1e-9);
}

#[test]
fn inapplicable_and_ambiguous_requests_are_rejected() {
    let directory = create_panel()
        .add_file("t.csv", TARGETS)
        .add_file("shared.csv", "u,v,pred\n1,2,3\n")
        .add_file("values.csv", "y\n1\n3\n")
        .add_file("repeated.csv", format!("{HISTORY}a,2,9\n"))
        .add_file("text.csv", format!("{HISTORY}a,soon,9\n"));
    for (args, exit_code, expected) in [
        ("score f.csv -m mase", 2, "--history FILE"),
        ("score f.csv -m mae --history h.csv", 2, "applies to mase and rmsse"),
        ("score f.csv --season 7", 2, "applies to a history"),
        ("score f.csv --history h.csv --season 0", 2, "at least 1, got 0"),
        ("score f.csv --history values.csv", 2, "no column in values.csv and `unique_id`"),
        ("score f.csv --history repeated.csv", 1, "the series `a` has several rows"),
        ("score f.csv --history text.csv", 1, "line 10: expected a date or a number in `ds`"),
        ("score f.csv --average-by shop", 2, "has no column `shop`"),
        ("score shared.csv --actual-col u,v", 2, "which prediction belongs to each"),
        ("diagnose t.csv --actual-col u,v", 2, "expected one column, got `u` and `v`"),
        ("diagnose f.csv -m rmsse", 2, "cannot be drawn, explained or diagnosed"),
        ("curves 2*mase", 2, "cannot be drawn, explained or diagnosed"),
    ] {
        directory.assert_fails(args, exit_code, &[expected]);
    }
}
