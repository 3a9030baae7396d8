//! Which rows and values are data: summary rows, missing-value codes and row conditions.

use itertools::Itertools;
use serde_json::Value;

use crate::harness::{TestDir, assert_close, assert_contains_all, compress_gzip};

/// More rows than one chunk of CSV holds.
const MULTI_CHUNK_ROWS: usize = 70_000;

fn score_csv(contents: &str, flags: &str) -> Value {
    TestDir::with_file("d.csv", contents).run_json(&format!("score d.csv -m mae {flags}"))
}

/// Asserts the numbers of scored and of skipped rows.
#[track_caller]
fn assert_row_counts(contents: &str, flags: &str, expected: (usize, usize)) {
    let output = score_csv(contents, flags);
    let get_count = |key: &str| output[key].as_u64().unwrap() as usize;
    assert_eq!((get_count("rows"), get_count("skipped")), expected, "{contents:.300} {flags}");
}

#[track_caller]
fn assert_rejected(contents: &str, flags: &str, exit_code: i32, substrings: &[&str]) {
    let args = format!("score d.csv -m mae {flags}");
    TestDir::with_file("d.csv", contents).assert_fails(&args, exit_code, substrings);
}

/// Adds a header to `rows`, which are separated by `|`.
fn build_table(rows: &str) -> String {
    format!("k,actual,pred\n{}\n", rows.replace('|', "\n"))
}

#[test]
fn summary_row_needs_both_a_label_and_arithmetic() {
    for (rows, expected) in [
        ("a,1,2|b,2,3|Total North,3,5|Total Wine,7,8|c,,1|All,9,10|d,4,5", (5, 2)),
        ("a,1,2|b,5,3|Colgate Total,4,5", (3, 0)),
        ("2019,1,2|2020,2,3|Total 2020,3,5", (2, 1)),
        ("a,1,2|b,2,3|,3,5", (3, 0)),
        ("a,1,2|b,2,3|c,3,5", (3, 0)),
        ("Total,1,2|Total,2,3|Total,4,5", (3, 0)),
        ("Total,3,5|a,1,2|b,2,3", (3, 0)),
        ("a,10,11|b,12,13|c,15,13|Total,37,37|Mean,12.33,12.3|Source: survey,,", (3, 3)),
        ("a,10,11|b,12,13|c,15,13|Average,12,12", (3, 1)),
        // The totals of unrounded values, to the rounding of the rows.
        ("a,1.4,2.4|b,1.4,2.4|c,1.4,2.4|Total,4.3,7.3", (3, 1)),
        ("a,1200,900|b,1300,800|Total,2501,1699", (2, 1)),
        // The second subtotal is incorrect, and does not hide the third.
        ("a,1,2|b,2,3|A Total,3,5|c,4,4|d,5,5|B Total,20,9|e,1,1|f,6,7|C Total,7,8", (7, 2)),
    ] {
        assert_row_counts(&build_table(rows), "", expected);
    }
}

#[test]
fn nested_subtotals_are_skipped() {
    let rows = "a,1,2|b,2,3|A Total,3,5|c,7,9|B Total,7,9|North Total,10,14|\
                d,20,21|e,30,31|C Total,50,52|f,1,1|g,3,5|D Total,4,6|South Total,54,58|\
                Grand Total,64,72";
    assert_row_counts(&build_table(rows), "", (7, 7));
}

#[test]
fn category_with_a_summary_label_is_not_dropped_by_chance() {
    // The second `Average` is the mean of the rows above it.
    assert_row_counts(&build_table("a,1,1|Average,5,5|b,3,3|Average,3,3|c,2,2"), "", (5, 0));
    assert_row_counts(&build_table("a,1,1|Total,5,6|b,3,3|Total,9,10"), "", (3, 1));
    let rows = build_table("a,1,1|b,3,3|Average,2,2|c,4,4|Average,9,1|d,2,2");
    assert_rejected(&rows, "", 1, &["line 6", "line 4", "--totals keep"]);
}

