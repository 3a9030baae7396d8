//! `errsurf compare` and `errsurf slice`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{TestDir, assert_contains_all, to_numbers};

fn collect_panel_field(args: &str, key: &str) -> Vec<Value> {
    let output = TestDir::new().run_json(&format!("{args} -o figure.svg"));
    let panels = output["panels"].as_array().unwrap();
    assert!(!panels.is_empty(), "{args}");
    panels.iter().map(|panel| panel.get(key).expect(key).clone()).collect()
}

#[test]
fn isoline_shape_is_classified_from_geometry() {
    let [parallel, curved] =
        ["parallel", "curved"].map(|shape| json!({"shape": shape, "focus": null}));
    let converging_at = |a: f64, p: f64| json!({"shape": "converging", "focus": [a, p]});
    for (args, expected) in [
        (
            "mae mape rmsle",
            vec![parallel.clone(), converging_at(0.0, 0.0), converging_at(-1.0, -1.0)],
        ),
        ("rmsle mae --scale log1p", vec![parallel.clone(), curved.clone()]),
        ("mape mae --scale log --range 135:150 --levels 3", vec![parallel.clone(), curved.clone()]),
        ("mape mae --scale log", vec![parallel.clone(), curved.clone()]),
        ("'abs(a-p)/(a+5)' poisson '(a-p)^4'", vec![converging_at(-5.0, -5.0), curved, parallel]),
        ("smape log-rmse --range 10k:1M", vec![converging_at(0.0, 0.0), converging_at(0.0, 0.0)]),
    ] {
        assert_eq!(collect_panel_field(&format!("compare {args}"), "lines"), expected, "{args}");
    }
}

#[test]
fn panels_are_aligned_and_wrap_after_three_columns() {
    let boxes = collect_panel_field("compare mae mse mape rmsle huber", "box")
        .iter()
        .map(to_numbers)
        .collect_vec();
    assert!(boxes.iter().map(|bounds| (bounds[2], bounds[3])).all_equal());
    assert!(boxes[..3].iter().map(|bounds| bounds[1]).all_equal());
    assert_eq!((boxes[3][0], boxes[4][0]), (boxes[0][0], boxes[1][0]));
    assert!(boxes[3][1] > boxes[0][1] + boxes[0][3]);
}

#[test]
fn levels_are_shared_only_with_shared_scale() {
    assert!(!collect_panel_field("compare mae rmsle", "levels").iter().all_equal());
    assert!(collect_panel_field("compare mae rmsle --shared-scale", "levels").iter().all_equal());
}

#[test]
fn alt_text_identifies_metrics_with_identical_surfaces() {
    let get_alt_text = |args| TestDir::new().run_json(args)["alt"].to_string();
    assert_contains_all(
        &get_alt_text("compare mae rmse mse"),
        &["MAE and RMSE have the same surface", "squares"],
    );
    assert!(!get_alt_text("compare mae mse").contains("same surface"));
}

#[test]
fn marks_report_the_error_under_each_metric() {
    let args = "compare mae mape --range 1:1000 --scale log --mark 2,1 --mark 900,899";
    let alt = TestDir::new().run_json(args)["alt"].to_string();
    assert_contains_all(
        &alt,
        &["1 for 2 costs 50%", "899 for 900 costs 0.11%", "899 for 900 costs 1."],
    );
}

#[test]
fn through_isolines_share_one_panel_with_distinct_dash_patterns() {
    let directory = TestDir::new();
    let output = directory.run_json("compare mae mape rmsle --through 6,3 -o through.svg");
    let boxes = output["panels"].as_array().unwrap().iter().map(|panel| &panel["box"]);
    assert_eq!(boxes.dedup().count(), 1);
    let svg = directory.read_text("through.svg");
    let dashes = svg.split("stroke-dasharray=\"").skip(1).map(|rest| rest.split('"').next());
    // The diagonal and two of the three metrics are dashed. The third metric is solid.
    assert_eq!(dashes.unique().count(), 3);
}

#[test]
fn slice_has_one_panel_per_metric() {
    assert_eq!(
        collect_panel_field("slice mae pinball:0.9 --at 1,5", "metric"),
        ["mae", "pinball:0.9"]
    );
}

#[test]
fn slices_share_limits_when_units_match() {
    let is_shared =
        |args: &str| collect_panel_field(&format!("slice {args}"), "limits").iter().all_equal();
    assert!(is_shared("pinball:0.5 pinball:0.95 mae") && is_shared("mae mse --shared-scale"));
    assert!(!is_shared("mae mse") && !is_shared("mae rmsle"));
}

#[test]
fn default_range_covers_both_sides_of_the_requested_point() {
    let get_max_predicted = |args: &str| to_numbers(&collect_panel_field(args, "predicted")[0])[1];
    assert_eq!(get_max_predicted("slice mae --at 100"), 200.0);
    assert!(get_max_predicted("compare mae pinball:0.8 --through 120,80") > 120.0 + 4.0 * 40.0);
}

#[test]
fn default_grid_adapts_to_features_that_the_standard_range_hides() {
    let get_end = |args: &str| to_numbers(&collect_panel_field(args, "predicted")[0])[1];
    for (args, feature) in [
        ("contour '5*pmax(a-p-10,0) + 2*pmax(p-a-10,0)'", 10.0),
        ("slice '5*pmax(a-p-10,0) + 2*pmax(p-a-10,0)'", 10.0),
        ("slice 'abs(a-p)/pmax(a,100)'", 100.0),
        ("slice 'abs(a-p)>0.1'", 0.1),
        ("slice huber:20", 20.0),
    ] {
        assert!((0.15..0.6).contains(&(feature / get_end(args))), "{args}");
    }
    assert!(get_end("slice 'abs(a-p)>5' --at 14") > 19.0);
    for metric in ["huber:5", "pinball:0.01", "rmsle", "'abs(p/a-1)>0.1'", "'abs(a-p)/pmax(a,5)'"] {
        assert_eq!(get_end(&format!("slice {metric}")), 15.0, "{metric}");
    }
}
