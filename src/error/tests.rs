use itertools::izip;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestCaseResult;

use super::MetricInputs;
use super::catalogue::{MetricDefinition, SliderRange, list_definitions};
use super::loss::{Loss, LossInputs, NamedColumn};
use super::reduction::DivisorValues;
use super::variable::{ACTUAL, PREDICTED};
use super::{Domain, LossSign, Metric};
use crate::failure::Failure;

fn evaluate_metric(metric: &str, actual: f64, predicted: f64) -> f64 {
    metric.parse::<Metric>().unwrap().at(actual, predicted)
}

#[test]
fn poles_are_infinite_and_values_outside_domain_are_nan() {
    let (infinite, undefined) = (f64::INFINITY, f64::NAN);
    for (metric, actual, predicted, expected) in [
        ("mape", 0.0, 1.0, infinite),
        ("mape", 0.0, 0.0, undefined),
        ("smape", 0.0, 0.0, 0.0),
        ("rmsle", -1.0, 1.0, infinite),
        ("rmsle", -2.0, -3.0, undefined),
        ("log-rmse", 1.0, 0.0, infinite),
        ("log-rmse", -1.0, -1.0, undefined),
        ("poisson", 0.0, 3.0, 6.0),
        ("poisson", 3.0, 0.0, infinite),
        ("poisson", -1.0, 3.0, undefined),
        ("gamma", 0.0, 3.0, infinite),
        ("log-loss", 0.0, 0.0, 0.0),
        ("log-loss", 1.0, 1.0, 0.0),
        ("log-loss", 1.0, 0.0, infinite),
        ("log-loss", 1.0, 1.1, undefined),
        ("brier", 2.0, 0.5, undefined),
        ("linex", 900.0, 0.0, infinite),
    ] {
        let value = evaluate_metric(metric, actual, predicted);
        assert_eq!(value.to_string(), expected.to_string(), "{metric} at {actual}, {predicted}");
    }
}

#[test]
fn tiny_and_huge_residuals_keep_precision() {
    let tiny = 2f64.powi(-30);
    for (metric, predicted, expected) in [
        ("log-cosh", 1.0 + tiny, tiny * tiny / 2.0),
        ("pseudo-huber", 1.0 + tiny, tiny * tiny / 2.0),
        ("linex", 1.0 + tiny, tiny * tiny / 2.0),
        ("poisson", 1.0 + tiny, tiny * tiny),
        ("gamma", 1.0 + tiny, tiny * tiny),
        ("tweedie", 1.0 + tiny, tiny * tiny),
        ("log-cosh", 1001.0, 1000.0 - 2f64.ln()),
    ] {
        assert!(
            (evaluate_metric(metric, 1.0, predicted) / expected - 1.0).abs() < 1e-8,
            "{metric}"
        );
    }
}

#[test]
fn metric_name_in_formula_evaluates_its_surface() {
    assert_eq!(evaluate_metric("smape - mape", 1.0, 3.0), 1.0 - 2.0);
    assert_eq!(evaluate_metric("rmse + max_error + pinball:0.25", 1.0, 5.0), 4.0 + 4.0 + 3.0);
    assert_eq!(evaluate_metric("Log_RMSE", 2.0, 2.0), 0.0);
}

/// The loss a² + p², which is neither a catalogue entry nor a formula.
#[derive(Debug)]
struct SquaredNorm;

impl Loss for SquaredNorm {
    fn evaluate(&self, inputs: &LossInputs, values: &mut [f64]) {
        for (a, p, value) in izip!(
            inputs.find_column(ACTUAL).unwrap(),
            inputs.find_column(PREDICTED).unwrap(),
            values
        ) {
            *value = a * a + p * p;
        }
    }
}

#[test]
fn custom_loss_reads_selected_rows_of_columns_by_name() {
    let columns = [
        NamedColumn { name: "unused", values: &[9.0, 9.0, 9.0] },
        NamedColumn { name: PREDICTED, values: &[0.0, 4.0, 12.0] },
        NamedColumn { name: ACTUAL, values: &[1.0, 3.0, 5.0] },
    ];
    let inputs = LossInputs::new(&columns, DivisorValues::default()).select_rows(1, 2);
    let mut values = [0.0; 2];
    SquaredNorm.evaluate(&inputs, &mut values);
    assert_eq!(values, [25.0, 169.0]);
}

