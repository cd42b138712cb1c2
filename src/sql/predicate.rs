//! The filter of one scan, bound to its table.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::caveat::Caveat;
use super::comparison::Comparison;
use super::expr::{Expr, ExprKind, Opaque};
use super::optimizer::casts;
use super::optimizer::tree::{split, with_constant};
use super::session::Session;
use super::{built_ins, nanoseconds};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Schema, Span, Type, Value, shortened};

#[derive(Clone, Debug)]
pub struct Predicate {
    /// The text that the user typed, followed by any conditions that were derived from it.
    pub text: Rc<str>,
    pub typed_length: usize,
    /// The typed text is a printed plan, and the rest is this scan's filters as SQL.
    pub is_from_plan: bool,
    pub expr: Expr,
    /// The columns that the scan reads. `None` means all of them.
    pub selected: Option<Vec<ColumnId>>,
    pub caveats: Vec<Caveat>,
    pub session: Session,
}

/// The second of `n = 2 AND n = '33'`. Spark 3 sees such a contradiction only if it casts one constant late.
fn second_equality(expr: &Expr) -> Option<&Expr> {
    let mut values = BTreeMap::new();
    split(expr, &ExprKind::And).into_iter().find(|part| match with_constant(part) {
        Some((subject, Comparison::Equal, value)) => {
            subject.as_column().is_some_and(|column| *values.entry(column).or_insert(value) != value)
        }
        _ => false,
    })
}

/// The equality in `n != 10.5 AND n IS NULL`. Spark rewrites it as a test for NULL, and may then see a contradiction.
fn impossible_equality<'a>(expr: &'a Expr, zone: &TimeZone) -> Option<&'a Expr> {
    let is_tested_for_null =
        |column: &Expr| expr.walk().any(|part| part.kind == ExprKind::IsNull && part.operands[0] == *column);
    expr.walk().find(|part| match with_constant(part) {
        Some((cast, Comparison::Equal, value)) => casts::unwrap(cast, Comparison::Equal, value, zone, |_| true)
            .is_some_and(|it| {
                it.kind == ExprKind::And
                    && it.operands[1].as_literal() == Some(&None)
                    && is_tested_for_null(&cast.operands[0])
            }),
        _ => false,
    })
}

impl Predicate {
    pub fn new(text: Rc<str>, expr: Expr, session: &Session) -> Predicate {
        let (typed_length, session) = (text.len(), session.clone());
        Predicate { text, typed_length, is_from_plan: false, expr, selected: None, caveats: Vec::new(), session }
    }

    /// The predicate that every row matches.
    pub fn blank(session: &Session) -> Predicate {
        Predicate::new(
            Rc::default(),
            Expr::literal(Some(Value::boolean(true)), Type::Boolean, Span::default()),
            session,
        )
    }

    /// Whether it reads a column whose values the session's time zone shifts.
    pub fn has_timestamps(&self, schema: &Schema) -> bool {
        self.expr.columns().iter().any(|column| schema[*column].ty == Type::Timestamp)
    }

    /// Adds the caveats that its own expression calls for.
    pub(super) fn note_unknown_parts(&mut self) {
        let sql = |part: &Expr| shortened(part.span.of(&self.text), 60);
        let own_function = self.expr.walk().find_map(|part| match &part.kind {
            ExprKind::Opaque(Opaque::Call(name)) if built_ins::is_user_defined(name) && !self.is_from_plan => {
                Some(name)
            }
            _ => None,
        });
        self.caveats.extend(own_function.cloned().map(Caveat::OwnFunction));
        if self.caveats.is_empty() {
            // Spark folds constants and evaluates `_metadata` per file, even through functions not modelled here.
            let constant =
                self.expr.walk().find(|part| matches!(part.kind, ExprKind::Opaque(_)) && part.columns().is_empty());
            self.caveats.extend(constant.map(|part| Caveat::Uncomputable(sql(part))));
        }
        let conditional = self.expr.walk().find(|part| part.kind == ExprKind::Case);
        let simplifiable = conditional
            .or_else(|| second_equality(&self.expr).filter(|_| self.session.rules.is_spark_3))
            .or_else(|| impossible_equality(&self.expr, &self.session.zone));
        self.caveats.extend(simplifiable.filter(|_| !self.is_from_plan).map(|part| Caveat::Simplifiable(sql(part))));
        let is_failed_cast = |part: &&Expr| {
            part.as_literal() == Some(&None)
                && part.ty != Type::Boolean
                && part.span.of(&self.text).starts_with(['\'', '"'])
        };
        let failed = self.expr.walk().find(is_failed_cast).filter(|_| self.session.rules.is_legacy);
        self.caveats.extend(failed.map(|part| Caveat::BecomesNull(sql(part), part.ty)));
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

    /// A predicate that every other row may match: this one is false, or one of its columns is NULL.
    pub fn opposite(&self, schema: &Schema) -> Predicate {
        let span = self.expr.span;
        let test = |kind, operands| Expr { kind, operands, ty: Type::Boolean, span };
        let column = |id| Expr { kind: ExprKind::Column(id), operands: Vec::new(), ty: schema[id].ty, span };
        let nulls = self.expr.columns().into_iter().map(|id| test(ExprKind::IsNull, vec![column(id)]));
        let either = [test(ExprKind::Not, vec![self.expr.clone()])].into_iter().chain(nulls).collect();
        Predicate { expr: test(ExprKind::Or, either), ..self.clone() }
    }

    pub fn is_blank(&self) -> bool {
        self.expr.span == Span::default()
    }
}
