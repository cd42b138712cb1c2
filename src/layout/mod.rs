//! A table's rows and a layout to simulated files, which are [`Zones`](crate::model::Zones) like any other;
//! and advice on which layout to take.

mod advice;
mod sampling;
mod simulation;
mod thresholds;

pub use advice::{
    Advice, CostModel, LayoutOutcome, PartitionCheck, Recommendation, WeightedQuery, candidates, is_advisable,
    split_queries, verdict,
};
pub use sampling::{Days, KeyFacts, Scale};
pub use simulation::{
    Appends, Basis, Candidate, CompactionSizes, FileLimit, LayoutWarning, MOST_DELETED_SHARE, Partitions, Profile,
    QueryReads, SimulatedLayout, SimulationCache, Simulator, Tile, WriteOptions, bins, clustered_order,
};
pub use thresholds::{DEFAULT_OPEN_COST_BYTES, DEFAULT_ROW_GROUP_BYTES, LEAST_PARTITION_BYTES, SMALL_FILE_BYTES};
