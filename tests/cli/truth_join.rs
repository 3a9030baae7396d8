//! `--truth` joins by id value, never by position.

use serde_json::{Value, json};

use crate::harness::TestDir;

const TRUTH_CSV: &str = "Id,Rooms,SalePrice\n100000,3,200\n2,NA,150\n3,5,300\n4,2,90\n";

fn score_joined(truth: &str, submission: &str) -> Value {
    TestDir::with_file("t.csv", truth)
        .add_file("s.csv", submission)
        .run_json("score s.csv --truth t.csv -m mae")
}

fn get_mae(output: &Value) -> &Value {
    &output["models"][0]["scores"]["mae"]
}

#[test]
fn kaggle_submission_needs_no_column_flags() {
    let output = score_joined(TRUTH_CSV, "Id,SalePrice\n3,310\n1e+05,210\n2.0,140\n");
    assert_eq!(
        [get_mae(&output), &output["rows"], &output["unpredicted"]],
        [&json!(10.0), &json!(3), &json!(1)]
    );
}

#[test]
fn long_integer_ids_stay_distinct_and_text_ids_compare_as_text() {
    let [first_id, second_id] = ["1234567890123456788", "1234567890123456789"];
    let output = score_joined(
        &format!("id,y\n{first_id},1\n{second_id},9\n"),
        &format!("id,y\n{second_id},9\n{first_id},1\n"),
    );
    assert_eq!(get_mae(&output), 0.0);
    assert_eq!(get_mae(&score_joined("id,y\n01,1\n1,5\nx,9\n", "id,y\n1,5\nx,9\n01,1\n")), 0.0);
}

#[test]
fn header_keywords_in_truth_rows_are_not_parsed_as_a_header() {
    let truth = "Id,Kind,Source,Price\n1,actual,forecast,10\n2,target,observed,20\n";
    assert_eq!(get_mae(&score_joined(truth, "Id,Price\n2,21\n1,11\n")), 1.0);
}

#[test]
fn each_file_is_a_model_scored_on_the_common_rows() {
    let directory = TestDir::with_file("t.csv", TRUTH_CSV)
        .add_file("tree.csv", "Id,SalePrice\n2,160\n3,330\n4,0\n")
        .add_file("forest.csv", "Id,SalePrice\n3,301\n2,151\n");
    let output = directory.run_json("score tree.csv forest.csv --truth t.csv -m mae");
    assert_eq!(
        (get_mae(&output), &output["models"][1]["scores"]["mae"]),
        (&json!(20.0), &json!(1.0))
    );
    // `forest` abstains from a third of the rows, so no model is best.
    assert_eq!((&output["skipped"], &output["best"]["mae"]), (&json!(1), &json!([])));
}

#[test]
fn duplicate_or_unknown_id_is_an_error() {
    for (truth, submission, substrings) in [
        (TRUTH_CSV, "Id,SalePrice\n2,1\n2.0,1\n", ["s.csv: line 3", "repeated from line 2"]),
        ("Id,y\n2,1\n2,5\n", "Id,y\n2,1\n", ["t.csv: line 3", "repeated"]),
        (TRUTH_CSV, "Id,SalePrice\n2,1\n77,1\n", ["line 3", "`77` is not in t.csv"]),
    ] {
        let directory = TestDir::with_file("t.csv", truth).add_file("s.csv", submission);
        directory.assert_fails("score s.csv --truth t.csv", 1, &substrings);
    }
}

