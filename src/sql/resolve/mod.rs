//! Resolves the names in a text's statements, and builds their logical plans.

mod dml;
mod except;
mod expressions;
mod joins;
mod names;
mod pipes;
mod queries;
mod scope;
mod script;
mod select;
mod select_list;
mod state;
mod statements;
mod tables;

pub use dml::{Dml, DmlOperation, MergeClauses};
pub use script::apply_settings;
pub use state::Resolver;
pub use statements::ResolvedText;
