//! Functions that neither keep order nor need their own type rule. They are evaluated on partition values and rows.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::model::Type::{self, Date, Int, String as Text};
use crate::model::{Value, time};

/// `lpad` and `rpad` to a greater length are not computed.
const LONGEST_PADDING: usize = 1 << 12;
type Compute = fn(&[Value]) -> Option<Value<'static>>;

/// Each function's name, operand types, result type and implementation.
pub const FUNCTIONS: [(&str, &[Type], Type, Compute); 9] = [
    ("dayofweek", &[Date], Int, |values| number((values[0].as_i64()? + 4).rem_euclid(7) + 1)),
    ("weekday", &[Date], Int, |values| number((values[0].as_i64()? + 3).rem_euclid(7))),
    ("dayofyear", &[Date], Int, |values| number(time::date(values[0].as_i64()?)?.day_of_year().into())),
    ("reverse", &[Text], Text, |values| Some(Value::text(values[0].as_text()?.chars().rev().collect::<String>()))),
    ("right", &[Text, Int], Text, |values| {
        let (text, count) = (values[0].as_text()?, values[1].as_i64()?.max(0) as usize);
        Some(Value::text(text.chars().skip(text.chars().count().saturating_sub(count)).collect::<String>()))
    }),
    ("instr", &[Text, Text], Int, |values| {
        let text = values[0].as_text()?;
        number(text.find(values[1].as_text()?).map_or(0, |at| text[..at].chars().count() as i64 + 1))
    }),
    ("replace", &[Text, Text, Text], Text, |values| {
        let (text, from) = (values[0].as_text()?, values[1].as_text()?);
        Some(Value::text(if from.is_empty() { text.into() } else { text.replace(from, values[2].as_text()?) }))
    }),
    ("lpad", &[Text, Int, Text], Text, |values| padded(values).map(|(text, pad)| Value::text(pad + &text))),
    ("rpad", &[Text, Int, Text], Text, |values| padded(values).map(|(text, pad)| Value::text(text + &pad))),
];

fn number(number: i64) -> Option<Value<'static>> {
    Some(Value::Number(number.into()))
}

/// The text cut to the target length, and the padding needed to reach that length.
fn padded(values: &[Value]) -> Option<(String, String)> {
    let length = Some(values[1].as_i64()?.max(0) as usize).filter(|length| *length <= LONGEST_PADDING)?;
    let text: String = values[0].as_text()?.chars().take(length).collect();
    let padding = values[2].as_text()?.chars().cycle().take(length - text.chars().count()).collect();
    Some((text, padding))
}

/// An `RLIKE` pattern that means here what it means in Java.
#[derive(Clone, Debug)]
pub struct Regex(Rc<regex_lite::Regex>);

impl Regex {
    pub fn parse(pattern: &str) -> Option<Regex> {
        // Java reads class operators, possessive quantifiers, word boundaries and most flags differently.
        const FOREIGN: [&str; 12] = ["[:", "&&", "++", "*+", "?+", "}+", r"\b", r"\B", r"\<", r"\>", r"\v", "(?"];
        let plain = pattern.replace("(?i)", "").replace("(?:", "");
        let regex =
            regex_lite::Regex::new(pattern).ok().filter(|_| !FOREIGN.iter().any(|mark| plain.contains(mark)))?;
        Some(Regex(regex.into()))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// `None` for text of several lines, where Java's `.` and `$` have rules of their own.
    pub fn is_found_in(&self, text: &str) -> Option<bool> {
        (!text.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'])).then(|| self.0.is_match(text))
    }
}

impl Serialize for Regex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_str().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Regex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
        Regex::parse(<&str>::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("no pattern"))
    }
}

impl PartialEq for Regex {
    fn eq(&self, other: &Regex) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Regex {}

impl Hash for Regex {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}