#[test]
fn last_labelled_row_that_does_not_add_up_needs_the_totals_option() {
    for (rows, label, kept_count, skipped_count) in [
        ("a,10,11|b,12,13|Average,50,20", "`Average`", 3, 1),
        ("a,10,11|b,12,13|Total,23,24|note,,", "`Total`", 3, 1),
        ("a,10,11|b,12,13|Mean,11,12|SD,1.4,1.4", "`SD`", 4, 2),
        ("a,10,11|b,12,13|Min,10,11|Max,12,13|Total,22,24", "`Total`", 5, 3),
    ] {
        let table = build_table(rows);
        assert_rejected(&table, "", 1, &[label, "--totals keep", "--totals skip"]);
        assert_eq!(score_csv(&table, "--totals keep")["rows"], kept_count);
        assert_eq!(score_csv(&table, "--totals skip")["rows"], kept_count - skipped_count);
    }
    assert_row_counts(&build_table("ND,10,11|SD,12,13"), "--totals skip", (2, 0));
}

#[test]
fn summary_rows_do_not_depend_on_chunk_boundaries() {
    for (group_count, group_size) in [(30_000, 3), (3, 60_000)] {
        let subtotal = format!("g Total,{group_size},{}|", 2 * group_size);
        let groups = ("g,1,2|".repeat(group_size) + &subtotal).repeat(group_count);
        let row_count = group_count * group_size;
        let table = build_table(&format!("{groups}Grand Total,{row_count},{}", 2 * row_count));
        assert_row_counts(&table, "", (row_count, group_count + 1));
    }
    let table = build_table(&("g,1,2|".repeat(MULTI_CHUNK_ROWS) + "Total,90000,180000"));
    assert_rejected(&table, "", 1, &["line 70002", "--totals"]);
}

#[test]
fn outlying_missing_value_code_needs_the_na_option() {
    let table = build_table("a,12,13|b,-999.0,14|c,15,14|d,11,9999");
    assert_rejected(&table, "", 1, &["line 3", "`actual`", "--na -999", "--na 9999", "--na ''"]);
    assert_rejected(&table, "--na -999", 1, &["line 5", "`pred`", "--na 9999"]);
    assert_row_counts(&table, "--na -999 --na 9999", (2, 2));
    assert_row_counts(&table, "--na ''", (4, 0));
    assert_row_counts(&build_table("a,-999,999|b,-700,400|c,800,650"), "", (3, 0));
}

#[test]
fn code_is_compared_with_its_whole_column() {
    let table = build_table(&format!("a,-999,1|{}z,3,1", "g,1,2|".repeat(MULTI_CHUNK_ROWS)));
    assert_rejected(&table, "", 1, &["line 2", "from 1 to 3"]);
    assert_row_counts(&format!("{table}z,-1500,1\n"), "", (MULTI_CHUNK_ROWS + 3, 0));
}

#[test]
fn text_codes_dots_and_accounting_zeros_are_read() {
    let table = build_table("a,1,2|b,M,3|c,4,.");
    assert_rejected(&table, "", 1, &["--na M"]);
    assert_row_counts(&table, "--na M", (1, 2));
    let output = score_csv(&build_table("a, $ -   ,2|b,- €,4|c,$-,$6"), "");
    assert_close(&output["models"][0]["scores"]["mae"], 4.0, 1e-12);
}

#[test]
fn conditions_select_rows_before_they_are_parsed() {
    let table = "date,split,h,actual,pred\n2024-01-09,train,1,oops,1\n\n2024-01-10,test,2.0,1,2\n\
                 2024/2/1,test,10,2,4\n2024-03-01,,NA,3,6\n";
    for (conditions, row_count, mae) in [
        ("split=test", 2, 1.5),
        ("split!=train", 3, 2.0),
        ("split=", 1, 3.0),
        ("h=2", 1, 1.0),
        ("h>2", 1, 2.0),
        ("h >= 2|h<10", 1, 1.0),
        ("date>2024-01-09|date<=2024-02-01", 2, 1.5),
        ("#4>=2", 2, 2.5),
    ] {
        let flags = conditions.split('|').map(|text| format!("--where '{text}'")).join(" ");
        let output = score_csv(table, &flags);
        assert_eq!(output["rows"], row_count, "{flags}");
        assert_eq!(output["filtered"], 4 - row_count, "{flags}");
        assert_close(&output["models"][0]["scores"]["mae"], mae, 1e-12);
    }
    assert_rejected(table, "--where splt=test", 2, &["--where", "`splt`", "`split`"]);
    assert_rejected(table, "--where split", 2, &["--where", "got `split`"]);
    assert_rejected(table, "--where 'date<1/2/2024'", 2, &["starts with its year"]);
    assert_rejected(table, "--where split=Test", 1, &["no row", "--where 'split=Test'"]);
}

