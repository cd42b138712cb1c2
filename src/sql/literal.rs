//! Parses Spark SQL literals to values, and prints values as literals.

use super::lexer::closing_quotes;
use crate::model::time::TimeZone;
use crate::model::{Rounding, Type, Value, cast, decimal};

/// Reads a number with its sign and suffix.
pub fn number(text: &str) -> Option<(Value<'static>, Type)> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['y', 's', 'l', 'f', 'd', 'b']);
    let as_type = |ty| Some((cast::from_text(digits, ty, &TimeZone::UTC)?, ty));
    let finite = |ty| as_type(ty).filter(|(value, _)| value.as_float().is_some_and(f64::is_finite));
    match &text[digits.len()..] {
        "y" => as_type(Type::Byte),
        "s" => as_type(Type::Short),
        "l" => as_type(Type::Long),
        "f" => finite(Type::Float),
        "d" => finite(Type::Double),
        "bd" => exact(digits),
        "" if digits.contains('e') => finite(Type::Double),
        "" => as_type(Type::Int).or_else(|| as_type(Type::Long)).or_else(|| exact(digits)),
        _ => None,
    }
}

fn exact(digits: &str) -> Option<(Value<'static>, Type)> {
    let (mantissa, exponent) = digits.split_once('e').unwrap_or((digits, "0"));
    let fraction = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let scale = i32::try_from(fraction).ok()?.checked_sub(exponent.parse().ok()?)?.max(0);
    let unscaled = decimal::parse(digits, scale, Rounding::HalfUp)?;
    Some((Value::Number(unscaled), narrowest_decimal(unscaled, scale)?))
}

pub fn narrowest_decimal(unscaled: i128, scale: i32) -> Option<Type> {
    let precision = unscaled.unsigned_abs().checked_ilog10().unwrap_or(0) as i32 + 1;
    Type::decimal(precision.max(scale), scale)
}

pub fn hex(token: &str) -> Option<Value<'static>> {
    let mut digits: Vec<u32> = token[2..token.len() - 1].chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
    if digits.len() % 2 == 1 {
        digits.insert(0, 0);
    }
    Some(Value::Bytes(digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect()))
}

/// The text that a quoted token stands for.
pub fn unquote(token: &str) -> String {
    let mut chars = token.chars();
    let (opening, _) = (chars.next(), chars.next_back());
    let Some(closing) = opening.and_then(closing_quotes) else { return chars.skip(1).collect() };
    // The text is built as UTF-16, since an escaped emoji comes as two surrogates.
    let mut units = Vec::new();
    while let Some(c) = chars.next() {
        if c == '\\' {
            let used = push_escape(chars.as_str(), &mut units);
            chars = chars.as_str()[used..].chars();
            continue;
        }
        if closing.contains(&c) {
            chars.next();
        }
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}

/// Decodes the escape at the start of `rest`, which follows a backslash, and returns its length in bytes.
fn push_escape(rest: &str, units: &mut Vec<u16>) -> usize {
    let code = |digits: std::ops::Range<usize>, radix| {
        rest.get(digits)?.chars().try_fold(0_u32, |code, digit| Some(code * radix + digit.to_digit(radix)?))
    };
    let Some(first) = rest.chars().next() else { return 0 };
    let (c, used) = match (first, code(0..3, 8), code(1..5, 16), code(1..9, 16).and_then(char::from_u32)) {
        ('u', _, Some(unit), _) => {
            units.push(unit as u16);
            return 5;
        }
        ('U', _, _, Some(c)) => (c, 9),
        ('0' | '1', Some(octal), ..) => (char::from(octal as u8), 3),
        ('0', ..) => ('\0', 1),
        ('b', ..) => ('\u{8}', 1),
        ('n', ..) => ('\n', 1),
        ('r', ..) => ('\r', 1),
        ('t', ..) => ('\t', 1),
        ('Z', ..) => ('\u{1A}', 1),
        // These keep their backslash, for LIKE to read.
        ('%' | '_', ..) => ('\\', 0),
        _ => (first, first.len_utf8()),
    };
    units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    used
}

/// A literal that, compared with a column of type `ty`, means `value`.
pub fn to_sql(value: &Value, ty: Type, zone: &TimeZone) -> Option<String> {
    Some(match ty {
        Type::Float | Type::Double => match value.as_float().filter(|float| float.is_finite())? {
            float if ty == Type::Float => format!("{:?}F", float as f32),
            float => format!("{float:?}"),
        },
        Type::Binary => {
            format!("X'{}'", value.as_bytes()?.iter().map(|byte| format!("{byte:02X}")).collect::<String>())
        }
        _ if ty == Type::String || ty.is_time() => quoted(&cast::to_text(value, ty, zone)?),
        _ => cast::to_text(value, ty, zone)?,
    })
}

/// A literal that has the value's type whatever it stands beside, such as `DATE '2026-01-05'`.
pub fn typed_sql(value: &Value, ty: Type, zone: &TimeZone) -> Option<String> {
    let sql = to_sql(value, ty, zone)?;
    Some(if ty.is_time() { format!("{ty} {sql}") } else { sql })
}

/// Text as a SQL literal.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_take_sparks_types() {
        let typed = |text| number(text).map(|(_, ty)| ty.to_string());
        let cases = [
            ("1", "INT"),
            ("3000000000", "BIGINT"),
            ("-9223372036854775808L", "BIGINT"),
            ("9223372036854775808", "DECIMAL(19,0)"),
            ("1.50", "DECIMAL(3,2)"),
            ("0.001BD", "DECIMAL(3,3)"),
            ("1e1", "DOUBLE"),
            ("1.5F", "FLOAT"),
            ("-128Y", "TINYINT"),
        ];
        for (text, ty) in cases {
            assert_eq!(typed(text).as_deref(), Some(ty), "{text}");
        }
        assert_eq!([typed("128Y"), typed("1.5L"), typed("1e999")], [None, None, None]);
    }

    #[test]
    fn strings_take_sparks_escapes() {
        assert_eq!(unquote(r"'it\'s, it''s'"), "it's, it's");
        assert_eq!(unquote(r"'\u00e9\uD83D\uDE00\U0001F600\101\n\\\q'"), "é😀😀A\n\\q");
        assert_eq!(unquote(r"'x\%\_'"), r"x\%\_");
        assert_eq!(unquote(r"r'a\n'"), r"a\n");
        assert_eq!(unquote("‘RS’"), "RS");
    }
}
