//! `errsurf diagnose` on a forecast with a spread.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{TestDir, assert_close, assert_contains_all};

/// Returns 1,000 rows with the same `forecast`, whose actual values are 0.5 to 99.5 in a mixed
/// order, ten times each.
fn build_uniform_rows(header: &str, forecast: &str) -> TestDir {
    let rows = (0..1000).map(|row| format!("{}.5,{forecast}\n", row * 37 % 100)).join("");
    TestDir::with_file("d.csv", format!("y,{header}\n{rows}"))
}

fn run_diagnose(directory: &TestDir, flags: &str) -> Value {
    directory.run_json(&format!("diagnose d.csv -o d.svg {flags}"))
}

fn collect_field(output: &Value, key: &str) -> Value {
    output["coverage"].as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn coverage_is_counted_and_tested_at_each_level() {
    let directory = build_uniform_rows("q05,q25,q50,q75,q95", "20,25,50,75,80");
    for flags in ["-m wis", "-m winkler:0.9", "-m coverage:0.5", "-m pinball:0.95", ""] {
        let output = run_diagnose(&directory, flags);
        assert_eq!(collect_field(&output, "level"), json!([0.5, 0.9]), "{flags}");
        assert_eq!(collect_field(&output, "observed"), json!([0.5, 0.6]));
        assert_eq!(collect_field(&output, "off"), json!([false, true]));
        let finding = json!({"kind": "coverage", "levels": [0.9]});
        assert!(output["findings"].as_array().unwrap().contains(&finding));
    }
    let report = directory.run_ok("diagnose d.csv -m wis -o d.svg").stdout;
    assert_contains_all(&report, &["overconfident: its 90% interval holds 60.0%", "do not apply"]);
    assert_contains_all(&directory.read_text("d.svg"), &["Coverage by level"]);
}

#[test]
fn sigma_gives_the_intervals_of_the_metrics_distribution() {
    let directory = build_uniform_rows("pred,pred_std", "50,10");
    // The half-widths at 80% are 12.8 for a normal forecast, and 11.4 for a Laplace one.
    for (metric, distribution, expected) in
        [("crps", "normal", 0.26), ("laplace-nll", "laplace", 0.22)]
    {
        let interval = &run_diagnose(&directory, &format!("-m {metric}"))["coverage"][2];
        assert_eq!(interval["distribution"], distribution);
        assert_close(&interval["observed"], expected, 1e-12);
    }
}

#[test]
fn pinball_corrects_the_quantile_that_it_scores() {
    let directory = build_uniform_rows("q10,q50,q90", "10,50,60");
    let output = run_diagnose(&directory, "-m pinball:0.9");
    assert_close(&output["best_constant"]["value"], 90.0, 0.01);
    assert_eq!(output["corrected"]["helps"], true);
}

#[test]
fn ties_and_clustering_are_not_miscoverage() {
    // A calibrated forecast of a rare count has bounds of 0 and 0, which hold 95% of the rows.
    let rows = (0..1000).map(|row| format!("{},0,0\n", u8::from(row % 20 == 0))).join("");
    let directory = TestDir::with_file("d.csv", format!("y,lower,upper\n{rows}"));
    let output = run_diagnose(&directory, "-m winkler:0.8");
    assert_eq!(collect_field(&output, "observed"), json!([0.95]));
    assert_eq!(collect_field(&output, "off"), json!([false]));

    // Four of ten series miss in every row, which 10 draws at 80% often do.
    let rows =
        (0..1000).map(|row| format!("s{},{},0,2\n", row % 10, 1 + 2 * u8::from(row % 10 < 4)));
    let rows = rows.collect::<String>();
    let directory = TestDir::with_file("d.csv", format!("unit,y,lower,upper\n{rows}"));
    for (flags, is_off) in [("--series-col unit", false), ("", true)] {
        let output = run_diagnose(&directory, &format!("-m winkler:0.8 {flags}"));
        assert_eq!(collect_field(&output, "off"), json!([is_off]), "{flags}");
    }
}
