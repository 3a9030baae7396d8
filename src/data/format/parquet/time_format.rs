//! Formats the integers that Parquet stores for times, as pandas writes those times in a CSV file.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, Offset, TimeZone};
use chrono_tz::Tz;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;

use super::arrow_schema::ArrowTimeType;
use crate::data::keys::normalize::format_datetime;

const MICROSECOND: i64 = 1_000;
const MILLISECOND: i64 = 1_000 * MICROSECOND;
const SECOND: i64 = 1_000 * MILLISECOND;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// The Julian day number of 1970-01-01.
const EPOCH_JULIAN_DAY: i128 = 2_440_588;
const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/// What the integers of a column count. Each `unit` is in nanoseconds.
#[derive(Clone, Copy)]
pub enum TimeFormat {
    /// A date is a timestamp whose unit is a day.
    Timestamp {
        unit: i64,
        zone: Option<Zone>,
    },
    TimeOfDay {
        unit: i64,
    },
    Duration {
        unit: i64,
    },
    /// A pandas period of a day or less. `pattern` is in the syntax of `strftime`.
    FixedPeriod {
        unit: i64,
        pattern: &'static str,
    },
    Year,
    Quarter,
    Month,
    /// `last_weekday` is an index into [`WEEKDAYS`].
    Week {
        last_weekday: usize,
    },
    BusinessDay,
}

#[derive(Clone, Copy)]
pub enum Zone {
    Named(Tz),
    Fixed(FixedOffset),
}

impl TimeFormat {
    /// Returns `None` if `column` does not hold times.
    pub fn from_column(
        column: &ColumnDescriptor,
        arrow_type: Option<&ArrowTimeType>,
    ) -> Option<Self> {
        let zone = match arrow_type {
            Some(ArrowTimeType::Duration { unit_nanoseconds }) => {
                return Some(Self::Duration { unit: *unit_nanoseconds });
            }
            Some(ArrowTimeType::PandasPeriod { frequency }) => {
                return Self::from_frequency(frequency);
            }
            // An unknown zone is shown as UTC, which is the same instant.
            Some(ArrowTimeType::ZonedTimestamp { zone }) => Some(match zone.parse() {
                Ok(offset) => Zone::Fixed(offset),
                Err(_) => Zone::Named(zone.parse().unwrap_or(Tz::UTC)),
            }),
            None => None,
        };
        let timestamp = |unit| Self::Timestamp { unit, zone };
        Some(match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(time)), _) => timestamp(to_nanoseconds(&time.unit)),
            (Some(LogicalType::Time(time)), _) => {
                Self::TimeOfDay { unit: to_nanoseconds(&time.unit) }
            }
            (_, ConvertedType::DATE) => timestamp(DAY),
            (_, ConvertedType::TIMESTAMP_MILLIS) => timestamp(MILLISECOND),
            (_, ConvertedType::TIMESTAMP_MICROS) => timestamp(MICROSECOND),
            (_, ConvertedType::TIME_MILLIS) => Self::TimeOfDay { unit: MILLISECOND },
            (_, ConvertedType::TIME_MICROS) => Self::TimeOfDay { unit: MICROSECOND },
            _ if column.physical_type() == Type::INT96 => timestamp(1),
            _ => return None,
        })
    }

    /// `frequency` is a pandas alias, such as `M`, `15min` or `W-SUN`.
    fn from_frequency(frequency: &str) -> Option<Self> {
        let frequency = frequency.trim_start_matches(|c: char| c.is_ascii_digit());
        let (name, anchor) = frequency.split_once('-').unwrap_or((frequency, WEEKDAYS[0]));
        let (unit, pattern) = match name {
            "Y" | "A" => return Some(Self::Year),
            "Q" => return Some(Self::Quarter),
            "M" => return Some(Self::Month),
            "W" => {
                let last_weekday = WEEKDAYS.iter().position(|weekday| *weekday == anchor)?;
                return Some(Self::Week { last_weekday });
            }
            "B" => return Some(Self::BusinessDay),
            "D" => (DAY, "%F"),
            "h" | "H" => (HOUR, "%F %R"),
            "min" | "T" => (MINUTE, "%F %R"),
            "s" | "S" => (SECOND, "%F %T"),
            "ms" | "L" => (MILLISECOND, "%F %T%.3f"),
            "us" | "U" => (MICROSECOND, "%F %T%.6f"),
            "ns" | "N" => (1, "%F %T%.9f"),
            _ => return None,
        };
        Some(Self::FixedPeriod { unit, pattern })
    }

    /// A `value` outside the calendar's range is shown as stored, so that it stays distinct.
    pub fn format_value(self, value: i128) -> String {
        self.try_format_value(value).unwrap_or_else(|| value.to_string())
    }

    fn try_format_value(self, value: i128) -> Option<String> {
        let to_year = |periods_per_year: i128| 1970 + value.div_euclid(periods_per_year);
        Some(match self {
            Self::Timestamp { unit, zone: None } => format_datetime(to_datetime(value, unit)?),
            Self::Timestamp { unit, zone: Some(zone) } => {
                let utc = to_datetime(value, unit)?;
                let offset = match zone {
                    Zone::Named(zone) => zone.offset_from_utc_datetime(&utc).fix(),
                    Zone::Fixed(offset) => offset,
                };
                format!("{}{offset}", utc.checked_add_offset(offset)?)
            }
            Self::TimeOfDay { unit } => to_datetime(value, unit)?.time().to_string(),
            Self::Duration { unit } => format_duration(value * i128::from(unit))?,
            Self::FixedPeriod { unit, pattern } => {
                to_datetime(value, unit)?.format(pattern).to_string()
            }
            Self::Year => to_year(1).to_string(),
            Self::Quarter => format!("{}Q{}", to_year(4), value.rem_euclid(4) + 1),
            Self::Month => format!("{}-{:02}", to_year(12), value.rem_euclid(12) + 1),
            Self::Week { last_weekday } => {
                // Day 0 is a Thursday, so the Sunday before it is day -4.
                let last_day = 7 * value + last_weekday as i128 - 4;
                format!("{}/{}", to_date(last_day - 6)?, to_date(last_day)?)
            }
            Self::BusinessDay => {
                let since_monday = value + 3;
                to_date(7 * since_monday.div_euclid(5) + since_monday.rem_euclid(5) - 3)?
                    .to_string()
            }
        })
    }
}

