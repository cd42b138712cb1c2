//! The Delta log: which files are live at a version, and what is recorded of each.

mod actions;
mod checkpoint;
mod deletion_vector;
mod features;
mod file_bounds;
pub mod ledger;
mod listing;
mod matching;
mod members;
mod reconcile;
mod replay;
mod schema;
mod setup;
mod snapshot;
mod statistics;
mod table;

pub use actions::parse as parse_lines;
pub use listing::{LOG_FOLDER, find_logs};
pub use matching::{PathMatch, matches, skeleton};
pub use setup::Setup;
pub use table::DeltaTable;
