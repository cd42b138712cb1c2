//! Why a file that VACUUM deletes may not be safe to delete.

use serde::{Deserialize, Serialize};

/// Why deleting a file may lose data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    LatestNeedsIt,
    RetainedVersionNeedsIt,
    OtherTable,
    NotTableData,
    /// A writer may be about to commit it, or this copy of the log may be stale.
    NewerThanLog,
    /// The file's age is unknown, so it may be newer than the log.
    UnknownAge,
}
