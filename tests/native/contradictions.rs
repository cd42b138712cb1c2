//! Statistics that contradict each other, and which of them are still believed.

use std::ops::Range;

use arrow::array::Int64Array;
use bytes::Bytes;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaDataReader};
use parquet::file::statistics::Statistics;
use serde_json::{Value as Json, json};

use crate::parquet_statistics::{MODERN, footer, open};
use crate::support::Bench;
use crate::support::files::{array, files, groups_of, numbers, parquet};
use crate::support::log::{add, bounds, commits, create, field};

/// The files that the best case reads, that Spark reads, and that Spark skips without proof.
fn read_and_unproven(bench: &Bench, predicate: &str) -> [u64; 3] {
    let (best, spark) = (bench.scan(json!({"where": predicate})).unwrap(), bench.spark(predicate));
    [best.totals.files.read, spark.totals.files.read, spark.unproven.unwrap().len() as u64]
}

fn logged(ty: &str, stats: Json, data: Option<Bytes>) -> Bench {
    let log = commits(&[create(&[field("n", ty)], &[]), vec![add("f", json!({}), stats)]]);
    Bench::open(log.into_iter().chain(data.map(|bytes| ("t/f".into(), bytes))).collect())
}

/// The even numbers below 200 in pages of ten, with one number of the file changed in the part that `within` finds.
fn forged(has_dictionary: bool, within: fn(&ColumnChunkMetaData) -> Range<u64>, from: i64, to: i64) -> Bench {
    let pages = groups_of(100).set_write_batch_size(10).set_data_page_row_count_limit(10);
    let evens = array(Int64Array::from_iter_values((0..100).map(|n| n * 2)));
    let file = parquet(vec![("n", evens)], pages.set_dictionary_enabled(has_dictionary));
    let part = within(ParquetMetaDataReader::new().parse_and_finish(&file).unwrap().row_group(0).column(0));
    let mut bytes = file.to_vec();
    let part = &mut bytes[part.start as usize..part.end as usize];
    let index = part.windows(8).position(|number| number == from.to_le_bytes()).unwrap();
    part[index..][..8].copy_from_slice(&to.to_le_bytes());
    Bench::open(files([("f", bytes.into())]))
}

#[test]
fn bounds_deny_a_count_of_only_nulls() {
    let statistics = Statistics::int64(Some(1), Some(5), None, Some(10), false);
    let in_footer = open(footer("int64 n", statistics, MODERN, Vec::new()));
    let mut stats = bounds("n", 1, 5);
    stats["nullCount"]["n"] = 10.into();
    for bench in [in_footer, logged("long", stats, None)] {
        assert_eq!(read_and_unproven(&bench, "n = 3"), [1, 0, 1]);
        assert_eq!(["n IS NULL", "n IS NOT NULL", "n = 6"].map(|it| read_and_unproven(&bench, it)[0]), [1, 1, 0]);
    }
}

#[test]
fn bounds_deny_that_a_file_has_no_rows() {
    let mut stats = bounds("n", 1, 5);
    stats["numRecords"] = 0.into();
    assert_eq!(logged("long", stats, None).files_read("n = 3"), "f");
    assert_eq!(logged("long", json!({"numRecords": 0}), None).files_read("n = 3"), "");
}

#[test]
fn first_century_dates_are_distrusted_from_the_log_alone() {
    let bench = logged("date", bounds("n", "0054-03-01", "0054-03-09"), None);
    assert_eq!(read_and_unproven(&bench, "n = '2023-03-05'"), [1, 0, 1]);
    assert_eq!(bench.files_read("n IS NULL"), "");
    assert_eq!(logged("date", bounds("n", "1054-03-01", "1054-03-09"), None).files_read("n = '2023-03-05'"), "");
}

#[test]
fn a_log_and_a_footer_that_disagree_both_prove_nothing() {
    let mut with_nulls = bounds("n", 0, 9);
    with_nulls["nullCount"]["n"] = 10.into();
    with_nulls["minValues"] = json!({});
    with_nulls["maxValues"] = json!({});
    for stats in [bounds("n", 50, 59), bounds("n", 0, 3), with_nulls] {
        let bench = logged("long", stats.clone(), Some(numbers(0..10)));
        assert_eq!(read_and_unproven(&bench, "n = 5"), [1, 0, 1], "{stats}");
        assert_eq!(bench.scan(json!({"where": "n = 5", "verify": true})).unwrap().verified.unwrap().missed, 0);
    }
    assert_eq!(logged("long", bounds("n", 0, 9), Some(numbers(0..10))).files_read("n = 55"), "");
}

#[test]
fn a_page_index_that_disagrees_with_its_chunk_is_dropped() {
    let index = |chunk: &ColumnChunkMetaData| {
        let start = chunk.column_index_offset().unwrap() as u64;
        start..start + chunk.column_index_length().unwrap() as u64
    };
    let rows = |bench: Bench| bench.scan(json!({"where": "n = 196"})).unwrap().totals.rows.read;
    assert_eq!(rows(forged(false, index, 198, 198)), Some(10));
    // A page that reaches past its chunk, and pages that together fall short of it.
    assert_eq!([rows(forged(false, index, 18, 900)), rows(forged(false, index, 198, 190))], [Some(100); 2]);
}

#[test]
fn a_dictionary_that_lacks_a_bound_of_its_chunk_is_dropped() {
    let dictionary =
        |chunk: &ColumnChunkMetaData| chunk.dictionary_page_offset().unwrap() as u64..chunk.data_page_offset() as u64;
    assert_eq!([198, 196].map(|last| forged(true, dictionary, 198, last).files_read("n = 77")), ["", "f"]);
}
