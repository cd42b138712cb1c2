//! Identifies the program that wrote a Parquet file: its known statistics bugs, and the metadata that Spark adds.

use parquet::file::metadata::FileMetaData;

use crate::formats::spark_schema::comparing_otherwise;

const SPARK_SCHEMA: &str = "org.apache.spark.sql.parquet.row.metadata";

#[derive(Clone, Debug)]
pub struct Writer {
    /// The writer's deprecated min and max of byte arrays may be arbitrary values.
    pub corrupts_byte_bounds: bool,
    /// The writer compared every type as signed, so an unsigned type's bounds hold only if min equals max.
    pub compares_signed: bool,
    /// The writer ordered decimals stored as bytes wrongly.
    pub misorders_decimals: bool,
    /// The writer's old dates are Julian, and Spark shifts them as it reads.
    pub julian_calendar: bool,
    /// The text columns that Spark marked as collated or padded.
    pub uncomparable: Vec<Vec<String>>,
}

impl Writer {
    pub fn of(file: &FileMetaData) -> Writer {
        let release = file.created_by().and_then(release);
        let is_before =
            |program: &str, version: [u32; 2]| release.is_some_and(|(name, its)| name == program && its < version);
        let mut keys = file.key_value_metadata().into_iter().flatten();
        let spark_schema = keys.clone().find(|pair| pair.key == SPARK_SCHEMA).and_then(|pair| pair.value.as_deref());
        Writer {
            uncomparable: spark_schema.map(comparing_otherwise).unwrap_or_default(),
            corrupts_byte_bounds: release.is_none() || is_before("parquet-mr", [1, 8]),
            compares_signed: is_before("parquet-mr", [1, 10]) || is_before("parquet-cpp", [1, 3]),
            misorders_decimals: is_before("parquet-cpp", [4, 0]) || is_before("parquet-cpp-arrow", [4, 0]),
            julian_calendar: keys.any(|pair| match pair.key.as_str() {
                "org.apache.spark.legacyDateTime" => true,
                "org.apache.spark.version" => pair.value.as_ref().is_some_and(|version| version.starts_with("2.")),
                // Spark before 2.4 wrote its schema, but not its version.
                SPARK_SCHEMA => is_before("parquet-mr", [1, 10]),
                _ => false,
            }),
        }
    }
}

/// Reads `parquet-mr version 1.12.3 (build …)`.
fn release(created_by: &str) -> Option<(&str, [u32; 2])> {
    let (name, version) = created_by.split_once(" version ")?;
    let mut numbers = version.trim_start_matches('v').split(|c: char| !c.is_ascii_digit()).map(str::parse);
    Some((name, [numbers.next()?.ok()?, numbers.next()?.ok()?]))
}
