//! The requests that change which tables are open. One that fails, or is cancelled, changes nothing.

use std::cell::Cell;

use super::catalog::{Catalog, CatalogEntry};
use super::context::Context;
use super::open_table::OpenTable;
use crate::formats::{Table, TableSource, discover};
use crate::model::{Error, Job, Task};
use crate::protocol::{Lakehouse, LakehouseTable, Report, TableId, TableSize, TableSummary};
use crate::samples::{Playground, Recipe};
use crate::storage::Source;

pub struct CatalogLoader<'a> {
    pub catalog: &'a mut Catalog,
    /// Ids are never used twice, so a request cannot reach a table that was opened after it was made.
    pub last_id: &'a Cell<u32>,
    pub context: Context<'a>,
}

/// Gives the job a last chance to be cancelled before the catalog changes.
async fn confirm(job: &dyn Job) -> Result<(), Error> {
    job.pause(Task::Listing.at(0, 0)).await
}

impl CatalogLoader<'_> {
    fn new_entry(&self, source: TableSource, asks_first: bool) -> CatalogEntry {
        self.last_id.set(self.last_id.get() + 1);
        CatalogEntry { id: TableId(self.last_id.get()), source, version: None, asks_first, open: None, metadata: None }
    }

    /// One table opens at `version`. Several open as a lakehouse.
    pub async fn files(&mut self, files: &Source, version: Option<u64>, asks_first: bool) -> Result<Report, Error> {
        match <[_; 1]>::try_from(discover(files, self.context.job).await?) {
            Ok([only]) => self.only(CatalogEntry { version, ..self.new_entry(only, asks_first) }, None).await,
            Err(several) => self.lakehouse(several, asks_first).await,
        }
    }

    async fn only(&mut self, entry: CatalogEntry, playground: Option<Playground>) -> Result<Report, Error> {
        let open = OpenTable::new(entry.id, entry.load(entry.version, self.context.job).await?, playground);
        confirm(self.context.job).await?;
        let summary = open.summary();
        *self.catalog = Catalog::with_budget(self.catalog.budget_bytes);
        self.catalog.add(CatalogEntry { open: Some(open), ..entry });
        Ok(Report::Opened(summary.into()))
    }

    /// Opens several tables. One that fails to open is listed with its error, and does not affect the others.
    async fn lakehouse(&mut self, sources: Vec<TableSource>, asks_first: bool) -> Result<Report, Error> {
        let (mut catalog, mut tables) = (Catalog::with_budget(self.catalog.budget_bytes), Vec::new());
        for source in sources {
            let entry = self.new_entry(source, asks_first);
            let loaded = entry.load(None, self.context.job).await;
            confirm(self.context.job).await?;
            let size = |table: &Table| TableSize {
                format: table.schema.format,
                certainty: table.schema.certainty_of_totals(),
                files: table.files.len() as u64,
                bytes: table.files.total_bytes(),
                rows: table.files.total_rows(),
            };
            let size = loaded.as_ref().map(size).map_err(Clone::clone);
            tables.push(LakehouseTable { id: entry.id, name: entry.source.name.clone(), size });
            catalog.add(CatalogEntry { open: loaded.ok().map(|table| OpenTable::new(entry.id, table, None)), ..entry });
        }
        *self.catalog = catalog;
        Ok(Report::Lakehouse(Lakehouse { tables }.into()))
    }

    /// Adds `files` to the table in use if it lacks them. Otherwise they replace what is open.
    pub async fn add_or_open(&mut self, files: &Source, version: Option<u64>) -> Result<Report, Error> {
        let Context { table, job, .. } = self.context;
        if let Ok(entry) = self.catalog.entry(table)
            && let Some(open) = entry.open.as_ref().filter(|open| open.playground.is_none())
            && let Some((source, table)) = entry.source.with_data_files(&open.table, files, job).await?
        {
            confirm(job).await?;
            (entry.source, entry.asks_first) = (source, true);
            let open = OpenTable::new(entry.id, entry.guarded(table), None);
            return Ok(Report::Opened(TableSummary { is_extended: true, ..entry.open.insert(open).summary() }.into()));
        }
        self.files(files, version, true).await
    }

    pub async fn sample(&mut self, recipe: Recipe) -> Result<Report, Error> {
        let Context { job, now, .. } = self.context;
        let earlier = self.catalog.loaded().find_map(|open| open.playground.as_ref());
        let made = Playground::make(recipe, earlier, job).await?;
        let files = made.files(now).into_iter().map(|(path, bytes, at)| (path, bytes, Some(at)));
        let source = discover(&Source::in_memory_with_times(files), job).await?.pop().ok_or(Error::NoTableFound)?;
        self.only(self.new_entry(source, false), Some(made)).await
    }

    /// Opens one table of the catalog at `version`, or else at its newest.
    pub async fn table(&mut self, version: Option<u64>) -> Result<Report, Error> {
        let Context { table, job, .. } = self.context;
        let entry = self.catalog.entry(table)?;
        let table = match (&entry.open, version) {
            (Some(open), None) if entry.version.is_none() => return Ok(Report::Opened(open.summary().into())),
            (Some(open), Some(version)) => open.table.at(version, job).await?,
            _ => entry.load(version, job).await?,
        };
        confirm(job).await?;
        // The history is that of the whole log, so it holds at any version.
        let (maintenance, playground) =
            entry.open.take().map(|open| (open.maintenance, open.playground)).unwrap_or_default();
        entry.version = version;
        let open = entry.open.insert(OpenTable { maintenance, ..OpenTable::new(entry.id, table, playground) });
        Ok(Report::Opened(open.summary().into()))
    }

    /// The user has agreed to the reading of large data files.
    pub async fn data_files(&mut self) -> Result<Report, Error> {
        self.catalog.entry(self.context.table)?.asks_first = false;
        let open = self.catalog.table(self.context.table, self.context.job).await?;
        open.table.is_withheld = false;
        open.forget_answers();
        Ok(Report::Opened(open.summary().into()))
    }
}
