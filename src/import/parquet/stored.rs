//! One value in Parquet's PLAIN encoding, as statistics, dictionaries and bloom filters hold it.

use half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::schema::types::Type as Node;

use crate::model::{Type, Value, time};

const JULIAN_DAY_OF_1970: i128 = 2_440_588;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Signed,
    Unsigned,
    Millis,
    Nanos,
    Int96,
    Float,
    BigEndian,
    Bytes,
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub struct Stored {
    pub ty: Type,
    pub form: Form,
    pub physical: Physical,
    /// `None` for a byte array of any length.
    pub width: Option<usize>,
}

impl Stored {
    pub fn of(node: &Node) -> Stored {
        let physical = node.get_physical_type();
        let width = match (physical, node) {
            (Physical::BOOLEAN, _) => Some(1),
            (Physical::INT32 | Physical::FLOAT, _) => Some(4),
            (Physical::INT64 | Physical::DOUBLE, _) => Some(8),
            (Physical::INT96, _) => Some(12),
            (Physical::FIXED_LEN_BYTE_ARRAY, Node::PrimitiveType { type_length, .. }) => {
                usize::try_from(*type_length).ok()
            }
            _ => None,
        };
        let (ty, form) = meaning(node).unwrap_or((Type::Other, Form::Unknown));
        Stored { ty, form, physical, width }
    }

    /// Whether comparing the stored values as signed gives the type's order.
    pub fn sorts_signed(self) -> bool {
        matches!(self.form, Form::Signed | Form::Millis | Form::Nanos | Form::Float) && !self.is_bytes()
    }

    pub fn is_bytes(self) -> bool {
        matches!(self.physical, Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY)
    }

    /// Whether distinct stored values stay distinct, as a dictionary or a bloom filter needs.
    pub fn is_exact(self) -> bool {
        !matches!(self.form, Form::Nanos | Form::Int96 | Form::Unknown)
    }

    /// Whether Spark builds a Parquet filter for a column of type `wanted` that is stored like this.
    pub fn spark_filters(self, wanted: Type) -> bool {
        let known = match self.form {
            Form::Signed | Form::Millis => self.ty != Type::TimestampNtz && wanted != Type::TimestampNtz,
            Form::Float => self.ty == wanted && !self.is_bytes(),
            Form::BigEndian => self.width.is_some(),
            Form::Bytes => self.width.is_none() && self.ty == wanted,
            Form::Unsigned | Form::Nanos | Form::Int96 | Form::Unknown => false,
        };
        known && self.ty.same_form(wanted) && self.ty.is_integer() == wanted.is_integer()
    }

    /// Nanoseconds become microseconds, rounded up if `upward`.
    pub fn decode(self, bytes: &[u8], upward: bool) -> Option<Value<'static>> {
        // A bound of fixed-length binary may have been cut short.
        if self.form != Form::Bytes && self.width.is_some_and(|width| width != bytes.len()) {
            return None;
        }
        let micros = |nanos: i128| (nanos + if upward { 999 } else { 0 }).div_euclid(1000);
        Some(Value::Number(match self.form {
            Form::Signed => signed(bytes.iter().rev())?,
            Form::Unsigned => signed([0].iter().chain(bytes.iter().rev()))?,
            Form::Millis => signed(bytes.iter().rev())? * 1000,
            Form::Nanos => micros(signed(bytes.iter().rev())?),
            Form::Int96 => {
                let (nanos, day) = (signed(bytes[..8].iter().rev())?, signed(bytes[8..].iter().rev())?);
                (day - JULIAN_DAY_OF_1970) * i128::from(time::DAY) + micros(nanos)
            }
            Form::BigEndian => signed(bytes.iter())?,
            Form::Float => {
                return Some(Value::float(match bytes.len() {
                    2 => f16::from_le_bytes(bytes.try_into().ok()?).into(),
                    4 => f32::from_le_bytes(bytes.try_into().ok()?).into(),
                    _ => f64::from_le_bytes(bytes.try_into().ok()?),
                }));
            }
            Form::Bytes => return Some(Value::Bytes(bytes.to_vec().into())),
            Form::Unknown => return None,
        }))
    }

    /// Every way in which `value` can be stored, or `None` if that is not known.
    pub fn encodings(self, value: &Value) -> Option<Vec<Vec<u8>>> {
        let little_endian = |number: i128| Some(number.to_le_bytes().get(..self.width?)?.to_vec());
        let mut encodings = match self.form {
            Form::Bytes => vec![value.as_bytes()?.to_vec()],
            Form::Signed | Form::Unsigned if self.ty != Type::Boolean => vec![little_endian(value.as_number()?)?],
            Form::Millis => vec![little_endian(value.as_number()? / 1000)?],
            Form::BigEndian => vec![little_endian(value.as_number()?)?.into_iter().rev().collect()],
            Form::Float => {
                let float = value.as_float().filter(|float| !float.is_nan())?;
                let encode = |float: f64| match self.width {
                    Some(2) => f16::from_f64(float).to_le_bytes().to_vec(),
                    Some(4) => (float as f32).to_le_bytes().to_vec(),
                    _ => float.to_le_bytes().to_vec(),
                };
                vec![encode(float), encode(-float)]
            }
            _ => return None,
        };
        encodings.retain(|bytes| self.decode(bytes, false).as_ref() == Some(value));
        Some(encodings)
    }
}

