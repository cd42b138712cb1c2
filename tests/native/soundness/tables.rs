//! Random rows, written with random settings as a Hive folder or as a Delta table.

use std::collections::BTreeMap;
use std::fmt;

use arrow::array::*;
use arrow::buffer::NullBuffer;
use arrow::datatypes::{DataType, Field};
use jiff::civil::Date;
use parquet::file::properties::{EnabledStatistics, WriterPropertiesBuilder, WriterVersion};
use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value as Json, json};

use super::oracle::{COLUMNS, Cell, Cells, PARTITION, order, value};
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
const DECIMALS: [&str; 2] = ["price", "big"];

#[derive(Debug)]
pub struct Table {
    is_delta: bool,
    files: Vec<DataFile>,
}

#[derive(Debug)]
struct DataFile {
    partition: Cell,
    rows: Vec<Record>,
    settings: Settings,
}

struct Record {
    cells: Cells,
    /// Counts only in a Delta table.
    is_deleted: bool,
}

#[derive(Debug)]
struct Settings {
    group_size: usize,
    statistics: EnabledStatistics,
    version: WriterVersion,
    dictionary_bytes: Option<usize>,
    has_bloom_filters: bool,
    statistics_length: Option<usize>,
    index_length: usize,
    /// What the log appends to a maximum that it cuts short.
    tie_breaker: &'static str,
    unlogged: Vec<&'static str>,
}

/// Each column's minimum and maximum as the log states them, or NULL.
type LoggedBounds = BTreeMap<&'static str, [Cell; 2]>;

/// A record, and where it was written.
pub struct Row {
    pub path: String,
    pub group: usize,
    pub offset: u64,
    pub cells: Cells,
    pub is_deleted: bool,
    /// Of its file. Empty in a Hive folder.
    pub logged: LoggedBounds,
}

/// Leaves out NULLs, which is what the cells that do not matter shrink to.
fn show(cells: &Cells, out: &mut fmt::Formatter) -> fmt::Result {
    let present = cells.iter().filter(|(_, cell)| **cell != Cell::Null);
    write!(out, "({})", Vec::from_iter(present.map(|(column, cell)| format!("{column} = {cell}"))).join(", "))
}

impl fmt::Debug for Record {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", if self.is_deleted { "deleted " } else { "" })?;
        show(&self.cells, out)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "row {} of row group {} of {} ", self.offset, self.group, self.path)?;
        show(&self.cells, out)
    }
}

pub fn table() -> impl Strategy<Value = Table> {
    let partition = prop_oneof![1 => Just(Cell::Null), 3 => value(PARTITION)];
    let file = (records(), partition, settings()).prop_map(|(rows, partition, settings)| DataFile {
        partition,
        rows,
        settings,
    });
    (vec(file, 1..=7), any::<bool>()).prop_map(|(mut files, is_delta)| {
        // A Hive folder takes the column's type from its values, so it needs one.
        if !is_delta && files.iter().all(|file| file.partition == Cell::Null) {
            files[0].partition = Cell::Exact(0);
        }
        Table { is_delta, files }
    })
}

