//! The questions and answers of the Table and History views.

use serde::{Deserialize, Serialize};

pub use crate::health::{
    ColumnHealth, Coverage, DIRECT_LAKE_ROWS, Files, Finding, FooterFacts, Leaf, Overlap, PartitionSize, Separation,
    Waste,
};
pub use crate::history::{
    Bar, Caution, Clock, DEFAULT_RETENTION_HOURS, Entry, Fate, Group, HOUR, LogCleanup, Lost, Mode, Need, Needed,
    Options, Outlook, Reason, Release, Risk, Row, Statement,
};
pub use crate::import::ledger::Tally;
pub use crate::platform::maintenance::{RETENTION_CHECK_SETTING, RETENTION_PROPERTY, VacuumStep, VacuumStepKind};

use super::{TableName, VacuumFault};

/// Every long list comes this many lines at a time.
pub const PAGE_LENGTH: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HistoryQuestion {
    pub name: TableName,
    pub options: Options,
    pub need: Option<Need>,
    /// Where each [`Group`]'s page starts, and then that of the commits.
    pub starts: [usize; 4],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    /// The history stands even where VACUUM has no list.
    pub outlook: Result<Outlook, VacuumFault>,
    /// A page of each [`Group`].
    pub entries: [Vec<Entry>; 3],
    /// As in the question, but within each list.
    pub starts: [usize; 4],
    pub bars: Vec<Bar>,
    pub rows: Vec<Row>,
    pub row_count: u64,
    /// The version that is open.
    pub open: Option<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    pub columns: Vec<ColumnHealth>,
    pub column_count: u64,
    pub files: Files,
    /// A Delta table's protocol and properties.
    pub setup: Vec<(String, String)>,
}
