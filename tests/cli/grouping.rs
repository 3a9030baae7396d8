//! `--by`, against closed forms.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{TestDir, assert_close, assert_contains_all};

const ROWS_CSV: &str = "id,store,week,actual,pred\na,south,10,4,1\nb,north,9,2,3\nc,north,9.0,0,1\nd,,10,5,5\ne,south,9,8,13\n";

fn collect_group_field(output: &Value, pointer: &str) -> Value {
    output["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(|group| group.pointer(pointer).unwrap().clone())
        .collect()
}

#[test]
fn each_group_has_its_rows_score_bias_and_share() {
    for command in ["score", "diagnose"] {
        let output = TestDir::with_file("f.csv", ROWS_CSV)
            .run_json(&format!("{command} f.csv -m mae --by store"));
        assert_eq!(collect_group_field(&output, "/key/store"), json!(["north", "south", null]));
        assert_eq!(collect_group_field(&output, "/rows"), json!([2, 2, 1]));
        assert_eq!(collect_group_field(&output, "/models/0/scores/mae"), json!([1.0, 4.0, 0.0]));
        assert_eq!(collect_group_field(&output, "/models/0/bias"), json!([1.0, 1.0, 0.0]));
        assert_eq!(collect_group_field(&output, "/models/0/shares/mae"), json!([0.2, 0.8, 0.0]));
    }
}

#[test]
fn numeric_group_keys_are_normalized_and_sorted_numerically() {
    let directory = TestDir::with_file("f.csv", ROWS_CSV);
    assert_eq!(
        collect_group_field(&directory.run_json("score f.csv --by week"), "/key/week"),
        json!(["9", "10"])
    );
    for flags in ["--by week,store", "--by week --by store --id-col store,id"] {
        let output = directory.run_json(&format!("diagnose f.csv -m mae {flags}"));
        assert_eq!(
            collect_group_field(&output, "/key/store"),
            json!(["north", "south", "south", null])
        );
    }
}

#[test]
fn undefined_group_score_does_not_affect_other_groups() {
    let run = TestDir::with_file("f.csv", ROWS_CSV).run("score f.csv -m mape --by store --json");
    let output = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(
        (run.exit_code, collect_group_field(&output, "/models/0/scores/mape")),
        (Some(1), json!([null, 0.6875, 0.0]))
    );
}

#[test]
fn group_column_may_be_in_the_truth_or_prediction_file() {
    let directory = TestDir::with_file("t.csv", "id,store,actual\n1,x,1\n2,y,2\n3,y,3\n")
        .add_file("p.csv", "id,fold,value\n3,1,6\n1,2,2\n2,1,2\n");
    let score_groups = |column: &str| {
        collect_group_field(
            &directory.run_json(&format!("score p.csv --truth t.csv -m mae --by {column}")),
            "/models/0/scores/mae",
        )
    };
    assert_eq!(
        [score_groups("store"), score_groups("fold")],
        [json!([1.0, 1.5]), json!([1.5, 1.0])]
    );
    directory.assert_fails("score p.csv --truth t.csv --by shop", 2, &["--by", "no column `shop`"]);
}

#[test]
fn long_format_model_may_lack_a_group() {
    let rows = "model,store,actual,pred\na,x,1,2\nb,x,1,4\nb,y,2,7\n";
    let output = TestDir::with_file("f.csv", rows).run_json("score f.csv -m mae --by store");
    assert_eq!(collect_group_field(&output, "/models/0/scores/mae"), json!([1.0, null]));
    assert_eq!(collect_group_field(&output, "/models/1/scores/mae"), json!([3.0, 5.0]));
}

#[test]
fn many_groups_are_summarised_and_too_many_are_rejected() {
    let rows = (0..200_000).map(|row| format!("{row},{},0,{}\n", row % 1000, row % 1000)).join("");
    let directory = TestDir::with_file("f.csv", format!("id,store,actual,pred\n{rows}"));
    let output = directory.run_json("score f.csv -m mae --by store");
    assert_eq!(
        collect_group_field(&output, "/models/0/scores/mae"),
        (0..1000).map(f64::from).collect::<Value>()
    );
    let stdout = directory.run_ok("score f.csv -m mae --by store").stdout;
    assert_contains_all(&stdout, &["Of 1,000 groups, these 10", "from 0 to 999"]);
    assert!(stdout.lines().count() < 25);
    directory.assert_fails("score f.csv --by id", 2, &["50,000 groups"]);
}

#[test]
fn outlier_group_is_reported_and_reverses_the_ranking() {
    let directory = TestDir::new().copy_from_project("assets/store_sales.csv", "f.csv");
    let output = directory.run_json("diagnose f.csv -m mae --by store --predicted-col pred_pooled");
    assert!(
        output["findings"].as_array().unwrap().contains(&json!({"kind": "group", "groups": [0]}))
    );
    let ranked = directory.run_json("rank f.csv -m mae --by store");
    assert_eq!(
        collect_group_field(&ranked, "/differences/0/standing"),
        json!(["ahead", "behind", "behind", "behind", "behind", "behind"])
    );
    let [local, pooled] =
        [0, 1].map(|model| ranked["groups"][0]["models"][model]["scores"]["mae"].as_f64().unwrap());
    assert_close(&ranked["groups"][0]["differences"][0]["difference"], local - pooled, 1e-15);
}

#[test]
fn parquet_groups_survive_dictionary_encoding_fallback() {
    let directory = TestDir::new().copy_from_project("tests/fixtures/tables", ".");
    for command in ["score", "diagnose"] {
        let output =
            directory.run_json(&format!("{command} outgrown-dictionary.parquet -m mae --by store"));
        let numbers = (0..400).filter(|number| number % 100 > 0);
        let names = numbers.clone().map(|number| json!(format!("store {number:03}")));
        assert_eq!(
            collect_group_field(&output, "/key/store"),
            names.chain([Value::Null]).collect::<Value>()
        );
        let scores = numbers.map(f64::from).chain([150.0]);
        assert_eq!(collect_group_field(&output, "/models/0/scores/mae"), scores.collect::<Value>());
    }
}

#[test]
fn grouping_does_not_change_the_overall_score() {
    let directory = TestDir::with_file("f.csv", ROWS_CSV);
    let output = directory.run_json("score f.csv -m mae,medae,r2,max-error --by store");
    // The absolute residuals are 3, 1, 1, 0 and 5, and the total sum of squares is 36.8.
    for (metric, expected) in [("mae", 2.0), ("medae", 1.0), ("r2", 0.8 / 36.8), ("max-error", 5.0)]
    {
        assert_close(&output["models"][0]["scores"][metric], expected, 1e-12);
    }
}
