//! Works out what a query skips, stage by stage. Each stage loads metadata only for what the previous one left.

mod file_tree;
mod funnel;
mod indexes;
mod level;
mod reason;
mod totals;
mod union;
mod verify;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::model::ColumnId;
use crate::pruning::{PruningPlan, PruningStatistics, RowRanges, Stage};
use crate::sql::Caveat;

pub use file_tree::FileTrees;
pub use level::{Level, LevelView, ScanStatus};
pub use reason::Explanation;
pub use totals::{Count, FunnelStep, StageStatus, Totals};
pub use union::ScanUnion;
pub use verify::{Matches, StatsViolation, Verified};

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
pub struct ScanOptions {
    pub depth: Depth,
    /// The columns whose bytes count; all if `None`.
    pub selected: Option<Vec<ColumnId>>,
    /// Stop before a stage that would take too long to run at every keystroke.
    pub is_interactive: bool,
}

#[derive(Clone, Debug)]
pub struct Scan {
    pub plan: PruningPlan,
    pub files: Vec<Verdict>,
    /// Empty for a format that has none.
    manifests: Vec<Verdict>,
    /// The row groups of each file whose footer was evaluated.
    pub groups: BTreeMap<usize, Vec<ScannedGroup>>,
    /// The stages after the footer that had an index to read.
    consulted: BTreeSet<Stage>,
    /// The stage before which an interactive scan stopped.
    deferred: Option<Stage>,
    pub metrics: PruningMetrics,
    /// The plan's caveats, plus those due to metadata that was not read. They decide the certainty of every total.
    pub caveats: Vec<Caveat>,
    /// For a Spark scan: the best-case scan, against which each of its skips is checked.
    pub proof: Option<Rc<Scan>>,
}

/// For a stage and a part of the predicate: the files, row groups or rows that reach the stage and fail that part.
#[derive(Clone, Debug, Default)]
pub struct PruningMetrics([Vec<u64>; Stage::ALL.len()]);

impl PruningMetrics {
    fn add(&mut self, stage: Stage, part: usize, count: u64) {
        let parts = &mut self.0[stage as usize];
        if parts.len() <= part {
            parts.resize(part + 1, 0);
        }
        parts[part] += count;
    }

    /// The counts for `stage`, indexed by predicate part. Trailing parts that skip nothing are left out.
    pub fn at(&self, stage: Stage) -> &[u64] {
        &self.0[stage as usize]
    }
}

/// Evaluates `stage` on one container, which stands for `count`. Counts the skips in `metrics` for each predicate part
/// that causes them.
fn evaluate(
    plan: &PruningPlan,
    stage: Stage,
    (statistics, count): (&dyn PruningStatistics, u64),
    metrics: &mut PruningMetrics,
) -> Verdict {
    let credited = plan.skipping_parts(stage, statistics).map(|part| metrics.add(stage, part, count));
    (credited.count() > 0).then_some(stage)
}

#[derive(Clone, Debug)]
pub struct ScannedGroup {
    pub verdict: Verdict,
    /// Set where a page index narrows down the rows to read.
    pub only_rows: Option<RowRanges>,
    rows: u64,
    /// The bytes of the selected columns, before and after page skipping.
    bytes: u64,
    bytes_in_pages: u64,
}

impl ScannedGroup {
    pub fn rows_read(&self) -> u64 {
        if self.verdict.is_some() { 0 } else { self.only_rows.as_ref().map_or(self.rows, RowRanges::count) }
    }
}

impl Scan {
    /// `best` is the best case, which tells which of this scan's skips are proven.
    pub fn with_proof(self, best: Rc<Scan>) -> Scan {
        Scan { proof: Some(best), ..self }
    }

    /// The stage that skips `unit`. A row group that was not evaluated has its file's verdict.
    #[inline(always)]
    pub fn verdict(&self, unit: ScanUnit) -> Verdict {
        unit.group.and_then(|_| self.group(unit)).map_or(self.files[unit.file], |group| group.verdict)
    }

    /// Skipped by the engine, though the metadata does not prove that it holds no match.
    #[inline(always)]
    pub fn is_unproven(&self, unit: ScanUnit) -> bool {
        self.verdict(unit).is_some() && self.proof.as_ref().is_some_and(|proof| proof.verdict(unit).is_none())
    }

    /// The files that are skipped without proof, then the row groups skipped without proof in files that are read.
    pub fn unproven(&self) -> impl Iterator<Item = ScanUnit> {
        let proven = self.proof.as_ref().map_or(&[][..], |proof| &proof.files);
        let files =
            self.files.iter().zip(proven).enumerate().filter(|(_, (own, proven))| own.is_some() && proven.is_none());
        let of_read_files = self.groups.iter().filter(|(file, _)| self.files[**file].is_none());
        let groups = of_read_files
            .flat_map(|(&file, groups)| (0..groups.len()).map(move |group| ScanUnit { file, group: Some(group) }));
        files.map(|(file, _)| ScanUnit { file, group: None }).chain(groups.filter(|unit| self.is_unproven(*unit)))
    }

    /// The rows of the pages that are skipped without proof, in row groups that are read.
    pub fn unproven_rows(&self) -> u64 {
        let of_group = |(file, group): (usize, usize), own: &ScannedGroup| {
            let (proof, unit) = (self.proof.as_ref()?, ScanUnit { file, group: Some(group) });
            let read = own.only_rows.clone().filter(|_| own.verdict.is_none() && proof.verdict(unit).is_none())?;
            let needed = proof.group(unit).and_then(|proven| proven.only_rows.clone());
            Some(
                needed.as_ref().map_or(own.rows, RowRanges::count)
                    - RowRanges::intersection([read].into_iter().chain(needed)).count(),
            )
        };
        let groups = self
            .groups
            .iter()
            .flat_map(|(file, groups)| groups.iter().enumerate().map(move |(index, group)| ((*file, index), group)));
        groups.filter_map(|(index, group)| of_group(index, group)).sum()
    }

    /// The files that a reader opens, even if it then skips all their row groups.
    pub fn opened(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|file| self.files[*file].is_none_or(|stage| stage > Stage::FileStatistics))
    }

    fn group(&self, unit: ScanUnit) -> Option<&ScannedGroup> {
        self.groups.get(&unit.file)?.get(unit.group?)
    }

    /// Whether one row, counted from the start of its row group, is read.
    pub fn reads_row(&self, file: usize, group: usize, row: u64) -> bool {
        let unit = ScanUnit { file, group: Some(group) };
        let only_rows = self.group(unit).and_then(|group| group.only_rows.as_ref());
        self.verdict(unit).is_none() && only_rows.is_none_or(|rows| rows.touches(&(row..row + 1)))
    }
}

/// A file, or one of its row groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScanUnit {
    pub file: usize,
    pub group: Option<usize>,
}
