//! All that the page knows of the engine: what it can ask, and what comes back.

pub mod layouts;
mod messages;
mod report;
pub mod script;
pub mod upkeep;

use serde::{Deserialize, Serialize};

pub use messages::{ToPage, ToWorker};
pub use report::*;

pub use crate::chart::{Mark, Order, Panel, Scene, Shape};
pub use crate::hints::{FilterUse, Gain, Hint, Hints, Reads, StageUse};
pub use crate::import::{ExportFacts, Versions};
pub use crate::layout::{Profile, SMALL_FILE_BYTES, Tile, Warning};
pub use crate::model::{
    Cause, Certainty, Figure, FileFault, FormatKind, LinkFault, LogFault, Mistake, MistakeKind, Notice, Platform,
    Problem, Progress, Shown, Span, TableName, Task, Type, VacuumFault, limits,
};
pub use crate::platform::export_cell::{Cell, Host};
pub use crate::platform::{Command, Language as CommandLanguage};
pub use crate::predicate::{Form, LooseEnd, Reach, Slot, is_statement, lexer};
pub use crate::prune::{Finding, Ruling};
pub use crate::samples::{MOST_KEYS, Play, Recipe, Sample, SampleFacts};
pub use crate::scan::{Count, Depth, Level, Lie, Look, Reason, Stage, Status, Step, Totals, Unit, Verified};
pub use crate::spark::{Engine, Limit, Pushdown, Role};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub time_zone: String,
    pub assume_no_nan: bool,
    /// Set once the user has named the table.
    #[serde(default)]
    pub table_name: Option<TableName>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings { time_zone: "UTC".into(), assume_no_nan: false, table_name: None }
    }
}

/// One scan. The worker keeps the latest, so that several views of it cost one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    pub predicate: String,
    pub settings: Settings,
    pub engine: Engine,
    /// The last stage to run.
    pub depth: Depth,
    /// The columns whose bytes count, if not those that the statement selects.
    pub columns: Option<Vec<String>>,
    /// Run every stage, however much it reads.
    pub thorough: bool,
    /// Count the matching rows too.
    pub verify: bool,
}

/// Which bars to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Focus {
    pub level: Level,
    /// The column to show when the predicate names none.
    pub column: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SortKey {
    #[default]
    Name,
    Verdict,
    Rows,
    Bytes,
    /// Of the column shown at this place.
    Low(usize),
    High(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub key: SortKey,
    pub descending: bool,
}

/// One of the page's tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sheet {
    Bars(Query, Focus),
    Layouts(layouts::Question, Vec<String>),
    Columns,
    Commits(upkeep::Options),
    DeadFiles(upkeep::Options),
}

/// Names one open table for as long as its files are open, at whichever version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TableId(pub u32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Open(OpenRequest),
    /// Answered at once, even during other work.
    Check(Check),
    Table(TableRequest),
}

/// Changes what is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum OpenRequest {
    /// Opens the files that were handed over for this request.
    Files,
    /// The same, for a person: files that the table in use lacks are added to it, and large ones are withheld.
    Bring {
        version: Option<u64>,
    },
    Sample(Recipe),
    /// The request's table, at this version or else at its newest.
    Table {
        version: Option<u64>,
    },
    /// Reads the data files that were withheld.
    DataFiles,
}

/// Typed text, to be checked against the table's schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Check {
    Predicate(String, Settings),
    Layout(String),
    Queries(String, Settings),
}

/// A question about one table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableRequest {
    Skipping {
        query: Query,
        focus: Focus,
        order: Order,
        most_rows: u16,
    },
    /// `zone` counts within the level.
    Explain {
        query: Query,
        focus: Focus,
        zone: usize,
    },
    Hints(Query, Platform),
    List {
        query: Query,
        focus: Focus,
        sort: Sort,
        start: usize,
        count: usize,
    },
    Layouts {
        question: layouts::Question,
        layouts: Vec<String>,
        selection: layouts::Selection,
        most_rows: u16,
    },
    Suggest(layouts::Question),
    History(upkeep::HistoryQuestion),
    Health {
        name: TableName,
        platform: Platform,
        first_column: usize,
    },
    /// Counts among the files at hand.
    Footer(usize),
    Csv(Sheet),
    /// The sample, as a zipped Delta table.
    ZipSample,
    Scan(script::ScanArguments),
    Simulate(script::SimulateArguments),
    Vacuum(script::VacuumArguments),
}

impl From<OpenRequest> for Request {
    fn from(request: OpenRequest) -> Request {
        Request::Open(request)
    }
}

impl From<Check> for Request {
    fn from(check: Check) -> Request {
        Request::Check(check)
    }
}

impl From<TableRequest> for Request {
    fn from(request: TableRequest) -> Request {
        Request::Table(request)
    }
}
