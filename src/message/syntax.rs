//! How the command and the Rust API spell references. `python` and `web` define their own syntax.

use super::reference::{CommandRef, OptionRef, ReferencedValue, ResultFieldRef};

/// One interface's spelling of the references in a message.
pub trait MessageSyntax {
    /// The text between options that are to be set together.
    const OPTION_SEPARATOR: &str = ", ";

    fn format_option(option: &OptionRef) -> String;

    fn format_command(command: &CommandRef) -> String;

    fn format_result_field(field: &ResultFieldRef) -> String {
        format!("`{}`", field.0)
    }
}

/// Flags that can be pasted into a POSIX shell. JSON documents use this syntax too.
pub struct CommandSyntax;

impl MessageSyntax for CommandSyntax {
    const OPTION_SEPARATOR: &str = " ";

    fn format_option(option: &OptionRef) -> String {
        let name = option.to_kebab_case();
        match &option.value {
            ReferencedValue::Omitted | ReferencedValue::Enabled => format!("--{name}"),
            // Quoting fails only on a NUL byte, which no argument can contain.
            ReferencedValue::Text(value) => {
                format!("--{name} {}", shlex::try_quote(value).unwrap_or_default())
            }
        }
    }

    fn format_command(command: &CommandRef) -> String {
        let args = [&["errsurf", command.name], &command.arguments[..]].concat();
        format!("`{}`", args.join(" "))
    }

    fn format_result_field(_field: &ResultFieldRef) -> String {
        "--json".to_owned()
    }
}

/// The names of the builder methods, which `Figure::set` also accepts.
pub struct RustSyntax;

impl MessageSyntax for RustSyntax {
    fn format_option(option: &OptionRef) -> String {
        match &option.value {
            ReferencedValue::Omitted | ReferencedValue::Enabled => format!("`{}`", option.key),
            ReferencedValue::Text(value) => format!("`{}` = {value:?}", option.key),
        }
    }

    /// Not every command has a Rust item of the same name, so the command itself is named.
    fn format_command(command: &CommandRef) -> String {
        CommandSyntax::format_command(command)
    }
}