#[test]
fn subtotal_of_filtered_rows_is_not_scored() {
    let table = build_table("a,1,2|b,2,3|A Total,3,5|c,4,4|d,5,5|B Total,9,9");
    assert_rejected(&table, "--where k!=a", 1, &["line 4", "`A Total`", "--totals skip"]);
    assert_row_counts(&table, "--where k!=a --totals skip", (3, 3));
}

#[test]
fn conditions_apply_to_parquet_and_xlsx() {
    let directory = TestDir::new().copy_from_project("tests/fixtures/tables", ".");
    for (file, column) in
        [("snappy.parquet", "y_true"), ("two-sheets.xlsx --sheet houses", "Actual price")]
    {
        let output = directory.run_json(&format!("score {file} -m bias --where '{column}>150000'"));
        assert_eq!((&output["rows"], &output["filtered"]), (&2.into(), &1.into()), "{file}");
        assert_close(&output["models"][0]["scores"]["bias"], 1e4, 1e-12);
    }
}

#[test]
fn every_model_of_a_long_table_reports_the_excluded_rows() {
    let table = "id,model,h,actual,pred\n1,a,1,1,2\n2,a,1,2,3\n3,a,9,7,7\n1,b,1,1,3\n2,b,1,2,4\n\
                 Total,,1,6,12\n";
    let output = TestDir::with_file("d.csv", table).run_ok("score d.csv -m mae --where h=1").stdout;
    let counts = "2 rows of `actual` in d.csv; 1 row skipped as a total; 1 row filtered out.";
    assert_contains_all(&output, &[&format!("a: {counts}"), &format!("b: {counts}")]);
}

#[test]
fn condition_in_a_join_applies_to_the_files_that_have_its_column() {
    let directory =
        TestDir::with_file("t.csv", "id,split,actual\n1,train,10\n2,test,20\n3,test,30\n")
            .add_file("p.csv", "id,kind,pred\n1,point,0\n2,point,21\n3,point,33\n3,upper,50\n");
    let args = "score p.csv --truth t.csv -m mae --where kind=point";
    let output = directory.run_json(&format!("{args} --where split=test"));
    assert_close(&output["models"][0]["scores"]["mae"], 2.0, 1e-12);
    assert_eq!((&output["rows"], &output["skipped"]), (&2.into(), &2.into()));
    directory.assert_fails(&format!("{args} --where fold=1"), 2, &["--where", "`fold`"]);
}

#[test]
fn first_line_of_values_is_data() {
    for contents in [
        "1,5,6.5\n2,1,1.5\n",
        "1 5 6.5\n2 1 1.5\n",
        "1;5;6,5\n2;1;1,5\n",
        "sep=;\n1;5;6.5\n2;1;1.5\n",
        "2024-01-01,5,6.5\n2024-01-02,1,1.5\n",
    ] {
        let output = score_csv(contents, "--actual-col '#2' --predicted-col '#3'");
        assert_close(&output["models"][0]["scores"]["mae"], 1.0, 1e-12);
    }
    assert_row_counts("2019,2020\n1,2\n", "--actual-col 2019 --predicted-col 2020", (1, 0));
}

#[test]
fn json_is_named_in_the_error() {
    for contents in ["[\n  {\n    \"actual\": 1\n  }\n]", "\u{feff}{ \"actual\": [1] }", "[1, 2]"] {
        assert_rejected(contents, "", 1, &["JSON"]);
        let directory = TestDir::with_file("d.gz", compress_gzip(contents.as_bytes()));
        directory.assert_fails("score d.gz", 1, &["JSON"]);
    }
}
