//! What the user has chosen. Everything else on the page is derived from it, here or by the worker.

mod action;
mod choices;
mod reducer;
mod tables;
#[cfg(test)]
mod tests;

pub use action::PageAction;
pub use choices::{Origin, Screen, State, View};
