//! Resolves a function name to a function, with its argument and result types. Any other name may be a UDF, and is
//! not modelled.

use super::bind::Binder;
use super::calendar::{DateFormat, Interval, TimeUnit};
use super::expr::{Expr, ExprKind};
use super::function::Function;
use super::library::{FUNCTIONS, Regex};
use super::like::Pattern;
use super::syntax::CASE;
use crate::model::{ParseError, Span, Type, Value};

/// An operation, the arguments that it keeps (by position, each with the type that it is cast to), and its result.
struct Signature(ExprKind, Vec<(usize, Type)>, Type);

impl Binder<'_> {
    pub fn call(&self, name: &str, mut arguments: Vec<Expr>, span: Span) -> Result<Expr, ParseError> {
        let now = Expr::literal(Some(Value::Number(self.session.now.into())), Type::Timestamp, span);
        let as_cast = |mut arguments: Vec<Expr>, ty| Ok(Expr { span, ..self.cast(arguments.swap_remove(0), ty)? });
        match (name, arguments.len(), Type::named(name.strip_prefix("to_").unwrap_or(name))) {
            ("now" | "current_timestamp" | "getdate", 0, _) => return Ok(now),
            ("current_date" | "curdate", 0, _) => return self.cast(now, Type::Date),
            (_, 1, Some(ty)) if ty.is_time() || !name.starts_with("to_") => return as_cast(arguments, ty),
            ("isnotnull", 1, _) => {
                return Ok(self.build(ExprKind::Not, vec![self.call("isnull", arguments, span)?], Type::Boolean, span));
            }
            ("isnan", 1, _) if arguments[0].ty.is_float() => {
                return Ok(self.build(ExprKind::IsNan, arguments, Type::Boolean, span));
            }
            ("left", 2, _) => {
                arguments.insert(1, Expr::literal(Some(Value::Number(1)), Type::Int, span));
                return self.call("substring", arguments, span);
            }
            ("if", 3, _) | (CASE, ..) => return self.case(arguments, span),
            ("coalesce" | "nvl" | "ifnull", 1.., _) => {
                let (arguments, ty) = self.unify(arguments)?;
                return Ok(self.build(
                    if ty == Type::Other { ExprKind::unknown_call("coalesce") } else { ExprKind::Coalesce },
                    arguments,
                    ty,
                    span,
                ));
            }
            _ => {}
        }
        let Some(Signature(kind, kept, ty)) =
            arithmetic(self, name, &arguments).or_else(|| signature(name, &arguments))
        else {
            return Ok(self.build(ExprKind::unknown_call(name), arguments, Type::Other, span));
        };
        let mut arguments: Vec<Option<Expr>> = arguments.into_iter().map(Some).collect();
        let operands = kept.into_iter().filter_map(|(index, ty)| Some(self.cast(arguments[index].take()?, ty)));
        Ok(self.build(kind, operands.collect::<Result<_, _>>()?, ty, span))
    }

    /// Takes pairs of a condition and its result, then the result for when none holds.
    fn case(&self, arguments: Vec<Expr>, span: Span) -> Result<Expr, ParseError> {
        let is_condition = |index: usize| index.is_multiple_of(2) && index + 1 < arguments.len();
        let mut results = (0..arguments.len()).filter(|index| !is_condition(*index)).map(|index| arguments[index].ty);
        let ty = results.try_fold(Type::Void, |a, b| self.wider_type(a, b)).filter(|ty| ty.is_ordered());
        let Some(ty) = ty
            .filter(|_| (0..arguments.len()).all(|index| !is_condition(index) || arguments[index].ty == Type::Boolean))
        else {
            return Ok(self.unknown(arguments, Type::Other, span));
        };
        let typed = arguments
            .iter()
            .enumerate()
            .map(|(index, part)| self.cast(part.clone(), if is_condition(index) { part.ty } else { ty }));
        Ok(self.build(ExprKind::Case, typed.collect::<Result<_, _>>()?, ty, span))
    }
}

