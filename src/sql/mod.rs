//! Parses Spark SQL into a typed expression with source spans, and evaluates it on a row.

mod bind;
mod built_ins;
mod calendar;
mod coerce;
mod editing;
mod evaluation;
mod expr;
mod function;
mod layout;
pub mod lexer;
mod library;
mod like;
mod literal;
mod nanoseconds;
mod parser;
mod predicate;
mod respelling;
mod session;
mod signature;
mod statement;
mod syntax;

pub use bind::{parse_expression, resolve_qualified};
pub use calendar::{Interval, TimeUnit};
pub use editing::ConditionSlot;
pub use expr::{EvalResult, Expr, ExprKind, InList, Opaque, Unknown};
pub use function::Function;
pub use layout::{
    KEYED_CLAUSES, KEYLESS_CLAUSES, Layout, MOST_CLUSTERING_KEYS, PartitionKey, SortOrder, Transform, clause,
    comma_separated, toggled, transformed_keys,
};
pub use lexer::{Token, TokenKind};
pub use like::{Pattern, Simplified};
pub use literal::{quoted, to_sql};
pub use parser::parse_list;
pub use predicate::Predicate;
pub use session::Session;
pub use statement::{Caveat, ConditionReach, StatementForm, is_statement};
pub use syntax::{Comparison, Node, passes_null_on};
