//! A partition key: a column, or a time period or hash bucket of a column.

use crate::model::time::{self, TimeZone};
use crate::model::{ColumnId, DAY, DisplayValue, ParseErrorKind, Schema, Type, Value, cast};
use crate::sql::calendar::TimeUnit;

pub const PERIODS: [(TimeUnit, &str); 4] =
    [(TimeUnit::Year, "years"), (TimeUnit::Month, "months"), (TimeUnit::Day, "days"), (TimeUnit::Hour, "hours")];

const HASH_SEED: u32 = 42;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PartitionKey {
    pub column: ColumnId,
    ty: Type,
    pub transform: Transform,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transform {
    Identity,
    Period(TimeUnit),
    Bucket(u32),
}

impl PartitionKey {
    pub fn new(column: ColumnId, transform: Transform, schema: &Schema) -> Result<PartitionKey, ParseErrorKind> {
        let (name, ty) = (schema[column].name(), schema[column].ty);
        match transform {
            _ if !ty.is_ordered() => Err(ParseErrorKind::CannotPartition(name)),
            Transform::Period(unit) if !ty.is_time() || (ty, unit) == (Type::Date, TimeUnit::Hour) => {
                Err(ParseErrorKind::NeedsTime { column: name, ty })
            }
            _ => Ok(PartitionKey { column, ty, transform }),
        }
    }

    /// The keys that a table has now.
    pub fn all_of(schema: &Schema) -> Vec<PartitionKey> {
        schema
            .partition_columns
            .iter()
            .map(|&column| PartitionKey { column, ty: schema[column].ty, transform: Transform::Identity })
            .collect()
    }

    /// The period keys for a column, longest first. `days` of a DATE is left out, since it equals the column.
    pub fn periods_of(column: ColumnId, schema: &Schema) -> impl Iterator<Item = PartitionKey> {
        let keys = PERIODS
            .into_iter()
            .filter_map(move |(unit, _)| PartitionKey::new(column, Transform::Period(unit), schema).ok());
        keys.filter(|key| (key.ty, key.transform) != (Type::Date, Transform::Period(TimeUnit::Day)))
    }

    /// Whether the key is a top-level column. Delta partitions only by those, so any other key needs a new column.
    pub fn is_plain(&self, schema: &Schema) -> bool {
        self.transform == Transform::Identity && schema[self.column].path.len() == 1
    }

    pub fn sql(&self, schema: &Schema) -> String {
        let name = schema[self.column].name();
        match self.transform {
            Transform::Identity => name,
            Transform::Period(unit) => {
                format!("{}({name})", PERIODS.iter().find(|period| period.0 == unit).map_or("", |period| period.1))
            }
            Transform::Bucket(count) => format!("bucket({count}, {name})"),
        }
    }

    /// The partition of a row's value. Spark puts the empty string in the NULL partition.
    pub fn of<'a>(&self, value: Option<Value<'a>>, zone: &TimeZone) -> Option<Value<'a>> {
        match self.transform {
            Transform::Identity => value.filter(|value| value.as_bytes() != Some(&[])),
            Transform::Period(unit) => value.map(|value| {
                let start = cast::to_local(&value, self.ty, zone).and_then(|local| unit.truncate(local));
                start.map_or(value, |start| Value::Number(start.into()))
            }),
            Transform::Bucket(count) => {
                let hash = value.map_or(HASH_SEED, |value| spark_hash(&value, self.ty));
                Some(Value::Number(i128::from(hash.cast_signed()).rem_euclid(count.into())))
            }
        }
    }

    pub fn show(&self, partition: Option<&Value>, zone: &TimeZone) -> DisplayValue {
        let Some(value) = partition else { return DisplayValue::Null };
        let start = value.as_i64().and_then(|local| Some((local, time::date(local.div_euclid(DAY))?)));
        match (self.transform, start) {
            (Transform::Period(TimeUnit::Year), Some((_, date))) => DisplayValue::Text(date.year().to_string()),
            (Transform::Period(TimeUnit::Month), Some((_, date))) => {
                DisplayValue::Month { year: date.year(), month: date.month() }
            }
            (Transform::Period(unit), Some((local, date))) => {
                let clock = (unit == TimeUnit::Hour).then(|| time::format_clock(local));
                DisplayValue::Date { year: date.year(), month: date.month(), day: date.day(), clock }
            }
            (Transform::Bucket(_), _) => DisplayValue::of(value, Type::Int, zone),
            _ => DisplayValue::of(value, self.ty, zone),
        }
    }
}

/// Spark's `hash`: a Murmur3 that mixes each of the last one to three bytes as a block of its own, with its sign.
fn spark_hash(value: &Value, ty: Type) -> u32 {
    let (number, float) = (
        value.as_number().unwrap_or(0),
        value.as_float().map_or(0.0, |float| if float.is_nan() { f64::NAN } else { float }),
    );
    let bytes = match ty {
        Type::String | Type::Binary => value.as_bytes().unwrap_or_default().to_vec(),
        Type::Boolean | Type::Byte | Type::Short | Type::Int | Type::Date => (number as i32).to_le_bytes().into(),
        Type::Float => (float as f32).to_le_bytes().into(),
        Type::Double => float.to_le_bytes().into(),
        Type::Decimal { precision: 19.., .. } => {
            let sign_bits = if number < 0 { number.leading_ones() } else { number.leading_zeros() };
            number.to_be_bytes()[(sign_bits as usize - 1) / 8..].into()
        }
        _ => (number as i64).to_le_bytes().into(),
    };
    let (words, tail) = bytes.as_chunks::<4>();
    let blocks =
        words.iter().map(|word| u32::from_le_bytes(*word)).chain(tail.iter().map(|byte| byte.cast_signed() as u32));
    let mix = |hash: u32, block: u32| {
        let block = block.wrapping_mul(0xCC9E_2D51).rotate_left(15).wrapping_mul(0x1B87_3593);
        (hash ^ block).rotate_left(13).wrapping_mul(5).wrapping_add(0xE654_6B64)
    };
    let hash = blocks.fold(HASH_SEED, mix) ^ bytes.len() as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
    hash ^ hash >> 16
}
