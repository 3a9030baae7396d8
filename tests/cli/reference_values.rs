//! Grids, formulas and scores against the values of R and scikit-learn in tests/fixtures.

use errsurf::{Metric, Predictions};
use itertools::{Itertools, izip};

use crate::harness::{TestDir, is_close, resolve_project_path};

/// Returns the key and the values on each line of the fixture `name`.
fn read_fixture(name: &str) -> Vec<(String, Vec<f64>)> {
    let text = std::fs::read_to_string(resolve_project_path("tests/fixtures").join(name)).unwrap();
    let lines = text.lines().map(|line| line.split_once('\t').unwrap());
    lines
        .map(|(key, values)| {
            (key.into(), values.split(' ').map(|value| value.parse().unwrap()).collect())
        })
        .collect()
}

fn read_grid_columns(args: &str) -> Vec<Vec<f64>> {
    let stdout = TestDir::new().run_ok(&format!("grid {args}")).stdout;
    let rows: Vec<Vec<f64>> =
        csv::Reader::from_reader(stdout.as_bytes()).deserialize().try_collect().unwrap();
    (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect()
}

#[test]
fn axis_samples_match_r() {
    for (flags, expected) in read_fixture("r-axes.tsv") {
        let actual = &read_grid_columns(&flags)[0];
        assert_eq!(actual.len(), expected.len().pow(2), "{flags}");
        for (computed, value) in actual.iter().zip(&expected) {
            // R yields 5.6e-17 where -0.3:0.3:0.1 crosses zero.
            let is_zero = *computed == 0.0 && value.abs() < 1e-16;
            assert!(
                is_close(*computed, *value, 1e-12) || is_zero,
                "{flags}: expected {value}, got {computed}"
            );
        }
    }
}

#[test]
fn row_order_matches_r_expand_grid() {
    let columns = read_grid_columns("hhp --actual 0:1:0.25 --predicted 2:3:0.5");
    for (computed, (name, expected)) in columns.iter().zip_eq(read_fixture("r-grid.tsv")) {
        let mut pairs = computed.iter().zip_eq(expected);
        assert!(pairs.all(|(computed, value)| is_close(*computed, value, 1e-12)), "{name}");
    }
}

#[test]
fn families_follow_the_axes_as_in_r_expand_grid() {
    let args = "'cost = under*pmax(a-p-band,0) + pmax(p-a,0)' --actual 0:4:2 --predicted 1:2:1 \
                --set under=5,2 --set band=0:2:1";
    let (names, expected): (Vec<_>, Vec<_>) =
        read_fixture("r-grid-families.tsv").into_iter().unzip();
    assert_eq!(read_grid_columns(args), expected);
    let stdout = TestDir::new().run_ok(&format!("grid {args}")).stdout;
    assert_eq!(stdout.lines().next().unwrap(), names.join(","));
}

#[test]
fn grid_values_print_as_shortest_decimals() {
    let stdout = TestDir::new().run_ok("grid mae --actual -0.3:0.6:0.1 --predicted 0:1:1").stdout;
    let actual =
        stdout.lines().skip(1).take(10).map(|line| line.split(',').next().unwrap()).join(" ");
    assert_eq!(actual, "-0.3 -0.2 -0.1 0 0.1 0.2 0.3 0.4 0.5 0.6");
}

#[test]
fn pole_is_infinite_and_zero_over_zero_is_nan() {
    assert_eq!(
        TestDir::new().run_ok("grid mape smape 'pmax(a,p)' -a --range 0:1:1").stdout,
        "actual,predicted,mape,smape,\"pmax(a,p)\",(-a)\n\
         0,0,NaN,0,0,0\n1,0,1,2,1,-1\n0,1,Inf,2,1,0\n1,1,0,0,1,-1\n"
    );
}

#[test]
fn formulas_evaluate_as_in_r() {
    let lines = read_fixture("r-formulas.tsv");
    for (formula, values) in &lines {
        let metric: Metric = formula.parse().unwrap();
        for (a, p, expected) in izip!(&lines[0].1, &lines[1].1, values) {
            let computed = metric.at(*a, *p);
            assert!(
                is_close(computed, *expected, 1e-13),
                "{formula} at {a}, {p}: expected {expected}, got {computed}"
            );
        }
    }
}

fn compute_score(rows: &Predictions, metric: &str) -> f64 {
    rows.score(&[metric], false).unwrap().get("model", metric).unwrap_or(f64::NAN)
}

#[test]
fn weighted_and_unweighted_scores_match_reference_libraries() {
    let names = [
        "sklearn-prices",
        "sklearn-counts",
        "sklearn-signed",
        "sklearn-events",
        "reductions-flows",
        "reductions-ratings",
    ];
    for name in names {
        let lines = read_fixture(&format!("{name}.tsv"));
        let unweighted = Predictions::new(&lines[0].1, [("model", &lines[1].1[..])]).unwrap();
        let weighted = unweighted.clone().weighted(&lines[2].1).unwrap();
        for (metric, expected) in &lines[3..] {
            for (rows, expected) in [&unweighted, &weighted].into_iter().zip_eq(expected) {
                let computed = compute_score(rows, metric);
                assert!(
                    is_close(computed, *expected, 1e-12),
                    "{name}, {metric}: expected {expected}, got {computed}"
                );
            }
        }
    }
}

#[test]
fn scores_absent_from_scikit_learn_match_r() {
    let lines = read_fixture("r-scores.tsv");
    let rows = Predictions::new(&lines[0].1, [("model", &lines[1].1[..])]).unwrap();
    for (metric, expected) in &lines[2..] {
        assert!(is_close(compute_score(&rows, metric), expected[0], 1e-12), "{metric}");
    }
}
