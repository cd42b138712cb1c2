//! A condition, a query or a printed plan, parsed and bound to one table.

use super::bind::Binder;
use super::expr::{Expr, ExprKind};
use super::session::Session;
use super::statement::{self, Caveat, Statement, StatementForm};
use super::{nanoseconds, respelling};
use crate::model::{ParseError, ParseErrorKind, Schema, Span, Type, Value, limits, shortened};

#[derive(Clone, Debug)]
pub struct Predicate {
    /// The text that the user typed, followed by any conditions that were derived from it.
    pub text: String,
    pub typed_length: usize,
    pub statement: Statement,
    pub expr: Expr,
    pub session: Session,
}

impl Predicate {
    /// Takes a condition, a whole query or a printed plan. Blank text is the predicate that every row matches.
    pub fn parse(typed: &str, schema: &Schema, session: Session) -> Result<Predicate, ParseError> {
        let read = Predicate::read(typed, schema, session);
        let is_plan = read.as_ref().is_ok_and(|predicate| matches!(predicate.statement.form, StatementForm::Plan(_)));
        if is_plan
            || read.as_ref().is_err_and(|it| matches!(it.kind, ParseErrorKind::TooLong | ParseErrorKind::PlanTruncated))
        {
            return read;
        }
        respelling::misleading(typed, schema).map_or(Ok(()), Err)?;
        read.map_err(|parse_error| respelling::improved(parse_error, typed, schema))
    }

    pub(super) fn read(typed: &str, schema: &Schema, session: Session) -> Result<Predicate, ParseError> {
        if typed.len() as u64 > limits::TYPED_BYTES {
            return Err(ParseErrorKind::TooLong.at(Span::default()));
        }
        let mut text = typed.to_owned();
        let (syntax, mut statement) = statement::read(&mut text, schema, &session)?;
        let expr = match syntax {
            Some(syntax) => Binder { schema, session: &session, text: &text }.condition(&syntax)?,
            None => Expr::literal(Some(Value::boolean(true)), Type::Boolean, Span::default()),
        };
        // A reader needs the predicate's columns too.
        statement.selected.iter_mut().for_each(|selected| selected.extend(expr.columns()));
        if statement.caveats.is_empty() {
            // Spark folds constants and evaluates `_metadata` per file, even through functions not modelled here.
            let is_unknown_constant =
                |part: &&Expr| matches!(part.kind, ExprKind::Opaque(_)) && part.columns().is_empty();
            let constant = expr.walk().find(is_unknown_constant);
            statement.caveats.extend(constant.map(|part| Caveat::Uncomputable(shortened(part.span.of(&text), 60))));
        }
        Ok(Predicate { text, typed_length: typed.len(), statement, expr, session })
    }

    /// The predicate's top-level AND operands, as they are written.
    pub fn conjuncts(&self) -> &[Expr] {
        let is_between = self.expr.operands.iter().all(|operand| operand.span == self.expr.operands[0].span);
        if self.expr.kind == ExprKind::And && !is_between {
            &self.expr.operands
        } else {
            std::slice::from_ref(&self.expr)
        }
    }

    /// The expression to test on each row.
    pub fn on_rows(&self, schema: &Schema) -> Expr {
        nanoseconds::on_rows(&self.expr, schema)
    }

    pub fn is_blank(&self) -> bool {
        self.expr.span == Span::default()
    }
}
