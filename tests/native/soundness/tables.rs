//! Random rows, written with random settings as a Hive folder or as a Delta table.

use arrow::array::*;
use arrow::buffer::NullBuffer;
use arrow::datatypes::{DataType, Field};
use fastrand::Rng;
use jiff::civil::Date;
use parquet::file::properties::{EnabledStatistics, WriterPropertiesBuilder, WriterVersion};
use serde_json::{Value as Json, json};

use super::oracle::{COLUMNS, Cell, Cells, PARTITION, draw, order};
use crate::support::files::{Files, array, groups_of, parquet};
use crate::support::log::{add, commits, create, field, inline_deletions};

const DELTA_TYPES: [&str; 11] = [
    "integer",
    "long",
    "long",
    "decimal(9,2)",
    "decimal(24,3)",
    "double",
    "float",
    "string",
    "boolean",
    "date",
    "timestamp",
];

#[derive(Debug)]
pub struct Row {
    pub path: String,
    pub group: usize,
    pub offset: u64,
    pub cells: Cells,
}

/// The files, and their live rows.
pub fn generate(random: &mut Rng) -> (Files, Vec<Row>) {
    let is_delta = random.bool();
    let mut fields: Vec<Json> = COLUMNS.iter().zip(DELTA_TYPES).map(|(name, ty)| field(name, ty)).collect();
    fields.extend([
        field("st", json!({"type": "struct", "fields": [field("n", "integer")]})),
        field(PARTITION, "integer"),
    ]);
    let (mut files, mut live, mut actions) = (Files::new(), Vec::new(), create(&fields, &[PARTITION]));
    for file in 0..4 {
        let partition = if file == 3 { Cell::Null } else { draw(PARTITION, random) };
        let (rows, group_size) = (rows(random, &partition), random.usize(3..14));
        let path = format!("p={}/{file}.parquet", partition.to_string().replace("NULL", "__HIVE_DEFAULT_PARTITION__"));
        files.push((format!("t/{path}"), parquet(arrays(&rows), settings(random, group_size))));
        let deleted: Vec<u64> = (0..rows.len() as u64).filter(|_| is_delta && file == 0 && random.bool()).collect();
        let mut action = add(
            &path,
            json!({PARTITION: (partition != Cell::Null).then(|| partition.to_string())}),
            statistics(&rows, random),
        );
        if !deleted.is_empty() {
            action["add"]["deletionVector"] = inline_deletions(&deleted);
        }
        actions.push(action);
        let kept = rows.into_iter().enumerate().filter(|(row, _)| !deleted.contains(&(*row as u64)));
        live.extend(kept.map(|(row, cells)| Row {
            path: path.clone(),
            group: row / group_size,
            offset: (row % group_size) as u64,
            cells,
        }));
    }
    if is_delta {
        files.extend(commits(&[actions]));
    }
    (files, live)
}

/// Values come in runs, so that files, row groups and pages have narrow bounds.
fn rows(random: &mut Rng, partition: &Cell) -> Vec<Cells> {
    let (mut row, run) = (Cells::from([(PARTITION, partition.clone())]), random.u8(2..12));
    let next = |index| {
        for column in COLUMNS.into_iter().chain(["st"]) {
            if index == 0 || random.u8(..run) == 0 {
                row.insert(column, if random.u8(..6) == 0 { Cell::Null } else { draw(column, random) });
            }
        }
        if row["st"] == Cell::Null {
            row.insert("st.n", Cell::Null);
        }
        row.clone()
    };
    (0..run * 2 + 5).map(next).collect()
}

fn settings(random: &mut Rng, group_size: usize) -> WriterPropertiesBuilder {
    let statistics =
        [EnabledStatistics::Page, EnabledStatistics::Page, EnabledStatistics::Chunk, EnabledStatistics::None];
    groups_of(group_size)
        .set_writer_version(if random.bool() { WriterVersion::PARQUET_1_0 } else { WriterVersion::PARQUET_2_0 })
        .set_write_batch_size(2)
        .set_data_page_row_count_limit(2)
        .set_dictionary_enabled(random.bool())
        .set_dictionary_page_size_limit(random.choice([12, 1 << 20]).unwrap())
        .set_bloom_filter_enabled(random.bool())
        .set_statistics_enabled(random.choice(statistics).unwrap())
        .set_statistics_truncate_length(random.choice([Some(2), None]).unwrap())
        .set_column_index_truncate_length(random.choice([Some(1), Some(64)]).unwrap())
}

