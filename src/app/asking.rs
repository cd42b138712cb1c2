//! What each view asks the worker. Lessons, CSV and the report ask the same.

use skipmap::protocol::layouts::{Question, Weighted};
use skipmap::protocol::{TableRequest, upkeep};

use crate::chart::MOST_ROWS;
use crate::state::State;

impl State {
    pub fn skipping_request(&self) -> TableRequest {
        let (query, focus) = (self.query.clone(), self.focus.clone());
        TableRequest::Skipping { query, focus, order: self.order, most_rows: MOST_ROWS }
    }

    pub fn layout_question(&self) -> Question {
        let (query, mut choices) = (&self.query, self.lab.choices.clone());
        // Until there is a workload, the predicate of the Skipping view is one.
        if choices.workload.is_empty() && !query.predicate.trim().is_empty() {
            choices.workload.push(Weighted { sql: query.predicate.clone(), weight: 1 });
        }
        Question { choices, settings: query.settings.clone(), engine: query.engine, platform: self.platform() }
    }

    pub fn layouts_request(&self) -> TableRequest {
        let (layouts, selection) = (self.lab.layouts.clone(), self.lab.selection);
        TableRequest::Layouts { question: self.layout_question(), layouts, selection, most_rows: MOST_ROWS }
    }

    pub fn hints_request(&self) -> TableRequest {
        TableRequest::Hints(self.query.clone(), self.platform())
    }

    pub fn health_request(&self, first_column: usize) -> TableRequest {
        TableRequest::Health { name: self.table_name(), platform: self.platform(), first_column }
    }

    pub fn vacuum_options(&self) -> upkeep::Options {
        self.upkeep.options(self.confirmed_platform)
    }

    pub fn history_request(&self) -> TableRequest {
        let need = self.upkeep.needed.map(|version| upkeep::Need { version, until: self.upkeep.needed_until });
        let (name, options, starts) = (self.table_name(), self.vacuum_options(), self.upkeep.starts);
        TableRequest::History(upkeep::HistoryQuestion { name, options, need, starts })
    }
}
