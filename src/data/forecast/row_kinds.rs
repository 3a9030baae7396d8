//! What each row of a table of stacked quantiles holds, by its output type and its level.

use itertools::Itertools;

use super::plan::StackedLayout;
use crate::data::keys::key_column::KeyColumn;
use crate::data::keys::normalize::{KEY_PART_SEPARATOR, format_key};
use crate::data::parse::number::ParsedNumber;
use crate::error::VariableName;

#[derive(Clone, Debug, PartialEq)]
pub enum RowKind {
    Quantile(VariableName),
    Median,
    /// A mean, or a point forecast of no stated kind.
    Point,
    /// An output that no metric reads, such as a sample, a probability or the minimum.
    Other,
    /// Its level is the given text, which is not a level.
    Invalid(String),
}

/// Splits a row's model `key` into the key of its model and case, and its label: any output type,
/// and the level.
pub fn split_off_label<'a>(key: &'a [u8], layout: &StackedLayout) -> (&'a [u8], &'a [u8]) {
    let mut separators = memchr::memrchr_iter(KEY_PART_SEPARATOR, key);
    match separators.nth(usize::from(layout.has_output_type)) {
        Some(index) => (&key[..index], &key[index + 1..]),
        None => (&[], key),
    }
}

/// Returns the distinct kinds, and each row's index into them.
pub fn classify_rows(keys: &KeyColumn, layout: &StackedLayout) -> (Vec<RowKind>, Vec<u32>) {
    let labels: KeyColumn = keys.iter().map(|key| split_off_label(key, layout).1).collect();
    let (labels, mut codes) = labels.factorize_keys(0..labels.len());
    let labels = labels.iter().map(|label| Label::parse(label, layout)).collect_vec();
    let is_percent =
        labels.iter().any(|label| matches!(label, Label::Number(level) if *level > 1.0));

    let mut kinds: Vec<RowKind> = Vec::new();
    let mut indices_by_level = foldhash::HashMap::<VariableName, usize>::default();
    let kind_indices = labels.into_iter().map(|label| {
        let kind = label.into_kind(is_percent);
        let index = match &kind {
            RowKind::Quantile(name) => *indices_by_level.entry(name.clone()).or_insert(kinds.len()),
            RowKind::Invalid(_) => kinds.len(),
            _ => kinds.iter().position(|other| *other == kind).unwrap_or(kinds.len()),
        };
        if index == kinds.len() {
            kinds.push(kind);
        }
        index as u32
    });
    let kind_indices = kind_indices.collect_vec();
    codes.iter_mut().for_each(|code| *code = kind_indices[*code as usize]);
    (kinds, codes)
}

enum Label {
    /// A level, as a fraction or a percentage.
    Number(f64),
    Kind(RowKind),
}

impl Label {
    fn parse(label: &[u8], layout: &StackedLayout) -> Self {
        let separator = label.iter().position(|byte| *byte == KEY_PART_SEPARATOR);
        let (output_type, level) = match separator.filter(|_| layout.has_output_type) {
            Some(index) => (&label[..index], &label[index + 1..]),
            None => (&label[..0], label),
        };
        let is_missing = |text: &[u8]| ParsedNumber::from_bytes(text) == ParsedNumber::Missing;
        let has_level = is_missing(output_type) || output_type.eq_ignore_ascii_case(b"quantile");
        let text = format_key(if has_level { level } else { output_type }).to_lowercase();
        let number = text.trim_prefix(['q', 'p']).trim_suffix('%').replace(',', ".").parse::<f64>();
        match (text.as_str(), number) {
            ("median", _) => Self::Kind(RowKind::Median),
            ("mean" | "point", _) => Self::Kind(RowKind::Point),
            _ if !has_level => Self::Kind(RowKind::Other),
            _ if is_missing(level) => Self::Kind(RowKind::Point),
            (_, Ok(number)) if (0.0..=100.0).contains(&number) => Self::Number(number),
            _ => Self::Kind(RowKind::Invalid(format_key(level))),
        }
    }

    fn into_kind(self, is_percent: bool) -> RowKind {
        match self {
            Self::Kind(kind) => kind,
            Self::Number(number) => {
                let name = VariableName::quantile(if is_percent { number / 100.0 } else { number });
                if name.quantile_level().is_some() {
                    RowKind::Quantile(name)
                } else {
                    RowKind::Other
                }
            }
        }
    }
}
