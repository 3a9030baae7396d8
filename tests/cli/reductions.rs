//! The reductions `min`, `sum`, `sd` and `cor`, and the scores that are built on moments.

use errsurf::{Metric, Predictions, Standing};
use itertools::Itertools;
use serde_json::json;

use crate::harness::{TestDir, assert_close, assert_contains_all, is_close};

/// `pred_good` is nearer on every row, and has the higher correlation.
const ROWS: &str = "actual,pred_bad,pred_good,site\n10,19,11,x\n20,22,21,x\n30,39,32,x\n\
                    40,43,41,y\n50,62,51,y\n60,63,61,y\n";

#[test]
fn kge_matches_hydroeval() {
    let directory = TestDir::with_file("f.csv", "obs,predicted\n2,3\n4,4\n6,5\n8,10\n");
    let scores = directory.run_json("score f.csv -m kge");
    assert_close(&scores["models"][0]["scores"]["kge"], 0.756765, 1e-6);
}

#[test]
fn formula_with_reductions_has_a_best_model() {
    let directory = TestDir::with_file("f.csv", ROWS);
    for formula in [
        "rmse/(max(a)-min(a))",
        "rmse/mean(a)",
        "rmse/sd(a)",
        "1 - rmse/sd(a)",
        "-bias/sd(a)",
        "cor(p, a)",
        "1 - cor(log(a), log(p))",
        "sd(a - p)",
        "sum(abs(a - p))",
        "min(abs(a - p))",
        "1 - pearson",
        "(kge + nse + qwk)/3",
    ] {
        let scores = directory.run_json(&format!("score f.csv -m 'x = {formula}' --by site"));
        assert_eq!(scores["best"]["x"], json!(["pred_good"]), "{formula}");
    }
    for formula in ["sd(p)", "cor(log(a), log(p))", "pearson + mae", "1 - rmse/mean(a)"] {
        let scores = directory.run_json(&format!("score f.csv -m 'x = {formula}'"));
        assert_eq!(scores["best"]["x"], json!([]), "{formula}");
    }
}

#[test]
fn undefined_score_has_its_cause() {
    for (rows, metric, expected) in [
        ("1,0.1\n2,0.1\n3,0.1\n", "pearson", "two columns that both vary"),
        ("-1,1\n0,2\n1,4\n", "kge", "whose sum is not 0"),
        ("2,2\n2,2\n", "qwk", "the same rating"),
        ("1,1\n2,2.5\n3,3\n", "qwk", "It needs whole numbers"),
        ("1,2\n", "sd(p)", "needs two rows"),
        ("0,1\n2,2\n3,5\n", "cor(log(a),p)", "not finite in 1 row"),
    ] {
        let directory = TestDir::with_file("f.csv", format!("actual,predicted\n{rows}"));
        let run = directory.run(&format!("score f.csv -m '{metric}'"));
        assert_contains_all(&(run.stdout + &run.stderr), &["is undefined", expected]);
    }
}

#[test]
fn unsupported_request_has_an_explanation() {
    let directory = TestDir::with_file("f.csv", ROWS);
    let formulas = ["`rmse/(max(a)-min(a))`", "`rmse/mean(a)`", "`rmse/sd(a)`"];
    directory.assert_fails("score f.csv -m nrmse", 2, &formulas);
    for (args, expected) in [
        ("contour pearson", "one row has no variance"),
        ("heatmap 'sd(a - p)'", "one row has no variance"),
        ("rewards qwk", "draws its weights"),
        ("heatmap qwk --range 0:4:0.5", "whole-number ratings, got 0.5"),
        ("score f.csv -m 'cor(a)'", "takes two values"),
        ("score f.csv -m 'sum(a, p)'", "takes one value"),
    ] {
        directory.assert_fails(args, 2, &[expected]);
    }
    let stdout = directory.run_ok("score f.csv -m 'min(abs(a - p))'").stdout;
    assert_contains_all(&stdout, &["no interval", "a minimum"]);
}

#[test]
fn heatmap_of_qwk_draws_its_weights() {
    let directory = TestDir::new();
    for range in ["1:5:1", "1:5"] {
        directory.run_ok(&format!("heatmap qwk --range {range} --annotate --digits 4 -o w.svg"));
        let expected = ["Weights of quadratic weighted kappa", "k = 5", "0.0625", "0.5625"];
        assert_contains_all(&directory.read_text("w.svg"), &expected);
    }
}

