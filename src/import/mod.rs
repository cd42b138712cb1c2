//! Files to a [`Table`]. Every quirk of a format ends here: what leaves is proven, or marked as unknown.

mod cells;
mod contract;
mod cross_check;
mod delta;
mod discover;
mod export;
mod folder;
mod grouping;
mod hive;
pub mod parquet;
mod paths;
mod rows;
mod spark_schema;
mod table;
mod unpack;

pub use contract::{Commit, Versions};
pub use delta::{PathMatch, Setup, ledger, matches, skeleton};
pub use discover::{TableSource, discover};
pub use export::{Counted, Export, ExportFacts};
pub use rows::{Portion, Rows};
pub use table::Table;
