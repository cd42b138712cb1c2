//! The implicit casts of Spark 4, whose default is ANSI mode.

use super::bind::Binder;
use super::expr::{Expr, Kind};
use super::function::Function;
use super::literal;
use crate::model::{Mistake, MistakeKind, Type, Value, cast, shortened};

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

/// Beside a decimal, a whole-number literal counts only the digits that it has.
pub fn type_beside(expr: &Expr, other: Type) -> Type {
    let narrowest =
        expr.as_constant().and_then(Value::as_number).and_then(|number| literal::narrowest_decimal(number, 0));
    narrowest.filter(|_| expr.ty.is_integer() && matches!(other, Type::Decimal { .. })).unwrap_or(expr.ty)
}

impl Binder<'_> {
    pub fn cast(&self, expr: Expr, to: Type) -> Result<Expr, Mistake> {
        let span = expr.span;
        if expr.ty == to {
            return Ok(expr);
        }
        if !cast::is_known(expr.ty, to) {
            return Ok(self.build(Kind::Opaque, vec![expr], to, span));
        }
        let constant = expr.as_constant().is_some();
        let cast = self.build(Kind::Call(Function::Cast), vec![expr], to, span);
        if constant && cast.as_literal().is_none() {
            return Err(MistakeKind::NotA { text: shortened(span.of(self.text), 40), ty: to }.at(span));
        }
        Ok(cast)
    }

    /// Casts the operands to one type. Where that is [`Type::Other`], they stay as they are.
    pub fn unify(&self, operands: Vec<Expr>) -> Result<(Vec<Expr>, Type), Mistake> {
        let first = operands.first().map_or(Type::Void, |first| first.ty);
        let mut ty = Type::Void;
        for (place, operand) in operands.iter().enumerate() {
            let beside = if place == 0 { operands.get(1).map_or(first, |second| second.ty) } else { first };
            let mismatch = || MistakeKind::CannotCompare(first, operand.ty).at(operands[0].span.to(operand.span));
            ty = common_type(ty, type_beside(operand, beside)).ok_or_else(mismatch)?;
        }
        if ty == Type::Other {
            return Ok((operands, ty));
        }
        Ok((operands.into_iter().map(|operand| self.cast(operand, ty)).collect::<Result<_, _>>()?, ty))
    }
}
