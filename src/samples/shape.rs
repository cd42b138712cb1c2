//! A sample's columns, and its rows as Parquet and as Delta's statistics.

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use serde_json::{Value as Json, json};

use super::row::SampleRow;
use crate::formats::FlatColumn;
use crate::formats::parquet::writing;
use crate::model::{Error, FileError, Type, Value, time};

pub struct SampleSchema {
    /// The first is the id.
    pub fields: &'static [SampleField],
    /// The names of the paid, pending and cancelled statuses in this sample.
    pub statuses: [&'static str; 3],
}

pub struct SampleField {
    pub name: &'static str,
    /// As a Delta schema spells it.
    type_name: &'static str,
    has_dictionary: bool,
    pub value: fn(&SampleRow) -> Value<'static>,
}

pub fn number(number: impl Into<i128>) -> Value<'static> {
    Value::Number(number.into())
}

pub fn text(text: &'static str) -> Value<'static> {
    Value::Bytes(text.as_bytes().into())
}

impl SampleField {
    pub const fn plain(
        name: &'static str,
        type_name: &'static str,
        value: fn(&SampleRow) -> Value<'static>,
    ) -> SampleField {
        SampleField { name, type_name, has_dictionary: false, value }
    }

    pub const fn dictionary_encoded(
        name: &'static str,
        type_name: &'static str,
        value: fn(&SampleRow) -> Value<'static>,
    ) -> SampleField {
        SampleField { has_dictionary: true, ..SampleField::plain(name, type_name, value) }
    }

    pub fn ty(&self) -> Type {
        Type::named(self.type_name).unwrap_or(Type::Long)
    }

    fn logged(&self, value: Value) -> Option<Json> {
        Some(match self.ty() {
            Type::String => value.as_text()?.into(),
            Type::Date => time::format_date(value.as_i64()?)?.into(),
            Type::Timestamp => (time::format_local(value.as_i64()?)?.replace(' ', "T") + ".000Z").into(),
            Type::Decimal { .. } => (value.as_i64()? as f64 / 100.0).into(),
            _ => value.as_i64()?.into(),
        })
    }
}

impl SampleSchema {
    /// With `changes`, a file of the change data feed, which says what happened to each row.
    pub fn parquet(
        &self,
        rows: &[SampleRow],
        changes: Option<&[&'static str]>,
        rows_per_group: usize,
    ) -> Result<Bytes, ParquetError> {
        let (mut columns, mut properties) = (Vec::<FlatColumn>::new(), WriterProperties::builder());
        for field in self.fields {
            columns.push((field.name, field.ty(), Box::new(|row| Some((field.value)(&rows[row])))));
            properties = properties.set_column_dictionary_enabled(field.name.into(), field.has_dictionary);
        }
        if let Some(changes) = changes {
            columns.push(("_change_type", Type::String, Box::new(|row| Some(text(changes[row])))));
        }
        writing::write(&columns, rows.len(), rows_per_group, properties.set_compression(Compression::SNAPPY).build())
    }

    pub fn schema(&self) -> Json {
        let field = |field: &SampleField| json!({"name": field.name, "type": field.type_name, "nullable": true, "metadata": {}});
        json!({"type": "struct", "fields": Json::from_iter(self.fields.iter().map(field))})
    }
}

pub fn statistics(fields: &[SampleField], rows: &[SampleRow]) -> Json {
    let mut all = json!({"numRecords": rows.len()});
    for field in fields {
        let values = || rows.iter().map(field.value);
        all["minValues"][field.name] = values().min().and_then(|low| field.logged(low)).into();
        all["maxValues"][field.name] = values().max().and_then(|high| field.logged(high)).into();
        all["nullCount"][field.name] = 0.into();
    }
    all
}

pub fn failed(error: ParquetError) -> Error {
    FileError::damaged(error).at("sample")
}
