//! What each function computes, and which of them keep order.

use super::calendar::{DateFormat, Interval, TimeUnit};
use super::library::Regex;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
    /// A timestamp as a number of them.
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
    /// One of the library's.
    Named(&'static str),
}
