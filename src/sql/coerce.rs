//! Spark's implicit casts, with ANSI mode on and off.

use super::bind::Binder;
use super::expr::{Expr, ExprKind};
use super::function::Function;
use super::literal;
use crate::model::{ParseError, ParseErrorKind, Type, Value, cast, shortened, time};

/// The type to which ANSI mode casts two values. [`Type::Other`] if that is not modelled.
fn common_type(a: Type, b: Type) -> Option<Type> {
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
    /// The type of a list that holds both, as in `IN`, `coalesce` and `UNION`. With ANSI mode off, text wins.
    pub fn wider_type(&self, a: Type, b: Type) -> Option<Type> {
        match (a, b) {
            _ if !self.session.rules.is_legacy => common_type(a, b),
            (Type::String, other) | (other, Type::String) if other.is_number() || other.is_time() => Some(Type::String),
            (Type::Float, other) | (other, Type::Float) if other.is_integer() => Some(Type::Float),
            _ => common_type(a, b),
        }
    }

    /// The type in which two values are compared. With ANSI mode off, text is cast to the other's own type.
    pub fn compared_type(&self, a: Type, b: Type) -> Option<Type> {
        match (a, b) {
            _ if !self.session.rules.is_legacy => common_type(a, b),
            (Type::String, Type::Decimal { .. }) | (Type::Decimal { .. }, Type::String) => Some(Type::Double),
            (Type::String, other) | (other, Type::String) if other.is_ordered() => Some(other),
            (Type::Boolean, other) | (other, Type::Boolean) if other.is_number() => Some(other),
            _ => self.wider_type(a, b),
        }
    }

    /// The type in which Spark computes with two values.
    pub fn arithmetic_type(&self, a: Type, b: Type) -> Option<Type> {
        let as_number = |ty| if ty == Type::String && self.session.rules.is_legacy { Type::Double } else { ty };
        self.wider_type(as_number(a), as_number(b))
    }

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
        let may_overflow = matches!(to, Type::Decimal { .. }) && expr.ty.wider(to) != Some(to);
        let is_lenient =
            self.session.rules.is_legacy && ((expr.ty == Type::String && to != Type::Binary) || may_overflow);
        let kind = if is_lenient { ExprKind::LenientCast } else { ExprKind::Call(Function::Cast) };
        let cast = self.build(kind, vec![expr], to, span);
        if constant && cast.as_literal().is_none() {
            return Err(ParseErrorKind::NotA { text: shortened(span.of(self.text), 40), ty: to }.at(span));
        }
        Ok(cast)
    }

    /// Casts the operands to one type. Where that is [`Type::Other`], they stay as they are.
    pub fn unify(&self, operands: Vec<Expr>) -> Result<(Vec<Expr>, Type), ParseError> {
        self.unify_by(Self::wider_type, operands)
    }

    pub fn unify_by(
        &self,
        rule: fn(&Self, Type, Type) -> Option<Type>,
        operands: Vec<Expr>,
    ) -> Result<(Vec<Expr>, Type), ParseError> {
        let first = operands.first().map_or(Type::Void, |first| first.ty);
        let mut ty = Type::Void;
        for (index, operand) in operands.iter().enumerate() {
            let beside = if index == 0 { operands.get(1).map_or(first, |second| second.ty) } else { first };
            let mismatch = || ParseErrorKind::CannotCompare(first, operand.ty).at(operands[0].span.to(operand.span));
            ty = rule(self, ty, self.type_beside(operand, beside)).ok_or_else(mismatch)?;
        }
        if ty == Type::Other {
            return Ok((operands, ty));
        }
        Ok((operands.into_iter().map(|operand| self.cast(operand, ty)).collect::<Result<_, _>>()?, ty))
    }
}
