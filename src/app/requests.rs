//! Builds each view's request from the state. Lessons, CSV exports and the report use the same requests.

use skipmap::layout::WeightedQuery;
use skipmap::maintenance::{NeededVersion, VacuumOptions};
use skipmap::protocol::{
    HistoryQuestion, LakehouseRequest, LayoutQuestion, OverviewChoices, SnapshotsQuestion, TableRequest,
    WorkloadQuestion, WorkloadRequest,
};
use skipmap::workload::SavedPage;

use crate::chart::MOST_ROWS;
use crate::layout_state::SearchInputs;
use crate::link::Link;
use crate::state::State;

impl State {
    pub fn skipping_request(&self) -> TableRequest {
        let (query, focus) = (self.query.clone(), self.focus.clone());
        TableRequest::Skipping { query, focus, order: self.order, most_rows: MOST_ROWS }
    }

    pub fn search_inputs(&self) -> SearchInputs {
        (self.layout_question(), self.opened, self.imported_statements)
    }

    pub fn layout_question(&self) -> LayoutQuestion {
        let (query, mut choices) = (&self.query, self.layout_state.choices.clone());
        // If there is no workload, the Skipping view's predicate is used as one.
        if choices.workload.is_empty() && !self.has_imported_workload() && !query.predicate.trim().is_empty() {
            choices.workload.push(WeightedQuery { sql: query.predicate.clone(), weight: 1 });
        }
        LayoutQuestion { choices, settings: query.settings.clone(), engine: query.engine }
    }

    pub fn layouts_request(&self) -> TableRequest {
        let (layouts, selection) = (self.layout_state.layouts.clone(), self.layout_state.selection);
        TableRequest::Layouts { question: self.layout_question(), layouts, selection, most_rows: MOST_ROWS }
    }

    pub fn workload_request(&self) -> WorkloadRequest {
        let (typed, settings) = (self.layout_state.choices.workload.clone(), self.query.settings.clone());
        WorkloadRequest::Judge(WorkloadQuestion { typed, settings, start: self.workload_start })
    }

    pub fn overview_request(&self) -> LakehouseRequest {
        let choices = &self.overview_choices;
        let paged = OverviewChoices { starts: Some(choices.starts.unwrap_or_default()), ..choices.clone() };
        LakehouseRequest::Overview(paged, self.query.settings.clone())
    }

    pub fn save_request(&self) -> WorkloadRequest {
        let page = SavedPage {
            link: Link::of(self).fragment(),
            imported_statement: self.is_typed_imported.then(|| self.typed.clone()),
            table_name: self.query.settings.table_name.clone(),
        };
        WorkloadRequest::Save(page, self.query.settings.clone())
    }

    pub fn hints_request(&self) -> TableRequest {
        TableRequest::Hints(self.query.clone(), self.focus.scan)
    }

    pub fn health_request(&self, first_column: usize) -> TableRequest {
        TableRequest::Health { name: self.table_name(), platform: self.platform(), first_column }
    }

    pub fn vacuum_options(&self) -> VacuumOptions {
        self.history_state.options(self.confirmed_platform)
    }

    pub fn history_request(&self) -> TableRequest {
        if self.table.as_ref().is_some_and(|table| table.format.has_snapshots()) {
            let (options, [files, .., snapshots]) = (self.history_state.cleanup, self.history_state.starts);
            return TableRequest::Snapshots(SnapshotsQuestion {
                name: self.table_name(),
                options,
                starts: [files, snapshots],
            });
        }
        let need =
            self.history_state.needed.map(|version| NeededVersion { version, until: self.history_state.needed_until });
        let (name, options, starts) = (self.table_name(), self.vacuum_options(), self.history_state.starts);
        TableRequest::History(HistoryQuestion { name, options, need, starts })
    }
}
