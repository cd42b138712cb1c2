//! Three Delta tables with their rows.
//!
//! - `sales` has the files `0` to `5`. File `k` holds the ids from `10k` to `10k + 9`, store `k` and day `k + 1` of
//!   January 2026. The first three are the partition `north`, and the others `south`. Version 0 has only those three.
//! - `stores` has store 0 in `north` and store 4 in `south`.
//! - `updates` has the ids 12, 14 and 25.

use arrow::array::{ArrayRef, Date32Array, Int32Array, Int64Array, StringArray};
use serde_json::{Value as Json, json};

use super::files::{Files, array, groups_of, parquet};
use super::log::{add, commits, create, field};

const JANUARY_1: i32 = 20_454;
/// The time of version 0, in epoch milliseconds. Version 1 is a day later.
const CREATED: i64 = 1_767_225_600_000;

struct DataFile {
    columns: Vec<(&'static str, ArrayRef)>,
    partition: Json,
    stats: Json,
}

fn delta(name: &str, fields: &[Json], partition_columns: &[&str], versions: Vec<Vec<DataFile>>) -> Files {
    let (mut files, mut log) = (Files::new(), Vec::new());
    for (version, added) in (0..).zip(versions) {
        let mut actions = if version == 0 { create(fields, partition_columns) } else { Vec::new() };
        actions.push(json!({"commitInfo": {"timestamp": CREATED + version * 86_400_000}}));
        for DataFile { columns, partition, stats } in added {
            let (path, bytes) = (files.len().to_string(), parquet(columns, groups_of(5)));
            let mut action = add(&path, partition, stats);
            action["add"]["size"] = bytes.len().into();
            actions.push(action);
            files.push((format!("t/{path}"), bytes));
        }
        log.push(actions);
    }
    [commits(&log), files]
        .concat()
        .into_iter()
        .map(|(path, bytes)| (format!("shop/{name}{}", &path[1..]), bytes))
        .collect()
}

pub fn sales() -> Files {
    let file = |k: i32| {
        let (first, day) = (i64::from(k) * 10, format!("2026-01-0{}", k + 1));
        DataFile {
            columns: vec![
                ("id", array(Int64Array::from_iter_values(first..first + 10))),
                ("store", array(Int32Array::from(vec![k; 10]))),
                ("day", array(Date32Array::from(vec![JANUARY_1 + k; 10]))),
                ("code", array(StringArray::from(vec![format!("0{k} "); 10]))),
            ],
            partition: json!({"region": if k < 3 { "north" } else { "south" }}),
            stats: json!({
                "numRecords": 10,
                "minValues": {"id": first, "store": k, "day": day, "code": format!("0{k} ")},
                "maxValues": {"id": first + 9, "store": k, "day": day, "code": format!("0{k} ")},
                "nullCount": {"id": 0, "store": 0, "day": 0, "code": 0},
            }),
        }
    };
    let fields = [("id", "long"), ("store", "integer"), ("day", "date"), ("code", "string"), ("region", "string")];
    delta(
        "sales",
        &fields.map(|(name, ty)| field(name, ty)),
        &["region"],
        vec![(0..3).map(file).collect(), (3..6).map(file).collect()],
    )
}

fn small(name: &str, columns: Vec<(&'static str, &str, ArrayRef)>) -> Files {
    let (fields, rows) = (Vec::from_iter(columns.iter().map(|(name, ty, _)| field(name, *ty))), columns[0].2.len());
    let columns = columns.into_iter().map(|(name, _, values)| (name, values)).collect();
    delta(
        name,
        &fields,
        &[],
        vec![vec![DataFile { columns, partition: json!({}), stats: json!({"numRecords": rows}) }]],
    )
}

pub fn tables() -> Files {
    let stores = vec![
        ("number", "integer", array(Int32Array::from(vec![0, 4]))),
        ("area", "string", array(StringArray::from(vec!["north", "south"]))),
        ("name", "string", array(StringArray::from(vec!["Porto", "Recife"]))),
    ];
    let updates = vec![
        ("id", "long", array(Int64Array::from(vec![12, 14, 25]))),
        ("note", "string", array(StringArray::from(vec!["a", "b", "c"]))),
    ];
    [sales(), small("stores", stores), small("updates", updates)].concat()
}
