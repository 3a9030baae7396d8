//! Reads what only the Arrow schema in a file's metadata declares: time zones, and which integer
//! columns hold durations or pandas periods. The schema is a FlatBuffer.

use base64::prelude::{BASE64_STANDARD, Engine};

// Tags in Arrow's `Type` union.
const TIMESTAMP_TYPE_ID: u8 = 10;
const DURATION_TYPE_ID: u8 = 18;
/// The size of the continuation marker and the length that precede an Arrow IPC message.
const IPC_PREFIX_LENGTH: usize = 8;
/// The nanoseconds in each variant of Arrow's `TimeUnit`.
const UNIT_NANOSECONDS: [i64; 4] = [1_000_000_000, 1_000_000, 1_000, 1];
const DEFAULT_DURATION_UNIT: usize = 1;

// The indices of fields in Arrow's tables.
const MESSAGE_HEADER_INDEX: usize = 2;
const SCHEMA_FIELDS_INDEX: usize = 1;
const FIELD_NAME_INDEX: usize = 0;
const FIELD_TYPE_TAG_INDEX: usize = 2;
const FIELD_TYPE_INDEX: usize = 3;
const FIELD_METADATA_INDEX: usize = 6;
const DURATION_UNIT_INDEX: usize = 0;
const TIMESTAMP_ZONE_INDEX: usize = 1;
const ENTRY_KEY_INDEX: usize = 0;
const ENTRY_VALUE_INDEX: usize = 1;

pub enum ArrowTimeType {
    ZonedTimestamp { zone: String },
    Duration { unit_nanoseconds: i64 },
    PandasPeriod { frequency: String },
}

/// Returns the name and type of each such column in `base64_schema`, or `None` if it is malformed.
pub fn find_time_columns(base64_schema: &str) -> Option<Vec<(String, ArrowTimeType)>> {
    let bytes = BASE64_STANDARD.decode(base64_schema).ok()?;
    let message = Position { bytes: bytes.get(IPC_PREFIX_LENGTH..)?, offset: 0 }.follow_offset()?;
    let schema = message.follow_field(MESSAGE_HEADER_INDEX)?;
    let columns = schema.iter_tables(SCHEMA_FIELDS_INDEX)?.filter_map(|field| {
        let time_type = read_time_type(field)?;
        Some((field.read_string(FIELD_NAME_INDEX)?.to_owned(), time_type))
    });
    Some(columns.collect())
}

fn read_time_type(field: Position) -> Option<ArrowTimeType> {
    let data_type = field.follow_field(FIELD_TYPE_INDEX)?;
    match field.find_field(FIELD_TYPE_TAG_INDEX)?.read_bytes()? {
        [TIMESTAMP_TYPE_ID] => {
            let zone = data_type.read_string(TIMESTAMP_ZONE_INDEX)?.to_owned();
            (!zone.is_empty()).then_some(ArrowTimeType::ZonedTimestamp { zone })
        }
        [DURATION_TYPE_ID] => {
            let unit = data_type.find_field(DURATION_UNIT_INDEX).and_then(Position::read_u16);
            let unit_nanoseconds = *UNIT_NANOSECONDS.get(unit.unwrap_or(DEFAULT_DURATION_UNIT))?;
            Some(ArrowTimeType::Duration { unit_nanoseconds })
        }
        _ if find_metadata_value(field, "ARROW:extension:name")? == "pandas.period" => {
            let metadata: serde_json::Value =
                serde_json::from_str(find_metadata_value(field, "ARROW:extension:metadata")?)
                    .ok()?;
            Some(ArrowTimeType::PandasPeriod { frequency: metadata["freq"].as_str()?.to_owned() })
        }
        _ => None,
    }
}

fn find_metadata_value<'a>(field: Position<'a>, key: &str) -> Option<&'a str> {
    let mut entries = field.iter_tables(FIELD_METADATA_INDEX)?;
    let entry = entries.find(|entry| entry.read_string(ENTRY_KEY_INDEX) == Some(key))?;
    entry.read_string(ENTRY_VALUE_INDEX)
}

/// A position in a FlatBuffer. A method that takes a `field_index` expects the position of a table.
/// Each returns `None` if the field is absent or the buffer is malformed.
#[derive(Clone, Copy)]
struct Position<'a> {
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Position<'a> {
    fn add_offset(self, byte_count: usize) -> Self {
        Self { offset: self.offset.saturating_add(byte_count), ..self }
    }

    fn read_bytes<const N: usize>(self) -> Option<[u8; N]> {
        self.bytes.get(self.offset..)?.first_chunk().copied()
    }

    fn read_u16(self) -> Option<usize> {
        Some(u16::from_le_bytes(self.read_bytes()?).into())
    }

    fn read_u32(self) -> Option<usize> {
        Some(u32::from_le_bytes(self.read_bytes()?) as usize)
    }

    fn follow_offset(self) -> Option<Self> {
        Some(self.add_offset(self.read_u32()?))
    }

    fn find_field(self, field_index: usize) -> Option<Self> {
        let vtable_distance = i32::from_le_bytes(self.read_bytes()?) as isize;
        let vtable = Self { offset: self.offset.checked_sub_signed(vtable_distance)?, ..self };
        // A vtable is its own size, the table's size, and then an offset for each field.
        let entry = 4 + 2 * field_index;
        let offset =
            (entry < vtable.read_u16()?).then(|| vtable.add_offset(entry).read_u16())??;
        (offset > 0).then(|| self.add_offset(offset))
    }

    fn follow_field(self, field_index: usize) -> Option<Self> {
        self.find_field(field_index)?.follow_offset()
    }

    fn read_string(self, field_index: usize) -> Option<&'a str> {
        let string = self.follow_field(field_index)?;
        let bytes = self.bytes.get(string.add_offset(4).offset..)?.get(..string.read_u32()?)?;
        std::str::from_utf8(bytes).ok()
    }

    fn iter_tables(self, field_index: usize) -> Option<impl Iterator<Item = Self>> {
        let vector = self.follow_field(field_index)?;
        let indices = 1..=vector.read_u32()?;
        Some(indices.map_while(move |index| vector.add_offset(4 * index).follow_offset()))
    }
}
