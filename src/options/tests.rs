use itertools::Itertools;

use super::{GridOptions, PageOptions, RangeConstraints, Scale};
use crate::Kind;
use crate::message::OptionRef;
use crate::option::OptionGroup;

#[test]
fn help_refers_only_to_options_of_the_same_plot() {
    for kind in Kind::all() {
        let request = kind.default_request();
        let specs = request.options().fields().iter().map(|field| field.spec).collect_vec();
        for spec in &specs {
            for option in spec.format_help().options() {
                assert!(specs.iter().any(|spec| spec.key == option.key), "{spec:?}");
            }
        }
    }
}

#[test]
fn size_error_states_expected_and_received_values() {
    let failure = PageOptions::default().set_option("size", &"40x30".into()).unwrap_err();
    assert_eq!(
        failure.to_message().to_command_text(),
        "--size: width and height must be integers of at least 50 px, got 40x30."
    );
}

#[test]
fn domain_error_refers_to_both_options() {
    let mut constraints = RangeConstraints::default();
    constraints.add_point(OptionRef::new("mark"), 2.0, 0.0);
    let options = GridOptions { scale: Some(Scale::Log), ..GridOptions::default() };
    let failure = options.build_grid(&constraints, None).err().unwrap();
    assert_eq!(
        failure.to_message().to_command_text(),
        "--mark: 0 is outside the domain of --scale log; expected a value > 0."
    );
}
