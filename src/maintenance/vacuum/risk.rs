//! Why a file that VACUUM deletes may not be safe to delete.

use serde::{Deserialize, Serialize};

/// Why deleting a file may lose something.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    LatestNeedsIt,
    RetainedVersionNeedsIt,
    OtherTable,
    NotTableData,
    /// A writer may be about to commit it, or this copy of the log may be stale.
    NewerThanLog,
    /// The same, for all that can be told.
    UnknownAge,
}
