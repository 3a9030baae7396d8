use itertools::{Itertools, izip};
use proptest::prelude::*;
use proptest::sample::select;

use super::forecast::best_constant::find_best_constant;
use super::forecast::empirical_distribution::EmpiricalDistribution;
use super::score::accumulator::reduction::ReductionAccumulator;
use crate::data::Predictions;
use crate::error::{Metric, Reduction, catalogue};

fn compute_score(metric: &str, actual: &[f64], predicted: &[f64], weights: Option<&[f64]>) -> f64 {
    let rows = Predictions::new(actual, [("", predicted)]).unwrap();
    let rows = weights.map_or(rows.clone(), |weights| rows.weighted(weights).unwrap());
    rows.score(&[metric], false).unwrap().get("", metric).unwrap_or(f64::NAN)
}

#[test]
fn mean_is_exact_over_100_million_rows() {
    let mut accumulator = ReductionAccumulator::new(Reduction::Mean);
    for _ in 0..100_000 {
        accumulator.add_rows(&[0.0; 1000], &[0.1; 1000], None);
    }
    assert_eq!(accumulator.into_score(), 0.1);
}

#[test]
fn r2_is_exact_on_nearly_constant_actuals() {
    // The actual values alternate between 1e15 ± 1 and each residual is 0.5, so R² = 1 − 0.25.
    let actual = (0..200_000).map(|index| 1e15 + [1.0, -1.0][index % 2]).collect_vec();
    let predicted = actual.iter().map(|value| value + 0.5).collect_vec();
    assert!((compute_score("r2", &actual, &predicted, None) - 0.75).abs() < 1e-14);
    assert!(compute_score("r2", &[0.1; 7], &[0.2; 7], None).is_nan());
}

fn metric_name_strategy() -> impl Strategy<Value = &'static str> {
    select(catalogue::list_point_metric_names().collect_vec())
}

fn values_strategy(count: usize) -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec(0.1..20.0, count)
}

proptest! {
    #![proptest_config(crate::make_proptest_config(400))]

    #[test]
    fn surface_equals_score_of_single_row(
        name in metric_name_strategy(),
        actual in -2.0..20.0,
        predicted in -2.0..20.0,
    ) {
        let surface_value = name.parse::<Metric>()?.with_mean_actual(actual).at(actual, predicted);
        let score = compute_score(name, &[actual], &[predicted], None);
        // Compared as text, so that NaN equals NaN.
        prop_assert_eq!(score.to_string(), surface_value.to_string());
    }

    #[test]
    fn integer_weight_equals_repeating_the_row(
        name in metric_name_strategy(),
        actual in values_strategy(7),
        predicted in values_strategy(7),
        counts in prop::collection::vec(0..4usize, 5),
    ) {
        let counts = [&counts[..], &[1, 2]].concat();
        let repeat_rows = |column: &[f64]| {
            izip!(column, &counts).flat_map(|(value, count)| vec![*value; *count]).collect_vec()
        };
        let weights = counts.iter().map(|count| *count as f64).collect_vec();
        let expected = compute_score(name, &repeat_rows(&actual), &repeat_rows(&predicted), None);
        let score = compute_score(name, &actual, &predicted, Some(&weights));
        let is_close = (score - expected).abs() <= 1e-12 * expected.abs();
        let are_both_nan = score.is_nan() && expected.is_nan();
        prop_assert!(is_close || are_both_nan, "expected {expected}, got {score}");
    }

    #[test]
    fn no_constant_scores_better_than_best_constant(
        name in metric_name_strategy(),
        actual in values_strategy(9),
    ) {
        let metric: Metric = name.parse()?;
        prop_assume!(metric.validate_has_surface().is_ok());
        let divisor = if metric.properties().has_probability_domain { 20.0 } else { 1.0 };
        let actual = actual.iter().map(|value| value / divisor).collect_vec();
        let distribution = EmpiricalDistribution::new(&actual, None);
        let best_score = find_best_constant(&distribution, &metric).unwrap().score;
        for constant in (1..400).map(|index| f64::from(index) / 20.0 / divisor).chain(actual) {
            let score = distribution.score_constant(&metric, constant);
            prop_assert!(
                score.abs() >= best_score.abs() - 1e-12,
                "constant {constant} scores {score}, which is better than {best_score}"
            );
        }
    }
}
