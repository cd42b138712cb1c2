//! Carries a column's bounds through functions that keep order: those of `d` give those of `year(d)`.

use crate::model::time::{self, TimeZone};
use crate::model::{ColumnId, DAY, Type, Value};
use crate::sql::{Expr, ExprKind, Function};

/// Local time can run backwards around a clock change, though never by this much.
pub const CLOCK_CHANGE_MARGIN: i64 = 2 * DAY;

/// The column of which `expr` is a non-decreasing function, if there is one.
pub fn rising_column(expr: &Expr) -> Option<ColumnId> {
    match &expr.kind {
        ExprKind::Column(column) => Some(*column),
        ExprKind::Call(function) => rising_column(function.rising_operand(expr)?),
        _ => None,
    }
}

/// The bounds of `expr` when its [`rising_column`] is from `low` to `high`. `None` if either end fails, as by overflow.
pub fn image(expr: &Expr, low: &Value, high: &Value, zone: &TimeZone) -> Option<[Value<'static>; 2]> {
    let ExprKind::Call(function) = &expr.kind else { return Some([low, high].map(|end| end.clone().into_owned())) };
    let operand = function.rising_operand(expr)?;
    let [low, high] = image(operand, low, high, zone)?;
    let uses_zone = operand.ty == Type::Timestamp || (operand.ty, expr.ty) == (Type::TimestampNtz, Type::Timestamp);
    let apply = |end: Value<'static>, outward: i64| {
        let result = apply_to(function, expr, end.clone(), zone)?;
        let near_change =
            |value: &Value| value.as_i64().is_some_and(|at| time::changes_near(at, CLOCK_CHANGE_MARGIN, zone));
        // Adding an interval can land near a clock change even if the operand is far from one.
        if !uses_zone || !(near_change(&end) || (matches!(function, Function::Shift(_)) && near_change(&result))) {
            return Some(result);
        }
        apply_to(function, expr, Value::Number(end.as_number()? + i128::from(outward)), zone)
    };
    if low == high {
        return apply_to(function, expr, low, zone).map(|only| [only.clone(), only]);
    }
    Some([apply(low, -CLOCK_CHANGE_MARGIN)?, apply(high, CLOCK_CHANGE_MARGIN)?])
}

fn apply_to(function: &Function, call: &Expr, varying: Value<'static>, zone: &TimeZone) -> Option<Value<'static>> {
    let values = call.operands.iter().map(|operand| operand.as_constant().unwrap_or(&varying).clone());
    function.apply(call, values.collect(), zone)
}
