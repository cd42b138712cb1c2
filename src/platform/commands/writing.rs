//! The settings that decide how Spark writes a table's files.

use super::maintenance::set_properties;
use super::with_settings;
use crate::model::TableName;
use crate::platform::runtime::Platform;

/// Spark writes timestamps as INT96 by default, and cannot skip row groups by an INT96 column.
pub const TIMESTAMPS_AS_MICROS: &str = "SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS";

/// An `OPTIMIZE` statement, with the settings or table property that make it write files of `file_bytes`.
pub fn optimize_to_size(optimize: String, table: &TableName, platform: Platform, file_bytes: u64) -> Vec<String> {
    let size = || file_bytes.to_string();
    match platform {
        Platform::Databricks | Platform::Fabric20 => {
            vec![set_properties(table, &[("delta.targetFileSize", size())]), optimize]
        }
        _ => with_settings(
            &[
                ("spark.databricks.delta.optimize.minFileSize", size()),
                ("spark.databricks.delta.optimize.maxFileSize", size()),
            ],
            vec![optimize],
        ),
    }
}

/// The current file and row group sizes, which a copy of the table should keep.
pub struct FileShape {
    pub largest_file_bytes: u64,
    /// The rows and bytes of the largest row group.
    pub group_rows: u64,
    pub group_bytes: u64,
}

/// Wraps `create` in settings that make it write one file per input file, with row groups of the current size.
pub fn file_by_file(create: String, shape: &FileShape, platform: Platform) -> Vec<String> {
    // Each task reads exactly one whole file when the cost of opening a file equals the most that a task may read.
    let task_bytes = || shape.largest_file_bytes.to_string();
    // Spark 4.0's Parquet writer has no limit on a row group's rows yet.
    let group_size = match platform.delta_release() >= Some((4, 1)) {
        true => ("parquet.block.row.count.limit", shape.group_rows.to_string()),
        false => ("parquet.block.size", shape.group_bytes.to_string()),
    };
    let settings = [
        ("spark.sql.files.maxPartitionBytes", task_bytes()),
        ("spark.sql.files.openCostInBytes", task_bytes()),
        group_size,
    ];
    with_settings(&settings, vec![create])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn row_groups_are_cut_by_rows_only_where_the_writer_can() {
        let shape = FileShape { largest_file_bytes: 900, group_rows: 7, group_bytes: 300 };
        let setting = |platform| file_by_file(String::new(), &shape, platform).remove(2);
        assert_eq!(setting(Platform::Delta41), "SET parquet.block.row.count.limit = 7");
        assert_eq!(setting(Platform::Delta40), "SET parquet.block.size = 300");
    }
}
