//! Spark's calendar arithmetic, on local times.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::model::decimal::{self, Rounding};
use crate::model::time::{self, DAY, HOUR, MINUTE, SECOND};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unit {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    Microsecond,
}

impl Unit {
    /// Singular or plural, in any letter case.
    pub fn named(name: &str) -> Option<Unit> {
        let name = name.to_ascii_lowercase();
        Some(match name.strip_suffix('s').unwrap_or(&name) {
            "year" => Unit::Year,
            "quarter" => Unit::Quarter,
            "month" => Unit::Month,
            "week" => Unit::Week,
            "day" => Unit::Day,
            "hour" => Unit::Hour,
            "minute" => Unit::Minute,
            "second" => Unit::Second,
            "millisecond" => Unit::Millisecond,
            "microsecond" => Unit::Microsecond,
            _ => return None,
        })
    }

    /// As `trunc` and `date_trunc` spell it. They know no plurals.
    pub fn for_truncation(name: &str) -> Option<Unit> {
        match name.to_ascii_lowercase().as_str() {
            "yyyy" | "yy" => Some(Unit::Year),
            "mm" | "mon" => Some(Unit::Month),
            "dd" => Some(Unit::Day),
            name => Unit::named(name).filter(|_| !name.ends_with('s')),
        }
    }

    /// Its length in months and in microseconds, one of which is zero.
    pub fn length(self) -> (i64, i64) {
        match self {
            Unit::Year => (12, 0),
            Unit::Quarter => (3, 0),
            Unit::Month => (1, 0),
            Unit::Week => (0, 7 * DAY),
            Unit::Day => (0, DAY),
            Unit::Hour => (0, HOUR),
            Unit::Minute => (0, MINUTE),
            Unit::Second => (0, SECOND),
            Unit::Millisecond => (0, 1000),
            Unit::Microsecond => (0, 1),
        }
    }

    /// The start of the unit that holds `local`. Weeks start on Monday.
    pub fn truncate(self, local: i64) -> Option<i64> {
        const FIRST_MONDAY: i64 = 4 * DAY;
        match self.length() {
            (0, micros) => local.checked_sub(local.checked_sub(FIRST_MONDAY)?.rem_euclid(micros)),
            (months, _) => {
                let date = time::date(local.div_euclid(DAY))?;
                let month = date.month() - (date.month() - 1) % months as i8;
                Some(time::days(Date::new(date.year(), month, 1).ok()?) * DAY)
            }
        }
    }

    /// This field of `local`, as `year()` or `hour()` gives it.
    pub fn field_of(self, local: i64) -> Option<i64> {
        let date = || time::date(local.div_euclid(DAY));
        Some(match self {
            Unit::Year => date()?.year().into(),
            Unit::Quarter => ((date()?.month() + 2) / 3).into(),
            Unit::Month => date()?.month().into(),
            Unit::Week => date()?.iso_week_date().week().into(),
            Unit::Day => date()?.day().into(),
            Unit::Hour => local.rem_euclid(DAY) / HOUR,
            Unit::Minute => local.rem_euclid(HOUR) / MINUTE,
            Unit::Second => local.rem_euclid(MINUTE) / SECOND,
            Unit::Millisecond | Unit::Microsecond => return None,
        })
    }
}

/// The 31st plus a month is the next month's last day.
pub fn add_months(local: i64, months: i64) -> Option<i64> {
    let date = time::date(local.div_euclid(DAY))?.checked_add(0.months().try_months(months).ok()?).ok()?;
    Some(time::days(date) * DAY + local.rem_euclid(DAY))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interval {
    pub months: i64,
    pub micros: i64,
    /// It names a unit below a day, so that added to a date it gives a timestamp.
    pub has_clock: bool,
}

impl Interval {
    /// Reads pairs of an amount and a unit: `1 year 2 months`.
    pub fn parse(text: &str) -> Option<Interval> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let mut interval = Interval::default();
        for pair in words.chunks(2) {
            let unit = Unit::named(pair.get(1)?)?;
            let (amount, (months, micros)): (i64, _) = match unit {
                Unit::Second => (decimal::parse(pair[0], 6, Rounding::TowardZero)?.try_into().ok()?, (0, 1)),
                _ => (pair[0].parse().ok()?, unit.length()),
            };
            interval.months = interval.months.checked_add(amount.checked_mul(months)?)?;
            interval.micros = interval.micros.checked_add(amount.checked_mul(micros)?)?;
            interval.has_clock |= unit > Unit::Day;
        }
        (!words.is_empty()).then_some(interval)
    }

    pub fn negated(self) -> Option<Interval> {
        Some(Interval { months: self.months.checked_neg()?, micros: self.micros.checked_neg()?, ..self })
    }
}

/// A `date_format` pattern made of fixed-width numbers and punctuation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DateFormat(Vec<Result<Unit, char>>);

impl DateFormat {
    const FIELDS: [(&str, Unit); 6] = [
        ("yyyy", Unit::Year),
        ("MM", Unit::Month),
        ("dd", Unit::Day),
        ("HH", Unit::Hour),
        ("mm", Unit::Minute),
        ("ss", Unit::Second),
    ];

    pub fn parse(pattern: &str) -> Option<DateFormat> {
        let piece = |run: &[u8]| match Self::FIELDS.iter().find(|(letters, _)| letters.as_bytes() == run) {
            Some((_, unit)) => Some(Ok(*unit)),
            None => matches!(run, [b'-' | b'/' | b':' | b'.' | b'_' | b' ']).then(|| Err(run[0].into())),
        };
        pattern.as_bytes().chunk_by(|a, b| a == b).map(piece).collect::<Option<_>>().map(DateFormat)
    }

    pub fn pattern(&self) -> String {
        let letters = |unit| Self::FIELDS.iter().find(|field| field.1 == unit).map_or("", |field| field.0).to_owned();
        self.0.iter().map(|piece| piece.map_or_else(String::from, letters)).collect()
    }

    /// Whether later times give later text: the fields run from the year down, with none left out.
    pub fn keeps_order(&self) -> bool {
        self.0
            .iter()
            .flatten()
            .enumerate()
            .all(|(place, unit)| Self::FIELDS.get(place).is_some_and(|field| field.1 == *unit))
    }

    pub fn read(&self, mut text: &str) -> Option<i64> {
        let mut fields = ["1970", "01", "01", "00", "00", "00"];
        for piece in &self.0 {
            match *piece {
                Err(punctuation) => text = text.strip_prefix(punctuation)?,
                Ok(unit) => {
                    let place = Self::FIELDS.iter().position(|field| field.1 == unit)?;
                    (fields[place], text) = text.split_at_checked(Self::FIELDS[place].0.len())?;
                }
            }
        }
        let valid = text.is_empty() && fields.concat().bytes().all(|byte| byte.is_ascii_digit());
        Some(time::parse_local(&format!("{} {}", fields[..3].join("-"), fields[3..].join(":"))).filter(|_| valid)?.0)
    }

    pub fn format(&self, local: i64) -> Option<String> {
        let piece = |piece: &Result<Unit, char>| match *piece {
            Ok(Unit::Year) => Unit::Year.field_of(local).filter(|year| *year > 0).map(|year| format!("{year:04}")),
            Ok(unit) => unit.field_of(local).map(|field| format!("{field:02}")),
            Err(punctuation) => Some(punctuation.to_string()),
        };
        self.0.iter().map(piece).collect()
    }
}
