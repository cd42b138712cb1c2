//! A scan as one list of bars: the files, or some of their row groups.

use serde::{Deserialize, Serialize};

use super::{Matches, Scan, Stage};
use crate::import::Table;
use crate::model::{ColumnId, Job, Problem, Zones};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    #[default]
    Files,
    /// The row groups of one file.
    File(usize),
    /// The row groups of every file whose footer can be read.
    RowGroups,
}

/// A file, or one of its row groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit {
    pub file: usize,
    pub group: Option<usize>,
}

/// How a bar is drawn, least important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    Skipped,
    /// Skipped by the engine, and not proven safe.
    Unproven,
    /// Read, and verified to hold no match.
    Wasted,
    Read,
    /// Verified to hold a match that its statistics rule out.
    Lie,
}

impl Look {
    pub fn is_read(self) -> bool {
        !matches!(self, Look::Skipped | Look::Unproven)
    }
}

pub struct View {
    pub level: Level,
    pub columns: Vec<ColumnId>,
    pub looks: Vec<Look>,
    /// `None` for files, which the table holds.
    groups: Option<(Zones, Vec<Unit>)>,
}

impl Level {
    /// Where a table opens: one Parquet file on its row groups, and anything else on its files.
    pub fn top(table: &Table) -> Level {
        if !table.has_file_statistics() && table.files.len() == 1 { Level::File(0) } else { Level::Files }
    }

    /// The stage that tests the bounds that this level shows.
    pub fn stage(self, table: &Table) -> Stage {
        if self == Level::Files && table.has_file_statistics() { Stage::FileStatistics } else { Stage::RowGroups }
    }

    /// Loads what a [`View`] of these columns needs.
    pub async fn load(
        self,
        table: &mut Table,
        columns: &[ColumnId],
        scan: &Scan,
        job: &dyn Job,
    ) -> Result<(), Problem> {
        table.load_columns(&[columns, &scan.plan.columns].concat(), &scan.plan.session.zone, job).await?;
        match self {
            Level::Files => Ok(()),
            Level::RowGroups => table.load_footers(0..table.files.len(), job).await,
            Level::File(file) if file >= table.files.len() => Err(Problem::Cancelled),
            Level::File(file) => {
                table.load_footers(file..file + 1, job).await?;
                table.footer(file).map(|_| ()).map_err(|fault| fault.at(table.path(file)))
            }
        }
    }
}

impl View {
    pub fn new(table: &Table, level: Level, columns: &[ColumnId], scan: &Scan, matches: Option<&Matches>) -> Self {
        let groups = match level {
            Level::Files => None,
            Level::File(file) => Some(row_groups(table, file..file + 1, columns)),
            Level::RowGroups => Some(row_groups(table, 0..table.files.len(), columns)),
        };
        let mut view = View { level, columns: columns.into(), looks: Vec::new(), groups };
        view.looks = (0..view.zones(table).len()).map(|zone| scan.look(view.unit(zone), matches)).collect();
        view
    }

    pub fn zones<'a>(&'a self, table: &'a Table) -> &'a Zones {
        self.groups.as_ref().map_or(&table.files, |(zones, _)| zones)
    }

    pub fn unit(&self, zone: usize) -> Unit {
        self.groups.as_ref().map_or(Unit { file: zone, group: None }, |(_, units)| units[zone])
    }
}

impl Scan {
    pub fn look(&self, unit: Unit, matches: Option<&Matches>) -> Look {
        match matches.map(|matches| matches.of(unit)) {
            Some(tally) if tally.missed > 0 => Look::Lie,
            None if self.is_unproven(unit) => Look::Unproven,
            _ if self.verdict(unit).is_some() => Look::Skipped,
            Some(tally) if tally.matching == 0 && tally.undecided == 0 => Look::Wasted,
            _ => Look::Read,
        }
    }
}

fn row_groups(table: &Table, files: std::ops::Range<usize>, columns: &[ColumnId]) -> (Zones, Vec<Unit>) {
    let (mut zones, mut units) = (Zones::default(), Vec::new());
    for (file, groups) in files.filter_map(|file| Some((file, table.row_groups(file, columns).ok()?))) {
        units.extend((0..groups.len()).map(|group| Unit { file, group: Some(group) }));
        zones.append(&groups);
    }
    (zones, units)
}
