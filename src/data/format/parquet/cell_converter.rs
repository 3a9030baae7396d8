//! Converts the values that Parquet stores to cells, according to their column's logical type.

use parquet::basic::{ConvertedType, LogicalType};
use parquet::data_type::{ByteArray, Decimal, Int96};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::time_format::{TimeFormat, decode_int96, format_interval};
use crate::data::format::column_values::to_number_cell;
use crate::data::limits::MAX_ID_BYTES;
use crate::data::parse::cell::CellValue;

#[derive(Clone)]
pub struct CellConverter {
    pub descriptor: ColumnDescPtr,
    pub time_format: Option<TimeFormat>,
    /// Whether values are converted to `f64`. Otherwise a number keeps the digits that it was
    /// written with.
    pub is_numeric: bool,
}

impl CellConverter {
    /// Whether the stored integers are the values themselves, with their sign.
    pub fn is_plain_integer(&self) -> bool {
        use ConvertedType::{INT_8, INT_16, INT_32, INT_64, NONE};
        matches!(self.descriptor.converted_type(), NONE | INT_8 | INT_16 | INT_32 | INT_64)
            && self.time_format.is_none()
    }

    pub fn convert_int32(&self, value: i32) -> CellValue<'static> {
        self.convert_time(value.into())
            .unwrap_or_else(|| self.convert_field(Field::convert_int32(&self.descriptor, value)))
    }

    pub fn convert_int64(&self, value: i64) -> CellValue<'static> {
        self.convert_time(value.into())
            .unwrap_or_else(|| self.convert_field(Field::convert_int64(&self.descriptor, value)))
    }

    pub fn convert_int96(&self, value: Int96) -> CellValue<'static> {
        self.convert_time(decode_int96(value.data())).expect("INT96 has a time format")
    }

    pub fn convert_float(&self, value: f32) -> CellValue<'static> {
        // The `f32` that was written as 0.1 is 0.10000000149 as an `f64`.
        let is_label = !self.is_numeric && !value.is_nan();
        if is_label { value.to_string().into() } else { to_number_cell(value.into()) }
    }

    pub fn convert_bytes(&self, value: ByteArray) -> CellValue<'static> {
        if value.len() > MAX_ID_BYTES {
            // Many rows can share one huge value, so it is not copied. A placeholder that just
            // exceeds the limit is rejected in the same way.
            return CellValue::Text(vec![b'?'; MAX_ID_BYTES + 1].into());
        }
        let column = &self.descriptor;
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Uuid), _) => format_uuid(value.data()).into(),
            (Some(LogicalType::Float16), _)
                if let Ok(Field::Float16(number)) =
                    Field::convert_byte_array(column, value.clone()) =>
            {
                self.convert_float(number.into())
            }
            (_, ConvertedType::DECIMAL) => {
                let (precision, scale) = (column.type_precision(), column.type_scale());
                self.convert_field(Field::Decimal(Decimal::from_bytes(value, precision, scale)))
            }
            (_, ConvertedType::INTERVAL) if let Some(text) = format_interval(value.data()) => {
                text.into()
            }
            _ => CellValue::Text(value.data().to_vec().into()),
        }
    }

    fn convert_time(&self, value: i128) -> Option<CellValue<'static>> {
        Some(self.time_format?.format_value(value).into())
    }

    /// Converts an integer or a decimal.
    fn convert_field(&self, field: Field) -> CellValue<'static> {
        let text = field.to_string();
        match field {
            Field::Decimal(_) if self.is_numeric => {
                CellValue::Number(text.parse().unwrap_or(f64::INFINITY))
            }
            Field::Decimal(_) => text.trim_end_matches('.').to_owned().into(),
            _ => text.into(),
        }
    }
}

fn format_uuid(bytes: &[u8]) -> String {
    let separator_before = |index: usize| if [4, 6, 8, 10].contains(&index) { "-" } else { "" };
    bytes
        .iter()
        .enumerate()
        .map(|(index, byte)| format!("{}{byte:02x}", separator_before(index)))
        .collect()
}
