use proptest::prelude::*;

use super::{Range, Scale, ScaledAxis};
use crate::numeric::decimal;

const RANGE_PATTERN: &str =
    "-?[0-9]{1,3}(\\.[0-9])?(e-?[0-9]{1,3})?[k%]?(:-?[0-9]{1,3}(e-?[0-9]{1,2})?){1,2}";

#[test]
fn parse_number_scales_exactly_by_suffix() {
    for (text, value) in [("7%", 0.07), ("1.1k", 1100.0), ("−2M", -2e6), (" 2e5", 2e5)] {
        assert_eq!(decimal::parse_number(text), Ok(value));
    }
    assert!(
        ["", "k", "NaN", "1e999", "1e308k", "1,5"]
            .iter()
            .all(|text| decimal::parse_number(text).is_err())
    );
}

proptest! {
    #![proptest_config(crate::make_proptest_config(2000))]

    #[test]
    fn valid_range_gives_ascending_samples_within_bounds(
        text in RANGE_PATTERN,
        scale in prop::sample::select(&[Scale::Linear, Scale::Log, Scale::Log1p]),
    ) {
        let Ok(range) = text.parse::<Range>() else { return Ok(()) };
        let Ok(axis) = ScaledAxis::new(range, scale, None) else { return Ok(()) };
        let samples = axis.generate_limited_samples(76, 200);
        prop_assert!(samples.is_sorted_by(|a, b| a < b), "{samples:?}");
        prop_assert!(samples[0] == range.from && samples[samples.len() - 1] <= range.to);
    }

    #[test]
    fn decimal_step_gives_exact_decimals(first in -500..500, step in 1..40, count in 1..60) {
        let text = format!("{first}e-2:{}e-2:{step}e-2", first + step * count);
        let samples = ScaledAxis::new(text.parse()?, Scale::Linear, None)?.generate_samples();
        let expected: Vec<_> = (0..=count).map(|n| f64::from(first + step * n) / 100.0).collect();
        prop_assert_eq!(samples, expected);
    }
}
