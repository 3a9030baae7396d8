//! Variables in tables: constants, families and columns, against closed forms.

use errsurf::{Figure, Kind, Metric};
use serde_json::json;

use crate::harness::{TestDir, assert_close, assert_contains_all};

/// The residuals of `pred_a` are −2, −1, 2 and −1, and those of `pred_b` are 1, −6, 0 and −7.
const ROWS: &str =
    "actual,pred_a,pred_b,tolerance\n10,12,9,1\n20,21,26,2\n30,28,30,3\n40,41,47,1\n";
const HIT: &str = "score f.csv -m 'hit = abs(a-p) <= band' --maximize hit";
const COST: &str = "'cost = under*pmax(a-p-band,0) + pmax(p-a-band,0)'";

#[test]
fn variable_is_read_from_a_named_column_or_from_its_own() {
    let directory = TestDir::with_file("f.csv", ROWS);
    let own_column = HIT.replace("band", "tolerance");
    for args in [format!("{HIT} --column band=tolerance"), own_column] {
        let scores = directory.run_json(&args);
        assert_eq!(scores["models"][0]["scores"]["hit"], 0.75);
        assert_eq!(scores["models"][1]["scores"]["hit"], 0.5);
        assert_eq!(scores["best"]["hit"], json!(["pred_a"]));
    }
    let scores = directory.run_json("score f.csv -m huber --column delta=tolerance");
    assert_eq!(scores["models"][0]["scores"]["huber"], (1.5 + 0.5 + 2.0 + 0.5) / 4.0);
}

#[test]
fn row_with_a_missing_variable_is_skipped_and_groups_keep_their_variables() {
    let rows = "store,actual,pred,k\nx,1,2,10\ny,1,3,100\nx,1,5,\nx,1,4,1\n";
    let scores =
        TestDir::with_file("f.csv", rows).run_json("score f.csv -m 'c = k*abs(a-p)' --by store");
    assert_eq!((&scores["rows"], &scores["skipped"]), (&json!(3), &json!(1)));
    assert_eq!(scores["groups"][0]["models"][0]["scores"]["c"], 6.5);
    assert_eq!(scores["groups"][1]["models"][0]["scores"]["c"], 200.0);
}

#[test]
fn family_gives_a_score_for_each_value() {
    let scores = TestDir::with_file("f.csv", ROWS)
        .run_json(&format!("{HIT} -m mae,huber --set band=0:2:1 --set delta=2"));
    let expected = json!({
        "hit (band=0)": 0.0, "hit (band=1)": 0.5, "hit (band=2)": 1.0, "mae": 1.5, "huber:2": 1.25
    });
    assert_eq!(scores["models"][0]["scores"], expected);
    assert_eq!(scores["best"]["hit (band=0)"], json!(["pred_b"]));
}

#[test]
fn constant_may_weight_a_formula_of_scores() {
    let scores =
        TestDir::with_file("f.csv", ROWS).run_json("score f.csv -m 'c = mae + k*rmse' --set k=2");
    assert_close(&scores["models"][0]["scores"]["c"], 1.5 + 2.0 * 2.5f64.sqrt(), 1e-14);
}

#[test]
fn unbound_twice_bound_and_unused_variables_are_named() {
    let directory = TestDir::with_file("f.csv", ROWS);
    for (args, expected) in [
        ("grid 'abs(a-p) - band'", &["`band`", "no value", "--set", "--y-axis band"][..]),
        ("contour 'abs(a-predd)'", &["`predd`", "Did you mean `pred`?"]),
        ("explain 'k*(a-p)' --actual 1 --predicted 2", &["`k`", "--set"]),
        (HIT, &["`band`", "f.csv has no column", "--set", "--column"]),
        (&format!("{HIT} --set band=1 --set band=2"), &["`band` is bound twice"]),
        (&format!("{HIT} --set band=1 --column band=tolerance"), &["`band` is bound twice"]),
        ("grid huber --set delta=1 --x-axis delta=1:2", &["`delta` is bound twice", "--x-axis"]),
        ("grid huber:2 --set delta=1", &["`delta` is bound twice", "`huber:2`"]),
        ("grid mae --x-axis residual=0:1 --y-axis p=0:1", &["`p` is bound twice"]),
        ("score f.csv -m mae --set p=1", &["`p` is bound twice"]),
        ("grid huber --set dleta=1", &["no metric reads the variable `dleta`", "`delta`"]),
        ("grid mae --y-axis sigma=1:2", &["--y-axis", "no metric reads the variable `sigma`"]),
        ("score f.csv -m mae --column band=tolerance", &["no metric reads the variable `band`"]),
        ("grid 'gamma*(a-p)' --set gamma=1", &["In a formula, `gamma` is a metric"]),
        ("grid huber --set delta=-1", &["delta > 0, got delta = -1"]),
        ("grid huber --set delta=1,-1", &["delta > 0, got delta = -1"]),
        ("grid huber --set delta", &["--set", "as in band=10, got `delta`"]),
        ("grid huber --set delta=1:2", &["expected FROM:TO:STEP"]),
        ("grid huber --set delta=1,2,1", &["got 1 twice"]),
        ("score f.csv -m mae --maximize hit", &["--maximize", "`hit`", "`mae`"]),
        ("score f.csv -m mae --maximize mae", &["the built-in metric `mae`"]),
    ] {
        directory.assert_fails(args, 2, expected);
    }
}