/// Two's complement, most significant byte first.
fn signed<'a>(mut bytes: impl Iterator<Item = &'a u8>) -> Option<i128> {
    let first = i128::from(bytes.next()?.cast_signed());
    bytes.try_fold(first, |number, byte| number.checked_mul(256)?.checked_add((*byte).into()))
}

fn meaning(node: &Node) -> Option<(Type, Form)> {
    use ConvertedType as Old;
    let (info, physical) = (node.get_basic_info(), node.get_physical_type());
    let whole = matches!(physical, Physical::INT32 | Physical::INT64);
    // The reader derives the old annotation from the new one, wherever both exist.
    Some(match (info.logical_type_ref(), info.converted_type()) {
        (Some(LogicalType::Timestamp(timestamp)), _) => {
            let form = match timestamp.unit {
                TimeUnit::MILLIS => Form::Millis,
                TimeUnit::MICROS => Form::Signed,
                TimeUnit::NANOS => Form::Nanos,
            };
            (if timestamp.is_adjusted_to_u_t_c { Type::Timestamp } else { Type::TimestampNtz }, form)
        }
        (Some(LogicalType::Float16), _) => (Type::Float, Form::Float),
        (Some(LogicalType::Uuid), _) | (_, Old::BSON) => (Type::Binary, Form::Bytes),
        (_, Old::UTF8 | Old::ENUM | Old::JSON) => (Type::String, Form::Bytes),
        (_, Old::DECIMAL) => {
            (Type::decimal(node.get_precision(), node.get_scale())?, if whole { Form::Signed } else { Form::BigEndian })
        }
        (_, Old::DATE) => (Type::Date, Form::Signed),
        (_, Old::TIMESTAMP_MILLIS) => (Type::Timestamp, Form::Millis),
        (_, Old::TIMESTAMP_MICROS) => (Type::Timestamp, Form::Signed),
        (_, Old::INT_8) => (Type::Byte, Form::Signed),
        (_, Old::INT_16) => (Type::Short, Form::Signed),
        (_, Old::UINT_8) => (Type::Short, Form::Unsigned),
        (_, Old::UINT_16) => (Type::Int, Form::Unsigned),
        (_, Old::UINT_32) => (Type::Long, Form::Unsigned),
        (_, Old::UINT_64) => (Type::decimal(20, 0)?, Form::Unsigned),
        (None, Old::NONE) | (_, Old::INT_32 | Old::INT_64) => match physical {
            Physical::BOOLEAN => (Type::Boolean, Form::Signed),
            Physical::INT32 => (Type::Int, Form::Signed),
            Physical::INT64 => (Type::Long, Form::Signed),
            Physical::INT96 => (Type::Timestamp, Form::Int96),
            Physical::FLOAT => (Type::Float, Form::Float),
            Physical::DOUBLE => (Type::Double, Form::Float),
            Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY => (Type::Binary, Form::Bytes),
        },
        _ => return None,
    })
}
