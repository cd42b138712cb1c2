//! The arguments and answers of `window.skipmap`. Field names are public: scripts depend on them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::layouts::{Appends, Basis};
use super::{Engine, LooseEnd, Pushdown, Totals};
use crate::scan::Depth;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Method {
    Scan,
    Simulate,
    Vacuum,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScanArguments {
    pub r#where: Option<String>,
    pub columns: Option<Vec<String>>,
    pub engine: Option<Engine>,
    pub depth: Option<Depth>,
    pub timezone: Option<String>,
    pub assume_no_nan: Option<bool>,
    pub list: Option<bool>,
    pub verify: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScanAnswer {
    pub totals: Totals,
    pub read: Option<Vec<FileRead>>,
    pub verified: Option<super::Verified>,
    pub pushdown: Option<Pushdown>,
    /// What Spark skips without proof. `row_groups` is `None` for a whole file.
    pub unproven: Option<Vec<FileRead>>,
    pub unproven_rows: Option<u64>,
    pub loose_ends: Vec<LooseEnd>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRead {
    pub path: String,
    pub row_groups: Option<Vec<usize>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SimulateArguments {
    pub layout: String,
    pub r#where: Option<Vec<String>>,
    pub engine: Option<Engine>,
    pub rows_per_file: Option<u64>,
    pub target_file_bytes: Option<u64>,
    pub scale_to_bytes: Option<u64>,
    pub scale_to_days: Option<u32>,
    pub multiplies: Option<BTreeMap<String, bool>>,
    pub row_group_bytes: Option<u64>,
    pub appends: Option<Appends>,
    pub memory_budget_bytes: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SimulateAnswer {
    pub basis: Basis,
    pub partitions: Option<u64>,
    pub files: u64,
    pub rows: Option<u64>,
    pub bytes: u64,
    pub queries: Vec<QueryAnswer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryAnswer {
    pub r#where: String,
    pub files_read: u64,
    pub rows_read: Option<u64>,
    pub bytes_read: u64,
    pub rows_in_row_groups: Option<u64>,
    pub bytes_in_row_groups: u64,
    pub margin: f64,
}
