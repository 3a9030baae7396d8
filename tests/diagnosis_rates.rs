//! The rates at which `diagnose` reports findings, on seeded simulations whose truth is known.

mod random;

use errsurf::prelude::*;
use errsurf::{BiasDirection, By, Diagnosis, Finding, Predictions};
use random::SplitMix64;

const TRIAL_COUNT: u64 = 60;
const MAX_FALSE_FINDING_RATE: f64 = 0.1;

/// The columns of one simulated dataset. A key column is empty if the rows do not have it.
#[derive(Default)]
struct Dataset {
    actual: Vec<f64>,
    predicted: Vec<f64>,
    groups: Vec<usize>,
    series: Vec<usize>,
    times: Vec<usize>,
}

impl Dataset {
    /// Samples `(actual, predicted)` pairs, and assigns them to six groups in turn.
    fn from_pairs(row_count: usize, sample_pair: impl FnMut(usize) -> (f64, f64)) -> Self {
        let (actual, predicted) = (0..row_count).map(sample_pair).unzip();
        let groups = (0..row_count).map(|row| row % 6).collect();
        Self { actual, predicted, groups, ..Self::default() }
    }

    fn to_predictions(&self) -> Predictions<'_> {
        let to_labels = |keys: &[usize]| keys.iter().map(usize::to_string).collect::<Vec<_>>();
        let mut rows = Predictions::new(&self.actual, [("model", &self.predicted[..])]).unwrap();
        if !self.series.is_empty() {
            rows = rows.with_series("store", to_labels(&self.series)).unwrap();
            rows = rows.with_times("day", to_labels(&self.times)).unwrap();
        }
        rows.grouped_by("group", to_labels(&self.groups)).unwrap()
    }

    fn diagnose(&self, metric: &str) -> Diagnosis {
        self.to_predictions().diagnose(metric, By::Predicted).unwrap()
    }
}

/// Returns the findings of each trial that has any.
fn collect_findings(
    metric: &str,
    sample_dataset: impl Fn(&mut SplitMix64) -> Dataset,
) -> Vec<Vec<Finding>> {
    (0..TRIAL_COUNT)
        .map(|seed| sample_dataset(&mut SplitMix64(seed << 32)).diagnose(metric).findings)
        .filter(|findings| !findings.is_empty())
        .collect()
}

fn assert_findings_are_rare(
    name: &str,
    metric: &str,
    sample_dataset: impl Fn(&mut SplitMix64) -> Dataset,
) {
    let findings = collect_findings(metric, sample_dataset);
    let rate = findings.len() as f64 / TRIAL_COUNT as f64;
    println!("{name}, {metric}: {rate:.3}");
    assert!(rate <= MAX_FALSE_FINDING_RATE, "{name}, {metric}: {findings:?}");
}

/// Samples claims of which about 95% are zero, with predictions that are `factor` × their mean.
fn sample_claims(rng: &mut SplitMix64, row_count: usize, factor: f64) -> Dataset {
    const MEAN_CLAIM: f64 = 2000.0;
    Dataset::from_pairs(row_count, |_| {
        let mean = 85.0 * (0.6 * rng.sample_normal()).exp();
        let claim_count = rng.sample_poisson(mean / MEAN_CLAIM) as usize;
        let total =
            (0..claim_count).fold(0.0, |sum, _| sum - MEAN_CLAIM * rng.sample_uniform().ln());
        (total, factor * mean)
    })
}

#[test]
fn calibrated_claims_rarely_have_findings() {
    assert_findings_are_rare("claims", "tweedie", |rng| sample_claims(rng, 3000, 1.0));
    assert_findings_are_rare("few claims", "tweedie", |rng| sample_claims(rng, 400, 1.0));
}

#[test]
fn doubled_claims_are_miscalibrated() {
    for seed in 0..3 {
        let findings = sample_claims(&mut SplitMix64(seed), 6000, 2.0).diagnose("tweedie").findings;
        assert!(findings.contains(&Finding::Miscalibrated), "seed {seed}: {findings:?}");
    }
}

/// Samples 20 series of 56 days, sorted and grouped by series. A residual is the sum of an AR(1)
/// process with lag-1 `correlation`, and of an effect that all series share on its day.
fn sample_panel(rng: &mut SplitMix64, correlation: f64, day_effect_scale: f64) -> Dataset {
    const DAY_COUNT: usize = 56;
    let day_effects = rng.sample_ar1_series(DAY_COUNT, 0.0);
    let mut dataset = Dataset::default();
    for series in 0..20 {
        let level = 100.0 + 20.0 * rng.sample_normal();
        for (day, residual) in rng.sample_ar1_series(DAY_COUNT, correlation).into_iter().enumerate()
        {
            dataset.actual.push(level + 5.0 * (residual + day_effect_scale * day_effects[day]));
            dataset.predicted.push(level);
            dataset.series.push(series);
            dataset.times.push(day);
        }
    }
    Dataset { groups: dataset.series.clone(), ..dataset }
}

