//! Applies an action to the state.

use std::collections::HashMap;
use std::rc::Rc;

use skipmap::lakehouse::ColumnSet;
use skipmap::layout::WeightedQuery;
use skipmap::model::{Error, TableName};
use skipmap::protocol::{Focus, Imported, OverviewChoices};
use skipmap::skipping::Level;
use skipmap::workload::SavedPage;
use yew::Reducible;

use super::action::PageAction;
use super::choices::{Screen, State, View};
use crate::lakehouse_state::LakehouseAction;
use crate::layout_state::LayoutAction;
use crate::link::{Link, Missing};

impl State {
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
                let choices = &mut self.layout_state.choices;
                (choices.target_file_bytes, choices.hinted_file_bytes) = (None, Some(file_bytes));
                self.apply(PageAction::AddLayout(layout));
            }
            PageAction::Layout(action) => self.layout_state.apply(action),
        }
        if self.missing().is_none() {
            self.restore();
        }
        self.query.settings.platform = self.platform();
        if self.view == View::Layout && self.layout_state.is_searched() {
            self.layout_state.search_again_if_changed(self.search_inputs());
        }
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
