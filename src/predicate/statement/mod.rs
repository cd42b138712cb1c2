//! A whole `SELECT` or a pasted plan, reduced to the conditions that reach this table.

mod joins;
mod physical;
mod printed;
mod scope;

use serde::{Deserialize, Serialize};

use super::parser::{self, is_select};
use super::syntax::{Node, SUBQUERY, Syntax};
use super::{Session, built_ins};
use crate::model::{Cause, Certainty, ColumnId, Mistake, Schema, Span, TableName, shortened};

const LONGEST_SQL: usize = 120;

/// What the user's text is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Condition,
    Select {
        /// How the query names the table that is open.
        table: String,
        conditions: Vec<(String, Reach)>,
    },
    /// The output of `explain()`, and its scan's filters as SQL.
    Plan(String),
}

/// What becomes of one condition of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    Reaches,
    /// Not written, but implied by a join, or by an OR over several tables.
    Inferred,
    OtherTable,
    BothTables,
    /// In the `WHERE`, where it also lets through the NULL rows of an outer join.
    AfterOuterJoin,
    /// In the `ON` of a join that keeps this table's rows whether or not they match.
    RowsAreKept,
}

/// Why Spark may read less than is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LooseEnd {
    /// Dynamic pruning may carry another table's filter over to this one.
    OtherTableFiltered,
    Subquery,
    /// An outer query, a `HAVING` or a `LIMIT`.
    MoreClauses,
    /// The table is scanned again, elsewhere in the query.
    OtherScans,
    /// The statement says `VERSION AS OF` or `TIMESTAMP AS OF`, and the open version is judged.
    TimeTravel,
    PlanCutShort,
    /// A constant or a partition filter that Spark can compute, and Skipmap cannot.
    Uncomputable(String),
    /// A name that is none of Spark's functions. Spark may see through it, as it does through one written in SQL.
    OwnFunction(String),
    /// An export by name has no bounds of this column, which the table itself may have.
    NotExported(String),
    /// Some files that are read have row groups that were not judged.
    FootersUnread,
    /// Some row groups that are read have dictionaries, bloom filters or page indexes that were not consulted.
    IndexesUnread,
}

impl LooseEnd {
    /// What it makes of the figures of what is read.
    pub fn certainty(&self) -> Certainty {
        match self {
            LooseEnd::OtherScans => Certainty::AtLeast(Cause::OtherScans),
            LooseEnd::TimeTravel => Certainty::Estimate(Cause::QueryNotModelled),
            LooseEnd::FootersUnread | LooseEnd::IndexesUnread => Certainty::AtMost(Cause::StageNotRun),
            _ => Certainty::AtMost(Cause::QueryNotModelled),
        }
    }

    /// The stages that did run are then exact.
    pub fn is_later_stage(&self) -> bool {
        matches!(self, LooseEnd::FootersUnread | LooseEnd::IndexesUnread)
    }

    pub fn weakest<'a>(all: impl IntoIterator<Item = &'a LooseEnd>) -> Certainty {
        all.into_iter().map(LooseEnd::certainty).fold(Certainty::Exact, Certainty::and)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub form: Form,
    /// The columns that it reads. All of them if `None`.
    pub selected: Option<Vec<ColumnId>>,
    /// The table's name with its catalog or schema, if the statement has more of it than was known.
    pub fuller_name: Option<TableName>,
    pub loose_ends: Vec<LooseEnd>,
}

/// Whether it is more than what follows a `WHERE`.
pub fn is_statement(text: &str) -> bool {
    physical::is_plan(text) || is_select(text)
}

/// Conditions that the user did not write are added to the end of `text`, so that they too have a span.
pub fn read(text: &mut String, schema: &Schema, session: &Session) -> Result<(Option<Syntax>, Statement), Mistake> {
    let (conditions, mut statement) = if physical::is_plan(text) {
        let (sql, statement) = physical::read(text, schema, session)?;
        (Vec::from_iter(append(text, &sql)), statement)
    } else if is_select(text) {
        joins::read(text, schema, session.table_name(schema))?
    } else {
        (Vec::from_iter(parser::parse_predicate(text, 0)?), Statement::default())
    };
    if !matches!(statement.form, Form::Plan(_)) {
        for condition in &conditions {
            statement
                .loose_ends
                .extend(built_ins::check_calls(condition, text)?.into_iter().map(LooseEnd::OwnFunction));
        }
    }
    let has_subquery = |part: &Syntax| matches!(&part.node, Node::Call(name, _) if name == SUBQUERY);
    statement
        .loose_ends
        .extend(conditions.iter().flat_map(Syntax::walk).any(has_subquery).then_some(LooseEnd::Subquery));
    let syntax = match <[Syntax; 1]>::try_from(conditions) {
        Ok([only]) => Some(only),
        Err(all) => (!all.is_empty()).then(|| Node::And(all).at(Span { start: 0, end: text.len() })),
    };
    Ok((syntax, statement))
}

fn append(text: &mut String, sql: &str) -> Option<Syntax> {
    let start = text.len();
    text.extend(["\n", sql]);
    parser::parse_predicate(text, start).ok()?
}

fn label(sql: &str) -> String {
    shortened(&sql.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_SQL)
}
