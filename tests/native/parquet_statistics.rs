//! Footers as other writers make them, and as they get them wrong.

use std::sync::Arc;

use bytes::Bytes;
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::file::metadata::*;
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::SchemaDescriptor;
use serde_json::json;

use crate::support::Bench;
use crate::support::files::files;

pub const MODERN: &str = "parquet-mr version 1.15.0";

/// A file that is only a footer: one row group of ten rows, whose column `c` has these statistics.
pub fn footer(column: &str, statistics: Statistics, created_by: &str, keys: Vec<KeyValue>) -> Vec<u8> {
    let schema = Arc::new(SchemaDescriptor::new(Arc::new(
        parse_message_type(&format!("message m {{ optional {column}; }}")).unwrap(),
    )));
    let chunk =
        ColumnChunkMetaData::builder(schema.column(0)).set_num_values(10).set_statistics(statistics).build().unwrap();
    let group = RowGroupMetaData::builder(schema.clone()).set_num_rows(10).add_column_metadata(chunk).build().unwrap();
    let metadata =
        ParquetMetaData::new(FileMetaData::new(1, 10, Some(created_by.into()), Some(keys), schema, None), vec![group]);
    let mut bytes = Vec::new();
    ParquetMetaDataWriter::new(&mut bytes, &metadata).finish().unwrap();
    bytes
}

pub fn open(footer: Vec<u8>) -> Bench {
    Bench::open(files([("f", Bytes::from([b"PAR1", &footer[..]].concat()))]))
}

fn reads(column: &str, statistics: Statistics, created_by: &str, predicate: &str) -> bool {
    !open(footer(column, statistics, created_by, Vec::new())).groups_read(predicate).is_empty()
}

fn text(min: &str, max: &str, deprecated: bool) -> Statistics {
    Statistics::byte_array(Some(ByteArray::from(min)), Some(ByteArray::from(max)), None, Some(0), deprecated)
}

#[test]
fn text_bounds_count_only_where_the_writer_ordered_them_rightly() {
    let cases = [
        (text("b", "d", false), MODERN, false),
        (text("b", "d", true), MODERN, true),
        (text("b", "b", true), MODERN, false),
        (text("b", "b", true), "parquet-mr version 1.7.0", true),
        (text("b", "b", true), "homemade", true),
        (text("b", "d", false), "parquet-mr version 1.9.0", true),
        (text("b", "d", false), "parquet-cpp version 1.2.0", true),
        (text("d", "b", false), MODERN, true),
    ];
    for (statistics, writer, is_read) in cases {
        assert_eq!(
            reads("binary c (UTF8)", statistics.clone(), writer, "c = 'z'"),
            is_read,
            "{statistics} by {writer}"
        );
    }
}

#[test]
fn numbers_are_read_in_their_types_own_order() {
    let ints = |min, max, deprecated| Statistics::int32(Some(min), Some(max), None, Some(0), deprecated);
    assert!(!reads("int32 c", ints(-5, 5, true), "homemade", "c = 6"));
    assert!(reads("int32 c (UINT_32)", ints(1, -1, false), MODERN, "c = 4000000000"));
    assert!(!reads("int32 c (UINT_32)", ints(1, -1, false), MODERN, "c = 0"));
    assert!(reads("int32 c (UINT_32)", ints(1, 5, true), MODERN, "c = 6"));
    let fixed = |bytes: [u8; 2]| Some(FixedLenByteArray::from(bytes.to_vec()));
    let decimals = || Statistics::fixed_len_byte_array(fixed([0xFF, 0x9C]), fixed([0, 100]), None, Some(0), false);
    assert!(reads("fixed_len_byte_array(2) c (DECIMAL(4,2))", decimals(), MODERN, "c = -1"));
    assert!(!reads("fixed_len_byte_array(2) c (DECIMAL(4,2))", decimals(), MODERN, "c < -1"));
    assert!(reads("fixed_len_byte_array(2) c (DECIMAL(4,2))", decimals(), "parquet-cpp version 1.5.1", "c < -1"));
    let nanos = || Statistics::int64(Some(1500), Some(1500), None, Some(0), false);
    assert!(reads("int64 c (TIMESTAMP(NANOS,true))", nanos(), MODERN, "c > '1970-01-01 00:00:00.000001'"));
    assert!(!reads("int64 c (TIMESTAMP(NANOS,true))", nanos(), MODERN, "c > '1970-01-01 00:00:00.000002'"));
}