fn arrays(rows: &[Cells]) -> Vec<(&'static str, ArrayRef)> {
    macro_rules! column {
        ($array:ty, $name:literal, $variant:ident, $convert:expr) => {
            rows.iter()
                .map(|row| if let Cell::$variant(value) = row[$name].clone() { Some($convert(value)) } else { None })
                .collect::<$array>()
        };
    }
    let days = |day: Date| (day - Date::constant(1970, 1, 1)).get_days();
    let inner = array(column!(Int32Array, "st.n", Exact, |n| (n / 1000) as i32));
    let present: NullBuffer = rows.iter().map(|row| row["st"] != Cell::Null).collect();
    vec![
        ("i", array(column!(Int32Array, "i", Exact, |n| (n / 1000) as i32))),
        ("l", array(column!(Int64Array, "l", Exact, |n| (n / 1000) as i64))),
        ("u", array(column!(UInt32Array, "u", Exact, |n| (n / 1000) as u32))),
        ("price", array(column!(Decimal128Array, "price", Exact, |n| n / 10).with_precision_and_scale(9, 2).unwrap())),
        ("big", array(column!(Decimal128Array, "big", Exact, i128::from).with_precision_and_scale(24, 3).unwrap())),
        ("x", array(column!(Float64Array, "x", Float, f64::from))),
        ("y", array(column!(Float32Array, "y", Float, |y| y as f32))),
        ("s", array(column!(StringArray, "s", Text, String::from))),
        ("b", array(column!(BooleanArray, "b", Flag, bool::from))),
        ("d", array(column!(Date32Array, "d", Day, days))),
        (
            "ts",
            array(
                column!(TimestampMicrosecondArray, "ts", Instant, jiff::Timestamp::as_microsecond).with_timezone_utc(),
            ),
        ),
        (
            "st",
            array(StructArray::new(vec![Field::new("n", DataType::Int32, true)].into(), vec![inner], Some(present))),
        ),
    ]
}

/// With the faults of real writers: NaN left out, decimals through doubles, milliseconds only, and text cut short.
fn statistics(rows: &[Cells], random: &mut Rng) -> Json {
    let mut stats = json!({"numRecords": rows.len()});
    let tie_breaker = random.choice(["", "\u{FFFD}", "\u{10FFFF}"]).unwrap();
    for column in COLUMNS.into_iter().filter(|_| random.u8(..8) > 0) {
        let cells = || rows.iter().map(|row| &row[column]);
        let values = || cells().filter(|cell| **cell != Cell::Null && !matches!(cell, Cell::Float(x) if x.is_nan()));
        let logged = |cell: Option<&Cell>, suffix: &str| match cell {
            None | Some(Cell::Null) => Json::Null,
            Some(Cell::Exact(n)) if ["price", "big"].contains(&column) => json!(*n as f64 / 1000.0),
            Some(Cell::Exact(n)) => json!((n / 1000) as i64),
            Some(Cell::Float(x)) => json!(x),
            Some(Cell::Text(text)) if text.chars().count() > 32 => {
                json!(text.chars().take(32).collect::<String>() + suffix)
            }
            Some(Cell::Text(text)) => json!(text),
            Some(Cell::Flag(flag)) => json!(flag),
            Some(Cell::Day(day)) => json!(day.to_string()),
            Some(Cell::Instant(at)) => json!(format!("{at:.3}")),
        };
        let entries = [
            ("minValues", logged(values().min_by(|a, b| order(a, b).unwrap()), "")),
            ("maxValues", logged(values().max_by(|a, b| order(a, b).unwrap()), tie_breaker)),
            ("nullCount", json!(cells().filter(|cell| **cell == Cell::Null).count())),
        ];
        for (kind, value) in entries {
            *column.split('.').fold(&mut stats[kind], |object, name| &mut object[name]) = value;
        }
    }
    stats
}
