//! Confidence intervals and diagnostic findings, on seeded simulations with known parameters.

mod random;

use errsurf::{By, Diagnosis, Finding, Predictions, Scores, Standing};
use random::SplitMix64;

/// Returns the fraction of intervals that contain `true_difference`, for two models whose
/// residuals have standard deviations 1.1 and 1.
fn estimate_coverage(
    metric: &str,
    true_difference: f64,
    row_count: usize,
    correlation: f64,
    is_weighted: bool,
) -> f64 {
    const TRIAL_COUNT: u32 = 600;
    let covers = |seed: &u32| {
        let mut rng = SplitMix64(u64::from(*seed) << 32);
        let actual: Vec<_> = (0..row_count).map(|_| 100.0 + 20.0 * rng.sample_uniform()).collect();
        let [wide, narrow] = [1.1, 1.0].map(|scale| {
            let errors = rng.sample_ar1_series(row_count, correlation);
            actual
                .iter()
                .zip(errors)
                .map(|(actual, error)| actual + scale * error)
                .collect::<Vec<_>>()
        });
        let weights: Vec<_> = (0..row_count)
            .map(|_| if is_weighted { rng.sample_normal().exp() } else { 1.0 })
            .collect();
        let predictions =
            Predictions::new(&actual, [("wide", &wide[..]), ("narrow", &narrow[..])]).unwrap();
        let difference =
            &predictions.weighted(&weights).unwrap().score(&[metric], false).unwrap().differences()
                [0];
        let true_difference =
            if difference.model == "wide" { true_difference } else { -true_difference };
        (difference.difference - true_difference).abs() <= difference.margin.unwrap()
    };
    (0..TRIAL_COUNT).filter(covers).count() as f64 / f64::from(TRIAL_COUNT)
}

#[test]
fn intervals_cover_the_true_difference() {
    let mae = 0.1 * std::f64::consts::FRAC_2_PI.sqrt();
    let true_differences = [
        ("mae", mae),
        ("rmse", 0.1),
        ("wape", mae / 110.0),
        ("r2", -0.21 * 0.03),
        ("mae + 2*rmse", mae + 0.2),
    ];
    for (metric, true_difference) in true_differences {
        for (row_count, correlation, is_weighted, min_coverage) in
            [(586, 0.0, false, 0.92), (586, 0.0, true, 0.92), (2000, 0.9, false, 0.88)]
        {
            let coverage =
                estimate_coverage(metric, true_difference, row_count, correlation, is_weighted);
            println!("{metric} {row_count} {is_weighted}: {coverage}");
            assert!(
                (min_coverage..0.99).contains(&coverage),
                "{metric} on {row_count} rows: {coverage}"
            );
        }
    }
}

/// Returns actual values and two models' predictions, which are all whole numbers.
fn sample_ratings(row_count: usize, rng: &mut SplitMix64) -> [Vec<f64>; 3] {
    let signal = rng.sample_ar1_series(row_count, 0.0);
    [(10.0, 3.0, 0.0), (10.0, 2.2, 1.2), (11.0, 1.8, 1.8)].map(|(mean, slope, noise)| {
        signal.iter().map(|z| (mean + slope * z + noise * rng.sample_normal()).round()).collect()
    })
}

