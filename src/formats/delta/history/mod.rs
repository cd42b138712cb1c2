//! The whole log, without statistics: every version, every file, and which versions need which files.

mod actions;
mod builder;
mod read;

use std::ops::Range;

use indexmap::IndexMap;

use super::configuration::TableConfiguration;
use crate::model::{FileTotals, VacuumError};
use actions::CommitInfo;

/// A position in [`LogHistory::versions`], which has no entry for a version that left no trace.
pub type VersionIndex = usize;
/// A position in [`LogHistory::files`].
pub type LoggedFileId = usize;

/// Times are in epoch milliseconds.
#[derive(Debug, Default)]
pub struct Version {
    pub number: u64,
    pub has_commit: bool,
    pub has_checkpoint: bool,
    /// The time of its commit's file.
    pub modified: Option<i64>,
    pub info: CommitInfo,
    pub added: FileTotals,
    pub removed: FileTotals,
    /// The files that stay, with another deletion vector or other statistics. They are neither added nor removed.
    pub updated: u64,
    /// Its live files, if it can be rebuilt.
    pub live: Option<FileTotals>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileRole {
    Data,
    DeletionVector,
    ChangeData,
}

#[derive(Debug)]
pub struct LoggedFile {
    pub role: FileRole,
    /// As the log spells it, where that is not its path.
    pub uri: Option<Box<str>>,
    pub bytes: Option<u64>,
    pub written: Option<i64>,
    /// Where it is first named.
    pub first: VersionIndex,
    /// The last commit to remove it, if that is still in the log.
    pub removed_in: Option<VersionIndex>,
    pub removed_at: Option<i64>,
    /// The latest version holds it, in a way that VACUUM sees.
    pub live: bool,
    /// The newest of its tombstones in the latest version. A checkpoint drops those that had expired.
    pub tombstone: Option<i64>,
}

/// A file that a commit removes, or its change data.
#[derive(Debug)]
pub struct Removal {
    pub index: VersionIndex,
    pub file: LoggedFileId,
    /// 0 for change data, and where the log has none.
    pub time: i64,
}

#[derive(Default)]
pub struct LogHistory {
    /// The table's folder in the listing. `None` if the log's files came without it.
    pub root: Option<String>,
    pub log_folder: String,
    /// Of the latest version, as are the next two.
    pub configuration: TableConfiguration,
    pub partition_columns: Vec<String>,
    pub doubt: Option<VacuumError>,
    pub versions: Vec<Version>,
    /// By path, as on disk.
    pub files: IndexMap<String, LoggedFile, foldhash::fast::FixedState>,
    pub needs: Vec<(LoggedFileId, Range<VersionIndex>)>,
    pub discards: Vec<Removal>,
    /// The last version that a VACUUM LITE has been through.
    pub lite_marker: Option<u64>,
}
