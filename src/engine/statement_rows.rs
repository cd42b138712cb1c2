//! Reads the rows of any open table for a plan that must be run: a filtered dimension, or the source of a `MERGE`.

use std::collections::BTreeMap;

use super::catalog::CatalogEntry;
use super::context::Context;
use super::time_travel::EarlierVersions;
use crate::formats::{FileSlice, Rows, Table};
use crate::model::{Error, shortened, unless_cancelled};
use crate::platform::QueryEngine;
use crate::protocol::RunTimeObstacle;
use crate::skipping::{Depth, Scan, ScanOptions};
use crate::sql::{Caveat, Execution, OpenedAs, RowSet, Statement, TableScan, Unknown};

/// The most rows of one scan that are read without asking.
const MOST_INTERACTIVE_ROWS: u64 = 2_000_000;

/// The inner error is why there is no answer. The outer one ends the request.
pub type Obstructed<T> = Result<Result<T, RunTimeObstacle>, Error>;

pub fn as_obstacle<T>(result: Result<T, Error>) -> Obstructed<T> {
    Ok(unless_cancelled(result)?.map_err(RunTimeObstacle::Failed))
}

pub struct StatementTables<'a> {
    pub statement: &'a Statement,
    pub own: &'a mut Table,
    pub versions: &'a mut EarlierVersions,
    pub others: &'a mut [CatalogEntry],
    pub is_interactive: bool,
    pub context: Context<'a>,
}

impl StatementTables<'_> {
    pub async fn table(&mut self, scan: &TableScan) -> Result<&mut Table, Error> {
        let OpenedAs::Other(index) = scan.table else { return Ok(self.versions.table_mut(scan.time_travel, self.own)) };
        let id = self.context.other_tables().nth(index).map(|metadata| metadata.id);
        let entry = self.others.iter_mut().find(|entry| Some(entry.id) == id).ok_or(Error::TableClosed)?;
        Ok(&mut entry.loaded(self.context.job).await?.table)
    }

    /// The scan by partition values and the log's statistics alone.
    pub async fn files_of(&mut self, scan: &TableScan, engine: QueryEngine) -> Result<(Scan, &mut Table), Error> {
        let (job, options) = (self.context.job, ScanOptions { depth: Depth::Files, ..ScanOptions::default() });
        let table = self.table(scan).await?;
        let files = Scan::run(table, engine.plan(&scan.predicate, &table.schema), &options, job).await?;
        Ok((files, table))
    }

    /// Gives `visit` each batch of the rows that pass the scan's filters, with the index of its file.
    pub async fn read(
        &mut self,
        scan: &TableScan,
        attributes: &[usize],
        mut visit: impl FnMut(usize, RowSet) -> Result<(), Error>,
    ) -> Obstructed<()> {
        let (job, is_interactive, predicate) = (self.context.job, self.is_interactive, &scan.predicate);
        if predicate.caveats.iter().any(|caveat| matches!(caveat, Caveat::ChangedEarlier | Caveat::NotJudged(_))) {
            return Ok(Err(RunTimeObstacle::OtherStatement));
        }
        let (files, table) = self.files_of(scan, QueryEngine::Best).await?;
        let slices = Vec::from_iter(files.opened().map(FileSlice::whole));
        if slices.iter().any(|slice| !table.is_available(slice.file)) {
            return Ok(Err(RunTimeObstacle::NeedsTable(table.schema.table_name.sql())));
        }
        let rows = slices.iter().map(|slice| table.files.rows[slice.file].unwrap_or(0)).fold(0, u64::saturating_add);
        if is_interactive && rows > MOST_INTERACTIVE_ROWS {
            return Ok(Err(RunTimeObstacle::Deferred));
        }
        let (filter, zone) = (predicate.on_rows(&table.schema), &predicate.session.zone);
        let kept = Vec::from_iter(attributes.iter().map(|attribute| scan.column_of(*attribute)));
        let columns = indexmap::IndexSet::<usize>::from_iter(kept.iter().copied().chain(predicate.expr.columns()));
        let batch = |rows: &Rows| {
            let mut set = RowSet { attributes: attributes.to_vec(), rows: Vec::new() };
            for &row in rows.live {
                let passes = filter.truth(&|column| Ok(rows.value(column, row)), zone).map_err(|Unknown| {
                    let part = predicate.expr.opaque_part().unwrap_or(&predicate.conjuncts()[0]);
                    Error::CannotCompute(shortened(part.span.of(&predicate.text), 60))
                })?;
                if passes == Some(true) {
                    set.rows
                        .push(kept.iter().map(|column| rows.value(*column, row).map(|it| it.into_owned())).collect());
                }
            }
            visit(rows.file, set)
        };
        as_obstacle(table.read_slices(&slices, &Vec::from_iter(columns), zone, job, batch).await)
    }

    /// Reads each of `inputs` whole into `execution`.
    pub async fn load(&mut self, inputs: BTreeMap<usize, Vec<usize>>, execution: &mut Execution<'_>) -> Obstructed<()> {
        for (scan, attributes) in inputs {
            let mut all = RowSet { attributes: attributes.clone(), rows: Vec::new() };
            let add = |_, batch: RowSet| batch.rows.into_iter().try_for_each(|row| all.push(row));
            if let Err(obstacle) = self.read(&self.statement.scans[scan], &attributes, add).await? {
                return Ok(Err(obstacle));
            }
            execution.inputs.insert(scan, all.into());
        }
        Ok(Ok(()))
    }
}
