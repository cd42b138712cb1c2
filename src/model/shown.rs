use serde::{Deserialize, Serialize};

use super::time::{self, DAY, TimeZone};
use super::{Type, Value, cast};

const LONGEST_TEXT: usize = 48;

/// A value on its way to the page, which spells it in the user's language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shown {
    Null,
    /// Digits, perhaps with a sign, a point and an exponent.
    Number(String),
    /// The same in every language.
    Text(String),
    Month {
        year: i16,
        month: i8,
    },
    Date {
        year: i16,
        month: i8,
        day: i8,
        clock: Option<String>,
    },
}

impl Shown {
    pub fn of(value: &Value, ty: Type, zone: &TimeZone) -> Shown {
        Shown::try_of(value, ty, zone).unwrap_or_else(|| Shown::Text("…".into()))
    }

    pub fn day(days: i64, clock: Option<String>) -> Option<Shown> {
        time::date(days).map(|date| Shown::Date { year: date.year(), month: date.month(), day: date.day(), clock })
    }

    fn try_of(value: &Value, ty: Type, zone: &TimeZone) -> Option<Shown> {
        Some(match ty {
            Type::Boolean => Shown::Text(cast::to_text(value, ty, zone)?),
            Type::Float | Type::Double => match value.as_float()? {
                float if float.is_nan() => Shown::Text("NaN".into()),
                float if float.is_infinite() => Shown::Text(if float < 0.0 { "-∞" } else { "∞" }.into()),
                float if ty == Type::Float => {
                    Shown::Number(format!("{:?}", float as f32).trim_end_matches(".0").into())
                }
                float => Shown::Number(format!("{float:?}").trim_end_matches(".0").into()),
            },
            // A bound that stands for a prefix ends in a byte that is not text.
            Type::String => {
                let text = String::from_utf8_lossy(value.as_bytes()?).replace(char::REPLACEMENT_CHARACTER, "…");
                Shown::Text(if text.is_empty() { "''".into() } else { shortened(&text, LONGEST_TEXT) })
            }
            Type::Binary => {
                let hex: String =
                    value.as_bytes()?.iter().take(LONGEST_TEXT).map(|byte| format!("{byte:02X}")).collect();
                Shown::Text(format!("X'{}'", shortened(&hex, LONGEST_TEXT)))
            }
            Type::Date => Shown::day(value.as_i64()?, None)?,
            Type::Timestamp | Type::TimestampNtz => {
                let local = cast::to_local(value, ty, zone)?;
                Shown::day(local.div_euclid(DAY), Some(time::format_clock(local)))?
            }
            _ => Shown::Number(cast::to_text(value, ty, zone)?),
        })
    }
}

pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
