//! One Parquet file: its footer, its statistics and indexes, and its rows.

mod batches;
mod claims;
mod fields;
mod footer;
mod indexes;
mod julian;
mod statistics;
mod stored;
mod thrift;
mod writer;
pub mod writing;

pub use batches::Batches;
pub use fields::Lookup;
pub use footer::{Footer, LFS_POINTER, read_footers};
pub use indexes::{Chunk, page_sizes};
