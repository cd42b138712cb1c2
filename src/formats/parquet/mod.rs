//! One Parquet file: its footer, its statistics and indexes, and its rows.

mod batches;
mod fetch;
mod fields;
mod footer;
mod footer_index;
mod indexes;
mod julian;
mod plain_encoding;
mod size_checks;
mod statistics;
mod thrift;
mod writer;
pub mod writing;

pub use batches::Projection;
pub use fetch::{LFS_POINTER, read_footers};
pub use fields::{Field, Lookup};
pub use footer::Footer;
pub use indexes::{Chunk, page_sizes};
pub use writing::FlatColumn;