fn signature(name: &str, arguments: &[Expr]) -> Option<Signature> {
    use Type::{Boolean, Date, Int, String, Timestamp, TimestampNtz};
    let call = |function, takes: &[Type], gives| {
        Some(Signature(ExprKind::Call(function), takes.iter().copied().enumerate().collect(), gives))
    };
    let text = |index: usize| arguments[index].as_constant().and_then(Value::as_text);
    let first = arguments.first()?.ty;
    let clock = if first == TimestampNtz { first } else { Timestamp };
    if name != "isnull" && arguments.iter().any(|argument| argument.ty == Type::Binary) {
        return None;
    }
    match (name, arguments.len()) {
        ("isnull", 1) => Some(Signature(ExprKind::IsNull, vec![(0, first)], Boolean)),
        ("-" | "negative", 1) if first.is_number() => call(Function::Negate, &[first], first),
        ("to_date" | "to_timestamp", 2) if first == String => call(
            Function::Parse(DateFormat::parse(text(1)?)?),
            &[String],
            if name == "to_date" { Date } else { Timestamp },
        ),
        ("make_date", 3) => call(Function::MakeDate, &[Int; 3], Date),
        ("last_day", 1) => call(Function::LastDay, &[Date], Date),
        ("abs", 1) if first.is_number() => call(Function::Abs, &[first], first),
        ("year" | "quarter" | "month" | "day", 1) => call(Function::Field(TimeUnit::named(name)?), &[Date], Int),
        ("dayofmonth", 1) => call(Function::Field(TimeUnit::Day), &[Date], Int),
        ("weekofyear", 1) => call(Function::Field(TimeUnit::Week), &[Date], Int),
        ("hour" | "minute" | "second", 1) => call(Function::Field(TimeUnit::named(name)?), &[clock], Int),
        ("date_add" | "dateadd", 2) => call(Function::Add, &[Date, Int], Date),
        ("date_sub", 2) => call(Function::Subtract, &[Date, Int], Date),
        ("dateadd" | "date_add" | "timestampadd", 3) => {
            let amount = arguments[1].as_constant().filter(|_| arguments[1].ty.is_integer())?.as_number()?;
            let ty = if arguments[2].ty == TimestampNtz { TimestampNtz } else { Timestamp };
            Some(Signature(
                ExprKind::Call(Function::Shift(Interval::parse(&format!("{amount} {}", text(0)?))?)),
                vec![(2, ty)],
                ty,
            ))
        }
        ("datediff" | "date_diff", 2) => call(Function::Subtract, &[Date, Date], Int),
        ("add_months", 2) => call(Function::AddMonths, &[Date, Int], Date),
        ("trunc", 2) => call(
            Function::Truncate(TimeUnit::for_truncation(text(1)?).filter(|unit| *unit < TimeUnit::Day)?),
            &[Date],
            Date,
        ),
        ("date_trunc", 2) => Some(Signature(
            ExprKind::Call(Function::Truncate(TimeUnit::for_truncation(text(0)?)?)),
            vec![(1, Timestamp)],
            Timestamp,
        )),
        ("date_format", 2) => call(Function::Format(DateFormat::parse(text(1)?)?), &[Timestamp], String),
        ("upper" | "ucase", 1) => call(Function::Upper, &[String], String),
        ("lower" | "lcase", 1) => call(Function::Lower, &[String], String),
        ("length" | "len" | "char_length" | "character_length", 1) => call(Function::Length, &[String], Int),
        ("substring" | "substr", count @ (2 | 3)) => call(Function::Substring, &[String, Int, Int][..count], String),
        ("trim" | "ltrim" | "rtrim", 1) => {
            call(Function::Trim { start: name != "rtrim", end: name != "ltrim" }, &[String], String)
        }
        ("concat" | "||", count) if first.is_ordered() => call(Function::Concat, &vec![String; count], String),
        ("startswith" | "endswith" | "contains", 2) => {
            let pattern = Pattern::around(text(1)?, name != "startswith", name != "endswith");
            Some(Signature(ExprKind::Like(pattern), vec![(0, String)], Boolean))
        }
        ("rlike" | "regexp" | "regexp_like", 2) => call(Function::Matches(Regex::parse(text(1)?)?), &[String], Boolean),
        (_, count) => {
            let (name, takes, gives, _) =
                FUNCTIONS.iter().find(|function| function.0 == name && function.1.len() == count)?;
            call(Function::Named(name.to_string()), takes, *gives).filter(|_| first.is_ordered())
        }
    }
}

fn arithmetic(binder: &Binder, operator: &str, arguments: &[Expr]) -> Option<Signature> {
    let [left, right] = arguments else { return None };
    let function = match operator {
        "+" => Function::Add,
        "-" => Function::Subtract,
        "*" => Function::Multiply,
        "/" => Function::Divide,
        "%" | "mod" => Function::Remainder,
        _ => return None,
    };
    let (a, b) = (binder.type_beside(left, right.ty), binder.type_beside(right, left.ty));
    let is_decimal = |ty| matches!(ty, Type::Decimal { .. });
    let (takes, gives) = match (a.digits(), b.digits(), &function) {
        (.., Function::Add | Function::Subtract) if a == Type::Date && b.is_integer() => ([a, Type::Int], a),
        (.., Function::Add) if b == Type::Date && a.is_integer() => ([Type::Int, b], b),
        (Some(a_digits), Some(b_digits), _) if is_decimal(a) || is_decimal(b) => {
            ([a, b], decimal_result(&function, a_digits, b_digits)?)
        }
        _ => {
            let common = binder.arithmetic_type(a, b).filter(|ty| ty.is_integer() || ty.is_float())?;
            let ty = if function == Function::Divide { Type::Double } else { common };
            ([ty, ty], ty)
        }
    };
    Some(Signature(ExprKind::Call(function), takes.into_iter().enumerate().collect(), gives))
}

/// `None` past 38 digits, where Spark starts to round.
fn decimal_result(function: &Function, (p1, s1): (i32, i32), (p2, s2): (i32, i32)) -> Option<Type> {
    let (whole, scale) = match function {
        Function::Multiply => (p1 - s1 + p2 - s2 + 1, s1 + s2),
        Function::Divide => (p1 - s1 + s2, (s1 + p2 + 1).max(6)),
        Function::Remainder => ((p1 - s1).min(p2 - s2), s1.max(s2)),
        _ => ((p1 - s1).max(p2 - s2) + 1, s1.max(s2)),
    };
    Type::decimal(whole + scale, scale)
}