#[test]
fn int96_bounds_count_only_with_their_own_order() {
    let mut day = Int96::new();
    day.set_data(0, 0, 2_440_588);
    let statistics = |deprecated| Statistics::int96(Some(day), Some(day), None, Some(0), deprecated);
    assert!(reads("int96 c", statistics(true), MODERN, "c > '2000-01-01'"));
    assert!(!reads("int96 c", statistics(false), MODERN, "c > '2000-01-01'"));
}

#[test]
fn a_nan_is_allowed_for_until_counted_or_assumed_away() {
    let read = |max: f64, nans: Option<u64>, predicate: &str| {
        let statistics = ValueStatistics::new(Some(-0.0), Some(max), None, Some(0), false).with_nan_count(nans);
        let bench = open(footer("double c", Statistics::Double(statistics), MODERN, Vec::new()));
        [false, true]
            .map(|assume| bench.scan(json!({"where": predicate, "assume_no_nan": assume})).unwrap().totals.files.read)
    };
    assert_eq!(read(2.0, None, "c > 50"), [1, 0]);
    assert_eq!(read(2.0, None, "c = 50"), [0, 0]);
    assert_eq!(read(2.0, Some(0), "c > 50"), [0, 0]);
    assert_eq!(read(2.0, Some(1), "c > 50"), [1, 1]);
    assert_eq!(read(f64::NAN, None, "c < -5"), [1, 1]);
    assert_eq!(read(f64::NAN, Some(10), "c < 5"), [1, 1], "a number as the minimum denies that all are NaN");
    let only_nans = ValueStatistics::new(Some(f64::NAN), Some(f64::NAN), None, Some(0), false).with_nan_count(Some(10));
    assert!(!reads("double c", Statistics::Double(only_nans), MODERN, "c < 5"));
    assert_eq!(read(-0.0, Some(0), "c = 0"), [1, 1]);
}

#[test]
fn an_absent_count_or_bound_proves_nothing() {
    assert!(reads("int32 c", Statistics::int32(Some(1), Some(1), None, None, false), MODERN, "c IS NULL"));
    assert!(reads("int32 c", Statistics::int32(None, None, None, Some(3), false), MODERN, "c = 1"));
    assert!(!reads("int32 c", Statistics::int32(None, None, None, Some(10), false), MODERN, "c = 1"));
}

#[test]
fn julian_dates_are_not_trusted() {
    let read = |min| {
        let keys = vec![KeyValue::new("org.apache.spark.legacyDateTime".into(), String::new())];
        open(footer("int32 c (DATE)", Statistics::int32(Some(min), Some(0), None, Some(0), false), MODERN, keys))
            .groups_read("c < '1000-01-01'")
    };
    assert_eq!([read(-200_000), read(-100)], [vec![0], vec![]]);
}

#[test]
fn text_that_spark_collates_is_not_judged_by_bytes() {
    let schema = json!({"type": "struct", "fields": [{"name": "c", "type": "string", "metadata": {"__COLLATIONS": {"c": "spark.UTF8_LCASE"}}}]});
    let keys = vec![KeyValue::new("org.apache.spark.sql.parquet.row.metadata".into(), schema.to_string())];
    let bench = open(footer("binary c (UTF8)", text("abc", "abc", false), MODERN, keys));
    assert_eq!([bench.groups_read("c = 'ABC'"), bench.groups_read("c IS NULL")], [vec![0], vec![]]);
}

#[test]
fn a_bound_cut_inside_a_character_still_bounds_a_prefix() {
    let cut = Statistics::byte_array(Some(vec![0xD0].into()), Some(vec![0xD0, 0xC0].into()), None, Some(0), false);
    assert!(reads("binary c (UTF8)", cut, MODERN, "substring(c, 1, 1) = 'п'"));
}

#[test]
fn a_malformed_statistic_costs_only_itself() {
    let too_short = Statistics::int32(Some(1), Some(2), None, Some(0), false);
    assert!(reads("int64 c", too_short, MODERN, "c = 9"));
}

#[test]
fn a_field_of_a_foreign_type_is_passed_over() {
    let mut bytes = footer("int32 c", Statistics::int32(Some(1), Some(2), None, Some(0), false), MODERN, Vec::new());
    // Before the footer's last byte: field 5, the key-value list, again, but as the number 7.
    let end = bytes.len() - 9;
    bytes.splice(end..end, [0x05, 10, 14]);
    let length = bytes.len() - 8;
    bytes[length..length + 4].copy_from_slice(&(length as u32).to_le_bytes());
    let bench = open(bytes);
    assert_eq!([bench.groups_read("c = 2"), bench.groups_read("c = 3")], [vec![0], vec![]]);
}
