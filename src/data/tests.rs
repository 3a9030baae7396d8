//! Tests of number parsing and of the CSV tokenizer.

use itertools::Itertools;
use proptest::prelude::*;

use super::format::csv::simd::parse_short_decimal;
use super::format::csv::tokenizer::{CsvCursor, find_last_record};
use super::parse::number::{Decimal, ParsedNumber};

#[test]
fn parsed_number_reports_the_separators_it_allows() {
    for (cell, expected) in [
        ("1,234", ParsedNumber::Ambiguous { point: 1234.0, comma: 1.234 }),
        ("0,234", ParsedNumber::RequiresSeparator(Decimal::Comma, 0.234)),
        ("1234.567", ParsedNumber::RequiresSeparator(Decimal::Point, 1234.567)),
        ("1.234,5", ParsedNumber::RequiresSeparator(Decimal::Comma, 1234.5)),
        ("₹12,34,567", ParsedNumber::RequiresSeparator(Decimal::Point, 1_234_567.0)),
        ("(1 200)", ParsedNumber::SeparatorIndependent(-1200.0)),
        ("7%", ParsedNumber::SeparatorIndependent(0.07)),
        ("n/a", ParsedNumber::Missing),
        (".", ParsedNumber::Missing),
    ] {
        assert_eq!(ParsedNumber::from_bytes(cell.as_bytes()), expected, "{cell}");
    }
    for cell in ["1,2,3", "12 34", "--1", "(1", "1e999", "2024-01-02", "1.2.3", "$", "5kg", "0x10"]
    {
        assert_eq!(ParsedNumber::from_bytes(cell.as_bytes()), ParsedNumber::NonNumeric, "{cell}");
    }
}

#[test]
fn decimal_near_a_rounding_midpoint_is_rounded_by_its_last_digits() {
    // 1 + 2⁻⁵³ is 1.000000000000000111022…
    let text = "actual;pred\n0,5;1\n1,000000000000000111;1\n1,000000000000000112;1\n";
    let options = Default::default();
    let reader = super::PredictionReader::new(&options);
    let predictions =
        reader.read_predictions(&[super::Input::in_memory("f.csv", text.as_bytes())]).unwrap();
    assert_eq!(predictions.actual(), [0.5, 1.0, 1.0 + f64::EPSILON]);
}

proptest! {
    #![proptest_config(crate::make_proptest_config(2000))]

    #[test]
    fn tokenizer_recovers_the_records_and_boundaries_that_the_csv_crate_writes(
        records in prop::collection::vec(prop::collection::vec("[a1 ,;\"\n\r]{0,5}", 2..4), 1..5),
    ) {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        let mut record_starts = vec![0];
        for record in &records {
            writer.write_record(record)?;
            writer.flush()?;
            record_starts.push(writer.get_ref().len());
        }
        let text = writer.into_inner()?;
        let mut cursor = CsvCursor::new(&text, b',', 1);
        for record in &records {
            let expected = record.iter().map(String::as_bytes).collect_vec();
            prop_assert_eq!(cursor.read_record().unwrap(), expected);
        }
        for end in 0..text.len() {
            let expected = record_starts.iter().rfind(|start| **start <= end);
            prop_assert_eq!(Some(&find_last_record(&text[..end], b',').start), expected);
        }
    }

    #[test]
    fn read_simple_field_agrees_with_read_field(
        text in "([a \",\n\r]|1234567890123456789){0,40}",
    ) {
        let mut fast_cursor = CsvCursor::new(text.as_bytes(), b',', 1);
        let mut slow_cursor = CsvCursor::new(text.as_bytes(), b',', 1);
        while !fast_cursor.remaining_bytes().is_empty()
            && let Ok(expected) = slow_cursor.read_field()
        {
            match fast_cursor.read_simple_field() {
                Some((remainder, length)) => prop_assert_eq!(&remainder[..length], &*expected),
                None => prop_assert_eq!(fast_cursor.read_field().unwrap(), expected),
            }
            prop_assert_eq!(fast_cursor.consume_terminator(), slow_cursor.consume_terminator());
            prop_assert_eq!(fast_cursor.offset, slow_cursor.offset);
        }
    }

    #[test]
    fn parse_short_decimal_agrees_with_the_standard_library(
        cell in "[0-9]{0,7}\\.(0{0,12}|9{0,12})[0-9]{1,19}",
        non_digit in "[./:é,]",
        insert_index in 0..20usize,
    ) {
        let parse = |cell: &str| {
            parse_short_decimal(format!("{cell}12345678").as_bytes(), cell.len(), Some(b'.'))
        };
        for end in cell.find('.').unwrap() + 2..=cell.len().min(16) {
            prop_assert_eq!(parse(&cell[..end]), cell[..end].parse().ok());
        }
        let (before, after) = cell.split_at(insert_index.min(cell.len()));
        prop_assert_eq!(parse(&[before, &non_digit, after].concat()), None);
    }

    #[test]
    fn grouped_number_round_trips_under_either_separator(
        integer_part in 0..1u64 << 40,
        cents in 0..100,
    ) {
        let expected: f64 = format!("{integer_part}.{cents:02}").parse()?;
        let grouped = crate::util::text::format_count(integer_part);
        for (separator, cell) in [
            (Decimal::Point, format!("${grouped}.{cents:02}")),
            (Decimal::Comma, format!("{},{cents:02} €", grouped.replace(',', "."))),
        ] {
            let parsed = ParsedNumber::from_bytes(cell.as_bytes());
            prop_assert_eq!(parsed, ParsedNumber::RequiresSeparator(separator, expected));
        }
    }
}
