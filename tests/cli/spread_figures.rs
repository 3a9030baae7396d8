//! Figures of the metrics that read a forecast's standard deviation, interval or quantiles.

use std::f64::consts::{LN_2, SQRT_2};

use serde_json::{Value, json};

use crate::harness::{TestDir, assert_close, assert_contains_all, to_numbers};

const SMALL: &str = "-o figure.svg --size 900x700";
/// The 0.9 quantile of the standard normal distribution, from `scipy.stats.norm.ppf`.
const NORMAL_QUANTILE_90: f64 = 1.2815515655446004;
const CLIPPED_LAPLACE: &str = "'laplace = -sqrt(2)*pmin(abs(a-p),1000)/pmax(sigma,70) - \
                               log(sqrt(2)*pmax(sigma,70))' --maximize laplace";

fn draw(args: &str) -> Value {
    TestDir::new().run_json(&format!("{args} {SMALL}"))
}

fn get_alt_text(document: &Value) -> &str {
    document["alt"].as_str().unwrap()
}

#[test]
fn surfaces_default_to_the_residual_and_the_spread() {
    for (metric, spread) in [
        ("crps", "sigma from 0.1 to 5"),
        ("laplace-nll", "sigma from 0.1 to 5"),
        ("'log(sigma) + abs(a-p)/sigma'", "sigma from 0.1 to 5"),
        ("coverage", "width from 0 to 8"),
        ("wis", "width from 0 to 8"),
    ] {
        let document = draw(&format!("contour {metric}"));
        assert_contains_all(get_alt_text(&document), &[&format!("from −3 to 3 and {spread}.")]);
    }
    for command in ["heatmap winkler", "surface winkler", "compare winkler wis"] {
        assert_contains_all(get_alt_text(&draw(command)), &["width from 0 to 8", "A line gives"]);
    }
}

#[test]
fn default_ranges_follow_the_other_axis_and_the_kinks() {
    for (args, expected) in [
        ("crps --x-axis residual=-30:30", "residual from −30 to 30 and sigma from 1 to 50"),
        ("crps --range -30:30", "residual from −30 to 30 and sigma from 1 to 50"),
        ("crps --y-axis sigma=1:50", "residual from −30 to 30 and sigma from 1 to 50"),
        ("crps --set p=100", "actual values from 97 to 103 and sigma from 0.1 to 5"),
        ("crps --set sigma=1", "actual and predicted values from 0 to 15"),
        (CLIPPED_LAPLACE, "it runs from (−1,600, 1,414)"),
    ] {
        assert_contains_all(get_alt_text(&draw(&format!("contour {args}"))), &[expected]);
    }
}

#[test]
fn default_optimum_matches_its_closed_form() {
    for (metric, slope) in [
        ("crps", 1.0 / LN_2.sqrt()),
        ("gaussian-nll", 1.0),
        ("laplace-nll", SQRT_2),
        ("winkler", 2.0),
        ("wis", 2.0),
    ] {
        let document = draw(&format!("contour {metric}"));
        let lines = document["panels"][0]["optimum"]["lines"].as_array().unwrap();
        let mut point_count = 0;
        for line in lines.iter().filter(|line| line["kind"] == "interior") {
            for (x, y) in to_numbers(&line["x"]).into_iter().zip(to_numbers(&line["y"])) {
                assert!((y - slope * x.abs()).abs() < 1e-5, "{metric}: got {y} at {x}");
                point_count += 1;
            }
        }
        assert!(point_count > 100, "{metric}: got {point_count} points");
    }
    for args in ["coverage", "crps --optimum=none"] {
        assert!(draw(&format!("contour {args}"))["panels"][0]["optimum"].is_null(), "{args}");
    }
}

#[test]
fn grid_derives_bounds_and_quantiles_from_the_width() {
    let args = "grid winkler:0.5 wis --x-axis residual=0:4:4 --y-axis width=0:2:2";
    let output = TestDir::new().run_ok(args).stdout;
    let last_row =
        output.lines().last().unwrap().split(',').map(|cell| cell.parse::<f64>().unwrap());
    // The pinball losses at −1, 0 and 1 are 0.5, 2 and 2.7.
    for (actual, expected) in last_row.zip([4.0, 2.0, 14.0, 2.0 * 5.2 / 3.0]) {
        assert_close(&json!(actual), expected, 1e-12);
    }
    assert!(TestDir::new().run_ok("grid crps").stdout.starts_with("residual,sigma,crps\n"));
}

#[test]
fn rows_have_their_own_spread_and_score() {
    let csv = "id,actual,predicted,lo,hi,s\nr1,10,11,8,13,1\nr2,20,13,12,18,7\n";
    let directory = TestDir::with_file("rows.csv", csv);
    for (args, expected) in [
        // 6 + 10 × 2, and a width of 5.
        ("winkler --column lower=lo --column upper=hi", "r2: 26; r1: 5."),
        // ln(√2 sigma) + √2.
        ("laplace-nll --column sigma=s", "r2: 3.71; r1: 1.76."),
    ] {
        let flags = "--data rows.csv --predicted-col predicted";
        let document = directory.run_json(&format!("contour {args} {flags} {SMALL}"));
        assert_contains_all(get_alt_text(&document), &[expected]);
        assert!(!directory.read_text("figure.svg").contains("differ from the surface"), "{args}");
    }
}

