//! Implements [`TableFormat`] for Delta tables.

use std::rc::Rc;

use futures::FutureExt;
use roaring::RoaringTreemap;

use super::by_name;
use super::commit_info;
use super::configuration::TableConfiguration;
use super::history::LogHistory;
use super::listing::Log;
use super::matching::locate;
use super::snapshot::Snapshot;
use crate::formats::contract::{FileLocation, LoadedTable, Loading, LoggedCommit, TableFormat, VersionAsOf, Versions};
use crate::formats::footer_cache::FooterCache;
use crate::formats::paths::{dropped_folder, is_data, last_name, split_name};
use crate::formats::table::Table;
use crate::model::time::TimeZone;
use crate::model::{ColumnBounds, ColumnId, Error, Job, LogError, Notice, Schema, TableName};
use crate::storage::{FileId, Source};

pub struct DeltaTable {
    source: Source,
    log: Rc<Log>,
    snapshot: Snapshot,
    listed: Vec<Option<FileId>>,
    /// Every file of the latest version is listed, so this is the table's whole folder and not a part of it.
    is_folder_whole: bool,
}

impl DeltaTable {
    /// `is_synthetic` marks the log that an export by name generates, whose protocol and properties are not the table's.
    pub async fn open(
        source: &Source,
        root: &str,
        log_folder: &str,
        version: Option<u64>,
        is_synthetic: bool,
        job: &dyn Job,
    ) -> Result<LoadedTable, Error> {
        let log = Rc::new(Log { is_synthetic, ..Log::new(source, root.into(), log_folder.into()) });
        let loaded = DeltaTable::load(source.clone(), log.clone(), version.unwrap_or(log.newest()), false, job).await;
        loaded.map_err(|error| match (error, log.versions().last()) {
            (Error::Log(LogError::MissingCommit(missing)), Some(&(_, last_whole))) => {
                LogError::Gap { missing, last_whole }.into()
            }
            (error, _) => error,
        })
    }

    async fn load(
        mut source: Source,
        log: Rc<Log>,
        version: u64,
        is_folder_whole: bool,
        job: &dyn Job,
    ) -> Result<LoadedTable, Error> {
        let (mut snapshot, files, mut notices) = Snapshot::load(&source, &log, version, job).await?;
        if log.is_synthetic {
            snapshot.configuration = TableConfiguration::unknown();
        }
        if let Some(store) = source.unlisted() {
            by_name::assume_files(store, &snapshot, &files, &log.root);
            notices.insert(0, Notice::Unlisted(log.newest()));
            source = store.known();
        }
        let all = || 0..files.len();
        let has_data = log.folder == log.root || source.paths().iter().any(|path| !path.starts_with(&log.folder));
        let listed = match has_data {
            true => {
                locate(&Vec::from_iter(all().map(|file| (snapshot.path(file), files.bytes[file]))), &source, &log.root)
            }
            false => vec![None; files.len()],
        };
        let elsewhere = all().filter(|file| listed[*file].is_none() && snapshot.is_elsewhere(*file)).count() as u64;
        let (missing, total) = (listed.iter().filter(|file| file.is_none()).count() as u64, files.len() as u64);
        if elsewhere > 0 {
            notices.push(Notice::FilesElsewhere(elsewhere));
        } else if is_folder_whole && missing > 0 {
            notices.insert(0, Notice::VersionBroken { version, missing, total });
        } else if 0 < missing && missing < total {
            notices.push(Notice::FilesMissing { missing, total });
        }
        notices.extend(log.first_gap_after(version).map(|missing| Notice::LogGap { missing, newest: log.newest() }));
        // A renamed log folder is its own root, and its name says nothing of the table's name.
        let folder_name = if log.root == log.folder { "" } else { last_name(&log.root) };
        let logged_name = snapshot.name.as_deref().and_then(TableName::parse).filter(TableName::is_known);
        let schema = Schema {
            table_name: logged_name.unwrap_or_else(|| TableName::of_folder(folder_name)),
            folder_name: folder_name.into(),
            has_deleted_flag: all().any(|file| snapshot.deleted_count(file).is_some()),
            ..Schema::clone(&snapshot.schema)
        };
        let name = snapshot.name.clone().unwrap_or_else(|| last_name(&log.root).into());
        let is_folder_whole = is_folder_whole || (version == log.newest() && missing == 0 && total > 0);
        let format = Box::new(DeltaTable { source: source.clone(), log, snapshot, listed, is_folder_whole });
        Ok(LoadedTable { name, schema, files, footers: FooterCache::new(job), notices, source, format })
    }

