//! Spark SQL text to a typed expression with source spans, and its value on a row.

mod bind;
mod calendar;
mod coerce;
mod expr;
mod function;
pub mod lexer;
mod like;
mod literal;
mod parser;
mod signature;
mod syntax;

pub use bind::resolve_column;
pub use calendar::Unit;
pub use expr::{Expr, Kind, Outcome, Unknown};
pub use function::Function;
pub use like::Pattern;
pub use literal::to_sql;
pub use parser::parse_list;
pub use syntax::{Comparison, Node, Syntax};

use crate::model::time::TimeZone;
use crate::model::{ColumnId, Mistake, MistakeKind, Schema, Span, Type, Value};

/// The settings that give a predicate its meaning.
#[derive(Clone, Debug)]
pub struct Session {
    pub zone: TimeZone,
    /// The instant that `current_date()` refers to, in microseconds.
    pub now: i64,
    pub assume_no_nan: bool,
}

/// Reads an expression of any type.
pub fn parse_expression(text: &str, schema: &Schema, session: &Session) -> Result<Expr, Mistake> {
    let syntax = parser::parse_predicate(text)?.ok_or(MistakeKind::EndsEarly.at(Span::default()))?;
    bind::Binder { schema, session, text }.bind(&syntax)
}

#[derive(Clone, Debug)]
pub struct Predicate {
    pub text: String,
    pub expr: Expr,
    pub session: Session,
}

impl Predicate {
    /// Blank text is the predicate that every row matches.
    pub fn parse(text: &str, schema: &Schema, session: Session) -> Result<Predicate, Mistake> {
        let expr = match parser::parse_predicate(text)? {
            Some(syntax) => bind::Binder { schema, session: &session, text }.condition(&syntax)?,
            None => Expr::literal(Some(Value::boolean(true)), Type::Boolean, Span::default()),
        };
        Ok(Predicate { text: text.to_owned(), expr, session })
    }

    /// The text without its conditions on `column` alone, ready for ` AND …` to follow.
    pub fn without(&self, column: ColumnId) -> String {
        let whole = std::slice::from_ref(&self.expr);
        let conjuncts = if self.expr.kind == Kind::And { &self.expr.operands } else { whole };
        let mut kept: Vec<&Expr> =
            conjuncts.iter().filter(|part| part.columns().iter().any(|other| *other != column)).collect();
        // The two halves of a BETWEEN share its text.
        kept.dedup_by_key(|part| part.span);
        let text = |part: &Expr| match part.span.of(&self.text) {
            text if *part == self.expr && part.kind == Kind::Or => format!("({text})"),
            text => text.to_owned(),
        };
        kept.into_iter().map(text).collect::<Vec<_>>().join(" AND ")
    }

    pub fn is_blank(&self) -> bool {
        self.expr.span == Span::default()
    }
}
