//! Reads the Delta log: which files are live at a version, and what is recorded of each.

mod actions;
mod added_stats;
mod by_name;
mod checkpoint;
mod checkpoint_adds;
mod commit_info;
mod commit_texts;
mod committed_files;
mod configuration;
mod deletion_vector;
mod features;
mod file_bounds;
mod file_paths;
mod history;
mod json_members;
mod listing;
mod matching;
mod reconcile;
mod replay;
mod schema;
mod snapshot;
mod statistics;
mod table;
mod uri;

pub use actions::parse;
pub use by_name::find_log;
pub use checkpoint_adds::CheckpointAdds;
pub use configuration::TableConfiguration;
pub use deletion_vector::framed_bitmap;
pub use file_bounds::CheckpointBounds;
pub use history::{CommitInfo, FileRole, LogHistory, LoggedFile, LoggedFileId, Version, VersionIndex};
pub use listing::{LOG_FOLDER, find_logs};
pub use matching::{PathMatch, locate, matches};
pub use replay::ParseCommits;
pub use table::DeltaTable;
pub use uri::is_absolute;
