use std::collections::BTreeMap;
use std::rc::Rc;

use super::delta::{DeltaFacts, Log, Snapshot};
use super::export::Export;
use super::folder::Folder;
use super::parquet::{self, Footer};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, FileFault, Job, Notice, Problem, Readings, Schema, Zones};
use crate::source::{FileId, Source};

/// Past this many cells, loading a column drops those not in use.
const MOST_BOUNDS_KEPT: usize = 6_000_000;

/// What is open: a Delta table at one version, or plain Parquet. Files are numbered from 0, as listed.
pub struct Table {
    pub name: String,
    pub schema: Rc<Schema>,
    pub notices: Vec<Notice>,
    /// A column's bounds come with [`Table::load_columns`].
    pub files: Zones,
    /// The data files are not to be touched yet, and count as absent.
    pub is_withheld: bool,
    /// Set if it came as an archive of the notebook cell.
    pub export: Option<Rc<Export>>,
    /// Every file of the latest version is listed, so this is the table's folder and not a part of it.
    pub(super) has_latest_whole: bool,
    pub(super) source: Source,
    pub(super) format: Format,
    pub(super) footers: BTreeMap<usize, Result<Rc<Footer>, FileFault>>,
    /// The zone in which partition values that name none were read.
    pub(super) zone: TimeZone,
}

pub(super) enum Format {
    Parquet(Folder),
    Delta { log: Rc<Log>, snapshot: Box<Snapshot>, at_hand: Vec<Option<FileId>> },
}

impl Table {
    /// The size of the data files that came with a log, withheld or not.
    pub fn bytes_beside_log(&self) -> u64 {
        let (Format::Delta { at_hand, .. }, None) = (&self.format, &self.export) else { return 0 };
        at_hand
            .iter()
            .zip(&self.files.bytes)
            .filter_map(|(file, bytes)| file.map(|_| *bytes))
            .fold(0, u64::saturating_add)
    }

