//! Reads one Parquet file's footer, statistics, indexes and rows, and writes flat Parquet files.

mod batches;
mod fetch;
mod fields;
mod footer;
mod footer_index;
mod header;
mod indexes;
mod julian;
mod plain_encoding;
mod size_checks;
mod statistics;
mod thrift;
mod writer;
pub mod writing;

pub use batches::{Projection, ROWS_PER_BATCH, RowGroupData, TextArrays};
pub use fetch::{LFS_POINTER, each_footer, read_footers};
pub use fields::{Field, Lookup};
pub use footer::Footer;
pub use footer_index::SkimFooter;
pub use header::FileHeader;
pub use indexes::{Chunk, page_sizes};
pub use writing::FlatColumn;
