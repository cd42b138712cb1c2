//! Views a scan at one level, files or row groups, with a status for each container.

use serde::{Deserialize, Serialize};

use super::verify::Matches;
use super::{Scan, ScanUnit};
use crate::formats::{FooterUse, Table};
use crate::model::{ColumnId, ContainerStats, Error, Job};
use crate::pruning::Stage;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    #[default]
    Files,
    /// The row groups of one file.
    File(usize),
    /// The row groups of every file whose footer can be read.
    RowGroups,
}

/// The status that a bar shows. Ordered by importance, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScanStatus {
    Skipped,
    /// Skipped by the engine, and not proven safe.
    Unproven,
    /// Read, and verified to hold no match.
    Wasted,
    Read,
    /// Verified to hold a matching row, although its statistics say that it cannot.
    #[serde(rename = "lie")]
    StatsViolation,
}

impl ScanStatus {
    pub fn is_read(self) -> bool {
        !matches!(self, ScanStatus::Skipped | ScanStatus::Unproven)
    }
}

pub struct LevelView {
    pub level: Level,
    pub columns: Vec<ColumnId>,
    pub statuses: Vec<ScanStatus>,
    /// The row groups' statistics and their units. `None` at the file level, which uses the table's statistics.
    groups: Option<(ContainerStats, Vec<ScanUnit>)>,
}

impl Level {
    /// The level shown first: row groups for a single Parquet file, and files otherwise.
    pub fn top(table: &Table) -> Level {
        if !table.has_file_statistics() && table.files.len() == 1 { Level::File(0) } else { Level::Files }
    }

    /// The stage that tests the bounds that this level shows.
    pub fn stage(self, table: &Table) -> Stage {
        if self == Level::Files && table.has_file_statistics() { Stage::FileStatistics } else { Stage::RowGroups }
    }

    /// Loads what a [`LevelView`] of these columns needs.
    pub async fn load(self, table: &mut Table, columns: &[ColumnId], scan: &Scan, job: &dyn Job) -> Result<(), Error> {
        table.load_columns(&[columns, &scan.plan.columns].concat(), &scan.plan.session.zone, job).await?;
        match self {
            Level::Files => Ok(()),
            Level::RowGroups => {
                table.load_footers(&Vec::from_iter(0..table.files.len()), FooterUse::Statistics, job).await
            }
            Level::File(file) if file >= table.files.len() => Err(Error::Cancelled),
            Level::File(file) => {
                table.load_footers(&[file], FooterUse::Statistics, job).await?;
                table.footer(file).map(|_| ()).map_err(|error| error.at(table.path(file)))
            }
        }
    }
}

impl LevelView {
    pub fn new(table: &Table, level: Level, columns: &[ColumnId], scan: &Scan, matches: Option<&Matches>) -> Self {
        let groups = match level {
            Level::Files => None,
            Level::File(file) => Some(row_groups(table, file..file + 1, columns)),
            Level::RowGroups => Some(row_groups(table, 0..table.files.len(), columns)),
        };
        let mut view = LevelView { level, columns: columns.into(), statuses: Vec::new(), groups };
        view.statuses =
            (0..view.containers(table).len()).map(|container| scan.status(view.unit(container), matches)).collect();
        view
    }

    pub fn containers<'a>(&'a self, table: &'a Table) -> &'a ContainerStats {
        self.groups.as_ref().map_or(&table.files, |(containers, _)| containers)
    }

    #[inline(always)]
    pub fn unit(&self, container: usize) -> ScanUnit {
        self.groups.as_ref().map_or(ScanUnit { file: container, group: None }, |(_, units)| units[container])
    }
}

impl Scan {
    #[inline(always)]
    pub fn status(&self, unit: ScanUnit, matches: Option<&Matches>) -> ScanStatus {
        match matches.map(|matches| matches.of(unit)) {
            Some(counts) if counts.missed > 0 => ScanStatus::StatsViolation,
            None if self.is_unproven(unit) => ScanStatus::Unproven,
            _ if self.verdict(unit).is_some() => ScanStatus::Skipped,
            Some(counts) if counts.matching == 0 && counts.undecided == 0 => ScanStatus::Wasted,
            _ => ScanStatus::Read,
        }
    }
}

fn row_groups(table: &Table, files: std::ops::Range<usize>, columns: &[ColumnId]) -> (ContainerStats, Vec<ScanUnit>) {
    let (mut containers, mut units) = (ContainerStats::default(), Vec::new());
    for (file, groups) in files.filter_map(|file| Some((file, table.row_groups(file, columns).ok()?))) {
        units.extend((0..groups.len()).map(|group| ScanUnit { file, group: Some(group) }));
        containers.append(&groups);
    }
    (containers, units)
}
