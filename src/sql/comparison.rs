//! The comparison operators.

use serde::{Deserialize, Serialize};

use crate::model::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NullSafeEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub const ALL: [Comparison; 6] = {
        use Comparison::*;
        [Equal, NullSafeEqual, Less, LessOrEqual, Greater, GreaterOrEqual]
    };

    /// The comparison's name in `PushedFilters`.
    pub fn source_name(self) -> &'static str {
        match self {
            Comparison::Equal => "EqualTo",
            Comparison::NullSafeEqual => "EqualNullSafe",
            Comparison::Less => "LessThan",
            Comparison::LessOrEqual => "LessThanOrEqual",
            Comparison::Greater => "GreaterThan",
            Comparison::GreaterOrEqual => "GreaterThanOrEqual",
        }
    }

    /// The same test with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Comparison::Less => Comparison::Greater,
            Comparison::LessOrEqual => Comparison::GreaterOrEqual,
            Comparison::Greater => Comparison::Less,
            Comparison::GreaterOrEqual => Comparison::LessOrEqual,
            Comparison::Equal | Comparison::NullSafeEqual => self,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Comparison::Equal => "=",
            Comparison::NullSafeEqual => "<=>",
            Comparison::Less => "<",
            Comparison::LessOrEqual => "<=",
            Comparison::Greater => ">",
            Comparison::GreaterOrEqual => ">=",
        }
    }

    pub fn holds(self, left: &Value, right: &Value) -> bool {
        match self {
            Comparison::Equal | Comparison::NullSafeEqual => left == right,
            Comparison::Less => left < right,
            Comparison::LessOrEqual => left <= right,
            Comparison::Greater => left > right,
            Comparison::GreaterOrEqual => left >= right,
        }
    }
}
