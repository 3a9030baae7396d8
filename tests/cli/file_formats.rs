//! What Parquet and xlsx store differently from text: times and merged cells.

use itertools::Itertools;
use serde_json::json;

use crate::harness::TestDir;

fn copy_case_fixtures() -> TestDir {
    TestDir::new().copy_from_project("tests/fixtures/cases", ".")
}

#[test]
fn group_labels_are_shown_as_they_were_written() {
    let directory = copy_case_fixtures();
    for (file_name, column, expected) in [
        ("zoned.parquet", "day", ["2024-01-01 00:00:00+09:00", "2024-01-02 00:00:00+09:00"]),
        ("period.parquet", "month", ["2024-01", "2024-02"]),
        ("duration_group.parquet", "horizon", ["1 days", "2 days"]),
        ("polars_time.parquet", "hour", ["09:00:00", "10:00:00"]),
        ("merged_stores.xlsx", "store", ["north", "south"]),
    ] {
        let scores = directory.run_json(&format!("score {file_name} -m mae --by {column}"));
        let groups = scores["groups"].as_array().unwrap();
        let labels = groups.iter().map(|group| group["key"][column].as_str().unwrap());
        assert_eq!(labels.collect_vec(), expected);
    }
}

#[test]
fn merged_cell_labels_every_row_that_it_covers() {
    let scores = copy_case_fixtures().run_json("score merged_stores.xlsx -m mae --by store");
    let get_mae = |group: usize| &scores["groups"][group]["models"][0]["scores"]["mae"];
    assert_eq!([get_mae(0), get_mae(1)], [&json!(5.0 / 4.0), &json!(171.0 / 4.0)]);
}