#[test]
fn rows_of_quantiles_are_scored_on_those_quantiles() {
    let csv = "id,actual,pred_q10,pred_q50,pred_q90\nr1,10,7,11,14\nr2,20,13,15,18\n";
    let directory = TestDir::with_file("rows.csv", csv);
    // The pinball losses are 0.7, 2.5 and 1.8 in r2, and 0.3, 0.5 and 0.4 in r1.
    for (metric, expected) in [("winkler", "r2: 25; r1: 7."), ("wis", "r2: 3.33; r1: 0.8.")] {
        let document = directory.run_json(&format!("contour {metric} --data rows.csv {SMALL}"));
        assert_contains_all(get_alt_text(&document), &[expected]);
    }
    let expected = ["own quantiles", "and width from 0 to"];
    assert_contains_all(&directory.read_text("figure.svg"), &expected);
}

#[test]
fn curves_show_only_a_forecast_that_all_of_them_score() {
    for (args, expected) in [
        ("crps gaussian-nll --against actual --set p=0 --set sigma=1", Some("normal density")),
        ("crps mae --set p=5", Some("normal density")),
        ("laplace-nll", Some("Laplace density")),
        ("winkler coverage --set lower=8 --set upper=13", Some("interval, from 8 to 13")),
        ("winkler --set p=10 --set width=4", Some("interval, from 8 to 12")),
        ("wis --set q0.25=1 --set q0.75=4", Some("quantiles: 25% at 1 and 75% at 4")),
        ("crps laplace-nll --set p=0", None),
        ("crps --set p=0 --set sigma=1,2", None),
        ("crps --set p=0,1", None),
        ("crps --against actual --miss 1", None),
        ("crps --against predicted", None),
        ("crps --against sigma", None),
        ("'abs(a-p)/sigma' --set sigma=1", None),
        ("crps --hide forecast", None),
    ] {
        let document = draw(&format!("curves {args}"));
        let description = get_alt_text(&document).split_once("The shading shows the forecast’s ");
        match expected {
            Some(text) => assert!(description.unwrap().1.starts_with(text), "{args}: {document}"),
            None => assert_eq!(description, None, "{args}"),
        }
    }
}

#[test]
fn default_range_of_curves_follows_the_forecast() {
    for (args, expected) in [
        ("crps --set p=0 --set sigma=1", "from −4 to 4."),
        ("crps --set p=1000 --set sigma=5", "from 980 to 1,020."),
        ("crps --set sigma=50", "from −200 to 200."),
        ("winkler --set lower=100 --set upper=120", "from 80 to 140."),
    ] {
        assert_contains_all(get_alt_text(&draw(&format!("curves {args}"))), &[expected]);
    }
}

#[test]
fn proper_scores_reward_the_true_spread() {
    let document = draw("rewards crps gaussian-nll laplace-nll --dist normal:50,2");
    // √2 times the mean absolute deviation, which is 2 √(2/π).
    let laplace_sigma = 4.0 / std::f64::consts::PI.sqrt();
    assert_eq!(document["against"], json!("sigma"));
    for (index, expected) in [2.0, 2.0, laplace_sigma].into_iter().enumerate() {
        assert_close(&document["best"][index]["forecast"], expected, 1e-5);
    }
    let expected = ["Here p = 50.", "Honesty wins under CRPS and Gaussian NLL:"];
    assert_contains_all(get_alt_text(&document), &expected);
    assert!(!get_alt_text(&draw("rewards crps --dist normal:0,2 --set p=3")).contains("Honesty"));

    let document = draw("rewards winkler coverage wis");
    for index in 0..3 {
        assert_close(&document["best"][index]["forecast"], 4.0 * NORMAL_QUANTILE_90, 1e-4);
    }
}

#[test]
fn interval_of_fixed_width_is_best_where_its_tails_are_equal() {
    let document = draw("rewards winkler --dist uniform:0,10 --set width=4");
    assert_close(&document["best"][0]["forecast"], 5.0, 1e-5);
    // Each tail has probability 0.3 and a mean distance of 1.5.
    assert_close(&document["best"][0]["score"], 4.0 + 10.0 * 2.0 * 0.3 * 1.5, 1e-8);
}

#[test]
fn rewards_names_a_parameter_by_its_symbol() {
    let document = draw("rewards huber --against delta --set p=100");
    assert_contains_all(get_alt_text(&document), &["value of δ"]);
    assert!(!get_alt_text(&document).contains("delta"));
}

#[test]
fn default_spread_in_a_figure_file_replaces_the_default_axis() {
    let file = "[defaults]\nset = { sigma = 2, p = 0 }\n\n\
                [[figure]]\nkind = \"contour\"\nmetric = \"crps\"\noutput = \"f.svg\"\n";
    let directory = TestDir::with_file("figures.toml", file);
    directory.run_ok("build figures.toml");
    assert_contains_all(&directory.read_text("f.svg"), &["predicted values", "with sigma = 2"]);
}

#[test]
fn margin_losses_need_a_discrete_axis_of_actual_values() {
    let directory = TestDir::new();
    for args in ["contour hinge", "heatmap hinge", "surface logistic", "compare hinge mae"] {
        directory.assert_fails(args, 2, &["-1 or 1", "curves", "--actual -1:1:2"]);
    }
    directory.run_ok(&format!("heatmap hinge --actual -1:1:2 --predicted -3:3 {SMALL}"));
}
