//! Delta logs, from actions written as JSON.

use std::sync::Arc;

use arrow::array::*;
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{DataType, Field, Fields};
use bytes::Bytes;
use roaring::RoaringTreemap;
use serde_json::{Value as Json, json};

use super::files::{Files, array, groups_of, parquet};

pub fn field(name: &str, ty: impl Into<Json>) -> Json {
    json!({"name": name, "type": ty.into(), "nullable": true, "metadata": {}})
}

/// The actions that create a table.
pub fn create(fields: &[Json], partition_columns: &[&str]) -> Vec<Json> {
    let schema = json!({"type": "struct", "fields": fields}).to_string();
    vec![
        json!({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": ["deletionVectors", "columnMapping"]}}),
        json!({"metaData": {"id": "t", "schemaString": schema, "partitionColumns": partition_columns, "configuration": {}}}),
    ]
}

pub fn add(path: &str, partition_values: Json, stats: Json) -> Json {
    json!({"add": {"path": path, "size": 100, "partitionValues": partition_values, "stats": stats.to_string()}})
}

/// The statistics of ten rows with no NULL.
pub fn bounds(column: &str, low: impl Into<Json>, high: impl Into<Json>) -> Json {
    json!({"numRecords": 10, "minValues": {column: low.into()}, "maxValues": {column: high.into()}, "nullCount": {column: 0}})
}

pub fn log_path(version: u64, ending: &str) -> String {
    format!("t/_delta_log/{version:020}.{ending}")
}

pub fn lines(actions: &[Json]) -> Bytes {
    actions.iter().map(|action| format!("{action}\n")).collect::<String>().into()
}

pub fn commits(commits: &[Vec<Json>]) -> Files {
    (0..).zip(commits).map(|(version, actions)| (log_path(version, "json"), lines(actions))).collect()
}

pub fn deletion_bitmap(rows: &[u64]) -> Vec<u8> {
    let mut bytes = 1_681_511_377_u32.to_le_bytes().to_vec();
    rows.iter().collect::<RoaringTreemap>().serialize_into(&mut bytes).unwrap();
    bytes
}

pub fn inline_deletions(rows: &[u64]) -> Json {
    let mut bytes = deletion_bitmap(rows);
    let size = bytes.len();
    bytes.resize(size.next_multiple_of(4), 0);
    json!({"storageType": "i", "pathOrInlineDv": z85::encode(bytes), "sizeInBytes": size, "cardinality": rows.len()})
}

/// A Parquet checkpoint. Its typed statistics know one column, the long `n`.
pub fn checkpoint(actions: &[Json]) -> Bytes {
    let of = |fields: Vec<(&str, DataType)>| {
        DataType::Struct(fields.into_iter().map(|(name, ty)| Field::new(name, ty, true)).collect())
    };
    let (text, long) = (|| DataType::Utf8, || DataType::Int64);
    let map = || {
        Field::new_map(
            "",
            "key_value",
            Field::new("key", text(), false),
            Field::new("value", text(), true),
            false,
            true,
        )
        .data_type()
        .clone()
    };
    let (list, n) = (|| DataType::new_list(text(), true), || of(vec![("n", long())]));
    let vector = of(vec![
        ("storageType", text()),
        ("pathOrInlineDv", text()),
        ("offset", long()),
        ("sizeInBytes", long()),
        ("cardinality", long()),
    ]);
    let typed = of(vec![("numRecords", long()), ("minValues", n()), ("maxValues", n()), ("nullCount", n())]);
    let columns = [
        ("protocol", of(vec![("minReaderVersion", long()), ("readerFeatures", list())])),
        ("metaData", of(vec![("schemaString", text()), ("partitionColumns", list()), ("configuration", map())])),
        (
            "add",
            of(vec![
                ("path", text()),
                ("size", long()),
                ("partitionValues", map()),
                ("stats", text()),
                ("stats_parsed", typed),
                ("modificationTime", long()),
                ("deletionVector", vector.clone()),
            ]),
        ),
        ("remove", of(vec![("path", text()), ("deletionTimestamp", long()), ("deletionVector", vector)])),
        ("sidecar", of(vec![("path", text())])),
    ];
    let column = |(name, ty): &(&'static str, DataType)| {
        (*name, to_array(&actions.iter().map(|action| action[name].clone()).collect::<Vec<_>>(), ty))
    };
    parquet(columns.iter().map(column).collect(), groups_of(3))
}

fn to_array(cells: &[Json], ty: &DataType) -> ArrayRef {
    let nulls = Some(cells.iter().map(|cell| !cell.is_null()).collect::<NullBuffer>());
    let children = |fields: &Fields, cells: &[Json]| {
        let child = |field: &Arc<Field>| {
            to_array(&cells.iter().map(|cell| cell[field.name()].clone()).collect::<Vec<_>>(), field.data_type())
        };
        fields.iter().map(child).collect()
    };
    let items = |cell: &Json| match cell {
        Json::Object(pairs) => pairs.iter().map(|(key, value)| json!({"key": key, "value": value})).collect(),
        _ => cell.as_array().cloned().unwrap_or_default(),
    };
    let offsets = || OffsetBuffer::from_lengths(cells.iter().map(|cell| items(cell).len()));
    let inner = |item: &Field| to_array(&cells.iter().flat_map(items).collect::<Vec<_>>(), item.data_type());
    match ty {
        DataType::Struct(fields) => array(StructArray::new(fields.clone(), children(fields, cells), nulls)),
        DataType::List(item) => array(ListArray::new(item.clone(), offsets(), inner(item), nulls)),
        DataType::Map(item, _) => {
            array(MapArray::new(item.clone(), offsets(), inner(item).as_struct().clone(), nulls, false))
        }
        DataType::Int64 => array(cells.iter().map(Json::as_i64).collect::<Int64Array>()),
        _ => array(cells.iter().map(Json::as_str).collect::<StringArray>()),
    }
}