#[test]
fn combinations_count_toward_the_limits() {
    let directory = TestDir::with_file("f.csv", ROWS);
    let families = "--set under=1:100:1 --set band=1:100:1";
    directory.assert_fails(&format!("grid {COST} {families}"), 2, &["76 × 76 × 100 × 100"]);
    directory.assert_fails(&format!("score f.csv -m {COST} {families}"), 2, &["256", "10,000"]);
    directory.assert_fails(&format!("curves {COST} {families}"), 2, &["10,000"]);
}

#[test]
fn grid_columns_are_named_after_the_axes() {
    let args = "grid huber --x-axis residual=-2:2:2 --y-axis delta=1:3:2";
    let expected = "residual,delta,huber\n-2,1,1.5\n0,1,0\n2,1,1.5\n-2,3,2\n0,3,0\n2,3,2\n";
    assert_eq!(TestDir::new().run_ok(args).stdout, expected);

    let figure = Figure::new(Kind::Contour, ["F1 = 2*u*v/(u+v)"]);
    let figure = figure.set("x_axis", "u=0.5:1:0.5").unwrap().set("y_axis", "v=0.5:1:0.5").unwrap();
    let (names, columns): (Vec<_>, Vec<_>) = figure.table().unwrap().columns().into_iter().unzip();
    assert_eq!(names, ["u", "v", "F1"]);
    assert_eq!(columns[2], [0.5, 2.0 / 3.0, 2.0 / 3.0, 1.0]);
}

#[test]
fn explain_covers_each_member_of_a_family() {
    let args = format!("explain {COST} --set under=5 --set band=0,1 --actual 10 --predicted 7");
    let explanations = TestDir::new().run_json(&args);
    assert_eq!(explanations[0]["error"], 15.0);
    assert_eq!(explanations[1]["error"], 10.0);
    assert_eq!(explanations[1]["equal"][0]["over"], 21.0);
    assert_contains_all(&TestDir::new().run_ok(&args).stdout, &["cost (band=1) with under = 5"]);
}

#[test]
fn explain_never_calls_a_maximized_score_an_error() {
    let args = "explain 'profit = 5*pmin(a,p) - 2*p' --maximize profit --actual 10 --predicted 7";
    let stdout = TestDir::new().run_ok(args).stdout;
    // The newsvendor's critical ratio is (5 − 2) / 5.
    assert_contains_all(&stdout, &["scores 21", "rewards the 0.6 quantile"]);
    assert!(!stdout.contains("error") && !stdout.contains("cost"), "{stdout}");
}

#[test]
fn classification_losses_have_their_closed_forms() {
    let evaluate = |metric: &str, a, p| metric.parse::<Metric>().unwrap().at(a, p);
    for (metric, a, p, expected) in [
        ("hinge", -1.0, 0.5, 1.5),
        ("hinge", 1.0, 2.0, 0.0),
        ("logistic", 1.0, 0.0, 2f64.ln()),
        ("logistic", -1.0, 1000.0, 1000.0),
        ("logistic", 1.0, 3f64.ln(), -(0.75f64.ln())),
        ("exponential", -1.0, 2.0, 2f64.exp()),
        ("zero-one", 1.0, 0.0, 1.0),
        ("zero-one", -1.0, -0.1, 0.0),
        ("0-1 = a*p <= 0", 1.0, -2.0, 1.0),
        ("focal", 1.0, 0.75, -(0.75f64.ln()) / 16.0),
        ("focal:0", 0.0, 0.75, 4f64.ln()),
    ] {
        assert_close(&json!(evaluate(metric, a, p)), expected, 1e-14);
    }
    for metric in ["hinge", "logistic", "exponential", "zero-one"] {
        assert!(evaluate(metric, 0.0, 0.5).is_nan(), "{metric} must reject the label 0");
    }
}

#[test]
fn figure_file_shares_formulas_and_the_variables_that_each_figure_reads() {
    let file = r#"
        [metrics]
        cost = "under*pmax(a-p-band,0) + pmax(p-a-band,0)"
        gain = "-cost"
        [defaults]
        kind = "contour"
        set = { under = 5, band = 1 }
        maximize = "gain"
        mark = [10, 4]
        [[figure]]
        metric = "cost"
        set = { band = 2 }
        [[figure]]
        metric = "gain"
        [[figure]]
        metric = "mae"
    "#;
    let directory = TestDir::with_file("f.toml", file);
    let figures = &directory.run_json("build f.toml --markdown f.md")["figures"];
    for (index, value) in [" 20", " −25", " 6"].into_iter().enumerate() {
        assert_contains_all(figures[index]["alt"].as_str().unwrap(), &[value]);
    }
    let commands = [&format!("contour {COST} "), "--set under=5 --set band=2", "--maximize gain"];
    assert_contains_all(&directory.read_text("f.md"), &commands);

    for (definition, expected) in [("mae = 'a'", "built in"), ("cost = 'abs(a'", "never closed")] {
        let file = format!("[metrics]\n{definition}\n[[figure]]\nkind = 'contour'");
        TestDir::with_file("f.toml", file).assert_fails("build f.toml", 2, &["line 2", expected]);
    }
}
