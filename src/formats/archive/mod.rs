//! Opens zip files, and the archive that the notebook cell exports.

mod export;
mod unpack;

pub use export::{Export, ExportFacts, PartitionCounts};
pub use unpack::unpack;
