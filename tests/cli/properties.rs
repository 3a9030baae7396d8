//! Property tests over random formulas, including steps and poles. `PROPTEST_CASES` sets the
//! number of cases.

use errsurf::Failure;
use errsurf::prelude::*;
use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::raster::RenderedFigure;

fn arbitrary_formula() -> impl Strategy<Value = String> {
    let residuals = ["a-p", "p-a", "p/a-1", "log(p/a)", "(a-p)/p", "a-p/2"];
    let templates = [
        "abs(X)",
        "(X)^2",
        "abs(X)>K",
        "floor(abs(X)/K)",
        "pmin(abs(X),K)",
        "sqrt(abs(X))",
        "pmax(X,0)*K",
        "ifelse(X>0,K,-(X))",
        "abs(X)/(p-K)",
        "abs(X)/abs(a-K)",
        "round(X)!=0",
        "abs(sign(X)-K)",
    ];
    let term = (
        select(residuals.to_vec()),
        select(templates.to_vec()),
        select(vec![0.1, 0.5, 1.0, 2.5, 5.03]),
    )
        .prop_map(|(residual, template, k)| {
            template.replace('X', residual).replace('K', &k.to_string())
        });
    (prop::collection::vec(term, 1..3), select(vec![")+(", ")*("]))
        .prop_map(|(terms, operator)| format!("({})", terms.join(operator)))
}

fn arbitrary_value() -> impl Strategy<Value = f64> {
    (1..150).prop_map(|tenths| f64::from(tenths) / 10.0)
}

fn build_seeded_config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Parses the numbers in a sentence such as "predicting 9.67 or 23 costs the same".
fn parse_equal_error_predictions(sentence: &str) -> Vec<f64> {
    let Some((prefix, _)) = sentence.split_once(" costs the same") else { return Vec::new() };
    let Some((_, numbers)) = prefix.rsplit_once("predicting ") else { return Vec::new() };
    let parse_superscript = |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|digit| digit == c);
    let normalized = numbers.replace(',', "").replace(['−', '⁻'], "-").replace("×10", "e");
    let numbers = normalized.split(" or ").map(|number| {
        let is_bare_power =
            !number.contains('e') && number.chars().any(|c| parse_superscript(c).is_some());
        let number = if is_bare_power { number.replacen("10", "1e", 1) } else { number.to_owned() };
        let digits = number
            .chars()
            .map(|c| parse_superscript(c).map_or(c.to_string(), |digit| digit.to_string()));
        digits.collect::<String>().parse().unwrap()
    });
    numbers.collect()
}

