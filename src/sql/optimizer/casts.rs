//! Moves a cast from a column to the constant, where Spark does. A cast left on the column prevents pushdown.

use std::cmp::Ordering;

use super::tree::{compare, condition, is_not_null, is_null, not, truth};
use crate::model::time::TimeZone;
use crate::model::{Rounding, Type, Value, cast, decimal};
use crate::sql::comparison::Comparison::{self, *};
use crate::sql::expr::{Expr, ExprKind, InList};
use crate::sql::function::Function;

fn inside_cast(expr: &Expr) -> Option<&Expr> {
    expr.operands.first().filter(|_| expr.kind == ExprKind::Call(Function::Cast))
}

/// Whether Spark trusts this cast between numbers to lose nothing.
fn is_lossless(from: Type, to: Type) -> bool {
    match (from, to) {
        (Type::Byte | Type::Short, Type::Float) => true,
        _ => from.is_number() && from.wider(to) == Some(to),
    }
}

/// A condition that is `outcome` for every non-NULL value of `subject`, and NULL for NULL.
fn always(outcome: bool, subject: &Expr) -> Expr {
    match outcome {
        true => condition(ExprKind::Or, [is_not_null(subject.clone()), truth(None)]),
        false => condition(ExprKind::And, [is_null(subject.clone()), truth(None)]),
    }
}

pub fn unwrap(
    subject: &Expr,
    comparison: Comparison,
    value: &Value<'static>,
    zone: &TimeZone,
    is_nullable: impl Fn(&Expr) -> bool,
) -> Option<Expr> {
    let (inner, to) = (inside_cast(subject)?, subject.ty);
    match (inner.ty, to) {
        (Type::Timestamp | Type::TimestampNtz, Type::Date) => {
            let midnight = |later| cast(Value::Number(value.as_number()? + later), to, inner.ty, zone);
            let bound = |comparison, later| Some(compare(inner, comparison, midnight(later)?));
            match comparison {
                Less | GreaterOrEqual => bound(comparison, 0),
                LessOrEqual => bound(Less, 1),
                Greater => bound(GreaterOrEqual, 1),
                NullSafeEqual if is_nullable(inner) => None,
                _ => Some(condition(ExprKind::And, [bound(GreaterOrEqual, 0)?, bound(Less, 1)?])),
            }
        }
        (Type::Timestamp | Type::TimestampNtz, Type::Timestamp | Type::TimestampNtz) => {
            let (moved, order) = nearest(value, to, inner.ty, zone)?;
            order.is_eq().then(|| compare(inner, comparison, moved))
        }
        (Type::Date, Type::Timestamp | Type::TimestampNtz) => {
            compare_rounded(inner, comparison, nearest(value, to, inner.ty, zone)?)
        }
        // The analyzer rounds the constant first, and keeps the operator.
        (from, Type::Decimal { scale, .. })
            if from.is_integer() && is_lossless(from, to) && !matches!(comparison, Equal | NullSafeEqual) =>
        {
            let rounding =
                if matches!(comparison, Greater | LessOrEqual) { Rounding::Floor } else { Rounding::Ceiling };
            let whole = Value::Number(decimal::rescale(value.as_number()?, scale.into(), 0, rounding)?);
            compare_at_type_limit(inner, comparison, &whole, Type::decimal(38, 0)?, zone)
                .or_else(|| Some(compare(inner, comparison, whole)))
        }
        (from, _) if is_lossless(from, to) => compare_at_type_limit(inner, comparison, value, to, zone)
            .or_else(|| compare_rounded(inner, comparison, nearest(value, to, from, zone)?)),
        _ => None,
    }
}

/// Casts `value` to the column's type, and returns how the original compares with the result.
fn nearest(value: &Value<'static>, of: Type, column: Type, zone: &TimeZone) -> Option<(Value<'static>, Ordering)> {
    let moved = cast(value.clone(), of, column, zone)?;
    Some((moved.clone(), value.cmp(&cast(moved, column, of, zone)?)))
}

fn compare_rounded(inner: &Expr, comparison: Comparison, (value, order): (Value<'static>, Ordering)) -> Option<Expr> {
    let comparison = match (order, comparison) {
        (Ordering::Equal, _) => comparison,
        (_, Equal) => return Some(always(false, inner)),
        (_, NullSafeEqual) => return Some(truth(Some(false))),
        (Ordering::Less, Greater | GreaterOrEqual) => GreaterOrEqual,
        (Ordering::Less, _) => Less,
        (Ordering::Greater, Greater | GreaterOrEqual) => Greater,
        (Ordering::Greater, _) => LessOrEqual,
    };
    Some(compare(inner, comparison, value))
}

/// Rewrites a comparison whose constant is at or beyond the minimum or maximum of the column's type.
fn compare_at_type_limit(
    inner: &Expr,
    comparison: Comparison,
    value: &Value,
    ty: Type,
    zone: &TimeZone,
) -> Option<Expr> {
    let [least, most] = match inner.ty.integer_bits() {
        Some(bits) => [-(1 << (bits - 1)), (1 << (bits - 1)) - 1].map(Value::Number),
        None => inner.ty.is_float().then(|| [Value::float(f64::NEG_INFINITY), Value::NAN])?,
    };
    let widened = |end: &Value<'static>| cast(end.clone(), inner.ty, ty, zone);
    // The lower end is mirrored, so the code below only handles the upper end.
    let (end, upward) = match value {
        _ if *value >= widened(&most)? => (most, comparison),
        _ if *value <= widened(&least)? => (least, comparison.mirrored()),
        _ => return None,
    };
    Some(match (*value == widened(&end)?, upward) {
        (true, Less) => not(compare(inner, Equal, end)),
        (true, Equal | GreaterOrEqual) => compare(inner, Equal, end),
        (true, NullSafeEqual) => compare(inner, NullSafeEqual, end),
        (false, NullSafeEqual) => truth(Some(false)),
        _ => always(matches!(upward, Less | LessOrEqual), inner),
    })
}

/// Takes the cast off the column of an `IN`, keeping only the constants that the column's type can hold.
pub fn unwrap_in(subject: &Expr, list: &InList, zone: &TimeZone) -> Option<Expr> {
    let inner = inside_cast(subject).filter(|inner| is_lossless(inner.ty, subject.ty))?;
    let held = list.written.iter().flatten().filter_map(|value| nearest(value, subject.ty, inner.ty, zone));
    let held = held.filter(|(_, order)| order.is_eq()).map(|(value, _)| Some(value));
    let values: Vec<_> = list.has_null.then_some(None).into_iter().chain(held).collect();
    Some(if values.is_empty() {
        always(false, inner)
    } else {
        condition(ExprKind::is_in(values.into_iter()), [inner.clone()])
    })
}
