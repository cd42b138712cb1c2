//! Holds the catalog of open tables, and turns each request into a report.

mod catalog;
mod context;
mod dispatch;
mod hearing;
mod layouts;
mod listing;
mod open_table;
mod opening;
mod scan_result;
mod script;
mod sheets;
mod skipping;
mod upkeep;

pub use context::Context;
pub use dispatch::Workbench;
