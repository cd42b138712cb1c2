//! Reads files into a [`Table`]. Format quirks are handled here: each statistic comes out proven or marked unknown.

mod archive;
mod cells;
mod contract;
mod cross_check;
mod decoded_rows;
mod delta;
mod discover;
mod footer_cache;
mod hive;
pub mod iceberg;
pub mod parquet;
mod paths;
mod row_decoding;
mod row_filter;
mod row_group_bounds;
mod rows;
mod spark_schema;
mod table;
mod table_names;
mod table_statistics;

pub use archive::{ExportFacts, PartitionCounts, unpack};
pub use cells::Cells;
pub use contract::{LoggedCommit, Manifests, VersionAsOf, VersionRef, Versions};
pub use delta::{
    CheckpointAdds, CheckpointBounds, CommitInfo, FileRole, LOG_FOLDER, LogHistory, LoggedFile, LoggedFileId,
    ParseCommits, PathMatch, TableConfiguration, Version, VersionIndex, is_absolute, matches,
};
pub use discover::{TableSource, discover};
pub use parquet::{Chunk, FlatColumn, Footer, page_sizes};
pub use paths::{above_partitions, is_side_file, last_name, split_name};
pub use row_decoding::DecodeRows;
pub use rows::{FileSlice, Rows};
pub use table::{MetadataChoices, Table};
pub use table_names::name_by_folder;
pub use table_statistics::FooterUse;