proptest! {
    #![proptest_config(build_seeded_config(80))]

    #[test]
    fn equal_error_predictions_have_equal_error(formula in arbitrary_formula(), a in arbitrary_value(), p in arbitrary_value(), other_actual in arbitrary_value()) {
        let explanation = errsurf::explain(&formula, a, p, &[other_actual])?;
        let is_equal = |actual: f64, predicted: f64, tolerance: f64| {
            (explanation.metric.at(actual, predicted) - explanation.error).abs() <= tolerance * explanation.error.abs()
        };
        for equal in &explanation.equal {
            for predicted in equal.under.into_iter().chain(equal.over) {
                prop_assert!(is_equal(equal.actual, predicted, 1e-9), "{predicted}");
            }
        }
        let text = explanation.to_string();
        if explanation.error != 0.0 && explanation.equal[1].under.or(explanation.equal[1].over).is_some() {
            let parsed_count = text.lines().flat_map(parse_equal_error_predictions).count();
            prop_assert!(parsed_count > 0, "expected an equal-error prediction in:\n{text}");
        }
        for line in text.lines() {
            let actual = if line.starts_with("At an actual value") { other_actual } else { a };
            prop_assert!(parse_equal_error_predictions(line).iter().all(|predicted| is_equal(actual, *predicted, 0.002)), "{line}");
        }
    }

    #[test]
    fn no_constant_in_the_actual_range_beats_the_best_constant(
        formula in arbitrary_formula(), actual in prop::collection::vec(arbitrary_value(), 2..40),
    ) {
        let score_constant = |constant: f64| {
            let predicted = vec![constant; actual.len()];
            let rows = Predictions::new(&actual, [("", &predicted[..])]).unwrap();
            rows.score(&[&formula], false).unwrap().get("", &formula)
        };
        const PREDICTION: f64 = 7.77;
        let predicted = vec![PREDICTION; actual.len()];
        let rows = Predictions::new(&actual, [("", &predicted[..])])?;
        let result = rows.diagnose(&formula, By::Actual);
        let metric: Metric = formula.parse()?;
        if actual.iter().any(|actual| !metric.at(*actual, PREDICTION).is_finite()) {
            let is_undefined_error =
                matches!(&result, Err(Failure::Data(message)) if message.contains("undefined"));
            prop_assert!(is_undefined_error, "expected an undefined score, got {result:?}");
            return Ok(());
        }
        let diagnosis = result?;
        let Some(best) = diagnosis.best_constant else {
            // Only these terms can be unbounded below, or have a minimum far from the data.
            prop_assert!(["/(p-", "pmax", "ifelse", "/p"].iter().any(|term| formula.contains(term)));
            return Ok(());
        };
        prop_assert!((score_constant(best.value).unwrap() - best.score).abs() <= 1e-12 * best.score.abs());
        let (min, max) = actual.iter().copied().minmax().into_option().unwrap();
        for constant in (0..=997).map(|step| min + (max - min) * f64::from(step) / 997.0) {
            let candidate_score = score_constant(constant).unwrap_or(f64::INFINITY);
            prop_assert!(candidate_score >= best.score - 1e-3 * best.score.abs() - 1e-12, "{constant}: {candidate_score}, {best:?}");
        }
    }
}

proptest! {
    #![proptest_config(build_seeded_config(60))]

    #[test]
    fn contour_color_matches_the_band_of_the_exact_value(formula in arbitrary_formula()) {
        let plot = Contour::new(&formula)?.style(Style::Bands).no_diagonal().size(800);
        let drawing = match plot.draw() {
            // A rejected case does not count as a pass, and too many of them fail the test.
            Err(Failure::Request(message)) if message.contains("too dense") => {
                return Err(TestCaseError::reject(message.to_string()));
            }
            drawing => drawing?,
        };
        let (rendered, panel) = (RenderedFigure::from(&drawing), &drawing.panels()[0]);
        let inner_levels = &panel.levels[1..panel.levels.len().max(2) - 1];
        let get_band_index = |a: f64, p: f64| {
            let error = panel.metric.at(a, p);
            // A region of exactly zero may have its own band, which `levels.rs` tests.
            let is_inside = error != 0.0 && (panel.limits[0]..panel.limits[1]).contains(&error);
            is_inside.then(|| inner_levels.partition_point(|level| *level <= error))
        };
        let offsets = [-0.06, -0.03, 0.0, 0.03, 0.06];
        let points = iproduct!(1..37, 1..41).map(|(x, y)| (f64::from(x) * 0.4051, f64::from(y) * 0.3659));
        let interior_points = points.filter(|(a, p)| iproduct!(offsets, offsets).map(|(x, y)| get_band_index(a + x, p + y)).all_equal());
        let band_colors = interior_points.filter_map(|(a, p)| Some((get_band_index(a, p)?, rendered.get_color_at(a, p)))).unique().collect_vec();
        prop_assert!(band_colors.iter().map(|(index, _)| index).all_unique(), "{band_colors:?}");
        prop_assert!(band_colors.iter().map(|(_, color)| color).all_unique(), "{band_colors:?}");
        // A surface with several distinct values on a coarse grid has several colours.
        let values = iproduct!(1..8, 1..8).map(|(x, y)| (f64::from(x) * 1.913, f64::from(y) * 1.871));
        let values = values.map(|(a, p)| (panel.metric.at(a, p).to_bits(), rendered.get_color_at(a, p))).collect_vec();
        let is_varied = values.iter().map(|(value, _)| value).counts().values().all(|count| *count < 44);
        prop_assert!(!is_varied || !values.iter().map(|(_, color)| color).all_equal());
    }
}
