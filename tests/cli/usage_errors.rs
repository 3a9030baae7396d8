//! An invalid request prints one error, exits with code 2 and creates no file.

use crate::harness::{HOUSES_CSV, TestDir};

fn assert_usage_errors(cases: &[(&str, &[&str])]) {
    let directory = TestDir::with_file("houses.csv", HOUSES_CSV);
    cases.iter().for_each(|(args, substrings)| directory.assert_fails(args, 2, substrings));
}

#[test]
fn invalid_metric_error_suggests_a_fix() {
    assert_usage_errors(&[
        ("contour rmsel", &["`rmsel`", "Did you mean"]),
        ("score houses.csv -m log_rsme", &["`log-rmse`"]),
        ("contour mean_absolute_error", &["`mae`"]),
        ("contour quantile:0.9", &["`pinball`"]),
        ("contour mase", &["cannot be drawn"]),
        ("contour 'pinball(0.9)'", &["`pinball:0.5`"]),
        ("contour pinball 0.9", &["colon"]),
        ("contour houses.csv", &["--data"]),
        ("contour r2", &["no surface"]),
        ("contour pinball:1", &["0 < Q < 1"]),
        ("contour huber:0", &["D > 0"]),
        ("contour linex:0", &["K ≠ 0"]),
        ("contour tweedie:0.5", &["R ≤ 0 or R ≥ 1"]),
        ("contour mae:2", &["no parameter"]),
        ("compare mae", &["two or more"]),
        ("score houses.csv -m 'rmse - abs(a-p)'", &["cannot be scored"]),
        ("contour 'mean(abs(a-p)) / mean(a)'", &["no surface"]),
        ("contour 'log(base = 10, a)'", &["x, base, in that order"]),
    ]);
}

#[test]
fn formula_parse_error_marks_the_span_with_carets() {
    assert_usage_errors(&[
        ("contour 'abs(a - huber:0)'", &["D > 0", "    abs(a - huber:0)\n            ^^^^^^^"]),
        ("contour 'ln(a)'", &["`log`", "    ln(a)\n    ^^"]),
        ("contour 'abs(a - p'", &["never closed", "    abs(a - p\n       ^"]),
        ("contour '2 a'", &["Multiply with `*`"]),
        ("contour '(a-p)²'", &["power with `^`"]),
        ("contour '|a-p|'", &["abs(x)"]),
        ("contour 'a - mean(a)'", &["outermost"]),
        ("contour 'ifelse(a=p, 0, 1)'", &["`==`"]),
        ("contour 'abs(a) = p'", &["`==`"]),
        ("contour 'a < p < 3'", &["do not chain"]),
    ]);
}

#[test]
fn invalid_range_error_names_its_flag() {
    assert_usage_errors(&[
        ("contour --range 5:1", &["--range", "reversed"]),
        ("contour --actual 3:3", &["--actual", "empty"]),
        ("grid --range 0:1:0", &["--range", "step"]),
        ("heatmap --range 0:10 --scale log", &["--range", "log1p"]),
        ("heatmap --range 0:inf", &["--range", "finite"]),
        ("contour --mark 100,000,150,000", &["--mark", "1,000 as 1000"]),
        ("contour --range 0:5 --mark 9,1", &["--mark", "outside"]),
        ("contour --data houses.csv --actual price", &["--actual-col"]),
    ]);
}

#[test]
fn conflicting_flags_are_rejected() {
    assert_usage_errors(&[
        ("contour --range 0:1:0.1 --points 5", &["step", "--points"]),
        ("contour --range 1:9:1 --scale log", &["step", "log"]),
        ("contour --levels 5 --breaks 1,2", &["--levels", "--breaks"]),
        ("contour --json -o - --format svg", &["--json"]),
        ("contour -o f.png --format svg", &["contradicts"]),
        ("heatmap --view 10,10", &["--view", "surface"]),
        ("contour --truth houses.csv", &["--data"]),
    ]);
}

#[test]
fn invalid_output_option_prevents_all_writes() {
    assert_usage_errors(&[
        ("contour -o good.png -o bad.jpg", &["bad.jpg", "unknown extension"]),
        ("contour -o -", &["--format"]),
        ("contour --palette viridus", &["`viridis`"]),
    ]);
}
