//! Whole statements and pasted plans, on a small lakehouse.

mod as_written;
mod coercion;
mod errors;
mod plans;
mod pushdown;
mod run_time;
mod scans;
mod shop;
mod soundness;
