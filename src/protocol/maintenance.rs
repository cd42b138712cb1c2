//! The questions and answers of the Table and History views.

use serde::{Deserialize, Serialize};

use crate::maintenance::{
    ColumnHealth, CommitRow, Coverage, DeadFile, FileSizes, Finding, NeededVersion, VacuumOptions, VacuumSummary,
    VersionBar,
};
use crate::model::{TableName, VacuumError};

/// Every long list comes this many lines at a time.
pub const PAGE_LENGTH: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HistoryQuestion {
    pub name: TableName,
    pub options: VacuumOptions,
    pub need: Option<NeededVersion>,
    /// Where each [`DeleteGroup`]'s page starts, and then that of the commits.
    pub starts: [usize; 4],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// An error here does not affect the rest of the history.
    pub vacuum_summary: Result<VacuumSummary, VacuumError>,
    /// A page of each [`DeleteGroup`].
    pub entries: [Vec<DeadFile>; 3],
    /// The requested page starts, clamped to each list's length.
    pub starts: [usize; 4],
    pub bars: Vec<VersionBar>,
    pub rows: Vec<CommitRow>,
    pub row_count: u64,
    /// The version that is open.
    pub open: Option<CommitRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    pub columns: Vec<ColumnHealth>,
    pub column_count: u64,
    pub files: FileSizes,
    /// A Delta table's protocol and properties.
    pub configuration: Vec<(String, String)>,
}
