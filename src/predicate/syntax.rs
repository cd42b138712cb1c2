use super::calendar::Interval;
use crate::model::{Span, Type, Value};

/// An expression as written, before names and types are known.
#[derive(Clone, Debug)]
pub struct Syntax {
    pub node: Node,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Node {
    Name(Vec<String>),
    Literal(Option<Value<'static>>, Type),
    Interval(Interval),
    And(Vec<Syntax>),
    Or(Vec<Syntax>),
    Not(Box<Syntax>),
    Compare(Comparison, Box<[Syntax; 2]>),
    In(Box<Syntax>, Vec<Syntax>),
    Like {
        operands: Box<[Syntax; 2]>,
        escape: char,
    },
    Cast(Box<Syntax>, Type),
    /// A function by its lower-case name, or an operator by its symbol.
    Call(String, Vec<Syntax>),
    /// Valid SQL that is not modelled, around the parts whose names can still be checked.
    Opaque(Vec<Syntax>),
}

impl Node {
    pub fn at(self, span: Span) -> Syntax {
        Syntax { node: self, span }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NullSafeEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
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
