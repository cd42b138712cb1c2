//! The rewrites of Spark's optimizer, Catalyst, that decide which filters each scan gets.

pub(super) mod casts;
mod catalyst;
mod conditions;
mod constraints;
mod decorrelation;
mod expressions;
pub mod inference;
mod join_order;
mod pruning;
mod pushdown;
pub mod tree;

pub use catalyst::{Catalyst, OptimizedSubquery};
pub use expressions::Optimizer;
pub use pruning::prune;
pub use pushdown::Pushing;