#[test]
fn intervals_of_moment_statistics_cover_the_true_difference() {
    const TRIAL_COUNT: u32 = 400;
    // Rounding adds 1/12 to each variance, and leaves the means and the covariances unchanged.
    let [first_scores, second_scores] =
        [(0.0, 2.2, 1.2), (1.0, 1.8, 1.8)].map(|(bias, slope, noise): (f64, f64, f64)| {
            let actual_variance: f64 = 9.0 + 1.0 / 12.0;
            let variance = slope * slope + noise * noise + 1.0 / 12.0;
            let covariance = 3.0 * slope;
            let correlation = covariance / (actual_variance * variance).sqrt();
            let sd_ratio = (variance / actual_variance).sqrt();
            [
                correlation,
                2.0 * covariance / (actual_variance + variance + bias * bias),
                1.0 - (correlation - 1.0).hypot(sd_ratio - 1.0).hypot(bias / 10.0),
                (actual_variance + variance - 2.0 * covariance).sqrt(),
                300.0 * (actual_variance + variance - 2.0 * covariance + bias * bias),
            ]
        });
    let metrics = ["pearson", "qwk", "kge", "sd(a - p)", "sum((a - p)^2)"];
    let mut covered_counts = [0; 5];
    for seed in 0..TRIAL_COUNT {
        let [actual, first, second] = sample_ratings(300, &mut SplitMix64(u64::from(seed) << 32));
        let rows = Predictions::new(&actual, [("first", &first[..]), ("second", &second[..])]);
        let differences = rows.unwrap().score(&metrics, false).unwrap().differences();
        for (index, difference) in differences.iter().enumerate() {
            let sign = if difference.model == "first" { 1.0 } else { -1.0 };
            let error = difference.difference - sign * (first_scores[index] - second_scores[index]);
            covered_counts[index] += u32::from(error.abs() <= difference.margin.unwrap());
        }
    }
    for (metric, count) in metrics.into_iter().zip(covered_counts) {
        let coverage = f64::from(count) / f64::from(TRIAL_COUNT);
        println!("{metric}: {coverage}");
        assert!((0.92..0.99).contains(&coverage), "{metric}: {coverage}");
    }
}

/// The standard deviations and autocorrelations of the parts of a model's errors on a panel.
#[derive(Clone, Copy, Debug)]
struct Panel {
    series_count: usize,
    day_count: usize,
    /// A constant for each series.
    series_effect: f64,
    /// A shock that the series share on each day.
    day_effect: f64,
    day_autocorrelation: f64,
    /// That of each series' own errors, whose standard deviation is 1.
    own_autocorrelation: f64,
    /// Whether series `i` has only the last `day_count / (1 + i % 7)` days.
    is_unbalanced: bool,
}

const INDEPENDENT_PANEL: Panel = Panel {
    series_count: 50,
    day_count: 28,
    series_effect: 0.0,
    day_effect: 0.0,
    day_autocorrelation: 0.0,
    own_autocorrelation: 0.0,
    is_unbalanced: false,
};

impl Panel {
    /// Returns each row's series and day.
    fn list_rows(&self) -> Vec<(usize, usize)> {
        let list_days = |series: usize| {
            let divisor = if self.is_unbalanced { 1 + series % 7 } else { 1 };
            (self.day_count - self.day_count / divisor..self.day_count)
                .map(move |day| (series, day))
        };
        (0..self.series_count).flat_map(list_days).collect()
    }

    fn sample_errors(&self, rows: &[(usize, usize)], rng: &mut SplitMix64) -> Vec<f64> {
        let shocks = rng.sample_ar1_series(self.day_count, self.day_autocorrelation);
        let effects = rng.sample_ar1_series(self.series_count, 0.0);
        let own_errors: Vec<_> = (0..self.series_count)
            .map(|_| rng.sample_ar1_series(self.day_count, self.own_autocorrelation))
            .collect();
        let sum_parts = |&(series, day): &(usize, usize)| {
            self.series_effect * effects[series]
                + self.day_effect * shocks[day]
                + own_errors[series][day]
        };
        rows.iter().map(sum_parts).collect()
    }

    /// Returns the fraction of trials in which a model is clearly behind under MAE, where one of two
    /// has `error_ratio` times the errors of the other.
    fn estimate_verdict_rate(&self, error_ratio: f64) -> f64 {
        let rows = self.list_rows();
        let (series, days): (Vec<_>, Vec<_>) =
            rows.iter().map(|(series, day)| (series.to_string(), day.to_string())).unzip();
        let actual = vec![0.0; rows.len()];
        let rate = estimate_behind_rate(400, |rng| {
            let [a, mut b] = [(); 2].map(|()| self.sample_errors(&rows, rng));
            b.iter_mut().for_each(|error| *error *= error_ratio);
            let predictions = Predictions::new(&actual, [("a", &a[..]), ("b", &b[..])])?;
            predictions
                .with_series("series", &series)?
                .with_times("day", &days)?
                .score(&["mae"], false)
        });
        println!("{self:?} at {error_ratio}: {rate}");
        rate
    }
}

