//! What stays of the user's choices when a table opens.

use std::collections::HashMap;
use std::mem::take;
use std::rc::Rc;

use skipmap::protocol::{Focus, TableSummary};
use skipmap::samples::Sample;

use super::choices::{Origin, Screen, State, TableChoices, View};
use crate::history_state::HistoryState;
use crate::layout_state::LayoutState;

impl State {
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

    pub(super) fn open(&mut self, summary: Rc<TableSummary>, origin: Origin) {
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
