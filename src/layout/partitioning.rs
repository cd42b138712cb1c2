//! The `PARTITIONED BY` clause.

use crate::model::time::{self, DAY, TimeZone};
use crate::model::{ColumnId, Mistake, MistakeKind, Schema, Shown, Type, Value, cast};
use crate::predicate::{Node, Syntax, Unit, parse_list, resolve_column};

const TRANSFORMS: [(Unit, &str); 4] =
    [(Unit::Year, "years"), (Unit::Month, "months"), (Unit::Day, "days"), (Unit::Hour, "hours")];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Partitioning {
    pub keys: Vec<Key>,
}

/// A column, or the year, month, day or hour of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub column: ColumnId,
    ty: Type,
    pub unit: Option<Unit>,
}

impl Partitioning {
    pub fn parse(text: &str, schema: &Schema) -> Result<Partitioning, Mistake> {
        let (heading, items) = parse_list(text)?;
        if let Some((_, span)) = heading.filter(|(word, _)| word != "partitioned" && word != "partition") {
            return Err(MistakeKind::NotPartitioning.at(span));
        }
        let mut keys = Vec::new();
        for item in &items {
            let key = Key::parse(item, schema)?;
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        Ok(Partitioning { keys })
    }

    /// The partitioning that a table has now.
    pub fn of(schema: &Schema) -> Partitioning {
        Partitioning {
            keys: schema
                .partition_columns
                .iter()
                .map(|&column| Key { column, ty: schema[column].ty, unit: None })
                .collect(),
        }
    }

    /// Every key that the schema allows, in SQL.
    pub fn choices(schema: &Schema) -> Vec<String> {
        let units = || [None].into_iter().chain(TRANSFORMS.map(|(unit, _)| Some(unit)));
        let keys = (0..schema.columns.len())
            .flat_map(|column| units().filter_map(move |unit| Key::new(column, unit, schema).ok()));
        // The days of a date are the date.
        keys.filter(|key| (key.ty, key.unit) != (Type::Date, Some(Unit::Day))).map(|key| key.sql(schema)).collect()
    }

    pub fn sql(&self, schema: &Schema) -> String {
        format!("PARTITIONED BY ({})", self.keys.iter().map(|key| key.sql(schema)).collect::<Vec<_>>().join(", "))
    }
}

impl Key {
    fn new(column: ColumnId, unit: Option<Unit>, schema: &Schema) -> Result<Key, MistakeKind> {
        let (name, ty) = (schema[column].name(), schema[column].ty);
        match unit {
            _ if !ty.is_ordered() => Err(MistakeKind::CannotPartition(name)),
            Some(unit) if !ty.is_time() || (ty, unit) == (Type::Date, Unit::Hour) => {
                Err(MistakeKind::NeedsTime { column: name, ty })
            }
            _ => Ok(Key { column, ty, unit }),
        }
    }

    fn parse(item: &Syntax, schema: &Schema) -> Result<Key, Mistake> {
        let not_a_key = || MistakeKind::NotAKey.at(item.span);
        let (name, unit) = match &item.node {
            Node::Call(function, arguments) if arguments.len() == 1 => {
                let transform = TRANSFORMS.iter().find(|(_, name)| name == function).ok_or_else(not_a_key)?;
                (&arguments[0], Some(transform.0))
            }
            _ => (item, None),
        };
        let Node::Name(path) = &name.node else { return Err(not_a_key()) };
        Key::new(resolve_column(schema, path, name.span)?.0, unit, schema).map_err(|kind| kind.at(item.span))
    }

    fn sql(&self, schema: &Schema) -> String {
        let name = schema[self.column].name();
        TRANSFORMS
            .iter()
            .find(|(unit, _)| Some(*unit) == self.unit)
            .map_or(name.clone(), |(_, function)| format!("{function}({name})"))
    }

    /// The partition of a row's value. Spark files the empty string under NULL.
    pub fn of<'a>(&self, value: Option<Value<'a>>, zone: &TimeZone) -> Option<Value<'a>> {
        let value = value.filter(|value| value.as_bytes() != Some(&[]))?;
        let Some(unit) = self.unit else { return Some(value) };
        let start = cast::to_local(&value, self.ty, zone).and_then(|local| unit.truncate(local));
        Some(start.map_or(value, |start| Value::Number(start.into())))
    }

    pub fn show(&self, partition: Option<&Value>, zone: &TimeZone) -> Shown {
        let Some(value) = partition else { return Shown::Null };
        let start = value.as_i64().and_then(|local| Some((local, time::date(local.div_euclid(DAY))?)));
        match self.unit.zip(start) {
            Some((Unit::Year, (_, date))) => Shown::Text(date.year().to_string()),
            Some((Unit::Month, (_, date))) => Shown::Month { year: date.year(), month: date.month() },
            Some((unit, (local, date))) => {
                let clock = (unit == Unit::Hour).then(|| time::format_clock(local));
                Shown::Date { year: date.year(), month: date.month(), day: date.day(), clock }
            }
            None => Shown::of(value, self.ty, zone),
        }
    }
}
