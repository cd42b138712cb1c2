//! Filters as `explain()` prints them under `PushedFilters`.

use super::pushed::{SourceFilter, SourceFilterKind};
use crate::model::{Type, Value, in_backticks, is_plain_name};
use crate::sql::{Expr, ExprKind, Printer};

/// The filter as `PushedFilters` prints it. `None` if it is not pushed.
pub fn pushed(expr: &Expr, printer: &Printer) -> Option<String> {
    if let (ExprKind::And | ExprKind::Or, [left, right]) = (&expr.kind, &expr.operands[..]) {
        let name = if expr.kind == ExprKind::And { "And" } else { "Or" };
        return Some(format!("{name}({},{})", pushed(left, printer)?, pushed(right, printer)?));
    }
    let leaf = SourceFilter::of(expr).ok()?;
    // Spark quotes no keyword here.
    let spell = |part: &String| if is_plain_name(part) { part.clone() } else { in_backticks(part) };
    let column = printer.schema[leaf.column].path.iter().map(spell).collect::<Vec<_>>().join(".");
    let ty = printer.schema[leaf.column].ty;
    let text = match &leaf.shape {
        SourceFilterKind::IsNull => {
            return Some(format!("Is{}Null({column})", if leaf.negated { "Not" } else { "" }));
        }
        SourceFilterKind::Flag => format!("EqualTo({column},true)"),
        SourceFilterKind::Compare(comparison, value) => {
            format!("{}({column},{})", comparison.source_name(), java_value(Some(value), ty, printer))
        }
        SourceFilterKind::In(list) => {
            let mut values: Vec<String> =
                list.written.iter().map(|value| java_value(value.as_ref(), ty, printer)).collect();
            values.sort();
            format!("In({column}, [{}])", values.join(","))
        }
        SourceFilterKind::StartsWith(text) => format!("StringStartsWith({column},{text})"),
        SourceFilterKind::EndsWith(text) => format!("StringEndsWith({column},{text})"),
        SourceFilterKind::Contains(text) => format!("StringContains({column},{text})"),
    };
    Some(if leaf.negated { format!("Not({text})") } else { text })
}

/// Prints a pushed value as Java's `toString` does.
fn java_value(value: Option<&Value>, ty: Type, printer: &Printer) -> String {
    let text = printer.literal(value, ty);
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    match value.map(|_| ty) {
        Some(Type::Timestamp) => format!("{whole}.{fraction:0<1}"),
        Some(Type::TimestampNtz) if fraction.is_empty() => whole.strip_suffix(":00").unwrap_or(whole).replace(' ', "T"),
        Some(Type::TimestampNtz) => {
            format!("{}.{fraction:0<1$}", whole.replace(' ', "T"), fraction.len().next_multiple_of(3))
        }
        // A Java byte array prints as its address.
        Some(Type::Binary) => "[B@…".into(),
        _ => text,
    }
}
