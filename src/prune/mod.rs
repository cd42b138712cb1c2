//! The evaluator: evidence in, verdict and reason out. It knows no file format.

mod condition;
mod explain;
mod filter;
mod generated;
mod image;
mod plan;
mod rows;
mod value_set;

pub use condition::{Condition, Evidence, Members, Only, Ruling, Test};
pub use explain::Finding;
pub use filter::{Filter, values_for};
pub use image::{CLOCK_CHANGE_MARGIN, rising_column};
pub use plan::{Needs, Pass, Plan, Stage};
pub use rows::RowRanges;
pub use value_set::{Cut, ValueSet};
