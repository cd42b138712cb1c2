//! Spark's calendar arithmetic, on local times.

use jiff::ToSpan;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::model::{DAY, HOUR, MINUTE, Rounding, SECOND, decimal, time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TimeUnit {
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

impl TimeUnit {
    /// Parses a unit's name, singular or plural, in any letter case.
    pub fn named(name: &str) -> Option<TimeUnit> {
        let name = name.to_ascii_lowercase();
        Some(match name.strip_suffix('s').unwrap_or(&name) {
            "year" => TimeUnit::Year,
            "quarter" => TimeUnit::Quarter,
            "month" => TimeUnit::Month,
            "week" => TimeUnit::Week,
            "day" => TimeUnit::Day,
            "hour" => TimeUnit::Hour,
            "minute" => TimeUnit::Minute,
            "second" => TimeUnit::Second,
            "millisecond" => TimeUnit::Millisecond,
            "microsecond" => TimeUnit::Microsecond,
            _ => return None,
        })
    }

    /// Parses a unit as `trunc` and `date_trunc` spell it. They accept no plurals.
    pub fn for_truncation(name: &str) -> Option<TimeUnit> {
        match name.to_ascii_lowercase().as_str() {
            "yyyy" | "yy" => Some(TimeUnit::Year),
            "mm" | "mon" => Some(TimeUnit::Month),
            "dd" => Some(TimeUnit::Day),
            name => TimeUnit::named(name).filter(|_| !name.ends_with('s')),
        }
    }

    /// Its length in months and in microseconds, one of which is zero.
    pub fn length(self) -> (i64, i64) {
        match self {
            TimeUnit::Year => (12, 0),
            TimeUnit::Quarter => (3, 0),
            TimeUnit::Month => (1, 0),
            TimeUnit::Week => (0, 7 * DAY),
            TimeUnit::Day => (0, DAY),
            TimeUnit::Hour => (0, HOUR),
            TimeUnit::Minute => (0, MINUTE),
            TimeUnit::Second => (0, SECOND),
            TimeUnit::Millisecond => (0, 1000),
            TimeUnit::Microsecond => (0, 1),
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
            TimeUnit::Year => date()?.year().into(),
            TimeUnit::Quarter => ((date()?.month() + 2) / 3).into(),
            TimeUnit::Month => date()?.month().into(),
            TimeUnit::Week => date()?.iso_week_date().week().into(),
            TimeUnit::Day => date()?.day().into(),
            TimeUnit::Hour => local.rem_euclid(DAY) / HOUR,
            TimeUnit::Minute => local.rem_euclid(HOUR) / MINUTE,
            TimeUnit::Second => local.rem_euclid(MINUTE) / SECOND,
            TimeUnit::Millisecond | TimeUnit::Microsecond => return None,
        })
    }
}

/// Adds months. A day that the target month lacks, such as the 31st, becomes that month's last day.
pub fn add_months(local: i64, months: i64) -> Option<i64> {
    let date = time::date(local.div_euclid(DAY))?.checked_add(0.months().try_months(months).ok()?).ok()?;
    Some(time::days(date) * DAY + local.rem_euclid(DAY))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Interval {
    pub months: i64,
    pub micros: i64,
    /// The interval names a unit smaller than a day, so adding it to a date gives a timestamp.
    pub has_clock: bool,
}

impl Interval {
    /// Reads pairs of an amount and a unit: `1 year 2 months`.
    pub fn parse(text: &str) -> Option<Interval> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let mut interval = Interval::default();
        for pair in words.chunks(2) {
            let unit = TimeUnit::named(pair.get(1)?)?;
            let (amount, (months, micros)): (i64, _) = match unit {
                TimeUnit::Second => (decimal::parse(pair[0], 6, Rounding::TowardZero)?.try_into().ok()?, (0, 1)),
                _ => (pair[0].parse().ok()?, unit.length()),
            };
            interval.months = interval.months.checked_add(amount.checked_mul(months)?)?;
            interval.micros = interval.micros.checked_add(amount.checked_mul(micros)?)?;
            interval.has_clock |= unit > TimeUnit::Day;
        }
        (!words.is_empty()).then_some(interval)
    }

    pub fn negated(self) -> Option<Interval> {
        Some(Interval { months: self.months.checked_neg()?, micros: self.micros.checked_neg()?, ..self })
    }
}

/// A `date_format` pattern made of fixed-width numbers and punctuation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DateFormat(Vec<Result<TimeUnit, char>>);

impl DateFormat {
    const FIELDS: [(&str, TimeUnit); 6] = [
        ("yyyy", TimeUnit::Year),
        ("MM", TimeUnit::Month),
        ("dd", TimeUnit::Day),
        ("HH", TimeUnit::Hour),
        ("mm", TimeUnit::Minute),
        ("ss", TimeUnit::Second),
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
            .all(|(index, unit)| Self::FIELDS.get(index).is_some_and(|field| field.1 == *unit))
    }

    pub fn read(&self, mut text: &str) -> Option<i64> {
        let mut fields = ["1970", "01", "01", "00", "00", "00"];
        for piece in &self.0 {
            match *piece {
                Err(punctuation) => text = text.strip_prefix(punctuation)?,
                Ok(unit) => {
                    let index = Self::FIELDS.iter().position(|field| field.1 == unit)?;
                    (fields[index], text) = text.split_at_checked(Self::FIELDS[index].0.len())?;
                }
            }
        }
        let valid = text.is_empty() && fields.concat().bytes().all(|byte| byte.is_ascii_digit());
        Some(time::parse_local(&format!("{} {}", fields[..3].join("-"), fields[3..].join(":"))).filter(|_| valid)?.0)
    }

    pub fn format(&self, local: i64) -> Option<String> {
        let piece = |piece: &Result<TimeUnit, char>| match *piece {
            Ok(TimeUnit::Year) => {
                TimeUnit::Year.field_of(local).filter(|year| *year > 0).map(|year| format!("{year:04}"))
            }
            Ok(unit) => unit.field_of(local).map(|field| format!("{field:02}")),
            Err(punctuation) => Some(punctuation.to_string()),
        };
        self.0.iter().map(piece).collect()
    }
}
