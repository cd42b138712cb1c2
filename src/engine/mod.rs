//! Holds the catalog of open tables, and turns each request into a report.

mod catalog;
mod context;
mod csv_tables;
mod dispatch;
mod layouts;
mod listing;
mod maintenance;
mod open_table;
mod opening;
mod scan_result;
mod script;
mod skipping;
mod workload_evaluation;

pub use context::Context;
pub use dispatch::Engine;
