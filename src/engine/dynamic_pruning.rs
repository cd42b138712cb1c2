//! Works out what a scan reads once a join has filtered it by the keys of the join's other side.

use std::collections::HashMap;

use super::statement_rows::{Obstructed, StatementTables, unless_cancelled};
use crate::model::{Error, Type};
use crate::platform::{QueryEngine, prunes_files_dynamically};
use crate::protocol::RunTimeObstacle;
use crate::pruning::Stage;
use crate::skipping::{Scan, ScanUnit};
use crate::sql::{Caveat, DynamicFilter, Execution, Expr, ExprKind, Predicate, SizeEstimate, TableScan, attributes_of};

/// What the joins of a statement did to its scans.
#[derive(Default)]
pub struct DynamicOutcome {
    pub tables: Vec<String>,
    pub prunes_files: bool,
    pub not_pruned: Vec<(String, RunTimeObstacle)>,
    /// The size of the files that each scan selects, as far as it was needed.
    scan_bytes: HashMap<usize, u64>,
}

impl StatementTables<'_> {
    /// `planned` with the files that its dynamic filters skip.
    pub async fn pruned(
        &mut self,
        scan: &TableScan,
        planned: &Scan,
        outcome: &mut DynamicOutcome,
    ) -> Result<Scan, Error> {
        let (mut pruned, mut is_settled) = (planned.clone(), true);
        for filter in &scan.dynamic_filters {
            let name = self.statement.tables_in(&filter.join.source.0);
            match self.files_left(scan, filter, &mut outcome.scan_bytes).await? {
                Ok(left) => {
                    let skipped = (0..left.files.len()).filter(|file| left.files[*file].is_some());
                    pruned = pruned.also_skipping(skipped.map(|file| ScanUnit { file, group: None }));
                    pruned.caveats.extend(left.caveats);
                    pruned.caveats.extend((!filter.is_on_partitions).then_some(Caveat::FromDocumentation));
                    outcome.prunes_files |= !filter.is_on_partitions;
                    outcome.tables.extend(Some(name).filter(|name| !outcome.tables.contains(name)));
                }
                Err(obstacle) => {
                    is_settled &= matches!(obstacle, RunTimeObstacle::NotBroadcast | RunTimeObstacle::TableTooSmall);
                    outcome.not_pruned.extend(Some((name, obstacle)).filter(|it| !outcome.not_pruned.contains(it)));
                }
            }
        }
        pruned.caveats.retain(|caveat| !is_settled || *caveat != Caveat::OtherTableFiltered);
        Ok(pruned)
    }

    /// The scan of the files that may hold one of the join's keys.
    async fn files_left(
        &mut self,
        scan: &TableScan,
        filter: &DynamicFilter,
        scan_bytes: &mut HashMap<usize, u64>,
    ) -> Obstructed<Scan> {
        let (statement, join, predicate) = (self.statement, &filter.join, &scan.predicate);
        let files = &self.table(scan).await?.files;
        if !filter.is_on_partitions && !prunes_files_dynamically(files.len(), files.total_bytes()) {
            return Ok(Err(RunTimeObstacle::TableTooSmall));
        }
        let inputs = match statement.inputs_of([&join.source.0].into_iter(), &attributes_of([&join.source_key])) {
            Ok(inputs) => inputs,
            Err(name) => return Ok(Err(RunTimeObstacle::NeedsTable(name))),
        };
        for index in join.source.0.scans().chain(join.pruned.0.scans()) {
            if let std::collections::hash_map::Entry::Vacant(entry) = scan_bytes.entry(index) {
                let (files, table) = self.files_of(&statement.scans[index], QueryEngine::Spark).await?;
                // Without a log, Spark's estimate does not follow the filters.
                entry.insert(if table.has_file_statistics() {
                    files.bytes_after(Stage::FileStatistics, table)
                } else {
                    table.files.total_bytes()
                });
            }
        }
        if !(SizeEstimate { analysis: &statement.analysis, scan_bytes: &|scan| scan_bytes[&scan] })
            .broadcasts_source(join)
        {
            return Ok(Err(RunTimeObstacle::NotBroadcast));
        }
        let mut execution = Execution::new(statement, &predicate.text, &predicate.session.zone);
        if let Err(obstacle) = self.load(inputs, &mut execution).await? {
            return Ok(Err(obstacle));
        }
        let keys = match unless_cancelled(execution.values(&join.source.0, &join.source_key))? {
            Ok(keys) if filter.key.ty == join.source_key.ty && filter.key.opaque_part().is_none() => keys,
            Ok(_) => {
                return Ok(Err(RunTimeObstacle::Failed(Error::CannotCompute(
                    filter.key.span.of(&predicate.text).into(),
                ))));
            }
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let (kind, operands) = (ExprKind::is_in(keys.into_iter().map(Some)), vec![filter.key.clone()]);
        let expr = Expr { kind, operands, ty: Type::Boolean, span: filter.key.span };
        let by_keys =
            TableScan { predicate: Predicate { expr, caveats: Vec::new(), ..predicate.clone() }, ..scan.clone() };
        Ok(Ok(self.files_of(&by_keys, QueryEngine::Best).await?.0))
    }
}
