//! Distributes rows to the files of a layout, and works out what each query would read.

mod arrange_rows;
mod arrangement;
mod bounds;
mod compaction;
mod curves;
mod from_rows;
mod from_statistics;
mod partitioning;
mod profile;
mod raw_z_order;
mod reads;
mod simulated_layout;
mod simulated_table;
mod simulator;
mod sizes;
mod whole_table;
mod widening;
mod write_options;

pub use arrange_rows::ArrangeRows;
pub use arrangement::{Arrangement, CutSizes};
pub use compaction::{Candidate, CompactionSizes, MOST_DELETED_SHARE, bins};
pub use curves::clustered_order;
pub use profile::{LayoutWarning, Partitions, Profile, Tile};
pub use reads::QueryReads;
pub use simulated_layout::SimulatedLayout;
pub use simulated_table::Basis;
pub use simulator::{SimulationCache, Simulator};
pub use sizes::StorageStyle;
pub use write_options::{Appends, FileLimit, WriteOptions};
