//! The page's state, and what follows from it alone.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use skipmap::chart::BarOrder;
use skipmap::model::{Error, Span, StorePlan, TableName};
use skipmap::platform::{Platform, QueryEngine};
use skipmap::protocol::{Focus, Lakehouse, OverviewChoices, Query, Settings, TableId, TableSummary};
use skipmap::samples::{Recipe, Sample, SampleNames};
use skipmap::workload::SavedPage;

use crate::cloud_state::CloudState;
use crate::history_state::HistoryState;
use crate::layout_state::LayoutState;
use crate::lesson::LessonPosition;
use crate::link::{Link, Missing};
use crate::text::{Language, Text};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum View {
    #[default]
    Skipping,
    Workload,
    Layout,
    Table,
    History,
}

/// What the page shows under its header. An open table stays open while another screen is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Screen {
    #[default]
    Welcome,
    Cloud,
    Url,
    Lakehouse,
    View,
}

/// What the user chose for one table of a lakehouse. It comes back when that table does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableChoices {
    pub(super) typed: String,
    pub(super) is_typed_imported: bool,
    pub(super) predicate: String,
    pub(super) typed_name: Option<TableName>,
    pub(super) layout_state: LayoutState,
    pub(super) history_state: HistoryState,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub language: Language,
    pub table: Option<Rc<TableSummary>>,
    /// Set while the open files hold several tables.
    pub lakehouse: Option<Rc<Lakehouse>>,
    /// Set while the open files are read from a store.
    pub store: Option<Rc<StorePlan>>,
    pub other_tables: HashMap<TableId, TableChoices>,
    /// The value of `opened` when these files were first opened.
    pub first_opened: u32,
    /// A link whose table is not open yet.
    pub awaited: Option<Rc<Link>>,
    /// The awaited link is for the user's own table, and no files have been opened since.
    pub awaits_files: bool,
    /// Counts the links followed, so that the address is rewritten even if a link changed nothing.
    pub links_followed: u32,
    pub lesson: Option<LessonPosition>,
    /// Counts the tables opened, so that one table's answers are never shown for another.
    pub opened: u32,
    /// Rises when the same requests must be asked again.
    pub attempt: u32,
    /// Why the last table did not open.
    pub error: Option<Error>,
    /// The platform, once the user has chosen one.
    pub confirmed_platform: Option<Platform>,
    /// The user typed the table's name, so no pasted statement changes it.
    pub is_name_typed: bool,
    pub view: View,
    pub screen: Screen,
    pub history_state: HistoryState,
    /// The text in the predicate box.
    pub typed: String,
    /// That text started as a statement from the user's files, and so stays out of the address and of links.
    pub is_typed_imported: bool,
    pub imported_statements: u64,
    pub workload_start: usize,
    /// A saved analysis, whose link is being followed.
    pub awaited_page: Option<SavedPage>,
    /// The values in the parameters' fields. `query` gets them once they are checked.
    pub typed_parameters: BTreeMap<String, String>,
    /// The undo stack: each time the page rewrote the predicate, the text before and after.
    pub rewrites: Vec<[String; 2]>,
    /// The result of the last predicate check: the parts that cannot skip, or the error.
    pub checked: Option<Result<Vec<Span>, Error>>,
    /// The other tables of the lakehouse that the last valid statement reads.
    pub also_read: Vec<TableId>,
    /// Holds the last valid predicate.
    pub query: Query,
    pub focus: Focus,
    pub order: BarOrder,
    pub as_table: bool,
    /// The selected container, as an index within the focused level.
    pub selected: Option<usize>,
    pub layout_state: LayoutState,
    pub cloud_state: CloudState,
    pub overview_choices: OverviewChoices,
}

/// How a table came to be open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    NewTable,
    /// Another table of the same lakehouse.
    Lakehouse,
    /// The same table at another version, with more of its files, or after an operation.
    SameTable,
}

impl State {
    pub fn new(language: Language) -> State {
        State { language, query: Query { engine: QueryEngine::Spark, ..Query::default() }, ..State::default() }
    }

    /// Sentences are about the format of the tables that the screen shows.
    pub fn text(&self) -> Text {
        let format = match self.screen {
            Screen::View => self.table.as_ref().map(|table| table.format),
            Screen::Lakehouse => self.lakehouse.as_ref().and_then(|lakehouse| lakehouse.only_format()),
            _ => None,
        };
        Text(self.language, format.unwrap_or_default())
    }

    /// The names that the open sample has or, without one, those of the page's language.
    pub fn sample_names(&self) -> SampleNames {
        self.recipe().map_or(self.language.sample_names(), |recipe| recipe.names)
    }

    pub fn recipe(&self) -> Option<&Recipe> {
        Some(&self.table.as_ref()?.sample.as_ref()?.recipe)
    }

    pub fn has_tables(&self) -> bool {
        self.table.is_some() || self.lakehouse.is_some()
    }

    pub fn is_sample_lakehouse(&self) -> bool {
        self.lakehouse.as_ref().is_some_and(|lakehouse| lakehouse.is_sample)
    }

    /// Whether the open tables are the user's own, and of the kind that the link is about.
    pub(super) fn has_files_for(&self, link: &Link) -> bool {
        let is_in_lakehouse = self.lakehouse.as_ref().is_some_and(|lakehouse| link.is_about(lakehouse));
        (is_in_lakehouse || self.table.is_some()) && self.recipe().is_none() && !self.is_sample_lakehouse()
    }

    pub fn has_imported_workload(&self) -> bool {
        self.imported_statements > 0
            || self.is_sample_lakehouse()
            || self.recipe().is_some_and(|recipe| recipe.sample == Sample::Queried)
    }

    /// What must be opened before the awaited link can be restored.
    pub fn missing(&self) -> Option<Missing> {
        if self.awaits_files {
            Some(Missing::Files)
        } else {
            self.awaited.as_ref()?.missing(self.lakehouse.as_deref(), self.table.as_deref())
        }
    }

    /// Whether the typed text has an error, so that the answer on the page is for an earlier predicate.
    pub fn is_stale(&self) -> bool {
        matches!(self.checked, Some(Err(_)))
    }

    /// Why the typed predicate is not in use, if no earlier one is either.
    pub fn dropped_predicate(&self) -> Option<&Error> {
        self.checked
            .as_ref()?
            .as_ref()
            .err()
            .filter(|_| self.query.predicate.is_empty() && self.layout_state.choices.workload.is_empty())
    }

    pub fn typed_settings(&self) -> Settings {
        Settings { parameters: self.typed_parameters.clone(), ..self.query.settings.clone() }
    }

    pub fn can_undo(&self) -> bool {
        self.rewrites.last().is_some_and(|[_, written]| *written == self.typed)
    }

    /// The name that the user gave, or else the one detected from the files.
    pub fn table_name(&self) -> TableName {
        let detected = || Some(self.table.as_ref()?.table_name.clone());
        self.query.settings.table_name.clone().or_else(detected).unwrap_or_default()
    }

    /// Sets a new query. `thorough` and `verify` are reset, so that typing never starts heavy work.
    pub(super) fn ask(&mut self, predicate: String, settings: Settings) {
        self.query = Query { predicate, settings, engine: self.query.engine, ..Query::default() };
    }

    /// The platform that the user chose, or else the one that the log suggests.
    pub fn platform(&self) -> Platform {
        let suggested = || match self.table.as_ref().filter(|_| self.screen != Screen::Lakehouse) {
            Some(table) => table.suggested_platform,
            None => self.lakehouse.as_ref()?.suggested_platform,
        };
        self.confirmed_platform.or_else(suggested).unwrap_or_default()
    }
}
