//! Rebases old dates as Spark does: Spark 2 wrote them in the Julian calendar, and later releases shift them on read.

use jiff::civil::Date;

use crate::model::{Type, Value, time};

/// 15 October 1582 and 2 January 1900: before them, the calendar and the time zone offsets differ from today's.
const FIRST_GREGORIAN_DAY: i128 = -141_427;
const FIRST_MODERN_INSTANT: i128 = -25_566 * time::DAY as i128;

pub fn is_shifted(value: &Value, ty: Type) -> bool {
    match ty {
        Type::Date => *value < Value::Number(FIRST_GREGORIAN_DAY),
        Type::Timestamp => *value < Value::Number(FIRST_MODERN_INSTANT),
        _ => false,
    }
}

/// The value as Spark reads it. `None` for an old timestamp, whose shift depends on the writer's time zone.
pub fn rebase(value: Value<'_>, ty: Type) -> Option<Value<'_>> {
    if !is_shifted(&value, ty) {
        return Some(value);
    }
    // Counted from 1 March of 4801 BC, so that a leap day ends its year.
    let days = value.as_i64().filter(|_| ty == Type::Date)? + 2_472_670;
    let years = (4 * days + 3) / 1461;
    let day_of_year = days - 1461 * years / 4;
    let months = (5 * day_of_year + 2) / 153;
    let first_of_month =
        Date::new((years - 4800 + months / 10).try_into().ok()?, ((months + 2) % 12 + 1) as i8, 1).ok()?;
    Some(Value::Number((time::days(first_of_month) + day_of_year - (153 * months + 2) / 5).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_keeps_its_year_month_and_day() {
        let read = |days| time::format_date(rebase(Value::Number(days), Type::Date)?.as_i64()?);
        assert_eq!(
            [-719_164, -141_428, -141_427].map(|days| read(days).unwrap()),
            ["0001-01-01", "1582-10-04", "1582-10-15"]
        );
    }
}
