//! What the user has chosen. Everything else on the page is derived from it, here or by the worker.

use std::rc::Rc;

use skipmap::protocol::{Engine, Focus, Level, Order, Platform, Problem, Query, Sample, Settings, Span, Summary};
use yew::Reducible;

use crate::lab::{self, Lab};
use crate::text::Language;
use crate::upkeep;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum View {
    #[default]
    Skipping,
    Layout,
    Table,
    History,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub language: Language,
    pub table: Option<Rc<Summary>>,
    pub sample: Option<Sample>,
    /// Counts the tables opened, so that one's answers are never shown for another.
    pub opened: u32,
    /// Rises when the same requests must be asked again.
    pub attempt: u32,
    /// Why the last table did not open.
    pub problem: Option<Problem>,
    /// Set once the user has chosen one.
    pub confirmed_platform: Option<Platform>,
    pub view: View,
    /// The notebook cell takes the place of the view.
    pub shows_cloud: bool,
    pub upkeep: upkeep::Choices,
    /// The text in the predicate box.
    pub typed: String,
    /// Of the last text that was checked: the parts that cannot skip, or what is wrong.
    pub checked: Option<Result<Vec<Span>, Problem>>,
    /// Holds the last valid predicate.
    pub query: Query,
    pub focus: Focus,
    pub order: Order,
    pub as_table: bool,
    /// A zone of the level in focus.
    pub selected: Option<usize>,
    pub lab: Lab,
}

/// How a table came to be open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Files,
    Sample(Sample),
    /// At another version, or with more of its files.
    SameTable,
}

pub enum Action {
    SetLanguage(Language),
    Opened(Rc<Summary>, Origin),
    Failed(Problem),
    Dismiss,
    Retry,
    Show(View),
    ShowCloud(bool),
    Upkeep(upkeep::Action),
    Type(String),
    Checked(String, Result<Vec<Span>, Problem>),
    ChangeSettings(Settings),
    ConfirmPlatform(Platform),
    SetEngine(Engine),
    LookDeeper,
    Verify(bool),
    GoTo(Level),
    PickColumn(String),
    SetOrder(Order),
    ShowTable(bool),
    Select(usize),
    AddLayout(String),
    /// With files of this size.
    TryLayout(String, u64),
    Lab(lab::Action),
}

impl State {
    pub fn new(language: Language) -> State {
        State { language, query: Query { engine: Engine::Spark, ..Query::default() }, ..State::default() }
    }

    /// The box holds a mistake, so the answer on the page is for an earlier predicate.
    pub fn is_stale(&self) -> bool {
        matches!(self.checked, Some(Err(_)))
    }

    /// The one chosen, or else the one that the log suggests.
    pub fn platform(&self) -> Platform {
        let suggested = || self.table.as_ref()?.delta.as_ref()?.commit.platform;
        self.confirmed_platform.or_else(suggested).unwrap_or_default()
    }

    fn apply(&mut self, action: Action) {
        match action {
            Action::SetLanguage(language) => self.language = language,
            Action::Opened(summary, origin) => self.open(summary, origin),
            Action::Failed(problem) => self.problem = Some(problem).filter(|problem| *problem != Problem::Cancelled),
            Action::Dismiss => self.problem = None,
            Action::Retry => self.attempt += 1,
            Action::Show(view) => (self.view, self.shows_cloud) = (view, false),
            Action::ShowCloud(shows) => self.shows_cloud = shows,
            Action::Upkeep(action) => self.upkeep.apply(action),
            Action::Type(text) => self.typed = text,
            Action::Checked(text, _) if text != self.typed => {}
            Action::Checked(text, result) => {
                if result.is_ok() && text != self.query.predicate {
                    self.ask(text, self.query.settings.clone());
                }
                self.checked = Some(result);
            }
            Action::ChangeSettings(settings) => self.ask(self.query.predicate.clone(), settings),
            Action::ConfirmPlatform(platform) => self.confirmed_platform = Some(platform),
            Action::SetEngine(engine) => self.query.engine = engine,
            Action::LookDeeper => self.query.thorough = true,
            Action::Verify(verify) => self.query.verify = verify,
            Action::GoTo(level) => {
                // Coming back up, the file that was open stays selected.
                self.selected =
                    if let (Level::File(file), Level::Files) = (self.focus.level, level) { Some(file) } else { None };
                self.focus.level = level;
            }
            Action::PickColumn(column) => self.focus.column = Some(column),
            Action::SetOrder(order) => self.order = order,
            Action::ShowTable(as_table) => self.as_table = as_table,
            Action::Select(zone) => self.selected = Some(zone),
            Action::AddLayout(layout) => {
                self.view = View::Layout;
                self.lab.apply(lab::Action::Add(layout));
            }
            Action::TryLayout(layout, file_bytes) => {
                self.lab.choices.target_file_bytes = Some(file_bytes);
                self.apply(Action::AddLayout(layout));
            }
            Action::Lab(action) => self.lab.apply(action),
        }
    }

