//! The syntax tree that the parser builds, before names and types are resolved.

use std::ops::Range;

use super::calendar::Interval;
use super::comparison::Comparison;
use super::expr::Expr;
use crate::model::{ParseError, Span, Type, Value};

/// An expression as written, before names and types are known.
#[derive(Clone, Debug)]
pub struct Syntax {
    pub node: Node,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Node {
    Name(Vec<String>),
    /// `*` or `t.*` as an argument. Holds the qualifier.
    Star(Vec<String>),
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
    /// A call with clauses, such as `trim(BOTH 'x' FROM s)` or `sum(a) FILTER (WHERE b)`. Its value is not modelled.
    CallWithClauses(String, Vec<Syntax>),
    Lambda(Vec<String>, Box<Syntax>),
    /// `parts` has the expressions of the `PARTITION BY`, which are `partitions` in number, and then all the others.
    Window {
        name: Option<String>,
        partitions: usize,
        parts: Vec<Syntax>,
        ranking: Option<Ranking>,
    },
    /// `values` are on the left of an `IN`. The query is parsed from its `tokens` when names are resolved.
    Subquery {
        kind: SubqueryKind,
        values: Vec<Syntax>,
        tokens: Range<usize>,
    },
    /// Valid SQL that is not modelled, around the parts whose names can still be checked.
    Opaque(Vec<Syntax>),
    /// What a name, an aggregate or a subquery stands for in a statement.
    Resolved(Box<Result<Expr, ParseError>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubqueryKind {
    Scalar,
    Exists,
    In,
}

impl Node {
    pub fn at(self, span: Span) -> Syntax {
        Syntax { node: self, span }
    }
}

/// The name of the call that stands for `CASE WHEN`. It takes each condition and its result, then the `ELSE`.
pub const CASE: &str = "case when";

/// The children of a node, behind either kind of reference.
macro_rules! children {
    ($node:expr, $iter:ident, $deref:ident) => {
        match $node {
            Node::Name(_) | Node::Star(_) | Node::Literal(..) | Node::Interval(_) | Node::Resolved(_) => Vec::new(),
            Node::And(all)
            | Node::Or(all)
            | Node::Call(_, all)
            | Node::CallWithClauses(_, all)
            | Node::Window { parts: all, .. }
            | Node::Subquery { values: all, .. }
            | Node::Opaque(all) => all.$iter().collect(),
            Node::Not(one) | Node::Cast(one, _) | Node::Lambda(_, one) => vec![one.$deref()],
            Node::Compare(_, two) | Node::Like { operands: two, .. } => two.$iter().collect(),
            Node::In(first, rest) => [first.$deref()].into_iter().chain(rest).collect(),
        }
    };
}

impl Syntax {
    pub fn children(&self) -> Vec<&Syntax> {
        children!(&self.node, iter, as_ref)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Syntax> {
        children!(&mut self.node, iter_mut, as_mut)
    }

    /// This and everything inside it, in the order written.
    pub fn walk(&self) -> impl Iterator<Item = &Syntax> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|syntax| stack.extend(syntax.children().into_iter().rev())))
    }

    /// The name of the function that this calls.
    pub fn function(&self) -> Option<&str> {
        if let Node::Call(name, _) | Node::CallWithClauses(name, _) = &self.node { Some(name) } else { None }
    }
}

/// A window function that numbers the rows of each partition, and the direction of each key of its `ORDER BY`.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    pub function: RankingFunction,
    pub order: Vec<SortDirection>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RankingFunction {
    RowNumber,
    Rank,
    DenseRank,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SortDirection {
    pub is_descending: bool,
    pub has_nulls_first: bool,
}
