//! Makes a [`Table`] of what was brought, of another version, or of more of its files.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::delta::{Log, Setup, Snapshot};
use super::discover::{Found, discover, split_name};
use super::export::Export;
use super::folder::Folder;
use super::table::{Format, Table};
use super::unpack::unpack;
use super::whereabouts::locate;
use crate::model::time::TimeZone;
use crate::model::{Job, LogFault, Notice, Problem, Schema, TableName, Zones};
use crate::source::{FileId, Source};

/// The user's answer to a problem that the same files had before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// One of the names that [`Problem::SeveralTables`] gave.
    pub table: Option<String>,
    /// The version that [`LogFault::Gap`] offered.
    pub version: Option<u64>,
}

fn last_name(path: &str) -> String {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().into()
}

impl Table {
    pub async fn open(source: Source, job: &dyn Job) -> Result<Table, Problem> {
        Table::open_among(source, &Choice::default(), job).await
    }

    pub async fn open_among(source: Source, choice: &Choice, job: &dyn Job) -> Result<Table, Problem> {
        let source = unpack(&source, job).await?;
        let (export, source) =
            Export::open(&source).await?.map_or((None, source), |(export, table)| (Some(Rc::new(export)), table));
        match discover(source.paths(), choice.table.as_deref())? {
            Found::Parquet { root, files } => {
                let folder = Folder::open(&source, &root, &files, job).await?;
                Ok(Table::of_folder(source, &root, folder))
            }
            Found::Delta { root, log } => {
                let log = Rc::new(Log::new(source.paths(), root, log));
                let last_whole = log.versions().last().map(|(_, last)| *last);
                let offer_the_last = |problem| match (problem, last_whole) {
                    (Problem::Log(LogFault::MissingCommit(missing)), Some(last_whole)) => {
                        LogFault::Gap { missing, last_whole }.into()
                    }
                    (problem, _) => problem,
                };
                let table = Table::of_log(source, choice.version.unwrap_or(log.newest()), log, job).await;
                Ok(table.map_err(offer_the_last)?.with_export(export))
            }
        }
    }

    pub async fn at(&self, version: u64, job: &dyn Job) -> Result<Table, Problem> {
        let Format::Delta { log, .. } = &self.format else { return Err(Problem::NotDelta) };
        let mut table = Table {
            is_withheld: self.is_withheld,
            has_latest_whole: self.has_latest_whole,
            ..Table::of_log(self.source.clone(), version, log.clone(), job).await?.with_export(self.export.clone())
        };
        let total = table.files.len() as u64;
        let missing = (0..table.files.len()).filter(|file| !table.is_listed(*file)).count() as u64;
        if self.has_latest_whole
            && missing > 0
            && !table.notices.iter().any(|it| matches!(it, Notice::FilesElsewhere(_)))
        {
            table.notices.retain(|notice| !matches!(notice, Notice::FilesMissing { .. }));
            table.notices.insert(0, Notice::VersionBroken { version, missing, total });
        }
        Ok(table)
    }

    /// This table with the data files that it lacks, if `more` holds some of them and no log.
    pub async fn with_data_files(&self, more: &Source, job: &dyn Job) -> Result<Option<Table>, Problem> {
        let Format::Delta { log, snapshot, at_hand } = &self.format else { return Ok(None) };
        let lacking: Vec<usize> = (0..at_hand.len()).filter(|file| at_hand[*file].is_none()).collect();
        if lacking.is_empty() || self.export.is_some() {
            return Ok(None);
        }
        let more = unpack(more, job).await?;
        let Ok(Found::Parquet { root, .. }) = discover(more.paths(), None) else { return Ok(None) };
        let found = locate(lacking.iter().map(|file| (snapshot.path(*file), self.files.bytes[*file])), &more, &root);
        let in_place = |(file, found): (&usize, Option<FileId>)| {
            Some((
                found.filter(|found| more.size(*found) == self.files.bytes[*file])?,
                format!("{}{}", log.root, snapshot.path(*file)),
            ))
        };
        let mut added: Vec<(FileId, String)> = lacking.iter().zip(found).filter_map(in_place).collect();
        if added.is_empty() {
            return Ok(None);
        }
        let names = more.paths().iter().map(|path| split_name(path).1).enumerate();
        let vectors = names.filter(|(_, name)| name.starts_with("deletion_vector_"));
        added.extend(vectors.map(|(file, name)| (file, format!("{}{name}", log.folder))));
        let own = self.source.paths().iter().cloned().enumerate().collect();
        let source = Source::combined(vec![(self.source.clone(), own), (more, added)]);
        Table::of_log(source, snapshot.facts.version, log.clone(), job).await.map(Some)
    }

