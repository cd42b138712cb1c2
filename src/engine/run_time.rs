//! Answers what depends on the rows of a statement's tables: dynamic pruning, and the files that DML rewrites.

use super::catalog::CatalogEntry;
use super::context::Context;
use super::dynamic_pruning::DynamicOutcome;
use super::statement_result::StatementResult;
use super::statement_rows::StatementTables;
use crate::formats::Table;
use crate::model::Error;
use crate::protocol::{DynamicReads, RunTime};
use crate::skipping::ScanUnion;

impl StatementResult {
    /// The joins of Fabric's SQL endpoint are not Spark's, and it takes no DML.
    pub fn has_run_time(&self) -> bool {
        let has_filters = self.scans.iter().any(|scan| !self.statement.scans[scan.index].dynamic_filters.is_empty());
        !self.statement.is_t_sql && (has_filters || !self.statement.writes.is_empty())
    }

    pub async fn run_time(
        &mut self,
        own: &mut Table,
        others: &mut [CatalogEntry],
        lists_paths: bool,
        context: Context<'_>,
    ) -> Result<RunTime, Error> {
        if !self.has_run_time() {
            return Ok(RunTime::default());
        }
        let StatementResult { statement, versions, scans, .. } = self;
        let is_interactive = scans[0].options.is_interactive;
        let mut tables = StatementTables { statement, own, versions, others, is_interactive, context };
        let (mut outcome, mut pruned, mut writes) = (DynamicOutcome::default(), Vec::new(), Vec::new());
        for scan in scans.iter() {
            pruned.push(tables.pruned(&statement.scans[scan.index], scan.scan(), &mut outcome).await?);
            for write in statement.writes.iter().filter(|write| write.target == scan.index) {
                writes.push(tables.write_cost(write, scan.scan(), scan.engine).await?);
            }
        }
        let with_tables = pruned.iter().zip(&self.scans).map(|(pruned, scan)| (pruned, self.table(scan, own)));
        let union = ScanUnion::of(&Vec::from_iter(with_tables));
        let dynamic = union.totals().filter(|_| !outcome.tables.is_empty()).map(|totals| DynamicReads {
            tables: outcome.tables,
            prunes_files: outcome.prunes_files,
            files: totals.files,
            bytes: totals.bytes.read.weakened(self.reuse_certainty()),
            paths: lists_paths.then(|| union.files_read().map(|(path, _)| path.into()).collect()),
        });
        Ok(RunTime { dynamic, not_pruned: outcome.not_pruned, writes })
    }
}
