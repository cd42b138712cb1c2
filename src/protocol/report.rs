//! The reports that the engine sends back to the page.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::lakehouse::{Lakehouse, Overview};
use super::layouts::{Layouts, Suggestions};
use super::maintenance::{Health, Timeline};
use super::query::TableId;
use super::script::{AdviseAnswer, CleanupAnswer, ScanAnswer, SimulateAnswer, VacuumAnswer};
use super::snapshots::Snapshots;
use super::statement::{RunTime, StatementFacts};
use super::workload::{Imported, WorkloadAnswer, WorkloadReport};
use crate::chart::Scene;
use crate::formats::{ExportFacts, MetadataChoices, Versions};
use crate::hints::{FilterUse, Hints};
use crate::maintenance::FooterFacts;
use crate::model::{Certainty, DisplayValue, Figure, FormatKind, Notice, Span, StorePlan, TableName, Type};
use crate::platform::{Platform, Pushdown, QueryEngine};
use crate::pruning::Stage;
use crate::samples::SampleFacts;
use crate::skipping::{Explanation, FunnelStep, Level, ScanStatus, ScanUnit, Totals, Verified};
use crate::sql::Caveat;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    Opened(Rc<TableSummary>),
    Lakehouse(Rc<Lakehouse>),
    Overview(Rc<Overview>),
    PredicateChecked(ValidPredicate),
    /// A valid layout, in its usual spelling.
    LayoutChecked(String),
    QueriesChecked(Vec<String>),
    UrlChecked(Rc<StorePlan>),
    Skipping(Rc<Skipping>),
    Reason(Rc<Explanation>),
    Hints(Rc<Hints>),
    RunTime(Rc<RunTime>),
    Listing(Rc<Listing>),
    Layouts(Rc<Layouts>),
    Suggestions(Suggestions),
    History(Rc<Timeline>),
    Snapshots(Rc<Snapshots>),
    Health(Rc<Health>),
    Footer(Rc<FooterFacts>),
    Imported(Imported),
    Workload(Rc<WorkloadReport>),
    WorkloadScans(WorkloadAnswer),
    Scan(Box<ScanAnswer>),
    Simulate(SimulateAnswer),
    Advise(AdviseAnswer),
    Vacuum(VacuumAnswer),
    Cleanup(CleanupAnswer),
    /// The contents of a file for the user to save.
    File(#[serde(with = "serde_bytes")] Box<[u8]>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ValidPredicate {
    /// The parts that cannot skip anything by bounds.
    pub inert: Vec<Span>,
    /// The table's name with its catalog or schema, if the statement qualifies it more fully than was known.
    pub fuller_name: Option<TableName>,
    /// The other open tables that the statement reads.
    pub other_tables: Vec<TableId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableSummary {
    pub id: TableId,
    /// What the header shows.
    pub name: String,
    /// The name that commands use, unless the user gives another.
    pub table_name: TableName,
    pub format: FormatKind,
    /// `None` for a format that keeps no history.
    pub versions: Option<Versions>,
    /// The Iceberg metadata file that is taken as current.
    pub metadata_file: Option<String>,
    pub metadata_choices: MetadataChoices,
    /// The platform that wrote the open version.
    pub suggested_platform: Option<Platform>,
    /// That of `files`, `bytes` and `rows`.
    pub certainty: Certainty,
    pub files: u64,
    pub available_files: u64,
    pub available_footers: u64,
    pub export: Option<ExportFacts>,
    /// Data files or an export's sample are available, so layouts can be simulated.
    pub has_rows: bool,
    pub sample: Option<SampleFacts>,
    /// The size of the data files that are present but not read until the user agrees.
    pub withheld_bytes: Option<u64>,
    /// This is the table that was already open, with more of its files added.
    pub is_extended: bool,
    pub top_level: Level,
    pub bytes: u64,
    pub rows: Option<u64>,
    pub row_groups: Option<u64>,
    /// Each column's name, as SQL spells it, and its type.
    pub columns: Vec<(String, Type)>,
    pub example_predicate: String,
    /// As dotted paths, without backticks. A hidden partition is its transform of one.
    pub partition_columns: Vec<String>,
    pub has_clustering_feature: bool,
    pub clustering_columns: Vec<String>,
    /// Its `PARTITIONED BY` or `CLUSTER BY` clause.
    pub layout: Option<String>,
    pub notices: Vec<Notice>,
}

impl TableSummary {
    pub fn is_one_parquet_file(&self) -> bool {
        self.top_level != Level::Files
    }

    pub fn has_all_data(&self) -> bool {
        self.available_files == self.files
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipping {
    /// Whether there is a predicate at all.
    pub filtered: bool,
    /// The engine that the figures are for. T-SQL has only the best case.
    pub engine: QueryEngine,
    /// Of the whole statement, as `verified`, `caveats` and `other_engine` are. The rest is about the focused scan.
    pub totals: Totals,
    pub funnel: Vec<FunnelStep>,
    pub verified: Option<Verified>,
    pub statement: StatementFacts,
    /// For a pasted Spark plan: the scan's filters as SQL, and a query that reads the same data.
    pub from_plan: Option<[String; 2]>,
    /// How many columns' bytes are counted, unless all are.
    pub selected_columns: Option<u64>,
    /// Why less may be read than the totals say.
    pub caveats: Vec<Caveat>,
    /// The totals for the engine that the query did not choose.
    pub other_engine: Totals,
    pub spark: SparkFacts,
    pub level: Level,
    /// The file whose row groups are shown.
    pub path: Option<String>,
    pub scene: Scene,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SparkFacts {
    pub pushdown: Pushdown,
    pub filters: Vec<FilterUse>,
    /// The optimizer plans no scan.
    pub dropped: bool,
    pub bytes_without_pushdown: Option<Figure>,
    /// What Spark skips without proof.
    pub unproven_files: u64,
    pub unproven_row_groups: u64,
    pub unproven_rows: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub total: usize,
    pub start: usize,
    pub columns: Vec<String>,
    pub entries: Vec<ListedContainer>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedContainer {
    pub container: usize,
    pub unit: ScanUnit,
    pub path: String,
    pub status: ScanStatus,
    pub skipped_at: Option<Stage>,
    pub rows: Option<u64>,
    pub bytes: u64,
    pub matching: Option<u64>,
    /// The low and high bound of each column.
    pub bounds: Vec<[Option<DisplayValue>; 2]>,
}
