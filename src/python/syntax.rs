//! Formats messages for Python: options as keyword arguments, and commands as function calls.

use itertools::Itertools;

use crate::failure::Failure;
use crate::message::{CommandRef, Message, MessageSyntax, OptionRef, ReferencedValue};
use crate::option::Arity;
use crate::plots::registry::Kind;
use crate::util::text::truncate_with_ellipsis;

/// A backquoted value is truncated to this length, since it may be the `repr` of a whole column.
const MAX_QUOTED_CHARS: usize = 120;

struct PythonSyntax;

impl MessageSyntax for PythonSyntax {
    fn format_option(option: &OptionRef) -> String {
        let key = option.key;
        match &option.value {
            ReferencedValue::Omitted if !is_switch(key) => key.to_owned(),
            ReferencedValue::Omitted | ReferencedValue::Enabled => format!("{key}=True"),
            ReferencedValue::Text(value) => format!("{key}={value:?}"),
        }
    }

    fn format_command(command: &CommandRef) -> String {
        let arguments = command.arguments.iter().map(|argument| format!("{argument:?}")).join(", ");
        format!("`errsurf.{}({arguments})`", command.name)
    }
}

/// Whether the option `key` takes no value, so that naming it means setting it to `True`.
fn is_switch(key: &str) -> bool {
    let arity = Kind::all().find_map(|kind| {
        let (arity, _) =
            kind.default_request().options().find_field(key)?.storage.arity_and_syntax();
        Some(arity)
    });
    arity == Some(Arity::Zero)
}

pub fn format_failure(failure: &Failure) -> String {
    truncate_quoted_values(&failure.format::<PythonSyntax>())
}

pub fn format_message(message: &Message) -> String {
    truncate_quoted_values(&message.format::<PythonSyntax>())
}

pub fn format_messages(messages: &[Message]) -> Vec<String> {
    messages.iter().map(format_message).collect()
}

fn truncate_quoted_values(text: &str) -> String {
    let mut spans = text.split('`').enumerate().map(|(index, span)| {
        let is_quoted = !index.is_multiple_of(2);
        if is_quoted { truncate_with_ellipsis(span, MAX_QUOTED_CHARS) } else { span.to_owned() }
    });
    spans.join("`")
}
