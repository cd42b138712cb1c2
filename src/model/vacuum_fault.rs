use serde::{Deserialize, Serialize};

use super::Notice;

/// Why VACUUM has no list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum VacuumFault {
    /// The latest version may not be what the log at hand makes of it.
    InDoubt(Notice),
    /// The log's own files disagree about this version.
    LogDisagrees(u64),
    /// A writer feature or a kind of deletion vector, which may own files.
    UnknownFeature(String),
    /// The value of `delta.deletedFileRetentionDuration`.
    BadRetention(String),
    /// Spark's safety check, which wants this many hours.
    RetentionTooShort(u64),
    /// The export has neither the log nor a listing.
    ExportedByName,
    /// Commits that LITE would have to read are gone.
    LiteLacksCommits,
    /// The chosen platform is older than Delta 3.3.
    NoLite,
}
