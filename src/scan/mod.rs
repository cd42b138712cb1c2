//! The funnel: each stage loads what it needs, for the survivors of the stage before.

mod funnel;
mod level;
mod probe;
mod reason;
mod totals;
mod verify;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use level::{Level, Look, Unit, View};
pub use reason::Reason;
pub use totals::{Count, Status, Step, Totals};
pub use verify::{Lie, Matches, Verified};

use crate::model::ColumnId;
use crate::prune::{Plan, RowRanges};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    Partitions,
    FileStatistics,
    RowGroups,
    Dictionaries,
    BloomFilters,
    Pages,
}

/// The stage that skips a file or a row group. `None` means that it is read.
pub type Verdict = Option<Stage>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Depth {
    Files,
    RowGroups,
    #[default]
    Full,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub depth: Depth,
    /// The columns whose bytes count; all if `None`.
    pub selected: Option<Vec<ColumnId>>,
    /// Stop before a stage that would take too long to run at every keystroke.
    pub frugal: bool,
}

#[derive(Clone, Debug)]
pub struct Scan {
    pub plan: Plan,
    pub files: Vec<Verdict>,
    /// For the files that got as far as their footers.
    pub groups: BTreeMap<usize, Vec<Group>>,
    /// The stages past the footer that had something to consult.
    consulted: BTreeSet<Stage>,
    /// Where a frugal scan stopped.
    deferred: Option<Stage>,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub verdict: Verdict,
    /// Set where a page index narrows down the rows to read.
    pub only_rows: Option<RowRanges>,
    rows: u64,
    /// Of the selected columns: all their bytes, and those left after skipping pages.
    bytes: u64,
    bytes_in_pages: u64,
}

impl Group {
    pub fn rows_read(&self) -> u64 {
        if self.verdict.is_some() { 0 } else { self.only_rows.as_ref().map_or(self.rows, RowRanges::count) }
    }
}

impl Scan {
    /// A row group goes with its file unless it was judged by itself.
    pub fn verdict(&self, unit: Unit) -> Verdict {
        self.group(unit).map_or(self.files[unit.file], |group| group.verdict)
    }

    fn group(&self, unit: Unit) -> Option<&Group> {
        self.groups.get(&unit.file)?.get(unit.group?)
    }

    /// Whether one row, counted from the start of its row group, is read.
    pub fn reads_row(&self, file: usize, group: usize, row: u64) -> bool {
        let unit = Unit { file, group: Some(group) };
        let only_rows = self.group(unit).and_then(|group| group.only_rows.as_ref());
        self.verdict(unit).is_none() && only_rows.is_none_or(|rows| rows.touches(&(row..row + 1)))
    }
}
