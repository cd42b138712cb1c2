//! Reads files into a [`Table`]. Format quirks are handled here: each statistic comes out proven or marked unknown.

mod archive;
mod cells;
mod contract;
mod cross_check;
mod delta;
mod discover;
mod hive;
pub mod parquet;
mod paths;
mod rows;
mod spark_schema;
mod table;
mod table_names;

pub use archive::{ExportFacts, PartitionCounts};
pub use contract::Versions;
pub use delta::{
    FileRole, LogHistory, LoggedFile, LoggedFileId, PathMatch, TableConfiguration, Version, VersionIndex, is_absolute,
    matches,
};
pub use discover::{TableSource, discover};
pub use parquet::{Chunk, FlatColumn, Footer, page_sizes};
pub use rows::{FileSlice, Rows};
pub use table::Table;
