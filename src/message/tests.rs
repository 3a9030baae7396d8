use super::{CommandRef, CommandSyntax, Message, OptionRef, RustSyntax, message};

#[test]
fn references_follow_the_syntax_and_text_is_unchanged() {
    let file = "run--data.csv";
    let remedy = message!("Use {option}", option = OptionRef::with_value("id_col", "row id"));
    let message = message!("{file}: ids repeat. {remedy}.", remedy = remedy);
    assert_eq!(
        message.format::<CommandSyntax>(),
        "run--data.csv: ids repeat. Use --id-col 'row id'."
    );
    assert_eq!(
        message.format::<RustSyntax>(),
        "run--data.csv: ids repeat. Use `id_col` = \"row id\"."
    );
    assert_eq!(message.options().map(|option| option.key).collect::<Vec<_>>(), ["id_col"]);
}

#[test]
fn command_syntax_can_be_pasted_into_a_shell() {
    let options =
        vec![OptionRef::with_value("model_col", ""), OptionRef::enabled("skip_undefined")];
    assert_eq!(Message::from(options).to_command_text(), "--model-col '' --skip-undefined");
    let command = CommandRef::with_arguments("score", &["val.csv"]);
    assert_eq!(Message::from(command).to_command_text(), "`errsurf score val.csv`");
}

#[test]
fn equality_does_not_depend_on_how_text_was_appended() {
    assert_eq!(Message::join(["a", "", "b"], "-"), Message::from("a--b"));
    assert!(Message::from("").is_empty());
}
