//! The table formats, and what each can do. Code outside `formats/` tests for a capability, not for a format's name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FormatKind {
    /// One Parquet file or a folder of them, with or without Hive partitions.
    #[default]
    Parquet,
    Delta,
}

impl FormatKind {
    pub fn name(self) -> &'static str {
        match self {
            FormatKind::Parquet => "Parquet",
            FormatKind::Delta => "Delta",
        }
    }

    /// Whether the format's metadata has file-level bounds, so that a reader can skip a file without opening it.
    pub fn has_file_statistics(self) -> bool {
        self != FormatKind::Parquet
    }

    /// Whether a command can replace some of a table's files in place. Otherwise a rewrite needs a new table.
    pub fn is_transactional(self) -> bool {
        self != FormatKind::Parquet
    }
}
