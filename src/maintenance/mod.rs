//! Table maintenance: health findings, history and VACUUM.

pub mod health;
mod vacuum;

pub use health::{
    ColumnHealth, Coverage, DIRECT_LAKE_ROWS, DeadStorage, FileSizes, Finding, FindingContext, FooterColumn,
    FooterFacts, Overlap, PartitionSize, Separation, TableSurvey,
};
pub use vacuum::{
    Caution, Clock, CommitRow, DEFAULT_RETENTION_HOURS, DeadFile, DeadReason, DeleteGroup, DeltaRelease, DryRun, HOUR,
    History, LogCleanup, NeededVersion, Risk, VacuumMode, VacuumOptions, VacuumStatement, VacuumSummary, VersionBar,
    VersionProtection, VersionStatus,
};
