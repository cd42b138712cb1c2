//! The SQL functions and operators that Skipmap can compute.

use serde::{Deserialize, Serialize};

use super::calendar::{DateFormat, Interval, TimeUnit};
use super::library::Regex;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Function {
    Cast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Abs,
    Negate,
    MakeDate,
    LastDay,
    /// Converts a timestamp to a number of nanoseconds.
    Nanoseconds,
    Parse(DateFormat),
    Shift(Interval),
    AddMonths,
    Field(TimeUnit),
    Truncate(TimeUnit),
    Format(DateFormat),
    Upper,
    Lower,
    Length,
    Substring,
    Trim {
        start: bool,
        end: bool,
    },
    Concat,
    Matches(Regex),
    /// A function in `library::FUNCTIONS`, by name.
    Named(String),
}
