//! Three small Delta tables with random rows and true statistics.

use arrow::array::{Int32Array, Int64Array};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::strategy::Strategy;
use serde_json::json;

use crate::support::files::{Files, array, groups_of, parquet};
use crate::support::log::{add, commits, create, field};

/// So few values that joins match and filters split the files.
pub const VALUES: i64 = 4;

pub struct Table {
    pub name: &'static str,
    /// Names and types. The last is the partition column.
    pub columns: [(&'static str, &'static str); 3],
}

/// Names are shared, in other places and with other types, so that a filter can land on the wrong column.
pub const TABLES: [Table; 3] = [
    Table { name: "t", columns: [("a", "integer"), ("b", "long"), ("p", "integer")] },
    Table { name: "u", columns: [("c", "integer"), ("a", "long"), ("p", "integer")] },
    Table { name: "v", columns: [("b", "integer"), ("p", "long"), ("c", "long")] },
];

pub type Value = Option<i64>;
pub type Row = Vec<Value>;
pub type DataFile = Vec<Row>;
/// The files of each table. A file's path is its position.
pub type Lakehouse = [Vec<DataFile>; 3];

pub fn lakehouse() -> impl Strategy<Value = Lakehouse> {
    let value = || weighted(0.8, 0..VALUES);
    let file = (value(), vec((value(), value()), 1..=3))
        .prop_map(|(partition, rows)| Vec::from_iter(rows.into_iter().map(|(x, y)| vec![x, y, partition])));
    proptest::array::uniform3(vec(file, 1..=12))
}

/// Copies in which about half of the files have lost their rows.
pub fn thinned(data: &Lakehouse) -> impl Iterator<Item = Lakehouse> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..12).map(move |_| {
        let mut copy = data.clone();
        copy.iter_mut().flatten().filter(|_| random.bool()).for_each(Vec::clear);
        copy
    })
}

impl Table {
    pub fn write(&self, data: &[DataFile]) -> Files {
        let [stored @ .., (partition, _)] = self.columns;
        let mut actions = create(&self.columns.map(|(name, ty)| field(name, ty)), &[partition]);
        let mut files = Files::new();
        for (path, rows) in data.iter().enumerate() {
            let mut stats = json!({"numRecords": rows.len(), "minValues": {}, "maxValues": {}});
            let mut columns = Vec::new();
            for (position, (name, ty)) in stored.into_iter().enumerate() {
                let values = || rows.iter().map(|row| row[position]);
                stats["nullCount"][name] = values().filter(Option::is_none).count().into();
                if let Some((min, max)) = values().flatten().min().zip(values().flatten().max()) {
                    stats["minValues"][name] = min.into();
                    stats["maxValues"][name] = max.into();
                }
                let column = match ty {
                    "long" => array(Int64Array::from_iter(values())),
                    _ => array(Int32Array::from_iter(values().map(|value| Some(value? as i32)))),
                };
                columns.push((name, column));
            }
            let bytes = parquet(columns, groups_of(3));
            let partition_values = json!({partition: rows[0][stored.len()].map(|value| value.to_string())});
            let mut action = add(&path.to_string(), partition_values, stats);
            action["add"]["size"] = bytes.len().into();
            actions.push(action);
            files.push((format!("t/{path}"), bytes));
        }
        let place = |(path, bytes): (String, _)| (format!("lake/{}{}", self.name, &path[1..]), bytes);
        commits(&[actions]).into_iter().chain(files).map(place).collect()
    }
}
