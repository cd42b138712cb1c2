//! An open table of any format, with the statistics and footers that have been loaded so far.

use std::any::Any;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::archive::Export;
use super::contract::{FileLocation, LoadedTable, LoggedCommit, Manifests, TableFormat, VersionAsOf, Versions};
use super::footer_cache::FooterCache;
use super::row_group_bounds::RowGroupBounds;
use super::table_names::FolderNames;
use crate::model::time::TimeZone;
use crate::model::{ContainerStats, Error, Job, Notice, Schema};
use crate::sql::TimeTravel;
use crate::storage::{FileId, Source};

/// Roughly what a file's path and counts take in memory, and what its bounds take for one column.
const BYTES_PER_FILE: u64 = 400;
const BYTES_PER_BOUND: u64 = 50;

/// What else the table's folder can be opened by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MetadataChoices {
    /// The names of its newest Iceberg metadata files.
    pub files: Vec<String>,
    pub has_delta_log: bool,
}

/// One version of a table. Its files are numbered from 0.
pub struct Table {
    pub name: String,
    pub schema: Rc<Schema>,
    pub notices: Vec<Notice>,
    /// A column's bounds are present only after [`Table::load_columns`].
    pub files: ContainerStats,
    /// The data files must not be read yet, and count as absent until then.
    pub is_withheld: bool,
    /// Set if the table came from the archive that the notebook cell exports.
    pub export: Option<Rc<Export>>,
    pub metadata_choices: MetadataChoices,
    pub(super) source: Source,
    pub(super) format: Box<dyn TableFormat>,
    pub(super) footers: FooterCache,
    pub(super) group_bounds: RowGroupBounds,
    /// The time zone in which partition values without an offset were read.
    pub(super) zone: TimeZone,
    folder_names: Option<FolderNames>,
    has_listed_files: bool,
}

impl Table {
    pub(super) fn new(loaded: LoadedTable, export: Option<Rc<Export>>, folder_names: Option<FolderNames>) -> Table {
        let LoadedTable { name, mut schema, files, footers, notices, source, format } = loaded;
        if let Some(names) = &folder_names {
            (schema.table_name, schema.lakehouse_name) =
                (names.or_logged(&schema.table_name), Some(names.in_statements.clone()));
        }
        if let Some(name) = export.as_ref().and_then(|export| export.table_name.clone()) {
            schema.table_name = name;
        }
        let (schema, zone) = (Rc::new(schema), TimeZone::UTC);
        Table {
            has_listed_files: (0..files.len()).any(|file| format.location(file).listed().is_some()),
            name,
            schema,
            notices,
            files,
            is_withheld: false,
            export,
            metadata_choices: MetadataChoices::default(),
            source,
            format,
            footers,
            group_bounds: RowGroupBounds::default(),
            zone,
            folder_names,
        }
    }

    pub async fn at(&self, version: u64, job: &dyn Job) -> Result<Table, Error> {
        self.as_of(version.into(), job).await
    }

    pub async fn as_of(&self, version: VersionAsOf, job: &dyn Job) -> Result<Table, Error> {
        let table = Table::new(self.format.at(version, job).await?, self.export.clone(), self.folder_names.clone());
        Ok(Table { is_withheld: self.is_withheld, metadata_choices: self.metadata_choices.clone(), ..table })
    }

    /// Downcasts the format, for maintenance and commands that need more than [`TableFormat`] gives.
    pub(super) fn format_as<F: TableFormat>(&self) -> Option<&F> {
        (&*self.format as &dyn Any).downcast_ref()
    }

    pub fn versions(&self) -> Option<&Versions> {
        self.format.versions()
    }

    pub fn version_as_of(&self, asked: TimeTravel) -> Option<VersionAsOf> {
        self.format.version_as_of(asked)
    }

    pub async fn logged_commits(&self, job: &dyn Job) -> Result<Vec<LoggedCommit>, Error> {
        self.format.commits(job).await
    }