/// Returns the mean number of models that are clearly behind, in scores from `simulate`.
fn estimate_behind_rate(
    trial_count: u32,
    simulate: impl Fn(&mut SplitMix64) -> errsurf::Result<Scores>,
) -> f64 {
    let differences = (0..trial_count)
        .flat_map(|seed| simulate(&mut SplitMix64(u64::from(seed) << 32)).unwrap().differences());
    let behind_count = differences.filter(|model| model.standing == Standing::Behind).count();
    behind_count as f64 / f64::from(trial_count)
}

#[test]
fn equal_models_on_a_panel_rarely_get_a_verdict() {
    let both = Panel { series_effect: 1.0, day_effect: 1.0, ..INDEPENDENT_PANEL };
    for panel in [
        Panel { series_effect: 2.0, ..INDEPENDENT_PANEL },
        Panel { own_autocorrelation: 0.9, ..INDEPENDENT_PANEL },
        Panel { day_effect: 2.0, ..INDEPENDENT_PANEL },
        both,
        Panel { day_effect: 1.0, day_autocorrelation: 0.7, ..INDEPENDENT_PANEL },
        Panel { series_count: 3, day_count: 100, ..both },
        Panel { day_count: 4, ..both },
        Panel { is_unbalanced: true, ..both },
    ] {
        assert!(panel.estimate_verdict_rate(1.0) <= 0.1, "{panel:?}");
    }
}

#[test]
fn model_with_thirty_percent_more_error_on_a_panel_is_clearly_behind() {
    for panel in [
        Panel { series_effect: 0.7, ..INDEPENDENT_PANEL },
        Panel { own_autocorrelation: 0.8, ..INDEPENDENT_PANEL },
        Panel { day_effect: 0.7, ..INDEPENDENT_PANEL },
    ] {
        assert!(panel.estimate_verdict_rate(1.3) >= 0.9, "{panel:?}");
    }
}

#[test]
fn equal_models_with_overlapping_horizons_rarely_get_a_verdict() {
    // The error of a 60-step forecast is the sum of the 60 shocks after its origin.
    let rate = estimate_behind_rate(400, |rng| {
        let [a, b] = [(); 2].map(|()| -> Vec<f64> {
            let shocks = rng.sample_ar1_series(365 + 59, 0.0);
            shocks.windows(60).map(|window| window.iter().sum()).collect()
        });
        Predictions::new(&[0.0; 365], [("a", &a[..]), ("b", &b[..])])?.score(&["mae"], false)
    });
    println!("overlapping horizons: {rate}");
    assert!(rate <= 0.1, "{rate}");
}

#[test]
fn each_of_many_equal_models_rarely_gets_a_verdict() {
    let behind_count = estimate_behind_rate(100, |rng| {
        let errors: [_; 30] = std::array::from_fn(|_| rng.sample_ar1_series(200, 0.0));
        let models =
            errors.iter().zip(0..).map(|(errors, index)| (format!("{index}"), &errors[..]));
        Predictions::new(&[0.0; 200], models)?.score(&["mae"], false)
    });
    println!("30 models: {}", behind_count / 30.0);
    assert!(behind_count / 30.0 <= 0.05, "{behind_count}");
}

#[test]
fn opposite_biases_of_equal_magnitude_are_tied() {
    let mut rng = SplitMix64(1);
    let [high, low] =
        [5.0, -5.01].map(|bias| (0..500).map(|_| bias + rng.sample_normal()).collect::<Vec<_>>());
    let rows = Predictions::new(
        &[0.0; 500],
        [("high", &high[..]), ("low", &low[..]), ("duplicate", &high[..])],
    )
    .unwrap();
    let differences = rows.score(&["bias"], false).unwrap().differences();
    assert_eq!(differences.len(), 2);
    assert!(
        differences.iter().all(|difference| difference.standing == Standing::Level),
        "{differences:?}"
    );
}

/// Samples one `(actual, predicted)` pair.
type PairSampler = fn(&mut SplitMix64) -> (f64, f64);

