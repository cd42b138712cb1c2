//! The Delta log: which files are live at a version, and what is recorded of each.

mod actions;
mod checkpoint;
mod deletion_vector;
mod features;
mod file_bounds;
pub mod ledger;
mod listing;
mod members;
mod replay;
mod schema;
mod setup;
mod snapshot;
mod statistics;

pub use actions::parse as parse_lines;
pub use listing::{Log, is_log_file};
pub use setup::Setup;
pub use snapshot::{Commit, DeltaFacts, Snapshot};
