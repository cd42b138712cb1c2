//! What a statement says of one table: its conditions, its columns, and what was not modelled.

use serde::{Deserialize, Serialize};

use crate::model::{Cause, Certainty, ColumnId, TableName, shortened};
use crate::sql::parser;
use crate::sql::syntax::Syntax;

pub const LONGEST_SQL: usize = 120;

/// The kind of text that the user typed.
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

/// Whether one condition of a query reaches the open table's scan, and if not, why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConditionReach {
    Reaches,
    /// Not written, but implied by a join, or by an OR over several tables.
    Inferred,
    OtherTable,
    BothTables,
    /// The condition is in the `WHERE`, and also lets through the NULL rows of an outer join.
    AfterOuterJoin,
    /// The condition is in the `ON` of a join that keeps this table's rows whether or not they match.
    RowsAreKept,
}

/// Why Spark may read a different amount than is shown, usually less.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Caveat {
    /// Dynamic pruning may carry another table's filter over to this one.
    OtherTableFiltered,
    /// Another table's filter is copied to the join's key, which Spark does only if both keys have the same type.
    JoinKeyTypes,
    Subquery,
    /// An outer query, a `HAVING` or a `LIMIT`.
    MoreClauses,
    /// The table is scanned again, elsewhere in the query.
    OtherScans,
    /// The statement says `VERSION AS OF` or `TIMESTAMP AS OF`, but the open version is evaluated.
    TimeTravel,
    /// Delta may answer an unfiltered `count`, `min` or `max` from its log, and read no data file.
    AnsweredFromLog,
    /// Some of the table's files cannot be read, and are not counted.
    UnreadableFiles,
    PlanCutShort,
    /// A constant or a partition filter that Spark can compute, and Skipmap cannot.
    Uncomputable(String),
    /// A function that is not built in. Spark may still push the filter down, as it does for a function written in SQL.
    OwnFunction(String),
    /// An export by name has no bounds of this column, which the table itself may have.
    NotExported(String),
    /// Some files that are read have row groups whose statistics were not tested.
    FootersUnread,
    /// Some row groups that are read have dictionaries, bloom filters or page indexes that were not consulted.
    IndexesUnread,
}

impl Caveat {
    /// How this caveat limits the certainty of the figures for what is read.
    pub fn certainty(&self) -> Certainty {
        match self {
            Caveat::OtherScans => Certainty::AtLeast(Cause::OtherScans),
            Caveat::JoinKeyTypes => Certainty::AtLeast(Cause::QueryNotModelled),
            Caveat::UnreadableFiles => Certainty::AtLeast(Cause::UnreadableFiles),
            Caveat::TimeTravel => Certainty::Estimate(Cause::QueryNotModelled),
            Caveat::FootersUnread | Caveat::IndexesUnread => Certainty::AtMost(Cause::StageNotRun),
            _ => Certainty::AtMost(Cause::QueryNotModelled),
        }
    }

    /// Whether the caveat only says that a later stage did not run. The stages that did run are then exact.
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
    /// The columns that the statement reads. `None` means all of them.
    pub selected: Option<Vec<ColumnId>>,
    /// The table's name with its catalog or schema, if the statement gives more parts than were known.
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
