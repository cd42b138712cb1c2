//! Compares timestamps in nanoseconds where a column stores them. Everywhere else timestamps are microseconds.

use super::expr::{Expr, ExprKind};
use super::function::Function;
use crate::model::{ColumnId, Schema, Type, Value, extra_nanoseconds_of};

const NANOSECONDS: Type = Type::Decimal { precision: 38, scale: 0 };

/// The nanosecond column whose last three digits carry through to the value of `expr`, if any.
fn precise_column(expr: &Expr, schema: &Schema) -> Option<ColumnId> {
    match &expr.kind {
        ExprKind::Column(column) => schema[*column].has_nanoseconds.then_some(*column),
        ExprKind::Call(Function::Cast | Function::Shift(_)) if expr.ty.is_timestamp() => {
            precise_column(&expr.operands[0], schema)
        }
        ExprKind::Coalesce | ExprKind::Case if expr.ty.is_timestamp() => {
            expr.operands.iter().find_map(|operand| precise_column(operand, schema))
        }
        _ => None,
    }
}

fn number(kind: ExprKind, operands: Vec<Expr>, like: &Expr) -> Expr {
    Expr { kind, operands, ty: NANOSECONDS, span: like.span }
}

fn in_nanoseconds(timestamp: Expr, extra: i64) -> Expr {
    match timestamp.as_literal() {
        Some(micros) => {
            let nanos = micros.as_ref().and_then(Value::as_number).map(|micros| micros * 1000 + i128::from(extra));
            Expr::literal(nanos.map(Value::Number), NANOSECONDS, timestamp.span)
        }
        None => number(ExprKind::Call(Function::Nanoseconds), vec![timestamp.clone()], &timestamp),
    }
}

/// Converts compared operands to nanoseconds if a literal has `extra` nanoseconds and a column stores nanoseconds.
pub fn keeping_digits(operands: Vec<Expr>, extra: &[i64], schema: &Schema) -> Vec<Expr> {
    let needs_them = extra.iter().any(|extra| *extra > 0)
        && operands.iter().any(|operand| precise_column(operand, schema).is_some());
    if !needs_them {
        return operands;
    }
    operands.into_iter().zip(extra).map(|(operand, extra)| in_nanoseconds(operand, *extra)).collect()
}

/// Rewrites `expr` for testing on rows, which hold each timestamp's extra nanoseconds in a separate column.
pub fn on_rows(expr: &Expr, schema: &Schema) -> Expr {
    let operands = expr.operands.iter().map(|operand| on_rows(operand, schema)).collect();
    let mut expr = Expr { kind: expr.kind.clone(), operands, ..*expr };
    let is_precise = expr.operands.iter().any(|operand| precise_column(operand, schema).is_some());
    match &expr.kind {
        ExprKind::Call(Function::Nanoseconds) => return with_extra(expr, schema),
        ExprKind::Compare(_) if is_precise => {}
        ExprKind::In(list) if is_precise => {
            let in_nanos = |value: &Option<Value>| Some(Value::Number(value.as_ref()?.as_number()? * 1000));
            expr.kind = ExprKind::is_in(list.written.iter().map(in_nanos));
        }
        _ => return expr,
    }
    expr.operands = expr.operands.into_iter().map(|operand| with_extra(in_nanoseconds(operand, 0), schema)).collect();
    expr
}

fn with_extra(whole: Expr, schema: &Schema) -> Expr {
    let Some(column) = whole.operands.first().and_then(|timestamp| precise_column(timestamp, schema)) else {
        return whole;
    };
    // A COALESCE or CASE over timestamps becomes the same expression over their nanoseconds.
    if let Some(choice) = whole.operands.first().filter(|it| matches!(it.kind, ExprKind::Coalesce | ExprKind::Case)) {
        let precise = |operand: &Expr| match operand.ty.is_timestamp() {
            true => with_extra(in_nanoseconds(operand.clone(), 0), schema),
            false => operand.clone(),
        };
        return number(choice.kind.clone(), choice.operands.iter().map(precise).collect(), &whole);
    }
    // A file that stores the column in microseconds has no extra nanoseconds, so they default to 0.
    let parts = [ExprKind::Column(extra_nanoseconds_of(column)), ExprKind::Literal(Some(Value::Number(0)))];
    let extra = number(ExprKind::Coalesce, parts.map(|kind| number(kind, Vec::new(), &whole)).into(), &whole);
    number(ExprKind::Call(Function::Add), vec![whole.clone(), extra], &whole)
}
