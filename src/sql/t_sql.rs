//! Binds the expressions that mean something else in T-SQL than in Spark.

use super::bind::Binder;
use super::built_ins;
use super::comparison::Comparison;
use super::expr::{Expr, ExprKind};
use super::syntax::{Node, Syntax};
use crate::model::{ParseError, Span, Type, Value, is_among};

/// T-SQL's short names of units, after each full name.
const UNITS: [&str; 9] = [
    "year yy yyyy",
    "quarter qq q",
    "month mm m",
    "week wk ww",
    "day dd d",
    "hour hh",
    "minute mi n",
    "second ss s",
    "millisecond ms",
];
/// Functions that take the same arguments in both, and give the same result.
const SHARED_FUNCTIONS: &str = "isnull year month day coalesce abs upper lower ltrim rtrim trim - * %";

impl Binder<'_> {
    /// `None` if Spark's meaning holds.
    pub fn bind_t_sql(&self, syntax: &Syntax) -> Result<Option<Expr>, ParseError> {
        let span = syntax.span;
        Ok(Some(match &syntax.node {
            Node::Compare(comparison, sides) => self.t_sql_compare(*comparison, self.bind_all(sides.iter())?, span)?,
            Node::In(operand, list) => {
                let operand = self.bind(operand)?;
                let equals =
                    |item| self.t_sql_compare(Comparison::Equal, vec![operand.clone(), self.bind(item)?], span);
                self.build(ExprKind::Or, list.iter().map(equals).collect::<Result<_, _>>()?, Type::Boolean, span)
            }
            Node::Cast(operand, ty) if ty.is_time() => {
                Expr { span, ..self.cast(with_dashes(self.bind(operand)?), *ty)? }
            }
            // T-SQL has character classes and no default escape, and a pattern ignores the spaces that end a value.
            Node::Like { operands, escape } => {
                let operands = self.bind_all(operands.iter())?;
                let is_plain = |pattern: &str| pattern.ends_with('%') && !pattern.contains(['[', *escape]);
                match operands[1].as_constant().and_then(Value::as_text).is_some_and(is_plain) {
                    true => return Ok(None),
                    false => self.unknown(operands, Type::Boolean, span),
                }
            }
            Node::Call(name, operands) if name != super::syntax::CASE => {
                let is_interval = |operand: &Syntax| matches!(operand.node, Node::Interval(_));
                if operands.iter().any(is_interval) {
                    return Ok(None);
                }
                self.t_sql_call(name, self.bind_all(operands)?, span)?
            }
            _ => return Ok(None),
        }))
    }

    fn t_sql_call(&self, name: &str, mut operands: Vec<Expr>, span: Span) -> Result<Expr, ParseError> {
        let text = |text: &str| Expr::literal(Some(Value::text(text)), Type::String, span);
        let written = operands.first().and_then(Expr::as_constant).and_then(Value::as_text).map(str::to_lowercase);
        let unit = UNITS.iter().find(|names| names.split(' ').any(|name| Some(name) == written.as_deref()));
        let unit = unit.and_then(|names| names.split(' ').next());
        let types = Vec::from_iter(operands.iter().map(|operand| operand.ty));
        match (name, &types[..], unit) {
            ("isnull", [_, _], _) => self.call("coalesce", operands, span),
            ("+", [Type::String, Type::String], _) => self.call("concat", operands, span),
            ("+" | "-", [Type::Timestamp, days], _) if days.is_integer() => {
                let days = operands.swap_remove(1);
                let days = if name == "-" { self.call("-", vec![days], span)? } else { days };
                self.call("dateadd", vec![text("day"), days, operands.swap_remove(0)], span)
            }
            ("dateadd", [_, _, ty], Some(unit)) => {
                (operands[0], operands[2]) = (text(unit), with_dashes(operands[2].clone()));
                let later = self.call("dateadd", operands, span)?;
                if *ty == Type::Date { self.cast(later, Type::Date) } else { Ok(later) }
            }
            // Weeks start on Sunday there.
            ("datetrunc", [_, _], Some(unit)) if unit != "week" => {
                self.call("date_trunc", vec![text(unit), operands.swap_remove(1)], span)
            }
            ("datepart", [_, _], Some(unit)) if unit != "week" => self.call(unit, operands.split_off(1), span),
            _ if name == "+" || is_among(SHARED_FUNCTIONS, name) => self.call(name, operands, span),
            _ => match built_ins::spark_function(name) {
                Some(name) => self.call(name, operands, span),
                None => Ok(self.unknown(operands, Type::Other, span)),
            },
        }
    }

    /// Strings compare as if padded with spaces to the same length. The bounds that follow from that can still skip.
    fn t_sql_compare(&self, comparison: Comparison, mut sides: Vec<Expr>, span: Span) -> Result<Expr, ParseError> {
        if sides.iter().any(|side| side.ty.is_time()) {
            return self.compare(comparison, sides.into_iter().map(with_dashes).collect(), span);
        }
        if sides.iter().any(|side| side.ty != Type::String) {
            return self.compare(comparison, sides, span);
        }
        let is_mirrored = sides[0].as_constant().is_some();
        sides.rotate_left(is_mirrored.into());
        let comparison = if is_mirrored { comparison.mirrored() } else { comparison };
        let trimmed = sides.iter().map(|side| self.call("rtrim", vec![side.clone()], side.span));
        let trimmed: Vec<Expr> = trimmed.collect::<Result<_, _>>()?;
        let Some(text) = trimmed[1].as_constant().and_then(Value::as_text).map(String::from) else {
            return self.compare(comparison, trimmed, span);
        };
        let bound = |comparison, text: String| {
            let text = Expr::literal(Some(Value::text(text)), Type::String, sides[1].span);
            self.compare(comparison, vec![sides[0].clone(), text], span)
        };
        // `!` is the character after the space.
        let (from, below) = (bound(Comparison::GreaterOrEqual, text.clone())?, bound(Comparison::Less, text + "!")?);
        let mut all = match comparison {
            Comparison::Equal => vec![from, below],
            Comparison::Greater | Comparison::GreaterOrEqual => vec![from],
            Comparison::Less | Comparison::LessOrEqual => vec![below],
            Comparison::NullSafeEqual => Vec::new(),
        };
        all.push(self.compare(comparison, trimmed, span)?);
        Ok(self.build(ExprKind::And, all, Type::Boolean, span))
    }
}

/// T-SQL writes a date as `'20260105'` too.
fn with_dashes(expr: Expr) -> Expr {
    let text = expr.as_constant().and_then(Value::as_text).filter(|_| expr.ty == Type::String);
    match text.filter(|text| text.bytes().take_while(u8::is_ascii_digit).count() == 8) {
        Some(text) => {
            let dashed = format!("{}-{}-{}", &text[..4], &text[4..6], &text[6..]);
            Expr::literal(Some(Value::text(dashed)), Type::String, expr.span)
        }
        None => expr,
    }
}