    async fn with_files_of(&self, more: Source, sizes: &[u64], job: &dyn Job) -> Result<Option<LoadedTable>, Error> {
        let lacking = (0..self.listed.len()).filter(|file| self.listed[*file].is_none());
        let lacking = Vec::from_iter(lacking.map(|file| (self.snapshot.path(file), sizes[file])));
        let in_place = |(&(path, size), found): (&(&str, u64), Option<FileId>)| {
            Some((found.filter(|found| more.size(*found) == size)?, format!("{}{path}", self.log.root)))
        };
        let found = locate(&lacking, &more, dropped_folder(more.paths()));
        let mut added: Vec<(FileId, String)> = lacking.iter().zip(found).filter_map(in_place).collect();
        if added.is_empty() {
            return Ok(None);
        }
        let names = more.paths().iter().map(|path| split_name(path).1).enumerate();
        let vectors = names.filter(|(_, name)| name.starts_with("deletion_vector_"));
        added.extend(vectors.map(|(file, name)| (file, format!("{}{name}", self.log.folder))));
        let own = self.source.paths().iter().cloned().enumerate().collect();
        let source = Source::combined(vec![(self.source.clone(), own), (more, added)]);
        DeltaTable::load(source, self.log.clone(), self.snapshot.versions.current, false, job).await.map(Some)
    }
}

impl TableFormat for DeltaTable {
    fn path(&self, file: usize) -> &str {
        let on_disk = self.listed[file].and_then(|file| self.source.paths()[file].strip_prefix(&self.log.root));
        on_disk.unwrap_or_else(|| self.snapshot.path(file))
    }

    fn location(&self, file: usize) -> FileLocation {
        match self.listed[file] {
            Some(listed) => FileLocation::Listed(listed),
            None if self.snapshot.is_elsewhere(file) => FileLocation::Elsewhere,
            None => FileLocation::Missing,
        }
    }

    fn bounds<'a>(
        &'a self,
        columns: &'a [ColumnId],
        only: Option<&'a [usize]>,
        zone: &'a TimeZone,
        job: &'a dyn Job,
    ) -> Loading<'a, Vec<ColumnBounds>> {
        let narrowed = only.map(|files| self.snapshot.narrowed(files));
        async move { narrowed.as_ref().unwrap_or(&self.snapshot).bounds(&self.source, columns, zone, job).await }
            .boxed_local()
    }

    fn lists_data_files(&self) -> bool {
        let is_beside_log =
            |(file, path): &(FileId, &str)| is_data(path) && !self.source.paths()[*file].starts_with(&self.log.folder);
        self.is_folder_whole || self.source.below(&self.log.root).iter().any(is_beside_log)
    }

    fn written_at(&self, file: usize) -> Option<i64> {
        self.snapshot.written_at[file]
    }

    fn deleted_count(&self, file: usize) -> Option<u64> {
        self.snapshot.deleted_count(file)
    }

    fn deleted_rows(&self, file: usize) -> Loading<'_, RoaringTreemap> {
        self.snapshot.deleted_rows(&self.source, &self.log, file).boxed_local()
    }

    fn properties(&self) -> Vec<(String, String)> {
        self.snapshot.configuration.pairs()
    }

    fn versions(&self) -> Option<&Versions> {
        Some(&self.snapshot.versions)
    }

    fn commits<'a>(&'a self, job: &'a dyn Job) -> Loading<'a, Vec<LoggedCommit>> {
        commit_info::read(&self.source, &self.log, job).boxed_local()
    }

    fn at<'a>(&'a self, version: VersionAsOf, job: &'a dyn Job) -> Loading<'a, LoadedTable> {
        DeltaTable::load(self.source.clone(), self.log.clone(), version.number, self.is_folder_whole, job).boxed_local()
    }

    fn with_data_files<'a>(
        &'a self,
        more: Source,
        sizes: &'a [u64],
        job: &'a dyn Job,
    ) -> Loading<'a, Option<LoadedTable>> {
        self.with_files_of(more, sizes, job).boxed_local()
    }
}

/// What Delta maintenance and commands need beyond [`TableFormat`].
impl Table {
    /// `None` for another format, and for an export by name.
    pub fn delta_configuration(&self) -> Option<&TableConfiguration> {
        Some(&self.format_as::<DeltaTable>()?.snapshot.configuration).filter(|configuration| !configuration.is_unknown)
    }

    /// The whole log, whichever version is open.
    pub async fn delta_history(&self, job: &dyn Job) -> Result<LogHistory, Error> {
        let DeltaTable { log, snapshot, .. } = self.format_as().ok_or(Error::NotDelta)?;
        if snapshot.versions.current == log.newest() {
            LogHistory::read(self, log, &snapshot.configuration, job).await
        } else {
            Box::pin(self.at(log.newest(), job).await?.delta_history(job)).await
        }
    }
}
