//! Prints an expression as `explain()` does, or as SQL.

use super::calendar::TimeUnit;
use super::expr::{Expr, ExprKind, Opaque};
use super::function::Function;
use super::like::Simplified;
use super::literal::to_sql;
use crate::model::time::{self, TimeZone};
use crate::model::{DAY, Schema, Type, Value, cast};

/// `spark.sql.optimizer.inSetConversionThreshold`.
const LONGEST_IN_LIST: usize = 10;

pub struct Printer<'a> {
    pub schema: &'a Schema,
    pub zone: &'a TimeZone,
}

impl Printer<'_> {
    /// A condition for a reader: its tests and constants as SQL spells them, and any function as `explain()` does.
    pub fn sql(&self, expr: &Expr) -> String {
        let constant = |value: &Option<Value>, ty| {
            value.as_ref().and_then(|it| to_sql(it, ty, self.zone)).unwrap_or("NULL".into())
        };
        let operand = |index: usize| match &expr.operands[index] {
            inner @ Expr { kind: ExprKind::And | ExprKind::Or, .. } if inner.kind != expr.kind => {
                format!("({})", self.sql(inner))
            }
            inner => self.sql(inner),
        };
        let infix =
            |operator: &str| Vec::from_iter((0..expr.operands.len()).map(operand)).join(&format!(" {operator} "));
        match &expr.kind {
            ExprKind::Column(column) => self.schema[*column].name(),
            ExprKind::Literal(value) => constant(value, expr.ty),
            ExprKind::And => infix("AND"),
            ExprKind::Or => infix("OR"),
            ExprKind::Compare(comparison) => infix(comparison.symbol()),
            ExprKind::Not if expr.is_not_null() => format!("{} IS NOT NULL", self.sql(&expr.operands[0].operands[0])),
            ExprKind::Not => format!("NOT ({})", self.sql(&expr.operands[0])),
            ExprKind::IsNull => format!("{} IS NULL", operand(0)),
            ExprKind::In(list) => {
                let values = Vec::from_iter(list.written.iter().map(|value| constant(value, expr.operands[0].ty)));
                format!("{} IN ({})", operand(0), values.join(", "))
            }
            _ => self.expression(expr),
        }
    }

    /// The expression without its outermost parentheses, for use in a sentence.
    pub fn label(&self, expr: &Expr) -> String {
        let text = self.expression(expr);
        if matches!(expr.kind, ExprKind::And | ExprKind::Or | ExprKind::Compare(_)) {
            text[1..text.len() - 1].into()
        } else {
            text
        }
    }

    /// The expression as `PartitionFilters` and `DataFilters` print it.
    pub fn expression(&self, expr: &Expr) -> String {
        let operands: Vec<String> = expr.operands.iter().map(|operand| self.expression(operand)).collect();
        let (all, first) = (operands.join(", "), operands.first().map_or("", String::as_str));
        let infix = |operator: &str| format!("({})", operands.join(&format!(" {operator} ")));
        match &expr.kind {
            ExprKind::Column(column) => self.schema[*column].path.join("."),
            ExprKind::Literal(value) => self.literal(value.as_ref(), expr.ty),
            ExprKind::And => infix("AND"),
            ExprKind::Or => infix("OR"),
            ExprKind::Compare(comparison) => infix(comparison.symbol()),
            ExprKind::Not if expr.is_not_null() => first.replacen("isnull", "isnotnull", 1),
            ExprKind::Not => format!("NOT {first}"),
            ExprKind::IsNull => format!("isnull({all})"),
            ExprKind::IsNan => format!("isnan({all})"),
            ExprKind::Coalesce => format!("coalesce({all})"),
            ExprKind::Case => {
                let branches: String =
                    operands.chunks_exact(2).map(|pair| format!("WHEN {} THEN {} ", pair[0], pair[1])).collect();
                format!("CASE {branches}ELSE {} END", operands[operands.len() - 1])
            }
            ExprKind::In(list) => {
                let mut values: Vec<_> =
                    list.written.iter().map(|value| self.literal(value.as_ref(), expr.operands[0].ty)).collect();
                if values.len() <= LONGEST_IN_LIST {
                    return format!("{first} IN ({})", values.join(","));
                }
                values.sort();
                format!("{first} INSET {}", values.join(", "))
            }
            ExprKind::Like(pattern) => match pattern.simplified() {
                Simplified::StartsWith(text) => format!("StartsWith({first}, {text})"),
                Simplified::EndsWith(text) => format!("EndsWith({first}, {text})"),
                Simplified::Contains(text) => format!("Contains({first}, {text})"),
                Simplified::Equals(text) | Simplified::Like(text) => format!("{first} LIKE {text}"),
                Simplified::StartsAndEndsWith(start, end) => format!("{first} LIKE {start}%{end}"),
            },
            ExprKind::LenientCast => self.call(&Function::Cast, expr, &all, first, &infix),
            ExprKind::Opaque(Opaque::Text(text) | Opaque::Subquery(_, text)) => text.clone(),
            ExprKind::Opaque(Opaque::Call(name)) => match name.as_str() {
                "[]" => format!("{first}[{}]", operands[1..].join(", ")),
                "cast" => format!("cast({first} as {})", expr.ty.to_string().to_lowercase()),
                "in" => format!("{first} IN ({})", operands[1..].join(",")),
                "rlike" => format!("RLIKE({all})"),
                "round" if operands.len() == 1 => format!("round({all}, 0)"),
                _ if name.starts_with(char::is_alphabetic) => format!("{name}({all})"),
                _ => infix(name),
            },
            ExprKind::Call(function) => self.call(function, expr, &all, first, &infix),
        }
    }

    fn call(&self, function: &Function, expr: &Expr, all: &str, first: &str, infix: &dyn Fn(&str) -> String) -> String {
        let zone = format!("Some({})", self.zone.iana_name().unwrap_or("UTC"));
        let unit_name = |unit: &TimeUnit| format!("{unit:?}").to_uppercase();
        match function {
            Function::Cast => format!("cast({first} as {})", expr.ty.to_string().to_lowercase()),
            Function::Add if expr.ty == Type::Date => format!("date_add({all})"),
            Function::Subtract if expr.ty == Type::Date => format!("date_sub({all})"),
            Function::Subtract if expr.operands[0].ty == Type::Date => format!("datediff({all})"),
            Function::Add => infix("+"),
            Function::Subtract => infix("-"),
            Function::Multiply => infix("*"),
            Function::Divide => infix("/"),
            Function::Remainder => infix("%"),
            Function::Matches(regex) => format!("RLIKE({first}, {})", regex.as_str()),
            Function::Named(name) => format!("{name}({all})"),
            Function::Nanoseconds => format!("unix_nanos({all})"),
            Function::Negate => format!("-{first}"),
            Function::MakeDate => format!("make_date({all}, true)"),
            Function::LastDay => format!("last_day({all})"),
            Function::AddMonths => format!("add_months({all})"),
            Function::Parse(format) => format!("gettimestamp({first}, {})", format.pattern()),
            Function::Shift(interval) if interval.micros == 0 => {
                format!("{first} + INTERVAL '{}' MONTH", interval.months)
            }
            Function::Shift(interval) if expr.ty == Type::Date => {
                format!("date_add({first}, {})", interval.micros / DAY)
            }
            Function::Shift(interval) => format!("{first} + INTERVAL '{}' SECOND", interval.micros / time::SECOND),
            Function::Field(TimeUnit::Day) => format!("dayofmonth({first})"),
            Function::Field(TimeUnit::Week) => format!("weekofyear({first})"),
            Function::Field(unit) if *unit > TimeUnit::Day => {
                format!("{}({first}, {zone})", unit_name(unit).to_lowercase())
            }
            Function::Field(unit) => format!("{}({first})", unit_name(unit).to_lowercase()),
            Function::Truncate(unit) if expr.ty == Type::Date => format!("trunc({first}, {})", unit_name(unit)),
            Function::Truncate(unit) => format!("date_trunc({}, {first}, {zone})", unit_name(unit)),
            Function::Format(format) => format!("date_format({first}, {}, {zone})", format.pattern()),
            Function::Trim { start, end } => format!(
                "{}trim({first}, None)",
                if !end {
                    "l"
                } else if !start {
                    "r"
                } else {
                    ""
                }
            ),
            Function::Substring if expr.operands.len() == 2 => format!("substring({all}, {})", i32::MAX),
            Function::Abs
            | Function::Upper
            | Function::Lower
            | Function::Length
            | Function::Substring
            | Function::Concat => {
                format!("{}({all})", format!("{function:?}").to_lowercase())
            }
        }
    }

    pub fn literal(&self, value: Option<&Value>, ty: Type) -> String {
        let Some(value) = value else { return "null".into() };
        let text = match ty {
            Type::Float | Type::Double => value.as_float().map(|float| java_float(float, ty)),
            Type::Binary => {
                value.as_bytes().map(|bytes| bytes.iter().fold("0x".into(), |hex, byte| format!("{hex}{byte:02X}")))
            }
            _ => cast::to_text(value, ty, self.zone),
        };
        text.unwrap_or_else(|| "…".into())
    }
}

fn java_float(float: f64, ty: Type) -> String {
    let [plain, scientific] = if ty == Type::Float {
        [format!("{}", float as f32), format!("{:E}", float as f32)]
    } else {
        [format!("{float}"), format!("{float:E}")]
    };
    let with_point = |digits: &str| if digits.contains('.') { digits.into() } else { format!("{digits}.0") };
    match scientific.split_once('E') {
        None => plain.replace("inf", "Infinity"),
        Some(_) if float == 0.0 || (1e-3..1e7).contains(&float.abs()) => with_point(&plain),
        Some((digits, exponent)) => format!("{}E{exponent}", with_point(digits)),
    }
}
