//! Spark SQL's data types, and the lossless widenings between them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::decimal::{self, MAX_PRECISION};
use super::time;
use super::value::Value;

/// A Spark SQL type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Boolean,
    Byte,
    Short,
    Int,
    Long,
    Decimal {
        precision: u8,
        scale: u8,
    },
    Float,
    Double,
    String,
    Binary,
    Date,
    Timestamp,
    TimestampNtz,
    /// The type of the literal NULL.
    Void,
    Struct,
    /// Only tested for NULL: arrays, maps, variants, collated or padded text, and whatever else is unknown.
    Other,
}

impl Type {
    pub fn decimal(precision: i32, scale: i32) -> Option<Type> {
        let fits = (1..=MAX_PRECISION).contains(&precision) && (0..=precision).contains(&scale);
        fits.then_some(Type::Decimal { precision: precision as u8, scale: scale as u8 })
    }

    /// Reads a type's name as SQL or a Delta schema spells it.
    pub fn named(name: &str) -> Option<Type> {
        let name = name.to_ascii_lowercase().replace(' ', "");
        let (name, arguments) = name.trim_end_matches(')').split_once('(').unwrap_or((&name, ""));
        Some(match name {
            "boolean" => Type::Boolean,
            "byte" | "tinyint" => Type::Byte,
            "short" | "smallint" => Type::Short,
            "int" | "integer" => Type::Int,
            "long" | "bigint" => Type::Long,
            "float" | "real" => Type::Float,
            "double" => Type::Double,
            "string" | "varchar" => Type::String,
            "binary" => Type::Binary,
            "date" => Type::Date,
            "timestamp" | "timestamp_ltz" => Type::Timestamp,
            "timestamp_ntz" => Type::TimestampNtz,
            "decimal" | "dec" | "numeric" if arguments.is_empty() => Type::decimal(10, 0)?,
            "decimal" | "dec" | "numeric" => {
                let (precision, scale) = arguments.split_once(',').unwrap_or((arguments, "0"));
                Type::decimal(precision.parse().ok()?, scale.parse().ok()?)?
            }
            _ => return None,
        })
    }

    pub fn integer_bits(self) -> Option<u32> {
        match self {
            Type::Byte => Some(8),
            Type::Short => Some(16),
            Type::Int => Some(32),
            Type::Long => Some(64),
            _ => None,
        }
    }

    /// The precision and scale of an exact number.
    pub fn digits(self) -> Option<(i32, i32)> {
        match self {
            Type::Byte => Some((3, 0)),
            Type::Short => Some((5, 0)),
            Type::Int => Some((10, 0)),
            Type::Long => Some((20, 0)),
            Type::Decimal { precision, scale } => Some((precision.into(), scale.into())),
            _ => None,
        }
    }

    pub fn scale(self) -> Option<i32> {
        self.digits().map(|(_, scale)| scale)
    }

    pub fn is_integer(self) -> bool {
        self.integer_bits().is_some()
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Float | Type::Double)
    }

    pub fn is_number(self) -> bool {
        self.is_float() || self.digits().is_some()
    }

    pub fn is_time(self) -> bool {
        matches!(self, Type::Date | Type::Timestamp | Type::TimestampNtz)
    }

    pub fn is_timestamp(self) -> bool {
        matches!(self, Type::Timestamp | Type::TimestampNtz)
    }

    pub fn is_ordered(self) -> bool {
        !matches!(self, Type::Void | Type::Struct | Type::Other)
    }

    /// Whether Delta on Spark logs a min and a max for this type.
    pub fn has_logged_bounds(self) -> bool {
        self.is_number() || self.is_time() || self == Type::String
    }

    /// Whether an unscaled number is within this exact type's range.
    pub fn holds(self, number: i128) -> bool {
        match (self.integer_bits(), self.digits()) {
            (Some(bits), _) => (-(1 << (bits - 1))..1 << (bits - 1)).contains(&number),
            (_, Some((precision, _))) => number.unsigned_abs() < 10_u128.pow(precision as u32),
            _ => false,
        }
    }

    /// The narrowest type that holds every value of both, unchanged.
    pub fn wider(self, other: Type) -> Option<Type> {
        use Type::*;
        match (self, other) {
            _ if self == other => Some(self),
            (Void, wide) | (wide, Void) => Some(wide),
            _ if self.is_integer() && other.is_integer() => {
                Some(if self.integer_bits() > other.integer_bits() { self } else { other })
            }
            (Byte | Short | Int | Float | Double, Float | Double) | (Float | Double, Byte | Short | Int) => {
                Some(Double)
            }
            (Date, TimestampNtz) | (TimestampNtz, Date) => Some(TimestampNtz),
            _ => {
                let ((precision, scale), (other_precision, other_scale)) = (self.digits()?, other.digits()?);
                let whole = (precision - scale).max(other_precision - other_scale);
                Type::decimal(whole + scale.max(other_scale), scale.max(other_scale))
            }
        }
    }

    /// Whether values stored as this type are, bit for bit, values of `wanted`.
    pub fn same_form(self, wanted: Type) -> bool {
        use Type::*;
        match (self, wanted) {
            (Float, Double) | (String | Binary, String | Binary) => true,
            (Timestamp | TimestampNtz, Timestamp | TimestampNtz) => true,
            _ => self == wanted || (self.scale().is_some() && self.scale() == wanted.scale()),
        }
    }

    /// Reads a value that a file stores as this type into the table's type, if that loses nothing.
    pub fn widen(self, value: Value<'_>, wanted: Type) -> Option<Value<'_>> {
        match (self, wanted) {
            _ if self.same_form(wanted) => Some(value),
            (Type::Byte | Type::Short | Type::Int, Type::Double) => Some(Value::float(value.as_number()? as f64)),
            (Type::Date, Type::TimestampNtz) => Some(Value::Number(value.as_number()? * i128::from(time::DAY))),
            _ => {
                let factor = decimal::power_of_ten(wanted.scale()? - self.scale()?)?;
                value.as_number()?.checked_mul(factor).map(Value::Number)
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Type::Boolean => "BOOLEAN",
            Type::Byte => "TINYINT",
            Type::Short => "SMALLINT",
            Type::Int => "INT",
            Type::Long => "BIGINT",
            Type::Decimal { precision, scale } => return write!(out, "DECIMAL({precision},{scale})"),
            Type::Float => "FLOAT",
            Type::Double => "DOUBLE",
            Type::String => "STRING",
            Type::Binary => "BINARY",
            Type::Date => "DATE",
            Type::Timestamp => "TIMESTAMP",
            Type::TimestampNtz => "TIMESTAMP_NTZ",
            Type::Void => "VOID",
            Type::Struct => "STRUCT",
            Type::Other => "…",
        })
    }
}
