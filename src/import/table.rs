use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::delta::{DeltaFacts, Log, Snapshot};
use super::discover::{Found, discover};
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
    pub(super) source: Source,
    pub(super) format: Format,
    footers: BTreeMap<usize, Result<Rc<Footer>, FileFault>>,
    /// The zone in which partition values that name none were read.
    zone: TimeZone,
}

pub(super) enum Format {
    Parquet(Folder),
    Delta { log: Rc<Log>, snapshot: Box<Snapshot>, at_hand: Vec<Option<FileId>> },
}

fn last_name(path: &str) -> String {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().into()
}

impl Table {
    pub async fn open(source: Source, job: &dyn Job) -> Result<Table, Problem> {
        match discover(source.paths())? {
            Found::Parquet { root, files } => {
                let folder = Folder::open(&source, &root, &files, job).await?;
                Ok(Table::of_folder(source, &root, folder))
            }
            Found::Delta { root, log } => {
                let log = Rc::new(Log::new(source.paths(), root, log));
                Table::of_log(source, log.newest(), log, job).await
            }
        }
    }

    pub async fn at(&self, version: u64, job: &dyn Job) -> Result<Table, Problem> {
        let Format::Delta { log, .. } = &self.format else { return Err(Problem::NotDelta) };
        Table::of_log(self.source.clone(), version, log.clone(), job).await
    }

    fn of_folder(source: Source, root: &str, folder: Folder) -> Table {
        let name = last_name(if let [only] = &folder.paths[..] { only } else { root });
        Table {
            schema: Rc::new(Schema { table_name: name.clone(), ..folder.schema.clone() }),
            name,
            notices: folder.notices.clone(),
            files: Zones {
                rows: folder.footers.iter().map(|footer| Some(footer.rows())).collect(),
                bytes: folder.footers.iter().map(|footer| footer.size).collect(),
                ..Zones::default()
            },
            footers: folder.footers.iter().cloned().map(Ok).enumerate().collect(),
            format: Format::Parquet(folder),
            source,
            zone: TimeZone::UTC,
        }
    }

    async fn of_log(source: Source, version: u64, log: Rc<Log>, job: &dyn Job) -> Result<Table, Problem> {
        let (snapshot, files, mut notices) = Snapshot::load(&source, &log, version, job).await?;
        let listed: HashMap<&str, FileId> = source
            .paths()
            .iter()
            .enumerate()
            .filter_map(|(file, path)| Some((path.strip_prefix(&log.root)?, file)))
            .collect();
        let at_hand: Vec<_> = (0..files.len()).map(|file| listed.get(snapshot.path(file)).copied()).collect();
        let elsewhere = (0..files.len()).filter(|file| snapshot.is_elsewhere(*file)).count() as u64;
        let (missing, total) = (at_hand.iter().filter(|file| file.is_none()).count() as u64, files.len() as u64);
        if elsewhere > 0 {
            notices.push(Notice::FilesElsewhere(elsewhere));
        } else if 0 < missing && missing < total {
            notices.push(Notice::FilesMissing { missing, total });
        }
        let has_deleted_flag = (0..files.len()).any(|file| snapshot.has_deletions(file));
        let name = snapshot.name.clone().unwrap_or_else(|| last_name(&log.root));
        Ok(Table {
            schema: Rc::new(Schema { table_name: name.clone(), has_deleted_flag, ..Schema::clone(&snapshot.schema) }),
            name,
            notices,
            files,
            format: Format::Delta { log, snapshot: snapshot.into(), at_hand },
            source,
            footers: BTreeMap::new(),
            zone: TimeZone::UTC,
        })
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
            Format::Delta { snapshot, .. } => snapshot.path(file),
        }
    }

    fn locate(&self, file: usize) -> Option<FileId> {
        match &self.format {
            Format::Parquet(folder) => Some(folder.footers[file].file),
            Format::Delta { at_hand, .. } => at_hand[file],
        }
    }

    pub fn is_at_hand(&self, file: usize) -> bool {
        self.locate(file).is_some()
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

    /// Those of `files` that are at hand, and whose footers have not been read.
    pub fn unopened(&self, files: impl Iterator<Item = usize>) -> Vec<usize> {
        files.filter(|file| self.is_at_hand(*file) && !self.footers.contains_key(file)).collect()
    }

    pub async fn load_footers(&mut self, files: impl Iterator<Item = usize>, job: &dyn Job) -> Result<(), Problem> {
        let unopened = self.unopened(files);
        let located: Vec<FileId> = unopened.iter().filter_map(|file| self.locate(*file)).collect();
        let footers = parquet::read_footers(&self.source, &located, job).await?;
        self.footers.extend(unopened.into_iter().zip(footers.into_iter().map(|footer| footer.map(Rc::new))));
        Ok(())
    }

    pub fn footer(&self, file: usize) -> Result<&Rc<Footer>, FileFault> {
        self.footers.get(&file).ok_or(FileFault::Absent)?.as_ref().map_err(Clone::clone)
    }

    /// Known once every footer has been read.
    pub fn row_group_count(&self) -> Option<u64> {
        (0..self.files.len()).map(|file| Some(self.footer(file).ok()?.metadata.num_row_groups() as u64)).sum()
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
                let narrowed =
                    |group: Readings<'static>| Readings { proven: group.proven.within(whole.clone()), ..group };
                footer.group_bounds(&self.schema[column]).map(narrowed).collect()
            };
            groups.columns.insert(column, bounds);
        }
        Ok(groups)
    }
}
