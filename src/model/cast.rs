//! Spark's casts. In ANSI mode, `None` means that Spark would raise an error, or that the result is not known here.

use super::decimal::{self, Rounding};
use super::time::{self, DAY, TimeZone};
use super::types::Type;
use super::value::Value;

pub fn from_text(text: &str, to: Type, zone: &TimeZone) -> Option<Value<'static>> {
    let trimmed = text.trim_matches(|c: char| c <= ' ');
    // Java reads `7d` and `7f` as floats.
    let float = trimmed
        .strip_suffix(['d', 'D', 'f', 'F'])
        .filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit()))
        .unwrap_or(trimmed);
    let number = match to {
        Type::String | Type::Binary => return Some(Value::text(text)),
        Type::Float => return float.parse::<f32>().ok().map(|float| Value::float(float.into())),
        Type::Double => return float.parse().ok().map(Value::float),
        Type::Boolean => match trimmed.to_ascii_lowercase().as_str() {
            "true" | "t" | "yes" | "y" | "1" => 1,
            "false" | "f" | "no" | "n" | "0" => 0,
            _ => return None,
        },
        Type::Byte | Type::Short | Type::Int | Type::Long => trimmed.parse().ok().filter(|n| to.holds(*n))?,
        Type::Decimal { scale, .. } => {
            decimal::parse(trimmed, scale.into(), Rounding::HalfUp).filter(|n| to.holds(*n))?
        }
        Type::Date => time::parse_date(trimmed)?.into(),
        Type::Timestamp => time::parse_instant(trimmed, zone)?.into(),
        Type::TimestampNtz => time::parse_local(trimmed)?.0.into(),
        Type::Void | Type::Struct | Type::Other => return None,
    };
    Some(Value::Number(number))
}

/// Casts to STRING. `None` for floats, since Java's digits for them differ between releases.
pub fn to_text(value: &Value, from: Type, zone: &TimeZone) -> Option<String> {
    match from {
        Type::String => value.as_text().map(str::to_owned),
        Type::Boolean => Some((value.as_number()? != 0).to_string()),
        Type::Date => time::format_date(value.as_i64()?),
        Type::Timestamp | Type::TimestampNtz => time::format_local(to_local(value, from, zone)?),
        _ => Some(decimal::format(value.as_number()?, from.scale()?)),
    }
}

/// The local (wall clock) time of a date or of either kind of timestamp.
pub fn to_local(value: &Value, from: Type, zone: &TimeZone) -> Option<i64> {
    match from {
        Type::Date => value.as_i64()?.checked_mul(DAY),
        Type::Timestamp => time::to_local(value.as_i64()?, zone),
        Type::TimestampNtz => value.as_i64(),
        _ => None,
    }
}

pub fn from_local(local: i64, to: Type, zone: &TimeZone) -> Option<Value<'static>> {
    let number = match to {
        Type::Date => local.div_euclid(DAY),
        Type::Timestamp => time::from_local(local, zone, None)?,
        Type::TimestampNtz => local,
        _ => return None,
    };
    Some(Value::Number(number.into()))
}

/// Whether [`cast`] knows this pair of types.
pub fn is_known(from: Type, to: Type) -> bool {
    match (from, to) {
        _ if !to.is_ordered() => false,
        (Type::Void | Type::String, _) => true,
        // This cast turns NaN and infinity into NULL, and a known cast must never turn a value into NULL.
        (Type::Float | Type::Double, Type::Decimal { .. }) => false,
        (_, Type::String) => from.is_ordered() && !from.is_float(),
        (Type::Boolean, _) => to == from || to.is_integer(),
        _ => from == to || keeps_order(from, to),
    }
}

/// Whether a larger value never casts to a smaller one, except around clock changes.
pub fn keeps_order(from: Type, to: Type) -> bool {
    (from.is_number() && to.is_number()) || (from.is_time() && to.is_time()) || (from, to) == (Type::Date, Type::String)
}

pub fn cast<'a>(value: Value<'a>, from: Type, to: Type, zone: &TimeZone) -> Option<Value<'a>> {
    match (from, to) {
        (Type::String | Type::Binary, Type::String | Type::Binary) => Some(value),
        _ if from == to || (from == Type::Boolean && to.is_integer()) => Some(value),
        (Type::String, _) => from_text(value.as_text()?, to, zone),
        (_, Type::String) => to_text(&value, from, zone).map(Value::text),
        _ if from.is_time() => from_local(to_local(&value, from, zone)?, to, zone),
        _ => between_numbers(&value, from, to),
    }
}

/// A cast from text or to a decimal with ANSI mode off. The inner `None` is NULL, and the outer one is not known here.
pub fn leniently<'a>(value: Value<'a>, from: Type, to: Type, zone: &TimeZone) -> Option<Option<Value<'a>>> {
    if from != Type::String {
        return Some(cast(value, from, to, zone));
    }
    let text = value.as_text()?.trim_matches(|c: char| c <= ' ');
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.trim_start_matches(['+', '-']);
    let whole = match unsigned.split_once('.').filter(|(whole, fraction)| is_digits(whole) && is_digits(fraction)) {
        Some(("", _)) if to.is_integer() => "0",
        Some((_, fraction)) if to.is_integer() => &text[..text.len() - fraction.len() - 1],
        _ => text,
    };
    // Spark reads more than `from_text` does: a time alone, a year past 9999, and a float in hexadecimal.
    let (digits, after) = unsigned.split_at(unsigned.bytes().take_while(u8::is_ascii_digit).count());
    let may_be_valid = match to.is_time() {
        true => {
            digits.len() > 4 || after.starts_with([':', 'T']) || (digits.len() == 4 && after.len() > "-01-01".len())
        }
        false => digits == "0" && after.starts_with(['x', 'X']) && to.is_float(),
    };
    Some(from_text(whole, to, zone)).filter(|value| value.is_some() || !may_be_valid)
}

fn between_numbers(value: &Value, from: Type, to: Type) -> Option<Value<'static>> {
    let rounding = if to.is_integer() { Rounding::TowardZero } else { Rounding::HalfUp };
    let unscaled = match (from.scale(), to.scale()) {
        (Some(from), Some(to)) => decimal::rescale(value.as_number()?, from, to, rounding)?,
        (Some(0), None) if to == Type::Double => return Some(Value::float(value.as_number()? as f64)),
        // Through text, so that the number is rounded once.
        (Some(from), None) => return from_text(&decimal::format(value.as_number()?, from), to, &TimeZone::UTC),
        (None, Some(_)) => value.as_float().filter(|float| float.is_finite())? as i128,
        (None, None) if to == Type::Float => return Some(Value::float((value.as_float()? as f32).into())),
        (None, None) => return Some(Value::Number(value.as_number()?)),
    };
    to.holds(unscaled).then_some(Value::Number(unscaled))
}
