//! Orders to Parquet files and Delta commits.

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use serde_json::{Value as Json, json};

use super::orders::Order;
use crate::import::parquet::writing::{self, Column};
use crate::model::time::{self, DAY};
use crate::model::{Type, Value};

const COLUMNS: [(&str, &str); 7] = [
    ("pedido_id", "long"),
    ("data", "date"),
    ("criado_em", "timestamp"),
    ("estado", "string"),
    ("status", "string"),
    ("cliente_id", "long"),
    ("valor", "decimal(10,2)"),
];

pub fn parquet(orders: &[Order], rows_per_group: usize) -> Result<Bytes, ParquetError> {
    parquet_with(orders, None, rows_per_group)
}

/// A file of the change data feed: each order, with what happened to it.
pub fn change_data(changes: &[(Order, &str)]) -> Result<Bytes, ParquetError> {
    let (orders, kinds): (Vec<Order>, Vec<&str>) = changes.iter().copied().unzip();
    parquet_with(&orders, Some(&kinds), orders.len())
}

fn parquet_with(orders: &[Order], changes: Option<&[&str]>, rows_per_group: usize) -> Result<Bytes, ParquetError> {
    let cells: [fn(&Order) -> Value<'static>; 7] = [
        |order| Value::Number(order.id.into()),
        |order| Value::Number((order.placed_at / DAY).into()),
        |order| Value::Number(order.placed_at.into()),
        |order| Value::text(order.state),
        |order| Value::text(order.status),
        |order| Value::Number(order.customer.into()),
        |order| Value::Number(order.cents.into()),
    ];
    let mut columns: Vec<Column> = Vec::new();
    for ((name, ty), cell) in COLUMNS.into_iter().zip(cells) {
        columns.push((name, Type::named(ty).unwrap_or(Type::Long), Box::new(move |row| Some(cell(&orders[row])))));
    }
    if let Some(changes) = changes {
        columns.push(("_change_type", Type::String, Box::new(|row| Some(Value::text(changes[row])))));
    }
    let plain = WriterProperties::builder().set_compression(Compression::SNAPPY).set_dictionary_enabled(false);
    let properties = ["data", "estado", "status"]
        .into_iter()
        .fold(plain, |all, column| all.set_column_dictionary_enabled(column.into(), true));
    writing::write(&columns, orders.len(), rows_per_group, properties.build())
}

/// `commits` holds the files that each commit adds.
pub fn delta<'a>(
    name: &str,
    commits: impl IntoIterator<Item = Vec<&'a [Order]>>,
    rows_per_group: usize,
) -> Result<Vec<(String, Bytes)>, ParquetError> {
    let (mut data, mut log) = (Vec::new(), Vec::new());
    for (version, files) in commits.into_iter().enumerate() {
        let millis = files.iter().copied().flatten().map(|order| order.placed_at / 1000).max();
        let mut actions =
            vec![json!({"commitInfo": {"timestamp": millis, "operation": "WRITE", "engineInfo": "Skipmap"}})];
        if version == 0 {
            actions.extend(table_actions());
        }
        for orders in files {
            let (path, bytes) = (format!("part-{:05}.snappy.parquet", data.len()), parquet(orders, rows_per_group)?);
            actions.push(json!({"add": {
                "path": path, "size": bytes.len(), "partitionValues": {}, "modificationTime": millis, "dataChange": true,
                "stats": statistics(orders).to_string(),
            }}));
            data.push((format!("{name}/{path}"), bytes));
        }
        log.push(commit(name, version, &actions));
    }
    Ok([data, log].concat())
}

pub fn commit(table: &str, version: usize, actions: &[Json]) -> (String, Bytes) {
    let lines: String = actions.iter().map(|action| format!("{action}\n")).collect();
    (format!("{table}/_delta_log/{version:020}.json"), lines.into())
}

/// The protocol and the metadata.
pub fn table_actions() -> [Json; 2] {
    let fields = COLUMNS.map(|(name, ty)| json!({"name": name, "type": ty, "nullable": true, "metadata": {}}));
    let metadata = json!({
        "id": "5a3b1e00-2026-4000-8000-00000000de30", "format": {"provider": "parquet", "options": {}},
        "schemaString": json!({"type": "struct", "fields": fields}).to_string(), "partitionColumns": [], "configuration": {},
    });
    [json!({"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}), json!({"metaData": metadata})]
}

pub fn statistics(orders: &[Order]) -> Json {
    fn end<T: Ord>(orders: &[Order], highest: bool, field: fn(&Order) -> T) -> Option<T> {
        if highest { orders.iter().map(field).max() } else { orders.iter().map(field).min() }
    }
    let ends = |highest| {
        let placed_at = end(orders, highest, |order| order.placed_at).unwrap_or(0);
        json!({
            "pedido_id": end(orders, highest, |order| order.id),
            "data": time::format_date(placed_at / DAY),
            "criado_em": time::format_local(placed_at).map(|text| text.replace(' ', "T") + ".000Z"),
            "estado": end(orders, highest, |order| order.state),
            "status": end(orders, highest, |order| order.status),
            "cliente_id": end(orders, highest, |order| order.customer),
            "valor": end(orders, highest, |order| order.cents).map(|cents| cents as f64 / 100.0),
        })
    };
    let null_counts: Json = COLUMNS.iter().map(|(name, _)| (*name, 0)).collect();
    json!({"numRecords": orders.len(), "minValues": ends(false), "maxValues": ends(true), "nullCount": null_counts})
}
