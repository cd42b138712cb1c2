//! Runs and caches every scan of a query, for the views, the CSV and `skipmap.scan` alike.

use super::context::Context;
use super::scan_result::ScanResult;
use super::time_travel::EarlierVersions;
use crate::formats::Table;
use crate::model::{Certainty, Error};
use crate::platform::QueryEngine;
use crate::protocol::{Focus, Query};
use crate::skipping::{Scan, ScanUnion, Totals, Verified};
use crate::sql::{Caveat, Statement};

/// A query's scans, kept for the requests that follow it.
pub struct StatementResult {
    query: Query,
    pub statement: Statement,
    pub versions: EarlierVersions,
    /// Never empty: a statement that does not read the table gets a scan of no file.
    pub scans: Vec<ScanResult>,
    pub reads_table: bool,
}

impl StatementResult {
    /// Returns the result for `query`, reusing as much of `latest` as still applies.
    pub async fn to<'a>(
        query: &Query,
        latest: &'a mut Option<StatementResult>,
        table: &mut Table,
        context: Context<'_>,
    ) -> Result<&'a mut StatementResult, Error> {
        let is_same = |kept: &mut StatementResult| {
            kept.query == Query { engine: kept.query.engine, verify: kept.query.verify, ..query.clone() }
        };
        let result = match latest.take_if(is_same) {
            Some(result) => result,
            None => {
                StatementResult::run(query, latest.take().map(|it| it.versions).unwrap_or_default(), table, context)
                    .await?
            }
        };
        let result = latest.insert(result);
        for scan in &mut result.scans {
            let table = result.versions.table_mut(scan.time_travel, table);
            scan.choose(query.engine, query.verify, table, context.job).await?;
        }
        Ok(result)
    }

    /// The scan that `focus` selects, and the version of the table that it reads.
    pub async fn focused<'a>(
        query: &Query,
        focus: &Focus,
        latest: &'a mut Option<StatementResult>,
        table: &'a mut Table,
        context: Context<'_>,
    ) -> Result<(&'a mut ScanResult, &'a mut Table), Error> {
        let result = StatementResult::to(query, latest, table, context).await?;
        let index = result.position(focus);
        let scan = &mut result.scans[index];
        let table = result.versions.table_mut(scan.time_travel, table);
        Ok((scan, table))
    }

    pub fn position(&self, focus: &Focus) -> usize {
        focus.scan.min(self.scans.len() - 1)
    }

    async fn run(
        query: &Query,
        mut versions: EarlierVersions,
        table: &mut Table,
        context: Context<'_>,
    ) -> Result<StatementResult, Error> {
        let mut statement = versions.parse(&query.predicate, &query.settings, table, context).await?;
        let reads_table = !statement.own_scans().is_empty();
        if !reads_table {
            statement.add_empty_scan(&context.session(&query.settings)?);
        }
        let mut scans = Vec::new();
        for index in statement.own_scans() {
            let table = versions.table_mut(statement.scans[index].time_travel, table);
            scans.push(ScanResult::run(index, &statement.scans[index], query, table, context.job).await?);
        }
        Ok(StatementResult { query: query.clone(), statement, versions, scans, reads_table })
    }

    pub fn table<'a>(&'a self, scan: &ScanResult, open: &'a Table) -> &'a Table {
        self.versions.table(scan.time_travel, open)
    }

    /// The union of the scans that `pick` gives.
    pub fn union<'a>(&'a self, open: &'a Table, pick: impl Fn(&'a ScanResult) -> &'a Scan) -> ScanUnion<'a> {
        ScanUnion::of(&Vec::from_iter(self.scans.iter().map(|scan| (pick(scan), self.table(scan, open)))))
    }

    pub fn totals<'a>(&'a self, open: &'a Table, pick: impl Fn(&'a ScanResult) -> &'a Scan) -> Totals {
        let union = (self.scans.len() > 1).then(|| self.union(open, &pick).totals()).flatten();
        let mut totals = union.unwrap_or_else(|| pick(&self.scans[0]).totals(self.table(&self.scans[0], open)));
        totals.bytes.read = totals.bytes.read.weakened(self.reuse_certainty());
        totals
    }

    pub fn reuse_certainty(&self) -> Certainty {
        Caveat::weakest(&self.reuse())
    }

    /// Spark may run two scans as one if they have the same filters.
    fn reuse(&self) -> Option<Caveat> {
        let run = Vec::from_iter(
            self.scans.iter().filter(|scan| !scan.spark.dropped).map(|scan| (&scan.spark.pushdown, scan.time_travel)),
        );
        (1..run.len()).any(|index| run[..index].contains(&run[index])).then_some(Caveat::ScanReused)
    }

    pub fn caveats(&self) -> Vec<Caveat> {
        let mut all: Vec<Caveat> = Vec::new();
        for caveat in self.scans.iter().flat_map(|scan| scan.scan().caveats.iter().cloned()).chain(self.reuse()) {
            all.extend(Some(caveat).filter(|caveat| !all.contains(caveat)));
        }
        all
    }

    /// The counts are sums over the scans.
    pub fn verified(&self, open: &Table) -> Option<Verified> {
        let each = self.scans.iter().map(|scan| Some(scan.matches.as_ref()?.summary(self.table(scan, open))));
        each.collect::<Option<Vec<_>>>()?.into_iter().reduce(Verified::and)
    }

    pub fn engine(&self) -> QueryEngine {
        self.scans[0].engine
    }
}
