//! The requests and reports of the Layout view.

use serde::{Deserialize, Serialize};

use super::query::Settings;
use super::workload::ImportedRuns;
use crate::chart::Scene;
use crate::layout::{Appends, Days, GainSources, KeyFacts, LayoutOutcome, Recommendation, Scale, Tile, WeightedQuery};
use crate::model::{Cause, Certainty, Error, Figure};
use crate::platform::{Ddl, QueryEngine};

/// What the user has chosen. Whatever is `None` takes its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LayoutChoices {
    /// If this is empty, Skipmap proposes queries.
    pub workload: Vec<WeightedQuery>,
    pub target_file_bytes: Option<u64>,
    /// The size of today's files, which a hint keeps. It takes the place of the default target, unless the table is scaled up.
    pub hinted_file_bytes: Option<u64>,
    /// Cuts files by their rows instead of their size.
    pub rows_per_file: Option<u64>,
    pub row_group_bytes: Option<u64>,
    pub open_cost_bytes: Option<u64>,
    pub appends: Option<Appends>,
    pub scale: Scale,
    pub memory_budget_bytes: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LayoutQuestion {
    pub choices: LayoutChoices,
    pub settings: Settings,
    pub engine: QueryEngine,
}

/// Which layout to show in full, and for which query. `None` is the table as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub layout: Option<usize>,
    pub query: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layouts {
    pub table_bytes: u64,
    pub target_file_bytes: u64,
    /// The platform's target size, if the table is too small for it and smaller files stand in.
    pub usual_file_bytes: Option<u64>,
    pub open_cost_bytes: u64,
    /// The table is taken to be larger than it is.
    pub is_scaled: bool,
    /// How many rows were looked at, if any were.
    pub rows_used: Option<u64>,
    pub keys: Vec<KeyFacts>,
    pub days: Option<Days>,
    pub queries: Vec<QueryFacts>,
    /// Skipmap proposed the queries.
    pub is_proposed: bool,
    pub imported: Option<ImportedRuns>,
    pub now: LayoutOutcome,
    /// Those that were asked for, and then compaction if that is the advice and was not among them.
    pub tried: Vec<(String, Result<LayoutOutcome, Error>)>,
    /// `None` until some layout has been tried.
    pub verdict: Option<Recommendation>,
    pub gain_sources: Option<GainSources>,
    /// Why each of the workload's other queries is left out.
    pub declined: Vec<Error>,
    /// The missing data files that would improve the estimates most.
    pub files_to_bring: Vec<String>,
    pub detail: Detail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryFacts {
    pub query: WeightedQuery,
    /// The number of matching rows, which is the least that any layout can read.
    pub floor: Option<Figure>,
}

/// The selected layout beside the table as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    pub selection: Selection,
    pub before: Scene,
    /// The bars of `before` are row groups, since the table is one file.
    pub before_has_groups: bool,
    pub after: Option<Scene>,
    pub map: Vec<Tile>,
    pub ddl: Option<Ddl>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestions {
    /// The best few layouts, then the cheapest partitioning that the checklist rules out.
    pub shown: Vec<String>,
    /// Each layout that was simulated in full and that the checklist allows, with its cost. The advised one is first.
    pub advisable: Vec<(String, Figure)>,
    /// The first layout is better than leaving the table as it is.
    pub has_winner: bool,
    /// Set if that layout is notably cheaper with files of this size.
    pub target_file_bytes: Option<u64>,
}

impl Layouts {
    /// A few examples stand for the imported runs, so no total of them is exact.
    pub fn set_imported(&mut self, imported: Option<ImportedRuns>) {
        let certainty = Certainty::Estimate(Cause::Sample).when(imported.is_some());
        let tried = self.tried.iter_mut().filter_map(|(_, outcome)| outcome.as_mut().ok());
        tried.chain([&mut self.now]).for_each(|outcome| outcome.totals = outcome.totals.weakened(certainty));
        self.imported = imported;
    }
}