    pub fn delta(&self) -> Option<&DeltaFacts> {
        if let Format::Delta { snapshot, .. } = &self.format { Some(&snapshot.facts) } else { None }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// From the table's root, as on disk.
    pub fn path(&self, file: usize) -> &str {
        match &self.format {
            Format::Parquet(folder) => &folder.paths[file],
            Format::Delta { log, snapshot, at_hand } => {
                let (logged, listed) = (
                    snapshot.path(file),
                    at_hand[file].and_then(|file| self.source.paths()[file].strip_prefix(&log.root)),
                );
                listed.unwrap_or(logged)
            }
        }
    }

    fn listed_as(&self, file: usize) -> Option<FileId> {
        match &self.format {
            Format::Parquet(folder) => Some(folder.footers[file].file),
            Format::Delta { at_hand, .. } => at_hand[file].filter(|_| !self.is_withheld),
        }
    }

    pub(super) fn is_listed(&self, file: usize) -> bool {
        !matches!(&self.format, Format::Delta { at_hand, .. } if at_hand[file].is_none())
    }

    pub fn is_at_hand(&self, file: usize) -> bool {
        self.listed_as(file).is_some() && self.export.is_none()
    }

    /// An export holds the footers of some files, and the rows of none.
    pub fn has_footer(&self, file: usize) -> bool {
        let has_end = |listed| self.export.is_none() || self.source.readable_from(listed) < self.source.size(listed);
        self.listed_as(file).is_some_and(has_end)
    }

    /// The export, if it holds a sample of the version that is open.
    pub fn sampled(&self) -> Option<&Rc<Export>> {
        let is_current = |export: &&Rc<Export>| self.delta().is_some_and(|delta| delta.version == export.facts.version);
        self.export.as_ref().filter(is_current).filter(|export| !export.facts.columns.is_empty())
    }

    /// Whether a deletion vector hides some of the rows that the file's footer counts.
    pub fn has_deletions(&self, file: usize) -> bool {
        matches!(&self.format, Format::Delta { snapshot, .. } if snapshot.has_deletions(file))
    }

    /// The files, in the order in which they were written.
    pub fn arrival_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.files.len()).collect();
        if let Format::Delta { snapshot, .. } = &self.format {
            order.sort_by_key(|file| (snapshot.written_at[*file], snapshot.path(*file)));
        }
        order
    }

    /// Its own, or a sample of them.
    pub fn has_rows(&self) -> bool {
        self.sampled().is_some() || (0..self.files.len()).any(|file| self.is_at_hand(file))
    }

    pub fn files_at_hand(&self) -> usize {
        (0..self.files.len()).filter(|file| self.is_at_hand(*file)).count()
    }

    /// Makes these columns' bounds available in [`Table::files`].
    pub async fn load_columns(&mut self, columns: &[ColumnId], zone: &TimeZone, job: &dyn Job) -> Result<(), Problem> {
        if self.zone != *zone {
            self.files.columns.retain(|column, _| !self.schema.is_partition(*column));
            self.zone = zone.clone();
        }
        let mut missing: Vec<ColumnId> =
            columns.iter().copied().filter(|column| !self.files.columns.contains_key(column)).collect();
        missing.sort_unstable();
        missing.dedup();
        if missing.is_empty() {
            return Ok(());
        }
        if (self.files.columns.len() + missing.len()).saturating_mul(self.files.len()) > MOST_BOUNDS_KEPT {
            self.files.columns.retain(|column, _| columns.contains(column));
        }
        let loaded = match &self.format {
            Format::Parquet(folder) => missing.iter().map(|column| folder.bounds(*column, zone)).collect(),
            Format::Delta { snapshot, .. } => snapshot.bounds(&self.source, &missing, zone, job).await?,
        };
        self.files.columns.extend(missing.into_iter().zip(loaded));
        Ok(())
    }

    /// Those of `files` whose footers are at hand, and have not been read.
    pub fn unopened(&self, files: impl Iterator<Item = usize>) -> Vec<usize> {
        files.filter(|file| self.has_footer(*file) && !self.footers.contains_key(file)).collect()
    }

    pub async fn load_footers(&mut self, files: impl Iterator<Item = usize>, job: &dyn Job) -> Result<(), Problem> {
        let unopened = self.unopened(files);
        let located: Vec<FileId> = unopened.iter().filter_map(|file| self.listed_as(*file)).collect();
        let footers = parquet::read_footers(&self.source, &located, job).await?;
        self.footers.extend(unopened.into_iter().zip(footers.into_iter().map(|footer| footer.map(Rc::new))));
        Ok(())
    }

    pub fn footer(&self, file: usize) -> Result<&Rc<Footer>, FileFault> {
        self.footers.get(&file).ok_or(FileFault::Absent)?.as_ref().map_err(Clone::clone)
    }

    /// Known once every footer has been read.
    pub fn row_group_count(&self) -> Option<u64> {
        (0..self.files.len()).map(|file| Some(self.footer(file).ok()?.groups().len() as u64)).sum()
    }

    /// A file's row groups, with what they and the file prove together of columns that have been loaded.
    pub fn row_groups(&self, file: usize, columns: &[ColumnId]) -> Result<Zones, FileFault> {
        let footer = self.footer(file)?;
        let mut groups = footer.row_groups();
        for &column in columns {
            let whole = self.files.bounds(file, column);
            let bounds = if self.schema.is_partition(column) {
                std::iter::repeat_n(whole, groups.len()).collect()
            } else {
                let is_discredited = self.files.columns.get(&column).is_some_and(|all| all.is_discredited(file));
                let narrowed = |group: Readings<'static>| Readings {
                    proven: if is_discredited { whole.clone() } else { group.proven.within(whole.clone()) },
                    ..group
                };
                footer.group_bounds(&self.schema[column]).map(narrowed).collect()
            };
            groups.columns.insert(column, bounds);
        }
        Ok(groups)
    }
}
