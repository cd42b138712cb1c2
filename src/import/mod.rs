//! Files to a [`Table`]. Every quirk of a format ends here: what leaves is proven, or marked as unknown.

mod cells;
mod cross_check;
mod delta;
mod discover;
mod export;
mod folder;
mod hive;
mod opening;
pub mod parquet;
mod rows;
mod spark_schema;
mod table;
mod unpack;
mod upkeep;
mod whereabouts;

pub use delta::{Commit, DeltaFacts, Setup, ledger};
pub use export::{Counted, Export, ExportFacts};
pub use opening::Choice;
pub use rows::{Portion, Rows};
pub use table::Table;
pub use whereabouts::skeleton;
