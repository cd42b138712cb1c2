//! What the user has chosen. Everything else on the page is derived from it, here or by the worker.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;
use std::rc::Rc;

use skipmap::chart::BarOrder;
use skipmap::lakehouse::ColumnSet;
use skipmap::layout::WeightedQuery;
use skipmap::model::{Error, Span, StorePlan, TableName};
use skipmap::platform::{ExportCell, Platform, QueryEngine};
use skipmap::protocol::{
    Focus, Imported, Lakehouse, OverviewChoices, Query, Settings, TableId, TableSummary, ValidPredicate,
};
use skipmap::samples::{Recipe, Sample, SampleNames};
use skipmap::skipping::Level;
use skipmap::workload::SavedPage;
use yew::Reducible;

use crate::cloud_state::CloudState;
use crate::history_state::{HistoryAction, HistoryState};
use crate::lakehouse_state::LakehouseAction;
use crate::layout_state::{LayoutAction, LayoutState};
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
    typed: String,
    is_typed_imported: bool,
    predicate: String,
    typed_name: Option<TableName>,
    layout_state: LayoutState,
    history_state: HistoryState,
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

pub enum PageAction {
    SetLanguage(Language),
    Opened(Rc<TableSummary>, Origin),
    OpenedLakehouse(Rc<Lakehouse>),
    /// The files that open next are in this store, or are the user's own.
    Connect(Option<Rc<StorePlan>>),
    Failed(Error),
    Dismiss,
    Retry,
    Show(View),
    ShowScreen(Screen),
    /// Leaves a screen that opens tables for whatever is open.
    GoBack,
    /// Follows a link. The flag says whether the open files are the ones that the link was made for.
    Follow(Rc<Link>, bool),
    ForgetLink,
    LeaveLesson,
    History(HistoryAction),
    Type(String),
    /// The page writes the predicate, as for a hint or a drag on the chart.
    Rewrite(String),
    Undo,
    Checked(String, Result<ValidPredicate, Error>),
    NameTable(TableName),
    ChangeSettings(Settings),
    ConfirmPlatform(Platform),
    SetEngine(QueryEngine),
    ScanThoroughly,
    Verify(bool),
    SetParameter(String, String),
    PickScan(usize),
    GoTo(Level),
    PickColumn(String),
    SetOrder(BarOrder),
    ShowTable(bool),
    Select(usize),
    AddLayout(String),
    /// Adds a layout and sets the target file size.
    TryLayout(String, u64),
    Layout(LayoutAction),
    Lakehouse(LakehouseAction),
    EditExportCell(ExportCell),
    Imported(Imported),
    /// Puts an imported statement in the box.
    OpenImported(String),
    TurnWorkloadPage(usize),
    SuggestLayouts,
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
    fn has_files_for(&self, link: &Link) -> bool {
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

    /// The platform that the user chose, or else the one that the log suggests.
    pub fn platform(&self) -> Platform {
        let suggested = || match self.table.as_ref().filter(|_| self.screen != Screen::Lakehouse) {
            Some(table) => table.suggested_platform,
            None => self.lakehouse.as_ref()?.suggested_platform,
        };
        self.confirmed_platform.or_else(suggested).unwrap_or_default()
    }

    fn apply(&mut self, action: PageAction) {
        match action {
            PageAction::SetLanguage(language) => self.language = language,
            PageAction::Opened(summary, origin) => self.open(summary, origin),
            PageAction::OpenedLakehouse(lakehouse) => {
                self.awaited.take_if(|link| !link.needs_files() && link.is_sample_lakehouse != lakehouse.is_sample);
                self.awaits_files &= self.awaited.as_ref().is_none_or(|link| !link.is_about(&lakehouse));
                let OverviewChoices { columns, capacity, .. } = self.overview_choices;
                self.overview_choices = OverviewChoices { columns, capacity, ..OverviewChoices::default() };
                (self.lakehouse, self.table, self.error, self.lesson) = (Some(lakehouse), None, None, None);
                (self.other_tables, self.first_opened, self.view) = (HashMap::new(), self.opened + 1, View::Skipping);
                (self.screen, self.opened) = (Screen::Lakehouse, self.opened + 1);
            }
            PageAction::Connect(store) => self.store = store,
            PageAction::GoBack => {
                self.apply(PageAction::ForgetLink);
                self.screen =
                    if self.table.is_none() && self.lakehouse.is_some() { Screen::Lakehouse } else { Screen::View };
            }
            PageAction::Failed(error) => {
                match self.missing() {
                    Some(Missing::Version(_)) => self.restore(),
                    Some(Missing::Sample(_) | Missing::SampleLakehouse | Missing::Table(_)) => self.awaited = None,
                    Some(Missing::Files) | None => {}
                }
                self.error = Some(error).filter(|error| *error != Error::Cancelled);
            }
            PageAction::Dismiss => self.error = None,
            PageAction::Retry => self.attempt += 1,
            PageAction::Show(view) => {
                (self.view, self.screen) = (view, Screen::View);
                if self.awaits_files {
                    self.apply(PageAction::ForgetLink);
                }
            }
            PageAction::ShowScreen(screen) => {
                self.screen = screen;
                if screen == Screen::Cloud && self.table.is_some() && self.recipe().is_none() {
                    let name = Some(self.table_name()).filter(TableName::is_known).map(|name| name.sql());
                    let predicate = WeightedQuery { sql: self.query.predicate.clone(), weight: 1 };
                    let queries = [vec![predicate], self.layout_state.choices.workload.clone()].concat();
                    self.cloud_state.offer(name.unwrap_or_default(), self.platform(), queries);
                }
            }
            PageAction::Imported(Imported { statements, page, has_saved_tables }) => {
                if has_saved_tables {
                    LakehouseAction::ShowColumns(ColumnSet::Changes).apply(&mut self.overview_choices);
                }
                (self.imported_statements, self.workload_start, self.error) = (statements, 0, None);
                self.attempt += 1;
                match page.as_ref().map(|page| Link::parse(&page.link)) {
                    // A saved analysis is taken to be about the user's tables that are open, if any are.
                    Some(Ok(mut link)) => {
                        link.store.take_if(|_| self.has_files_for(&Link::default()) || self.lakehouse.is_some());
                        self.awaited_page = page;
                        self.await_link(link.into(), true);
                    }
                    Some(Err(error)) => self.error = Some(Error::Link(error)),
                    None if self.screen == Screen::Lakehouse => {}
                    None if self.has_tables() => self.apply(PageAction::Show(View::Workload)),
                    None => {}
                }
            }
            PageAction::OpenImported(sql) => {
                (self.typed, self.is_typed_imported, self.rewrites) = (sql, true, Vec::new())
            }
            PageAction::TurnWorkloadPage(start) => self.workload_start = start,
            PageAction::SuggestLayouts => (self.view, self.layout_state.is_suggesting) = (View::Layout, true),
            PageAction::Lakehouse(action) => action.apply(&mut self.overview_choices),
            PageAction::EditExportCell(cell) => self.cloud_state.cell = cell,
            PageAction::Follow(link, is_same_files) => {
                let step = link.lesson_step(self.language.sample_names());
                self.await_link(step.map_or(link, Rc::new), is_same_files);
                self.error = None;
            }
            PageAction::ForgetLink => (self.awaited, self.awaits_files, self.awaited_page) = (None, false, None),
            PageAction::LeaveLesson => self.lesson = None,
            PageAction::History(action) => {
                if let Some(name) = self.history_state.apply(action).filter(|name| *name != self.table_name()) {
                    (self.query.settings.table_name, self.is_name_typed) = (Some(name), true);
                }
            }
            PageAction::NameTable(name) => {
                (self.query.settings.table_name, self.history_state.typed, self.is_name_typed) =
                    (Some(name), None, true)
            }
            PageAction::Rewrite(text) if text == self.typed => {}
            PageAction::Rewrite(text) => self.rewrites.push([std::mem::replace(&mut self.typed, text.clone()), text]),
            PageAction::Undo if self.can_undo() => {
                self.typed = self.rewrites.pop().map(|[before, _]| before).unwrap_or_default()
            }
            PageAction::Undo => {}
            PageAction::Type(text) => self.typed = text,
            PageAction::Checked(text, _) if text != self.typed => {}
            PageAction::Checked(text, result) => {
                let settings = self.typed_settings();
                let is_in_use = text == self.query.predicate && settings == self.query.settings;
                if result.is_ok() && !is_in_use {
                    self.ask(text, settings);
                } else if matches!(result, Err(Error::Parse(_))) && is_in_use {
                    // A link's predicate may not fit the files that were opened for it.
                    self.ask(String::new(), self.query.settings.clone());
                }
                if let Some(name) =
                    result.as_ref().ok().and_then(|valid| valid.fuller_name.clone()).filter(|_| !self.is_name_typed)
                {
                    (self.query.settings.table_name, self.history_state.typed) = (Some(name), None);
                }
                result.iter().for_each(|valid| self.also_read.clone_from(&valid.other_tables));
                self.checked = Some(result.map(|valid| valid.inert));
            }
            PageAction::ChangeSettings(settings) => self.ask(self.query.predicate.clone(), settings),
            PageAction::ConfirmPlatform(platform) => {
                (self.confirmed_platform, self.history_state.starts) = (Some(platform), [0; 4])
            }
            PageAction::SetEngine(engine) => self.query.engine = engine,
            PageAction::ScanThoroughly => self.query.thorough = true,
            PageAction::Verify(verify) => self.query.verify = verify,
            PageAction::SetParameter(name, value) => _ = self.typed_parameters.insert(name, value),
            PageAction::PickScan(scan) => {
                let level = self.table.as_ref().map(|table| table.top_level).unwrap_or_default();
                (self.focus, self.selected) = (Focus { scan, level, column: None }, None);
            }
            PageAction::GoTo(level) => {
                // Coming back up, the file that was open stays selected.
                self.selected =
                    if let (Level::File(file), Level::Files) = (self.focus.level, level) { Some(file) } else { None };
                self.focus.level = level;
            }
            PageAction::PickColumn(column) => self.focus.column = Some(column),
            PageAction::SetOrder(order) => self.order = order,
            PageAction::ShowTable(as_table) => self.as_table = as_table,
            PageAction::Select(container) => self.selected = Some(container),
            PageAction::AddLayout(layout) => {
                self.view = View::Layout;
                self.layout_state.apply(LayoutAction::Add(layout));
            }
            PageAction::TryLayout(layout, file_bytes) => {
                self.layout_state.choices.target_file_bytes = Some(file_bytes);
                self.apply(PageAction::AddLayout(layout));
            }
            PageAction::Layout(action) => self.layout_state.apply(action),
        }
        if self.missing().is_none() {
            self.restore();
        }
        self.query.settings.platform = self.platform();
        self.is_typed_imported &=
            !(self.typed.is_empty() && self.query.predicate.is_empty() && self.rewrites.is_empty());
    }

    /// A link to a store fetches nothing until the user opens it.
    fn await_link(&mut self, link: Rc<Link>, is_same_files: bool) {
        let is_same_store = link.store.is_none() || link.store.as_ref() == self.store.as_ref().map(|it| &it.location);
        self.awaits_files = link.needs_files() && !(is_same_files && is_same_store && self.has_files_for(&link));
        if self.awaits_files {
            self.screen = if link.store.is_some() { Screen::Url } else { Screen::Welcome };
        }
        self.awaited = Some(link);
    }

    fn restore(&mut self) {
        if let Some(link) = self.awaited.take() {
            let (restored, page) = (link.restored(self), self.awaited_page.take());
            let checked = self.checked.take().filter(|_| restored.typed == self.typed);
            let typed_parameters = restored.query.settings.parameters.clone();
            *self = State { checked, typed_parameters, links_followed: self.links_followed + 1, ..restored };
            if let Some(SavedPage { imported_statement, table_name, .. }) = page {
                (self.is_name_typed, self.query.settings.table_name) = (table_name.is_some(), table_name);
                imported_statement.into_iter().for_each(|sql| self.apply(PageAction::OpenImported(sql)));
            }
        }
    }

    /// Sets a new query. `thorough` and `verify` are reset, so that typing never starts heavy work.
    fn ask(&mut self, predicate: String, settings: Settings) {
        self.query = Query { predicate, settings, engine: self.query.engine, ..Query::default() };
    }

    /// Keeps the open table's choices, and brings back those of the next one. The view stays. So does the text, if it reads
    /// that table too, or if it is a first visit to a table with the same columns.
    fn switch_table(&mut self, summary: &TableSummary, same_columns: bool) {
        let id = summary.id;
        let left = TableChoices {
            typed: self.typed.clone(),
            is_typed_imported: self.is_typed_imported,
            predicate: self.query.predicate.clone(),
            typed_name: self.query.settings.table_name.take().filter(|_| self.is_name_typed),
            layout_state: take(&mut self.layout_state),
            history_state: take(&mut self.history_state),
        };
        self.other_tables.extend(self.table.as_ref().map(|table| (table.id, left)));
        let earlier = self.other_tables.remove(&id);
        let keeps_text = self.also_read.contains(&id) || (earlier.is_none() && same_columns);
        let mut choices = earlier
            .unwrap_or_else(|| TableChoices { layout_state: LayoutState::of(summary), ..TableChoices::default() });
        if keeps_text {
            (choices.typed, choices.predicate) = (take(&mut self.typed), take(&mut self.query.predicate));
        } else {
            self.is_typed_imported = choices.is_typed_imported;
        }
        (self.is_name_typed, self.rewrites) = (choices.typed_name.is_some(), Vec::new());
        (self.typed, self.query.settings.table_name) = (choices.typed, choices.typed_name);
        (self.layout_state, self.history_state) = (choices.layout_state, choices.history_state);
        self.query.predicate = choices.predicate;
    }

    fn open(&mut self, summary: Rc<TableSummary>, origin: Origin) {
        let same_columns = self.table.as_ref().is_some_and(|table| table.columns == summary.columns);
        let recipe = summary.sample.as_ref().map(|facts| &facts.recipe);
        let sample = recipe.map(|recipe| recipe.sample);
        if sample.is_none() {
            self.awaited
                .take_if(|link| link.recipe.is_some() || (link.is_sample_lakehouse && origin == Origin::NewTable));
            self.awaits_files = false;
        }
        if origin == Origin::Lakehouse {
            self.switch_table(&summary, same_columns);
        } else if origin == Origin::NewTable {
            (self.lakehouse, self.other_tables) = (None, HashMap::new());
            let mut exported = summary
                .export
                .iter()
                .flat_map(|it| [&it.question].into_iter().chain(it.workload.first().map(|it| &it.0)));
            self.typed = match (recipe, exported.find(|sql| !sql.is_empty())) {
                (Some(recipe), _) => recipe.predicate(),
                (_, Some(sql)) => sql.clone(),
                _ if same_columns => take(&mut self.typed),
                _ => String::new(),
            };
            (self.layout_state, self.history_state) = (LayoutState::of(&summary), HistoryState::default());
            self.view = match sample {
                Some(Sample::Transactions) => View::Layout,
                Some(Sample::Maintained) => View::History,
                Some(Sample::Queried) => View::Workload,
                None if self.imported_statements > 0 => View::Workload,
                _ => View::Skipping,
            };
            self.lesson.take_if(|_| self.awaited.is_none());
            (self.first_opened, self.query.settings.table_name) = (self.opened + 1, None);
            (self.rewrites, self.is_name_typed) = (Vec::new(), false);
            self.is_typed_imported &= sample.is_none() && same_columns;
            // Only a sample's own predicate is known to be valid before it is checked.
            match sample {
                Some(_) => self.query.predicate = self.typed.clone(),
                None if !same_columns => self.query.predicate.clear(),
                None => {}
            }
        }
        self.query.settings.relation.take_if(|_| origin != Origin::SameTable);
        self.ask(self.query.predicate.clone(), self.query.settings.clone());
        (self.focus, self.also_read) = (Focus { level: summary.top_level, ..Focus::default() }, Vec::new());
        (self.table, self.error, self.checked, self.selected) = (Some(summary), None, None, None);
        (self.screen, self.opened) = (Screen::View, self.opened + 1);
    }
}

impl Reducible for State {
    type Action = PageAction;

