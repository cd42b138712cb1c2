//! What each function computes, and which of them keep order.

use super::calendar::{self, Interval, TimeUnit};
use super::expr::Expr;
use super::function::Function;
use super::library::FUNCTIONS;
use crate::model::time::{self, TimeZone};
use crate::model::{DAY, Rounding, Type, Value, cast, decimal};

impl Function {
    /// Computes the function. `None` where Spark would raise an error.
    pub fn apply<'a>(&self, call: &Expr, mut values: Vec<Value<'a>>, zone: &TimeZone) -> Option<Value<'a>> {
        let (from, first) = (call.operands.first()?.ty, values.first()?);
        let local = || cast::to_local(first, from, zone);
        Some(match self {
            Function::Cast => cast::cast(values.swap_remove(0), from, call.ty, zone)?,
            Function::Add | Function::Subtract | Function::Multiply | Function::Divide | Function::Remainder => {
                if call.ty.is_float() {
                    let result = self.on_floats(first.as_float()?, values[1].as_float()?)?;
                    Value::float(if call.ty == Type::Float { (result as f32).into() } else { result })
                } else {
                    let result = self.on_exact(call, first.as_number()?, values[1].as_number()?)?;
                    let range = if call.ty == Type::Date { Type::Int } else { call.ty };
                    range.holds(result).then_some(Value::Number(result))?
                }
            }
            // A float is held as its rank, which has the same sign, so this works for floats too.
            Function::Abs | Function::Negate => {
                let stays =
                    (*self == Function::Abs && first.as_number()? >= 0) || (from.is_float() && *first == Value::NAN);
                let number = if stays { first.as_number()? } else { first.as_number()?.checked_neg()? };
                (from.is_float() || from.holds(number)).then_some(Value::Number(number))?
            }
            Function::MakeDate => {
                let [year, month, day] = [first, &values[1], &values[2]].map(Value::as_number);
                cast::from_text(&format!("{:04}-{}-{}", year?, month?, day?), Type::Date, zone)?
            }
            Function::LastDay => {
                cast::from_local(calendar::add_months(TimeUnit::Month.truncate(local()?)?, 1)? - DAY, from, zone)?
            }
            Function::Nanoseconds => Value::Number(first.as_number()?.checked_mul(1000)?),
            Function::Parse(format) => cast::from_local(format.read(first.as_text()?)?, call.ty, zone)?,
            Function::Shift(interval) => shift(first, from, interval, zone)?,
            Function::AddMonths => cast::from_local(calendar::add_months(local()?, values[1].as_i64()?)?, from, zone)?,
            Function::Field(unit) => Value::Number(unit.field_of(local()?)?.into()),
            Function::Truncate(unit) if from == Type::Timestamp && *unit >= TimeUnit::Day => {
                let offset = time::offset_at(first.as_i64()?, zone);
                Value::Number(time::from_local(unit.truncate(local()?)?, zone, Some(offset))?.into())
            }
            Function::Truncate(unit) => cast::from_local(unit.truncate(local()?)?, from, zone)?,
            Function::Format(format) => Value::text(format.format(local()?)?),
            Function::Upper => Value::text(first.as_text()?.to_uppercase()),
            Function::Lower => Value::text(first.as_text()?.to_lowercase()),
            Function::Length => Value::Number(first.as_text()?.chars().count() as i128),
            Function::Substring => {
                let length = values.get(2).map_or(Some(i32::MAX.into()), Value::as_i64)?;
                Value::Bytes(substring(first.as_bytes()?, values[1].as_i64()?, length).to_vec().into())
            }
            Function::Trim { start, end } => {
                let text = first.as_text()?.trim_start_matches(|c| *start && c == ' ');
                Value::text(text.trim_end_matches(|c| *end && c == ' '))
            }
            Function::Matches(regex) => Value::boolean(regex.is_found_in(first.as_text()?)?),
            Function::Named(name) => FUNCTIONS.iter().find(|function| function.0 == *name)?.3(&values)?,
            Function::Concat => Value::text(values.iter().map(Value::as_text).collect::<Option<String>>()?),
        })
    }

    fn on_floats(&self, left: f64, right: f64) -> Option<f64> {
        match self {
            Function::Add => Some(left + right),
            Function::Subtract => Some(left - right),
            Function::Multiply => Some(left * right),
            _ if right == 0.0 => None,
            Function::Divide => Some(left / right),
            _ => Some(left % right),
        }
    }

    fn on_exact(&self, call: &Expr, left: i128, right: i128) -> Option<i128> {
        let [scale, left_scale, right_scale] =
            [call, &call.operands[0], &call.operands[1]].map(|expr| expr.ty.scale().unwrap_or(0));
        let aligned = |number, from| decimal::rescale(number, from, scale, Rounding::HalfUp);
        match self {
            Function::Add => aligned(left, left_scale)?.checked_add(aligned(right, right_scale)?),
            Function::Subtract => aligned(left, left_scale)?.checked_sub(aligned(right, right_scale)?),
            Function::Multiply => left.checked_mul(right),
            Function::Divide => decimal::divide(aligned(left, left_scale - right_scale)?, right, Rounding::HalfUp),
            _ => aligned(left, left_scale)?.checked_rem(aligned(right, right_scale)?),
        }
    }

    /// The only non-constant operand, if the result never falls as that operand rises, except around clock changes.
    pub fn rising_operand<'a>(&self, call: &'a Expr) -> Option<&'a Expr> {
        let mut varying = call.operands.iter().enumerate().filter(|(_, operand)| operand.as_constant().is_none());
        let (index, operand) = varying.next().filter(|_| varying.next().is_none())?;
        let constant = |index: usize| {
            let other = call.operands.get(index)?;
            let value = other.as_constant()?;
            value.as_number().filter(|_| !other.ty.is_float() || value.as_float().is_some_and(f64::is_finite))
        };
        let rises = match self {
            Function::Cast => cast::keeps_order(operand.ty, call.ty),
            Function::Add => constant(1 - index).is_some(),
            Function::Multiply => constant(1 - index)? > 0,
            _ if index > 0 => false,
            Function::Subtract => constant(1).is_some(),
            Function::Divide => constant(1)? > 0,
            // Adding months breaks order: a month later, 30 January at 23:00 comes after 31 January at 01:00.
            Function::Shift(interval) => interval.months == 0 || operand.ty == Type::Date,
            Function::AddMonths | Function::LastDay | Function::Field(TimeUnit::Year) | Function::Truncate(_) => true,
            Function::Nanoseconds => true,
            Function::Format(format) => format.keeps_order(),
            Function::Substring => matches!(constant(1)?, 0 | 1),
            _ => false,
        };
        rises.then_some(operand)
    }
}

