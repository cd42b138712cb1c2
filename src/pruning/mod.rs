//! Decides from a container's statistics whether to skip it, and gives the reason. It knows no file format.

mod condition;
mod equivalence;
mod explain;
mod filter;
mod generated;
mod monotonic;
mod plan;
mod projection;
mod rows;
mod value_set;

pub use condition::{Condition, ConditionTest, OnlyColumns, PruneReason, PruningStatistics, ValueIndex};
pub use equivalence::{CONTAINERS_PER_BATCH, Equivalence};
pub use explain::ConditionTrace;
pub use filter::{Filter, values_for};
pub use monotonic::{CLOCK_CHANGE_MARGIN, rising_column};
pub use plan::{PruningPlan, RequiredStats, Stage, StageFilters};
pub use projection::project;
pub use rows::RowRanges;
pub use value_set::{Cut, ValueSet};
