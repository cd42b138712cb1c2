//! The implicit casts of Spark 4, whose default is ANSI mode.

use super::bind::Binder;
use super::expr::{Expr, ExprKind};
use super::function::Function;
use super::literal;
use crate::model::{ParseError, ParseErrorKind, Type, Value, cast, shortened, time};

/// The type in which two values are compared. [`Type::Other`] if that comparison is not modelled.
pub fn common_type(a: Type, b: Type) -> Option<Type> {
    use Type::*;
    Some(match (a, b) {
        (Struct | Other, _) | (_, Struct | Other) => Other,
        (Void, other) | (other, Void) => other,
        _ if a == b => a,
        (String, other) | (other, String) if other.is_integer() => Long,
        (String, other) | (other, String) if other.is_number() => Double,
        (String, other) | (other, String) => other,
        (Float | Double, other) | (other, Float | Double) if other.is_number() => Double,
        // Past 38 digits Spark rounds one side, and releases differ in how.
        _ if a.is_number() && b.is_number() => a.wider(b).unwrap_or(Other),
        (Timestamp, other) | (other, Timestamp) if other.is_time() => Timestamp,
        _ if a.is_time() && b.is_time() => TimestampNtz,
        _ => return None,
    })
}

impl Binder<'_> {
    /// The type of `expr` for coercion with `other`. Beside a decimal, an integer literal counts only its own digits.
    pub fn type_beside(&self, expr: &Expr, other: Type) -> Type {
        let narrowest = || {
            let (written, _) = literal::number(expr.span.of(self.text).trim_matches(['(', ')', ' ']))?;
            literal::narrowest_decimal(written.as_number()?, 0)
        };
        if expr.ty.is_integer() && matches!(other, Type::Decimal { .. }) {
            narrowest().unwrap_or(expr.ty)
        } else {
            expr.ty
        }
    }

    /// An explicit cast, which also accepts special date strings such as `'today'` and `'epoch'`.
    pub fn written_cast(&self, expr: Expr, to: Type) -> Result<Expr, ParseError> {
        let (span, now) = (expr.span, self.session.now);
        let name =
            expr.as_constant().and_then(Value::as_text).filter(|_| to.is_time()).map(|name| name.trim().to_lowercase());
        let instant = |micros: i64| Expr::literal(Some(Value::Number(micros.into())), Type::Timestamp, span);
        let day = |later: i64| {
            let today = time::to_local(now, &self.session.zone).unwrap_or(now).div_euclid(time::DAY);
            Expr::literal(Some(Value::Number((today + later).into())), Type::Date, span)
        };
        let named = match name.as_deref() {
            Some("now") => instant(now),
            Some("yesterday") => day(-1),
            Some("today") => day(0),
            Some("tomorrow") => day(1),
            Some("epoch") if to == Type::Timestamp => instant(0),
            Some("epoch") => Expr::literal(Some(Value::Number(0)), Type::Date, span),
            _ => expr,
        };
        self.cast(named, to)
    }

    pub fn cast(&self, expr: Expr, to: Type) -> Result<Expr, ParseError> {
        let span = expr.span;
        if expr.ty == to {
            return Ok(expr);
        }
        if !cast::is_known(expr.ty, to) {
            return Ok(self.build(ExprKind::unknown_call("cast"), vec![expr], to, span));
        }
        let constant = expr.as_constant().is_some();
        let cast = self.build(ExprKind::Call(Function::Cast), vec![expr], to, span);
        if constant && cast.as_literal().is_none() {
            return Err(ParseErrorKind::NotA { text: shortened(span.of(self.text), 40), ty: to }.at(span));
        }
        Ok(cast)
    }

    /// Casts the operands to one type. Where that is [`Type::Other`], they stay as they are.
    pub fn unify(&self, operands: Vec<Expr>) -> Result<(Vec<Expr>, Type), ParseError> {
        let first = operands.first().map_or(Type::Void, |first| first.ty);
        let mut ty = Type::Void;
        for (index, operand) in operands.iter().enumerate() {
            let beside = if index == 0 { operands.get(1).map_or(first, |second| second.ty) } else { first };
            let mismatch = || ParseErrorKind::CannotCompare(first, operand.ty).at(operands[0].span.to(operand.span));
            ty = common_type(ty, self.type_beside(operand, beside)).ok_or_else(mismatch)?;
        }
        if ty == Type::Other {
            return Ok((operands, ty));
        }
        Ok((operands.into_iter().map(|operand| self.cast(operand, ty)).collect::<Result<_, _>>()?, ty))
    }
}
