//! Writes the tables that the browser tests drop into the folder given as its argument.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be written should stop the tests")]

#[expect(dead_code, reason = "the native tests use the rest")]
#[path = "../native/support/disk.rs"]
mod disk;
#[path = "../native/support/events.rs"]
mod events;
#[path = "../native/support/files.rs"]
mod files;
#[expect(dead_code, reason = "the native tests use the rest")]
#[path = "../native/support/log.rs"]
mod log;
#[path = "../native/support/shop.rs"]
mod shop;
#[path = "../native/support/zip.rs"]
mod zip;

use std::path::Path;

use arrow::array::{Int64Array, StringArray};
use files::{Files, array, groups_of, numbers, parquet};
use parquet::basic::Compression;
use serde_json::json;
use skipmap::samples::Sample;

/// A Delta table whose names and values would do harm if they were taken for markup, SQL or a formula.
fn hostile() -> Files {
    let (column, value) = ("<img src=x onerror=alert(1)>`'", "=1+1<b>'");
    let file = |n: i64| parquet(vec![(column, array(StringArray::from(vec![format!("{value}{n}")])))], groups_of(9));
    let add = |path: &str, n: i64| {
        log::add(path, json!({}), log::bounds(column, format!("{value}{n}"), format!("{value}{n}")))
    };
    let mut created = log::create(&[log::field(column, "string")], &[]);
    created[1]["metaData"]["name"] = "x\"); <script>`".into();
    let removed = json!({"remove": {"path": "=1+1.parquet", "deletionTimestamp": 1}});
    let info = json!({"commitInfo": {"timestamp": 1, "operation": "<img src=x>"}});
    let commits = [
        created,
        vec![add("=1+1.parquet", 0), add("<img src=x>.parquet", 1), add("b.parquet", 2)],
        vec![removed, info],
    ];
    let data =
        files::files([("t/=1+1.parquet", file(0)), ("t/<img src=x>.parquet", file(1)), ("t/b.parquet", file(2))]);
    in_folder("hostile", [log::commits(&commits), data].concat())
}

/// Its log says that its one file has 2 GB.
fn heavy() -> Files {
    let mut add = log::add("a.parquet", json!({}), json!({"numRecords": 30}));
    add["add"]["size"] = (2_u64 << 30).into();
    let commits = [log::create(&[log::field("n", "long")], &[]), vec![add, json!({"commitInfo": {"timestamp": 1}})]];
    in_folder("heavy", [log::commits(&commits), files::files([("t/a.parquet", numbers(0..30))])].concat())
}

/// Version 2 adds a column.
fn evolved() -> Files {
    let add = |file: i64| log::add(&format!("f{file}"), json!({}), log::bounds("n", file * 10, file * 10 + 9));
    let (n, later) = (log::field("n", "long"), log::field("later", "long"));
    let first = log::create(std::slice::from_ref(&n), &[]);
    log::commits(&[first, vec![add(0), add(1)], log::create(&[n, later], &[]), vec![add(2)]])
}

/// More files than one page of a listing holds, beside one that was removed and one that was never committed.
fn many() -> Files {
    let data =
        Vec::from_iter((0..1_103).map(|n| (format!("t/p={}/{n} é.parquet", n % 3), numbers(n * 10..n * 10 + 10))));
    let uri = |n: i64| format!("p={}/{n}%20é.parquet", n % 3);
    let add = |n: i64| {
        let mut add = log::add(&uri(n), json!({"p": (n % 3).to_string()}), log::bounds("n", n * 10, n * 10 + 9));
        add["add"]["size"] = data[n as usize].1.len().into();
        add
    };
    let mut commits = [
        log::create(&[log::field("n", "long"), log::field("p", "long")], &["p"]),
        (0..600).map(add).collect(),
        (600..1_102).map(add).collect(),
        vec![json!({"remove": {"path": uri(1_101), "deletionTimestamp": 1}})],
    ];
    // Not every store lists its files' times.
    commits.iter_mut().zip(1..).for_each(|(commit, time)| commit.push(json!({"commitInfo": {"timestamp": time}})));
    in_folder("many", [log::commits(&commits), data].concat())
}

fn in_folder(name: &str, files: Files) -> Files {
    files.into_iter().map(|(path, bytes)| (path.replacen('t', name, 1), bytes)).collect()
}

fn main() {
    let mut all: Files = Sample::SMALL.into_iter().flat_map(|sample| sample.files().unwrap()).collect();
    // `n` runs from 0 to 149, in five files of three row groups: one in each codec and each partition.
    let codecs = [
        Compression::SNAPPY,
        Compression::ZSTD(Default::default()),
        Compression::GZIP(Default::default()),
        Compression::LZ4_RAW,
        Compression::BROTLI(Default::default()),
    ];
    for (year, codec) in (0..).zip(codecs) {
        let values = || year * 30..year * 30 + 30;
        let kinds: StringArray = values().map(|n| Some(if n % 10 == 0 { "rare" } else { "<b>usual</b>" })).collect();
        let columns = vec![("n", array(Int64Array::from_iter_values(values()))), ("kind", array(kinds))];
        all.push((
            format!("hive/year={}/co=Ação S.A./part.parquet", 2020 + year),
            parquet(columns, groups_of(10).set_compression(codec)),
        ));
    }
    all.push(("hive/year=2020/cut.parquet".into(), numbers(0..10).slice(..50)));
    let long = vec![("n", array(Int64Array::from_iter_values((0..1_000_000).map(|n| n % 7))))];
    all.push(("long.parquet".into(), parquet(long, groups_of(100_000))));
    // Its column chunks are large enough to be streamed, and to be sent to another worker.
    let distinct = vec![("n", array(Int64Array::from_iter_values(0..600_000)))];
    all.push(("large-chunks.parquet".into(), parquet(distinct, groups_of(150_000))));

    let stats = log::bounds("x", 1.0, 2.0);
    all.extend(in_folder(
        "floats",
        log::commits(&[log::create(&[log::field("x", "double")], &[]), vec![log::add("a", json!({}), stats)]]),
    ));
    let style = zip::Style { deflates: true, is_zip64: false };
    all.push(("download.zip".into(), zip::zip(&Sample::SortedByState.files().unwrap(), style)));
    let gap: Files = evolved().into_iter().filter(|(path, _)| *path != log::log_path(2, "json")).collect();
    all.extend([in_folder("lake/sales", evolved()), in_folder("lake/gap", gap.clone())].concat());
    all.extend(
        [2025, 2026].map(|year| {
            (format!("lake/events/{year}/part-0.parquet"), numbers((year - 2025) * 10..(year - 2024) * 10))
        }),
    );
    all.extend(
        [shop::tables(), hostile(), heavy(), many(), in_folder("evolved", evolved()), in_folder("gap", gap)].concat(),
    );
    all.extend(Sample::Iceberg.files().unwrap());
    all.push(("spark-events/app-1".into(), events::application().into()));

    disk::write(Path::new(&std::env::args().nth(1).unwrap()), all);
}
