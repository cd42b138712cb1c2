//! Skipmap's engine and the protocol that the page speaks to it. Only `host` touches the browser.

pub mod chart;
pub mod health;
pub mod hints;
pub mod history;
pub mod host;
pub mod import;
pub mod layout;
pub mod model;
pub mod platform;
pub mod predicate;
pub mod protocol;
pub mod prune;
pub mod samples;
pub mod scan;
pub mod source;
pub mod spark;
pub mod workbench;
