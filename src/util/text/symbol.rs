//! `Symbol`: the name of a unit, stored inline so that it is `Copy`.

use super::sanitize::strip_control_chars;

/// A unit's name or sign, such as `MW` or `$`, of up to 24 bytes. It converts from a `&str`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    text: arrayvec::ArrayString<24>,
    /// The conversion cannot fail, so it records the overflow for validation to report.
    is_too_long: bool,
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Self {
        let text = arrayvec::ArrayString::from(strip_control_chars(text).trim()).ok();
        Self { is_too_long: text.is_none(), text: text.unwrap_or_default() }
    }
}

impl Symbol {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn is_too_long(&self) -> bool {
        self.is_too_long
    }
}
