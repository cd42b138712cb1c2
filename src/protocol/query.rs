//! The choices that several requests share.

use serde::{Deserialize, Serialize};

use crate::model::TableName;
use crate::platform::QueryEngine;
use crate::skipping::{Depth, Level};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub time_zone: String,
    pub assume_no_nan: bool,
    /// Set once the user has named the table.
    #[serde(default)]
    pub table_name: Option<TableName>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { time_zone: "UTC".into(), assume_no_nan: false, table_name: None }
    }
}

/// The inputs of one scan. The worker caches the latest scan, so that several views of it cost one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    pub predicate: String,
    pub settings: Settings,
    pub engine: QueryEngine,
    /// The last stage to run.
    pub depth: Depth,
    /// The columns whose bytes count, if not those that the statement selects.
    pub columns: Option<Vec<String>>,
    /// Run every stage, however much it reads.
    pub thorough: bool,
    /// Count the matching rows too.
    pub verify: bool,
}

/// Which bars to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Focus {
    pub level: Level,
    /// The column to show when the predicate names none.
    pub column: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SortKey {
    #[default]
    Name,
    Verdict,
    Rows,
    Bytes,
    /// The min or max of the shown column at this index.
    Low(usize),
    High(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub key: SortKey,
    pub descending: bool,
}

/// Identifies an open table, at any version, for as long as its files are open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TableId(pub u32);
