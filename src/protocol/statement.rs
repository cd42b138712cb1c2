//! What a whole statement does to one table, besides the figures of each scan.

use serde::{Deserialize, Serialize};

use super::query::TableId;
use crate::model::{Error, Figure};
use crate::skipping::Count;
use crate::sql::{ConditionReach, DmlOperation, StatementForm};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatementFacts {
    pub form: StatementForm,
    pub is_t_sql: bool,
    pub is_ansi: bool,
    pub is_spark_3: bool,
    /// The session's time zone, if the filter is on a timestamp.
    pub time_zone: Option<String>,
    /// Empty if the statement does not read this table.
    pub scans: Vec<ScanSummary>,
    /// The index of the scan that the chart, the funnel and the conditions are about.
    pub focused: usize,
    pub conditions: Vec<(String, ConditionReach)>,
    /// The name that is taken for this table, though it is not its own.
    pub assumed: Option<String>,
    /// The names that the user can say this table has.
    pub candidates: Vec<String>,
    /// The other open tables that the statement reads.
    pub other_tables: Vec<TableId>,
    /// Whether there is dynamic pruning or DML to ask about.
    pub has_run_time: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScanSummary {
    pub label: String,
    /// Its filters, in short.
    pub filters: String,
    /// Set if it reads another version than the open one.
    pub version: Option<u64>,
    pub is_removed: bool,
    pub files: Count,
    pub bytes: Figure,
    pub matching: Option<u64>,
}

/// What depends on rows: the keys that a join prunes by, and the rows that DML changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunTime {
    /// What is read after dynamic pruning. `None` if no join prunes.
    pub dynamic: Option<DynamicReads>,
    /// For each join that may prune and is not counted there: the table that it filters by, and why not.
    pub not_pruned: Vec<(String, RunTimeObstacle)>,
    pub writes: Vec<WriteCost>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DynamicReads {
    /// The tables whose filters prune.
    pub tables: Vec<String>,
    /// Databricks' dynamic file pruning has a part in it.
    pub prunes_files: bool,
    pub files: Count,
    pub bytes: Figure,
    /// Listed only for a script.
    pub paths: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunTimeObstacle {
    /// This table, or its data files, must be dropped too.
    NeedsTable(String),
    /// It would read too many rows for an interactive scan.
    Deferred,
    /// Spark does not broadcast the filtered side, and so does not prune.
    NotBroadcast,
    /// The table is under Databricks' thresholds for dynamic file pruning.
    TableTooSmall,
    /// Another statement of the text changes the rows or the settings that this depends on.
    OtherStatement,
    /// Delta fails a `MERGE` in which several source rows would change one row.
    MultipleMatches,
    Failed(Error),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WriteCost {
    pub operation: DmlOperation,
    pub files_scanned: Figure,
    /// A `DELETE` of whole partitions, which only edits the log.
    pub is_log_only: bool,
    /// Its condition has a subquery, which only Databricks accepts, and the platform is another.
    pub is_refused: bool,
    /// Whether the table has deletion vectors turned on. `None` for a format that takes no DML.
    pub uses_deletion_vectors: Option<bool>,
    pub rewrite: Result<FilesRewritten, RunTimeObstacle>,
    /// Set for a `MERGE` that skips no file.
    pub advice: Option<MergeAdvice>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FilesRewritten {
    /// Without deletion vectors: the files that are removed, and their other rows, which are copied to new files.
    pub files: Figure,
    pub bytes: Figure,
    pub rows_copied: Figure,
    /// `None` if the log does not count a file's rows.
    pub rows_changed: Option<Figure>,
    /// With deletion vectors: the files that get one, and those that lose all their rows.
    pub deletion_vectors: Figure,
    pub files_emptied: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum MergeAdvice {
    /// `WHEN NOT MATCHED BY SOURCE` turns skipping off.
    ChangesUnmatched,
    /// Adding the range of the source's keys to `ON` changes the same rows. `typed` is the whole text with it.
    AddRange { condition: String, typed: String, files_scanned: Figure },
    /// The range of the source's keys is not known. Holds one key, as the text names it.
    AddUnknownRange(String),
    /// The source's keys are in every file, or `ON` has no key.
    NoRangeHelps,
}
