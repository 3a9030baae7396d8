//! A scalar field with the name and number format that a panel shows it with.

use std::sync::Arc;

use crate::grid::ScalarField;
use crate::style::NumberFormat;

/// The significant digits of a computed value in a tooltip.
pub const TOOLTIP_DIGITS: usize = 4;

#[derive(Clone)]
pub struct LabelledField {
    pub field: Arc<dyn ScalarField>,
    pub label: String,
    pub number_format: NumberFormat,
}

impl LabelledField {
    /// Formats the field's value at (`x`, `y`) for a tooltip.
    pub fn format_value_at(&self, x: f64, y: f64) -> String {
        self.number_format.format_significant(self.field.evaluate_exact(x, y), TOOLTIP_DIGITS)
    }
}