    fn reduce(mut self: Rc<Self>, action: PageAction) -> Rc<Self> {
        let mut next = (*self).clone();
        next.apply(action);
        if next != *self {
            self = Rc::new(next);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(actions: impl IntoIterator<Item = PageAction>) -> Rc<State> {
        let opened =
            PageAction::Opened(Rc::new(TableSummary { files: 3, ..TableSummary::default() }), Origin::NewTable);
        let typed = [
            PageAction::Type("estado = 'RS'".into()),
            PageAction::Checked("estado = 'RS'".into(), Ok(ValidPredicate::default())),
        ];
        [opened].into_iter().chain(typed).chain(actions).fold(Rc::default(), Reducible::reduce)
    }

    #[test]
    fn a_link_to_other_files_waits_for_them_through_a_failure() {
        let follow = || PageAction::Follow(Link::parse("v=1&view=table&where=a > 1").unwrap().into(), false);
        let waiting = after([follow(), PageAction::Failed(Error::NoTableFound)]);
        assert_eq!((waiting.screen, waiting.missing()), (Screen::Welcome, Some(Missing::Files)));
        let restored = waiting.reduce(PageAction::Opened(Rc::default(), Origin::NewTable));
        assert_eq!((restored.screen, restored.view, &restored.typed[..]), (Screen::View, View::Table, "a > 1"));
    }

    #[test]
    fn a_mistake_keeps_the_last_good_predicate_and_marks_it_stale() {
        let state =
            after([PageAction::Type("estdo".into()), PageAction::Checked("estdo".into(), Err(Error::NothingOpen))]);
        assert!(state.is_stale());
        assert_eq!(state.query.predicate, "estado = 'RS'");
    }

    #[test]
    fn a_late_check_of_older_text_is_dropped() {
        let state = after([
            PageAction::Type("a = 12".into()),
            PageAction::Checked("a = 1".into(), Ok(ValidPredicate::default())),
        ]);
        assert_eq!(state.query.predicate, "estado = 'RS'");
    }

    #[test]
    fn a_new_predicate_is_not_verified_until_asked() {
        let state = after([
            PageAction::Verify(true),
            PageAction::Type("a".into()),
            PageAction::Checked("a".into(), Ok(ValidPredicate::default())),
        ]);
        assert_eq!((state.query.predicate.as_str(), state.query.verify), ("a", false));
    }

    #[test]
    fn the_tables_name_follows_each_statement_until_the_user_types_one() {
        let pasted = |name: &str| {
            let valid = ValidPredicate { fuller_name: TableName::parse(name), ..ValidPredicate::default() };
            [PageAction::Type(name.into()), PageAction::Checked(name.into(), Ok(valid))]
        };
        assert_eq!(after(pasted("dev.sales").into_iter().chain(pasted("prod.sales"))).table_name().sql(), "prod.sales");
        let typed = PageAction::NameTable(TableName(vec!["own".into(), "sales".into()]));
        assert_eq!(after([typed].into_iter().chain(pasted("prod.sales"))).table_name().sql(), "own.sales");
    }

    #[test]
    fn a_failed_open_leaves_the_table_open() {
        let state = after([PageAction::Failed(Error::NoTableFound)]);
        assert!(state.table.is_some() && state.error.is_some());
    }
}
