//! What a table format must provide. [`Table`](super::Table) builds everything else on it.

use std::any::Any;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, ready};
use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};

use super::parquet::Footer;
use crate::model::time::TimeZone;
use crate::model::{ColumnBounds, ColumnId, ContainerStats, Error, FileError, Job, Notice, Schema};
use crate::storage::{FileId, Source};

pub type Loading<'a, T> = LocalBoxFuture<'a, Result<T, Error>>;

/// Where a table's data file is among the files that the user opened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileLocation {
    Listed(FileId),
    /// The file belongs in the table's folder, but is not there.
    Missing,
    /// The file has an absolute URI, as the files of a shallow clone do.
    Elsewhere,
}

impl FileLocation {
    pub fn listed(self) -> Option<FileId> {
        if let FileLocation::Listed(file) = self { Some(file) } else { None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Versions {
    /// The version that is open.
    pub current: u64,
    /// Every version that can be opened, as ranges from first to last.
    pub available: Vec<(u64, u64)>,
    /// The commit that made the current version.
    pub commit: Commit,
}

impl Versions {
    pub fn is_latest(&self) -> bool {
        self.available.last().is_some_and(|(_, last)| *last == self.current)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub operation: Option<String>,
    /// In epoch milliseconds, as the commit records it. A file's modification time does not survive a download.
    pub time: Option<i64>,
    /// The program that wrote it, such as `Apache-Spark/4.0.1 Delta-Lake/4.0.0`.
    pub engine: Option<String>,
}

/// A table at one version, as its format has just read it.
pub struct LoadedTable {
    pub name: String,
    pub schema: Schema,
    /// The rows and bytes of each live file. Bounds are loaded later, column by column.
    pub files: ContainerStats,
    /// The footers that had to be read to open the table.
    pub footers: BTreeMap<usize, Result<Rc<Footer>, FileError>>,
    pub notices: Vec<Notice>,
    pub source: Source,
    pub format: Box<dyn TableFormat>,
}

/// Files are numbered from 0, as in [`LoadedTable::files`]. The defaults describe a format with no log.
pub trait TableFormat: Any {
    /// The file's path, relative to the table's root and spelled as on disk.
    fn path(&self, file: usize) -> &str;

    fn location(&self, file: usize) -> FileLocation;

    /// The bounds of each of `columns`, for every file or for the ascending list `only`. A partition column's bounds
    /// are its value, read in the time zone `zone`. A bound that may be wrong must be widened or left out.
    fn bounds<'a>(
        &'a self,
        columns: &'a [ColumnId],
        only: Option<&'a [usize]>,
        zone: &'a TimeZone,
        job: &'a dyn Job,
    ) -> Loading<'a, Vec<ColumnBounds>>;

    /// Whether the user opened the table's folder, so that a missing data file says something about the table.
    fn lists_data_files(&self) -> bool {
        true
    }

    /// When the file was written, in epoch milliseconds.
    fn written_at(&self, _file: usize) -> Option<i64> {
        None
    }

    /// How many of a file's rows are marked as deleted. `None` if it has no such marks.
    fn deleted_count(&self, _file: usize) -> Option<u64> {
        None
    }

    /// The positions of the file's deleted rows.
    fn deleted_rows(&self, _file: usize) -> Loading<'_, RoaringTreemap> {
        ready(Ok(RoaringTreemap::new())).boxed_local()
    }

    /// The table's settings, under the names that its format gives them.
    fn properties(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    fn versions(&self) -> Option<&Versions> {
        None
    }

    fn at<'a>(&'a self, _version: u64, _job: &'a dyn Job) -> Loading<'a, LoadedTable> {
        ready(Err(Error::NotDelta)).boxed_local()
    }

    /// Reloads this version with the missing data files that `more` holds, if any. `sizes` has each live file's size.
    fn with_data_files<'a>(
        &'a self,
        _more: Source,
        _sizes: &'a [u64],
        _job: &'a dyn Job,
    ) -> Loading<'a, Option<LoadedTable>> {
        ready(Ok(None)).boxed_local()
    }
}