/// Returns the nanoseconds since 1970 of an INT96 timestamp, given its three little-endian words.
pub fn decode_int96(words: &[u32]) -> i128 {
    let time_of_day = i64::from(words[1]) << 32 | i64::from(words[0]);
    (i128::from(words[2] as i32) - EPOCH_JULIAN_DAY) * i128::from(DAY) + i128::from(time_of_day)
}

/// Formats Parquet's `INTERVAL`, which is three little-endian words: months, days and milliseconds.
pub fn format_interval(bytes: &[u8]) -> Option<String> {
    let [months, days, milliseconds] = *bytes.as_chunks::<4>().0 else { return None };
    let to_nanoseconds =
        |word: [u8; 4], unit: i64| i128::from(u32::from_le_bytes(word)) * i128::from(unit);
    let nanoseconds = to_nanoseconds(days, DAY) + to_nanoseconds(milliseconds, MILLISECOND);
    Some(match (u32::from_le_bytes(months), nanoseconds) {
        (0, _) => format_duration(nanoseconds)?,
        (month_count, 0) => format!("{month_count} months"),
        (month_count, _) => format!("{month_count} months {}", format_duration(nanoseconds)?),
    })
}

/// Returns text such as "2 days", "0 days 01:30:00" or "-1 days +23:00:00".
fn format_duration(nanoseconds: i128) -> Option<String> {
    let day_count = nanoseconds.div_euclid(DAY.into());
    Some(match nanoseconds.rem_euclid(DAY.into()) {
        0 => format!("{day_count} days"),
        remainder => {
            let sign = if day_count < 0 { "+" } else { "" };
            format!("{day_count} days {sign}{}", to_datetime(remainder, 1)?.time())
        }
    })
}

fn to_nanoseconds(unit: &TimeUnit) -> i64 {
    match unit {
        TimeUnit::MILLIS => MILLISECOND,
        TimeUnit::MICROS => MICROSECOND,
        TimeUnit::NANOS => 1,
    }
}

/// Returns the time that is `value` times `unit` nanoseconds after the start of 1970.
fn to_datetime(value: i128, unit: i64) -> Option<NaiveDateTime> {
    let nanoseconds = value * i128::from(unit);
    let seconds = nanoseconds.div_euclid(SECOND.into()).try_into().ok()?;
    let fraction = nanoseconds.rem_euclid(SECOND.into()) as u32;
    Some(DateTime::from_timestamp(seconds, fraction)?.naive_utc())
}

fn to_date(day: i128) -> Option<NaiveDate> {
    Some(to_datetime(day, DAY)?.date())
}