    fn with_export(mut self, export: Option<Rc<Export>>) -> Table {
        if let Some(name) = export.as_ref().and_then(|export| export.table_name.clone()) {
            Rc::make_mut(&mut self.schema).table_name = name;
        }
        if let (Format::Delta { snapshot, .. }, true) =
            (&mut self.format, export.as_ref().is_some_and(|it| it.facts.by_name))
        {
            // The cell made this log up. Its protocol and properties are not the table's.
            snapshot.setup = Setup::unknown();
        }
        Table { export, ..self }
    }

    fn of_folder(source: Source, root: &str, folder: Folder) -> Table {
        let name = last_name(if let [only] = &folder.paths[..] { only } else { root });
        // A lone file that Spark wrote is named by an id, and its folder by the table.
        let folder_name =
            if TableName::of_folder(&name).is_known() || root.is_empty() { name.clone() } else { last_name(root) };
        Table {
            schema: Rc::new(Schema {
                table_name: TableName::of_folder(&folder_name),
                folder_name,
                ..folder.schema.clone()
            }),
            name,
            notices: folder.notices.clone(),
            files: Zones {
                rows: folder.footers.iter().map(|footer| Some(footer.rows())).collect(),
                bytes: folder.footers.iter().map(|footer| footer.size).collect(),
                ..Zones::default()
            },
            footers: folder.footers.iter().cloned().map(Ok).enumerate().collect(),
            format: Format::Parquet(folder),
            has_latest_whole: true,
            is_withheld: false,
            export: None,
            source,
            zone: TimeZone::UTC,
        }
    }

    async fn of_log(source: Source, version: u64, log: Rc<Log>, job: &dyn Job) -> Result<Table, Problem> {
        let (snapshot, files, mut notices) = Snapshot::load(&source, &log, version, job).await?;
        let has_data = source.paths().iter().any(|path| !path.starts_with(&log.folder)) || log.folder == log.root;
        let at_hand = if !has_data {
            vec![None; files.len()]
        } else {
            locate((0..files.len()).map(|file| (snapshot.path(file), files.bytes[file])), &source, &log.root)
        };
        let elsewhere =
            (0..files.len()).filter(|file| at_hand[*file].is_none() && snapshot.is_elsewhere(*file)).count() as u64;
        let (missing, total) = (at_hand.iter().filter(|file| file.is_none()).count() as u64, files.len() as u64);
        if elsewhere > 0 {
            notices.push(Notice::FilesElsewhere(elsewhere));
        } else if 0 < missing && missing < total {
            notices.push(Notice::FilesMissing { missing, total });
        }
        let has_deleted_flag = (0..files.len()).any(|file| snapshot.has_deletions(file));
        // A log that was renamed stands for its own folder, and says nothing of the table's name.
        let folder_name = if log.root == log.folder { String::new() } else { last_name(&log.root) };
        let logged_name = snapshot.name.as_deref().and_then(TableName::parse).filter(TableName::is_known);
        let table_name = logged_name.unwrap_or_else(|| TableName::of_folder(&folder_name));
        let name = snapshot.name.clone().unwrap_or_else(|| last_name(&log.root));
        notices.extend(log.first_gap_after(version).map(|missing| Notice::LogGap { missing, newest: log.newest() }));
        Ok(Table {
            schema: Rc::new(Schema { table_name, folder_name, has_deleted_flag, ..Schema::clone(&snapshot.schema) }),
            name,
            notices,
            files,
            has_latest_whole: version == log.newest() && missing == 0 && total > 0,
            format: Format::Delta { log, snapshot: snapshot.into(), at_hand },
            is_withheld: false,
            export: None,
            source,
            footers: BTreeMap::new(),
            zone: TimeZone::UTC,
        })
    }
}
