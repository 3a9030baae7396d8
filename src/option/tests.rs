use super::{OptionSpec, Setting};
use crate::message::RustSyntax;

#[test]
fn help_spells_references_in_each_syntax() {
    let help = OptionSpec::new("miss", " With `against = actual`, the residual", "Content")
        .with_usage("such as 10%")
        .with_default("`error_unit`")
        .format_help();
    assert_eq!(
        help.to_command_text(),
        "With --against actual, the residual, such as 10% [default: --error-unit]"
    );
    assert_eq!(
        help.format::<RustSyntax>(),
        "With `against` = \"actual\", the residual, such as 10% [default: `error_unit`]"
    );
}

#[test]
fn capitalised_usage_starts_a_sentence() {
    let spec = OptionSpec::new("mark", "Mark a point", "Content").with_usage("Repeat for several");
    assert_eq!(spec.format_help().to_command_text(), "Mark a point. Repeat for several");
}

#[test]
fn parse_errors_state_expected_and_received_values() {
    let failure = Setting::from(2.5).parse_usize().unwrap_err();
    assert_eq!(failure.to_string(), "expected a non-negative integer, got `2.5`.");
    let failure = Setting::from([1, 2, 3]).parse_number_pair(&[':'], "LO:HI").unwrap_err();
    assert_eq!(failure.to_string(), "expected two numbers, got `1:2:3`. Write LO:HI.");
    let failure = Setting::from(true).to_text().unwrap_err();
    assert_eq!(failure.to_string(), "expected text, a finite number or a list, got true.");
}
