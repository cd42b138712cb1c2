//! Statements over integers. A column carries its position, so the oracle resolves no names.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::lakehouse::Value;

pub struct Statement {
    pub ctes: Vec<Rc<Cte>>,
    pub query: Query,
    /// The tables that it names.
    pub tables: BTreeSet<usize>,
}

pub struct Cte {
    pub name: String,
    pub query: Query,
}

pub enum Query {
    Select(Box<Select>),
    Set(Box<Query>, SetOperator, Box<Query>),
    /// Ordered by all of its columns, so that the rows that are kept are certain.
    Top {
        query: Box<Query>,
        width: usize,
        is_descending: bool,
        limit: usize,
    },
}

#[derive(Clone, Copy)]
pub enum SetOperator {
    UnionAll,
    Union,
    Intersect,
    Except,
}

pub struct Select {
    /// The alias of a relation to broadcast.
    pub hint: Option<String>,
    pub is_distinct: bool,
    pub items: Vec<(Number, &'static str)>,
    pub from: Relation,
    pub filter: Option<Condition>,
    pub grouping: Option<Grouping>,
}

pub struct Grouping {
    /// Empty for a global aggregate.
    pub keys: Vec<Column>,
    pub is_rollup: bool,
    pub having: Option<Condition>,
}

pub enum Relation {
    Named { source: Source, alias: String, width: usize },
    Join { left: Box<Relation>, kind: JoinKind, right: Box<Relation>, on: Option<Condition> },
}

pub enum Source {
    Table(usize),
    Cte(Rc<Cte>),
    Derived(Query),
    Lateral(Query),
}

#[derive(Clone, Copy, PartialEq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Anti,
    Cross,
}

#[derive(Clone)]
pub struct Column {
    /// It belongs to the enclosing query.
    pub is_outer: bool,
    pub position: usize,
    pub qualifier: Option<String>,
    pub name: &'static str,
}

pub enum Number {
    Column(Column),
    Constant(Value),
    Plus(Box<Number>, Box<Number>),
    Coalesce(Box<Number>, Box<Number>),
    Case(Box<Condition>, Box<Number>, Box<Number>),
    Aggregate(Aggregate),
    Window(Aggregate, Vec<Column>),
    Subquery(Query),
}

pub enum Aggregate {
    CountRows,
    Count(Column),
    Min(Column),
    Max(Column),
    Sum(Column),
}

pub enum Condition {
    Compare(Number, Comparison, Number),
    IsNull(Number),
    InList(Number, Vec<Number>),
    In(Number, Query),
    Exists(Query),
    Not(Box<Condition>),
    And(Box<Condition>, Box<Condition>),
    Or(Box<Condition>, Box<Condition>),
}

#[derive(Clone, Copy)]
pub enum Comparison {
    Equal,
    NullSafeEqual,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

pub struct Dml {
    pub table: usize,
    pub alias: String,
    pub change: Change,
}

pub enum Change {
    Delete(Condition),
    Update(Condition),
    Merge {
        source: Box<Relation>,
        on: Box<Condition>,
        matched: Vec<Clause>,
        inserts: bool,
        not_matched_by_source: Vec<Clause>,
    },
}

pub struct Clause {
    pub condition: Option<Condition>,
    pub deletes: bool,
}

impl Relation {
    pub fn width(&self) -> usize {
        match self {
            Relation::Named { width, .. } => *width,
            Relation::Join { left, kind: JoinKind::Semi | JoinKind::Anti, .. } => left.width(),
            Relation::Join { left, right, .. } => left.width() + right.width(),
        }
    }
}
