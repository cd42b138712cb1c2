//! Holds the catalog of open tables, and turns each request into a report.

mod catalog;
mod checking;
mod context;
mod csv_tables;
mod dispatch;
mod dml;
mod dynamic_pruning;
mod layout_detail;
mod layout_search;
mod layouts;
mod listing;
mod maintenance;
mod open_table;
mod opening;
mod overview;
mod reviews;
mod run_time;
mod scan_result;
mod script;
mod skipping;
mod statement_result;
mod statement_rows;
mod subtasks;
mod time_travel;
mod warm_up;
mod workload_evaluation;
mod workload_state;
mod workload_view;

pub use context::Context;
pub use dispatch::Engine;
pub use subtasks::run_subtask;
pub use warm_up::warm_up;
