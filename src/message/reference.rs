//! The parts of a message that each interface spells in its own way.

use crate::util::text::sanitize_line;

/// A reference to an option, with or without a value for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OptionRef {
    /// The option's field name, with underscores.
    pub key: &'static str,
    pub value: ReferencedValue,
}

/// The value that an [`OptionRef`] shows with its option.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ReferencedValue {
    /// Only the option's name is shown.
    Omitted,
    /// The option is a switch, and is turned on.
    Enabled,
    /// A literal value, or a placeholder such as `FILE`.
    Text(String),
}

impl OptionRef {
    /// Refers to the option by name alone. `key` is its field name, such as `"font_size"`.
    pub const fn new(key: &'static str) -> Self {
        Self { key, value: ReferencedValue::Omitted }
    }

    /// Refers to a switch that is turned on: `skip_undefined=True` in Python.
    pub const fn enabled(key: &'static str) -> Self {
        Self { key, value: ReferencedValue::Enabled }
    }

    /// Refers to the option set to `value`: `--scale log` in the command.
    pub fn with_value(key: &'static str, value: impl ToString) -> Self {
        Self { key, value: ReferencedValue::Text(sanitize_line(&value.to_string())) }
    }

    /// The key with hyphens, as in a flag or a figure file.
    pub fn to_kebab_case(&self) -> String {
        self.key.replace('_', "-")
    }
}

/// A reference to a command, with example arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CommandRef {
    pub name: &'static str,
    /// Positional arguments: metrics or file names.
    pub arguments: Vec<&'static str>,
}

impl CommandRef {
    pub const fn new(name: &'static str) -> Self {
        Self { name, arguments: Vec::new() }
    }

    pub fn with_arguments(name: &'static str, arguments: &[&'static str]) -> Self {
        Self { name, arguments: arguments.to_vec() }
    }
}

/// A reference to a field of the result, which the command prints only with `--json`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResultFieldRef(pub &'static str);