fn simulate_diagnosis(
    metric: &str,
    sampler: PairSampler,
    row_count: usize,
    seed: u64,
) -> Diagnosis {
    let mut rng = SplitMix64(seed << 32);
    let (actual, predicted): (Vec<_>, Vec<_>) = (0..row_count).map(|_| sampler(&mut rng)).unzip();
    let predictions = Predictions::new(&actual, [("model", &predicted[..])]).unwrap();
    let stores = (0..actual.len()).map(|row| (row % 7).to_string());
    predictions.grouped_by("store", stores).unwrap().diagnose(metric, By::Predicted).unwrap()
}

fn sample_normal_pair(rng: &mut SplitMix64) -> (f64, f64) {
    let predicted = 100.0 + 10.0 * rng.sample_normal();
    (predicted + 10.0 * rng.sample_normal(), predicted)
}

fn sample_poisson_pair(rng: &mut SplitMix64) -> (f64, f64) {
    let mean = (0.5 + 0.7 * rng.sample_normal()).exp();
    (rng.sample_poisson(mean), mean)
}

fn sample_lognormal_pair(rng: &mut SplitMix64) -> (f64, f64) {
    let median = (4.0 + 0.5 * rng.sample_normal()).exp();
    (median * (0.5 * rng.sample_normal()).exp(), median)
}

fn sample_bernoulli_pair(probability: f64, rng: &mut SplitMix64) -> (f64, f64) {
    (f64::from(rng.sample_uniform() < probability), probability)
}

const CALIBRATED_MODELS: [(&str, PairSampler); 8] = [
    ("rmse", sample_normal_pair),
    ("poisson", sample_poisson_pair),
    ("mae", sample_lognormal_pair),
    ("log-rmse", sample_lognormal_pair),
    ("log-loss", |rng| sample_bernoulli_pair(rng.sample_uniform(), rng)),
    ("brier", |rng| sample_bernoulli_pair(0.1 * rng.sample_uniform().powi(3), rng)),
    // 1.2816 is the normal's 90% quantile, and 3 is the median of 1 to 5.
    ("pinball:0.9", |rng| {
        let (actual, mean) = sample_normal_pair(rng);
        (actual, mean + 12.816)
    }),
    ("mae", |rng| {
        let floor = (5.0 * rng.sample_uniform()).floor();
        (floor + (5.0 * rng.sample_uniform()).ceil(), floor + 3.0)
    }),
];

#[test]
fn calibrated_model_has_no_findings() {
    for (metric, sampler) in CALIBRATED_MODELS {
        for row_count in [20_000, 1000] {
            let false_positives = (0..20)
                .map(|seed| simulate_diagnosis(metric, sampler, row_count, seed).findings)
                .filter(|findings| !findings.is_empty());
            let false_positives: Vec<_> = false_positives.collect();
            assert!(
                false_positives.len() <= 1,
                "{metric} on {row_count} rows: {false_positives:?}"
            );
        }
    }
}

#[test]
fn calibration_intervals_of_a_calibrated_model_cover_the_diagonal() {
    for (metric, sampler) in CALIBRATED_MODELS {
        let bins: Vec<_> = (0..30)
            .flat_map(|seed| simulate_diagnosis(metric, sampler, 2000, seed).calibration)
            .collect();
        let covered_count = bins
            .iter()
            .filter(|bin| (bin.low - 1e-3..=bin.high + 1e-3).contains(&bin.predicted))
            .count();
        assert!(
            covered_count as f64 >= 0.92 * bins.len() as f64 && covered_count > 100,
            "{metric}: {covered_count} of {}",
            bins.len()
        );
    }
}

#[test]
fn scaled_or_shifted_model_is_miscalibrated_and_corrected() {
    let samplers: [(PairSampler, f64); 2] = [
        (
            |rng| {
                let (actual, mean) = sample_normal_pair(rng);
                (actual, 2.0 * mean - 100.0)
            },
            110.0,
        ),
        (
            |rng| {
                let (actual, mean) = sample_normal_pair(rng);
                (actual, mean - 8.0)
            },
            128.0,
        ),
    ];
    for (sampler, expected) in samplers {
        let diagnosis = simulate_diagnosis("rmse", sampler, 20_000, 1);
        assert_eq!(diagnosis.findings, [Finding::Miscalibrated]);
        let corrected = diagnosis.corrected.unwrap();
        assert!((corrected.score - 10.0).abs() < 0.15, "{corrected:?}");
        assert!((corrected.applied_to(120.0) - expected).abs() < 0.5, "{corrected:?}");
        assert_eq!(
            simulate_diagnosis("medae", sampler, 20_000, 1).findings,
            [Finding::Miscalibrated]
        );
    }
}

