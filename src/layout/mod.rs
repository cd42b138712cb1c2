//! Simulates a table under another layout, and recommends a layout for a workload. Simulated files are
//! [`ContainerStats`](crate::model::ContainerStats), like real ones.

mod advice;
mod sampling;
mod simulation;
mod thresholds;

pub use advice::{
    Advice, CostModel, GainSources, LayoutOutcome, PartitionCheck, Recommendation, Reservation, RunTotals, Search,
    WeightedQuery, is_advisable, representatives, verdict,
};
pub use sampling::{Days, KeyFacts, Scale, ScaledSample};
pub use simulation::{
    Appends, ArrangeRows, Basis, Candidate, CompactionSizes, FileLimit, LayoutWarning, MOST_DELETED_SHARE, Partitions,
    Profile, QueryReads, SimulatedLayout, SimulationCache, Simulator, Tile, WriteOptions, bins, clustered_order,
};
pub use thresholds::{
    DEFAULT_OPEN_COST_BYTES, FEWEST_USUAL_FILES, FILE_SIZES, LEAST_PARTITION_BYTES, LEAST_SAVING, SMALL_FILE_BYTES,
};
