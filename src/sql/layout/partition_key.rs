//! A partition key: a column, or a transform of a column.

use serde::{Deserialize, Serialize};

use crate::model::time::{self, TimeZone};
use crate::model::{
    ColumnId, DAY, DisplayValue, ParseErrorKind, PartitionField, PartitionTransform, Schema, Type, Value, cast,
    decimal, murmur3,
};
use crate::sql::calendar::TimeUnit;

pub const PERIODS: [(TimeUnit, &str); 4] =
    [(TimeUnit::Year, "years"), (TimeUnit::Month, "months"), (TimeUnit::Day, "days"), (TimeUnit::Hour, "hours")];

const HASH_SEED: u32 = 42;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartitionKey {
    pub column: ColumnId,
    ty: Type,
    pub transform: Transform,
    /// The table's format applies the transform by its own rules. Otherwise it takes a column that Spark computes.
    is_hidden: bool,
    is_uuid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Transform {
    Identity,
    Period(TimeUnit),
    Bucket(u32),
    /// Only for a hidden partition.
    Truncate(u32),
}

impl Transform {
    fn hidden(self) -> PartitionTransform {
        match self {
            Transform::Identity => PartitionTransform::Identity,
            Transform::Period(TimeUnit::Year) => PartitionTransform::Year,
            Transform::Period(TimeUnit::Month) => PartitionTransform::Month,
            Transform::Period(TimeUnit::Day) => PartitionTransform::Day,
            Transform::Period(_) => PartitionTransform::Hour,
            Transform::Bucket(count) => PartitionTransform::Bucket(count),
            Transform::Truncate(width) => PartitionTransform::Truncate(width),
        }
    }

    fn of_hidden(hidden: PartitionTransform) -> Transform {
        match hidden {
            PartitionTransform::Bucket(count) => Transform::Bucket(count),
            PartitionTransform::Truncate(width) => Transform::Truncate(width),
            _ => PERIODS
                .iter()
                .map(|it| Transform::Period(it.0))
                .find(|it| it.hidden() == hidden)
                .unwrap_or(Transform::Identity),
        }
    }
}

impl PartitionKey {
    pub fn new(column: ColumnId, transform: Transform, schema: &Schema) -> Result<PartitionKey, ParseErrorKind> {
        let (name, ty) = (schema[column].name(), schema[column].ty);
        let key = PartitionKey::unchecked(column, transform, schema);
        match transform {
            _ if !ty.is_ordered() => Err(ParseErrorKind::CannotPartition(name)),
            Transform::Period(unit) if !ty.is_time() || (ty, unit) == (Type::Date, TimeUnit::Hour) => {
                Err(ParseErrorKind::NeedsTime { column: name, ty })
            }
            _ if key.is_hidden && !transform.hidden().accepts(ty) => {
                Err(ParseErrorKind::KeyRefusesType { key: key.sql(schema), ty })
            }
            Transform::Truncate(_) if !key.is_hidden => Err(ParseErrorKind::NotAKey),
            _ => Ok(key),
        }
    }

    fn unchecked(column: ColumnId, transform: Transform, schema: &Schema) -> PartitionKey {
        let (is_hidden, is_uuid) = (schema.format.has_hidden_partitions(), schema[column].is_uuid);
        PartitionKey { column, ty: schema[column].ty, transform, is_hidden, is_uuid }
    }

    /// The partition field that the key becomes, if it is hidden.
    pub fn field(&self, schema: &Schema) -> Option<PartitionField> {
        self.is_hidden.then(|| PartitionField::new(self.column, self.transform.hidden(), true, schema))
    }

    /// The schema's own partition field for this key, if it has one.
    pub fn field_id(&self, schema: &Schema) -> Option<ColumnId> {
        schema
            .partition_fields_of(self.column)
            .find(|(_, it)| it.transform == self.transform.hidden())
            .map(|(id, _)| id)
    }

    /// The keys that a table has now.
    pub fn all_of(schema: &Schema) -> Vec<PartitionKey> {
        let columns = schema.partition_columns.iter().map(|column| (*column, Transform::Identity));
        let current = schema.partition_fields.iter().filter(|field| field.is_current);
        let fields = current.map(|field| (field.source, Transform::of_hidden(field.transform)));
        columns.chain(fields).map(|(column, transform)| PartitionKey::unchecked(column, transform, schema)).collect()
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
            _ => self.transform.hidden().sql(&name),
        }
    }

    /// The partition of a row's value. Spark puts the empty string in the NULL partition, and Iceberg does not.
    pub fn of<'a>(&self, value: Option<Value<'a>>, zone: &TimeZone) -> Option<Value<'a>> {
        match self.transform {
            _ if self.is_hidden => {
                value.map(|it| self.transform.hidden().apply(&it, self.ty, self.is_uuid).unwrap_or(it))
            }
            Transform::Identity | Transform::Truncate(_) => value.filter(|value| value.as_bytes() != Some(&[])),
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
            _ if self.is_hidden => self.transform.hidden().show(value, self.ty, zone),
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
        Type::Decimal { precision: 19.., .. } => decimal::shortest_bytes(number),
        _ => (number as i64).to_le_bytes().into(),
    };
    murmur3::as_spark(&bytes, HASH_SEED)
}
