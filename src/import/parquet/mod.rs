//! One Parquet file: its footer, its statistics and indexes, and its rows.

mod batches;
mod claims;
mod fields;
mod footer;
mod indexes;
mod julian;
mod outline;
mod statistics;
mod stored;
mod tails;
mod thrift;
mod writer;
pub mod writing;

pub use batches::{Batches, Wanted};
pub use fields::{Field, Lookup};
pub use footer::Footer;
pub use indexes::{Chunk, page_sizes};
pub use tails::{LFS_POINTER, read_footers};