/// Months and whole days move the wall clock; the rest is elapsed time.
pub fn shift(value: &Value, ty: Type, interval: &Interval, zone: &TimeZone) -> Option<Value<'static>> {
    let elapsed = interval.micros % DAY;
    let local = calendar::add_months(cast::to_local(value, ty, zone)?, interval.months)?
        .checked_add(interval.micros - elapsed)?;
    if ty != Type::Timestamp {
        return cast::from_local(local.checked_add(elapsed)?, ty, zone);
    }
    let instant = time::from_local(local, zone, Some(time::offset_at(value.as_i64()?, zone)))?;
    Some(Value::Number(instant.checked_add(elapsed)?.into()))
}

/// Spark's `substring`. A bound may end in invalid UTF-8, which is kept whole or not at all, so that it stays a bound.
pub fn substring(text: &[u8], position: i64, length: i64) -> &[u8] {
    let valid = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let starts = || valid.char_indices().map(|(at, _)| at).chain([valid.len()]);
    let first = if position < 0 { valid.chars().count() as i64 + position } else { (position - 1).max(0) };
    let offset = |character: i64| starts().nth(character.clamp(0, text.len() as i64) as usize).unwrap_or(text.len());
    text.get(offset(first)..offset(first + length)).unwrap_or_default()
}
