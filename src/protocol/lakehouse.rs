//! The requests and reports of a folder that holds several tables.

use serde::{Deserialize, Serialize};

use super::query::{Settings, TableId};
use crate::chart::Rectangle;
use crate::lakehouse::{Capacity, ColumnSet, FindingKind, FixKind, LakehouseColumn, MaintenancePlan, TableSize};
use crate::model::{Error, Figure, FormatKind, TableName};
use crate::platform::Platform;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lakehouse {
    pub tables: Vec<LakehouseTable>,
    /// The platform that wrote most of the tables.
    pub suggested_platform: Option<Platform>,
    pub is_sample: bool,
}

impl Lakehouse {
    /// The format of all the tables that opened, if they have one.
    pub fn only_format(&self) -> Option<FormatKind> {
        let mut formats = self.tables.iter().flat_map(|table| &table.size).map(|size| size.format);
        formats.next().filter(|first| formats.all(|other| other == *first))
    }

    pub fn name_of(&self, id: TableId) -> Option<&String> {
        self.tables.iter().find(|table| table.id == id).map(|table| &table.name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LakehouseTable {
    pub id: TableId,
    /// The table's folder, relative to the dropped folder.
    pub name: String,
    /// The table's size, or why it cannot be opened.
    pub size: Result<TableSize, Error>,
    pub findings: Vec<FindingKind>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum LakehouseRequest {
    Overview(OverviewChoices, Settings),
    /// Every table with every column.
    Csv(OverviewChoices, Settings),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OverviewChoices {
    pub columns: ColumnSet,
    /// The flag puts the least first. `None` keeps the order that suits the columns.
    pub sort: Option<(LakehouseColumn, bool)>,
    /// Keeps the tables whose names hold this.
    pub search: String,
    /// Where the pages of tables and of steps start. `None` gives all of both.
    pub starts: Option<[usize; 2]>,
    pub capacity: Capacity,
    /// The catalog, the schema or the path that the folder stands for.
    pub location: TableName,
    /// The steps that the user ticked or cleared, by their table's folder.
    pub ticks: Vec<(String, FixKind, bool)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// The tables that have been reviewed, and all of them.
    pub reviewed: u64,
    pub table_count: u64,
    pub broken: u64,
    pub flagged: u64,
    /// The tables that are too small to get findings.
    pub too_small: u64,
    /// The flagged table that has most to gain, and its worst finding.
    pub first: Option<(String, FindingKind)>,
    pub stored_bytes: Figure,
    /// The tables in which VACUUM would delete files that may still be needed, and the bytes of those.
    pub risky: (Vec<String>, Figure),
    /// Of the flagged tables: what VACUUM frees, and by how many `OPTIMIZE` lowers the files.
    pub freeable: Figure,
    pub files_saved: Figure,
    /// The fewest tables that cause four fifths of the avoidable reading, their share of it, and all of it.
    pub avoidable: Option<(u64, Figure<f64>, Figure)>,
    /// The tables that no imported statement reads.
    pub unread: Vec<String>,
    pub past_guardrails: Figure,
    pub changes: Option<LakehouseChanges>,
    pub columns: Vec<LakehouseColumn>,
    /// One page of the `matching` tables.
    pub rows: Vec<OverviewRow>,
    pub matching: u64,
    pub tiles: Vec<StorageTile>,
    /// It holds one page of the `step_count` steps.
    pub plan: MaintenancePlan,
    pub step_count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverviewRow {
    pub name: String,
    /// By the overview's columns, or why the table cannot be opened.
    pub figures: Result<Vec<Option<Figure<f64>>>, Error>,
    pub findings: Vec<FindingKind>,
    /// The findings of the saved analysis that are gone.
    pub fixed: Vec<FindingKind>,
}

/// What differs from a saved analysis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LakehouseChanges {
    /// When that was saved, in epoch milliseconds.
    pub since: i64,
    /// The live files' bytes then and now.
    pub bytes: [u64; 2],
    pub findings_fixed: u64,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StorageTile {
    /// `None` for the smallest tables together.
    pub table: Option<String>,
    pub area: Rectangle,
    pub bytes: Figure,
    /// The share that dead files and hidden rows take.
    pub wasted: f32,
}
