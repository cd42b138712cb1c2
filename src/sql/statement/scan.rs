//! One scan of a statement, and how each condition of the statement fares on its way there.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::model::ColumnId;
use crate::sql::expr::Expr;
use crate::sql::plan::{Attribute, OpenedAs, Root};
use crate::sql::predicate::Predicate;
use crate::sql::session::TimeTravel;

/// Whether one condition of a query reaches a scan, and if not, why not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConditionReach {
    Reaches,
    /// Not written, but implied by a join, or by an OR over several tables.
    Inferred,
    BothTables,
    /// The condition is in the `WHERE`, and also lets through the NULL rows of an outer join.
    AfterOuterJoin,
    /// The condition is in the `ON` of a join that keeps this table's rows whether or not they match.
    RowsAreKept,
    AfterAggregate,
    AfterWindow,
    AfterLimit,
    NeedsSubquery,
    /// It is random, or it tests a value that is random or that a generator makes.
    Computed,
}

#[derive(Clone, Debug)]
pub struct TableScan {
    pub table: OpenedAs,
    pub predicate: Predicate,
    /// The table's name and alias as the text has them. Empty for a bare condition.
    pub label: String,
    pub line: usize,
    pub time_travel: Option<TimeTravel>,
    pub conditions: Vec<(String, ConditionReach)>,
    /// The optimizer sees that none of its rows can matter, and plans no scan.
    pub is_removed: bool,
    /// The attribute of the table's first column. The others follow it.
    pub first_attribute: Attribute,
    pub dynamic_filters: Vec<DynamicFilter>,
}

/// A filter that Spark can apply to a scan only while the query runs. Its expression is of the scan's own columns.
#[derive(Clone, Debug)]
pub enum DynamicFilter {
    /// `key` must have one of the values that the join's other side turns out to have.
    Join {
        key: Expr,
        /// If not, only Databricks' dynamic file pruning uses it.
        is_on_partitions: bool,
        join: Rc<FilteringJoin>,
    },
    /// A condition on partition columns and scalar subqueries.
    Subqueries(Expr),
}

#[derive(Debug)]
pub struct FilteringJoin {
    /// The side with the filter, and the side that it prunes.
    pub source: Root,
    pub pruned: Root,
    pub source_key: Expr,
    /// Whether Spark broadcasts the source when both sides are the same size, and whether it can broadcast the other.
    pub is_source_right: bool,
    pub is_semi: bool,
}

impl TableScan {
    pub fn of(predicate: Predicate) -> TableScan {
        TableScan {
            table: OpenedAs::This,
            predicate,
            label: String::new(),
            line: 1,
            time_travel: None,
            conditions: Vec::new(),
            is_removed: false,
            first_attribute: 0,
            dynamic_filters: Vec::new(),
        }
    }

    pub fn column_of(&self, attribute: Attribute) -> ColumnId {
        attribute - self.first_attribute
    }
}