fn has_point_loss(definition: &MetricDefinition) -> bool {
    definition.is_point_metric() && definition.reduction.as_moment_statistic().is_none()
}

/// Returns every catalogue entry of `a` and `p` alone. One with a parameter appears at its default, and at a valid
/// value that `fraction` selects from its slider range.
fn list_catalogue_metrics(fraction: f64) -> Vec<Metric> {
    let mut texts = Vec::new();
    for definition in list_definitions().filter(|definition| has_point_loss(definition)) {
        texts.push(definition.name.to_owned());
        if let Some(parameter) = &definition.parameter {
            let SliderRange { min, max, step } = parameter.slider_range;
            let value = min + step * (fraction * (max - min) / step).floor();
            texts.push(format!("{}:{value}", definition.name));
        }
    }
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

/// Returns the surface of `metric`, or its per-row loss if it has no surface.
fn compute_row_value(metric: &Metric, actual: f64, predicted: f64) -> f64 {
    if metric.properties().no_surface.is_none() {
        return metric.at(actual, predicted);
    }
    let mut loss = [0.0];
    metric.compute_losses(&MetricInputs::new(&[actual], &[predicted]), &mut loss);
    loss[0]
}

/// Checks the declared shape of `metric` at two predictions on the same side of `actual`.
fn check_declared_properties(metric: &Metric, actual: f64, near: f64, far: f64) -> TestCaseResult {
    let properties = metric.properties();
    let context = format!("{} at a = {actual}, p = {near} and {far}", metric.key());
    let [perfect_value, near_value, far_value] =
        [actual, near, far].map(|predicted| compute_row_value(metric, actual, predicted));
    match properties.sign {
        LossSign::NonNegative => {
            prop_assert!(perfect_value >= 0.0 && near_value >= 0.0, "{context}");
        }
        LossSign::Signed => {
            let opposite_value = compute_row_value(metric, actual, 2.0 * actual - near);
            prop_assert!(near_value * opposite_value < 0.0, "{context}");
        }
        LossSign::Unknown => prop_assert!(false, "{context}: expected a declared sign"),
    }
    if properties.is_best_at_actual {
        prop_assert!(perfect_value.abs() < near_value.abs(), "{context}");
    }
    if properties.grows_with_residual {
        prop_assert!(perfect_value < near_value && near_value < far_value, "{context}");
    }
    Ok(())
}

fn surface_metric_strategy() -> impl Strategy<Value = Metric> {
    let definitions = list_definitions().filter(|entry| !entry.reduction.needs_variance());
    let metrics = definitions.map(|definition| definition.name.parse::<Metric>().unwrap());
    select(metrics.filter(|metric| !metric.properties().reads_history).collect::<Vec<_>>())
}

/// Generates sequences of tokens, most of which are not valid formulas.
fn token_sequence_strategy() -> impl Strategy<Value = String> {
    let tokens = "a a p p 2 0.5 1e9 + - * / ^ ( ( ) ) , < & | ! = : − ² é abs( log( pmax( ifelse( \
                  round( mean( max( min( sd( cor( sqrt( mape huber:2";
    prop::collection::vec(select(tokens.split(' ').collect::<Vec<_>>()), 1..9)
        .prop_map(|tokens| tokens.concat())
}

fn valid_formula_strategy() -> impl Strategy<Value = String> {
    let leaves = select(&["a", "p", "2", "0.5", "1e9", "mape", "huber:2"]).prop_map(str::to_owned);
    leaves.prop_recursive(4, 16, 3, |operand| {
        let operators = select(&["+", "-", "*", "/", "^", "%%", "<", "==", "&", "|"]);
        let functions = select(&["-", "!", "abs", "log", "sqrt", "round"]);
        prop_oneof![
            (operand.clone(), operators, operand.clone())
                .prop_map(|(left, operator, right)| format!("({left}) {operator} ({right})")),
            (functions, operand.clone())
                .prop_map(|(function, argument)| format!("{function}({argument})")),
            prop::collection::vec(operand, 3)
                .prop_map(|arguments| format!("ifelse({})", arguments.join(", "))),
        ]
    })
}

/// Checks rows on both sides of a block boundary against their values when evaluated alone.
fn check_block_evaluation(metric: &Metric) -> TestCaseResult {
    let actual: Vec<_> = (0..300).map(|row| f64::from(row) / 7.0 - 9.0).collect();
    let mut values = [0.0; 300];
    metric.evaluate_surface(&actual, &[1.5; 300], &mut values);
    for row in [0, 63, 255, 256, 299] {
        prop_assert_eq!(values[row].to_string(), metric.at(actual[row], 1.5).to_string());
    }
    Ok(())
}

proptest! {
    #![proptest_config(crate::make_proptest_config(500))]

    /// Values are between 0 and 1, which is in every domain, and are scaled up where that is
    /// allowed. With values of both signs, sMAPE is constant, so it does not grow strictly.
    #[test]
    fn catalogue_entries_have_their_declared_properties(
        parameter_fraction in 0.0..1.0f64,
        actual in 0.01..0.99f64,
        boundary in select(&[0.0, 1.0f64]),
        far_fraction in 0.01..0.99f64,
        near_fraction in 0.01..0.99f64,
        scale in 0.1..100.0f64,
    ) {
        let far = actual + (boundary - actual) * far_fraction;
        let near = actual + (far - actual) * near_fraction;
        for metric in list_catalogue_metrics(parameter_fraction) {
            let scale = if metric.properties().has_probability_domain { 1.0 } else { scale };
            let domain = metric.domain().unwrap();
            if domain == Domain::Signs {
                check_declared_properties(&metric, 1.0, near * scale, far * scale)?;
                check_declared_properties(&metric, -1.0, near * scale, far * scale)?;
                continue;
            }
            check_declared_properties(&metric, actual * scale, near * scale, far * scale)?;
            if !domain.excludes_rows() || domain == Domain::NonZeroActual {
                check_declared_properties(&metric, -actual * scale, -near * scale, -far * scale)?;
            }
        }
    }

    #[test]
    fn valid_formula_parses_and_evaluates_equally_in_blocks(text in valid_formula_strategy()) {
        check_block_evaluation(&text.parse()?)?;
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        max_global_rejects: 10_000,
        ..crate::make_proptest_config(5000)
    })]

    #[test]
    fn error_is_zero_at_actual_and_grows_in_magnitude_with_residual(
        metric in surface_metric_strategy(),
        actual in 1e-3..1e2,
        log_ratio in -3.0..3f64,
        factor in 1.01..3.0,
    ) {
        prop_assume!(metric.properties().is_best_at_actual);
        prop_assume!(!metric.properties().has_probability_domain);
        let [near, far] = [log_ratio, log_ratio * factor]
            .map(|log_ratio| metric.at(actual, actual * log_ratio.exp()));
        prop_assert_eq!(metric.at(actual, actual), 0.0);
        prop_assert!(near != 0.0 && (near > 0.0 || metric.is_signed()));
        prop_assert!(far.abs() > near.abs());
    }

    #[test]
    fn unsigned_error_is_never_negative(
        metric in surface_metric_strategy(),
        actual in any::<f64>(),
        predicted in any::<f64>(),
    ) {
        let error = metric.at(actual, predicted);
        prop_assert!(error >= 0.0 || error.is_nan() || metric.is_signed());
    }

    #[test]
    fn arbitrary_text_evaluates_or_gets_a_specific_error(text in token_sequence_strategy()) {
        match text.parse::<Metric>() {
            Ok(metric) => check_block_evaluation(&metric)?,
            Err(Failure::Request(message)) => {
                let has_carets = message.contains("\n\n    ") && message.ends_with('^');
                let is_unknown_name = message.starts_with("there is no metric `");
                let is_invalid_parameter = message.starts_with(&format!("`{text}`: "));
                prop_assert!(has_carets || is_unknown_name || is_invalid_parameter, "{message}");
            }
            Err(failure) => prop_assert!(false, "expected a request failure, got {failure:?}"),
        }
    }

    #[test]
    fn log_error_matches_standard_library(
        exponent in -320.0..300.0,
        relative_exponent in -17.0..8.0f64,
    ) {
        let smaller = 10f64.powf(exponent);
        let larger = smaller + 10f64.powf(exponent + relative_exponent);
        let expected = ((larger - smaller) / smaller).ln_1p();
        for (actual, predicted) in [(smaller, larger), (larger, smaller)] {
            let error = evaluate_metric("log-rmse", actual, predicted);
            prop_assert!((error - expected).abs() <= 1e-15 * expected);
        }
    }
}