/// Values come in runs, so that files, row groups and pages have narrow bounds.
fn records() -> impl Strategy<Value = Vec<Record>> {
    let cell = |column| {
        let present = if column == "st" { Just(Cell::Flag(true)).boxed() } else { value(column) };
        (Just(column), prop_oneof![1 => Just(Cell::Null), 5 => present], any::<u8>())
    };
    let row = (Vec::from_iter(COLUMNS.into_iter().chain(["st"]).map(cell)), any::<bool>());
    (vec(row, 1..=35), 1..12_u8, weighted(0.25)).prop_map(|(rows, run, has_deletions)| {
        let mut cells = Cells::new();
        let next = |(drawn, is_deleted): (Vec<(&'static str, Cell, u8)>, bool)| {
            let is_first = cells.is_empty();
            let changed = drawn.into_iter().filter(|(.., chance)| is_first || *chance <= u8::MAX / run);
            cells.extend(changed.map(|(column, cell, _)| (column, cell)));
            if cells["st"] == Cell::Null {
                cells.insert("st.n", Cell::Null);
            }
            Record { cells: cells.clone(), is_deleted: has_deletions && is_deleted }
        };
        rows.into_iter().map(next).collect()
    })
}

fn settings() -> impl Strategy<Value = Settings> {
    use EnabledStatistics::{Chunk, Page};
    let parquet = (
        3..14_usize,
        select(&[Page, Page, Chunk, EnabledStatistics::None]),
        select(&[WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]),
        select(&[None, None, Some(1 << 20), Some(12)]),
        any::<bool>(),
        select(&[None, Some(2)]),
        select(&[64, 1]),
    );
    let log = (select(&["", "\u{FFFD}", "\u{10FFFF}"]), vec(select(&COLUMNS), 0..=3));
    (parquet, log).prop_map(|(parquet, (tie_breaker, unlogged))| {
        let (group_size, statistics, version, dictionary_bytes, has_bloom_filters, statistics_length, index_length) =
            parquet;
        Settings {
            group_size,
            statistics,
            version,
            dictionary_bytes,
            has_bloom_filters,
            statistics_length,
            index_length,
            tie_breaker,
            unlogged,
        }
    })
}

impl Table {
    /// The files, and their rows.
    pub fn write(&self) -> (Files, Vec<Row>) {
        let mut fields: Vec<Json> = COLUMNS.iter().zip(DELTA_TYPES).map(|(name, ty)| field(name, ty)).collect();
        fields.extend([
            field("st", json!({"type": "struct", "fields": [field("n", "integer")]})),
            field(PARTITION, "integer"),
        ]);
        let (mut files, mut written, mut actions) = (Files::new(), Vec::new(), create(&fields, &[PARTITION]));
        for (file, DataFile { partition, rows, settings }) in self.files.iter().enumerate() {
            let path =
                format!("p={}/{file}.parquet", partition.to_string().replace("NULL", "__HIVE_DEFAULT_PARTITION__"));
            let cells = Vec::from_iter(rows.iter().map(|row| row.cells.clone()));
            files.push((format!("t/{path}"), parquet(arrays(&cells), settings.properties())));
            let is_deleted = |row: usize| self.is_delta && rows[row].is_deleted;
            let deleted = Vec::from_iter((0..rows.len() as u64).filter(|row| is_deleted(*row as usize)));
            let logged = if self.is_delta { logged_bounds(&cells, settings) } else { LoggedBounds::new() };
            let partition_values = json!({PARTITION: (*partition != Cell::Null).then(|| partition.to_string())});
            let mut action = add(&path, partition_values, statistics(&cells, &logged));
            if !deleted.is_empty() {
                action["add"]["deletionVector"] = inline_deletions(&deleted);
            }
            actions.push(action);
            written.extend(cells.into_iter().enumerate().map(|(row, cells)| Row {
                path: path.clone(),
                group: row / settings.group_size,
                offset: (row % settings.group_size) as u64,
                cells: cells.into_iter().chain([(PARTITION, partition.clone())]).collect(),
                is_deleted: is_deleted(row),
                logged: logged.clone(),
            }));
        }
        if self.is_delta {
            files.extend(commits(&[actions]));
        }
        (files, written)
    }
}

impl Settings {
    fn properties(&self) -> WriterPropertiesBuilder {
        groups_of(self.group_size)
            .set_writer_version(self.version)
            .set_write_batch_size(2)
            .set_data_page_row_count_limit(2)
            .set_dictionary_enabled(self.dictionary_bytes.is_some())
            .set_dictionary_page_size_limit(self.dictionary_bytes.unwrap_or(1 << 20))
            .set_bloom_filter_enabled(self.has_bloom_filters)
            .set_statistics_enabled(self.statistics)
            .set_statistics_truncate_length(self.statistics_length)
            .set_column_index_truncate_length(Some(self.index_length))
    }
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
fn logged_bounds(rows: &[Cells], settings: &Settings) -> LoggedBounds {
    let bounds = |column: &'static str| {
        let cells = || rows.iter().map(|row| &row[column]);
        let values = || cells().filter(|cell| **cell != Cell::Null && !matches!(cell, Cell::Float(x) if x.is_nan()));
        let logged = |cell: Option<&Cell>, suffix: &str| match cell {
            None => Cell::Null,
            Some(Cell::Exact(n)) if DECIMALS.contains(&column) => Cell::Exact(through_double(*n)),
            Some(Cell::Text(text)) if text.chars().count() > 32 => {
                Cell::Text(text.chars().take(32).collect::<String>() + suffix)
            }
            Some(Cell::Instant(at)) => Cell::Instant(format!("{at:.3}").parse().unwrap()),
            Some(cell) => cell.clone(),
        };
        let low = logged(values().min_by(|a, b| order(a, b).unwrap()), "");
        let high = logged(values().max_by(|a, b| order(a, b).unwrap()), settings.tie_breaker);
        (column, [low, high])
    };
    COLUMNS.into_iter().filter(|column| !settings.unlogged.contains(column)).map(bounds).collect()
}

/// The number that the nearest double prints as.
fn through_double(thousandths: i128) -> i128 {
    let printed = double(thousandths).to_string();
    let (whole, fraction) = printed.split_once('.').unwrap_or((&printed, ""));
    format!("{whole}{fraction:0<3}").parse().unwrap()
}

fn double(thousandths: i128) -> f64 {
    format!("{thousandths}e-3").parse().unwrap()
}

fn statistics(rows: &[Cells], bounds: &LoggedBounds) -> Json {
    let mut stats = json!({"numRecords": rows.len()});
    for (column, [low, high]) in bounds {
        let as_json = |cell: &Cell| match cell {
            Cell::Null => Json::Null,
            Cell::Exact(n) if DECIMALS.contains(column) => json!(double(*n)),
            Cell::Exact(n) => json!((n / 1000) as i64),
            Cell::Float(x) => json!(x),
            Cell::Text(text) => json!(text),
            Cell::Flag(flag) => json!(flag),
            Cell::Day(day) => json!(day.to_string()),
            Cell::Instant(at) => json!(format!("{at:.3}")),
        };
        let nulls = rows.iter().filter(|row| row[column] == Cell::Null).count();
        for (kind, value) in [("minValues", as_json(low)), ("maxValues", as_json(high)), ("nullCount", json!(nulls))] {
            *column.split('.').fold(&mut stats[kind], |object, name| &mut object[name]) = value;
        }
    }
    stats
}
