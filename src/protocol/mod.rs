//! All that the page knows of the engine: what it can ask, and what comes back.

pub mod layouts;
mod report;
pub mod script;
pub mod upkeep;

use serde::{Deserialize, Serialize};

pub use report::*;

pub use crate::chart::{Mark, Order, Panel, Scene, Shape};
pub use crate::hints::{FilterUse, Gain, Hint, Hints, Reads, StageUse};
pub use crate::import::{Choice, DeltaFacts, ExportFacts};
pub use crate::layout::{Profile, SMALL_FILE_BYTES, Tile, Warning};
pub use crate::model::{
    FileFault, LinkFault, LogFault, Mistake, MistakeKind, Notice, Platform, Problem, Progress, Shown, Span, TableName,
    Task, Type, VacuumFault, limits,
};
pub use crate::platform::{Command, Language as CommandLanguage, string_literal};
pub use crate::predicate::{Form, LooseEnd, Reach, Slot, is_statement, lexer};
pub use crate::prune::{Finding, Ruling};
pub use crate::samples::{MOST_KEYS, Play, Recipe, Sample, SampleFacts};
pub use crate::scan::{Count, Level, Lie, Look, Reason, Stage, Status, Step, Totals, Unit, Verified};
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
pub struct Query {
    pub predicate: String,
    pub settings: Settings,
    pub engine: Engine,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Opens the files that were handed over for this request.
    OpenFiles,
    /// The same, for a person: files that the open table lacks are added to it, and large ones are withheld.
    Bring(Choice),
    UseDataFiles,
    OpenSample(Recipe),
    /// The open sample, as a zipped Delta table.
    ZipSample,
    Csv(Sheet),
    At(u64),
    /// Answered at once, even during other work.
    CheckPredicate(String, Settings),
    CheckLayout(String),
    CheckQueries(String, Settings),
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
    Upkeep(upkeep::Request),
    Scan(script::ScanArguments),
    Simulate(script::SimulateArguments),
    /// A method of `window.skipmap`, and its argument as JSON. The worker has a reader for that, and the page none.
    Script(script::Method, String),
}

/// From the page to the worker. Files travel beside it, since they cannot be serialized.
#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    /// Some of the files for the request with this number, which follows.
    Files {
        id: u32,
        paths: Vec<String>,
    },
    /// `now` is in epoch milliseconds.
    Ask {
        id: u32,
        request: Box<Request>,
        now: i64,
    },
    Cancel {
        id: u32,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ToPage {
    Progress {
        id: u32,
        progress: Progress,
    },
    Done {
        id: u32,
        result: Box<Result<Report, Problem>>,
    },
    /// The worker has panicked, and must be replaced.
    Died,
}

/// Messages cross as bytes without field names, whose reader is far smaller in the page's download.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).unwrap_or_default()
}

pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}
