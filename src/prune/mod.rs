//! The evaluator: evidence in, verdict and reason out. It knows no file format.

mod condition;
mod explain;
mod generated;
mod image;
mod plan;
mod rows;
mod value_set;

pub use condition::{Condition, Evidence, Members, Only, Ruling, Test};
pub use explain::Finding;
pub use plan::{Filter, Plan};
pub use rows::RowRanges;
pub use value_set::{Cut, ValueSet};
