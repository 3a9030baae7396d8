//! Surfaces over any two variables, their families and their optima.

use serde_json::{Value, json};

use crate::harness::{TestDir, assert_close, assert_contains_all, to_numbers};

const F1: &str = "'F1 = 2*precision*recall/(precision+recall)' --x-axis precision=0:1 \
                  --y-axis recall=0:1 --maximize F1";
const COST: &str = "'cost = 5*pmax(a-p-band,0) + pmax(p-a-band,0)'";
const SMALL: &str = "-o figure.svg --size 900x700";
const SIGMA_CSV: &str = "id,actual,predicted,spread\nr1,10,7,2\nr2,20,21,1\nr3,5,5,4\n";

fn draw(args: &str) -> Value {
    TestDir::new().run_json(&format!("{args} {SMALL}"))
}

fn find_optimum(args: &str) -> Value {
    draw(&format!("contour {args} --optimum"))["panels"][0]["optimum"].clone()
}

fn list_kinds(optimum: &Value) -> Vec<&str> {
    optimum["lines"].as_array().unwrap().iter().map(|line| line["kind"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_line_follows(line: &Value, key: &str, expected: impl Fn(f64) -> f64) {
    for (x, y) in to_numbers(&line["x"]).into_iter().zip(to_numbers(&line[key])) {
        assert!((y - expected(x)).abs() < 1e-5, "expected {} at x = {x}, got {y}", expected(x));
    }
}

#[test]
fn text_follows_the_variables() {
    for command in
        ["contour", "heatmap", "surface", "compare 'G = sqrt(precision*recall)' --maximize G"]
    {
        let directory = TestDir::new();
        let document =
            directory.run_json(&format!("{command} {F1} --mark 0.2,0.6 -o f.svg -o f.html"));
        let svg = directory.read_text("f.svg").to_lowercase();
        for word in ["actual", "predict", "error", "cost"] {
            assert!(!svg.contains(word), "{command}: the figure contains `{word}`");
            assert!(!document.to_string().contains(word), "{command}: the JSON contains `{word}`");
        }
        assert_contains_all(
            document["alt"].as_str().unwrap(),
            &[
                "precision from 0 to 1 and recall from 0 to 1",
                "recall 0.6 give 0.3",
                "The score is",
            ],
        );
        assert_eq!(document["panels"][0]["y_axis"]["variable"], "recall");
    }
}

#[test]
fn unnamed_axis_takes_the_unbound_variable() {
    for (args, expected) in [
        ("mae --x-axis p", ["predicted", "actual"]),
        ("mape --x-axis residual", ["residual", "actual"]),
        ("huber --y-axis delta --set a=5", ["predicted", "delta"]),
        ("huber --y-axis delta --set p=5", ["actual", "delta"]),
    ] {
        let panel = &draw(&format!("heatmap {args} --points 5"))["panels"][0];
        assert_eq!(["x_axis", "y_axis"].map(|key| &panel[key]["variable"]), expected, "{args}");
    }
}

#[test]
fn residual_and_margin_hold_the_actual_value() {
    for (args, actual) in [
        ("huber --x-axis residual --y-axis delta", 10.0),
        ("huber --x-axis margin --y-axis delta", 1.0),
        ("focal --x-axis residual --y-axis gamma", 1.0),
        ("huber --x-axis residual --y-axis delta --set a=3", 3.0),
    ] {
        let directory = TestDir::new();
        let document = directory.run_json(&format!("heatmap {args} --points 5 -o f.svg"));
        assert_eq!(document["panels"][0]["constants"]["actual"], actual, "{args}");
        assert!(directory.read_text("f.svg").contains(&format!("a = {actual}")), "{args}");
    }
}

#[test]
fn each_axis_has_its_own_scale() {
    let panel = &draw("contour pinball --x-axis residual --y-axis q --y-scale log")["panels"][0];
    assert_eq!(
        panel["x_axis"],
        json!({"variable": "residual", "range": [-3.0, 3.0], "scale": "linear"})
    );
    assert_eq!(panel["y_axis"], json!({"variable": "q", "range": [0.01, 0.99], "scale": "log"}));
}

#[test]
fn family_shares_one_scale() {
    for command in ["contour", "heatmap", "surface", "compare"] {
        let document =
            TestDir::new().run_json(&format!("{command} {COST} --set band=0,2,5 -o f.svg"));
        let panels = document["panels"].as_array().unwrap();
        let bands: Vec<_> = panels.iter().map(|panel| &panel["constants"]["band"]).collect();
        assert_eq!(bands, [0.0, 2.0, 5.0], "{command}");
        assert!(panels.iter().all(|panel| panel["levels"] == panels[0]["levels"]), "{command}");
    }
    assert_eq!(draw("contour huber:1,2")["panels"][1]["metric"], "huber:2");
}

#[test]
fn invalid_requests_name_their_cause() {
    let directory = TestDir::with_file("rows.csv", SIGMA_CSV);
    for (args, substring) in [
        ("contour 'u*v' --x-axis u=0:1 --y-axis v", "--y-axis 'v=FROM:TO' is needed"),
        ("contour 'u*v' --x-axis u=0:1 --y-axis v=0:1 --actual 0:5", "the axes are `u` and `v`"),
        ("contour mae --x-axis a=0:1 --actual 0:5", "both give the range of `a`"),
        ("contour mae --y-axis p=0:1 --y-scale log", "--y-scale log"),
        ("contour huber --x-axis residual --y-axis delta --signed", "needs the axes `a` and `p`"),
        ("contour 'abs(a-p)/s' --data rows.csv --column s=spread", "no one surface"),
        ("contour huber --set delta=1:17:1", "at most 16"),
        ("surface huber --set delta=1:7:1", "at most 6"),
        ("contour mae huber:1,2", "takes one metric"),
        ("compare mae mse --through 6,3 --optimum", "does not apply with --through"),
    ] {
        directory.assert_fails(args, 2, &[substring]);
    }
}

#[test]
fn rows_have_their_axis_values_and_their_own_errors() {
    let directory = TestDir::with_file("rows.csv", SIGMA_CSV);
    let axes = "--x-axis residual=-2:2 --y-axis s --column s=spread --data rows.csv -o f.svg";
    for formula in ["abs(a-p)/s", "abs(residual)/s"] {
        let document = directory.run_json(&format!("contour '{formula}' {axes}"));
        assert_contains_all(document["alt"].as_str().unwrap(), &["r1: 1.5; r2: 1; r3: 0"]);
        let svg = directory.read_text("f.svg");
        assert!(svg.contains("off the scale (1 row)") && !svg.contains("can differ"));
    }
    let document = directory.run_json(&format!("contour 'abs(a-p)/a/s' {axes}"));
    assert_contains_all(document["alt"].as_str().unwrap(), &["r1: 0.15; r2: 0.05"]);
    assert!(directory.read_text("f.svg").contains("differ"));
}

#[test]
fn worst_rows_of_a_score_are_the_lowest() {
    let rows: String = (1..=20).map(|index| format!("r{index},0,{index},2\n")).collect();
    let directory = TestDir::with_file("rows.csv", format!("id,actual,predicted,s\n{rows}"));
    let document = directory.run_json(
        "contour 'fit = s/(1+abs(a-p))' --maximize fit --x-axis residual --y-axis s --data rows.csv \
         -o f.svg",
    );
    assert_contains_all(document["alt"].as_str().unwrap(), &["The worst rows are r20, r19"]);
}

#[test]
fn optimal_sigma_of_a_normal_likelihood_is_the_residual() {
    let optimum =
        find_optimum("'log(s) + (a-p)^2/(2*s^2)' --x-axis residual=-3:3 --y-axis s=0.5:2");
    assert_eq!(list_kinds(&optimum), ["edge", "interior", "edge", "interior", "edge"]);
    for line in optimum["lines"].as_array().unwrap() {
        assert_line_follows(line, "y", |x| x.abs().clamp(0.5, 2.0));
    }
}

#[test]
fn optimum_breaks_at_a_jump() {
    let optimum = find_optimum("'(p - 3 - 5*(a > 7))^2'");
    assert_eq!(list_kinds(&optimum), ["interior", "interior"]);
    assert_line_follows(&optimum["lines"][0], "y", |_| 3.0);
    assert_line_follows(&optimum["lines"][1], "y", |_| 8.0);
    assert_close(&optimum["lines"][1]["x"][0], 7.0, 1e-4);
}

#[test]
fn optimum_reports_ties_but_not_flat_minima() {
    let optimum = find_optimum("'pmax(abs(a-p) - 2, 0)'");
    assert_eq!(list_kinds(&optimum), ["tie"]);
    assert_line_follows(&optimum["lines"][0], "y", |x| (x - 2.0).max(0.0));
    assert_line_follows(&optimum["lines"][0], "y_high", |x| (x + 2.0).min(15.0));

    assert_eq!(list_kinds(&find_optimum("'(p - 5 - a/3)^8'")), ["interior"]);
    let optimum = find_optimum("'(p^2 - a)^2' --actual 1:4 --predicted -3:3");
    assert_line_follows(&optimum["lines"][0], "y", |x| -x.sqrt());
    assert_line_follows(&optimum["lines"][1], "y", f64::sqrt);
}

#[test]
fn optimum_is_a_point_where_the_surface_has_one() {
    let bowl = "'(u-1.3)^2 + (v-u+0.55)^2 + 2' --x-axis u --y-axis v --range -3:3";
    let expected = json!([{"x": 1.3, "y": 0.75, "value": 2.0, "at_edge": false}]);
    assert_eq!(find_optimum(bowl)["points"], expected);
    let expected = json!([{"x": 1.0, "y": 1.0, "value": 1.0, "at_edge": true}]);
    assert_eq!(find_optimum(F1)["points"], expected);

    let himmelblau = "'(u^2+v-11)^2 + (u+v^2-7)^2' --x-axis u --y-axis v --range -5:5";
    let points = &find_optimum(himmelblau)["points"];
    for (index, x) in [-3.779310, -2.805118, 3.0, 3.584428].into_iter().enumerate() {
        assert_close(&points[index]["x"], x, 1e-5);
    }
}

#[test]
fn optimum_is_described_in_3d_and_can_be_removed() {
    let sentence =
        "the prediction with the lowest error at each actual value: it equals the actual";
    assert_contains_all(draw("surface mae --optimum")["alt"].as_str().unwrap(), &[sentence]);
    for option in ["--optimum=none", "--optimum --hide marks"] {
        assert!(
            !draw(&format!("contour mae {option}"))["alt"].as_str().unwrap().contains(sentence)
        );
    }
}
