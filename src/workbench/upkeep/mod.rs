//! The Table and History views' requests.

mod cache;
mod health;
mod history;

pub use cache::Upkeep;
pub use health::footer;
