//! Reduces a whole `SELECT` or a pasted plan to the conditions that reach the open table.

mod joins;
mod physical;
mod printed;
mod scope;
mod summary;

use super::built_ins;
use super::parser::{self, is_select};
use super::session::Session;
use super::syntax::{Node, SUBQUERY, Syntax};
use crate::model::{ParseError, Schema, Span};
use summary::append;

pub use summary::{Caveat, ConditionReach, Statement, StatementForm};

/// Whether `text` is a whole query or a plan, rather than only a condition.
pub fn is_statement(text: &str) -> bool {
    physical::is_plan(text) || is_select(text)
}

/// Conditions that the user did not write are added to the end of `text`, so that they too have a span.
pub fn read(text: &mut String, schema: &Schema, session: &Session) -> Result<(Option<Syntax>, Statement), ParseError> {
    let (conditions, mut statement) = if physical::is_plan(text) {
        let (sql, statement) = physical::read(text, schema, session)?;
        (Vec::from_iter(append(text, &sql)), statement)
    } else if is_select(text) {
        joins::read(text, schema, session.table_name(schema))?
    } else {
        (Vec::from_iter(parser::parse_predicate(text, 0)?), Statement::default())
    };
    if !matches!(statement.form, StatementForm::Plan(_)) {
        for condition in &conditions {
            statement.caveats.extend(built_ins::check_calls(condition, text)?.into_iter().map(Caveat::OwnFunction));
        }
    }
    statement.caveats.extend(schema.has_unreadable_files.then_some(Caveat::UnreadableFiles));
    let has_subquery = |part: &Syntax| matches!(&part.node, Node::Call(name, _) if name == SUBQUERY);
    statement.caveats.extend(conditions.iter().flat_map(Syntax::walk).any(has_subquery).then_some(Caveat::Subquery));
    let syntax = match <[Syntax; 1]>::try_from(conditions) {
        Ok([only]) => Some(only),
        Err(all) => (!all.is_empty()).then(|| Node::And(all).at(Span { start: 0, end: text.len() })),
    };
    Ok((syntax, statement))
}