#[test]
fn calibrated_panel_without_keys_rarely_has_findings() {
    for correlation in [0.6, 0.9] {
        assert_findings_are_rare(&format!("unnamed panel {correlation}"), "mae", |rng| Dataset {
            series: Vec::new(),
            ..sample_panel(rng, correlation, 0.0)
        });
    }
}

#[test]
fn calibrated_panel_with_keys_rarely_has_findings() {
    for (correlation, day_effect_scale) in [(0.6, 0.0), (0.9, 0.0), (0.0, 1.0)] {
        let name = format!("panel {correlation} {day_effect_scale}");
        assert_findings_are_rare(&name, "mae", |rng| {
            sample_panel(rng, correlation, day_effect_scale)
        });
    }
}

#[test]
fn panel_results_do_not_depend_on_row_order() {
    let mut by_series = sample_panel(&mut SplitMix64(1), 0.6, 0.5);
    by_series.predicted.iter_mut().for_each(|value| *value += 4.0);
    let mut order = Vec::from_iter(0..by_series.actual.len());
    order.sort_by_key(|row| by_series.times[*row]);
    let reorder_values = |column: &[f64]| order.iter().map(|row| column[*row]).collect();
    let reorder_keys = |column: &[usize]| order.iter().map(|row| column[*row]).collect();
    let by_time = Dataset {
        actual: reorder_values(&by_series.actual),
        predicted: reorder_values(&by_series.predicted),
        groups: reorder_keys(&by_series.groups),
        series: reorder_keys(&by_series.series),
        times: reorder_keys(&by_series.times),
    };
    let [first, second] = [by_series, by_time].map(|dataset| dataset.diagnose("rmse"));
    assert_eq!(first.findings[0], Finding::Miscalibrated);
    assert_eq!(first.findings, second.findings);
    assert_eq!(first.corrected.unwrap().score, second.corrected.unwrap().score);
    assert_eq!(first.calibration[0].low, second.calibration[0].low);
}

#[test]
fn true_means_rarely_have_findings_under_the_default_metric() {
    let dataset = Dataset::from_pairs(2, |_| (1.0, 2.0));
    let drawing = Diagnose::default().draw_with(&dataset.to_predictions()).unwrap();
    let metric = drawing.findings::<Diagnosis>().unwrap().metric.key();
    assert_findings_are_rare("probabilities", metric, |rng| {
        Dataset::from_pairs(1000, |_| {
            let probability = rng.sample_uniform().powi(2);
            (f64::from(rng.sample_uniform() < probability), probability)
        })
    });
    assert_findings_are_rare("Poisson means", metric, |rng| {
        Dataset::from_pairs(1000, |_| {
            let mean = (0.8 * rng.sample_normal() - 0.7).exp();
            (rng.sample_poisson(mean), mean)
        })
    });
}

#[test]
fn homogeneous_heavy_tails_rarely_have_findings() {
    let findings = collect_findings("rmse", |rng| {
        Dataset::from_pairs(1000, |row| {
            let chi_squared: f64 = (0..3).map(|_| rng.sample_normal().powi(2)).sum();
            (row as f64 + rng.sample_normal() / (chi_squared / 3.0).sqrt(), row as f64)
        })
    });
    // The test of one outlier has a level of 10%, and this limit adds its sampling error.
    println!("Student's t: {} of {TRIAL_COUNT}", findings.len());
    assert!(findings.len() as f64 <= 0.15 * TRIAL_COUNT as f64, "{findings:?}");
    assert!(findings.iter().flatten().all(|finding| matches!(finding, Finding::Outliers { .. })));
    assert_findings_are_rare("lognormal", "rmse", |rng| {
        Dataset::from_pairs(1000, |_| {
            let mean = (4.0 + 0.5 * rng.sample_normal()).exp();
            (mean * (rng.sample_normal() - 0.5).exp(), mean)
        })
    });
}

#[test]
fn group_that_is_only_biased_is_found() {
    // The residuals of group 2 have mean 0.6 and standard deviation 0.8, so all have an RMSE of 1.
    let expected = Finding::Biased { groups: vec![2], directions: vec![BiasDirection::Low] };
    for metric in ["rmse", "mae", "bias"] {
        let findings = collect_findings(metric, |rng| {
            Dataset::from_pairs(900, |row| {
                let predicted = 100.0 + 10.0 * rng.sample_normal();
                let (mean, scale) = if row % 6 == 2 { (0.6, 0.8) } else { (0.0, 1.0) };
                (predicted + mean + scale * rng.sample_normal(), predicted)
            })
        });
        let found_count = findings.iter().filter(|findings| findings.contains(&expected)).count();
        println!("biased group, {metric}: {found_count} of {TRIAL_COUNT}");
        assert!(found_count as f64 >= 0.8 * TRIAL_COUNT as f64, "{metric}: {findings:?}");
    }
}
