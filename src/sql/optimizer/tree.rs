//! Builds and takes apart conditions in Catalyst's form, where AND and OR have two operands.

use crate::model::{Span, Type, Value};
use crate::sql::comparison::Comparison;
use crate::sql::expr::{Expr, ExprKind};

pub fn condition<const N: usize>(kind: ExprKind, operands: [Expr; N]) -> Expr {
    let span = operands.first().map_or(Span::default(), |first| first.span);
    Expr { kind, operands: operands.into(), ty: Type::Boolean, span }
}

pub fn truth(truth: Option<bool>) -> Expr {
    Expr::literal(truth.map(Value::boolean), Type::Boolean, Span::default())
}

/// `Some(None)` for the literal NULL.
pub fn truth_of(expr: &Expr) -> Option<Option<bool>> {
    expr.as_literal().map(|value| value.as_ref().map(|value| *value == Value::boolean(true)))
}

pub fn not(expr: Expr) -> Expr {
    condition(ExprKind::Not, [expr])
}

pub fn is_null(expr: Expr) -> Expr {
    condition(ExprKind::IsNull, [expr])
}

pub fn is_not_null(expr: Expr) -> Expr {
    not(is_null(expr))
}

pub fn compare(subject: &Expr, comparison: Comparison, value: Value<'static>) -> Expr {
    condition(ExprKind::Compare(comparison), [subject.clone(), Expr::literal(Some(value), subject.ty, subject.span)])
}

/// Nests a chain of AND or OR as a balanced tree, as Spark's parser does.
pub fn balanced(kind: &ExprKind, mut operands: Vec<Expr>) -> Expr {
    if operands.len() < 2 {
        return operands.pop().unwrap_or_else(|| truth(Some(*kind == ExprKind::And)));
    }
    let right = operands.split_off(operands.len().div_ceil(2));
    condition(kind.clone(), [balanced(kind, operands), balanced(kind, right)])
}

/// The operands of a tree of `kind`.
pub fn split<'a>(expr: &'a Expr, kind: &ExprKind) -> Vec<&'a Expr> {
    if expr.kind == *kind {
        expr.operands.iter().flat_map(|operand| split(operand, kind)).collect()
    } else {
        vec![expr]
    }
}

/// The strongest condition that `expr` implies and that is made of `allowed` parts.
pub fn implied(expr: &Expr, allowed: &dyn Fn(&Expr) -> bool) -> Option<Expr> {
    let sides = || expr.operands.iter().map(|operand| implied(operand, allowed));
    let kept: Vec<Expr> = match expr.kind {
        ExprKind::And => sides().flatten().collect(),
        ExprKind::Or => sides().collect::<Option<_>>()?,
        _ => return allowed(expr).then(|| expr.clone()),
    };
    (!kept.is_empty()).then(|| balanced(&expr.kind, kept))
}

/// Copies `expr`, replacing each outermost part for which `change` returns a value.
pub fn replaced(expr: &Expr, change: &dyn Fn(&Expr) -> Option<Expr>) -> Expr {
    change(expr).unwrap_or_else(|| Expr {
        kind: expr.kind.clone(),
        operands: expr.operands.iter().map(|operand| replaced(operand, change)).collect(),
        ..*expr
    })
}

/// Splits a comparison with a constant, mirrored if needed so that the constant is on the right.
pub fn with_constant(expr: &Expr) -> Option<(&Expr, Comparison, &Value<'static>)> {
    let (ExprKind::Compare(comparison), [left, right]) = (&expr.kind, &expr.operands[..]) else { return None };
    match right.as_constant() {
        Some(value) => Some((left, *comparison, value)),
        None => Some((right, comparison.mirrored(), left.as_constant()?)),
    }
}
