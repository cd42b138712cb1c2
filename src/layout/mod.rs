//! A table's rows and a layout to simulated files, which are [`Zones`](crate::model::Zones) like any other.

mod partitioning;
mod profile;
mod simulation;
mod sizes;

pub use partitioning::Partitioning;
pub use profile::{Partitions, Profile, Tile, Warning};
pub use simulation::{FileLimit, Simulation};

/// What `OPTIMIZE` aims for in open-source Delta.
pub const DEFAULT_TARGET_FILE_BYTES: u64 = 1 << 30;
/// Spark reads in splits of 128 MiB; a file under a quarter of that costs more to open than it saves.
pub const SMALL_FILE_BYTES: u64 = 32 << 20;
/// The least that Delta's guidance wants a partition to hold.
pub const LEAST_PARTITION_BYTES: u64 = 1 << 30;
/// The most partitions that are simulated. Far fewer are already too many.
pub const MOST_PARTITIONS: usize = 1_000_000;
