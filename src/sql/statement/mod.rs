//! Reduces a condition, some statements or a pasted plan to the scans of each open table.

mod collect;
mod dynamic;
mod execution;
mod matching;
mod parsed;
mod physical;
mod planned;
mod printed;
mod ranking;
mod read;
mod scan;
mod writes;

pub use dynamic::SizeEstimate;
pub use execution::{Execution, RowSet};
pub use matching::TableMatch;
pub use parsed::{Statement, StatementForm};
pub use read::is_statement;
pub use scan::{ConditionReach, DynamicFilter, FilteringJoin, TableScan};
pub use writes::{MergeCondition, TableWrite};