/// The expected values come from formulas of plain means, which are accurate near zero. The rows
/// span two chunks, and every shifted value is exact.
#[test]
fn intervals_far_from_zero_match_those_of_plain_means() {
    let compute_difference = |formula: &str, origin: f64| {
        let generate_column = |modulus: u32| {
            let values = (0..70_000).map(|row: u32| row % 1501 + row % modulus);
            values.map(|value| origin + f64::from(value)).collect_vec()
        };
        let [actual, near, far] = [1, 311, 709].map(generate_column);
        let rows = Predictions::new(&actual, [("near", &near[..]), ("far", &far[..])]).unwrap();
        let metric = formula.parse::<Metric>().unwrap().maximized();
        let difference = rows.score(&[metric], false).unwrap().differences().remove(0);
        [difference.difference, difference.margin.unwrap()]
    };
    let [covariance, variance_a, variance_p] = [("a", "p"), ("a", "a"), ("p", "p")]
        .map(|(x, y)| format!("(mean({x}*{y}) - mean({x})*mean({y}))"));
    for (metric, formula) in [
        ("pearson", format!("{covariance}/sqrt({variance_a}*{variance_p})")),
        ("qwk", format!("2*{covariance}/({variance_a} + {variance_p} + mean(a - p)^2)")),
        ("sd(p)/sd(a)", format!("sqrt({variance_p}/{variance_a})")),
    ] {
        let (expected, actual) =
            (compute_difference(&formula, 0.0), compute_difference(metric, 1e9));
        let is_equal = (0..2).all(|index| is_close(actual[index], expected[index], 1e-6));
        assert!(is_equal, "{metric}: expected {expected:?}, got {actual:?}");
    }
}

#[test]
fn rescaled_predictions_are_level_under_pearson_alone() {
    let actual = (0..200).map(|row| f64::from(row % 13 + 1)).collect_vec();
    let first = (0..200).map(|row| f64::from(row % 13 + row % 3)).collect_vec();
    let rescaled = first.iter().map(|value| 3.0 * value + 5.0).collect_vec();
    let rows = Predictions::new(&actual, [("a", &first[..]), ("b", &rescaled[..])]).unwrap();
    let differences = rows.score(&["pearson", "kge", "qwk"], false).unwrap().differences();
    let standings = differences.iter().map(|difference| difference.standing).collect_vec();
    assert_eq!(standings, [Standing::Level, Standing::Behind, Standing::Behind]);
}

#[test]
fn interval_takes_the_range_of_the_actual_values_as_given() {
    let [actual, near, far] = [1, 3, 7]
        .map(|modulus| (0..200).map(|row| f64::from(row % 11 + row % modulus)).collect_vec());
    let rows = Predictions::new(&actual, [("near", &near[..]), ("far", &far[..])]).unwrap();
    let differences = rows.score(&["rmse", "rmse/(max(a)-min(a))"], false).unwrap().differences();
    let [margin, scaled_margin] = [0, 1].map(|index| differences[index].margin.unwrap());
    assert!(is_close(scaled_margin, margin / 10.0, 1e-8), "{scaled_margin} against {margin}");
}

#[test]
fn coverages_equally_far_from_their_level_are_within_noise() {
    let mut directory = TestDir::new();
    for (name, percentage) in [("under.csv", 70), ("over.csv", 89), ("narrow.csv", 40)] {
        let mut lines = (0..200).map(|row| {
            let lower = row + i32::from(row * 37 % 100 >= percentage);
            format!("{row},{},{lower},{}\n", row + 2, row + 4)
        });
        directory =
            directory.add_file(name, format!("actual,predicted,lower,upper\n{}", lines.join("")));
    }
    let stdout = directory.run_ok("score under.csv over.csv narrow.csv -m coverage:0.8").stdout;
    assert_contains_all(&stdout, &["under is within noise of over, and narrow is clearly behind"]);
}

#[test]
fn heavy_tail_makes_an_extremum_infinite_in_one_direction() {
    let directory = TestDir::new();
    for (formula, expected) in [("min(abs(a-p))", false), ("min(p-a)", true), ("max(a-p)", true)] {
        let run = directory.run(&format!("rewards '{formula}' --dist normal:0,1 -o r.svg"));
        let output = run.stdout + &run.stderr;
        assert_eq!(output.contains("extreme outcomes"), expected, "{output}");
    }
}