#[test]
fn nonlinear_and_multiplicative_miscalibration_is_detected() {
    let miscalibrated_models: [(&str, PairSampler); 4] = [
        ("rmse", |rng| {
            let (actual, mean) = sample_normal_pair(rng);
            (actual + 0.03 * (mean - 100.0).powi(2) - 3.0, mean)
        }),
        ("poisson", |rng| {
            let (count, mean) = sample_poisson_pair(rng);
            (count, 1.2 * mean)
        }),
        ("rmse", sample_lognormal_pair),
        ("log-loss", |rng| {
            let (outcome, p) = sample_bernoulli_pair(rng.sample_uniform(), rng);
            (outcome, p * p / (p * p + (1.0 - p).powi(2)))
        }),
    ];
    for (metric, sampler) in miscalibrated_models {
        assert_eq!(
            simulate_diagnosis(metric, sampler, 20_000, 1).findings,
            [Finding::Miscalibrated],
            "{metric}"
        );
    }
}

#[test]
fn preferred_value_for_constant_predictions_is_the_best_constant() {
    let actual: Vec<_> = (1..=101).map(|step| f64::from(step * step)).collect();
    let rows = Predictions::new(&actual, [("flat", &[3000.0; 101][..])]).unwrap();
    for (metric, expected) in [
        ("mse", 102.0 * 203.0 / 6.0),
        ("poisson", 102.0 * 203.0 / 6.0),
        ("mae", 2601.0),
        ("pinball:0.9", 8281.0),
    ] {
        let preferred = rows.diagnose(metric, By::Predicted).unwrap().calibration[0].preferred;
        assert!((preferred / expected - 1.0).abs() < 1e-5, "{metric}: {preferred}");
    }
}

/// Returns the indices of the groups that `diagnose` flags, among ten contiguous groups whose
/// residuals have standard deviations `scales`.
fn find_flagged_groups(
    scales: [f64; 10],
    rows_per_group: usize,
    correlation: f64,
    seed: u64,
) -> Vec<usize> {
    let errors = SplitMix64(seed << 32).sample_ar1_series(10 * rows_per_group, correlation);
    let actual: Vec<_> = (0..10 * rows_per_group)
        .map(|row| 100.0 + scales[row / rows_per_group] * errors[row])
        .collect();
    let predicted = vec![100.0; actual.len()];
    let labels = (0..actual.len()).map(|row| (row / rows_per_group).to_string());
    let predictions = Predictions::new(&actual, [("flat", &predicted[..])]).unwrap();
    let diagnosis =
        predictions.grouped_by("store", labels).unwrap().diagnose("mae", By::Predicted).unwrap();
    let groups = diagnosis.findings.into_iter().filter_map(|finding| match finding {
        Finding::Group { groups } => Some(groups),
        _ => None,
    });
    groups.flatten().collect()
}

#[test]
fn contiguous_outlier_groups_are_flagged_but_autocorrelation_is_not() {
    let scales = [1.0, 1.0, 0.2, 1.0, 3.0, 1.0, 1.0, 1.9, 1.0, 0.2];
    for seed in 0..10 {
        assert_eq!(find_flagged_groups(scales, 800, 0.0, seed), [4, 7]);
    }
    for (rows_per_group, correlation) in [(20, 0.0), (100, 0.9), (800, 0.9)] {
        let false_positives = (0..100).filter(|seed| {
            !find_flagged_groups([1.0; 10], rows_per_group, correlation, *seed).is_empty()
        });
        let false_positives = false_positives.count();
        assert!(false_positives <= 5, "{false_positives} of 100 on {rows_per_group} rows a group");
    }
}