    /// Heavy work is asked for afresh for each question, so that typing never starts it.
    fn ask(&mut self, predicate: String, settings: Settings) {
        self.query = Query { predicate, settings, engine: self.query.engine, thorough: false, verify: false };
    }

    fn open(&mut self, summary: Rc<Summary>, origin: Origin) {
        let same_columns = self.table.as_ref().is_some_and(|table| table.columns == summary.columns);
        if origin != Origin::SameTable {
            self.sample = if let Origin::Sample(sample) = origin { Some(sample) } else { None };
            self.typed = match (self.sample, summary.export.as_ref().filter(|export| !export.question.is_empty())) {
                (Some(sample), _) => sample.predicate().into(),
                (_, Some(export)) => export.question.clone(),
                _ if same_columns => std::mem::take(&mut self.typed),
                _ => String::new(),
            };
            self.shows_cloud = false;
            self.lab = Lab::for_sample(self.sample);
            self.upkeep = upkeep::Choices::default();
            self.view = match self.sample {
                Some(Sample::Transactions) => View::Layout,
                Some(Sample::Maintained) => View::History,
                _ => View::Skipping,
            };
        }
        // The predicate is checked again, since it may name a column that is gone.
        let still_valid = self.sample.is_some() && origin != Origin::SameTable;
        let predicate = if still_valid {
            self.typed.clone()
        } else if same_columns {
            self.query.predicate.clone()
        } else {
            String::new()
        };
        self.ask(predicate, self.query.settings.clone());
        self.focus = Focus { level: summary.top_level, column: None };
        (self.table, self.problem, self.checked, self.selected) = (Some(summary), None, None, None);
        self.opened += 1;
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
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

    fn after(actions: impl IntoIterator<Item = Action>) -> Rc<State> {
        let sample =
            Action::Opened(Rc::new(Summary { files: 3, ..Summary::default() }), Origin::Sample(Sample::AsArrived));
        [sample].into_iter().chain(actions).fold(Rc::default(), Reducible::reduce)
    }

    #[test]
    fn a_mistake_keeps_the_last_good_predicate_and_marks_it_stale() {
        let state = after([Action::Type("estdo".into()), Action::Checked("estdo".into(), Err(Problem::NothingOpen))]);
        assert!(state.is_stale());
        assert_eq!(state.query.predicate, "estado = 'RS'");
    }

    #[test]
    fn a_late_check_of_older_text_is_dropped() {
        let state = after([Action::Type("a = 12".into()), Action::Checked("a = 1".into(), Ok(Vec::new()))]);
        assert_eq!(state.query.predicate, "estado = 'RS'");
    }

    #[test]
    fn a_new_predicate_is_not_verified_until_asked() {
        let state =
            after([Action::Verify(true), Action::Type("a".into()), Action::Checked("a".into(), Ok(Vec::new()))]);
        assert_eq!((state.query.predicate.as_str(), state.query.verify), ("a", false));
    }

    #[test]
    fn a_failed_open_leaves_the_table_open() {
        let state = after([Action::Failed(Problem::NoTableFound)]);
        assert!(state.table.is_some() && state.problem.is_some());
    }
}
