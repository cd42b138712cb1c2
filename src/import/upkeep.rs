//! What the history and the health of a table need from it.

use super::delta::Setup;
use super::delta::ledger::Ledger;
use super::discover::is_data;
use super::table::{Format, Table};
use crate::model::time::TimeZone;
use crate::model::{ColumnId, Job, Problem, Reading, Zones};

impl Table {
    /// The whole log, whichever version is open.
    pub async fn ledger(&self, job: &dyn Job) -> Result<Ledger, Problem> {
        let Format::Delta { log, snapshot, .. } = &self.format else { return Err(Problem::NotDelta) };
        if snapshot.facts.version == log.newest() {
            Ledger::read(self, log, &snapshot.setup, job).await
        } else {
            Box::pin(self.at(log.newest(), job).await?.ledger(job)).await
        }
    }

    pub fn setup(&self) -> Option<&Setup> {
        if let Format::Delta { snapshot, .. } = &self.format { Some(&snapshot.setup) } else { None }
    }

    /// How many of a file's rows a deletion vector hides.
    pub fn hidden_rows(&self, file: usize) -> u64 {
        if let Format::Delta { snapshot, .. } = &self.format { snapshot.deleted_count(file) } else { 0 }
    }

    /// Whether the log expects the file in the table's folder, and it is not there.
    pub fn lacks(&self, file: usize) -> bool {
        matches!(&self.format, Format::Delta { snapshot, at_hand, .. } if at_hand[file].is_none() && !snapshot.is_elsewhere(file))
    }

    /// Whether more than a log was brought, so that a file which is not there says something of the table.
    pub fn lists_data_files(&self) -> bool {
        let Format::Delta { log, .. } = &self.format else { return true };
        self.source
            .paths()
            .iter()
            .any(|path| path.strip_prefix(&log.root).is_some_and(is_data) && !path.starts_with(&log.folder))
            || self.has_latest_whole
    }

    /// Some of the files, in rising order, with the bounds of `columns`. The table keeps none of it.
    pub async fn some_files(&self, files: &[usize], columns: &[ColumnId], job: &dyn Job) -> Result<Zones, Problem> {
        let zone = TimeZone::UTC;
        let bounds = match &self.format {
            Format::Delta { snapshot, .. } => {
                snapshot.narrowed(files).bounds(&self.source, columns, &zone, job).await?
            }
            Format::Parquet(folder) => {
                let all = columns.iter().map(|column| folder.bounds(*column, &zone));
                all.map(|all| files.iter().map(|file| all.get(*file, Reading::Proven)).collect()).collect()
            }
        };
        Ok(Zones {
            rows: files.iter().map(|file| self.files.rows[*file]).collect(),
            bytes: files.iter().map(|file| self.files.bytes[*file]).collect(),
            columns: columns.iter().copied().zip(bounds).collect(),
        })
    }
}
