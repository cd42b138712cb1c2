//! What a statement says of one table: its conditions, its columns, and what was not modelled.

use serde::{Deserialize, Serialize};

use crate::model::{Cause, Certainty, ColumnId, TableName, shortened};
use crate::sql::parser;
use crate::sql::syntax::Syntax;

pub const LONGEST_SQL: usize = 120;

/// What the user's text is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum StatementForm {
    #[default]
    Condition,
    Select {
        /// How the query names the table that is open.
        table: String,
        conditions: Vec<(String, ConditionReach)>,
    },
    /// The output of `explain()`, and its scan's filters as SQL.
    Plan(String),
}

/// What becomes of one condition of a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConditionReach {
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
pub enum Caveat {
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

impl Caveat {
    /// What it makes of the figures of what is read.
    pub fn certainty(&self) -> Certainty {
        match self {
            Caveat::OtherScans => Certainty::AtLeast(Cause::OtherScans),
            Caveat::TimeTravel => Certainty::Estimate(Cause::QueryNotModelled),
            Caveat::FootersUnread | Caveat::IndexesUnread => Certainty::AtMost(Cause::StageNotRun),
            _ => Certainty::AtMost(Cause::QueryNotModelled),
        }
    }

    /// The stages that did run are then exact.
    pub fn is_later_stage(&self) -> bool {
        matches!(self, Caveat::FootersUnread | Caveat::IndexesUnread)
    }

    pub fn weakest<'a>(all: impl IntoIterator<Item = &'a Caveat>) -> Certainty {
        all.into_iter().map(Caveat::certainty).fold(Certainty::Exact, Certainty::and)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub form: StatementForm,
    /// The columns that it reads. All of them if `None`.
    pub selected: Option<Vec<ColumnId>>,
    /// The table's name with its catalog or schema, if the statement has more of it than was known.
    pub fuller_name: Option<TableName>,
    pub caveats: Vec<Caveat>,
}

pub fn append(text: &mut String, sql: &str) -> Option<Syntax> {
    let start = text.len();
    text.extend(["\n", sql]);
    parser::parse_predicate(text, start).ok()?
}

pub fn label(sql: &str) -> String {
    shortened(&sql.split_whitespace().collect::<Vec<_>>().join(" "), LONGEST_SQL)
}