#[test]
fn large_shuffled_files_join_by_id() {
    let build_csv = |header: &str, stride: u64, offset: u64| {
        let rows = (0..50_000)
            .map(|row| row * stride % 50_000)
            .map(|id| format!("item {id},{}\n", id + offset));
        format!("{header}\n{}", rows.collect::<String>())
    };
    let directory = TestDir::with_file("t.csv", build_csv("id,actual", 1, 0))
        .add_file("p.csv", build_csv("id,pred", 7919, 1));
    assert_eq!(
        directory.run_json("score p.csv --truth t.csv -m max-error")["models"][0]["scores"]["max-error"],
        1.0
    );
    let with_duplicates =
        directory.add_file("twice.csv", build_csv("id,actual", 1, 0) + "item 70,1\nitem 3,1\n");
    with_duplicates.assert_fails(
        "score p.csv --truth twice.csv",
        1,
        &["line 50002", "`item 70`", "line 72"],
    );
}

#[test]
fn id_columns_may_have_different_names() {
    let directory = TestDir::with_file("t.csv", "day,shop,when,y\n1,a,2,10\n2,a,1,20\n1,b,3,30\n")
        .add_file("p.csv", "shop,when,pred\nb,1,33\na,2,22\na,1,11\n");
    let command = "score p.csv --truth t.csv -m mae --id-col";
    assert_eq!(get_mae(&directory.run_json(&format!("{command} shop,when=day"))), 2.0);
    directory.assert_fails(&format!("{command} shop,when=dy"), 2, &["t.csv has no column `dy`"]);
    let with_equals_sign = TestDir::with_file("t.csv", "k=v,y\n1,10\n2,20\n")
        .add_file("p.csv", "k=v,pred\n2,21\n1,11\n");
    assert_eq!(get_mae(&with_equals_sign.run_json(&format!("{command} k=v"))), 1.0);
}

/// Returns the score of each model under `abs(a - p) / band`.
fn score_with_band(directory: &TestDir, args: &str) -> Vec<f64> {
    let output = directory.run_json(&format!("score {args} -m 'scaled = abs(a - p) / band'"));
    let models = output["models"].as_array().unwrap().iter();
    models.map(|model| model["scores"]["scaled"].as_f64().unwrap()).collect()
}

#[test]
fn variable_is_read_from_the_predictions_or_else_from_the_truth() {
    let directory = TestDir::with_file("t.csv", "id,band,sales\n1,1,10\n2,2,20\n3,9,30\n")
        .add_file("plain.csv", "id,value\n2,24\n1,14\n")
        .add_file("own.csv", "id,value,band\n2,28,8\n1,14,2\n")
        .add_file("long.csv", "id,model,value,band\n2,a,24,4\n1,a,11,1\n1,b,16,2\n2,b,25,1\n");
    assert_eq!(
        score_with_band(&directory, "plain.csv own.csv long.csv plain.csv --truth t.csv"),
        [3.0, 1.5, 1.0, 4.0, 3.0]
    );
    directory.assert_fails("score own.csv --truth t.csv -m 'abs(a - p) / width'", 2, &["`width`"]);
}

#[test]
fn paired_models_keep_their_own_variables() {
    // Model `a` scores 1 in each row. Model `b` scores 3 and 5 in turn.
    let rows_a = (0..40).map(|id| format!("{id},a,{id},{},2\n", id + 2));
    let rows_b = (0..40).rev().map(|id| format!("{id},b,{id},{},{}\n", id + 15, 3 + id % 2 * 2));
    let rows: String = rows_a.chain(rows_b).collect();
    let directory = TestDir::with_file("long.csv", format!("id,model,y,pred,band\n{rows}"));
    let output = directory.run_json("rank long.csv -m 'scaled = abs(a - p) / band'");
    assert!(output["alt"].as_str().unwrap().contains("b: +3 ±"), "{output}");
}

#[test]
fn series_and_time_are_the_default_key_of_a_panel() {
    let truth = "store_id,date,sales\n1,2030-01-01,10\n1,2030-01-02,20\n2,2030-01-01,30\n";
    let forecast = "store_id,date,sales\n2,2030-01-01,33\n1,2030-01-02,22\n1,2030-01-01,11\n";
    assert_eq!(get_mae(&score_joined(truth, forecast)), 2.0);
}
