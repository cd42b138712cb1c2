//! Recommends a layout for a workload.

mod recommendation;
mod workload;

pub use recommendation::{
    Advice, CostModel, LayoutOutcome, PartitionCheck, Recommendation, candidates, is_advisable, verdict,
};
pub use workload::{WeightedQuery, proposed, split_queries};
