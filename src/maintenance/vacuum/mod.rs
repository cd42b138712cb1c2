//! Reads a Delta table's history and predicts what a VACUUM would delete. Times are in epoch milliseconds.

mod cautions;
mod commands;
mod dry_run;
mod entries;
mod history;
mod inventory;
mod lite;
mod log_cleanup;
mod needed;
mod options;
mod past_vacuums;
mod path_rules;
mod retention;
mod risk;
mod statement;
mod summary;
mod timeline;
mod version_status;

pub use cautions::Caution;
pub use dry_run::DryRun;
pub use entries::{DeadFile, DeadReason, DeleteGroup};
pub use history::History;
pub use log_cleanup::LogCleanup;
pub use needed::{NeededVersion, VersionProtection};
pub use options::{Clock, DeltaRelease, VacuumMode, VacuumOptions};
pub use retention::{DEFAULT_RETENTION_HOURS, HOUR};
pub use risk::Risk;
pub use statement::VacuumStatement;
pub use summary::VacuumSummary;
pub use timeline::{CommitRow, VersionBar};
pub use version_status::VersionStatus;
