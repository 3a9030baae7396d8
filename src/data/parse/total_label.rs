//! Recognises the labels of summary rows, such as "Total" and "Average".

use smallvec::SmallVec;

const TOTAL_LABELS: [&str; 11] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "subtotals",
    "sub-total",
    "totale",
    "totaal",
    "gesamt",
    "gesamtergebnis",
    "summe",
];
const AGGREGATE_LABELS: [&str; 6] = ["sum", "all", "overall", "average", "avg", "mean"];
const STATISTIC_LABELS: [&str; 12] = [
    "std",
    "stdev",
    "stddev",
    "std dev",
    "std. dev.",
    "standard deviation",
    "median",
    "min",
    "minimum",
    "max",
    "maximum",
    "count",
];
const MAX_LABEL_BYTES: usize = 80;
const NO_BREAK_SPACE_FIRST_BYTE: u8 = 0xc2;
const NO_BREAK_SPACE_LAST_BYTE: u8 = 0xa0;

/// The kind of summary that a label suggests. Of several in one row, the greatest applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TotalLabel {
    /// "SD", which is a statistic only directly below another labelled row.
    Abbreviation,
    /// "Std" or "Max": a statistic that is neither a sum nor a mean.
    Statistic,
    /// "All" or "Average".
    Aggregate,
    /// "North Total" or "Total North", which might be a name such as "Total Wine".
    Qualified,
    /// "Total" or "Grand Total".
    Total,
}

impl TotalLabel {
    /// A prefilter on the first and last three bytes of `text`, which nearly all other text fails.
    /// It runs on every row, so it compares the codes without branching.
    #[inline(always)]
    pub fn is_candidate(text: &[u8]) -> bool {
        const PREFIX_CODES: [u32; 16] = encode_trigrams([
            b"tot", b"sub", b"sum", b"ges", b"all", b"ove", b"ave", b"avg", b"mea", b"std", b"sta",
            b"med", b"min", b"max", b"cou", b"gra",
        ]);
        const SUFFIX_CODES: [u32; 12] = encode_trigrams([
            b"tal", b"als", b"ale", b"aal", b"amt", b"nis", b"mme", b"sum", b"all", b"age", b"avg",
            b"ean",
        ]);
        let (Some(prefix), Some(suffix)) = (text.first_chunk::<3>(), text.last_chunk::<3>()) else {
            return text.eq_ignore_ascii_case(b"sd");
        };
        if prefix[0].is_ascii_digit() && suffix[2].is_ascii_digit() {
            return false;
        }
        let is_among = |trigram, codes: &[u32]| {
            codes
                .iter()
                .fold(false, |has_match, code| has_match | (*code == encode_trigram(trigram)))
        };
        is_among(prefix, &PREFIX_CODES)
            | is_among(suffix, &SUFFIX_CODES)
            | matches!(prefix[0], b' ' | NO_BREAK_SPACE_FIRST_BYTE)
            | matches!(suffix[2], b' ' | b':' | NO_BREAK_SPACE_LAST_BYTE)
    }

    #[inline(never)]
    pub fn from_text(text: &[u8]) -> Option<Self> {
        if text.len() > MAX_LABEL_BYTES || !Self::is_candidate(text) {
            return None;
        }
        if !text.is_ascii()
            && let Ok(text) = str::from_utf8(text)
            && text.contains('\u{a0}')
        {
            return Self::from_text(text.replace('\u{a0}', " ").trim().as_bytes());
        }
        let text = text.trim_suffix(b":");
        let is_among = |text: &[u8], labels: &[&str]| {
            labels.iter().any(|label| text.eq_ignore_ascii_case(label.as_bytes()))
        };
        if is_among(text, &TOTAL_LABELS) {
            Some(Self::Total)
        } else if is_among(text, &AGGREGATE_LABELS) {
            Some(Self::Aggregate)
        } else if is_among(text, &STATISTIC_LABELS) {
            Some(Self::Statistic)
        } else if is_among(text, &["sd"]) {
            Some(Self::Abbreviation)
        } else {
            let mut words = text.split(|byte| *byte == b' ');
            [words.next()?, words.next_back()?]
                .iter()
                .any(|word| is_among(word, &TOTAL_LABELS) || is_among(word, &AGGREGATE_LABELS))
                .then_some(Self::Qualified)
        }
    }
}

/// Packs three ASCII letters into one integer, ignoring case.
const fn encode_trigram([first, second, third]: &[u8; 3]) -> u32 {
    u32::from_le_bytes([*first, *second, *third, 0]) | 0x20_2020
}

const fn encode_trigrams<const N: usize>(trigrams: [&[u8; 3]; N]) -> [u32; N] {
    let mut codes = [0; N];
    let mut index = 0;
    while index < N {
        codes[index] = encode_trigram(trigrams[index]);
        index += 1;
    }
    codes
}

/// A cell whose text suggests that its row is a summary.
#[derive(Clone)]
pub struct LabelCell {
    /// The index of the row in its batch.
    pub row: usize,
    pub column: usize,
    pub label: TotalLabel,
    pub text: SmallVec<u8, 24>,
}

#[cfg(test)]
mod tests {
    use super::{AGGREGATE_LABELS, STATISTIC_LABELS, TOTAL_LABELS, TotalLabel};

    #[test]
    fn prefilter_accepts_every_label() {
        let classify = |text: String| TotalLabel::from_text(text.as_bytes());
        for label in STATISTIC_LABELS {
            assert_eq!(classify(label.to_uppercase()), Some(TotalLabel::Statistic), "{label}");
        }
        for label in TOTAL_LABELS {
            assert_eq!(classify(format!("{label}:")), Some(TotalLabel::Total), "{label}");
        }
        for label in TOTAL_LABELS.iter().chain(&AGGREGATE_LABELS) {
            assert_eq!(classify(format!("North {label}")), Some(TotalLabel::Qualified), "{label}");
        }
    }
}
