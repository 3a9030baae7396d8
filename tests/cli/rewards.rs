//! Best forecasts against closed forms and SciPy.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{
    TestDir, assert_close, assert_contains_all, assert_null_at, resolve_project_path,
};

fn find_best_forecasts(directory: &TestDir, args: &str) -> Vec<Value> {
    directory.run_json(&format!("rewards {args} -o f.svg"))["best"].as_array().unwrap().clone()
}

fn assert_forecasts(args: &str, expected: &[f64], tolerance: f64) {
    let directory = TestDir::new().copy_from_project("assets", "assets");
    for (actual, expected) in find_best_forecasts(&directory, args).iter().zip_eq(expected) {
        assert_close(&actual["forecast"], *expected, tolerance);
    }
}

#[test]
fn best_forecasts_match_closed_forms() {
    let gamma = [100.0, 83.917, 50.0 * 2f64.ln(), 76.791, 87.077, 194.49];
    assert_forecasts("rmse mae mape rmsle smape pinball:0.9 --dist gamma:2,50", &gamma, 3e-5);
    let lognormal = [2.0, 0.0, -4.0, 0.0, -6.0].map(f64::exp);
    assert_forecasts("rmse mae mape log-rmse rmspe --dist lognormal:0,2", &lognormal, 1e-5);
    assert_forecasts("linex:0.5 bias medae --dist normal:-3,2", &[-2.0, -3.0, -3.0], 1e-5);
    assert_forecasts("mape max-error wape --dist uniform:1,9", &[3.0, 5.0, 5.0], 1e-5);
    assert_forecasts("log-loss brier mae", &[0.3, 0.3, 0.0], 1e-7);
    assert_forecasts(
        "mae rmse rmsle --data assets/hospital_days.csv",
        &[0.0, 0.5234, 0.2255],
        1e-4,
    );
}

#[test]
fn best_forecasts_and_scores_match_scipy() {
    let table =
        std::fs::read_to_string(resolve_project_path("tests/fixtures/scipy-best.tsv")).unwrap();
    let lines = table.lines().map(|line| line.split(['\t', ' ']).collect_array::<4>().unwrap());
    let directory = TestDir::new();
    for (distribution, lines) in &lines.chunk_by(|[distribution, ..]| *distribution) {
        let lines = lines.collect_vec();
        let metrics = lines.iter().map(|[_, metric, ..]| format!("'{metric}'")).join(" ");
        let actual = find_best_forecasts(&directory, &format!("{metrics} --dist {distribution}"));
        for (actual, [.., forecast, score]) in actual.iter().zip_eq(lines) {
            assert_close(&actual["forecast"], forecast.parse().unwrap(), 2e-5);
            assert_close(&actual["score"], score.parse().unwrap(), 1e-6);
        }
    }
}

#[test]
fn infinite_or_undefined_score_has_no_best_forecast() {
    let directory = TestDir::new();
    let counts = find_best_forecasts(&directory, "mae rmse mape --dist poisson:0.3");
    assert_eq!(
        counts.iter().map(|entry| entry["forecast"].clone()).collect::<Value>(),
        json!([0.0, 0.3, null])
    );
    for (args, reason) in [
        ("mape --dist normal:10,1", "infinite"),
        ("mape --dist gamma:1,5", "infinite"),
        ("rmspe --dist gamma:2,50", "infinite"),
        ("linex --dist lognormal:0,1", "infinite"),
        ("max-error --dist poisson:3", "infinite"),
        ("rmsle --dist normal:0,1", "undefined"),
        ("'a-p' --values 1,2", "no minimum"),
    ] {
        let figure = directory.run_json(&format!("rewards {args} -o f.svg"));
        assert_null_at(&figure, "/best/0/forecast");
        assert_null_at(&figure, "/best/0/score");
        assert_contains_all(figure["alt"].as_str().unwrap(), &["has no best forecast", reason]);
    }
}

#[test]
fn flat_minimum_is_reported_as_an_interval() {
    let directory = TestDir::new();
    let discrete_uniform = find_best_forecasts(&directory, "mae rmse --values 1,2,3,4,5,6");
    assert_eq!(
        (&discrete_uniform[0]["interval"], &discrete_uniform[1]["interval"]),
        (&json!([3.0, 4.0]), &Value::Null)
    );
    assert_eq!(
        find_best_forecasts(&directory, "mae --dist bernoulli:0.5")[0]["interval"],
        json!([0.0, 1.0])
    );
    assert_contains_all(
        &directory.run_ok("rewards mae --values 1,2,3,4,5,6").stdout,
        &["3 to 4", "1.5"],
    );
}

#[test]
fn data_file_needs_only_actuals_and_omitted_rows_are_counted() {
    let rows = (1..=999).map(|row| format!("{},{}\n", row % 50, 1 + row % 2)).join("");
    let directory = TestDir::with_file("d.csv", format!("actual,w\n{rows}5000,0\n,1\n"));
    let figure = directory.run_json("rewards rmse --data d.csv --weight-col w -o f.svg");
    let [sum, weight] = [|row| row % 50, |_| 1].map(|value: fn(i32) -> i32| {
        f64::from((1..=999).map(|row| value(row) * (1 + row % 2)).sum::<i32>())
    });
    assert_close(&figure["best"][0]["forecast"], sum / weight, 1e-9);
    assert_contains_all(
        figure["alt"].as_str().unwrap(),
        &["One lies beyond the axis", "Left out: 1 row"],
    );
}

#[test]
fn invalid_distribution_error_names_the_cause() {
    let directory = TestDir::new();
    for (args, cause) in [
        ("--dist gama:2,50", "`gamma`"),
        ("--dist normal:1", "normal:MEAN,SD"),
        ("--dist normal:0,-1", "SD is"),
        ("--dist poisson:1e12", "MEAN is"),
        ("--dist poisson:1 --values 1,2", "--values"),
        ("--dist normal:0,1 --scale log", "requires outcomes and forecasts > 0, got"),
        ("--actual-col y", "--data"),
    ] {
        directory.assert_fails(&format!("rewards {args}"), 2, &[cause]);
    }
}

#[test]
fn count_axis_has_integer_ticks() {
    let directory = TestDir::new();
    directory.run_ok("rewards mae --values 0,0,0,1,2,3,4 -o f.svg");
    let svg = directory.read_text("f.svg");
    assert!(svg.contains(r#"label="4""#) && !svg.contains(r#"label="0.5""#));
}

#[test]
fn extreme_quantiles_of_skewed_densities_match_scipy() {
    // From `scipy.stats.gamma.ppf` and `scipy.stats.lognorm.ppf`.
    assert_forecasts(
        "pinball:0.01,0.2 mae '99*pmax(p-a,0) + pmax(a-p,0)' --dist gamma:0.05,1",
        &[
            5.844632057286578e-41,
            6.128540904101326e-15,
            5.573878440746256e-7,
            5.844632057286578e-41,
        ],
        1e-6,
    );
    assert_forecasts("pinball:1e-9 --dist lognormal:0,4", &[3.808395466004841e-11], 1e-6);
}
