//! The syntax tree that the parser builds, before names and types are resolved.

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

/// The name of the call that stands for a subquery.
pub const SUBQUERY: &str = "subquery";
/// The name of the call that stands for `CASE WHEN`. It takes each condition and its result, then the `ELSE`.
pub const CASE: &str = "case when";

impl Syntax {
    pub fn children(&self) -> Vec<&Syntax> {
        match &self.node {
            Node::Name(_) | Node::Literal(..) | Node::Interval(_) => Vec::new(),
            Node::And(all) | Node::Or(all) | Node::Call(_, all) | Node::Opaque(all) => all.iter().collect(),
            Node::Not(one) | Node::Cast(one, _) => vec![one],
            Node::Compare(_, two) | Node::Like { operands: two, .. } => two.iter().collect(),
            Node::In(first, rest) => [&**first].into_iter().chain(rest).collect(),
        }
    }

    /// This and everything inside it, in the order written.
    pub fn walk(&self) -> impl Iterator<Item = &Syntax> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|syntax| stack.extend(syntax.children().into_iter().rev())))
    }

    /// The conditions that it joins with AND. A BETWEEN, whose halves share its text, stays one.
    pub fn conjuncts(&self) -> Vec<&Syntax> {
        match &self.node {
            Node::And(all) if all.first().map(|first| first.span) != all.last().map(|last| last.span) => {
                all.iter().flat_map(Syntax::conjuncts).collect()
            }
            _ => vec![self],
        }
    }
}

/// Whether Spark knows that a NULL operand makes this function or operator NULL. It does not know that of `trim`.
pub fn passes_null_on(name: &str) -> bool {
    const KNOWN: &str = "+ - * / % = < <= > >= & | ^ [] div mod pmod cast like rlike regexp regexp_like regexp_replace \
        regexp_extract abs negative ceil floor sqrt exp ln log10 pow power sign year quarter month day dayofmonth \
        dayofweek dayofyear weekday weekofyear hour minute second date to_date date_add dateadd date_sub datediff \
        date_diff add_months last_day make_date date_format from_unixtime from_utc_timestamp to_utc_timestamp \
        months_between upper ucase lower lcase initcap length len char_length character_length substring substr left \
        lpad rpad replace reverse translate instr split startswith endswith contains md5 sha1 sha2 array_contains \
        element_at";
    KNOWN.split(' ').any(|known| known == name)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
