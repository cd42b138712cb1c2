//! Writes the tables that the browser tests drop into the folder given as its argument.
#![allow(clippy::unwrap_used, reason = "a fixture that cannot be written should stop the tests")]

#[expect(dead_code, reason = "the native tests use the rest")]
#[path = "../native/support/disk.rs"]
mod disk;
#[expect(dead_code, reason = "the native tests use the rest")]
#[path = "../native/support/files.rs"]
mod files;

use std::path::Path;

use arrow::array::{Int64Array, StringArray};
use files::{Files, array, groups_of, numbers, parquet};
use parquet::basic::Compression;
use skipmap::protocol::Sample;

fn main() {
    let mut all: Files = Sample::ALL.into_iter().flat_map(|sample| sample.files().unwrap()).collect();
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

    disk::write(Path::new(&std::env::args().nth(1).unwrap()), all);
}
