//! Reads plain Parquet tables: one file, or a folder with or without Hive partitions.

pub mod grouping;
mod partitions;
mod table;

pub use grouping::FileGroup;
pub use table::HiveTable;
