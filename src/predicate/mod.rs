//! Spark SQL text to a typed expression with source spans, and its value on a row.

mod bind;
mod built_ins;
mod calendar;
mod coerce;
mod editing;
mod expr;
mod function;
pub mod lexer;
mod library;
mod like;
mod literal;
mod nanoseconds;
mod parser;
mod respelling;
mod signature;
mod statement;
mod syntax;

pub use bind::{resolve_column, resolve_qualified};
pub use calendar::{Interval, Unit};
pub use editing::Slot;
pub use expr::{Expr, Kind, List, Opaque, Outcome, Unknown};
pub use function::Function;
pub use like::{Pattern, Simplified};
pub use literal::{quoted, to_sql};
pub use parser::{Clause, parse_clauses, parse_list};
pub use statement::{Form, LooseEnd, Reach, Statement, is_statement};
pub use syntax::{Comparison, Node, Syntax, passes_null_on};

use crate::model::time::TimeZone;
use crate::model::{Mistake, MistakeKind, Schema, Span, TableName, Type, Value, limits, shortened};

/// The settings that give a predicate its meaning.
#[derive(Clone, Debug)]
pub struct Session {
    pub zone: TimeZone,
    /// The instant that `current_date()` refers to, in microseconds.
    pub now: i64,
    pub assume_no_nan: bool,
    /// Set once the user has named the table.
    pub table_name: Option<TableName>,
}

impl Session {
    pub fn table_name<'a>(&'a self, schema: &'a Schema) -> &'a TableName {
        self.table_name.as_ref().unwrap_or(&schema.table_name)
    }
}

/// Reads an expression of any type.
pub fn parse_expression(text: &str, schema: &Schema, session: &Session) -> Result<Expr, Mistake> {
    let syntax = parser::parse_predicate(text, 0)?.ok_or(MistakeKind::EndsEarly.at(Span::default()))?;
    bind::Binder { schema, session, text }.bind(&syntax)
}

#[derive(Clone, Debug)]
pub struct Predicate {
    /// What was typed, then any conditions that were worked out from it.
    pub text: String,
    pub typed_length: usize,
    pub statement: Statement,
    pub expr: Expr,
    pub session: Session,
}

impl Predicate {
    /// Takes a condition, a whole query or a printed plan. Blank text is the predicate that every row matches.
    pub fn parse(typed: &str, schema: &Schema, session: Session) -> Result<Predicate, Mistake> {
        let read = Predicate::read(typed, schema, session);
        let is_plan = read.as_ref().is_ok_and(|predicate| matches!(predicate.statement.form, Form::Plan(_)));
        if is_plan
            || read.as_ref().is_err_and(|it| matches!(it.kind, MistakeKind::TooLong | MistakeKind::PlanTruncated))
        {
            return read;
        }
        respelling::misleading(typed, schema).map_or(Ok(()), Err)?;
        read.map_err(|mistake| respelling::improved(mistake, typed, schema))
    }

    fn read(typed: &str, schema: &Schema, session: Session) -> Result<Predicate, Mistake> {
        if typed.len() as u64 > limits::TYPED_BYTES {
            return Err(MistakeKind::TooLong.at(Span::default()));
        }
        let mut text = typed.to_owned();
        let (syntax, mut statement) = statement::read(&mut text, schema, &session)?;
        let expr = match syntax {
            Some(syntax) => bind::Binder { schema, session: &session, text: &text }.condition(&syntax)?,
            None => Expr::literal(Some(Value::boolean(true)), Type::Boolean, Span::default()),
        };
        // A reader needs the predicate's columns too.
        statement.selected.iter_mut().for_each(|selected| selected.extend(expr.columns()));
        if statement.loose_ends.is_empty() {
            // Spark folds a constant, and answers `_metadata` for each file, whatever the function.
            let is_unknown_constant = |part: &&Expr| matches!(part.kind, Kind::Opaque(_)) && part.columns().is_empty();
            let constant = expr.walk().find(is_unknown_constant);
            statement
                .loose_ends
                .extend(constant.map(|part| LooseEnd::Uncomputable(shortened(part.span.of(&text), 60))));
        }
        Ok(Predicate { text, typed_length: typed.len(), statement, expr, session })
    }

    /// The conditions that it joins with AND, as they are written.
    pub fn conjuncts(&self) -> &[Expr] {
        let is_between = self.expr.operands.iter().all(|operand| operand.span == self.expr.operands[0].span);
        if self.expr.kind == Kind::And && !is_between { &self.expr.operands } else { std::slice::from_ref(&self.expr) }
    }

    /// The expression to test on each row.
    pub fn on_rows(&self, schema: &Schema) -> Expr {
        nanoseconds::on_rows(&self.expr, schema)
    }

    pub fn is_blank(&self) -> bool {
        self.expr.span == Span::default()
    }
}