    pub fn metadata_file(&self) -> Option<&str> {
        self.format.metadata_file()
    }

    pub fn manifests(&self) -> Option<&Manifests> {
        self.format.manifests()
    }

    pub fn properties(&self) -> Vec<(String, String)> {
        self.format.properties()
    }

    pub fn has_file_statistics(&self) -> bool {
        self.schema.format.has_file_statistics()
    }

    /// An export by name has bounds of some columns only, and none of the table's settings.
    pub fn is_exported_by_name(&self) -> bool {
        self.export.as_ref().is_some_and(|export| export.facts.by_name)
    }

    /// The size of the data files that came with a log, withheld or not.
    pub fn bytes_beside_log(&self) -> u64 {
        let has_unread_files = self.has_file_statistics() && self.export.is_none();
        let listed =
            (0..self.files.len()).filter(|file| has_unread_files && self.format.location(*file).listed().is_some());
        listed.map(|file| self.files.bytes[file]).fold(0, u64::saturating_add)
    }

    /// An estimate of the memory that closing the table would free.
    pub fn memory_bytes(&self) -> u64 {
        let footers = self.footers.memory_bytes() + self.group_bounds.count() as u64 * BYTES_PER_BOUND;
        self.files.len() as u64 * (BYTES_PER_FILE + self.files.columns.len() as u64 * BYTES_PER_BOUND) + footers
    }

    /// The time zone in which the loaded partition values were read.
    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The file's path from the table's root, as on disk.
    pub fn path(&self, file: usize) -> &str {
        self.format.path(file)
    }

    pub(super) fn listed_as(&self, file: usize) -> Option<FileId> {
        self.may_have_footers().then(|| self.format.location(file).listed())?
    }

    /// Whether the file belongs in the table's folder, and is not there.
    pub fn lacks(&self, file: usize) -> bool {
        self.format.location(file) == FileLocation::Missing
    }

    pub fn lists_data_files(&self) -> bool {
        self.format.lists_data_files()
    }

    pub fn is_available(&self, file: usize) -> bool {
        self.listed_as(file).is_some() && self.export.is_none()
    }

    /// Whether the file's footer can be read. An export holds the footers of some files, and the rows of none.
    pub fn has_footer(&self, file: usize) -> bool {
        let has_end = |listed| self.export.is_none() || self.source.readable_from(listed) < self.source.size(listed);
        self.listed_as(file).is_some_and(has_end)
    }

    /// `false` if no file's footer can be read, as with a log alone.
    pub fn may_have_footers(&self) -> bool {
        self.has_listed_files && !self.is_withheld
    }

    /// The export, if it holds a sample of the version that is open.
    pub fn sampled(&self) -> Option<&Rc<Export>> {
        let is_current = |export: &&Rc<Export>| {
            self.versions().is_some_and(|it| it.current == export.facts.version.unwrap_or(it.latest))
        };
        self.export.as_ref().filter(is_current).filter(|export| !export.columns.is_empty())
    }

    /// Whether some of the rows that the file's footer counts are deleted.
    pub fn has_deletions(&self, file: usize) -> bool {
        self.format.deleted_count(file).is_some()
    }

    pub fn deleted_rows(&self, file: usize) -> u64 {
        self.format.deleted_count(file).unwrap_or(0)
    }

    /// The files, in the order in which they were written.
    pub fn arrival_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.files.len()).collect();
        order.sort_by_cached_key(|file| (self.format.written_at(*file), self.format.path(*file)));
        order
    }

    /// Whether rows can be read, from the data files or from an export's sample.
    pub fn has_rows(&self) -> bool {
        self.sampled().is_some() || (0..self.files.len()).any(|file| self.is_available(file))
    }

    pub fn available_files(&self) -> usize {
        (0..self.files.len()).filter(|file| self.is_available(*file)).count()
    }
}
